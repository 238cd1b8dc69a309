#include "jit/vectorise/emit.h"

#include <string.h>

kiln_form *kiln_form_of(kiln_emitter *e, LLVMValueRef scalar)
{
    kiln_form *form = g_hash_table_lookup(e->forms, scalar);
    if (!form) {
        form = g_new0(kiln_form, 1);
        if (LLVMIsAConstant(scalar))
            form->base = scalar;
        g_hash_table_insert(e->forms, scalar, form);
    }
    return form;
}

LLVMValueRef kiln_base(kiln_emitter *e, LLVMValueRef scalar)
{
    LLVMValueRef base = kiln_form_of(e, scalar)->base;
    if (LLVMTypeOf(base) == LLVMTypeOf(scalar))
        return base;
    return LLVMBuildTrunc(e->builder, base, LLVMTypeOf(scalar), "");
}

LLVMValueRef kiln_base_i64(kiln_emitter *e, LLVMValueRef scalar)
{
    return LLVMBuildSExtOrBitCast(e->builder, kiln_form_of(e, scalar)->base, e->i64, "");
}

LLVMValueRef kiln_vector(kiln_emitter *e, LLVMValueRef scalar)
{
    kiln_shape shape = kiln_shape_of(&e->shapes, scalar);
    if (shape.kind != KILN_SHAPE_LINEAR)
        return kiln_form_of(e, scalar)->vector;
    return kiln_ramp(e, kiln_base(e, scalar), shape.stride);
}

LLVMValueRef kiln_base_or_vector(kiln_emitter *e, LLVMValueRef scalar)
{
    return kiln_is_uniform(&e->shapes, scalar) ? kiln_base(e, scalar) : kiln_vector(e, scalar);
}

/* The pair that some intrinsics return becomes a pair of vectors. */
LLVMTypeRef kiln_vector_type(const kiln_emitter *e, LLVMTypeRef scalar)
{
    if (LLVMGetTypeKind(scalar) != LLVMStructTypeKind)
        return LLVMVectorType(scalar, e->width);
    return LLVMStructTypeInContext(
        e->context,
        KILN_TYPES(LLVMVectorType(LLVMStructGetTypeAtIndex(scalar, 0), e->width),
                   LLVMVectorType(LLVMStructGetTypeAtIndex(scalar, 1), e->width)),
        false);
}

LLVMValueRef kiln_int64(const kiln_emitter *e, int64_t number)
{
    return LLVMConstInt(e->i64, number, true);
}

LLVMValueRef kiln_splat(kiln_emitter *e, LLVMValueRef value)
{
    LLVMValueRef empty = LLVMGetPoison(kiln_vector_type(e, LLVMTypeOf(value)));
    LLVMValueRef first = LLVMBuildInsertElement(e->builder, empty, value, kiln_int64(e, 0), "");
    return LLVMBuildShuffleVector(e->builder, first, empty,
                                  LLVMConstNull(kiln_vector_type(e, e->i32)), "");
}

LLVMValueRef kiln_ramp(kiln_emitter *e, LLVMValueRef base, int64_t stride)
{
    if (stride == 0)
        return kiln_splat(e, base);
    g_autofree LLVMValueRef *steps = g_new(LLVMValueRef, e->width);
    for (unsigned lane = 0; lane < e->width; lane++)
        steps[lane] = kiln_int64(e, stride * lane);
    LLVMValueRef offsets = LLVMConstVector(steps, e->width);
    if (LLVMGetTypeKind(LLVMTypeOf(base)) == LLVMPointerTypeKind)
        return LLVMBuildGEP2(e->builder, LLVMInt8TypeInContext(e->context), base, &offsets, 1, "");
    offsets = LLVMConstTruncOrBitCast(offsets, kiln_vector_type(e, LLVMTypeOf(base)));
    return LLVMBuildAdd(e->builder, kiln_splat(e, base), offsets, "");
}

LLVMValueRef kiln_both(kiln_emitter *e, LLVMValueRef a, LLVMValueRef b)
{
    if (!a || !b)
        return a ? a : b;
    return LLVMBuildSelect(e->builder, a, b, LLVMConstNull(LLVMTypeOf(b)), "");
}

LLVMValueRef kiln_mask_or_all(const kiln_emitter *e)
{
    return e->mask ? e->mask : LLVMConstAllOnes(kiln_vector_type(e, e->i1));
}

LLVMValueRef kiln_mask_bits(kiln_emitter *e, LLVMValueRef mask)
{
    return LLVMBuildBitCast(e->builder, mask, LLVMIntTypeInContext(e->context, e->width), "");
}

LLVMValueRef kiln_any(kiln_emitter *e, LLVMValueRef mask)
{
    return LLVMBuildIsNotNull(e->builder, kiln_mask_bits(e, mask), "any");
}

LLVMValueRef kiln_all(kiln_emitter *e, LLVMValueRef mask)
{
    LLVMValueRef bits = kiln_mask_bits(e, mask);
    return LLVMBuildICmp(e->builder, LLVMIntEQ, bits, LLVMConstAllOnes(LLVMTypeOf(bits)), "all");
}

LLVMBasicBlockRef kiln_new_block(kiln_emitter *e)
{
    return LLVMAppendBasicBlockInContext(e->context, e->function, "");
}

LLVMValueRef kiln_new_variable(kiln_emitter *e, LLVMTypeRef type)
{
    LLVMBasicBlockRef current = LLVMGetInsertBlock(e->builder);
    LLVMPositionBuilderBefore(e->builder, kiln_ir_first(e->function));
    LLVMValueRef variable = LLVMBuildAlloca(e->builder, type, "");
    LLVMPositionBuilderAtEnd(e->builder, current);
    return variable;
}

void kiln_branch_expecting(kiln_emitter *e, LLVMValueRef condition, LLVMBasicBlockRef usual,
                           LLVMBasicBlockRef rare)
{
    LLVMValueRef branch = LLVMBuildCondBr(e->builder, condition, usual, rare);
    LLVMMetadataRef weights = LLVMMDNodeInContext2(
        e->context,
        KILN_LIST(LLVMMetadataRef,
                  LLVMMDStringInContext2(e->context, "branch_weights", strlen("branch_weights")),
                  LLVMValueAsMetadata(LLVMConstInt(e->i32, 1000, false)),
                  LLVMValueAsMetadata(LLVMConstInt(e->i32, 1, false))));
    LLVMSetMetadata(branch, LLVMGetMDKindIDInContext(e->context, "prof", strlen("prof")),
                    LLVMMetadataAsValue(e->context, weights));
}
