/* Reads, writes and mappings. Each is a command that lasts until the host lets go, so it takes its
 * place among the others by the same rules. */
#include "lib/buffer/host.h"

#include "lib/buffer/access.h"
#include "lib/buffer/event_set.h"
#include "lib/memory.h"

#include <string.h>

struct kiln_mapping {
    void *address;
    sem_t done;
    LIST_ENTRY(kiln_mapping) in_store;
};

typedef struct {
    kiln_queue *queue;
    kiln_mapping *mapping; /* NULL: only look */
    kiln_event_set before; /* references */
} request;

static kiln_status hold(void *data)
{
    kiln_mapping *mapping = data;
    while (sem_wait(&mapping->done) != 0) {
    }
    sem_destroy(&mapping->done);
    free(mapping);
    return KILN_OK;
}

static void let_go(kiln_mapping *mapping)
{
    sem_post(&mapping->done);
}

static kiln_status submit_request(const kiln_submit_desc *desc, void *data)
{
    request *r = data;
    for (size_t i = 0; i < desc->after.count; i++) {
        size_t had = r->before.count;
        KILN_TRY(kiln_event_set_add(&r->before, desc->after.events[i]));
        if (r->before.count > had)
            kiln_event_retain(desc->after.events[i]);
    }
    return r->mapping ? kiln_host_task(r->queue, hold, r->mapping, desc) : KILN_OK;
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

/* Waits for the access's turn. Takes over the mapping, unless it succeeds. */
static kiln_status take_turn(kiln_access *access, kiln_mapping *mapping, const char *function)
{
    request r = {.queue = access->store->host.mover, .mapping = mapping};
    kiln_status status = kiln_access_submit(
        r.queue, access, 1, KILN_DESC(kiln_submit_desc, .event = NULL), submit_request, &r);
    bool submitted = status == KILN_OK;
    for (size_t i = 0; i < r.before.count; i++) {
        if (status == KILN_OK)
            status = wait_for(r.before.items[i], access, function);
        kiln_event_release(r.before.items[i]);
    }
    kiln_event_set_clear(&r.before);
    if (mapping && !submitted)
        free(mapping);
    else if (mapping && status != KILN_OK)
        let_go(mapping);
    return status;
}

/* The first turn leaves no trace, so a failure that it finds stays with the buffer. The second
 * has only what other threads submitted meanwhile to wait for. */
static kiln_status begin(kiln_buffer *buffer, size_t offset, size_t bytes, kiln_access_mode mode,
                         const char *function, kiln_mapping **mapping)
{
    kiln_access access;
    KILN_TRY(kiln_access_make(buffer, offset, bytes, mode, NULL, function, &access));
    KILN_TRY(take_turn(&access, NULL, function));
    kiln_mapping *made = malloc(sizeof *made);
    if (!made)
        return kiln_no_memory("a mapping");
    *made = (kiln_mapping){.address = kiln_access_address(&access)};
    sem_init(&made->done, 0, 0);
    KILN_TRY(take_turn(&access, made, function));
    *mapping = made;
    return KILN_OK;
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
    kiln_mapping *mapping = NULL;
    KILN_TRY(begin(buffer, offset, bytes, KILN_ACCESS_IN, __func__, &mapping));
    if (to != mapping->address)
        memmove(to, mapping->address, bytes);
    let_go(mapping);
    return KILN_OK;
}

kiln_status kiln_buffer_write_as(kiln_buffer *buffer, size_t offset, const void *from, size_t bytes,
                                 const char *function)
{
    KILN_TRY(check_copy(buffer, offset, from, bytes, function));
    if (bytes == 0)
        return KILN_OK;
    kiln_mapping *mapping = NULL;
    KILN_TRY(begin(buffer, offset, bytes, KILN_ACCESS_OUT, function, &mapping));
    memmove(mapping->address, from, bytes);
    let_go(mapping);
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
    kiln_mapping *mapping = NULL;
    KILN_TRY(begin(buffer, 0, buffer->bytes, KILN_ACCESS_INOUT, __func__, &mapping));
    let_go(mapping);
    return KILN_OK;
}

kiln_status kiln_buffer_map(kiln_buffer *buffer, size_t offset, size_t bytes, kiln_access_mode mode,
                            void **address)
{
    KILN_REQUIRE(address);
    if (!kiln_is_access_mode(mode))
        return kiln_invalid("%s: %d is not a kiln_access_mode", __func__, (int)mode);
    kiln_mapping *mapping = NULL;
    KILN_TRY(begin(buffer, offset, bytes, mode, __func__, &mapping));
    *address = mapping->address;
    pthread_mutex_lock(&buffer->store->lock);
    LIST_INSERT_HEAD(&buffer->store->mappings, mapping, in_store);
    pthread_mutex_unlock(&buffer->store->lock);
    return KILN_OK;
}

kiln_status kiln_buffer_unmap(kiln_buffer *buffer, const void *address)
{
    KILN_TRY(kiln_buffer_check(buffer, 0, 0, __func__));
    kiln_store *store = buffer->store;
    pthread_mutex_lock(&store->lock);
    kiln_mapping *mapping = LIST_FIRST(&store->mappings);
    while (mapping && mapping->address != address)
        mapping = LIST_NEXT(mapping, in_store);
    if (mapping)
        LIST_REMOVE(mapping, in_store);
    pthread_mutex_unlock(&store->lock);
    if (!mapping)
        return kiln_invalid(
            "%s: %p is not what kiln_buffer_map gave for %s, or is unmapped already", __func__,
            address, store->label);
    let_go(mapping);
    return KILN_OK;
}

void kiln_store_end_mappings(kiln_store *store)
{
    for (kiln_mapping *mapping = LIST_FIRST(&store->mappings), *next; mapping; mapping = next) {
        next = LIST_NEXT(mapping, in_store);
        let_go(mapping);
    }
}
