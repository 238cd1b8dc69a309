/* The data behind a buffer and its slices. */
#ifndef KILN_LIB_BUFFER_STORE_H
#define KILN_LIB_BUFFER_STORE_H

#include "lib/buffer/segments.h"

/* Room for all of the data on one device. It never moves, so accessors can be plain addresses. */
struct kiln_replica {
    kiln_queue *mover; /* Kiln's own queue on that device */
    char *base;        /* NULL until needed, for the host's */
    bool borrowed;     /* the application's memory */
    kiln_replica *next;
};

typedef struct {
    atomic_size_t refs;
    kiln_context *context;
    size_t bytes;

    /* A command takes the locks of all its stores, in order of address, and no other lock of
     * Kiln's is held then. */
    pthread_mutex_t lock;
    kiln_replica host; /* the CPU device's too; the others follow it */
    kiln_segments segments;

    kiln_task reaper;
    char label[]; /* for messages: "the buffer" or "buffer 'name'" */
} kiln_store;

struct kiln_buffer {
    atomic_size_t refs;
    kiln_store *store;
    size_t offset, bytes;
};

/* Over the application's memory, or else zeros. name may be NULL. */
kiln_status kiln_store_create(kiln_context *context, size_t bytes, void *memory, const char *name,
                              kiln_store **store);
/* After the last, its memory is freed once its commands have finished. */
void kiln_store_release(kiln_store *store);

/* Finds or allocates the replica on an open device, or the host's for NULL. Takes the lock. */
kiln_status kiln_store_replica(kiln_store *store, kiln_device *device, kiln_replica **replica);

/* Refuses a buffer that is NULL or was inherited over a fork, and a range that is not inside it. */
kiln_status kiln_buffer_check(const kiln_buffer *buffer, size_t offset, size_t bytes,
                              const char *function);

#endif
