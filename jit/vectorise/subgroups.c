/* In a function that calls these, the vector is one whole sub-group and the mask its active lanes.
 *
 *   before:  call i64 @kiln_subgroup_ballot(i1 %c)       after:  bitcast (and %mask, %c) to i16
 *            call i32 @kiln_subgroup_shuffle_u32(%v, 3)          extractelement %v, 3 */
#include "jit/vectorise/subgroups.h"

#include "jit/ir/subgroups.h"

kiln_shape kiln_subgroup_shape(const kiln_shapes *shapes, LLVMValueRef instruction)
{
    kiln_builtin builtin = kiln_builtin_called(instruction);
    if (!kiln_is_exchange(builtin) && builtin != KILN_BUILTIN_SUBGROUP_ID &&
        builtin != KILN_BUILTIN_SUBGROUP_LANE)
        return (kiln_shape){.kind = KILN_SHAPE_UNSET};
    bool shuffles =
        builtin == KILN_BUILTIN_SUBGROUP_SHUFFLE_32 || builtin == KILN_BUILTIN_SUBGROUP_SHUFFLE_64;
    if (shapes->extent == KILN_ACROSS_GROUP ||
        (shuffles && !kiln_is_uniform(shapes, LLVMGetOperand(instruction, 1))))
        return (kiln_shape){.kind = KILN_SHAPE_VARYING};
    return (kiln_shape){
        .kind = KILN_SHAPE_LINEAR, .wide = true, .stride = builtin == KILN_BUILTIN_SUBGROUP_LANE};
}

static void shuffle(kiln_emitter *e, LLVMValueRef call)
{
    LLVMValueRef source = LLVMGetOperand(call, 1), last = LLVMConstInt(e->i32, e->width - 1, false);
    /* Lanes that are off may hold poison. */
    LLVMValueRef values = LLVMBuildFreeze(e->builder, kiln_vector(e, LLVMGetOperand(call, 0)), "");
    if (kiln_is_uniform(&e->shapes, source)) {
        LLVMValueRef lane = LLVMBuildAnd(e->builder, kiln_base(e, source), last, "");
        kiln_form_of(e, call)->base = LLVMBuildExtractElement(e->builder, values, lane, "");
        return;
    }
    LLVMValueRef lanes = LLVMBuildFreeze(e->builder, kiln_vector(e, source), "");
    lanes = LLVMBuildAnd(e->builder, lanes, kiln_splat(e, last), "");
    g_autofree char *name = g_strdup_printf(KILN_PERMUTE_PREFIX "v%ui%u", e->width,
                                            LLVMGetIntTypeWidth(LLVMTypeOf(call)));
    LLVMValueRef result =
        kiln_ir_call(e->builder, name, LLVMTypeOf(values), KILN_VALUES(values, lanes));
    kiln_declare_pure(LLVMGetCalledValue(result));
    kiln_form_of(e, call)->vector = result;
}

static LLVMValueRef ballot(kiln_emitter *e, LLVMValueRef call)
{
    LLVMValueRef votes = kiln_both(e, e->mask, kiln_vector(e, LLVMGetOperand(call, 0)));
    return LLVMBuildZExtOrBitCast(e->builder, kiln_mask_bits(e, votes), e->i64, "");
}

bool kiln_emit_subgroup(kiln_emitter *e, LLVMValueRef instruction)
{
    switch (kiln_builtin_called(instruction)) {
    case KILN_BUILTIN_SUBGROUP_ID:
        kiln_form_of(e, instruction)->base = LLVMInstructionClone(instruction);
        LLVMInsertIntoBuilder(e->builder, kiln_form_of(e, instruction)->base);
        return true;
    case KILN_BUILTIN_SUBGROUP_LANE:
        kiln_form_of(e, instruction)->base = kiln_int64(e, 0);
        return true;
    case KILN_BUILTIN_SUBGROUP_BALLOT:
        kiln_form_of(e, instruction)->base = ballot(e, instruction);
        return true;
    case KILN_BUILTIN_SUBGROUP_SHUFFLE_32:
    case KILN_BUILTIN_SUBGROUP_SHUFFLE_64:
        shuffle(e, instruction);
        return true;
    case KILN_BUILTIN_SUBGROUP_BARRIER: /* the lanes are in step already */
        return true;
    default:
        return false;
    }
}
