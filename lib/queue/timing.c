#include "lib/queue/queue.h"
#include "lib/support/thread.h"

#include <stdlib.h>
#include <string.h>

/* Leaves room inside every slice for an arrow's end. */
enum { SHORTEST_NS = 2 };

kiln_status kiln_timing_create(kiln_event *event, const char *name)
{
    size_t bytes = strlen(name) + 1;
    kiln_timing *timing = calloc(1, sizeof *timing + bytes);
    if (!timing)
        return kiln_no_memory("a command's times");
    memcpy(timing->name, name, bytes);
    event->command.times = &timing->measured;
    event->command.watched = true;
    return KILN_OK;
}

void kiln_timing_destroy(kiln_event *event)
{
    kiln_timing *timing = kiln_event_timing(event);
    kiln_event_release(timing->covers);
    free(timing->sources);
    free(timing);
}

void kiln_timing_cover(kiln_event *event, kiln_event *first)
{
    kiln_event_retain(first);
    kiln_event_timing(event)->covers = first;
}

static void follow(kiln_event *event, kiln_slice from)
{
    kiln_timing *timing = kiln_event_timing(event);
    timing->earliest_ns = kiln_max(timing->earliest_ns, from.ended_ns);
    const kiln_slices *known = timing->sources;
    const kiln_slice *latest = known ? &known->slices[known->count - 1] : NULL;
    bool repeats = latest && latest->track == from.track && latest->ended_ns == from.ended_ns;
    if (from.track && !repeats && event->queue->traced)
        kiln_slices_add(&timing->sources, from);
}

void kiln_timing_follow(kiln_event *event, const kiln_event *from)
{
    if (event->command.times && from->command.times)
        follow(event, kiln_event_timing(from)->slice);
}

/* A device's clock gives good durations, but agrees only roughly with the host's. So the command
 * is moved, if need be, to lie between the end of what it waited for and now. */
static kiln_slice reconcile(const kiln_timing *timing)
{
    uint64_t now = kiln_now_ns();
    kiln_times times = timing->measured;
    if (!times.started_ns || times.ended_ns < times.started_ns)
        times = (kiln_times){.started_ns = timing->began_ns, .ended_ns = now};
    uint64_t duration = kiln_min(times.ended_ns - times.started_ns, now);
    uint64_t start = kiln_max(kiln_min(times.started_ns, now - duration),
                              kiln_max(timing->began_ns, timing->earliest_ns));
    return (kiln_slice){.started_ns = start,
                        .ended_ns = kiln_max(kiln_min(start + duration, now), start + SHORTEST_NS)};
}

void kiln_timing_settle(kiln_event *event)
{
    kiln_queue *queue = event->queue;
    kiln_timing *timing = kiln_event_timing(event);
    if (!queue->out_of_order)
        follow(event, queue->last_slice);
    timing->slice = reconcile(timing);
    if (queue->traced)
        kiln_timeline_add_command(event);
    queue->last_slice = timing->slice;
}

kiln_status kiln_event_property(const kiln_event *event, kiln_event_key key, uint64_t *value)
{
    KILN_REQUIRE(event);
    KILN_REQUIRE(value);
    if (key < KILN_EVENT_SUBMITTED_NS || key > KILN_EVENT_ENDED_NS)
        return kiln_fail(KILN_ERROR_NOT_FOUND, "%s: %u is not a kiln_event_key", __func__, key);
    KILN_TRY(kiln_event_check(event, __func__));
    if (!event->queue->profiling)
        return kiln_invalid("%s: only the commands of a queue made with .profiling = true have "
                            "times",
                            __func__);
    if (!atomic_load(&event->finished))
        return kiln_fail(KILN_NOT_READY, "%s: the command has not finished; wait for it first",
                         __func__);
    const kiln_timing *timing = kiln_event_timing(event);
    const kiln_timing *first = timing->covers ? kiln_event_timing(timing->covers) : timing;
    if (key == KILN_EVENT_ENDED_NS)
        *value = timing->slice.ended_ns;
    else
        *value = key == KILN_EVENT_STARTED_NS ? first->slice.started_ns : first->submitted_ns;
    return KILN_OK;
}
