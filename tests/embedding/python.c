/* samples/python: IR from llvmlite, run on NumPy arrays through ctypes. */
#include "tests/embedding/samples.h"

#define PYTHON "/usr/bin/python3"

/* The argument may be NULL. */
static test_result run_python(const char *script, const char *argument)
{
    require_program(PYTHON, "python3");
    use_installation(INSTALLED(""));
    g_setenv("PYTHONPATH", INSTALLED(DOCDIR "/samples/python"), true);
    test_result result = TEST_RUN(PYTHON, "-B", script, argument);
    if (strstr(result.err, "named 'numpy'") || strstr(result.err, "named 'llvmlite'"))
        test_skip("install python3-numpy and python3-llvmlite");
    return result;
}

START_TEST(a_kernel_from_llvmlite_matches_numpy)
{
    test_use_device(_i);
    test_result result = run_python(INSTALLED(DOCDIR "/samples/python/mandelbrot.py"), NULL);
    ck_assert_str_eq(result.err, "");
    ASSERT_CONTAINS(result.out, "@@@@@@@@@@");
    ASSERT_CONTAINS(result.out, ": 0 wrong of 1872");
    ck_assert_int_eq(result.status, 0);
}
END_TEST

START_TEST(the_sample_refuses_an_argument)
{
    const char *script = INSTALLED(DOCDIR "/samples/python/mandelbrot.py");
    test_result result = run_python(script, "--size");
    ck_assert_int_eq(result.status, 2);
    ASSERT_CONTAINS(result.err, "--size");
}
END_TEST

START_TEST(the_binding_takes_any_array_and_raises_kilns_errors)
{
    test_result result = run_python(test_source_path("tests/embedding/binding.py"), NULL);
    ck_assert_msg(result.status == 0, "%s", result.err);
}
END_TEST

TEST_SUITE(python)
{
    tcase_add_loop_test(tests, a_kernel_from_llvmlite_matches_numpy, 0, test_device_count());
    tcase_add_test(tests, the_sample_refuses_an_argument);
    tcase_add_test(tests, the_binding_takes_any_array_and_raises_kilns_errors);
}
