/* Emits an instruction whose lanes differ as the same operation on vectors.
 *
 *   before:  %y = fmul float %a, %x      after:  %y = fmul <8 x float> splat(%a), %x */
#include "jit/ir/builtins.h"
#include "jit/ir/reductions.h"
#include "jit/vectorise/emit.h"
#include "jit/vectorise/reductions.h"
#include "jit/vectorise/shim.h"

static LLVMValueRef vector_operand(kiln_emitter *e, LLVMValueRef instruction, unsigned index)
{
    return kiln_vector(e, LLVMGetOperand(instruction, index));
}

/* No x86 divides vectors of integers, but a double holds any quotient of 32-bit ones closely
 * enough to truncate right, and never traps. */
static LLVMValueRef divide_as_doubles(kiln_emitter *e, LLVMOpcode opcode, LLVMValueRef a,
                                      LLVMValueRef b)
{
    bool is_signed = opcode == LLVMSDiv || opcode == LLVMSRem;
    LLVMTypeRef doubles = kiln_vector_type(e, LLVMDoubleTypeInContext(e->context));
    LLVMOpcode to_double = is_signed ? LLVMSIToFP : LLVMUIToFP;
    LLVMValueRef dividend = LLVMBuildCast(e->builder, to_double, a, doubles, "");
    LLVMValueRef divisor = LLVMBuildCast(e->builder, to_double, b, doubles, "");
    LLVMValueRef quotient =
        LLVMBuildCast(e->builder, is_signed ? LLVMFPToSI : LLVMFPToUI,
                      LLVMBuildFDiv(e->builder, dividend, divisor, ""), LLVMTypeOf(a), "");
    if (opcode == LLVMSDiv || opcode == LLVMUDiv)
        return quotient;
    return LLVMBuildSub(e->builder, a, LLVMBuildMul(e->builder, quotient, b, ""), "");
}

static LLVMValueRef divide(kiln_emitter *e, LLVMValueRef instruction)
{
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    LLVMTypeRef type = LLVMTypeOf(instruction);
    LLVMValueRef a = vector_operand(e, instruction, 0), b = vector_operand(e, instruction, 1);
    if (LLVMIsAConstantInt(LLVMGetOperand(instruction, 1)))
        return LLVMBuildBinOp(e->builder, opcode, a, b, "");
    if (LLVMGetIntTypeWidth(type) <= 32)
        return divide_as_doubles(e, opcode, a, b);
    /* Lanes that are off may hold zero, or the minimum and -1. */
    if (e->mask)
        b = LLVMBuildSelect(e->builder, e->mask, b, kiln_splat(e, LLVMConstInt(type, 1, false)),
                            "");
    return LLVMBuildBinOp(e->builder, opcode, a, b, "");
}

/* Nor does one multiply them to 128 bits, so that is built from products of 32-bit halves. */
static LLVMValueRef multiply_in_halves(kiln_emitter *e, LLVMValueRef product)
{
    LLVMBuilderRef b = e->builder;
    LLVMValueRef shift = kiln_splat(e, kiln_int64(e, 32));
    LLVMValueRef mask = kiln_splat(e, kiln_int64(e, UINT32_MAX)), whole[2], low[2], high[2];
    for (unsigned i = 0; i < 2; i++) {
        whole[i] = LLVMBuildTrunc(b, vector_operand(e, product, i), LLVMTypeOf(mask), "");
        low[i] = LLVMBuildAnd(b, whole[i], mask, "");
        high[i] = LLVMBuildLShr(b, whole[i], shift, "");
    }
    LLVMValueRef carry = LLVMBuildLShr(b, LLVMBuildMul(b, low[0], low[1], ""), shift, "");
    LLVMValueRef upper = LLVMBuildMul(b, high[0], high[1], "");
    for (unsigned i = 0; i < 2; i++) {
        LLVMValueRef middle = LLVMBuildAdd(b, LLVMBuildMul(b, high[i], low[!i], ""), carry, "");
        upper = LLVMBuildAdd(b, upper, LLVMBuildLShr(b, middle, shift, ""), "");
        carry = LLVMBuildAnd(b, middle, mask, "");
    }
    LLVMTypeRef type = kiln_vector_type(e, LLVMTypeOf(product));
    LLVMValueRef lower = LLVMBuildZExt(b, LLVMBuildMul(b, whole[0], whole[1], ""), type, "");
    upper = LLVMBuildShl(b, LLVMBuildZExt(b, upper, type, ""),
                         kiln_splat(e, LLVMConstInt(LLVMTypeOf(product), 64, false)), "");
    return LLVMBuildOr(b, upper, lower, "");
}

/* Uniform operands stay scalar, so that the back end sees a gather's base. */
static LLVMValueRef address(kiln_emitter *e, LLVMValueRef gep)
{
    unsigned count = LLVMGetNumOperands(gep);
    g_autofree LLVMValueRef *operands = g_new(LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++)
        operands[i] = kiln_base_or_vector(e, LLVMGetOperand(gep, i));
    return LLVMBuildGEP2(e->builder, LLVMGetGEPSourceElementType(gep), operands[0], operands + 1,
                         count - 1, "");
}

