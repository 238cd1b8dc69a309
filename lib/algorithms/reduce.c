#include "lib/algorithms/arrays.h"
#include "lib/algorithms/chain.h"
#include "lib/algorithms/kernels/shape.h"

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
    KILN_TRY(kiln_fill(r->chain.queue, sum, &(uint64_t){0}, sizeof(uint64_t),
                       sizeof *sum / sizeof(uint64_t), kiln_chain_next(&r->chain)));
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
    kiln_queue *queue = r->chain.queue;
    KILN_TRY(kiln_chain_borrow(&r->chain, sizeof(workspace)));
    workspace *work = r->chain.scratch;
    bool exact =
        r->options.exact && kiln_number_is_real(r->type) && r->options.operation == KILN_OP_ADD;
    if (r->options.accumulate)
        KILN_TRY(kiln_copy(queue, &work->result, result, r->bytes, kiln_chain_next(&r->chain)));
    else if (!exact)
        KILN_TRY(kiln_reduce_reset(queue, &work->result, 1, r->type, r->options.operation,
                                   kiln_chain_next(&r->chain)));
    KILN_TRY(exact ? add_exactly(r, &work->result, values, count, &work->sum)
                   : combine(r, &work->result, values, count, false));
    return kiln_copy(queue, result, &work->result, r->bytes, kiln_chain_next(&r->chain));
}

kiln_status kiln_reduce(kiln_queue *queue, void *result, const void *values, size_t count,
                        kiln_number_type type, const kiln_reduce_desc *desc)
{
    KILN_TRY(kiln_queue_check(queue, __func__));
    KILN_REQUIRE(result);
    reduction r = {.type = type};
    KILN_READ_DESC(r.options, desc);
    KILN_TRY(kiln_number_check(__func__, type, r.options.operation));
    if (r.options.operation == KILN_OP_MUL)
        return kiln_invalid(
            "%s: there is no KILN_OP_MUL here; take the last element of a kiln_scan", __func__);
    KILN_TRY(kiln_array_check(__func__, queue, kiln_array_of("values", values, count, type)));
    r.bytes = kiln_number_bytes(type);
    r.chain = (kiln_chain){
        .queue = queue, .function = __func__, .after = r.options.after, .event = r.options.event};
    return kiln_chain_end(&r.chain, reduce(&r, result, values, count));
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
