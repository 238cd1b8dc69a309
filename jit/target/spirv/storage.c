/* Turns private and local variables into flat arrays of scalars, of the size that the host gives.
 *
 *   before:  %a = alloca [2 x [3 x float]]      after:  %a = alloca [6 x float]
 *            %b = alloca {i8, i128}                     %b = alloca [4 x i64]
 *
 * Addresses must not depend on the types any more. */
#include "jit/target/spirv/passes.h"

#include <llvm-c/Target.h>

enum { WORD_BYTES = 8 };

static uint64_t bytes_of(const kiln_unit *unit, LLVMTypeRef type)
{
    return LLVMABISizeOfType(LLVMGetModuleDataLayout(unit->module), type);
}

static LLVMTypeRef flat_type(const kiln_unit *unit, LLVMTypeRef type, uint64_t count)
{
    uint64_t bytes = count * bytes_of(unit, type);
    while (LLVMGetTypeKind(type) == LLVMArrayTypeKind ||
           LLVMGetTypeKind(type) == LLVMVectorTypeKind)
        type = LLVMGetElementType(type);
    if (!kiln_spirv_is_plain(type)) {
        unsigned natural = LLVMABIAlignmentOfType(LLVMGetModuleDataLayout(unit->module), type);
        type = kiln_spirv_int(unit, 8 * MIN(natural, WORD_BYTES));
    }
    uint64_t each = bytes_of(unit, type);
    return LLVMArrayType2(type, MAX((bytes + each - 1) / each, 1));
}

static LLVMValueRef round_up(kiln_unit *unit, LLVMValueRef pointer, unsigned align)
{
    LLVMBuilderRef b = unit->builder;
    LLVMValueRef address = LLVMBuildPtrToInt(b, pointer, kiln_spirv_int(unit, 64), "");
    LLVMValueRef gap =
        LLVMBuildAnd(b, LLVMBuildNeg(b, address, ""), kiln_spirv_like(address, align - 1), "");
    return LLVMBuildInBoundsGEP2(b, kiln_spirv_int(unit, 8), pointer, &gap, 1, "");
}

/* SPIR-V wants a function's variables at its very start. */
static LLVMValueRef flatten_private(kiln_unit *unit, LLVMValueRef old)
{
    if (!LLVMIsAAllocaInst(old) || !LLVMIsAConstantInt(LLVMGetOperand(old, 0)))
        return NULL;
    uint64_t count = LLVMConstIntGetZExtValue(LLVMGetOperand(old, 0));
    LLVMValueRef function = LLVMGetBasicBlockParent(LLVMGetInstructionParent(old));
    LLVMPositionBuilderBefore(unit->builder, kiln_ir_first(function));
    LLVMTypeRef type = flat_type(unit, LLVMGetAllocatedType(old), count);
    unsigned align = LLVMGetAlignment(old), stated = MIN(align, KILN_SPIRV_MAX_ALIGN);
    uint64_t spare = (align - stated) / bytes_of(unit, LLVMGetElementType(type));
    type = LLVMArrayType2(LLVMGetElementType(type), LLVMGetArrayLength2(type) + spare);
    LLVMValueRef flat = LLVMBuildAlloca(unit->builder, type, "");
    LLVMSetAlignment(flat, MAX(stated, LLVMGetAlignment(flat)));
    if (!spare)
        return flat;
    LLVMPositionBuilderBefore(unit->builder, old);
    return round_up(unit, flat, align);
}

static void flatten_local(kiln_unit *unit, LLVMValueRef old)
{
    LLVMTypeRef type = flat_type(unit, LLVMGlobalGetValueType(old), 1);
    if (type == LLVMGlobalGetValueType(old))
        return;
    LLVMValueRef flat = LLVMAddGlobalInAddressSpace(unit->module, type, "", KILN_SPIRV_LOCAL);
    LLVMSetInitializer(flat, LLVMGetUndef(type));
    kiln_spirv_replace_global(unit, old, flat);
}

kiln_status kiln_spirv_flatten_storage(kiln_unit *unit)
{
    kiln_spirv_rewrite(unit, flatten_private);
    KILN_EACH_GLOBAL (global, unit->module)
        if (LLVMGetPointerAddressSpace(LLVMTypeOf(global)) == KILN_SPIRV_LOCAL)
            flatten_local(unit, global);
    return KILN_OK;
}
