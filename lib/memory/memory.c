/* Allocations, and the context's record of them. Each keeps its context alive until freed. */
#include "lib/memory/memory.h"
#include "common/cpu_abi.h"
#include "lib/check/check.h"
#include "lib/device/rehearsal.h"
#include "lib/graph/record.h"
#include "lib/queue/schedule.h"

#include <search.h>
#include <stdlib.h>

typedef struct {
    kiln_allocation allocation;
    bool freeing; /* kiln_free has been submitted */
} record;

int kiln_allocation_compare(const void *left, const void *right)
{
    const kiln_allocation *a = left, *b = right;
    uintptr_t a_base = (uintptr_t)a->base, b_base = (uintptr_t)b->base;
    if (a_base < b_base)
        return b_base - a_base < a->bytes ? 0 : -1;
    return a_base - b_base < b->bytes ? 0 : 1;
}

/* Needs the memory lock. */
static record *find(kiln_context *context, const void *address)
{
    kiln_allocation key = {.base = (void *)address, .bytes = 1};
    record **node = (record **)tfind(&key, &context->allocations, kiln_allocation_compare);
    return node ? *node : NULL;
}

bool kiln_allocation_find(kiln_context *context, const void *address, kiln_allocation *found)
{
    pthread_mutex_lock(&context->memory_lock);
    const record *entry = find(context, address);
    if (entry)
        *found = entry->allocation;
    pthread_mutex_unlock(&context->memory_lock);
    return entry != NULL;
}

static void deallocate(kiln_allocation allocation)
{
    if (kiln_rehearsal_hides(&allocation))
        allocation.base = kiln_cpu_reveal(allocation.base);
    allocation.device->driver->deallocate(&allocation);
}

kiln_status kiln_check_host_memory(kiln_context *context, const void *memory, size_t bytes,
                                   const char *function)
{
    if (!memory)
        return kiln_invalid("%s: the host's memory is NULL", function);
    kiln_allocation found;
    if (!kiln_allocation_find(context, memory, &found))
        return KILN_OK;
    if (found.kind == KILN_MEMORY_DEVICE && found.device->driver != &kiln_cpu_driver)
        return kiln_invalid("%s: %p is device memory of %s, which the host cannot touch; use "
                            "kiln_copy_to_buffer or kiln_copy_from_buffer",
                            function, memory, found.device->selector);
    size_t offset = (size_t)((const char *)memory - (const char *)found.base);
    if (bytes > found.bytes - offset)
        return kiln_invalid("%s: the host's memory is an allocation of %zu bytes, too small for "
                            "%zu bytes at offset %zu; check the size, which is in bytes",
                            function, found.bytes, bytes, offset);
    return KILN_OK;
}

static kiln_status allocate_and_record(kiln_context *context, record *entry)
{
    kiln_allocation *allocation = &entry->allocation;
    KILN_TRY(allocation->device->driver->allocate(allocation));
    if (kiln_rehearsal_hides(allocation))
        allocation->base = kiln_cpu_hide(allocation->base);
    pthread_mutex_lock(&context->memory_lock);
    bool recorded = tsearch(entry, &context->allocations, kiln_allocation_compare) != NULL;
    pthread_mutex_unlock(&context->memory_lock);
    if (recorded)
        return KILN_OK;
    deallocate(*allocation);
    return kiln_no_memory("the record of an allocation");
}

static const char *advice_on_size(kiln_status status, size_t bytes)
{
    if (bytes > PTRDIFF_MAX)
        return "; is the size negative?";
    return status == KILN_ERROR_OUT_OF_MEMORY ? "; ask for less, or free memory and wait first"
                                              : "";
}

kiln_status kiln_allocate(kiln_device *device, size_t bytes, kiln_memory_kind kind, void **base)
{
    record *entry = malloc(sizeof *entry);
    if (!entry)
        return kiln_no_memory("the record of an allocation");
    *entry = (record){.allocation = {NULL, kiln_max(bytes, 1), kind, device}};
    kiln_status status = allocate_and_record(device->context, entry);
    if (status != KILN_OK) {
        free(entry);
        return kiln_fail(status, "cannot allocate %zu bytes on %s: %s%s", bytes, device->selector,
                         kiln_error_message(), advice_on_size(status, bytes));
    }
    kiln_context_retain(device->context);
    *base = entry->allocation.base;
    return KILN_OK;
}

static void *allocate(kiln_queue *queue, size_t bytes, kiln_memory_kind kind, const char *function)
{
    void *base = NULL;
    if (kiln_queue_check(queue, function) == KILN_OK &&
        kiln_allocate(queue->device, bytes, kind, &base) != KILN_OK)
        kiln_error_set("%s: %s", function, kiln_error_message());
    return base;
}

void *kiln_malloc_device(kiln_queue *queue, size_t bytes)
{
    return allocate(queue, bytes, KILN_MEMORY_DEVICE, __func__);
}

