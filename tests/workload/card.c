/* The GPU benchmark on the doubles, and through it what a launch costs Kiln. */
#include "tests/support/support.h"

#include <glib.h>

static const char *const cards[] = {"sm_86", "gfx908"};

#define BENCH(...) TEST_RUN(test_build_path("bench/kiln-bench-card"), __VA_ARGS__)

START_TEST(a_steady_launch_makes_one_call_and_no_allocation)
{
    test_use_fake_gpu(cards[_i]);
    test_result result = BENCH("launch");
    ck_assert_msg(result.status == 0, "%s%s", result.out, result.err);
    if (g_str_has_prefix(cards[_i], "sm_"))
        ASSERT_CONTAINS(result.out, "where its context is current: met");
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
    ASSERT_CONTAINS(result.out, "no allocation: met");
#endif
}
END_TEST

START_TEST(a_double_is_checked_but_never_timed)
{
    test_use_fake_gpu(cards[_i]);
    test_result result = BENCH("scan", "copy");
    ck_assert_msg(result.status == 0, "%s%s", result.out, result.err);
    ASSERT_CONTAINS(result.out, "NOT A GPU");
    ASSERT_CONTAINS(result.out, "right from kiln");
    ASSERT_CONTAINS(result.out, "Copies are right");
    ck_assert_msg(!g_regex_match_simple(", (ms|us|GB/s)", result.out, 0, 0), "%s", result.out);
}
END_TEST

START_TEST(a_kernel_that_does_not_run_fails_the_benchmark)
{
    g_setenv("FAKE_GPU_SKIP_KERNELS", "1", TRUE);
    test_use_fake_gpu(cards[0]);
    test_result result = BENCH("scan");
    ck_assert_int_eq(result.status, 1);
    ASSERT_CONTAINS(result.out, "WRONG: scan from kiln");
}
END_TEST

TEST_SUITE(card)
{
    tcase_add_loop_test(tests, a_steady_launch_makes_one_call_and_no_allocation, 0,
                        G_N_ELEMENTS(cards));
    tcase_add_loop_test(tests, a_double_is_checked_but_never_timed, 0, G_N_ELEMENTS(cards));
    tcase_add_test(tests, a_kernel_that_does_not_run_fails_the_benchmark);
}
