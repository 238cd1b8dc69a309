#include "jit/target/spirv/build.h"

#include <llvm-c/Target.h>
#include <string.h>

bool kiln_spirv_rewrite(kiln_unit *unit, kiln_spirv_rule *rule)
{
    g_autoptr(GPtrArray) instructions = g_ptr_array_new();
    KILN_EACH_FUNCTION (function, unit->module)
        KILN_EACH_INSTRUCTION_IN (instruction, function)
            g_ptr_array_add(instructions, instruction);

    bool changed = false;
    for (unsigned i = 0; i < instructions->len; i++) {
        LLVMValueRef instruction = instructions->pdata[i];
        LLVMPositionBuilderBefore(unit->builder, instruction);
        LLVMValueRef replacement = rule(unit, instruction);
        if (!replacement)
            continue;
        if (LLVMGetFirstUse(instruction))
            LLVMReplaceAllUsesWith(instruction, replacement);
        LLVMInstructionEraseFromParent(instruction);
        changed = true;
    }
    return changed;
}

/* The back end goes by the name alone, so the signature only has to tell overloads apart. */
static void mangle(GString *name, LLVMTypeRef type)
{
    switch (LLVMGetTypeKind(type)) {
    case LLVMPointerTypeKind:
        g_string_append_printf(name, "PU3AS%u", LLVMGetPointerAddressSpace(type));
        break;
    case LLVMIntegerTypeKind:
        g_string_append_c(name, LLVMGetIntTypeWidth(type) == 64 ? 'm' : 'j');
        break;
    default:
        g_string_append_c(name, LLVMGetTypeKind(type) == LLVMDoubleTypeKind ? 'd' : 'f');
    }
}

LLVMValueRef kiln_spirv_call(kiln_unit *unit, const char *name, LLVMTypeRef result,
                             LLVMValueRef *args, unsigned count)
{
    g_autoptr(GString) symbol = g_string_new("");
    g_string_printf(symbol, "_Z%zu%s", strlen(name), name);
    for (unsigned i = 0; i < count; i++) {
        mangle(symbol, LLVMTypeOf(args[i]));
        /* Only atomics take pointers, and those point at what is returned or else stored. */
        if (kiln_spirv_has_kind(args[i], LLVMPointerTypeKind))
            mangle(symbol, LLVMGetTypeKind(result) == LLVMVoidTypeKind ? LLVMTypeOf(args[count - 1])
                                                                       : result);
    }
    LLVMValueRef call = kiln_ir_call(unit->builder, symbol->str, result, args, count);
    LLVMSetFunctionCallConv(LLVMGetCalledValue(call), LLVMSPIRFUNCCallConv);
    LLVMSetInstructionCallConv(call, LLVMSPIRFUNCCallConv);
    return call;
}

LLVMValueRef kiln_spirv_ask(kiln_unit *unit, kiln_builtin query)
{
    return kiln_ir_call(unit->builder, kiln_builtin_name(query), kiln_spirv_int(unit, 64),
                        KILN_VALUES(kiln_spirv_const(unit, 32, 0)));
}

LLVMValueRef kiln_spirv_helper(kiln_unit *unit, LLVMTypeRef type)
{
    LLVMValueRef function = LLVMAddFunction(unit->module, "", type);
    LLVMSetLinkage(function, LLVMInternalLinkage);
    kiln_ir_add_attribute(function, LLVMAttributeFunctionIndex, "alwaysinline", 0);
    LLVMAppendBasicBlockInContext(unit->context, function, "");
    return function;
}

LLVMValueRef kiln_spirv_outline(kiln_unit *unit, LLVMTypeRef result, LLVMValueRef *args,
                                unsigned count)
{
    g_autofree LLVMTypeRef *params = g_new(LLVMTypeRef, count);
    for (unsigned i = 0; i < count; i++)
        params[i] = LLVMTypeOf(args[i]);
    LLVMTypeRef type = LLVMFunctionType(result, params, count, false);
    LLVMValueRef function = kiln_spirv_helper(unit, type);
    LLVMValueRef call = LLVMBuildCall2(unit->builder, type, function, args, count, "");
    LLVMGetParams(function, args);
    LLVMPositionBuilderAtEnd(unit->builder, LLVMGetEntryBasicBlock(function));
    return call;
}

