#include "tests/conformance/fixture.h"

#include <glib.h>
#include <math.h>
#include <string.h>

/* Several of a GPU's tiles; on a CPU, several runs. */
static size_t long_count(const kiln_device *device)
{
    return device_property(device, KILN_DEVICE_IS_GPU) ? 2 * 2048 + 77 : 40009;
}

static size_t bytes_of(kiln_number_type type)
{
    return type == KILN_INT32 || type == KILN_UINT32 || type == KILN_FLOAT ? 4 : 8;
}

static bool is_real(kiln_number_type type)
{
    return type == KILN_FLOAT || type == KILN_DOUBLE;
}

/* A long double holds a value of any of the types. */
static long double get(const void *array, size_t i, kiln_number_type type)
{
    switch (type) {
    case KILN_INT32:
        return ((const int32_t *)array)[i];
    case KILN_UINT32:
        return ((const uint32_t *)array)[i];
    case KILN_INT64:
        return ((const int64_t *)array)[i];
    case KILN_UINT64:
        return ((const uint64_t *)array)[i];
    case KILN_FLOAT:
        return ((const float *)array)[i];
    default:
        return ((const double *)array)[i];
    }
}

/* Integers use all their bits. Reals are small and whole, so that their sums are exact. */
static void *random_array(kiln_queue *queue, size_t count, kiln_number_type type)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(count + type);
    void *array = shared_zeros(queue, count * bytes_of(type));
    for (size_t i = 0; i < (is_real(type) ? count : count * bytes_of(type) / 4); i++)
        if (type == KILN_FLOAT)
            ((float *)array)[i] = (float)g_rand_int_range(random, -200, 200);
        else if (type == KILN_DOUBLE)
            ((double *)array)[i] = g_rand_int_range(random, INT32_MIN, INT32_MAX);
        else
            ((uint32_t *)array)[i] = g_rand_int(random);
    return array;
}

/* Combines array[i] into total, which has the same type. */
static void combine(uint64_t *total, const void *array, size_t i, kiln_number_type type,
                    kiln_op operation)
{
    uint64_t bits = 0;
    memcpy(&bits, (const char *)array + i * bytes_of(type), bytes_of(type));
    union {
        uint64_t bits;
        float f32;
        double f64;
    } old = {*total};
    long double a = get(type == KILN_FLOAT ? (void *)&old.f32 : &old, 0, type);
    long double b = get(array, i, type);
    if (operation == KILN_OP_MIN || operation == KILN_OP_MAX)
        old.bits = (operation == KILN_OP_MIN ? b < a : b > a) ? bits : old.bits;
    else if (type == KILN_FLOAT)
        old.f32 = (float)(a + b);
    else if (type == KILN_DOUBLE)
        old.f64 = (double)(a + b);
    else
        old.bits = operation == KILN_OP_ADD   ? old.bits + bits
                   : operation == KILN_OP_AND ? old.bits & bits
                   : operation == KILN_OP_OR  ? old.bits | bits
                                              : old.bits ^ bits;
    *total = 0;
    memcpy(total, &old, bytes_of(type));
}

static uint64_t combined(const void *array, size_t count, kiln_number_type type, kiln_op operation)
{
    uint64_t total = 0;
    memcpy(&total, array, bytes_of(type));
    for (size_t i = 1; i < count; i++)
        combine(&total, array, i, type, operation);
    return total;
}

/* Each pair is a kernel to compile. The CPU tries most, and every other device one. */
static bool is_tried(int device, kiln_number_type type, kiln_op operation)
{
    if (operation == KILN_OP_MUL || (is_real(type) && operation >= KILN_OP_AND))
        return false;
    if (device == 0)
        return operation == KILN_OP_ADD || (type + operation) % 2 == 0;
    return device % 2 ? type == KILN_INT64 && operation == KILN_OP_MAX
                      : type == KILN_FLOAT && operation == KILN_OP_ADD;
}

