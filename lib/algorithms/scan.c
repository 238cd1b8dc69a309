#include "lib/algorithms/arrays.h"
#include "lib/algorithms/chain.h"

kiln_status kiln_chain_scan(kiln_chain *chain, void *to, const void *from, size_t count,
                            kiln_number_type type, const kiln_scan_desc *options, void *totals)
{
    kiln_blocks blocks = kiln_blocks_for(chain->queue->device, count);
    kiln_number nothing = kiln_number_identity(type, options->operation);
    kiln_arg identity = {.value = &nothing, .bytes = kiln_number_bytes(type)}, initial = identity;
    if (options->initial)
        initial.value = options->initial;
    int exclusive = options->exclusive;

    /* No block needs the last one's total. */
    kiln_step step = {KILN_MODULE_SCAN, blocks.tiles ? "kiln_total_tiles" : "kiln_total_runs", type,
                      (blocks.count - 1) * blocks.group, blocks.group};
    if (blocks.count > 1)
        KILN_TRY(kiln_chain_launch(chain, step,
                                   KILN_ARGS(KILN_ARG(totals), KILN_ARG(from), KILN_ARG(count),
                                             KILN_ARG(blocks.length), identity,
                                             KILN_CONSTANT_ARG(options->operation))));
    step.stem = blocks.tiles ? "kiln_scan_tiles" : "kiln_scan_runs";
    step.items = blocks.count * blocks.group;
    return kiln_chain_launch(chain, step,
                             KILN_ARGS(KILN_ARG(to), KILN_ARG(from), KILN_ARG(count),
                                       KILN_ARG(blocks.length), KILN_ARG(totals), identity, initial,
                                       KILN_CONSTANT_ARG(options->operation), KILN_ARG(exclusive)));
}

static kiln_status scan(kiln_chain *chain, void *to, const void *from, size_t count,
                        kiln_number_type type, const kiln_scan_desc *options)
{
    if (count == 0)
        return kiln_chain_skip(chain);
    size_t blocks = kiln_blocks_for(chain->queue->device, count).count;
    if (blocks > 1)
        KILN_TRY(kiln_chain_borrow(chain, blocks * sizeof(kiln_number)));
    return kiln_chain_scan(chain, to, from, count, type, options, chain->scratch);
}

kiln_status kiln_scan(kiln_queue *queue, void *to, const void *from, size_t count,
                      kiln_number_type type, const kiln_scan_desc *desc)
{
    KILN_TRY(kiln_queue_check(queue, __func__));
    kiln_scan_desc options;
    KILN_READ_DESC(options, desc);
    KILN_TRY(kiln_number_check(__func__, type, options.operation));
    kiln_array output = kiln_array_of("to", to, count, type);
    kiln_array input = kiln_array_of("from", from, count, type);
    KILN_TRY(kiln_array_check(__func__, queue, output));
    KILN_TRY(kiln_array_check(__func__, queue, input));
    if (to != from)
        KILN_TRY(kiln_arrays_check_apart(__func__, output, input));
    kiln_chain chain = {
        .queue = queue, .function = __func__, .after = options.after, .event = options.event};
    return kiln_chain_end(&chain, scan(&chain, to, from, count, type, &options));
}
