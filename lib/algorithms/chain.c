#include "lib/algorithms/chain.h"

#include "lib/algorithms/arrays.h"
#include "lib/algorithms/kernels/shape.h"
#include "lib/graph/record.h"
#include "lib/launch/launch.h"
#include "lib/memory/memory.h"
#include "lib/memory/transfer.h"
#include "lib/module/embedded.h"
#include "lib/queue/schedule.h"

#include <stdio.h>

/* The kernels are IR, which the build made from kernels/. */
#define EMBED(name)                                                           \
    __asm__(".pushsection .rodata\n.balign 8\n" #name                         \
            "_start: .incbin \"lib/algorithms/kernels/" #name ".bc\"\n" #name \
            "_end:\n.popsection");                                            \
    __attribute__((visibility("hidden"))) extern const char name##_start[], name##_end[]

EMBED(reduce);
EMBED(scan);
EMBED(sort);

static const struct {
    const char *name, *start, *end;
} modules[] = {
    [KILN_MODULE_REDUCE] = {"kiln_reduce", reduce_start, reduce_end},
    [KILN_MODULE_SCAN] = {"kiln_scan", scan_start, scan_end},
    [KILN_MODULE_SORT] = {"kiln_sort", sort_start, sort_end},
};

/* The context keeps each module, under an id that no image's digest will be. */
static kiln_status find_kernel(kiln_context *context, kiln_step step, kiln_kernel **kernel)
{
    const kiln_module_id id = {{step.module, 1}};
    kiln_module *module = kiln_module_find(context, id);
    if (!module) {
        const char *code = modules[step.module].start;
        KILN_TRY(kiln_module_register(
            context, code, (uintptr_t)modules[step.module].end - (uintptr_t)code,
            KILN_DESC(kiln_module_desc, .name = modules[step.module].name), &module));
        module = kiln_module_adopt(module, id);
    }
    char name[64];
    snprintf(name, sizeof name, "%s_%s", step.stem, kiln_number_suffix(step.type));
    return kiln_module_kernel(module, name, kernel);
}

/* ---- Building */

kiln_status kiln_chain_use(kiln_chain *chain, const char *name, kiln_buffer *buffer, size_t bytes,
                           kiln_access_mode mode, void **address)
{
    char subject[64];
    snprintf(subject, sizeof subject, "%s: %s", chain->function, name);
    kiln_access access;
    KILN_TRY(kiln_access_make(buffer, 0, bytes, mode, chain->queue->device, subject, &access));
    *address = kiln_access_address(&access);
    return kiln_accesses_add(&chain->accesses, &access);
}

kiln_status kiln_chain_use_numbers(kiln_chain *chain, const char *name, kiln_buffer *buffer,
                                   kiln_number_type type, kiln_access_mode mode, void **address,
                                   size_t *count)
{
    size_t bytes = kiln_buffer_size(buffer), each = kiln_number_bytes(type);
    if (bytes % each != 0)
        return kiln_invalid("%s: %s has %zu bytes, which is no multiple of the %zu of its type",
                            chain->function, name, bytes, each);
    *count = bytes / each;
    return kiln_chain_use(chain, name, buffer, bytes, mode, address);
}

static kiln_events after_last(const kiln_chain *chain)
{
    if (chain->count == 0)
        return chain->after;
    return (kiln_events){&chain->steps[chain->count - 1], chain->queue->out_of_order};
}

static kiln_status add_recipe(kiln_chain *chain, const kiln_recipe *recipe)
{
    KILN_TRY(
        kiln_recipe_build(chain->queue, recipe, after_last(chain), &chain->steps[chain->count]));
    chain->count++;
    return KILN_OK;
}

kiln_status kiln_chain_copy(kiln_chain *chain, void *to, const void *from, size_t bytes)
{
    return add_recipe(chain, &(kiln_recipe){kiln_copy_build, chain->function,
                                            KILN_ARGS(KILN_ARG(to), KILN_ARG(from)), .pointers = 2,
                                            .size = bytes});
}

kiln_status kiln_chain_fill(kiln_chain *chain, void *to, kiln_arg pattern, size_t count)
{
    return add_recipe(chain, &(kiln_recipe){kiln_fill_build, chain->function,
                                            KILN_ARGS(KILN_ARG(to), pattern), .pointers = 1,
                                            .size = count});
}

