/* The double counts copies and memsets, which shows when a buffer's data moves. */
#include "tests/conformance/random_buffers.h"
#include "tests/cuda/fixture.h"

enum { N = 64, BYTES = N * sizeof(uint32_t) };

/* Runs a step, and gives the number of transfers that it took. */
static uint64_t moves_for(kiln_queue *queue, kiln_arg to, kiln_arg from)
{
    static kiln_kernel *step;
    step = step ? step : step_kernel(NULL);
    uint64_t before = calls("copy");
    uint32_t bias = 1;
    ASSERT_OK(kiln_launch(queue, step, (kiln_arg[]){to, from, KILN_ARG(bias)}, 3,
                          LAUNCH(KILN_RANGE(N / 2))));
    ASSERT_OK(kiln_queue_wait(queue));
    return calls("copy") - before;
}

static uint64_t moves_to_read(kiln_buffer *buffer, size_t offset, uint32_t expected)
{
    uint64_t before = calls("copy");
    uint32_t cells[N / 2];
    ASSERT_OK(kiln_buffer_read(buffer, offset, cells, sizeof cells));
    ck_assert_uint_eq(cells[0], expected);
    return calls("copy") - before;
}

START_TEST(data_moves_only_when_it_is_stale)
{
    kiln_queue *gpu = start("sm_86,sm_86"), *same = out_of_order_queue(kiln_queue_device(gpu));
    kiln_queue *cpu = in_order_queue(selected(NULL, "cpu"));
    kiln_queue *second = in_order_queue(selected(NULL, "cuda:1"));
    const uint32_t initial[N] = {10, [N / 2] = 20};
    kiln_buffer *a, *b, *half;
    ASSERT_OK(kiln_buffer_create(NULL, initial, BYTES, NULL, &a));
    ASSERT_OK(kiln_buffer_create(NULL, initial, BYTES, NULL, &b));
    ASSERT_OK(kiln_buffer_slice(b, 0, BYTES / 2, &half));

    ck_assert_uint_eq(moves_for(gpu, KILN_INOUT_ARG(half), KILN_IN_ARG(a)), 2);
    ck_assert_uint_eq(moves_for(same, KILN_INOUT_ARG(half), KILN_IN_ARG(a)), 0);
    ck_assert_uint_eq(moves_to_read(a, 0, 10), 0);
    ck_assert_uint_eq(moves_to_read(b, BYTES / 2, 20), 0);
    ck_assert_uint_eq(moves_to_read(b, 0, 134), 1);
    ck_assert_uint_eq(moves_to_read(b, 0, 134), 0);

    ck_assert_uint_eq(moves_for(cpu, KILN_INOUT_ARG(a), KILN_IN_ARG(half)), 0);
    ck_assert_uint_eq(moves_for(gpu, KILN_INOUT_ARG(half), KILN_IN_ARG(a)), 1);
    /* Straight across for the half, which only the first card has, and up for the other. */
    ck_assert_uint_eq(moves_for(second, KILN_INOUT_ARG(a), KILN_IN_ARG(half)), 2);
    ck_assert_uint_eq(moves_for(gpu, KILN_OUT_ARG(a), KILN_IN_ARG(half)), 0);
    kiln_buffer_release(a);
    kiln_buffer_release(b);
    kiln_buffer_release(half);
}
END_TEST

START_TEST(a_transfer_that_fails_is_tried_again)
{
    kiln_queue *queue = start("sm_86");
    uint32_t cells[N] = {10};
    kiln_buffer *buffer;
    ASSERT_OK(kiln_buffer_create(NULL, cells, BYTES, NULL, &buffer));
    uint32_t *copy = device_cells(queue, N);
    inject("cuMemHostAlloc:1+:2");
    ASSERT_OK(kiln_copy_from_buffer(queue, copy, buffer, 0, BYTES, NULL));
    ASSERT_FAILS(kiln_queue_wait(queue), KILN_ERROR_DEPENDENCY, "cannot pin");
    inject("");
    ASSERT_OK(kiln_copy_from_buffer(queue, copy, buffer, 0, BYTES, NULL));
    ck_assert_uint_eq(read_cell(queue, copy), 10);
    kiln_buffer_release(buffer);
}
END_TEST

START_TEST(an_update_whose_fetch_fails_leaves_the_old_data)
{
    kiln_queue *queue = start("sm_86");
    const uint32_t initial[N] = {10};
    kiln_buffer *buffer;
    ASSERT_OK(kiln_buffer_create(NULL, initial, BYTES, NULL, &buffer));
    const kiln_arg args[] = {KILN_INOUT_ARG(buffer), KILN_IN_ARG(buffer), KILN_ARG((uint32_t){1})};
    kiln_kernel *step = step_kernel(NULL);
    inject("cuMemHostAlloc:1+:2");
    for (int i = 0; i < 2; i++)
        ASSERT_OK(kiln_launch(queue, step, args, 3, LAUNCH(KILN_RANGE(N))));
    ASSERT_FAILS(kiln_queue_wait(queue), KILN_ERROR_DEPENDENCY, "cannot pin");
    inject("");
    ck_assert_uint_eq(moves_to_read(buffer, 0, 10), 0);
    kiln_kernel_release(step);
    kiln_buffer_release(buffer);
}
END_TEST

START_TEST(random_commands_on_buffers_across_four_devices_match_serial_execution)
{
    test_use_fake_gpu("gfx908");
    start("sm_86,sm_86");
    kiln_device *devices[] = {selected(NULL, "cpu"), selected(NULL, "cuda:0"),
                              selected(NULL, "cuda:1"), selected(NULL, "hsa:0")};
    assert_random_buffer_commands_are_serial(devices, G_N_ELEMENTS(devices), 9);
}
END_TEST

TEST_SUITE(buffers)
{
    tcase_add_test(tests, data_moves_only_when_it_is_stale);
    tcase_add_test(tests, a_transfer_that_fails_is_tried_again);
    tcase_add_test(tests, an_update_whose_fetch_fails_leaves_the_old_data);
    tcase_add_test(tests, random_commands_on_buffers_across_four_devices_match_serial_execution);
}
