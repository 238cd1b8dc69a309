/* What no device can run fails the build, at its line. docs/kernels.md lists each of these. */
#include "tests/cc/building.h"

#include <glib.h>

static const struct {
    const char *statement, *message;
} mistakes[] = {
    {"*p = *(int *)malloc(4);", "calls undefined function 'malloc'. A kernel has no heap"},
    {"*p = !fopen(\"data\", \"r\");", "calls undefined function 'fopen'. A kernel has no files"},
    {"fprintf(*(FILE **)p, \"%d\", *p);", "calls undefined function 'fprintf'"},
    {"if (*p) abort();", "use assert"},
    {"*p = errno;", "That is errno"},
    {"*p = rand();", "give each work-item a generator"},
    {"snprintf((char *)p, 4, \"%d\", *p);", "Only the host formats text"},
    {"*p = j0(*p);", "calls undefined function 'j0'"},
    {"*p = unmarked(1);", "KILN_EXTERNAL"},
    {"*p = setting;", "uses the mutable variable 'setting'"},
    {"static const char *names[] = {\"a\"}; *p = *names[*p];", "const T *const"},
    {"extern const int table[]; *p = table[*p];", "'table', which is undefined here"},
    {"static int calls; *p = ++calls;", "calls'"},
    {"if (*p) SELF(p + 1);", "by recursion"},
    {"*p = *p * 1.5L;", "long double"},
    {"*p = *(__bf16 *)p;", "__bf16"},
    {"__builtin_ia32_pause();", "'llvm.x86.sse2.pause', which not every target has"},
    {"__asm__(\"nop\");", "inline assembly"},
    {"int a[*p]; a[p[1]] = 1; *p = a[p[2]];", "known only at run time"},
    {"(*(void (**)(void))p)();", "function pointer"},
    {"*p = first(1, 2);", "variadic function 'first'"},
    {"void *to = *p ? &&a : &&b; goto *to; a: *p = 1; b:;", "label"},
};

static const char preamble[] = "#include <errno.h>\n"
                               "#include <kiln.h>\n"
                               "#include <stdio.h>\n"
                               "#include <stdlib.h>\n"
                               "int setting, unmarked(int); double j0(double);\n"
                               "int first(int n, ...) { return n; }\n";
enum { PREAMBLE_LINES = 6 };

static test_result compile(const char *flag, const char *code)
{
    const char *source = test_write_file("k.c", test_format("%s%s", preamble, code));
    return TEST_RUN(KILN_CC, flag, "-ferror-limit=0", "-c", source, "-o", test_scratch_path("k.o"));
}

static const char *const levels[] = {"-O0", "-O2", "-Os", "-g"};

START_TEST(each_mistake_is_refused_with_its_line_and_callers)
{
    g_autoptr(GString) code = g_string_new("");
    for (size_t i = 0; i < G_N_ELEMENTS(mistakes); i++) {
        g_autoptr(GString) statement = g_string_new(mistakes[i].statement);
        g_string_replace(statement, "SELF", test_format("helper%zu", i), 0);
        g_string_append_printf(code,
                               "static void helper%zu(int *p) { %s }\n"
                               "KILN_KERNEL void k%zu(int *p) { helper%zu(p); }\n",
                               i, statement->str, i, i);
    }
    test_result result = compile(levels[_i], code->str);
    ck_assert_int_eq(result.status, 1);

    for (size_t i = 0; i < G_N_ELEMENTS(mistakes); i++) {
        size_t line = PREAMBLE_LINES + (2 * i) + 1;
        const char *pattern = test_format(
            "k\\.c:%zu:\\d+: error: kernel 'k%zu' .*\\Q%s\\E.*\n"
            "  in 'helper%zu' at .*k\\.c:%zu:\\d+\n  called from 'k%zu' at .*k\\.c:%zu:\\d+\n",
            line, i, mistakes[i].message, i, line, i, line + 1);
        const char *nearby = strstr(result.err, test_format("kernel 'k%zu'", i));
        ck_assert_msg(g_regex_match_simple(pattern, result.err, 0, 0), "%s gave: %.600s",
                      mistakes[i].statement, nearby ? nearby : "no error");
    }
}
END_TEST

START_TEST(an_external_function_is_refused_in_its_own_file)
{
    test_result result = compile("-O2", "KILN_EXTERNAL float *f(int n) { return malloc(n); }\n");
    ck_assert_int_eq(result.status, 1);
    ASSERT_CONTAINS(result.err, "k.c:7:40: error: KILN_EXTERNAL function 'f' calls undefined");
}
END_TEST

START_TEST(only_what_a_device_may_run_is_judged)
{
    test_result result = compile(
        levels[_i],
        "static void host_work(int *p) { *p = setting + *(int *)malloc(4); host_work(p); }\n"
        "static int on_device(void) { return kiln_current_target() != KILN_TARGET_HOST; }\n"
        "void both(int *p) {\n"
        "  kiln_target_kind target = kiln_current_target();\n"
        "  if (target == KILN_TARGET_HOST && *p) host_work(p);\n"
        "  if (!on_device()) host_work(p);\n"
        "  switch (target) { case KILN_TARGET_HOST: host_work(p); default: break; }\n"
        "  switch (target) {\n"
        "  case KILN_TARGET_CPU: case KILN_TARGET_NVIDIA: *p = 1; break;\n"
        "  case KILN_TARGET_AMD: case KILN_TARGET_SPIRV: *p = 2; break;\n"
        "  default: host_work(p); }\n"
        "  if (on_device()) return;\n"
        "  host_work(p);\n"
        "}\n"
        "KILN_KERNEL void k(int *p) { both(p); }\n");
    ck_assert_msg(result.status == 0, "%.2000s", result.err);
}
END_TEST

START_TEST(a_branch_for_one_device_is_still_judged)
{
    test_result result = compile("-O2", "KILN_KERNEL void k(int *p) {\n"
                                        "  if (kiln_current_target() == KILN_TARGET_CPU) free(p);\n"
                                        "}\n");
    ASSERT_CONTAINS(result.err, "k.c:8:49: error: kernel 'k' calls undefined function 'free'");
}
END_TEST

TEST_SUITE(refusals)
{
    tcase_add_loop_test(tests, each_mistake_is_refused_with_its_line_and_callers, 0,
                        G_N_ELEMENTS(levels));
    tcase_add_test(tests, an_external_function_is_refused_in_its_own_file);
    tcase_add_loop_test(tests, only_what_a_device_may_run_is_judged, 0, 2);
    tcase_add_test(tests, a_branch_for_one_device_is_still_judged);
}
