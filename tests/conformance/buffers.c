#include "tests/conformance/kernels/buffers.h"
#include "tests/conformance/random_buffers.h"
#include "tests/conformance/single_source.h"

#include <glib.h>
#include <pthread.h>

enum { N = 64, CELL = sizeof(uint32_t), BYTES = N * CELL };

/* Cell i holds i. */
static kiln_buffer *counting_buffer(void)
{
    uint32_t cells[N];
    for (size_t i = 0; i < N; i++)
        cells[i] = i;
    kiln_buffer *buffer = NULL;
    ASSERT_OK(kiln_buffer_create(NULL, cells, BYTES, KILN_DESC(kiln_buffer_desc, .name = "counts"),
                                 &buffer));
    return buffer;
}

static kiln_buffer *zero_buffer(void)
{
    kiln_buffer *buffer = NULL;
    ASSERT_OK(kiln_buffer_create(NULL, NULL, BYTES, NULL, &buffer));
    return buffer;
}

/* Cell i must hold factor * i + bias. Releases the buffer. */
static void assert_linear(kiln_buffer *buffer, uint32_t factor, uint32_t bias)
{
    uint32_t cells[N];
    size_t count = kiln_buffer_size(buffer) / CELL;
    ASSERT_OK(kiln_buffer_read(buffer, 0, cells, count * CELL));
    for (size_t i = 0; i < count; i++)
        ck_assert_uint_eq(cells[i], factor * i + bias);
    kiln_buffer_release(buffer);
}

static kiln_status step(kiln_queue *queue, kiln_buffer *to, kiln_buffer *from, uint32_t bias,
                        const kiln_launch_desc *desc)
{
    static kiln_kernel *kernel;
    kernel = kernel ? kernel : step_kernel(NULL);
    return kiln_launch(queue, kernel,
                       (kiln_arg[]){KILN_INOUT_ARG(to), KILN_IN_ARG(from), KILN_ARG(bias)}, 3,
                       desc ? desc : LAUNCH(KILN_RANGE(kiln_buffer_size(to) / CELL)));
}

START_TEST(accessors_can_be_offset_cast_repeated_and_put_in_structs)
{
    enum { ITEMS = 10, FIRST = 20 };
    kiln_queue *queue = in_order_queue(test_device(_i));
    kiln_buffer *from = counting_buffer(), *to = counting_buffer();
    ASSERT_OK(kiln_parallel_for(
        queue,
        gather(kiln_out_range(to, (size_t)FIRST * CELL, (size_t)ITEMS * CELL),
               (const uint8_t *)kiln_in(from) + 4, (scaled){(const uint32_t *)kiln_in(to) + 1, 100},
               (strided){3, 2, kiln_in_range(from, (size_t)8 * CELL, BYTES / 2)}),
        KILN_RANGE(ITEMS)));
    kiln_buffer_release(from);

    uint32_t cells[N];
    ASSERT_OK(kiln_buffer_read(to, 0, cells, BYTES));
    for (size_t cell = 0; cell < N; cell++) {
        size_t i = cell - FIRST, byte = i % CELL ? 0 : 1 + (i / CELL);
        ck_assert_uint_eq(cells[cell], i < ITEMS ? byte + (100 * (i + 1)) + 10 + (3 * i) : cell);
    }
    kiln_buffer_release(to);
}
END_TEST

START_TEST(only_conflicting_commands_wait_for_each_other)
{
    kiln_device *device = test_device(_i);
    kiln_queue *held = in_order_queue(device), *other = in_order_queue(device);
    kiln_buffer *source = counting_buffer(), *target = zero_buffer(), *halves[2];
    for (size_t i = 0; i < 2; i++)
        ASSERT_OK(kiln_buffer_slice(target, i * BYTES / 2, BYTES / 2, &halves[i]));
    kiln_buffer_release(target);

    sem_t *gate = add_gate(held, NULL);
    ASSERT_OK(step(held, halves[0], source, 1, NULL));
    ASSERT_OK(step(other, halves[1], source, 2, NULL));
    ASSERT_OK(kiln_queue_wait(other));
    assert_linear(halves[1], 1, 2);

    ASSERT_OK(step(other, source, source, 0, NULL));
    sem_post(gate);
    assert_linear(source, 4, 0);
    assert_linear(halves[0], 1, 1);
}
END_TEST

