/* Device memory is the card's own, and coarse-grained. Host and shared memory are both the host's,
 * and fine-grained, so that the two sides see each other's writes while a kernel runs. */
#include "lib/hsa/hsa.h"

#include <inttypes.h>

hsa_status_t kiln_hsa_allocate_host(const kiln_hsa_agent *agent, hsa_amd_memory_pool_t pool,
                                    size_t bytes, void **base)
{
    KILN_HSA_TRY(kiln_hsa.hsa_amd_memory_pool_allocate(pool, bytes, 0, base));
    hsa_status_t code = kiln_hsa.hsa_amd_agents_allow_access(1, &agent->gpu, NULL, *base);
    if (code != HSA_STATUS_SUCCESS)
        kiln_hsa.hsa_amd_memory_pool_free(*base);
    return code;
}

static kiln_status allocate_block(kiln_allocation *block)
{
    const kiln_hsa_agent *agent = &kiln_hsa_state(block->device)->card->agent;
    bool on_card = block->kind == KILN_MEMORY_DEVICE;
    void *base = NULL;
    hsa_status_t code =
        on_card ? kiln_hsa.hsa_amd_memory_pool_allocate(agent->device_pool, block->bytes, 0, &base)
                : kiln_hsa_allocate_host(agent, agent->host_pool, block->bytes, &base);
    if (code == HSA_STATUS_SUCCESS) {
        block->base = base;
        return KILN_OK;
    }
    if (!on_card)
        return kiln_hsa_fail(KILN_ERROR_OUT_OF_MEMORY, code,
                             "the host cannot pin that much more memory");
    return kiln_hsa_fail(KILN_ERROR_OUT_OF_MEMORY, code,
                         "%s has %" PRIu64 " bytes of memory, and too few of them are free",
                         agent->info.name, agent->info.memory_bytes);
}

static void free_block(const kiln_allocation *block)
{
    kiln_hsa.hsa_amd_memory_pool_free(block->base);
}

void kiln_hsa_memory_init(kiln_hsa_device *state)
{
    kiln_gpu_pool_init(&state->pool, allocate_block, free_block);
    state->slabs = (kiln_hsa_slabs){.pool = &state->pool, .lock = PTHREAD_MUTEX_INITIALIZER};
}

void kiln_hsa_memory_destroy(kiln_hsa_device *state)
{
    pthread_mutex_destroy(&state->slabs.lock);
    kiln_gpu_pool_destroy(&state->pool);
}

kiln_status kiln_hsa_allocate(kiln_allocation *allocation)
{
    kiln_hsa_device *state = kiln_hsa_state(allocation->device);
    KILN_TRY(kiln_hsa_check(state->card));
    KILN_TRY(allocation->bytes <= KILN_HSA_SLAB_LARGEST
                 ? kiln_hsa_slabs_take(&state->slabs, allocation)
                 : kiln_gpu_pool_take(&state->pool, allocation));
    if (allocation->kind != KILN_MEMORY_DEVICE)
        atomic_fetch_add(&state->card->host_allocations, 1);
    return KILN_OK;
}

void kiln_hsa_deallocate(const kiln_allocation *allocation)
{
    kiln_hsa_device *state = kiln_hsa_state(allocation->device);
    if (allocation->kind != KILN_MEMORY_DEVICE)
        atomic_fetch_sub(&state->card->host_allocations, 1);
    if (allocation->bytes <= KILN_HSA_SLAB_LARGEST)
        kiln_hsa_slabs_give(&state->slabs, allocation);
    else
        kiln_gpu_pool_give(&state->pool, allocation);
}
