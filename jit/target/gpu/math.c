/* Links in the math functions that a module calls, from the library built out of math/.
 *
 *   before:  call float @kiln.math.expf(float %x)        call afn float @kiln.math.expf(float %x)
 *   after:   the body of @kiln.math.expf                 the body of @kiln.fast.expf
 *
 * The library is read lazily, so a kernel pays only for the functions that it uses. */
#include "jit/ir/builtins.h"
#include "jit/ir/ir.h"
#include "jit/library.h"
#include "jit/target/gpu/passes.h"

#include <string.h>

KILN_EMBED_LIBRARY(math_library, "jit/target/gpu/math/library.bc");

static bool calls_math(LLVMModuleRef module)
{
    KILN_EACH_FUNCTION (function, module)
        if (g_str_has_prefix(kiln_ir_name(function), KILN_MATH_PREFIX) && LLVMGetFirstUse(function))
            return true;
    return false;
}

static void choose_version(kiln_unit *unit, LLVMModuleRef library, LLVMValueRef call)
{
    if (!kiln_math_called(call) || !(LLVMGetFastMathFlags(call) & LLVMFastMathApproxFunc))
        return;
    g_autofree char *name = g_strconcat("kiln.fast.", kiln_math_called(call), NULL);
    if (LLVMGetNamedFunction(library, name))
        LLVMSetOperand(call, LLVMGetNumOperands(call) - 1,
                       LLVMGetOrInsertFunction(unit->module, name, strlen(name),
                                               LLVMGetCalledFunctionType(call)));
}

static void bind_hardware(kiln_unit *unit, const char *name, const char *intrinsic)
{
    LLVMValueRef function = LLVMGetNamedFunction(unit->module, name);
    if (!function)
        return;
    bool overloaded =
        LLVMIntrinsicIsOverloaded(LLVMLookupIntrinsicID(intrinsic, strlen(intrinsic)));
    KILN_EACH_USE (use, function) {
        LLVMValueRef call = LLVMGetUser(use);
        LLVMTypeRef type = LLVMTypeOf(call);
        LLVMPositionBuilderBefore(unit->builder, call);
        kiln_ir_replace(call, kiln_ir_intrinsic(unit->builder, intrinsic, &type, overloaded,
                                                KILN_VALUES(LLVMGetOperand(call, 0))));
    }
}

static void mark_for_inlining(kiln_unit *unit, const kiln_gpu *gpu, bool shared_too)
{
    KILN_EACH_FUNCTION (function, unit->module) {
        if (LLVMIsDeclaration(function) || LLVMGetFunctionCallConv(function) == gpu->convention)
            continue;
        LLVMSetLinkage(function, LLVMInternalLinkage);
        if (shared_too)
            kiln_ir_remove_attribute(function, LLVMAttributeFunctionIndex, "noinline");
        if (!kiln_ir_attribute(function, LLVMAttributeFunctionIndex, "noinline"))
            kiln_ir_add_attribute(function, LLVMAttributeFunctionIndex, "alwaysinline", 0);
    }
}

kiln_status kiln_gpu_link_math(kiln_unit *unit, const kiln_gpu *gpu)
{
    if (!calls_math(unit->module))
        return KILN_OK;
    LLVMModuleRef library = kiln_library_open(unit, math_library);
    KILN_EACH_FUNCTION (function, unit->module)
        KILN_EACH_INSTRUCTION_IN (instruction, function)
            choose_version(unit, library, instruction);
    KILN_TRY(kiln_library_link(unit, library));

    bind_hardware(unit, "kiln.hardware.exp2", gpu->approximate.exp2);
    bind_hardware(unit, "kiln.hardware.log2", gpu->approximate.log2);
    bind_hardware(unit, "kiln.hardware.rsqrt", gpu->approximate.rsqrt);
    bind_hardware(unit, "kiln.hardware.sin", gpu->approximate.sin);
    bind_hardware(unit, "kiln.hardware.cos", gpu->approximate.cos);

    /* The library's noinline functions do work that calls may share, as sin(x) and cos(x) do. */
    mark_for_inlining(unit, gpu, false);
    KILN_TRY(kiln_unit_run(unit, "always-inline,function(early-cse)"));
    mark_for_inlining(unit, gpu, true);
    return kiln_unit_run(unit, "always-inline");
}