LLVMBasicBlockRef kiln_spirv_block(kiln_unit *unit)
{
    LLVMValueRef function = LLVMGetBasicBlockParent(LLVMGetInsertBlock(unit->builder));
    return LLVMAppendBasicBlockInContext(unit->context, function, "");
}

static LLVMValueRef address_of_part(kiln_unit *unit, LLVMValueRef access, uint64_t offset)
{
    LLVMValueRef pointer = LLVMGetOperand(access, LLVMIsAStoreInst(access) ? 1 : 0);
    if (!offset)
        return pointer;
    return LLVMBuildInBoundsGEP2(unit->builder, kiln_spirv_int(unit, 8), pointer,
                                 KILN_VALUES(kiln_spirv_const(unit, 64, (int64_t)offset)), "");
}

static LLVMValueRef as_part_of(LLVMValueRef access, uint64_t offset, LLVMValueRef part)
{
    uint64_t both = LLVMGetAlignment(access) | offset;
    LLVMSetAlignment(part, both & -both);
    LLVMSetVolatile(part, LLVMGetVolatile(access));
    return part;
}

LLVMValueRef kiln_spirv_load_part(kiln_unit *unit, LLVMValueRef access, uint64_t offset,
                                  LLVMTypeRef type)
{
    LLVMValueRef address = address_of_part(unit, access, offset);
    return as_part_of(access, offset, LLVMBuildLoad2(unit->builder, type, address, ""));
}

LLVMValueRef kiln_spirv_store_part(kiln_unit *unit, LLVMValueRef access, uint64_t offset,
                                   LLVMValueRef value)
{
    LLVMValueRef address = address_of_part(unit, access, offset);
    return as_part_of(access, offset, LLVMBuildStore(unit->builder, value, address));
}

unsigned kiln_spirv_bits(const kiln_unit *unit, LLVMTypeRef type)
{
    return LLVMSizeOfTypeInBits(LLVMGetModuleDataLayout(unit->module), type);
}

bool kiln_spirv_is_plain(LLVMTypeRef type)
{
    LLVMTypeKind kind = LLVMGetTypeKind(type);
    if (kind != LLVMIntegerTypeKind)
        return kind == LLVMFloatTypeKind || kind == LLVMDoubleTypeKind;
    unsigned bits = LLVMGetIntTypeWidth(type);
    return bits == 8 || bits == 16 || bits == 32 || bits == 64;
}

kiln_spirv_format kiln_spirv_format_of(LLVMTypeRef type)
{
    switch (LLVMGetTypeKind(type)) {
    case LLVMHalfTypeKind:
        return (kiln_spirv_format){16, 10, 15};
    case LLVMFloatTypeKind:
        return (kiln_spirv_format){32, 23, 127};
    case LLVMDoubleTypeKind:
        return (kiln_spirv_format){64, 52, 1023};
    default:
        return (kiln_spirv_format){0};
    }
}

LLVMValueRef kiln_spirv_as_bits(kiln_unit *unit, LLVMValueRef real)
{
    LLVMTypeRef type = kiln_spirv_int(unit, kiln_spirv_bits(unit, LLVMTypeOf(real)));
    return LLVMBuildBitCast(unit->builder, real, type, "");
}

void kiln_spirv_position_after_phis(kiln_unit *unit, LLVMValueRef phi)
{
    while (LLVMIsAPHINode(phi))
        phi = LLVMGetNextInstruction(phi);
    LLVMPositionBuilderBefore(unit->builder, phi);
}

void kiln_spirv_replace_global(kiln_unit *unit, LLVMValueRef old, LLVMValueRef fresh)
{
    LLVMTargetDataRef layout = LLVMGetModuleDataLayout(unit->module);
    LLVMSetAlignment(fresh, MAX(LLVMPreferredAlignmentOfGlobal(layout, old),
                                LLVMABIAlignmentOfType(layout, LLVMGlobalGetValueType(fresh))));
    LLVMSetLinkage(fresh, LLVMInternalLinkage);
    LLVMReplaceAllUsesWith(old, fresh);
    LLVMDeleteGlobal(old);
}

LLVMValueRef kiln_spirv_largest(kiln_unit *unit, LLVMTypeRef type, bool is_signed)
{
    LLVMValueRef top = LLVMConstInt(type, LLVMGetIntTypeWidth(type) - 1, false);
    return LLVMConstNot(LLVMBuildShl(unit->builder, LLVMConstInt(type, is_signed, false), top, ""));
}
