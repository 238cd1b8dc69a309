#include "tests/conformance/kernels/groups.h"
#include "tests/conformance/single_source.h"

#include <glib.h>

static uint32_t number_at(size_t i)
{
    return (uint32_t)i * 2654435761U >> 12;
}

static uint32_t *new_numbers(kiln_queue *queue, size_t count)
{
    uint32_t *numbers = shared_zeros(queue, count * sizeof *numbers);
    for (size_t i = 0; i < count; i++)
        numbers[i] = number_at(i);
    return numbers;
}

static void check_scan(kiln_queue *queue, size_t group)
{
    size_t count = 5 * group;
    uint32_t *numbers = new_numbers(queue, count), once = 0, twice = 0;
    RUN_KERNEL(queue, scan_groups_twice(numbers), KILN_RANGE(count), .local = KILN_RANGE(group));
    for (size_t i = 0; i < count; i++) {
        if (i % group == 0)
            once = twice = 0;
        once += number_at(i);
        twice += once;
        if (numbers[i] != twice)
            ck_abort_msg("sum %zu, in groups of %zu, is %u, not %u", i, group, numbers[i], twice);
    }
}

START_TEST(a_helper_can_hold_local_memory_and_barriers)
{
    kiln_queue *queue = in_order_queue(test_device(_i));
    check_scan(queue, MAX_SCAN_GROUP);
    check_scan(queue, 21);
}
END_TEST

START_TEST(a_two_dimensional_group_shares_a_tile)
{
    enum { WIDTH = 5 * TILE, HEIGHT = 3 * TILE, COUNT = WIDTH * HEIGHT };
    kiln_queue *queue = in_order_queue(test_device(_i));
    float *from = shared_zeros(queue, COUNT * sizeof *from);
    float *to = shared_zeros(queue, COUNT * sizeof *to);
    for (int i = 0; i < COUNT; i++)
        from[i] = (float)i;
    RUN_KERNEL(queue, transpose(to, from), KILN_RANGE(WIDTH, HEIGHT),
               .local = KILN_RANGE(TILE, TILE));
    int wrong = 0;
    for (int i = 0; i < COUNT; i++)
        wrong += to[i % WIDTH * HEIGHT + i / WIDTH] != from[i];
    ck_assert_int_eq(wrong, 0);
}
END_TEST

START_TEST(atomic_add_loses_nothing_and_gives_the_old_value)
{
    enum { COUNT = 20004, SUM = COUNT / 2 * (COUNT - 1) };
    kiln_queue *queue = in_order_queue(test_device(_i));
    totals *sums = shared_zeros(queue, sizeof *sums);
    unsigned *tickets = shared_zeros(queue, COUNT * sizeof *tickets);
    RUN_KERNEL(queue, add_to_totals(sums, tickets), KILN_RANGE(COUNT));

    ck_assert_int_eq(sums->i, -SUM);
    ck_assert_uint_eq(sums->u, COUNT);
    ck_assert_int_eq(sums->l, -((long)SUM << 32));
    ck_assert_uint_eq(sums->ull, (unsigned long long)SUM << 32);
    ck_assert_float_eq(sums->f, COUNT * 1.5F);
    ck_assert_double_eq(sums->d, SUM / 2.0);

    g_autofree bool *taken = g_new0(bool, COUNT);
    for (int i = 0; i < COUNT; i++) {
        if (tickets[i] >= COUNT || taken[tickets[i]])
            ck_abort_msg("work-item %d was given the old value %u", i, tickets[i]);
        taken[tickets[i]] = true;
    }
}
END_TEST

START_TEST(atomic_add_works_on_local_memory)
{
    enum { GROUP = 96, COUNT = 40 * GROUP };
    kiln_queue *queue = in_order_queue(test_device(_i));
    uint32_t *numbers = new_numbers(queue, COUNT);
    unsigned *counts = shared_zeros(queue, BINS * sizeof *counts), expected[BINS] = {0};
    float *weights = shared_zeros(queue, BINS * sizeof *weights);
    RUN_KERNEL(queue, count_remainders(numbers, counts, weights), KILN_RANGE(COUNT),
               .local = KILN_RANGE(GROUP));
    for (int i = 0; i < COUNT; i++)
        expected[numbers[i] % BINS]++;
    for (int bin = 0; bin < BINS; bin++) {
        ck_assert_uint_eq(counts[bin], expected[bin]);
        ck_assert_float_eq(weights[bin], expected[bin] * 0.5F);
    }
}
END_TEST

TEST_SUITE(single_source_groups)
{
    ADD_DEVICE_TEST(tests, a_helper_can_hold_local_memory_and_barriers);
    ADD_DEVICE_TEST(tests, a_two_dimensional_group_shares_a_tile);
    ADD_DEVICE_TEST(tests, atomic_add_loses_nothing_and_gives_the_old_value);
    ADD_DEVICE_TEST(tests, atomic_add_works_on_local_memory);
}
