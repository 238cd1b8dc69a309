/* Explicit conversions, convert_TYPE[_sat][_rte|_rtz|_rtp|_rtn], with no branches.
 *
 *   before:  call i8 @convert_uchar_sat(i32 %x)
 *   after:   trunc (smin (smax %x, 0), 255) to i8
 */
#include "jit/dialect/opencl/call.h"
#include "jit/ir/ir.h"

#include <llvm-c/Target.h>
#include <math.h>
#include <string.h>

typedef struct {
    LLVMBuilderRef builder;
    LLVMTypeRef to;
    unsigned to_bits;
    bool from_signed, to_signed, saturate;
    char rounding;
} conversion;

static uint64_t largest(LLVMTypeRef type, bool is_signed)
{
    return UINT64_MAX >> (64 - LLVMGetIntTypeWidth(type) + is_signed);
}

static LLVMValueRef apply(LLVMBuilderRef builder, const char *name, LLVMValueRef *args,
                          unsigned count)
{
    return kiln_ir_intrinsic(builder, name, KILN_TYPES(LLVMTypeOf(args[0])), args, count);
}

static LLVMValueRef integer_to_integer(const conversion *how, LLVMValueRef x)
{
    LLVMTypeRef from = LLVMTypeOf(x);
    uint64_t max = largest(how->to, how->to_signed);
    bool narrows = max < largest(from, how->from_signed);
    if (how->saturate && how->from_signed && (narrows || !how->to_signed))
        x = apply(how->builder, "llvm.smax",
                  KILN_VALUES(x, LLVMConstInt(from, how->to_signed ? ~max : 0, true)));
    if (how->saturate && narrows)
        x = apply(how->builder, how->from_signed ? "llvm.smin" : "llvm.umin",
                  KILN_VALUES(x, LLVMConstInt(from, max, false)));
    return LLVMBuildIntCast2(how->builder, x, how->to, how->from_signed, "");
}

/* The first power of two that the integer type cannot hold. */
static double limit_of(LLVMTypeRef type, bool is_signed)
{
    return 2 * (double)((largest(type, is_signed) >> 1) + 1);
}

static LLVMValueRef compare(LLVMBuilderRef builder, LLVMRealPredicate predicate, LLVMValueRef x,
                            double y)
{
    return LLVMBuildFCmp(builder, predicate, x, LLVMConstReal(LLVMTypeOf(x), y), "");
}

static LLVMValueRef real_to_integer(const conversion *how, LLVMValueRef x)
{
    LLVMBuilderRef builder = how->builder;
    if (how->rounding == 'e')
        x = apply(builder, "llvm.rint", &x, 1);
    else if (how->rounding == 'p' || how->rounding == 'n')
        x = apply(builder, how->rounding == 'p' ? "llvm.ceil" : "llvm.floor", &x, 1);
    LLVMValueRef result =
        LLVMBuildCast(builder, how->to_signed ? LLVMFPToSI : LLVMFPToUI, x, how->to, "");
    if (!how->saturate)
        return result;

    uint64_t max = largest(how->to, how->to_signed);
    double limit = limit_of(how->to, how->to_signed);
    result = LLVMBuildSelect(builder, compare(builder, LLVMRealOGE, x, limit),
                             LLVMConstInt(how->to, max, false), result, "");
    if (how->to_signed)
        result = LLVMBuildSelect(builder, compare(builder, LLVMRealOLE, x, -limit),
                                 LLVMConstInt(how->to, ~max, true), result, "");
    return LLVMBuildSelect(builder,
                           compare(builder, how->to_signed ? LLVMRealUNO : LLVMRealULE, x, 0),
                           LLVMConstNull(how->to), result, "");
}

/* Whether rounding x to the nearest real took it up or down. */
typedef struct {
    LLVMValueRef up, down;
} rounded;

