#include "lib/queue/deadlock.h"

#include "lib/buffer/host.h"
#include "lib/queue/schedule.h"

typedef struct {
    uint64_t number;
    kiln_event *stack; /* What is held back is not being moved along, so its next is free. */
} search;

static void reach(search *s, kiln_event *event)
{
    if (event->searched == s->number)
        return;
    event->searched = s->number;
    event->next = s->stack;
    s->stack = event;
}

/* Out of order, markers and frees follow all earlier commands with no edges to show it. Each search
 * goes over a stretch of the queue once. */
static void reach_fences(search *s, const kiln_event *event)
{
    kiln_queue *queue = event->queue;
    uint64_t seen_from = queue->searched == s->number ? queue->searched_from : UINT64_MAX;
    for (kiln_event *later = TAILQ_NEXT(event, in_queue); later && later->serial <= seen_from;
         later = TAILQ_NEXT(later, in_queue))
        if (kiln_event_follows_all(later))
            reach(s, later);
    queue->searched = s->number;
    queue->searched_from = kiln_min(seen_from, event->serial);
}

static bool leads_to(search *s, const kiln_event *event, const kiln_event *awaited)
{
    while (event && awaited->searched != s->number) {
        for (const kiln_edge *edge = event->dependants; edge; edge = edge->next)
            reach(s, edge->to);
        if (event->queue->out_of_order)
            reach_fences(s, event);
        event = s->stack;
        s->stack = event ? event->next : NULL;
    }
    return awaited->searched == s->number;
}

static const kiln_event *running_task(const kiln_context *context)
{
    const kiln_event *task = kiln_schedule_current();
    return task && task->queue->context == context ? task : NULL;
}

bool kiln_deadlock_is_possible(const kiln_context *context)
{
    return running_task(context) || !LIST_EMPTY(&context->mappings);
}

kiln_status kiln_deadlock_check(const kiln_event *awaited)
{
    kiln_context *context = awaited->queue->context;
    search s = {.number = ++context->searches};
    if (leads_to(&s, running_task(context), awaited))
        return kiln_invalid("the wait would never end, because it is for a command that follows "
                            "this host task; wait once the task has returned");
    for (const kiln_mapping *mapping = LIST_FIRST(&context->mappings); mapping;
         mapping = LIST_NEXT(mapping, in_context))
        if (pthread_equal(mapping->thread, pthread_self()) && leads_to(&s, mapping->gate, awaited))
            return kiln_invalid("the wait would never end, because this thread has %s mapped; call "
                                "kiln_buffer_unmap first",
                                mapping->store->label);
    return KILN_OK;
}
