/* kiln-jit --explain and kiln_module_explain. */
#include "tests/conformance/fixture.h"

#include <glib.h>
#include <string.h>

#define KILN_JIT test_build_path("bin/kiln-jit")

static const char source[] =
    "kernel void plain(global float *y, global float *x, int n) {\n"
    "    int i = get_global_id(0);\n"
    "    if (i < n) y[i] = exp(x[i]) * 0.5f + (float)((double)x[i] * y[i]);\n"
    "}\n"
    "kernel void mixed(global float *y, global float *x, global int *at) {\n"
    "    int i = get_global_id(0);\n"
    "    float v = x[at[i]];\n"         /* 7 */
    "    if (v > 0)\n"                  /* 8 */
    "        y[at[i + 1]] = v * 0.1;\n" /* 9 */
    "    y[i] = sin(v) + cos(v) + tan(v);\n"
    "}\n"
    "kernel void lock(global int *l) {\n"
    "    while (atomic_cmpxchg(l, 0, 1)) {}\n" /* 13 */
    "}\n"
    "kernel void sparse(global float *y, global float *x, global int *row, global int *col) {\n"
    "    int i = get_global_id(0); float s = 0;\n"
    "    for (int j = row[i]; j < row[i + 1]; j++)\n"
    "        s += x[col[j]];\n" /* 18 */
    "    y[i] = s;\n"
    "}\n"
    "kernel void choice(global int *y, global int *z) {\n"
    "    int i = get_global_id(0);\n"
    "    switch (y[i]) { case 0: z[i] = 3; break; case 1: y[i] = z[i]; break; case 7: z[i]++; }\n"
    "}\n"
    "kernel void columns(global float *a, int n) { a[get_global_id(0) * n + get_global_id(1)]++; "
    "}\n";

static const char *explain(const char *arch, const char *kernel)
{
    char *text = NULL;
    ASSERT_OK(
        kiln_module_explain(new_module(NULL, KILN_LANGUAGE_OPENCL_C, source), arch, kernel, &text));
    const char *kept = test_format("%s", text);
    kiln_code_free(text);
    return kept;
}

static void assert_matches(const char *text, const char *pattern)
{
    ck_assert_msg(g_regex_match_simple(pattern, text, 0, 0), "no %s in:\n%s", pattern, text);
}

static const char *found_by(const char *pattern, const char *text)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    ck_assert_msg(g_regex_match(regex, text, 0, &match), "no %s in:\n%.4000s", pattern, text);
    g_autofree char *part = g_match_info_fetch(match, 1);
    return test_format("%s", part);
}

START_TEST(a_plain_kernel_has_its_true_width_and_no_remarks)
{
    uint64_t width = 0;
    ASSERT_OK(kiln_kernel_property(new_kernel(NULL, KILN_LANGUAGE_OPENCL_C, source, "plain"), NULL,
                                   KILN_KERNEL_VECTOR_WIDTH, &width));
    const char *text = explain(NULL, "plain");
    ASSERT_CONTAINS(text, test_format("  vectorised, %u work-items wide", (unsigned)width));
    ck_assert_msg(!g_regex_match_simple(":\\d+:\\d+:|unknown", text, 0, 0), "%s", text);
}
END_TEST

START_TEST(a_shuffle_is_a_vector_operation)
{
    static const char shuffle[] =
        "#include <kiln.h>\n"
        "void k(int *x) { x += kiln_global_id(0); *x = kiln_subgroup_shuffle_xor(*x, 1); }";
    char *text = NULL;
    ASSERT_OK(kiln_module_explain(new_module(NULL, KILN_LANGUAGE_C, shuffle), NULL, NULL, &text));
    ASSERT_CONTAINS(text, "vectorised, 16 work-items wide");
    ck_assert_msg(!strstr(text, "serial"), "%s", text);
    kiln_code_free(text);
}
END_TEST

START_TEST(gathers_branches_and_obstacles_have_their_lines_with_no_g)
{
    const char *text = explain("x86-64-v3", NULL);
    assert_matches(text, ":7:\\d+: gather");
    assert_matches(text, ":8:\\d+: divergent branch");
    assert_matches(text, ":9:\\d+: scatter");
    assert_matches(text, ":9:\\d+: warning: float promoted to double");
    ck_assert_uint_eq(count_in(text, "warning"), 1);
    assert_matches(text, "lock, for x86-64-v3:\n  not vectorised: a compare-and-swap");
    assert_matches(text, ":13:\\d+: this keeps the code scalar");
    assert_matches(text, "sparse, for x86-64-v3:\n  not vectorised: scalar code is estimated");
    assert_matches(text, ":18:\\d+: would be a gather");
    assert_matches(text, ":23:\\d+: divergent branch");
    assert_matches(text, "columns, for x86-64-v3:\n  vectors lie along dimension 1");
    ck_assert_uint_eq(count_in(text, "vectors lie along") + count_in(text, ":25:"), 1);
    ck_assert_uint_eq(count_in(text, "line unknown"), 0);
}
END_TEST

