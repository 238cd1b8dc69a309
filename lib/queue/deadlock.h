/* Waits that would never end, because the waiting thread itself holds back what it waits for. */
#ifndef KILN_LIB_QUEUE_DEADLOCK_H
#define KILN_LIB_QUEUE_DEADLOCK_H

#include "lib/queue/event.h"

/* Both need the schedule's lock. */

/* Whether this thread may be holding commands back. This is quick. */
bool kiln_deadlock_is_possible(const kiln_context *context);
/* Fails if the event follows a mapping of this thread's, or the host task that it is running. This
 * visits every command that does. */
kiln_status kiln_deadlock_check(const kiln_event *awaited);

#endif
