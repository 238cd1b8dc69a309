/* Runs an instrumented kernel, a group at a time, with the memory that its variables need. */
#include "lib/check/parts.h"

#include "common/report.h"
#include "lib/launch/grid.h"
#include "lib/launch/local_memory.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

void kiln_check_pack_local_sizes(const kiln_kernel_info *kernel, const kiln_arg *args, char *block)
{
    for (uint32_t i = 0; i < kernel->param_count; i++) {
        if (kernel->params[i].kind != KILN_PARAM_LOCAL)
            continue;
        uint64_t bytes = kiln_arg_local_bytes(&args[i]);
        memcpy(block + kernel->params[i].offset, &bytes, sizeof bytes);
    }
}

static void *zeros(kiln_check_run *run, uint64_t count, uint64_t size)
{
    void *memory = calloc(kiln_max(count, 1), size);
    run->starved |= !memory;
    return memory;
}

static void make_variable(kiln_check_run *run, uint32_t index)
{
    enum { ALIGN = 16 }; /* calloc's; only atomics depend on it */
    const kiln_check_variable *variable = &run->link->variables[index];
    kiln_object *object = &run->variables[index];
    *object = (kiln_object){.kind = KILN_OBJECT_LOCAL,
                            .base = kiln_variable_address(index),
                            .bytes = variable->bytes,
                            .name = variable->name,
                            .number = index};
    if (variable->kind == KILN_VARIABLE_LOCAL_PARAM) {
        const kiln_param *param = &run->command->launch.program->info->params[variable->param];
        memcpy(&object->bytes, (const char *)run->command->launch.args + param->offset,
               sizeof object->bytes);
        object->name = param->name;
    }
    if (variable->kind == KILN_VARIABLE_CONSTANT) {
        object->kind = KILN_OBJECT_CONSTANT;
        object->data = (unsigned char *)variable->contents;
        object->read_only = true;
    } else if (variable->kind == KILN_VARIABLE_PRIVATE) {
        object->kind = KILN_OBJECT_PRIVATE;
        object->item_stride = kiln_round_up(kiln_max(object->bytes, 1), ALIGN);
        object->data = zeros(run, run->group_size, object->item_stride);
    } else {
        object->data = zeros(run, object->bytes / KILN_WORD + 1, KILN_WORD);
        object->cells = zeros(run, object->bytes / KILN_WORD + 1, sizeof(kiln_cell));
    }
}

static void shape_groups(kiln_check_run *run)
{
    enum { ITEMS_AT_ONCE = 256 };
    const kiln_device *device = run->device;
    kiln_grid grid = run->command->launch.grid;
    if (grid.local[0] == 0)
        kiln_grid_choose_local(&grid, device, kiln_min(ITEMS_AT_ONCE, device->info.max_group_size));
    for (unsigned dim = 0; dim < 3; dim++) {
        run->local[dim] = grid.local[dim];
        run->group_count[dim] = grid.global[dim] / grid.local[dim];
    }
    run->group_size = kiln_volume(run->local);
    run->subgroup_size = device->info.subgroup_size;
    if (run->command->launch.program->info->uses & KILN_USES_WARP)
        run->subgroup_size = kiln_max(run->subgroup_size, KILN_WARP);
}

/* Here every work-item of a group has its own, with or without barriers. */
static kiln_status check_private_memory(const kiln_check_run *run)
{
    uint64_t each = 0, limit = run->device->info.max_private_bytes;
    for (uint32_t i = 0; i < run->link->variable_count; i++)
        if (run->link->variables[i].kind == KILN_VARIABLE_PRIVATE)
            each += kiln_min(run->link->variables[i].bytes, UINT64_MAX - each);
    if (each <= limit / run->group_size)
        return KILN_OK;
    return kiln_invalid(
        "%s needs %" PRIu64 " bytes of private memory for each of a group's %" PRIu64
        " work-items, but %s allows at most %" PRIu64 " for the group; use smaller "
        "groups or arrays, or raise KILN_MAX_PRIVATE_MIB",
        run->actor.name, each, (uint64_t)run->group_size, run->device->selector, limit);
}

static void find_report(kiln_check_run *run)
{
    void *report = KILN_CONTAINER(run->command, kiln_event, command)->report;
    bool prints = run->command->launch.program->info->uses & KILN_USES_PRINT;
    size_t bytes = sizeof(kiln_report) + (prints ? KILN_PRINT_WORDS * sizeof(uint64_t) : 0);
    run->report = (kiln_object){.kind = KILN_OBJECT_MAPPING,
                                .base = (uintptr_t)report,
                                .bytes = report ? bytes : 0,
                                .data = report};
}

static bool is_kept_by_another(const kiln_command *command, const kiln_span *span)
{
    const kiln_span *spans = command->launch.spans;
    for (const kiln_span *other = spans; other < spans + command->launch.span_count; other++)
        if (!other->discards &&
            (uintptr_t)other->address < (uintptr_t)span->address + span->bytes &&
            (uintptr_t)span->address < (uintptr_t)other->address + other->bytes)
            return true;
    return false;
}

/* Behind kiln_out the old data is there only by luck: another device would not have been sent it.
 */
