/* Marks the accesses that sweep through an argument's memory as the range goes by. The vectoriser
 * fetches ahead of them; and where the launch's data is too large for the cache, it writes outputs
 * straight to memory, which spares reading them first. */
#include "jit/target/host/slopes.h"
#include "jit/target/host/tuning.h"
#include "jit/vectorise/hints.h"
#include "jit/vectorise/rules.h"
#include "jit/vectorise/shim.h"
#include "jit/vectorise/sums.h"

#include <stdlib.h>

/* More streams than this would push each other out of the first cache. */
enum { MAX_STREAMS = 24, MAX_STEP = 64, NEARBY_BYTES = 256 };

typedef struct {
    kiln_sum sums[MAX_STREAMS];
    unsigned count;
} streams;

static bool is_new(streams *known, const kiln_sum *sum)
{
    for (unsigned i = 0; i < known->count; i++)
        if (kiln_sums_are_parallel(&known->sums[i], sum) &&
            llabs(known->sums[i].offset - sum->offset) < NEARBY_BYTES)
            return false;
    if (known->count == MAX_STREAMS)
        return false;
    known->sums[known->count++] = *sum;
    return true;
}

/* Whether the kernel has no use for what the store leaves in the cache. A store that passes it by
 * is also not ordered by atomics and fences. */
static bool is_only_written(LLVMValueRef store, const GPtrArray *others)
{
    for (unsigned i = 0; i < others->len; i++)
        if (!kiln_is_plain_access(others->pdata[i]) || kiln_shim_may_alias(store, others->pdata[i]))
            return false;
    return true;
}

void kiln_host_mark_streams(const kiln_host_kernel *k)
{
    g_auto(kiln_flow) flow;
    kiln_flow_init(&flow, k->item);
    g_autoptr(GHashTable) slopes = kiln_find_slopes(k, &flow, 0);
    g_autoptr(GPtrArray) readers = g_ptr_array_new();
    KILN_EACH_INSTRUCTION_IN (instruction, k->item)
        if (kiln_shim_touches_memory(instruction) && !kiln_is_barrier(instruction) &&
            !(LLVMIsAStoreInst(instruction) && kiln_is_plain_access(instruction)))
            g_ptr_array_add(readers, instruction);

    streams known = {.count = 0};
    bool outgrows_cache = k->unit->variant.flags & KILN_VARIANT_STREAMING;
    for (const kiln_block *block = flow.blocks; block < flow.blocks + flow.count; block++)
        KILN_EACH_INSTRUCTION (access, block->ref) {
            if (!kiln_is_plain_access(access))
                continue;
            kiln_slope slope = kiln_slope_of(slopes, kiln_access_address(access));
            if (!(slope.step >= 1 && slope.step <= MAX_STEP) || (block->loop && !slope.carried))
                continue;
            kiln_sum sum = kiln_sum_of(k->layout, kiln_access_address(access));
            if (is_new(&known, &sum))
                kiln_hint_set(access, KILN_HINT_STREAM, (int64_t)slope.step);
            if (outgrows_cache && LLVMIsAStoreInst(access) && is_only_written(access, readers))
                kiln_hint_set(access, KILN_HINT_UNCACHED, 1);
        }
}

void kiln_host_end_streams(const kiln_host_kernel *k, LLVMValueRef entry)
{
    KILN_EACH_INSTRUCTION_IN (instruction, entry)
        if (k->unit->variant.flags & KILN_VARIANT_STREAMING && LLVMIsAReturnInst(instruction)) {
            LLVMPositionBuilderBefore(k->unit->builder, instruction);
            kiln_ir_intrinsic(k->unit->builder, "llvm.x86.sse.sfence", NULL, 0, NULL, 0);
        }
}
