/* A store's life: its memory on each device, and the queues that move data between them. */
#include "lib/buffer/store.h"

#include "lib/buffer/host.h"
#include "lib/context/log.h"
#include "lib/memory/memory.h"
#include "lib/queue/schedule.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* ---- Movers. A device's replicas share one. The device cannot own it, as a queue keeps its
 * context alive. */

static kiln_status take_mover(kiln_device *device, kiln_queue **mover)
{
    kiln_status status = KILN_OK;
    pthread_mutex_lock(&device->open_lock);
    if (device->mover_users == 0) {
        status = kiln_queue_make(device, KILN_DESC(kiln_queue_desc, .out_of_order = true), NULL,
                                 &device->mover);
        if (status == KILN_OK)
            device->mover->moves_buffers = true;
    }
    device->mover_users += status == KILN_OK;
    *mover = device->mover;
    pthread_mutex_unlock(&device->open_lock);
    return status;
}

static void give_up_mover(kiln_queue *mover)
{
    kiln_device *device = mover->device;
    pthread_mutex_lock(&device->open_lock);
    bool last = --device->mover_users == 0;
    pthread_mutex_unlock(&device->open_lock);
    if (last)
        kiln_queue_release(mover);
}

/* ---- Replicas */

static kiln_status allocate(const kiln_store *store, kiln_replica *replica)
{
    return kiln_allocate(replica->mover->device, store->bytes, KILN_MEMORY_DEVICE,
                         (void **)&replica->base);
}

static void clear_replica(kiln_replica *replica)
{
    if (replica->base && !replica->borrowed)
        kiln_deallocate(replica->mover->context, replica->base);
    give_up_mover(replica->mover);
}

static kiln_status find_replica(kiln_store *store, kiln_device *device, kiln_replica **found)
{
    kiln_replica *replica = &store->host;
    while (device && replica && replica->mover->device != device)
        replica = replica->next;
    if (!replica) {
        replica = calloc(1, sizeof *replica);
        kiln_status status = replica ? take_mover(device, &replica->mover)
                                     : kiln_no_memory("the record of its memory");
        if (status != KILN_OK) {
            free(replica);
            return status;
        }
        replica->next = store->host.next;
        store->host.next = replica;
    }
    *found = replica;
    return replica->base ? KILN_OK : allocate(store, replica);
}

kiln_status kiln_store_replica(kiln_store *store, kiln_device *device, kiln_replica **replica)
{
    pthread_mutex_lock(&store->lock);
    kiln_status status = find_replica(store, device, replica);
    pthread_mutex_unlock(&store->lock);
    return status;
}

/* ---- The store */

static void destroy(kiln_store *store)
{
    kiln_segments_clear(&store->segments);
    for (kiln_replica *replica = store->host.next, *next; replica; replica = next) {
        next = replica->next;
        clear_replica(replica);
        free(replica);
    }
    clear_replica(&store->host);
    pthread_mutex_destroy(&store->lock);
    free(store);
}

kiln_status kiln_store_create(kiln_context *context, size_t bytes, void *memory, const char *name,
                              kiln_store **store)
{
    kiln_device *host = NULL;
    KILN_TRY(kiln_device_host(context, &host));
    size_t label_bytes = sizeof "the buffer" + (name ? strlen(name) : 0);
    kiln_store *made = malloc(sizeof *made + label_bytes);
    if (!made)
        return kiln_no_memory("a buffer");
    *made = (kiln_store){
        .refs = 1,
        .context = context,
        .bytes = bytes,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .host = {.base = memory, .borrowed = memory != NULL},
    };
    if (name)
        (void)snprintf(made->label, label_bytes, "buffer '%s'", name);
    else
        (void)snprintf(made->label, label_bytes, "the buffer");

    kiln_status status = take_mover(host, &made->host.mover);
    if (status != KILN_OK) {
        free(made);
        return status;
    }
    status = kiln_segments_init(&made->segments, bytes, memory ? &made->host : NULL);
    if (status == KILN_OK)
        *store = made;
    else
        destroy(made);
    return status;
}

static void destroy_on_own_thread(kiln_task *task)
{
    kiln_tasks_may_block();
    destroy(KILN_CONTAINER(task, kiln_store, reaper));
}

/* It waits for one user at a time, so it needs no memory and cannot fail. */
static void destroy_once_unused(kiln_store *store)
{
    kiln_task *task = &store->reaper;
    /* Once it is on the list, another thread may destroy the store, and the context with it. */
    kiln_context *context = store->context;
    kiln_context_retain(context);
    kiln_event *user;
    while ((user = kiln_segments_next_user(&store->segments)) && !kiln_callbacks_add(user, task)) {
    }
    kiln_context_release(context);
    if (user)
        return;

    /* A GPU may block to free. Its mover makes sure that there is a thread. */
    const kiln_replica *gpu = store->host.next;
    while (gpu && !kiln_device_has_streams(gpu->mover->device))
        gpu = gpu->next;
    if (gpu) {
        task->finish = destroy_on_own_thread;
        kiln_tasks_post(task);
    } else {
        destroy(store);
    }
}

static void look_again(kiln_task *task)
{
    destroy_once_unused(KILN_CONTAINER(task, kiln_store, reaper));
}

static void warn_of_loss(const kiln_store *store)
{
    size_t lost = 0;
    for (const kiln_segment *segment = store->segments.first; segment; segment = segment->next)
        if (!kiln_segment_is_on(segment, &store->host))
            lost += segment->end - segment->start;
    if (lost > 0)
        kiln_log(store->context, KILN_LOG_WARN,
                 "%s was released while %zu bytes of the memory that it wraps were out of date; "
                 "call kiln_buffer_write_back first",
                 store->label, lost);
}

void kiln_store_release(kiln_store *store)
{
    if (!kiln_unref(&store->refs))
        return;
    kiln_store_end_mappings(store);
    if (store->host.borrowed)
        warn_of_loss(store);
    store->reaper = (kiln_task){.finish = look_again};
    destroy_once_unused(store);
}
