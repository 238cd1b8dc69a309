/* Settings, and the choice of a device. */
#include "tests/conformance/fixture.h"

#include <dlfcn.h>
#include <glib.h>
#include <unistd.h>

static kiln_context *logged_context(void)
{
    return new_context(KILN_DESC(kiln_context_desc, .log = gather_log));
}

static kiln_status try_select(const char *selector)
{
    kiln_device *device = NULL;
    kiln_status status = kiln_device_select(logged_context(), selector, &device);
    kiln_device_release(device);
    return status;
}

static const char *chosen(const char *selector)
{
    return device_text(selected(logged_context(), selector), KILN_DEVICE_SELECTOR);
}

START_TEST(selectors_are_read_as_people_type_them)
{
    static const char *const spellings[] = {"cpu", "CPU", " cpu:0\r\n", "\"Cpu : 00\""};
    for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++)
        ck_assert_str_eq(chosen(spellings[i]), "cpu:0");
    ASSERT_FAILS(try_select("tpu"), KILN_ERROR_NOT_FOUND, "\"tpu\"", "opencl");
    ASSERT_FAILS(try_select("cpu:1"), KILN_ERROR_NOT_FOUND, "cpu:1", "cpu:0 is");
    ASSERT_FAILS(try_select("cpu:99999999999999999999"), KILN_ERROR_NOT_FOUND, "no device");
    ASSERT_INVALID(try_select("cpu:"), "index");
    ASSERT_INVALID(try_select("cpu:-1"), "index");
    ASSERT_INVALID(try_select("cuda:0,1"), "index");
}
END_TEST

START_TEST(an_absent_device_is_never_replaced_by_the_cpu)
{
    g_setenv("KILN_DEVICE", "opencl", TRUE);
    kiln_queue *queue = NULL;
    ASSERT_FAILS(kiln_queue_create(NULL, NULL, &queue), KILN_ERROR_NOT_FOUND, "KILN_DEVICE=opencl",
                 "opencl is absent: ", "cpu:0 is");
    ck_assert_str_eq(kiln_device_name(NULL), "");
    ck_assert_str_eq(chosen("cpu"), "cpu:0");

    g_unsetenv("KILN_DEVICE");
    g_setenv("KILN_ARCH", "spir64", TRUE);
    ASSERT_FAILS(try_select(NULL), KILN_ERROR_UNSUPPORTED_ARCH, "KILN_ARCH=spirv64",
                 "KILN_UNSUPPORTED_ARCH", "cpu:0 is");
    ASSERT_CONTAINS(gathered_log(), "warning: KILN_ARCH names spirv64, but the opencl driver");
}
END_TEST

START_TEST(a_list_falls_back_in_its_order_with_a_warning_for_each_absent_driver)
{
    g_setenv("KILN_ARCH", "8.6;9.0 gfx908,x86-64-v2,cpu", TRUE);
    kiln_context *context = logged_context();
    ck_assert_str_eq(device_text(selected(context, NULL), KILN_DEVICE_ARCH), "x86-64-v2");
    assert_queue_works(in_order_queue(selected(context, "cpu")));
    ASSERT_CONTAINS(gathered_log(), "gfx908, but the hsa driver is absent: ");
    ASSERT_CONTAINS(gathered_log(), "sm_86, but the cuda driver is absent: ");
    ck_assert_uint_eq(count_in(gathered_log(), "warning: "), 2);
}
END_TEST

START_TEST(a_conflict_names_both_settings)
{
    g_setenv("KILN_ARCH", "sm_86", TRUE);
    g_setenv("KILN_DEVICE", "cpu", TRUE);
    ASSERT_FAILS(try_select(NULL), KILN_ERROR_NOT_FOUND, "KILN_DEVICE=cpu", "KILN_ARCH=sm_86");

    kiln_device *listed = NULL;
    kiln_queue *queue = NULL;
    size_t count = 0;
    ASSERT_OK(kiln_device_list(logged_context(), "cpu", &listed, 1, &count));
    ck_assert_uint_eq(device_property(listed, KILN_DEVICE_USABLE), 0);
    ASSERT_FAILS(kiln_queue_create(listed, NULL, &queue), KILN_ERROR_NOT_FOUND, "KILN_ARCH=sm_86");
    kiln_device_release(listed);
}
END_TEST

START_TEST(the_architecture_list_orders_the_drivers)
{
    test_use_opencl("pocl");
    g_setenv("KILN_ARCH", "cpu,spirv64", TRUE);
    ck_assert_str_eq(chosen(NULL), "cpu:0");
    ck_assert_ptr_null(dlopen("libOpenCL.so.1", RTLD_LAZY | RTLD_NOLOAD));
    ck_assert_str_eq(chosen("opencl"), "opencl:0");
    g_setenv("KILN_ARCH", "spirv64,cpu", TRUE);
    ck_assert_str_eq(chosen(NULL), "opencl:0");

    size_t count = 0;
    ASSERT_OK(kiln_device_list(NULL, NULL, NULL, 0, &count));
    ck_assert_uint_eq(count, 2);
}
END_TEST

