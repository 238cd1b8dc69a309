#include "lib/buffer/access.h"

#include "lib/buffer/event_set.h"
#include "lib/graph/record.h"

#include <stdlib.h>

#define EACH_SEGMENT_OF(it, access) \
    KILN_EACH_SEGMENT(it, &(access)->store->segments, (access)->start, (access)->end)

kiln_status kiln_access_make(kiln_buffer *buffer, size_t offset, size_t bytes,
                             kiln_access_mode mode, kiln_device *device, const char *function,
                             kiln_access *access)
{
    KILN_TRY(kiln_buffer_check(buffer, offset, bytes, function));
    kiln_store *store = buffer->store;
    if (device && device->context != store->context)
        return kiln_invalid(
            "%s: %s belongs to another context than the queue; make both in one context", function,
            store->label);
    kiln_replica *replica = NULL;
    kiln_status status = kiln_store_replica(store, device, &replica);
    if (status != KILN_OK)
        return kiln_fail(status, "%s: %s: %s", function, store->label, kiln_error_message());
    size_t start = buffer->offset + offset;
    *access = (kiln_access){store, replica, start, start + bytes, mode};
    return KILN_OK;
}

kiln_status kiln_access_from_arg(const kiln_arg *arg, kiln_device *device, const char *function,
                                 kiln_access *access)
{
    if (!kiln_is_access_mode(arg->flags))
        return kiln_invalid(
            "%s: the flags %#zx are not a kiln_access_mode; use KILN_IN_ARG or its kin", function,
            arg->flags);
    if (!arg->value || arg->bytes != sizeof(kiln_buffer *))
        return kiln_invalid("%s: the value must be the address of a buffer's handle, "
                            "and its size that of the handle, as KILN_IN_ARG makes them",
                            function);
    kiln_buffer *buffer = *(kiln_buffer *const *)arg->value;
    return kiln_access_make(buffer, 0, kiln_buffer_size(buffer), (kiln_access_mode)arg->flags,
                            device, function, access);
}

/* ---- Transfers. They run on Kiln's own queues, so no unrelated command holds them up, and in
 * spite of failures, so that a command which is skipped loses no data. */

/* NULL if the data is zeros. The host's copy spares a relay between two devices. One that is still
 * on its way may yet fail, and is never passed on. */
static kiln_replica *source_of(const kiln_store *store, const kiln_segment *segment)
{
    for (size_t i = 0; segment->writer.replica && i < segment->copies.count; i++)
        if (segment->copies.items[i].replica == &store->host && !segment->copies.items[i].event)
            return segment->copies.items[i].replica;
    return segment->writer.replica;
}

static kiln_status start_transfer(const kiln_access *access, const kiln_replica *source,
                                  size_t start, size_t end, const kiln_submit_desc *desc)
{
    const kiln_replica *target = access->replica;
    if (!source)
        return kiln_fill(target->mover, target->base + start, "", 1, end - start, desc);
    return kiln_copy(target == &access->store->host ? source->mover : target->mover,
                     target->base + start, source->base + start, end - start, desc);
}

/* Brings the data of one segment, and of those after it that can share the transfer. */
static kiln_status fetch_from(const kiln_access *access, kiln_segment *first,
                              kiln_event_set *writers)
{
    const kiln_replica *source = source_of(access->store, first);
    size_t end = first->start;
    for (kiln_segment *segment = first; end < access->end; segment = segment->next) {
        if (kiln_segment_is_on(segment, access->replica) ||
            source_of(access->store, segment) != source)
            break;
        KILN_TRY(kiln_segment_reserve_copy(segment));
        KILN_TRY(kiln_event_set_add(writers, segment->writer.event));
        const kiln_uses *grounds = &segment->grounds;
        if (grounds->count > 0)
            KILN_TRY(kiln_event_set_add(writers, grounds->items[grounds->count - 1].event));
        end = segment->end;
    }
    kiln_event *transfer = NULL;
    KILN_TRY(start_transfer(
        access, source, first->start, end,
        KILN_DESC(kiln_submit_desc, .after = kiln_event_set_list(writers), .event = &transfer)));
    KILN_EACH_SEGMENT(segment, &access->store->segments, first->start, end)
    kiln_segment_add_copy(segment, (kiln_use){access->replica, transfer});
    kiln_event_release(transfer);
    return KILN_OK;
}

static kiln_status fetch(const kiln_access *access)
{
    EACH_SEGMENT_OF(segment, access)
    {
        if (kiln_segment_is_on(segment, access->replica))
            continue;
        kiln_event_set writers = {0};
        kiln_status status = fetch_from(access, segment, &writers);
        kiln_event_set_clear(&writers);
        KILN_TRY(status);
    }
    return KILN_OK;
}

/* ---- Order */

static kiln_status follow(const kiln_queue *queue, kiln_event_set *after, kiln_event *event)
{
    if (!event || (event->queue == queue && !queue->out_of_order) || !kiln_event_matters(event))
        return KILN_OK;
    return kiln_event_set_add(after, event);
}

