/* kiln_launch: ranges, arguments, and what it refuses. */
#include "tests/conformance/fixture.h"

#include <glib.h>
#include <stdlib.h>

static kiln_kernel *kernel_named(const char *name)
{
    static kiln_module *module;
    if (!module) {
        size_t bytes = 0;
        const char *ir =
            test_read_file(test_build_path("tests/conformance/kernels/launches.bc"), &bytes);
        ASSERT_OK(kiln_module_register(NULL, ir, bytes, NULL, &module));
    }
    kiln_kernel *kernel = NULL;
    ASSERT_OK(kiln_module_kernel(module, name, &kernel));
    return kernel;
}

static void assert_each_item_runs_once(kiln_queue *queue, kiln_kernel *kernel, kiln_range global)
{
    size_t items = 1;
    for (unsigned dim = 0; dim < global.dims; dim++)
        items *= global.size[dim];
    uint32_t *cells = shared_zeros(queue, (items + 1) * sizeof *cells);
    ASSERT_OK(kiln_launch(queue, kernel, &KILN_ARG(cells), 1, LAUNCH(global)));
    ASSERT_OK(kiln_queue_wait(queue));
    for (size_t i = 0; i <= items; i++)
        if (cells[i] != (i < items ? i + 1 : 0))
            ck_abort_msg("%s: cell %zu of %zux%zux%zu is %u", kiln_kernel_name(kernel), i,
                         global.size[0], global.size[1], global.size[2], cells[i]);
    ASSERT_OK(kiln_free(queue, cells));
}

START_TEST(kiln_chooses_groups_that_cover_any_range)
{
    g_setenv("KILN_THREADS", "5", TRUE);
    kiln_queue *queue = in_order_queue(test_device(_i));
    kiln_kernel *blind = kernel_named("visit"), *sighted = kernel_named("visit_by_group");
    const kiln_range ranges[] = {KILN_RANGE(1), KILN_RANGE(100003), KILN_RANGE(1, 5003),
                                 KILN_RANGE(192, 35), KILN_RANGE(3, 2, 999)};
    for (size_t i = 0; i < G_N_ELEMENTS(ranges); i++) {
        assert_each_item_runs_once(queue, blind, ranges[i]);
        assert_each_item_runs_once(queue, sighted, ranges[i]);
    }
}
END_TEST

START_TEST(local_memory_is_sized_at_launch)
{
    enum { GROUP = 50, N = 4 * GROUP };
    kiln_queue *queue = in_order_queue(test_device(_i));
    uint32_t *cells = shared_zeros(queue, N * sizeof *cells);
    kiln_arg args[] = {KILN_ARG(cells), KILN_LOCAL_ARG(GROUP), KILN_LOCAL_ARG(4 * GROUP)};
    ASSERT_OK(kiln_launch(queue, kernel_named("reverse"), args, 3,
                          LAUNCH(KILN_RANGE(N), .local = KILN_RANGE(GROUP))));
    ASSERT_OK(kiln_queue_wait(queue));
    for (uint32_t i = 0; i < N; i++)
        ck_assert_uint_eq(cells[i], 257 * (i / GROUP * GROUP + GROUP - 1 - i % GROUP));
}
END_TEST

START_TEST(a_required_local_size_is_the_default_and_the_only_one)
{
    kiln_queue *queue = in_order_queue(test_device(_i));
    kiln_kernel *kernel = kernel_named("in_sixes");
    uint32_t *cells = shared_zeros(queue, 12 * sizeof *cells);
    kiln_arg *arg = &KILN_ARG(cells);
    ASSERT_INVALID(
        kiln_launch(queue, kernel, arg, 1, LAUNCH(KILN_RANGE(12), .local = KILN_RANGE(4))),
        "in_sixes", "is 4", "requires 6x1x1");
    ASSERT_INVALID(kiln_launch(queue, kernel, arg, 1, LAUNCH(KILN_RANGE(8))), "6 does not divide");
    ASSERT_OK(kiln_launch(queue, kernel, arg, 1, LAUNCH(KILN_RANGE(12))));
    ASSERT_OK(kiln_queue_wait(queue));
    ck_assert_uint_eq(cells[11], 6);
}
END_TEST

START_TEST(bad_arguments_are_refused_by_name)
{
    kiln_queue *queue = in_order_queue(test_device(_i));
    kiln_kernel *kernel = kernel_named("reverse");
    uint32_t *cells = shared_zeros(queue, sizeof *cells), narrow = 0;
    kiln_event *untouched = NULL;
    const kiln_launch_desc *one = LAUNCH(KILN_RANGE(1), .event = &untouched);
    const kiln_arg pointer = KILN_ARG(cells), local = KILN_LOCAL_ARG(4);
    uint64_t limit = device_property(NULL, KILN_DEVICE_MAX_LOCAL_BYTES);

#define WITH(...) kiln_launch(queue, kernel, (kiln_arg[]){__VA_ARGS__}, 3, one)
    ASSERT_INVALID(kiln_launch(queue, kernel, &pointer, 1, one), "reverse takes 3", "given 1");
    ASSERT_INVALID(kiln_launch(queue, kernel, NULL, 3, one), "reverse", "args is NULL");
    ASSERT_INVALID(WITH(KILN_ARG(narrow), local, local), "reverse", "argument 0", "4 bytes", "8");
    ASSERT_INVALID(WITH(local, local, local), "argument 0", "NULL");
    ASSERT_INVALID(WITH(pointer, local, pointer), "argument 2", "local memory");
    ASSERT_INVALID(WITH({&cells, sizeof cells, 1}, local, local), "flags");
    ASSERT_INVALID(WITH(pointer, local, KILN_LOCAL_ARG(limit)), "reverse", "local memory",
                   test_format("%" G_GUINT64_FORMAT, limit));
    ASSERT_INVALID(WITH(pointer, KILN_LOCAL_ARG(SIZE_MAX), KILN_LOCAL_ARG(SIZE_MAX)),
                   "local memory");
    ck_assert_ptr_null(untouched);
    assert_queue_works(queue);
}
END_TEST

