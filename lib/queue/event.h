/* An event is a command's place in the schedule, and the handle that users get for it. */
#ifndef KILN_LIB_QUEUE_EVENT_H
#define KILN_LIB_QUEUE_EVENT_H

#include "lib/context/context.h"
#include "lib/queue/timing.h"
#include "lib/support/tasks.h"

#include <sys/queue.h>

/* A failure's text, shared by all the commands that it stops. NULL if there was no memory. */
typedef struct kiln_cause kiln_cause;

typedef struct {
    kiln_status status;
    bool inherited; /* the cause is another command's */
    kiln_cause *cause;
} kiln_outcome;

/* With the thread's error text as the cause, if status is a failure. */
kiln_outcome kiln_outcome_of(kiln_status status);
kiln_outcome kiln_outcome_with(kiln_status status, const char *text);
const char *kiln_outcome_cause(const kiln_outcome *outcome);
kiln_outcome kiln_outcome_copy(const kiln_outcome *outcome);
void kiln_outcome_clear(kiln_outcome *outcome);
/* Gives the status, setting the thread's error text if it is a failure. */
kiln_status kiln_outcome_report(const kiln_outcome *outcome);

/* Stored with the event that waits, and linked into a list on the one that it waits for. */
typedef struct kiln_edge {
    kiln_event *from, *to;
    struct kiln_edge *next;
    bool early; /* the device keeps this order itself, so to may start once from has */
} kiln_edge;

/* A fence follows all earlier commands of its queue. All later ones follow a barrier. */
typedef enum { KILN_FENCE_NONE, KILN_FENCE_MARKER, KILN_FENCE_BARRIER } kiln_fence;

struct kiln_event {
    atomic_size_t refs;
    kiln_queue *queue;

    /* What to do, set before submission: first call, on a runtime thread, then give the command
     * to device. Either may be NULL. */
    kiln_status (*call)(kiln_event *event);
    kiln_device *device;
    bool call_is_brief;          /* any thread may make it */
    bool call_is_self_contained; /* as a task may be */
    bool cleans_up;   /* follows all earlier commands of the queue, and runs even if they fail */
    bool chose_local; /* the user left the local size to Kiln */
    bool stands_in;   /* for a recorded command, and never enters the schedule */
    kiln_fence fence;
    kiln_kernel *kernel; /* a reference, dropped when the command finishes */
    kiln_graph *graph;   /* likewise */
    void *payload;       /* room for arguments, aligned to KILN_BLOCK_ALIGN */
    void *report;        /* while a kernel that prints or asserts is with its device */
    void *spans;         /* a launch's, from malloc */
    kiln_command command;

    /* The schedule's, under its lock. */
    TAILQ_ENTRY(kiln_event) in_queue;
    uint64_t serial;
    uint64_t searched;  /* the last of the context's searches to reach it */
    size_t blockers;    /* what must happen before it may start */
    size_t outstanding; /* and before it has finished */
    kiln_edge *dependants;
    kiln_past *past; /* for the checking device */
    kiln_task *callbacks;
    bool skipped;            /* a dependency had failed by the time it could start */
    bool handed;             /* its stream has it */
    bool unreported;         /* and only the report of a later command will say that it is done */
    bool awaited;            /* a thread sleeps until it finishes */
    atomic_bool unsignalled; /* a host event that is still held back */
    atomic_bool finished;
    kiln_outcome outcome; /* fixed once finished */

    /* For whichever thread is moving it along. */
    kiln_event *next;
    kiln_task task;
    kiln_outcome reported;

    bool recyclable;
    size_t edge_count;
    kiln_edge *edges;      /* one for each event in after, then one for the queue's order */
    kiln_edge own_edges[]; /* where they are, unless more were added */
};

/* Checks what every command has in common, and makes one that does nothing yet. Submit it, or else
 * release it. function is the public one, for messages. */
kiln_status kiln_event_create(kiln_queue *queue, kiln_events after, size_t payload_bytes,
                              const char *function, kiln_event **event);

/* The same for one that is to stay so. It waits on the device where it can, to hold up no stream.
 */
kiln_status kiln_event_create_empty(kiln_queue *queue, kiln_events after, const char *function,
                                    kiln_event **event);
/* The same for one that stands in for a recorded command, as those in after must. */
kiln_status kiln_event_create_stand_in(kiln_queue *queue, kiln_events after, size_t payload_bytes,
                                       const char *function, kiln_event **event);

/* Refuses an event that was only recorded, or was inherited over a fork. */
kiln_status kiln_event_check(const kiln_event *event, const char *function);

/* Makes a command that is not yet submitted follow these too. They are not checked. */
kiln_status kiln_event_add_after(kiln_event *event, kiln_events more);

kiln_status kiln_events_check(const kiln_queue *queue, kiln_events after, const char *function);

/* For the last release of a host event that is unsignalled. */
void kiln_host_event_abandon(kiln_event *event);

/* Has a task follow the event, unless that has finished. One with no run needs no thread: whichever
 * ends the event calls its finish. */
bool kiln_callbacks_add(kiln_event *event, kiln_task *task);

/* Starts a list of callbacks, for an event that has finished. */
void kiln_callbacks_post(kiln_event *event, kiln_task *first);

/* It must have one. */
static inline kiln_timing *kiln_event_timing(const kiln_event *event)
{
    return KILN_CONTAINER(event->command.times, kiln_timing, measured);
}

static inline void kiln_event_note_bytes(const kiln_event *event, size_t bytes)
{
    if (event->command.times)
        kiln_event_timing(event)->bytes = bytes;
}

static inline bool kiln_event_follows_all(const kiln_event *event)
{
    return event->cleans_up || event->fence;
}

/* Or a transfer that runs as one. */
static inline bool kiln_event_is_host_task(const kiln_event *event)
{
    return event->call && !event->device && !event->cleans_up;
}

static inline bool kiln_event_is_streamed(const kiln_event *event)
{
    return event->device && kiln_device_has_streams(event->device);
}

#endif
