/* Copies of rectangles and boxes. Within one device's memory a kernel makes them, and within the
 * host's the CPU does. Between the two they are relayed. */
#include "lib/check/check.h"
#include "lib/memory/move_kernels.h"
#include "lib/memory/transfer.h"

#include <stdio.h>

/* Fills in pitches of 0, and gives the bytes from the side's first to its last. */
static kiln_status measure(const kiln_box *box, size_t pitch[2], const char *subject, size_t *span)
{
    static const char *const names[] = {"row", "slice"};
    const size_t counts[] = {box->rows, box->slices};
    size_t packed = box->width;
    *span = box->width;
    for (unsigned dim = 0; dim < 2; dim++) {
        if (pitch[dim] == 0)
            pitch[dim] = packed;
        if (counts[dim] > 1 && pitch[dim] < *span)
            return kiln_invalid("%s has a %s pitch of %zu bytes, but each %s takes %zu; give a "
                                "pitch in bytes, or 0 if they are packed",
                                subject, names[dim], pitch[dim], names[dim], *span);
        size_t before_last;
        if (__builtin_mul_overflow(pitch[dim], counts[dim] - 1, &before_last) ||
            __builtin_add_overflow(*span, before_last, span) || *span > PTRDIFF_MAX)
            return kiln_invalid("%s has %zu %ss, %zu bytes apart, which is more than memory can "
                                "hold; is a size negative?",
                                subject, counts[dim], names[dim], pitch[dim]);
        packed = pitch[dim] * counts[dim];
    }
    return KILN_OK;
}

static kiln_status find_side(const kiln_queue *queue, const char *function, kiln_box *box,
                             bool source, kiln_reach *reach)
{
    char subject[64];
    (void)snprintf(subject, sizeof subject, "%s: the %s", function,
                   source ? "source" : "destination");
    size_t span = 0;
    KILN_TRY(measure(box, source ? box->from_pitch : box->to_pitch, subject, &span));
    return kiln_reach_find(queue->device, source ? box->from : box->to, span, subject, reach);
}

static void drop_rows(kiln_box *box)
{
    box->rows = box->slices;
    box->slices = 1;
    box->to_pitch[0] = box->to_pitch[1];
    box->from_pitch[0] = box->from_pitch[1];
}

/* Merges the dimensions that have no gaps on either side. */
static void simplify(kiln_box *box)
{
    for (unsigned dim = 0; dim < 2; dim++)
        if (box->rows == 1 ||
            (box->to_pitch[0] == box->width && box->from_pitch[0] == box->width)) {
            box->width *= box->rows;
            drop_rows(box);
        }
    if (box->to_pitch[1] == box->rows * box->to_pitch[0] &&
        box->from_pitch[1] == box->rows * box->from_pitch[0]) {
        box->rows *= box->slices;
        box->slices = 1;
    }
}

/* The sides may interleave, as two columns of one matrix do. Each side's rows are in order. */
static bool sides_overlap(const kiln_box *box)
{
    size_t rows = box->rows * box->slices;
    uintptr_t to = (uintptr_t)box->to, from = (uintptr_t)box->from;
    if (to + kiln_box_row_at(box, box->to_pitch, rows - 1) + box->width <= from ||
        from + kiln_box_row_at(box, box->from_pitch, rows - 1) + box->width <= to)
        return false;
    for (size_t written = 0, read = 0; written < rows && read < rows;) {
        uintptr_t a = to + kiln_box_row_at(box, box->to_pitch, written);
        uintptr_t b = from + kiln_box_row_at(box, box->from_pitch, read);
        if (kiln_max(a, b) - kiln_min(a, b) < box->width)
            return true;
        ++*(a < b ? &written : &read);
    }
    return false;
}

static bool is_onto_itself(const kiln_box *box)
{
    return box->to == box->from && (box->rows == 1 || box->to_pitch[0] == box->from_pitch[0]) &&
           (box->slices == 1 || box->to_pitch[1] == box->from_pitch[1]);
}

static kiln_status route(kiln_queue *queue, const kiln_command *command, kiln_sides sides,
                         kiln_events after, const char *function, kiln_event **event)
{
    if (sides.to.owner == queue->device && sides.from.owner == queue->device &&
        !(sides.to.pinned && sides.from.pinned)) {
        kiln_status status = kiln_move_build(queue, command, after, event);
        if (status != KILN_ERROR_COMPILE)
            return status;
    }
    kiln_device *cpu = NULL;
    if (!sides.to.only_owner && !sides.from.only_owner)
        KILN_TRY(kiln_device_for_host_memory(queue->device, &cpu));
    KILN_TRY(kiln_event_create(queue, after, sizeof sides, function, event));
    *(kiln_sides *)(*event)->payload = sides;
    (*event)->command.kind = KILN_COMMAND_COPY_BOX;
    (*event)->command.box = command->box;
    (*event)->device = cpu;
    (*event)->call = cpu ? NULL : kiln_relay_run;
    return KILN_OK;
}

static kiln_status build(kiln_queue *queue, const kiln_recipe *recipe, kiln_events after,
                         kiln_event **event)
{
    kiln_command command = {.kind = KILN_COMMAND_COPY_BOX, .box = recipe->box};
    kiln_box *box = &command.box;
    box->to = kiln_recipe_pointer(recipe, 0);
    box->from = kiln_recipe_pointer(recipe, 1);
    if (box->width == 0 || box->rows == 0 || box->slices == 0)
        return kiln_event_create(queue, after, 0, recipe->name, event);
    kiln_sides sides;
    KILN_TRY(find_side(queue, recipe->name, box, false, &sides.to));
    KILN_TRY(find_side(queue, recipe->name, box, true, &sides.from));
    simplify(box);
    if (is_onto_itself(box))
        return kiln_event_create(queue, after, 0, recipe->name, event);
    if (sides_overlap(box))
        return kiln_invalid("%s: the source and destination overlap; copy through other memory",
                            recipe->name);
    if (box->rows == 1) {
        kiln_recipe plain = *recipe;
        plain.size = box->width;
        return kiln_copy_build(queue, &plain, after, event);
    }
    KILN_TRY(route(queue, &command, sides, after, recipe->name, event));
    kiln_event_note_bytes(*event, box->width * box->rows * box->slices);
    return KILN_OK;
}

static kiln_status submit(kiln_queue *queue, kiln_box box, const kiln_submit_desc *desc,
                          const char *function)
{
    const kiln_arg args[] = {KILN_ARG(box.to), KILN_ARG(box.from)};
    kiln_recipe recipe = {build, function, args, 2, .pointers = 2, .box = box};
    return kiln_recipe_submit(queue, &recipe, desc);
}

kiln_status kiln_copy_2d(kiln_queue *queue, void *to, size_t to_pitch, const void *from,
                         size_t from_pitch, size_t width, size_t rows, const kiln_submit_desc *desc)
{
    return submit(queue, (kiln_box){to, from, width, rows, 1, {to_pitch}, {from_pitch}}, desc,
                  __func__);
}

kiln_status kiln_copy_3d(kiln_queue *queue, void *to, size_t to_pitch, size_t to_slice_pitch,
                         const void *from, size_t from_pitch, size_t from_slice_pitch, size_t width,
                         size_t rows, size_t slices, const kiln_submit_desc *desc)
{
    kiln_box box = {
        to, from, width, rows, slices, {to_pitch, to_slice_pitch}, {from_pitch, from_slice_pitch}};
    return submit(queue, box, desc, __func__);
}
