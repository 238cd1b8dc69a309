#include "tests/conformance/fixture.h"

#include <glib.h>
#include <unistd.h>

static kiln_status try_register(const char *code, const kiln_module_desc *desc)
{
    kiln_module *module = NULL;
    kiln_status status = kiln_module_register(NULL, code, strlen(code), desc, &module);
    kiln_module_release(module);
    return status;
}

START_TEST(bad_modules_name_the_cause_and_do_no_harm)
{
    const kiln_module_desc *named = KILN_DESC(kiln_module_desc, .name = "bad.ll");
    ASSERT_FAILS(try_register("define void @k() {\n  frobnicate\n}\n", named), KILN_ERROR_COMPILE,
                 "bad.ll:2");
    ASSERT_FAILS(try_register("BC\xc0\xde and then nonsense", named), KILN_ERROR_COMPILE, "bad.ll");
    ASSERT_FAILS(try_register("declare void @absent()\n"
                              "define void @k() {\n  call void @absent()\n  ret void\n}\n",
                              named),
                 KILN_ERROR_COMPILE, "absent");
    ASSERT_FAILS(try_register("kernel void k() { oops; }",
                              KILN_DESC(kiln_module_desc, .language = KILN_LANGUAGE_OPENCL_C)),
                 KILN_ERROR_COMPILE, "oops");
    ASSERT_INVALID(try_register("", named), "bad.ll", "empty");
    ASSERT_INVALID(try_register(step_ir, KILN_DESC(kiln_module_desc, .language = 77)), "77");

    kiln_module *module = new_module(NULL, KILN_LANGUAGE_IR, step_ir);
    kiln_kernel *kernel = NULL;
    ASSERT_FAILS(kiln_module_kernel(module, "stop", &kernel), KILN_ERROR_NOT_FOUND, "\"stop\"",
                 "it has step");
    ck_assert_str_eq(kiln_module_kernel_name(module, 0), "step");
    ck_assert_ptr_null(kiln_module_kernel_name(module, 1));
    assert_queue_works(in_order_queue(NULL));
}
END_TEST

START_TEST(options_work_however_they_are_divided)
{
    static const char source[] = "#include <kiln.h>\n"
                                 "#include <base.inc>\n"
                                 "KILN_KERNEL void answer(int *out) { *out = BASE + (EXTRA); }\n";
    test_write_file("my -Include files/base.inc", "#define BASE 40\n");
    test_write_file("my files/base.inc", "#define BASE 40\n");
    ck_assert_int_eq(chdir(test_scratch_path("")), 0);
    const kiln_strings spellings[] = {
        KILN_STRINGS("-DEXTRA=2", "-Imy files"),
        KILN_STRINGS("-D", "EXTRA=3 - 1", "-I", "my -Include files"),
        KILN_STRINGS(" -D EXTRA=2\r\n", "", NULL, "-I my files"),
    };
    kiln_queue *queue = in_order_queue(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++) {
        kiln_module *module = NULL;
        kiln_kernel *kernel = NULL;
        int *out = shared_zeros(queue, sizeof *out);
        ASSERT_OK(kiln_module_register(
            NULL, source, sizeof source,
            KILN_DESC(kiln_module_desc, .language = KILN_LANGUAGE_C, .options = spellings[i]),
            &module));
        ASSERT_OK(kiln_module_kernel(module, "answer", &kernel));
        ASSERT_OK(kiln_launch(queue, kernel, &KILN_ARG(out), 1, LAUNCH(KILN_RANGE(1))));
        ASSERT_OK(kiln_queue_wait(queue));
        ck_assert_int_eq(*out, 42);
        kiln_kernel_release(kernel);
        kiln_module_release(module);
    }
    ASSERT_INVALID(try_register(source, KILN_DESC(kiln_module_desc, .language = KILN_LANGUAGE_C,
                                                  .options = KILN_STRINGS("-DEXTRA=2 -Imy"))),
                   "several options");
}
END_TEST

static unsigned open_descriptors(void)
{
    g_autoptr(GDir) folder = g_dir_open("/proc/self/fd", 0, NULL);
    unsigned count = 0;
    while (g_dir_read_name(folder))
        count++;
    return count;
}

