/* The schedule: starts each command when it may start, and spreads failures. */
#ifndef KILN_LIB_SCHEDULE_H
#define KILN_LIB_SCHEDULE_H

#include "lib/queue.h"

/* Takes over the reference, even on failure. handle, if not NULL, receives a new one. */
kiln_status kiln_schedule_submit(kiln_event *event, kiln_event **handle);

/* Takes the schedule's lock at a moment when every command in the queue is sure to be reported,
 * and what the application has put on its stream too. On failure the lock is not held. */
kiln_status kiln_schedule_lock_flushed(kiln_queue *queue);
/* Only makes sure that the queue's own commands will be. */
void kiln_schedule_flush(kiln_queue *queue);

/* The command whose call this thread is inside, or NULL. */
const kiln_event *kiln_schedule_current(void);

#endif
