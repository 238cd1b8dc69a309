/* CUDA's warps have 32 lanes, so a kernel that needs them widens any narrower sub-group. */
#include "jit/ir/builtins.h"
#include "jit/ir/ir.h"
#include "jit/ir/kernel.h"
#include "jit/passes/passes.h"

void kiln_pass_make_room_for_warps(kiln_unit *unit)
{
    KILN_EACH_FUNCTION (function, unit->module)
        if (kiln_is_kernel(function) && kiln_kernel_warp_use(function))
            unit->variant.subgroup_size = MAX(unit->variant.subgroup_size, KILN_WARP);
}
