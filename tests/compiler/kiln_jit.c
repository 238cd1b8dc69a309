#include "config.h"
#include "tests/compiler/fixture.h"

#include <glib/gstdio.h>
#include <glob.h>
#include <stdlib.h>

#define JIT(...) TEST_RUN(test_build_path("bin/kiln-jit"), __VA_ARGS__)
#define JIT_OK(...) TEST_RUN_OK(test_build_path("bin/kiln-jit"), __VA_ARGS__)

/* The tests below name files as users do, from the folder that holds them. */
static void enter_folder(void)
{
    ck_assert_int_eq(chdir(test_scratch_path(".")), 0);
    test_write_file("k.ll", two_kernels);
}

static void assert_fails(test_result result, int status, const char *why)
{
    ASSERT_CONTAINS(result.err, why);
    ck_assert_int_eq(result.status, status);
    ck_assert_str_eq(result.out, "");
}

static size_t count_matches(const char *pattern)
{
    glob_t found = {0};
    size_t count = glob(pattern, 0, NULL, &found) == 0 ? found.gl_pathc : 0;
    globfree(&found);
    return count;
}

START_TEST(writes_each_targets_code_and_text)
{
    static const char *const targets[][3] = {
        {"cpu", "\177ELF", ".text"},
        {"8.6", ".target sm_86", ".target sm_86"},
        {"GFX908", "\177ELF", "s_endpgm"},
        {"spirv64", "\003\002\043\007", "OpEntryPoint"},
    };
    enter_folder();
    ck_assert_str_eq(JIT_OK("--arch", targets[_i][0], "k.ll", "-o", "out").err, "");
    ASSERT_CONTAINS(test_read_file("out", NULL), targets[_i][1]);
    ASSERT_CONTAINS(JIT_OK("-S", "k.ll", "--arch", targets[_i][0], "-o", "-").out, targets[_i][2]);
}
END_TEST

START_TEST(reads_every_language)
{
    enter_folder();
    TEST_RUN_OK(test_llvm_tool("llvm-as"), "k.ll", "-o", "k.bc");
    test_write_file("a b.C", "#include <kiln.h>\r\nKILN_KERNEL void first(int *x) { *x = 1; }\r\n");
    test_write_file("k.cl", "\xef\xbb\xbfkernel void first(global int *x) { *x = 1; }");
    test_write_file("-k.txt", two_kernels);
    const char *const files[] = {"k.bc", "a b.C", "k.cl"};
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++)
        ASSERT_CONTAINS(JIT_OK("--arch=sm_86", "-S", files[i]).out, ".entry first");
    ASSERT_CONTAINS(JIT_OK("--arch=sm_86", "-S", "-x", "ir", "--", "-k.txt").out, ".entry first");
}
END_TEST

START_TEST(passes_options_to_clang_as_a_compiler_would)
{
    enter_folder();
    ck_assert(g_mkdir("src", 0700) == 0 && g_mkdir("my headers", 0700) == 0);
    test_write_file("beside.h", "#error this is the current folder, not the file's\n");
    test_write_file("src/beside.h", "#define A 100000\n");
    test_write_file("my headers/far.h", "#define B 20000\n");
    test_write_file("forced.h", "#define C 3000\n");
    test_write_file("src/k.c", "#include \"beside.h\"\n#include <far.h>\n"
                               "void k(int *x) { *x = A + B + C + D + So + __FAST_MATH__; }");
    test_result result = JIT_OK("-I", "my headers", "-include", "forced.h", "-D", "D=400 + 0",
                                "src/k.c", "-DSo=50", "-ffast-math", "-S", "--arch", "sm_86");
    ASSERT_CONTAINS(result.out, "123451");
}
END_TEST

