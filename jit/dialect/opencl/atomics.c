/* OpenCL C 1.2's atomic_ and atom_ functions, which order nothing but their own location.
 *
 *   before:  call i32 @atomic_inc(ptr addrspace(3) %p)
 *   after:   atomicrmw add ptr addrspace(3) %p, i32 1 syncscope("workgroup") monotonic
 */
#include "jit/dialect/opencl/call.h"
#include "jit/ir/builtins.h"
#include "jit/ir/ir.h"

#include <string.h>

static const struct {
    const char *name;
    unsigned count;
    LLVMAtomicRMWBinOp with_sign, without_sign;
} operations[] = {
    {"add", 2, LLVMAtomicRMWBinOpAdd, LLVMAtomicRMWBinOpAdd},
    {"sub", 2, LLVMAtomicRMWBinOpSub, LLVMAtomicRMWBinOpSub},
    {"inc", 1, LLVMAtomicRMWBinOpAdd, LLVMAtomicRMWBinOpAdd},
    {"dec", 1, LLVMAtomicRMWBinOpSub, LLVMAtomicRMWBinOpSub},
    {"xchg", 2, LLVMAtomicRMWBinOpXchg, LLVMAtomicRMWBinOpXchg},
    {"min", 2, LLVMAtomicRMWBinOpMin, LLVMAtomicRMWBinOpUMin},
    {"max", 2, LLVMAtomicRMWBinOpMax, LLVMAtomicRMWBinOpUMax},
    {"and", 2, LLVMAtomicRMWBinOpAnd, LLVMAtomicRMWBinOpAnd},
    {"or", 2, LLVMAtomicRMWBinOpOr, LLVMAtomicRMWBinOpOr},
    {"xor", 2, LLVMAtomicRMWBinOpXor, LLVMAtomicRMWBinOpXor},
};

LLVMValueRef kiln_cl_build_atomic(const kiln_cl_call *call)
{
    const char *name = strchr(call->signature.name, '_') + 1;
    unsigned count = call->signature.count;
    LLVMValueRef pointer = call->args[0];
    if (g_str_equal(name, "cmpxchg") && count == 3) {
        LLVMValueRef pair = LLVMBuildAtomicCmpXchgSyncScope(
            call->builder, pointer, call->args[1], call->args[2], LLVMAtomicOrderingMonotonic,
            LLVMAtomicOrderingMonotonic, kiln_atomic_scope(pointer));
        return LLVMBuildExtractValue(call->builder, pair, 0, "");
    }
    for (size_t i = 0; i < G_N_ELEMENTS(operations); i++) {
        if (!g_str_equal(name, operations[i].name) || count != operations[i].count)
            continue;
        bool is_signed = kiln_cl_is_signed(call->signature.letters[0]);
        return LLVMBuildAtomicRMWSyncScope(
            call->builder, is_signed ? operations[i].with_sign : operations[i].without_sign,
            pointer, count == 2 ? call->args[1] : LLVMConstInt(call->result, 1, false),
            LLVMAtomicOrderingMonotonic, kiln_atomic_scope(pointer));
    }
    return NULL;
}
