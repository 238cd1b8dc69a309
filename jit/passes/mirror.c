/* Readies stepped kernels for a debugger, before any pass can lose their variables.
 *
 *   before:  %y = fmul float %a, %x          after:  %y = fmul float %a, %x
 *            #dbg_value(float %y, "y")               store volatile float %y, ptr %y.mirror */
#include "jit/explain/explain.h"
#include "jit/ir/builtins.h"
#include "jit/ir/debug.h"
#include "jit/ir/ir.h"
#include "jit/passes/passes.h"

#include <string.h>

static void mirror_all_reached(LLVMValueRef function, GHashTable *seen)
{
    if (!g_hash_table_add(seen, function))
        return;
    kiln_debug_mirror_variables(function);
    KILN_EACH_INSTRUCTION_IN (instruction, function) {
        LLVMValueRef callee = kiln_ir_called_definition(instruction);
        if (callee)
            mirror_all_reached(callee, seen);
    }
}

void kiln_pass_mirror_variables(kiln_unit *unit)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    KILN_EACH_FUNCTION (function, unit->module) {
        if (unit->remarks && kiln_is_kernel(function) && kiln_debug_is_stepped(function))
            kiln_remark(
                unit, kiln_ir_name(function),
                "built with -g and no -O, so it runs as scalar code; with -O2 it would be:");
        if (!kiln_is_kernel(function) || unit->remarks || unit->variant.flags & KILN_VARIANT_CHECK)
            LLVMRemoveStringAttributeAtIndex(function, LLVMAttributeFunctionIndex,
                                             KILN_STEPPED_ATTRIBUTE,
                                             strlen(KILN_STEPPED_ATTRIBUTE));
        else if (unit->variant.flags & KILN_VARIANT_STEPPED)
            kiln_debug_set_stepped(function);
        if (kiln_debug_is_stepped(function))
            mirror_all_reached(function, seen);
    }
}
