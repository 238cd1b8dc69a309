/* Takes struct and array values apart. The back end lays them out by its own rules, and loses
 * track of their types in phis.
 *
 *   before:  %s = load {i8, i128}, ptr %p      after:  %a = load i8, ptr %p
 *            %b = extractvalue %s, 1                   %b = load i128, ptr (%p + 16)
 *
 * Each rule opens one level and joins the members again with insertvalue, which instsimplify then
 * cancels against the extractvalues. */
#include "jit/target/spirv/passes.h"

#include <llvm-c/Target.h>

static bool is_aggregate(LLVMValueRef value)
{
    return kiln_spirv_has_kind(value, LLVMStructTypeKind) ||
           kiln_spirv_has_kind(value, LLVMArrayTypeKind);
}

static unsigned member_count(LLVMTypeRef type)
{
    return LLVMGetTypeKind(type) == LLVMStructTypeKind ? LLVMCountStructElementTypes(type)
                                                       : LLVMGetArrayLength2(type);
}

static LLVMTypeRef member_type(LLVMTypeRef type, unsigned i)
{
    return LLVMGetTypeKind(type) == LLVMStructTypeKind ? LLVMStructGetTypeAtIndex(type, i)
                                                       : LLVMGetElementType(type);
}

static uint64_t member_offset(const kiln_unit *unit, LLVMTypeRef type, unsigned i)
{
    LLVMTargetDataRef layout = LLVMGetModuleDataLayout(unit->module);
    return LLVMGetTypeKind(type) == LLVMStructTypeKind
               ? LLVMOffsetOfElement(layout, type, i)
               : i * LLVMABISizeOfType(layout, LLVMGetElementType(type));
}

static LLVMValueRef member(kiln_unit *unit, LLVMValueRef aggregate, unsigned i)
{
    return LLVMBuildExtractValue(unit->builder, aggregate, i, "");
}

static LLVMValueRef member_of_phi(kiln_unit *unit, LLVMValueRef phi, unsigned i)
{
    LLVMPositionBuilderBefore(unit->builder, phi);
    LLVMValueRef part = LLVMBuildPhi(unit->builder, member_type(LLVMTypeOf(phi), i), "");
    for (unsigned edge = 0; edge < LLVMCountIncoming(phi); edge++) {
        LLVMBasicBlockRef from = LLVMGetIncomingBlock(phi, edge);
        LLVMPositionBuilderBefore(unit->builder, LLVMGetBasicBlockTerminator(from));
        LLVMValueRef value = member(unit, LLVMGetIncomingValue(phi, edge), i);
        LLVMAddIncoming(part, &value, &from, 1);
    }
    kiln_spirv_position_after_phis(unit, phi);
    return part;
}

static LLVMValueRef member_of_result(kiln_unit *unit, LLVMValueRef instruction, unsigned i)
{
    LLVMTypeRef type = LLVMTypeOf(instruction);
    switch (LLVMGetInstructionOpcode(instruction)) {
    case LLVMLoad:
        return kiln_spirv_load_part(unit, instruction, member_offset(unit, type, i),
                                    member_type(type, i));
    case LLVMSelect: {
        LLVMValueRef then = member(unit, LLVMGetOperand(instruction, 1), i);
        LLVMValueRef otherwise = member(unit, LLVMGetOperand(instruction, 2), i);
        return LLVMBuildSelect(unit->builder, LLVMGetOperand(instruction, 0), then, otherwise, "");
    }
    default:
        return member_of_phi(unit, instruction, i);
    }
}

static LLVMValueRef split_result(kiln_unit *unit, LLVMValueRef instruction)
{
    unsigned count = member_count(LLVMTypeOf(instruction));
    g_autofree LLVMValueRef *members = g_new(LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++)
        members[i] = member_of_result(unit, instruction, i);
    LLVMValueRef whole = LLVMGetPoison(LLVMTypeOf(instruction));
    for (unsigned i = 0; i < count; i++)
        whole = LLVMBuildInsertValue(unit->builder, whole, members[i], i, "");
    return whole;
}

static LLVMValueRef split_store(kiln_unit *unit, LLVMValueRef store)
{
    LLVMValueRef value = LLVMGetOperand(store, 0);
    for (unsigned i = 0; i < member_count(LLVMTypeOf(value)); i++)
        kiln_spirv_store_part(unit, store, member_offset(unit, LLVMTypeOf(value), i),
                              member(unit, value, i));
    return store;
}

static LLVMValueRef insert_at(kiln_unit *unit, LLVMValueRef into, LLVMValueRef value,
                              const unsigned *path, unsigned depth)
{
    if (depth > 1)
        value = insert_at(unit, member(unit, into, *path), value, path + 1, depth - 1);
    return LLVMBuildInsertValue(unit->builder, into, value, *path, "");
}

/* instsimplify matches an extraction with an insertion only if their paths are equally long. */
static LLVMValueRef split_path(kiln_unit *unit, LLVMValueRef access)
{
    const unsigned *path = LLVMGetIndices(access);
    unsigned depth = LLVMGetNumIndices(access);
    LLVMValueRef value = LLVMGetOperand(access, 0);
    if (LLVMIsAInsertValueInst(access))
        return insert_at(unit, value, LLVMGetOperand(access, 1), path, depth);
    for (unsigned i = 0; i < depth; i++)
        value = member(unit, value, path[i]);
    return value;
}

/* Nor does it look past the insertions of other members, to the constant that they start from. */
static LLVMValueRef skip_insertion(kiln_unit *unit, LLVMValueRef extraction)
{
    LLVMValueRef insertion = LLVMIsAInsertValueInst(LLVMGetOperand(extraction, 0));
    unsigned index = *LLVMGetIndices(extraction);
    if (!insertion || *LLVMGetIndices(insertion) == index)
        return NULL;
    return member(unit, LLVMGetOperand(insertion, 0), index);
}

static LLVMValueRef split(kiln_unit *unit, LLVMValueRef instruction)
{
    switch (LLVMGetInstructionOpcode(instruction)) {
    case LLVMLoad:
    case LLVMSelect:
    case LLVMPHI:
        return is_aggregate(instruction) ? split_result(unit, instruction) : NULL;
    case LLVMStore:
        return is_aggregate(LLVMGetOperand(instruction, 0)) ? split_store(unit, instruction) : NULL;
    case LLVMExtractValue:
        return LLVMGetNumIndices(instruction) > 1 ? split_path(unit, instruction)
                                                  : skip_insertion(unit, instruction);
    case LLVMInsertValue:
        return LLVMGetNumIndices(instruction) > 1 ? split_path(unit, instruction) : NULL;
    default:
        return NULL;
    }
}

kiln_status kiln_spirv_split_aggregates(kiln_unit *unit)
{
    while (kiln_spirv_rewrite(unit, split))
        KILN_TRY(kiln_unit_run(unit, "instsimplify,dce"));
    return KILN_OK;
}
