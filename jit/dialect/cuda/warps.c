/* Marks the kernels that need warps of 32 lanes: those that call a warp's functions, and those
 * that pass values through volatile memory with no barrier, trusting the lanes to keep step.
 *
 *   before:  store volatile %sum, ptr %s          after:  the same, with a call of
 *            load volatile ptr %s.plus.16                 @kiln_subgroup_barrier before each */
#include "jit/dialect/cuda/cuda.h"
#include "jit/dialect/dialect.h"
#include "jit/ir/builtins.h"
#include "jit/ir/ir.h"
#include "jit/ir/kernel.h"
#include "jit/ir/shim.h"

/* Stops early at a pointer to shared memory. */
static LLVMValueRef base_of(LLVMValueRef pointer)
{
    while (!kiln_is_local(pointer) &&
           (LLVMIsAGetElementPtrInst(pointer) || LLVMIsAAddrSpaceCastInst(pointer) ||
            LLVMIsAConstantExpr(pointer)))
        pointer = LLVMGetOperand(pointer, 0);
    return pointer;
}

static bool may_be_shared(LLVMValueRef pointer, GHashTable *seen)
{
    pointer = base_of(pointer);
    if ((LLVMIsAPHINode(pointer) || LLVMIsASelectInst(pointer)) && g_hash_table_add(seen, pointer))
        for (int i = 0; i < LLVMGetNumOperands(pointer); i++)
            if (may_be_shared(LLVMGetOperand(pointer, i), seen))
                return true;
    return kiln_is_local(pointer);
}

static bool is_shared(LLVMValueRef pointer)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    return may_be_shared(pointer, seen);
}

/* The address of a volatile load or store that other lanes can see, or NULL. */
static LLVMValueRef volatile_address(LLVMValueRef access)
{
    if (!(LLVMIsALoadInst(access) || LLVMIsAStoreInst(access)) || !LLVMGetVolatile(access))
        return NULL;
    LLVMValueRef pointer = LLVMGetOperand(access, kiln_ir_is(access, LLVMStore));
    return LLVMIsAAllocaInst(base_of(pointer)) ? NULL : pointer;
}

/* Global memory is also volatile for flags and counters that blocks share, which need no warps. So
 * there it takes a load of another element of the same array. */
static bool may_receive(LLVMValueRef loaded, LLVMValueRef stored)
{
    return is_shared(stored) ? is_shared(loaded)
                             : loaded != stored && base_of(loaded) == base_of(stored);
}

static bool is_fence(LLVMValueRef instruction)
{
    return LLVMIsAFenceInst(instruction) ||
           g_str_equal(kiln_ir_callee_name(instruction), "kiln_atomic_fence");
}

/* Whether a load of what a volatile store wrote can follow it, with no barrier between them. */
static bool leads_to_load(LLVMValueRef store)
{
    LLVMValueRef stored = volatile_address(store);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) work = g_ptr_array_new();
    g_ptr_array_add(work, store);
    while (work->len > 0) {
        LLVMValueRef at = g_ptr_array_steal_index(work, work->len - 1);
        kiln_builtin builtin = kiln_builtin_called(at);
        if (LLVMIsALoadInst(at) && volatile_address(at) &&
            may_receive(volatile_address(at), stored))
            return true;
        if (builtin == KILN_BUILTIN_BARRIER || builtin == KILN_BUILTIN_SUBGROUP_BARRIER ||
            (is_fence(at) && !is_shared(stored)))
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

/* The array in global memory that a volatile access is to. NULL stands for all of shared memory. */
static LLVMValueRef channel_of(LLVMValueRef access)
{
    return is_shared(volatile_address(access)) ? NULL : base_of(volatile_address(access));
}

static bool keep_in_step(kiln_unit *unit, LLVMValueRef kernel)
{
    g_autoptr(GHashTable) channels = g_hash_table_new(NULL, NULL);
    KILN_EACH_INSTRUCTION_IN (store, kernel)
        if (LLVMIsAStoreInst(store) && volatile_address(store) && leads_to_load(store))
            g_hash_table_add(channels, channel_of(store));
    KILN_EACH_INSTRUCTION_IN (access, kernel)
        if (volatile_address(access) && g_hash_table_contains(channels, channel_of(access)))
            add_barrier(unit, access);
    return g_hash_table_size(channels) > 0;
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
        kiln_kernel_set_warp_use(kernel, "volatile memory with no barrier");
}
