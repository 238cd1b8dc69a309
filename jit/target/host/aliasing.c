/* Tells LLVM that accesses through different pointer arguments never meet, where the launch has
 * promised so. A sum that a loop keeps in memory can then live in a register.
 *
 * Scopes say less than noalias would: a pointer that the kernel finds in memory may still lead into
 * any argument's allocation. */
#include "jit/ir/kernel.h"
#include "jit/target/host/tuning.h"
#include "jit/vectorise/shim.h"

void kiln_host_separate_arguments(const kiln_unit *unit, LLVMValueRef kernel, LLVMValueRef body)
{
    if (!(unit->variant.flags & KILN_VARIANT_DISJOINT))
        return;
    g_autofree kiln_param *params = g_new0(kiln_param, LLVMCountParams(kernel));
    g_autoptr(GPtrArray) pointers = g_ptr_array_new();
    kiln_kernel_layout(kernel, params);
    for (unsigned i = 0; i < LLVMCountParams(kernel); i++)
        if (params[i].kind == KILN_PARAM_POINTER && LLVMGetFirstUse(LLVMGetParam(kernel, i)))
            g_ptr_array_add(pointers, LLVMGetParam(kernel, i));
    kiln_shim_separate(body, (LLVMValueRef *)pointers->pdata, pointers->len);
}