kiln_status kiln_chain_launch(kiln_chain *chain, kiln_step step, const kiln_arg *args, size_t count)
{
    kiln_kernel *kernel = NULL;
    KILN_TRY(find_kernel(chain->queue->context, step, &kernel));
    kiln_status status = kiln_launch_build(
        chain->queue, kernel, args, count,
        KILN_DESC(kiln_launch_desc, .global = KILN_RANGE(step.items),
                  .local = {step.group != 0, {step.group}}, .after = after_last(chain)),
        &chain->steps[chain->count]);
    chain->count += status == KILN_OK;
    return status;
}

kiln_status kiln_chain_skip(kiln_chain *chain)
{
    return kiln_chain_copy(chain, NULL, NULL, 0);
}

kiln_status kiln_chain_borrow(kiln_chain *chain, size_t bytes)
{
    kiln_status status = kiln_borrow(chain->queue, bytes, &chain->scratch, &chain->frees_scratch);
    if (status != KILN_OK)
        return kiln_fail(status, "%s needs memory to work in: %s", chain->function,
                         kiln_error_message());
    return KILN_OK;
}

/* ---- Submitting */

static kiln_status submit_steps(const kiln_submit_desc *desc, void *data)
{
    const kiln_chain *chain = data;
    for (size_t i = 0; i < chain->count; i++)
        KILN_TRY(kiln_schedule_reserve(chain->steps[i]));
    KILN_TRY(kiln_event_add_after(chain->steps[0], desc->after));
    kiln_event *last = chain->steps[chain->count - 1];
    if (chain->count > 1 && last->command.times)
        kiln_timing_cover(last, chain->steps[0]);
    for (size_t i = 0; i < chain->count; i++) {
        kiln_event_retain(chain->steps[i]);
        KILN_TRY(kiln_schedule_submit(chain->steps[i], i + 1 == chain->count ? desc->event : NULL));
    }
    return KILN_OK;
}

/* A replay submits its commands one by one, so each of them carries the accesses. */
static kiln_status record_steps(kiln_chain *chain)
{
    for (size_t i = 0; i < chain->count; i++) {
        kiln_event_retain(chain->steps[i]);
        KILN_TRY(kiln_accesses_schedule(&chain->accesses, chain->steps[i],
                                        i + 1 == chain->count ? chain->event : NULL));
    }
    return KILN_OK;
}

static kiln_status submit(kiln_chain *chain)
{
    const kiln_submit_desc *desc = KILN_DESC(kiln_submit_desc, .event = chain->event);
    if (chain->accesses.count == 0)
        return submit_steps(desc, chain);
    if (kiln_queue_is_recording(chain->queue))
        return record_steps(chain);
    return kiln_access_submit(chain->queue, chain->accesses.items, chain->accesses.count, desc,
                              submit_steps, chain);
}

kiln_status kiln_chain_end(kiln_chain *chain, kiln_status status)
{
    if (status == KILN_OK) {
        status = submit(chain);
        if (status != KILN_OK && chain->count > 1)
            kiln_record_retract(chain->steps[0]);
    }
    for (size_t i = 0; i < chain->count; i++)
        kiln_event_release(chain->steps[i]);
    kiln_accesses_clear(&chain->accesses);
    if (chain->frees_scratch)
        kiln_schedule_submit(chain->frees_scratch, NULL);
    return status;
}

kiln_blocks kiln_blocks_for(const kiln_device *device, size_t count)
{
    /* Enough to even out the units' work, but few enough for each to go over the others' totals. */
    enum { RUNS_PER_UNIT = 4, GROUPS_PER_UNIT = 8, MAX_BLOCKS = 1024, SHORTEST_RUN = 16 << 10 };
    const kiln_device_info *info = &device->info;
    bool tiles = (info->gpu || !info->has_double) && info->max_group_size >= KILN_TILE_GROUP;
    uint64_t most = kiln_max(info->compute_units, 1) * (tiles ? GROUPS_PER_UNIT : RUNS_PER_UNIT);
    size_t length = kiln_round_up(kiln_divide_up(count, kiln_min(most, MAX_BLOCKS)),
                                  tiles ? KILN_TILE : SHORTEST_RUN);
    return (kiln_blocks){.tiles = tiles,
                         .count = kiln_divide_up(count, length),
                         .length = length,
                         .group = tiles ? KILN_TILE_GROUP : 1};
}
