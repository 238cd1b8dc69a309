#include "jit/vectorise/flow.h"

#include "jit/ir/ir.h"
#include "jit/vectorise/shim.h"

#include <math.h>
#include <string.h>

kiln_block *kiln_flow_block(const kiln_flow *flow, LLVMBasicBlockRef ref)
{
    return g_hash_table_lookup(flow->by_ref, ref);
}

static void find_successors(const kiln_flow *flow, kiln_block *block)
{
    LLVMValueRef branch = LLVMGetBasicBlockTerminator(block->ref);
    block->successor_count = LLVMGetNumSuccessors(branch);
    for (unsigned i = 0; i < block->successor_count; i++)
        block->successors[i] = kiln_flow_block(flow, LLVMGetSuccessor(branch, i));
    if (block->successor_count == 2 && block->successors[0] == block->successors[1])
        block->successor_count = 1;
}

/* Walking backwards, a loop opens at its one back edge and closes at its header. */
static void find_loops(kiln_flow *flow)
{
    kiln_loop *open = NULL;
    for (unsigned index = flow->count; index-- > 0;) {
        kiln_block *block = &flow->blocks[index];
        for (unsigned i = 0; i < block->successor_count; i++) {
            if (block->successors[i] > block)
                continue;
            kiln_loop *loop = g_new(kiln_loop, 1);
            *loop = (kiln_loop){.parent = open,
                                .header = block->successors[i],
                                .latch = block,
                                .depth = open ? open->depth + 1 : 1};
            g_ptr_array_add(flow->loops, loop);
            open = loop;
        }
        block->loop = open;
        if (open && open->header == block)
            open = open->parent;
    }
}

void kiln_flow_init(kiln_flow *flow, LLVMValueRef function)
{
    g_autofree LLVMBasicBlockRef *order = g_new(LLVMBasicBlockRef, LLVMCountBasicBlocks(function));
    flow->count = kiln_shim_order_blocks(function, order);
    flow->blocks = g_new(kiln_block, flow->count);
    flow->by_ref = g_hash_table_new(NULL, NULL);
    flow->loops = g_ptr_array_new_with_free_func(g_free);
    for (unsigned i = 0; i < flow->count; i++) {
        flow->blocks[i] = (kiln_block){.ref = order[i], .waiting = g_ptr_array_new()};
        g_hash_table_insert(flow->by_ref, order[i], &flow->blocks[i]);
    }
    for (unsigned i = 0; i < flow->count; i++)
        find_successors(flow, &flow->blocks[i]);
    find_loops(flow);
}

void kiln_flow_clear(kiln_flow *flow)
{
    for (unsigned i = 0; i < flow->count; i++)
        g_ptr_array_unref(flow->blocks[i].waiting);
    g_free(flow->blocks);
    g_hash_table_unref(flow->by_ref);
    g_ptr_array_unref(flow->loops);
}

bool kiln_loop_contains(const kiln_loop *loop, const kiln_block *block)
{
    return block >= loop->header && block <= loop->latch;
}

double kiln_block_frequency(const kiln_block *block)
{
    static const double trips_per_loop = 8;
    return pow(trips_per_loop, block->loop ? MIN(block->loop->depth, 8) : 0);
}

bool kiln_block_is_masked(const kiln_block *block)
{
    return block->waiting->len > 0;
}

/* How many of the waiting blocks come before other. */
static unsigned rank(const GPtrArray *waiting, const kiln_block *other)
{
    unsigned low = 0, high = waiting->len;
    while (low < high) {
        unsigned middle = (low + high) / 2;
        if ((const kiln_block *)waiting->pdata[middle] < other)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool kiln_block_awaits(const kiln_block *block, const kiln_block *other)
{
    unsigned index = rank(block->waiting, other);
    return index < block->waiting->len && block->waiting->pdata[index] == other;
}

kiln_block *kiln_block_next(const kiln_block *block, kiln_block *target)
{
    kiln_block *first = kiln_block_is_masked(block) ? block->waiting->pdata[0] : NULL;
    return !target || (first && first < target) ? first : target;
}

static void defer(kiln_block *running, kiln_block *later)
{
    if (later == running || kiln_block_awaits(running, later))
        return;
    g_ptr_array_insert(running->waiting, (int)rank(running->waiting, later), later);
    later->may_be_empty = true;
}

/* Control moves on to the first block with lanes; all the others go on waiting. */
static kiln_block *hand_over(const kiln_block *block, kiln_block *target, bool after_effect)
{
    kiln_block *next = kiln_block_next(block, target);
    for (unsigned i = 0; i < block->waiting->len; i++)
        defer(next, block->waiting->pdata[i]);
    if (target)
        defer(next, target);
    next->after_effect |= after_effect;
    return next;
}

/* Lanes that have left a divergent loop wait at its exits through all later iterations. */
static void make_divergent(kiln_loop *loop)
{
    loop->divergent = true;
    for (kiln_block *block = loop->header; block <= loop->latch; block++)
        for (unsigned i = 0; i < block->successor_count; i++)
            if (block->successors[i] > loop->latch)
                defer(loop->header, block->successors[i]);
}

/* A loop diverges if lanes leave it while others stay. */
static bool leave_loops(const kiln_block *block, const kiln_block *target)
{
    bool changed = false;
    const kiln_block *staying = block->divergent ? block : kiln_block_next(block, NULL);
    for (kiln_loop *loop = block->loop; loop && target > loop->latch; loop = loop->parent)
        if (staying && staying <= loop->latch && !loop->divergent) {
            make_divergent(loop);
            changed = true;
        }
    return changed;
}

bool kiln_flow_advance(kiln_block *block, bool has_effect)
{
    bool changed = false, after_effect = block->after_effect || has_effect;
    if (block->may_be_empty && kiln_block_is_masked(block))
        hand_over(block, NULL, block->after_effect);

    kiln_block *forward[2] = {NULL, NULL};
    unsigned count = 0;
    for (unsigned i = 0; i < block->successor_count; i++) {
        kiln_block *target = block->successors[i];
        if (target <= block) {
            changed |= after_effect && !target->after_effect;
            target->after_effect |= after_effect;
            continue;
        }
        forward[count++] = target;
        target->joins |= kiln_block_awaits(block, target);
        target->may_be_empty |= block->divergent;
        changed |= leave_loops(block, target);
    }

    if (block->divergent && count == 2) {
        kiln_block *next = hand_over(block, MIN(forward[0], forward[1]), after_effect);
        defer(next, MAX(forward[0], forward[1]));
    } else {
        for (unsigned i = 0; i < count; i++)
            hand_over(block, forward[i], after_effect);
    }
    return changed;
}

bool kiln_block_is_cold(const kiln_block *block)
{
    unsigned cold = LLVMGetEnumAttributeKindForName("cold", strlen("cold"));
    KILN_EACH_INSTRUCTION (call, block->ref)
        if (LLVMIsACallInst(call) &&
            LLVMGetCallSiteEnumAttribute(call, LLVMAttributeFunctionIndex, cold))
            return true;
    return false;
}

bool kiln_loop_defines(const kiln_flow *flow, const kiln_loop *loop, LLVMValueRef value)
{
    return LLVMIsAInstruction(value) &&
           kiln_loop_contains(loop, kiln_flow_block(flow, LLVMGetInstructionParent(value)));
}

LLVMValueRef kiln_loop_next_value(const kiln_loop *loop, LLVMValueRef phi)
{
    return LLVMGetIncomingValue(phi, LLVMGetIncomingBlock(phi, 0) != loop->latch->ref);
}