START_TEST(failure_spreads_by_buffer_until_the_queue_is_waited_for)
{
    kiln_device *device = test_device(_i);
    kiln_queue *first = in_order_queue(device), *second = out_of_order_queue(device);
    kiln_buffer *a = counting_buffer(), *b = counting_buffer(), *c = zero_buffer();
    ASSERT_OK(kiln_host_task(first, failing_task, NULL, NULL));
    ASSERT_OK(step(first, a, a, 1, NULL));
    ASSERT_OK(step(second, b, a, 1, NULL));
    ASSERT_OK(step(second, c, c, 7, NULL));
    uint32_t cell = 99;
    ASSERT_FAILS(kiln_buffer_read(b, 0, &cell, CELL), KILN_ERROR_DEPENDENCY, "buffer 'counts'",
                 "a host task returned KILN_ERROR_KERNEL");
    ck_assert_uint_eq(cell, 99);
    assert_linear(c, 0, 7);

    ck_assert_int_eq(kiln_queue_wait(first), KILN_ERROR_KERNEL);
    ck_assert_int_eq(kiln_queue_wait(second), KILN_ERROR_DEPENDENCY);
    ASSERT_OK(step(second, b, a, 1, NULL));
    assert_linear(a, 1, 0);
    assert_linear(b, 4, 1);
}
END_TEST

START_TEST(a_mapping_holds_back_what_conflicts_with_it)
{
    kiln_queue *queue = in_order_queue(test_device(_i));
    kiln_buffer *a = counting_buffer(), *b = zero_buffer();
    ASSERT_OK(step(queue, a, a, 0, NULL));
    void *address = NULL;
    ASSERT_OK(kiln_buffer_map(a, 0, BYTES, KILN_ACCESS_INOUT, &address));
    ASSERT_OK(step(queue, b, a, 0, NULL));
    uint32_t cell;
    ASSERT_INVALID(kiln_queue_wait(queue), "never end", "has buffer 'counts' mapped");
    ASSERT_INVALID(kiln_buffer_read(b, 0, &cell, CELL), "kiln_buffer_unmap");
    for (size_t i = 0; i < N; i++)
        ((uint32_t *)address)[i] += 5;
    ASSERT_OK(kiln_buffer_unmap(a, address));
    ASSERT_INVALID(kiln_buffer_unmap(a, address), "unmapped already");

    ASSERT_OK(kiln_buffer_map(a, 0, BYTES, KILN_ACCESS_IN, &address));
    ASSERT_OK(step(queue, a, b, 0, NULL));
    kiln_buffer_release(a);
    ASSERT_OK(kiln_queue_wait(queue));
    assert_linear(b, 4, 5);
}
END_TEST

START_TEST(a_wait_for_a_marker_behind_ones_own_mapping_is_refused)
{
    kiln_queue *queue = out_of_order_queue(test_device(_i));
    kiln_buffer *buffer = zero_buffer();
    kiln_event **marked = event_slot();
    void *address = NULL;
    ASSERT_OK(kiln_buffer_map(buffer, 0, BYTES, KILN_ACCESS_IN, &address));
    ASSERT_OK(kiln_buffer_fill(queue, buffer, 0, &(uint32_t){7}, CELL, N, NULL));
    ASSERT_OK(kiln_queue_marker(queue, SUBMIT(.event = marked)));
    ASSERT_OK(kiln_free(queue, kiln_malloc_device(queue, 1)));
    ASSERT_INVALID(kiln_event_wait(*marked), "never end");
    ASSERT_INVALID(kiln_queue_wait(queue), "never end");
    ASSERT_OK(kiln_buffer_unmap(buffer, address));
    assert_linear(buffer, 0, 7);
}
END_TEST

