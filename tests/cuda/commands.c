#include "tests/cuda/fixture.h"

/* Loads the kernel, which waits for the device. It leaves the cell at zero. */
static kiln_kernel *loaded_step(kiln_queue *queue, uint32_t *cell)
{
    kiln_kernel *step = step_kernel(NULL);
    ASSERT_OK(launch_step(queue, step, cell, cell, 0, LAUNCH(KILN_RANGE(1))));
    ASSERT_OK(kiln_queue_wait(queue));
    return step;
}

START_TEST(a_steady_launch_is_one_call_and_survives_a_change_of_context)
{
    kiln_queue *queue = start("sm_86,sm_86");
    bind_card(0);
    uint32_t *cells = device_cells(queue, 2);
    kiln_kernel *step = loaded_step(queue, cells);
    uint64_t before = calls(NULL);
    for (int i = 0; i < 3; i++)
        ASSERT_OK(launch_step(queue, step, cells, cells + 1, 1, LAUNCH(KILN_RANGE(1))));
    ck_assert_uint_eq(calls(NULL) - before, 3);

    bind_card(1);
    ASSERT_OK(launch_step(queue, step, cells, cells + 1, 1, LAUNCH(KILN_RANGE(1))));
    ck_assert_uint_eq(read_cell(queue, cells), 27 + 9 + 3 + 1);
}
END_TEST

START_TEST(independent_commands_overlap_and_the_card_orders_the_rest)
{
    kiln_queue *held = start("sm_86"), *queue = out_of_order_queue(kiln_queue_device(held));
    bind_card(0);
    uint32_t *cells = shared_zeros(queue, 3 * sizeof *cells);
    kiln_kernel *step = loaded_step(held, cells);
    kiln_event **first = event_slot(), **apart = event_slot();
    sem_t *gate = hold(stream_of(held));
    uint64_t launches = calls("cuLaunchKernel");
    ASSERT_OK(launch_step(held, step, cells, cells, 5, LAUNCH(KILN_RANGE(1), .event = first)));
    ASSERT_OK(launch_step(queue, step, cells + 1, cells, 1,
                          LAUNCH(KILN_RANGE(1), .after = KILN_EVENTS(*first))));
    ASSERT_OK(
        launch_step(queue, step, cells + 2, cells + 2, 7, LAUNCH(KILN_RANGE(1), .event = apart)));
    ck_assert_uint_eq(calls("cuLaunchKernel") - launches, 3);
    ASSERT_OK(kiln_event_wait(*apart));
    ck_assert_uint_eq(cells[2], 7);
    sem_post(gate);
    ASSERT_OK(kiln_queue_wait(queue));
    ck_assert_uint_eq(cells[1], 6);
}
END_TEST

/* The gate leaves it to a runtime thread to submit more than CUDA has room for. */
START_TEST(a_full_backlog_does_not_hold_up_other_devices)
{
    kiln_queue *queue = start("sm_86"), *other = in_order_queue(selected(NULL, "cpu"));
    bind_card(0);
    uint32_t *cell = device_cells(queue, 1);
    sem_t *card = hold(stream_of(queue));
    kiln_event **opened = event_slot();
    sem_t *gate = add_gate(other, opened);
    ASSERT_OK(kiln_fill(queue, cell, "", 1, 1, SUBMIT(.after = KILN_EVENTS(*opened))));
    for (int i = 0; i < 4200; i++)
        ASSERT_OK(kiln_fill(queue, cell, "a", 1, 1, NULL));
    uint64_t fills = calls("cuMemsetD8Async");
    sem_post(gate);
    while (calls("cuMemsetD8Async") == fills)
        g_usleep(1000);

    atomic_int count = 0;
    ASSERT_OK(kiln_host_task(other, count_task, &count, NULL));
    ASSERT_OK(kiln_queue_wait(other));
    ck_assert_int_eq(count, 1);
    sem_post(card);
    ck_assert_uint_eq(read_cell(queue, cell), 'a');
}
END_TEST

START_TEST(ordinary_memory_is_read_when_its_copy_runs)
{
    kiln_queue *queue = start("sm_86");
    bind_card(0);
    uint32_t *cell = device_cells(queue, 1), source = 1, result = 0;
    sem_t *gate = hold(stream_of(queue));
    ASSERT_OK(kiln_copy(queue, cell, &source, sizeof source, NULL));
    ASSERT_OK(kiln_copy(queue, &result, cell, sizeof result, NULL));
    source = 2;
    sem_post(gate);
    ASSERT_OK(kiln_queue_wait(queue));
    ck_assert_uint_eq(result, 2);
    ck_assert_uint_eq(calls("stall"), 0);
}
END_TEST

