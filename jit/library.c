#include "jit/library.h"

#include "jit/ir/ir.h"
#include "jit/ir/shim.h"

#include <llvm-c/BitReader.h>
#include <llvm-c/Linker.h>

LLVMModuleRef kiln_library_open(kiln_unit *unit, kiln_library library)
{
    LLVMMemoryBufferRef buffer = LLVMCreateMemoryBufferWithMemoryRange(
        library.start, (uintptr_t)library.end - (uintptr_t)library.start, "", false);
    LLVMModuleRef module;
    if (LLVMGetBitcodeModuleInContext2(unit->context, buffer, &module))
        g_error("the embedded library is damaged: %s", unit->errors->str);
    return module;
}

LLVMTypeRef kiln_library_find(LLVMModuleRef library, const char *name)
{
    LLVMValueRef function = LLVMGetNamedFunction(library, name);
    return function && !LLVMIsDeclaration(function) ? LLVMGlobalGetValueType(function) : NULL;
}

kiln_status kiln_library_link(kiln_unit *unit, LLVMModuleRef library)
{
    LLVMSetTarget(library, LLVMGetTarget(unit->module));
    /* The layouts must agree while linking, and the library must keep its own: its bodies are read
     * only now, and take the address space of their allocas from it. */
    g_autofree char *layout = g_strdup(LLVMGetDataLayoutStr(unit->module));
    LLVMSetDataLayout(unit->module, LLVMGetDataLayoutStr(library));
    /* The linker copies a link-once function only if it is used. */
    KILN_EACH_FUNCTION (function, library)
        if (!LLVMIsDeclaration(function) && LLVMGetLinkage(function) == LLVMExternalLinkage)
            LLVMSetLinkage(function, LLVMLinkOnceODRLinkage);
    kiln_ir_strip_module(library); /* Its flags could conflict with the unit's. */
    bool failed = LLVMLinkModules2(unit->module, library);
    LLVMSetDataLayout(unit->module, layout);
    if (failed)
        return kiln_fail(KILN_ERROR_COMPILE, "%s: %s", unit->name, unit->errors->str);
    KILN_EACH_FUNCTION (function, unit->module)
        if (LLVMGetLinkage(function) == LLVMLinkOnceODRLinkage)
            LLVMSetLinkage(function, LLVMInternalLinkage);
    return KILN_OK;
}
