/* One thread runs a whole group, so atomics on local memory need no lock, and a fence within the
 * group no instruction.
 *
 *   before:  atomicrmw add ptr addrspace(3) %p, i32 1      after:  load, add and store */
#include "jit/target/host/host.h"
#include "jit/vectorise/shim.h"

#include <string.h>

static bool is_local(LLVMValueRef address)
{
    while (LLVMIsAGetElementPtrInst(address) || LLVMIsAAddrSpaceCastInst(address))
        address = LLVMGetOperand(address, 0);
    return LLVMGetPointerAddressSpace(LLVMTypeOf(address)) == KILN_SPACE_LOCAL;
}

static bool is_update(LLVMValueRef instruction)
{
    return LLVMIsAAtomicRMWInst(instruction) || LLVMIsAAtomicCmpXchgInst(instruction);
}

/* x86 knows only these two scopes, and takes any other fence for the narrower. */
void kiln_host_narrow_scopes(kiln_host_kernel *k)
{
    unsigned group = LLVMGetSyncScopeID(k->unit->context, "workgroup", strlen("workgroup"));
    KILN_EACH_INSTRUCTION_IN (instruction, k->item) {
        if (LLVMIsAFenceInst(instruction))
            LLVMSetAtomicSingleThread(instruction, LLVMGetAtomicSyncScopeID(instruction) == group);
        else if (is_update(instruction))
            LLVMSetAtomicSingleThread(instruction, is_local(LLVMGetOperand(instruction, 0)));
        else if (LLVMIsAtomic(instruction))
            LLVMSetAtomicSingleThread(instruction, false);
    }
}

/* Only after vectorising: lanes that update one address must still take turns. */
void kiln_host_unlock_atomics(LLVMValueRef function)
{
    KILN_EACH_INSTRUCTION_IN (instruction, function)
        if (is_update(instruction) && LLVMIsAtomicSingleThread(instruction))
            kiln_shim_lower_atomic(instruction);
}
