/* The copies and fills that a GPU cannot make by itself, because it cannot reach ordinary memory
 * and fills only with words. They pass through a buffer of pinned host memory. */
#ifndef KILN_LIB_GPU_TRANSFER_H
#define KILN_LIB_GPU_TRANSFER_H

#include "lib/driver.h"

/* Copies between the device's allocations, apart from any queue. It is given one copy at a time:
 * each start that succeeds is followed by a wait. */
typedef struct {
    kiln_status (*start)(void *data, void *to, const void *from, size_t bytes);
    kiln_status (*wait)(void *data);
    void *data;
} kiln_gpu_copier;

/* For the driver's transfer operation. The buffer comes from the driver's allocate. */
kiln_status kiln_gpu_transfer(kiln_device *device, const kiln_gpu_copier *copier,
                              const kiln_command *command);

/* A fill, as one word repeated from an address that is aligned for it. */
typedef struct {
    uint32_t value;
    unsigned bytes; /* 1, 2 or 4; 0 if the fill has no such form */
    size_t count;
} kiln_gpu_words;

kiln_gpu_words kiln_gpu_fill_words(const kiln_command *fill);

#endif
