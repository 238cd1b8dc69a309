/* Reduces libm, called by its C names or through LLVM's intrinsics, to normal form's vocabulary.
 *
 *   before:  call float @floorf(float %x)         after:  call float @llvm.floor.f32(float %x)
 *            call float @llvm.sin.f32(float %x)           call float @kiln.math.sinf(float %x)
 *            call float @frexpf(float %x, ptr %e)         library/libm.c's definition
 */
#include "jit/dialect/libm.h"

#include "jit/dialect/dialect.h"
#include "jit/ir/builtins.h"
#include "jit/ir/ir.h"
#include "jit/ir/math.h"
#include "jit/library.h"

#include <string.h>

KILN_EMBED_LIBRARY(libm_library, "jit/dialect/library/libm.bc");

#define LIBM_PREFIX "kiln.libm."

enum { MAX_ARGS = 3 };

typedef struct {
    const char *name;
    unsigned arity;
    const char *intrinsic; /* NULL: kiln.math has it */
} math_function;

#define INEXACT(name, arity) {#name, arity, NULL},
static const math_function functions[] = {
    {"ceil", 1, "llvm.ceil"},   {"copysign", 2, "llvm.copysign"}, {"fabs", 1, "llvm.fabs"},
    {"floor", 1, "llvm.floor"}, {"fma", 3, "llvm.fma"},           {"fmax", 2, "llvm.maxnum"},
    {"fmin", 2, "llvm.minnum"}, {"nearbyint", 1, "llvm.rint"},    {"rint", 1, "llvm.rint"},
    {"round", 1, "llvm.round"}, {"roundeven", 1, "llvm.rint"},    {"sqrt", 1, "llvm.sqrt"},
    {"trunc", 1, "llvm.trunc"}, KILN_MATH_FUNCTIONS(INEXACT)};

static const math_function *find(const char *name, size_t length)
{
    for (size_t i = 0; i < G_N_ELEMENTS(functions); i++)
        if (strlen(functions[i].name) == length && !strncmp(functions[i].name, name, length))
            return &functions[i];
    return NULL;
}

static bool is_double(LLVMTypeRef type)
{
    return LLVMGetTypeKind(kiln_ir_element(type)) == LLVMDoubleTypeKind;
}

static LLVMValueRef imitate(LLVMValueRef call, LLVMValueRef like)
{
    unsigned accuracy =
        LLVMGetMDKindIDInContext(LLVMGetValueContext(call), "fpmath", strlen("fpmath"));
    if (LLVMCanValueUseFastMathFlags(like))
        LLVMSetFastMathFlags(call, LLVMGetFastMathFlags(like));
    LLVMSetMetadata(call, accuracy, LLVMGetMetadata(like, accuracy));
    return call;
}

/* One call per lane. Half precision is computed in float. */
static LLVMValueRef build_inexact(LLVMBuilderRef builder, const math_function *function,
                                  LLVMValueRef *args, LLVMValueRef like)
{
    LLVMTypeRef type = LLVMTypeOf(args[0]);
    LLVMTypeRef element = kiln_ir_element(type);
    LLVMTypeRef real = is_double(type) ? element : LLVMFloatTypeInContext(LLVMGetTypeContext(type));
    g_autofree char *name =
        g_strconcat(KILN_MATH_PREFIX, function->name, is_double(type) ? "" : "f", NULL);
    LLVMValueRef result = LLVMGetPoison(type);
    for (unsigned lane = 0; lane < kiln_ir_lanes(type); lane++) {
        LLVMValueRef scalars[MAX_ARGS];
        for (unsigned i = 0; i < function->arity; i++)
            scalars[i] = LLVMBuildFPCast(builder, kiln_ir_lane(builder, args[i], lane), real, "");
        LLVMValueRef call =
            imitate(kiln_ir_call(builder, name, real, scalars, function->arity), like);
        result =
            kiln_ir_set_lane(builder, result, lane, LLVMBuildFPCast(builder, call, element, ""));
    }
    return result;
}

