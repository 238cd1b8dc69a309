/* Makes a shift by the width or more push every bit out, as NVIDIA's processors do. C++ leaves that
 * undefined, but masks such as ~0u >> (32 - lane) rely on it.
 *
 *   before:  %mask = lshr i32 -1, %n      after:  %some = lshr i32 -1, %n
 *                                                 %mask = select (%n < 32), %some, 0 */
#include "jit/dialect/cuda/cuda.h"
#include "jit/ir/ir.h"

static void clamp(LLVMBuilderRef builder, LLVMValueRef shift)
{
    LLVMTypeRef type = LLVMTypeOf(shift);
    LLVMValueRef count = LLVMGetOperand(shift, 1);
    LLVMValueRef most = LLVMConstInt(type, LLVMGetIntTypeWidth(type) - 1, false);
    kiln_ir_build_before(builder, shift);
    LLVMValueRef fits = LLVMBuildICmp(builder, LLVMIntULE, count, most, "");
    if (LLVMIsAConstantInt(fits) && !LLVMIsNull(fits))
        return;
    if (kiln_ir_is(shift, LLVMAShr)) {
        LLVMSetOperand(shift, 1, LLVMBuildSelect(builder, fits, count, most, ""));
        return;
    }
    LLVMValueRef some = LLVMInstructionClone(shift);
    LLVMInsertIntoBuilder(builder, some);
    kiln_ir_replace(shift, LLVMBuildSelect(builder, fits, some, LLVMConstNull(type), ""));
}

void kiln_cuda_clamp_shifts(kiln_unit *unit)
{
    KILN_EACH_FUNCTION (function, unit->module)
        KILN_EACH_INSTRUCTION_IN (shift, function)
            if ((kiln_ir_is(shift, LLVMShl) || kiln_ir_is(shift, LLVMLShr) ||
                 kiln_ir_is(shift, LLVMAShr)) &&
                LLVMGetTypeKind(LLVMTypeOf(shift)) == LLVMIntegerTypeKind)
                clamp(unit->builder, shift);
}