START_TEST(wrapped_memory_is_the_applications_again_after_a_write_back)
{
    test_use_device(_i);
    kiln_context *context = new_context(KILN_DESC(kiln_context_desc, .log = gather_log));
    ASSERT_OK(kiln_context_set_default(context));
    kiln_queue *queue = in_order_queue(NULL);
    uint32_t cells[N] = {1, 2};
    kiln_buffer *buffer = NULL;
    ASSERT_OK(kiln_buffer_wrap(NULL, cells, BYTES, NULL, &buffer));
    for (uint32_t round = 1; round <= 2; round++) {
        cells[0] = round;
        ASSERT_OK(step(queue, buffer, buffer, 1, NULL));
        ASSERT_OK(kiln_buffer_write_back(buffer));
        ck_assert_uint_eq(cells[0], (4 * round) + 1);
    }
    ck_assert_uint_eq(cells[1], 37);

    ASSERT_OK(step(queue, buffer, buffer, 1, NULL));
    ASSERT_OK(kiln_queue_wait(queue));
    kiln_buffer_release(buffer);
    bool in_place = g_str_equal(device_text(kiln_queue_device(queue), KILN_DEVICE_DRIVER), "cpu");
    ck_assert_uint_eq(cells[1], in_place ? 149 : 37);
    ck_assert_uint_eq(count_in(gathered_log(), "call kiln_buffer_write_back"), !in_place);
}
END_TEST

START_TEST(mistakes_are_explained_and_leave_the_data_intact)
{
    kiln_device *device = test_device(_i);
    kiln_queue *queue = in_order_queue(device);
    kiln_buffer *a = counting_buffer(), *slice = NULL, *foreign = NULL;
    ASSERT_OK(kiln_buffer_create(new_context(NULL), NULL, BYTES, NULL, &foreign));
#define GATHER(to, bytes, range) \
    kiln_parallel_for(queue, gather(to, bytes, (scaled){0}, (strided){0}), range)
    ASSERT_INVALID(GATHER(kiln_out(a), kiln_in_range(a, 250, 8), KILN_RANGE(1)),
                   "kiln_in_range: 8 bytes at offset 250 are out of bounds",
                   "buffer 'counts' has 256 bytes");
    ASSERT_INVALID(GATHER(kiln_out_range(a, 8, SIZE_MAX), NULL, KILN_RANGE(1)), "out of bounds");
    ASSERT_INVALID(GATHER(kiln_out(a), kiln_in(NULL), KILN_RANGE(1)),
                   "kiln_in: the buffer is NULL");
    ASSERT_INVALID(GATHER(kiln_out(a), kiln_in(foreign), KILN_RANGE(1)), "another context");
    ASSERT_INVALID(kiln_parallel_for(queue, kiln_out(a), KILN_RANGE(1)), "called no kernel");

    uint32_t *stray = kiln_out(a);
    ck_assert_ptr_null(stray);
    ASSERT_CONTAINS(kiln_error_message(), "kiln_out was called outside a launch");
    ASSERT_INVALID(GATHER(stray, kiln_in(a), KILN_RANGE(1)), "argument 0", "outside a launch");
    ASSERT_OK(GATHER(kiln_out(a), kiln_in(a), KILN_RANGE(0)));

    uint32_t cells[2] = {0};
    void *address = NULL;
    ASSERT_INVALID(kiln_buffer_slice(a, BYTES + 1, 0, &slice), "out of bounds");
    ASSERT_OK(kiln_buffer_slice(a, 16, CELL, &slice));
    ASSERT_INVALID(kiln_buffer_write(slice, 0, cells, sizeof cells), "this slice of", "4 bytes");
    ASSERT_INVALID(kiln_buffer_read(a, SIZE_MAX, cells, 2), "out of bounds");
    ASSERT_INVALID(kiln_buffer_write(a, 0, NULL, CELL), "NULL");
    ASSERT_INVALID(kiln_buffer_map(a, 0, CELL, 0, &address), "not a kiln_access_mode");
    ASSERT_INVALID(kiln_buffer_write_back(a), "wraps no memory");
    ASSERT_INVALID(kiln_buffer_fill(queue, a, 0, cells, CELL, N + 1, NULL), "out of bounds");
    ASSERT_INVALID(kiln_buffer_fill(queue, a, 0, NULL, CELL, N, NULL), "pattern is NULL");
    ASSERT_INVALID(kiln_buffer_copy(queue, a, 0, a, CELL, sizeof cells, NULL), "overlap");
    ASSERT_INVALID(kiln_copy_to_buffer(queue, a, 0, NULL, CELL, NULL), "NULL");
    kiln_arg accessors[] = {KILN_OUT_ARG(a), KILN_IN_ARG(a), KILN_IN_ARG(a)};
    ASSERT_INVALID(kiln_launch(queue, step_kernel(NULL), accessors, 3, LAUNCH(KILN_RANGE(1))),
                   "argument 2", "not a pointer");
    kiln_buffer_release(foreign);
    assert_linear(slice, 0, 4);
    assert_linear(a, 1, 0);
}
END_TEST

