/* Makes a launch into a job whose units are its groups. */
#include "lib/cpu/parts.h"

#include <string.h>

/* Enough tiles for stealing to even the threads out. */
enum { TILES_PER_THREAD = 8 };

static uint64_t count_groups(const kiln_grid *grid, uint64_t counts[3])
{
    for (unsigned dim = 0; dim < 3; dim++)
        counts[dim] = grid->global[dim] <= grid->local[dim]
                          ? 1
                          : kiln_divide_up(grid->global[dim], grid->local[dim]);
    return kiln_volume(counts);
}

/* Clips the compiler's tile to the range, and gives what that saves to the other dimensions. */
static void fit_tile(const kiln_entry *entry, kiln_grid *grid)
{
    uint64_t *tile = grid->local, volume = 1;
    const uint64_t whole[3] = {kiln_round_up(grid->global[0], entry->vector_width), grid->global[1],
                               grid->global[2]};
    for (unsigned dim = 0; dim < 3; dim++) {
        volume *= entry->tile[dim];
        tile[dim] = kiln_min(entry->tile[dim], whole[dim]);
    }
    for (unsigned dim = 0; dim < 3; dim++)
        if (tile[dim] < whole[dim])
            tile[dim] = kiln_min(tile[dim] * (volume / kiln_volume(tile)), whole[dim]);
}

/* Rows go last, since they are what is contiguous. False if the tile is one vector already. */
static bool halve_tile(uint64_t tile[3], uint64_t width)
{
    unsigned dim = tile[2] > 1 ? 2 : tile[1] > 1;
    uint64_t step = dim == 0 ? width : 1;
    if (tile[dim] <= step)
        return false;
    tile[dim] = kiln_round_up(kiln_divide_up(tile[dim], 2), step);
    return true;
}

static void choose_tile(const kiln_entry *entry, unsigned threads, kiln_grid *grid)
{
    fit_tile(entry, grid);
    uint64_t counts[3], enough = threads > 1 ? (uint64_t)threads * TILES_PER_THREAD : 1;
    while (count_groups(grid, counts) < enough && halve_tile(grid->local, entry->vector_width)) {
    }
}

static uint64_t local_bytes(const kiln_command *command)
{
    return kiln_round_up(command->launch.program->entry->local_bytes, KILN_BLOCK_ALIGN) +
           kiln_round_up(command->launch.local_bytes, KILN_BLOCK_ALIGN);
}

/* The range as the code sees it. */
static kiln_grid turned_grid(const kiln_command *command)
{
    kiln_grid grid = command->launch.grid;
    unsigned rows = command->launch.program->entry->row_dimension;
    grid.global[0] = command->launch.grid.global[rows];
    grid.global[rows] = command->launch.grid.global[0];
    return grid;
}

static void run_groups(kiln_job *job, void *scratch, uint64_t first, uint64_t end)
{
    const kiln_command *command = kiln_job_command(job);
    kiln_grid grid = turned_grid(command);
    kiln_cpu_range range = {
        .global_size = {grid.global[0], grid.global[1], grid.global[2]},
        .local_size = {grid.local[0], grid.local[1], grid.local[2]},
        .sums = job->sums,
    };
    count_groups(&grid, range.group_count);
    const kiln_cpu_code *code = command->launch.program->state;
    code->function(&range, command->launch.args, scratch, (char *)scratch + local_bytes(command),
                   first, end);
}

kiln_job kiln_cpu_launch_job(kiln_command *command, unsigned threads)
{
    const kiln_program *program = command->launch.program;
    kiln_grid grid = turned_grid(command);
    if (!(program->info->uses & KILN_USES_GROUP)) {
        choose_tile(program->entry, threads, &grid);
        memcpy(command->launch.grid.local, grid.local, sizeof grid.local);
    }
    bool barriers = program->info->uses & KILN_USES_BARRIER;
    uint64_t counts[3];
    uint64_t bytes =
        local_bytes(command) + kiln_cpu_private_bytes(program->entry, barriers, grid.local);
    return (kiln_job){.run = run_groups,
                      .units = count_groups(&grid, counts),
                      .scratch_bytes = kiln_max(bytes, 1)};
}
