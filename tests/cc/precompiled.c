/* kiln-cc --arch, and images that another release wrote. */
#include "common/image.h"
#include "tests/cc/building.h"

#include <glib.h>
#include <glib/gstdio.h>

#define DIAMOND test_source_path("tests/contract/diamond.c")
#define EVERY_DEVICE "--arch=CPU; spirv64 sm_50,gfx908"

/* Builds a program against an installation that then loses its worker. */
static const char *build_for_shipping(const char *source, const char *option)
{
    const char *root = move_installation(), *program = test_scratch_path("program");
    TEST_RUN_OK(test_format("%s" BINDIR "/kiln-cc", root), LINK_FIRST, "-O2", option, source, "-o",
                program);
    ck_assert_int_eq(g_unlink(test_format("%s" LIBDIR "/kiln/kiln-worker", root)), 0);
    g_setenv("KILN_CACHE_DIR", test_scratch_path("empty cache"), true);
    return program;
}

START_TEST(a_precompiled_program_needs_no_worker)
{
    test_use_device(_i);
    assert_runs_right(build_for_shipping(DIAMOND, EVERY_DEVICE));
}
END_TEST

START_TEST(precompiled_code_runs_in_large_groups)
{
    test_use_device(_i);
    assert_runs_right(build_for_shipping(PROGRAM_SOURCE("large_groups.c"), EVERY_DEVICE));
}
END_TEST

START_TEST(code_for_an_older_cpu_serves_this_one)
{
    assert_runs_right(build_for_shipping(DIAMOND, "--arch=x86-64,8.6,gfx908"));
}
END_TEST

START_TEST(code_for_other_devices_is_no_substitute_for_the_worker)
{
    test_result result = TEST_RUN(build_for_shipping(DIAMOND, "--arch=sm_86"));
    ck_assert_int_eq(result.status, 1);
    ASSERT_CONTAINS(result.err, "kiln-worker");
}
END_TEST

START_TEST(a_worker_still_specialises_cpu_code)
{
    const char *program = test_scratch_path("diamond"), *dump = test_scratch_path("dump");
    TEST_RUN_OK(KILN_CC, LINK_FIRST, "--arch", "cpu", DIAMOND, "-o", program);
    g_setenv("KILN_CACHE_DIR", test_scratch_path("empty cache"), true);
    g_setenv("KILN_DUMP", dump, true);
    assert_runs_right(program);
    ASSERT_CONTAINS(TEST_RUN_OK("ls", "-R", dump).out, "dot");
}
END_TEST

static test_result compile_for(const char *list, const char *option, const char *source)
{
    return TEST_RUN(KILN_CC, "--arch", list, option, "-c", "-o", test_scratch_path("out.o"),
                    source);
}

START_TEST(architectures_are_checked)
{
    test_result typo = compile_for("gfx9008", "-O2", DIAMOND);
    ck_assert_int_eq(typo.status, 1);
    ASSERT_CONTAINS(typo.err, "gfx9008");
    ASSERT_CONTAINS(compile_for("native", "-O2", DIAMOND).err, "use \"cpu\"");

    test_result refused = compile_for("gfx803", "-O2", DIAMOND);
    ck_assert_int_eq(refused.status, 1);
    ASSERT_CONTAINS(refused.err, "KILN_UNSUPPORTED_ARCH");

    test_result allowed = compile_for("gfx803", "--unsupported-arch", DIAMOND);
    ck_assert_msg(allowed.status == 0, "%s", allowed.err);
    ASSERT_CONTAINS(allowed.err, "warning");
    ck_assert_str_eq(strchr(allowed.err, '\n'), "\n");
}
END_TEST

START_TEST(a_kernel_that_cannot_run_fails_the_build)
{
    const char *source = test_write_file(
        "hoard.c", "#include <kiln.h>\n"
                   "KILN_KERNEL void hoard(int *p)\n"
                   "{ KILN_LOCAL int all[1 << 16]; all[p[0]] = 1; p[1] = all[p[2]]; }\n");
    test_result result = compile_for("sm_86", "-O0", source);
    ck_assert_int_eq(result.status, 1);
    ASSERT_CONTAINS(result.err, "kernel 'hoard' cannot be compiled");
    ASSERT_CONTAINS(result.err, "local memory");
}
END_TEST

/* Links the stored object, after an optional change to its image. */
static const char *link_version_1(void (*change)(char *image, kiln_image *header))
{
    size_t size;
    const char *stored = test_read_file(test_source_path("tests/cc/stored/version1.object"), &size);
    g_autofree char *bytes = g_memdup2(stored, size);
    char *image = memmem(bytes, size, KILN_IMAGE_MAGIC "\1\0\0", 8);
    ck_assert_ptr_nonnull(image);
    if (change) {
        kiln_image header;
        memcpy(&header, image, sizeof header);
        change(image, &header);
        memcpy(image, &header, sizeof header);
    }
    const char *object = test_scratch_path("version1.o"), *program = test_scratch_path("version1");
    ck_assert(g_file_set_contents(object, bytes, (gssize)size, NULL));
    TEST_RUN_OK(KILN_CC, LINK_FIRST, object, "-o", program);
    return program;
}

START_TEST(a_stored_version_1_object_still_runs)
{
    test_use_device(_i);
    assert_runs_right(link_version_1(NULL));
}
END_TEST

static void scramble_precompiled_part(char *image, kiln_image *header)
{
    ck_assert_uint_gt(header->precompiled.bytes, 0);
    memset(image + header->precompiled.offset, 0x7F, header->precompiled.bytes);
}

START_TEST(precompiled_code_in_an_unknown_format_gives_way_to_the_ir)
{
    assert_runs_right(link_version_1(scramble_precompiled_part));
}
END_TEST

static void come_from_the_future(G_GNUC_UNUSED char *image, kiln_image *header)
{
    header->version = KILN_IMAGE_VERSION + 1;
}

START_TEST(an_image_from_a_later_release_is_refused)
{
    test_result result = TEST_RUN(link_version_1(come_from_the_future));
    ck_assert_int_eq(result.status, 1);
    ASSERT_CONTAINS(result.err, "kernel 'reverse' of version1.c was built by a newer kiln-cc");
}
END_TEST

TEST_SUITE(precompiled)
{
    tcase_add_loop_test(tests, a_precompiled_program_needs_no_worker, 0, test_device_count());
    tcase_add_loop_test(tests, precompiled_code_runs_in_large_groups, 0, test_device_count());
    tcase_add_test(tests, code_for_an_older_cpu_serves_this_one);
    tcase_add_test(tests, code_for_other_devices_is_no_substitute_for_the_worker);
    tcase_add_test(tests, a_worker_still_specialises_cpu_code);
    tcase_add_test(tests, architectures_are_checked);
    tcase_add_test(tests, a_kernel_that_cannot_run_fails_the_build);
    tcase_add_loop_test(tests, a_stored_version_1_object_still_runs, 0, test_device_count());
    tcase_add_test(tests, precompiled_code_in_an_unknown_format_gives_way_to_the_ir);
    tcase_add_test(tests, an_image_from_a_later_release_is_refused);
}
