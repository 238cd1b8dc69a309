/* Multiplies out the small constant powers that people write as pow(x, 2). LLVM would, but it does
 * not know kiln.math.pow. Special values come out as pow's do, and the error stays within its
 * 16 ULP, since each factor adds at most one.
 *
 *   before:  call float @kiln.math.powf(float %x, float 3.0)     after:  %x * %x * %x
 *
 * Runs before specialising, so that every variant makes the same choice. */
#include "jit/ir/builtins.h"
#include "jit/ir/ir.h"
#include "jit/passes/passes.h"

#include <float.h>
#include <math.h>

enum { LOWEST_POWER = -12, HIGHEST_POWER = 16 };

/* pow differs from sqrt at -0 and at minus infinity. */
static LLVMValueRef build_root(LLVMBuilderRef builder, LLVMValueRef x)
{
    LLVMTypeRef type = LLVMTypeOf(x);
    LLVMValueRef lowest =
        LLVMBuildFCmp(builder, LLVMRealOEQ, x, LLVMConstReal(type, -INFINITY), "");
    LLVMValueRef root = kiln_ir_intrinsic(builder, "llvm.sqrt", &type, 1, &x, 1);
    root = LLVMBuildSelect(builder, lowest, x, root, "");
    return kiln_ir_intrinsic(builder, "llvm.fabs", &type, 1, &root, 1);
}

static LLVMValueRef multiply_out(LLVMBuilderRef builder, LLVMValueRef x, int count)
{
    if (count == 1)
        return x;
    LLVMValueRef root = multiply_out(builder, x, count / 2);
    LLVMValueRef square = LLVMBuildFMul(builder, root, root, "");
    return count % 2 ? LLVMBuildFMul(builder, square, x, "") : square;
}

/* A subnormal result is the reciprocal of a power that overflows, so a large x is scaled down. */
static LLVMValueRef divide_out(LLVMBuilderRef builder, LLVMValueRef x, int count)
{
    LLVMTypeRef type = LLVMTypeOf(x);
    LLVMValueRef one = LLVMConstReal(type, 1);
    if (count == 1)
        return LLVMBuildFDiv(builder, one, x, "");
    int shift = DBL_MANT_DIG / count + 1;
    LLVMValueRef size = kiln_ir_intrinsic(builder, "llvm.fabs", &type, 1, &x, 1);
    LLVMValueRef large = LLVMBuildFCmp(builder, LLVMRealOGT, size, one, "");
    LLVMValueRef scale =
        LLVMBuildSelect(builder, large, LLVMConstReal(type, ldexp(1, -shift)), one, "");
    LLVMValueRef dividend =
        LLVMBuildSelect(builder, large, LLVMConstReal(type, ldexp(1, -shift * count)), one, "");
    LLVMValueRef power = multiply_out(builder, LLVMBuildFMul(builder, x, scale, ""), count);
    return LLVMBuildFDiv(builder, dividend, power, "");
}

static LLVMValueRef build_power(LLVMBuilderRef builder, LLVMValueRef x, double exponent)
{
    if (exponent == 0.5)
        return build_root(builder, x);
    if (exponent == 0)
        return LLVMConstReal(LLVMTypeOf(x), 1);
    if (exponent != floor(exponent) || exponent < LOWEST_POWER || exponent > HIGHEST_POWER)
        return NULL;
    return exponent > 0 ? multiply_out(builder, x, (int)exponent)
                        : divide_out(builder, x, (int)-exponent);
}

static void expand(LLVMBuilderRef builder, LLVMValueRef call)
{
    const char *name = kiln_math_called(call);
    if (!name || !KILN_IS_ONE_OF(name, "pow", "powf") ||
        !LLVMIsAConstantFP(LLVMGetOperand(call, 1)))
        return;
    LLVMBool inexact;
    double exponent = LLVMConstRealGetDouble(LLVMGetOperand(call, 1), &inexact);
    kiln_ir_build_before(builder, call);
    LLVMValueRef power = build_power(builder, LLVMGetOperand(call, 0), exponent);
    if (power)
        kiln_ir_replace(call, power);
}

void kiln_pass_expand_powers(kiln_unit *unit)
{
    KILN_EACH_FUNCTION (function, unit->module)
        KILN_EACH_INSTRUCTION_IN (instruction, function)
            expand(unit->builder, instruction);
}
