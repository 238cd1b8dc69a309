/* Spells out the floating-point intrinsics that OpenCL has no instruction for.
 *
 *   before:  %m = call float @llvm.maximum(%x, %y)
 *   after:   %m = select (unordered %x, %y), NaN, (select (%x == %y), (bits %x & bits %y), fmax) */
#include "jit/target/spirv/passes.h"

#include <math.h>

/* Unlike fmin and fmax, these hold -0 to be less than +0. */
static LLVMValueRef extreme(kiln_unit *unit, LLVMValueRef call, bool largest, bool keeps_nan)
{
    LLVMBuilderRef b = unit->builder;
    LLVMTypeRef type = LLVMTypeOf(call);
    LLVMValueRef x = LLVMGetOperand(call, 0);
    LLVMValueRef y = LLVMGetOperand(call, 1);
    LLVMValueRef result = kiln_ir_intrinsic(b, largest ? "llvm.maxnum" : "llvm.minnum",
                                            KILN_TYPES(type), KILN_VALUES(x, y));
    LLVMValueRef x_bits = kiln_spirv_as_bits(unit, x);
    LLVMValueRef tie =
        LLVMBuildBinOp(b, largest ? LLVMAnd : LLVMOr, x_bits, kiln_spirv_as_bits(unit, y), "");
    tie = LLVMBuildBitCast(b, tie, type, "");
    result = LLVMBuildSelect(b, LLVMBuildFCmp(b, LLVMRealOEQ, x, y, ""), tie, result, "");
    if (!keeps_nan)
        return result;
    return LLVMBuildSelect(b, LLVMBuildFCmp(b, LLVMRealUNO, x, y, ""), LLVMConstReal(type, NAN),
                           result, "");
}

static LLVMValueRef saturating_cast(kiln_unit *unit, LLVMValueRef call, bool is_signed)
{
    LLVMBuilderRef b = unit->builder;
    LLVMValueRef x = LLVMGetOperand(call, 0);
    LLVMTypeRef real = LLVMTypeOf(x);
    LLVMValueRef zero = kiln_spirv_like(call, 0);
    LLVMValueRef most = kiln_spirv_largest(unit, LLVMTypeOf(call), is_signed);
    /* A power of two is exact, or else becomes infinity, which serves as well. */
    double limit = ldexp(1, (int)LLVMGetIntTypeWidth(LLVMTypeOf(call)) - is_signed);
    LLVMValueRef too_high = LLVMBuildFCmp(b, LLVMRealOGE, x, LLVMConstReal(real, limit), "");
    LLVMValueRef too_low =
        LLVMBuildFCmp(b, LLVMRealOLE, x, LLVMConstReal(real, is_signed ? -limit : 0), "");

    LLVMValueRef result =
        LLVMBuildCast(b, is_signed ? LLVMFPToSI : LLVMFPToUI, x, LLVMTypeOf(call), "");
    result = LLVMBuildSelect(b, too_high, most, result, "");
    result = LLVMBuildSelect(b, too_low, LLVMConstNot(most), result, "");
    return LLVMBuildSelect(b, LLVMBuildFCmp(b, LLVMRealUNO, x, x, ""), zero, result, "");
}

/* Finds the one bit of the intrinsic's mask that stands for x. From the lowest they are: signalling
 * and quiet NaN; negative infinity, normal, subnormal and zero; and the positive ones in reverse.
 */
static LLVMValueRef is_in_class(kiln_unit *unit, LLVMValueRef call)
{
    LLVMBuilderRef b = unit->builder;
    kiln_spirv_format format = kiln_spirv_format_of(LLVMTypeOf(LLVMGetOperand(call, 0)));
    LLVMValueRef bits = kiln_spirv_as_bits(unit, LLVMGetOperand(call, 0));
    LLVMValueRef size =
        LLVMBuildAnd(b, bits, kiln_spirv_like(bits, INT64_MAX >> (64 - format.bits)), "");
    LLVMValueRef negative = LLVMBuildICmp(b, LLVMIntNE, bits, size, "");
    int64_t normal = INT64_C(1) << format.fraction_bits;
    int64_t infinite = (2 * format.bias + 1) * normal;
    const struct {
        int64_t from;
        int if_negative, if_positive;
    } classes[] = {
        {0, 5, 6},
        {1, 4, 7},
        {normal, 3, 8},
        {infinite, 2, 9},
        {infinite + 1, 0, 0},
        {infinite + normal / 2, 1, 1},
    };

    uint64_t mask = LLVMConstIntGetZExtValue(LLVMGetOperand(call, 1));
    LLVMValueRef result = kiln_spirv_like(call, 0);
    for (size_t i = 0; i < G_N_ELEMENTS(classes); i++) {
        LLVMValueRef wanted = LLVMBuildSelect(
            b, negative, LLVMConstInt(LLVMTypeOf(call), mask >> classes[i].if_negative & 1, false),
            LLVMConstInt(LLVMTypeOf(call), mask >> classes[i].if_positive & 1, false), "");
        LLVMValueRef reached =
            LLVMBuildICmp(b, LLVMIntUGE, size, kiln_spirv_like(size, classes[i].from), "");
        result = LLVMBuildSelect(b, reached, wanted, result, "");
    }
    return result;
}

static LLVMValueRef expand(kiln_unit *unit, LLVMValueRef call)
{
    if (!LLVMIsAIntrinsicInst(call) || !LLVMGetNumArgOperands(call) ||
        !kiln_spirv_format_of(LLVMTypeOf(LLVMGetOperand(call, 0))).bits)
        return NULL;
    if (kiln_ir_calls_intrinsic(call, "llvm.minimum"))
        return extreme(unit, call, false, true);
    if (kiln_ir_calls_intrinsic(call, "llvm.maximum"))
        return extreme(unit, call, true, true);
    if (kiln_ir_calls_intrinsic(call, "llvm.minimumnum"))
        return extreme(unit, call, false, false);
    if (kiln_ir_calls_intrinsic(call, "llvm.maximumnum"))
        return extreme(unit, call, true, false);
    if (kiln_ir_calls_intrinsic(call, "llvm.fptosi.sat"))
        return saturating_cast(unit, call, true);
    if (kiln_ir_calls_intrinsic(call, "llvm.fptoui.sat"))
        return saturating_cast(unit, call, false);
    if (kiln_ir_calls_intrinsic(call, "llvm.is.fpclass"))
        return is_in_class(unit, call);
    return NULL;
}

kiln_status kiln_spirv_expand_float_intrinsics(kiln_unit *unit)
{
    return kiln_spirv_rewrite(unit, expand) ? kiln_unit_run(unit, "instsimplify,dce") : KILN_OK;
}
