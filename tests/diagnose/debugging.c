/* CPU kernels built with -g, in gdb and under perf. */
#include "tests/cc/building.h"
#include "tests/conformance/fixture.h"

#include <glib.h>

#define KERNEL                                                         \
    "#include <kiln.h>\n"                                              \
    "#include <math.h>\n"                                              \
    "static float twice(float v) { return v + v; }\n"                  \
    "KILN_KERNEL void mix(float a, float *y) {\n"                      \
    "    KILN_LOCAL float tile[8];\n"                                  \
    "    int i = kiln_global_id(0), l = kiln_local_id(0);\n"           \
    "    float weights[4] = {1, 2, 3, 4}, sum = 0;\n"                  \
    "    tile[l] = i;\n"                                               \
    "    kiln_barrier();\n"                                            \
    "    for (int j = 0; j <= i % 4; j++)\n"                           \
    "        sum += weights[j];\n"                                     \
    "    float t = twice(tile[7 - l]);\n"                              \
    "    y[i] = a * t + sum / 7 + expf(sum / 3) * sinf(t);\n" /* 13 */ \
    "}\n"

static const char program[] =
    KERNEL "int main(void) {\n"
           "    kiln_queue *q;\n"
           "    if (kiln_queue_create(NULL, NULL, &q)) return 1;\n"
           "    float *y = kiln_malloc_shared(q, 32 * sizeof *y);\n"
           "    return kiln_parallel_for(q, mix(1.5, y), KILN_RANGE(32), .local = KILN_RANGE(8))\n"
           "        || kiln_queue_wait(q);\n"
           "}\n";

static const char *build(const char *optimisation, const char *debug)
{
    const char *app = test_scratch_path("app");
    TEST_RUN_OK(KILN_CC, LINK_FIRST, optimisation, debug, test_write_file("app.c", program), "-o",
                app);
    return app;
}

static const char *variables_at(const char *breakpoint, const char *app)
{
    g_autofree char *gdb = g_find_program_in_path("gdb");
    if (!gdb)
        test_skip("install gdb");
    return TEST_RUN_OK(gdb, "-nx", "-q", "-batch", "-iex", "set debuginfod enabled off", "-ex",
                       breakpoint, "-ex", "run", "-ex", "info args", "-ex", "info locals", app)
        .out;
}

START_TEST(gdb_stops_at_one_items_line_and_shows_its_variables)
{
    if (_i == 1)
        g_setenv("KILN_DEBUG_KERNELS", "1", TRUE);
    const char *shown = variables_at("break app.c:13 if i == 10", build(_i ? "-O2" : "-O0", "-g"));
    static const char *const parts[] = {"app.c:13\n",
                                        "\na = 1.5\n",
                                        "\ni = 10\n",
                                        "\nl = 2\n",
                                        "\nsum = 6\n",
                                        "\nt = 26\n",
                                        "weights = {1, 2, 3, 4}\n",
                                        "tile = {8, 9, 10, 11, 12, 13,"};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        ASSERT_CONTAINS(shown, parts[i]);
}
END_TEST

START_TEST(gdb_stops_in_vectorised_code_and_shows_its_parameters)
{
    const char *shown = variables_at("break app.c:13", build("-O2", "-g"));
    ASSERT_CONTAINS(shown, "mix (a=1.5, y=0x");
    ASSERT_CONTAINS(shown, "app.c:13\n");
}
END_TEST

START_TEST(findings_name_parameters_and_with_g_their_lines)
{
    g_autoptr(GString) overrun = g_string_new(program);
    g_string_replace(overrun, "32 * sizeof", "31 * sizeof", 1);
    const char *app = test_scratch_path("app");
    TEST_RUN_OK(KILN_CC, LINK_FIRST, "-g", test_write_file("app.c", overrun->str), "-o", app);
    g_setenv("KILN_DEVICE", "check", TRUE);
    test_result result = TEST_RUN(app);
    ck_assert_int_eq(result.status, 1);
    ASSERT_CONTAINS(result.err, "argument 1 'y')");
    ASSERT_CONTAINS(result.err, "app.c:13:");
}
END_TEST

/* perf itself needs rights that CI may lack. It reads the symbols of the files that were mapped. */
START_TEST(under_perf_a_kernel_comes_from_a_file_that_names_it)
{
    g_setenv("KILN_CACHE_DIR", test_scratch_path("cache"), TRUE);
    g_setenv("PERF_BUILDID_DIR", test_scratch_path("ids"), TRUE);
    assert_queue_works(in_order_queue(selected(new_context(NULL), "cpu")));
    g_autofree char *maps = NULL;
    ck_assert(g_file_get_contents("/proc/self/maps", &maps, NULL, NULL));
    const char *path = strstr(maps, test_scratch_path("cache/symbols/"));
    ck_assert_ptr_nonnull(path);
    path = test_format("%.*s", (int)strcspn(path, "\n"), path);
    ASSERT_CONTAINS(TEST_RUN_OK(test_llvm_tool("llvm-nm"), path).out, " T kernel_step\n");
}
END_TEST

enum { ITEMS = 256 };

static const float *run_with(kiln_strings options, uint64_t *width)
{
    kiln_module *module = NULL;
    kiln_kernel *kernel = NULL;
    ASSERT_OK(kiln_module_register(
        NULL, KERNEL, sizeof KERNEL,
        KILN_DESC(kiln_module_desc, .language = KILN_LANGUAGE_C, .options = options), &module));
    ASSERT_OK(kiln_module_kernel(module, "mix", &kernel));
    kiln_queue *queue = in_order_queue(NULL);
    float a = 0.3F, *y = shared_zeros(queue, ITEMS * sizeof *y);
    ASSERT_OK(kiln_launch(queue, kernel, (kiln_arg[]){KILN_ARG(a), KILN_ARG(y)}, 2,
                          LAUNCH(KILN_RANGE(ITEMS), .local = KILN_RANGE(8))));
    ASSERT_OK(kiln_queue_wait(queue));
    ASSERT_OK(kiln_kernel_property(kernel, NULL, KILN_KERNEL_VECTOR_WIDTH, width));
    kiln_kernel_release(kernel);
    kiln_module_release(module);
    return y;
}

START_TEST(debug_information_changes_no_bit_and_with_O2_no_width)
{
    uint64_t plain_width = 0, width = 0;
    const float *plain = run_with(KILN_STRINGS("-O2"), &plain_width);
    ck_assert_uint_gt(plain_width, 1);
    ck_assert_mem_eq(run_with(KILN_STRINGS("-O2", "-g"), &width), plain, ITEMS * sizeof *plain);
    ck_assert_uint_eq(width, plain_width);
    ck_assert_mem_eq(run_with(KILN_STRINGS("-g"), &width), plain, ITEMS * sizeof *plain);
    ck_assert_uint_eq(width, 1);
}
END_TEST

TEST_SUITE(debugging)
{
    tcase_add_loop_test(tests, gdb_stops_at_one_items_line_and_shows_its_variables, 0, 2);
    tcase_add_test(tests, gdb_stops_in_vectorised_code_and_shows_its_parameters);
    tcase_add_test(tests, findings_name_parameters_and_with_g_their_lines);
    tcase_add_test(tests, under_perf_a_kernel_comes_from_a_file_that_names_it);
    tcase_add_test(tests, debug_information_changes_no_bit_and_with_O2_no_width);
}
