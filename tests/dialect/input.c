/* The forms in which code may arrive. */
#include "tests/dialect/fixture.h"

#include <math.h>

#define TABLE const
#define SQRT sqrtf
#include "tests/dialect/stored/sample.h"

#define STORE_SEVEN "define void @k(ptr %out) {\n  store i32 7, ptr %out\n  ret void\n}\n"

static const char *const spellings[] = {
    STORE_SEVEN,
    "\xef\xbb\xbf" STORE_SEVEN,
    "define void @k(ptr %out) {\r\n  store i32 7, ptr %out\r\n  ret void\r\n}\r\n",
    "define void @k(i32* %out) {\n  store i32 7, i32* %out\n  ret void\n}",
    "target triple = \"unknown-unknown-unknown\"\n" STORE_SEVEN,
};

static void assert_stores_seven(const void *code, size_t bytes, const kiln_module_desc *desc)
{
    int out = 0;
    run_kernel(kernel_of(code, bytes, desc), &out, sizeof out, &(run_options){0});
    ck_assert_int_eq(out, 7);
}

START_TEST(text_is_read_as_it_was_saved)
{
    assert_stores_seven(spellings[_i], strlen(spellings[_i]) + 1, IR);
}
END_TEST

START_TEST(source_is_read_as_it_was_saved)
{
    static const char code[] =
        "\xef\xbb\xbf#define SEVEN \\\r\n 7\r\nvoid k(int *out) { *out = SEVEN; }";
    assert_stores_seven(code, sizeof code, C_SOURCE());
}
END_TEST

START_TEST(text_with_no_layout_has_the_hosts)
{
    struct {
        int32_t first;
        int64_t second;
    } out = {0};
    RUN("define void @k(ptr %out) {\n"
        "  store {i32, i64} {i32 1, i64 2}, ptr %out\n"
        "  ret void\n}",
        IR, out, .device = NULL);
    ck_assert_int_eq(out.first, 1);
    ck_assert_int_eq(out.second, 2);
}
END_TEST

static const char *compiled(const char *name, const char *source, const char *const flags[2],
                            size_t *bytes)
{
    const char *path = test_scratch_path("out.bc");
    TEST_RUN_OK(test_llvm_tool("clang"), flags[0], flags[1], "-c", "-emit-llvm",
                test_write_file(name, source), "-o", path);
    return test_read_file(path, bytes);
}

static const char *const host_flags[][2] = {
    {"-O0", "-fstack-protector-all"},
    {"-O2", "-D_FORTIFY_SOURCE=2"},
    {"-O3", "-ffast-math"},
    {"-O2", "-march=native"},
    {"-O1", "-g"},
    {"-O0", "-fshort-wchar"},
};

START_TEST(host_flags_do_not_reach_the_device)
{
    size_t bytes;
    const char *code = compiled("k.c",
                                "#include <math.h>\n#include <string.h>\n"
                                "void k(int *out) {\n"
                                "  int exponent, copy[2] = {0, 0};\n"
                                "  float half = frexpf(*out + 64, &exponent);\n"
                                "  memcpy(copy, &exponent, sizeof exponent + *out);\n"
                                "  *out = copy[0] * lroundf(expf(half) - 1);\n}",
                                host_flags[_i], &bytes);
    assert_stores_seven(code, bytes, IR);
}
END_TEST

static const char *const opencl_flags[][2] = {
    {"--target=spir64", "-O0"},  {"--target=spir64", "-O2"},           {"--target=spir64", "-g"},
    {"--target=spirv64", "-O2"}, {"--target=spir64", "-cl-std=CL2.0"},
};

START_TEST(opencl_bitcode_runs_however_it_was_made)
{
    size_t bytes;
    const char *code = compiled("k.cl",
                                "constant int table[] = {3, 4};\n"
                                "typedef struct { constant int *from; local int *to; } pair;\n"
                                "void move(pair p) { *p.to = p.from[0] + p.from[1]; }\n"
                                "kernel void k(global int *out) {\n"
                                "  local int shared[4];\n"
                                "  move((pair){table + *out, shared + get_local_id(0)});\n"
                                "  barrier(CLK_LOCAL_MEM_FENCE);\n"
                                "  *out = max(shared[0], 1);\n}",
                                opencl_flags[_i], &bytes);
    assert_stores_seven(code, bytes, IR);
}
END_TEST

START_TEST(options_reach_clang_as_they_are)
{
    const char *header = test_write_file("my $header.h", "#define FOUR 4\n");
    g_autofree char *folder = g_path_get_dirname(header);
    static const char code[] = "#include <my $header.h>\n"
                               "#ifdef __FAST_RELAXED_MATH__\n"
                               "kernel void k(global int *out) { *out = FOUR + THREE; }\n"
                               "#endif\n";
    assert_stores_seven(
        code, strlen(code),
        OPENCL(.options = KILN_STRINGS("-I", folder, "", "-DTHREE=1 + 2", "-cl-std=CL1.1",
                                       "-cl-fast-relaxed-math", "-cl-mad-enable", "-Werror")));
}
END_TEST

START_TEST(option_that_stops_clang_is_named)
{
    static const char code[] = "void k(void) {}";
    ASSERT_CONTAINS(refusal_of(code, sizeof code, C_SOURCE(.options = KILN_STRINGS("-E"))),
                    "leave out options");
}
END_TEST

