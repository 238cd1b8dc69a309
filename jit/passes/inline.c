/* Inlines every call, so that targets see each kernel as one function. */
#include "jit/ir/builtins.h"
#include "jit/ir/ir.h"
#include "jit/passes/passes.h"

kiln_status kiln_pass_inline(kiln_unit *unit)
{
    KILN_EACH_FUNCTION (function, unit->module)
        if (!LLVMIsDeclaration(function) && !kiln_is_kernel(function))
            kiln_ir_add_attribute(function, (int)LLVMAttributeFunctionIndex, "alwaysinline", 0);
    return kiln_unit_run(unit, "always-inline,globaldce,"
                               "function(sroa,lower-expect,early-cse,lower-constant-intrinsics)");
}
