/* Streams, events, host functions, copies and memory. */
#include "tests/doubles/cuda/tests/fixture.h"

#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

static void set_word(uint32_t *word, uint32_t value, CUstream stream)
{
    CU(cuMemsetD32Async((uintptr_t)word, value, 1, stream));
}

START_TEST(work_with_no_order_runs_newest_first)
{
    g_setenv("FAKE_GPU_DELAY_US", "100000000", TRUE);
    start();
    uint32_t *word = new_host_memory(4);
    set_word(word, 1, new_stream());
    set_word(word, 2, new_stream());
    ck_assert_uint_eq(*word, 0);
    CU(cuCtxSynchronize());
    ck_assert_uint_eq(*word, 1);
}
END_TEST

START_TEST(only_blocking_streams_wait_for_the_legacy_stream)
{
    start();
    CUstream blocking, independent = new_stream();
    CU(cuStreamCreate(&blocking, CU_STREAM_DEFAULT));
    uint32_t *words = new_host_memory(8);
    sem_t *gate = hold(NULL);
    set_word(&words[0], 1, independent);
    set_word(&words[1], 1, blocking);
    CU(cuStreamSynchronize(independent));
    FAILS(cuStreamQuery(blocking), NOT_READY);
    sem_post(gate);
    CU(cuStreamSynchronize(NULL));
    ck_assert_uint_eq(words[0] + words[1], 2);
}
END_TEST

START_TEST(a_wait_binds_to_the_record_before_it)
{
    start();
    CUstream held = new_stream(), early = new_stream(), late = new_stream();
    CUevent event = new_event();
    sem_t *gate = hold(held);
    CU(cuStreamWaitEvent(early, event, 0));
    CU(cuEventRecord(event, held));
    CU(cuStreamWaitEvent(late, event, 0));
    CU(cuEventRecord(event, early));
    CU(cuEventSynchronize(event));
    CU(cuEventDestroy(event));
    CU(cuStreamDestroy(held));
    FAILS(cuStreamQuery(late), NOT_READY);
    sem_post(gate);
    CU(cuStreamSynchronize(late));
}
END_TEST

START_TEST(a_wait_may_cross_contexts_but_a_record_may_not)
{
    pose_as("sm_86,sm_86");
    use_card(0);
    CUevent event = new_event();
    use_card(1);
    FAILS(cuEventRecord(event, new_stream()), INVALID_HANDLE);
    CU(cuStreamWaitEvent(new_stream(), event, 0));
}
END_TEST

START_TEST(elapsed_time_needs_two_finished_timed_events)
{
    start();
    float time;
    _Atomic bool released;
    CUevent first = new_event(), last = new_event(), untimed;
    CU(cuEventCreate(&untimed, CU_EVENT_DISABLE_TIMING));
    CU(cuEventRecord(untimed, NULL));
    CU(cuEventRecord(first, NULL));
    FAILS(cuEventElapsedTime(&time, first, last), INVALID_HANDLE);
    CU(cuCtxSynchronize());
    sem_t *gate = hold(NULL);
    CU(cuEventRecord(last, NULL));
    FAILS(cuEventElapsedTime(&time, first, last), NOT_READY);
    release_later(gate, &released);
    CU(cuCtxSynchronize());
    FAILS(cuEventElapsedTime(&time, first, untimed), INVALID_HANDLE);
    CU(cuEventElapsedTime(&time, first, last));
    ck_assert_float_ge(time, 20);
}
END_TEST

static void call_cuda(void *unused)
{
    (void)unused;
    cuDeviceGetCount(&(int){0});
}

START_TEST(a_call_in_a_host_function_aborts)
{
    start();
    CU(cuLaunchHostFunc(NULL, call_cuda, NULL));
    cuCtxSynchronize();
}
END_TEST

static void note_thread(void *out)
{
    *(pid_t *)out = gettid();
}

START_TEST(host_functions_share_one_thread)
{
    start();
    pid_t first, second;
    CU(cuLaunchHostFunc(new_stream(), note_thread, &first));
    CU(cuLaunchHostFunc(new_stream(), note_thread, &second));
    CU(cuCtxSynchronize());
    ck_assert_int_eq(first, second);
    ck_assert_int_ne(first, gettid());
}
END_TEST