START_TEST(many_small_ranges_and_many_readers_keep_their_order)
{
    enum { READERS = 300 };
    kiln_queue *queue = out_of_order_queue(test_device(_i));
    kiln_buffer *buffer = zero_buffer();
    kiln_event **opened = event_slot();
    sem_t *gate = add_gate(queue, opened);
    for (uint32_t i = 0; i < N; i++) {
        uint32_t cell = i * 27 % N;
        ASSERT_OK(kiln_buffer_fill(queue, buffer, (size_t)cell * CELL, &cell, CELL, 1,
                                   SUBMIT(.after = KILN_EVENTS(*opened))));
    }
    static uint32_t seen[READERS][2];
    for (size_t i = 0; i < READERS; i++)
        ASSERT_OK(
            kiln_copy_from_buffer(queue, seen[i], buffer, i % 7 * CELL, sizeof seen[i], NULL));
    ASSERT_OK(step(queue, buffer, buffer, 1, NULL));
    sem_post(gate);
    assert_linear(buffer, 4, 1);
    ASSERT_OK(kiln_queue_wait(queue));
    for (size_t i = 0; i < READERS; i++)
        ck_assert(seen[i][0] == i % 7 && seen[i][1] == (i % 7) + 1);
}
END_TEST

static kiln_status double_cells(void *const *addresses, void *unused)
{
    (void)unused;
    for (size_t i = 0; i < N; i++)
        ((uint32_t *)addresses[0])[i] *= 2;
    return KILN_OK;
}

START_TEST(a_graph_derives_its_order_at_each_replay)
{
    kiln_queue *queue = out_of_order_queue(test_device(_i));
    kiln_buffer *source = counting_buffer(), *sum = zero_buffer();
    kiln_buffer *recorded = zero_buffer(), *other = zero_buffer();
    kiln_graph *graph = NULL;
    ASSERT_OK(kiln_graph_begin(queue));
    ASSERT_OK(kiln_buffer_fill(queue, sum, 0, &(uint32_t){1}, CELL, N, NULL));
    ASSERT_OK(step(queue, sum, source, 0, NULL));
    ASSERT_OK(kiln_buffer_task(queue, double_cells, NULL, &KILN_INOUT_ARG(sum), 1, NULL));
    ASSERT_OK(step(queue, recorded, sum, 0, NULL));
    ASSERT_OK(kiln_graph_bind(queue, NULL, 0, 0));
    ASSERT_OK(kiln_graph_end(queue, &graph));
    kiln_buffer_retain(sum);
    assert_linear(sum, 0, 0);
    kiln_buffer_release(sum);

    ASSERT_OK(kiln_graph_replay(queue, graph, NULL, 0, NULL));
    ASSERT_OK(step(in_order_queue(selected(NULL, "cpu")), source, source, 0, NULL));
    ASSERT_OK(kiln_graph_replay(queue, graph, &KILN_INOUT_ARG(other), 1, NULL));
    ASSERT_INVALID(kiln_graph_replay(queue, graph, &KILN_INOUT_ARG(NULL), 1, NULL), "is NULL");
    kiln_graph_release(graph);
    kiln_buffer_release(source);
    assert_linear(other, 8, 6);
    assert_linear(recorded, 2, 6);
}
END_TEST

