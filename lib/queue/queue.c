#include "lib/check/check.h"
#include "lib/queue/schedule.h"

#include <stdlib.h>

kiln_status kiln_queue_reserve_task_thread(kiln_queue *queue)
{
    if (atomic_load(&queue->has_task_thread))
        return KILN_OK;
    KILN_TRY(kiln_tasks_reserve());
    if (atomic_exchange(&queue->has_task_thread, true))
        kiln_tasks_release();
    return KILN_OK;
}

static kiln_status open_stream(kiln_queue *queue, void *const *native)
{
    KILN_TRY(kiln_queue_reserve_task_thread(queue));
    kiln_device *device = queue->device;
    const kiln_driver *driver = device->driver;
    bool timed = (queue->profiling || queue->traced) && driver->open_timed_stream;
    kiln_status status = native ? driver->interop->borrow_stream(device, *native, &queue->stream)
                                : (timed ? driver->open_timed_stream : driver->open_stream)(
                                      device, queue->out_of_order, &queue->stream);
    if (status != KILN_OK) {
        kiln_tasks_release();
        return status;
    }
    pthread_mutex_lock(&queue->context->schedule_lock);
    LIST_INSERT_HEAD(&device->queues, queue, in_device);
    pthread_mutex_unlock(&queue->context->schedule_lock);
    return KILN_OK;
}

static void close_stream(kiln_queue *queue)
{
    pthread_mutex_lock(&queue->context->schedule_lock);
    LIST_REMOVE(queue, in_device);
    pthread_mutex_unlock(&queue->context->schedule_lock);
    queue->device->driver->close_stream(queue->device, queue->stream);
}

kiln_status kiln_queue_open(kiln_device *device, const kiln_queue_desc *options,
                            void *const *native, kiln_queue **queue)
{
    KILN_TRY(kiln_device_open(device));
    return kiln_queue_make(device, options, native, queue);
}

kiln_status kiln_queue_make(kiln_device *device, const kiln_queue_desc *options,
                            void *const *native, kiln_queue **queue)
{
    kiln_queue *made = aligned_alloc(_Alignof(kiln_queue), sizeof *made);
    if (!made)
        return kiln_no_memory("a queue");
    *made = (kiln_queue){
        .context = device->context,
        .device = device,
        .out_of_order = options->out_of_order,
        .profiling = options->profiling,
        .traced = device->context->trace != NULL,
        .shares_stream = native != NULL,
        .refs = 1,
        .spare_in_use = ATOMIC_FLAG_INIT,
    };
    TAILQ_INIT(&made->unfinished);
    kiln_status status = kiln_device_has_streams(device) ? open_stream(made, native) : KILN_OK;
    if (status != KILN_OK) {
        free(made);
        return status;
    }
    kiln_device_retain(device);
    *queue = made;
    return KILN_OK;
}

kiln_status kiln_queue_open_internal(kiln_device *device, kiln_queue **queue)
{
    KILN_TRY(kiln_queue_make(device, &(kiln_queue_desc){0}, NULL, queue));
    (*queue)->traced = false;
    return KILN_OK;
}

kiln_status kiln_queue_open_on_host(kiln_context *context, kiln_queue **queue)
{
    kiln_device *cpu = NULL;
    KILN_TRY(kiln_device_host(context, &cpu));
    return kiln_queue_make(cpu, &(kiln_queue_desc){.out_of_order = true}, NULL, queue);
}

kiln_status kiln_queue_create(kiln_device *device, const kiln_queue_desc *desc, kiln_queue **queue)
{
    KILN_REQUIRE(queue);
    kiln_queue_desc options;
    KILN_READ_DESC(options, desc);
    KILN_TRY(kiln_device_resolve(NULL, &device));
    kiln_check_warn_if_bypassed(device);
    return kiln_queue_open(device, &options, NULL, queue);
}

kiln_device *kiln_queue_device(const kiln_queue *queue)
{
    return queue ? queue->device : NULL;
}

kiln_status kiln_queue_check(const kiln_queue *queue, const char *function)
{
    if (!queue)
        return kiln_invalid("%s: queue is NULL; check what kiln_queue_create returned", function);
    kiln_context *context = queue->context;
    return kiln_context_resolve(&context);
}

void kiln_queue_retain(kiln_queue *queue)
{
    if (queue)
        kiln_ref(&queue->refs);
}

static void free_events(kiln_event *event)
{
    for (kiln_event *next; event; event = next) {
        next = event->next;
        free(event);
    }
}

void kiln_queue_unref(kiln_queue *queue)
{
    if (!kiln_unref(&queue->refs))
        return;
    kiln_device *device = queue->device;
    if (kiln_device_has_streams(device))
        close_stream(queue);
    if (queue->has_task_thread)
        kiln_tasks_release();
    kiln_graph_release(queue->recording);
    free(queue->tracks);
    kiln_past_close(queue);
    free(queue->last_resort);
    free_events(queue->spare);
    free_events(queue->returned);
    kiln_outcome_clear(&queue->failure);
    free(queue);
    kiln_device_release(device);
}

void kiln_queue_release(kiln_queue *queue)
{
    if (!queue || kiln_context_inherited(queue->context))
        return;
    /* Commands that were never reported would keep the queue for ever. */
    kiln_schedule_flush(queue);
    kiln_queue_unref(queue);
}
