/* Draws compiles and commands in a context's trace. A compile, or the signal of a host event, lies
 * on its thread's track. A queue has as many tracks as it needs for its commands not to overlap. */
#ifndef KILN_LIB_TRACE_TIMELINE_H
#define KILN_LIB_TRACE_TIMELINE_H

#include "lib/trace/file.h"

/* Where a command was drawn. Nowhere, if the track is 0. */
typedef struct {
    uint32_t track;
    uint64_t started_ns, ended_ns;
} kiln_slice;

/* Grows as needed, and is freed with free. One that cannot grow only leaves the trace poorer. */
typedef struct {
    size_t count, capacity;
    kiln_slice slices[];
} kiln_slices;

bool kiln_slices_add(kiln_slices **list, kiln_slice slice);

/* Draws a command that has just finished, with an arrow from each of its sources, and sets its
 * track. Needs the schedule's lock. */
void kiln_timeline_add_command(kiln_event *event);

/* For kiln_compiler_settings. */
void kiln_timeline_add_compile(void *context, const char *job, const char *result,
                               uint64_t started_ns);

/* Writes what is buffered, if the context has a trace. */
void kiln_timeline_flush(kiln_context *context);

#endif
