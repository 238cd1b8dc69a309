/* The schedule: starts each command when it may start, and spreads failures. */
#ifndef KILN_LIB_QUEUE_SCHEDULE_H
#define KILN_LIB_QUEUE_SCHEDULE_H

#include "lib/queue/queue.h"

/* Takes over the reference, even on failure. handle, if not NULL, receives a new one. */
kiln_status kiln_schedule_submit(kiln_event *event, kiln_event **handle);

/* Does beforehand the part of that which can fail. */
kiln_status kiln_schedule_reserve(const kiln_event *event);

/* Lets a host event finish so. It takes over the outcome, and a reference. */
void kiln_schedule_signal(kiln_event *event, kiln_outcome outcome);

/* Takes the schedule's lock at a moment when every command in the queue is sure to be reported,
 * and, if asked, what the application has put on its stream. On failure the lock is not held. */
kiln_status kiln_schedule_lock_flushed(kiln_queue *queue, bool application_too);
/* Only makes sure that the queue's own commands will be. */
void kiln_schedule_flush(kiln_queue *queue);

/* The command whose call this thread is inside, or NULL. */
const kiln_event *kiln_schedule_current(void);

#endif
