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

TEST_SUITE(interop)
{
    tcase_add_test(tests, kiln_and_the_application_take_turns_on_its_stream_and_memory);
    tcase_add_test(tests, a_flush_does_not_wait_for_the_card_and_tells_of_failures);
    tcase_add_test(tests, streams_and_memory_that_do_not_suit_are_refused);
}
