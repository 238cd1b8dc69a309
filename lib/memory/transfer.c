/* Copies and fills. Each goes to the queue's device if it touches that device's memory, to the CPU
 * if it touches only what the host can, and otherwise through a queue of the device that can. */
#include "lib/memory/transfer.h"

#include "lib/check/check.h"
#include "lib/memory/move_kernels.h"

#include <string.h>

enum { MAX_PATTERN_BYTES = 1 << 30 };

kiln_status kiln_reach_find(kiln_device *device, const void *address, size_t bytes,
                            const char *subject, kiln_reach *reach)
{
    *reach = (kiln_reach){0};
    if (!address)
        return kiln_invalid("%s is NULL", subject);
    if (bytes > UINTPTR_MAX - (uintptr_t)address || bytes > PTRDIFF_MAX)
        return kiln_invalid("%s cannot hold %zu bytes; is the size negative?", subject, bytes);
    kiln_allocation found = {0};
    const kiln_interop *interop = device->driver->interop;
    kiln_status status = KILN_OK;
    if (!kiln_allocation_find(device->context, address, &found) && interop)
        status = interop->recognise(device, address, bytes, &found);
    if (status != KILN_OK)
        return kiln_fail(status, "%s %s", subject, kiln_error_message());
    if (!found.base)
        return KILN_OK;
    size_t offset = (size_t)((const char *)address - (const char *)found.base);
    if (bytes > found.bytes - offset)
        return kiln_invalid("%s is an allocation of %zu bytes, too small for %zu bytes at offset "
                            "%zu; check the size, which is in bytes",
                            subject, found.bytes, bytes, offset);
    if (kiln_device_has_streams(found.device))
        *reach = (kiln_reach){found.device, found.kind == KILN_MEMORY_DEVICE,
                              found.kind == KILN_MEMORY_HOST};
    return KILN_OK;
}

static bool out_of_reach(kiln_reach side, const kiln_device *device)
{
    return side.only_owner && side.owner != device;
}

static bool are_strangers(kiln_sides sides)
{
    const kiln_device *to = sides.to.owner, *from = sides.from.owner;
    return to && from && to != from && to->driver == from->driver && to->driver->isolates_devices;
}

static kiln_status run_blocking(kiln_event *event)
{
    kiln_device *device = event->queue->device;
    while (sem_wait(&device->transfer_turns) != 0) {
    }
    kiln_status status = device->driver->transfer(device, &event->command);
    sem_post(&device->transfer_turns);
    return status;
}

static void leave_to_thread(kiln_event *event)
{
    event->call = run_blocking;
    event->call_is_self_contained = true;
}

/* Given that no side is out of the device's reach. */
static bool suits_device(const kiln_command *command, kiln_sides sides, const kiln_device *device)
{
    if (!device->driver->transfer)
        return (sides.to.owner == device || sides.from.owner == device) && !are_strangers(sides);
    if (sides.to.only_owner || sides.from.only_owner)
        return true;
    /* Shared memory may be on the device, and the CPU would draw it back. */
    if (command->kind == KILN_COMMAND_FILL)
        return sides.to.owner == device && !sides.to.pinned;
    return sides.to.owner == device && sides.from.owner == device &&
           !(sides.to.pinned && sides.from.pinned);
}

/* Decides what runs the event's command, which may take another event, or else releases it. The
 * payload must start with room for the sides. */
static kiln_status route(kiln_event *made, kiln_sides sides, kiln_events after, kiln_event **event)
{
    kiln_device *device = made->queue->device;
    kiln_status status = KILN_OK;
    /* Neither device may be shown the other's side, and the CPU cannot stand in. */
    if (are_strangers(sides) && (sides.to.only_owner || sides.from.only_owner))
        sides.to.only_owner = sides.from.only_owner = true;
    if (out_of_reach(sides.to, device) || out_of_reach(sides.from, device)) {
        *(kiln_sides *)made->payload = sides;
        made->call = kiln_relay_run;
    } else if (!suits_device(&made->command, sides, device)) {
        status = kiln_device_for_host_memory(device, &made->device);
    } else if (device->driver->transfer && !device->driver->can_stream(&made->command)) {
        leave_to_thread(made);
    } else if (device->driver->moves_with_kernels) {
        kiln_status built = kiln_move_build(made->queue, &made->command, after, event);
        if (built != KILN_ERROR_COMPILE) {
            kiln_event_release(made);
            return built;
        }
        /* A program compiled ahead of time may have no compiler to build those kernels. */
        leave_to_thread(made);
    } else {
        made->device = device;
    }
    if (status == KILN_OK)
        *event = made;
    else
        kiln_event_release(made);
    return status;
}

/* Puts the public function's name before the error text. */
static kiln_status named(const kiln_recipe *recipe, kiln_status status)
{
    return status == KILN_OK ? status
                             : kiln_fail(status, "%s: %s", recipe->name, kiln_error_message());
}

