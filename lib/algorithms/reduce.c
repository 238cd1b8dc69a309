#include "lib/algorithms/arrays.h"
#include "lib/algorithms/chain.h"
#include "lib/algorithms/kernels/shape.h"
#include "lib/memory/transfer.h"

#include <stdio.h>

typedef struct {
    kiln_chain chain;
    kiln_reduce_desc options;
    kiln_number_type type;
    size_t bytes; /* of a value */
} reduction;

/* Kiln's own CPU code is fastest with one value for each work-item. Elsewhere each takes several,
 * to spread the cost of merging: neighbours on a CPU, and on a GPU those of neighbouring tiles. */
static kiln_status combine(reduction *r, void *target, const void *values, size_t count, bool exact)
{
    enum { RUN = 256, LEAST_SHARE = 16, ITEMS_PER_UNIT = 4096 };
    const kiln_device *device = r->chain.queue->device;
    kiln_arg operation = KILN_CONSTANT_ARG(r->options.operation);
    kiln_step step = {KILN_MODULE_REDUCE, exact ? "kiln_exact_one" : "kiln_reduce_one", r->type,
                      count, 0};
    if (!device->info.gpu && !kiln_device_has_streams(device))
        return kiln_chain_launch(&r->chain, step,
                                 (kiln_arg[]){KILN_ARG(target), KILN_ARG(values), operation},
                                 exact ? 2 : 3);

    uint64_t fill = kiln_divide_up(count, kiln_max(device->info.compute_units, 1) * ITEMS_PER_UNIT);
    size_t share = device->info.gpu ? kiln_min(kiln_max(fill, LEAST_SHARE), RUN) : RUN;
    step.stem = exact ? "kiln_exact_share" : "kiln_reduce_share";
    step.items = kiln_round_up(kiln_divide_up(count, share), KILN_TILE_GROUP);
    size_t spacing = device->info.gpu ? 1 : share, stride = device->info.gpu ? step.items : 1;
    return kiln_chain_launch(&r->chain, step,
                             (kiln_arg[]){KILN_ARG(target), KILN_ARG(values), KILN_ARG(count),
                                          KILN_ARG(share), KILN_ARG(spacing), KILN_ARG(stride),
                                          operation},
                             exact ? 6 : 7);
}

static kiln_status add_exactly(reduction *r, void *result, const void *values, size_t count,
                               kiln_exact_sum *sum)
{
    uint64_t zero = 0;
    KILN_TRY(kiln_chain_fill(&r->chain, sum, KILN_ARG(zero), sizeof *sum / sizeof zero));
    KILN_TRY(combine(r, sum, values, count, true));
    if (r->options.accumulate)
        KILN_TRY(combine(r, sum, result, 1, true));
    return kiln_chain_launch(&r->chain,
                             (kiln_step){KILN_MODULE_REDUCE, "kiln_exact_round", r->type, 1, 0},
                             KILN_ARGS(KILN_ARG(result), KILN_ARG(sum)));
}

/* The kernels work on a copy of the result. So it may lie anywhere, even among the values, and it
 * changes only if they all succeed. */
static kiln_status reduce(reduction *r, void *result, const void *values, size_t count)
{
    typedef struct {
        kiln_number result;
        kiln_exact_sum sum;
    } workspace;
    kiln_chain *chain = &r->chain;
    char subject[64];
    snprintf(subject, sizeof subject, "%s: result", chain->function);
    KILN_TRY(kiln_reach_find(chain->queue->device, result, r->bytes, subject, &(kiln_reach){0}));
    KILN_TRY(kiln_array_check(chain->function, chain->queue,
                              kiln_array_of("values", values, count, r->type)));
    KILN_TRY(kiln_chain_borrow(chain, sizeof(workspace)));
    workspace *work = chain->scratch;
    bool exact =
        r->options.exact && kiln_number_is_real(r->type) && r->options.operation == KILN_OP_ADD;
    kiln_number identity = kiln_number_identity(r->type, r->options.operation);
    if (r->options.accumulate)
        KILN_TRY(kiln_chain_copy(chain, &work->result, result, r->bytes));
    else if (!exact)
        KILN_TRY(kiln_chain_fill(chain, &work->result,
                                 (kiln_arg){.value = &identity, .bytes = r->bytes}, 1));
    KILN_TRY(exact ? add_exactly(r, &work->result, values, count, &work->sum)
                   : combine(r, &work->result, values, count, false));
    return kiln_chain_copy(chain, result, &work->result, r->bytes);
}

static kiln_status reduce_buffer(reduction *r, kiln_buffer *result, kiln_buffer *values)
{
    void *to = NULL, *from = NULL;
    size_t count = 0;
    KILN_TRY(kiln_chain_use(&r->chain, "result", result, r->bytes,
                            r->options.accumulate ? KILN_ACCESS_INOUT : KILN_ACCESS_OUT, &to));
    KILN_TRY(kiln_chain_use_numbers(&r->chain, "values", values, r->type, KILN_ACCESS_IN, &from,
                                    &count));
    return reduce(r, to, from, count);
}

static kiln_status begin(reduction *r, kiln_queue *queue, kiln_number_type type,
                         const kiln_reduce_desc *desc, const char *function)
{
    KILN_TRY(kiln_queue_check(queue, function));
    KILN_TRY(kiln_desc_read(&r->options, sizeof r->options, desc, function));
    KILN_TRY(kiln_number_check(function, type, r->options.operation));
    if (r->options.operation == KILN_OP_MUL)
        return kiln_invalid(
            "%s: there is no KILN_OP_MUL here; take the last element of a kiln_scan", function);
    r->type = type;
    r->bytes = kiln_number_bytes(type);
    r->chain = (kiln_chain){queue, function, r->options.after, .event = r->options.event};
    return KILN_OK;
}

kiln_status kiln_reduce(kiln_queue *queue, void *result, const void *values, size_t count,
                        kiln_number_type type, const kiln_reduce_desc *desc)
{
    reduction r;
    KILN_TRY(begin(&r, queue, type, desc, __func__));
    return kiln_chain_end(&r.chain, reduce(&r, result, values, count));
}

kiln_status kiln_buffer_reduce(kiln_queue *queue, kiln_buffer *result, kiln_buffer *values,
                               kiln_number_type type, const kiln_reduce_desc *desc)
{
    reduction r;
    KILN_TRY(begin(&r, queue, type, desc, __func__));
    return kiln_chain_end(&r.chain, reduce_buffer(&r, result, values));
}

kiln_status kiln_reduce_reset(kiln_queue *queue, void *results, size_t count, kiln_number_type type,
                              kiln_op operation, const kiln_submit_desc *desc)
{
    KILN_TRY(kiln_queue_check(queue, __func__));
    KILN_TRY(kiln_number_check(__func__, type, operation));
    if (count > 0)
        KILN_REQUIRE(results);
    kiln_number identity = kiln_number_identity(type, operation);
    return kiln_fill(queue, results, &identity, kiln_number_bytes(type), count, desc);
}
