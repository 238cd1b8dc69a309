#include "tests/conformance/fixture.h"

#include <glib.h>

static void *(*const allocators[])(kiln_queue *, size_t) = {kiln_malloc_device, kiln_malloc_host,
                                                            kiln_malloc_shared};

static uint8_t *random_bytes(size_t count)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(count);
    uint8_t *bytes = g_malloc(count);
    for (size_t i = 0; i < count; i++)
        bytes[i] = g_rand_int(random);
    return bytes;
}

START_TEST(copies_carry_every_byte_through_each_kind_of_memory)
{
    kiln_queue *queue = in_order_queue(test_device(_i));
    static const size_t sizes[] = {1, 129, 20001, (2 << 20) + 77};
    for (size_t s = 0; s < G_N_ELEMENTS(sizes); s++) {
        size_t bytes = sizes[s];
        g_autofree uint8_t *original = random_bytes(bytes), *result = g_malloc0(bytes + 1);
        const uint8_t *from = original;
        uint8_t *stops[4];
        for (size_t i = 0; i < G_N_ELEMENTS(stops); i++) {
            stops[i] = allocators[i ? i - 1 : 0](queue, bytes + i);
            ck_assert_msg(stops[i], "%s", kiln_error_message());
            ck_assert_uint_eq((uintptr_t)stops[i] % 128, 0);
            ASSERT_OK(kiln_copy(queue, stops[i] + i, from, bytes, NULL));
            from = stops[i] + i;
        }
        ASSERT_OK(kiln_copy(queue, result, from, bytes, NULL));
        for (size_t i = 0; i < G_N_ELEMENTS(stops); i++)
            ASSERT_OK(kiln_free(queue, stops[i]));
        ASSERT_OK(kiln_queue_wait(queue));
        ck_assert(memcmp(result, original, bytes) == 0);
        ck_assert_uint_eq(result[bytes], 0);
    }
}
END_TEST

START_TEST(fills_repeat_a_pattern_of_any_size_and_stop_at_the_end)
{
    kiln_queue *queue = in_order_queue(test_device(_i));
    static const struct {
        size_t pattern, count, offset;
    } fills[] = {{1, 300001, 1}, {2, 5, 2},    {3, 100003, 0}, {4, 70001, 1},
                 {8, 1, 8},      {24, 999, 8}, {256, 3, 0},    {200001, 3, 5}};
    for (size_t f = 0; f < G_N_ELEMENTS(fills); f++) {
        size_t size = fills[f].pattern, offset = fills[f].offset;
        size_t end = offset + size * fills[f].count;
        g_autofree uint8_t *pattern = random_bytes(size), *result = g_malloc(end + 1);
        uint8_t *memory = kiln_malloc_device(queue, end + 1);
        ASSERT_OK(kiln_fill(queue, memory, "?", 1, end + 1, NULL));
        ASSERT_OK(kiln_fill(queue, memory + offset, pattern, size, fills[f].count, NULL));
        ASSERT_OK(kiln_copy(queue, result, memory, end + 1, NULL));
        ASSERT_OK(kiln_free(queue, memory));
        ASSERT_OK(kiln_queue_wait(queue));
        for (size_t i = 0; i <= end; i++)
            if (result[i] != (i < offset || i == end ? '?' : pattern[(i - offset) % size]))
                ck_abort_msg("byte %zu is wrong with a pattern of %zu", i, size);
    }
}
END_TEST

START_TEST(any_queue_moves_any_memory_of_the_context)
{
    enum { BYTES = (4 << 20) + 5 };
    kiln_queue *own = in_order_queue(test_device(_i)), *cpu = in_order_queue(second_device());
    g_autofree uint8_t *original = random_bytes(BYTES), *between = g_malloc(BYTES);
    g_autofree uint8_t *result = g_malloc(BYTES);
    uint8_t *on_own = kiln_malloc_device(own, BYTES), *on_cpu = kiln_malloc_device(cpu, BYTES);
    kiln_event **moved = event_slot();

    ASSERT_OK(kiln_copy(cpu, on_own, original, BYTES, NULL));
    ASSERT_OK(kiln_fill(cpu, on_own, "ab", 2, 2, NULL));
    ASSERT_OK(kiln_copy(cpu, on_cpu, on_own, BYTES, SUBMIT(.event = moved)));
    ASSERT_OK(kiln_copy(own, between, on_cpu, BYTES, SUBMIT(.after = KILN_EVENTS(*moved))));
    ASSERT_OK(kiln_fill(own, between + 4, "c", 1, 1, NULL));
    ASSERT_OK(kiln_copy(own, result, between, BYTES, NULL));
    ASSERT_OK(kiln_queue_wait(own));
    ck_assert_mem_eq(result, "ababc", 5);
    ck_assert(memcmp(result + 5, original + 5, BYTES - 5) == 0);
}
END_TEST

