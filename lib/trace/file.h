/* A file of trace events, in the JSON form that Perfetto reads. It is whole after every write, and
 * any number of contexts and processes may add to it. */
#ifndef KILN_LIB_TRACE_FILE_H
#define KILN_LIB_TRACE_FILE_H

#include <kiln.h>

typedef struct kiln_trace kiln_trace;

/* Empties the file, unless a living process is writing to it. What this gives lasts as long as the
 * process. The path is absolute, and %p in it stands for the process's id. */
kiln_status kiln_trace_open(const char *path, kiln_trace **trace);

/* Adds one event. fields is JSON that follows its name, without braces. text, unless it is NULL,
 * becomes an argument with that key. The name and the text may hold any bytes. */
void kiln_trace_add(kiln_trace *trace, const char *name, const char *fields, const char *key,
                    const char *text);

/* Fails, once, if any write has failed. Nothing more is written after that. */
kiln_status kiln_trace_flush(kiln_trace *trace);

/* For the child of a fork, which must not write what its parent will. */
void kiln_traces_reset(void);

#endif
