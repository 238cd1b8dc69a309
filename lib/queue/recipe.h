/* A command as the application asked for it. A queue builds it once, and a graph at every replay,
 * with other arguments. */
#ifndef KILN_LIB_QUEUE_RECIPE_H
#define KILN_LIB_QUEUE_RECIPE_H

#include "lib/queue/queue.h"

typedef struct kiln_recipe {
    /* Checks the command and makes it, ready to submit. */
    kiln_status (*build)(kiln_queue *queue, const struct kiln_recipe *recipe, kiln_events after,
                         kiln_event **event);
    const char *name;     /* of the public function or the kernel */
    const kiln_arg *args; /* as kiln_graph_bind numbers them */
    size_t count;
    size_t pointers;     /* how many of the first are pointers, where there is no kernel to say */
    kiln_kernel *kernel; /* NULL unless it is a launch */
    union {
        kiln_launch_desc launch; /* whose after and event count for nothing */
        kiln_box box;            /* whose to and from do not either */
        size_t size;
        kiln_status (*task)(void *data);
        kiln_status (*buffer_task)(void *const *addresses, void *data);
    };
} kiln_recipe;

void *kiln_recipe_pointer(const kiln_recipe *recipe, size_t index);

/* Builds the command, or what stands for it if the queue is recording. */
kiln_status kiln_recipe_build(kiln_queue *queue, const kiln_recipe *recipe, kiln_events after,
                              kiln_event **event);

/* All that a public function has to do. */
kiln_status kiln_recipe_submit(kiln_queue *queue, const kiln_recipe *recipe,
                               const kiln_submit_desc *desc);

#endif
