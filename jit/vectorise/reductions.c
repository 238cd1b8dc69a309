/* Hands a reduction the values of all the lanes that agree on its destination at once. The target
 * defines the vector form.
 *
 *   before:  call @kiln_reduce_add_f32(ptr %sum, float %x)
 *   after:   call @kiln_reduce_add_f32.v8(ptr %sum, <8 x float> select(%mask, %x, -0.0))
 *
 * Where destinations may differ, the lanes that share the first one's go together, and the rest go
 * one by one. */
#include "jit/ir/reductions.h"
#include "jit/vectorise/reductions.h"

static void reduce_together(kiln_emitter *e, LLVMValueRef call, LLVMValueRef destination,
                            LLVMValueRef mask)
{
    kiln_reduction reduction = {0};
    kiln_calls_reduction(call, &reduction);
    LLVMValueRef values = kiln_vector(e, LLVMGetOperand(call, 1));
    if (mask)
        values =
            LLVMBuildSelect(e->builder, mask, values,
                            kiln_reduction_identity(reduction.operation, LLVMTypeOf(values)), "");
    g_autofree char *name = g_strdup_printf("%s.v%u", kiln_ir_callee_name(call), e->width);
    kiln_ir_call(e->builder, name, LLVMTypeOf(call), KILN_VALUES(destination, values));
}

static void reduce_apart(kiln_emitter *e, LLVMValueRef call, LLVMValueRef mask)
{
    LLVMBasicBlockRef apart = kiln_new_block(e), after = kiln_new_block(e);
    LLVMBuildCondBr(e->builder, kiln_any(e, mask), apart, after);
    LLVMPositionBuilderAtEnd(e->builder, apart);
    LLVMValueRef all = e->mask;
    e->mask = mask;
    kiln_emit_each_lane(e, call);
    e->mask = all;
    LLVMBuildBr(e->builder, after);
    LLVMPositionBuilderAtEnd(e->builder, after);
}

static LLVMValueRef first_lane(kiln_emitter *e)
{
    if (!e->mask)
        return kiln_int64(e, 0);
    LLVMValueRef bits = LLVMBuildZExtOrBitCast(e->builder, kiln_mask_bits(e, e->mask), e->i64, "");
    return kiln_ir_intrinsic(e->builder, "llvm.cttz", KILN_TYPES(e->i64),
                             KILN_VALUES(bits, LLVMConstAllOnes(e->i1)));
}

void kiln_emit_reduction(kiln_emitter *e, LLVMValueRef call)
{
    LLVMValueRef pointer = LLVMGetOperand(call, 0);
    if (kiln_is_uniform(&e->shapes, pointer)) {
        reduce_together(e, call, kiln_base(e, pointer), e->mask);
    } else if (kiln_shape_of(&e->shapes, pointer).stride != 0) {
        kiln_emit_each_lane(e, call);
    } else {
        LLVMValueRef pointers = kiln_vector(e, pointer);
        LLVMValueRef first = LLVMBuildExtractElement(e->builder, pointers, first_lane(e), "");
        LLVMValueRef same =
            LLVMBuildICmp(e->builder, LLVMIntEQ, pointers, kiln_splat(e, first), "");
        reduce_together(e, call, first, kiln_both(e, e->mask, same));
        reduce_apart(e, call, kiln_both(e, e->mask, LLVMBuildNot(e->builder, same, "")));
    }
}
