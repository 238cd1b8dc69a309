/* Prepares a kernel whose sub-groups exchange values. Its rows come to hold whole sub-groups, if
 * need be by running the group as one long row:
 *
 *   before:  call i64 @kiln_local_id(i32 1)      after:  %item / local_size.0 % local_size.1
 *
 * A region then runs one sub-group as one vector. Where none can, turns.c takes over. */
#include "jit/ir/subgroups.h"
#include "jit/target/host/host.h"

#include <llvm-c/DebugInfo.h>

static LLVMValueRef local_size(const kiln_host_kernel *k, unsigned dimension)
{
    return kiln_host_range_size(k, kiln_host_frame(k, KILN_FRAME_RANGE), KILN_BUILTIN_LOCAL_SIZE,
                                dimension);
}

static LLVMValueRef local_id(const kiln_host_kernel *k, unsigned dimension)
{
    LLVMBuilderRef builder = k->unit->builder;
    LLVMValueRef id = LLVMBuildTrunc(builder, kiln_host_item(k), k->i32, "");
    for (unsigned d = 0; d <= dimension; d++) {
        LLVMValueRef size = LLVMBuildTrunc(builder, local_size(k, d), k->i32, "");
        id = LLVMBuildBinOp(builder, d < dimension ? LLVMUDiv : LLVMURem, id, size, "");
    }
    return LLVMBuildZExt(builder, id, k->i64, "");
}

static void flatten(kiln_host_kernel *k)
{
    LLVMBuilderRef builder = k->unit->builder;
    KILN_EACH_INSTRUCTION_IN (call, k->item) {
        kiln_builtin query = kiln_builtin_called(call);
        if (query != KILN_BUILTIN_LOCAL_ID && query != KILN_BUILTIN_GLOBAL_ID)
            continue;
        unsigned d = kiln_builtin_dimension(call);
        kiln_ir_build_before(builder, call);
        LLVMValueRef id = local_id(k, d);
        if (query == KILN_BUILTIN_GLOBAL_ID) {
            LLVMValueRef group = kiln_host_frame(k, KILN_FRAME_GROUP_ID + d);
            id = LLVMBuildNSWAdd(builder, LLVMBuildNSWMul(builder, group, local_size(k, d), ""), id,
                                 "");
        }
        kiln_ir_replace(call, id);
    }
    k->one_row = true;
    if (k->local_size[0]) {
        k->local_size[0] *= k->local_size[1] * k->local_size[2];
        k->local_size[1] = k->local_size[2] = 1;
    }
}

/* Gives a function that does the same, and returns the old value alone. */
static LLVMValueRef outline_swap(const kiln_host_kernel *k, LLVMValueRef swap)
{
    LLVMBuilderRef builder = k->unit->builder;
    LLVMTypeRef type = LLVMTypeOf(LLVMGetOperand(swap, 1));
    LLVMValueRef function = LLVMAddFunction(
        k->unit->module, "swap",
        LLVMFunctionType(type, KILN_TYPES(LLVMTypeOf(LLVMGetOperand(swap, 0)), type, type), false));
    LLVMSetLinkage(function, LLVMInternalLinkage);
    kiln_ir_add_attribute(function, LLVMAttributeFunctionIndex, "alwaysinline", 0);
    LLVMPositionBuilderAtEnd(builder,
                             LLVMAppendBasicBlockInContext(k->unit->context, function, ""));
    LLVMSetCurrentDebugLocation2(builder, NULL);
    LLVMValueRef copy = LLVMInstructionClone(swap);
    LLVMInstructionSetDebugLoc(copy, NULL);
    LLVMSetWeak(copy, false);
    for (unsigned i = 0; i < 3; i++)
        LLVMSetOperand(copy, i, LLVMGetParam(function, i));
    LLVMInsertIntoBuilder(builder, copy);
    LLVMBuildRet(builder, LLVMBuildExtractValue(builder, copy, 0, ""));
    kiln_host_unlock_atomics(function);
    return function;
}

/* The vectoriser makes a call for each lane, where it refuses a compare-and-swap. One that expects
 * a constant may be taking a lock, and is left to be refused. */
static void hide_swaps(const kiln_host_kernel *k)
{
    LLVMBuilderRef builder = k->unit->builder;
    KILN_EACH_INSTRUCTION_IN (swap, k->item) {
        if (!LLVMIsAAtomicCmpXchgInst(swap) || !LLVMIsAInstruction(LLVMGetOperand(swap, 1)) ||
            kiln_host_is_invariant(LLVMGetOperand(swap, 1)))
            continue;
        LLVMValueRef function = outline_swap(k, swap), expected = LLVMGetOperand(swap, 1);
        kiln_ir_build_before(builder, swap);
        LLVMValueRef old = LLVMBuildCall2(
            builder, LLVMGlobalGetValueType(function), function,
            KILN_VALUES(LLVMGetOperand(swap, 0), expected, LLVMGetOperand(swap, 2)), "");
        LLVMValueRef pair =
            LLVMBuildInsertValue(builder, LLVMGetPoison(LLVMTypeOf(swap)), old, 0, "");
        LLVMValueRef same = LLVMBuildICmp(builder, LLVMIntEQ, old, expected, "");
        kiln_ir_replace(swap, LLVMBuildInsertValue(builder, pair, same, 1, ""));
    }
}

kiln_status kiln_host_arrange_subgroups(kiln_host_kernel *k)
{
    unsigned size = k->unit->variant.subgroup_size;
    if (!kiln_subgroup_has_exchanges(k->item)) {
        kiln_subgroup_lower_ids(k->unit, k->item, k->local_size);
        return KILN_OK;
    }
    const uint32_t *local = k->local_size;
    if (!local[0] || (local[0] % size && local[1] * local[2] > 1))
        flatten(k);

    hide_swaps(k);
    KILN_TRY(kiln_unit_run_on(k->unit, k->item, "instsimplify,dce," KILN_VECTORISE_PREPARATION));
    kiln_vector_options options = {
        .isa = k->isa, .width = size, .private_memory = LLVMGetParam(k->item, KILN_FRAME_PRIVATE)};
    if (k->stepped || k->unit->variant.vector_width == 1 ||
        !kiln_vectorise_possible(k->item, &options))
        kiln_host_take_turns(k);
    return KILN_OK;
}

/* Gives the width at which a region must run, or 0 if any will do. */
kiln_status kiln_host_subgroup_width(const kiln_host_kernel *k, LLVMValueRef function,
                                     unsigned *width)
{
    *width = k->turns ? 1 : 0;
    if (!kiln_subgroup_has_exchanges(function)) {
        kiln_subgroup_lower_ids(k->unit, function, k->local_size);
        return KILN_OK;
    }
    *width = k->unit->variant.subgroup_size;
    kiln_vector_options options = {.isa = k->isa,
                                   .width = *width,
                                   .private_memory = LLVMGetParam(function, KILN_FRAME_PRIVATE)};
    if (kiln_vectorise_possible(function, &options))
        return KILN_OK;
    return kiln_fail(
        KILN_ERROR_COMPILE,
        "%s: cannot run the sub-groups of a kernel as vectors; set KILN_VECTOR_WIDTH=1",
        k->unit->name);
}
