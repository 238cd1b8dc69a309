#include "lib/hsa/slabs.h"

#include "lib/support/base.h"

#include <search.h>
#include <stdlib.h>

enum { PIECES = 64 };

typedef struct kiln_hsa_slab {
    kiln_allocation block; /* first, so that a slab is its own key */
    uint64_t free;         /* a bit for each piece */
    LIST_ENTRY(kiln_hsa_slab) link;
} slab;

static unsigned size_of(const kiln_allocation *allocation)
{
    unsigned size = 0;
    while ((size_t)KILN_BLOCK_ALIGN << size < allocation->bytes)
        size++;
    return size;
}

static struct kiln_hsa_slab_list *list_for(kiln_hsa_slabs *slabs, const kiln_allocation *allocation)
{
    return &slabs->with_room[allocation->kind][size_of(allocation)];
}

/* This and the next need the lock. */
static kiln_status add_slab(kiln_hsa_slabs *slabs, const kiln_allocation *wanted)
{
    slab *made = malloc(sizeof *made);
    if (!made)
        return kiln_no_memory("the record of an allocation");
    *made = (slab){.block = *wanted, .free = UINT64_MAX};
    made->block.bytes = (size_t)PIECES * KILN_BLOCK_ALIGN << size_of(wanted);
    kiln_status status = kiln_gpu_pool_take(slabs->pool, &made->block);
    if (status == KILN_OK && !tsearch(made, &slabs->by_address, kiln_allocation_compare)) {
        kiln_gpu_pool_give(slabs->pool, &made->block);
        status = kiln_no_memory("the record of an allocation");
    }
    if (status == KILN_OK)
        LIST_INSERT_HEAD(list_for(slabs, wanted), made, link);
    else
        free(made);
    return status;
}

static void *take_piece(slab *from)
{
    size_t piece = (size_t)__builtin_ctzll(from->free);
    from->free &= from->free - 1;
    if (!from->free)
        LIST_REMOVE(from, link);
    return (char *)from->block.base + (piece * (from->block.bytes / PIECES));
}

kiln_status kiln_hsa_slabs_take(kiln_hsa_slabs *slabs, kiln_allocation *allocation)
{
    struct kiln_hsa_slab_list *list = list_for(slabs, allocation);
    pthread_mutex_lock(&slabs->lock);
    kiln_status status = LIST_EMPTY(list) ? add_slab(slabs, allocation) : KILN_OK;
    if (status == KILN_OK)
        allocation->base = take_piece(LIST_FIRST(list));
    pthread_mutex_unlock(&slabs->lock);
    return status;
}

void kiln_hsa_slabs_give(kiln_hsa_slabs *slabs, const kiln_allocation *allocation)
{
    pthread_mutex_lock(&slabs->lock);
    slab *home = *(slab **)tfind(allocation, &slabs->by_address, kiln_allocation_compare);
    size_t offset = (size_t)((char *)allocation->base - (char *)home->block.base);
    if (!home->free)
        LIST_INSERT_HEAD(list_for(slabs, allocation), home, link);
    home->free |= 1ULL << offset / (home->block.bytes / PIECES);
    bool empty = home->free == UINT64_MAX;
    if (empty) {
        LIST_REMOVE(home, link);
        tdelete(home, &slabs->by_address, kiln_allocation_compare);
    }
    pthread_mutex_unlock(&slabs->lock);
    if (empty) {
        kiln_gpu_pool_give(slabs->pool, &home->block);
        free(home);
    }
}
