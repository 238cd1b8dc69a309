/* Makes memory keep the host's layout under the target's rules, which align i128 and wide vectors
 * differently and may have narrower local pointers.
 *
 *   before:  getelementptr { i64, i128 }, ptr %p, i64 %i, i32 1
 *   after:   getelementptr i8, ptr %p, i64 (%i * 32 + 16)
 *
 * Types on which the two agree are left alone: the back ends promote typed arrays to registers. */
#include "jit/ir/ir.h"
#include "jit/target/gpu/passes.h"

#include <string.h>

typedef struct {
    LLVMContextRef context;
    LLVMBuilderRef builder;
    LLVMTargetDataRef host, target;
} layouts;

static bool is_struct(LLVMTypeRef type)
{
    return LLVMGetTypeKind(type) == LLVMStructTypeKind;
}

static uint64_t member_count(LLVMTypeRef type)
{
    if (LLVMGetTypeKind(type) == LLVMArrayTypeKind)
        return LLVMGetArrayLength2(type);
    return is_struct(type) ? LLVMCountStructElementTypes(type) : 0;
}

static LLVMTypeRef member_type(LLVMTypeRef type, uint64_t index)
{
    return is_struct(type) ? LLVMStructGetTypeAtIndex(type, index) : LLVMGetElementType(type);
}

static uint64_t member_offset(LLVMTargetDataRef layout, LLVMTypeRef type, uint64_t index)
{
    return is_struct(type) ? LLVMOffsetOfElement(layout, type, index)
                           : index * LLVMABISizeOfType(layout, LLVMGetElementType(type));
}

static bool differs(const layouts *l, LLVMTypeRef type)
{
    if (LLVMABISizeOfType(l->host, type) != LLVMABISizeOfType(l->target, type))
        return true;
    uint64_t kinds = is_struct(type) ? member_count(type) : MIN(member_count(type), 1);
    for (uint64_t i = 0; i < kinds; i++)
        if (member_offset(l->host, type, i) != member_offset(l->target, type, i) ||
            differs(l, member_type(type, i)))
            return true;
    return false;
}

static LLVMTypeRef bytes_type(const layouts *l, uint64_t count)
{
    return LLVMArrayType2(LLVMInt8TypeInContext(l->context), count);
}

static LLVMValueRef constant(const layouts *l, uint64_t value)
{
    return LLVMConstInt(LLVMInt64TypeInContext(l->context), value, false);
}

static LLVMValueRef step(const layouts *l, LLVMValueRef pointer, LLVMValueRef bytes)
{
    return LLVMBuildGEP2(l->builder, LLVMInt8TypeInContext(l->context), pointer, KILN_VALUES(bytes),
                         "");
}

static LLVMValueRef build_address(const layouts *l, LLVMValueRef gep, LLVMValueRef pointer)
{
    LLVMTypeRef type = LLVMArrayType2(LLVMGetGEPSourceElementType(gep), 0);
    for (int i = 1; i < LLVMGetNumOperands(gep); i++) {
        LLVMValueRef index = LLVMGetOperand(gep, i);
        if (is_struct(type)) {
            uint64_t field = LLVMConstIntGetZExtValue(index);
            pointer = step(l, pointer, constant(l, member_offset(l->host, type, field)));
            type = member_type(type, field);
        } else {
            LLVMTypeRef stride = bytes_type(l, member_offset(l->host, type, 1));
            pointer = LLVMBuildGEP2(l->builder, stride, pointer, KILN_VALUES(index), "");
            type = member_type(type, 0);
        }
    }
    return pointer;
}

static LLVMValueRef build_load(const layouts *l, LLVMTypeRef type, LLVMValueRef pointer)
{
    if (!member_count(type)) {
        LLVMValueRef value = LLVMBuildLoad2(l->builder, type, pointer, "");
        LLVMSetAlignment(value, 1);
        return value;
    }
    LLVMValueRef whole = LLVMGetPoison(type);
    for (uint64_t i = 0; i < member_count(type); i++) {
        LLVMValueRef from = step(l, pointer, constant(l, member_offset(l->host, type, i)));
        LLVMValueRef part = build_load(l, member_type(type, i), from);
        whole = LLVMBuildInsertValue(l->builder, whole, part, i, "");
    }
    return whole;
}

static void build_store(const layouts *l, LLVMValueRef value, LLVMValueRef pointer)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    if (!member_count(type))
        LLVMSetAlignment(LLVMBuildStore(l->builder, value, pointer), 1);
    for (uint64_t i = 0; i < member_count(type); i++) {
        LLVMValueRef to = step(l, pointer, constant(l, member_offset(l->host, type, i)));
        build_store(l, LLVMBuildExtractValue(l->builder, value, i, ""), to);
    }
}

