/* What a launch's range and arguments let the compiler assume (common/job.h). Each promise is one
 * bit that seldom changes between the launches of a kernel, so few variants arise. */
#include "lib/context/context.h"
#include "lib/cpu/machine.h"
#include "lib/cpu/parts.h"

#include <string.h>

enum {
    LONG_ITEMS = 16,
    MAX_POINTERS = 32,
    /* No last-level cache worth asking about is smaller. */
    SURELY_CACHED_BYTES = 4 << 20,
    /* A range with fewer items than this suggests covers only a part of its allocations. */
    MAX_BYTES_PER_ITEM = 256,
};

static uint32_t range_promises(const kiln_kernel_info *info, const kiln_grid *grid)
{
    uint32_t flags = 0, lengths = 0;
    if (kiln_max(grid->global[0], kiln_max(grid->global[1], grid->global[2])) <= KILN_SMALL_RANGE)
        flags |= KILN_VARIANT_SMALL_RANGE;
    for (unsigned dim = 0; dim < 3; dim++)
        lengths |= grid->global[dim] >= LONG_ITEMS ? KILN_VARIANT_LONG_0 << dim : 0;
    bool has_choice = !(info->uses & KILN_USES_GROUP) && lengths > KILN_VARIANT_LONG_0;
    return has_choice ? flags | lengths : flags;
}

/* A pointer just past the end of one would be found in the other. */
static bool touch(const kiln_allocation *a, const kiln_allocation *b)
{
    uintptr_t a_base = (uintptr_t)a->base, b_base = (uintptr_t)b->base;
    return a_base <= b_base + b->bytes && b_base <= a_base + a->bytes;
}

/* False unless each pointer is NULL or has an allocation to itself. */
static bool measure_allocations(const kiln_device *device, const kiln_kernel_info *info,
                                const char *args, uint64_t *bytes)
{
    kiln_allocation found[MAX_POINTERS];
    size_t count = 0;
    for (const kiln_param *param = info->params; param < info->params + info->param_count;
         param++) {
        const char *pointer = NULL;
        if (param->kind == KILN_PARAM_POINTER)
            memcpy((void *)&pointer, args + param->offset, sizeof pointer);
        if (!pointer)
            continue;
        if (count == MAX_POINTERS || !kiln_allocation_find(device->context, pointer, &found[count]))
            return false;
        for (size_t i = 0; i < count; i++)
            if (touch(&found[i], &found[count]))
                return false;
        *bytes += found[count++].bytes;
    }
    return count > 0;
}

uint32_t kiln_cpu_promises(const kiln_device *device, const kiln_kernel_info *info,
                           const kiln_grid *grid, const void *args)
{
    uint32_t flags = range_promises(info, grid);
    uint64_t bytes = 0;
    if (!args || !measure_allocations(device, info, args, &bytes))
        return flags;
    bool outgrows_cache = bytes > SURELY_CACHED_BYTES &&
                          bytes / MAX_BYTES_PER_ITEM <= kiln_volume(grid->global) &&
                          bytes > kiln_machine_cache_bytes(device->info.compute_units);
    return flags | KILN_VARIANT_DISJOINT | (outgrows_cache ? KILN_VARIANT_STREAMING : 0);
}
