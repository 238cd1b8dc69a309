/* Gives a kernel an entry point with the convention of common/gpu_abi.h.
 *
 *   before:  void @k(ptr %out, ptr byval(%S) %s, ptr addrspace(3) %scratch)
 *   after:   void @entry(ptr addrspace(1) %out, ptr byval([24 x i8]) %s, i64 %scratch,
 *                        ptr byval([120 x i8]) %range)
 *                if (the work-item is inside %range) @k(...), marked to be inlined
 *
 * Structs and vectors travel as bytes, because each back end has its own idea of their layout. */
#include "common/gpu_abi.h"
#include "jit/ir/builtins.h"
#include "jit/ir/ir.h"
#include "jit/ir/kernel.h"
#include "jit/target/gpu/passes.h"

#include <string.h>

/* Drivers align the parameters no further. */
enum { MAX_PARAM_ALIGN = 16 };

/* A parameter of the entry. A block has the padding that its alignment cannot supply in front. */
typedef struct {
    LLVMTypeRef type;
    bool is_block;
    uint32_t align, padding, bytes;
} slot;

static slot block_slot(const kiln_unit *unit, const kiln_gpu *gpu, uint32_t previous_end,
                       uint32_t offset, uint32_t bytes)
{
    uint32_t bits = offset | MAX_PARAM_ALIGN;
    uint32_t align = bytes ? bits & -bits : 1;
    return (slot){.type = LLVMPointerTypeInContext(unit->context, gpu->block_space),
                  .is_block = true,
                  .align = align,
                  .padding = (offset - previous_end) / align * align,
                  .bytes = bytes};
}

static slot param_slot(const kiln_unit *unit, const kiln_gpu *gpu, const kiln_gpu_kernel *kernel,
                       unsigned index, uint32_t previous_end)
{
    const kiln_param *param = &kernel->params[index];
    if (param->kind == KILN_PARAM_POINTER)
        return (slot){.type = LLVMPointerTypeInContext(unit->context, KILN_SPACE_GLOBAL)};
    if (param->kind == KILN_PARAM_LOCAL)
        return (slot){.type = LLVMInt64TypeInContext(unit->context)};

    LLVMTypeRef type = LLVMTypeOf(LLVMGetParam(kernel->function, index));
    LLVMTypeKind kind = LLVMGetTypeKind(type);
    if (kind == LLVMFloatTypeKind || kind == LLVMDoubleTypeKind ||
        (kind == LLVMIntegerTypeKind && param->bytes <= sizeof(uint64_t) &&
         LLVMGetIntTypeWidth(type) == 8 * param->bytes))
        return (slot){.type = type};
    return block_slot(unit, gpu, previous_end, param->offset, param->bytes);
}

/* PTX has no empty parameters. */
static bool is_empty(const slot *slot)
{
    return slot->is_block && !slot->padding && !slot->bytes;
}

static void mark_block(kiln_unit *unit, const kiln_gpu *gpu, LLVMValueRef entry, int index,
                       const slot *block)
{
    LLVMTypeRef bytes =
        LLVMArrayType2(LLVMInt8TypeInContext(unit->context), block->padding + block->bytes);
    unsigned kind =
        LLVMGetEnumAttributeKindForName(gpu->block_attribute, strlen(gpu->block_attribute));
    LLVMAddAttributeAtIndex(entry, index, LLVMCreateTypeAttribute(unit->context, kind, bytes));
    kiln_ir_add_attribute(entry, index, "align", block->align);
    /* Lets LLVM read the block in place, where the kernel never writes to its copy. */
    kiln_ir_add_attribute(entry, index, "noalias", 0);
    kiln_ir_add_attribute(entry, index, "readonly", 0);
}

