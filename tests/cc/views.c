/* What <kiln/view.h> promises of the compilers: mistakes of shape are refused, and access through a
 * view is as fast as through a pointer. */
#include "tests/support/support.h"

#include <glib.h>
#include <string.h>

static const char prelude[] = "#include <kiln.h>\n"
                              "#include <kiln/view.h>\n"
                              "typedef KILN_VIEW(float, 1) row;\n"
                              "typedef KILN_VIEW(float, 2) grid;\n"
                              "typedef KILN_STRIDED_VIEW(float, 2) strided;\n";

static const struct {
    const char *expression, *message;
} mistakes[] = {
    {"kiln_at(g, 1)", "one index for each dimension"},
    {"kiln_view(grid, g.data, 4)", "one extent for each dimension"},
    {"kiln_view_slice(g, KILN_ALL)", "one span for each dimension"},
    {"kiln_view_select(row, g, 2, 0)", "no such dimension"},
    {"kiln_view_select(grid, g, 1, 0)", "one dimension fewer"},
    {"kiln_view_select(row, g, 0, 0)", "these elements are not adjacent"},
    {"kiln_view_as(grid, s)", "these elements may not be adjacent"},
};

START_TEST(mistakes_of_shape_do_not_compile)
{
    g_autoptr(GString) source = g_string_new(prelude);
    for (size_t i = 0; i < G_N_ELEMENTS(mistakes); i++)
        g_string_append_printf(source, "void f%zu(grid g, strided s) { (void)%s; }\n", i,
                               mistakes[i].expression);
    test_result result = TEST_RUN(test_build_path("bin/kiln-cc"), "-fsyntax-only",
                                  "-fno-caret-diagnostics", test_write_file("a.c", source->str));
    ck_assert_int_ne(result.status, 0);
    for (size_t i = 0; i < G_N_ELEMENTS(mistakes); i++)
        ASSERT_CONTAINS(result.err, mistakes[i].message);
}
END_TEST

START_TEST(stencil_on_views_needs_no_gather)
{
    const char *source =
        test_format("%sKILN_KERNEL void k(grid out, grid in) {\n"
                    "  int x = kiln_global_id(0), y = kiln_global_id(1);\n"
                    "  row below = kiln_view_select(row, kiln_view_slice(in, KILN_SPAN(1, 99), "
                    "KILN_ALL), 1, y + 1);\n"
                    "  kiln_at(out, x, y) = kiln_at(in, x - 1, y) + kiln_at(below, x);\n}\n",
                    prelude);
    const char *assembly = TEST_RUN_OK(test_build_path("bin/kiln-jit"), "--arch", "x86-64-v4",
                                       "--small-range", "-S", test_write_file("a.c", source))
                               .out;
    ck_assert(g_regex_match_simple("vaddps.*%zmm", assembly, 0, 0));
    ck_assert(!strstr(assembly, "gather") && !strstr(assembly, "scatter"));
}
END_TEST

TEST_SUITE(views)
{
    tcase_add_test(tests, mistakes_of_shape_do_not_compile);
    tcase_add_test(tests, stencil_on_views_needs_no_gather);
}
