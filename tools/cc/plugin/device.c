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

static void expose_only(LLVMModuleRef module, LLVMValueRef kernel)
{
    KILN_EACH_GLOBAL (variable, module)
        make_internal(variable);
    KILN_EACH_FUNCTION (function, module)
        if (function != kernel)
            make_internal(function);
    LLVMSetVisibility(kernel, LLVMDefaultVisibility);
    LLVMAddAttributeAtIndex(kernel, LLVMAttributeFunctionIndex,
                            LLVMCreateStringAttribute(LLVMGetModuleContext(module),
                                                      KILN_KERNEL_ATTRIBUTE,
                                                      strlen(KILN_KERNEL_ATTRIBUTE), "", 0));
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
    if (!getenv(KILN_CC_UNOPTIMISED) || !LLVMGetSubprogram(kernel))
        return;
    kiln_ir_remove_attribute(kernel, LLVMAttributeFunctionIndex, "alwaysinline");
    kiln_ir_remove_attribute(kernel, LLVMAttributeFunctionIndex, "optsize");
    kiln_ir_remove_attribute(kernel, LLVMAttributeFunctionIndex, "minsize");
    kiln_ir_add_attribute(kernel, LLVMAttributeFunctionIndex, "noinline", 0);
    kiln_ir_add_attribute(kernel, LLVMAttributeFunctionIndex, "optnone", 0);
}

LLVMModuleRef kiln_device_module(LLVMValueRef kernel, const kiln_marks *marks)
{
    LLVMModuleRef module = kiln_extract(kernel);
    expose_only(module, LLVMGetNamedFunction(module, kiln_ir_name(kernel)));
    remove_instrumentation(module);
    note_debug_build(LLVMGetNamedFunction(module, kiln_ir_name(kernel)));
    withhold_host_variables(module, marks);
    kiln_marks_restore(marks, module);
    return module;
}