START_TEST(opencl_on_the_cpu_is_not_the_default_and_costs_nothing_without_a_gpu)
{
    test_use_opencl("pocl");
    ck_assert_str_eq(chosen(NULL), "cpu:0");
    if (access("/dev/dri", F_OK) != 0 && access("/dev/dxg", F_OK) != 0)
        ck_assert_ptr_null(dlopen("libOpenCL.so.1", RTLD_LAZY | RTLD_NOLOAD));
    ASSERT_FAILS(try_select("gpu"), KILN_ERROR_NOT_FOUND, "opencl:0 is");
}
END_TEST

START_TEST(malformed_variables_are_named_and_fields_beat_them)
{
    static const struct {
        const char *name, *value;
        kiln_context_desc override;
    } cases[] = {
        {"KILN_ARCH", "gfx9o8", {.arch = "cpu"}},
        {"KILN_THREADS", "many", {.threads = 2}},
        {"KILN_THREADS", "-1", {.threads = 2}},
        {"KILN_THREADS", "4294967297", {.threads = 2}},
        {"KILN_VECTOR_WIDTH", "12", {.vector_width = 1}},
        {"KILN_SUBGROUP_SIZE", "128", {.subgroup_size = 32}},
        {"KILN_LOG", "loud", {.log_level = KILN_LOG_OFF}},
        {"KILN_UNSUPPORTED_ARCH", "maybe", {.unsupported_arch = KILN_OFF}},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_setenv(cases[i].name, cases[i].value, TRUE);
        kiln_queue *queue = NULL;
        ASSERT_INVALID(kiln_queue_create(NULL, NULL, &queue), cases[i].name, cases[i].value);
        kiln_context_desc desc = cases[i].override;
        desc.struct_size = sizeof desc;
        selected(new_context(&desc), "cpu");
        g_unsetenv(cases[i].name);
    }
    g_setenv("KILN_THREADS", " '3'\r", TRUE);
    g_setenv("KILN_LOG", "Info", TRUE);
    ck_assert_uint_eq(device_property(selected(logged_context(), "cpu"), KILN_DEVICE_COMPUTE_UNITS),
                      3);
    ASSERT_CONTAINS(gathered_log(), "selected cpu:0");
}
END_TEST

START_TEST(the_cache_is_in_the_first_folder_that_is_set)
{
    static const char *const folders[] = {"home/.cache/kiln", "xdg/kiln", "home/tilde", "relative"};
    ck_assert_int_eq(chdir(test_scratch_path("")), 0);
    g_setenv("HOME", test_scratch_path("home"), TRUE);
    g_setenv("XDG_CACHE_HOME", _i >= 1 ? test_scratch_path("xdg") : "not absolute", TRUE);
    g_setenv("KILN_CACHE_DIR", _i >= 2 ? "~/tilde" : "", TRUE);
    kiln_context *context =
        new_context(KILN_DESC(kiln_context_desc, .cache_dir = _i >= 3 ? "relative" : NULL));
    ck_assert_int_eq(chdir("/"), 0);
    step_kernel(context);
    for (int i = 0; i < (int)G_N_ELEMENTS(folders); i++)
        ck_assert_int_eq(g_file_test(test_scratch_path(folders[i]), G_FILE_TEST_IS_DIR), i == _i);
}
END_TEST

START_TEST(an_application_can_choose_the_default_context_once)
{
    kiln_context *context =
        new_context(KILN_DESC(kiln_context_desc, .device = "cpu", .threads = 7));
    ASSERT_OK(kiln_context_set_default(context));
    ck_assert_uint_eq(device_property(NULL, KILN_DEVICE_COMPUTE_UNITS), 7);
    ASSERT_INVALID(kiln_context_set_default(new_context(NULL)), "already");
}
END_TEST

TEST_SUITE(environment)
{
    tcase_add_test(tests, selectors_are_read_as_people_type_them);
    tcase_add_test(tests, an_absent_device_is_never_replaced_by_the_cpu);
    tcase_add_test(tests, a_list_falls_back_in_its_order_with_a_warning_for_each_absent_driver);
    tcase_add_test(tests, a_conflict_names_both_settings);
    tcase_add_test(tests, the_architecture_list_orders_the_drivers);
    tcase_add_test(tests, opencl_on_the_cpu_is_not_the_default_and_costs_nothing_without_a_gpu);
    tcase_add_test(tests, malformed_variables_are_named_and_fields_beat_them);
    tcase_add_loop_test(tests, the_cache_is_in_the_first_folder_that_is_set, 0, 4);
    tcase_add_test(tests, an_application_can_choose_the_default_context_once);
}
