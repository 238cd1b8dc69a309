/* CUDA's threads may return while others go on to a barrier, which OpenCL forbids. Where that could
 * happen, all of them go round a loop with the only barrier, until each has finished.
 *
 *   before:  if (i >= n) return;      after:  do {
 *            A; barrier; B;                       if (next == 0) next = i >= n ? DONE : (A, 1);
 *                                                 else if (next == 1) next = (B, DONE);
 *                                             } while (barrier, any item's next != DONE); */
#include "jit/ir/builtins.h"
#include "jit/ir/kernel.h"
#include "jit/ir/subgroups.h"
#include "jit/target/spirv/passes.h"
#include "jit/vectorise/shapes.h"
#include "jit/vectorise/shim.h"

enum { DONE = -1 };

static bool some_may_miss_a_barrier(LLVMValueRef kernel, const GPtrArray *barriers)
{
    g_auto(kiln_shapes) group;
    kiln_shapes_init(&group, kernel, KILN_ACROSS_GROUP, &(kiln_vector_options){.width = 1});
    for (unsigned i = 0; i < barriers->len; i++)
        if (kiln_block_is_masked(kiln_block_of(&group, barriers->pdata[i])))
            return true;
    return false;
}

static GPtrArray *barriers_of(LLVMValueRef kernel)
{
    GPtrArray *barriers = g_ptr_array_new();
    KILN_EACH_INSTRUCTION_IN (instruction, kernel)
        if (kiln_is_barrier(instruction))
            g_ptr_array_add(barriers, instruction);
    return barriers;
}

static void build_barrier(const kiln_unit *unit)
{
    kiln_ir_call(unit->builder, kiln_builtin_name(KILN_BUILTIN_BARRIER),
                 LLVMVoidTypeInContext(unit->context), NULL, 0);
}

/* Gives the kernel a first block that holds only its variables, and leaves the builder there. */
static void separate_variables(const kiln_unit *unit, LLVMValueRef kernel)
{
    LLVMBasicBlockRef start = LLVMGetFirstBasicBlock(kernel);
    LLVMPositionBuilderAtEnd(unit->builder,
                             LLVMInsertBasicBlockInContext(unit->context, start, ""));
    KILN_EACH_INSTRUCTION (slot, start)
        if (LLVMIsAAllocaInst(slot)) {
            LLVMInstructionRemoveFromParent(slot);
            LLVMInsertIntoBuilder(unit->builder, slot);
        }
}

/* Two words of local memory, in which items that have more to do write the number of the round.
 * Rounds take them in turn, so that none is written while a slower item has yet to read it. */
static LLVMValueRef add_signals(const kiln_unit *unit)
{
    LLVMTypeRef type = LLVMArrayType2(kiln_spirv_int(unit, 32), 2);
    LLVMValueRef signals =
        LLVMAddGlobalInAddressSpace(unit->module, type, "signals", KILN_SPIRV_LOCAL);
    LLVMSetLinkage(signals, LLVMInternalLinkage);
    LLVMSetInitializer(signals, LLVMGetUndef(type));
    LLVMSetAlignment(signals, sizeof(uint32_t));
    for (uint64_t i = 0; i < 2; i++)
        LLVMBuildStore(unit->builder, kiln_spirv_const(unit, 32, 0),
                       kiln_ir_offset(unit->builder, signals, i * sizeof(uint32_t)));
    build_barrier(unit);
    return signals;
}

static LLVMValueRef any_goes_on(kiln_unit *unit, LLVMValueRef next, LLVMValueRef rounds,
                                LLVMValueRef signals)
{
    LLVMBuilderRef builder = unit->builder;
    LLVMTypeRef i32 = kiln_spirv_int(unit, 32);
    LLVMValueRef one = kiln_spirv_const(unit, 32, 1);
    LLVMValueRef round = LLVMBuildAdd(builder, LLVMBuildLoad2(builder, i32, rounds, ""), one, "");
    LLVMBuildStore(builder, round, rounds);
    LLVMValueRef signal = LLVMBuildGEP2(builder, i32, signals,
                                        KILN_VALUES(LLVMBuildAnd(builder, round, one, "")), "");
    LLVMBasicBlockRef tell = kiln_spirv_block(unit), wait = kiln_spirv_block(unit);
    LLVMBuildCondBr(builder,
                    LLVMBuildICmp(builder, LLVMIntEQ, LLVMBuildLoad2(builder, i32, next, ""),
                                  kiln_spirv_const(unit, 32, DONE), ""),
                    wait, tell);
    LLVMPositionBuilderAtEnd(builder, tell);
    LLVMBuildStore(builder, round, signal);
    LLVMBuildBr(builder, wait);
    LLVMPositionBuilderAtEnd(builder, wait);
    build_barrier(unit);
    return LLVMBuildICmp(builder, LLVMIntEQ, LLVMBuildLoad2(builder, i32, signal, ""), round, "");
}

