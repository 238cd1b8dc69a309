/* Marks the kernels and local variables, and drops all that no kernel reaches.
 *
 *   before:  @tile = internal global [64 x float]     after:  @tile = internal addrspace(3) ...
 *            define void @k()                                 define void @k() "kiln-kernel"
 *            define i32 @main()
 *            @llvm.global.annotations = ...
 */
#include "jit/dialect/dialect.h"
#include "jit/ir/builtins.h"
#include "jit/ir/ir.h"
#include "jit/ir/spaces.h"

#include <llvm-c/Comdat.h>
#include <string.h>

static bool is_text(LLVMValueRef global, const char *text)
{
    LLVMValueRef value = LLVMIsAGlobalVariable(global) ? LLVMGetInitializer(global) : NULL;
    if (!LLVMIsAConstantDataArray(value) || !LLVMIsConstantString(value))
        return false;
    size_t size;
    const char *data = LLVMGetAsString(value, &size);
    return size == strlen(text) + 1 && !memcmp(data, text, size);
}

static LLVMValueRef without_casts(LLVMValueRef value)
{
    while (LLVMIsAConstantExpr(value))
        value = LLVMGetOperand(value, 0);
    return value;
}

GHashTable *kiln_dialect_annotated(LLVMModuleRef module, const char *text)
{
    GHashTable *found = g_hash_table_new(NULL, NULL);
    LLVMValueRef list = LLVMGetNamedGlobal(module, "llvm.global.annotations");
    LLVMValueRef entries = list ? LLVMIsAConstantArray(LLVMGetInitializer(list)) : NULL;
    for (int i = 0; entries && i < LLVMGetNumOperands(entries); i++) {
        LLVMValueRef entry = LLVMGetOperand(entries, i);
        if (LLVMGetNumOperands(entry) >= 2 &&
            is_text(without_casts(LLVMGetOperand(entry, 1)), text))
            g_hash_table_add(found, without_casts(LLVMGetOperand(entry, 0)));
    }
    return found;
}

static bool returns_void(LLVMValueRef function)
{
    return LLVMGetTypeKind(LLVMGetReturnType(LLVMGlobalGetValueType(function))) == LLVMVoidTypeKind;
}

static bool is_exported(LLVMValueRef function)
{
    LLVMLinkage linkage = LLVMGetLinkage(function);
    return linkage == LLVMExternalLinkage || linkage == LLVMWeakAnyLinkage ||
           linkage == LLVMWeakODRLinkage;
}

/* rustc exports its instances of generic functions, under either of its manglings. */
static bool is_mangled_by_rustc(LLVMValueRef function)
{
    return g_regex_match_simple("^(_R[IN]|_ZN.*17h[0-9a-f]{16}E)", kiln_ir_name(function),
                                G_REGEX_RAW, 0);
}

static kiln_status mark_kernels(kiln_unit *unit, bool may_imply)
{
    g_autoptr(GHashTable) marked = kiln_dialect_annotated(unit->module, "kiln.kernel");
    KILN_EACH_FUNCTION (function, unit->module)
        if (kiln_is_kernel(function) ||
            LLVMGetFunctionCallConv(function) == LLVMSPIRKERNELCallConv ||
            LLVMGetFunctionCallConv(function) == LLVMPTXKernelCallConv)
            g_hash_table_add(marked, function);
    bool implicit = may_imply && !g_hash_table_size(marked);

    KILN_EACH_FUNCTION (function, unit->module) {
        bool kernel = implicit ? is_exported(function) && returns_void(function) &&
                                     !is_mangled_by_rustc(function)
                               : g_hash_table_contains(marked, function);
        kiln_set_kernel(function, kernel && !LLVMIsDeclaration(function));
        if (kiln_is_kernel(function) && (!returns_void(function) || !*kiln_ir_name(function)))
            return kiln_fail(KILN_ERROR_COMPILE,
                             "%s: kernel '%s' must have a name and return void: write its result "
                             "through a pointer",
                             unit->name, kiln_ir_name(function));
    }
    return KILN_OK;
}