static LLVMValueRef declare_entry(kiln_unit *unit, const kiln_gpu *gpu, const slot *slots,
                                  unsigned slot_count)
{
    LLVMTypeRef *types = g_new(LLVMTypeRef, slot_count);
    unsigned count = 0;
    for (unsigned i = 0; i < slot_count; i++)
        if (!is_empty(&slots[i]))
            types[count++] = slots[i].type;
    LLVMTypeRef type = LLVMFunctionType(LLVMVoidTypeInContext(unit->context), types, count, false);
    g_free(types);
    LLVMValueRef entry = LLVMAddFunction(unit->module, "kiln.entry", type);
    LLVMSetFunctionCallConv(entry, gpu->convention);
    kiln_ir_add_attribute(entry, LLVMAttributeFunctionIndex, "convergent", 0);
    kiln_ir_add_attribute(entry, LLVMAttributeFunctionIndex, "nounwind", 0);

    int index = 0;
    for (unsigned i = 0; i < slot_count; i++) {
        index += !is_empty(&slots[i]);
        if (slots[i].is_block && !is_empty(&slots[i]))
            mark_block(unit, gpu, entry, index, &slots[i]);
    }
    return entry;
}

static LLVMValueRef build_offset(kiln_unit *unit, LLVMValueRef base, LLVMValueRef bytes)
{
    return LLVMBuildInBoundsGEP2(unit->builder, LLVMInt8TypeInContext(unit->context), base,
                                 KILN_VALUES(bytes), "");
}

static LLVMValueRef local_argument(kiln_unit *unit, LLVMValueRef offset)
{
    const char *name = "kiln.dynamic_local";
    LLVMValueRef memory = LLVMGetNamedGlobal(unit->module, name);
    if (!memory) {
        LLVMTypeRef unsized = LLVMArrayType2(LLVMInt8TypeInContext(unit->context), 0);
        memory = LLVMAddGlobalInAddressSpace(unit->module, unsized, name, KILN_SPACE_LOCAL);
        LLVMSetAlignment(memory, KILN_BLOCK_ALIGN);
    }
    /* Knowing the alignment lets neighbouring accesses merge. */
    LLVMBuilderRef builder = unit->builder;
    LLVMValueRef low_bits = LLVMConstInt(LLVMTypeOf(offset), KILN_BLOCK_ALIGN - 1, false);
    LLVMValueRef aligned =
        LLVMBuildIsNull(builder, LLVMBuildAnd(builder, offset, low_bits, ""), "");
    kiln_ir_intrinsic(builder, "llvm.assume", NULL, 0, KILN_VALUES(aligned));
    return build_offset(unit, memory, offset);
}

static LLVMValueRef block_argument(kiln_unit *unit, LLVMValueRef body, unsigned index,
                                   LLVMValueRef param, const slot *block)
{
    LLVMBuilderRef builder = unit->builder;
    LLVMTypeRef i64 = LLVMInt64TypeInContext(unit->context);
    LLVMTypeRef type = LLVMTypeOf(LLVMGetParam(body, index));
    LLVMValueRef from = build_offset(unit, param, LLVMConstInt(i64, block->padding, false));
    if (!kiln_kernel_byval_type(body, index)) {
        LLVMValueRef value = LLVMBuildLoad2(builder, type, from, "");
        LLVMSetAlignment(value, block->align);
        return value;
    }

    LLVMAttributeRef stated = kiln_ir_attribute(body, (int)index + 1, "align");
    unsigned align = MAX(block->align, stated ? LLVMGetEnumAttributeValue(stated) : 1);
    LLVMValueRef copy = LLVMBuildAlloca(
        builder, LLVMArrayType2(LLVMInt8TypeInContext(unit->context), block->bytes), "");
    LLVMSetAlignment(copy, align);
    LLVMBuildMemCpy(builder, copy, align, from, block->align,
                    LLVMConstInt(i64, block->bytes, false));
    return LLVMBuildPointerCast(builder, copy, type, "");
}

static LLVMValueRef pointer_argument(kiln_unit *unit, LLVMValueRef body, unsigned index,
                                     LLVMValueRef entry, unsigned entry_index)
{
    static const char *const promises[] = {"noalias", "align"};
    for (size_t i = 0; i < G_N_ELEMENTS(promises); i++) {
        LLVMAttributeRef promise = kiln_ir_attribute(body, (int)index + 1, promises[i]);
        if (promise)
            LLVMAddAttributeAtIndex(entry, entry_index + 1, promise);
    }
    return LLVMBuildPointerCast(unit->builder, LLVMGetParam(entry, entry_index),
                                LLVMTypeOf(LLVMGetParam(body, index)), "");
}

