/* Tells LLVM's address-space inference where pointers start, as a generic access is slower.
 *
 *   before:  %row = load ptr, ptr addrspace(1) %rows
 *            %x = load float, ptr %row
 *   after:   %x = load float, ptr addrspace(1) (addrspacecast %row)
 *
 * The host can only store global pointers. So one that comes from memory, or from an integer, is
 * global unless the kernel itself lets a local or private address escape. */
#include "jit/ir/spaces.h"
#include "jit/ir/builtins.h"
#include "jit/ir/ir.h"
#include "jit/target/gpu/passes.h"

#include <llvm-c/Comdat.h>

static bool is_pointer(LLVMValueRef value, unsigned space)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    return LLVMGetTypeKind(type) == LLVMPointerTypeKind &&
           LLVMGetPointerAddressSpace(type) == space;
}

void kiln_gpu_place_memory(kiln_unit *unit, const kiln_gpu *gpu)
{
    KILN_EACH_GLOBAL (global, unit->module) {
        LLVMSetSection(global, "");
        LLVMSetComdat(global, NULL);
        if (is_pointer(global, KILN_SPACE_GENERIC))
            kiln_ir_move_global(global, gpu->table_space);
    }
    if (gpu->private_space != KILN_SPACE_GENERIC)
        kiln_ir_remap_spaces(unit->module, NULL, 0, gpu->private_space);
}

static LLVMOpcode opcode_of(LLVMValueRef value)
{
    return LLVMIsAConstantExpr(value) ? LLVMGetConstOpcode(value) : LLVMGetInstructionOpcode(value);
}

/* Whether the address can reach memory, an integer or an aggregate. */
static bool escapes(LLVMValueRef address, LLVMValueRef kernel, GHashTable *seen)
{
    g_autoptr(GPtrArray) pending = g_ptr_array_new();
    g_ptr_array_add(pending, address);
    while (pending->len) {
        LLVMValueRef pointer = g_ptr_array_steal_index_fast(pending, pending->len - 1);
        KILN_EACH_USE (use, pointer) {
            LLVMValueRef user = LLVMGetUser(use);
            if (LLVMIsAInstruction(user) &&
                LLVMGetBasicBlockParent(LLVMGetInstructionParent(user)) != kernel)
                continue;
            switch (opcode_of(user)) {
            case LLVMGetElementPtr:
            case LLVMAddrSpaceCast:
            case LLVMPHI:
            case LLVMSelect:
            case LLVMFreeze:
                if (g_hash_table_add(seen, user))
                    g_ptr_array_add(pending, user);
                break;
            case LLVMLoad:
            case LLVMICmp:
                break;
            case LLVMStore:
                if (LLVMGetOperandUse(user, 0) == use)
                    return true;
                break;
            case LLVMAtomicRMW:
            case LLVMAtomicCmpXchg:
                if (LLVMGetOperandUse(user, 0) != use)
                    return true;
                break;
            case LLVMCall: /* memcpy, a lifetime marker or the like */
                if (LLVMGetTypeKind(LLVMTypeOf(user)) != LLVMVoidTypeKind)
                    return true;
                break;
            default:
                return true;
            }
        }
    }
    return false;
}

static bool any_address_escapes(const kiln_unit *unit, LLVMValueRef kernel)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    KILN_EACH_GLOBAL (global, unit->module)
        if (is_pointer(global, KILN_SPACE_LOCAL) && escapes(global, kernel, seen))
            return true;
    KILN_EACH_INSTRUCTION_IN (instruction, kernel)
        if (LLVMIsAAllocaInst(instruction) && escapes(instruction, kernel, seen))
            return true;
    return false;
}

static bool has_unknown_origin(LLVMValueRef value)
{
    return is_pointer(value, KILN_SPACE_GENERIC) &&
           (LLVMIsALoadInst(value) || LLVMIsAIntToPtrInst(value) || LLVMIsAAtomicRMWInst(value) ||
            LLVMIsAExtractValueInst(value) || LLVMIsAExtractElementInst(value));
}

void kiln_gpu_mark_global_pointers(kiln_unit *unit, LLVMValueRef kernel)
{
    if (any_address_escapes(unit, kernel))
        return;
    LLVMTypeRef global_pointer = LLVMPointerTypeInContext(unit->context, KILN_SPACE_GLOBAL);
    KILN_EACH_INSTRUCTION_IN (pointer, kernel) {
        if (!has_unknown_origin(pointer))
            continue;
        LLVMPositionBuilderBefore(unit->builder, LLVMGetNextInstruction(pointer));
        LLVMValueRef global = LLVMBuildAddrSpaceCast(unit->builder, pointer, global_pointer, "");
        LLVMValueRef back = LLVMBuildAddrSpaceCast(unit->builder, global, LLVMTypeOf(pointer), "");
        LLVMReplaceAllUsesWith(pointer, back);
        LLVMSetOperand(global, 0, pointer);
    }
}
