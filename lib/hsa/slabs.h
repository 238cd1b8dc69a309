/* Carves small allocations from larger blocks. The runtime gives out whole pages, and each one
 * costs system calls. The records are kept apart, as the host cannot touch device memory. */
#ifndef KILN_LIB_HSA_SLABS_H
#define KILN_LIB_HSA_SLABS_H

#include "lib/gpu/pool.h"

#include <sys/queue.h>

/* Each size is twice the one before. */
enum {
    KILN_HSA_SLAB_SIZES = 8,
    KILN_HSA_SLAB_LARGEST = KILN_BLOCK_ALIGN << (KILN_HSA_SLAB_SIZES - 1),
};

typedef struct {
    kiln_gpu_pool *pool; /* where slabs come from, and go as soon as they are empty */
    pthread_mutex_t lock;
    void *by_address; /* a tsearch tree */
    LIST_HEAD(kiln_hsa_slab_list, kiln_hsa_slab)
    with_room[KILN_MEMORY_SHARED + 1][KILN_HSA_SLAB_SIZES];
} kiln_hsa_slabs;

/* For allocations of at most KILN_HSA_SLAB_LARGEST bytes. */
kiln_status kiln_hsa_slabs_take(kiln_hsa_slabs *slabs, kiln_allocation *allocation);
void kiln_hsa_slabs_give(kiln_hsa_slabs *slabs, const kiln_allocation *allocation);

#endif
