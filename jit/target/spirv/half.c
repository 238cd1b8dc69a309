/* Keeps half values as 16-bit integers and computes with them in float, since many devices have
 * no half. Float has more than twice the digits, so rounding twice changes no result.
 *
 *   before:  %s = fadd half %x, %y      after:  %s = narrow(fadd float widen(%x), widen(%y))
 *
 * Each rule casts its operands to i16 and its result back, and instsimplify cancels the casts. */
#include "jit/target/spirv/passes.h"

#include <float.h>
#include <math.h>

enum {
    SIGN = 0x8000,
    INFINITE = 0x7c00,
    QUIET_NAN = 0x7e00,
    SMALLEST_NORMAL = 0x0400,
    FRACTION_BITS = 10,
    BIAS = 15,
};

static bool is_half(LLVMValueRef value)
{
    return kiln_spirv_has_kind(value, LLVMHalfTypeKind);
}

static LLVMValueRef as_half(kiln_unit *unit, LLVMValueRef bits)
{
    return LLVMBuildBitCast(unit->builder, bits, LLVMHalfTypeInContext(unit->context), "");
}

static LLVMValueRef with(kiln_unit *unit, LLVMValueRef x, LLVMOpcode opcode, int64_t y)
{
    return LLVMBuildBinOp(unit->builder, opcode, x, kiln_spirv_like(x, y), "");
}

static LLVMValueRef if_below(kiln_unit *unit, LLVMValueRef x, int64_t limit, LLVMValueRef then,
                             LLVMValueRef otherwise)
{
    LLVMValueRef below = LLVMBuildICmp(unit->builder, LLVMIntULT, x, kiln_spirv_like(x, limit), "");
    return LLVMBuildSelect(unit->builder, below, then, otherwise, "");
}

static LLVMValueRef widen(kiln_unit *unit, LLVMValueRef value)
{
    if (!is_half(value))
        return value;
    LLVMBuilderRef b = unit->builder;
    LLVMTypeRef single = LLVMFloatTypeInContext(unit->context);
    LLVMValueRef bits =
        LLVMBuildZExt(b, kiln_spirv_as_bits(unit, value), kiln_spirv_int(unit, 32), "");
    LLVMValueRef size = with(unit, bits, LLVMAnd, SIGN - 1);
    LLVMValueRef moved = with(unit, size, LLVMShl, FLT_MANT_DIG - 1 - FRACTION_BITS);

    LLVMValueRef subnormal =
        LLVMBuildFMul(b, LLVMBuildUIToFP(b, size, single, ""), LLVMConstReal(single, 0x1p-24), "");
    LLVMValueRef normal =
        with(unit, moved, LLVMAdd, (FLT_MAX_EXP - 1 - BIAS) << (FLT_MANT_DIG - 1));
    LLVMValueRef special = with(unit, moved, LLVMOr, 0x7f800000);
    LLVMValueRef result = if_below(unit, size, INFINITE, normal, special);
    result = if_below(unit, size, SMALLEST_NORMAL, kiln_spirv_as_bits(unit, subnormal), result);
    LLVMValueRef sign = with(unit, with(unit, bits, LLVMAnd, SIGN), LLVMShl, 16);
    return LLVMBuildBitCast(b, LLVMBuildOr(b, result, sign, ""), single, "");
}

/* Rounds a float or a double to the nearest half, with ties to even. */
static LLVMValueRef narrow(kiln_unit *unit, LLVMValueRef real)
{
    LLVMBuilderRef b = unit->builder;
    kiln_spirv_format from = kiln_spirv_format_of(LLVMTypeOf(real));
    int lost = from.fraction_bits - FRACTION_BITS;
    LLVMValueRef bits = kiln_spirv_as_bits(unit, real);
    LLVMValueRef size = with(unit, bits, LLVMAnd, INT64_MAX >> (64 - from.bits));

    LLVMValueRef odd = with(unit, with(unit, size, LLVMLShr, lost), LLVMAnd, 1);
    LLVMValueRef normal = with(unit, size, LLVMSub, (from.bias - BIAS) << from.fraction_bits);
    normal = with(unit, LLVMBuildAdd(b, normal, odd, ""), LLVMAdd, (INT64_C(1) << (lost - 1)) - 1);
    normal = with(unit, normal, LLVMLShr, lost);

    /* Adding a number whose last digit is worth 2^-24 rounds to that unit. */
    LLVMValueRef anchor = LLVMConstReal(LLVMTypeOf(real), ldexp(1, from.fraction_bits - 24));
    LLVMValueRef sum =
        LLVMBuildFAdd(b, LLVMBuildBitCast(b, size, LLVMTypeOf(real), ""), anchor, "");
    LLVMValueRef subnormal =
        LLVMBuildSub(b, kiln_spirv_as_bits(unit, sum), kiln_spirv_as_bits(unit, anchor), "");

    LLVMValueRef result = if_below(unit, normal, INFINITE, normal, kiln_spirv_like(bits, INFINITE));
    result = if_below(unit, size, (from.bias - BIAS + 1) << from.fraction_bits, subnormal, result);
    result = if_below(unit, size, ((2 * from.bias + 1) << from.fraction_bits) + 1, result,
                      kiln_spirv_like(bits, QUIET_NAN));
    LLVMValueRef sign = with(unit, with(unit, bits, LLVMLShr, from.bits - 16), LLVMAnd, SIGN);
    return as_half(
        unit, LLVMBuildTrunc(b, LLVMBuildOr(b, result, sign, ""), kiln_spirv_int(unit, 16), ""));
}