START_TEST(compiles_one_kernel_for_one_size)
{
    enter_folder();
    test_write_file("k.cl", "kernel void other(global int *x) { *x = 1; }\n"
                            "kernel void k(global int *x) { *x = get_local_size(0) * 1000 +\n"
                            "    get_local_size(1) * 10 + get_local_size(2); }");
    const char *code =
        JIT_OK("--arch", "sm_86", "-S", "k.cl", "--kernel", "k", "--local-size", "32X 4").out;
    ASSERT_CONTAINS(code, "32041");
    ck_assert_ptr_null(strstr(code, "other"));
    assert_fails(JIT("-S", "k.ll", "--kernel", "third"), 1, "third");
}
END_TEST

START_TEST(arch_defaults_to_the_first_in_the_environment)
{
    enter_folder();
    ASSERT_CONTAINS(JIT_OK("-S", "k.ll").out, ".text");
    setenv("KILN_ARCH", "sm_80;gfx908", true);
    ASSERT_CONTAINS(JIT_OK("-S", "k.ll").out, ".target sm_80");
    setenv("KILN_ARCH", "sm_8x", true);
    assert_fails(JIT("-S", "k.ll"), 1, "KILN_ARCH");
    ASSERT_CONTAINS(JIT_OK("-S", "k.ll", "--arch", "sm_90").out, ".target sm_90");
}
END_TEST

START_TEST(unsupported_arch_needs_the_switch)
{
    enter_folder();
    setenv("KILN_UNSUPPORTED_ARCH", "0", true);
    assert_fails(JIT("--arch", "gfx803", "k.ll", "-o", "out"), 1, "KILN_UNSUPPORTED_ARCH");
    ck_assert_uint_eq(count_matches("out*"), 0);

    test_result by_flag = JIT_OK("--arch", "gfx803", "--unsupported-arch", "k.ll", "-o", "out");
    setenv("KILN_UNSUPPORTED_ARCH", "1", true);
    test_result by_variable = JIT_OK("--arch", "gfx803", "-S", "k.ll");
    ASSERT_CONTAINS(by_variable.out, "gfx803");
    ASSERT_CONTAINS(by_variable.err, "kiln-jit: warning: ");
    ck_assert_str_eq(strchr(by_variable.err, '\n'), "\n");
    ck_assert_str_eq(by_flag.err, by_variable.err);
}
END_TEST