static void discard_outputs(kiln_check_run *run)
{
    const kiln_span *spans = run->command->launch.spans;
    for (const kiln_span *span = spans; span < spans + run->command->launch.span_count; span++) {
        if (!span->discards || span->bytes == 0 || is_kept_by_another(run->command, span))
            continue;
        bool freed = false;
        uint64_t address = (uintptr_t)span->address - kiln_check_tag((uintptr_t)span->address);
        const kiln_block *block = kiln_check_use_block(run, address, &freed);
        if (block && !freed)
            kiln_check_discard(&block->object, address - block->object.base, span->bytes);
    }
}

static void set_up(kiln_check_run *run)
{
    const kiln_check_link *link = run->link;
    uint32_t flags = 0, largest = 0;
    for (const kiln_check_site *site = link->sites; site < link->sites + link->site_count; site++) {
        flags |= site->flags;
        largest = kiln_max(largest, site->bytes);
    }
    find_report(run);
    discard_outputs(run);
    run->now = 1;
    run->sink = zeros(run, largest, 1);
    run->caches = zeros(run, link->site_count, sizeof *run->caches);
    run->items = zeros(run, run->group_size, sizeof *run->items);
    run->teams = zeros(run, 2 + run->group_size / run->subgroup_size, sizeof *run->teams);
    run->variables = zeros(run, link->variable_count, sizeof *run->variables);
    for (uint32_t i = 0; run->variables && i < link->variable_count; i++)
        make_variable(run, i);
    if (flags & KILN_SITE_SUMS)
        run->sums = zeros(run, KILN_PLACE_SLOTS, sizeof *run->sums);
    if (flags & KILN_SITE_RELEASES) {
        uint64_t items = kiln_min(kiln_volume(run->command->launch.grid.global), UINT64_C(1) << 32);
        run->item_releases = zeros(run, items, sizeof(uint32_t));
        run->group_releases = zeros(run, items / run->group_size + 1, sizeof(uint32_t));
        run->place_releases = zeros(run, KILN_PLACE_SLOTS, sizeof(uint32_t));
    }
}

static void tear_down(kiln_check_run *run)
{
    for (uint32_t i = 0; run->variables && i < run->link->variable_count; i++) {
        if (run->variables[i].kind != KILN_OBJECT_CONSTANT)
            free(run->variables[i].data);
        free(run->variables[i].cells);
    }
    free(run->variables);
    free(run->sums);
    free(run->sink);
    free(run->caches);
    free(run->items);
    free(run->teams);
    free(run->item_releases);
    free(run->group_releases);
    free(run->place_releases);
    kiln_check_forget_mappings(run);
}

static void clear_local_memory(const kiln_check_run *run)
{
    for (uint32_t i = 0; i < run->link->variable_count; i++) {
        const kiln_object *object = &run->variables[i];
        if (object->kind != KILN_OBJECT_LOCAL)
            continue;
        kiln_check_poison(object->data, object->bytes);
        memset(object->cells, 0, (object->bytes / KILN_WORD + 1) * sizeof(kiln_cell));
    }
}

/* False if the kernel had to be stopped. */
static bool run_groups(kiln_check_run *run, void *local, void *private_memory)
{
    const kiln_command *command = run->command;
    const kiln_cpu_code *code = command->launch.program->state;
    kiln_cpu_range range = {0};
    memcpy(range.global_size, command->launch.grid.global, sizeof range.global_size);
    memcpy(range.local_size, run->local, sizeof range.local_size);
    memcpy(range.group_count, run->group_count, sizeof range.group_count);
    if (setjmp(run->give_up) != 0)
        return false;
    for (run->group = 0; run->group < kiln_volume(run->group_count); run->group++) {
        run->first_item = run->group * run->group_size;
        run->suppressed = 0;
        clear_local_memory(run);
        kiln_check_begin_group(run);
        code->function(&range, command->launch.args, local, private_memory, run->group,
                       run->group + 1);
        kiln_check_end_phase(run);
    }
    return true;
}

kiln_status kiln_check_launch(kiln_check_run *run)
{
    const kiln_program *program = run->command->launch.program;
    run->link = dlsym(((const kiln_cpu_code *)program->state)->library, KILN_CHECK_LINK);
    run->link->run = run;
    kiln_check_install_hooks(run->link);
    shape_groups(run);
    KILN_TRY(check_private_memory(run));
    set_up(run);

    /* The compiler may still want scratch memory of its own, for values that cross barriers. */
    uint64_t local_bytes = kiln_round_up(program->entry->local_bytes + 1, KILN_BLOCK_ALIGN);
    uint64_t bytes = local_bytes + kiln_cpu_private_bytes(program->entry, true, run->local);
    char *scratch = aligned_alloc(KILN_BLOCK_ALIGN, kiln_round_up(bytes, KILN_BLOCK_ALIGN));
    run->starved |= !scratch;
    bool stopped = !run->starved && !run_groups(run, scratch, scratch + local_bytes);
    free(scratch);
    tear_down(run);

    kiln_status status = kiln_check_report(run);
    if (stopped)
        kiln_error_set("%s\nThe kernel was stopped there, as it might never have ended.",
                       kiln_error_message());
    return status;
}
