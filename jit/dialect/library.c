#include "jit/dialect/library.h"

#include "jit/ir/builtins.h"
#include "jit/ir/ir.h"
#include "jit/ir/shim.h"

#include <llvm-c/BitReader.h>
#include <llvm-c/Linker.h>

#define EMBED(name)                                                    \
    extern const char kiln_##name##_start[], kiln_##name##_end[];      \
    __asm__(".pushsection .rodata\n.balign 8\nkiln_" #name "_start:\n" \
            ".incbin \"jit/dialect/library/" #name ".bc\"\nkiln_" #name "_end:\n.popsection")
EMBED(libm);
EMBED(opencl);

LLVMModuleRef kiln_library_open(kiln_unit *unit, kiln_library library)
{
    const char *start = library == KILN_LIBRARY_LIBM ? kiln_libm_start : kiln_opencl_start;
    const char *end = library == KILN_LIBRARY_LIBM ? kiln_libm_end : kiln_opencl_end;
    LLVMMemoryBufferRef buffer =
        LLVMCreateMemoryBufferWithMemoryRange(start, (uintptr_t)end - (uintptr_t)start, "", false);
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
    LLVMSetDataLayout(library, LLVMGetDataLayoutStr(unit->module));
    /* The linker copies a link-once function only if it is used. */
    KILN_EACH_FUNCTION (function, library)
        if (!LLVMIsDeclaration(function) && LLVMGetLinkage(function) == LLVMExternalLinkage)
            LLVMSetLinkage(function, LLVMLinkOnceODRLinkage);
    kiln_ir_strip_module(unit->module); /* Its flags could conflict with the library's. */
    if (LLVMLinkModules2(unit->module, library))
        return kiln_fail(KILN_ERROR_COMPILE, "%s: %s", unit->name, unit->errors->str);
    KILN_EACH_FUNCTION (function, unit->module)
        if (LLVMGetLinkage(function) == LLVMLinkOnceODRLinkage)
            LLVMSetLinkage(function, LLVMInternalLinkage);
    return KILN_OK;
}
