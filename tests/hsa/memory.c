/* Allocations, copies and fills, and the fences between them and kernels. */
#include "tests/hsa/fixture.h"

#include <string.h>

enum { MIB = 1 << 20 };

static uint8_t *random_bytes(GRand *random, size_t bytes)
{
    uint32_t *words = g_malloc(bytes + sizeof *words);
    for (size_t i = 0; i <= bytes / sizeof *words; i++)
        words[i] = g_rand_int(random);
    return (uint8_t *)words;
}

START_TEST(small_allocations_share_pages_but_not_bytes)
{
    enum { COUNT = 400 };
    kiln_queue *queue = queue_on("gfx908");
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    uint8_t *blocks[COUNT] = {0};
    size_t sizes[COUNT];
    for (size_t turn = 0; turn < 2 * (size_t)COUNT; turn++) {
        size_t i = turn < COUNT ? turn : (size_t)g_rand_int_range(random, 0, COUNT);
        ASSERT_OK(kiln_free(queue, blocks[i]));
        ASSERT_OK(kiln_queue_wait(queue));
        sizes[i] = (size_t)g_rand_int_range(random, 1, 2 << g_rand_int_range(random, 5, 14));
        blocks[i] = memset(shared_zeros(queue, sizes[i]), (int)i, sizes[i]);
        ck_assert_uint_eq((uintptr_t)blocks[i] % 128, 0);
    }
    for (size_t i = 0; i < COUNT; i++)
        ck_assert(blocks[i][0] == (uint8_t)i && !memcmp(blocks[i], blocks[i] + 1, sizes[i] - 1));
    ck_assert_uint_lt(calls_of("hsa_amd_memory_pool_allocate"), 25);
}
END_TEST

/* Sizes lie on both sides of each choice: kernel or DMA, and one piece or several. */
START_TEST(random_transfers_match_the_host)
{
    enum { BYTES = 3 * MIB, KINDS = 5, TURNS = 60 };
    kiln_queue *queue = queue_on("gfx908");
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    g_autofree uint8_t *ordinary = g_malloc(BYTES), *seen = g_malloc(BYTES);
    uint8_t *real[KINDS] = {device_memory(queue, BYTES), device_memory(queue, BYTES),
                            kiln_malloc_host(queue, BYTES), kiln_malloc_shared(queue, BYTES),
                            ordinary};
    uint8_t *model[KINDS];
    for (size_t i = 0; i < KINDS; i++) {
        model[i] = random_bytes(random, BYTES);
        ASSERT_OK(kiln_copy(queue, real[i], model[i], BYTES, NULL));
    }
    ASSERT_OK(kiln_queue_wait(queue));
    for (int turn = 0; turn < TURNS; turn++) {
        int to = g_rand_int_range(random, 0, KINDS);
        int from = (to + g_rand_int_range(random, 1, KINDS)) % KINDS;
        int bytes = g_rand_int_range(random, 1, turn % 4 ? 300 : BYTES);
        int at = g_rand_int_range(random, 0, BYTES - bytes + 1);
        size_t each = turn % 2 ? 1U << g_rand_int_range(random, 0, 6) : 1 + (size_t)turn;
        if (g_rand_boolean(random)) {
            ASSERT_OK(kiln_copy(queue, real[to] + at, real[from] + turn % 2, bytes, NULL));
            memcpy(model[to] + at, model[from] + turn % 2, bytes);
            continue;
        }
        ASSERT_OK(kiln_fill(queue, real[to] + at, model[from], each, bytes / each, NULL));
        for (size_t i = 0; i < bytes / each; i++)
            memcpy(model[to] + at + (i * each), model[from], each);
    }
    for (size_t i = 0; i < KINDS; i++) {
        ASSERT_OK(kiln_copy(queue, seen, real[i], BYTES, NULL));
        ASSERT_OK(kiln_queue_wait(queue));
        ck_assert_msg(memcmp(seen, model[i], BYTES) == 0, "memory %zu differs", i);
        g_free(model[i]);
    }
}
END_TEST