START_TEST(a_chain_of_recorded_launches_keeps_its_place_among_other_queues)
{
    kiln_device *device = test_device(_i);
    kiln_queue *queue = in_order_queue(device), *other = in_order_queue(device);
    kiln_buffer *a = counting_buffer(), *b = zero_buffer();
    kiln_graph *graph = NULL;
    ASSERT_OK(kiln_graph_begin(queue));
    ASSERT_OK(step(queue, b, a, 0, NULL));
    ASSERT_OK(step(queue, a, b, 0, NULL));
    ASSERT_OK(kiln_graph_end(queue, &graph));
    sem_t *gate = add_gate(other, NULL);
    ASSERT_OK(step(other, a, a, 1, NULL));
    ASSERT_OK(kiln_graph_replay(queue, graph, NULL, 0, NULL));
    kiln_graph_release(graph);
    sem_post(gate);
    assert_linear(a, 16, 4);
    assert_linear(b, 4, 1);
}
END_TEST

static void *count_up(void *data)
{
    kiln_buffer **buffers = (kiln_buffer **)data;
    kiln_queue *queue = in_order_queue(NULL);
    for (int round = 0; round < 10; round++) {
        void *address = NULL;
        uint32_t cell;
        if (kiln_buffer_copy(queue, buffers[1], 0, buffers[0], 0, BYTES, NULL) != KILN_OK ||
            kiln_buffer_read(buffers[1], 0, &cell, CELL) != KILN_OK ||
            kiln_buffer_map(buffers[0], 0, BYTES, KILN_ACCESS_INOUT, &address) != KILN_OK)
            break;
        for (size_t i = 0; i < N; i++)
            ((uint32_t *)address)[i]++;
        kiln_buffer_unmap(buffers[0], address);
    }
    return NULL;
}

START_TEST(threads_share_buffers)
{
    test_device(_i);
    kiln_buffer *buffers[] = {counting_buffer(), zero_buffer()};
    pthread_t threads[3];
    for (size_t i = 0; i < G_N_ELEMENTS(threads); i++)
        ck_assert_int_eq(pthread_create(&threads[i], NULL, count_up, (void *)buffers), 0);
    for (size_t i = 0; i < G_N_ELEMENTS(threads); i++)
        pthread_join(threads[i], NULL);
    assert_linear(buffers[0], 1, 30);
    kiln_buffer_release(buffers[1]);
}
END_TEST

START_TEST(random_commands_on_buffers_match_serial_execution)
{
    g_setenv("KILN_THREADS", "3", TRUE);
    kiln_device *device = test_device(_i);
    assert_random_buffer_commands_are_serial((kiln_device *[]){device, second_device()}, 2, 9);
}
END_TEST

TEST_SUITE(buffers)
{
    ADD_DEVICE_TEST(tests, accessors_can_be_offset_cast_repeated_and_put_in_structs);
    ADD_DEVICE_TEST(tests, only_conflicting_commands_wait_for_each_other);
    ADD_DEVICE_TEST(tests, failure_spreads_by_buffer_until_the_queue_is_waited_for);
    ADD_DEVICE_TEST(tests, a_mapping_holds_back_what_conflicts_with_it);
    ADD_DEVICE_TEST(tests, a_wait_for_a_marker_behind_ones_own_mapping_is_refused);
    ADD_DEVICE_TEST(tests, wrapped_memory_is_the_applications_again_after_a_write_back);
    ADD_DEVICE_TEST(tests, mistakes_are_explained_and_leave_the_data_intact);
    ADD_DEVICE_TEST(tests, many_small_ranges_and_many_readers_keep_their_order);
    ADD_DEVICE_TEST(tests, a_graph_derives_its_order_at_each_replay);
    ADD_DEVICE_TEST(tests, a_chain_of_recorded_launches_keeps_its_place_among_other_queues);
    ADD_DEVICE_TEST(tests, threads_share_buffers);
    ADD_DEVICE_TEST(tests, random_commands_on_buffers_match_serial_execution);
}