#define EACH_TRIED(type, operation)                                                      \
    for (kiln_number_type type = KILN_INT32; (type) <= KILN_DOUBLE; (type)++)            \
        for (kiln_op operation = KILN_OP_ADD; (operation) <= KILN_OP_XOR; (operation)++) \
            if (is_tried(_i, type, operation))

START_TEST(reduce_replaces_or_joins_the_old_value)
{
    kiln_queue *queue = in_order_queue(test_device(_i));
    size_t count = long_count(kiln_queue_device(queue));
    EACH_TRIED(type, operation)
    {
        const char *values = random_array(queue, count, type);
        uint64_t result = 0x5555, expected = combined(values, count, type, operation);
        ASSERT_OK(kiln_reduce(queue, &result, values, 3, type,
                              KILN_DESC(kiln_reduce_desc, .operation = operation)));
        ASSERT_OK(
            kiln_reduce(queue, &result, values + 3 * bytes_of(type), count - 3, type,
                        KILN_DESC(kiln_reduce_desc, .operation = operation, .accumulate = true)));
        ASSERT_OK(kiln_queue_wait(queue));
        ck_assert_msg(result == expected, "type %d, operation %d", type, operation);
    }
}
END_TEST

static void assert_scanned(const char *got, const void *from, size_t count, kiln_number_type type,
                           kiln_op operation)
{
    uint64_t total = combined(from, 1, type, operation);
    for (size_t i = 0; i < count; i++) {
        if (i > 0)
            combine(&total, from, i, type, operation);
        if (memcmp(got + i * bytes_of(type), &total, bytes_of(type)) != 0)
            ck_abort_msg("element %zu is wrong for type %d, operation %d", i, type, operation);
    }
}

START_TEST(scan_is_inclusive_or_exclusive_and_may_be_in_place)
{
    kiln_queue *queue = in_order_queue(test_device(_i));
    size_t count = long_count(kiln_queue_device(queue));
    EACH_TRIED(type, operation)
    {
        const char *from = random_array(queue, count, type);
        char *to = shared_zeros(queue, (count + 1) * bytes_of(type));
        char *same = random_array(queue, count, type), *rest = same + bytes_of(type);
        ASSERT_OK(kiln_scan(queue, to, from, count, type,
                            KILN_DESC(kiln_scan_desc, .operation = operation)));
        /* Starting from the first value, this gives the inclusive scan one place later. */
        ASSERT_OK(kiln_scan(
            queue, rest, rest, count - 1, type,
            KILN_DESC(kiln_scan_desc, .operation = operation, .exclusive = true, .initial = from)));
        ASSERT_OK(kiln_queue_wait(queue));
        assert_scanned(to, from, count, type, operation);
        assert_scanned(rest, from, count - 1, type, operation);
        ck_assert(get(to, count, type) == 0);
    }
}
END_TEST

START_TEST(scan_multiplies_too)
{
    kiln_queue *queue = in_order_queue(selected(NULL, "cpu"));
    long factorials[] = {1, 2, 3, 4, 5, 6};
    ASSERT_OK(kiln_scan(queue, factorials, factorials, 6, KILN_TYPE_OF(factorials),
                        KILN_DESC(kiln_scan_desc, .operation = KILN_OP_MUL, .exclusive = true)));
    ASSERT_OK(kiln_queue_wait(queue));
    ck_assert_mem_eq(factorials, ((long[]){1, 1, 2, 6, 24, 120}), sizeof factorials);
}
END_TEST

typedef struct {
    long double key;
    size_t index;
} entry;

static int compare_entries(const void *left, const void *right)
{
    const entry *a = left, *b = right;
    if (a->key != b->key)
        return a->key < b->key ? -1 : 1;
    return a->index < b->index ? -1 : 1;
}

