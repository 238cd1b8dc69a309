/* Which commands are sure to have finished before another starts: those that the application has
 * put before it, by events, queue order or waits. Merely having finished first does not count.
 *
 * This is kept only in a context with a checking device open, under the schedule's lock. */
#ifndef KILN_LIB_CHECK_PAST_H
#define KILN_LIB_CHECK_PAST_H

#include <kiln.h>
#include <stdbool.h>

/* A set of commands, shared and never changed. NULL is empty. */
typedef struct kiln_past kiln_past;

/* A queue's number, then a command's serial in it. */
typedef uint64_t kiln_command_id;
enum { KILN_SERIAL_BITS = 32 };

bool kiln_past_has(const kiln_past *past, kiln_command_id command);
void kiln_past_join(kiln_past **past, kiln_past *more);
void kiln_past_release(kiln_past *past);

kiln_command_id kiln_event_id(const kiln_event *event);

typedef struct {
    uint64_t number;        /* 0 until it is first given a command */
    kiln_past *finished;    /* its commands that have, and all before them */
    kiln_past *barrier;     /* out of order: the same for the latest barrier to finish */
    uint64_t latest_gather; /* the serial of the latest command that follows all earlier ones */
} kiln_queue_past;

/* For a command that has just joined its queue, and one that is about to leave it. */
void kiln_past_begin(kiln_event *event);
void kiln_past_end(kiln_event *event);

/* ---- These take the lock, and do nothing if the context has no checking device. */

/* The host now knows that all in this command's past has finished, so whatever it submits from here
 * on comes after that. Once a command has finished, it is in its own past. */
void kiln_past_observe(const kiln_event *event);
/* For a queue that has no commands and will get no more. */
void kiln_past_close(kiln_queue *queue);

#endif
