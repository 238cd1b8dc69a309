/* Emits what has no vector form (atomics, volatile accesses, other calls) once for each lane that
 * is on, in order. A loop keeps the code small; its operands and results pass through memory. */
#include "jit/vectorise/emit.h"

static const char *reduction_for(LLVMAtomicRMWBinOp operation)
{
    switch (operation) {
    case LLVMAtomicRMWBinOpAdd:
    case LLVMAtomicRMWBinOpSub:
        return "llvm.vector.reduce.add";
    case LLVMAtomicRMWBinOpOr:
        return "llvm.vector.reduce.or";
    case LLVMAtomicRMWBinOpXor:
        return "llvm.vector.reduce.xor";
    case LLVMAtomicRMWBinOpAnd:
        return "llvm.vector.reduce.and";
    case LLVMAtomicRMWBinOpMax:
        return "llvm.vector.reduce.smax";
    case LLVMAtomicRMWBinOpMin:
        return "llvm.vector.reduce.smin";
    case LLVMAtomicRMWBinOpUMax:
        return "llvm.vector.reduce.umax";
    case LLVMAtomicRMWBinOpUMin:
        return "llvm.vector.reduce.umin";
    default:
        return NULL;
    }
}

static LLVMValueRef identity_for(LLVMAtomicRMWBinOp operation, LLVMTypeRef type)
{
    uint64_t sign = UINT64_C(1) << (LLVMGetIntTypeWidth(type) - 1);
    switch (operation) {
    case LLVMAtomicRMWBinOpAnd:
    case LLVMAtomicRMWBinOpUMin:
        return LLVMConstAllOnes(type);
    case LLVMAtomicRMWBinOpMax:
        return LLVMConstInt(type, sign, false);
    case LLVMAtomicRMWBinOpMin:
        return LLVMConstInt(type, sign - 1, false);
    default:
        return LLVMConstNull(type);
    }
}

bool kiln_is_combined_atomic(const kiln_shapes *shapes, LLVMValueRef instruction)
{
    return LLVMIsAAtomicRMWInst(instruction) && !LLVMGetFirstUse(instruction) &&
           kiln_is_uniform(shapes, LLVMGetOperand(instruction, 0)) &&
           reduction_for(LLVMGetAtomicRMWBinOp(instruction)) &&
           LLVMGetIntTypeWidth(LLVMTypeOf(instruction)) <= 64;
}

static void combine_atomic(kiln_emitter *e, LLVMValueRef atomic)
{
    LLVMAtomicRMWBinOp operation = LLVMGetAtomicRMWBinOp(atomic);
    LLVMValueRef values = kiln_vector(e, LLVMGetOperand(atomic, 1));
    if (e->mask)
        values = LLVMBuildSelect(e->builder, e->mask, values,
                                 kiln_splat(e, identity_for(operation, LLVMTypeOf(atomic))), "");
    LLVMValueRef copy = LLVMInstructionClone(atomic);
    LLVMSetOperand(copy, 0, kiln_base(e, LLVMGetOperand(atomic, 0)));
    LLVMSetOperand(copy, 1,
                   kiln_ir_intrinsic(e->builder, reduction_for(operation),
                                     KILN_TYPES(LLVMTypeOf(values)), KILN_VALUES(values)));
    LLVMInsertIntoBuilder(e->builder, copy);
}

/* Vectors of odd integers are packed in memory, so their lanes cannot be addressed. */
static LLVMTypeRef stored_type(const kiln_emitter *e, LLVMTypeRef type)
{
    if (LLVMGetTypeKind(type) != LLVMIntegerTypeKind)
        return type;
    return LLVMIntTypeInContext(e->context, 8 * LLVMABISizeOfType(e->shapes.layout, type));
}

static LLVMValueRef new_array(kiln_emitter *e, LLVMTypeRef type)
{
    return kiln_new_variable(e, kiln_vector_type(e, stored_type(e, type)));
}

static LLVMValueRef element(kiln_emitter *e, LLVMValueRef array, LLVMValueRef lane)
{
    LLVMTypeRef type = LLVMGetElementType(LLVMGetAllocatedType(array));
    return LLVMBuildInBoundsGEP2(e->builder, type, array, &lane, 1, "");
}

static LLVMValueRef spill(kiln_emitter *e, LLVMValueRef scalar)
{
    LLVMValueRef array = new_array(e, LLVMTypeOf(scalar));
    LLVMValueRef lanes =
        LLVMBuildZExtOrBitCast(e->builder, kiln_vector(e, scalar), LLVMGetAllocatedType(array), "");
    LLVMBuildStore(e->builder, lanes, array);
    return array;
}

static LLVMValueRef reload(kiln_emitter *e, LLVMValueRef array, LLVMTypeRef type, LLVMValueRef lane)
{
    LLVMValueRef value =
        LLVMBuildLoad2(e->builder, stored_type(e, type), element(e, array, lane), "");
    return LLVMBuildTruncOrBitCast(e->builder, value, type, "");
}

/* Whether a lane's operand is better worked out again from narrower parts than spilled. */
static bool is_recomputed(const kiln_emitter *e, LLVMValueRef scalar)
{
    return kiln_shape_of(&e->shapes, scalar).kind != KILN_SHAPE_LINEAR &&
           (LLVMIsAGetElementPtrInst(scalar) || LLVMIsAZExtInst(scalar) ||
            LLVMIsASExtInst(scalar) || LLVMIsAAddrSpaceCastInst(scalar));
}

