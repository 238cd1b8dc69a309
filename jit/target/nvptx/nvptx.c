/* NVIDIA GPUs: PTX text, which the driver compiles for the card at hand. */
#include "jit/ir/builtins.h"
#include "jit/ir/ir.h"
#include "jit/target/emit.h"
#include "jit/target/nvptx/passes.h"
#include "jit/target/target.h"

#include <llvm-c/Target.h>

static kiln_status create_machine(kiln_unit *unit)
{
    const kiln_processor *processor = unit->arch.processor;
    if (unit->variant.subgroup_size != processor->subgroup_size)
        return kiln_fail(
            KILN_ERROR_COMPILE,
            "%s: %s has sub-groups of %u work-items, not %u; leave the sub-group size out",
            unit->name, processor->name, processor->subgroup_size, unit->variant.subgroup_size);
    LLVMInitializeNVPTXTargetInfo();
    LLVMInitializeNVPTXTarget();
    LLVMInitializeNVPTXTargetMC();
    LLVMInitializeNVPTXAsmPrinter();
    return kiln_target_create_machine(unit, processor->triple, processor->name,
                                      kiln_arch_features(&unit->arch).text,
                                      LLVMCodeGenLevelAggressive);
}

static bool fuses(const kiln_unit *unit)
{
    (void)unit;
    return true;
}

static void build_barrier(kiln_unit *unit)
{
    kiln_ir_intrinsic(unit->builder, "llvm.nvvm.barrier.cta.sync.aligned.all", NULL, 0,
                      KILN_VALUES(LLVMConstNull(LLVMInt32TypeInContext(unit->context))));
}

/* ptxas then keeps to the registers that a group of this size can have. */
static void bound_group(kiln_unit *unit, const kiln_gpu_kernel *kernel)
{
    (void)unit;
    const uint32_t *size = kernel->local_size;
    g_autofree char *text = g_strdup_printf("%u,%u,%u", size[0], size[1], size[2]);
    if (size[0])
        LLVMAddTargetDependentFunctionAttr(kernel->function, "nvvm.reqntid", text);
}

static const kiln_gpu nvptx = {
    .convention = LLVMPTXKernelCallConv,
    .table_space = KILN_SPACE_GLOBAL, /* the constant bank is small, and slow when lanes differ */
    .block_attribute = "byval",
    .max_local_size = {1024, 1024, 64},
    .max_private_bytes = 512 * 1024,
    .local_id = "llvm.nvvm.read.ptx.sreg.tid.",
    .group_id = "llvm.nvvm.read.ptx.sreg.ctaid.",
    .group_scope = "block",
    .device_scope = "device",
    .approximate = {.exp2 = "llvm.nvvm.ex2.approx.ftz",
                    .log2 = "llvm.nvvm.lg2.approx.ftz.f",
                    .rsqrt = "llvm.nvvm.rsqrt.approx.ftz.f",
                    .sin = "llvm.nvvm.sin.approx.ftz.f",
                    .cos = "llvm.nvvm.cos.approx.ftz.f"},
    .build_barrier = build_barrier,
    .bound_group = bound_group,
    .lower_atomic = kiln_nvptx_lower_atomic,
};

static kiln_status compile(kiln_unit *unit, kiln_binary *binary)
{
    KILN_EACH_FUNCTION (function, unit->module)
        if (kiln_is_kernel(function))
            KILN_TRY(kiln_nvptx_lower_subgroups(unit, function));
    KILN_TRY(kiln_gpu_lower(unit, &nvptx, binary));
    KILN_TRY(kiln_nvptx_check_tables(unit, binary));
    kiln_nvptx_define_nulls(unit);
    kiln_nvptx_split_copies(unit);
    KILN_TRY(kiln_target_emit(unit, LLVMAssemblyFile, &binary->code));
    /* The back end raises alignments to merge accesses, which may add padding. */
    for (uint32_t i = 0; i < binary->entry_count; i++) {
        kiln_entry *entry = &binary->entries[i];
        entry->local_bytes =
            kiln_gpu_local_bytes(LLVMGetNamedFunction(unit->module, entry->symbol));
        KILN_TRY(kiln_gpu_check_local_bytes(unit, entry));
    }
    return KILN_OK;
}

const kiln_target kiln_target_nvptx = {create_machine, fuses, compile};
