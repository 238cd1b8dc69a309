/* Gives kernels the device's own sub-groups. Those of one item, the usual size, are gone by now.
 *
 *   before:  call i32 @kiln_subgroup_shuffle_u32(i32 %v, i32 %lane)
 *   after:   call i32 @__spirv_GroupNonUniformShuffle(i32 3, i32 %v, i32 %lane)
 *            in a kernel with !intel_reqd_sub_group_size */
#include "jit/ir/subgroups.h"
#include "jit/target/spirv/passes.h"

enum { SCOPE_SUBGROUP = 3 };
enum { ACQUIRE_RELEASE = 0x8, LOCAL_MEMORY = 0x100, GLOBAL_MEMORY = 0x200 };

static LLVMValueRef ballot(kiln_unit *unit, LLVMValueRef scope, LLVMValueRef call)
{
    LLVMValueRef words = kiln_spirv_call(unit, "__spirv_GroupNonUniformBallot",
                                         LLVMVectorType(kiln_spirv_int(unit, 32), 4),
                                         KILN_VALUES(scope, LLVMGetOperand(call, 0)));
    return LLVMBuildZExt(unit->builder, kiln_ir_lane(unit->builder, words, 0), LLVMTypeOf(call),
                         "");
}

static LLVMValueRef shuffle(kiln_unit *unit, LLVMValueRef scope, LLVMValueRef call)
{
    LLVMValueRef last = kiln_spirv_const(unit, 32, unit->variant.subgroup_size - 1);
    LLVMValueRef lane = LLVMBuildAnd(unit->builder, LLVMGetOperand(call, 1), last, "");
    return kiln_spirv_call(unit, "__spirv_GroupNonUniformShuffle", LLVMTypeOf(call),
                           KILN_VALUES(scope, LLVMGetOperand(call, 0), lane));
}

static LLVMValueRef barrier(kiln_unit *unit, LLVMValueRef scope)
{
    LLVMValueRef semantics =
        kiln_spirv_const(unit, 32, ACQUIRE_RELEASE | LOCAL_MEMORY | GLOBAL_MEMORY);
    return kiln_spirv_call(unit, "__spirv_ControlBarrier", LLVMVoidTypeInContext(unit->context),
                           KILN_VALUES(scope, scope, semantics));
}

static LLVMValueRef lower(kiln_unit *unit, LLVMValueRef call)
{
    LLVMValueRef scope = kiln_spirv_const(unit, 32, SCOPE_SUBGROUP);
    kiln_builtin builtin = kiln_builtin_called(call);
    if (!kiln_is_exchange(builtin))
        return NULL;
    return builtin == KILN_BUILTIN_SUBGROUP_BALLOT    ? ballot(unit, scope, call)
           : builtin == KILN_BUILTIN_SUBGROUP_BARRIER ? barrier(unit, scope)
                                                      : shuffle(unit, scope, call);
}

void kiln_spirv_lower_exchanges(kiln_unit *unit)
{
    kiln_spirv_rewrite(unit, lower);
    KILN_EACH_FUNCTION (function, unit->module)
        if (kiln_is_exchange(kiln_builtin_named(kiln_ir_name(function))))
            LLVMDeleteFunction(function);
}

kiln_status kiln_spirv_require_subgroups(kiln_unit *unit)
{
    uint32_t size = unit->variant.subgroup_size;
    if (size != 1 && size != KILN_WARP)
        return kiln_fail(KILN_ERROR_COMPILE, "%s: spirv64 has sub-groups of 1 or %d, not of %u",
                         unit->name, KILN_WARP, size);
    KILN_EACH_FUNCTION (kernel, unit->module) {
        if (LLVMIsDeclaration(kernel))
            continue;
        uint32_t local[3];
        kiln_subgroup_known_local(unit, kernel, local);
        kiln_subgroup_lower_ids(unit, kernel, local);
        LLVMMetadataRef lanes = LLVMValueAsMetadata(kiln_spirv_const(unit, 32, size));
        if (kiln_subgroup_has_exchanges(kernel))
            kiln_ir_set_global_metadata(kernel, "intel_reqd_sub_group_size", &lanes, 1);
    }
    return KILN_OK;
}