static bool splits(const layouts *l, LLVMTypeRef type)
{
    return member_count(type) && differs(l, type);
}

static void pin_instruction(const layouts *l, LLVMValueRef it)
{
    LLVMPositionBuilderBefore(l->builder, it);
    if (LLVMIsAGetElementPtrInst(it) && differs(l, LLVMGetGEPSourceElementType(it))) {
        kiln_ir_replace(it, build_address(l, it, LLVMGetOperand(it, 0)));
    } else if (LLVMIsAAllocaInst(it) && differs(l, LLVMGetAllocatedType(it))) {
        LLVMTypeRef bytes = bytes_type(l, LLVMABISizeOfType(l->host, LLVMGetAllocatedType(it)));
        LLVMValueRef slot = LLVMBuildArrayAlloca(l->builder, bytes, LLVMGetOperand(it, 0), "");
        LLVMSetAlignment(slot, LLVMGetAlignment(it));
        kiln_ir_replace(it, slot);
    } else if (LLVMIsALoadInst(it) && splits(l, LLVMTypeOf(it))) {
        kiln_ir_replace(it, build_load(l, LLVMTypeOf(it), LLVMGetOperand(it, 0)));
    } else if (LLVMIsAStoreInst(it) && splits(l, LLVMTypeOf(LLVMGetOperand(it, 0)))) {
        build_store(l, LLVMGetOperand(it, 0), LLVMGetOperand(it, 1));
        LLVMInstructionEraseFromParent(it);
    }
}

/* The same value as a packed struct with its padding spelled out. */
static LLVMValueRef pin_constant(const layouts *l, LLVMValueRef value)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    if (!differs(l, type))
        return value;
    uint64_t bytes = LLVMABISizeOfType(l->host, type);
    if (LLVMIsUndef(value))
        return LLVMGetUndef(bytes_type(l, bytes));

    g_autoptr(GPtrArray) parts = g_ptr_array_new();
    uint64_t count = member_count(type);
    uint64_t end = 0;
    for (uint64_t i = 0; i < MAX(count, 1); i++) {
        LLVMValueRef part = count ? pin_constant(l, LLVMGetAggregateElement(value, i)) : value;
        uint64_t next = i + 1 < count ? member_offset(l->host, type, i + 1) : bytes;
        end += LLVMABISizeOfType(l->target, LLVMTypeOf(part));
        g_ptr_array_add(parts, part);
        if (next > end)
            g_ptr_array_add(parts, LLVMConstNull(bytes_type(l, next - end)));
        end = next;
    }
    return LLVMConstStructInContext(l->context, (LLVMValueRef *)parts->pdata, parts->len, true);
}

static void pin_global(const layouts *l, LLVMValueRef global)
{
    if (!LLVMGetAlignment(global))
        LLVMSetAlignment(global, LLVMPreferredAlignmentOfGlobal(l->host, global));
    LLVMValueRef value = LLVMGetInitializer(global);
    LLVMValueRef pinned = value ? pin_constant(l, value) : NULL;
    if (pinned == value)
        return;
    LLVMValueRef copy =
        LLVMAddGlobalInAddressSpace(LLVMGetGlobalParent(global), LLVMTypeOf(pinned), "",
                                    LLVMGetPointerAddressSpace(LLVMTypeOf(global)));
    LLVMSetInitializer(copy, pinned);
    LLVMSetGlobalConstant(copy, LLVMIsGlobalConstant(global));
    LLVMSetLinkage(copy, LLVMInternalLinkage);
    LLVMSetAlignment(copy, LLVMGetAlignment(global));
    LLVMReplaceAllUsesWith(global, copy);
    g_autofree char *name = g_strdup(kiln_ir_name(global));
    LLVMDeleteGlobal(global);
    LLVMSetValueName2(copy, name, strlen(name));
}

/* Constant expressions need no care: folding has already made their offsets bytes. */
void kiln_gpu_pin_layout(kiln_unit *unit)
{
    layouts l = {unit->context, unit->builder, LLVMGetModuleDataLayout(unit->module),
                 LLVMCreateTargetDataLayout(unit->machine)};
    KILN_EACH_FUNCTION (function, unit->module)
        KILN_EACH_INSTRUCTION_IN (instruction, function)
            pin_instruction(&l, instruction);
    /* Backwards, as replacements are appended. */
    KILN_EACH(LLVMValueRef, global, LLVMGetLastGlobal(unit->module), LLVMGetPreviousGlobal)
    pin_global(&l, global);
    LLVMDisposeTargetData(l.target);
}
