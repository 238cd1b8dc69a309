/* What the vectoriser makes of typical kernels, read from the assembly for each x86-64 level. */
#include "tests/support/support.h"

#include <glib.h>
#include <string.h>

static kiln_module *module_of(const char *source)
{
    kiln_module *module;
    const char *whole = test_format("#include <kiln.h>\n#include <math.h>\n%s", source);
    ASSERT_OK(kiln_module_register(NULL, whole, strlen(whole),
                                   KILN_DESC(kiln_module_desc, .language = KILN_LANGUAGE_C),
                                   &module));
    return module;
}

static const char *assembly(const char *arch, const char *source)
{
    kiln_module *module = module_of(source);
    void *code;
    size_t bytes;
    ASSERT_OK(kiln_module_compile(module, arch, KILN_DESC(kiln_compile_desc, .assembly = true),
                                  &code, &bytes));
    const char *text = test_format("%s", (const char *)code);
    kiln_code_free(code);
    kiln_module_release(module);
    return text;
}

static bool matches(const char *text, const char *pattern)
{
    return g_regex_match_simple(pattern, text, 0, 0);
}

static const struct {
    const char *arch, *multiply, *tangent;
} levels[] = {
    {"x86-64", "\\smulps.*%xmm", "Sleef_cinz_tanf4_u35sse2"},
    {"x86-64-v3", "vmulps.*%ymm", "Sleef_finz_tanf8_u35avx2"},
    {"x86-64-v4", "vmulps.*%zmm", "Sleef_finz_tanf16_u35avx512f"},
};

START_TEST(each_level_gets_its_own_vectors_and_math)
{
    const char *text = assembly(levels[_i].arch, "KILN_KERNEL void k(float *x, float a) {\n"
                                                 "    size_t i = kiln_global_id(0);\n"
                                                 "    while (x[i] < a) x[i] = tanf(x[i]) * a;\n"
                                                 "}\n");
    ck_assert(matches(text, levels[_i].multiply));
    ASSERT_CONTAINS(text, levels[_i].tangent);
}
END_TEST

/* This processor may not run it, but it must at least compile. */
START_TEST(every_test_kernel_compiles_for_avx512)
{
    static const char *const files[] = {"control.c", "indices.c", "memory.c", "barriers.c"};
    const char *file = test_source_path(test_format("tests/vectorise/kernels/%s", files[_i]));
    ASSERT_CONTAINS(TEST_RUN_OK(test_build_path("bin/kiln-jit"), "--arch", "x86-64-v4",
                                "--small-range", "--local-size", "16x4", "-S", file, "-o", "-")
                        .out,
                    "%zmm");
}
END_TEST

START_TEST(private_array_with_a_uniform_index_needs_no_gather)
{
    const char *text =
        assembly("x86-64-v3", "KILN_KERNEL void k(float *x, int n) {\n"
                              "    size_t i = kiln_global_id(0);\n"
                              "    float powers[64] = {1};\n"
                              "    for (int j = 1; j < n; j++) powers[j] = powers[j / 2] * x[i];\n"
                              "    x[i] = powers[n - 1];\n"
                              "}\n");
    ck_assert(matches(text, "vmulps.*%ymm"));
    ck_assert(!matches(text, "gather|vextractps"));
}
END_TEST

START_TEST(only_global_atomics_take_a_lock)
{
    static const char source[] = "KILN_KERNEL void k(int *x) {\n"
                                 "    KILN_LOCAL int bins[64];\n"
                                 "    bins[kiln_local_id(0)] = 0;\n"
                                 "    kiln_barrier();\n"
                                 "    kiln_atomic_add(&%s[x[kiln_global_id(0)]], 1);\n"
                                 "    kiln_barrier();\n"
                                 "    x[kiln_global_id(0)] = bins[kiln_local_id(0)];\n"
                                 "}\n";
    ck_assert(!matches(assembly("x86-64-v3", test_format(source, "bins")), "\\slock\\s"));
    ck_assert(matches(assembly("x86-64-v3", test_format(source, "x")), "\\slock\\s"));
}
END_TEST

static size_t multiplies_after_optional_barriers(int count)
{
    g_autoptr(GString) source = g_string_new("KILN_KERNEL void k(const int *when, int *x) {\n");
    for (int i = 0; i < count; i++)
        g_string_append_printf(source, "if (when[%d]) kiln_barrier();\n", i);
    g_string_append(source, "x[kiln_global_id(0)] *= 12345;\n}\n");
    g_auto(GStrv) parts = g_strsplit(assembly("x86-64-v3", source->str), "pmulld", 0);
    return g_strv_length(parts) - 1;
}

START_TEST(code_after_optional_barriers_is_not_copied_for_each)
{
    size_t once = multiplies_after_optional_barriers(0);
    ck_assert_uint_gt(once, 0);
    ck_assert_uint_le(multiplies_after_optional_barriers(10), 3 * once);
}
END_TEST

