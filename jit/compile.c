/* Specialises prepared kernels for one architecture and variant, and hands them to its target. */
#include "jit/check/check.h"
#include "jit/explain/explain.h"
#include "jit/ir/builtins.h"
#include "jit/ir/ir.h"
#include "jit/jit.h"
#include "jit/passes/convergence.h"
#include "jit/passes/passes.h"
#include "jit/passes/target.h"
#include "jit/target/target.h"

#include <llvm-c/BitReader.h>
#include <llvm-c/Linker.h>

static const kiln_target *const targets[] = {
    [KILN_FAMILY_CPU] = &kiln_target_host,
    [KILN_FAMILY_NVIDIA] = &kiln_target_nvptx,
    [KILN_FAMILY_AMD] = &kiln_target_amdgpu,
    [KILN_FAMILY_SPIRV] = &kiln_target_spirv,
};

/* Linking a lazy module into an empty one reads only what its external functions reach. */
static kiln_status load(kiln_unit *unit, kiln_bytes bitcode, const char *wanted)
{
    LLVMMemoryBufferRef buffer =
        LLVMCreateMemoryBufferWithMemoryRange(bitcode.data, bitcode.size, unit->name, false);
    LLVMModuleRef whole;
    if (LLVMGetBitcodeModuleInContext2(unit->context, buffer, &whole))
        return kiln_fail(KILN_ERROR_COMPILE, "%s: %s", unit->name, unit->errors->str);
    bool found = !wanted;
    KILN_EACH_FUNCTION (function, whole) {
        if (!wanted || !kiln_is_kernel(function))
            continue;
        if (g_str_equal(kiln_ir_name(function), wanted))
            found = true;
        else
            LLVMSetLinkage(function, LLVMInternalLinkage);
    }
    unit->module = LLVMModuleCreateWithNameInContext("kiln", unit->context);
    if (LLVMLinkModules2(unit->module, whole))
        return kiln_fail(KILN_ERROR_COMPILE, "%s: %s", unit->name, unit->errors->str);
    if (!found)
        return kiln_fail(KILN_ERROR_NOT_FOUND, "%s has no kernel '%s'", unit->name, wanted);
    return KILN_OK;
}

static void name_entries(const kiln_unit *unit, kiln_binary *binary)
{
    g_autoptr(GArray) entries = g_array_new(false, false, sizeof(kiln_entry));
    KILN_EACH_FUNCTION (function, unit->module)
        if (kiln_is_kernel(function))
            g_array_append_vals(entries, &(kiln_entry){.name = g_strdup(kiln_ir_name(function))},
                                1);
    binary->entry_count = entries->len;
    binary->entries = g_array_steal(entries, NULL);
}

static kiln_status specialise(kiln_unit *unit, const kiln_target *target)
{
    kiln_pass_make_room_for_warps(unit);
    if (unit->remarks)
        kiln_explain_promotions(unit);
    if (target == &kiln_target_host)
        kiln_pass_mirror_variables(unit);
    kiln_pass_specialise_target(unit);
    if (unit->variant.flags & KILN_VARIANT_CHECK)
        KILN_TRY(kiln_check_instrument(unit));
    KILN_TRY(kiln_pass_inline(unit));
    KILN_TRY(target->create_machine(unit));
    kiln_pass_expand_powers(unit);
    kiln_pass_settle_contraction(unit, target->fuses(unit));
    kiln_pass_settle_local_reductions(unit);
    KILN_TRY(kiln_pass_fold_constants(unit));
    kiln_pass_specialise_queries(unit);
    KILN_TRY(kiln_pass_pin_loops(unit));
    KILN_TRY(kiln_unit_run(unit, "function(early-cse,simplifycfg),globaldce"));
    if (unit->seen_as->family != unit->arch.processor->family &&
        !(unit->variant.flags & KILN_VARIANT_CHECK))
        KILN_TRY(kiln_pass_reveal_device_memory(unit));
    return kiln_unit_checkpoint(unit, "specialised");
}

static kiln_status explain(kiln_unit *unit, const kiln_target *target, kiln_binary *binary)
{
    if (target == &kiln_target_amdgpu)
        kiln_explain_amdgpu(unit, binary);
    KILN_TRY(target->compile(unit, binary));
    if (target == &kiln_target_nvptx)
        kiln_explain_nvptx(unit, binary);
    kiln_remarks_print(unit, binary);
    return KILN_OK;
}

kiln_status kiln_jit_compile(const kiln_compile_job *job, kiln_binary *binary)
{
    *binary = (kiln_binary){0};
    g_auto(kiln_unit) unit;
    kiln_unit_init(&unit, job->name, job->dump_dir);
    kiln_arch_error error;
    if (!kiln_arch_parse(job->arch, &unit.arch, &error))
        return kiln_fail(KILN_ERROR_INVALID_ARGUMENT, "%s", error.text);
    const kiln_target *target = targets[unit.arch.processor->family];
    unit.variant = job->variant;
    unit.constants = job->constants;
    size_t rehearsed = job->variant.flags >> KILN_VARIANT_REHEARSED_SHIFT;
    unit.seen_as = rehearsed && rehearsed < kiln_processor_count ? &kiln_processors[rehearsed]
                                                                 : unit.arch.processor;
    if (!unit.variant.subgroup_size)
        unit.variant.subgroup_size = unit.arch.processor->subgroup_size;

    g_autoptr(kiln_remarks) remarks =
        job->variant.flags & KILN_VARIANT_EXPLANATION ? kiln_remarks_new() : NULL;
    unit.remarks = remarks;
    /* Explain the code that nearly every launch gets. */
    if (remarks)
        unit.variant.flags |= KILN_VARIANT_SMALL_RANGE | KILN_VARIANT_DISJOINT;

    KILN_TRY(load(&unit, job->bitcode, job->kernel));
    KILN_TRY(specialise(&unit, target));
    name_entries(&unit, binary);
    kiln_status status = remarks ? explain(&unit, target, binary) : target->compile(&unit, binary);
    if (status != KILN_OK)
        kiln_binary_clear(binary);
    return status;
}