static void build_arguments(kiln_unit *unit, const kiln_gpu_kernel *kernel, LLVMValueRef body,
                            const slot *slots, LLVMValueRef *args, unsigned count)
{
    unsigned next = 0;
    for (unsigned i = 0; i < count; i++) {
        LLVMValueRef param = LLVMGetParam(kernel->function, next);
        if (kernel->params[i].kind == KILN_PARAM_POINTER)
            args[i] = pointer_argument(unit, body, i, kernel->function, next);
        else if (kernel->params[i].kind == KILN_PARAM_LOCAL)
            args[i] = local_argument(unit, param);
        else if (is_empty(&slots[i]))
            args[i] = LLVMGetUndef(LLVMTypeOf(LLVMGetParam(body, i)));
        else
            args[i] = slots[i].is_block ? block_argument(unit, body, i, param, &slots[i]) : param;
        next += !is_empty(&slots[i]);
        kiln_ir_remove_attribute(body, (int)i + 1, "byval");
        kiln_ir_remove_attribute(body, (int)i + 1, "noundef");
    }
}

/* Wide in dimension 0, for coalescing, and flat in those that the kernel does not ask about. */
static void choose_tile(const kiln_gpu_kernel *kernel)
{
    bool asks[3] = {false};
    KILN_EACH_INSTRUCTION_IN (instruction, kernel->function) {
        kiln_builtin builtin = kiln_builtin_called(instruction);
        if (builtin == KILN_BUILTIN_GLOBAL_ID)
            asks[kiln_builtin_dimension(instruction)] = true;
        else if (builtin && builtin != KILN_BUILTIN_GLOBAL_SIZE)
            return;
    }
    for (unsigned i = 0; i < LLVMCountParams(kernel->function); i++)
        if (kernel->params[i].kind == KILN_PARAM_LOCAL)
            return;
    if (kiln_gpu_local_bytes(kernel->function))
        return;

    uint32_t *tile = kernel->entry->tile;
    tile[2] = asks[2] ? 2 : 1;
    tile[1] = asks[1] ? 8 / tile[2] : 1;
    tile[0] = KILN_GPU_TILE_ITEMS / (tile[1] * tile[2]);
}

void kiln_gpu_build_entry(kiln_unit *unit, const kiln_gpu *gpu, kiln_gpu_kernel *kernel)
{
    LLVMValueRef body = kernel->function;
    unsigned count = LLVMCountParams(body);
    slot *slots = g_new0(slot, count + 1);
    uint32_t end = 0;
    for (unsigned i = 0; i < count; i++) {
        slots[i] = param_slot(unit, gpu, kernel, i, end);
        end = kernel->params[i].offset + kernel->params[i].bytes;
    }
    slots[count] = block_slot(unit, gpu, end, kiln_gpu_range_offset(kernel->arg_bytes),
                              sizeof(kiln_gpu_range));
    choose_tile(kernel);
    kernel->function = declare_entry(unit, gpu, slots, count + 1);

    LLVMBasicBlockRef start = LLVMAppendBasicBlockInContext(unit->context, kernel->function, "");
    LLVMBasicBlockRef inside = LLVMAppendBasicBlockInContext(unit->context, kernel->function, "");
    LLVMBasicBlockRef done = LLVMAppendBasicBlockInContext(unit->context, kernel->function, "");
    LLVMValueRef *args = g_new(LLVMValueRef, count);
    LLVMPositionBuilderAtEnd(unit->builder, start);
    build_arguments(unit, kernel, body, slots, args, count);
    g_free(slots);
    LLVMBuildCondBr(unit->builder, kiln_gpu_build_guard(unit, gpu, kernel), inside, done);
    LLVMPositionBuilderAtEnd(unit->builder, inside);
    LLVMBuildCall2(unit->builder, LLVMGlobalGetValueType(body), body, args, count, "");
    g_free(args);
    LLVMBuildBr(unit->builder, done);
    LLVMPositionBuilderAtEnd(unit->builder, done);
    LLVMBuildRetVoid(unit->builder);

    LLVMSetLinkage(body, LLVMInternalLinkage);
    kiln_ir_remove_attribute(body, LLVMAttributeFunctionIndex, "noinline");
    kiln_ir_add_attribute(body, LLVMAttributeFunctionIndex, "alwaysinline", 0);
}
