#include "jit/dialect/dialect.h"
#include "jit/ir/builtins.h"
#include "jit/ir/ir.h"

kiln_status kiln_dialect_validate(kiln_unit *unit)
{
    KILN_EACH_FUNCTION (function, unit->module) {
        const char *name = kiln_ir_name(function);
        if (LLVMIsDeclaration(function) && !LLVMGetIntrinsicID(function) &&
            !kiln_builtin_named(name) && !g_str_has_prefix(name, KILN_MATH_PREFIX))
            return kiln_fail(KILN_ERROR_COMPILE, "%s calls undefined function '%s'", unit->name,
                             name);
    }
    return KILN_OK;
}
