/* Keeps integer division from trapping, as OpenCL C asks: dividing by zero, or the lowest value by
 * -1, gives some value there, but is undefined in LLVM.
 *
 *   before:  %q = udiv i32 %x, %n      after:  %safe = select (%n == 0), 1, %n
 *                                              %q = udiv i32 %x, %safe
 *
 * The test looks at the divisor alone, so one that all work-items share stays uniform. */
#include "jit/dialect/dialect.h"
#include "jit/ir/ir.h"

static void guard(LLVMBuilderRef builder, LLVMValueRef division, bool is_signed)
{
    kiln_ir_build_before(builder, division);
    LLVMValueRef divisor = LLVMGetOperand(division, 1);
    LLVMValueRef minus_one = LLVMConstAllOnes(LLVMTypeOf(divisor)), one = LLVMConstNeg(minus_one);
    LLVMValueRef unsafe =
        is_signed
            ? LLVMBuildICmp(builder, LLVMIntULE, LLVMBuildAdd(builder, divisor, one, ""), one, "")
            : LLVMBuildIsNull(builder, divisor, "");
    if (LLVMIsNull(unsafe))
        return;
    LLVMSetOperand(division, 1, LLVMBuildSelect(builder, unsafe, one, divisor, ""));
    if (!kiln_ir_is(division, LLVMSDiv))
        return;

    LLVMValueRef quotient = LLVMInstructionClone(division);
    LLVMInsertIntoBuilder(builder, quotient);
    LLVMValueRef negates = LLVMBuildICmp(builder, LLVMIntEQ, divisor, minus_one, "");
    kiln_ir_replace(division, LLVMBuildSelect(builder, negates, LLVMBuildNeg(builder, quotient, ""),
                                              quotient, ""));
}

void kiln_dialect_guard_divisions(kiln_unit *unit)
{
    KILN_EACH_FUNCTION (function, unit->module)
        KILN_EACH_INSTRUCTION_IN (instruction, function) {
            LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
            bool is_signed = opcode == LLVMSDiv || opcode == LLVMSRem;
            if (is_signed || opcode == LLVMUDiv || opcode == LLVMURem)
                guard(unit->builder, instruction, is_signed);
        }
}
