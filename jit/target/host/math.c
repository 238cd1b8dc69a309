/* Inlines the math functions that library/math.c has, and leaves the rest to SLEEF.
 *
 *   before:  call float @kiln.math.expf(float %x)      after:  the body of @kiln.fused.expf */
#include "jit/library.h"
#include "jit/target/host/host.h"

#include <string.h>

KILN_EMBED_LIBRARY(math_library, "jit/target/host/library/math.bc");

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
    LLVMModuleRef library = kiln_library_open(unit, math_library);
    KILN_EACH_FUNCTION (function, unit->module) {
        if (kiln_host_isa(unit).mask_registers)
            rename_if_defined(function, library, "kiln.avx512.");
        if (kiln_host_fuses(unit))
            rename_if_defined(function, library, "kiln.fused.");
        rename_if_defined(function, library, "kiln.host.");
    }
    KILN_EACH_FUNCTION (function, library)
        if (!LLVMIsDeclaration(function))
            kiln_ir_add_attribute(function, LLVMAttributeFunctionIndex, "alwaysinline", 0);
    KILN_TRY(kiln_library_link(unit, library));
    return kiln_unit_run(unit, "always-inline");
}
