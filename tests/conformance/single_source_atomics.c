#include "tests/conformance/kernels/atomics.h"
#include "tests/conformance/single_source.h"

#include <glib.h>

#define RUN(queue, call) \
    RUN_KERNEL(queue, call, KILN_RANGE(ATOMIC_ITEMS), .local = KILN_RANGE(ATOMIC_GROUP))

#define DEFINE_CHECK(T, t)                                                           \
    static void check_##t(const every_cell *cells)                                   \
    {                                                                                \
        T sum = 0, eighths = 0, least = 100, greatest = 0;                           \
        for (int i = 0; i < ATOMIC_ITEMS; i++) {                                     \
            sum += OFFER(T, i);                                                      \
            eighths += i % 8 ? 0 : OFFER(T, i);                                      \
            least = MIN(least, OFFER(T, i));                                         \
            greatest = MAX(greatest, OFFER(T, i));                                   \
        }                                                                            \
        ck_assert(cells->t.sum == sum && cells->t.difference == -sum);               \
        ck_assert(cells->t.least == least && cells->t.greatest == greatest);         \
        ck_assert(cells->t.handed_on + cells->t.last == sum);                        \
        ck_assert(cells->t.swapped_sum == eighths);                                  \
        ck_assert(cells->t.stored == OFFER(T, 1) && cells->t.loaded == OFFER(T, 1)); \
    }
KILN_EACH_NUMBER(DEFINE_CHECK)
#define START_HIGH(T, t) cells->t.least = 100;
#define CHECK(T, t) check_##t(cells);

START_TEST(every_atomic_works_on_every_type)
{
    kiln_queue *queue = in_order_queue(test_device(_i));
    every_cell *cells = shared_zeros(queue, sizeof *cells);
    KILN_EACH_NUMBER(START_HIGH)
    cells->cleared = UINT32_MAX;
    RUN(queue, update_every_cell(cells, KILN_ORDER_ACQUIRE));

    KILN_EACH_NUMBER(CHECK)
    uint32_t toggled = 0, maxima = 0;
    for (uint32_t i = 0; i < ATOMIC_ITEMS; i++) {
        toggled ^= i * i;
        maxima += (i + 1) % ATOMIC_GROUP ? 0 : i;
    }
    ck_assert_uint_eq(cells->cleared, 0xfff00000);
    ck_assert_int_eq(cells->set, 0xffffffffff);
    ck_assert_uint_eq(cells->toggled, toggled);
    ck_assert_float_eq(cells->sum_of_group_maxima, maxima);
}
END_TEST

START_TEST(c11s_atomics_and_fences_work)
{
    kiln_queue *queue = in_order_queue(test_device(_i));
    standard_cells *cells = shared_zeros(queue, sizeof *cells);
    int *array = shared_zeros(queue, ATOMIC_ITEMS * sizeof *array);
    cells->cursor = array;
    RUN(queue, use_stdatomic(cells));

    ck_assert_uint_eq(cells->sum >> 32, ATOMIC_ITEMS * (ATOMIC_ITEMS - 1) / 2);
    ck_assert_double_eq(cells->real, ATOMIC_ITEMS * 0.5);
    for (int i = 0; i < 4; i++) {
        ck_assert_int_eq(cells->bytes[i], ATOMIC_ITEMS / 4);
        ck_assert_int_eq(cells->halves[i % 2], -3 * ATOMIC_ITEMS / 2);
    }
    ck_assert_ptr_eq(cells->cursor, array + ATOMIC_ITEMS);
    ck_assert_int_eq(cells->winners, 1);
    ck_assert_int_eq(cells->total_of_parts,
                     (ATOMIC_GROUPS - 1) * ATOMIC_GROUPS * (2 * ATOMIC_GROUPS - 1) / 6);
}
END_TEST

TEST_SUITE(single_source_atomics)
{
    ADD_DEVICE_TEST(tests, every_atomic_works_on_every_type);
    ADD_DEVICE_TEST(tests, c11s_atomics_and_fences_work);
}
