/* AMD GPUs: an HSA code object, linked and ready for the runtime's loader. */
#include "common/gpu_abi.h"
#include "jit/ir/builtins.h"
#include "jit/ir/ir.h"
#include "jit/target/amdgpu/descriptor.h"
#include "jit/target/amdgpu/hazards.h"
#include "jit/target/amdgpu/subgroups.h"
#include "jit/target/emit.h"
#include "jit/target/gpu/gpu.h"
#include "jit/target/link.h"
#include "jit/target/target.h"

#include <llvm-c/Target.h>
#include <string.h>

enum { SPACE_CONSTANT = 4, SPACE_PRIVATE = 5 };

static kiln_status create_machine(kiln_unit *unit)
{
    const kiln_processor *processor = unit->arch.processor;
    uint32_t wave = unit->variant.subgroup_size;
    bool has_wave64 = processor->version < 0x1250;
    if (wave != processor->subgroup_size && !(wave == 64 && has_wave64))
        return kiln_fail(
            KILN_ERROR_COMPILE,
            "%s: %s has sub-groups of %u work-items, not %u; leave the sub-group size out",
            unit->name, processor->name, processor->subgroup_size, wave);
    LLVMInitializeAMDGPUTargetInfo();
    LLVMInitializeAMDGPUTarget();
    LLVMInitializeAMDGPUTargetMC();
    LLVMInitializeAMDGPUAsmPrinter();
    g_autofree char *features =
        g_strdup_printf("+wavefrontsize%u,%s", wave, kiln_arch_features(&unit->arch).text);
    return kiln_target_create_machine(unit, processor->triple, processor->name, features,
                                      LLVMCodeGenLevelDefault);
}

static bool fuses(const kiln_unit *unit)
{
    (void)unit;
    return true;
}

static void build_barrier(kiln_unit *unit)
{
    unsigned scope = LLVMGetSyncScopeID(unit->context, "workgroup", strlen("workgroup"));
    LLVMBuildFenceSyncScope(unit->builder, LLVMAtomicOrderingRelease, scope, "");
    kiln_ir_intrinsic(unit->builder, "llvm.amdgcn.s.barrier", NULL, 0, NULL, 0);
    LLVMBuildFenceSyncScope(unit->builder, LLVMAtomicOrderingAcquire, scope, "");
}

static void require_size(kiln_unit *unit, const kiln_gpu_kernel *kernel)
{
    LLVMMetadataRef sizes[3];
    for (int dim = 0; dim < 3; dim++)
        sizes[dim] = LLVMValueAsMetadata(
            LLVMConstInt(LLVMInt32TypeInContext(unit->context), kernel->local_size[dim], false));
    kiln_ir_set_global_metadata(kernel->function, "reqd_work_group_size", sizes, 3);
}

/* The smaller the group, the more registers each work-item may have. */
static void bound_group(kiln_unit *unit, const kiln_gpu_kernel *kernel)
{
    uint32_t fixed = kernel->local_size[0] * kernel->local_size[1] * kernel->local_size[2];
    uint32_t most =
        kernel->entry->tile[0] ? KILN_GPU_TILE_ITEMS : unit->arch.processor->max_group_size;
    g_autofree char *text = g_strdup_printf("%u,%u", fixed ? fixed : 1, fixed ? fixed : most);
    LLVMAddTargetDependentFunctionAttr(kernel->function, "amdgpu-flat-work-group-size", text);
    LLVMAddTargetDependentFunctionAttr(kernel->function, "uniform-work-group-size", "true");
    if (fixed)
        require_size(unit, kernel);
}

static const kiln_gpu amdgpu = {
    .convention = LLVMAMDGPUKERNELCallConv,
    .table_space = SPACE_CONSTANT,
    .private_space = SPACE_PRIVATE,
    .block_space = SPACE_CONSTANT,
    .block_attribute = "byref",
    .max_local_size = {1024, 1024, 1024},
    .max_private_bytes = 127 * 1024, /* a wave has under 8 MiB, and spills need some */
    .local_id = "llvm.amdgcn.workitem.id.",
    .group_id = "llvm.amdgcn.workgroup.id.",
    .group_scope = "workgroup",
    .device_scope = "agent",
    /* AMD's own sine counts in turns; LLVM's scales the angle for it. */
    .approximate = {.exp2 = "llvm.amdgcn.exp2",
                    .log2 = "llvm.amdgcn.log",
                    .rsqrt = "llvm.amdgcn.rsq",
                    .sin = "llvm.sin",
                    .cos = "llvm.cos"},
    .build_barrier = build_barrier,
    .bound_group = bound_group,
};

static void set_code_object_version(kiln_unit *unit)
{
    const char *flag = "amdhsa_code_object_version";
    LLVMValueRef version = LLVMConstInt(LLVMInt32TypeInContext(unit->context),
                                        100ULL * unit->arch.processor->code_object_version, false);
    LLVMAddModuleFlag(unit->module, LLVMModuleFlagBehaviorError, flag, strlen(flag),
                      LLVMValueAsMetadata(version));
}

static kiln_status emit_code_object(kiln_unit *unit, kiln_bytes *code)
{
    static const char *const link_args[] = {"--no-undefined", NULL};
    kiln_bytes object;
    KILN_TRY(kiln_target_emit(unit, LLVMObjectFile, &object));
    LLVMMemoryBufferRef buffer =
        LLVMCreateMemoryBufferWithMemoryRange(object.data, object.size, "", false);
    kiln_status status = kiln_link_shared(unit, buffer, link_args, code);
    LLVMDisposeMemoryBuffer(buffer);
    free(object.data);
    return status;
}

/* The schedulers take quadratic time in the accesses of a block, and start afresh at these. */
static void divide_long_blocks(kiln_unit *unit, LLVMValueRef function)
{
    enum { MOST_ACCESSES = 256 };
    KILN_EACH_BLOCK (block, function) {
        unsigned accesses = 0;
        KILN_EACH_INSTRUCTION (instruction, block) {
            accesses += LLVMIsALoadInst(instruction) || LLVMIsAStoreInst(instruction);
            if (accesses <= MOST_ACCESSES || !LLVMIsAStoreInst(instruction))
                continue;
            accesses = 0;
            kiln_ir_build_before(unit->builder, LLVMGetNextInstruction(instruction));
            kiln_ir_intrinsic(unit->builder, "llvm.amdgcn.sched.barrier", NULL, 0,
                              KILN_VALUES(LLVMConstNull(LLVMInt32TypeInContext(unit->context))));
        }
    }
}

static kiln_status compile(kiln_unit *unit, kiln_binary *binary)
{
    set_code_object_version(unit);
    KILN_EACH_FUNCTION (function, unit->module)
        if (kiln_is_kernel(function))
            kiln_amdgpu_lower_subgroups(unit, function);
    KILN_TRY(kiln_gpu_lower(unit, &amdgpu, binary));
    kiln_amdgpu_avoid_hazards(unit);
    KILN_EACH_FUNCTION (function, unit->module)
        divide_long_blocks(unit, function);
    if (unit->variant.flags & KILN_VARIANT_ASSEMBLY)
        return kiln_target_emit(unit, LLVMAssemblyFile, &binary->code);
    KILN_TRY(emit_code_object(unit, &binary->code));
    return kiln_amdgpu_read_descriptors(unit, binary);
}

const kiln_target kiln_target_amdgpu = {create_machine, fuses, compile};
