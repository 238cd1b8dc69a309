#include "lib/launch/grid.h"

#include "common/gpu_abi.h"
#include "lib/support/base.h"

#include <inttypes.h>
#include <string.h>

/* Rows are kept whole multiples of a warp, and of every CPU vector, where the range allows. */
enum { GOOD_GROUP = 256, GOOD_ROW = 64, WARP = 32 };

kiln_size_text kiln_size_print(const uint64_t size[3], unsigned dims)
{
    kiln_size_text printed = {""};
    for (unsigned dim = 0; dim < dims; dim++)
        kiln_append(printed.text, sizeof printed.text, "%s%" PRIu64, dim ? "x" : "", size[dim]);
    return printed;
}

/* The largest up to limit that is a multiple of step, or else 1. */
static uint64_t largest_divisor(uint64_t size, uint64_t limit, uint64_t step)
{
    for (uint64_t divisor = kiln_min(size, limit) / step * step; divisor > 1; divisor -= step)
        if (size % divisor == 0)
            return divisor;
    return 1;
}

static uint64_t choose_row(uint64_t size, uint64_t limit)
{
    return largest_divisor(size, limit, size % WARP == 0 && limit >= WARP ? WARP : 1);
}

void kiln_grid_choose_local(kiln_grid *grid, const kiln_device *device, uint64_t limit)
{
    const uint32_t *most = device->info.max_local_size;
    const uint64_t *global = grid->global;
    uint64_t *local = grid->local;
    limit = kiln_min(limit, GOOD_GROUP);
    /* A modest row leaves room for the other dimensions; it then takes back what they leave. */
    uint64_t room = limit / choose_row(global[0], kiln_min(kiln_min(limit, GOOD_ROW), most[0]));
    local[1] = largest_divisor(global[1], kiln_min(room, most[1]), 1);
    local[2] = largest_divisor(global[2], kiln_min(room / local[1], most[2]), 1);
    local[0] = choose_row(global[0], kiln_min(limit / (local[1] * local[2]), most[0]));
}

static kiln_status read_global(const char *kernel, const kiln_range *range, kiln_grid *grid)
{
    if (range->dims < 1 || range->dims > 3)
        return kiln_invalid("kernel %s: the global range has %u dimensions; give it 1, 2 or 3, as "
                            "KILN_RANGE(n) does",
                            kernel, range->dims);
    *grid = (kiln_grid){.dims = range->dims, .global = {1, 1, 1}};
    int64_t items = 1;
    bool overflow = false;
    for (unsigned dim = 0; dim < range->dims; dim++) {
        grid->global[dim] = range->size[dim];
        overflow |= __builtin_mul_overflow(items, range->size[dim], &items);
    }
    if (overflow && grid->global[0] && grid->global[1] && grid->global[2])
        return kiln_invalid("kernel %s: the global range %s has more than 2^63 - 1 work-items; is "
                            "a size negative?",
                            kernel, kiln_size_print(grid->global, grid->dims).text);
    return KILN_OK;
}

static kiln_status read_local(const kiln_kernel_info *kernel, const kiln_range *range,
                              kiln_grid *grid)
{
    if (range->dims != 0 && range->dims != grid->dims)
        return kiln_invalid("kernel %s: the local range has %u dimension%s, but the global one has "
                            "%u; give both as many, or leave the local one out",
                            kernel->name, range->dims, range->dims == 1 ? "" : "s", grid->dims);
    const uint32_t *fixed = kernel->required_local;
    const uint64_t required[3] = {fixed[0], fixed[1], fixed[2]};
    for (unsigned dim = 0; dim < 3; dim++)
        grid->local[dim] = range->dims == 0    ? required[dim]
                           : dim < range->dims ? range->size[dim]
                                               : 1;
    if (required[0] && memcmp(required, grid->local, sizeof required) != 0)
        return kiln_invalid("kernel %s: the local size is %s, but the kernel requires %s; give "
                            "that, or leave the local size out",
                            kernel->name, kiln_size_print(grid->local, grid->dims).text,
                            kiln_size_print(required, 3).text);
    return KILN_OK;
}

static kiln_status check_local(const char *kernel, const kiln_device *device, const kiln_grid *grid)
{
    const kiln_device_info *limits = &device->info;
    for (unsigned dim = 0; dim < 3; dim++) {
        unsigned shown = dim < grid->dims ? grid->dims : 3;
        if (grid->local[dim] == 0 || grid->global[dim] % grid->local[dim] != 0)
            return kiln_invalid("kernel %s: the local size %s does not divide the global size %s; "
                                "round the global size up, or leave the local size out",
                                kernel, kiln_size_print(grid->local, shown).text,
                                kiln_size_print(grid->global, shown).text);
        if (grid->local[dim] > limits->max_local_size[dim])
            return kiln_invalid(
                "kernel %s: the local size is %" PRIu64 " in dimension %u, but %s "
                "allows at most %u; use smaller groups, or leave the local size out",
                kernel, grid->local[dim], dim, device->selector, limits->max_local_size[dim]);
    }
    if (kiln_volume(grid->local) > limits->max_group_size)
        return kiln_invalid("kernel %s: the local size %s makes groups of %" PRIu64
                            " work-items, but %s allows at most %u; use smaller groups, or leave "
                            "the local size out",
                            kernel, kiln_size_print(grid->local, grid->dims).text,
                            kiln_volume(grid->local), device->selector, limits->max_group_size);
    return KILN_OK;
}

kiln_status kiln_grid_make(const kiln_kernel_info *kernel, const kiln_device *device,
                           const kiln_launch_desc *desc, kiln_grid *grid)
{
    KILN_TRY(read_global(kernel->name, &desc->global, grid));
    if (desc->local.dims != 0 || kernel->required_local[0] != 0) {
        KILN_TRY(read_local(kernel, &desc->local, grid));
        KILN_TRY(check_local(kernel->name, device, grid));
        /* GPU code for a kernel that cannot see its group may have registers for one tile only. */
        if (!(kernel->uses & KILN_USES_GROUP) && !kernel->required_local[0] &&
            kiln_volume(grid->local) > KILN_GPU_TILE_ITEMS)
            grid->local[0] = grid->local[1] = grid->local[2] = 0;
        return KILN_OK;
    }
    if ((kernel->uses & KILN_USES_GROUP) && kiln_volume(grid->global) > 0)
        kiln_grid_choose_local(grid, device, device->info.max_group_size);
    return KILN_OK;
}
