/* What the host's half of a file needs besides its stubs. */
#include "jit/ir/builtins.h"
#include "jit/ir/ir.h"
#include "jit/ir/reductions.h"
#include "jit/passes/target.h"
#include "tools/cc/plugin/plugin.h"
#include "tools/cc/plugin/shim.h"

static bool is_size(kiln_builtin builtin)
{
    return builtin == KILN_BUILTIN_GLOBAL_SIZE || builtin == KILN_BUILTIN_LOCAL_SIZE ||
           builtin == KILN_BUILTIN_GROUP_COUNT || builtin == KILN_BUILTIN_SUBGROUP_SIZE;
}

LLVMValueRef kiln_begin_definition(LLVMBuilderRef builder, LLVMModuleRef module, const char *name)
{
    LLVMValueRef function = LLVMGetNamedFunction(module, name);
    if (!function || !LLVMIsDeclaration(function))
        return NULL;
    LLVMSetLinkage(function, LLVMInternalLinkage);
    LLVMGlobalClearMetadata(function); /* its debug information describes a declaration */
    LLVMPositionBuilderAtEnd(
        builder, LLVMAppendBasicBlockInContext(LLVMGetModuleContext(module), function, ""));
    return function;
}

static void define_query(LLVMBuilderRef builder, LLVMModuleRef module, kiln_builtin builtin)
{
    LLVMValueRef function = kiln_begin_definition(builder, module, kiln_builtin_name(builtin));
    if (!function)
        return;
    LLVMTypeRef result = LLVMGetReturnType(LLVMGlobalGetValueType(function));
    LLVMBuildRet(builder, LLVMConstInt(result, is_size(builtin), false));
}

static void define_atomic(LLVMBuilderRef builder, LLVMModuleRef module, const char *name,
                          LLVMAtomicRMWBinOp operation)
{
    LLVMValueRef function = kiln_begin_definition(builder, module, name);
    if (function)
        LLVMBuildRet(builder, LLVMBuildAtomicRMW(builder, operation, LLVMGetParam(function, 0),
                                                 LLVMGetParam(function, 1),
                                                 LLVMAtomicOrderingMonotonic, false));
}

static void define_reductions(LLVMBuilderRef builder, LLVMModuleRef module)
{
    KILN_EACH_FUNCTION (function, module) {
        kiln_reduction reduction;
        if (!kiln_is_reduction(function, &reduction) || LLVMCountParams(function) != 2)
            continue;
        kiln_begin_definition(builder, module, kiln_ir_name(function));
        LLVMBuildAtomicRMW(builder, reduction.operation, LLVMGetParam(function, 0),
                           LLVMGetParam(function, 1), LLVMAtomicOrderingMonotonic, false);
        LLVMBuildRetVoid(builder);
    }
}

static void define_constant(LLVMBuilderRef builder, LLVMModuleRef module, const char *name,
                            unsigned value)
{
    LLVMValueRef function = kiln_begin_definition(builder, module, name);
    if (function)
        LLVMBuildRet(builder, LLVMConstInt(LLVMGetReturnType(LLVMGlobalGetValueType(function)),
                                           value, false));
}

/* libkiln has no built-ins, so that a kernel built without the plugin fails to link. To a helper
 * that both sides call, the host is a range of one work-item. */
void kiln_define_host_builtins(LLVMModuleRef module)
{
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(LLVMGetModuleContext(module));
    for (kiln_builtin query = KILN_BUILTIN_GLOBAL_ID; query <= KILN_BUILTIN_SUBGROUP_SIZE; query++)
        define_query(builder, module, query);
    if (kiln_begin_definition(builder, module, kiln_builtin_name(KILN_BUILTIN_BARRIER)))
        LLVMBuildRetVoid(builder);
    define_atomic(builder, module, "kiln_atomic_add_i32", LLVMAtomicRMWBinOpAdd);
    define_atomic(builder, module, "kiln_atomic_add_i64", LLVMAtomicRMWBinOpAdd);
    define_atomic(builder, module, "kiln_atomic_add_f32", LLVMAtomicRMWBinOpFAdd);
    define_atomic(builder, module, "kiln_atomic_add_f64", LLVMAtomicRMWBinOpFAdd);
    define_reductions(builder, module);
    define_constant(builder, module, KILN_QUERY_TARGET, KILN_TARGET_HOST);
    define_constant(builder, module, KILN_QUERY_VERSION, 0);
    kiln_define_host_groups(builder, module);
    LLVMDisposeBuilder(builder);
}

static void forbid_optimisation(LLVMValueRef function)
{
    if (kiln_ir_attribute(function, LLVMAttributeFunctionIndex, "alwaysinline"))
        return;
    kiln_ir_remove_attribute(function, LLVMAttributeFunctionIndex, "optsize");
    kiln_ir_remove_attribute(function, LLVMAttributeFunctionIndex, "minsize");
    kiln_ir_add_attribute(function, LLVMAttributeFunctionIndex, "noinline", 0);
    kiln_ir_add_attribute(function, LLVMAttributeFunctionIndex, "optnone", 0);
}

/* Gives back the -O0 that kiln-cc took away. "optnone" stops the passes that work inside a
 * function; the others leave alone what they cannot see every use of. */
void kiln_keep_unoptimised(LLVMModuleRef module)
{
    g_autoptr(GPtrArray) statics = g_ptr_array_new();
    KILN_EACH_FUNCTION (function, module) {
        if (LLVMIsDeclaration(function))
            continue;
        forbid_optimisation(function);
        if (LLVMGetLinkage(function) == LLVMInternalLinkage &&
            kiln_ir_attribute(function, LLVMAttributeFunctionIndex, "optnone"))
            g_ptr_array_add(statics, function);
    }
    KILN_EACH_GLOBAL (variable, module)
        if (LLVMGetLinkage(variable) == LLVMInternalLinkage)
            g_ptr_array_add(statics, variable);
    kiln_mark_used(module, (LLVMValueRef *)statics->pdata, statics->len);
}
