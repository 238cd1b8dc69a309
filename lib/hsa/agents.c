/* Finds out about a GPU: its instruction set, its limits and the memory pools that serve it.
 * The runtime's getters take no size, so each variable has exactly the documented type. */
#include "lib/hsa/hsa.h"

#include <stdlib.h>
#include <string.h>

enum {
    KERNARG = HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_KERNARG_INIT,
    FINE = HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED,
    COARSE = HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED,
    MAX_HOPS = 8,
    NAME_BYTES = 64,
    /* From gfx12 on, the second and third group ids share a register. */
    MAX_LATER_GROUPS = UINT16_MAX,
};

/* ---- Pools */

typedef struct {
    hsa_agent_t gpu, owner;
    hsa_amd_segment_t segment;
    uint32_t flags;

    hsa_amd_memory_pool_t found; /* a handle of 0 until there is one */
    hsa_agent_t found_owner;
    size_t bytes;
    uint64_t cost;
} pool_search;

/* How far the pool is from the GPU, on a machine with several NUMA nodes. */
static uint64_t distance_to(hsa_agent_t gpu, hsa_amd_memory_pool_t pool)
{
    uint32_t hops = 0;
    hsa_amd_memory_pool_link_info_t links[MAX_HOPS] = {0};
    kiln_hsa.hsa_amd_agent_memory_pool_get_info(
        gpu, pool, HSA_AMD_AGENT_MEMORY_POOL_INFO_NUM_LINK_HOPS, &hops);
    if (hops > 0 && hops <= MAX_HOPS)
        kiln_hsa.hsa_amd_agent_memory_pool_get_info(
            gpu, pool, HSA_AMD_AGENT_MEMORY_POOL_INFO_LINK_INFO, links);
    uint64_t distance = 0;
    for (size_t hop = 0; hop < MAX_HOPS; hop++)
        distance += links[hop].numa_distance;
    return distance;
}

/* The flags of a global pool that the GPU can have memory from, or else 0. */
static hsa_status_t usable_flags(hsa_agent_t gpu, hsa_amd_memory_pool_t pool, uint32_t *flags)
{
    bool allocates = false;
    hsa_amd_memory_pool_access_t access;
    KILN_HSA_TRY(kiln_hsa.hsa_amd_memory_pool_get_info(
        pool, HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_ALLOWED, &allocates));
    KILN_HSA_TRY(kiln_hsa.hsa_amd_agent_memory_pool_get_info(
        gpu, pool, HSA_AMD_AGENT_MEMORY_POOL_INFO_ACCESS, &access));
    if (!allocates || access == HSA_AMD_MEMORY_POOL_ACCESS_NEVER_ALLOWED)
        return HSA_STATUS_SUCCESS;
    return kiln_hsa.hsa_amd_memory_pool_get_info(pool, HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS,
                                                 flags);
}

static hsa_status_t consider_pool(hsa_amd_memory_pool_t pool, void *data)
{
    pool_search *search = data;
    hsa_amd_segment_t segment;
    uint32_t flags = 0;
    KILN_HSA_TRY(
        kiln_hsa.hsa_amd_memory_pool_get_info(pool, HSA_AMD_MEMORY_POOL_INFO_SEGMENT, &segment));
    if (segment == HSA_AMD_SEGMENT_GLOBAL)
        KILN_HSA_TRY(usable_flags(search->gpu, pool, &flags));
    if (segment != search->segment || (flags & search->flags) != search->flags)
        return HSA_STATUS_SUCCESS;

    /* The nearest, and then one with no other purpose. */
    uint64_t cost = (2 * distance_to(search->gpu, pool)) + (flags != search->flags);
    if (search->found.handle && search->cost <= cost)
        return HSA_STATUS_SUCCESS;
    search->found = pool;
    search->found_owner = search->owner;
    search->cost = cost;
    return kiln_hsa.hsa_amd_memory_pool_get_info(pool, HSA_AMD_MEMORY_POOL_INFO_SIZE,
                                                 &search->bytes);
}

