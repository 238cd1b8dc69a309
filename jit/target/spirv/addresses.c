/* Makes addresses independent of the data layout, and keeps pointers out of memory.
 *
 *   before:  %f = getelementptr {i8, float}, %p, i32 %i, i32 1
 *            %q = load ptr, ptr %r
 *   after:   %f = getelementptr float, (getelementptr float, %p, i64 2 * %i), i64 1
 *            %q = inttoptr (load i64, ptr %r)
 *
 * SPIR-V aligns some types otherwise than the host. Its pointers are also typed, and the back end,
 * which must guess those types, guesses wrongly about pointers to pointers. */
#include "jit/ir/shim.h"
#include "jit/target/spirv/passes.h"

#include <llvm-c/Target.h>

static LLVMTypeRef innermost(LLVMTypeRef type)
{
    while (LLVMGetTypeKind(type) == LLVMArrayTypeKind ||
           LLVMGetTypeKind(type) == LLVMVectorTypeKind)
        type = LLVMGetElementType(type);
    return type;
}

/* Steps over whole elements where it can, since drivers look for strides in that form. */
static LLVMValueRef advance(kiln_unit *unit, LLVMValueRef gep, LLVMValueRef pointer,
                            LLVMTypeRef reached, uint64_t stride, LLVMValueRef index)
{
    LLVMBuilderRef b = unit->builder;
    LLVMTypeRef element = innermost(reached);
    if (!kiln_spirv_is_plain(element) || stride % (kiln_spirv_bits(unit, element) / 8))
        element = kiln_spirv_int(unit, 8);
    index = LLVMBuildIntCast2(b, index, kiln_spirv_int(unit, 64), true, "");
    uint64_t factor = stride / (kiln_spirv_bits(unit, element) / 8);
    if (factor != 1)
        index = (LLVMIsInBounds(gep) ? LLVMBuildNSWMul : LLVMBuildMul)(
            b, index, kiln_spirv_like(index, (int64_t)factor), "");
    if (LLVMIsNull(index))
        return pointer;
    return (LLVMIsInBounds(gep) ? LLVMBuildInBoundsGEP2 : LLVMBuildGEP2)(b, element, pointer,
                                                                         &index, 1, "");
}

static LLVMValueRef split_indices(kiln_unit *unit, LLVMValueRef gep)
{
    LLVMTargetDataRef layout = LLVMGetModuleDataLayout(unit->module);
    LLVMValueRef pointer = LLVMGetOperand(gep, 0);
    LLVMTypeRef type = LLVMGetGEPSourceElementType(gep);
    for (int i = 1; i < LLVMGetNumOperands(gep); i++) {
        LLVMValueRef index = LLVMGetOperand(gep, i);
        if (i > 1 && LLVMGetTypeKind(type) == LLVMStructTypeKind) {
            unsigned field = LLVMConstIntGetZExtValue(index);
            uint64_t offset = LLVMOffsetOfElement(layout, type, field);
            type = LLVMStructGetTypeAtIndex(type, field);
            pointer = advance(unit, gep, pointer, type, offset, kiln_spirv_const(unit, 64, 1));
        } else {
            type = i > 1 ? LLVMGetElementType(type) : type;
            pointer = advance(unit, gep, pointer, type, LLVMABISizeOfType(layout, type), index);
        }
    }
    return pointer;
}

static LLVMValueRef as_integer(kiln_unit *unit, LLVMValueRef pointer)
{
    return LLVMBuildPtrToInt(unit->builder, pointer, kiln_spirv_int(unit, 64), "");
}

static bool moves_pointer(LLVMValueRef access, LLVMValueRef value)
{
    return kiln_spirv_has_kind(value, LLVMPointerTypeKind) &&
           LLVMGetOrdering(access) == LLVMAtomicOrderingNotAtomic;
}

static LLVMValueRef mask_pointer(kiln_unit *unit, LLVMValueRef call)
{
    LLVMBuilderRef b = unit->builder;
    LLVMValueRef pointer = LLVMGetOperand(call, 0);
    LLVMValueRef address = as_integer(unit, pointer);
    LLVMValueRef change =
        LLVMBuildSub(b, LLVMBuildAnd(b, address, LLVMGetOperand(call, 1), ""), address, "");
    return LLVMBuildGEP2(b, kiln_spirv_int(unit, 8), pointer, &change, 1, "");
}

static LLVMValueRef simplify(kiln_unit *unit, LLVMValueRef instruction)
{
    LLVMBuilderRef b = unit->builder;
    LLVMTypeRef type = LLVMTypeOf(instruction);
    LLVMTypeRef word = kiln_spirv_int(unit, 64);
    LLVMValueRef first = LLVMGetNumOperands(instruction) ? LLVMGetOperand(instruction, 0) : NULL;
    switch (LLVMGetInstructionOpcode(instruction)) {
    case LLVMGetElementPtr:
        return split_indices(unit, instruction);
    case LLVMLoad:
        if (!moves_pointer(instruction, instruction))
            return NULL;
        return LLVMBuildIntToPtr(b, kiln_spirv_load_part(unit, instruction, 0, word), type, "");
    case LLVMStore:
        if (!moves_pointer(instruction, first))
            return NULL;
        return kiln_spirv_store_part(unit, instruction, 0, as_integer(unit, first));
    case LLVMPtrToInt:
    case LLVMPtrToAddr:
        return LLVMBuildIntCast2(b, as_integer(unit, first), type, false, "");
    case LLVMIntToPtr:
        return LLVMBuildIntToPtr(b, LLVMBuildIntCast2(b, first, word, false, ""), type, "");
    default:
        return kiln_ir_calls_intrinsic(instruction, "llvm.ptrmask")
                   ? mask_pointer(unit, instruction)
                   : NULL;
    }
}

kiln_status kiln_spirv_simplify_addresses(kiln_unit *unit)
{
    kiln_ir_unfold_constants(unit->module);
    kiln_spirv_rewrite(unit, simplify);
    return KILN_OK;
}