static kiln_status require_kernel(const kiln_unit *unit, kiln_dialect dialect)
{
    static const char *const advice[] = {
        [KILN_DIALECT_KILN] = "mark one with KILN_KERNEL or the attribute \"kiln-kernel\", or "
                              "export a function that returns void",
        [KILN_DIALECT_OPENCL] = "declare one with __kernel",
        [KILN_DIALECT_CUDA] = "declare one with __global__, or name an instance of a template, "
                              "as the option -instantiate=scale<float> does",
    };
    KILN_EACH_FUNCTION (function, unit->module)
        if (kiln_is_kernel(function))
            return KILN_OK;
    return kiln_fail(KILN_ERROR_COMPILE,
                     "%s defines no kernel: %s. A library to link must be registered as partial",
                     unit->name, advice[dialect]);
}

static kiln_status place_locals(kiln_unit *unit)
{
    g_autoptr(GHashTable) marked = kiln_dialect_annotated(unit->module, "kiln.local");
    KILN_EACH_GLOBAL (global, unit->module) {
        if (LLVMIsDeclaration(global) ||
            !(g_hash_table_remove(marked, global) || kiln_is_local(global)))
            continue;
        LLVMValueRef initial = LLVMGetInitializer(global);
        if (!LLVMIsUndef(initial) && !LLVMIsNull(initial))
            return kiln_fail(KILN_ERROR_COMPILE,
                             "%s: local variable '%s' has an initialiser, but local memory starts "
                             "undefined: assign to it in the kernel",
                             unit->name, kiln_ir_name(global));
        LLVMSetInitializer(global, LLVMGetUndef(LLVMTypeOf(initial)));
        LLVMSetGlobalConstant(global, false);
        if (!kiln_is_local(global))
            kiln_ir_move_global(global, KILN_SPACE_LOCAL);
    }
    return KILN_OK;
}

static void set_linkage(LLVMValueRef global, LLVMLinkage linkage)
{
    if (LLVMIsDeclaration(global))
        return;
    LLVMSetComdat(global, NULL);
    LLVMSetSection(global, "");
    LLVMSetVisibility(global, LLVMDefaultVisibility);
    LLVMSetDLLStorageClass(global, LLVMDefaultStorageClass);
    LLVMSetLinkage(global, linkage);
}

static void internalise(LLVMModuleRef module)
{
    KILN_EACH_ALIAS (alias, module) {
        LLVMReplaceAllUsesWith(alias, LLVMAliasGetAliasee(alias));
        LLVMSetLinkage(alias, LLVMInternalLinkage);
    }
    KILN_EACH_IFUNC (ifunc, module)
        LLVMSetLinkage(ifunc, LLVMInternalLinkage);
    KILN_EACH_FUNCTION (function, module)
        set_linkage(function, kiln_is_kernel(function) ? LLVMExternalLinkage : LLVMInternalLinkage);
    KILN_EACH_GLOBAL (global, module) {
        /* Annotations, constructors and llvm.used would keep the host's code alive. */
        if (g_str_has_prefix(kiln_ir_name(global), "llvm."))
            LLVMSetValueName2(global, "", 0);
        set_linkage(global, LLVMInternalLinkage);
        LLVMSetThreadLocal(global, false);
    }
}

kiln_status kiln_dialect_find_kernels(kiln_unit *unit, kiln_dialect dialect)
{
    KILN_TRY(mark_kernels(unit, dialect == KILN_DIALECT_KILN));
    KILN_TRY(require_kernel(unit, dialect));
    KILN_TRY(place_locals(unit));
    internalise(unit->module);
    return kiln_unit_run(unit, "globaldce");
}

kiln_status kiln_dialect_mark_part(kiln_unit *unit)
{
    KILN_TRY(mark_kernels(unit, false));
    KILN_TRY(place_locals(unit));
    LLVMValueRef annotations = LLVMGetNamedGlobal(unit->module, "llvm.global.annotations");
    if (annotations)
        LLVMDeleteGlobal(annotations);
    KILN_EACH_FUNCTION (function, unit->module)
        if (kiln_is_kernel(function))
            set_linkage(function, LLVMExternalLinkage);
    return KILN_OK;
}
