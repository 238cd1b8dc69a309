/* Converts between floats and integers of over 64 bits, for which the back ends want a library.
 *
 *   before:  uitofp i128 %x to double
 *   after:   uitofp (the top 64 significant bits of %x) * 2^(the number of bits dropped) */
#include "jit/ir/ir.h"
#include "jit/target/gpu/passes.h"

#include <math.h>

enum { FRACTION_BITS = 52, BIAS = 1023 };

static LLVMValueRef like(LLVMValueRef value, uint64_t number)
{
    return LLVMConstInt(LLVMTypeOf(value), number, false);
}

static LLVMValueRef call(LLVMBuilderRef b, const char *name, LLVMValueRef x, LLVMValueRef y)
{
    return kiln_ir_intrinsic(b, name, KILN_TYPES(LLVMTypeOf(x)), KILN_VALUES(x, y));
}

static LLVMValueRef to_float(const kiln_unit *unit, LLVMValueRef x, bool is_signed,
                             LLVMTypeRef type)
{
    LLVMBuilderRef b = unit->builder;
    LLVMTypeRef i64 = LLVMInt64TypeInContext(unit->context);
    LLVMValueRef no = LLVMConstNull(LLVMInt1TypeInContext(unit->context));
    LLVMValueRef size = is_signed ? call(b, "llvm.abs", x, no) : x;
    LLVMValueRef dropped =
        call(b, "llvm.usub.sat", like(x, LLVMGetIntTypeWidth(LLVMTypeOf(x)) - 64),
             call(b, "llvm.ctlz", size, no));
    LLVMValueRef top = LLVMBuildLShr(b, size, dropped, "");
    /* One low bit stands for all that were dropped, so the result is rounded just once. */
    LLVMValueRef inexact = LLVMBuildICmp(b, LLVMIntNE, LLVMBuildShl(b, top, dropped, ""), size, "");
    top = LLVMBuildOr(b, LLVMBuildTrunc(b, top, i64, ""), LLVMBuildZExt(b, inexact, i64, ""), "");

    LLVMValueRef exponent =
        call(b, "llvm.umin", LLVMBuildTrunc(b, dropped, i64, ""), like(top, BIAS));
    LLVMValueRef scale = LLVMBuildShl(b, LLVMBuildAdd(b, exponent, like(top, BIAS), ""),
                                      like(top, FRACTION_BITS), "");
    scale = LLVMBuildBitCast(b, scale, LLVMDoubleTypeInContext(unit->context), "");
    LLVMValueRef result = LLVMBuildFMul(b, LLVMBuildUIToFP(b, top, type, ""),
                                        LLVMBuildFPCast(b, scale, type, ""), "");
    LLVMValueRef negative = is_signed ? LLVMBuildICmp(b, LLVMIntSLT, x, like(x, 0), "") : no;
    return LLVMBuildSelect(b, negative, LLVMBuildFNeg(b, result, ""), result, "");
}

static LLVMValueRef to_integer(const kiln_unit *unit, LLVMValueRef x, LLVMTypeRef type)
{
    LLVMBuilderRef b = unit->builder;
    LLVMValueRef bits =
        LLVMBuildBitCast(b, LLVMBuildFPCast(b, x, LLVMDoubleTypeInContext(unit->context), ""),
                         LLVMInt64TypeInContext(unit->context), "");
    LLVMValueRef exponent = LLVMBuildAnd(b, LLVMBuildLShr(b, bits, like(bits, FRACTION_BITS), ""),
                                         like(bits, (2 * BIAS) + 1), "");
    LLVMValueRef mantissa = LLVMBuildAnd(b, bits, like(bits, (1ULL << FRACTION_BITS) - 1), "");
    mantissa = LLVMBuildOr(b, mantissa, like(bits, 1ULL << FRACTION_BITS), "");

    LLVMValueRef whole = like(bits, BIAS + FRACTION_BITS); /* the exponent that needs no shift */
    LLVMValueRef down =
        call(b, "llvm.umin", call(b, "llvm.usub.sat", whole, exponent), like(bits, 63));
    LLVMValueRef up = LLVMBuildZExt(b, call(b, "llvm.usub.sat", exponent, whole), type, "");
    LLVMValueRef size =
        LLVMBuildShl(b, LLVMBuildZExt(b, LLVMBuildLShr(b, mantissa, down, ""), type, ""), up, "");
    LLVMValueRef negative = LLVMBuildICmp(b, LLVMIntSLT, bits, like(bits, 0), "");
    return LLVMBuildSelect(b, negative, LLVMBuildNeg(b, size, ""), size, "");
}

