/* Keeps a driver from vectorising a kernel whose pointers walk through private memory, as those of
 * the string functions do. With AVX-512, Intel's CPU runtime stores through wild ones.
 *
 *   before:  %p = phi ptr [%array, %entry], [%next, %loop]
 *   after:   the kernel has vec_type_hint(int4), which says that it is vectorised already */
#include "jit/ir/subgroups.h"
#include "jit/target/spirv/passes.h"

static bool walks_private_memory(LLVMValueRef kernel)
{
    KILN_EACH_BLOCK (block, kernel)
        KILN_EACH_PHI (phi, block)
            if (LLVMGetTypeKind(LLVMTypeOf(phi)) == LLVMPointerTypeKind &&
                LLVMGetPointerAddressSpace(LLVMTypeOf(phi)) == KILN_SPIRV_PRIVATE)
                return true;
    return false;
}

void kiln_spirv_keep_scalar(const kiln_unit *unit, LLVMValueRef kernel)
{
    LLVMMetadataRef hint[] = {
        LLVMValueAsMetadata(LLVMGetPoison(LLVMVectorType(kiln_spirv_int(unit, 32), 4))),
        LLVMValueAsMetadata(kiln_spirv_const(unit, 32, 1)),
    };
    /* There a sub-group is a vector, so one that exchanges values must stay so. */
    if (!kiln_subgroup_has_exchanges(kernel))
        kiln_ir_set_global_metadata(kernel, KILN_SPIRV_SCALAR_MARK, hint, G_N_ELEMENTS(hint));
}

kiln_status kiln_spirv_mark_walks(kiln_unit *unit)
{
    KILN_EACH_FUNCTION (kernel, unit->module)
        if (walks_private_memory(kernel))
            kiln_spirv_keep_scalar(unit, kernel);
    return KILN_OK;
}