static void check_sort(kiln_queue *queue, size_t count, kiln_number_type type, size_t value_bytes,
                       bool descending)
{
    size_t bytes = bytes_of(type);
    char *keys = random_array(queue, count, type);
    for (size_t i = 5; i < count; i += 5)
        memcpy(keys + i * bytes, keys + i / 7 * bytes, bytes);
    char *values = random_array(queue, count * value_bytes / 4 + 1, KILN_UINT32);
    g_autofree char *old_values = g_memdup2(values, count * value_bytes + 1);
    g_autofree entry *expected = g_new(entry, count);
    for (size_t i = 0; i < count; i++)
        expected[i] = (entry){get(keys, i, type) * (descending ? -1 : 1), i};
    qsort(expected, count, sizeof *expected, compare_entries);

    ASSERT_OK(kiln_sort(queue, keys, count, type,
                        KILN_DESC(kiln_sort_desc, .values = value_bytes ? values : NULL,
                                  .value_bytes = value_bytes, .descending = descending)));
    ASSERT_OK(kiln_queue_wait(queue));
    for (size_t i = 0; i < count; i++)
        if (get(keys, i, type) * (descending ? -1 : 1) != expected[i].key ||
            memcmp(values + i * value_bytes, old_values + expected[i].index * value_bytes,
                   value_bytes) != 0)
            ck_abort_msg("element %zu of %zu is wrong for type %d", i, count, type);
}

START_TEST(sort_is_stable_and_moves_the_values)
{
    kiln_queue *queue = in_order_queue(test_device(_i));
    size_t count = long_count(kiln_queue_device(queue));
    /* The devices take turns. On a CPU, long values make keys wait in trays. */
    if (_i % 2)
        check_sort(queue, count, KILN_INT32, 68, false);
    else
        check_sort(queue, count / 2 + 11, KILN_DOUBLE, 4, true);
}
END_TEST

START_TEST(sort_takes_every_type_length_and_size_of_value)
{
    kiln_queue *queue = in_order_queue(selected(NULL, "cpu"));
    static const size_t counts[] = {1, 2, 255, 16385}, sizes[] = {0, 3, 8, 12};
    for (kiln_number_type type = KILN_INT32; type <= KILN_DOUBLE; type++)
        for (size_t i = 0; i < G_N_ELEMENTS(counts); i++)
            check_sort(queue, counts[i], type, sizes[(i + type) % G_N_ELEMENTS(sizes)], i % 2);
}
END_TEST

/* With a long block and a long value, keys wait in trays. */
START_TEST(sort_moves_long_runs_in_batches)
{
    kiln_queue *queue = in_order_queue(selected(NULL, "cpu"));
    check_sort(queue, long_count(kiln_queue_device(queue)), KILN_FLOAT, 68, false);
}
END_TEST

START_TEST(reals_sort_in_total_order)
{
    const float sorted[] = {-NAN, -INFINITY, -1, -0x1p-149F, -0.0F, 0, 0x1p-149F, INFINITY, NAN};
    enum { COUNT = G_N_ELEMENTS(sorted) };
    float keys[COUNT];
    for (size_t i = 0; i < COUNT; i++)
        keys[i] = sorted[(i * 5 + 2) % COUNT];
    kiln_queue *queue = in_order_queue(selected(NULL, "cpu"));
    ASSERT_OK(kiln_sort(queue, keys, COUNT, KILN_TYPE_OF(keys), NULL));
    ASSERT_OK(kiln_queue_wait(queue));
    ck_assert_mem_eq(keys, sorted, sizeof sorted);
}
END_TEST

START_TEST(empty_arrays_give_the_identity_and_an_event)
{
    kiln_queue *queue = in_order_queue(test_device(_i));
    kiln_event **sorted = event_slot(), **scanned = event_slot();
    float least = 1, most[2] = {0};
    ASSERT_OK(kiln_sort(queue, NULL, 0, KILN_FLOAT, KILN_DESC(kiln_sort_desc, .event = sorted)));
    ASSERT_OK(
        kiln_scan(queue, NULL, NULL, 0, KILN_FLOAT, KILN_DESC(kiln_scan_desc, .event = scanned)));
    ASSERT_OK(kiln_reduce(queue, &least, NULL, 0, KILN_FLOAT,
                          KILN_DESC(kiln_reduce_desc, .operation = KILN_OP_MIN)));
    ASSERT_OK(kiln_reduce_reset(queue, most, 2, KILN_FLOAT, KILN_OP_MAX, NULL));
    ASSERT_OK(kiln_event_wait(*sorted));
    ASSERT_OK(kiln_event_wait(*scanned));
    ASSERT_OK(kiln_queue_wait(queue));
    ck_assert(least == INFINITY && most[0] == -INFINITY && most[1] == -INFINITY);
}
END_TEST

