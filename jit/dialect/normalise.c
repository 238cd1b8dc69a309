/* The stages from any dialect to checked normal form. kiln-cc's plugin runs them too, to refuse at
 * build time just what the JIT would. */
#include "jit/dialect/cuda/cuda.h"
#include "jit/dialect/dialect.h"
#include "jit/passes/passes.h"
#include "jit/passes/target.h"

kiln_status kiln_dialect_normalise(kiln_unit *unit, kiln_dialect dialect, bool from_c)
{
    if (dialect == KILN_DIALECT_CUDA)
        kiln_cuda_mark_module(unit);
    bool has_cuda = kiln_cuda_is_marked(unit);
    KILN_TRY(kiln_dialect_find_kernels(unit, dialect));
    kiln_dialect_wrap_declarations(unit);
    kiln_dialect_relax_math(unit);
    if (dialect == KILN_DIALECT_OPENCL)
        KILN_TRY(kiln_dialect_lower_opencl(unit));
    if (dialect == KILN_DIALECT_CUDA)
        KILN_TRY(kiln_dialect_lower_cuda(unit));
    kiln_dialect_gather_reports(unit);
    KILN_TRY(kiln_dialect_gather_panics(unit));
    KILN_TRY(kiln_dialect_lower_builtins(unit));
    KILN_TRY(kiln_dialect_lower_libm(unit));
    KILN_TRY(kiln_dialect_mark_parameters(unit));
    kiln_dialect_strip_host(unit);
    KILN_TRY(kiln_dialect_declare_reductions(unit));
    kiln_dialect_shape_kernels(unit, from_c);
    kiln_dialect_protect_barriers(unit);
    kiln_pass_keep_overruns(unit);
    KILN_TRY(kiln_unit_run(unit, "function(scalarize-masked-mem-intrin,sroa),globaldce"));
    KILN_TRY(kiln_pass_drop_host_branches(unit));
    KILN_TRY(kiln_dialect_resolve(unit));
    if (has_cuda)
        KILN_TRY(kiln_dialect_finish_cuda(unit));
    KILN_TRY(kiln_dialect_validate(unit));
    KILN_TRY(kiln_dialect_lower_reports(unit));
    return kiln_unit_checkpoint(unit, "prepared");
}

kiln_status kiln_dialect_make_part(kiln_unit *unit, kiln_dialect dialect, bool from_c)
{
    if (dialect == KILN_DIALECT_CUDA)
        kiln_cuda_mark_module(unit);
    KILN_TRY(kiln_dialect_mark_part(unit));
    if (dialect == KILN_DIALECT_OPENCL)
        KILN_TRY(kiln_dialect_lower_opencl(unit));
    if (dialect == KILN_DIALECT_CUDA)
        KILN_TRY(kiln_dialect_lower_cuda(unit));
    if (from_c)
        kiln_dialect_shape_kernels(unit, true);
    return kiln_unit_checkpoint(unit, "part");
}
