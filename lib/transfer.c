/* Copies and fills. Each goes to the queue's device if it touches that device's memory, to the CPU
 * if it touches only what the host can, and otherwise through a queue of the device that can. */
#include "lib/move_kernels.h"
#include "lib/schedule.h"

#include <stdlib.h>
#include <string.h>

enum { STAGING_BYTES = 4 << 20, MAX_PATTERN_BYTES = 1 << 30 };

/* Who can reach one side of a transfer. */
typedef struct {
    kiln_device *owner; /* NULL for ordinary memory, which includes the CPU device's */
    bool only_owner;
    bool pinned; /* the owner's, but in the host's memory */
} reach;

static kiln_status locate(const kiln_queue *queue, const void *address, size_t bytes,
                          const char *side, reach *where)
{
    *where = (reach){0};
    if (!address)
        return kiln_invalid("%s is NULL", side);
    if (bytes > UINTPTR_MAX - (uintptr_t)address || bytes > PTRDIFF_MAX)
        return kiln_invalid("%s cannot hold %zu bytes", side, bytes);
    kiln_allocation found = {0};
    const kiln_interop *interop = queue->device->driver->interop;
    if (!kiln_allocation_find(queue->context, address, &found) && interop &&
        interop->recognise(queue->device, address, bytes, &found) != KILN_OK)
        return kiln_invalid("%s %s", side, kiln_error_message());
    if (!found.base)
        return KILN_OK;
    size_t offset = (size_t)((const char *)address - (const char *)found.base);
    if (bytes > found.bytes - offset)
        return kiln_invalid("%s is an allocation of %zu bytes, too small for %zu bytes at offset "
                            "%zu",
                            side, found.bytes, bytes, offset);
    if (kiln_device_has_streams(found.device))
        *where =
            (reach){found.device, found.kind == KILN_MEMORY_DEVICE, found.kind == KILN_MEMORY_HOST};
    return KILN_OK;
}

/* A transfer that the queue's own device cannot make. It runs as a host task would. */
typedef struct {
    reach to, from;
} relay;

static kiln_status copy_now(kiln_queue *queue, void *to, const void *from, size_t bytes)
{
    KILN_TRY(kiln_copy(queue, to, from, bytes, NULL));
    return kiln_queue_wait(queue);
}

static kiln_status copy_through_host(const kiln_command *command, kiln_queue *writer,
                                     kiln_device *source)
{
    size_t total = command->copy.bytes;
    char *staging = malloc(kiln_min(total, STAGING_BYTES));
    if (!staging)
        return kiln_no_memory("a copy between two devices");
    kiln_queue *reader = NULL;
    kiln_status status = kiln_queue_create(source, NULL, &reader);
    for (size_t done = 0; done < total && status == KILN_OK; done += STAGING_BYTES) {
        size_t bytes = kiln_min(total - done, STAGING_BYTES);
        status = copy_now(reader, staging, (const char *)command->copy.from + done, bytes);
        if (status == KILN_OK)
            status = copy_now(writer, (char *)command->copy.to + done, staging, bytes);
    }
    kiln_queue_release(reader);
    free(staging);
    return status;
}

static kiln_status relay_on(kiln_queue *queue, const kiln_command *command, const relay *sides)
{
    if (command->kind == KILN_COMMAND_FILL) {
        KILN_TRY(kiln_fill(queue, command->fill.to, command->fill.pattern,
                           command->fill.pattern_bytes, command->fill.count, NULL));
        return kiln_queue_wait(queue);
    }
    if (sides->from.only_owner && sides->from.owner != queue->device)
        return copy_through_host(command, queue, sides->from.owner);
    return copy_now(queue, command->copy.to, command->copy.from, command->copy.bytes);
}

static kiln_status run_relay(kiln_event *event)
{
    const relay *sides = event->payload;
    kiln_queue *queue = NULL;
    KILN_TRY(kiln_queue_create(sides->to.only_owner ? sides->to.owner : sides->from.owner, NULL,
                               &queue));
    kiln_status status = relay_on(queue, &event->command, sides);
    kiln_queue_release(queue);
    return status;
}

