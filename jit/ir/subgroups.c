#include "jit/ir/subgroups.h"

#include "jit/ir/ir.h"
#include "jit/ir/kernel.h"

#include <string.h>

GPtrArray *kiln_subgroup_exchanges(LLVMValueRef function)
{
    GPtrArray *calls = g_ptr_array_new();
    for (kiln_builtin builtin = KILN_BUILTIN_SUBGROUP_BALLOT; kiln_is_exchange(builtin);
         builtin++) {
        LLVMValueRef callee =
            LLVMGetNamedFunction(LLVMGetGlobalParent(function), kiln_builtin_name(builtin));
        if (!callee)
            continue;
        KILN_EACH_USE (use, callee)
            if (kiln_ir_function_of(LLVMGetUser(use)) == function)
                g_ptr_array_add(calls, LLVMGetUser(use));
    }
    return calls;
}

bool kiln_subgroup_has_exchanges(LLVMValueRef function)
{
    g_autoptr(GPtrArray) calls = kiln_subgroup_exchanges(function);
    return calls->len > 0;
}

void kiln_subgroup_known_local(const kiln_unit *unit, LLVMValueRef kernel, uint32_t local[3])
{
    if (!kiln_kernel_required_local(kernel, local))
        memcpy(local, unit->variant.local_size, sizeof unit->variant.local_size);
}

static LLVMValueRef number(const kiln_unit *unit, uint32_t value)
{
    return LLVMConstInt(LLVMInt32TypeInContext(unit->context), value, false);
}

static LLVMValueRef ask(kiln_unit *unit, kiln_builtin query, unsigned dimension)
{
    LLVMValueRef call =
        kiln_ir_call(unit->builder, kiln_builtin_name(query), LLVMInt64TypeInContext(unit->context),
                     KILN_VALUES(number(unit, dimension)));
    kiln_declare_pure(LLVMGetCalledValue(call));
    return LLVMBuildTrunc(unit->builder, call, LLVMInt32TypeInContext(unit->context), "");
}

LLVMValueRef kiln_subgroup_local_size(kiln_unit *unit, const uint32_t local[3], unsigned dimension)
{
    return local[dimension] ? number(unit, local[dimension])
                            : ask(unit, KILN_BUILTIN_LOCAL_SIZE, dimension);
}

LLVMValueRef kiln_subgroup_linear_id(kiln_unit *unit, const uint32_t local[3])
{
    LLVMValueRef id = number(unit, 0);
    for (unsigned d = 3; d-- > 0;) {
        if (local[d] == 1)
            continue;
        id = LLVMBuildNSWMul(unit->builder, id, kiln_subgroup_local_size(unit, local, d), "");
        id = LLVMBuildNSWAdd(unit->builder, id, ask(unit, KILN_BUILTIN_LOCAL_ID, d), "");
    }
    return id;
}

void kiln_subgroup_lower_ids(kiln_unit *unit, LLVMValueRef function, const uint32_t local[3])
{
    uint32_t size = unit->variant.subgroup_size;
    KILN_EACH_INSTRUCTION_IN (call, function) {
        kiln_builtin builtin = kiln_builtin_called(call);
        if (builtin != KILN_BUILTIN_SUBGROUP_ID && builtin != KILN_BUILTIN_SUBGROUP_LANE)
            continue;
        kiln_ir_build_before(unit->builder, call);
        LLVMValueRef id = kiln_subgroup_linear_id(unit, local);
        kiln_ir_replace(
            call, builtin == KILN_BUILTIN_SUBGROUP_ID
                      ? LLVMBuildLShr(unit->builder, id, number(unit, __builtin_ctz(size)), "")
                      : LLVMBuildAnd(unit->builder, id, number(unit, size - 1), ""));
    }
}

static LLVMValueRef shuffle_half(kiln_unit *unit, LLVMValueRef call, unsigned half)
{
    LLVMBuilderRef builder = unit->builder;
    LLVMTypeRef i32 = LLVMInt32TypeInContext(unit->context), i64 = LLVMTypeOf(call);
    LLVMValueRef shift = LLVMConstInt(i64, 32ULL * half, false);
    LLVMValueRef part = LLVMBuildTrunc(
        builder, LLVMBuildLShr(builder, LLVMGetOperand(call, 0), shift, ""), i32, "");
    part = kiln_ir_call(builder, kiln_builtin_name(KILN_BUILTIN_SUBGROUP_SHUFFLE_32), i32,
                        KILN_VALUES(part, LLVMGetOperand(call, 1)));
    return LLVMBuildShl(builder, LLVMBuildZExt(builder, part, i64, ""), shift, "");
}

void kiln_subgroup_split_shuffles(kiln_unit *unit, LLVMValueRef function)
{
    g_autoptr(GPtrArray) calls = kiln_subgroup_exchanges(function);
    for (unsigned i = 0; i < calls->len; i++) {
        LLVMValueRef call = calls->pdata[i];
        if (kiln_builtin_called(call) != KILN_BUILTIN_SUBGROUP_SHUFFLE_64)
            continue;
        kiln_ir_build_before(unit->builder, call);
        LLVMValueRef low = shuffle_half(unit, call, 0), high = shuffle_half(unit, call, 1);
        kiln_ir_replace(call, LLVMBuildOr(unit->builder, low, high, ""));
    }
}

void kiln_subgroup_lower_single(kiln_unit *unit, LLVMValueRef function, const uint32_t local[3])
{
    kiln_subgroup_lower_ids(unit, function, local);
    g_autoptr(GPtrArray) calls = kiln_subgroup_exchanges(function);
    for (unsigned i = 0; i < calls->len; i++) {
        LLVMValueRef call = calls->pdata[i];
        kiln_ir_build_before(unit->builder, call);
        if (LLVMGetFirstUse(call))
            LLVMReplaceAllUsesWith(call,
                                   LLVMBuildZExtOrBitCast(unit->builder, LLVMGetOperand(call, 0),
                                                          LLVMTypeOf(call), ""));
        LLVMInstructionEraseFromParent(call);
    }
}
