/* The pipeline from normal form to IR that either back end accepts. */
#include "common/gpu_abi.h"
#include "jit/ir/builtins.h"
#include "jit/ir/ir.h"
#include "jit/ir/kernel.h"
#include "jit/target/emit.h"
#include "jit/target/gpu/passes.h"
#include "jit/target/partials/partials.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

static void clear_kernel(void *kernel)
{
    g_free(((kiln_gpu_kernel *)kernel)->params);
}

static GArray *describe_kernels(const kiln_unit *unit, kiln_binary *binary)
{
    GArray *kernels = g_array_new(false, false, sizeof(kiln_gpu_kernel));
    g_array_set_clear_func(kernels, clear_kernel);
    KILN_EACH_FUNCTION (function, unit->module) {
        if (!kiln_is_kernel(function))
            continue;
        kiln_gpu_kernel kernel = {.function = function,
                                  .entry = &binary->entries[kernels->len],
                                  .params = g_new0(kiln_param, LLVMCountParams(function))};
        kernel.arg_bytes = kiln_kernel_layout(function, kernel.params);
        if (!kiln_kernel_required_local(function, kernel.local_size))
            memcpy(kernel.local_size, unit->variant.local_size, sizeof kernel.local_size);
        g_array_append_val(kernels, kernel);
    }
    return kernels;
}

static unsigned scope_id(const kiln_unit *unit, const char *name)
{
    return LLVMGetSyncScopeID(unit->context, name, strlen(name));
}

static void lower_atomics(kiln_unit *unit, const kiln_gpu *gpu, LLVMValueRef kernel)
{
    g_autoptr(GPtrArray) atomics = g_ptr_array_new();
    KILN_EACH_INSTRUCTION_IN (instruction, kernel)
        if (LLVMIsAtomic(instruction))
            g_ptr_array_add(atomics, instruction);

    for (unsigned i = 0; i < atomics->len; i++) {
        LLVMValueRef atomic = atomics->pdata[i];
        unsigned scope = LLVMGetAtomicSyncScopeID(atomic);
        if (scope == scope_id(unit, "workgroup"))
            LLVMSetAtomicSyncScopeID(atomic, scope_id(unit, gpu->group_scope));
        else if (scope == scope_id(unit, "device"))
            LLVMSetAtomicSyncScopeID(atomic, scope_id(unit, gpu->device_scope));
        if (gpu->lower_atomic)
            gpu->lower_atomic(unit, atomic);
    }
}

static kiln_status lower_reductions(kiln_unit *unit, const kiln_gpu_kernel *kernels, unsigned count)
{
    for (const kiln_gpu_kernel *kernel = kernels; kernel < kernels + count; kernel++) {
        unsigned items = kernel->local_size[0] * kernel->local_size[1] * kernel->local_size[2];
        if (!items)
            items =
                kernel->entry->tile[0] ? KILN_GPU_TILE_ITEMS : unit->arch.processor->max_group_size;
        KILN_TRY(kiln_partials_merge_in_groups(unit, kernel->function, items));
    }
    return kiln_partials_link(unit);
}

static kiln_status translate(kiln_unit *unit, const kiln_gpu *gpu, kiln_gpu_kernel *kernels,
                             unsigned count)
{
    /* PTX with debug information cannot be optimised. */
    LLVMStripModuleDebugInfo(unit->module);
    kiln_gpu_pin_layout(unit);
    kiln_target_adopt_module(unit);
    for (unsigned i = 0; i < count; i++)
        kiln_gpu_build_entry(unit, gpu, &kernels[i]);
    KILN_TRY(kiln_unit_run(unit, "always-inline"));
    KILN_TRY(lower_reductions(unit, kernels, count));
    KILN_TRY(kiln_gpu_lower_wide_conversions(unit));
    KILN_TRY(kiln_gpu_link_math(unit, gpu));
    for (unsigned i = 0; i < count; i++) {
        kiln_gpu_lower_builtins(unit, gpu, &kernels[i]);
        gpu->bound_group(unit, &kernels[i]);
    }
    kiln_gpu_place_memory(unit, gpu);
    return kiln_unit_checkpoint(unit, "gpu-translated");
}

/* Address spaces are inferred first, for the optimiser's sake, and again once it has turned
 * private arrays into values and so laid bare which pointers come from memory. */
static kiln_status optimise(kiln_unit *unit, const kiln_gpu_kernel *kernels, unsigned count)
{
    KILN_TRY(kiln_unit_run(unit,
                           "function(sroa,instcombine<no-verify-fixpoint>,infer-address-spaces),"
                           "default<O3>"));
    for (unsigned i = 0; i < count; i++)
        kiln_gpu_mark_global_pointers(unit, kernels[i].function);
    return kiln_unit_run(unit, "function(infer-address-spaces)");
}

kiln_status kiln_gpu_lower(kiln_unit *unit, const kiln_gpu *gpu, kiln_binary *binary)
{
    g_autoptr(GArray) array = describe_kernels(unit, binary);
    kiln_gpu_kernel *kernels = (void *)array->data;
    for (unsigned i = 0; i < array->len; i++)
        KILN_TRY(kiln_gpu_check_launch(unit, gpu, &kernels[i]));
    KILN_TRY(translate(unit, gpu, kernels, array->len));
    KILN_TRY(optimise(unit, kernels, array->len));
    for (unsigned i = 0; i < array->len; i++) {
        KILN_TRY(kiln_gpu_check_code(unit, gpu, &kernels[i]));
        lower_atomics(unit, gpu, kernels[i].function);
    }
    kiln_gpu_name_symbols(unit, kernels, array->len);
    return kiln_unit_checkpoint(unit, "gpu-optimised");
}
