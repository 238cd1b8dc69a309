/* Rewrites the CUDA dialect as Kiln IR. Every address space but shared memory joins 0, and each of
 * NVVM's intrinsics and libdevice's functions becomes a function of library/cuda.c or of libm.
 *
 *   before:  call i32 @llvm.nvvm.read.ptx.sreg.tid.x()      call float @__nv_fast_expf(float %x)
 *   after:   call i32 @kiln.cuda.nvvm.read.ptx.sreg.tid.x() call afn float @kiln.math.expf(...)
 *
 * A call that nothing here knows stays, and validation reports it. */
#include "jit/dialect/cuda/cuda.h"
#include "jit/dialect/dialect.h"
#include "jit/dialect/libm.h"
#include "jit/ir/builtins.h"
#include "jit/ir/ir.h"
#include "jit/ir/kernel.h"
#include "jit/ir/spaces.h"
#include "jit/library.h"
#include "jit/passes/passes.h"

#include <string.h>

KILN_EMBED_LIBRARY(cuda_library, "jit/dialect/cuda/library/cuda.bc");

#define MARK KILN_CUDA_PREFIX "module"

enum { MAX_MATH_ARGS = 3 };

/* Those that are simply a function of normal form, or a division. */
static const struct {
    const char *pattern, *function;
    bool approximate;
} maths[] = {
    {"fast_cosf", "cos", true},          {"fast_exp10f", "exp10", true},
    {"fast_expf", "exp", true},          {"fast_fdividef", "/", true},
    {"fast_log10f", "log10", true},      {"fast_log2f", "log2", true},
    {"fast_logf", "log", true},          {"fast_powf", "pow", true},
    {"fast_sinf", "sin", true},          {"fast_tanf", "tan", true},
    {"fast_tanhf", "tanh", true},        {"frsqrt_rn", "rsqrt", false},
    {"nvvm.ceil.?", "ceil", false},      {"nvvm.cos.approx.*", "cos", true},
    {"nvvm.div.approx.*", "/", true},    {"nvvm.div.full*", "/", false},
    {"nvvm.ex2.approx.*", "exp2", true}, {"nvvm.fabs.*", "fabs", false},
    {"nvvm.floor.?", "floor", false},    {"nvvm.fmax.?", "fmax", false},
    {"nvvm.fmin.?", "fmin", false},      {"nvvm.lg2.approx.*", "log2", true},
    {"nvvm.round.?", "rint", false},     {"nvvm.rsqrt.approx.*", "rsqrt", true},
    {"nvvm.sin.approx.*", "sin", true},  {"nvvm.sqrt.approx.*", "sqrt", true},
    {"nvvm.sqrt.f", "sqrt", false},      {"nvvm.trunc.?", "trunc", false},
};

/* What the library would call it, or NULL. Kiln keeps subnormals even where it may flush them. */
static char *stem_of(const char *name)
{
    if (g_str_has_prefix(name, "__nv_"))
        return g_strdup(name + strlen("__nv_"));
    if (g_str_equal(name, "__nvvm_reflect"))
        return g_strdup("nvvm.reflect");
    if (g_str_equal(name, "__assertfail"))
        return g_strdup("assertfail");
    if (!g_str_has_prefix(name, "llvm.nvvm."))
        return NULL;
    GString *stem = g_string_new(name + strlen("llvm."));
    g_string_replace(stem, ".ftz", "", 1);
    return g_string_free(stem, false);
}

static bool lower_math(LLVMBuilderRef builder, LLVMValueRef call, const char *name,
                       bool approximate)
{
    LLVMValueRef args[MAX_MATH_ARGS];
    unsigned count = LLVMGetNumArgOperands(call);
    if (count == 0 || count > MAX_MATH_ARGS || !kiln_ir_is_real(LLVMTypeOf(call)))
        return false;
    for (unsigned i = 0; i < count; i++) {
        args[i] = LLVMGetOperand(call, i);
        if (LLVMTypeOf(args[i]) != LLVMTypeOf(call))
            return false;
    }
    if (approximate)
        LLVMSetFastMathFlags(call, LLVMFastMathApproxFunc);
    kiln_ir_build_before(builder, call);
    LLVMValueRef value = g_str_equal(name, "/") && count == 2
                             ? LLVMBuildFDiv(builder, args[0], args[1], "")
                             : kiln_libm_build(builder, name, args, count, call);
    if (!value)
        return false;
    if (LLVMIsABinaryOperator(value))
        LLVMSetFastMathFlags(value, LLVMGetFastMathFlags(call));
    kiln_ir_replace(call, value);
    return true;
}

static void redirect(kiln_unit *unit, LLVMValueRef call, const char *name)
{
    kiln_ir_set_callee(call, LLVMGetOrInsertFunction(unit->module, name, strlen(name),
                                                     LLVMGetCalledFunctionType(call)));
}

