/* Makes each reduction an atomic update of its own. */
#include "jit/ir/reductions.h"
#include "jit/ir/ir.h"
#include "jit/passes/passes.h"

void kiln_pass_make_reductions_atomic(kiln_unit *unit)
{
    KILN_EACH_FUNCTION (function, unit->module) {
        if (!kiln_is_reduction(function, NULL))
            continue;
        g_autoptr(GPtrArray) calls = kiln_ir_calls_of(function);
        for (unsigned i = 0; i < calls->len; i++)
            kiln_reduction_make_atomic(unit->builder, calls->pdata[i]);
    }
}
