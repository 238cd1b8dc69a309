/* Reads, writes and mappings. Each is a command that lasts until the host lets go, so it takes its
 * place among the others by the same rules. */
#include "lib/buffer/host.h"

#include "lib/buffer/access.h"
#include "lib/buffer/event_set.h"
#include "lib/memory/memory.h"
#include "lib/queue/schedule.h"

#include <string.h>

typedef struct {
    kiln_queue *queue;
    kiln_event *gate;      /* NULL: only look */
    kiln_event_set before; /* references */
} request;

static void let_go(kiln_event *gate)
{
    kiln_host_event_signal(gate, KILN_OK, NULL);
    kiln_event_release(gate);
}

static kiln_status submit_request(const kiln_submit_desc *desc, void *data)
{
    request *r = data;
    for (size_t i = 0; i < desc->after.count; i++) {
        size_t had = r->before.count;
        if (desc->after.events[i] != r->gate)
            KILN_TRY(kiln_event_set_add(&r->before, desc->after.events[i]));
        if (r->before.count > had)
            kiln_event_retain(desc->after.events[i]);
    }
    if (!r->gate)
        return KILN_OK;
    kiln_event *event = NULL;
    KILN_TRY(kiln_event_create(r->queue, desc->after, 0, "the host's access to a buffer", &event));
    return kiln_schedule_submit(event, desc->event);
}

static kiln_status wait_for(kiln_event *event, const kiln_access *access, const char *function)
{
    kiln_status status = kiln_event_wait(event);
    if (status == KILN_OK)
        return KILN_OK;
    if (!atomic_load(&event->finished))
        return kiln_fail(status, "%s: %s", function, kiln_error_message());
    if (access->mode == KILN_ACCESS_OUT)
        return KILN_OK;
    return kiln_fail(KILN_ERROR_DEPENDENCY, "%s: a command on %s failed: %s", function,
                     access->store->label, kiln_error_message());
}

static kiln_status take_turn(kiln_access *access, kiln_event *gate, const char *function)
{
    request r = {.queue = access->store->host.mover, .gate = gate};
    kiln_status status = kiln_access_submit(
        r.queue, access, 1, KILN_DESC(kiln_submit_desc, .after = {&gate, 1}), submit_request, &r);
    for (size_t i = 0; i < r.before.count; i++) {
        if (status == KILN_OK)
            status = wait_for(r.before.items[i], access, function);
        kiln_event_release(r.before.items[i]);
    }
    kiln_event_set_clear(&r.before);
    return status;
}

/* The first turn leaves no trace, so a failure that it finds stays with the buffer. The second
 * has only what other threads submitted meanwhile to wait for. */
static kiln_status begin(kiln_buffer *buffer, size_t offset, size_t bytes, kiln_access_mode mode,
                         const char *function, kiln_mapping *mapping)
{
    kiln_access access;
    KILN_TRY(kiln_access_make(buffer, offset, bytes, mode, NULL, function, &access));
    KILN_TRY(take_turn(&access, NULL, function));
    *mapping = (kiln_mapping){
        .store = access.store, .address = kiln_access_address(&access), .thread = pthread_self()};
    KILN_TRY(kiln_host_event_create(access.store->context, &mapping->gate));
    kiln_status status = take_turn(&access, mapping->gate, function);
    if (status != KILN_OK)
        let_go(mapping->gate);
    return status;
}

static kiln_status check_copy(const kiln_buffer *buffer, size_t offset, const void *memory,
                              size_t bytes, const char *function)
{
    KILN_TRY(kiln_buffer_check(buffer, offset, bytes, function));
    return bytes ? kiln_check_host_memory(buffer->store->context, memory, bytes, function)
                 : KILN_OK;
}

