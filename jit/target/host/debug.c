/* Carries what -g said about a kernel over to the functions that the host target builds from it.
 * Vectorised code keeps its lines and its parameters. A stepped kernel keeps every variable: it
 * stays scalar and unoptimised, and its variables lie in private memory. */
#include "jit/ir/debug.h"
#include "jit/target/host/host.h"

#include <string.h>

/* Of the function that the driver calls (common/cpu_abi.h). */
enum { ENTRY_ARGS = 1 };

void kiln_host_forbid_optimisation(LLVMValueRef function)
{
    kiln_ir_remove_attribute(function, LLVMAttributeFunctionIndex, "alwaysinline");
    kiln_ir_add_attribute(function, LLVMAttributeFunctionIndex, "noinline", 0);
    kiln_ir_add_attribute(function, LLVMAttributeFunctionIndex, "optnone", 0);
}

/* Names what a function calls after the entry, for profiles. Most will be inlined. */
static void name_callees(LLVMValueRef caller, const char *entry, LLVMTypeRef frame_type)
{
    KILN_EACH_INSTRUCTION_IN (call, caller) {
        LLVMValueRef callee = kiln_ir_called_definition(call);
        if (!callee || LLVMGlobalGetValueType(callee) != frame_type)
            continue;
        g_autofree char *name = g_strdup_printf("%s.%s", entry, kiln_ir_name(callee));
        LLVMSetValueName2(callee, name, strlen(name));
        name_callees(callee, entry, frame_type);
    }
}

void kiln_host_describe(const kiln_host_kernel *k, LLVMValueRef entry)
{
    name_callees(entry, kiln_ir_name(entry), LLVMGlobalGetValueType(k->regions[0].function));
    if (!k->stepped) {
        kiln_debug_copy_variables(k->item, KILN_FRAME_ARGS, entry, ENTRY_ARGS);
        return;
    }
    for (unsigned i = 0; i < k->function_count; i++) {
        LLVMValueRef function = k->regions[i].function;
        kiln_host_forbid_optimisation(function);
        kiln_debug_copy_variables(k->item, KILN_FRAME_ARGS, function, KILN_FRAME_ARGS);
        kiln_debug_copy_variables(k->item, KILN_FRAME_PRIVATE, function, KILN_FRAME_PRIVATE);
    }
}
