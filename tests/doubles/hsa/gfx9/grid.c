/* Runs a dispatch, one work-group at a time. Each wave goes as far as it can before the next moves,
 * last wave first in every other group, so code that leans on an order without a barrier fails. */
#include "tests/doubles/common/memory.h"
#include "tests/doubles/common/report.h"
#include "tests/doubles/hsa/gfx9/wave.h"

enum { TURN_INSTRUCTIONS = 20000, MAX_WAVES = 16 };
/* A wave that has run for this many turns may be spinning on another, and gives way. */
enum { PATIENCE_TURNS = 8 };

struct gfx_grid {
    gfx_launch launch;
    gfx_group group;
    uint32_t group_id[3];
    uint64_t groups_started;
    gfx_wave *waves[MAX_WAVES];
    unsigned wave_count, current, turns_of_current;
};

/* Waves are large, and nothing in a used one matters, so they are kept for the next dispatch. */
static GSList *spare_waves;
static GMutex spare_lock;

static gfx_wave *take_wave(uint32_t private_bytes)
{
    g_mutex_lock(&spare_lock);
    gfx_wave *wave = spare_waves ? spare_waves->data : g_new0(gfx_wave, 1);
    spare_waves = g_slist_delete_link(spare_waves, spare_waves);
    g_mutex_unlock(&spare_lock);
    wave->scratch = g_malloc((size_t)private_bytes * LANES);
    return wave;
}

static void return_wave(gfx_wave *wave)
{
    g_free(wave->scratch);
    g_mutex_lock(&spare_lock);
    spare_waves = g_slist_prepend(spare_waves, wave);
    g_mutex_unlock(&spare_lock);
}

/* "Initial Kernel Execution State" in LLVM's AMDGPUUsage. */
static void set_scalars(const gfx_grid *grid, gfx_wave *wave, unsigned index)
{
    const gfx_launch *launch = &grid->launch;
    const uint32_t swizzled = 1U << 31, adds_lane = 1U << 23;
    const struct {
        unsigned words;
        uint64_t values[2];
    } user[] = {
        {4, {SCRATCH_ADDRESS | (uint64_t)swizzled << 32, UINT32_MAX | (uint64_t)adds_lane << 32}},
        {2, {PACKET_ADDRESS}},
        {2, {0}}, /* the queue, which code for these cards has no need of */
        {2, {(uintptr_t)launch->packet->kernarg_address}},
        {2, {launch->dispatch_id}},
        {2, {SCRATCH_ADDRESS}},
        {1, {launch->packet->private_segment_size}},
    };
    uint32_t *next = wave->scalars, rsrc2 = launch->descriptor->rsrc2;
    for (unsigned i = 0; i < G_N_ELEMENTS(user); i++) {
        if (launch->descriptor->properties >> i & 1) {
            memcpy(next, user[i].values, user[i].words * sizeof *next);
            next += user[i].words;
        }
    }
    next = wave->scalars + (rsrc2 >> 1 & 31);
    for (unsigned dim = 0; dim < 3; dim++)
        if (rsrc2 >> (7 + dim) & 1)
            *next++ = grid->group_id[dim];
    if (rsrc2 >> 10 & 1)
        *next++ = (index == 0 ? 1U << 31 : 0) | grid->wave_count;
    uint32_t scratch_offset = (index + 1) * LANES * grid->group.private_bytes;
    wave->scratch_address = SCRATCH_ADDRESS + scratch_offset;
    if (rsrc2 & 1)
        *next = scratch_offset;
}

static void set_item_ids(gfx_wave *wave, unsigned index, const uint32_t size[3],
                         unsigned dimensions)
{
    unsigned first = index * LANES, count = MIN(LANES, size[0] * size[1] * size[2] - first);
    uint32_t id[3] = {first % size[0], first / size[0] % size[1], first / size[0] / size[1]};
    for (unsigned lane = 0; lane < count; lane++) {
        for (unsigned dim = 0; dim < dimensions; dim++)
            wave->vectors[dim][lane] = id[dim];
        for (unsigned dim = 0; dim < 3 && ++id[dim] == size[dim]; dim++)
            id[dim] = 0;
    }
    write_pair(wave, EXEC, UINT64_MAX >> (LANES - count));
}

