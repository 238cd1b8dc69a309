/* The host's own access to buffers. */
#ifndef KILN_LIB_BUFFER_HOST_H
#define KILN_LIB_BUFFER_HOST_H

#include "lib/buffer/store.h"

/* A context lists the application's, under the schedule's lock. */
typedef struct kiln_mapping {
    const kiln_store *store;
    void *address;
    kiln_event *gate; /* a host event, which the command follows */
    pthread_t thread;
    LIST_ENTRY(kiln_mapping) in_context;
} kiln_mapping;

/* kiln_buffer_write, with another function's name in its messages. */
kiln_status kiln_buffer_write_as(kiln_buffer *buffer, size_t offset, const void *from, size_t bytes,
                                 const char *function);

/* Lets go of whatever the application left mapped. */
void kiln_store_end_mappings(kiln_store *store);

#endif
