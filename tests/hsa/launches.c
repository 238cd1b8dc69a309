/* Rings, the packets on them, and how Kiln's queues share them. */
#include "tests/hsa/fixture.h"

#include <string.h>

/* What launch_step makes of a cell, from itself, after launches with the biases 0 to count - 1. */
static uint32_t after_steps(uint32_t count)
{
    uint32_t value = 0;
    for (uint32_t bias = 0; bias < count; bias++)
        value = (4 * value) + bias;
    return value;
}

/* Also loads the kernel, so that later launches go straight to a ring. */
static kiln_kernel *loaded_step(kiln_queue *queue)
{
    kiln_kernel *step = step_kernel(NULL);
    uint32_t *cell = shared_zeros(queue, sizeof *cell);
    ASSERT_OK(launch_step(queue, step, cell, cell, 0, LAUNCH(KILN_RANGE(1))));
    ASSERT_OK(kiln_queue_wait(queue));
    return step;
}

START_TEST(full_ring_does_not_hold_up_submission)
{
    enum { LAUNCHES = 1500 };
    kiln_queue *queue = queue_on("gfx908");
    kiln_kernel *step = loaded_step(queue);
    uint32_t *cells = shared_zeros(queue, (LAUNCHES + 1) * sizeof *cells);
    int *held = hold(queue, NULL);
    for (uint32_t i = 1; i <= LAUNCHES; i++)
        ASSERT_OK(launch_step(queue, step, cells + i, cells + i - 1, i, LAUNCH(KILN_RANGE(1))));
    let_go(held);
    ASSERT_OK(kiln_queue_wait(queue));
    for (uint32_t i = 1; i <= LAUNCHES; i++)
        ck_assert_uint_eq(cells[i], i * (i + 1) / 2);
    ck_assert_uint_lt(calls_of("hsa_amd_signal_create"), 200);
}
END_TEST

START_TEST(many_queues_share_few_rings)
{
    enum { QUEUES = 12, ROUNDS = 40 };
    g_setenv("FAKE_GPU_QUEUES", _i ? "1" : "128", TRUE);
    kiln_queue *queues[QUEUES] = {queue_on("gfx908")};
    kiln_kernel *step = loaded_step(queues[0]);
    uint32_t *cells = shared_zeros(queues[0], QUEUES * sizeof *cells);
    for (size_t i = 1; i < QUEUES; i++)
        queues[i] = in_order_queue(kiln_queue_device(queues[0]));
    for (uint32_t round = 0; round < ROUNDS; round++)
        for (size_t i = 0; i < QUEUES; i++)
            ASSERT_OK(
                launch_step(queues[i], step, cells + i, cells + i, round, LAUNCH(KILN_RANGE(1))));
    for (size_t i = 0; i < QUEUES; i++) {
        ASSERT_OK(kiln_queue_wait(queues[i]));
        ck_assert_uint_eq(cells[i], after_steps(ROUNDS));
    }
    ck_assert_uint_le(calls_of("hsa_queue_create"), 4);
}
END_TEST

START_TEST(busy_queue_does_not_hold_up_another)
{
    kiln_queue *queue = queue_on("gfx908");
    int *held = hold(queue, NULL);
    assert_queue_works(in_order_queue(kiln_queue_device(queue)));
    let_go(held);
    ASSERT_OK(kiln_queue_wait(queue));
}
END_TEST

/* With a backlog, what the second queue waits for is not yet on a ring. */
START_TEST(card_itself_waits_for_another_queue)
{
    const uint32_t launches = _i ? 300 : 1;
    kiln_queue *first = queue_on("gfx908"), *second = in_order_queue(kiln_queue_device(first));
    kiln_kernel *step = loaded_step(first);
    uint32_t *cell = shared_zeros(first, sizeof *cell);
    kiln_event **last = event_slot();
    int *held = hold(first, NULL);
    for (uint32_t i = 0; i < launches; i++)
        ASSERT_OK(launch_step(first, step, cell, cell, i,
                              LAUNCH(KILN_RANGE(1), .event = i + 1 == launches ? last : NULL)));
    uint64_t barriers = calls_of("barrier");
    ASSERT_OK(launch_step(second, step, cell, cell, launches,
                          LAUNCH(KILN_RANGE(1), .after = KILN_EVENTS(*last))));
    ck_assert_uint_eq(calls_of("barrier"), barriers + (launches == 1));
    assert_queue_works(in_order_queue(kiln_queue_device(first)));
    let_go(held);
    ASSERT_OK(kiln_queue_wait(second));
    ck_assert_uint_eq(*cell, after_steps(launches + 1));
}
END_TEST