START_TEST(small_copies_and_fills_stay_on_the_ring)
{
    kiln_queue *queue = queue_on("gfx908");
    char *device = device_memory(queue, 100), *host = shared_zeros(queue, 100);
    ASSERT_OK(kiln_fill(queue, device + 1, "ab", 2, 9, NULL));
    ASSERT_OK(kiln_copy(queue, host, device + 2, 17, NULL));
    ASSERT_OK(kiln_queue_wait(queue));
    ck_assert_str_eq(host, "babababababababab");
    ck_assert_uint_eq(calls_of("hsa_amd_memory_async_copy"), 0);
}
END_TEST

START_TEST(ordinary_source_is_read_when_the_copy_runs)
{
    kiln_queue *queue = queue_on("gfx908");
    uint32_t *device = device_memory(queue, sizeof *device), source = 1, result = 0;
    sem_t *gate = add_gate(queue, NULL);
    ASSERT_OK(kiln_copy(queue, device, &source, sizeof source, NULL));
    ASSERT_OK(kiln_copy(queue, &result, device, sizeof result, NULL));
    source = 2;
    sem_post(gate);
    ASSERT_OK(kiln_queue_wait(queue));
    ck_assert_uint_eq(result, 2);
}
END_TEST

/* With no host memory about, kernels keep to the card's own scope wherever they can. */
START_TEST(kernels_and_copies_see_each_others_writes)
{
    kiln_queue *queue = queue_on("gfx908");
    uint32_t *device = device_memory(queue, sizeof *device), value = 0;
    for (int round = 0; round < 3; round++) {
        ASSERT_OK(kiln_copy(queue, device, &value, sizeof value, NULL));
        ASSERT_OK(run(queue, "bump", device, LAUNCH(KILN_RANGE(1))));
        ASSERT_OK(run(queue, "bump", device, LAUNCH(KILN_RANGE(1))));
        ASSERT_OK(kiln_copy(queue, &value, device, sizeof value, NULL));
    }
    ASSERT_OK(kiln_queue_wait(queue));
    ck_assert_uint_eq(value, 6);
}
END_TEST

START_TEST(host_sees_a_kernels_writes_after_its_event)
{
    kiln_queue *queue = queue_on("gfx908");
    uint32_t *cell = shared_zeros(queue, sizeof *cell);
    kiln_event **done = event_slot();
    ASSERT_OK(run(queue, "bump", cell, LAUNCH(KILN_RANGE(1), .event = done)));
    ASSERT_OK(kiln_event_wait(*done));
    ck_assert_uint_eq(*cell, 1);
}
END_TEST

START_TEST(data_passes_between_two_cards)
{
    g_setenv("FAKE_GPU_PEERS", "0", TRUE);
    kiln_queue *first = queue_on("gfx908,gfx908"),
               *second = in_order_queue(selected(NULL, "hsa:1"));
    uint32_t *here = device_memory(first, 4), *there = device_memory(second, 4);
    uint32_t *result = shared_zeros(first, 4), start = 40;
    kiln_event **bumped = event_slot();
    ASSERT_OK(kiln_fill(first, here, &start, 4, 1, NULL));
    ASSERT_OK(run(first, "bump", here, LAUNCH(KILN_RANGE(1), .event = bumped)));
    ASSERT_OK(kiln_copy(second, there, here, 4, SUBMIT(.after = KILN_EVENTS(*bumped))));
    ASSERT_OK(run(second, "bump", there, LAUNCH(KILN_RANGE(1))));
    ASSERT_OK(kiln_copy(second, result, there, 4, NULL));
    ASSERT_OK(kiln_queue_wait(second));
    ck_assert_uint_eq(*result, 42);
}
END_TEST

TEST_SUITE(memory)
{
    tcase_add_test(tests, small_allocations_share_pages_but_not_bytes);
    tcase_add_test(tests, random_transfers_match_the_host);
    tcase_add_test(tests, small_copies_and_fills_stay_on_the_ring);
    tcase_add_test(tests, ordinary_source_is_read_when_the_copy_runs);
    tcase_add_test(tests, kernels_and_copies_see_each_others_writes);
    tcase_add_test(tests, host_sees_a_kernels_writes_after_its_event);
    tcase_add_test(tests, data_passes_between_two_cards);
}
