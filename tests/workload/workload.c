/* The benchmark's kernels, at small sizes, and the harness that judges them. */
#include "bench/harness/trial.h"
#include "tests/support/support.h"

#include <math.h>
#include <stdlib.h>

void bench_fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    ck_abort_msg("%s", message);
    abort();
}

static GPtrArray *read_workload(const char *manifest)
{
    GPtrArray *problems =
        manifest_read(test_source_path(test_format("bench/workload/%s", manifest)));
    ck_assert_uint_eq(problems->len, 16);
    return problems;
}

static void check_problems(const GPtrArray *problems, const char *device)
{
    g_autoptr(GString) wrong = g_string_new("");
    for (unsigned i = 0; i < problems->len; i++) {
        problem *p = problems->pdata[i];
        trial t;
        problem_prepare(p);
        trial_begin(&t, &kiln_runtime, p);
        double error = trial_check(&t);
        trial_end(&t);
        if (error > p->tolerance)
            g_string_append_printf(wrong, "\n%s: error %g, over %g", p->name, error, p->tolerance);
    }
    ck_assert_msg(wrong->len == 0, "wrong on %s:%s", device, wrong->str);
}

START_TEST(every_kernel_matches_its_reference)
{
    const char *device = test_use_device(_i);
    g_autoptr(GPtrArray) problems = read_workload("small.txt");
    check_problems(problems, device);
}
END_TEST

START_TEST(checking_device_finds_nothing_in_the_workload)
{
    g_setenv("KILN_DEVICE", "check", TRUE);
    g_autoptr(GPtrArray) problems = read_workload("small.txt");
    check_problems(problems, "check");
}
END_TEST

/* These are here for the CPU's optimisations. */
START_TEST(kernels_of_other_fields_match_their_references)
{
    const char *device = test_use_device(0);
    g_autoptr(GPtrArray) problems = manifest_read(test_source_path("bench/fields/small.txt"));
    ck_assert_uint_ge(problems->len, 12);
    check_problems(problems, device);
}
END_TEST

START_TEST(output_that_is_untouched_or_not_a_number_fails)
{
    g_autoptr(GPtrArray) problems = read_workload("small.txt");
    for (unsigned i = 0; i < problems->len; i++) {
        problem *p = problems->pdata[i];
        problem_prepare(p);
        for (const argument *arg = p->arguments; arg < p->arguments + p->argument_count; arg++)
            if (arg->expected)
                ck_assert_double_eq(output_error(arg, arg->initial), 1);
    }
    argument output = {.type = TYPE_F32, .count = 2, .expected = (double[]){1, 3}};
    ck_assert_double_eq(output_error(&output, (float[]){1, 2}), 0.25);
    ck_assert(isinf(output_error(&output, (float[]){1, NAN})));
}
END_TEST

START_TEST(fills_give_the_published_numbers)
{
    /* SplitMix64's first output from seed 0, and the count in the workload's README. */
    ck_assert_double_eq(fill_rule_find("uniform")->element((double[]){0, 0x1p53, 0}, 0, 0),
                        (double)(0xe220a8397b1dcdaf >> 11));
    const fill_rule *offsets = fill_rule_find("offsets");
    double entries = 0;
    for (uint64_t row = 0; row <= 400000; row++)
        entries = offsets->element((double[]){3, 68, 14}, row, entries);
    ck_assert_double_eq(entries, 6254418);
}
END_TEST

static test_result bench_triad(const char *expression)
{
    test_write_file("triad.cl",
                    test_format("__kernel void triad(__global double *a, __global double *b,\n"
                                "                    __global double *c, double s)\n"
                                "{ size_t i = get_global_id(0); a[i] = %s; }\n",
                                expression));
    const char *manifest =
        test_write_file("manifest.txt", "\xef\xbb\xbfkernel triad 64 16 1e-14\r\n"
                                        "out a f64 64\r\n"
                                        "in b f64 64 uniform 0 1 1\r\n"
                                        "in c f64 64 uniform 0 1 2\r\n"
                                        "value s f64 0.4\r\n");
    return TEST_RUN(test_build_path("bench/kiln-bench"), "--runtimes=kiln", "--seconds=0",
                    "--manifest", manifest, "triad");
}

START_TEST(benchmark_fails_on_a_wrong_result)
{
    test_result right = bench_triad("b[i] + s * c[i]"), wrong = bench_triad("b[i] + c[i]");
    ck_assert_msg(right.status == 0, "%s%s", right.out, right.err);
    ck_assert_int_eq(wrong.status, 1);
    ASSERT_CONTAINS(wrong.out, "WRONG: triad on kiln");
}
END_TEST

TEST_SUITE(workload)
{
    tcase_add_loop_test(tests, every_kernel_matches_its_reference, 0, test_device_count());
    tcase_add_test(tests, checking_device_finds_nothing_in_the_workload);
    tcase_add_test(tests, kernels_of_other_fields_match_their_references);
    tcase_add_test(tests, output_that_is_untouched_or_not_a_number_fails);
    tcase_add_test(tests, fills_give_the_published_numbers);
    tcase_add_test(tests, benchmark_fails_on_a_wrong_result);
}
