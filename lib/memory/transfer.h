/* What the files of copies, fills and prefetches share. */
#ifndef KILN_LIB_MEMORY_TRANSFER_H
#define KILN_LIB_MEMORY_TRANSFER_H

#include "lib/queue/recipe.h"

/* ---- transfer.c */

/* Who can reach one side of a transfer. */
typedef struct {
    kiln_device *owner; /* NULL for ordinary memory, which includes the CPU device's */
    bool only_owner;
    bool pinned; /* the owner's, but in the host's memory */
} kiln_reach;

typedef struct {
    kiln_reach to, from;
} kiln_sides;

/* Refuses a range that overruns its allocation. subject begins the message. */
kiln_status kiln_reach_find(kiln_device *device, const void *address, size_t bytes,
                            const char *subject, kiln_reach *reach);

/* For a recipe of two pointers and a size. */
kiln_status kiln_copy_build(kiln_queue *queue, const kiln_recipe *recipe, kiln_events after,
                            kiln_event **event);

/* For a recipe of a pointer, a pattern and a count. */
kiln_status kiln_fill_build(kiln_queue *queue, const kiln_recipe *recipe, kiln_events after,
                            kiln_event **event);

/* ---- relay.c */

/* The call of a transfer that the queue's own device cannot make, and that runs as a host task
 * would. The event's payload starts with its sides. */
kiln_status kiln_relay_run(kiln_event *event);

#endif