START_TEST(whole_program_gives_only_its_kernels)
{
    size_t bytes;
    const char *code = test_read_file(test_source_path("tests/contract/diamond.c"), &bytes);
    kiln_module *module;
    ASSERT_OK(kiln_module_register(
        NULL, code, bytes,
        C_SOURCE(.options = KILN_STRINGS("-I", test_source_path("tests/contract"))), &module));
    ck_assert_str_eq(kiln_module_kernel_name(module, 0), "count");
    ck_assert_str_eq(kiln_module_kernel_name(module, 1), "dot");
    ck_assert_ptr_null(kiln_module_kernel_name(module, 2));
    kiln_module_release(module);
}
END_TEST

START_TEST(debug_info_suits_every_target)
{
    static const char *const archs[] = {"cpu", "sm_86", "gfx908", "spirv64"};
    static const char code[] =
        "kernel void k(global float *p) { local float x; x = exp(*p);\n"
        "  barrier(CLK_LOCAL_MEM_FENCE); p[get_global_id(0)] = mad(x, x, 1); }";
    kiln_module *module;
    ASSERT_OK(kiln_module_register(NULL, code, sizeof code, OPENCL(.options = KILN_STRINGS("-g")),
                                   &module));
    for (size_t i = 0; i < G_N_ELEMENTS(archs); i++) {
        void *binary;
        size_t bytes;
        ASSERT_OK(kiln_module_compile(module, archs[i], NULL, &binary, &bytes));
        kiln_code_free(binary);
    }
    kiln_module_release(module);
}
END_TEST

START_TEST(other_encodings_are_named)
{
    static const char marked[] = "\xff\xfe;\0\n\0", unmarked[] = ";\0 \0\n\0";
    ASSERT_CONTAINS(refusal_of(marked, sizeof marked - 1, IR), "UTF-16");
    ASSERT_CONTAINS(refusal_of(unmarked, sizeof unmarked - 1, C_SOURCE()), "UTF-16");
    static const char overrun[] = STORE_SEVEN "\0more";
    ASSERT_CONTAINS(refusal_of(overrun, sizeof overrun, IR), "Is its size right?");
}
END_TEST

START_TEST(cut_bitcode_is_refused)
{
    size_t bytes;
    const char *code = compiled("k.c", "void k(int *out) { *out = 7; }", host_flags[0], &bytes);
    ASSERT_CONTAINS(refusal_of(code, bytes / 8 * 4, IR), "cut short");
    ASSERT_CONTAINS(refusal_of(code, bytes, C_SOURCE()), "KILN_LANGUAGE_IR");
    assert_stores_seven(code, bytes + 1, IR);
}
END_TEST

/* Debian's clang 14 made these with -O2 -c -emit-llvm: sample.c with -g, and sample.cl for spir64.
 */
START_TEST(bitcode_of_clang_14_runs)
{
    size_t bytes;
    const char *name = test_format("tests/dialect/stored/clang14-%s.bitcode", _i ? "cl" : "c");
    const char *code = test_read_file(test_source_path(name), &bytes);
    int out[64] = {0};
    run_kernel(kernel_of(code, bytes, IR), out, sizeof out,
               &(run_options){.global = KILN_RANGE(64), .local = KILN_RANGE(64)});
    for (int i = 0; i < 64; i++)
        ck_assert_int_eq(out[i], i * value_of(63 - i));
}
END_TEST

/* With -g, each of these names is written into the device's code. */
START_TEST(names_with_quotes_and_accents_work_on_every_device)
{
    static const char code[] = "#include <größe 'x'.h>\r\n"
                               "void é(int *out) __asm__(\"\\\"k\\\" é\\\\\");\r\n"
                               "void é(int *out) { int 数 = 3; *out = 数 + vier(); }";
    g_autofree char *folder = g_path_get_dirname(test_write_file(
        "a \"b\" \\ü/größe 'x'.h", "\xef\xbb\xbfstatic int vier(void) { return 4; }"));
    kiln_device *device = test_device(_i);
    kiln_module *module;
    kiln_kernel *kernel;
    ASSERT_OK(kiln_module_register(NULL, code, sizeof code,
                                   KILN_DESC(kiln_module_desc, .name = "l'été \"1\"\\\n.c",
                                             .language = KILN_LANGUAGE_C,
                                             .options = KILN_STRINGS("-g", "-I", folder)),
                                   &module));
    ASSERT_OK(kiln_module_kernel(module, "\"k\" é\\", &kernel));
    kiln_module_release(module);
    int out = 0;
    run_kernel(kernel, &out, sizeof out, &(run_options){.device = device});
    ck_assert_int_eq(out, 7);
}
END_TEST

TEST_SUITE(input)
{
    tcase_add_loop_test(tests, bitcode_of_clang_14_runs, 0, 2);
    ADD_DEVICE_TEST(tests, names_with_quotes_and_accents_work_on_every_device);
    ADD_TABLE_TEST(tests, text_is_read_as_it_was_saved, spellings);
    tcase_add_test(tests, source_is_read_as_it_was_saved);
    tcase_add_test(tests, text_with_no_layout_has_the_hosts);
    ADD_TABLE_TEST(tests, host_flags_do_not_reach_the_device, host_flags);
    ADD_TABLE_TEST(tests, opencl_bitcode_runs_however_it_was_made, opencl_flags);
    tcase_add_test(tests, options_reach_clang_as_they_are);
    tcase_add_test(tests, option_that_stops_clang_is_named);
    tcase_add_test(tests, whole_program_gives_only_its_kernels);
    tcase_add_test(tests, debug_info_suits_every_target);
    tcase_add_test(tests, other_encodings_are_named);
    tcase_add_test(tests, cut_bitcode_is_refused);
}
