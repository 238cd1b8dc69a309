/* A sub-group is a wave, whose active lanes the hardware keeps in its exec mask.
 *
 *   before:  call i32 @kiln_subgroup_shuffle_u32(i32 %v, i32 %lane)
 *   after:   call i32 @llvm.amdgcn.wave.shuffle(i32 %v, i32 %lane) */
#include "jit/target/amdgpu/subgroups.h"

#include "jit/ir/ir.h"
#include "jit/ir/subgroups.h"

#include <string.h>

static LLVMValueRef ballot(kiln_unit *unit, LLVMValueRef call)
{
    /* One that is unused keeps a loop in shape, and so must outlast the optimiser. */
    if (!LLVMGetFirstUse(call)) {
        kiln_ir_intrinsic(unit->builder, "llvm.amdgcn.wave.barrier", NULL, 0, NULL, 0);
        return LLVMGetPoison(LLVMTypeOf(call));
    }
    LLVMTypeRef bits = LLVMIntTypeInContext(unit->context, unit->variant.subgroup_size);
    LLVMValueRef votes = kiln_ir_intrinsic(unit->builder, "llvm.amdgcn.ballot", KILN_TYPES(bits),
                                           KILN_VALUES(LLVMGetOperand(call, 0)));
    return LLVMBuildZExtOrBitCast(unit->builder, votes, LLVMTypeOf(call), "");
}

static LLVMValueRef fetch(kiln_unit *unit, const char *intrinsic, LLVMValueRef value,
                          LLVMValueRef lane)
{
    return LLVMBuildFreeze(unit->builder,
                           kiln_ir_intrinsic(unit->builder, intrinsic,
                                             KILN_TYPES(LLVMTypeOf(value)),
                                             KILN_VALUES(value, lane)),
                           "");
}

static LLVMValueRef shuffle(kiln_unit *unit, LLVMValueRef call)
{
    LLVMBuilderRef builder = unit->builder;
    uint32_t size = unit->variant.subgroup_size;
    LLVMTypeRef i32 = LLVMTypeOf(call);
    LLVMValueRef value = LLVMGetOperand(call, 0);
    LLVMValueRef lane =
        LLVMBuildAnd(builder, LLVMGetOperand(call, 1), LLVMConstInt(i32, size - 1, false), "");
    if (LLVMIsAConstant(lane))
        return fetch(unit, "llvm.amdgcn.readlane", value, lane);
    if (size == 32 || !g_str_has_prefix(unit->arch.processor->name, "gfx10"))
        return fetch(unit, "llvm.amdgcn.wave.shuffle", value, lane);

    /* gfx10 permutes only within each half of a wave of 64. Only the name tells, as a generic
     * target has no version. */
    LLVMValueRef result = value;
    for (unsigned i = 0; i < size; i++) {
        LLVMValueRef other = LLVMConstInt(i32, i, false);
        LLVMValueRef offered = fetch(unit, "llvm.amdgcn.readlane", value, other);
        result = LLVMBuildSelect(builder, LLVMBuildICmp(builder, LLVMIntEQ, lane, other, ""),
                                 offered, result, "");
    }
    return result;
}

static LLVMValueRef barrier(kiln_unit *unit)
{
    unsigned scope = LLVMGetSyncScopeID(unit->context, "wavefront", strlen("wavefront"));
    LLVMBuildFenceSyncScope(unit->builder, LLVMAtomicOrderingRelease, scope, "");
    kiln_ir_intrinsic(unit->builder, "llvm.amdgcn.wave.barrier", NULL, 0, NULL, 0);
    return LLVMBuildFenceSyncScope(unit->builder, LLVMAtomicOrderingAcquire, scope, "");
}

void kiln_amdgpu_lower_subgroups(kiln_unit *unit, LLVMValueRef kernel)
{
    uint32_t local[3];
    kiln_subgroup_known_local(unit, kernel, local);
    kiln_subgroup_lower_ids(unit, kernel, local);
    kiln_subgroup_split_shuffles(unit, kernel);
    g_autoptr(GPtrArray) calls = kiln_subgroup_exchanges(kernel);
    for (unsigned i = 0; i < calls->len; i++) {
        LLVMValueRef call = calls->pdata[i];
        kiln_builtin builtin = kiln_builtin_called(call);
        kiln_ir_build_before(unit->builder, call);
        kiln_ir_replace(call, builtin == KILN_BUILTIN_SUBGROUP_BALLOT    ? ballot(unit, call)
                              : builtin == KILN_BUILTIN_SUBGROUP_BARRIER ? barrier(unit)
                                                                         : shuffle(unit, call));
    }
}
