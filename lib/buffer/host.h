/* The host's own access to buffers. */
#ifndef KILN_LIB_BUFFER_HOST_H
#define KILN_LIB_BUFFER_HOST_H

#include "lib/buffer/store.h"

/* kiln_buffer_write, with another function's name in its messages. */
kiln_status kiln_buffer_write_as(kiln_buffer *buffer, size_t offset, const void *from, size_t bytes,
                                 const char *function);

/* Fails if the event is held back by a mapping of this thread's. Needs the schedule's lock. */
kiln_status kiln_mappings_refuse_wait(const kiln_event *event);

/* Lets go of whatever the application left mapped. */
void kiln_store_end_mappings(kiln_store *store);

#endif
