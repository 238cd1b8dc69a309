/* Targets may put a reduction off until the kernel ends, when local and private memory are gone.
 * One that is seen to lead there becomes an atomic update at once.
 *
 *   before:  call @kiln_reduce_add_i32(ptr addrspacecast (ptr addrspace(3) @count), i32 1)
 *   after:   atomicrmw add ptr addrspacecast (ptr addrspace(3) @count), i32 1 */
#include "jit/ir/reductions.h"
#include "jit/ir/builtins.h"
#include "jit/ir/ir.h"
#include "jit/passes/passes.h"

static bool may_be_transient(LLVMValueRef pointer, GHashTable *seen)
{
    if (LLVMGetTypeKind(LLVMTypeOf(pointer)) != LLVMPointerTypeKind ||
        !g_hash_table_add(seen, pointer))
        return false;
    if (kiln_is_local(pointer) || LLVMIsAAllocaInst(pointer))
        return true;
    if (!LLVMIsAConstantExpr(pointer) && !LLVMIsAGetElementPtrInst(pointer) &&
        !LLVMIsACastInst(pointer) && !LLVMIsAPHINode(pointer) && !LLVMIsASelectInst(pointer))
        return false;
    for (int i = 0; i < LLVMGetNumOperands(pointer); i++)
        if (may_be_transient(LLVMGetOperand(pointer, i), seen))
            return true;
    return false;
}

void kiln_pass_settle_local_reductions(kiln_unit *unit)
{
    KILN_EACH_FUNCTION (function, unit->module) {
        if (!kiln_is_reduction(function, NULL))
            continue;
        g_autoptr(GPtrArray) calls = kiln_ir_calls_of(function);
        for (unsigned i = 0; i < calls->len; i++) {
            g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
            if (may_be_transient(LLVMGetOperand(calls->pdata[i], 0), seen))
                kiln_reduction_make_atomic(unit->builder, calls->pdata[i]);
        }
    }
}
