/* Keeps a driver from reshaping the control flow of a kernel whose lanes exchange values. Intel's
 * CPU runtime threads jumps through a loop's header, cannot vectorise a loop that then has two
 * entries, and aborts the process for want of sub-groups. It does the same for a loop that cannot
 * end, so such a loop gets a way out that is never taken.
 *
 *   before:  br i1 %c, ...      after:  %never = group_count > global_size
 *                                       br i1 (xor %c, %never), ...
 *
 * The one way out of an innermost loop is left plain, so that the loop can be unrolled. */
#include "jit/ir/subgroups.h"
#include "jit/target/spirv/passes.h"
#include "jit/vectorise/flow.h"
#include "jit/vectorise/shim.h"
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

static bool is_invariant(const kiln_flow *flow, const kiln_loop *loop, LLVMValueRef value,
                         unsigned depth)
{
    enum { MAX_DEPTH = 4 };
    if (!kiln_loop_defines(flow, loop, value))
        return true;
    bool invariant = depth < MAX_DEPTH && (LLVMIsACmpInst(value) || LLVMIsABinaryOperator(value) ||
                                           LLVMIsACastInst(value));
    for (int i = 0; invariant && i < LLVMGetNumOperands(value); i++)
        invariant = is_invariant(flow, loop, LLVMGetOperand(value, i), depth + 1);
    return invariant;
}

/* Whether no way out depends on what the loop does. */
static bool may_be_endless(const kiln_flow *flow, const kiln_loop *loop)
{
    for (const kiln_block *block = loop->header; block <= loop->latch; block++)
        for (unsigned i = 0; i < block->successor_count; i++)
            if (!kiln_loop_contains(loop, block->successors[i]) &&
                !is_invariant(flow, loop, LLVMGetCondition(LLVMGetBasicBlockTerminator(block->ref)),
                              0))
                return false;
    return true;
}

/* The condition goes through volatile memory, or its test would be moved out of the loop. */
static void add_way_out(kiln_unit *unit, const kiln_loop *loop, LLVMValueRef never)
{
    LLVMBuilderRef builder = unit->builder;
    LLVMTypeRef word = kiln_spirv_int(unit, 32);
    LLVMValueRef slot = kiln_ir_entry_alloca(kiln_ir_function_of(never), word);
    LLVMBasicBlockRef latch = loop->latch->ref;
    LLVMBasicBlockRef onwards = kiln_shim_split_before(LLVMGetBasicBlockTerminator(latch));
    LLVMInstructionEraseFromParent(LLVMGetBasicBlockTerminator(latch));
    LLVMPositionBuilderAtEnd(builder, latch);
    LLVMBuildStore(builder, LLVMBuildZExt(builder, never, word, ""), slot);
    LLVMValueRef leaves = LLVMBuildLoad2(builder, word, slot, "");
    LLVMSetVolatile(leaves, true);
    LLVMBasicBlockRef out = kiln_spirv_block(unit);
    LLVMBuildCondBr(builder, LLVMBuildIsNull(builder, leaves, ""), onwards, out);
    LLVMPositionBuilderAtEnd(builder, out);
    LLVMBuildRetVoid(builder);
}

static kiln_status veil(kiln_unit *unit, LLVMValueRef kernel)
{
    KILN_TRY(kiln_unit_run_on(unit, kernel, KILN_VECTORISE_PREPARATION));
    LLVMBuilderRef builder = unit->builder;
    LLVMPositionBuilderBefore(builder, LLVMGetBasicBlockTerminator(LLVMGetEntryBasicBlock(kernel)));
    LLVMValueRef groups = kiln_spirv_ask(unit, KILN_BUILTIN_GROUP_COUNT);
    LLVMValueRef never = LLVMBuildICmp(builder, LLVMIntUGT, groups,
                                       kiln_spirv_ask(unit, KILN_BUILTIN_GLOBAL_SIZE), "");
    g_auto(kiln_flow) flow;
    kiln_flow_init(&flow, kernel);
    for (unsigned i = 0; i < flow.loops->len; i++)
        if (may_be_endless(&flow, flow.loops->pdata[i]))
            add_way_out(unit, flow.loops->pdata[i], never);
    for (const kiln_block *block = flow.blocks; block < flow.blocks + flow.count; block++) {
        if (block->successor_count != 2 ||
            (block->loop && leaves_its_loop(block) && block == only_way_out(block->loop)))
            continue;
        LLVMValueRef branch = LLVMGetBasicBlockTerminator(block->ref);
        LLVMPositionBuilderBefore(builder, branch);
        LLVMSetCondition(branch, LLVMBuildXor(builder, LLVMGetCondition(branch), never, ""));
    }
    return KILN_OK;
}

kiln_status kiln_spirv_veil_branches(kiln_unit *unit)
{
    KILN_EACH_FUNCTION (kernel, unit->module)
        if (kiln_subgroup_has_exchanges(kernel))
            KILN_TRY(veil(unit, kernel));
    return KILN_OK;
}
