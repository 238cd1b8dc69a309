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

/* A profile shows these names, and the rest are inlined. */
static void name_after(LLVMValueRef function, LLVMValueRef entry)
{
    g_autofree char *name = g_strdup_printf("%s.%s", kiln_ir_name(entry), kiln_ir_name(function));
    LLVMSetValueName2(function, name, strlen(name));
}

void kiln_host_describe(const kiln_host_kernel *k, LLVMValueRef entry)
{
    KILN_EACH_INSTRUCTION_IN (call, entry)
        if (kiln_ir_called_definition(call))
            name_after(kiln_ir_called_definition(call), entry);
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