START_TEST(kernels_of_one_name_stay_apart_and_hold_no_descriptors)
{
    enum { MODULES = 12 };
    kiln_queue *queue = in_order_queue(selected(NULL, "cpu"));
    int *out = shared_zeros(queue, sizeof *out);
    unsigned descriptors = 0;
    for (int i = 0; i < MODULES; i++) {
        const char *ir = test_format(
            "define void @k(ptr %%out) {\n  store i32 %d, ptr %%out\n  ret void\n}\n", i + 1);
        ASSERT_OK(kiln_launch(queue, new_kernel(NULL, KILN_LANGUAGE_IR, ir, "k"), &KILN_ARG(out), 1,
                              LAUNCH(KILN_RANGE(1))));
        ASSERT_OK(kiln_queue_wait(queue));
        ck_assert_int_eq(*out, i + 1);
        descriptors = i == 0 ? open_descriptors() : descriptors;
    }
    ck_assert_uint_eq(open_descriptors(), descriptors);
}
END_TEST

START_TEST(a_module_compiles_for_architectures_that_are_not_here)
{
    static const struct {
        const char *arch;
        bool assembly;
        const char *mark;
    } cases[] = {
        {"8.6", false, ".target sm_86"}, {"GFX908", false, "\177ELF"},
        {"gfx908", true, "s_endpgm"},    {"spirv64", false, "\x03\x02\x23\x07"},
        {"x86-64-v2", false, "\177ELF"},
    };
    kiln_module *module = new_module(NULL, KILN_LANGUAGE_IR, step_ir);
    void *code = NULL;
    size_t bytes = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        ASSERT_OK(kiln_module_compile(module, cases[i].arch,
                                      KILN_DESC(kiln_compile_desc, .assembly = cases[i].assembly),
                                      &code, &bytes));
        ASSERT_CONTAINS(code, cases[i].mark);
        ck_assert_ptr_nonnull(memmem(code, bytes, "step", 4));
        kiln_code_free(code);
    }
    ASSERT_INVALID(kiln_module_compile(module, "sm_68", NULL, &code, &bytes), "sm_68");
    ASSERT_FAILS(kiln_module_compile(module, "sm_86",
                                     KILN_DESC(kiln_compile_desc, .kernel = "stop"), &code, &bytes),
                 KILN_ERROR_NOT_FOUND, "stop");
}
END_TEST

START_TEST(an_unsupported_architecture_needs_the_switch_and_warns_once)
{
    static const struct {
        const char *variable;
        kiln_switch field;
        bool allowed;
    } cases[] = {{"0", KILN_DEFAULT, false},
                 {"1", KILN_OFF, false},
                 {"no", KILN_ON, true},
                 {"ON", KILN_DEFAULT, true},
                 {"yes", KILN_DEFAULT, true}};
    unsigned warnings = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_setenv("KILN_UNSUPPORTED_ARCH", cases[i].variable, TRUE);
        kiln_context *context = new_context(
            KILN_DESC(kiln_context_desc, .unsupported_arch = cases[i].field, .log = gather_log));
        kiln_module *module = new_module(context, KILN_LANGUAGE_IR, step_ir);
        for (int twice = 0; twice < 2; twice++) {
            void *code = NULL;
            size_t bytes = 0;
            kiln_status status = kiln_module_compile(module, "gfx803", NULL, &code, &bytes);
            if (cases[i].allowed)
                ASSERT_OK(status);
            else
                ASSERT_FAILS(status, KILN_ERROR_UNSUPPORTED_ARCH, "gfx803",
                             "KILN_UNSUPPORTED_ARCH");
            kiln_code_free(code);
        }
        warnings += cases[i].allowed;
        ck_assert_uint_eq(count_in(gathered_log(), "warning: "), warnings);
    }
}
END_TEST

START_TEST(kiln_dump_keeps_the_ir_and_the_code)
{
    g_setenv("KILN_DUMP", test_scratch_path("the dump"), TRUE);
    assert_queue_works(in_order_queue(NULL));
    const char *files = TEST_RUN_OK("find", test_scratch_path("the dump"), "-type", "f").out;
    ASSERT_CONTAINS(files, ".ll\n");
    ASSERT_CONTAINS(files, ".so\n");
}
END_TEST

TEST_SUITE(modules)
{
    tcase_add_test(tests, bad_modules_name_the_cause_and_do_no_harm);
    tcase_add_test(tests, options_work_however_they_are_divided);
    tcase_add_test(tests, kernels_of_one_name_stay_apart_and_hold_no_descriptors);
    tcase_add_test(tests, a_module_compiles_for_architectures_that_are_not_here);
    tcase_add_test(tests, an_unsupported_architecture_needs_the_switch_and_warns_once);
    tcase_add_test(tests, kiln_dump_keeps_the_ir_and_the_code);
}
