#include "tests/doubles/hsa/runtime/pools.h"

#include <sys/mman.h>

enum { FIRST_POOL_HANDLE = 0x900100, POOL_KINDS = MEMORY_LDS + 1, GRANULE = 4096 };

typedef struct {
    fake_agent *owner; /* NULL for a bad handle */
    memory_kind kind;
} pool;

static GQueue locked = G_QUEUE_INIT; /* blocks, newest first */

static bool has_pool(const fake_agent *agent, memory_kind kind)
{
    return kind >= MEMORY_CARD ? agent->is_card : agent->index == AGENT_CPU;
}

static pool pool_from_handle(hsa_amd_memory_pool_t handle)
{
    uint64_t index = (handle.handle - FIRST_POOL_HANDLE) / POOL_KINDS;
    memory_kind kind = (handle.handle - FIRST_POOL_HANDLE) % POOL_KINDS;
    bool exists =
        index < MAX_AGENTS && agent_at(index)->is_visible && has_pool(agent_at(index), kind);
    return (pool){exists ? agent_at(index) : NULL, kind};
}

static uint32_t global_flags(memory_kind kind)
{
    switch (kind) {
    case MEMORY_KERNARG:
        return HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_KERNARG_INIT |
               HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED;
    case MEMORY_HOST_FINE:
        return HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED;
    case MEMORY_LDS:
        return 0;
    default:
        return HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED;
    }
}

static hsa_amd_memory_pool_access_t access_to(pool to, const fake_agent *agent)
{
    if (agent == to.owner)
        return HSA_AMD_MEMORY_POOL_ACCESS_ALLOWED_BY_DEFAULT;
    if (!agent->is_card || to.kind == MEMORY_LDS ||
        (to.owner->is_card && !fake_setting_number("FAKE_GPU_PEERS", 1)))
        return HSA_AMD_MEMORY_POOL_ACCESS_NEVER_ALLOWED;
    return HSA_AMD_MEMORY_POOL_ACCESS_DISALLOWED_BY_DEFAULT;
}