/* Where libdevice has been linked, its own definitions serve only for what Kiln lacks. */
static void lower_call(kiln_unit *unit, LLVMModuleRef library, LLVMValueRef call, const char *stem)
{
    for (size_t i = 0; i < G_N_ELEMENTS(maths); i++)
        if (g_pattern_match_simple(maths[i].pattern, stem) &&
            lower_math(unit->builder, call, maths[i].function, maths[i].approximate))
            return;
    g_autofree char *symbol = g_strconcat(KILN_CUDA_PREFIX, stem, NULL);
    if (library && kiln_library_find(library, symbol) == LLVMGetCalledFunctionType(call)) {
        redirect(unit, call, symbol);
        return;
    }
    if (g_str_has_prefix(stem, "nvvm."))
        return;
    bool suffixed =
        LLVMGetTypeKind(LLVMTypeOf(call)) == LLVMFloatTypeKind && g_str_has_suffix(stem, "f");
    g_autofree char *plain = g_strndup(stem, strlen(stem) - suffixed);
    if (!lower_math(unit->builder, call, plain, false) && kiln_ir_calls_declaration(call))
        redirect(unit, call, stem);
}

static void lower_calls(kiln_unit *unit, LLVMModuleRef library)
{
    KILN_EACH_FUNCTION (function, unit->module) {
        g_autofree char *stem = stem_of(kiln_ir_name(function));
        g_autoptr(GPtrArray) calls = stem ? kiln_ir_calls_of(function) : NULL;
        for (unsigned i = 0; calls && i < calls->len; i++)
            lower_call(unit, library, calls->pdata[i], stem);
    }
}

static void rename_block_scope(kiln_unit *unit, LLVMValueRef function)
{
    unsigned block = LLVMGetSyncScopeID(unit->context, "block", strlen("block"));
    unsigned group = LLVMGetSyncScopeID(unit->context, "workgroup", strlen("workgroup"));
    KILN_EACH_INSTRUCTION_IN (instruction, function)
        if (LLVMIsAtomic(instruction) && LLVMGetAtomicSyncScopeID(instruction) == block)
            LLVMSetAtomicSyncScopeID(instruction, group);
}

void kiln_cuda_mark_module(kiln_unit *unit)
{
    LLVMTypeRef byte = LLVMInt8TypeInContext(unit->context);
    LLVMValueRef mark = LLVMAddGlobal(unit->module, byte, MARK);
    LLVMSetInitializer(mark, LLVMConstNull(byte));
    LLVMSetLinkage(mark, LLVMWeakAnyLinkage);
    kiln_cuda_mark_variables(unit);
}

bool kiln_cuda_is_marked(const kiln_unit *unit)
{
    return LLVMGetNamedGlobal(unit->module, MARK);
}

kiln_status kiln_dialect_lower_cuda(kiln_unit *unit)
{
    /* From generic, global, none, shared, constant and local. */
    static const unsigned spaces[] = {KILN_SPACE_GENERIC, KILN_SPACE_GENERIC, KILN_SPACE_GENERIC,
                                      KILN_SPACE_LOCAL,   KILN_SPACE_GENERIC, KILN_SPACE_GENERIC};
    kiln_ir_remap_spaces(unit->module, spaces, G_N_ELEMENTS(spaces), KILN_SPACE_GENERIC);
    kiln_cuda_unpack_prints(unit);
    kiln_cuda_expose_assembly(unit);
    kiln_cuda_clamp_shifts(unit);
    kiln_dialect_guard_divisions(unit); /* which never trap on a GPU */
    KILN_EACH_FUNCTION (function, unit->module)
        rename_block_scope(unit, function);

    LLVMModuleRef library = kiln_library_open(unit, cuda_library);
    lower_calls(unit, library);
    KILN_TRY(kiln_library_link(unit, library));
    lower_calls(unit, NULL); /* the library's own, of approximate functions */
    return KILN_OK;
}

kiln_status kiln_dialect_finish_cuda(kiln_unit *unit)
{
    KILN_TRY(kiln_dialect_validate_calls(unit));
    KILN_TRY(kiln_pass_inline_calls(unit));
    kiln_pass_keep_overruns(unit);
    KILN_TRY(kiln_unit_run(unit, "function(sroa,instsimplify,sccp)"));
    KILN_EACH_FUNCTION (function, unit->module)
        if (kiln_is_kernel(function)) {
            kiln_kernel_allow_leavers(function);
            kiln_cuda_fold_ids(unit, function);
            kiln_cuda_settle_warps(unit, function);
        }
    KILN_TRY(kiln_unit_run(unit, "function(dce),globaldce"));
    kiln_cuda_use_readable_names(unit);
    kiln_cuda_pass_variables(unit);
    return kiln_unit_run(unit, "globaldce");
}
