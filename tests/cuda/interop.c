#include "tests/cuda/fixture.h"

static uint32_t *own_cells(size_t count)
{
    uint32_t *cells = NULL;
    CUdeviceptr address = 0;
    CU(cuMemAlloc, &address, count * sizeof *cells);
    memcpy((void *)&cells, &address, sizeof address);
    return cells;
}

START_TEST(kiln_and_the_application_take_turns_on_its_stream_and_memory)
{
    kiln_device *device = kiln_queue_device(start("sm_86"));
    bind_card(0);
    CUstream stream = NULL;
    kiln_queue *queue = NULL;
    CU(cuStreamCreate, &stream, CU_STREAM_NON_BLOCKING);
    ASSERT_OK(kiln_cuda_queue_create(device, stream, NULL, &queue));
    ck_assert_ptr_eq(stream_of(queue), stream);
    uint32_t *own = own_cells(1), *kilns = device_cells(queue, 1);

    CU(cuMemsetD32Async, (CUdeviceptr)own, 10, 1, stream);
    ASSERT_OK(launch_step(queue, step_kernel(NULL), own, own, 2, LAUNCH(KILN_RANGE(1))));
    ASSERT_OK(kiln_cuda_queue_flush(queue));
    CU(cuMemcpyAsync, (CUdeviceptr)kilns, (CUdeviceptr)own, sizeof *own, stream);
    ck_assert_uint_eq(read_cell(queue, kilns), 42);

    CU(cuMemsetD32Async, (CUdeviceptr)own, 11, 1, stream);
    ck_assert_uint_eq(read_cell(queue, own), 11);
    kiln_queue_release(queue);
    CU(cuStreamSynchronize, stream);
    CU(cuStreamDestroy, stream);
}
END_TEST

START_TEST(a_flush_does_not_wait_for_the_card_and_tells_of_failures)
{
    kiln_queue *queue = start("sm_86");
    bind_card(0);
    uint32_t *cell = device_cells(queue, 1);
    sem_t *gate = hold(stream_of(queue));
    ASSERT_OK(kiln_fill(queue, cell, "", 1, 1, NULL));
    ASSERT_OK(kiln_cuda_queue_flush(queue));
    sem_post(gate);
    ASSERT_OK(kiln_host_task(queue, failing_task, NULL, NULL));
    ASSERT_FAILS(kiln_cuda_queue_flush(queue), KILN_ERROR_KERNEL, "host task");
    ASSERT_FAILS(kiln_queue_wait(queue), KILN_ERROR_KERNEL, "host task");
}
END_TEST

START_TEST(streams_and_memory_that_do_not_suit_are_refused)
{
    kiln_queue *queue = start("sm_86,sm_86"), *made = NULL;
    kiln_device *device = kiln_queue_device(queue);
    int ordinal = 0;
    ASSERT_OK(kiln_cuda_device_ordinal(selected(NULL, "cuda:1"), &ordinal));
    ck_assert_int_eq(ordinal, 1);
    ASSERT_INVALID(kiln_cuda_device_ordinal(selected(NULL, "cpu"), &ordinal), "not a CUDA device");

    bind_card(1);
    CUstream stream = NULL;
    CU(cuStreamCreate, &stream, CU_STREAM_NON_BLOCKING);
    ASSERT_INVALID(kiln_cuda_queue_create(device, stream, NULL, &made), "another context");
    ASSERT_INVALID(kiln_cuda_queue_create(device, CU_STREAM_PER_THREAD, NULL, &made), "per-thread");
    ASSERT_INVALID(kiln_cuda_queue_stream(out_of_order_queue(device), &stream), "out-of-order");
    ASSERT_INVALID(kiln_fill(queue, own_cells(1), "", 1, 1, NULL), "CUDA's device 1", "cuda:0");
    bind_card(0);
    ASSERT_INVALID(kiln_fill(queue, own_cells(1), "", 1, 5, NULL), "4 bytes, too small");
}
END_TEST