START_TEST(bad_ranges_are_refused_with_the_value_and_the_limit)
{
    kiln_queue *queue = in_order_queue(test_device(_i));
    kiln_kernel *step = step_kernel(NULL);
    size_t group = device_property(NULL, KILN_DEVICE_MAX_GROUP_SIZE);
    size_t row = device_property(NULL, KILN_DEVICE_MAX_LOCAL_SIZE_0);

#define OVER(...) launch_step(queue, step, NULL, NULL, 0, LAUNCH(__VA_ARGS__))
    ASSERT_INVALID(launch_step(queue, step, NULL, NULL, 0, NULL), "step", "0 dimensions");
    ASSERT_INVALID(OVER((kiln_range){.dims = 4}), "4 dimensions");
    ASSERT_INVALID(OVER(KILN_RANGE((size_t)-5)), "negative");
    ASSERT_INVALID(OVER(KILN_RANGE(1UL << 32, 1UL << 32)), "4294967296x4294967296");
    ASSERT_INVALID(OVER(KILN_RANGE(100), .local = KILN_RANGE(7)), "step", "7 does not divide",
                   "100");
    ASSERT_INVALID(OVER(KILN_RANGE(8, 8), .local = KILN_RANGE(8, 0)), "8x0");
    ASSERT_INVALID(OVER(KILN_RANGE(8, 8), .local = KILN_RANGE(8)), "local range has 1");
    ASSERT_INVALID(OVER(KILN_RANGE(row + 1), .local = KILN_RANGE(row + 1)),
                   test_format("is %zu", row + 1), test_format("at most %zu", row));
    ASSERT_INVALID(OVER(KILN_RANGE(row, 64), .local = KILN_RANGE(row, 64)),
                   test_format("of %zu", 64 * row), test_format("at most %zu", group));
    assert_queue_works(queue);
}
END_TEST

START_TEST(properties_describe_the_device_and_the_kernel)
{
    kiln_device *device = test_device(_i);
    ck_assert_uint_eq(device_property(device, KILN_DEVICE_USABLE), 1);
    ck_assert_str_eq(device_text(device, KILN_DEVICE_NAME), kiln_device_name(NULL));
    ck_assert_str_ne(kiln_device_name(device), "");
    ck_assert_ptr_eq(selected(NULL, device_text(device, KILN_DEVICE_SELECTOR)), device);
    for (kiln_device_key key = KILN_DEVICE_COMPUTE_UNITS; key <= KILN_DEVICE_MAX_ARGUMENT_BYTES;
         key++)
        ck_assert_uint_gt(device_property(device, key), 0);

    const struct {
        const char *kernel;
        kiln_kernel_key key;
        uint64_t value;
    } answers[] = {
        {"reverse", KILN_KERNEL_ARGUMENT_COUNT, 3},
        {"reverse", KILN_KERNEL_USES_BARRIER, 1},
        {"visit", KILN_KERNEL_USES_GROUP, 0},
        {"visit_by_group", KILN_KERNEL_USES_GROUP, 1},
        {"visit", KILN_KERNEL_USES_DOUBLE, 0},
        {"in_sixes", KILN_KERNEL_REQUIRED_LOCAL_SIZE_0, 6},
        {"visit", KILN_KERNEL_LOCAL_BYTES, 0},
    };
    uint64_t value = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(answers); i++) {
        ASSERT_OK(
            kiln_kernel_property(kernel_named(answers[i].kernel), NULL, answers[i].key, &value));
        ck_assert_uint_eq(value, answers[i].value);
    }
    kiln_kernel *kernel = kernel_named("visit");
    ASSERT_OK(kiln_kernel_property(kernel, device, KILN_KERNEL_MAX_GROUP_SIZE, &value));
    ck_assert(value > 0 && value <= device_property(device, KILN_DEVICE_MAX_GROUP_SIZE));
    ASSERT_FAILS(kiln_kernel_property(kernel, device, 7, &value), KILN_ERROR_NOT_FOUND, "7");
    ASSERT_FAILS(kiln_device_property(device, 999, &value), KILN_ERROR_NOT_FOUND, "999");
}
END_TEST

/* The other tests do not skip for want of a GPU, so this is the one that says there is none. */
START_TEST(a_real_gpu_is_among_the_devices)
{
    int last = test_device_count() - 1;
    if (!test_device_is_the_machines(last) || getenv("FAKE_GPU_CUDA") || getenv("FAKE_GPU_HSA"))
        test_skip_without_hardware("an NVIDIA or AMD GPU, on which every device test would run");
    ck_assert_uint_eq(device_property(test_device(last), KILN_DEVICE_IS_GPU), 1);
}
END_TEST

TEST_SUITE(launches)
{
    if (!getenv("KILN_TEST_DEVICE"))
        tcase_add_test(tests, a_real_gpu_is_among_the_devices);
    ADD_DEVICE_TEST(tests, kiln_chooses_groups_that_cover_any_range);
    ADD_DEVICE_TEST(tests, local_memory_is_sized_at_launch);
    ADD_DEVICE_TEST(tests, a_required_local_size_is_the_default_and_the_only_one);
    ADD_DEVICE_TEST(tests, bad_arguments_are_refused_by_name);
    ADD_DEVICE_TEST(tests, bad_ranges_are_refused_with_the_value_and_the_limit);
    ADD_DEVICE_TEST(tests, properties_describe_the_device_and_the_kernel);
}