START_TEST(usage_errors_exit_with_2)
{
    static const char *const cases[][4] = {
        {"no input file", "-S"},
        {"no output file", "k.ll"},
        {"one input file at a time", "-S", "k.ll", "l.ll"},
        {"cannot tell the language of 'k.f90'", "-S", "k.f90"},
        {"-x is 'rust'", "-S", "k.ll", "-xrust"},
        {"unknown option '--fast'", "--fast"},
        {"'--arch' needs a value", "k.ll", "--arch"},
        {"'-I' needs a value", "k.c", "-I"},
        {"needs two dashes", "-arch=sm_86"},
        {"--local-size is '8x0'", "--local-size", "8x0"},
        {"--local-size is '1x2x3x4'", "--local-size=1x2x3x4"},
        {"--vector-width is '12'", "--vector-width", "12"},
        {"--subgroup-size is '-1'", "--subgroup-size", "-1"},
        {"--bundle takes IR", "--bundle", "k.c", "-oout"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_fails(JIT(cases[i][1], cases[i][2], cases[i][3]), 2, cases[i][0]);
    ASSERT_CONTAINS(JIT_OK("--help").out, "--local-size");
    ASSERT_CONTAINS(JIT_OK("--version").out, PACKAGE_VERSION);
}
END_TEST

START_TEST(failure_leaves_the_old_output_alone)
{
    enter_folder();
    test_write_file("out", "old");
    test_write_file("bad.ll", "define void @k() {\n  rte void\n}");
    assert_fails(JIT("bad.ll", "-o", "out"), 1, "bad.ll:2");
    assert_fails(JIT("missing.ll", "-o", "out"), 1, "cannot read missing.ll: No such file");
    assert_fails(JIT("-xc", ".", "-o", "out"), 1, "Is a directory");
    assert_fails(JIT("k.ll", "-o", "missing/out"), 1, "cannot write missing/out");
    assert_fails(JIT("k.ll", "-o", "/dev/full"), 1, "No space left");
    setenv("KILN_MAX_MODULE_MIB", "1", true);
    assert_fails(JIT("-xir", "/dev/zero", "-o", "out"), 1, "KILN_MAX_MODULE_MIB");
    ck_assert_str_eq(test_read_file("out", NULL), "old");
    ck_assert_uint_eq(count_matches("out*"), 1);
}
END_TEST

START_TEST(never_overwrites_an_input)
{
    enter_folder();
    ck_assert_int_eq(symlink("k.ll", "link"), 0);
    test_write_file("k.h", "void k(int *x) { *x = 1; }");
    test_write_file("k.c", "#include \"k.h\"");
    assert_fails(JIT("k.ll", "-o", "./k.ll"), 1, "would overwrite");
    assert_fails(JIT("k.ll", "-o", "link"), 1, "would overwrite");
    assert_fails(JIT("k.c", "-o", "k.h"), 1, "would overwrite");
    ck_assert_str_eq(test_read_file("k.ll", NULL), two_kernels);
}
END_TEST

START_TEST(dumps_stages_and_code)
{
    enter_folder();
    setenv("KILN_DUMP", "by variable", true);
    JIT_OK("--arch", "gfx90a:xnack+", "k.ll", "-o", "out");
    JIT_OK("--arch", "sm_86", "k.ll", "--kernel", "first", "-o", "out", "--dump", "by flag");
    ck_assert_uint_gt(count_matches("by variable/k.ll-prepare-*/*.ll"), 0);
    ck_assert_uint_gt(count_matches("by flag/k.ll-first-sm_86-*/*.ll"), 0);
    ck_assert_uint_eq(count_matches("by variable/k.ll-all-gfx90a_xnack_-*/code.hsaco"), 1);
    ck_assert_uint_eq(count_matches("by flag/*/code.*"), 1);
    ASSERT_CONTAINS(JIT_OK("k.ll", "-o", "out", "--dump", "k.ll/x").err, "warning: cannot dump");
}
END_TEST

START_TEST(missing_or_broken_worker_is_explained)
{
    enter_folder();
    ck_assert(g_mkdir("bin", 0700) == 0 && g_mkdir_with_parents("lib/kiln", 0700) == 0);
    TEST_RUN_OK("cp", test_build_path("bin/kiln-jit"), "bin");
    assert_fails(TEST_RUN("bin/kiln-jit", "-S", "k.ll"), 1, "lib/kiln/kiln-worker: No such file");

    test_write_file("lib/kiln/kiln-worker", "#!/bin/sh\necho no libLLVM here >&2; exit 127\n");
    ck_assert_int_eq(g_chmod("lib/kiln/kiln-worker", 0700), 0);
    assert_fails(TEST_RUN("bin/kiln-jit", "-S", "k.ll"), 1,
                 "exited with status 127 as it started: no libLLVM here");
}
END_TEST

TEST_SUITE(kiln_jit)
{
    tcase_add_loop_test(tests, writes_each_targets_code_and_text, 0, 4);
    tcase_add_test(tests, reads_every_language);
    tcase_add_test(tests, passes_options_to_clang_as_a_compiler_would);
    tcase_add_test(tests, compiles_one_kernel_for_one_size);
    tcase_add_test(tests, arch_defaults_to_the_first_in_the_environment);
    tcase_add_test(tests, unsupported_arch_needs_the_switch);
    tcase_add_test(tests, usage_errors_exit_with_2);
    tcase_add_test(tests, failure_leaves_the_old_output_alone);
    tcase_add_test(tests, never_overwrites_an_input);
    tcase_add_test(tests, dumps_stages_and_code);
    tcase_add_test(tests, missing_or_broken_worker_is_explained);
}