START_TEST(events_alone_order_the_algorithms)
{
    enum { COUNT = 50000 };
    kiln_queue *queue = out_of_order_queue(selected(NULL, "cpu"));
    uint32_t *numbers = shared_zeros(queue, COUNT * sizeof *numbers), most = 0;
    kiln_event **open = event_slot(), **sorted = event_slot(), **scanned = event_slot(),
               **reduced = event_slot();
    sem_t *gate = add_gate(queue, open);
    ASSERT_OK(kiln_sort(queue, numbers, COUNT, KILN_UINT32,
                        KILN_DESC(kiln_sort_desc, .after = KILN_EVENTS(*open), .event = sorted)));
    ASSERT_OK(
        kiln_scan(queue, numbers, numbers, COUNT, KILN_UINT32,
                  KILN_DESC(kiln_scan_desc, .after = KILN_EVENTS(*sorted), .event = scanned)));
    ASSERT_OK(kiln_reduce(queue, &most, numbers, COUNT, KILN_UINT32,
                          KILN_DESC(kiln_reduce_desc, .operation = KILN_OP_MAX,
                                    .after = KILN_EVENTS(*scanned), .event = reduced)));
    for (uint32_t i = 0; i < COUNT; i++)
        numbers[i] = COUNT - i;
    sem_post(gate);
    ASSERT_OK(kiln_event_wait(*reduced));
    ck_assert_uint_eq(most, COUNT / 2 * (COUNT + 1));
    ck_assert_uint_eq(numbers[99], 5050);
}
END_TEST

START_TEST(a_graph_can_replay_a_sort)
{
    kiln_queue *queue = in_order_queue(selected(NULL, "cpu"));
    int keys[3] = {0}, sum = 0;
    kiln_graph *graph = NULL;
    ASSERT_OK(kiln_graph_begin(queue));
    ASSERT_OK(kiln_sort(queue, keys, 3, KILN_INT32, NULL));
    ASSERT_OK(kiln_reduce(queue, &sum, keys, 2, KILN_INT32, NULL));
    ASSERT_OK(kiln_graph_end(queue, &graph));
    for (int turn = 1; turn <= 2; turn++) {
        memcpy(keys, (int[]){9, -turn, 5}, sizeof keys);
        ASSERT_OK(kiln_graph_replay(queue, graph, NULL, 0, NULL));
        ASSERT_OK(kiln_queue_wait(queue));
        ck_assert_int_eq(sum, 5 - turn);
    }
    kiln_graph_release(graph);
}
END_TEST

START_TEST(a_failed_dependency_leaves_the_keys_alone)
{
    kiln_queue *queue = out_of_order_queue(selected(NULL, "cpu"));
    int keys[] = {3, 1, 2};
    kiln_event **failed = event_slot(), **sorted = event_slot();
    ASSERT_OK(kiln_host_task(queue, failing_task, NULL, SUBMIT(.event = failed)));
    ASSERT_OK(kiln_sort(queue, keys, 3, KILN_INT32,
                        KILN_DESC(kiln_sort_desc, .after = KILN_EVENTS(*failed), .event = sorted)));
    ck_assert_int_eq(kiln_event_wait(*sorted), KILN_ERROR_DEPENDENCY);
    ck_assert_int_eq(kiln_queue_wait(queue), KILN_ERROR_KERNEL);
    ck_assert(keys[0] == 3 && keys[1] == 1 && keys[2] == 2);
}
END_TEST

static kiln_buffer *new_buffer(const void *initial, size_t bytes)
{
    kiln_buffer *buffer = NULL;
    ASSERT_OK(kiln_buffer_create(NULL, initial, bytes, NULL, &buffer));
    return buffer;
}

