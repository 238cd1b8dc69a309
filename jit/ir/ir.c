#include "jit/ir/ir.h"

#include <glib.h>
#include <llvm-c/DebugInfo.h>
#include <string.h>

static LLVMValueRef first_from(LLVMBasicBlockRef block)
{
    while (block && !LLVMGetFirstInstruction(block))
        block = LLVMGetNextBasicBlock(block);
    return block ? LLVMGetFirstInstruction(block) : NULL;
}

LLVMValueRef kiln_ir_first(LLVMValueRef function)
{
    return first_from(LLVMGetFirstBasicBlock(function));
}

LLVMValueRef kiln_ir_next(LLVMValueRef instruction)
{
    LLVMValueRef next = LLVMGetNextInstruction(instruction);
    return next ? next : first_from(LLVMGetNextBasicBlock(LLVMGetInstructionParent(instruction)));
}

const char *kiln_ir_name(LLVMValueRef value)
{
    size_t length;
    const char *name = LLVMGetValueName2(value, &length);
    return length ? name : "";
}

bool kiln_ir_is(LLVMValueRef value, LLVMOpcode opcode)
{
    return LLVMGetInstructionOpcode(value) == opcode;
}

static LLVMValueRef direct_callee(LLVMValueRef value)
{
    return LLVMIsACallInst(value) ? LLVMIsAFunction(LLVMGetCalledValue(value)) : NULL;
}

const char *kiln_ir_callee_name(LLVMValueRef value)
{
    LLVMValueRef callee = direct_callee(value);
    return callee ? kiln_ir_name(callee) : "";
}

bool kiln_ir_calls_intrinsic(LLVMValueRef value, const char *name)
{
    LLVMValueRef callee = direct_callee(value);
    unsigned id = callee ? LLVMGetIntrinsicID(callee) : 0;
    return id && id == LLVMLookupIntrinsicID(name, strlen(name));
}

void kiln_ir_replace(LLVMValueRef instruction, LLVMValueRef value)
{
    LLVMReplaceAllUsesWith(instruction, value);
    LLVMInstructionEraseFromParent(instruction);
}

static LLVMModuleRef current_module(LLVMBuilderRef builder)
{
    return LLVMGetGlobalParent(LLVMGetBasicBlockParent(LLVMGetInsertBlock(builder)));
}

LLVMValueRef kiln_ir_call(LLVMBuilderRef builder, const char *name, LLVMTypeRef result,
                          LLVMValueRef *args, unsigned count)
{
    g_autofree LLVMTypeRef *params = g_new(LLVMTypeRef, count);
    for (unsigned i = 0; i < count; i++)
        params[i] = LLVMTypeOf(args[i]);
    LLVMTypeRef type = LLVMFunctionType(result, params, count, false);
    LLVMValueRef callee =
        LLVMGetOrInsertFunction(current_module(builder), name, strlen(name), type);
    return LLVMBuildCall2(builder, type, callee, args, count, "");
}

LLVMValueRef kiln_ir_intrinsic(LLVMBuilderRef builder, const char *name, LLVMTypeRef *overloads,
                               unsigned overload_count, LLVMValueRef *args, unsigned count)
{
    unsigned id = LLVMLookupIntrinsicID(name, strlen(name));
    LLVMValueRef callee =
        LLVMGetIntrinsicDeclaration(current_module(builder), id, overloads, overload_count);
    return LLVMBuildCall2(builder, LLVMGlobalGetValueType(callee), callee, args, count, "");
}

static unsigned attribute_kind(const char *name)
{
    return LLVMGetEnumAttributeKindForName(name, strlen(name));
}

void kiln_ir_add_attribute(LLVMValueRef function, int index, const char *name, uint64_t value)
{
    LLVMContextRef context = LLVMGetValueContext(function);
    LLVMAddAttributeAtIndex(function, index,
                            LLVMCreateEnumAttribute(context, attribute_kind(name), value));
}

LLVMAttributeRef kiln_ir_attribute(LLVMValueRef function, int index, const char *name)
{
    return LLVMGetEnumAttributeAtIndex(function, index, attribute_kind(name));
}

void kiln_ir_remove_attribute(LLVMValueRef function, int index, const char *name)
{
    LLVMRemoveEnumAttributeAtIndex(function, index, attribute_kind(name));
}

LLVMValueRef kiln_ir_global_metadata(LLVMValueRef global, const char *name)
{
    LLVMContextRef context = LLVMGetValueContext(global);
    unsigned kind = LLVMGetMDKindIDInContext(context, name, strlen(name));
    size_t count;
    LLVMValueMetadataEntry *entries = LLVMGlobalCopyAllMetadata(global, &count);
    LLVMValueRef node = NULL;
    for (unsigned i = 0; i < count; i++)
        if (LLVMValueMetadataEntriesGetKind(entries, i) == kind)
            node = LLVMMetadataAsValue(context, LLVMValueMetadataEntriesGetMetadata(entries, i));
    LLVMDisposeValueMetadataEntries(entries);
    return node;
}

void kiln_ir_set_global_metadata(LLVMValueRef global, const char *name, LLVMMetadataRef *operands,
                                 size_t count)
{
    LLVMContextRef context = LLVMGetValueContext(global);
    LLVMGlobalSetMetadata(global, LLVMGetMDKindIDInContext(context, name, strlen(name)),
                          LLVMMDNodeInContext2(context, operands, count));
}

kiln_bytes kiln_ir_take_buffer(LLVMMemoryBufferRef buffer)
{
    size_t size = LLVMGetBufferSize(buffer);
    char *data = g_malloc(size + 1);
    memcpy(data, LLVMGetBufferStart(buffer), size);
    data[size] = '\0';
    LLVMDisposeMemoryBuffer(buffer);
    return (kiln_bytes){data, size};
}