static void note_status(CUstream stream, CUresult status, void *out)
{
    (void)stream;
    *(CUresult *)out = status;
}

START_TEST(a_fault_sticks_to_its_context_and_skips_host_functions)
{
    pose_as("sm_86,sm_86");
    use_card(0);
    pid_t thread = 0;
    CUresult status = CUDA_SUCCESS;
    CUfunction kernel = kernel_of("", "trap;");
    sem_t *gate = hold(NULL);
    CU(launch(kernel, 1, 1, NULL, NULL));
    CU(cuLaunchHostFunc(NULL, note_thread, &thread));
    CU(cuStreamAddCallback(NULL, note_status, &status, 0));
    sem_post(gate);
    FAILS(cuCtxSynchronize(), LAUNCH_FAILED);
    FAILS(status, LAUNCH_FAILED);
    ck_assert_int_eq(thread, 0);
    FAILS(cuMemAlloc(&(CUdeviceptr){0}, 4), LAUNCH_FAILED);
    use_card(1);
    CU(run(kernel_of("", ""), 1, 1, NULL));
}
END_TEST

enum { LOADING, FREEING, COPYING_IN, COPYING_OUT, STALLS };

START_TEST(loads_frees_and_pageable_copies_wait_for_earlier_work)
{
    start();
    _Atomic bool released;
    CUstream stream = new_stream();
    CUdeviceptr memory = new_device_memory(4);
    uint32_t pageable = 0;
    release_later(hold(stream), &released);
    if (_i == LOADING)
        kernel_of("", "");
    else if (_i == FREEING)
        CU(cuMemFree(memory));
    else if (_i == COPYING_IN)
        CU(cuMemcpyHtoDAsync(memory, &pageable, 4, stream));
    else
        CU(cuMemcpyDtoHAsync(&pageable, memory, 4, stream));
    ck_assert(released);
}
END_TEST

START_TEST(a_pinned_copy_reads_its_source_only_when_it_runs)
{
    start();
    static uint32_t registered;
    uint32_t *pinned = new_host_memory(4);
    CUdeviceptr memory = new_device_memory(4);
    CU(cuMemHostRegister(&registered, 4, 0));
    FAILS(cuMemHostRegister(&registered, 4, 0), HOST_MEMORY_ALREADY_REGISTERED);
    sem_t *gate = hold(NULL);
    CU(cuMemcpyHtoDAsync(memory, pinned, 4, NULL));
    CU(cuMemcpyAsync((uintptr_t)&registered, memory, 4, NULL));
    *pinned = 7;
    sem_post(gate);
    CU(cuCtxSynchronize());
    ck_assert_uint_eq(registered, 7);
    ck_assert_uint_eq(fake_gpu_calls("stall"), 0);
}
END_TEST

START_TEST(device_memory_starts_as_poison_out_of_the_hosts_reach)
{
    start();
    CUdeviceptr memory = new_device_memory(8);
    uint32_t words[2];
    CU(cuMemsetD16(memory + 4, 0x1234, 2));
    CU(cuMemcpyDtoH(words, memory, 8));
    ck_assert_uint_eq(words[0], FAKE_POISON);
    ck_assert_uint_eq(words[1], 0x12341234);
    struct iovec here = {words, 4}, there = {(void *)memory, 4};
    ck_assert_int_eq(process_vm_readv(getpid(), &here, 1, &there, 1, 0), -1);
}
END_TEST

START_TEST(bad_sizes_and_addresses_are_refused)
{
    g_setenv("FAKE_GPU_MEMORY_MIB", "1", TRUE);
    start();
    CUdeviceptr memory = new_device_memory(8), other;
    unsigned words[3];
    FAILS(cuMemAlloc(&other, 0), INVALID_VALUE);
    FAILS(cuMemAlloc(&other, 1 << 20), OUT_OF_MEMORY);
    FAILS(cuMemsetD32(memory + 2, 0, 1), INVALID_VALUE);
    FAILS(cuMemsetD32(memory, 0, 3), INVALID_VALUE);
    FAILS(cuMemcpyDtoH(words, memory, 9), INVALID_VALUE);
    FAILS(cuMemPrefetchAsync(memory, 8, (CUmemLocation){CU_MEM_LOCATION_TYPE_DEVICE, 0}, 0, NULL),
          INVALID_VALUE);
    FAILS(cuPointerGetAttribute(words, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, (uintptr_t)words),
          INVALID_VALUE);
    FAILS(cuMemFree(memory + 4), INVALID_VALUE);
    CU(cuMemFree(memory));
    FAILS(cuMemFree(memory), INVALID_VALUE);
    new_device_memory(1 << 20);
}
END_TEST