static hsa_status_t consider_host(hsa_agent_t agent, void *data)
{
    pool_search *search = data;
    hsa_device_type_t type;
    KILN_HSA_TRY(kiln_hsa.hsa_agent_get_info(agent, HSA_AGENT_INFO_DEVICE, &type));
    if (type != HSA_DEVICE_TYPE_CPU)
        return HSA_STATUS_SUCCESS;
    search->owner = agent;
    return kiln_hsa.hsa_amd_agent_iterate_memory_pools(agent, consider_pool, search);
}

static hsa_status_t find_pools(kiln_hsa_agent *agent)
{
    hsa_agent_t gpu = agent->gpu;
    pool_search local = {.gpu = gpu, .segment = HSA_AMD_SEGMENT_GROUP};
    pool_search device = {.gpu = gpu, .segment = HSA_AMD_SEGMENT_GLOBAL, .flags = COARSE};
    pool_search host = {.gpu = gpu, .segment = HSA_AMD_SEGMENT_GLOBAL, .flags = FINE};
    pool_search kernarg = {.gpu = gpu, .segment = HSA_AMD_SEGMENT_GLOBAL, .flags = KERNARG | FINE};
    KILN_HSA_TRY(kiln_hsa.hsa_amd_agent_iterate_memory_pools(gpu, consider_pool, &local));
    KILN_HSA_TRY(kiln_hsa.hsa_amd_agent_iterate_memory_pools(gpu, consider_pool, &device));
    KILN_HSA_TRY(kiln_hsa.hsa_iterate_agents(consider_host, &host));
    KILN_HSA_TRY(kiln_hsa.hsa_iterate_agents(consider_host, &kernarg));
    agent->cpu = host.found_owner;
    agent->device_pool = device.found;
    agent->host_pool = host.found;
    agent->kernarg_pool = kernarg.found;
    agent->info.max_local_bytes = local.bytes;
    agent->info.memory_bytes = device.bytes;
    return HSA_STATUS_SUCCESS;
}

/* ---- The instruction set. The override variable has already had its effect on it. */

/* The card's own comes first. A recent runtime then lists a generic one, which is better than a
 * relative's for a card that the table lacks. */
static hsa_status_t consider_isa(hsa_isa_t isa, void *data)
{
    kiln_hsa_agent *agent = data;
    char name[sizeof agent->isa] = "";
    uint32_t length = 0;
    KILN_HSA_TRY(kiln_hsa.hsa_isa_get_info_alt(isa, HSA_ISA_INFO_NAME_LENGTH, &length));
    if (length >= sizeof name)
        return HSA_STATUS_ERROR_INVALID_ISA_NAME;
    KILN_HSA_TRY(kiln_hsa.hsa_isa_get_info_alt(isa, HSA_ISA_INFO_NAME, name));

    kiln_arch arch;
    kiln_arch_error error;
    bool known = kiln_arch_identify(name, &arch, &error) && !arch.stand_in;
    const char *triple_end = strstr(name, "--");
    if (known || !agent->isa[0]) {
        agent->isa[0] = '\0';
        kiln_append(agent->isa, sizeof agent->isa, "%s", triple_end ? triple_end + 2 : name);
    }
    return known ? HSA_STATUS_INFO_BREAK : HSA_STATUS_SUCCESS;
}

/* ---- The rest */

static hsa_status_t read_names(kiln_hsa_agent *agent)
{
    kiln_device_info *info = &agent->info;
    char name[NAME_BYTES + 1] = "";
    uint16_t major = 0, minor = 0;
    KILN_HSA_TRY(kiln_hsa.hsa_agent_get_info(
        agent->gpu, (hsa_agent_info_t)HSA_AMD_AGENT_INFO_PRODUCT_NAME, name));
    if (!name[0]) /* libdrm's list of products is older than the card. */
        KILN_HSA_TRY(kiln_hsa.hsa_agent_get_info(agent->gpu, HSA_AGENT_INFO_NAME, name));
    KILN_HSA_TRY(kiln_hsa.hsa_system_get_info(HSA_SYSTEM_INFO_VERSION_MAJOR, &major));
    KILN_HSA_TRY(kiln_hsa.hsa_system_get_info(HSA_SYSTEM_INFO_VERSION_MINOR, &minor));
    kiln_append(info->name, sizeof info->name, "%s", name);
    kiln_append(info->platform, sizeof info->platform, "ROCm, HSA runtime %u.%u", major, minor);
    const char *override = getenv(KILN_HSA_OVERRIDE);
    if (override)
        kiln_append(info->platform, sizeof info->platform, ", with %s=%.32s", KILN_HSA_OVERRIDE,
                    override);
    hsa_status_t code = kiln_hsa.hsa_agent_iterate_isas(agent->gpu, consider_isa, agent);
    return code == HSA_STATUS_INFO_BREAK ? HSA_STATUS_SUCCESS : code;
}

