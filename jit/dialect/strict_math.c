/* Makes plain arithmetic of what -frounding-math and -ffp-model=strict leave. Those flags are for
 * the host's floating-point environment; a kernel always rounds to nearest and raises nothing.
 *
 *   before:  call float @llvm.experimental.constrained.fadd.f32(float %a, float %b, metadata ...)
 *   after:   fadd float %a, %b */
#include "jit/dialect/dialect.h"
#include "jit/ir/ir.h"

#include <string.h>

#define PREFIX "llvm.experimental.constrained."
enum { MAX_OPERANDS = 3 };

static const struct {
    const char *stem;
    LLVMOpcode opcode;
} instructions[] = {
    {"fadd.", LLVMFAdd},     {"fsub.", LLVMFSub},       {"fmul.", LLVMFMul},
    {"fdiv.", LLVMFDiv},     {"frem.", LLVMFRem},       {"fptosi.", LLVMFPToSI},
    {"fptoui.", LLVMFPToUI}, {"sitofp.", LLVMSIToFP},   {"uitofp.", LLVMUIToFP},
    {"fpext.", LLVMFPExt},   {"fptrunc.", LLVMFPTrunc},
};

static LLVMRealPredicate predicate_of(LLVMValueRef comparison)
{
    /* In the order of LLVMRealPredicate. */
    static const char names[][4] = {"",    "oeq", "ogt", "oge", "olt", "ole", "one", "ord",
                                    "uno", "ueq", "ugt", "uge", "ult", "ule", "une"};
    unsigned length, predicate = LLVMRealOEQ;
    const char *name = LLVMGetMDString(LLVMGetOperand(comparison, 2), &length);
    while (predicate < LLVMRealUNE && strncmp(name, names[predicate], length) != 0)
        predicate++;
    return predicate;
}

/* name follows the prefix, and ends in the types. */
static LLVMValueRef build_plain(LLVMBuilderRef builder, LLVMValueRef call, const char *name)
{
    LLVMValueRef args[MAX_OPERANDS] = {0};
    unsigned count = 0;
    for (; count < MAX_OPERANDS && count < LLVMGetNumArgOperands(call); count++) {
        args[count] = LLVMGetOperand(call, count);
        if (LLVMGetTypeKind(LLVMTypeOf(args[count])) == LLVMMetadataTypeKind)
            break;
    }
    if (g_str_has_prefix(name, "fcmp"))
        return LLVMBuildFCmp(builder, predicate_of(call), args[0], args[1], "");
    for (size_t i = 0; i < G_N_ELEMENTS(instructions); i++) {
        if (!g_str_has_prefix(name, instructions[i].stem))
            continue;
        LLVMOpcode opcode = instructions[i].opcode;
        return count == 2 ? LLVMBuildBinOp(builder, opcode, args[0], args[1], "")
                          : LLVMBuildCast(builder, opcode, args[0], LLVMTypeOf(call), "");
    }
    const char *exponent_type = g_str_has_prefix(name, "powi.") ? ".i32" : "";
    g_autofree char *intrinsic = g_strconcat("llvm.", name, exponent_type, NULL);
    return kiln_ir_call(builder, intrinsic, LLVMTypeOf(call), args, count);
}

void kiln_dialect_relax_math(kiln_unit *unit)
{
    KILN_EACH_FUNCTION (function, unit->module) {
        if (!g_str_has_prefix(kiln_ir_name(function), PREFIX))
            continue;
        const char *name = kiln_ir_name(function) + strlen(PREFIX);
        KILN_EACH_USE (use, function) {
            LLVMValueRef call = LLVMGetUser(use);
            LLVMPositionBuilderBefore(unit->builder, call);
            kiln_ir_replace(call, build_plain(unit->builder, call, name));
        }
    }
}
