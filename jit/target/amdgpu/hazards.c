/* Steers LLVM 22's back end round three of its miscompilations.
 *
 * machine-sink moves a load past a fence, and so past a barrier (LLVM's issue 181708). A module
 * with a fence goes without that pass.
 *
 * Instruction selection takes +0 - x for -x, which differs where x is +0. A select mends that.
 *
 * structurizecfg hoists a phi's value out of a block if it costs nothing, and may then leave it
 * undefined on some paths (LLVM's pull request 183792). It spares a value that needs another of the
 * same block, so each goes through two copies, which last until instruction selection drops them:
 *
 *   before:  %x = phi [%v, %else], ...      after:  %copy = expect(expect(%v, 0), 0)
 *                                                   %x = phi [%copy, %else], ... */
#include "jit/target/amdgpu/hazards.h"

#include "jit/ir/ir.h"

#include <llvm-c/Target.h>

static LLVMValueRef copy_twice(kiln_unit *unit, LLVMValueRef value)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    LLVMTypeRef bits = LLVMIntTypeInContext(
        unit->context, LLVMSizeOfTypeInBits(LLVMGetModuleDataLayout(unit->module), type));
    bool is_pointer = LLVMGetTypeKind(type) == LLVMPointerTypeKind;
    value = LLVMBuildCast(unit->builder, is_pointer ? LLVMPtrToInt : LLVMBitCast, value, bits, "");
    for (int i = 0; i < 2; i++)
        value = kiln_ir_intrinsic(unit->builder, "llvm.expect", &bits, 1,
                                  KILN_VALUES(value, LLVMConstNull(bits)));
    return LLVMBuildCast(unit->builder, is_pointer ? LLVMIntToPtr : LLVMBitCast, value, type, "");
}

static bool fits_an_integer(LLVMTypeRef type)
{
    LLVMTypeKind kind = LLVMGetTypeKind(type);
    if (kind == LLVMVectorTypeKind)
        return LLVMGetTypeKind(LLVMGetElementType(type)) != LLVMPointerTypeKind;
    return kind != LLVMStructTypeKind && kind != LLVMArrayTypeKind;
}

static void pin_values(kiln_unit *unit, LLVMValueRef phi)
{
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
        LLVMValueRef value = LLVMGetIncomingValue(phi, i);
        LLVMValueRef branch = LLVMGetBasicBlockTerminator(LLVMGetIncomingBlock(phi, i));
        if (!LLVMIsAInstruction(value) || LLVMGetNumSuccessors(branch) != 1)
            continue;
        LLVMPositionBuilderBefore(unit->builder, branch);
        LLVMSetOperand(phi, i, copy_twice(unit, value));
    }
}

static void keep_sign_of_zero(kiln_unit *unit, LLVMValueRef difference)
{
    LLVMBuilderRef b = unit->builder;
    LLVMValueRef from = LLVMGetOperand(difference, 0), x = LLVMGetOperand(difference, 1);
    if (!LLVMIsConstant(from) || LLVMGetFastMathFlags(difference) & LLVMFastMathNoSignedZeros)
        return;
    LLVMTypeRef type = LLVMTypeOf(from);
    LLVMTypeRef bits = LLVMIntTypeInContext(
        unit->context,
        LLVMSizeOfTypeInBits(LLVMGetModuleDataLayout(unit->module), kiln_ir_element(type)));
    if (type != kiln_ir_element(type))
        bits = LLVMVectorType(bits, LLVMGetVectorSize(type));
    kiln_ir_build_before(b, difference);
    LLVMValueRef from_zero = LLVMBuildIsNull(b, LLVMBuildBitCast(b, from, bits, ""), "");
    if (LLVMIsNull(from_zero))
        return;
    LLVMValueRef zero = LLVMConstNull(type);
    LLVMValueRef both = LLVMBuildAnd(b, LLVMBuildFCmp(b, LLVMRealOEQ, x, zero, ""), from_zero, "");
    kiln_ir_replace(difference, LLVMBuildSelect(b, both, zero, LLVMBuildFSub(b, from, x, ""), ""));
}

void kiln_amdgpu_avoid_hazards(kiln_unit *unit)
{
    KILN_EACH_FUNCTION (function, unit->module)
        KILN_EACH_INSTRUCTION_IN (instruction, function) {
            if (LLVMIsAFenceInst(instruction))
                unit->unsafe_pass = "machine-sink";
            else if (kiln_ir_is(instruction, LLVMFSub))
                keep_sign_of_zero(unit, instruction);
            else if (LLVMIsAPHINode(instruction) && fits_an_integer(LLVMTypeOf(instruction)))
                pin_values(unit, instruction);
        }
}
