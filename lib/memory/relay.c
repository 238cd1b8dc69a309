/* Transfers that take several steps, or another device than the queue's. They use queues of their
 * own, from a runtime thread. */
#include "lib/cpu/cpu.h"
#include "lib/memory/memory.h"
#include "lib/memory/transfer.h"

#include <stdlib.h>

enum {
    STAGING_BYTES = 4 << 20,
    /* Copying each row by itself beats packing if rows are this long, or this few. */
    LONG_ROW_BYTES = 128 << 10,
    FEW_ROWS = 8,
    ROWS_IN_FLIGHT = 1024,
};

/* One side of a copy. */
typedef struct {
    kiln_queue *queue; /* of the only device that can reach it, or NULL if the host can */
    void *packed;      /* room on that device, once it is needed */
} port;

static kiln_status open_port(kiln_reach side, port *opened)
{
    return side.only_owner ? kiln_queue_open_internal(side.owner, &opened->queue) : KILN_OK;
}

/* It waits, as a failure may have left commands that use the application's memory. */
static void close_port(const port *opened)
{
    if (!opened->queue)
        return;
    kiln_queue_wait(opened->queue);
    if (opened->packed)
        kiln_deallocate(opened->queue->context, opened->packed);
    kiln_queue_release(opened->queue);
}

static kiln_status copy_now(kiln_queue *queue, void *to, const void *from, size_t bytes)
{
    KILN_TRY(kiln_copy(queue, to, from, bytes, NULL));
    return kiln_queue_wait(queue);
}

/* ---- Plain copies */

static kiln_status copy_through_host(const port *to, const port *from, const kiln_command *command)
{
    size_t total = command->copy.bytes;
    char *staging = malloc(kiln_min(total, STAGING_BYTES));
    if (!staging)
        return kiln_no_memory("a copy between two devices");
    kiln_status status = KILN_OK;
    for (size_t done = 0; done < total && status == KILN_OK; done += STAGING_BYTES) {
        size_t bytes = kiln_min(total - done, STAGING_BYTES);
        status = copy_now(from->queue, staging, (const char *)command->copy.from + done, bytes);
        if (status == KILN_OK)
            status = copy_now(to->queue, (char *)command->copy.to + done, staging, bytes);
    }
    free(staging);
    return status;
}

static kiln_status copy(const port *to, const port *from, const kiln_command *command)
{
    if (!to->queue || !from->queue || to->queue->device == from->queue->device)
        return copy_now(to->queue ? to->queue : from->queue, command->copy.to, command->copy.from,
                        command->copy.bytes);
    kiln_device *target = to->queue->device, *source = from->queue->device;
    const kiln_driver *driver = target->driver;
    if (driver == source->driver && driver->are_peers && driver->are_peers(target, source))
        return driver->copy_from_peer(target, source, command);
    return copy_through_host(to, from, command);
}

/* ---- Strided copies */

static kiln_status copy_rows(kiln_queue *queue, const kiln_box *box)
{
    for (size_t i = 0; i < box->rows * box->slices; i++) {
        KILN_TRY(kiln_copy(queue, (char *)box->to + kiln_box_row_at(box, box->to_pitch, i),
                           (const char *)box->from + kiln_box_row_at(box, box->from_pitch, i),
                           box->width, NULL));
        if ((i + 1) % ROWS_IN_FLIGHT == 0)
            KILN_TRY(kiln_queue_wait(queue));
    }
    return kiln_queue_wait(queue);
}

static kiln_status copy_rows_across(const port *to, const port *from, const kiln_box *box)
{
    kiln_command row = {.kind = KILN_COMMAND_COPY, .copy.bytes = box->width};
    for (size_t i = 0; i < box->rows * box->slices; i++) {
        row.copy.to = (char *)box->to + kiln_box_row_at(box, box->to_pitch, i);
        row.copy.from = (const char *)box->from + kiln_box_row_at(box, box->from_pitch, i);
        KILN_TRY(copy(to, from, &row));
    }
    return KILN_OK;
}

static size_t bytes_of(const kiln_box *box)
{
    return box->width * box->rows * box->slices;
}

static bool is_packed(const kiln_box *box, const size_t pitch[2])
{
    return kiln_box_row_at(box, pitch, box->rows * box->slices - 1) + box->width == bytes_of(box);
}

