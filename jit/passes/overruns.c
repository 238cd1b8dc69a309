/* SROA deletes an access that it can see lies outside its variable. The checking device must get to
 * see those, so their addresses are hidden, in a way that later passes undo.
 *
 *   before:  store i32 0, ptr %array.plus.16      after:  %p = freeze ptr %array.plus.16
 *                                                         store i32 0, ptr %p */
#include "jit/ir/ir.h"
#include "jit/passes/passes.h"

#include <llvm-c/Target.h>

/* False unless every index is constant. */
static bool add_offset(LLVMTargetDataRef layout, LLVMValueRef gep, uint64_t *offset)
{
    LLVMTypeRef type = LLVMGetGEPSourceElementType(gep);
    for (int i = 1; i < LLVMGetNumOperands(gep); i++) {
        LLVMValueRef index = LLVMIsAConstantInt(LLVMGetOperand(gep, i));
        if (!index || LLVMGetIntTypeWidth(LLVMTypeOf(index)) > 64)
            return false;
        uint64_t number = LLVMConstIntGetSExtValue(index);
        if (i > 1 && LLVMGetTypeKind(type) == LLVMStructTypeKind) {
            *offset += LLVMOffsetOfElement(layout, type, number);
            type = LLVMStructGetTypeAtIndex(type, number);
        } else {
            type = i > 1 ? LLVMGetElementType(type) : type;
            if (LLVMGetTypeKind(type) == LLVMScalableVectorTypeKind)
                return false;
            *offset += number * LLVMABISizeOfType(layout, type);
        }
    }
    return true;
}

static void hide(const kiln_unit *unit, LLVMValueRef pointer, uint64_t offset, uint64_t bytes)
{
    KILN_EACH_USE (use, pointer) {
        LLVMValueRef user = LLVMGetUser(use);
        uint64_t further = offset;
        if (LLVMIsAGetElementPtrInst(user) &&
            add_offset(LLVMGetModuleDataLayout(unit->module), user, &further)) {
            hide(unit, user, further, bytes);
        } else if (offset >= bytes && (LLVMIsALoadInst(user) || LLVMIsAStoreInst(user))) {
            unsigned address = LLVMIsAStoreInst(user) != NULL;
            kiln_ir_build_before(unit->builder, user);
            if (LLVMGetOperandUse(user, address) == use)
                LLVMSetOperand(user, address, LLVMBuildFreeze(unit->builder, pointer, ""));
        }
    }
}

void kiln_pass_keep_overruns(kiln_unit *unit)
{
    LLVMTargetDataRef layout = LLVMGetModuleDataLayout(unit->module);
    KILN_EACH_FUNCTION (function, unit->module) {
        if (LLVMIsDeclaration(function))
            continue;
        KILN_EACH_INSTRUCTION (slot, LLVMGetEntryBasicBlock(function))
            if (LLVMIsAAllocaInst(slot) && kiln_ir_is_fixed_alloca(slot) &&
                LLVMGetTypeKind(LLVMGetAllocatedType(slot)) == LLVMArrayTypeKind)
                hide(unit, slot, 0,
                     LLVMABISizeOfType(layout, LLVMGetAllocatedType(slot)) *
                         LLVMConstIntGetZExtValue(LLVMGetOperand(slot, 0)));
    }
}
