/* Decides, once, which multiplies and adds are fused. Left to the back end, the choice would depend
 * on what else was folded, and variants of a kernel would give different bits.
 *
 *   before:  %r = call float @llvm.fmuladd(%a, %b, %c)    after:  call float @llvm.fma(%a, %b, %c)
 *            %p = fmul contract float %a, %b                      or a plain fmul and fadd
 *            %r = fadd contract float %p, %c
 *
 * Operations that may be reassociated keep their flags: the source has given up exact results. */
#include "jit/ir/ir.h"
#include "jit/ir/shim.h"
#include "jit/passes/passes.h"

static bool may_only_contract(LLVMValueRef value)
{
    return LLVMIsAInstruction(value) && LLVMCanValueUseFastMathFlags(value) &&
           (LLVMGetFastMathFlags(value) & (LLVMFastMathAllowContract | LLVMFastMathAllowReassoc)) ==
               LLVMFastMathAllowContract;
}

static LLVMValueRef with_flags(LLVMValueRef value, LLVMValueRef like)
{
    if (LLVMIsAInstruction(value))
        LLVMSetFastMathFlags(value, LLVMGetFastMathFlags(like));
    return value;
}

static LLVMValueRef build_fma(LLVMBuilderRef builder, LLVMValueRef a, LLVMValueRef b,
                              LLVMValueRef c)
{
    return kiln_ir_intrinsic(builder, "llvm.fma", KILN_TYPES(LLVMTypeOf(a)), KILN_VALUES(a, b, c));
}

static void settle_fmuladd(LLVMBuilderRef builder, LLVMValueRef call, bool fuse)
{
    LLVMValueRef a = LLVMGetOperand(call, 0), b = LLVMGetOperand(call, 1);
    LLVMValueRef c = LLVMGetOperand(call, 2);
    kiln_ir_build_before(builder, call);
    LLVMValueRef result =
        fuse ? build_fma(builder, a, b, c)
             : LLVMBuildFAdd(builder, with_flags(LLVMBuildFMul(builder, a, b, ""), call), c, "");
    kiln_ir_replace(call, with_flags(result, call));
}

static void fuse_sum(LLVMBuilderRef builder, LLVMValueRef sum)
{
    for (unsigned side = 0; side < 2; side++) {
        LLVMValueRef product = LLVMGetOperand(sum, side), other = LLVMGetOperand(sum, !side);
        if (!kiln_ir_is(product, LLVMFMul) || !may_only_contract(product))
            continue;
        LLVMValueRef factor = LLVMGetOperand(product, 0);
        kiln_ir_build_before(builder, sum);
        if (kiln_ir_is(sum, LLVMFSub) && side == 0)
            other = LLVMBuildFNeg(builder, other, "");
        else if (kiln_ir_is(sum, LLVMFSub))
            factor = LLVMBuildFNeg(builder, factor, "");
        kiln_ir_replace(
            sum, with_flags(build_fma(builder, factor, LLVMGetOperand(product, 1), other), sum));
        return;
    }
}

void kiln_pass_settle_contraction(kiln_unit *unit, bool fuse)
{
    KILN_EACH_FUNCTION (function, unit->module) {
        KILN_EACH_INSTRUCTION_IN (instruction, function) {
            bool sum = kiln_ir_is(instruction, LLVMFAdd) || kiln_ir_is(instruction, LLVMFSub);
            if (kiln_ir_calls_intrinsic(instruction, "llvm.fmuladd"))
                settle_fmuladd(unit->builder, instruction, fuse);
            else if (fuse && sum && may_only_contract(instruction))
                fuse_sum(unit->builder, instruction);
        }
        KILN_EACH_INSTRUCTION_IN (instruction, function)
            if (may_only_contract(instruction))
                kiln_ir_forbid_contraction(instruction);
    }
}
