/* Allocations that Kiln makes for itself. */
#ifndef KILN_LIB_MEMORY_MEMORY_H
#define KILN_LIB_MEMORY_MEMORY_H

#include "lib/driver.h"

kiln_status kiln_allocate(kiln_device *device, size_t bytes, kiln_memory_kind kind, void **base);
/* At once, so it may block. */
void kiln_deallocate(kiln_context *context, void *base);

/* Device memory, with the command that frees it built already, so that submitting that cannot fail.
 * If the queue is recording there is none, as the memory becomes the graph's. */
kiln_status kiln_borrow(kiln_queue *queue, size_t bytes, void **base, kiln_event **freeing);

/* Refuses NULL, memory that only a device can touch, and more than its allocation has. */
kiln_status kiln_check_host_memory(kiln_context *context, const void *memory, size_t bytes,
                                   const char *function);

#endif