static hsa_status_t read_limits(kiln_hsa_agent *agent)
{
    kiln_device_info *info = &agent->info;
    hsa_agent_t gpu = agent->gpu;
    uint16_t group[3];
    uint32_t items = 0;
    uint64_t ticks_per_second = 0;
    KILN_HSA_TRY(kiln_hsa.hsa_agent_get_info(
        gpu, (hsa_agent_info_t)HSA_AMD_AGENT_INFO_COMPUTE_UNIT_COUNT, &info->compute_units));
    KILN_HSA_TRY(
        kiln_hsa.hsa_agent_get_info(gpu, HSA_AGENT_INFO_WORKGROUP_MAX_SIZE, &info->max_group_size));
    KILN_HSA_TRY(kiln_hsa.hsa_agent_get_info(gpu, HSA_AGENT_INFO_WORKGROUP_MAX_DIM, group));
    KILN_HSA_TRY(kiln_hsa.hsa_agent_get_info(gpu, HSA_AGENT_INFO_GRID_MAX_SIZE, &items));
    KILN_HSA_TRY(
        kiln_hsa.hsa_system_get_info(HSA_SYSTEM_INFO_TIMESTAMP_FREQUENCY, &ticks_per_second));
    for (unsigned dim = 0; dim < 3; dim++)
        info->max_local_size[dim] = group[dim];
    agent->limits = (kiln_gpu_limits){{UINT32_MAX, MAX_LATER_GROUPS, MAX_LATER_GROUPS}, items};
    agent->ticks_per_ms = ticks_per_second / 1000;
    return HSA_STATUS_SUCCESS;
}

static hsa_status_t query(kiln_hsa_agent *agent)
{
    KILN_HSA_TRY(read_names(agent));
    KILN_HSA_TRY(read_limits(agent));
    return find_pools(agent);
}

kiln_status kiln_hsa_agent_describe(hsa_agent_t gpu, kiln_hsa_agent *agent)
{
    *agent = (kiln_hsa_agent){.gpu = gpu, .info = {.gpu = true, .has_double = true}};
    kiln_device_info *info = &agent->info;
    hsa_status_t code = query(agent);
    if (code != HSA_STATUS_SUCCESS)
        return kiln_hsa_fail(KILN_ERROR_NOT_FOUND, code, "the ROCm runtime cannot describe a GPU");
    if (!agent->device_pool.handle || !agent->host_pool.handle || !agent->kernarg_pool.handle)
        return kiln_fail(KILN_ERROR_NOT_FOUND,
                         "%s has no memory of its own, or cannot reach the host's", info->name);
    kiln_arch_error error;
    if (!kiln_arch_identify(agent->isa, &info->arch, &error))
        return kiln_fail(KILN_ERROR_NOT_FOUND,
                         "%s cannot be used: %s; %s can name a processor whose code it runs",
                         info->name, error.text, KILN_HSA_OVERRIDE);

    /* The size of a wave belongs to the code, whatever the agent prefers. */
    const kiln_processor *processor = info->arch.processor;
    info->subgroup_size = processor->subgroup_size;
    info->max_arg_bytes = processor->max_arg_bytes - sizeof(kiln_gpu_range);
    info->max_local_bytes = kiln_min(info->max_local_bytes, processor->max_local_bytes);
    return KILN_OK;
}
