#include "jit/ir/reductions.h"

#include "jit/ir/builtins.h"
#include "jit/ir/ir.h"

#include <math.h>
#include <string.h>

/* By the operation and the first letter of the type. */
static const struct {
    const char *stem;
    LLVMAtomicRMWBinOp operation;
} operations[] = {
    {"add_i", LLVMAtomicRMWBinOpAdd},  {"add_u", LLVMAtomicRMWBinOpAdd},
    {"add_f", LLVMAtomicRMWBinOpFAdd}, {"min_i", LLVMAtomicRMWBinOpMin},
    {"min_u", LLVMAtomicRMWBinOpUMin}, {"min_f", LLVMAtomicRMWBinOpFMin},
    {"max_i", LLVMAtomicRMWBinOpMax},  {"max_u", LLVMAtomicRMWBinOpUMax},
    {"max_f", LLVMAtomicRMWBinOpFMax}, {"and_i", LLVMAtomicRMWBinOpAnd},
    {"and_u", LLVMAtomicRMWBinOpAnd},  {"or_i", LLVMAtomicRMWBinOpOr},
    {"or_u", LLVMAtomicRMWBinOpOr},    {"xor_i", LLVMAtomicRMWBinOpXor},
    {"xor_u", LLVMAtomicRMWBinOpXor},
};

/* From a name's end, such as "f32"; or NULL. */
static LLVMTypeRef type_named(LLVMContextRef context, const char *name)
{
    bool wide = g_str_has_prefix(name + 1, "64");
    if ((!wide && !g_str_has_prefix(name + 1, "32")) || (name[3] && name[3] != '.'))
        return NULL;
    if (*name == 'f')
        return wide ? LLVMDoubleTypeInContext(context) : LLVMFloatTypeInContext(context);
    return LLVMIntTypeInContext(context, wide ? 64 : 32);
}

bool kiln_is_reduction(LLVMValueRef function, kiln_reduction *reduction)
{
    const char *name = kiln_ir_name(function);
    if (!g_str_has_prefix(name, KILN_REDUCTION_PREFIX))
        return false;
    name += strlen(KILN_REDUCTION_PREFIX);
    for (size_t i = 0; i < G_N_ELEMENTS(operations); i++) {
        if (!g_str_has_prefix(name, operations[i].stem))
            continue;
        LLVMTypeRef type =
            type_named(LLVMGetValueContext(function), name + strlen(operations[i].stem) - 1);
        if (reduction)
            *reduction = (kiln_reduction){operations[i].operation, type};
        return type && LLVMIsDeclaration(function);
    }
    return false;
}

bool kiln_calls_reduction(LLVMValueRef value, kiln_reduction *reduction)
{
    return *kiln_ir_callee_name(value) && kiln_is_reduction(LLVMGetCalledValue(value), reduction);
}

static LLVMValueRef scalar_identity(LLVMAtomicRMWBinOp operation, LLVMTypeRef type)
{
    switch (operation) {
    case LLVMAtomicRMWBinOpFAdd:
        return LLVMConstReal(type, -0.0);
    case LLVMAtomicRMWBinOpFMin:
    case LLVMAtomicRMWBinOpFMax:
        return LLVMConstReal(type, NAN);
    case LLVMAtomicRMWBinOpAnd:
    case LLVMAtomicRMWBinOpUMin:
        return LLVMConstAllOnes(type);
    case LLVMAtomicRMWBinOpMax:
        return LLVMConstInt(type, UINT64_C(1) << (LLVMGetIntTypeWidth(type) - 1), false);
    case LLVMAtomicRMWBinOpMin:
        return LLVMConstInt(type, (UINT64_C(1) << (LLVMGetIntTypeWidth(type) - 1)) - 1, false);
    default:
        return LLVMConstNull(type);
    }
}

LLVMValueRef kiln_reduction_identity(LLVMAtomicRMWBinOp operation, LLVMTypeRef type)
{
    LLVMValueRef identity = scalar_identity(operation, kiln_ir_element(type));
    if (LLVMTypeOf(identity) == type)
        return identity;
    g_autofree LLVMValueRef *lanes = g_new(LLVMValueRef, kiln_ir_lanes(type));
    for (unsigned lane = 0; lane < kiln_ir_lanes(type); lane++)
        lanes[lane] = identity;
    return LLVMConstVector(lanes, kiln_ir_lanes(type));
}

LLVMValueRef kiln_reduction_combine(LLVMBuilderRef builder, LLVMAtomicRMWBinOp operation,
                                    LLVMValueRef a, LLVMValueRef b)
{
    static const struct {
        LLVMOpcode opcode;
        const char *intrinsic;
    } ways[] = {
        [LLVMAtomicRMWBinOpAdd] = {.opcode = LLVMAdd},
        [LLVMAtomicRMWBinOpFAdd] = {.opcode = LLVMFAdd},
        [LLVMAtomicRMWBinOpAnd] = {.opcode = LLVMAnd},
        [LLVMAtomicRMWBinOpOr] = {.opcode = LLVMOr},
        [LLVMAtomicRMWBinOpXor] = {.opcode = LLVMXor},
        [LLVMAtomicRMWBinOpMin] = {.intrinsic = "llvm.smin"},
        [LLVMAtomicRMWBinOpMax] = {.intrinsic = "llvm.smax"},
        [LLVMAtomicRMWBinOpUMin] = {.intrinsic = "llvm.umin"},
        [LLVMAtomicRMWBinOpUMax] = {.intrinsic = "llvm.umax"},
        [LLVMAtomicRMWBinOpFMin] = {.intrinsic = "llvm.minnum"},
        [LLVMAtomicRMWBinOpFMax] = {.intrinsic = "llvm.maxnum"},
    };
    if (!ways[operation].intrinsic)
        return LLVMBuildBinOp(builder, ways[operation].opcode, a, b, "");
    return kiln_ir_intrinsic(builder, ways[operation].intrinsic, KILN_TYPES(LLVMTypeOf(a)),
                             KILN_VALUES(a, b));
}

LLVMValueRef kiln_reduction_commit(LLVMBuilderRef builder, LLVMAtomicRMWBinOp operation,
                                   LLVMValueRef pointer, LLVMValueRef value)
{
    return LLVMBuildAtomicRMWSyncScope(builder, operation, pointer, value,
                                       LLVMAtomicOrderingMonotonic, kiln_atomic_scope(pointer));
}

void kiln_reduction_make_atomic(LLVMBuilderRef builder, LLVMValueRef call)
{
    kiln_reduction reduction = {0};
    kiln_calls_reduction(call, &reduction);
    kiln_ir_build_before(builder, call);
    kiln_reduction_commit(builder, reduction.operation, LLVMGetOperand(call, 0),
                          LLVMGetOperand(call, 1));
    LLVMInstructionEraseFromParent(call);
}