/* No value is in a register from one block to another, and each barrier ends its block. */
static void build_rounds(kiln_unit *unit, LLVMValueRef kernel)
{
    LLVMBuilderRef builder = unit->builder;
    LLVMTypeRef i32 = kiln_spirv_int(unit, 32);
    g_autoptr(GPtrArray) stops = g_ptr_array_new();
    KILN_EACH_INSTRUCTION_IN (stop, kernel)
        if (kiln_is_barrier(stop) || LLVMIsAReturnInst(stop) || LLVMIsAUnreachableInst(stop))
            g_ptr_array_add(stops, stop);

    LLVMBasicBlockRef start = LLVMGetFirstBasicBlock(kernel);
    separate_variables(unit, kernel);
    LLVMValueRef next = LLVMBuildAlloca(builder, i32, ""),
                 rounds = LLVMBuildAlloca(builder, i32, "");
    LLVMBuildStore(builder, LLVMConstNull(i32), next);
    LLVMBuildStore(builder, LLVMConstNull(i32), rounds);
    LLVMValueRef signals = add_signals(unit);
    LLVMBasicBlockRef head = kiln_spirv_block(unit), meet = kiln_spirv_block(unit),
                      end = kiln_spirv_block(unit);
    LLVMBuildBr(builder, head);

    LLVMPositionBuilderAtEnd(builder, head);
    LLVMValueRef choice = LLVMBuildSwitch(builder, LLVMBuildLoad2(builder, i32, next, ""), meet, 0);
    LLVMAddCase(choice, LLVMConstNull(i32), start);
    for (unsigned i = 0; i < stops->len; i++) {
        LLVMValueRef stop = stops->pdata[i], number = kiln_spirv_const(unit, 32, DONE);
        LLVMPositionBuilderAtEnd(builder, LLVMGetInstructionParent(stop));
        if (kiln_is_barrier(stop)) {
            number = kiln_spirv_const(unit, 32, i + 1);
            LLVMValueRef branch = LLVMGetBasicBlockTerminator(LLVMGetInstructionParent(stop));
            LLVMAddCase(choice, number, LLVMGetSuccessor(branch, 0));
            LLVMInstructionEraseFromParent(branch);
        }
        LLVMInstructionEraseFromParent(stop);
        LLVMBuildStore(builder, number, next);
        LLVMBuildBr(builder, meet);
    }

    LLVMPositionBuilderAtEnd(builder, meet);
    LLVMBuildCondBr(builder, any_goes_on(unit, next, rounds, signals), head, end);
    LLVMPositionBuilderAtEnd(builder, end);
    LLVMBuildRetVoid(builder);
}

static kiln_status keep_in(kiln_unit *unit, LLVMValueRef kernel)
{
    g_autoptr(GPtrArray) barriers = barriers_of(kernel);
    /* Intel's runtime aborts if it must vectorise such a loop for its sub-groups, and cannot. */
    if (barriers->len == 0 || kiln_subgroup_has_exchanges(kernel))
        return KILN_OK;
    KILN_TRY(kiln_unit_run_on(unit, kernel, KILN_VECTORISE_PREPARATION));
    g_autoptr(GPtrArray) reached = barriers_of(kernel);
    if (!some_may_miss_a_barrier(kernel, reached))
        return KILN_OK;
    for (unsigned i = 0; i < reached->len; i++)
        kiln_shim_split_before(LLVMGetNextInstruction(reached->pdata[i]));
    KILN_TRY(kiln_unit_run_on(unit, kernel, "reg2mem"));
    build_rounds(unit, kernel);
    return kiln_unit_run_on(unit, kernel, "mem2reg");
}

kiln_status kiln_spirv_keep_leavers(kiln_unit *unit)
{
    KILN_EACH_FUNCTION (function, unit->module)
        if (kiln_is_kernel(function) && kiln_kernel_allows_leavers(function))
            KILN_TRY(keep_in(unit, function));
    return KILN_OK;
}
