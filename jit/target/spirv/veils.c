/* Keeps a driver from reshaping the control flow of a kernel whose lanes exchange values. Intel's
 * CPU runtime threads jumps through a loop's header, cannot vectorise a loop that then has two
 * entries, and aborts the process for want of sub-groups.
 *
 *   before:  br i1 %c, ...      after:  %never = group_count > global_size
 *                                       br i1 (xor %c, %never), ...
 *
 * The one way out of an innermost loop is left plain, so that the loop can be unrolled. */
#include "jit/ir/subgroups.h"
#include "jit/target/spirv/passes.h"
#include "jit/vectorise/flow.h"
#include "jit/vectorise/vectorise.h"

static bool leaves_its_loop(const kiln_block *block)
{
    for (unsigned i = 0; i < block->successor_count; i++)
        if (!kiln_loop_contains(block->loop, block->successors[i]))
            return true;
    return false;
}

/* NULL unless the loop is innermost and has one such block. */
static const kiln_block *only_way_out(const kiln_loop *loop)
{
    const kiln_block *found = NULL;
    for (const kiln_block *block = loop->header; block <= loop->latch; block++) {
        if (block->loop != loop || (found && leaves_its_loop(block)))
            return NULL;
        found = leaves_its_loop(block) ? block : found;
    }
    return found;
}

static void veil(kiln_unit *unit, LLVMValueRef kernel)
{
    LLVMBuilderRef builder = unit->builder;
    LLVMPositionBuilderBefore(builder, LLVMGetBasicBlockTerminator(LLVMGetEntryBasicBlock(kernel)));
    LLVMValueRef groups = kiln_spirv_ask(unit, KILN_BUILTIN_GROUP_COUNT);
    LLVMValueRef never = LLVMBuildICmp(builder, LLVMIntUGT, groups,
                                       kiln_spirv_ask(unit, KILN_BUILTIN_GLOBAL_SIZE), "");
    g_auto(kiln_flow) flow;
    kiln_flow_init(&flow, kernel);
    for (const kiln_block *block = flow.blocks; block < flow.blocks + flow.count; block++) {
        if (block->successor_count != 2 ||
            (block->loop && leaves_its_loop(block) && block == only_way_out(block->loop)))
            continue;
        LLVMValueRef branch = LLVMGetBasicBlockTerminator(block->ref);
        LLVMPositionBuilderBefore(builder, branch);
        LLVMSetCondition(branch, LLVMBuildXor(builder, LLVMGetCondition(branch), never, ""));
    }
}

kiln_status kiln_spirv_veil_branches(kiln_unit *unit)
{
    KILN_EACH_FUNCTION (kernel, unit->module)
        if (kiln_subgroup_has_exchanges(kernel)) {
            KILN_TRY(kiln_unit_run_on(unit, kernel, KILN_VECTORISE_PREPARATION));
            veil(unit, kernel);
        }
    return KILN_OK;
}