bool kiln_is_vector_call(const kiln_shapes *shapes, LLVMValueRef call)
{
    if (kiln_math_called(call))
        return true;
    if (!kiln_shim_is_lanewise(call))
        return false;
    for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++)
        if (kiln_shim_stays_scalar(call, i) && !kiln_is_uniform(shapes, LLVMGetOperand(call, i)))
            return false;
    return true;
}

/* kiln.math.sinf becomes kiln.math.sinf.v8, which the target defines. */
static LLVMValueRef vector_call(kiln_emitter *e, LLVMValueRef call)
{
    bool is_math = kiln_math_called(call);
    unsigned count = LLVMGetNumArgOperands(call);
    g_autofree LLVMValueRef *args = g_new(LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++)
        args[i] = !is_math && kiln_shim_stays_scalar(call, i)
                      ? kiln_base(e, LLVMGetOperand(call, i))
                      : vector_operand(e, call, i);
    LLVMTypeRef type = kiln_vector_type(e, LLVMTypeOf(call));
    if (!is_math)
        return kiln_shim_call_like(e->builder, call, type, args, count);
    g_autofree char *name = g_strdup_printf("%s.v%u", kiln_ir_callee_name(call), e->width);
    return kiln_ir_call(e->builder, name, type, args, count);
}

static LLVMValueRef operate(kiln_emitter *e, LLVMValueRef instruction)
{
    LLVMBuilderRef builder = e->builder;
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    if (opcode == LLVMSelect) {
        LLVMValueRef condition = kiln_base_or_vector(e, LLVMGetOperand(instruction, 0));
        LLVMValueRef if_true = vector_operand(e, instruction, 1);
        return LLVMBuildSelect(builder, condition, if_true, vector_operand(e, instruction, 2), "");
    }

    LLVMValueRef a = vector_operand(e, instruction, 0);
    /* A gather extends 32-bit indices for nothing, but only as signed. */
    if (opcode == LLVMZExt && LLVMGetNNeg(instruction) &&
        LLVMTypeOf(LLVMGetOperand(instruction, 0)) == e->i32)
        opcode = LLVMSExt;
    if (LLVMIsACastInst(instruction))
        return LLVMBuildCast(builder, opcode, a, kiln_vector_type(e, LLVMTypeOf(instruction)), "");
    if (opcode == LLVMFNeg)
        return LLVMBuildFNeg(builder, a, "");
    if (opcode == LLVMFreeze)
        return LLVMBuildFreeze(builder, a, "");
    if (opcode == LLVMExtractValue)
        return LLVMBuildExtractValue(builder, a, LLVMGetIndices(instruction)[0], "");

    LLVMValueRef b = vector_operand(e, instruction, 1);
    if (opcode == LLVMICmp)
        return LLVMBuildICmp(builder, LLVMGetICmpPredicate(instruction), a, b, "");
    if (opcode == LLVMFCmp)
        return LLVMBuildFCmp(builder, LLVMGetFCmpPredicate(instruction), a, b, "");
    return LLVMBuildBinOp(builder, opcode, a, b, "");
}

/* Poison stays within its lane, so the flags that allow it still hold. */
static LLVMValueRef with_flags(LLVMValueRef wide, LLVMValueRef scalar)
{
    if (LLVMGetInstructionOpcode(wide) != LLVMGetInstructionOpcode(scalar))
        return wide;
    if (LLVMCanValueUseFastMathFlags(scalar) && LLVMCanValueUseFastMathFlags(wide))
        LLVMSetFastMathFlags(wide, LLVMGetFastMathFlags(scalar));
    if (kiln_ir_is(scalar, LLVMZExt) || kiln_ir_is(scalar, LLVMUIToFP))
        LLVMSetNNeg(wide, LLVMGetNNeg(scalar));
    return wide;
}

LLVMValueRef kiln_emit_wide(kiln_emitter *e, LLVMValueRef instruction)
{
    if (kiln_is_plain_access(instruction))
        return kiln_emit_access(e, instruction);
    if (kiln_calls_reduction(instruction, NULL)) {
        kiln_emit_reduction(e, instruction);
        return NULL;
    }
    if (LLVMIsACallInst(instruction) && kiln_is_vector_call(&e->shapes, instruction))
        return with_flags(vector_call(e, instruction), instruction);
    if (LLVMIsACallInst(instruction) || kiln_shim_has_effects(instruction))
        return kiln_emit_each_lane(e, instruction);
    if (LLVMIsAGetElementPtrInst(instruction))
        return address(e, instruction);
    if (kiln_is_division(instruction))
        return divide(e, instruction);
    if (kiln_shim_is_double_product(instruction))
        return multiply_in_halves(e, instruction);
    return with_flags(operate(e, instruction), instruction);
}
