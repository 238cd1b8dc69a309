/* A barrier does not wait for threads that have returned. But one that passes a barrier by on its
 * way to return may first come to a vote of subgroups.c, and wait there for lanes that wait for it
 * at the barrier. Where that could happen, the kernel runs in rounds (gpu/rounds.c). */
#include "jit/ir/ir.h"
#include "jit/ir/kernel.h"
#include "jit/ir/subgroups.h"
#include "jit/target/gpu/rounds.h"
#include "jit/target/nvptx/passes.h"

/* Marks the blocks from which an exchange can be reached, as votes lie only on the way to one. */
static bool *find_ways_to_exchanges(const kiln_shapes *group, LLVMValueRef kernel)
{
    const kiln_block *blocks = group->flow.blocks;
    bool *leads = g_new0(bool, group->flow.count);
    g_autoptr(GPtrArray) calls = kiln_subgroup_exchanges(kernel);
    for (unsigned i = 0; i < calls->len; i++) {
        const kiln_block *block = kiln_block_of(group, calls->pdata[i]);
        leads[block - blocks] = true;
    }
    for (bool grew = true; grew;) {
        grew = false;
        for (unsigned i = group->flow.count; i-- > 0;)
            for (unsigned j = 0; j < blocks[i].successor_count && !leads[i]; j++)
                grew |= leads[i] = leads[blocks[i].successors[j] - blocks];
    }
    return leads;
}

bool kiln_nvptx_leavers_may_hang(LLVMValueRef kernel)
{
    if (!kiln_kernel_allows_leavers(kernel) || !kiln_has_barriers(kernel))
        return false;
    g_auto(kiln_shapes) group;
    kiln_rounds_analyse(&group, kernel);
    g_autofree bool *leads_to_exchange = find_ways_to_exchanges(&group, kernel);
    const kiln_block *blocks = group.flow.blocks;
    for (const kiln_block *block = blocks; block < blocks + group.flow.count; block++) {
        if (!kiln_rounds_barrier_may_be_missed(block))
            continue;
        for (unsigned i = 0; i < block->waiting->len; i++)
            if (leads_to_exchange[(const kiln_block *)block->waiting->pdata[i] - blocks])
                return true;
    }
    return false;
}

static LLVMValueRef meet(kiln_unit *unit, LLVMValueRef unfinished)
{
    LLVMValueRef barrier = LLVMConstNull(LLVMInt32TypeInContext(unit->context));
    return kiln_ir_intrinsic(unit->builder, "llvm.nvvm.barrier.cta.red.or.aligned.all", NULL, 0,
                             KILN_VALUES(barrier, unfinished));
}

kiln_status kiln_nvptx_keep_leavers(kiln_unit *unit, LLVMValueRef kernel)
{
    return kiln_rounds_build(unit, kernel, meet);
}
