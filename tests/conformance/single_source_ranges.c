#include "tests/conformance/kernels/ranges.h"
#include "tests/conformance/single_source.h"

#include <glib.h>

enum { GUARD_CELLS = 256 };

static size_t size_along(kiln_range range, unsigned dim)
{
    return dim < range.dims ? range.size[dim] : 1;
}

static size_t item_count(kiln_range range)
{
    return size_along(range, 0) * size_along(range, 1) * size_along(range, 2);
}

static size_t coordinate(kiln_range range, size_t item, unsigned dim)
{
    for (unsigned inner = 0; inner < dim; inner++)
        item /= size_along(range, inner);
    return item % size_along(range, dim);
}

static void check_visits(kiln_queue *queue, kiln_range range)
{
    size_t count = item_count(range);
    unsigned *cells = shared_zeros(queue, (count + GUARD_CELLS) * sizeof *cells);
    RUN_KERNEL(queue, visit(cells), range);
    for (size_t i = 0; i < count + GUARD_CELLS; i++) {
        size_t expected = i >= count ? 0
                                     : coordinate(range, i, 0) + 1000 * coordinate(range, i, 1) +
                                           1000000 * coordinate(range, i, 2) + 1;
        if (cells[i] != expected)
            ck_abort_msg("cell %zu of %zu x %zu x %zu is %u, not %zu", i, size_along(range, 0),
                         size_along(range, 1), size_along(range, 2), cells[i], expected);
    }
}

START_TEST(ragged_ranges_run_each_work_item_once)
{
    kiln_queue *queue = in_order_queue(test_device(_i));
    const kiln_range ranges[] = {KILN_RANGE(1),     KILN_RANGE(63),      KILN_RANGE(10007),
                                 KILN_RANGE(1, 67), KILN_RANGE(131, 17), KILN_RANGE(33, 5, 7)};
    for (size_t i = 0; i < G_N_ELEMENTS(ranges); i++)
        check_visits(queue, ranges[i]);
}
END_TEST

static bool is_right(position at, size_t id, size_t size, size_t local)
{
    return at.global_id == id && at.global_size == size && at.local_size == local &&
           at.local_id == id % local && at.group_id == id / local && at.group_count * local == size;
}

static void check_positions(kiln_queue *queue, kiln_range global, kiln_range local)
{
    position *all = shared_zeros(queue, item_count(global) * ASKED_DIMS * sizeof *all);
    unsigned *subgroup_size = shared_zeros(queue, sizeof *subgroup_size);
    RUN_KERNEL(queue, locate(all, subgroup_size), global, .local = local);

    for (size_t i = 0; i < item_count(global) * ASKED_DIMS; i++) {
        unsigned dim = i % ASKED_DIMS;
        size_t group = local.dims ? size_along(local, dim) : all[dim].local_size;
        if (!group || !is_right(all[i], coordinate(global, i / ASKED_DIMS, dim),
                                size_along(global, dim), group))
            ck_abort_msg("item %zu, dimension %u: global %zu/%zu, local %zu/%zu, group %zu/%zu",
                         i / ASKED_DIMS, dim, all[i].global_id, all[i].global_size, all[i].local_id,
                         all[i].local_size, all[i].group_id, all[i].group_count);
    }
    uint64_t promised;
    ASSERT_OK(kiln_device_property(kiln_queue_device(queue), KILN_DEVICE_SUBGROUP_SIZE, &promised));
    ck_assert_uint_eq(*subgroup_size, promised);
}

START_TEST(ids_and_sizes_describe_the_range)
{
    kiln_queue *queue = in_order_queue(test_device(_i));
    check_positions(queue, KILN_RANGE(111), KILN_RANGE(37));
    check_positions(queue, KILN_RANGE(10, 6, 4), KILN_RANGE(5, 3, 2));
    check_positions(queue, KILN_RANGE(1030, 3), (kiln_range){0});
}
END_TEST

START_TEST(a_recorded_call_runs_at_each_replay_and_not_before)
{
    enum { ITEMS = 64 };
    kiln_queue *queue = in_order_queue(test_device(_i));
    unsigned *first = shared_zeros(queue, ITEMS * sizeof *first);
    unsigned *second = shared_zeros(queue, ITEMS * sizeof *second);
    kiln_graph *graph = NULL;
    ASSERT_OK(kiln_graph_begin(queue));
    ASSERT_OK(kiln_parallel_for(queue, visit(first), KILN_RANGE(ITEMS)));
    ASSERT_OK(kiln_graph_bind(queue, NULL, 0, 0));
    ASSERT_OK(kiln_graph_end(queue, &graph));
    for (int replay = 0; replay < 3; replay++)
        ASSERT_OK(kiln_graph_replay(queue, graph, &KILN_ARG(second), replay % 2 == 0, NULL));
    kiln_graph_release(graph);
    ASSERT_OK(kiln_queue_wait(queue));
    for (unsigned i = 0; i < ITEMS; i++)
        ck_assert(first[i] == i + 1 && second[i] == 2 * (i + 1));
}
END_TEST

TEST_SUITE(single_source_ranges)
{
    ADD_DEVICE_TEST(tests, a_recorded_call_runs_at_each_replay_and_not_before);
    ADD_DEVICE_TEST(tests, ragged_ranges_run_each_work_item_once);
    ADD_DEVICE_TEST(tests, ids_and_sizes_describe_the_range);
}
