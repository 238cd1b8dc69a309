/* Whether the vendors' own means are used, which only the doubles can tell. */
#include "tests/conformance/fixture.h"

#include <dlfcn.h>
#include <glib.h>

static const struct {
    const char *cards, *driver, *library;
    const char *peer_call, *clock_call;
} vendors[] = {
    {"sm_86,sm_86", "cuda", "libcuda.so.1", "cuMemcpyPeerAsync", "cuEventElapsedTime"},
    {"gfx908,gfx908", "hsa", "libhsa-runtime64.so.1", "hsa_amd_pointer_info",
     "hsa_amd_profiling_get_dispatch_time"},
};

static uint64_t calls(int vendor, const char *function)
{
    uint64_t (*count)(const char *) =
        dlsym(dlopen(vendors[vendor].library, RTLD_NOW | RTLD_NOLOAD), "fake_gpu_calls");
    return count(function);
}

static kiln_device *card(int vendor, int index)
{
    return selected(NULL, test_format("%s:%d", vendors[vendor].driver, index));
}

START_TEST(two_cards_copy_directly_if_they_are_peers)
{
    enum { ROWS = 20, WIDTH = 24, PITCH = 2 * WIDTH, BYTES = ROWS * PITCH };
    int vendor = _i / 2, peers = _i % 2;
    g_setenv("FAKE_GPU_PEERS", peers ? "1" : "0", TRUE);
    test_use_fake_gpu(vendors[vendor].cards);
    kiln_queue *queue = in_order_queue(card(vendor, 0));
    char *near = kiln_malloc_device(queue, BYTES);
    char *far = kiln_malloc_device(in_order_queue(card(vendor, 1)), BYTES);
    char start[BYTES], result[BYTES];
    for (size_t i = 0; i < BYTES; i++)
        start[i] = (char)(i % 127);

    ASSERT_OK(kiln_copy(queue, near, start, BYTES, NULL));
    ASSERT_OK(kiln_queue_wait(queue));
    uint64_t before = calls(vendor, "copy");
    ASSERT_OK(kiln_copy(queue, far, near, BYTES, NULL));
    ASSERT_OK(kiln_queue_wait(queue));
    ck_assert_uint_eq(calls(vendor, "copy") - before, peers ? 1 : 2);
    ck_assert_int_eq(calls(vendor, vendors[vendor].peer_call) > 0, peers);

    ASSERT_OK(kiln_copy_2d(queue, near, PITCH, far + WIDTH, PITCH, WIDTH, ROWS, NULL));
    ASSERT_OK(kiln_copy(queue, result, near, BYTES, NULL));
    ASSERT_OK(kiln_queue_wait(queue));
    for (size_t i = 0; i < BYTES; i++)
        ck_assert_int_eq(result[i], start[i / PITCH * PITCH + WIDTH + i % WIDTH]);
}
END_TEST

START_TEST(only_a_profiling_queue_reads_the_cards_clock)
{
    test_use_fake_gpu(vendors[_i].cards);
    assert_queue_works(in_order_queue(card(_i, 0)));
    ck_assert_uint_eq(calls(_i, vendors[_i].clock_call), 0);
    kiln_queue *queue = NULL;
    ASSERT_OK(
        kiln_queue_create(card(_i, 0), KILN_DESC(kiln_queue_desc, .profiling = true), &queue));
    assert_queue_works(queue);
    ck_assert_uint_gt(calls(_i, vendors[_i].clock_call), 0);
    kiln_queue_release(queue);
}
END_TEST

START_TEST(cuda_prefetches_only_managed_memory)
{
    test_use_fake_gpu("sm_86");
    kiln_queue *queue = in_order_queue(card(0, 0));
    ASSERT_OK(kiln_prefetch(queue, kiln_malloc_device(queue, 64), 64, NULL));
    ASSERT_OK(kiln_prefetch(queue, kiln_malloc_host(queue, 64), 64, NULL));
    ASSERT_OK(kiln_prefetch(queue, kiln_malloc_shared(queue, 64), 64, NULL));
    ASSERT_OK(kiln_queue_wait(queue));
    ck_assert_uint_eq(calls(0, "cuMemPrefetchAsync"), 1);
}
END_TEST

START_TEST(polling_ends_on_a_stream_shared_with_the_application)
{
    test_use_fake_gpu("sm_86");
    kiln_queue *queue = in_order_queue(card(0, 0));
    struct CUstream_st *stream = NULL;
    ASSERT_OK(kiln_cuda_queue_stream(queue, &stream));
    char *cell = shared_zeros(queue, 1);
    ASSERT_OK(kiln_copy(queue, cell, kiln_malloc_device(queue, 1), 1, NULL));
    while (kiln_queue_poll(queue) == KILN_NOT_READY)
        g_usleep(100);
    ck_assert_int_ne(*cell, 0); /* The double's new memory holds a pattern. */
}
END_TEST

TEST_SUITE(gpu_features)
{
    tcase_add_loop_test(tests, two_cards_copy_directly_if_they_are_peers, 0,
                        2 * G_N_ELEMENTS(vendors));
    tcase_add_loop_test(tests, only_a_profiling_queue_reads_the_cards_clock, 0,
                        G_N_ELEMENTS(vendors));
    tcase_add_test(tests, cuda_prefetches_only_managed_memory);
    tcase_add_test(tests, polling_ends_on_a_stream_shared_with_the_application);
}
