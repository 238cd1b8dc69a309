/* Moves a kernel's body into a function whose parameters are the frame.
 *
 *   before:  define void @k(float %a) { ... %a ... @tile ... }
 *   after:   define i32 @k.item(ptr %range, ptr %args, ptr addrspace(3) %local, ...) {
 *              %a = load float, ptr %args
 *              %tile = getelementptr i8, ptr addrspace(3) %local, i64 0 */
#include "common/cpu_abi.h"
#include "jit/ir/kernel.h"
#include "jit/target/host/tuning.h"
#include "jit/vectorise/shim.h"

#include <string.h>

LLVMValueRef kiln_host_add_function(const kiln_host_kernel *k, const char *name)
{
    LLVMTypeRef params[KILN_FRAME_COUNT];
    for (unsigned i = 0; i < KILN_FRAME_COUNT; i++)
        params[i] = i < KILN_FRAME_BLOCK_ITEMS ? k->pointer : k->i64;
    params[KILN_FRAME_LOCAL] = LLVMPointerTypeInContext(k->unit->context, KILN_SPACE_LOCAL);
    return LLVMAddFunction(k->unit->module, name,
                           LLVMFunctionType(k->i32, params, KILN_FRAME_COUNT, false));
}

LLVMValueRef kiln_host_frame(const kiln_host_kernel *k, kiln_frame_param param)
{
    return LLVMGetParam(LLVMGetBasicBlockParent(LLVMGetInsertBlock(k->unit->builder)), param);
}

LLVMValueRef kiln_host_offset(const kiln_host_kernel *k, LLVMValueRef base, uint64_t bytes)
{
    return LLVMBuildInBoundsGEP2(k->unit->builder, k->i8, base,
                                 KILN_VALUES(kiln_host_int(k, bytes)), "");
}

static unsigned invariant_kind(LLVMValueRef value)
{
    return LLVMGetMDKindIDInContext(LLVMGetValueContext(value), "invariant.load",
                                    strlen("invariant.load"));
}

void kiln_host_mark_invariant(LLVMValueRef load)
{
    LLVMContextRef context = LLVMGetValueContext(load);
    LLVMSetMetadata(load, invariant_kind(load),
                    LLVMMetadataAsValue(context, LLVMMDNodeInContext2(context, NULL, 0)));
}

bool kiln_host_is_invariant(LLVMValueRef value)
{
    return LLVMIsALoadInst(value) && LLVMGetMetadata(value, invariant_kind(value));
}

static uint64_t align_up(uint64_t offset, uint64_t align)
{
    return (offset + align - 1) / align * align;
}

static void place_local_variable(kiln_host_kernel *k, LLVMValueRef global)
{
    kiln_shim_expand_constant_users(global, k->item);
    LLVMValueRef address = NULL;
    KILN_EACH_USE (use, global) {
        LLVMValueRef user = LLVMIsAInstruction(LLVMGetUser(use));
        if (!user || LLVMGetBasicBlockParent(LLVMGetInstructionParent(user)) != k->item)
            continue;
        if (!address) {
            /* Arrays start on a cache line, where vectors load fastest. */
            uint64_t bytes = LLVMABISizeOfType(k->layout, LLVMGlobalGetValueType(global));
            unsigned align =
                MAX(LLVMPreferredAlignmentOfGlobal(k->layout, global), bytes >= 256 ? 64 : 1);
            k->local_bytes = align_up(k->local_bytes, align);
            LLVMPositionBuilderBefore(k->unit->builder, kiln_ir_first(k->item));
            address = kiln_host_offset(k, kiln_host_frame(k, KILN_FRAME_LOCAL), k->local_bytes);
            k->local_bytes += bytes;
        }
        for (int i = 0; i < LLVMGetNumOperands(user); i++)
            if (LLVMGetOperandUse(user, i) == use)
                LLVMSetOperand(user, i, address);
    }
}

/* A struct that is only read stays in the argument block. Otherwise each item has its own copy. */
static LLVMValueRef struct_argument(kiln_host_kernel *k, LLVMValueRef param, LLVMTypeRef type,
                                    LLVMValueRef slot, unsigned align)
{
    g_autoptr(GPtrArray) addresses = g_ptr_array_new();
    g_autoptr(GPtrArray) users = g_ptr_array_new();
    kiln_host_trace_pointer(param, addresses, users);
    bool only_read = true, mixed = false;
    for (unsigned i = 0; i < users->len; i++)
        only_read &= LLVMIsALoadInst(users->pdata[i]) != NULL;
    for (unsigned i = 1; i < addresses->len; i++)
        mixed |= !LLVMIsAGetElementPtrInst(addresses->pdata[i]);
    if (only_read) {
        for (unsigned i = 0; i < users->len && !mixed; i++)
            kiln_host_mark_invariant(users->pdata[i]);
        return slot;
    }
    LLVMValueRef copy = LLVMBuildAlloca(k->unit->builder, type, "");
    LLVMSetAlignment(copy, MAX(LLVMGetAlignment(copy), align));
    LLVMBuildMemCpy(k->unit->builder, copy, LLVMGetAlignment(copy), slot, 1,
                    kiln_host_int(k, LLVMABISizeOfType(k->layout, type)));
    return copy;
}

