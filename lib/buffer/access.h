/* Turns what a command does to buffers into transfers, and into events for it to follow. */
#ifndef KILN_LIB_BUFFER_ACCESS_H
#define KILN_LIB_BUFFER_ACCESS_H

#include "lib/buffer/store.h"

/* It borrows the store, and may serve any number of commands. */
typedef struct {
    kiln_store *store;
    kiln_replica *replica;
    size_t start, end; /* in the store */
    kiln_access_mode mode;
} kiln_access;

static inline bool kiln_is_access_mode(size_t flags)
{
    return flags != 0 && (flags & ~(size_t)KILN_ACCESS_INOUT) == 0;
}

/* Checks a range of a buffer, and gives it memory on a device, or on the host for NULL. */
kiln_status kiln_access_make(kiln_buffer *buffer, size_t offset, size_t bytes,
                             kiln_access_mode mode, kiln_device *device, const char *function,
                             kiln_access *access);
/* The same for an accessor given as a kiln_arg. */
kiln_status kiln_access_from_arg(const kiln_arg *arg, kiln_device *device, const char *function,
                                 kiln_access *access);

static inline void *kiln_access_address(const kiln_access *access)
{
    return access->replica->base + access->start;
}

/* Submits one command with desc's after and event. It runs under the locks of the stores. */
typedef kiln_status kiln_submitter(const kiln_submit_desc *desc, void *data);

/* Starts the transfers that the accesses need, has the command submitted to the queue after them
 * and after all that it conflicts with, and records it. The accesses may be put in another order.
 * A submitter that gives no event has only looked, and nothing is recorded. */
kiln_status kiln_access_submit(kiln_queue *queue, kiln_access *accesses, size_t count,
                               const kiln_submit_desc *desc, kiln_submitter *submit, void *data);

/* ---- Commands that are built beforehand */

/* These hold references to their stores. All zeros is an empty list. */
typedef struct kiln_accesses {
    kiln_access *items;
    size_t count, capacity;
} kiln_accesses;

kiln_status kiln_accesses_add(kiln_accesses *list, const kiln_access *access);
void kiln_accesses_clear(kiln_accesses *list);

/* As kiln_schedule_submit, for a command that has these accesses. */
kiln_status kiln_accesses_schedule(kiln_accesses *list, kiln_event *event, kiln_event **handle);
/* The same for one that kiln_launch_build has made. */
kiln_status kiln_accesses_launch(kiln_accesses *list, kiln_event *launch, kiln_event **handle);

/* The part of that which concerns launches alone. */
kiln_status kiln_accesses_fit_launch(kiln_accesses *list, kiln_event *launch);

/* Makes the accessors among a kernel's arguments into plain pointers, kept in addresses. */
kiln_status kiln_accesses_resolve(kiln_accesses *list, const kiln_queue *queue,
                                  const kiln_kernel *kernel, kiln_arg *args, uintptr_t *addresses);

/* As kiln_launch, where some of the arguments are accessors. */
kiln_status kiln_launch_on_buffers(kiln_queue *queue, kiln_kernel *kernel, const kiln_arg *args,
                                   const kiln_launch_desc *desc);

#endif
