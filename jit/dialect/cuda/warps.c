/* Marks the kernels that need warps of 32 lanes: those that call a warp's functions, and those
 * that pass values through volatile shared memory with no barrier, trusting the lanes to keep step.
 *
 *   before:  store volatile %sum, ptr %s          after:  the same, with a call of
 *            load volatile ptr %s.plus.16                 @kiln_subgroup_barrier before each */
#include "jit/dialect/cuda/cuda.h"
#include "jit/dialect/dialect.h"
#include "jit/ir/builtins.h"
#include "jit/ir/ir.h"
#include "jit/ir/kernel.h"
#include "jit/ir/shim.h"

static bool may_be_shared(LLVMValueRef pointer, GHashTable *seen)
{
    while (!kiln_is_local(pointer) &&
           (LLVMIsAGetElementPtrInst(pointer) || LLVMIsAAddrSpaceCastInst(pointer) ||
            LLVMIsAConstantExpr(pointer)))
        pointer = LLVMGetOperand(pointer, 0);
    if ((LLVMIsAPHINode(pointer) || LLVMIsASelectInst(pointer)) && g_hash_table_add(seen, pointer))
        for (int i = 0; i < LLVMGetNumOperands(pointer); i++)
            if (may_be_shared(LLVMGetOperand(pointer, i), seen))
                return true;
    return kiln_is_local(pointer);
}

static bool is_volatile_shared(LLVMValueRef access, LLVMOpcode opcode)
{
    if (!kiln_ir_is(access, opcode) || !LLVMGetVolatile(access))
        return false;
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    return may_be_shared(LLVMGetOperand(access, opcode == LLVMStore), seen);
}

/* Whether such a load can follow the instruction with no barrier between them. */
static bool leads_to_load(LLVMValueRef start)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) work = g_ptr_array_new();
    g_ptr_array_add(work, start);
    while (work->len > 0) {
        LLVMValueRef at = g_ptr_array_steal_index(work, work->len - 1);
        kiln_builtin builtin = kiln_builtin_called(at);
        if (is_volatile_shared(at, LLVMLoad))
            return true;
        if (builtin == KILN_BUILTIN_BARRIER || builtin == KILN_BUILTIN_SUBGROUP_BARRIER)
            continue;
        if (LLVMGetNextInstruction(at))
            g_ptr_array_add(work, LLVMGetNextInstruction(at));
        for (unsigned i = 0; LLVMIsATerminatorInst(at) && i < LLVMGetNumSuccessors(at); i++)
            if (g_hash_table_add(seen, LLVMGetSuccessor(at, i)))
                g_ptr_array_add(work, LLVMGetFirstInstruction(LLVMGetSuccessor(at, i)));
    }
    return false;
}

static void add_barrier(kiln_unit *unit, LLVMValueRef before)
{
    kiln_ir_build_before(unit->builder, before);
    LLVMValueRef call =
        kiln_ir_call(unit->builder, kiln_builtin_name(KILN_BUILTIN_SUBGROUP_BARRIER),
                     LLVMVoidTypeInContext(unit->context), NULL, 0);
    kiln_dialect_strip_function(LLVMGetCalledValue(call));
}

static bool keep_in_step(kiln_unit *unit, LLVMValueRef kernel)
{
    bool needed = false;
    KILN_EACH_INSTRUCTION_IN (store, kernel)
        needed = needed || (is_volatile_shared(store, LLVMStore) && leads_to_load(store));
    if (!needed)
        return false;
    KILN_EACH_INSTRUCTION_IN (access, kernel)
        if (is_volatile_shared(access, LLVMStore) || is_volatile_shared(access, LLVMLoad))
            add_barrier(unit, access);
    return true;
}

void kiln_cuda_settle_warps(kiln_unit *unit, LLVMValueRef kernel)
{
    KILN_EACH_INSTRUCTION_IN (call, kernel) {
        if (!g_str_equal(kiln_ir_callee_name(call), KILN_CUDA_PREFIX "needs_warp"))
            continue;
        g_autoptr(kiln_message) function = kiln_ir_constant_string(LLVMGetOperand(call, 0));
        if (!kiln_kernel_warp_use(kernel))
            kiln_kernel_set_warp_use(kernel, function ? function : "a warp's functions");
        LLVMInstructionEraseFromParent(call);
    }
    if (keep_in_step(unit, kernel) && !kiln_kernel_warp_use(kernel))
        kiln_kernel_set_warp_use(kernel, "volatile __shared__ memory with no barrier");
}