START_TEST(kernels_follow_interior_and_stored_pointers)
{
    kiln_queue *queue = in_order_queue(test_device(_i));
    kiln_kernel *kernel = new_kernel(NULL, KILN_LANGUAGE_IR,
                                     "define void @poke(ptr %holder) \"kiln-kernel\" {\n"
                                     "  %target = load ptr, ptr %holder\n"
                                     "  store i32 42, ptr %target\n"
                                     "  ret void\n"
                                     "}\n",
                                     "poke");
    int32_t *numbers = kiln_malloc_device(queue, 4 * sizeof *numbers), result = 0;
    int32_t **holder = (int32_t **)shared_zeros(queue, 2 * sizeof *holder) + 1;
    *holder = numbers + 3;
    ASSERT_OK(kiln_launch(queue, kernel, &KILN_ARG(holder), 1, LAUNCH(KILN_RANGE(1))));
    ASSERT_OK(kiln_copy(queue, &result, numbers + 3, sizeof result, NULL));
    ASSERT_OK(kiln_queue_wait(queue));
    ck_assert_int_eq(result, 42);
}
END_TEST

START_TEST(the_host_and_kernels_take_turns_with_shared_memory)
{
    enum { N = 100 };
    kiln_queue *queue = in_order_queue(test_device(_i));
    kiln_kernel *step = step_kernel(NULL);
    uint32_t *cells = kiln_malloc_shared(queue, N * sizeof *cells);
    ck_assert_msg(cells, "%s", kiln_error_message());
    for (uint32_t turn = 0; turn < 2; turn++) {
        for (uint32_t i = 0; i < N; i++)
            cells[i] = i + turn;
        ASSERT_OK(launch_step(queue, step, cells, cells, 5, LAUNCH(KILN_RANGE(N))));
        ASSERT_OK(kiln_queue_wait(queue));
        for (uint32_t i = 0; i < N; i++)
            ck_assert_uint_eq(cells[i], 4 * (i + turn) + 5);
    }
    ASSERT_OK(kiln_free(queue, cells));
}
END_TEST

START_TEST(bad_allocations_and_transfers_are_refused)
{
    kiln_queue *queue = in_order_queue(test_device(_i));
    for (size_t i = 0; i < G_N_ELEMENTS(allocators); i++) {
        void *empty = allocators[i](queue, 0);
        ck_assert_ptr_nonnull(empty);
        ASSERT_OK(kiln_free(queue, empty));
        ck_assert_ptr_null(allocators[i](queue, SIZE_MAX));
        ASSERT_CONTAINS(kiln_error_message(), "18446744073709551615 bytes");
        ck_assert_ptr_null(allocators[i](queue, (size_t)1 << 56));
        ck_assert_ptr_null(allocators[i](NULL, 1));
        ASSERT_CONTAINS(kiln_error_message(), "queue is NULL");
    }

    char host[200] = "", *memory = kiln_malloc_device(queue, 100);
    ASSERT_INVALID(kiln_copy(queue, memory + 1, host, 100, NULL), "destination", "100", "offset 1");
    ASSERT_INVALID(kiln_copy(queue, host, memory, 101, NULL), "source", "101");
    ASSERT_INVALID(kiln_copy(queue, NULL, host, 1, NULL), "destination is NULL");
    ASSERT_INVALID(kiln_copy(queue, memory, memory + 9, 10, NULL), "overlap");
    ASSERT_INVALID(kiln_fill(queue, memory, host, 4, 26, NULL), "104");
    ASSERT_INVALID(kiln_fill(queue, memory, host, 0, 1, NULL), "pattern");
    ASSERT_INVALID(kiln_fill(queue, memory, host, 4, SIZE_MAX / 2, NULL), "copies");
    ASSERT_INVALID(kiln_free(queue, host), "not an allocation");
    ASSERT_INVALID(kiln_free(queue, memory + 1), "inside");
    ASSERT_OK(kiln_free(queue, NULL));

    sem_t *gate = add_gate(queue, NULL);
    ASSERT_OK(kiln_free(queue, memory));
    ASSERT_INVALID(kiln_free(queue, memory), "freed already");
    sem_post(gate);
    assert_queue_works(queue);
}
END_TEST

TEST_SUITE(memory)
{
    ADD_DEVICE_TEST(tests, copies_carry_every_byte_through_each_kind_of_memory);
    ADD_DEVICE_TEST(tests, fills_repeat_a_pattern_of_any_size_and_stop_at_the_end);
    ADD_DEVICE_TEST(tests, any_queue_moves_any_memory_of_the_context);
    ADD_DEVICE_TEST(tests, kernels_follow_interior_and_stored_pointers);
    ADD_DEVICE_TEST(tests, the_host_and_kernels_take_turns_with_shared_memory);
    ADD_DEVICE_TEST(tests, bad_allocations_and_transfers_are_refused);
}
