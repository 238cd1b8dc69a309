/* A kernel's code is not loaded until its first launch. Asked to stop at one of its lines before
 * then, a debugger would take the next line that has code, which is the host's. So with -g the host
 * keeps a function, never called, that has a no-op on each of the kernel's lines. */
#include "jit/ir/debug.h"
#include "jit/ir/ir.h"
#include "tools/cc/plugin/plugin.h"
#include "tools/cc/plugin/shim.h"

#include <llvm-c/DebugInfo.h>

static void copy_all_reached(LLVMValueRef from, LLVMValueRef to, GHashTable *seen)
{
    if (!g_hash_table_add(seen, from))
        return;
    kiln_debug_copy_lines(from, to);
    KILN_EACH_INSTRUCTION_IN (instruction, from)
        if (kiln_ir_called_definition(instruction))
            copy_all_reached(kiln_ir_called_definition(instruction), to, seen);
}

void kiln_keep_lines(const kiln_marks *marks)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    LLVMValueRef holder = NULL;
    for (unsigned i = 0; i < marks->kernels->len; i++) {
        LLVMValueRef kernel = marks->kernels->pdata[i];
        if (!LLVMGetSubprogram(kernel) || !kiln_has_debug_info(LLVMGetGlobalParent(kernel)))
            continue;
        if (!holder) {
            LLVMContextRef context = LLVMGetValueContext(kernel);
            holder =
                LLVMAddFunction(LLVMGetGlobalParent(kernel), "kiln.lines",
                                LLVMFunctionType(LLVMVoidTypeInContext(context), NULL, 0, false));
            LLVMBuilderRef builder = LLVMCreateBuilderInContext(context);
            LLVMPositionBuilderAtEnd(builder, LLVMAppendBasicBlockInContext(context, holder, ""));
            LLVMBuildRetVoid(builder);
            LLVMDisposeBuilder(builder);
        }
        copy_all_reached(kernel, holder, seen);
    }
    if (!holder)
        return;
    LLVMSetLinkage(holder, LLVMInternalLinkage);
    kiln_ir_add_attribute(holder, LLVMAttributeFunctionIndex, "noinline", 0);
    kiln_ir_add_attribute(holder, LLVMAttributeFunctionIndex, "optnone", 0);
    kiln_debug_adopt_lines(holder);
    kiln_mark_used(LLVMGetGlobalParent(holder), &holder, 1);
}