hsa_status_t hsa_amd_agent_iterate_memory_pools(
    hsa_agent_t agent, hsa_status_t (*callback)(hsa_amd_memory_pool_t, void *), void *data)
{
    ENTER();
    const fake_agent *owner = agent_from_handle(agent);
    REQUIRE(owner, INVALID_AGENT);
    REQUIRE(callback, INVALID_ARGUMENT);
    static const memory_kind order[] = {MEMORY_LDS, MEMORY_CARD, MEMORY_HOST_COARSE,
                                        MEMORY_HOST_FINE, MEMORY_KERNARG};
    for (size_t i = 0; i < G_N_ELEMENTS(order); i++) {
        hsa_amd_memory_pool_t handle = {FIRST_POOL_HANDLE + owner->index * POOL_KINDS + order[i]};
        if (has_pool(owner, order[i]))
            TRY(callback(handle, data));
    }
    return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_memory_pool_get_info(hsa_amd_memory_pool_t memory_pool,
                                          hsa_amd_memory_pool_info_t attribute, void *value)
{
    ENTER();
    pool asked = pool_from_handle(memory_pool);
    REQUIRE(asked.owner, INVALID_MEMORY_POOL);
    REQUIRE(value, INVALID_ARGUMENT);
    bool is_lds = asked.kind == MEMORY_LDS;
    switch (attribute) {
    case HSA_AMD_MEMORY_POOL_INFO_SEGMENT:
        return ANSWER(hsa_amd_segment_t, is_lds ? HSA_AMD_SEGMENT_GROUP : HSA_AMD_SEGMENT_GLOBAL);
    case HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS:
        return ANSWER(uint32_t, global_flags(asked.kind));
    case HSA_AMD_MEMORY_POOL_INFO_SIZE:
        return ANSWER(size_t,
                      is_lds ? asked.owner->processor.lds_bytes : asked.owner->memory_bytes);
    case HSA_AMD_MEMORY_POOL_INFO_ALLOC_MAX_SIZE:
        return ANSWER(size_t, is_lds ? 0 : asked.owner->memory_bytes);
    case HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_ALLOWED:
        return ANSWER(bool, !is_lds);
    case HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_GRANULE:
    case HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_ALIGNMENT:
        return ANSWER(size_t, is_lds ? 0 : GRANULE);
    case HSA_AMD_MEMORY_POOL_INFO_ACCESSIBLE_BY_ALL:
        return ANSWER(bool, !asked.owner->is_card);
    default:
        return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    }
}

hsa_status_t hsa_amd_agent_memory_pool_get_info(hsa_agent_t agent,
                                                hsa_amd_memory_pool_t memory_pool,
                                                hsa_amd_agent_memory_pool_info_t attribute,
                                                void *value)
{
    ENTER();
    const fake_agent *user = agent_from_handle(agent);
    pool asked = pool_from_handle(memory_pool);
    REQUIRE(value, INVALID_ARGUMENT);
    REQUIRE(user, INVALID_AGENT);
    REQUIRE(asked.owner, INVALID_MEMORY_POOL);
    hsa_amd_memory_pool_access_t access = access_to(asked, user);
    switch (attribute) {
    case HSA_AMD_AGENT_MEMORY_POOL_INFO_ACCESS:
        return ANSWER(hsa_amd_memory_pool_access_t, access);
    case HSA_AMD_AGENT_MEMORY_POOL_INFO_NUM_LINK_HOPS:
        return ANSWER(uint32_t, access == HSA_AMD_MEMORY_POOL_ACCESS_DISALLOWED_BY_DEFAULT);
    case HSA_AMD_AGENT_MEMORY_POOL_INFO_LINK_INFO:
        return ANSWER(hsa_amd_memory_pool_link_info_t, .atomic_support_32bit = true,
                      .atomic_support_64bit = true, .link_type = HSA_AMD_LINK_INFO_TYPE_PCIE);
    default:
        return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    }
}

fake_block *block_adopt(fake_block *block, memory_kind kind, const fake_agent *owner)
{
    if (block) {
        block->kind = kind;
        block->owner = owner->index;
        block->access = 1U << owner->index;
    }
    return block;
}

hsa_status_t hsa_amd_memory_pool_allocate(hsa_amd_memory_pool_t memory_pool, size_t size,
                                          uint32_t flags, void **ptr)
{
    ENTER();
    HOLD_LOCK();
    pool from = pool_from_handle(memory_pool);
    REQUIRE(size && ptr && !flags, INVALID_ARGUMENT);
    REQUIRE(from.owner, INVALID_MEMORY_POOL);
    REQUIRE(from.kind != MEMORY_LDS && size <= from.owner->memory_bytes, INVALID_ALLOCATION);
    size = (size + GRANULE - 1) / GRANULE * GRANULE;
    REQUIRE(size <= from.owner->memory_bytes - from.owner->allocated_bytes, OUT_OF_RESOURCES);
    fake_block *block =
        from.owner->is_card ? fake_block_create_device(size) : fake_block_create_host(size);
    REQUIRE(block_adopt(block, from.kind, from.owner), OUT_OF_RESOURCES);
    from.owner->allocated_bytes += size;
    *ptr = (void *)block->address;
    return HSA_STATUS_SUCCESS;
}

static bool is_allocation(const fake_block *block, const void *base)
{
    return block && block->kind < MEMORY_LDS && block->address == (uintptr_t)base;
}

hsa_status_t hsa_amd_memory_pool_free(void *ptr)
{
    ENTER();
    HOLD_LOCK();
    if (!ptr)
        return HSA_STATUS_SUCCESS;
    g_autoptr(fake_block) block = fake_block_find((uintptr_t)ptr);
    if (!is_allocation(block, ptr))
        fake_broken_rule("%p was freed, but is not the start of an allocation", ptr);
    agent_at(block->owner)->allocated_bytes -= block->size;
    fake_block_remove(block);
    return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_agents_allow_access(uint32_t num_agents, const hsa_agent_t *agents,
                                         const uint32_t *flags, const void *ptr)
{
    ENTER();
    HOLD_LOCK();
    REQUIRE(num_agents && agents && !flags && ptr, INVALID_ARGUMENT);
    g_autoptr(fake_block) block = fake_block_find((uintptr_t)ptr);
    if (!is_allocation(block, ptr))
        return HSA_STATUS_ERROR;
    uint64_t access = 1U << block->owner;
    for (uint32_t i = 0; i < num_agents; i++) {
        const fake_agent *agent = agent_from_handle(agents[i]);
        REQUIRE(agent, INVALID_AGENT);
        if (access_to((pool){agent_at(block->owner), block->kind}, agent) ==
            HSA_AMD_MEMORY_POOL_ACCESS_NEVER_ALLOWED)
            fake_broken_rule("access to %p was asked for an agent that is never allowed it", ptr);
        access |= 1U << agent->index;
    }
    block->access = access;
    return HSA_STATUS_SUCCESS;
}

static bool is_mapped(void *start, size_t size)
{
    size_t offset = (uintptr_t)start % GRANULE;
    g_autoptr(fake_block) block = fake_block_find((uintptr_t)start);
    return !(block && block->bytes != (uint8_t *)block->address) &&
           msync((char *)start - offset, offset + size, MS_ASYNC) == 0;
}

hsa_status_t hsa_amd_memory_lock(void *host_ptr, size_t size, hsa_agent_t *agents, int num_agent,
                                 void **agent_ptr)
{
    ENTER();
    HOLD_LOCK();
    REQUIRE(host_ptr && size && agent_ptr && !agents == !num_agent, INVALID_ARGUMENT);
    uint64_t access = agents ? 0 : UINT64_MAX;
    for (int i = 0; i < num_agent; i++) {
        REQUIRE(agent_from_handle(agents[i]), INVALID_AGENT);
        access |= 1U << agent_from_handle(agents[i])->index;
    }
    if (!is_mapped(host_ptr, size))
        return HSA_STATUS_ERROR;
    fake_block *block = fake_block_alias(host_ptr, size);
    REQUIRE(block_adopt(block, MEMORY_LOCKED, agent_at(AGENT_CPU)), OUT_OF_RESOURCES);
    block->access = access;
    g_queue_push_head(&locked, block);
    *agent_ptr = (void *)block->address;
    return HSA_STATUS_SUCCESS;
}

/* Where one address is locked twice, which lock an unlock ends is anyone's guess. */
hsa_status_t hsa_amd_memory_unlock(void *host_ptr)
{
    ENTER();
    HOLD_LOCK();
    for (GList *link = locked.head; link; link = link->next) {
        fake_block *block = link->data;
        if (block->bytes == host_ptr) {
            g_queue_delete_link(&locked, link);
            fake_block_remove(block);
            return HSA_STATUS_SUCCESS;
        }
    }
    fake_broken_rule("%p was unlocked, but is not the host address of a lock", host_ptr);
}

static fake_block *find_by_either_address(const void *ptr)
{
    for (GList *link = locked.head; link; link = link->next) {
        const fake_block *block = link->data;
        if ((uintptr_t)ptr - (uintptr_t)block->bytes < block->size)
            return fake_block_find(block->address);
    }
    return fake_block_find((uintptr_t)ptr);
}

hsa_status_t hsa_amd_pointer_info(const void *ptr, hsa_amd_pointer_info_t *info,
                                  void *(*alloc)(size_t), uint32_t *num_agents_accessible,
                                  hsa_agent_t **accessible)
{
    ENTER();
    HOLD_LOCK();
    REQUIRE(ptr && info && info->size, INVALID_ARGUMENT);
    hsa_amd_pointer_info_t found = {.size = MIN(info->size, sizeof found)};
    g_autoptr(fake_block) block = find_by_either_address(ptr);
    if (block) {
        found.type =
            block->kind == MEMORY_LOCKED ? HSA_EXT_POINTER_TYPE_LOCKED : HSA_EXT_POINTER_TYPE_HSA;
        found.agentBaseAddress = (void *)block->address;
        found.hostBaseAddress = block_is_on_card(block) ? NULL : block->bytes;
        found.sizeInBytes = block->size;
        found.agentOwner = agent_handle(agent_at(block->owner));
        found.global_flags = global_flags(block->kind);
    }
    memcpy(info, &found, found.size);
    if (alloc && num_agents_accessible && accessible) {
        REQUIRE(*accessible = alloc(sizeof(hsa_agent_t[MAX_CARDS])), OUT_OF_RESOURCES);
        *num_agents_accessible = 0;
        for (unsigned i = 0; block && i < MAX_CARDS; i++)
            if (agent_at(i)->is_visible && block_allows(block, agent_at(i)))
                (*accessible)[(*num_agents_accessible)++] = agent_handle(agent_at(i));
    }
    return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_memory_fill(void *ptr, uint32_t value, size_t count)
{
    ENTER();
    REQUIRE(ptr && (uintptr_t)ptr % sizeof value == 0, INVALID_ARGUMENT);
    g_autoptr(fake_block) block = fake_block_find((uintptr_t)ptr);
    uint8_t *bytes = fake_block_bytes(block, (uintptr_t)ptr, count * sizeof value);
    REQUIRE(bytes, INVALID_ALLOCATION);
    /* Where no card has access, ROCm falls back on memset. */
    if (block->access == 1U << AGENT_CPU)
        value = (value & 0xff) * 0x01010101U;
    for (size_t i = 0; i < count; i++)
        memcpy(bytes + i * sizeof value, &value, sizeof value);
    return HSA_STATUS_SUCCESS;
}

void pools_stop(void)
{
    g_queue_clear(&locked);
    for (fake_block *block; (block = fake_block_find_next(0));) {
        fake_block_remove(block);
        fake_block_release(block);
    }
}
