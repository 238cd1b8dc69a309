/* When commands ran, for profiling queues and for the trace. Other commands have no timing. */
#ifndef KILN_LIB_QUEUE_TIMING_H
#define KILN_LIB_QUEUE_TIMING_H

#include "lib/driver.h"
#include "lib/trace/timeline.h"

typedef struct {
    kiln_times measured; /* by the driver, or else by the schedule */
    uint64_t submitted_ns;
    uint64_t began_ns;    /* when it was set going */
    uint64_t earliest_ns; /* the latest end of what it waited for */
    kiln_slice slice;     /* once it has finished */
    kiln_slices *sources; /* what it waited for, if there is a trace */
    kiln_event *covers;   /* a reference to an earlier command whose start it reports, or NULL */
    size_t bytes;         /* that it moves */
    char name[];
} kiln_timing;

/* Gives the event a timing. */
kiln_status kiln_timing_create(kiln_event *event, const char *name);
void kiln_timing_destroy(kiln_event *event);

/* Makes an event that is not yet submitted report the start of an earlier one as its own. */
void kiln_timing_cover(kiln_event *event, kiln_event *first);

/* The rest need the schedule's lock. */

/* Notes that an event waited for one that has finished. Either may have no timing. */
void kiln_timing_follow(kiln_event *event, const kiln_event *from);
/* Fixes the times of one that is finishing, and traces it. */
void kiln_timing_settle(kiln_event *event);

#endif