/* Releases the buffer. */
static const void *contents(kiln_buffer *buffer)
{
    void *copy = shared_zeros(in_order_queue(NULL), kiln_buffer_size(buffer));
    ASSERT_OK(kiln_buffer_read(buffer, 0, copy, kiln_buffer_size(buffer)));
    kiln_buffer_release(buffer);
    return copy;
}

/* The input comes late, from another device. The second turn is a replay. */
START_TEST(buffers_order_scans_and_reductions)
{
    kiln_queue *queue = out_of_order_queue(test_device(_i));
    kiln_queue *other = in_order_queue(second_device());
    kiln_number_type type = _i % 2 ? KILN_INT64 : KILN_FLOAT;
    kiln_op operation = _i % 2 ? KILN_OP_MAX : KILN_OP_ADD;
    size_t count = long_count(kiln_queue_device(queue)), bytes = count * bytes_of(type);
    const void *numbers = random_array(queue, count, type);
    uint64_t expected = combined(numbers, count, type, operation);
    for (int replays = 0; replays <= 1; replays++) {
        kiln_buffer *values = new_buffer(NULL, bytes), *total = new_buffer(NULL, bytes_of(type));
        sem_t *gate = add_gate(other, NULL);
        ASSERT_OK(kiln_copy_to_buffer(other, values, 0, numbers, bytes, NULL));
        if (replays)
            ASSERT_OK(kiln_graph_begin(queue));
        ASSERT_OK(kiln_buffer_reduce(queue, total, values, type,
                                     KILN_DESC(kiln_reduce_desc, .operation = operation)));
        ASSERT_OK(kiln_buffer_scan(queue, values, values, type,
                                   KILN_DESC(kiln_scan_desc, .operation = operation)));
        if (replays) {
            kiln_graph *graph = NULL;
            ASSERT_OK(kiln_graph_end(queue, &graph));
            ASSERT_OK(kiln_graph_replay(queue, graph, NULL, 0, NULL));
            kiln_graph_release(graph);
        }
        sem_post(gate);
        assert_scanned(contents(values), numbers, count, type, operation);
        ck_assert_mem_eq(contents(total), &expected, bytes_of(type));
    }
}
END_TEST

START_TEST(a_slice_of_a_buffer_can_be_sorted_with_its_values)
{
    kiln_queue *queue = out_of_order_queue(test_device(_i));
    enum { MOST_BYTES = 68 };
    size_t each = _i % 2 ? MOST_BYTES : 4;
    char tags[3 * MOST_BYTES] = {0};
    for (size_t i = 0; i < 3; i++)
        tags[i * each] = "abc"[i];
    kiln_number_type type = _i % 2 ? KILN_INT32 : KILN_DOUBLE;
    const void *numbers = _i % 2 ? (void *)(int[]){9, 7, -1, 3} : (double[]){9, 7, -1, 3};
    kiln_buffer *all = new_buffer(numbers, 4 * bytes_of(type)), *keys = NULL;
    kiln_buffer *values = new_buffer(tags, 3 * each);
    ASSERT_OK(kiln_buffer_slice(all, bytes_of(type), 3 * bytes_of(type), &keys));

    ASSERT_INVALID(
        kiln_buffer_sort(queue, all, values, type, KILN_DESC(kiln_sort_desc, .value_bytes = each)),
        "kiln_buffer_sort: values", "out of bounds");
    ASSERT_INVALID(kiln_buffer_sort(queue, keys, values, type, NULL), "value_bytes is 0");
    ASSERT_INVALID(kiln_buffer_sort(queue, values, NULL, KILN_INT64, NULL), "no multiple");
    ASSERT_INVALID(kiln_buffer_scan(queue, keys, all, type, NULL), "to: ", "out of bounds");
    ASSERT_INVALID(kiln_buffer_scan(queue, all, keys, type, NULL), "overlap");
    ASSERT_INVALID(kiln_buffer_reduce(queue, NULL, all, type, NULL), "result: the buffer is NULL");
    ASSERT_OK(kiln_buffer_sort(queue, keys, values, type,
                               KILN_DESC(kiln_sort_desc, .value_bytes = each)));
    kiln_buffer_release(keys);
    const void *sorted = contents(all);
    const char *moved = contents(values);
    for (size_t i = 0; i < 4; i++)
        ck_assert(get(sorted, i, type) == ((int[]){9, -1, 3, 7})[i]);
    for (size_t i = 0; i < 3; i++)
        ck_assert_int_eq(moved[i * each], "bca"[i]);
}
END_TEST

