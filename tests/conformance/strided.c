/* Strided copies and prefetches. */
#include "tests/conformance/fixture.h"

#include <glib.h>

typedef struct {
    size_t offset, pitch, slice_pitch;
} layout;

typedef struct {
    size_t width, rows, slices;
    layout to, from;
} shape;

static size_t row_at(const shape *box, layout side, size_t row, size_t slice)
{
    size_t pitch = side.pitch ? side.pitch : box->width;
    return side.offset + row * pitch +
           slice * (side.slice_pitch ? side.slice_pitch : pitch * box->rows);
}

static size_t room_for(const shape *box, layout side)
{
    return row_at(box, side, box->rows - 1, box->slices - 1) + box->width + side.offset;
}

typedef enum { ORDINARY, DEVICE, PINNED, PLACES } place;

static char *copy_in(kiln_queue *queue, place where, const char *bytes, size_t count)
{
    if (where == ORDINARY)
        return g_memdup2(bytes, count);
    char *memory = (where == DEVICE ? kiln_malloc_device : kiln_malloc_host)(queue, count);
    ASSERT_OK(kiln_copy(queue, memory, bytes, count, NULL));
    return memory;
}

static void discard(kiln_queue *queue, place where, char *memory)
{
    if (where == ORDINARY)
        g_free(memory);
    else
        ASSERT_OK(kiln_free(queue, memory));
}

static char *noise(size_t count, size_t seed)
{
    char *bytes = g_malloc(count);
    for (size_t i = 0; i < count; i++)
        bytes[i] = (char)((i + seed) * 2654435761U >> 13);
    return bytes;
}

static void assert_copies(kiln_queue *queue, const shape *box, place to_place, place from_place)
{
    size_t to_bytes = room_for(box, box->to), from_bytes = room_for(box, box->from);
    g_autofree char *expected = noise(to_bytes, 1), *source = noise(from_bytes, 99999);
    g_autofree char *result = g_malloc(to_bytes);
    char *to = copy_in(queue, to_place, expected, to_bytes);
    char *from = copy_in(queue, from_place, source, from_bytes);
    ASSERT_OK(kiln_copy_3d(queue, to + box->to.offset, box->to.pitch, box->to.slice_pitch,
                           from + box->from.offset, box->from.pitch, box->from.slice_pitch,
                           box->width, box->rows, box->slices, NULL));
    ASSERT_OK(kiln_copy(queue, result, to, to_bytes, NULL));
    ASSERT_OK(kiln_queue_wait(queue));
    for (size_t slice = 0; slice < box->slices; slice++)
        for (size_t row = 0; row < box->rows; row++)
            memcpy(expected + row_at(box, box->to, row, slice),
                   source + row_at(box, box->from, row, slice), box->width);
    ck_assert_msg(memcmp(result, expected, to_bytes) == 0, "%zu x %zu x %zu, from place %d to %d",
                  box->width, box->rows, box->slices, from_place, to_place);
    discard(queue, to_place, to);
    discard(queue, from_place, from);
}

static layout random_layout(GRand *dice, size_t width, size_t rows)
{
    size_t pitch = width + (g_rand_boolean(dice) ? g_rand_int_range(dice, 1, 20) : 0);
    size_t slice_pitch = pitch * rows + (g_rand_boolean(dice) ? g_rand_int_range(dice, 1, 50) : 0);
    return (layout){g_rand_int_range(dice, 0, 9), pitch == width ? 0 : pitch,
                    slice_pitch == pitch * rows ? 0 : slice_pitch};
}

START_TEST(a_strided_copy_moves_its_rows_and_nothing_else)
{
    kiln_queue *queue = in_order_queue(test_device(_i));
    g_autoptr(GRand) dice = g_rand_new_with_seed(5);
    for (int round = 0; round < 6 * PLACES * PLACES; round++) {
        /* Few shapes of group, as some runtimes compile for each. */
        shape box = {.width = g_rand_int_range(dice, 17, 33),
                     .rows = round % 4 ? g_rand_int_range(dice, 5, 8) : 1,
                     .slices = round % 4 == 3 ? 3 : 1};
        box.to = random_layout(dice, box.width, box.rows);
        box.from = random_layout(dice, box.width, box.rows);
        assert_copies(queue, &box, round % PLACES, round / PLACES % PLACES);
    }
}
END_TEST

