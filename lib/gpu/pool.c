#include "lib/gpu/pool.h"

#include "lib/support/base.h"

#include <string.h>

enum {
    SMALLEST_STEP = 256,
    LARGEST_STEP = 2 << 20, /* the page size of GPUs */
    IDLE_HOST_BYTES = 256 << 20,
    IDLE_SHARE = 8, /* One part in this many of the device's memory: others need it too. */
};

/* Sizes are rounded up by at most a quarter, so that similar ones share blocks. */
static kiln_allocation block_for(const kiln_allocation *allocation)
{
    size_t step = SMALLEST_STEP;
    while (step < LARGEST_STEP && 8 * step <= allocation->bytes)
        step *= 2;
    kiln_allocation block = *allocation;
    block.bytes = kiln_max(block.bytes, kiln_round_up(block.bytes, step)); /* It may wrap. */
    return block;
}

static uint64_t idle_limit(const kiln_allocation *block)
{
    return block->kind == KILN_MEMORY_HOST
               ? IDLE_HOST_BYTES
               : kiln_device_get_info(block->device)->memory_bytes / IDLE_SHARE;
}

/* Needs the lock. */
static kiln_allocation remove_idle(kiln_gpu_pool *pool, size_t index)
{
    kiln_allocation block = pool->idle[index];
    pool->idle_count--;
    pool->idle_bytes[block.kind] -= block.bytes;
    memmove(&pool->idle[index], &pool->idle[index + 1], (pool->idle_count - index) * sizeof block);
    return block;
}

/* Needs the lock, and gives it up meanwhile. */
static void free_idle(kiln_gpu_pool *pool, size_t index)
{
    kiln_allocation block = remove_idle(pool, index);
    pthread_mutex_unlock(&pool->lock);
    pool->deallocate(&block);
    pthread_mutex_lock(&pool->lock);
}

void kiln_gpu_pool_init(kiln_gpu_pool *pool, kiln_status (*allocate)(kiln_allocation *),
                        void (*deallocate)(const kiln_allocation *))
{
    *pool = (kiln_gpu_pool){
        .allocate = allocate, .deallocate = deallocate, .lock = PTHREAD_MUTEX_INITIALIZER};
}

void kiln_gpu_pool_destroy(kiln_gpu_pool *pool)
{
    kiln_gpu_pool_trim(pool);
    pthread_mutex_destroy(&pool->lock);
}

bool kiln_gpu_pool_trim(kiln_gpu_pool *pool)
{
    pthread_mutex_lock(&pool->lock);
    bool any = pool->idle_count > 0;
    while (pool->idle_count > 0)
        free_idle(pool, pool->idle_count - 1);
    pthread_mutex_unlock(&pool->lock);
    return any;
}

static void *reuse(kiln_gpu_pool *pool, const kiln_allocation *wanted)
{
    void *base = NULL;
    pthread_mutex_lock(&pool->lock);
    for (size_t i = pool->idle_count; !base && i-- > 0;)
        if (pool->idle[i].bytes == wanted->bytes && pool->idle[i].kind == wanted->kind)
            base = remove_idle(pool, i).base;
    pthread_mutex_unlock(&pool->lock);
    return base;
}

kiln_status kiln_gpu_pool_take(kiln_gpu_pool *pool, kiln_allocation *allocation)
{
    kiln_allocation block = block_for(allocation);
    block.base = reuse(pool, &block);
    kiln_status status = block.base ? KILN_OK : pool->allocate(&block);
    if (status == KILN_ERROR_OUT_OF_MEMORY && kiln_gpu_pool_trim(pool))
        status = pool->allocate(&block);
    allocation->base = block.base;
    return status;
}

/* Needs the lock. */
static size_t oldest_of_kind(const kiln_gpu_pool *pool, kiln_memory_kind kind)
{
    size_t index = 0;
    while (pool->idle[index].kind != kind)
        index++;
    return index;
}

void kiln_gpu_pool_give(kiln_gpu_pool *pool, const kiln_allocation *allocation)
{
    kiln_allocation block = block_for(allocation);
    uint64_t limit = idle_limit(&block);
    if (block.bytes > limit) {
        pool->deallocate(&block);
        return;
    }
    pthread_mutex_lock(&pool->lock);
    while (pool->idle_count == KILN_GPU_POOL_BLOCKS)
        free_idle(pool, 0);
    pool->idle[pool->idle_count++] = block;
    pool->idle_bytes[block.kind] += block.bytes;
    while (pool->idle_bytes[block.kind] > limit)
        free_idle(pool, oldest_of_kind(pool, block.kind));
    pthread_mutex_unlock(&pool->lock);
}