static void start_wave(gfx_grid *grid, unsigned index, const uint32_t size[3])
{
    const gfx_launch *launch = &grid->launch;
    const gfx_descriptor *descriptor = launch->descriptor;
    if (!grid->waves[index])
        grid->waves[index] = take_wave(grid->group.private_bytes);
    gfx_wave *wave = grid->waves[index];
    size_t vector_bytes = ((descriptor->rsrc1 & 63) + 1) * 4 * sizeof wave->vectors[0];
    fake_poison(wave->vectors, vector_bytes);
    if (launch->code->uses_accumulators)
        fake_poison(wave->vectors[FIRST_AGPR - FIRST_VGPR], vector_bytes);
    fake_poison(wave->scalars, sizeof wave->scalars);
    if (wave->scratch)
        fake_poison(wave->scratch, (size_t)grid->group.private_bytes * LANES);
    for (int kind = 0; kind < COUNTERS; kind++)
        wave->counters[kind].guaranteed = wave->counters[kind].issued;

    wave->group = &grid->group;
    wave->state = WAVE_READY;
    wave->is_indexing = false;
    wave->mode = (descriptor->rsrc1 >> 12 & 0xff) | (descriptor->rsrc1 >> 21 & 1) << 8 |
                 (descriptor->rsrc1 >> 23 & 1) << 9;
    set_scalars(grid, wave, index);
    set_item_ids(wave, index, size, MIN(3, (descriptor->rsrc2 >> 11 & 3) + 1));
    wave_jump(wave, launch->code->instructions,
              launch->packet->kernel_object + descriptor->entry_offset);
}

/* False once there are no more. */
static bool start_group(gfx_grid *grid)
{
    const hsa_kernel_dispatch_packet_t *packet = grid->launch.packet;
    const uint32_t items[] = {packet->grid_size_x, packet->grid_size_y, packet->grid_size_z};
    uint32_t size[] = {packet->workgroup_size_x, packet->workgroup_size_y,
                       packet->workgroup_size_z};
    uint64_t rest = grid->groups_started++;
    for (int dim = 0; dim < 3; dim++) {
        uint64_t groups = ((uint64_t)items[dim] + size[dim] - 1) / size[dim];
        grid->group_id[dim] = rest % groups;
        size[dim] = MIN(size[dim], items[dim] - grid->group_id[dim] * size[dim]);
        rest /= groups;
    }
    if (rest > 0)
        return false;
    if (grid->group.lds)
        fake_poison(grid->group.lds, grid->group.lds_bytes);
    grid->wave_count = (size[0] * size[1] * size[2] + LANES - 1) / LANES;
    grid->current = 0;
    for (unsigned i = 0; i < grid->wave_count; i++)
        start_wave(grid, i, size);
    return true;
}

/* NULL once the group has ended. */
static gfx_wave *choose_wave(gfx_grid *grid)
{
    bool any_at_barrier = false;
    for (unsigned tried = 0; tried < grid->wave_count; tried++) {
        unsigned place = grid->current % grid->wave_count;
        gfx_wave *wave =
            grid->waves[grid->groups_started % 2 ? grid->wave_count - 1 - place : place];
        if (wave->state == WAVE_READY)
            return wave;
        any_at_barrier |= wave->state == WAVE_AT_BARRIER;
        grid->current++;
        grid->turns_of_current = 0;
    }
    if (!any_at_barrier)
        return NULL;
    for (unsigned i = 0; i < grid->wave_count; i++)
        if (grid->waves[i]->state == WAVE_AT_BARRIER)
            grid->waves[i]->state = WAVE_READY;
    grid->current = 0;
    return choose_wave(grid);
}

gfx_outcome gfx_grid_run(gfx_grid *grid, gfx_memory *memory)
{
    gfx_group *group = &grid->group;
    group->memory = memory;
    memset(group->windows, 0, sizeof group->windows);
    for (unsigned budget = TURN_INSTRUCTIONS; budget > 0 && group->outcome == GFX_RUNNING;) {
        gfx_wave *wave = choose_wave(grid);
        if (wave)
            budget = wave_run(wave, budget);
        else if (!start_group(grid))
            group->outcome = GFX_FINISHED;
    }
    if (++grid->turns_of_current == PATIENCE_TURNS) {
        grid->current++;
        grid->turns_of_current = 0;
    }
    return group->outcome;
}

gfx_grid *gfx_grid_create(const gfx_launch *launch)
{
    uint32_t mode = launch->descriptor->rsrc1 >> 12;
    if (mode & MODE_ROUNDING || ~mode & MODE_F64_DENORMALS)
        fake_unsupported("%s rounds other than to nearest, or flushes doubles", launch->kernel);
    gfx_grid *grid = g_new0(gfx_grid, 1);
    grid->launch = *launch;
    /* The compiler may widen an access as far as its alignment allows. */
    grid->group = (gfx_group){.launch = &grid->launch,
                              .lds_bytes = (launch->packet->group_segment_size + 15) & ~15U,
                              .private_bytes = (launch->packet->private_segment_size + 15) & ~15U};
    grid->group.lds = g_malloc(grid->group.lds_bytes);
    return grid;
}

uint64_t gfx_grid_fault_address(const gfx_grid *grid)
{
    return grid->group.fault_address;
}

void gfx_grid_free(gfx_grid *grid)
{
    if (!grid)
        return;
    for (unsigned i = 0; i < MAX_WAVES && grid->waves[i]; i++)
        return_wave(grid->waves[i]);
    g_free(grid->group.lds);
    g_free(grid);
}