START_TEST(only_a_reduction_to_many_places_is_remarked_on)
{
    const char *path = test_write_file("sums.cl", "#include <kiln/reduce.h>\n"
                                                  "kernel void k(global int *x, global int *s) {\n"
                                                  "    int v = x[get_global_id(0)];\n"
                                                  "    kiln_reduce_add(s, v);\n"
                                                  "    kiln_reduce_add(s + v, 1);\n"
                                                  "}\n");
    const char *text = TEST_RUN_OK(KILN_JIT, "--explain", "--arch=x86-64-v3", path).out;
    ck_assert_uint_eq(count_in(text, "scattered reduction"), 1);
    ck_assert_uint_eq(count_in(text, "serial"), 0);
}
END_TEST

START_TEST(only_silent_promotions_are_warned_of)
{
    const char *path =
        test_write_file("a kernel.c", "#include <kiln.h>\n"
                                      "#include <math.h>\n"
                                      "static float half_of(float v) { return v / 2.0; }\n"
                                      "KILN_KERNEL void k(float *y, double *d, int n) {\n"
                                      "    y[0] = sqrt(y[1]);\n"
                                      "    y[2] = half_of(y[3]) * sqrtf(y[4]) * powf(y[5], 0.3f);\n"
                                      "    double sum = 0;\n"
                                      "    for (int i = 0; i < n; i++) sum += y[i] * y[i];\n"
                                      "    y[6] = sum;\n"
                                      "    d[0] = y[7] * 0.1;\n"
                                      "}\n"
                                      "float on_host(float v) { return v * 0.1; }\n");
    const char *text = TEST_RUN_OK(KILN_JIT, "--explain", "--arch", "spirv64", path).out;
    assert_matches(text, "a kernel.c:3:\\d+: warning: float promoted to double.*0.5f");
    assert_matches(text, "a kernel.c:5:\\d+: warning: float promoted to double.*sqrtf");
    ck_assert_uint_eq(count_in(text, "warning"), 2);
}
END_TEST

START_TEST(amd_registers_are_those_of_the_code_object)
{
    const char *path = test_write_file("k.cl", source), *object = test_scratch_path("k.hsaco");
    TEST_RUN_OK(KILN_JIT, "--arch=gfx908", "--kernel=mixed", "--small-range", path, "-o", object);
    const char *notes = TEST_RUN_OK(test_llvm_tool("llvm-readelf"), "--notes", object).out;
    const char *text = explain("gfx908", "mixed");
    ck_assert_str_eq(found_by("VGPRs\\): (\\d+)", text), found_by("vgpr_count: +(\\d+)", notes));
    ck_assert_str_eq(found_by("SGPRs\\): (\\d+)", text), found_by("sgpr_count: +(\\d+)", notes));
    assert_matches(text, "vector spills: 0");
    assert_matches(text, "occupancy: \\d+ waves");
}
END_TEST

START_TEST(nvidia_registers_are_those_of_ptxas)
{
    const char *ptxas = test_cuda_tool("ptxas"), *ptx = test_scratch_path("k.ptx");
    const char *path = test_write_file(
        "k.cl", "kernel void k(global float *y) { local float t[10000];\n"
                "t[get_local_id(0)] = *y; barrier(CLK_LOCAL_MEM_FENCE); y[1] = t[(int)y[2]]; }");
    TEST_RUN_OK(KILN_JIT, "--arch=sm_86", "--small-range", path, "-o", ptx);
    const char *report = TEST_RUN_OK(ptxas, "-v", "-arch=sm_86", "-o", "/dev/null", ptx).err;
    const char *text = TEST_RUN_OK(KILN_JIT, "--explain", "--arch=sm_86", path).out;
    ck_assert_str_eq(found_by("registers: (\\d+)", text), found_by("Used (\\d+) reg", report));
    ASSERT_CONTAINS(text, "local memory: 40000 bytes");
    /* Two such groups fit in 100 KiB, and each has 8 warps. */
    ASSERT_CONTAINS(text, "occupancy: 33% (16 of 48 warps) in groups of 256, limited by local");
}
END_TEST

START_TEST(bad_requests_for_an_explanation_are_refused)
{
    kiln_module *module = new_module(NULL, KILN_LANGUAGE_IR, step_ir);
    char *text = NULL;
    ASSERT_INVALID(kiln_module_explain(module, "sm_8x", NULL, &text), "sm_8x");
    ASSERT_FAILS(kiln_module_explain(module, NULL, "stp", &text), KILN_ERROR_NOT_FOUND, "step");
    ASSERT_INVALID(kiln_module_explain(module, NULL, NULL, NULL), "text");
}
END_TEST

TEST_SUITE(explain)
{
    tcase_add_test(tests, a_plain_kernel_has_its_true_width_and_no_remarks);
    tcase_add_test(tests, a_shuffle_is_a_vector_operation);
    tcase_add_test(tests, gathers_branches_and_obstacles_have_their_lines_with_no_g);
    tcase_add_test(tests, only_a_reduction_to_many_places_is_remarked_on);
    tcase_add_test(tests, only_silent_promotions_are_warned_of);
    tcase_add_test(tests, amd_registers_are_those_of_the_code_object);
    tcase_add_test(tests, nvidia_registers_are_those_of_ptxas);
    tcase_add_test(tests, bad_requests_for_an_explanation_are_refused);
}