START_TEST(a_kernel_reaches_managed_memory_and_a_peers_only_with_access)
{
    pose_as("sm_86,sm_86");
    CUcontext first = use_card(0);
    CUdeviceptr memory = new_device_memory(4), managed;
    CU(cuMemAllocManaged(&managed, 4, CU_MEM_ATTACH_GLOBAL));
    use_card(1);
    CUfunction kernel = kernel_of("", "st.u32 [%out], 5;");
    CU(run(kernel, 1, 1, (void *)managed));
    ck_assert_uint_eq(*(uint32_t *)managed, 5);
    if (_i)
        CU(cuCtxEnablePeerAccess(first, 0));
    ck_assert_int_eq(run(kernel, 1, 1, (void *)memory),
                     _i ? CUDA_SUCCESS : CUDA_ERROR_ILLEGAL_ADDRESS);
}
END_TEST

START_TEST(a_wait_spoils_a_capture_unless_the_thread_is_relaxed)
{
    start();
    CUstream captured = new_stream(), other = new_stream();
    CU(cuStreamBeginCapture(captured, CU_STREAM_CAPTURE_MODE_GLOBAL));
    FAILS(cuStreamSynchronize(other), STREAM_CAPTURE_UNSUPPORTED);
    FAILS(cuStreamEndCapture(captured, &(CUgraph){NULL}), STREAM_CAPTURE_INVALIDATED);

    CU(cuStreamBeginCapture(captured, CU_STREAM_CAPTURE_MODE_GLOBAL));
    CU(cuThreadExchangeStreamCaptureMode(&(CUstreamCaptureMode){CU_STREAM_CAPTURE_MODE_RELAXED}));
    CU(cuStreamSynchronize(other));
    CUstreamCaptureStatus status;
    CU(cuStreamIsCapturing(captured, &status));
    ck_assert_int_eq(status, CU_STREAM_CAPTURE_STATUS_ACTIVE);
    FAILS(cuStreamQuery(captured), STREAM_CAPTURE_UNSUPPORTED);
    FAILS(cuStreamEndCapture(captured, &(CUgraph){NULL}), STREAM_CAPTURE_INVALIDATED);
}
END_TEST

TEST_SUITE(streams)
{
    tcase_add_test(tests, work_with_no_order_runs_newest_first);
    tcase_add_test(tests, only_blocking_streams_wait_for_the_legacy_stream);
    tcase_add_test(tests, a_wait_binds_to_the_record_before_it);
    tcase_add_test(tests, a_wait_may_cross_contexts_but_a_record_may_not);
    tcase_add_test(tests, elapsed_time_needs_two_finished_timed_events);
    tcase_add_test_raise_signal(tests, a_call_in_a_host_function_aborts, SIGABRT);
    tcase_add_test(tests, a_wait_spoils_a_capture_unless_the_thread_is_relaxed);
    tcase_add_test(tests, host_functions_share_one_thread);
    tcase_add_test(tests, a_fault_sticks_to_its_context_and_skips_host_functions);
    tcase_add_loop_test(tests, loads_frees_and_pageable_copies_wait_for_earlier_work, 0, STALLS);
    tcase_add_test(tests, a_pinned_copy_reads_its_source_only_when_it_runs);
    tcase_add_test(tests, device_memory_starts_as_poison_out_of_the_hosts_reach);
    tcase_add_test(tests, bad_sizes_and_addresses_are_refused);
    tcase_add_loop_test(tests, a_kernel_reaches_managed_memory_and_a_peers_only_with_access, 0, 2);
}
