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
    kiln_array output = kiln_array_of("to", to, count, type);
    kiln_array input = kiln_array_of("from", from, count, type);
    KILN_TRY(kiln_array_check(chain->function, chain->queue, output));
    KILN_TRY(kiln_array_check(chain->function, chain->queue, input));
    if (to != from)
        KILN_TRY(kiln_arrays_check_apart(chain->function, output, input));
    if (count == 0)
        return kiln_chain_skip(chain);
    size_t blocks = kiln_blocks_for(chain->queue->device, count).count;
    if (blocks > 1)
        KILN_TRY(kiln_chain_borrow(chain, blocks * sizeof(kiln_number)));
    return kiln_chain_scan(chain, to, from, count, type, options, chain->scratch);
}

static kiln_status scan_buffer(kiln_chain *chain, kiln_buffer *to, kiln_buffer *from,
                               kiln_number_type type, const kiln_scan_desc *options)
{
    void *output = NULL, *input = NULL;
    size_t count = 0;
    KILN_TRY(kiln_chain_use_numbers(chain, "from", from, type, KILN_ACCESS_IN, &input, &count));
    KILN_TRY(kiln_chain_use(chain, "to", to, kiln_buffer_size(from), KILN_ACCESS_OUT, &output));
    return scan(chain, output, input, count, type, options);
}

static kiln_status begin(kiln_chain *chain, kiln_scan_desc *options, kiln_queue *queue,
                         kiln_number_type type, const kiln_scan_desc *desc, const char *function)
{
    KILN_TRY(kiln_queue_check(queue, function));
    KILN_TRY(kiln_desc_read(options, sizeof *options, desc, function));
    *chain = (kiln_chain){queue, function, options->after, .event = options->event};
    return kiln_number_check(function, type, options->operation);
}

kiln_status kiln_scan(kiln_queue *queue, void *to, const void *from, size_t count,
                      kiln_number_type type, const kiln_scan_desc *desc)
{
    kiln_chain chain;
    kiln_scan_desc options;
    KILN_TRY(begin(&chain, &options, queue, type, desc, __func__));
    return kiln_chain_end(&chain, scan(&chain, to, from, count, type, &options));
}

kiln_status kiln_buffer_scan(kiln_queue *queue, kiln_buffer *to, kiln_buffer *from,
                             kiln_number_type type, const kiln_scan_desc *desc)
{
    kiln_chain chain;
    kiln_scan_desc options;
    KILN_TRY(begin(&chain, &options, queue, type, desc, __func__));
    return kiln_chain_end(&chain, scan_buffer(&chain, to, from, type, &options));
}