START_TEST(plain_clang_does_not_copy_a_barrier_into_both_arms)
{
    const char *file = test_write_file("arms.c", "#include <kiln.h>\n"
                                                 "void k(int *x, int first) {\n"
                                                 "    if (first) x[0] = 1;\n"
                                                 "    kiln_barrier();\n"
                                                 "    if (first) x[1] = 2;\n"
                                                 "}\n");
    const char *ir = TEST_RUN_OK(test_llvm_tool("clang"), "-O2", "-S", "-emit-llvm", "-I",
                                 test_source_path("include"), file, "-o", "-")
                         .out;
    g_auto(GStrv) parts = g_strsplit(ir, "call void @kiln_barrier", 0);
    ck_assert_uint_eq(g_strv_length(parts) - 1, 1);
}
END_TEST

static uint64_t vector_width(const char *source)
{
    kiln_module *module = module_of(source);
    kiln_kernel *kernel;
    uint64_t width;
    ASSERT_OK(kiln_module_kernel(module, "k", &kernel));
    ASSERT_OK(kiln_kernel_property(kernel, test_device(0), KILN_KERNEL_VECTOR_WIDTH, &width));
    kiln_kernel_release(kernel);
    kiln_module_release(module);
    return width;
}

START_TEST(chasing_pointers_stays_scalar)
{
    ck_assert_uint_eq(vector_width("KILN_KERNEL void k(const int *next, int *last) {\n"
                                   "    int at = kiln_global_id(0);\n"
                                   "    while (next[at] >= 0) at = next[at];\n"
                                   "    last[kiln_global_id(0)] = at;\n"
                                   "}\n"),
                      1);
}
END_TEST

START_TEST(searching_bytes_and_taking_many_ways_stay_scalar)
{
    static const char *const bodies[] = {
        "const char *at = (char *)x + 256 * i; while (*at != 7) at++; x[i] = at - (char *)x;",
        "#define ARM(c) case c: for (int j = 0; j < x[c]; j++) y = y * (c + 3) + x[y & 63]; "
        "break;\n"
        "int y = x[i];\n"
        "switch (y & 7) { ARM(0) ARM(1) ARM(2) ARM(3) ARM(4) ARM(5) ARM(6) ARM(7) }\n"
        "x[i] = y;",
    };
    ck_assert_uint_eq(
        vector_width(test_format(
            "KILN_KERNEL void k(int *x) {\nsize_t i = kiln_global_id(0);\n%s\n}\n", bodies[_i])),
        1);
}
END_TEST

START_TEST(own_row_of_each_item_is_walked_with_vectors)
{
    const char *text =
        assembly(levels[_i].arch, "KILN_KERNEL void k(float *y, const float *x, int n) {\n"
                                  "    size_t row = kiln_global_id(0) * n;\n"
                                  "    for (int j = 0; j < n; j++) y[row + j] = 3 * x[row + j];\n"
                                  "}\n");
    ck_assert(matches(text, levels[_i].multiply));
    ck_assert(!matches(text, "gather|scatter|unpck"));
}
END_TEST

START_TEST(too_much_private_memory_is_refused_by_name)
{
    kiln_module *module = module_of("KILN_KERNEL void hoard(int *x) {\n"
                                    "    volatile int all[1 << 29];\n"
                                    "    all[x[0]] = 1;\n"
                                    "}\n");
    void *code;
    size_t bytes;
    ck_assert_int_eq(kiln_module_compile(module, "cpu", NULL, &code, &bytes), KILN_ERROR_COMPILE);
    ASSERT_CONTAINS(kiln_error_message(), "'hoard' needs 2147483648 bytes");
    ASSERT_CONTAINS(kiln_error_message(), "1073741824");
    kiln_module_release(module);
}
END_TEST

TEST_SUITE(code)
{
    tcase_add_loop_test(tests, each_level_gets_its_own_vectors_and_math, 0, G_N_ELEMENTS(levels));
    tcase_add_loop_test(tests, every_test_kernel_compiles_for_avx512, 0, 4);
    tcase_add_test(tests, private_array_with_a_uniform_index_needs_no_gather);
    tcase_add_test(tests, only_global_atomics_take_a_lock);
    tcase_add_test(tests, code_after_optional_barriers_is_not_copied_for_each);
    tcase_add_test(tests, plain_clang_does_not_copy_a_barrier_into_both_arms);
    tcase_add_test(tests, chasing_pointers_stays_scalar);
    tcase_add_loop_test(tests, searching_bytes_and_taking_many_ways_stay_scalar, 0, 2);
    tcase_add_loop_test(tests, own_row_of_each_item_is_walked_with_vectors, 0,
                        G_N_ELEMENTS(levels));
    tcase_add_test(tests, too_much_private_memory_is_refused_by_name);
}