static kiln_status find_conflicts(const kiln_queue *queue, const kiln_access *access,
                                  kiln_event_set *after)
{
    bool writes = access->mode & KILN_ACCESS_OUT;
    EACH_SEGMENT_OF(segment, access)
    {
        KILN_TRY(follow(queue, after, segment->writer.event));
        for (size_t i = 0; i < segment->copies.count; i++)
            if (writes || segment->copies.items[i].replica == access->replica)
                KILN_TRY(follow(queue, after, segment->copies.items[i].event));
        for (size_t i = 0; writes && i < segment->readers.count; i++)
            KILN_TRY(follow(queue, after, segment->readers.items[i].event));
        KILN_TRY(writes ? kiln_segment_reserve_writer(segment)
                        : kiln_segment_reserve_reader(segment));
    }
    return KILN_OK;
}

/* All that can fail. The accesses may overlap, so each step is taken for all before the next. */
static kiln_status prepare(const kiln_queue *queue, const kiln_access *accesses, size_t count,
                           kiln_event_set *after)
{
    for (const kiln_access *access = accesses; access < accesses + count; access++) {
        KILN_TRY(kiln_segments_cut(&access->store->segments, access->start));
        KILN_TRY(kiln_segments_cut(&access->store->segments, access->end));
        EACH_SEGMENT_OF(segment, access)
        kiln_segment_tidy(segment);
    }
    for (size_t i = 0; i < count; i++)
        if (accesses[i].mode & KILN_ACCESS_IN)
            KILN_TRY(fetch(&accesses[i]));
    for (size_t i = 0; i < count; i++)
        KILN_TRY(find_conflicts(queue, &accesses[i], after));
    return KILN_OK;
}

static void record(const kiln_access *accesses, size_t count, kiln_event *event)
{
    for (const kiln_access *access = accesses; access < accesses + count; access++) {
        kiln_use use = {access->replica, event};
        EACH_SEGMENT_OF(segment, access)
        {
            if (access->mode & KILN_ACCESS_OUT)
                kiln_segment_set_writer(segment, use);
            else if (segment->writer.event != event)
                kiln_segment_add_reader(segment, use);
            if (access->mode == KILN_ACCESS_OUT && event->queue->moves_buffers)
                kiln_segment_forget_grounds(segment);
        }
    }
    for (size_t i = 0; i < count; i++)
        kiln_segments_mend(&accesses[i].store->segments, accesses[i].start, accesses[i].end);
}

static int by_store(const void *left, const void *right)
{
    uintptr_t a = (uintptr_t)((const kiln_access *)left)->store;
    uintptr_t b = (uintptr_t)((const kiln_access *)right)->store;
    return (a > b) - (a < b);
}

static void each_lock(const kiln_access *sorted, size_t count, int (*act)(pthread_mutex_t *))
{
    for (size_t i = 0; i < count; i++)
        if (i == 0 || sorted[i].store != sorted[i - 1].store)
            act(&sorted[i].store->lock);
}

static kiln_status submit_locked(kiln_queue *queue, const kiln_access *accesses, size_t count,
                                 const kiln_submit_desc *desc, kiln_submitter *submit, void *data)
{
    kiln_event_set after = {0};
    kiln_event *event = NULL;
    kiln_status status = prepare(queue, accesses, count, &after);
    for (size_t i = 0; status == KILN_OK && i < desc->after.count; i++)
        status = kiln_event_set_add(&after, desc->after.events[i]);
    if (status == KILN_OK) {
        kiln_submit_desc ordered = *desc;
        ordered.struct_size = sizeof ordered;
        ordered.after = kiln_event_set_list(&after);
        ordered.event = &event;
        status = submit(&ordered, data);
    }
    kiln_event_set_clear(&after);
    if (!event)
        return status;
    record(accesses, count, event);
    if (desc->event)
        *desc->event = event;
    else
        kiln_event_release(event);
    return status;
}

kiln_status kiln_access_submit(kiln_queue *queue, kiln_access *accesses, size_t count,
                               const kiln_submit_desc *desc, kiln_submitter *submit, void *data)
{
    /* An empty range conflicts with nothing. Those go to the end, and are left out. */
    for (size_t i = count; i-- > 0;) {
        kiln_access access = accesses[i];
        if (access.start == access.end) {
            accesses[i] = accesses[--count];
            accesses[count] = access;
        }
    }
    if (kiln_queue_is_recording(queue))
        return kiln_record_accesses(accesses, count, desc, submit, data);
    if (count > 1)
        qsort(accesses, count, sizeof *accesses, by_store);
    each_lock(accesses, count, pthread_mutex_lock);
    kiln_status status = submit_locked(queue, accesses, count, desc, submit, data);
    each_lock(accesses, count, pthread_mutex_unlock);
    return status;
}