static bool out_of_reach(reach side, const kiln_device *device)
{
    return side.only_owner && side.owner != device;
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

/* Given that no side is out of the device's reach. */
static bool suits_device(const kiln_command *command, relay sides, const kiln_device *device)
{
    if (!device->driver->transfer)
        return sides.to.owner == device || sides.from.owner == device;
    if (sides.to.only_owner || sides.from.only_owner)
        return true;
    /* Shared memory may be on the device, and the CPU would draw it back. */
    if (command->kind == KILN_COMMAND_FILL)
        return sides.to.owner == device && !sides.to.pinned;
    return sides.to.owner == device && sides.from.owner == device &&
           !(sides.to.pinned && sides.from.pinned);
}

/* The event's payload must start with room for a relay. */
static kiln_status route(kiln_event *event, relay sides, const kiln_submit_desc *options)
{
    kiln_device *device = event->queue->device;
    kiln_status status = KILN_OK;
    if (out_of_reach(sides.to, device) || out_of_reach(sides.from, device)) {
        *(relay *)event->payload = sides;
        event->call = run_relay;
    } else if (!suits_device(&event->command, sides, device)) {
        status = kiln_device_host(event->queue->context, &event->device);
    } else if (device->driver->transfer && !device->driver->can_stream(&event->command)) {
        event->call = run_blocking;
    } else if (device->driver->moves_with_kernels) {
        kiln_status launched = kiln_move_launch(event->queue, &event->command, options);
        if (launched != KILN_ERROR_COMPILE) {
            kiln_event_release(event);
            return launched;
        }
        /* A program compiled ahead of time may have no compiler to build those kernels. */
        event->call = run_blocking;
    } else {
        event->device = device;
    }
    if (status == KILN_OK)
        return kiln_schedule_submit(event, options->event);
    kiln_event_release(event);
    return status;
}

static kiln_status submit_nothing(kiln_queue *queue, const kiln_submit_desc *options,
                                  const char *function)
{
    kiln_event *event = NULL;
    KILN_TRY(kiln_event_create(queue, options->after, 0, function, &event));
    return kiln_schedule_submit(event, options->event);
}

kiln_status kiln_copy(kiln_queue *queue, void *to, const void *from, size_t bytes,
                      const kiln_submit_desc *desc)
{
    KILN_TRY(kiln_queue_check(queue, __func__));
    kiln_submit_desc options;
    KILN_READ_DESC(options, desc);
    if (bytes == 0)
        return submit_nothing(queue, &options, __func__);
    relay sides;
    KILN_TRY(locate(queue, to, bytes, "kiln_copy: the destination", &sides.to));
    KILN_TRY(locate(queue, from, bytes, "kiln_copy: the source", &sides.from));
    size_t apart =
        kiln_max((uintptr_t)to, (uintptr_t)from) - kiln_min((uintptr_t)to, (uintptr_t)from);
    if (apart == 0)
        return submit_nothing(queue, &options, __func__);
    if (apart < bytes)
        return kiln_invalid("kiln_copy: the source and destination overlap, being %zu bytes long "
                            "and %zu apart; copy through other memory",
                            bytes, apart);

    kiln_event *event = NULL;
    KILN_TRY(kiln_event_create(queue, options.after, sizeof sides, __func__, &event));
    event->command.kind = KILN_COMMAND_COPY;
    event->command.copy.to = to;
    event->command.copy.from = from;
    event->command.copy.bytes = bytes;
    event->command.copy.to_ordinary = sides.to.owner != queue->device;
    event->command.copy.from_ordinary = sides.from.owner != queue->device;
    return route(event, sides, &options);
}

kiln_status kiln_fill(kiln_queue *queue, void *to, const void *pattern, size_t pattern_bytes,
                      size_t count, const kiln_submit_desc *desc)
{
    KILN_TRY(kiln_queue_check(queue, __func__));
    kiln_submit_desc options;
    KILN_READ_DESC(options, desc);
    if (count == 0)
        return submit_nothing(queue, &options, __func__);
    KILN_REQUIRE(pattern);
    if (pattern_bytes == 0 || pattern_bytes > MAX_PATTERN_BYTES)
        return kiln_invalid("kiln_fill: the pattern has %zu bytes; it must have from 1 to %d",
                            pattern_bytes, MAX_PATTERN_BYTES);
    if (count > SIZE_MAX / pattern_bytes)
        return kiln_invalid("kiln_fill: %zu copies of %zu bytes are more than memory can hold",
                            count, pattern_bytes);
    relay sides = {0};
    KILN_TRY(locate(queue, to, count * pattern_bytes, "kiln_fill: the destination", &sides.to));

    kiln_event *event = NULL;
    KILN_TRY(
        kiln_event_create(queue, options.after, sizeof sides + pattern_bytes, __func__, &event));
    event->command.kind = KILN_COMMAND_FILL;
    event->command.fill.to = to;
    event->command.fill.pattern =
        memcpy((char *)event->payload + sizeof sides, pattern, pattern_bytes);
    event->command.fill.pattern_bytes = pattern_bytes;
    event->command.fill.count = count;
    return route(event, sides, &options);
}
