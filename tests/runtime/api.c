/* The conventions that every call follows. */
#include "tests/conformance/fixture.h"

START_TEST(a_null_where_something_is_needed_is_named)
{
    kiln_queue *queue = in_order_queue(NULL);
    kiln_module *module = new_module(NULL, KILN_LANGUAGE_IR, step_ir);
    kiln_kernel *kernel = step_kernel(NULL);
    size_t size = 0;
    void *code = NULL;
    ASSERT_INVALID(kiln_context_create(NULL, NULL), "kiln_context_create: context is NULL");
    ASSERT_INVALID(kiln_context_set_default(NULL), "context is NULL");
    ASSERT_INVALID(kiln_device_select(NULL, NULL, NULL), "kiln_device_select: device is NULL");
    ASSERT_INVALID(kiln_device_list(NULL, NULL, NULL, 0, NULL), "count is NULL");
    ASSERT_INVALID(kiln_device_list(NULL, NULL, NULL, 1, &size), "devices is NULL");
    ASSERT_INVALID(kiln_device_property(NULL, KILN_DEVICE_USABLE, NULL), "value is NULL");
    ASSERT_INVALID(kiln_device_text(NULL, KILN_DEVICE_NAME, NULL), "text is NULL");
    ASSERT_INVALID(kiln_queue_create(NULL, NULL, NULL), "kiln_queue_create: queue is NULL");
    ASSERT_INVALID(kiln_queue_wait(NULL), "kiln_queue_wait: queue is NULL");
    ASSERT_INVALID(kiln_event_wait(NULL), "event is NULL");
    ASSERT_INVALID(kiln_free(NULL, &size), "queue is NULL");
    ASSERT_INVALID(kiln_copy(NULL, &size, "x", 1, NULL), "queue is NULL");
    ASSERT_INVALID(kiln_fill(queue, &size, NULL, 1, 1, NULL), "pattern is NULL");
    ASSERT_INVALID(kiln_host_task(queue, NULL, NULL, NULL), "task is NULL");
    ASSERT_INVALID(kiln_copy(queue, &size, "x", 1, SUBMIT(.after.count = 2)), "list is NULL");
    ASSERT_INVALID(kiln_module_register(NULL, "x", 1, NULL, NULL), "module is NULL");
    ASSERT_INVALID(kiln_module_register(NULL, NULL, 1, NULL, &module), "code is NULL");
    ASSERT_INVALID(kiln_module_kernel(NULL, "step", &kernel), "module is NULL");
    ASSERT_INVALID(kiln_module_kernel(module, NULL, &kernel), "name is NULL");
    ASSERT_INVALID(kiln_module_kernel(module, "step", NULL), "kernel is NULL");
    ASSERT_INVALID(kiln_module_compile(module, NULL, NULL, &code, &size), "arch is NULL");
    ASSERT_INVALID(kiln_module_compile(module, "cpu", NULL, NULL, &size), "code is NULL");
    ASSERT_INVALID(kiln_kernel_property(kernel, NULL, KILN_KERNEL_USES_GROUP, NULL),
                   "value is NULL");
    ASSERT_INVALID(kiln_launch(queue, NULL, NULL, 0, NULL), "kernel is NULL");
    ASSERT_INVALID(kiln_launch(NULL, kernel, NULL, 0, NULL), "queue is NULL");

    kiln_context_retain(NULL), kiln_context_release(NULL);
    kiln_device_retain(NULL), kiln_device_release(NULL);
    kiln_queue_retain(NULL), kiln_queue_release(NULL);
    kiln_event_retain(NULL), kiln_event_release(NULL);
    kiln_module_retain(NULL), kiln_module_release(NULL);
    kiln_kernel_retain(NULL), kiln_kernel_release(NULL);
    assert_queue_works(queue);
}
END_TEST

