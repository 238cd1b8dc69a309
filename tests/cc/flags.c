/* Whatever the host's flags, kernels give the same results. */
#include "tests/cc/building.h"

#include <glib.h>
#include <signal.h>

static const char *const flag_sets[] = {
    "",
    "-O0 -g3 -std=c99 -pedantic -fstack-protector-all -finstrument-functions -ftrapv",
    "-O2 -g -flto -D_FORTIFY_SOURCE=3 -fstack-protector-strong -fcf-protection -fexceptions",
    "-O3 -march=native -ffast-math -fno-builtin -std=c23",
    "-O2 -ffp-model=strict",
    "-Os -fPIC -fvisibility=hidden -ffunction-sections -Wl,--gc-sections -fprofile-instr-generate",
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
    "-O1 -fsanitize=undefined -fsanitize-trap=all", /* clang's runtime cannot join gcc's */
#else
    "-O1 -fsanitize=address,undefined -fno-sanitize-recover=all",
#endif
};

START_TEST(kernels_work_under_the_hosts_flags)
{
    const char *program = test_scratch_path("app");
    g_setenv("LLVM_PROFILE_FILE", test_scratch_path("profile"), true);
    test_result build = TEST_RUN_OK(
        KILN_CC, LINK_FIRST, test_format("@%s", test_write_file("flags", flag_sets[_i])), "-Wall",
        "-Wextra", "-Werror", PROGRAM_SOURCE("app.c"), PROGRAM_SOURCE("part.c"), "-o", program);
    ck_assert_str_eq(build.err, "");
    assert_runs_right(program);
}
END_TEST

static const char wrapping[] =
    "#include <kiln.h>\n"
    "#include <stdio.h>\n"
    "static unsigned next(unsigned n) { return n + 1; }\n"
    "KILN_KERNEL void wrap(unsigned *n) { *n = next(*n) == 0; }\n"
    "int main(void) {\n"
    "    kiln_queue *queue;\n"
    "    if (kiln_queue_create(NULL, NULL, &queue)) return 1;\n"
    "    unsigned *n = kiln_malloc_shared(queue, sizeof *n);\n"
    "    *n = ~0U;\n"
    "    if (kiln_parallel_for(queue, wrap(n), KILN_RANGE(1))) return 1;\n"
    "    if (kiln_queue_wait(queue)) return 1;\n"
    "    fprintf(stderr, \"the device wrapped: %u\\n\", *n);\n"
    "    return next(0U - *n);\n"
    "}\n";

START_TEST(sanitizer_checks_stay_on_the_host)
{
    const char *program = test_scratch_path("wrap");
    TEST_RUN_OK(KILN_CC, LINK_FIRST, "-fsanitize=unsigned-integer-overflow", "-fsanitize-trap=all",
                test_write_file("wrap.c", wrapping), "-o", program);
    test_result result = TEST_RUN(program);
    ASSERT_CONTAINS(result.err, "the device wrapped: 1");
    ck_assert_int_eq(result.status, 128 + SIGILL);
}
END_TEST

static const char asserting[] = "#include <assert.h>\n"
                                "#include <kiln.h>\n"
                                "KILN_KERNEL void insist(int n) { assert(n > 0); }\n"
                                "int main(void) {\n"
                                "    kiln_queue *queue;\n"
                                "    if (kiln_queue_create(NULL, NULL, &queue)) return 1;\n"
                                "    kiln_parallel_for(queue, insist(0), KILN_RANGE(1));\n"
                                "    kiln_status status = kiln_queue_wait(queue);\n"
                                "    kiln_queue_release(queue);\n"
                                "    return status != KILN_ERROR_KERNEL;\n"
                                "}\n";

START_TEST(a_kernel_can_assert_under_the_sanitizers)
{
    const char *program = test_scratch_path("assert");
    const char *flags = test_write_file("flags", flag_sets[G_N_ELEMENTS(flag_sets) - 1]);
    TEST_RUN_OK(KILN_CC, LINK_FIRST, test_format("@%s", flags),
                test_write_file("assert.c", asserting), "-o", program);
    TEST_RUN_OK(program);
}
END_TEST

START_TEST(the_host_is_unoptimised_unless_asked)
{
    const char *source =
        test_write_file("host.c", "#ifdef __OPTIMIZE__\n"
                                  "int optimising;\n"
                                  "#endif\n"
                                  "static int never_read;\n"
                                  "static int helper(int unused) { return 4; }\n"
                                  "int f(void) { return never_read = helper(1); }");
    const char *plain = TEST_RUN_OK(KILN_CC, "-O2", "-O0", "-S", source, "-o", "-").out;
    ASSERT_CONTAINS(plain, "helper");
    ASSERT_CONTAINS(plain, "never_read");
    ck_assert_ptr_null(strstr(plain, "optimising"));

    const char *fast = TEST_RUN_OK(KILN_CC, "-O2", "-Xlinker", "-O0", "-S", source, "-o", "-").out;
    ck_assert_ptr_null(strstr(fast, "helper"));
    ASSERT_CONTAINS(fast, "optimising");
}
END_TEST

TEST_SUITE(flags)
{
    tcase_add_loop_test(tests, kernels_work_under_the_hosts_flags, 0, G_N_ELEMENTS(flag_sets));
    tcase_add_test(tests, sanitizer_checks_stay_on_the_host);
    tcase_add_test(tests, a_kernel_can_assert_under_the_sanitizers);
    tcase_add_test(tests, the_host_is_unoptimised_unless_asked);
}
