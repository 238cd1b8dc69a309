/* Arithmetic, names and the labels on the code. */
#include "tests/targets/compile.h"

#include <string.h>

static const char *const both[] = {"sm_86", "gfx908"};

START_TEST(contraction_happens_only_where_the_source_allows_it)
{
    const char *fused = "fma\\.rn|v_(fma|mad|mac)";
    const char *kernel = "kernel void k(global float *x) { x[0] = x[1] * x[2] + x[3]; }";
    const char *strict = test_format("#pragma OPENCL FP_CONTRACT OFF\n%s", kernel);
    ASSERT_MATCHES(assembly(OPENCL(kernel), both[_i], ANY_LAUNCH), fused);
    const char *text = assembly(OPENCL(strict), both[_i], ANY_LAUNCH);
    ASSERT_LACKS(text, fused);
    /* ptxas may fuse a mul that lacks a rounding mode. */
    ASSERT_MATCHES(text, _i ? "float_denorm_mode_32 3" : "mul\\.rn\\.f32");
}
END_TEST

START_TEST(sine_and_cosine_share_their_reduction)
{
    const char *text = assembly(OPENCL("kernel void k(global float *x, float angle) {"
                                       "    x[0] = sin(angle), x[1] = cos(angle);"
                                       "}"),
                                "sm_86", ANY_LAUNCH);
    ck_assert_uint_eq(count_matches(text, "0f3F22F983"), 1); /* 2 / pi */
    ASSERT_LACKS(text, "approx");
}
END_TEST

START_TEST(native_math_uses_the_hardware)
{
    const kiln_prepared *module = OPENCL("kernel void k(global float *x) {"
                                         "    x[0] = native_sin(x[0]) + native_cos(x[1]);"
                                         "}");
    ASSERT_MATCHES(assembly(module, both[_i], ANY_LAUNCH), "sin\\.approx|v_sin_f32");
}
END_TEST

START_TEST(any_name_becomes_a_safe_and_unique_symbol)
{
    static const char *const names[] = {
        "a.b",        "a_b",      "a b",     "a_b_v1", "2d",       "_",       "%r1",
        "$x",         "\\C3\\A9", "x\\0Ay",  "a_b.kd", "_DYNAMIC", "WARP_SZ", "function_name",
        "inlined_at", "A7",       "vprintf", "malloc", "add",      "s0",      "sm_86",
        "a_b_param_0"};
    g_autoptr(GString) source = g_string_new("@\"t.1\" = constant [2 x i32] [i32 3, i32 5]\n");
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        g_string_append_printf(source,
                               "define void @\"%s\"(ptr %%out, i64 %%i) {\n"
                               "  %%from = getelementptr i32, ptr @\"t.1\", i64 %%i\n"
                               "  %%value = load i32, ptr %%from\n"
                               "  store i32 %%value, ptr %%out\n"
                               "  ret void\n"
                               "}\n",
                               names[i]);
    const kiln_binary *binary = compile(IR(source->str), both[_i], ANY_LAUNCH);
    inspect(binary, both[_i]);
    g_autoptr(GHashTable) symbols = g_hash_table_new(g_str_hash, g_str_equal);
    for (uint32_t i = 0; i < binary->entry_count; i++) {
        const kiln_entry *entry = &binary->entries[i];
        ck_assert(g_hash_table_add(symbols, entry->symbol));
        if (g_str_equal(entry->name, "a_b") || g_str_equal(entry->name, "a_b_v1"))
            ck_assert_str_eq(entry->symbol, entry->name);
    }
    ck_assert_uint_eq(binary->entry_count, G_N_ELEMENTS(names));
}
END_TEST

START_TEST(code_object_carries_its_target_id_and_wave_size)
{
    const kiln_prepared *module = OPENCL("kernel void k(global int *x) { *x = 1; }");
    const char *id = "gfx90a:sramecc+:xnack-";
    ASSERT_MATCHES(inspect(compile(module, id, ANY_LAUNCH), id), "Flags: +0xe3f\\b");
    ASSERT_MATCHES(inspect(compile(module, "gfx908", ANY_LAUNCH), "gfx908"), "Flags: +0x530\\b");
    ASSERT_MATCHES(assembly(module, "gfx1100", (kiln_variant){.subgroup_size = 64}),
                   "wavefront_size: 64");
}
END_TEST

/* There the instruction that permutes reaches only half of such a wave. */
START_TEST(gfx10_shuffles_across_a_wave_of_64)
{
    const kiln_prepared *module =
        prepare(KILN_LANGUAGE_C, "#include <kiln.h>\n"
                                 "KILN_KERNEL void k(unsigned *p) {"
                                 "    p += kiln_local_id(0);"
                                 "    *p = kiln_subgroup_shuffle(*p, p[64]);"
                                 "}");
    const char *text =
        assembly(module, _i ? "gfx10-3-generic" : "gfx1030", (kiln_variant){.subgroup_size = 64});
    ASSERT_MATCHES(text, "v_readlane_b32 s\\d+, v\\d+, 63");
    ASSERT_LACKS(text, "ds_bpermute");
}
END_TEST

TEST_SUITE(code)
{
    tcase_add_loop_test(tests, gfx10_shuffles_across_a_wave_of_64, 0, 2);
    tcase_add_loop_test(tests, contraction_happens_only_where_the_source_allows_it, 0, 2);
    tcase_add_test(tests, sine_and_cosine_share_their_reduction);
    tcase_add_loop_test(tests, native_math_uses_the_hardware, 0, 2);
    tcase_add_loop_test(tests, any_name_becomes_a_safe_and_unique_symbol, 0, 2);
    tcase_add_test(tests, code_object_carries_its_target_id_and_wave_size);
}
