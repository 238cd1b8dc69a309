/* Keeps freed memory for the next allocation of its size. A GPU's driver takes from tens of
 * microseconds to milliseconds to allocate, and may wait for the whole device to free. */
#ifndef KILN_LIB_GPU_POOL_H
#define KILN_LIB_GPU_POOL_H

#include "lib/driver.h"

#include <pthread.h>

enum { KILN_GPU_POOL_BLOCKS = 256 };

typedef struct {
    /* The vendor's own, with the meaning of the driver's operations. */
    kiln_status (*allocate)(kiln_allocation *block);
    void (*deallocate)(const kiln_allocation *block);

    pthread_mutex_t lock;
    kiln_allocation idle[KILN_GPU_POOL_BLOCKS]; /* oldest first */
    size_t idle_count;
    uint64_t idle_bytes[KILN_MEMORY_SHARED + 1]; /* by kind */
} kiln_gpu_pool;

void kiln_gpu_pool_init(kiln_gpu_pool *pool, kiln_status (*allocate)(kiln_allocation *),
                        void (*deallocate)(const kiln_allocation *));
/* Frees the idle blocks too. */
void kiln_gpu_pool_destroy(kiln_gpu_pool *pool);

/* For the driver's allocate and deallocate. */
kiln_status kiln_gpu_pool_take(kiln_gpu_pool *pool, kiln_allocation *allocation);
void kiln_gpu_pool_give(kiln_gpu_pool *pool, const kiln_allocation *allocation);

/* Frees the idle blocks, which may block. False if there were none. */
bool kiln_gpu_pool_trim(kiln_gpu_pool *pool);

#endif
