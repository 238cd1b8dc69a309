/* The storage of events, and the failures that they carry. */
#include "lib/graph/record.h"

#include <stdlib.h>
#include <string.h>

/* Most commands fit in one size of block, and each queue keeps some of those for reuse. */
enum { BLOCK_BYTES = 896, MAX_RETURNED = 512, MAX_AFTER = 1 << 24 };

struct kiln_cause {
    atomic_size_t refs;
    char text[];
};

kiln_outcome kiln_outcome_with(kiln_status status, const char *text)
{
    if (status == KILN_OK)
        return (kiln_outcome){0};
    size_t bytes = strlen(text) + 1;
    kiln_cause *cause = malloc(sizeof *cause + bytes);
    if (cause) {
        atomic_init(&cause->refs, 1);
        memcpy(cause->text, text, bytes);
    }
    return (kiln_outcome){.status = status, .cause = cause};
}

kiln_outcome kiln_outcome_of(kiln_status status)
{
    return status == KILN_OK ? (kiln_outcome){0} : kiln_outcome_with(status, kiln_error_message());
}

const char *kiln_outcome_cause(const kiln_outcome *outcome)
{
    return outcome->cause ? outcome->cause->text : "there was no memory to record why";
}

kiln_outcome kiln_outcome_copy(const kiln_outcome *outcome)
{
    if (outcome->cause)
        kiln_ref(&outcome->cause->refs);
    return *outcome;
}

void kiln_outcome_clear(kiln_outcome *outcome)
{
    if (outcome->cause && kiln_unref(&outcome->cause->refs))
        free(outcome->cause);
    *outcome = (kiln_outcome){0};
}

kiln_status kiln_outcome_report(const kiln_outcome *outcome)
{
    if (outcome->status == KILN_OK)
        return KILN_OK;
    return kiln_fail(outcome->status, "%s%s",
                     outcome->inherited ? "a command depends on one that failed: " : "",
                     kiln_outcome_cause(outcome));
}

/* NULL if there is none, or if another submitter is looking. */
static kiln_event *take_spare(kiln_queue *queue)
{
    if (atomic_flag_test_and_set_explicit(&queue->spare_in_use, memory_order_acquire))
        return NULL;
    if (!queue->spare && atomic_load_explicit(&queue->returned, memory_order_relaxed)) {
        queue->spare = atomic_exchange(&queue->returned, NULL);
        atomic_store_explicit(&queue->returned_count, 0, memory_order_relaxed);
    }
    kiln_event *event = queue->spare;
    if (event)
        queue->spare = event->next;
    atomic_flag_clear_explicit(&queue->spare_in_use, memory_order_release);
    return event;
}

static void give_back(kiln_queue *queue, kiln_event *event)
{
    /* Racing threads may miscount, which only moves the limit a little. */
    size_t count = atomic_load_explicit(&queue->returned_count, memory_order_relaxed);
    if (!event->recyclable || (count >= MAX_RETURNED && atomic_load(&queue->returned))) {
        free(event);
        return;
    }
    atomic_store_explicit(&queue->returned_count, count + 1, memory_order_relaxed);
    event->next = atomic_load_explicit(&queue->returned, memory_order_relaxed);
    while (!atomic_compare_exchange_weak(&queue->returned, &event->next, event)) {
    }
}

kiln_status kiln_events_check(const kiln_queue *queue, kiln_events after, const char *function)
{
    if (after.count > MAX_AFTER)
        return kiln_invalid(
            "%s: after has %zu events; the limit is %d; gather them with kiln_queue_marker",
            function, after.count, MAX_AFTER);
    if (after.count > 0 && !after.events)
        return kiln_invalid("%s: after counts %zu events, but its list is NULL", function,
                            after.count);
    for (size_t i = 0; i < after.count; i++)
        if (after.events[i] && after.events[i]->queue->context != queue->context)
            return kiln_invalid("%s: event %zu in after belongs to another context than the queue; "
                                "wait for it with kiln_event_wait instead",
                                function, i);
    return KILN_OK;
}

static kiln_status allocate(kiln_queue *queue, kiln_events after, size_t payload_bytes,
                            kiln_event **event)
{
    size_t after_offset = sizeof(kiln_event) + (after.count + 1) * sizeof(kiln_edge);
    size_t payload_offset = after_offset + after.count * sizeof(kiln_command *);
    size_t bytes = payload_offset + KILN_BLOCK_ALIGN + payload_bytes;
    kiln_event *made = bytes <= BLOCK_BYTES ? take_spare(queue) : NULL;
    if (!made)
        made = malloc(kiln_max(bytes, BLOCK_BYTES));
    if (!made)
        return kiln_no_memory("a command");

    char *payload = (char *)made + payload_offset;
    *made = (kiln_event){
        .refs = 1,
        .queue = queue,
        .payload = payload + -(uintptr_t)payload % KILN_BLOCK_ALIGN,
        .command.after = (kiln_command **)(void *)((char *)made + after_offset),
        .recyclable = bytes <= BLOCK_BYTES,
        .edges = made->own_edges,
    };
    for (size_t i = 0; i < after.count; i++)
        if (after.events[i])
            made->edges[made->edge_count++].from = after.events[i];
    kiln_ref(&queue->refs);
    *event = made;
    return KILN_OK;
}