static void spill_operands(kiln_emitter *e, LLVMValueRef instruction, GHashTable *arrays)
{
    for (int i = 0; i < LLVMGetNumOperands(instruction); i++) {
        LLVMValueRef operand = LLVMGetOperand(instruction, i);
        if (is_recomputed(e, operand))
            spill_operands(e, operand, arrays);
        else if (kiln_shape_of(&e->shapes, operand).kind != KILN_SHAPE_LINEAR)
            g_hash_table_insert(arrays, operand, spill(e, operand));
    }
}

static LLVMValueRef linear_lane(kiln_emitter *e, LLVMValueRef scalar, LLVMValueRef lane)
{
    int64_t stride = kiln_shape_of(&e->shapes, scalar).stride;
    LLVMValueRef base = kiln_base(e, scalar);
    if (stride == 0)
        return base;
    LLVMValueRef offset = LLVMBuildMul(e->builder, lane, kiln_int64(e, stride), "");
    if (LLVMGetTypeKind(LLVMTypeOf(base)) == LLVMPointerTypeKind)
        return LLVMBuildGEP2(e->builder, LLVMInt8TypeInContext(e->context), base, &offset, 1, "");
    offset = LLVMBuildTruncOrBitCast(e->builder, offset, LLVMTypeOf(base), "");
    return LLVMBuildAdd(e->builder, base, offset, "");
}

static LLVMValueRef copy_for_lane(kiln_emitter *e, LLVMValueRef instruction, GHashTable *arrays,
                                  LLVMValueRef lane)
{
    LLVMValueRef copy = LLVMInstructionClone(instruction);
    for (int i = 0; i < LLVMGetNumOperands(instruction); i++) {
        LLVMValueRef operand = LLVMGetOperand(instruction, i);
        LLVMValueRef array = g_hash_table_lookup(arrays, operand);
        if (array)
            LLVMSetOperand(copy, i, reload(e, array, LLVMTypeOf(operand), lane));
        else if (is_recomputed(e, operand))
            LLVMSetOperand(copy, i, copy_for_lane(e, operand, arrays, lane));
        else if (LLVMIsAInstruction(operand) || LLVMIsAArgument(operand))
            LLVMSetOperand(copy, i, linear_lane(e, operand, lane));
    }
    LLVMInsertIntoBuilder(e->builder, copy);
    return copy;
}

/* What is left to do: the bits of the lanes still on, or with no mask the next lane's number. */
static LLVMValueRef next_lane(kiln_emitter *e, LLVMValueRef left, LLVMValueRef *rest,
                              LLVMValueRef *more)
{
    LLVMBuilderRef builder = e->builder;
    if (!e->mask) {
        *rest = LLVMBuildNUWAdd(builder, left, kiln_int64(e, 1), "");
        *more = LLVMBuildICmp(builder, LLVMIntNE, *rest, kiln_int64(e, e->width), "");
        return left;
    }
    *rest = LLVMBuildAnd(builder, left, LLVMBuildAdd(builder, left, kiln_int64(e, -1), ""), "");
    *more = LLVMBuildIsNotNull(builder, *rest, "");
    return kiln_ir_intrinsic(builder, "llvm.cttz", KILN_TYPES(e->i64),
                             KILN_VALUES(left, LLVMConstAllOnes(e->i1)));
}

LLVMValueRef kiln_emit_each_lane(kiln_emitter *e, LLVMValueRef instruction)
{
    if (kiln_is_combined_atomic(&e->shapes, instruction)) {
        combine_atomic(e, instruction);
        return NULL;
    }
    LLVMBuilderRef builder = e->builder;
    LLVMTypeRef type = LLVMTypeOf(instruction);
    g_autoptr(GHashTable) arrays = g_hash_table_new(NULL, NULL);
    spill_operands(e, instruction, arrays);
    LLVMValueRef results = LLVMGetFirstUse(instruction) ? new_array(e, type) : NULL;
    LLVMValueRef start =
        e->mask ? LLVMBuildZExtOrBitCast(builder, kiln_mask_bits(e, e->mask), e->i64, "")
                : kiln_int64(e, 0);

    LLVMBasicBlockRef before = LLVMGetInsertBlock(builder);
    LLVMBasicBlockRef body = kiln_new_block(e), after = kiln_new_block(e);
    LLVMBuildBr(builder, body);
    LLVMPositionBuilderAtEnd(builder, body);
    LLVMValueRef left = LLVMBuildPhi(builder, e->i64, ""), rest, more;
    LLVMValueRef lane = next_lane(e, left, &rest, &more);
    LLVMValueRef result = copy_for_lane(e, instruction, arrays, lane);
    if (results)
        LLVMBuildStore(builder, LLVMBuildZExtOrBitCast(builder, result, stored_type(e, type), ""),
                       element(e, results, lane));
    LLVMBuildCondBr(builder, more, body, after);
    LLVMAddIncoming(left, (LLVMValueRef[]){start, rest}, (LLVMBasicBlockRef[]){before, body}, 2);

    LLVMPositionBuilderAtEnd(builder, after);
    if (!results)
        return NULL;
    LLVMValueRef lanes = LLVMBuildLoad2(builder, LLVMGetAllocatedType(results), results, "");
    return LLVMBuildTruncOrBitCast(builder, lanes, kiln_vector_type(e, type), "");
}
