/* Defines the math functions, scalar and vector, as calls of SLEEF's.
 *
 *   before:  declare <16 x float> @kiln.math.sinf.v16(<16 x float>)
 *   after:   two calls of <8 x float> @Sleef_finz_sinf8_u35avx2
 *
 * Every width calls the same function, from the family of SLEEF's in which no lane's result depends
 * on its neighbours, so all variants of a kernel give the same bits. */
#include "jit/target/host/host.h"

#include <string.h>

/* What library/math.c calls rsqrt14f is no function of SLEEF's, but this instruction. */
#define ESTIMATE "llvm.x86.avx512.rsqrt14.ps.512"

/* SLEEF names a function after its error in tenths of an ULP. Each is the fastest within OpenCL's
 * limit; those not listed have one accuracy that is, "u10". */
static const char *accuracy(const char *name)
{
    static const char *const loose[] = {"sin",  "cos",   "tan",  "asin",  "acos",
                                        "atan", "atan2", "tanh", "hypot", NULL};
    if (g_strv_contains(loose, name))
        return "u35";
    if (!strcmp(name, "erfc"))
        return "u15";
    return !strcmp(name, "fmod") || !strcmp(name, "remainder") ? "" : "u10";
}

static char *sleef_name(const kiln_vector_isa *isa, const char *c_name, bool is_float)
{
    g_autofree char *name = g_strndup(c_name, strcspn(c_name, ".") - is_float);
    if (g_str_equal(name, "rsqrt14"))
        return g_strdup(ESTIMATE);
    const char *instructions = "sse2";
    if (isa->register_bytes > 16)
        instructions = isa->register_bytes == 64 ? "avx512f" : "avx2";
    return g_strdup_printf("Sleef_%s_%s%c%u_%s%s", isa->register_bytes > 16 ? "finz" : "cinz", name,
                           is_float ? 'f' : 'd', isa->register_bytes / (is_float ? 4 : 8),
                           accuracy(name), instructions);
}

static LLVMValueRef call_native(LLVMBuilderRef builder, const char *name, LLVMValueRef *args,
                                unsigned count)
{
    if (g_str_equal(name, ESTIMATE))
        return kiln_ir_intrinsic(
            builder, name, NULL, 0,
            KILN_VALUES(args[0], args[0],
                        LLVMConstAllOnes(LLVMInt16TypeInContext(LLVMGetValueContext(args[0])))));
    LLVMValueRef call = kiln_ir_call(builder, name, LLVMTypeOf(args[0]), args, count);
    static const char *const pure[] = {"memory", "nounwind", "willreturn", "nonlazybind"};
    for (size_t i = 0; i < G_N_ELEMENTS(pure); i++)
        kiln_ir_add_attribute(LLVMGetCalledValue(call), LLVMAttributeFunctionIndex, pure[i], 0);
    return call;
}

static LLVMValueRef call_sleef(LLVMBuilderRef builder, const char *name, unsigned native,
                               LLVMValueRef *args, unsigned count, unsigned first, unsigned lanes)
{
    if (lanes > native) {
        LLVMValueRef low = call_sleef(builder, name, native, args, count, first, lanes / 2);
        LLVMValueRef high =
            call_sleef(builder, name, native, args, count, first + lanes / 2, lanes / 2);
        return kiln_ir_slice(builder, low, high, 0, lanes);
    }
    LLVMValueRef parts[2] = {kiln_ir_slice(builder, args[0], NULL, first, native)};
    if (count > 1)
        parts[1] = kiln_ir_slice(builder, args[1], NULL, first, native);
    return kiln_ir_slice(builder, call_native(builder, name, parts, count), NULL, 0, lanes);
}

static void define(kiln_unit *unit, const kiln_vector_isa *isa, LLVMValueRef function)
{
    LLVMBuilderRef builder = unit->builder;
    LLVMTypeRef result = LLVMGetReturnType(LLVMGlobalGetValueType(function));
    LLVMTypeRef type =
        LLVMGetTypeKind(result) == LLVMVectorTypeKind ? result : LLVMVectorType(result, 1);
    bool is_float = LLVMGetTypeKind(LLVMGetElementType(type)) == LLVMFloatTypeKind;
    g_autofree char *name =
        sleef_name(isa, kiln_ir_name(function) + strlen(KILN_MATH_PREFIX), is_float);

    LLVMSetLinkage(function, LLVMInternalLinkage);
    kiln_ir_add_attribute(function, LLVMAttributeFunctionIndex, "alwaysinline", 0);
    LLVMPositionBuilderAtEnd(builder, LLVMAppendBasicBlockInContext(unit->context, function, ""));
    LLVMValueRef args[2] = {NULL, NULL};
    unsigned count = MIN(LLVMCountParams(function), G_N_ELEMENTS(args));
    for (unsigned i = 0; i < count; i++)
        args[i] = LLVMBuildBitCast(builder, LLVMGetParam(function, i), type, "");
    LLVMValueRef lanes = call_sleef(builder, name, isa->register_bytes / (is_float ? 4 : 8), args,
                                    count, 0, LLVMGetVectorSize(type));
    LLVMBuildRet(builder, LLVMBuildBitCast(builder, lanes, result, ""));
}

void kiln_host_call_sleef(kiln_unit *unit)
{
    kiln_vector_isa isa = kiln_host_isa(unit);
    KILN_EACH_FUNCTION (function, unit->module)
        if (g_str_has_prefix(kiln_ir_name(function), KILN_MATH_PREFIX) && LLVMGetFirstUse(function))
            define(unit, &isa, function);
}