static LLVMValueRef saturate(const kiln_unit *unit, LLVMValueRef x, bool is_signed,
                             LLVMTypeRef type)
{
    LLVMBuilderRef b = unit->builder;
    LLVMTypeRef real = LLVMDoubleTypeInContext(unit->context);
    double limit = ldexp(1, (int)LLVMGetIntTypeWidth(type) - is_signed);
    x = LLVMBuildFPCast(b, x, real, "");
    LLVMValueRef above = LLVMBuildFCmp(b, LLVMRealOGE, x, LLVMConstReal(real, limit), "");
    LLVMValueRef below =
        LLVMBuildFCmp(b, LLVMRealOLE, x, LLVMConstReal(real, is_signed ? -limit : 0), "");
    LLVMValueRef most =
        LLVMBuildLShr(b, LLVMConstAllOnes(type), LLVMConstInt(type, is_signed, false), "");
    LLVMValueRef result = LLVMBuildSelect(b, above, most, to_integer(unit, x, type), "");
    result = LLVMBuildSelect(b, below, LLVMConstNot(most), result, "");
    return LLVMBuildSelect(b, LLVMBuildFCmp(b, LLVMRealUNO, x, x, ""), LLVMConstNull(type), result,
                           "");
}

static bool saturates(LLVMValueRef value)
{
    return kiln_ir_calls_intrinsic(value, "llvm.fptosi.sat") ||
           kiln_ir_calls_intrinsic(value, "llvm.fptoui.sat");
}

static bool gives_integer(LLVMValueRef value)
{
    return LLVMIsAFPToSIInst(value) || LLVMIsAFPToUIInst(value) || saturates(value);
}

static LLVMValueRef convert(const kiln_unit *unit, LLVMValueRef cast)
{
    LLVMValueRef x = LLVMGetOperand(cast, 0);
    LLVMPositionBuilderBefore(unit->builder, cast);
    if (saturates(cast))
        return saturate(unit, x, kiln_ir_calls_intrinsic(cast, "llvm.fptosi.sat"),
                        LLVMTypeOf(cast));
    if (gives_integer(cast))
        return to_integer(unit, x, LLVMTypeOf(cast));
    return to_float(unit, x, LLVMIsASIToFPInst(cast), LLVMTypeOf(cast));
}

static bool is_wide_conversion(LLVMValueRef value)
{
    if (!gives_integer(value) && !LLVMIsASIToFPInst(value) && !LLVMIsAUIToFPInst(value))
        return false;
    LLVMTypeRef integer = LLVMTypeOf(gives_integer(value) ? value : LLVMGetOperand(value, 0));
    if (LLVMGetTypeKind(integer) == LLVMVectorTypeKind)
        integer = LLVMGetElementType(integer);
    return LLVMGetIntTypeWidth(integer) > 64;
}

static bool has_wide_conversion(LLVMValueRef function)
{
    KILN_EACH_INSTRUCTION_IN (instruction, function)
        if (is_wide_conversion(instruction))
            return true;
    return false;
}

kiln_status kiln_gpu_lower_wide_conversions(kiln_unit *unit)
{
    KILN_EACH_FUNCTION (function, unit->module) {
        if (!has_wide_conversion(function))
            continue;
        KILN_TRY(kiln_unit_run_on(unit, function, "scalarizer"));
        KILN_EACH_INSTRUCTION_IN (cast, function)
            if (is_wide_conversion(cast))
                kiln_ir_replace(cast, convert(unit, cast));
    }
    return KILN_OK;
}
