/* The other programs of this folder are the API's contract. They are never edited, and must build
 * against an installed Kiln just as their opening comments say. */
#include "tests/cc/building.h"

#include <glib.h>

static const char *build_single_source(const char *kiln_cc, const char *name)
{
    const char *program = test_scratch_path(name);
    test_result result =
        TEST_RUN_OK(kiln_cc, LINK_FIRST, test_source_path(test_format("tests/contract/%s.c", name)),
                    "-o", program);
    ck_assert_str_eq(result.err, "");
    return program;
}

START_TEST(saxpy_is_right)
{
    test_use_device(_i);
    assert_runs_right(build_single_source(INSTALLED(BINDIR "/kiln-cc"), "saxpy"));
}
END_TEST

START_TEST(diamond_is_right)
{
    test_use_device(_i);
    assert_runs_right(build_single_source(INSTALLED(BINDIR "/kiln-cc"), "diamond"));
}
END_TEST

START_TEST(buffers_is_right)
{
    test_use_device(_i);
    assert_runs_right(build_single_source(INSTALLED(BINDIR "/kiln-cc"), "buffers"));
}
END_TEST

START_TEST(register_ir_is_right_with_gcc_and_pkg_config)
{
    test_use_device(_i);
    g_setenv("PKG_CONFIG_PATH", INSTALLED(PKGCONFIGDIR), true);
    const char *flags = TEST_RUN_OK("pkg-config", "--cflags", "--libs", "kiln").out;
    const char *program = test_scratch_path("register_ir");
    TEST_RUN_OK("gcc", LINK_FIRST, test_source_path("tests/contract/register_ir.c"),
                test_format("@%s", test_write_file("flags", flags)), "-o", program);
    assert_runs_right(program);
}
END_TEST

START_TEST(an_installation_can_be_moved)
{
    const char *root = move_installation();
    const char *program = build_single_source(test_format("%s" BINDIR "/kiln-cc", root), "saxpy");
    ASSERT_CONTAINS(TEST_RUN_OK("ldd", program).out, root);
    g_setenv("KILN_CACHE_DIR", test_scratch_path("empty cache"), true);
    assert_runs_right(program);
}
END_TEST

START_TEST(a_warm_cache_starts_no_worker)
{
    const char *program = build_single_source(INSTALLED(BINDIR "/kiln-cc"), "saxpy");
    g_setenv("KILN_CACHE_DIR", test_scratch_path("empty cache"), true);
    g_setenv("KILN_LOG", "debug", true);
    ASSERT_CONTAINS(TEST_RUN_OK(program).err, "worker");
    const char *log = TEST_RUN_OK(program).err;
    ck_assert_msg(!strstr(log, "worker"), "%.2000s", log);
}
END_TEST

TEST_SUITE(contract)
{
    tcase_add_loop_test(tests, saxpy_is_right, 0, test_device_count());
    tcase_add_loop_test(tests, diamond_is_right, 0, test_device_count());
    tcase_add_loop_test(tests, buffers_is_right, 0, test_device_count());
    tcase_add_loop_test(tests, register_ir_is_right_with_gcc_and_pkg_config, 0,
                        test_device_count());
    tcase_add_test(tests, an_installation_can_be_moved);
    tcase_add_test(tests, a_warm_cache_starts_no_worker);
}
