#include "tests/applications/samples.h"

/* A row is: rings, triangles, steps, seconds, error. */
static double error_with(test_result run, int rings)
{
    char *rest = (char *)text_after(run.out, test_format("\n%6d ", rings));
    for (int column = 0; column < 3; column++)
        (void)strtod(rest, &rest);
    return strtod(rest, NULL);
}

static void assert_second_order(int rings)
{
    test_result run = TEST_RUN_OK(POISSON, "--rings", test_format("%d", rings));
    ASSERT_CONTAINS(run.out, "poisson: passed");
    ck_assert_double_eq_tol(error_with(run, rings / 2) / error_with(run, rings), 4, 0.3);
    ck_assert_double_lt(error_with(run, rings), 4.0 / rings / rings);
}

START_TEST(error_falls_at_second_order)
{
    test_use_device(_i);
    assert_second_order(16);
}
END_TEST

START_TEST(threads_assemble_a_larger_mesh_together)
{
    g_setenv("KILN_THREADS", "3", TRUE);
    assert_second_order(80);
}
END_TEST

START_TEST(checking_device_finds_no_fault)
{
    g_setenv("KILN_DEVICE", "check", TRUE);
    const char *log = TEST_RUN_OK(POISSON, "--rings=16").err; /* may hold progress */
    ck_assert_msg(!strstr(log, "kiln: "), "%s", log);
}
END_TEST

START_TEST(bad_command_lines_are_explained)
{
    ASSERT_CONTAINS(TEST_RUN_OK(POISSON, "--help").out, "--rings");
    assert_fails(TEST_RUN(POISSON, "--rings", "12x"), 2, "--rings is '12x'");
    assert_fails(TEST_RUN(POISSON, "--rings", "99999999999999999999"), 2, "from 16 to 4000");
    assert_fails(TEST_RUN(POISSON, "--rings"), 2, "usage");
    assert_fails(TEST_RUN(POISSON, "--size=3"), 2, "--size");
    assert_fails(TEST_RUN(POISSON, "64"), 2, "'64' is not an option");
    g_setenv("KILN_DEVICE", "tpu", TRUE);
    assert_fails(TEST_RUN(POISSON), 1, "KILN_DEVICE=tpu");
}
END_TEST

TEST_SUITE(poisson)
{
    tcase_add_loop_test(tests, error_falls_at_second_order, 0, test_device_count());
    tcase_add_test(tests, threads_assemble_a_larger_mesh_together);
    tcase_add_test(tests, checking_device_finds_no_fault);
    tcase_add_test(tests, bad_command_lines_are_explained);
}