START_TEST(pinned_memory_with_another_address_on_the_card_is_copied_as_ordinary)
{
    kiln_queue *queue = start("sm_86");
    bind_card(0);
    uint32_t *cells = device_cells(queue, 2), *pinned = NULL;
    CU(cuMemHostAlloc, (void **)&pinned, 3 * sizeof *pinned, CU_MEMHOSTALLOC_WRITECOMBINED);
    memcpy(pinned, (uint32_t[]){1, 2, 3}, 3 * sizeof *pinned);
    ASSERT_OK(kiln_copy_2d(queue, cells, 0, pinned, 2 * sizeof *pinned, sizeof *pinned, 2, NULL));
    ck_assert_uint_eq(read_cell(queue, cells + 1), 3);
}
END_TEST

START_TEST(work_beside_a_capture_runs_and_leaves_it_whole)
{
    test_use_fake_gpu("sm_86");
    kiln_device *device = selected(NULL, "cuda");
    bind_card(0);
    CUstream captured = NULL;
    CU(cuStreamCreate, &captured, CU_STREAM_DEFAULT);
    CU(cuStreamBeginCapture, captured, CU_STREAM_CAPTURE_MODE_GLOBAL);
    kiln_queue *queue = in_order_queue(device);
    uint32_t *cell = device_cells(queue, 1);
    ASSERT_OK(launch_step(queue, step_kernel(NULL), cell, cell, 5, LAUNCH(KILN_RANGE(1))));
    ck_assert_uint_eq(read_cell(queue, cell), 5);
    CU(cuStreamEndCapture, captured, &(CUgraph){NULL});

    CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_GLOBAL;
    CU(cuThreadExchangeStreamCaptureMode, &mode);
    ck_assert_int_eq(mode, CU_STREAM_CAPTURE_MODE_GLOBAL);
}
END_TEST

/* The queue is on the captured stream, or on the legacy one, which would wait for that. */
START_TEST(a_captured_stream_refuses_commands_until_the_capture_ends)
{
    kiln_device *device = kiln_queue_device(start("sm_86"));
    bind_card(0);
    CUstream captured = NULL;
    kiln_queue *queue = NULL;
    CU(cuStreamCreate, &captured, CU_STREAM_DEFAULT);
    ASSERT_OK(kiln_cuda_queue_create(device, _i ? NULL : captured, NULL, &queue));
    uint32_t *cell = device_cells(queue, 1);
    kiln_kernel *step = step_kernel(NULL);
    ASSERT_OK(launch_step(queue, step, cell, cell, 1, LAUNCH(KILN_RANGE(1))));
    ASSERT_OK(kiln_queue_wait(queue));

    sem_t *gate = hold(stream_of(queue));
    ASSERT_OK(launch_step(queue, step, cell, cell, 2, LAUNCH(KILN_RANGE(1))));
    ASSERT_OK(kiln_cuda_queue_flush(queue));
    CU(cuStreamBeginCapture, captured, CU_STREAM_CAPTURE_MODE_GLOBAL);
    ASSERT_OK(launch_step(queue, step, cell, cell, 100, LAUNCH(KILN_RANGE(1))));
    ck_assert_int_eq(kiln_queue_wait_for(queue, 1000000), KILN_NOT_READY);
    sem_post(gate);
    ASSERT_INVALID(kiln_queue_wait(queue), "kernel step", "end the capture");
    CU(cuStreamEndCapture, captured, &(CUgraph){NULL});
    ck_assert_uint_eq(read_cell(queue, cell), 4 * 1 + 2);
    kiln_queue_release(queue);
}
END_TEST

TEST_SUITE(interop)
{
    tcase_add_test(tests, kiln_and_the_application_take_turns_on_its_stream_and_memory);
    tcase_add_test(tests, a_flush_does_not_wait_for_the_card_and_tells_of_failures);
    tcase_add_test(tests, streams_and_memory_that_do_not_suit_are_refused);
    tcase_add_test(tests, pinned_memory_with_another_address_on_the_card_is_copied_as_ordinary);
    tcase_add_test(tests, work_beside_a_capture_runs_and_leaves_it_whole);
    tcase_add_loop_test(tests, a_captured_stream_refuses_commands_until_the_capture_ends, 0, 2);
}
