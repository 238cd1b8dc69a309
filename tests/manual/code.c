/* Builds each fenced block of the manual, as its language says:
 *
 *   c                   with kiln-cc; one with a main is run, and one with no #include gets given.h
 *   cuda, llvm, opencl  with kiln-jit
 *   sh                  parsed by the shell
 *   text, or none       not code
 *   any other           must be quoted from a file that other tests build
 */
#include "tests/cc/building.h"
#include "tests/manual/pages.h"

typedef struct {
    const char *page, *language, *code;
    int line;
} block;

/* A fragment's definitions go at file scope, and its statements into a function. */
static const char *complete_fragment(const block *shown)
{
    g_autoptr(GString) outside = g_string_new("#include \"tests/manual/given.h\"\n");
    g_autoptr(GString) inside = g_string_new("void fragment(void)\n{\n");
    g_auto(GStrv) lines = g_strsplit(shown->code, "\n", -1);
    bool defining = false;
    for (int i = 0; lines[i]; i++) {
        const char *line = lines[i];
        defining |= g_regex_match_simple(
            "^(KILN_KERNEL|KILN_EXTERNAL|typedef|(\\w+ \\**)+\\w+\\(.*[^;]$)", line, 0, 0);
        g_string_append_printf(defining ? outside : inside, "#line %d \"%s\"\n%s\n",
                               shown->line + i, shown->page, line);
        defining &= !g_regex_match_simple("^(}|\\S.*[;}]\\s*(/[/*].*)?$)", line, 0, 0);
    }
    return test_format("%s%s}\n", outside->str, inside->str);
}

static test_result build_c(const block *shown)
{
    const char *code =
        strstr(shown->code, "#include")
            ? test_format("#line %d \"%s\"\n%s", shown->line, shown->page, shown->code)
            : complete_fragment(shown);
    g_autofree char *name = g_path_get_basename(shown->page);
    const char *page = test_format("-DPAGE_%s", g_strcanon(name, G_CSET_a_2_z G_CSET_A_2_Z, '_'));
    bool is_program = strstr(code, "int main(");
    const char *output = test_scratch_path("built");
    test_result result =
        TEST_RUN(KILN_CC, is_program ? "-O2" : "-c", "-Wall", "-Wextra", "-Werror", "-Wno-unused",
                 page, "-I", test_source_path(""), test_write_file("shown.c", code), "-o", output);
    return is_program && result.status == 0 ? TEST_RUN(output) : result;
}

static test_result build_kernels(const block *shown, const char *file)
{
    return TEST_RUN(test_build_path("bin/kiln-jit"), "--arch=cpu",
                    test_write_file(file, shown->code), "-o", test_scratch_path("built"));
}

/* Indentation aside, as an excerpt may come from inside a function. */
static test_result find_original(const block *shown)
{
    g_autoptr(GRegex) blanks = g_regex_new("\\s+", 0, 0, NULL);
    g_autofree char *bare = g_strstrip(g_strdup(shown->code));
    g_autofree char *literal = g_regex_escape_string(bare, -1);
    g_autofree char *pattern = g_regex_replace_literal(blanks, literal, -1, 0, "\\s+", 0, NULL);
    test_result result = TEST_RUN("grep", "-rqzP", "-e", pattern, test_source_path("samples"),
                                  test_source_path("tests/packaging/project"));
    result.err = "no file of samples/ or tests/packaging/project/ has these lines\n";
    return result;
}

static test_result build(const block *shown)
{
    const char *language = shown->language;
    if (g_str_equal(language, "c"))
        return build_c(shown);
    if (g_str_equal(language, "cuda"))
        return build_kernels(shown, "shown.cu");
    if (g_str_equal(language, "llvm"))
        return build_kernels(shown, "shown.ll");
    if (g_str_equal(language, "opencl"))
        return build_kernels(shown, "shown.cl");
    if (g_str_equal(language, "sh"))
        return TEST_RUN("sh", "-n", test_write_file("shown.sh", shown->code));
    return find_original(shown);
}

static int line_at(const char *text, int offset)
{
    int line = 1;
    for (int i = 0; i < offset; i++)
        line += text[i] == '\n';
    return line;
}

/* Gives the number of blocks. */
static int build_page(const char *page, GString *failures)
{
    g_autoptr(GRegex) fence =
        g_regex_new("^```(\\w*)\\n(.*?)^```$", G_REGEX_MULTILINE | G_REGEX_DOTALL, 0, NULL);
    const char *text = test_read_file(test_source_path(page), NULL);
    g_autoptr(GMatchInfo) match = NULL;
    int count = 0;
    for (g_regex_match(fence, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_auto(GStrv) parts = g_match_info_fetch_all(match);
        int start = 0;
        g_match_info_fetch_pos(match, 2, &start, NULL);
        block shown = {page, parts[1], parts[2], line_at(text, start)};
        if (!*shown.language || g_str_equal(shown.language, "text"))
            continue;
        count++;
        test_result result = build(&shown);
        if (result.status != 0)
            g_string_append_printf(failures, "The block at %s:%d fails:\n%.2000s%.2000s", page,
                                   shown.line, result.err, result.out);
    }
    return count;
}

START_TEST(the_code_in_the_manual_builds)
{
    g_autoptr(GString) failures = g_string_new("");
    int count = 0;
    for (unsigned i = 0; i < manual_pages()->len; i++)
        count += build_page(manual_pages()->pdata[i], failures);
    ck_assert_msg(!failures->len,
                  "%.30000s\nWhat a fragment takes as given goes in tests/manual/given.h",
                  failures->str);
    ck_assert_int_gt(count, 10);
}
END_TEST

START_TEST(a_mistake_in_a_fragment_is_found_at_its_line)
{
    test_result result =
        build(&(block){"page.md", "c", "int i = 0;\nkiln_queue_wait(queue, i);\n", 7});
    ck_assert_int_ne(result.status, 0);
    ASSERT_CONTAINS(result.err, "page.md:8:");
    ck_assert_int_ne(build(&(block){"page.md", "cmake", "find_package(Klin)\n", 1}).status, 0);
}
END_TEST

TEST_SUITE(code)
{
    tcase_add_test(tests, the_code_in_the_manual_builds);
    tcase_add_test(tests, a_mistake_in_a_fragment_is_found_at_its_line);
}