void *kiln_malloc_host(kiln_queue *queue, size_t bytes)
{
    return allocate(queue, bytes, KILN_MEMORY_HOST, __func__);
}

void *kiln_malloc_shared(kiln_queue *queue, size_t bytes)
{
    return allocate(queue, bytes, KILN_MEMORY_SHARED, __func__);
}

void kiln_deallocate(kiln_context *context, void *base)
{
    pthread_mutex_lock(&context->memory_lock);
    record *entry = find(context, base);
    tdelete(entry, &context->allocations, kiln_allocation_compare);
    pthread_mutex_unlock(&context->memory_lock);
    deallocate(entry->allocation);
    free(entry);
    kiln_context_release(context);
}

static kiln_status run_free(kiln_event *event)
{
    const kiln_allocation *allocation = &(*(record **)event->payload)->allocation;
    kiln_status status =
        kiln_device_checks(allocation->device) ? kiln_check_free(event, allocation) : KILN_OK;
    kiln_deallocate(event->queue->context, allocation->base);
    return status;
}

/* Needs the memory lock. */
static kiln_status claim(kiln_context *context, void *memory, record **claimed)
{
    record *entry = find(context, memory);
    if (!entry)
        return kiln_invalid(
            "kiln_free: %p is not an allocation of the queue's context, or is "
            "freed already; it takes only what kiln_malloc_device and its kin gave, and only once",
            memory);
    if (entry->allocation.base != memory)
        return kiln_invalid("kiln_free: %p is inside the allocation at %p; pass that address",
                            memory, entry->allocation.base);
    if (entry->freeing)
        return kiln_invalid("kiln_free: %p is freed already; free it only once", memory);
    entry->freeing = true;
    *claimed = entry;
    return KILN_OK;
}

static kiln_status build_free(kiln_queue *queue, record *entry, kiln_events after,
                              kiln_event **event)
{
    KILN_TRY(kiln_event_create(queue, after, sizeof(record *), "kiln_free", event));
    *(record **)(*event)->payload = entry;
    (*event)->call = run_free;
    (*event)->call_is_brief = !kiln_device_has_streams(entry->allocation.device);
    (*event)->call_is_self_contained = (*event)->cleans_up = true;
    return KILN_OK;
}

static kiln_status submit_free(kiln_queue *queue, record *entry, kiln_events after)
{
    kiln_event *event = NULL;
    KILN_TRY(build_free(queue, entry, after, &event));
    return kiln_schedule_submit(event, NULL);
}

/* It follows the graph's end, and what the queue was given before it began recording. */
static kiln_status free_with_graph(kiln_queue *queue, record *entry)
{
    kiln_event *after[2] = {NULL, NULL};
    kiln_queue *own = NULL;
    kiln_event *marker = NULL;
    KILN_TRY(kiln_event_create_empty(queue, (kiln_events){0}, "kiln_free", &marker));
    marker->cleans_up = true;
    KILN_TRY(kiln_schedule_submit(marker, &after[0]));
    kiln_status status = kiln_record_lifetime(queue, &after[1]);
    if (status == KILN_OK)
        status = kiln_queue_open_on_host(queue->context, &own);
    if (status == KILN_OK)
        status = submit_free(own, entry, (kiln_events){after, 2});
    kiln_queue_release(own);
    kiln_event_release(after[0]);
    kiln_event_release(after[1]);
    return status;
}

kiln_status kiln_free(kiln_queue *queue, void *memory)
{
    KILN_TRY(kiln_queue_check(queue, __func__));
    if (!memory)
        return KILN_OK;
    kiln_context *context = queue->context;
    record *entry = NULL;
    pthread_mutex_lock(&context->memory_lock);
    kiln_status status = claim(context, memory, &entry);
    pthread_mutex_unlock(&context->memory_lock);
    KILN_TRY(status);

    status = kiln_queue_is_recording(queue) ? free_with_graph(queue, entry)
                                            : submit_free(queue, entry, (kiln_events){0});
    if (status != KILN_OK) {
        pthread_mutex_lock(&context->memory_lock);
        entry->freeing = false;
        pthread_mutex_unlock(&context->memory_lock);
    }
    return status;
}

kiln_status kiln_borrow(kiln_queue *queue, size_t bytes, void **base, kiln_event **freeing)
{
    kiln_context *context = queue->context;
    void *memory = NULL;
    KILN_TRY(kiln_allocate(queue->device, bytes, KILN_MEMORY_DEVICE, &memory));
    pthread_mutex_lock(&context->memory_lock);
    record *entry = find(context, memory);
    pthread_mutex_unlock(&context->memory_lock);
    kiln_status status = kiln_queue_is_recording(queue)
                             ? free_with_graph(queue, entry)
                             : build_free(queue, entry, (kiln_events){0}, freeing);
    if (status == KILN_OK)
        *base = memory;
    else
        kiln_deallocate(context, memory);
    return status;
}
