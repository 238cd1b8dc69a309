/* samples/formula: an application that has an older LLVM in its process. */
#include "tests/embedding/samples.h"

#include <math.h>

static const char *formula(void)
{
    require_program("llvm-config-14", "llvm-14-dev");
    return built_sample("formula/formula");
}

static double next_integral(const char **out)
{
    static const char label[] = " integrates to ";
    ASSERT_CONTAINS(*out, label);
    *out = strstr(*out, label) + strlen(label);
    return g_ascii_strtod(*out, NULL);
}

/* LLVM would load Debian's, which is too old for that runtime. */
static void preload_intels_libstdcxx(void)
{
    g_setenv("LD_PRELOAD",
             test_format("%s/../../../lib/libstdc++.so.6", g_getenv("OCL_ICD_VENDORS")), true);
}

START_TEST(an_integral_matches_its_closed_form)
{
    const char *program = formula();
    if (strstr(test_use_device(_i), "Intel"))
        preload_intels_libstdcxx();
    test_result result =
        TEST_RUN_OK(program, "-n", "2001", "4 / (1 + x^2) + x * exp(-x) + max(sin(2*pi*x), 0)");
    ASSERT_CONTAINS(result.out, ": 0 wrong of 2001");
    ck_assert_str_eq(result.err, "");
    const char *out = result.out;
    ck_assert_double_eq_tol(next_integral(&out), M_PI + (1 - (2 / M_E)) + M_1_PI, 1e-6);
}
END_TEST

START_TEST(only_its_own_llvm_is_in_the_process)
{
    const char *program = formula();
    g_setenv("KILN_CACHE_DIR", test_scratch_path("empty cache"), true);
    g_setenv("LD_DEBUG", "files", true);
    const char *loaded = TEST_RUN_OK(program, "-n", "10", "x").err;
    ASSERT_CONTAINS(loaded, "libLLVM-14.so");
    ck_assert(!g_regex_match_simple("libLLVM(?!-14)", loaded, 0, 0));
}
END_TEST

START_TEST(an_opencl_runtime_that_cannot_load_is_named_with_the_cause)
{
    const char *icd = test_write_file("vendors/mine.icd", "libnot-installed.so\r\n");
    g_setenv("OCL_ICD_VENDORS", test_scratch_path("vendors"), true);
    g_setenv("KILN_DEVICE", "opencl", true);
    test_result result = TEST_RUN(formula(), "x");
    ck_assert_int_eq(result.status, 1);
    ASSERT_CONTAINS(result.err, test_format("%s cannot be loaded: libnot-installed.so: ", icd));
}
END_TEST

/* With one point, x is a half. */
START_TEST(operators_bind_as_in_mathematics)
{
    const char *out = TEST_RUN_OK(formula(), "-n", "1", "-x^2 + 2^3^2 - 8/4/2 - (1 - 3)*2^-1",
                                  "abs(-x) * min(3, 1e1) + sqrt(x/2) + log(x) / atan(1)")
                          .out;
    ck_assert_double_eq_tol(next_integral(&out), -0.25 + 512 - 1 + 1, 1e-9);
    ck_assert_double_eq_tol(next_integral(&out), 1.5 + 0.5 - (M_LN2 / M_PI_4), 1e-9);
}
END_TEST

START_TEST(typed_lines_may_be_untidy_and_follow_a_mistake)
{
    const char *typed = test_write_file("typed", "\xEF\xBB\xBFPI * X\r\n \r\n\tx +\r\npi*x");
    test_result result = TEST_RUN("sh", "-c", "exec \"$0\" -n 1 <\"$1\"", formula(), typed);
    ck_assert_int_eq(result.status, 1);
    ck_assert_str_eq(result.err,
                     "formula:3:5: expected a number, a name or '('\n  \tx +\n  \t   ^\n");
    const char *out = result.out;
    for (int i = 0; i < 2; i++)
        ck_assert_double_eq_tol(next_integral(&out), M_PI_2, 1e-9);
}
END_TEST

START_TEST(a_wrong_formula_gives_its_position_and_cause)
{
    g_autofree char *deep = g_strnfill(100000, '(');
    const char *const cases[][2] = {
        {"", "1: expected a number"},
        {"2 * sine(x)", "5: unknown name 'sine'"},
        {"(x + 1", "7: expected ')'"},
        {"x + 1)", "6: this ')' closes nothing"},
        {"2 x", "3: expected one of + - * / ^"},
        {"x × 2", "3: expected one of + - * / ^"},
        {"sin x", "5: expected '(' after a function's name"},
        {"max(x)", "6: expected ',' and a second argument"},
        {"cos(x, 1)", "6: expected ')' after the last argument"},
        {"x * 1e999", "5: this number is too large"},
        {deep, "201: nested more than 200 deep"},
    };
    const char *argv[G_N_ELEMENTS(cases) + 2] = {formula()};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        argv[i + 1] = cases[i][0];
    test_result result = test_run_argv(argv);
    ck_assert_int_eq(result.status, 1);
    ck_assert_str_eq(result.out, "");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        ASSERT_CONTAINS(result.err, test_format("formula:%zu:%s", i + 1, cases[i][1]));
}
END_TEST

START_TEST(a_bad_command_line_is_refused)
{
    const char *program = formula();
    const char *const counts[] = {"0", "ten", "99999999999999999999", NULL};
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++) {
        test_result result = TEST_RUN(program, "-n", counts[i]);
        ck_assert_int_eq(result.status, 2);
        ASSERT_CONTAINS(result.err, "must be a whole number from 1");
    }
    test_result result = TEST_RUN(program, "--points", "3");
    ck_assert_int_eq(result.status, 2);
    ASSERT_CONTAINS(result.err, "'--points'");
}
END_TEST

TEST_SUITE(formula)
{
    tcase_add_loop_test(tests, an_integral_matches_its_closed_form, 0, test_device_count());
    tcase_add_test(tests, only_its_own_llvm_is_in_the_process);
    tcase_add_test(tests, an_opencl_runtime_that_cannot_load_is_named_with_the_cause);
    tcase_add_test(tests, operators_bind_as_in_mathematics);
    tcase_add_test(tests, typed_lines_may_be_untidy_and_follow_a_mistake);
    tcase_add_test(tests, a_wrong_formula_gives_its_position_and_cause);
    tcase_add_test(tests, a_bad_command_line_is_refused);
}
