/* Graphs: commands that are recorded once, and replayed many times with new arguments.
 *
 *     kiln_graph_begin(queue);
 *     kiln_parallel_for(queue, scale(x, 2), KILN_RANGE(n));
 *     kiln_graph_bind(queue, NULL, 1, 0);
 *     kiln_graph_end(queue, &graph);
 *     kiln_graph_replay(queue, graph, &KILN_ARG(factor), 1, NULL);
 *
 * Errors: kiln_graph_end and kiln_graph_replay can give COMPILE, as a launch can.
 *
 * Threads: a queue records what any thread submits to it, so "the latest" may be another's. */
#ifndef KILN_GRAPH_H
#define KILN_GRAPH_H

#include <kiln/launch.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct kiln_graph kiln_graph;

/* From now on the queue checks, compiles and records its commands, and runs none. Their events
 * serve only in the after of later recorded commands, and for kiln_graph_bind. Memory that is freed
 * on the queue meanwhile becomes the graph's, and lasts as long as it does. */
kiln_status kiln_graph_begin(kiln_queue *queue);

/* Makes one argument of a recorded command, or of the latest if that is NULL, the graph's parameter
 * of this number. Any number of arguments of one size may share a parameter. Both count from 0.
 *
 *     a launch     the kernel's arguments
 *     a copy       to, from
 *     a fill       to, the pattern
 *     a prefetch   the memory
 *     a host task  data
 */
kiln_status kiln_graph_bind(kiln_queue *queue, kiln_event *command, size_t argument,
                            size_t parameter);

/* Makes a block of memory the parameter. Every pointer argument recorded so far that points into it
 * moves with it, keeping its offset. A pointer inside a struct does not. */
kiln_status kiln_graph_bind_memory(kiln_queue *queue, const void *memory, size_t bytes,
                                   size_t parameter);

/* Ends the recording, even if it fails. With a NULL graph it discards what was recorded. */
kiln_status kiln_graph_end(kiln_queue *queue, kiln_graph **graph);

/* Submits the commands to any queue of the device that they were recorded for. They keep their
 * recorded order, and all follow desc's after; its event finishes when they all have. Takes one
 * argument for each parameter, or none at all for the recorded values; a kernel's pointer may be
 * given an accessor, such as KILN_IN_ARG. If any of the commands is
 * refused, none is submitted. A graph never changes, so threads may replay it at once. */
kiln_status kiln_graph_replay(kiln_queue *queue, kiln_graph *graph, const kiln_arg *args,
                              size_t count, const kiln_submit_desc *desc);

void kiln_graph_retain(kiln_graph *graph);
void kiln_graph_release(kiln_graph *graph);

#ifdef __cplusplus
}
#endif

#endif