static LLVMValueRef build(LLVMBuilderRef builder, const math_function *function, LLVMValueRef *args,
                          unsigned count, LLVMValueRef like)
{
    if (!function || count != function->arity || !kiln_ir_is_real(LLVMTypeOf(args[0])))
        return NULL;
    LLVMTypeRef type = LLVMTypeOf(args[0]);
    for (unsigned i = 1; i < count; i++)
        if (LLVMTypeOf(args[i]) != type)
            return NULL;
    if (!function->intrinsic)
        return build_inexact(builder, function, args, like);
    return imitate(kiln_ir_intrinsic(builder, function->intrinsic, &type, 1, args, count), like);
}

LLVMValueRef kiln_libm_build(LLVMBuilderRef builder, const char *name, LLVMValueRef *args,
                             unsigned count, LLVMValueRef like)
{
    return build(builder, find(name, strlen(name)), args, count, like);
}

/* The function that an intrinsic or a C name stands for, if the name suits the type. */
static const math_function *function_called(LLVMValueRef call)
{
    const char *name = kiln_ir_callee_name(call);
    if (g_str_has_prefix(name, "llvm.")) {
        const char *stem = name + strlen("llvm.");
        const math_function *function = find(stem, strcspn(stem, "."));
        return function && !(function->intrinsic && g_str_has_prefix(name, function->intrinsic) &&
                             name[strlen(function->intrinsic)] == '.')
                   ? function
                   : NULL;
    }
    LLVMTypeKind kind = LLVMGetTypeKind(LLVMTypeOf(call));
    if (kind == LLVMFloatTypeKind && g_str_has_suffix(name, "f"))
        return find(name, strlen(name) - 1);
    if (kind == LLVMHalfTypeKind && g_str_has_suffix(name, "f16"))
        return find(name, strlen(name) - strlen("f16"));
    return kind == LLVMDoubleTypeKind ? find(name, strlen(name)) : NULL;
}

static LLVMValueRef call_library(LLVMBuilderRef builder, const char *name, LLVMTypeRef result,
                                 LLVMValueRef *args, unsigned count)
{
    g_autofree char *symbol =
        g_strconcat(LIBM_PREFIX, name, is_double(LLVMTypeOf(args[0])) ? "" : "f", NULL);
    return kiln_ir_call(builder, symbol, result, args, count);
}

/* An intrinsic that gives a pair, where C gives the second value, or both, through pointers. */
static LLVMValueRef build_pair(LLVMBuilderRef builder, LLVMValueRef call, const char *name)
{
    LLVMValueRef x = LLVMGetOperand(call, 0);
    LLVMValueRef first, second;
    if (g_str_equal(name, "sincos")) {
        first = kiln_libm_build(builder, "sin", &x, 1, call);
        second = kiln_libm_build(builder, "cos", &x, 1, call);
    } else {
        LLVMTypeRef type = LLVMStructGetTypeAtIndex(LLVMTypeOf(call), 1);
        LLVMValueRef slot = kiln_ir_entry_alloca(kiln_ir_function_of(call), type);
        first = call_library(builder, name, LLVMTypeOf(x), KILN_VALUES(x, slot));
        second = LLVMBuildLoad2(builder, type, slot, "");
    }
    LLVMValueRef pair =
        LLVMBuildInsertValue(builder, LLVMGetPoison(LLVMTypeOf(call)), first, 0, "");
    return LLVMBuildInsertValue(builder, pair, second, 1, "");
}

/* ldexp and powi, lane by lane. Half precision is computed in float. */
static LLVMValueRef build_scaling(LLVMBuilderRef builder, const char *name, LLVMValueRef *args)
{
    LLVMTypeRef type = LLVMTypeOf(args[0]), element = kiln_ir_element(type);
    LLVMTypeRef real = is_double(type) ? element : LLVMFloatTypeInContext(LLVMGetTypeContext(type));
    LLVMValueRef result = LLVMGetPoison(type);
    for (unsigned lane = 0; lane < kiln_ir_lanes(type); lane++) {
        LLVMValueRef x = LLVMBuildFPCast(builder, kiln_ir_lane(builder, args[0], lane), real, "");
        x = call_library(builder, name, real, KILN_VALUES(x, kiln_ir_lane(builder, args[1], lane)));
        result = kiln_ir_set_lane(builder, result, lane, LLVMBuildFPCast(builder, x, element, ""));
    }
    return result;
}

