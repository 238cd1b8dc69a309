/* CUDA's threads may return while others go on to a barrier, which OpenCL forbids. Where that could
 * happen, the kernel runs in rounds (gpu/rounds.c), and items say in local memory that they need
 * another. */
#include "jit/ir/builtins.h"
#include "jit/ir/kernel.h"
#include "jit/target/gpu/rounds.h"
#include "jit/target/spirv/passes.h"

static bool some_may_miss_a_barrier(LLVMValueRef kernel)
{
    g_auto(kiln_shapes) group;
    kiln_rounds_analyse(&group, kernel);
    for (unsigned i = 0; i < group.flow.count; i++)
        if (kiln_rounds_barrier_may_be_missed(&group.flow.blocks[i]))
            return true;
    return false;
}

/* Finished items write to a third word. Were they to branch round the write, Intel's CPU runtime
 * could give them a copy of the barrier. */
enum { UNREAD = 2 };

/* Two words of local memory, in which items that have more to do write the number of the round.
 * Rounds take them in turn, so that none is written while a slower item has yet to read it. */
static LLVMValueRef add_signals(const kiln_unit *unit)
{
    LLVMTypeRef type = LLVMArrayType2(kiln_spirv_int(unit, 32), UNREAD + 1);
    LLVMValueRef signals =
        LLVMAddGlobalInAddressSpace(unit->module, type, "signals", KILN_SPIRV_LOCAL);
    LLVMSetLinkage(signals, LLVMInternalLinkage);
    LLVMSetInitializer(signals, LLVMGetUndef(type));
    LLVMSetAlignment(signals, sizeof(uint32_t));
    for (uint64_t i = 0; i < 2; i++)
        LLVMBuildStore(unit->builder, kiln_spirv_const(unit, 32, 0),
                       kiln_ir_offset(unit->builder, signals, i * sizeof(uint32_t)));
    kiln_build_barrier(unit->builder);
    return signals;
}

static LLVMValueRef meet(kiln_unit *unit, LLVMValueRef unfinished)
{
    LLVMBuilderRef builder = unit->builder;
    LLVMTypeRef i32 = kiln_spirv_int(unit, 32);
    LLVMBasicBlockRef meeting = LLVMGetInsertBlock(builder);
    LLVMBasicBlockRef entry = LLVMGetEntryBasicBlock(LLVMGetBasicBlockParent(meeting));
    LLVMPositionBuilderBefore(builder, LLVMGetBasicBlockTerminator(entry));
    LLVMValueRef rounds = LLVMBuildAlloca(builder, i32, "");
    LLVMBuildStore(builder, LLVMConstNull(i32), rounds);
    LLVMValueRef signals = add_signals(unit);

    LLVMPositionBuilderAtEnd(builder, meeting);
    LLVMValueRef one = kiln_spirv_const(unit, 32, 1);
    LLVMValueRef round = LLVMBuildAdd(builder, LLVMBuildLoad2(builder, i32, rounds, ""), one, "");
    LLVMBuildStore(builder, round, rounds);
    LLVMValueRef turn = LLVMBuildAnd(builder, round, one, "");
    LLVMValueRef own =
        LLVMBuildSelect(builder, unfinished, turn, kiln_spirv_const(unit, 32, UNREAD), "");
    LLVMBuildStore(builder, round, LLVMBuildGEP2(builder, i32, signals, &own, 1, ""));
    LLVMValueRef signal = LLVMBuildGEP2(builder, i32, signals, &turn, 1, "");
    kiln_build_barrier(builder);
    return LLVMBuildICmp(builder, LLVMIntEQ, LLVMBuildLoad2(builder, i32, signal, ""), round, "");
}

kiln_status kiln_spirv_keep_leavers(kiln_unit *unit)
{
    KILN_EACH_FUNCTION (kernel, unit->module) {
        if (!kiln_is_kernel(kernel) || !kiln_kernel_allows_leavers(kernel) ||
            !kiln_has_barriers(kernel))
            continue;
        KILN_TRY(kiln_unit_run_on(unit, kernel, KILN_VECTORISE_PREPARATION));
        if (!some_may_miss_a_barrier(kernel))
            continue;
        KILN_TRY(kiln_rounds_build(unit, kernel, meet));
        /* Intel's CPU runtime gets some rounds wrong, or crashes, when it vectorises them. */
        kiln_spirv_keep_scalar(unit, kernel);
    }
    return KILN_OK;
}
