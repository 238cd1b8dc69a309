/* Reduces division of integers beyond 64 bits, and their conversions to and from floating point,
 * to the shifts and additions that limbs.c can build.
 *
 *   before:  %f = uitofp i128 %x to float      after:  %t = the top 64 significant bits of %x
 *                                                      %f = uitofp %t * 2^(the bits below) */
#include "jit/target/spirv/passes.h"

enum {
    WORD_BITS = 64,
    EXPANDED_BITS = 192, /* expand-ir-insts leaves 128 bits to a run-time library */
};

static bool is_wide(LLVMValueRef value)
{
    return kiln_spirv_has_kind(value, LLVMIntegerTypeKind) &&
           LLVMGetIntTypeWidth(LLVMTypeOf(value)) > WORD_BITS;
}

static bool is_real(LLVMValueRef value)
{
    return kiln_spirv_format_of(LLVMTypeOf(value)).bits;
}

static LLVMValueRef widen_division(kiln_unit *unit, LLVMValueRef division)
{
    LLVMOpcode opcode = LLVMGetInstructionOpcode(division);
    bool is_signed = opcode == LLVMSDiv || opcode == LLVMSRem;
    if (!is_wide(division) || (!is_signed && opcode != LLVMUDiv && opcode != LLVMURem))
        return NULL;
    LLVMBuilderRef b = unit->builder;
    unsigned bits = LLVMGetIntTypeWidth(LLVMTypeOf(division));
    LLVMTypeRef type = kiln_spirv_int(unit, MAX(bits, EXPANDED_BITS));
    LLVMValueRef x = LLVMBuildIntCast2(b, LLVMGetOperand(division, 0), type, is_signed, "");
    LLVMValueRef y = LLVMBuildIntCast2(b, LLVMGetOperand(division, 1), type, is_signed, "");
    /* The pass also skips constant powers of two, so it must not see the divisor. */
    y = LLVMBuildFreeze(b, y, "");
    return LLVMBuildTrunc(b, LLVMBuildBinOp(b, opcode, x, y, ""), LLVMTypeOf(division), "");
}

static LLVMValueRef to_real(kiln_unit *unit, LLVMValueRef x, LLVMTypeRef type, bool is_signed)
{
    LLVMBuilderRef b = unit->builder;
    LLVMValueRef negative =
        LLVMBuildICmp(b, is_signed ? LLVMIntSLT : LLVMIntULT, x, kiln_spirv_like(x, 0), "");
    x = LLVMBuildSelect(b, negative, LLVMBuildNeg(b, x, ""), x, "");

    LLVMValueRef zeros = kiln_ir_intrinsic(b, "llvm.ctlz", KILN_TYPES(LLVMTypeOf(x)),
                                           KILN_VALUES(x, kiln_spirv_const(unit, 1, 0)));
    LLVMValueRef spare = kiln_spirv_like(x, LLVMGetIntTypeWidth(LLVMTypeOf(x)) - WORD_BITS);
    LLVMValueRef dropped =
        kiln_ir_intrinsic(b, "llvm.usub.sat", KILN_TYPES(LLVMTypeOf(x)), KILN_VALUES(spare, zeros));
    LLVMValueRef top = LLVMBuildLShr(b, x, dropped, "");
    /* One bit stands for all that were dropped, so that the result is rounded once. */
    LLVMValueRef inexact = LLVMBuildICmp(b, LLVMIntNE, LLVMBuildShl(b, top, dropped, ""), x, "");
    LLVMTypeRef word = kiln_spirv_int(unit, WORD_BITS);
    top = LLVMBuildOr(b, LLVMBuildTrunc(b, top, word, ""), LLVMBuildZExt(b, inexact, word, ""), "");

    kiln_spirv_format format = kiln_spirv_format_of(type);
    LLVMValueRef scale = LLVMBuildTrunc(b, dropped, kiln_spirv_int(unit, format.bits), "");
    scale = kiln_ir_intrinsic(b, "llvm.umin", KILN_TYPES(LLVMTypeOf(scale)),
                              KILN_VALUES(scale, kiln_spirv_like(scale, format.bias)));
    scale = LLVMBuildAdd(b, scale, kiln_spirv_like(scale, format.bias), "");
    scale = LLVMBuildShl(b, scale, kiln_spirv_like(scale, format.fraction_bits), "");
    LLVMValueRef real = LLVMBuildUIToFP(b, top, type, "");
    real = LLVMBuildFMul(b, real, LLVMBuildBitCast(b, scale, type, ""), "");
    return LLVMBuildSelect(b, negative, LLVMBuildFNeg(b, real, ""), real, "");
}