START_TEST(bad_arrays_are_refused_at_submission)
{
    kiln_queue *queue = in_order_queue(test_device(_i));
    float *reals = shared_zeros(queue, 10 * sizeof *reals), ordinary[4] = {0};
    ASSERT_INVALID(kiln_sort(queue, reals, 11, KILN_FLOAT, NULL), "kiln_sort: keys", "40 bytes");
    ASSERT_INVALID(kiln_sort(queue, reals, SIZE_MAX, KILN_FLOAT, NULL), "negative");
    ASSERT_INVALID(kiln_sort(queue, NULL, 1, KILN_FLOAT, NULL), "keys is NULL");
    ASSERT_INVALID(kiln_sort(queue, reals, 2, 0, NULL), "no kiln_number_type");
    ASSERT_INVALID(kiln_sort(queue, reals + 1, 2, KILN_DOUBLE, NULL), "not aligned");
    ASSERT_INVALID(
        kiln_sort(queue, reals, 2, KILN_FLOAT, KILN_DESC(kiln_sort_desc, .values = reals + 5)),
        "value_bytes is 0");
    ASSERT_INVALID(kiln_sort(queue, reals, 6, KILN_FLOAT,
                             KILN_DESC(kiln_sort_desc, .values = reals + 5, .value_bytes = 1)),
                   "keys and values overlap");
    ASSERT_INVALID(kiln_scan(queue, reals, reals + 1, 4, KILN_FLOAT, NULL), "to and from overlap");
    ASSERT_INVALID(kiln_reduce(queue, ordinary, reals, 4, KILN_FLOAT,
                               KILN_DESC(kiln_reduce_desc, .operation = KILN_OP_XOR)),
                   "for integers");
    ASSERT_INVALID(kiln_reduce(queue, NULL, reals, 4, KILN_FLOAT, NULL), "result is NULL");
    if (device_property(kiln_queue_device(queue), KILN_DEVICE_IS_GPU))
        ASSERT_INVALID(kiln_sort(queue, ordinary, 4, KILN_FLOAT, NULL), "host memory");
    ASSERT_OK(kiln_queue_wait(queue));
}
END_TEST

TEST_SUITE(algorithms)
{
    ADD_DEVICE_TEST(tests, reduce_replaces_or_joins_the_old_value);
    ADD_DEVICE_TEST(tests, scan_is_inclusive_or_exclusive_and_may_be_in_place);
    tcase_add_test(tests, scan_multiplies_too);
    ADD_DEVICE_TEST(tests, sort_is_stable_and_moves_the_values);
    tcase_add_test(tests, sort_takes_every_type_length_and_size_of_value);
    tcase_add_test(tests, sort_moves_long_runs_in_batches);
    tcase_add_test(tests, reals_sort_in_total_order);
    ADD_DEVICE_TEST(tests, empty_arrays_give_the_identity_and_an_event);
    tcase_add_test(tests, events_alone_order_the_algorithms);
    tcase_add_test(tests, a_graph_can_replay_a_sort);
    tcase_add_test(tests, a_failed_dependency_leaves_the_keys_alone);
    ADD_DEVICE_TEST(tests, buffers_order_scans_and_reductions);
    ADD_DEVICE_TEST(tests, a_slice_of_a_buffer_can_be_sorted_with_its_values);
    ADD_DEVICE_TEST(tests, bad_arrays_are_refused_at_submission);
}
