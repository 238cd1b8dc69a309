/* What the rest of the runtime does while a queue is recording a graph. */
#ifndef KILN_LIB_GRAPH_RECORD_H
#define KILN_LIB_GRAPH_RECORD_H

#include "lib/buffer/access.h"
#include "lib/queue/recipe.h"

/* Checks the command, and makes an event that stands in for it. */
kiln_status kiln_record_build(kiln_queue *queue, const kiln_recipe *recipe, kiln_events after,
                              kiln_event **event);
/* kiln_schedule_submit and the last release, for such an event. */
kiln_status kiln_record_submit(kiln_event *event, kiln_event **handle);
void kiln_record_drop(kiln_event *event);

/* If the event's command is in a graph, but the rest of its call could not be, the recording ends
 * in failure. */
void kiln_record_retract(const kiln_event *event);

/* kiln_access_submit, for a queue that is recording. */
kiln_status kiln_record_accesses(const kiln_access *accesses, size_t count,
                                 const kiln_submit_desc *desc, kiln_submitter *submit, void *data);

/* Gives an event that finishes when the graph being recorded is gone, and its replays are over. */
kiln_status kiln_record_lifetime(kiln_queue *queue, kiln_event **event);

#endif
