/* KILN_LOCAL_PARAM and KILN_CONSTANT. */
#include "tests/conformance/kernels/marks.h"
#include "tests/conformance/single_source.h"

enum { N = 96 };

static uint32_t *some_numbers(kiln_queue *queue)
{
    uint32_t *numbers = shared_zeros(queue, N * sizeof *numbers);
    for (size_t i = 0; i < N; i++)
        numbers[i] = 7 * i;
    return numbers;
}

static void assert_mirrored(const uint32_t *numbers, size_t group)
{
    for (size_t i = 0; i < N; i++) {
        size_t original = 7 * ((i / group * group) + group - 1 - (i % group));
        ck_assert_uint_eq(numbers[i], original + (original % 256 * 1000));
    }
}

START_TEST(local_memory_is_sized_by_the_launch)
{
    kiln_device *device = test_device(_i);
    kiln_queue *queue = in_order_queue(device);
    uint32_t *numbers = some_numbers(queue);
#define MIRROR(numbers, bytes, words)                                             \
    kiln_parallel_for(queue, mirror_groups(numbers, bytes, words), KILN_RANGE(N), \
                      .local = KILN_RANGE(48))
    ASSERT_OK(MIRROR(numbers, kiln_local(48), kiln_local(48 * sizeof *numbers)));
    ASSERT_OK(kiln_queue_wait(queue));
    assert_mirrored(numbers, 48);

    ASSERT_INVALID(MIRROR(numbers, kiln_local(1), numbers), "argument 2", "is local memory");
    ASSERT_INVALID(MIRROR(numbers, NULL, kiln_local(1)), "argument 1", "kiln_local");
    ASSERT_INVALID(MIRROR(kiln_local(4), kiln_local(1), kiln_local(4)), "KILN_LOCAL_PARAM");
    ASSERT_INVALID(MIRROR(numbers, (uint8_t *)kiln_local(64) + 1, kiln_local(4)), "an offset");
    ASSERT_INVALID(MIRROR(numbers, kiln_local(1), kiln_local(1 << 30)), "bytes of local memory");
}
END_TEST

/* The debug log has a line for each variant. */
static kiln_queue *watched_queue(int device)
{
    test_use_device(device);
    ASSERT_OK(kiln_context_set_default(
        new_context(KILN_DESC(kiln_context_desc, .log = gather_log, .log_level = KILN_LOG_DEBUG))));
    return in_order_queue(NULL);
}

static unsigned variants(void)
{
    return count_in(gathered_log(), "needs a variant");
}

static void check_mix(kiln_queue *queue, uint32_t count, int32_t offset, int padding)
{
    int64_t *out = shared_zeros(queue, N * sizeof *out);
    filter f = {{11, 22, 33, 44, 55}};
    source from;
    memset(&from, padding, sizeof from);
    from.shift = 3;
    from.cells = some_numbers(queue);
    from.bias = 1ULL << 40;
    RUN_KERNEL(queue, mix_constants(out, count, true, f, from, (pair){2, offset}), KILN_RANGE(N));
    for (int64_t i = 0; i < N; i++)
        ck_assert_int_eq(out[i], (56 * i) + (1LL << 40) + f.taps[i % count] - (2 * i) - offset);
}

START_TEST(constants_of_every_shape_give_the_same_results)
{
    kiln_queue *queue = watched_queue(_i);
    check_mix(queue, TAPS, -9, 0);
    check_mix(queue, TAPS, -9, 0xff);
    ck_assert_uint_eq(variants(), 1);
    check_mix(queue, 2, 4, 0);
    ck_assert_uint_eq(variants(), 2);
}
END_TEST

START_TEST(a_constant_that_keeps_changing_stops_being_compiled_in)
{
    kiln_queue *queue = watched_queue(0);
    for (int32_t offset = 0; offset < 40; offset++)
        check_mix(queue, TAPS, offset, 0);
    /* The last still knows the arguments that have not changed. */
    ck_assert_uint_eq(variants(), 13);
    ck_assert_uint_eq(count_in(gathered_log(), "with constants"), 13);
    for (int32_t offset = 0; offset < 40; offset++)
        check_mix(queue, (offset % TAPS) + 1, offset, 0);
    ck_assert_uint_eq(variants(), 14);
}
END_TEST

TEST_SUITE(marks)
{
    ADD_DEVICE_TEST(tests, local_memory_is_sized_by_the_launch);
    ADD_DEVICE_TEST(tests, constants_of_every_shape_give_the_same_results);
    tcase_add_test(tests, a_constant_that_keeps_changing_stops_being_compiled_in);
}