kiln_status kiln_buffer_read(kiln_buffer *buffer, size_t offset, void *to, size_t bytes)
{
    KILN_TRY(check_copy(buffer, offset, to, bytes, __func__));
    if (bytes == 0)
        return KILN_OK;
    kiln_mapping mapping;
    KILN_TRY(begin(buffer, offset, bytes, KILN_ACCESS_IN, __func__, &mapping));
    if (to != mapping.address)
        memmove(to, mapping.address, bytes);
    let_go(mapping.gate);
    return KILN_OK;
}

kiln_status kiln_buffer_write_as(kiln_buffer *buffer, size_t offset, const void *from, size_t bytes,
                                 const char *function)
{
    KILN_TRY(check_copy(buffer, offset, from, bytes, function));
    if (bytes == 0)
        return KILN_OK;
    kiln_mapping mapping;
    KILN_TRY(begin(buffer, offset, bytes, KILN_ACCESS_OUT, function, &mapping));
    memmove(mapping.address, from, bytes);
    let_go(mapping.gate);
    return KILN_OK;
}

kiln_status kiln_buffer_write(kiln_buffer *buffer, size_t offset, const void *from, size_t bytes)
{
    return kiln_buffer_write_as(buffer, offset, from, bytes, __func__);
}

kiln_status kiln_buffer_write_back(kiln_buffer *buffer)
{
    KILN_TRY(kiln_buffer_check(buffer, 0, 0, __func__));
    if (!buffer->store->host.borrowed)
        return kiln_invalid("%s: %s wraps no memory of the application's; use kiln_buffer_read",
                            __func__, buffer->store->label);
    kiln_mapping mapping;
    KILN_TRY(begin(buffer, 0, buffer->bytes, KILN_ACCESS_INOUT, __func__, &mapping));
    let_go(mapping.gate);
    return KILN_OK;
}

kiln_status kiln_buffer_map(kiln_buffer *buffer, size_t offset, size_t bytes, kiln_access_mode mode,
                            void **address)
{
    KILN_REQUIRE(address);
    if (!kiln_is_access_mode(mode))
        return kiln_invalid("%s: %d is not a kiln_access_mode; give KILN_ACCESS_IN, OUT or INOUT",
                            __func__, (int)mode);
    kiln_mapping *mapping = malloc(sizeof *mapping);
    kiln_status status = mapping ? begin(buffer, offset, bytes, mode, __func__, mapping)
                                 : kiln_no_memory("a mapping");
    if (status != KILN_OK) {
        free(mapping);
        return status;
    }
    *address = mapping->address;
    kiln_context *context = buffer->store->context;
    pthread_mutex_lock(&context->schedule_lock);
    LIST_INSERT_HEAD(&context->mappings, mapping, in_context);
    pthread_mutex_unlock(&context->schedule_lock);
    return KILN_OK;
}

/* Ends a mapping at that address, or at any for NULL. Threads may each have one of the same range,
 * and the caller's own is preferred. */
static bool end_mapping(const kiln_store *store, const void *address)
{
    kiln_mapping *found = NULL;
    pthread_mutex_lock(&store->context->schedule_lock);
    for (kiln_mapping *mapping = LIST_FIRST(&store->context->mappings);
         mapping && !(found && pthread_equal(found->thread, pthread_self()));
         mapping = LIST_NEXT(mapping, in_context))
        if (mapping->store == store && (!address || mapping->address == address))
            found = mapping;
    if (found)
        LIST_REMOVE(found, in_context);
    pthread_mutex_unlock(&store->context->schedule_lock);
    if (!found)
        return false;
    let_go(found->gate);
    free(found);
    return true;
}

kiln_status kiln_buffer_unmap(kiln_buffer *buffer, const void *address)
{
    KILN_TRY(kiln_buffer_check(buffer, 0, 0, __func__));
    KILN_REQUIRE(address);
    if (end_mapping(buffer->store, address))
        return KILN_OK;
    return kiln_invalid("%s: %p is not what kiln_buffer_map gave for %s, or is unmapped already",
                        __func__, address, buffer->store->label);
}

void kiln_store_end_mappings(kiln_store *store)
{
    while (end_mapping(store, NULL)) {
    }
}
