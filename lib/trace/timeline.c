#include "lib/trace/timeline.h"

#include "lib/context/log.h"
#include "lib/queue/queue.h"
#include "lib/support/thread.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The format wants microseconds. %f would follow the application's locale. */
#define TIME "%" PRIu64 ".%03" PRIu64
#define TIME_ARGS(ns) (ns) / 1000, (ns) % 1000

/* Tracks pose as threads, with ids above any that Linux gives. */
enum { FIRST_TRACK = 1 << 23, FIELD_BYTES = 256 };

static atomic_uint tracks_made, queues_named, arrows_drawn;

bool kiln_slices_add(kiln_slices **list, kiln_slice slice)
{
    size_t count = *list ? (*list)->count : 0;
    if (!*list || count == (*list)->capacity) {
        size_t capacity = 2 * count + 2;
        kiln_slices *grown = realloc(*list, sizeof *grown + capacity * sizeof slice);
        if (!grown)
            return false;
        grown->capacity = capacity;
        *list = grown;
    }
    (*list)->slices[count] = slice;
    (*list)->count = count + 1;
    return true;
}

static void draw(kiln_trace *trace, const char *name, const char *category, kiln_slice slice,
                 const char *key, const char *text)
{
    char fields[FIELD_BYTES];
    (void)snprintf(fields, sizeof fields,
                   "\"ph\":\"X\",\"cat\":\"%s\",\"tid\":%u,\"ts\":" TIME ",\"dur\":" TIME, category,
                   slice.track, TIME_ARGS(slice.started_ns),
                   TIME_ARGS(slice.ended_ns - slice.started_ns));
    kiln_trace_add(trace, name, fields, key, text);
}

/* An arrow's end belongs to the slice that lies around it. */
static void draw_arrow_end(kiln_trace *trace, const char *phase, unsigned arrow, kiln_slice slice)
{
    char fields[FIELD_BYTES];
    (void)snprintf(fields, sizeof fields,
                   "%s,\"cat\":\"dependency\",\"id\":\"0x%x%08x\",\"tid\":%u,\"ts\":" TIME, phase,
                   (unsigned)getpid(), arrow, slice.track, TIME_ARGS(slice.started_ns + 1));
    kiln_trace_add(trace, "dependency", fields, NULL, NULL);
}

static void draw_arrow(kiln_trace *trace, kiln_slice from, kiln_slice to)
{
    unsigned arrow = atomic_fetch_add(&arrows_drawn, 1);
    draw_arrow_end(trace, "\"ph\":\"s\"", arrow, from);
    draw_arrow_end(trace, "\"ph\":\"f\",\"bp\":\"e\"", arrow, to);
}

static uint32_t open_track(kiln_trace *trace, kiln_queue *queue)
{
    uint32_t track = FIRST_TRACK + atomic_fetch_add(&tracks_made, 1);
    char fields[FIELD_BYTES], name[FIELD_BYTES];
    (void)snprintf(fields, sizeof fields, "\"ph\":\"M\",\"tid\":%u", track);
    if (queue->moves_buffers) {
        (void)snprintf(name, sizeof name, "%s buffers", queue->device->selector);
    } else {
        if (!queue->number)
            queue->number = atomic_fetch_add(&queues_named, 1) + 1;
        (void)snprintf(name, sizeof name, "%s queue %u", queue->device->selector, queue->number);
    }
    kiln_trace_add(trace, "thread_name", fields, "name", name);
    return track;
}

/* The queue keeps the last slice of each of its tracks. */
static void place(kiln_trace *trace, kiln_queue *queue, kiln_slice *slice)
{
    for (size_t i = 0; queue->tracks && i < queue->tracks->count; i++) {
        kiln_slice *last = &queue->tracks->slices[i];
        if (last->ended_ns <= slice->started_ns) {
            slice->track = last->track;
            *last = *slice;
            return;
        }
    }
    slice->track = open_track(trace, queue);
    kiln_slices_add(&queue->tracks, *slice);
}

void kiln_timeline_add_command(kiln_event *event)
{
    kiln_trace *trace = event->queue->context->trace;
    kiln_timing *timing = kiln_event_timing(event);
    if (event->queue->holds_host_events)
        timing->slice.track = (uint32_t)gettid();
    else
        place(trace, event->queue, &timing->slice);

    /* Kiln's own commands, kernels among them, are named after the function that makes them. */
    const char *name = timing->name, *category = "kernel";
    if (strncmp(name, "kiln_", strlen("kiln_")) == 0) {
        name += strlen("kiln_");
        category = strstr(name, "copy") || strstr(name, "fill") ? "copy" : "command";
    }
    char bytes[32];
    (void)snprintf(bytes, sizeof bytes, "%zu", timing->bytes);
    if (event->outcome.status != KILN_OK)
        draw(trace, name, category, timing->slice, event->outcome.inherited ? "skipped" : "error",
             kiln_outcome_cause(&event->outcome));
    else
        draw(trace, name, category, timing->slice, "bytes", timing->bytes ? bytes : NULL);
    for (size_t i = 0; timing->sources && i < timing->sources->count; i++)
        draw_arrow(trace, timing->sources->slices[i], timing->slice);
}

void kiln_timeline_add_compile(void *context, const char *job, const char *result,
                               uint64_t started_ns)
{
    char name[KILN_ERROR_BYTES];
    (void)snprintf(name, sizeof name, "compile %s", job);
    draw(((kiln_context *)context)->trace, name, "compile",
         (kiln_slice){(uint32_t)gettid(), started_ns, kiln_now_ns()}, "result", result);
}

void kiln_timeline_flush(kiln_context *context)
{
    if (context->trace && kiln_trace_flush(context->trace) != KILN_OK)
        kiln_log(context, KILN_LOG_WARN, "%s", kiln_error_message());
}
