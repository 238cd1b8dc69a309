#include "lib/algorithms/chain.h"

#include "lib/algorithms/arrays.h"
#include "lib/algorithms/kernels/shape.h"
#include "lib/embedded.h"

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

static void advance(kiln_chain *chain)
{
    if (!chain->next)
        return;
    kiln_event_release(chain->last);
    chain->last = chain->next;
    chain->next = NULL;
    chain->after = (kiln_events){&chain->last, chain->queue->out_of_order};
}

const kiln_submit_desc *kiln_chain_next(kiln_chain *chain)
{
    advance(chain);
    bool wanted = chain->event || chain->queue->out_of_order;
    chain->submit = (kiln_submit_desc){.struct_size = sizeof chain->submit,
                                       .after = chain->after,
                                       .event = wanted ? &chain->next : NULL};
    return &chain->submit;
}

kiln_status kiln_chain_launch(kiln_chain *chain, kiln_step step, const kiln_arg *args, size_t count)
{
    kiln_kernel *kernel = NULL;
    KILN_TRY(find_kernel(chain->queue->context, step, &kernel));
    const kiln_submit_desc *submit = kiln_chain_next(chain);
    return kiln_launch(chain->queue, kernel, args, count,
                       KILN_DESC(kiln_launch_desc, .global = KILN_RANGE(step.items),
                                 .local = {step.group != 0, {step.group}}, .after = submit->after,
                                 .event = submit->event));
}

kiln_status kiln_chain_skip(kiln_chain *chain)
{
    return kiln_copy(chain->queue, NULL, NULL, 0, kiln_chain_next(chain));
}

kiln_status kiln_chain_borrow(kiln_chain *chain, size_t bytes)
{
    chain->scratch = kiln_malloc_device(chain->queue, bytes);
    if (!chain->scratch)
        return kiln_fail(KILN_ERROR_OUT_OF_MEMORY, "%s needs memory to work in: %s",
                         chain->function, kiln_error_message());
    return KILN_OK;
}

kiln_status kiln_chain_end(kiln_chain *chain, kiln_status status)
{
    advance(chain);
    kiln_status freed = kiln_free(chain->queue, chain->scratch);
    status = status == KILN_OK ? freed : status;
    if (status == KILN_OK && chain->event)
        *chain->event = chain->last;
    else
        kiln_event_release(chain->last);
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