START_TEST(descriptors_may_be_older_or_newer)
{
    kiln_context_desc older = {.struct_size = offsetof(kiln_context_desc, device),
                               .arch = "x86-64",
                               .device = "not part of this descriptor"};
    ck_assert_str_eq(device_text(selected(new_context(&older), NULL), KILN_DEVICE_ARCH), "x86-64");

    struct {
        kiln_context_desc known;
        size_t later;
    } newer = {.known = {.struct_size = sizeof newer, .threads = 3}};
    kiln_device *cpu = selected(new_context(&newer.known), "cpu");
    ck_assert_uint_eq(device_property(cpu, KILN_DEVICE_COMPUTE_UNITS), 3);

    kiln_context *context = NULL;
    newer.later = 1;
    ASSERT_INVALID(kiln_context_create(&newer.known, &context), "does not have");
    ASSERT_INVALID(kiln_context_create(&(kiln_context_desc){.threads = 1}, &context), "KILN_DESC");
}
END_TEST

START_TEST(handles_of_two_contexts_do_not_mix)
{
    kiln_context *other = new_context(NULL);
    kiln_queue *queue = in_order_queue(NULL), *foreign = in_order_queue(selected(other, NULL));
    kiln_event **event = event_slot();
    ASSERT_OK(kiln_copy(foreign, NULL, NULL, 0, SUBMIT(.event = event)));
    ASSERT_INVALID(kiln_copy(queue, NULL, NULL, 0, SUBMIT(.after = KILN_EVENTS(*event))),
                   "another context");
    ASSERT_INVALID(launch_step(queue, step_kernel(other), NULL, NULL, 0, LAUNCH(KILN_RANGE(1))),
                   "step", "another context");
}
END_TEST

START_TEST(a_launch_must_be_begun_and_must_call_a_kernel)
{
    kiln_queue *queue = in_order_queue(NULL);
    ASSERT_INVALID(kiln_launch_end(), "not begun");
    ASSERT_INVALID(kiln_parallel_for(queue, (void)0, KILN_RANGE(1)), "no kernel");
    ASSERT_INVALID(kiln_parallel_for(NULL, (void)kiln_event_wait(NULL), KILN_RANGE(1)),
                   "queue is NULL");
    for (int depth = 1; depth <= 40; depth++)
        kiln_launch_begin(queue, NULL);
    for (int depth = 40; depth >= 1; depth--)
        ASSERT_INVALID(kiln_launch_end(), depth > 32 ? "limit is 32" : "no kernel");
    ASSERT_INVALID(kiln_launch_end(), "not begun");
}
END_TEST

START_TEST(the_library_exports_only_versioned_kiln_symbols_and_links_no_llvm)
{
    const char *library = test_build_path("lib/.libs/libkiln.so");
    const char *symbols = TEST_RUN_OK(test_llvm_tool("llvm-nm"), "-DUj", library).out;
    ck_assert_uint_gt(count_in(symbols, "\nkiln_"), 40);
    /* The first line is the version's own name. */
    ck_assert_uint_eq(count_in(symbols, "\nkiln_") + 1, count_in(symbols, "\n"));
    ck_assert_uint_ge(count_in(symbols, "@@KILN_"), count_in(symbols, "\nkiln_"));
    ck_assert_ptr_null(strstr(symbols, "kiln_global_id"));
    const char *needed = TEST_RUN_OK(test_llvm_tool("llvm-readelf"), "--needed-libs", library).out;
    ASSERT_CONTAINS(needed, "libc.so");
    ck_assert(!strstr(needed, "libLLVM") && !strstr(needed, "libglib"));
    ASSERT_CONTAINS(TEST_RUN_OK(test_llvm_tool("llvm-readelf"), "-d", library).out, "NODELETE");
}
END_TEST

START_TEST(the_headers_compile_as_cxx)
{
    TEST_RUN_OK(test_llvm_tool("clang"), "-xc++", "-fsyntax-only", "-Wall", "-Wextra", "-Werror",
                "-pedantic", "-I", test_source_path("include"), test_source_path("include/kiln.h"));
}
END_TEST

TEST_SUITE(api)
{
    tcase_add_test(tests, a_null_where_something_is_needed_is_named);
    tcase_add_test(tests, descriptors_may_be_older_or_newer);
    tcase_add_test(tests, handles_of_two_contexts_do_not_mix);
    tcase_add_test(tests, a_launch_must_be_begun_and_must_call_a_kernel);
    tcase_add_test(tests, the_library_exports_only_versioned_kiln_symbols_and_links_no_llvm);
    tcase_add_test(tests, the_headers_compile_as_cxx);
}