static kiln_status check_recorded(kiln_events after, bool recorded, const char *function)
{
    for (size_t i = 0; i < after.count; i++)
        if (after.events[i] && after.events[i]->stands_in != recorded)
            return kiln_invalid(recorded ? "%s: the queue is recording, but event %zu in after was "
                                           "not recorded; give it to kiln_graph_replay"
                                         : "%s: event %zu in after was only recorded, and will "
                                           "never finish; use the event of kiln_graph_replay",
                                function, i);
    return KILN_OK;
}

kiln_status kiln_event_create(kiln_queue *queue, kiln_events after, size_t payload_bytes,
                              const char *function, kiln_event **event)
{
    KILN_TRY(kiln_events_check(queue, after, function));
    KILN_TRY(check_recorded(after, false, function));
    kiln_event *made = NULL;
    KILN_TRY(allocate(queue, after, payload_bytes, &made));
    kiln_status status =
        queue->profiling || queue->traced ? kiln_timing_create(made, function) : KILN_OK;
    if (status == KILN_OK)
        *event = made;
    else
        kiln_event_release(made);
    return status;
}

kiln_status kiln_event_create_empty(kiln_queue *queue, kiln_events after, const char *function,
                                    kiln_event **event)
{
    KILN_TRY(kiln_event_create(queue, after, 0, function, event));
    if (kiln_device_has_streams(queue->device) && !queue->out_of_order) {
        (*event)->device = queue->device;
        (*event)->command.watched = true;
    }
    return KILN_OK;
}

kiln_status kiln_event_create_stand_in(kiln_queue *queue, kiln_events after, size_t payload_bytes,
                                       const char *function, kiln_event **event)
{
    KILN_TRY(kiln_events_check(queue, after, function));
    KILN_TRY(check_recorded(after, true, function));
    KILN_TRY(allocate(queue, after, payload_bytes, event));
    (*event)->stands_in = true;
    return KILN_OK;
}

kiln_status kiln_event_check(const kiln_event *event, const char *function)
{
    KILN_TRY(kiln_queue_check(event->queue, function));
    if (event->stands_in)
        return kiln_invalid("%s: the event's command was only recorded, and will never finish; use "
                            "the event of kiln_graph_replay",
                            function);
    return KILN_OK;
}

static void free_edges(kiln_event *event)
{
    if (event->edges != event->own_edges)
        free(event->edges);
}

kiln_status kiln_event_add_after(kiln_event *event, kiln_events more)
{
    if (more.count == 0)
        return KILN_OK;
    size_t count = event->edge_count + more.count;
    kiln_edge *edges = malloc((count + 1) * sizeof *edges + count * sizeof(kiln_command *));
    if (!edges)
        return kiln_no_memory("a command's dependencies");
    memcpy(edges, event->edges, event->edge_count * sizeof *edges);
    for (size_t i = 0; i < more.count; i++)
        edges[event->edge_count++].from = more.events[i];
    free_edges(event);
    event->edges = edges;
    event->command.after = (kiln_command **)(void *)(edges + count + 1);
    return KILN_OK;
}

void kiln_event_retain(kiln_event *event)
{
    if (event)
        kiln_ref(&event->refs);
}

void kiln_event_release(kiln_event *event)
{
    if (!event || kiln_context_inherited(event->queue->context) || !kiln_unref(&event->refs))
        return;
    if (atomic_load_explicit(&event->unsignalled, memory_order_relaxed)) {
        kiln_host_event_abandon(event);
        return;
    }
    kiln_queue *queue = event->queue;
    if (event->stands_in)
        kiln_record_drop(event);
    if (event->command.times)
        kiln_timing_destroy(event);
    if (event->graph)
        kiln_graph_release(event->graph);
    if (event->command.native && event->device->driver->retire)
        event->device->driver->retire(event->device, &event->command);
    kiln_kernel_release(event->kernel);
    kiln_outcome_clear(&event->outcome);
    if (event->past)
        kiln_past_release(event->past);
    free_edges(event);
    if (event->spans)
        free(event->spans);
    give_back(queue, event);
    kiln_queue_unref(queue);
}