START_TEST(a_strided_copy_may_be_larger_than_what_is_staged_at_once)
{
    kiln_queue *queue = in_order_queue(test_device(_i));
    const shape long_slices = {100000, 45, 2, {0}, {3, 100007, 4600000}};
    const shape many_slices = {100000, 10, 5, {3, 100007, 1100000}, {0}};
    assert_copies(queue, &long_slices, DEVICE, ORDINARY);
    assert_copies(queue, &many_slices, ORDINARY, DEVICE);
}
END_TEST

START_TEST(strided_sides_may_interleave_but_not_overlap_or_overrun)
{
    enum { ROWS = 6, PITCH = 64 };
    kiln_queue *queue = in_order_queue(test_device(_i));
    g_autofree char *start = noise((size_t)ROWS * PITCH, 0);
    char *grid = copy_in(queue, DEVICE, start, (size_t)ROWS * PITCH), result[ROWS][PITCH];
    ASSERT_INVALID(kiln_copy_2d(queue, grid + 31, PITCH, grid, PITCH, 32, ROWS, NULL), "overlap");
    ASSERT_INVALID(kiln_copy_2d(queue, grid + 33, PITCH, result, 0, 32, ROWS, NULL),
                   "kiln_copy_2d: the destination", "384 bytes");
    ASSERT_INVALID(kiln_copy_2d(queue, grid, PITCH, result, 31, 32, ROWS, NULL), "the source",
                   "pitch of 31", "32");
    ASSERT_INVALID(kiln_copy_3d(queue, grid, 8, 10, result, 0, 0, 4, 2, 2, NULL), "slice pitch");
    ASSERT_INVALID(kiln_copy_2d(queue, result, SIZE_MAX / 2, grid, 0, 4, 4, NULL), "can hold");
    ASSERT_OK(kiln_copy_2d(queue, NULL, 0, NULL, 0, 4, 0, NULL));

    ASSERT_OK(kiln_copy_2d(queue, grid + 32, PITCH, grid, PITCH, 32, ROWS, NULL));
    ASSERT_OK(kiln_copy(queue, result, grid, sizeof result, NULL));
    ASSERT_OK(kiln_queue_wait(queue));
    for (size_t i = 0; i < ROWS * PITCH; i++)
        ck_assert_int_eq(result[i / PITCH][i % PITCH], start[i / PITCH * PITCH + i % 32]);
}
END_TEST

START_TEST(a_prefetch_keeps_the_data_and_its_place_in_the_order)
{
    enum { BYTES = 4096 };
    kiln_queue *queue = out_of_order_queue(test_device(_i));
    char *shared = kiln_malloc_shared(queue, BYTES), ordinary[8];
    memset(shared, 'a', BYTES);
    kiln_event **there = event_slot(), **filled = event_slot(), **back = event_slot();
    ASSERT_OK(kiln_prefetch(queue, shared, BYTES, SUBMIT(.event = there)));
    ASSERT_OK(
        kiln_fill(queue, shared, "b", 1, 4, SUBMIT(.after = KILN_EVENTS(*there), .event = filled)));
    ASSERT_OK(kiln_prefetch_to_host(queue, shared, BYTES,
                                    SUBMIT(.after = KILN_EVENTS(*filled), .event = back)));
    ASSERT_OK(kiln_event_wait(*back));
    ck_assert(shared[3] == 'b' && shared[4] == 'a' && shared[BYTES - 1] == 'a');

    ASSERT_OK(kiln_prefetch(queue, memset(ordinary, 0, sizeof ordinary), sizeof ordinary, NULL));
    ASSERT_INVALID(kiln_prefetch(queue, shared + 1, BYTES, NULL), "kiln_prefetch", "too small");
    ASSERT_OK(kiln_queue_wait(queue));
}
END_TEST

TEST_SUITE(strided)
{
    ADD_DEVICE_TEST(tests, a_strided_copy_moves_its_rows_and_nothing_else);
    ADD_DEVICE_TEST(tests, a_strided_copy_may_be_larger_than_what_is_staged_at_once);
    ADD_DEVICE_TEST(tests, strided_sides_may_interleave_but_not_overlap_or_overrun);
    ADD_DEVICE_TEST(tests, a_prefetch_keeps_the_data_and_its_place_in_the_order);
}
