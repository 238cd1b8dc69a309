/* Turns calls of kiln/atomic.h's functions into instructions.
 *
 *   before:  call i32 @kiln_atomic_fetch_max_u32(ptr %p, i32 %v, i32 2, i32 1)
 *   after:   atomicrmw umax ptr %p, i32 %v syncscope("workgroup") acquire */
#include "jit/ir/atomics.h"
#include "jit/dialect/dialect.h"
#include "jit/ir/ir.h"

enum { MAX_ARGS = 5 };

static void lower_call(kiln_unit *unit, LLVMValueRef function, LLVMValueRef call)
{
    LLVMValueRef args[MAX_ARGS];
    for (unsigned i = 0; i < LLVMCountParams(function); i++)
        args[i] = LLVMGetOperand(call, i);
    kiln_ir_build_before(unit->builder, call);
    LLVMValueRef result = kiln_atomic_build_function(unit->builder, function, args);
    if (LLVMGetFirstUse(call))
        LLVMReplaceAllUsesWith(call, result);
    LLVMInstructionEraseFromParent(call);
}

kiln_status kiln_dialect_lower_atomics(kiln_unit *unit)
{
    KILN_EACH_FUNCTION (function, unit->module) {
        LLVMTypeRef type = kiln_atomic_function_type(function);
        if (!type)
            continue;
        if (type != LLVMGlobalGetValueType(function)) {
            g_autoptr(kiln_message) given = LLVMPrintTypeToString(LLVMGlobalGetValueType(function));
            g_autoptr(kiln_message) right = LLVMPrintTypeToString(type);
            return kiln_fail(KILN_ERROR_COMPILE, "%s declares '%s' as %s, but its type is %s",
                             unit->name, kiln_ir_name(function), given, right);
        }
        g_autoptr(GPtrArray) calls = kiln_ir_calls_of(function);
        for (unsigned i = 0; i < calls->len; i++)
            lower_call(unit, function, calls->pdata[i]);
    }
    return KILN_OK;
}
