#include "lib/gpu/range.h"

#include "lib/launch/grid.h"
#include "lib/support/base.h"

#include <string.h>

enum {
    SMALLEST_TILE = 64,
    MAX_PADDING = 8, /* A tile less than doubles each of three dimensions. */
};

/* Without a local size the group is chosen later, so the answer must hold for any. */
static bool fits_one_grid(const kiln_gpu_limits *limits, const kiln_grid *grid)
{
    for (unsigned dim = 0; dim < 3; dim++)
        if (grid->global[dim] > limits->max_groups[dim] * kiln_max(grid->local[dim], 1))
            return false;
    return kiln_volume(grid->global) <= limits->max_items / (grid->local[0] ? 1 : MAX_PADDING);
}

void kiln_gpu_specialise(const kiln_gpu_limits *limits, const kiln_grid *grid,
                         kiln_variant *variant)
{
    if (!grid)
        return;
    if (kiln_max(kiln_max(grid->global[0], grid->global[1]), grid->global[2]) <= KILN_SMALL_RANGE)
        variant->flags |=
            KILN_VARIANT_SMALL_RANGE | (fits_one_grid(limits, grid) ? KILN_VARIANT_ONE_GRID : 0);
    if (grid->local[0])
        variant->flags |= KILN_VARIANT_EXACT_GROUPS;
    for (unsigned dim = 0; dim < 3; dim++)
        variant->local_size[dim] = (uint32_t)grid->local[dim];
}

uint32_t kiln_gpu_largest_group(const kiln_program *program)
{
    const uint32_t *fixed = program->variant.local_size;
    if (!fixed[0])
        fixed = program->info->required_local;
    if (fixed[0])
        return fixed[0] * fixed[1] * fixed[2];
    /* Only the variant of all zeros serves launches that give a local size. */
    return program->variant.flags ? KILN_GPU_TILE_ITEMS : program->max_group_size;
}

/* Smaller than a whole tile where that would leave compute units idle. */
static uint64_t wanted_items(const kiln_device_info *device, const kiln_program *program,
                             const kiln_grid *grid)
{
    uint64_t items = KILN_GPU_TILE_ITEMS;
    while (items > SMALLEST_TILE && kiln_volume(grid->global) < items * device->compute_units)
        items /= 2;
    return kiln_min(items, program->max_group_size);
}

/* Grows the group towards the kernel's tile, and then past it with what a narrow range left over.
 * It stays flat wherever the tile is, as the code does not look for the edge there. */
static void choose_tile(const kiln_device_info *device, const kiln_program *program,
                        kiln_grid *grid)
{
    const uint32_t *tile = program->entry->tile;
    uint64_t wanted = wanted_items(device, program, grid);
    uint64_t *local = grid->local;
    local[0] = local[1] = local[2] = 1;
    for (unsigned step = 0; step < 6; step++) {
        unsigned dim = step % 3;
        uint64_t most = step < 3 || tile[dim] == 1 ? tile[dim] : device->max_local_size[dim];
        while (2 * local[dim] <= most && local[dim] < grid->global[dim] &&
               2 * kiln_volume(local) <= wanted)
            local[dim] *= 2;
    }
}

/* The variant that serves any launch has registers for a tile only. Its kernel cannot tell if it
 * gets one in place of a larger group. */
static bool outgrows_tile(const kiln_program *program, const kiln_grid *grid)
{
    return !program->variant.local_size[0] && !program->info->required_local[0] &&
           kiln_volume(grid->local) > KILN_GPU_TILE_ITEMS;
}

static void move_box(kiln_gpu_box *box, unsigned dim, uint64_t first_group)
{
    kiln_gpu_range *range = &box->range;
    uint64_t local = range->local_size[dim];
    range->first_group[dim] = first_group;
    range->first_item[dim] = first_group * local;
    box->groups[dim] = (uint32_t)kiln_min(box->stride[dim], range->group_count[dim] - first_group);
    range->items[dim] = (uint32_t)kiln_min(box->groups[dim] * local,
                                           range->global_size[dim] - range->first_item[dim]);
}

kiln_gpu_box kiln_gpu_first_box(const kiln_device *device, const kiln_gpu_limits *limits,
                                const kiln_command *launch)
{
    const kiln_program *program = launch->launch.program;
    kiln_grid grid = launch->launch.grid;
    if (program->entry->tile[0] && (!grid.local[0] || outgrows_tile(program, &grid)))
        choose_tile(&device->info, program, &grid);
    else if (!grid.local[0])
        kiln_grid_choose_local(&grid, device, program->max_group_size);

    kiln_gpu_box box;
    uint64_t room = limits->max_items / kiln_volume(grid.local);
    for (unsigned dim = 0; dim < 3; dim++) {
        uint64_t groups = kiln_divide_up(grid.global[dim], grid.local[dim]);
        uint64_t most = kiln_min(limits->max_groups[dim], KILN_SMALL_RANGE / grid.local[dim]);
        box.stride[dim] = (uint32_t)kiln_min(groups, kiln_min(most, room));
        room /= box.stride[dim];
        box.range.local_size[dim] = (uint32_t)grid.local[dim];
        box.range.global_size[dim] = grid.global[dim];
        box.range.group_count[dim] = groups;
        move_box(&box, dim, 0);
    }
    return box;
}

bool kiln_gpu_next_box(kiln_gpu_box *box)
{
    for (unsigned dim = 0; dim < 3; dim++) {
        uint64_t next = box->range.first_group[dim] + box->groups[dim];
        bool inside = next < box->range.group_count[dim];
        move_box(box, dim, inside ? next : 0);
        if (inside)
            return true;
    }
    return false;
}

size_t kiln_gpu_write_parameters(const kiln_command *launch, const kiln_gpu_box *box, void *to)
{
    uint32_t arg_bytes = launch->launch.program->info->arg_bytes;
    size_t offset = kiln_gpu_range_offset(arg_bytes);
    memcpy(to, launch->launch.args, arg_bytes);
    memcpy((char *)to + offset, &box->range, sizeof box->range);
    return offset + sizeof box->range;
}
