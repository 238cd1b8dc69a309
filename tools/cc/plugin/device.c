/* Makes a kernel's own module. It stays as clang wrote it, for the JIT to normalise, apart from
 * what only the whole file or the host's command line can explain. */
#include "jit/ir/builtins.h"
#include "jit/ir/ir.h"
#include "tools/cc/plugin/plugin.h"
#include "tools/cc/plugin/shim.h"
#include "tools/cc/settings.h"

#include <llvm-c/DebugInfo.h>
#include <llvm-c/Error.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <stdlib.h>
#include <string.h>

static void make_internal(LLVMValueRef global)
{
    if (!LLVMIsDeclaration(global))
        LLVMSetLinkage(global, LLVMInternalLinkage);
}

static void expose_only(LLVMModuleRef module, LLVMValueRef root)
{
    KILN_EACH_GLOBAL (variable, module)
        make_internal(variable);
    KILN_EACH_FUNCTION (function, module)
        if (function != root)
            make_internal(function);
    LLVMSetVisibility(root, LLVMDefaultVisibility);
}

static void remove_instrumentation(LLVMModuleRef module)
{
    bool found = false;
    KILN_EACH_FUNCTION (function, module) {
        if (kiln_strip_instrumentation(function)) {
            kiln_ir_remove_attribute(function, LLVMAttributeFunctionIndex, "optnone");
            found = true;
        }
    }
    if (!found)
        return;
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMCantFail(LLVMRunPasses(module, "function(simplifycfg,adce),globaldce", NULL, options));
    LLVMDisposePassBuilderOptions(options);
}

/* The host may write to these, so their first value must not pass for their value. As mere
 * declarations, the JIT refuses them. */
static void withhold_host_variables(LLVMModuleRef module, const kiln_marks *marks)
{
    KILN_EACH_GLOBAL (variable, module) {
        if (!LLVMIsGlobalConstant(variable) && !kiln_marks_is_local(marks, variable)) {
            LLVMSetInitializer(variable, NULL);
            LLVMSetLinkage(variable, LLVMExternalLinkage);
        }
    }
}

/* As clang itself would at -O0, which is how the JIT knows a kernel for the debugger. */
static void note_debug_build(LLVMValueRef kernel)
{
    if (!getenv(KILN_CC_UNOPTIMISED) || !kiln_has_debug_info(LLVMGetGlobalParent(kernel)))
        return;
    kiln_ir_remove_attribute(kernel, LLVMAttributeFunctionIndex, "alwaysinline");
    kiln_ir_remove_attribute(kernel, LLVMAttributeFunctionIndex, "optsize");
    kiln_ir_remove_attribute(kernel, LLVMAttributeFunctionIndex, "minsize");
    kiln_ir_add_attribute(kernel, LLVMAttributeFunctionIndex, "noinline", 0);
    kiln_ir_add_attribute(kernel, LLVMAttributeFunctionIndex, "optnone", 0);
}

/* Several images of this file may be linked together, and must then share its local variables. The
 * name of a function that it exports sets them apart from another file's. */
static void share_locals(LLVMModuleRef module, const kiln_marks *marks)
{
    KILN_EACH_GLOBAL (variable, module) {
        if (!kiln_marks_is_local(marks, variable))
            continue;
        g_autofree char *name = g_strconcat(kiln_ir_name(variable), ".beside.",
                                            kiln_ir_name(marks->exports->pdata[0]), NULL);
        LLVMSetValueName2(variable, name, strlen(name));
        LLVMSetLinkage(variable, LLVMLinkOnceODRLinkage);
    }
}

LLVMModuleRef kiln_device_module(LLVMValueRef root, bool kernel, const kiln_marks *marks)
{
    LLVMModuleRef module = kiln_extract(root);
    LLVMValueRef copy = LLVMGetNamedFunction(module, kiln_ir_name(root));
    expose_only(module, copy);
    kiln_set_kernel(copy, kernel);
    remove_instrumentation(module);
    note_debug_build(copy);
    withhold_host_variables(module, marks);
    kiln_marks_restore(marks, module);
    if (marks->exports->len)
        share_locals(module, marks);
    return module;
}
