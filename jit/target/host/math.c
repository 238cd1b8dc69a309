/* Inlines the math functions that library/math.c has, and leaves the rest to SLEEF.
 *
 *   before:  call float @kiln.math.expf(float %x)      after:  the body of @kiln.fused.expf */
#include "jit/target/host/host.h"

#include <llvm-c/BitReader.h>
#include <llvm-c/Linker.h>
#include <string.h>

__asm__(".pushsection .rodata\n"
        ".balign 4\n"
        "library_start: .incbin \"jit/target/host/library/math.bc\"\n"
        "library_end:\n"
        ".popsection");
extern const char library_start[] __attribute__((visibility("hidden")));
extern const char library_end[] __attribute__((visibility("hidden")));

static bool is_math(LLVMValueRef function)
{
    return g_str_has_prefix(kiln_ir_name(function), KILN_MATH_PREFIX);
}

static void rename_if_defined(LLVMValueRef function, LLVMModuleRef library, const char *prefix)
{
    if (!is_math(function))
        return;
    g_autofree char *name =
        g_strconcat(prefix, kiln_ir_name(function) + strlen(KILN_MATH_PREFIX), NULL);
    if (LLVMGetNamedFunction(library, name))
        LLVMSetValueName2(function, name, strlen(name));
}

kiln_status kiln_host_inline_math(kiln_unit *unit)
{
    bool any = false;
    KILN_EACH_FUNCTION (function, unit->module)
        any |= is_math(function);
    if (!any)
        return KILN_OK;
    LLVMMemoryBufferRef bitcode = LLVMCreateMemoryBufferWithMemoryRange(
        library_start, (uintptr_t)library_end - (uintptr_t)library_start, "math", false);
    LLVMModuleRef library;
    if (LLVMGetBitcodeModuleInContext2(unit->context, bitcode, &library))
        return kiln_fail(KILN_ERROR_COMPILE, "cannot read the math library: %s", unit->errors->str);
    LLVMSetTarget(library, LLVMGetTarget(unit->module));

    KILN_EACH_FUNCTION (function, unit->module) {
        if (kiln_host_fuses(unit))
            rename_if_defined(function, library, "kiln.fused.");
        rename_if_defined(function, library, "kiln.host.");
    }
    KILN_EACH_FUNCTION (function, library)
        if (!LLVMIsDeclaration(function)) {
            LLVMSetLinkage(function, LLVMLinkOnceODRLinkage);
            kiln_ir_add_attribute(function, LLVMAttributeFunctionIndex, "alwaysinline", 0);
        }
    if (LLVMLinkModules2(unit->module, library))
        return kiln_fail(KILN_ERROR_COMPILE, "cannot link the math library: %s", unit->errors->str);
    return kiln_unit_run(unit, "always-inline");
}