static kiln_status check_copy(kiln_device *device, void *to, const void *from, size_t bytes,
                              kiln_sides *sides)
{
    KILN_TRY(kiln_reach_find(device, to, bytes, "the destination", &sides->to));
    KILN_TRY(kiln_reach_find(device, from, bytes, "the source", &sides->from));
    size_t apart =
        kiln_max((uintptr_t)to, (uintptr_t)from) - kiln_min((uintptr_t)to, (uintptr_t)from);
    if (apart > 0 && apart < bytes)
        return kiln_invalid("the source and destination overlap, being %zu bytes long and %zu "
                            "apart; copy through other memory",
                            bytes, apart);
    return KILN_OK;
}

kiln_status kiln_copy_build(kiln_queue *queue, const kiln_recipe *recipe, kiln_events after,
                            kiln_event **event)
{
    void *to = kiln_recipe_pointer(recipe, 0);
    const void *from = kiln_recipe_pointer(recipe, 1);
    size_t bytes = recipe->size;
    kiln_sides sides = {0};
    if (bytes > 0)
        KILN_TRY(named(recipe, check_copy(queue->device, to, from, bytes, &sides)));
    if (bytes == 0 || to == from)
        return kiln_event_create(queue, after, 0, recipe->name, event);

    kiln_event *made = NULL;
    KILN_TRY(kiln_event_create(queue, after, sizeof sides, recipe->name, &made));
    made->command.kind = KILN_COMMAND_COPY;
    made->command.copy.to = to;
    made->command.copy.from = from;
    made->command.copy.bytes = bytes;
    made->command.copy.to_ordinary = sides.to.owner != queue->device;
    made->command.copy.from_ordinary = sides.from.owner != queue->device;
    KILN_TRY(route(made, sides, after, event));
    kiln_event_note_bytes(*event, bytes);
    return KILN_OK;
}

kiln_status kiln_copy(kiln_queue *queue, void *to, const void *from, size_t bytes,
                      const kiln_submit_desc *desc)
{
    const kiln_arg args[] = {KILN_ARG(to), KILN_ARG(from)};
    kiln_recipe recipe = {kiln_copy_build, __func__, args, 2, .pointers = 2, .size = bytes};
    return kiln_recipe_submit(queue, &recipe, desc);
}

static kiln_status check_fill(kiln_device *device, void *to, kiln_arg pattern, size_t count,
                              kiln_reach *reach)
{
    if (!pattern.value)
        return kiln_invalid("pattern is NULL");
    if (pattern.bytes == 0 || pattern.bytes > MAX_PATTERN_BYTES)
        return kiln_invalid("the pattern has %zu bytes; it must have from 1 to %d", pattern.bytes,
                            MAX_PATTERN_BYTES);
    if (count > SIZE_MAX / pattern.bytes)
        return kiln_invalid("%zu copies of %zu bytes are more than memory can hold; is the count "
                            "negative?",
                            count, pattern.bytes);
    return kiln_reach_find(device, to, count * pattern.bytes, "the destination", reach);
}

kiln_status kiln_fill_build(kiln_queue *queue, const kiln_recipe *recipe, kiln_events after,
                            kiln_event **event)
{
    void *to = kiln_recipe_pointer(recipe, 0);
    const void *pattern = recipe->args[1].value;
    size_t pattern_bytes = recipe->args[1].bytes, count = recipe->size;
    if (count == 0)
        return kiln_event_create(queue, after, 0, recipe->name, event);
    kiln_sides sides = {0};
    KILN_TRY(named(recipe, check_fill(queue->device, to, recipe->args[1], count, &sides.to)));

    kiln_event *made = NULL;
    KILN_TRY(kiln_event_create(queue, after, sizeof sides + pattern_bytes, recipe->name, &made));
    made->command.kind = KILN_COMMAND_FILL;
    made->command.fill.to = to;
    made->command.fill.pattern =
        memcpy((char *)made->payload + sizeof sides, pattern, pattern_bytes);
    made->command.fill.pattern_bytes = pattern_bytes;
    made->command.fill.count = count;
    KILN_TRY(route(made, sides, after, event));
    kiln_event_note_bytes(*event, count * pattern_bytes);
    return KILN_OK;
}

kiln_status kiln_fill(kiln_queue *queue, void *to, const void *pattern, size_t pattern_bytes,
                      size_t count, const kiln_submit_desc *desc)
{
    /* An empty fill's pattern is never read, not even to record it. */
    const kiln_arg args[] = {KILN_ARG(to),
                             {.value = count ? pattern : NULL, .bytes = pattern_bytes}};
    kiln_recipe recipe = {kiln_fill_build, __func__, args, 2, .pointers = 1, .size = count};
    return kiln_recipe_submit(queue, &recipe, desc);
}