static kiln_status copy_within(port *side, const kiln_box *box)
{
    if (!side->queue) {
        kiln_cpu_copy_rows(box, 0, box->rows * box->slices);
        return KILN_OK;
    }
    return kiln_copy_3d(side->queue, box->to, box->to_pitch[0], box->to_pitch[1], box->from,
                        box->from_pitch[0], box->from_pitch[1], box->width, box->rows, box->slices,
                        NULL);
}

static kiln_status make_room(port *side, size_t bytes)
{
    if (side->queue && !side->packed)
        side->packed = kiln_malloc_device(side->queue, bytes);
    return !side->queue || side->packed ? KILN_OK : KILN_ERROR_OUT_OF_MEMORY;
}

static kiln_status gather(port *from, kiln_box piece, void *staging)
{
    if (from->queue && is_packed(&piece, piece.from_pitch))
        return copy_now(from->queue, staging, piece.from, bytes_of(&piece));
    KILN_TRY(make_room(from, bytes_of(&piece)));
    piece.to = from->queue ? from->packed : staging;
    piece.to_pitch[0] = piece.width;
    piece.to_pitch[1] = piece.width * piece.rows;
    KILN_TRY(copy_within(from, &piece));
    return from->queue ? copy_now(from->queue, staging, from->packed, bytes_of(&piece)) : KILN_OK;
}

static kiln_status scatter(port *to, kiln_box piece, const void *staging)
{
    if (to->queue && is_packed(&piece, piece.to_pitch))
        return copy_now(to->queue, piece.to, staging, bytes_of(&piece));
    KILN_TRY(make_room(to, bytes_of(&piece)));
    if (to->queue)
        KILN_TRY(copy_now(to->queue, to->packed, staging, bytes_of(&piece)));
    piece.from = to->queue ? to->packed : staging;
    piece.from_pitch[0] = piece.width;
    piece.from_pitch[1] = piece.width * piece.rows;
    KILN_TRY(copy_within(to, &piece));
    return to->queue ? kiln_queue_wait(to->queue) : KILN_OK;
}

/* As much as the staging holds, from this row on: whole slices, or else rows of one. No piece is
 * larger than the first. */
static kiln_box piece_at(const kiln_box *box, size_t row)
{
    kiln_box piece = *box;
    piece.to = (char *)box->to + kiln_box_row_at(box, box->to_pitch, row);
    piece.from = (const char *)box->from + kiln_box_row_at(box, box->from_pitch, row);
    size_t fitting = STAGING_BYTES / box->width;
    piece.rows = kiln_min(fitting, box->rows - row % box->rows);
    piece.slices = kiln_min(kiln_max(fitting / box->rows, 1), box->slices - row / box->rows);
    return piece;
}

static kiln_status copy_box(port *to, port *from, const kiln_box *box)
{
    size_t rows = box->rows * box->slices;
    /* Within one device, this is reached only if there is no compiler to build a kernel. */
    bool within = to->queue && from->queue && to->queue->device == from->queue->device;
    bool across = to->queue && from->queue && !within;
    if (within || rows <= FEW_ROWS || box->width >= LONG_ROW_BYTES)
        return across ? copy_rows_across(to, from, box)
                      : copy_rows(to->queue ? to->queue : from->queue, box);

    void *staging = malloc(kiln_min(bytes_of(box), STAGING_BYTES));
    if (!staging)
        return kiln_no_memory("a strided copy");
    kiln_status status = KILN_OK;
    for (size_t row = 0; row < rows && status == KILN_OK;) {
        kiln_box piece = piece_at(box, row);
        status = gather(from, piece, staging);
        if (status == KILN_OK)
            status = scatter(to, piece, staging);
        row += piece.rows * piece.slices;
    }
    free(staging);
    return status;
}

/* ---- Any transfer */

static kiln_status relay(port *to, port *from, const kiln_command *command)
{
    if (command->kind == KILN_COMMAND_COPY)
        return copy(to, from, command);
    if (command->kind == KILN_COMMAND_COPY_BOX)
        return copy_box(to, from, &command->box);
    KILN_TRY(kiln_fill(to->queue, command->fill.to, command->fill.pattern,
                       command->fill.pattern_bytes, command->fill.count, NULL));
    return kiln_queue_wait(to->queue);
}

kiln_status kiln_relay_run(kiln_event *event)
{
    const kiln_sides *sides = event->payload;
    port to = {0}, from = {0};
    kiln_status status = open_port(sides->to, &to);
    if (status == KILN_OK)
        status = open_port(sides->from, &from);
    if (status == KILN_OK)
        status = relay(&to, &from, &event->command);
    close_port(&to);
    close_port(&from);
    return status;
}