static LLVMValueRef emulate_phi(kiln_unit *unit, LLVMValueRef phi)
{
    LLVMValueRef bits = LLVMBuildPhi(unit->builder, kiln_spirv_int(unit, 16), "");
    for (unsigned edge = 0; edge < LLVMCountIncoming(phi); edge++) {
        LLVMBasicBlockRef from = LLVMGetIncomingBlock(phi, edge);
        LLVMPositionBuilderBefore(unit->builder, LLVMGetBasicBlockTerminator(from));
        LLVMValueRef value = kiln_spirv_as_bits(unit, LLVMGetIncomingValue(phi, edge));
        LLVMAddIncoming(bits, &value, &from, 1);
    }
    kiln_spirv_position_after_phis(unit, phi);
    return as_half(unit, bits);
}

static LLVMValueRef emulate_intrinsic(kiln_unit *unit, LLVMValueRef call)
{
    LLVMValueRef args[3];
    unsigned count = LLVMGetNumArgOperands(call);
    if (!LLVMIsAIntrinsicInst(call) || !is_half(call) || count > G_N_ELEMENTS(args))
        return NULL;
    for (unsigned i = 0; i < count; i++) {
        if (!is_half(LLVMGetOperand(call, i)))
            return NULL;
        args[i] = widen(unit, LLVMGetOperand(call, i));
    }
    size_t length;
    const char *name = LLVMIntrinsicGetName(LLVMGetIntrinsicID(LLVMGetCalledValue(call)), &length);
    return narrow(unit, kiln_ir_intrinsic(unit->builder, name,
                                          KILN_TYPES(LLVMFloatTypeInContext(unit->context)), args,
                                          count));
}

static LLVMValueRef emulate_cast(kiln_unit *unit, LLVMValueRef cast, LLVMOpcode opcode)
{
    LLVMValueRef from = LLVMGetOperand(cast, 0);
    if (is_half(from) && opcode == LLVMFPExt)
        return LLVMBuildFPCast(unit->builder, widen(unit, from), LLVMTypeOf(cast), "");
    if (is_half(from))
        return LLVMBuildCast(unit->builder, opcode, widen(unit, from), LLVMTypeOf(cast), "");
    if (opcode == LLVMFPTrunc)
        return kiln_spirv_is_plain(LLVMTypeOf(from)) ? narrow(unit, from) : NULL;
    LLVMTypeRef single = LLVMFloatTypeInContext(unit->context);
    return narrow(unit, LLVMBuildCast(unit->builder, opcode, from, single, ""));
}

static LLVMValueRef emulate(kiln_unit *unit, LLVMValueRef instruction)
{
    LLVMBuilderRef b = unit->builder;
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    int count = LLVMGetNumOperands(instruction);
    LLVMValueRef x = count > 0 ? LLVMGetOperand(instruction, 0) : instruction;
    LLVMValueRef y = count > 1 ? LLVMGetOperand(instruction, 1) : instruction;
    if (opcode == LLVMBitCast || (!is_half(instruction) && !is_half(x)))
        return NULL;
    if (LLVMIsACastInst(instruction))
        return emulate_cast(unit, instruction, opcode);
    if (LLVMIsABinaryOperator(instruction) || opcode == LLVMFCmp) {
        x = widen(unit, x);
        y = widen(unit, y);
        return opcode == LLVMFCmp ? LLVMBuildFCmp(b, LLVMGetFCmpPredicate(instruction), x, y, "")
                                  : narrow(unit, LLVMBuildBinOp(b, opcode, x, y, ""));
    }
    switch (opcode) {
    case LLVMFNeg:
        return as_half(unit, with(unit, kiln_spirv_as_bits(unit, x), LLVMXor, INT16_MIN));
    case LLVMLoad:
        return as_half(unit, kiln_spirv_load_part(unit, instruction, 0, kiln_spirv_int(unit, 16)));
    case LLVMStore:
        return kiln_spirv_store_part(unit, instruction, 0, kiln_spirv_as_bits(unit, x));
    case LLVMSelect:
        y = kiln_spirv_as_bits(unit, y);
        return as_half(
            unit,
            LLVMBuildSelect(b, x, y, kiln_spirv_as_bits(unit, LLVMGetOperand(instruction, 2)), ""));
    case LLVMPHI:
        return emulate_phi(unit, instruction);
    default:
        return emulate_intrinsic(unit, instruction);
    }
}

kiln_status kiln_spirv_emulate_half(kiln_unit *unit)
{
    return kiln_spirv_rewrite(unit, emulate) ? kiln_unit_run(unit, "instsimplify,dce") : KILN_OK;
}