START_TEST(range_past_the_grid_limit_runs_each_item_once)
{
    enum { WIDTH = 2, HEIGHT = 65535 + 7, ITEMS = WIDTH * HEIGHT };
    kiln_queue *queue = queue_on("gfx908");
    uint32_t *cells = shared_zeros(queue, (ITEMS + 1) * sizeof *cells);
    ASSERT_OK(run(queue, "number", cells,
                  LAUNCH(KILN_RANGE(WIDTH, HEIGHT), .local = KILN_RANGE(WIDTH, 1))));
    ASSERT_OK(kiln_queue_wait(queue));
    ck_assert_uint_eq(calls_of("kernel"), 2);
    uint32_t right = 0;
    while (right < ITEMS && cells[right] == right)
        right++;
    ck_assert_uint_eq(right, ITEMS);
    ck_assert_uint_eq(cells[ITEMS], 0);
}
END_TEST

START_TEST(range_of_more_grids_than_a_ring_holds_is_covered)
{
    const uint64_t items = (1ULL << 39) + 5;
    g_setenv("FAKE_GPU_SKIP_KERNELS", "1", TRUE);
    g_setenv("FAKE_GPU_TRACE", test_scratch_path("trace"), TRUE);
    kiln_queue *queue = queue_on("gfx908");
    ASSERT_OK(run(queue, "bump", NULL, LAUNCH(KILN_RANGE(items))));
    ASSERT_OK(kiln_queue_wait(queue));
    const char *start = "dispatch bump grid ";
    uint64_t covered = 0;
    for (const char *at = test_read_file(test_scratch_path("trace"), NULL);
         (at = strstr(at, start)); at++)
        covered += g_ascii_strtoull(at + strlen(start), NULL, 10);
    ck_assert_uint_eq(covered, (1ULL << 39) + 256);
}
END_TEST

START_TEST(private_arrays_get_scratch)
{
    enum { N = 130 };
    kiln_queue *queue = queue_on("gfx908");
    uint32_t *cells = shared_zeros(queue, N * sizeof *cells);
    for (uint32_t i = 0; i < N; i++)
        cells[i] = 3 * i;
    ASSERT_OK(run(queue, "shuffle", cells, LAUNCH(KILN_RANGE(N))));
    ASSERT_OK(kiln_queue_wait(queue));
    for (uint32_t i = 0; i < N; i++)
        ck_assert_uint_eq(cells[i], i + (9 * i * i));
}
END_TEST

START_TEST(barrier_holds_all_waves_of_a_group)
{
    enum { N = 512 };
    kiln_queue *queue = queue_on("gfx908");
    uint32_t *cells = shared_zeros(queue, N * sizeof *cells);
    for (uint32_t i = 0; i < N; i++)
        cells[i] = i;
    ASSERT_OK(run(queue, "reverse", cells, LAUNCH(KILN_RANGE(N), .local = KILN_RANGE(256))));
    ASSERT_OK(kiln_queue_wait(queue));
    for (uint32_t i = 0; i < N; i++)
        ck_assert_uint_eq(cells[i], i ^ 255);
}
END_TEST

/* After many local sizes, a kernel gets one variant for all the rest. */
START_TEST(general_variant_takes_a_large_group)
{
    enum { SIZES = 17, LARGE = 1024 };
    kiln_queue *queue = queue_on("gfx908");
    uint32_t *cells = shared_zeros(queue, LARGE * sizeof *cells);
    for (size_t size = 1; size <= SIZES; size++)
        ASSERT_OK(run(queue, "bump", cells, LAUNCH(KILN_RANGE(size), .local = KILN_RANGE(size))));
    ASSERT_OK(run(queue, "bump", cells, LAUNCH(KILN_RANGE(LARGE), .local = KILN_RANGE(LARGE))));
    ASSERT_OK(kiln_queue_wait(queue));
    for (uint32_t i = 0; i < LARGE; i++)
        ck_assert_uint_eq(cells[i], 1 + (i < SIZES ? SIZES - i : 0));
}
END_TEST

TEST_SUITE(launches)
{
    tcase_add_test(tests, full_ring_does_not_hold_up_submission);
    tcase_add_loop_test(tests, many_queues_share_few_rings, 0, 2);
    tcase_add_test(tests, busy_queue_does_not_hold_up_another);
    tcase_add_loop_test(tests, card_itself_waits_for_another_queue, 0, 2);
    tcase_add_test(tests, range_past_the_grid_limit_runs_each_item_once);
    tcase_add_test(tests, range_of_more_grids_than_a_ring_holds_is_covered);
    tcase_add_test(tests, private_arrays_get_scratch);
    tcase_add_test(tests, barrier_holds_all_waves_of_a_group);
    tcase_add_test(tests, general_variant_takes_a_large_group);
}