LLVMValueRef kiln_ir_function_of(LLVMValueRef instruction)
{
    return LLVMGetBasicBlockParent(LLVMGetInstructionParent(instruction));
}

static bool is_well_typed(LLVMValueRef call)
{
    LLVMValueRef callee = direct_callee(call);
    return callee && LLVMGetCalledFunctionType(call) == LLVMGlobalGetValueType(callee);
}

LLVMValueRef kiln_ir_call_through(LLVMUseRef use)
{
    LLVMValueRef user = LLVMGetUser(use);
    return is_well_typed(user) && LLVMGetOperandUse(user, LLVMGetNumOperands(user) - 1) == use
               ? user
               : NULL;
}

GPtrArray *kiln_ir_calls_of(LLVMValueRef function)
{
    GPtrArray *calls = g_ptr_array_new();
    KILN_EACH_USE (use, function)
        if (kiln_ir_call_through(use))
            g_ptr_array_add(calls, LLVMGetUser(use));
    return calls;
}

bool kiln_ir_calls_declaration(LLVMValueRef value)
{
    return is_well_typed(value) && LLVMIsDeclaration(direct_callee(value));
}

LLVMValueRef kiln_ir_called_definition(LLVMValueRef value)
{
    return is_well_typed(value) && !LLVMIsDeclaration(direct_callee(value)) ? direct_callee(value)
                                                                            : NULL;
}

void kiln_ir_set_callee(LLVMValueRef call, LLVMValueRef callee)
{
    LLVMSetOperand(call, LLVMGetNumOperands(call) - 1, callee);
}

bool kiln_ir_is_fixed_alloca(LLVMValueRef slot)
{
    return LLVMIsAConstantInt(LLVMGetOperand(slot, 0)) &&
           LLVMGetInstructionParent(slot) == LLVMGetEntryBasicBlock(kiln_ir_function_of(slot));
}

void kiln_ir_build_before(LLVMBuilderRef builder, LLVMValueRef instruction)
{
    LLVMPositionBuilderBefore(builder, instruction);
    LLVMSetCurrentDebugLocation2(builder, LLVMInstructionGetDebugLoc(instruction));
}

LLVMValueRef kiln_ir_entry_alloca(LLVMValueRef function, LLVMTypeRef type)
{
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(LLVMGetValueContext(function));
    LLVMPositionBuilderBefore(builder, kiln_ir_first(function));
    LLVMValueRef slot = LLVMBuildAlloca(builder, type, "");
    LLVMDisposeBuilder(builder);
    return slot;
}

LLVMValueRef kiln_ir_offset(LLVMBuilderRef builder, LLVMValueRef pointer, uint64_t bytes)
{
    LLVMContextRef context = LLVMGetValueContext(pointer);
    LLVMValueRef offset = LLVMConstInt(LLVMInt64TypeInContext(context), bytes, false);
    return bytes ? LLVMBuildInBoundsGEP2(builder, LLVMInt8TypeInContext(context), pointer, &offset,
                                         1, "")
                 : pointer;
}

static bool is_vector(LLVMTypeRef type)
{
    return LLVMGetTypeKind(type) == LLVMVectorTypeKind;
}

LLVMTypeRef kiln_ir_element(LLVMTypeRef type)
{
    return is_vector(type) ? LLVMGetElementType(type) : type;
}

unsigned kiln_ir_lanes(LLVMTypeRef type)
{
    return is_vector(type) ? LLVMGetVectorSize(type) : 1;
}

bool kiln_ir_is_real(LLVMTypeRef type)
{
    LLVMTypeKind kind = LLVMGetTypeKind(kiln_ir_element(type));
    return kind == LLVMHalfTypeKind || kind == LLVMFloatTypeKind || kind == LLVMDoubleTypeKind;
}

static LLVMValueRef lane_index(LLVMValueRef vector, unsigned lane)
{
    return LLVMConstInt(LLVMInt32TypeInContext(LLVMGetValueContext(vector)), lane, false);
}

LLVMValueRef kiln_ir_lane(LLVMBuilderRef builder, LLVMValueRef vector, unsigned lane)
{
    if (!is_vector(LLVMTypeOf(vector)))
        return vector;
    return LLVMBuildExtractElement(builder, vector, lane_index(vector, lane), "");
}

LLVMValueRef kiln_ir_set_lane(LLVMBuilderRef builder, LLVMValueRef vector, unsigned lane,
                              LLVMValueRef value)
{
    if (!is_vector(LLVMTypeOf(vector)))
        return value;
    return LLVMBuildInsertElement(builder, vector, value, lane_index(vector, lane), "");
}

LLVMValueRef kiln_ir_slice(LLVMBuilderRef builder, LLVMValueRef a, LLVMValueRef b, unsigned first,
                           unsigned count)
{
    unsigned available = LLVMGetVectorSize(LLVMTypeOf(a)) * (b ? 2 : 1);
    LLVMTypeRef i32 = LLVMInt32TypeInContext(LLVMGetValueContext(a));
    g_autofree LLVMValueRef *indices = g_new(LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++)
        indices[i] = LLVMConstInt(i32, (first + i) % available, false);
    return LLVMBuildShuffleVector(builder, a, b ? b : LLVMGetPoison(LLVMTypeOf(a)),
                                  LLVMConstVector(indices, count), "");
}

size_t kiln_ir_size(LLVMValueRef function)
{
    size_t size = 0;
    KILN_EACH_INSTRUCTION_IN (instruction, function)
        size++;
    return size;
}
