/* kiln-cc as a stand-in for any C compiler. */
#include "config.h"
#include "tests/cc/building.h"

#include <glib.h>
#include <unistd.h>

static const char kernel[] = "#include <kiln.h>\n"
                             "KILN_KERNEL void set(int *out) { *out = 1; }\n";

static const struct {
    const char *flag, *shows;
} stages[] = {
    {"-E", "void set(int *out)"},
    {"-M", "kiln/kernel.h"},
    {"-S", "kiln_image_launch"},
    {"-fsyntax-only", ""},
};

START_TEST(stopping_early_draws_no_warning)
{
    test_result result =
        TEST_RUN_OK(KILN_CC, "-Werror", stages[_i].flag, test_write_file("k.c", kernel), "-o", "-");
    ASSERT_CONTAINS(result.out, stages[_i].shows);
    ck_assert_str_eq(result.err, "");
}
END_TEST

START_TEST(it_links_only_when_clang_would)
{
    ASSERT_CONTAINS(TEST_RUN_OK(KILN_CC, "-v").err, "clang version 22");
    ASSERT_CONTAINS(TEST_RUN(KILN_CC, "-o", "out").err, "no input files");
    TEST_RUN_OK(KILN_CC, "-Werror", "-x", "c-header", test_write_file("header", kernel), "-o",
                test_scratch_path("header.pch"));
    TEST_RUN_OK(KILN_CC, "-Werror", "-r", "-o", test_scratch_path("partial.o"), "--",
                test_write_file("k.c", kernel));
}
END_TEST

START_TEST(it_describes_itself)
{
    const char *version = TEST_RUN_OK(KILN_CC, "--version").out;
    ASSERT_CONTAINS(version, "kiln-cc (Kiln) " PACKAGE_VERSION);
    ASSERT_CONTAINS(version, "clang version 22");
    ASSERT_CONTAINS(TEST_RUN_OK(KILN_CC, "--help").out, "--arch LIST");
}
END_TEST

START_TEST(response_files_may_hold_its_own_options)
{
    ck_assert_int_eq(chdir(test_scratch_path("")), 0);
    test_write_file("my kernel.txt", kernel);
    test_write_file("inner", "\xEF\xBB\xBF--unsupported-arch\r\n-x c 'my kernel.txt'\r\n");
    test_write_file("outer", "-c @inner -MMD\r\n-o \"my object.o\"");
    TEST_RUN_OK(KILN_CC, "-Werror", "@outer");
    ASSERT_CONTAINS(test_read_file("my object.d", NULL), "my\\ kernel.txt");

    test_write_file("endless", "@endless");
    ASSERT_CONTAINS(TEST_RUN(KILN_CC, "@endless").err, "recursive expansion");
}
END_TEST

START_TEST(its_own_output_compiles_again_unchanged)
{
    const char *ir = test_scratch_path("k.ll");
    TEST_RUN_OK(KILN_CC, "-S", "-emit-llvm", test_write_file("k.c", kernel), "-o", ir);
    const char *again = TEST_RUN_OK(KILN_CC, "-Werror", "-S", "-emit-llvm", ir, "-o", "-").out;
    const char *image = strstr(again, "c\"KILN");
    ck_assert_ptr_nonnull(image);
    ck_assert_ptr_null(strstr(image + 1, "c\"KILN"));
    ASSERT_CONTAINS(test_read_file(ir, NULL),
                    test_format("%.*s", (int)strcspn(image, "\n"), image));
}
END_TEST

static const struct {
    const char *definition, *message;
} bad_kernels[] = {
    {"int k(void) { return 1; }", "kernel 'k' must return void"},
    {"struct big { char c[99]; } k(void) { return (struct big){0}; }", "must return void"},
    {"void k(int n, ...) {}", "kernel 'k' must have a fixed list of parameters"},
    {"_Noreturn void k(void) { for (;;); }", "kernel 'k' cannot be noreturn"},
};

START_TEST(a_bad_signature_is_refused_at_its_line)
{
    const char *source = test_write_file(
        "bad.c", test_format("#include <kiln.h>\nKILN_KERNEL %s\n", bad_kernels[_i].definition));
    test_result result = TEST_RUN(KILN_CC, "-c", source, "-o", test_scratch_path("bad.o"));
    ck_assert_int_eq(result.status, 1);
    ASSERT_CONTAINS(result.err, "bad.c:2:");
    ASSERT_CONTAINS(result.err, bad_kernels[_i].message);
}
END_TEST

START_TEST(an_option_without_its_value_is_refused)
{
    test_result result = TEST_RUN(KILN_CC, test_write_file("k.c", kernel), "-o");
    ck_assert_int_eq(result.status, 1);
    ASSERT_CONTAINS(result.err, "-o needs a value");
}
END_TEST

TEST_SUITE(driver)
{
    tcase_add_loop_test(tests, stopping_early_draws_no_warning, 0, G_N_ELEMENTS(stages));
    tcase_add_test(tests, it_links_only_when_clang_would);
    tcase_add_test(tests, it_describes_itself);
    tcase_add_test(tests, response_files_may_hold_its_own_options);
    tcase_add_test(tests, its_own_output_compiles_again_unchanged);
    tcase_add_loop_test(tests, a_bad_signature_is_refused_at_its_line, 0,
                        G_N_ELEMENTS(bad_kernels));
    tcase_add_test(tests, an_option_without_its_value_is_refused);
}
