/* Multiplies out the small constant powers that people write as pow(x, 2). LLVM would, but it does
 * not know kiln.math.pow. Special values come out as pow's do, and the error is at most 3 ULP.
 *
 *   before:  call float @kiln.math.powf(float %x, float 3.0)     after:  %x * %x * %x
 *
 * Runs before specialising, so that every variant makes the same choice. */
#include "jit/ir/builtins.h"
#include "jit/ir/ir.h"
#include "jit/passes/passes.h"

#include <math.h>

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

static LLVMValueRef build_power(LLVMBuilderRef builder, LLVMValueRef x, double exponent)
{
    if (exponent == -1)
        return LLVMBuildFDiv(builder, LLVMConstReal(LLVMTypeOf(x), 1), x, "");
    if (exponent == 0.5)
        return build_root(builder, x);
    if (exponent == 1)
        return x;
    if (exponent != 2 && exponent != 3 && exponent != 4)
        return NULL;
    LLVMValueRef square = LLVMBuildFMul(builder, x, x, "");
    return exponent == 2 ? square : LLVMBuildFMul(builder, square, exponent == 3 ? x : square, "");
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