START_TEST(ranges_past_the_grid_limits_run_each_item_once)
{
    g_setenv("FAKE_GPU_GRID", "2,2,2", TRUE);
    kiln_queue *queue = start("sm_86");
    kiln_kernel *kernel =
        opencl_kernel("kernel void sample(global uint *to) {"
                      "  size_t i = get_global_id(0) + get_global_size(0) *"
                      "             (get_global_id(1) + get_global_size(1) * get_global_id(2));"
                      "  to[i] += i + 1; }");
    const kiln_launch_desc *launches[] = {
        LAUNCH(KILN_RANGE(1031)), LAUNCH(KILN_RANGE(3, 401)), LAUNCH(KILN_RANGE(67, 11, 7)),
        LAUNCH(KILN_RANGE(15, 6, 5), .local = KILN_RANGE(3, 2, 1))};
    for (size_t l = 0; l < G_N_ELEMENTS(launches); l++) {
        size_t items = 1;
        for (unsigned dim = 0; dim < launches[l]->global.dims; dim++)
            items *= launches[l]->global.size[dim];
        uint32_t *cells = shared_zeros(queue, (items + 1) * sizeof *cells);
        uint64_t before = calls("cuLaunchKernel");
        ASSERT_OK(kiln_launch(queue, kernel, &KILN_ARG(cells), 1, launches[l]));
        ASSERT_OK(kiln_queue_wait(queue));
        ck_assert_uint_gt(calls("cuLaunchKernel") - before, 1);
        for (size_t i = 0; i <= items; i++)
            if (cells[i] != (i < items ? i + 1 : 0))
                ck_abort_msg("launch %zu: item %zu is %u", l, i, cells[i]);
    }
}
END_TEST

START_TEST(a_kernel_gets_all_of_the_cards_local_memory_and_no_more)
{
    enum { LIMIT = 99 * 1024 };
    kiln_queue *queue = start("sm_86");
    kiln_kernel *kernel = opencl_kernel("kernel void sample(global uint *to, local uint *all) {"
                                        "  local uint *last = all + 99 * 256 - 64;"
                                        "  uint i = get_local_id(0);"
                                        "  last[i] = i;"
                                        "  barrier(CLK_LOCAL_MEM_FENCE);"
                                        "  to[i] = last[63 - i]; }");
    uint32_t *cells = shared_zeros(queue, 64 * sizeof *cells);
    const kiln_launch_desc *desc = LAUNCH(KILN_RANGE(64), .local = KILN_RANGE(64));
    kiln_arg args[] = {KILN_ARG(cells), KILN_LOCAL_ARG(LIMIT)};
    ASSERT_OK(kiln_launch(queue, kernel, args, 2, desc));
    ASSERT_OK(kiln_queue_wait(queue));
    for (uint32_t i = 0; i < 64; i++)
        ck_assert_uint_eq(cells[i], 63 - i);
    args[1].bytes++;
    ASSERT_INVALID(kiln_launch(queue, kernel, args, 2, desc), "sample", "101377", "101376");
}
END_TEST

START_TEST(a_kernel_short_of_registers_is_compiled_again_to_fit)
{
    g_setenv("FAKE_GPU_FUNCTION_THREADS", "128", TRUE);
    assert_queue_works(start("sm_86"));
    ck_assert_uint_eq(calls("cuModuleLoadDataEx"), 2);
}
END_TEST

START_TEST(freed_memory_is_reused)
{
    kiln_queue *queue = start("sm_86");
    for (size_t i = 0; i < 5; i++) {
        ASSERT_OK(kiln_free(queue, device_cells(queue, 1000 + i)));
        ASSERT_OK(kiln_queue_wait(queue));
    }
    ck_assert_uint_eq(calls("cuMemAlloc_v2"), 1);
    ck_assert_uint_eq(calls("cuMemFree_v2"), 0);
}
END_TEST

TEST_SUITE(commands)
{
    tcase_add_test(tests, a_steady_launch_is_one_call_and_survives_a_change_of_context);
    tcase_add_test(tests, independent_commands_overlap_and_the_card_orders_the_rest);
    tcase_add_test(tests, a_full_backlog_does_not_hold_up_other_devices);
    tcase_add_test(tests, ordinary_memory_is_read_when_its_copy_runs);
    tcase_add_test(tests, ranges_past_the_grid_limits_run_each_item_once);
    tcase_add_test(tests, a_kernel_gets_all_of_the_cards_local_memory_and_no_more);
    tcase_add_test(tests, a_kernel_short_of_registers_is_compiled_again_to_fit);
    tcase_add_test(tests, freed_memory_is_reused);
}
