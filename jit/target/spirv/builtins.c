/* Replaces Kiln's built-ins and the math of normal form by OpenCL's.
 *
 *   before:  call i64 @kiln_local_id(i32 0)      after:  call i64 @get_local_id(i32 0)
 *            call float @kiln.math.sinf(%x)              call float @__spirv_ocl_sin(%x) */
#include "jit/ir/builtins.h"

#include "jit/target/spirv/passes.h"

#include <string.h>

static const char *const queries[] = {
    [KILN_BUILTIN_GLOBAL_ID] = "get_global_id", [KILN_BUILTIN_GLOBAL_SIZE] = "get_global_size",
    [KILN_BUILTIN_LOCAL_ID] = "get_local_id",   [KILN_BUILTIN_LOCAL_SIZE] = "get_local_size",
    [KILN_BUILTIN_GROUP_ID] = "get_group_id",   [KILN_BUILTIN_GROUP_COUNT] = "get_num_groups",
};

static const struct {
    const char *intrinsic, *name;
} exact_math[] = {
    {"llvm.ceil", "ceil"},   {"llvm.copysign", "copysign"}, {"llvm.fabs", "fabs"},
    {"llvm.floor", "floor"}, {"llvm.fma", "fma"},           {"llvm.maxnum", "fmax"},
    {"llvm.minnum", "fmin"}, {"llvm.rint", "rint"},         {"llvm.round", "round"},
    {"llvm.sqrt", "sqrt"},   {"llvm.trunc", "trunc"},
};

/* These have a quick and rough form in float, for source that allows one. */
static const char *const native_math[] = {"cos",   "exp",  "exp10", "exp2", "log",
                                          "log10", "log2", "rsqrt", "sin",  NULL};

static LLVMValueRef call_math(kiln_unit *unit, LLVMValueRef call, const char *prefix,
                              const char *name)
{
    LLVMValueRef args[3];
    unsigned count = LLVMGetNumArgOperands(call);
    for (unsigned i = 0; i < count; i++)
        args[i] = LLVMGetOperand(call, i);
    g_autofree char *instruction = g_strconcat("__spirv_ocl_", prefix, name, NULL);
    return kiln_spirv_call(unit, instruction, LLVMTypeOf(call), args, count);
}

static LLVMValueRef lower_inexact_math(kiln_unit *unit, LLVMValueRef call, const char *c_name)
{
    bool is_float = kiln_spirv_has_kind(call, LLVMFloatTypeKind);
    g_autofree char *name = g_strndup(c_name, strlen(c_name) - is_float);
    bool rough = is_float && LLVMGetFastMathFlags(call) & LLVMFastMathApproxFunc &&
                 g_strv_contains(native_math, name);
    return call_math(unit, call, rough ? "native_" : "", name);
}

static LLVMValueRef barrier(kiln_unit *unit)
{
    enum { LOCAL_MEM_FENCE = 1, GLOBAL_MEM_FENCE = 2 };
    LLVMValueRef flags = kiln_spirv_const(unit, 32, LOCAL_MEM_FENCE | GLOBAL_MEM_FENCE);
    return kiln_spirv_call(unit, "barrier", LLVMVoidTypeInContext(unit->context), &flags, 1);
}

static LLVMValueRef lower(kiln_unit *unit, LLVMValueRef call)
{
    kiln_builtin builtin = kiln_builtin_called(call);
    if (kiln_builtin_takes_dimension(builtin))
        return kiln_spirv_call(unit, queries[builtin], LLVMTypeOf(call),
                               KILN_VALUES(LLVMGetOperand(call, 0)));
    if (builtin == KILN_BUILTIN_BARRIER)
        return barrier(unit);
    if (kiln_math_called(call))
        return lower_inexact_math(unit, call, kiln_math_called(call));
    for (size_t i = 0; i < G_N_ELEMENTS(exact_math); i++)
        if (kiln_ir_calls_intrinsic(call, exact_math[i].intrinsic) &&
            kiln_spirv_is_plain(LLVMTypeOf(call)))
            return call_math(unit, call, "", exact_math[i].name);
    return NULL;
}

kiln_status kiln_spirv_lower_builtins(kiln_unit *unit)
{
    kiln_spirv_rewrite(unit, lower);
    return kiln_unit_run(unit, "strip-dead-prototypes");
}