/* The intrinsics that are not simply a function of normal form. Others are left to validation. */
static LLVMValueRef build_intrinsic(LLVMBuilderRef builder, LLVMValueRef call, LLVMValueRef *args)
{
    const char *stem = kiln_ir_callee_name(call) + strlen("llvm.");
    g_autofree char *name = g_strndup(stem, strcspn(stem, "."));
    LLVMTypeRef type = LLVMTypeOf(args[0]);
    if (!kiln_ir_is_real(type))
        return NULL;
    if (KILN_IS_ONE_OF(name, "lround", "llround", "lrint", "llrint")) {
        LLVMValueRef whole = kiln_libm_build(
            builder, g_str_has_suffix(name, "rint") ? "rint" : "round", args, 1, call);
        return LLVMBuildFPToSI(builder, whole, LLVMTypeOf(call), "");
    }
    if (KILN_IS_ONE_OF(name, "ldexp", "powi") &&
        LLVMGetIntTypeWidth(kiln_ir_element(LLVMTypeOf(args[1]))) == 32)
        return build_scaling(builder, name, args);
    if (LLVMGetTypeKind(type) != LLVMFloatTypeKind && LLVMGetTypeKind(type) != LLVMDoubleTypeKind)
        return NULL;
    if (KILN_IS_ONE_OF(name, "frexp", "modf", "sincos"))
        return build_pair(builder, call, name);
    return NULL;
}

static LLVMValueRef lower(LLVMBuilderRef builder, LLVMValueRef instruction)
{
    bool remainder = kiln_ir_is(instruction, LLVMFRem);
    if (!remainder && !kiln_ir_calls_declaration(instruction))
        return NULL;
    LLVMValueRef args[MAX_ARGS] = {NULL};
    unsigned count = remainder ? 2 : LLVMGetNumArgOperands(instruction);
    if (count == 0 || count > MAX_ARGS)
        return NULL;
    for (unsigned i = 0; i < count; i++)
        args[i] = LLVMGetOperand(instruction, i);

    kiln_ir_build_before(builder, instruction);
    if (remainder)
        return kiln_libm_build(builder, "fmod", args, count, instruction);
    const math_function *function = function_called(instruction);
    if (function && LLVMTypeOf(args[0]) == LLVMTypeOf(instruction))
        return build(builder, function, args, count, instruction);
    return LLVMIsAIntrinsicInst(instruction) ? build_intrinsic(builder, instruction, args) : NULL;
}

static bool is_unresolved(LLVMValueRef function)
{
    const char *name = kiln_ir_name(function);
    return LLVMIsDeclaration(function) && LLVMGetFirstUse(function) &&
           !LLVMGetIntrinsicID(function) && !kiln_builtin_named(name) &&
           !g_str_has_prefix(name, KILN_MATH_PREFIX);
}

/* The library's names have a prefix, so that a module's own frexp is never taken for it. */
static kiln_status link_library(kiln_unit *unit)
{
    LLVMModuleRef library = NULL;
    KILN_EACH_FUNCTION (function, unit->module) {
        if (!is_unresolved(function))
            continue;
        if (!library)
            library = kiln_library_open(unit, libm_library);
        g_autofree char *name = g_strconcat(LIBM_PREFIX, kiln_ir_name(function), NULL);
        LLVMTypeRef type = LLVMGlobalGetValueType(function);
        if (kiln_library_find(library, name) == type)
            LLVMReplaceAllUsesWith(function,
                                   LLVMGetOrInsertFunction(unit->module, name, strlen(name), type));
    }
    return library ? kiln_library_link(unit, library) : KILN_OK;
}

kiln_status kiln_dialect_lower_libm(kiln_unit *unit)
{
    KILN_EACH_FUNCTION (function, unit->module)
        KILN_EACH_INSTRUCTION_IN (instruction, function) {
            LLVMValueRef lowered = lower(unit->builder, instruction);
            if (lowered)
                kiln_ir_replace(instruction, lowered);
        }
    return link_library(unit);
}