static LLVMValueRef from_real(kiln_unit *unit, LLVMValueRef real, LLVMTypeRef type)
{
    LLVMBuilderRef b = unit->builder;
    if (kiln_spirv_has_kind(real, LLVMHalfTypeKind))
        real = LLVMBuildFPExt(b, real, LLVMFloatTypeInContext(unit->context), "");
    int fraction_bits = kiln_spirv_format_of(LLVMTypeOf(real)).fraction_bits;
    int64_t bias = kiln_spirv_format_of(LLVMTypeOf(real)).bias;
    LLVMValueRef bits = kiln_spirv_as_bits(unit, real);
    LLVMValueRef negative = LLVMBuildICmp(b, LLVMIntSLT, bits, kiln_spirv_like(bits, 0), "");

    /* From 2^63 on, a number is its significand shifted left. Below that, the device converts. */
    LLVMValueRef exponent = LLVMBuildLShr(b, bits, kiln_spirv_like(bits, fraction_bits), "");
    exponent = LLVMBuildAnd(b, exponent, kiln_spirv_like(bits, 2L * bias + 1), "");
    LLVMValueRef is_small =
        LLVMBuildICmp(b, LLVMIntULT, exponent, kiln_spirv_like(bits, bias + WORD_BITS - 1), "");
    LLVMValueRef small =
        LLVMBuildSExt(b, LLVMBuildFPToSI(b, real, kiln_spirv_int(unit, WORD_BITS), ""), type, "");

    int64_t hidden_bit = INT64_C(1) << fraction_bits;
    LLVMValueRef significand = LLVMBuildAnd(b, bits, kiln_spirv_like(bits, hidden_bit - 1), "");
    significand = LLVMBuildOr(b, significand, kiln_spirv_like(bits, hidden_bit), "");
    LLVMValueRef by = LLVMBuildSub(b, exponent, kiln_spirv_like(bits, bias + fraction_bits), "");
    LLVMValueRef large = LLVMBuildShl(b, LLVMBuildZExt(b, significand, type, ""),
                                      LLVMBuildZExt(b, by, type, ""), "");
    large = LLVMBuildSelect(b, negative, LLVMBuildNeg(b, large, ""), large, "");
    return LLVMBuildSelect(b, is_small, small, large, "");
}

static LLVMValueRef expand_conversion(kiln_unit *unit, LLVMValueRef cast)
{
    LLVMOpcode opcode = LLVMGetInstructionOpcode(cast);
    if ((opcode == LLVMSIToFP || opcode == LLVMUIToFP) && is_wide(LLVMGetOperand(cast, 0)) &&
        is_real(cast)) {
        /* Every integer that half can hold is exact in float, so this too rounds once. */
        LLVMTypeRef type = kiln_spirv_has_kind(cast, LLVMHalfTypeKind)
                               ? LLVMFloatTypeInContext(unit->context)
                               : LLVMTypeOf(cast);
        LLVMValueRef real = to_real(unit, LLVMGetOperand(cast, 0), type, opcode == LLVMSIToFP);
        return LLVMBuildFPCast(unit->builder, real, LLVMTypeOf(cast), "");
    }
    if ((opcode == LLVMFPToSI || opcode == LLVMFPToUI) && is_wide(cast) &&
        is_real(LLVMGetOperand(cast, 0)))
        return from_real(unit, LLVMGetOperand(cast, 0), LLVMTypeOf(cast));
    return NULL;
}

kiln_status kiln_spirv_expand_wide_integers(kiln_unit *unit)
{
    bool converts = kiln_spirv_rewrite(unit, expand_conversion);
    bool divides = kiln_spirv_rewrite(unit, widen_division);
    if (divides) {
        KILN_TRY(
            kiln_unit_run(unit, "require<libcall-lowering-info>,function(expand-ir-insts<O0>)"));
        KILN_TRY(kiln_spirv_drop_hints(unit));
    }
    return converts || divides ? kiln_spirv_expand_integer_intrinsics(unit) : KILN_OK;
}
