#include "lib/check/past.h"

#include "lib/queue/queue.h"

#include <stdlib.h>

typedef struct {
    kiln_command_id first, end;
} id_range;

/* Sorted ranges that do not touch. An in-order queue needs only one. */
struct kiln_past {
    atomic_size_t refs;
    size_t count;
    id_range ranges[];
};

/* Stands in where there is no memory. It can hide a finding, but never invent one. */
static kiln_past everything;

bool kiln_past_has(const kiln_past *past, kiln_command_id command)
{
    size_t low = 0, high = past ? past->count : 0;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (command < past->ranges[middle].first)
            high = middle;
        else if (command >= past->ranges[middle].end)
            low = middle + 1;
        else
            return true;
    }
    return past == &everything;
}

void kiln_past_release(kiln_past *past)
{
    if (past && past != &everything && kiln_unref(&past->refs))
        free(past);
}

static void add_ranges(kiln_past **past, const id_range *more, size_t more_count)
{
    kiln_past *old = *past;
    size_t old_count = old ? old->count : 0, count = 0;
    if (old == &everything)
        return;
    kiln_past *made = malloc(sizeof *made + (old_count + more_count) * sizeof *more);
    for (size_t i = 0, j = 0; made && i + j < old_count + more_count;) {
        bool old_next = j == more_count || (i < old_count && old->ranges[i].first < more[j].first);
        id_range next = old_next ? old->ranges[i++] : more[j++];
        if (count > 0 && next.first <= made->ranges[count - 1].end)
            made->ranges[count - 1].end = kiln_max(made->ranges[count - 1].end, next.end);
        else
            made->ranges[count++] = next;
    }
    if (made) {
        atomic_init(&made->refs, 1);
        made->count = count;
    }
    *past = made ? made : &everything;
    kiln_past_release(old);
}

void kiln_past_join(kiln_past **past, kiln_past *more)
{
    if (!more || more == *past)
        return;
    if (*past && more != &everything) {
        add_ranges(past, more->ranges, more->count);
        return;
    }
    kiln_past_release(*past);
    kiln_ref(&more->refs);
    *past = more;
}

kiln_command_id kiln_event_id(const kiln_event *event)
{
    return (event->queue->past.number << KILN_SERIAL_BITS) + event->serial - 1;
}

static bool gathers(const kiln_event *event)
{
    return event->queue->out_of_order && (event->cleans_up || event->fence);
}

void kiln_past_begin(kiln_event *event)
{
    kiln_context *context = event->queue->context;
    kiln_queue_past *queue = &event->queue->past;
    if (!queue->number)
        queue->number = ++context->queues_numbered;
    if (gathers(event))
        queue->latest_gather = event->serial;
    bool follows_all = gathers(event) || !event->queue->out_of_order;
    kiln_past_join(&event->past, context->observed);
    kiln_past_join(&event->past, follows_all ? queue->finished : queue->barrier);
}

void kiln_past_end(kiln_event *event)
{
    kiln_queue_past *queue = &event->queue->past;
    if (queue->number) {
        kiln_command_id id = kiln_event_id(event);
        add_ranges(&event->past, &(id_range){id, id + 1}, 1);
    }
    /* The application's own code may have waited for anything that the host knows of. */
    if (kiln_event_is_host_task(event) || event->queue->holds_host_events)
        kiln_past_join(&event->past, event->queue->context->observed);
    kiln_past_join(&queue->finished, event->past);
    if (event->fence == KILN_FENCE_BARRIER)
        kiln_past_join(&queue->barrier, event->past);
    if (event->serial >= queue->latest_gather)
        return;
    kiln_event *next = TAILQ_NEXT(event, in_queue);
    while (next && !gathers(next))
        next = TAILQ_NEXT(next, in_queue);
    if (next)
        kiln_past_join(&next->past, event->past);
}

void kiln_past_observe(const kiln_event *event)
{
    kiln_context *context = event->queue->context;
    if (!kiln_context_is_checked(context))
        return;
    pthread_mutex_lock(&context->schedule_lock);
    kiln_past_join(&context->observed, event->past);
    pthread_mutex_unlock(&context->schedule_lock);
}

/* Filling in the serials that it never used lets a run of spent queues become one range. */
void kiln_past_close(kiln_queue *queue)
{
    kiln_context *context = queue->context;
    if (!kiln_context_is_checked(context))
        return;
    kiln_command_id first = queue->past.number << KILN_SERIAL_BITS;
    id_range unused = {first + queue->submitted, first + (UINT64_C(1) << KILN_SERIAL_BITS)};
    pthread_mutex_lock(&context->schedule_lock);
    if (queue->past.number && kiln_past_has(context->observed, unused.first - 1))
        add_ranges(&context->observed, &unused, 1);
    pthread_mutex_unlock(&context->schedule_lock);
    kiln_past_release(queue->past.finished);
    kiln_past_release(queue->past.barrier);
}