static LLVMValueRef argument(kiln_host_kernel *k, LLVMValueRef kernel, unsigned index,
                             const kiln_param *layout)
{
    LLVMBuilderRef builder = k->unit->builder;
    LLVMValueRef param = LLVMGetParam(kernel, index);
    LLVMValueRef slot = kiln_host_offset(k, kiln_host_frame(k, KILN_FRAME_ARGS), layout->offset);
    LLVMTypeRef by_value = kiln_kernel_byval_type(kernel, index);
    if (by_value) {
        LLVMAttributeRef align = kiln_ir_attribute(kernel, (int)index + 1, "align");
        return struct_argument(k, param, by_value, slot,
                               align ? LLVMGetEnumAttributeValue(align) : 1);
    }
    bool is_local = layout->kind == KILN_PARAM_LOCAL;
    LLVMValueRef value = LLVMBuildLoad2(builder, is_local ? k->i64 : LLVMTypeOf(param), slot, "");
    kiln_host_mark_invariant(value);
    if (!is_local)
        return value;
    LLVMValueRef sized = kiln_host_offset(k, kiln_host_frame(k, KILN_FRAME_LOCAL), k->local_bytes);
    return LLVMBuildInBoundsGEP2(builder, k->i8, sized, &value, 1, "");
}

static bool is_hint(LLVMValueRef call)
{
    static const char *const hints[] = {"llvm.assume", "llvm.lifetime.start", "llvm.lifetime.end",
                                        "llvm.experimental.noalias.scope.decl"};
    for (size_t i = 0; i < G_N_ELEMENTS(hints); i++)
        if (kiln_ir_calls_intrinsic(call, hints[i]))
            return true;
    return false;
}

static void finish_instead(const kiln_host_kernel *k, LLVMValueRef terminator)
{
    LLVMPositionBuilderBefore(k->unit->builder, terminator);
    LLVMBuildRet(k->unit->builder, LLVMConstInt(k->i32, KILN_FINISHED, false));
    LLVMInstructionEraseFromParent(terminator);
}

kiln_status kiln_host_finish_dead_ends(const kiln_host_kernel *k, LLVMValueRef function)
{
    bool any = false;
    KILN_EACH_BLOCK (block, function)
        if (LLVMIsAUnreachableInst(LLVMGetBasicBlockTerminator(block))) {
            finish_instead(k, LLVMGetBasicBlockTerminator(block));
            any = true;
        }
    return any ? kiln_unit_run_on(k->unit, function, KILN_VECTORISE_PREPARATION) : KILN_OK;
}

/* Hints are about one work-item, and stop being true once a loop runs several. Every path ends in
 * a return, so that no lane is lost while others wait. */
static void tidy(const kiln_host_kernel *k)
{
    KILN_EACH_INSTRUCTION_IN (instruction, k->item) {
        if (LLVMIsAReturnInst(instruction) || LLVMIsAUnreachableInst(instruction)) {
            finish_instead(k, instruction);
        } else if (is_hint(instruction)) {
            LLVMInstructionEraseFromParent(instruction);
        } else {
            kiln_shim_drop_metadata(instruction);
        }
    }
}

void kiln_host_enter_frame(kiln_host_kernel *k, LLVMValueRef kernel)
{
    k->item = kiln_host_add_function(k, "item");
    KILN_EACH_BLOCK (block, kernel) {
        LLVMRemoveBasicBlockFromParent(block);
        LLVMAppendExistingBasicBlock(k->item, block);
    }
    tidy(k);
    kiln_host_separate_arguments(k->unit, kernel, k->item);

    KILN_EACH_GLOBAL (global, k->unit->module)
        if (LLVMGetPointerAddressSpace(LLVMTypeOf(global)) == KILN_SPACE_LOCAL)
            place_local_variable(k, global);
    k->local_bytes = align_up(k->local_bytes, KILN_BLOCK_ALIGN);

    g_autofree kiln_param *params = g_new0(kiln_param, LLVMCountParams(kernel));
    k->arg_bytes = kiln_kernel_layout(kernel, params);
    LLVMPositionBuilderBefore(k->unit->builder, kiln_ir_first(k->item));
    for (unsigned i = 0; i < LLVMCountParams(kernel); i++)
        LLVMReplaceAllUsesWith(LLVMGetParam(kernel, i), argument(k, kernel, i, &params[i]));
    LLVMDeleteFunction(kernel);
}