static rounded compare_back(const conversion *how, LLVMValueRef x, LLVMValueRef nearest)
{
    LLVMBuilderRef builder = how->builder;
    LLVMTypeRef from = LLVMTypeOf(x);
    if (kiln_ir_is_real(from)) {
        LLVMValueRef back = LLVMBuildFPCast(builder, nearest, from, "");
        return (rounded){LLVMBuildFCmp(builder, LLVMRealOGT, back, x, ""),
                         LLVMBuildFCmp(builder, LLVMRealOLT, back, x, "")};
    }
    bool sign = how->from_signed;
    conversion inverse = {.builder = builder, .to = from, .to_signed = sign, .saturate = true};
    LLVMValueRef back = real_to_integer(&inverse, nearest);
    LLVMValueRef beyond = compare(builder, LLVMRealOGE, nearest, limit_of(from, sign));
    LLVMValueRef above = LLVMBuildICmp(builder, sign ? LLVMIntSGT : LLVMIntUGT, back, x, "");
    LLVMValueRef below = LLVMBuildICmp(builder, sign ? LLVMIntSLT : LLVMIntULT, back, x, "");
    LLVMValueRef overflowed = compare(builder, LLVMRealOEQ, nearest, -INFINITY); /* a half may */
    return (rounded){LLVMBuildOr(builder, beyond, above, ""),
                     LLVMBuildOr(builder, overflowed, below, "")};
}

/* Rounds to nearest; if that went the wrong way, the neighbour is one step away in its bits. */
static LLVMValueRef to_real(const conversion *how, LLVMValueRef x)
{
    LLVMBuilderRef builder = how->builder;
    LLVMValueRef nearest =
        kiln_ir_is_real(LLVMTypeOf(x))
            ? LLVMBuildFPCast(builder, x, how->to, "")
            : LLVMBuildCast(builder, how->from_signed ? LLVMSIToFP : LLVMUIToFP, x, how->to, "");
    if (!how->rounding || how->rounding == 'e')
        return nearest;

    rounded went = compare_back(how, x, nearest);
    LLVMTypeRef type = LLVMIntTypeInContext(LLVMGetTypeContext(how->to), how->to_bits);
    LLVMValueRef bits = LLVMBuildBitCast(builder, nearest, type, "");
    LLVMValueRef negative = kiln_cl_top_bit(builder, bits), wrong = went.up;
    if (how->rounding == 'p')
        wrong = went.down;
    else if (how->rounding == 'z')
        wrong = LLVMBuildSelect(builder, negative, went.down, went.up, "");
    LLVMValueRef outwards = LLVMBuildSelect(builder, negative, went.up, went.down, "");
    LLVMValueRef step = LLVMBuildSelect(builder, outwards, LLVMConstInt(type, 1, false),
                                        LLVMConstAllOnes(type), "");
    LLVMValueRef neighbour =
        LLVMBuildBitCast(builder, LLVMBuildAdd(builder, bits, step, ""), how->to, "");
    return LLVMBuildSelect(builder, wrong, neighbour, nearest, "");
}

static LLVMValueRef convert(const conversion *how, LLVMValueRef x)
{
    if (kiln_ir_is_real(how->to))
        return to_real(how, x);
    return kiln_ir_is_real(LLVMTypeOf(x)) ? real_to_integer(how, x) : integer_to_integer(how, x);
}

LLVMValueRef kiln_cl_build_conversion(const kiln_cl_call *call)
{
    const char *name = call->signature.name;
    conversion how = {
        .builder = call->builder,
        .to = kiln_ir_element(call->result),
        .to_bits = LLVMSizeOfTypeInBits(LLVMGetModuleDataLayout(call->library),
                                        kiln_ir_element(call->result)),
        .from_signed = kiln_cl_is_signed(call->signature.letters[0]),
        .to_signed = !g_str_has_prefix(name, "convert_u"),
        .saturate = strstr(name, "_sat"),
        .rounding = kiln_cl_rounding(name),
    };
    LLVMValueRef result = LLVMGetPoison(call->result);
    for (unsigned lane = 0; lane < kiln_ir_lanes(call->result); lane++) {
        LLVMValueRef x = kiln_ir_lane(call->builder, call->args[0], lane);
        result = kiln_ir_set_lane(call->builder, result, lane, convert(&how, x));
    }
    return result;
}
