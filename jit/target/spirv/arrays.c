/* Unrolls short loops, so that the private arrays which they index become values. Intel's CPU
 * runtime is given volatile stores to private memory (lib/opencl/volatile.c), and so cannot do that
 * itself. Kernels whose work-items meet keep their loops, which other passes have shaped for
 * drivers. */
#include "jit/ir/subgroups.h"
#include "jit/target/spirv/passes.h"

#define UNROLL KILN_FULL_UNROLL ",instsimplify,simplifycfg,"

static bool has_private_memory(LLVMValueRef function)
{
    KILN_EACH_INSTRUCTION_IN (instruction, function)
        if (LLVMIsAAllocaInst(instruction))
            return true;
    return false;
}

kiln_status kiln_spirv_dissolve_arrays(kiln_unit *unit)
{
    KILN_EACH_FUNCTION (kernel, unit->module)
        if (has_private_memory(kernel) && !kiln_has_barriers(kernel) &&
            !kiln_subgroup_has_exchanges(kernel))
            KILN_TRY(kiln_unit_run_on(unit, kernel,
                                      "loop(loop-rotate)," UNROLL UNROLL "sroa,early-cse"));
    return KILN_OK;
}
