/* Inlines every direct call, so that targets see each kernel as one function. */
#include "jit/ir/builtins.h"
#include "jit/ir/ir.h"
#include "jit/passes/passes.h"

/* Validation has bounded only what the kernels call, so nothing else may be marked. */
static void mark_callees(LLVMValueRef function, GHashTable *seen)
{
    KILN_EACH_INSTRUCTION_IN (instruction, function) {
        LLVMValueRef callee = kiln_ir_called_definition(instruction);
        if (!callee || !g_hash_table_add(seen, callee))
            continue;
        kiln_ir_add_attribute(callee, LLVMAttributeFunctionIndex, "alwaysinline", 0);
        mark_callees(callee, seen);
    }
}

kiln_status kiln_pass_inline_calls(kiln_unit *unit)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    KILN_EACH_FUNCTION (function, unit->module)
        if (kiln_is_kernel(function))
            mark_callees(function, seen);
    return kiln_unit_run(unit, "always-inline,globaldce");
}

kiln_status kiln_pass_inline(kiln_unit *unit)
{
    KILN_TRY(kiln_pass_inline_calls(unit));
    return kiln_unit_run(unit, "function(sroa,lower-expect,early-cse,lower-constant-intrinsics)");
}
