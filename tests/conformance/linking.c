/* Functions of other files and modules, and asking which target code is compiled for. */
#include "tests/conformance/kernels/external.h"
#include "tests/conformance/kernels/linked.h"
#include "tests/conformance/single_source.h"

#include <glib.h>
#include <stdlib.h>

static void assert_target(const char *arch, unsigned target, unsigned version)
{
    if (g_str_has_prefix(arch, "sm_")) {
        ck_assert_uint_eq(target, KILN_TARGET_NVIDIA);
        ck_assert_uint_eq(version, strtoul(arch + strlen("sm_"), NULL, 10));
    } else if (g_str_has_prefix(arch, "gfx")) {
        ck_assert_uint_eq(target, KILN_TARGET_AMD);
        ck_assert_uint_eq(version, strtoul(arch + strlen("gfx"), NULL, 16));
    } else {
        ck_assert_uint_eq(target,
                          g_str_equal(arch, "spirv64") ? KILN_TARGET_SPIRV : KILN_TARGET_CPU);
    }
}

START_TEST(a_kernel_calls_other_files_and_knows_its_target)
{
    enum { ITEMS = 2 * SHARING_GROUP };
    kiln_device *device = test_device(_i);
    kiln_queue *queue = in_order_queue(device);
    linked_result *results = shared_zeros(queue, ITEMS * sizeof *results);
    for (int again = 0; again < 2; again++)
        RUN_KERNEL(queue, use_externals(results), KILN_RANGE(ITEMS),
                   .local = KILN_RANGE(SHARING_GROUP));
    for (int i = 0; i < ITEMS; i++) {
        ck_assert_float_eq(results[i].z, (float)i / 2);
        ck_assert_int_eq(results[i].applied, (9 * i) + 1000);
        ck_assert_int_eq(results[i].neighbours, i ^ 1);
    }
    assert_target(device_text(device, KILN_DEVICE_ARCH), results->target, results->version);

    ck_assert_float_eq(scaled((triple){1, 2, 3}, 2).y, 4);
    ck_assert_uint_eq(note_target(), KILN_TARGET_HOST);
    ck_assert_int_eq(host_calls, 1);
}
END_TEST

static kiln_module *part(const char *name, kiln_language language, const char *code)
{
    kiln_module *module = NULL;
    ASSERT_OK(kiln_module_register(
        NULL, code, strlen(code),
        KILN_DESC(kiln_module_desc, .name = name, .language = language, .partial = true), &module));
    return module;
}

/* Releases the two parts. */
static kiln_status link_pair(kiln_module *first, kiln_module *second, bool partial,
                             kiln_module **linked)
{
    kiln_status status = kiln_module_link((kiln_module *[]){first, second}, 2,
                                          KILN_DESC(kiln_module_desc, .partial = partial), linked);
    kiln_module_release(first);
    kiln_module_release(second);
    return status;
}

static const char user[] =
    "#include <kiln.h>\n"
    "typedef struct { long a; int b; } pair;\n"
    "int twice_plus(int);\n"
    "KILN_KERNEL void k(int *out, pair p) { *out = twice_plus(p.a + p.b); }\n";

START_TEST(modules_of_three_languages_link)
{
    kiln_queue *queue = in_order_queue(test_device(_i));
    kiln_module *library = NULL, *whole = NULL;
    ASSERT_OK(link_pair(part("twice.cl", KILN_LANGUAGE_OPENCL_C,
                             "int more(void);\n"
                             "int twice_plus(int x) { return mad24(x, 2, more()); }"),
                        part("more.ll", KILN_LANGUAGE_IR, "define i32 @more() { ret i32 100 }"),
                        true, &library));
    ASSERT_OK(link_pair(library, part("user.c", KILN_LANGUAGE_C, user), false, &whole));

    kiln_kernel *kernel = NULL;
    ASSERT_OK(kiln_module_kernel(whole, "k", &kernel));
    ck_assert_ptr_null(kiln_module_kernel_name(whole, 1));
    int *out = shared_zeros(queue, sizeof *out);
    struct {
        long a;
        int b;
    } pair = {3, 4};
    ASSERT_OK(kiln_launch(queue, kernel, (kiln_arg[]){KILN_ARG(out), KILN_ARG(pair)}, 2,
                          LAUNCH(KILN_RANGE(1))));
    ASSERT_OK(kiln_queue_wait(queue));
    ck_assert_int_eq(*out, 114);
    kiln_kernel_release(kernel);
    kiln_module_release(whole);
}
END_TEST

static const struct {
    const char *library, *message;
} bad_links[] = {
    {"define i32 @other() { ret i32 0 }", "kernel 'k' calls undefined function 'twice_plus'"},
    {"define internal i32 @twice_plus(i32 %x) { ret i32 0 }", "undefined function 'twice_plus'"},
    {"define void @k() { ret void }", "both user.c and library.ll define 'k'"},
    {"define float @twice_plus(float %x) { ret float %x }",
     "user.c declares 'twice_plus' as i32 (i32), but library.ll defines 'twice_plus' as float"},
    {"@twice_plus = constant i32 0", "defines 'twice_plus' as a variable"},
};

START_TEST(a_bad_link_names_the_symbol)
{
    kiln_module *linked = NULL;
    ASSERT_FAILS(link_pair(part("user.c", KILN_LANGUAGE_C, user),
                           part("library.ll", KILN_LANGUAGE_IR, bad_links[_i].library), false,
                           &linked),
                 KILN_ERROR_COMPILE, bad_links[_i].message);
}
END_TEST

START_TEST(only_partial_modules_link_and_only_whole_ones_run)
{
    kiln_module *partial = part("step.ll", KILN_LANGUAGE_IR, step_ir), *none = NULL, *linked = NULL;
    kiln_module *whole = new_module(NULL, KILN_LANGUAGE_IR, step_ir);
    kiln_kernel *kernel = NULL;
    ASSERT_INVALID(kiln_module_kernel(partial, "step", &kernel), "step.ll is partial");
    ASSERT_INVALID(kiln_module_link(&whole, 1, NULL, &linked), ".partial = true");
    ASSERT_INVALID(kiln_module_link(&none, 1, NULL, &linked), "module 0 is NULL");
    ASSERT_INVALID(kiln_module_link(&partial, 0, NULL, &linked), "count is 0");
    kiln_module_release(partial);
}
END_TEST

TEST_SUITE(linking)
{
    ADD_DEVICE_TEST(tests, a_kernel_calls_other_files_and_knows_its_target);
    ADD_DEVICE_TEST(tests, modules_of_three_languages_link);
    tcase_add_loop_test(tests, a_bad_link_names_the_symbol, 0, G_N_ELEMENTS(bad_links));
    tcase_add_test(tests, only_partial_modules_link_and_only_whole_ones_run);
}
