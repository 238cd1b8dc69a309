/* Moves KILN_CONSTANT and KILN_LOCAL_PARAM from the variables that clang annotates to the
 * parameters that fill them.
 *
 *   before:  define void @k(i32 %n)
 *            store i32 %n, ptr %n.addr
 *            call void @llvm.var.annotation(ptr %n.addr, ptr @"kiln.constant", ...)
 *   after:   define void @k(i32 "kiln-constant" %n) */
#include "jit/dialect/dialect.h"
#include "jit/ir/builtins.h"
#include "jit/ir/ir.h"
#include "jit/ir/kernel.h"

static LLVMValueRef base_of(LLVMValueRef value)
{
    while (LLVMIsAGetElementPtrInst(value) || LLVMIsACastInst(value) || LLVMIsAConstantExpr(value))
        value = LLVMGetOperand(value, 0);
    return value;
}

/* The attribute that an instruction asks for, or NULL. */
static const char *mark_of(LLVMValueRef call)
{
    if (!kiln_ir_calls_intrinsic(call, "llvm.var.annotation"))
        return NULL;
    LLVMValueRef global = LLVMIsAGlobalVariable(base_of(LLVMGetOperand(call, 1)));
    LLVMValueRef value = global ? LLVMGetInitializer(global) : NULL;
    if (!LLVMIsAConstantDataArray(value) || !LLVMIsConstantString(value))
        return NULL;
    size_t size;
    const char *data = LLVMGetAsString(value, &size);
    g_autofree char *text = g_strndup(data, size);
    if (g_str_equal(text, "kiln.constant"))
        return KILN_CONSTANT_ATTRIBUTE;
    return g_str_equal(text, "kiln.local") ? KILN_LOCAL_ATTRIBUTE : NULL;
}

/* The C ABI may split a parameter, widen it, and pass it through temporaries on its way. */
static GHashTable *sources_of(LLVMValueRef annotation)
{
    GHashTable *sources = g_hash_table_new(NULL, NULL);
    g_hash_table_add(sources, base_of(LLVMGetOperand(annotation, 0)));
    for (LLVMValueRef step = annotation; step; step = LLVMGetPreviousInstruction(step)) {
        LLVMValueRef to = NULL, from = NULL;
        if (LLVMIsAStoreInst(step) || LLVMIsALoadInst(step)) {
            to = LLVMIsALoadInst(step) ? step : LLVMGetOperand(step, 1);
            from = LLVMGetOperand(step, 0);
        } else if (LLVMIsAMemCpyInst(step)) {
            to = LLVMGetOperand(step, 0);
            from = LLVMGetOperand(step, 1);
        }
        if (to && g_hash_table_contains(sources, base_of(to)))
            g_hash_table_add(sources, base_of(from));
    }
    return sources;
}

static void mark_parameters(LLVMValueRef kernel)
{
    KILN_EACH_INSTRUCTION (call, LLVMGetEntryBasicBlock(kernel)) {
        const char *mark = mark_of(call);
        if (!mark)
            continue;
        g_autoptr(GHashTable) sources = sources_of(call);
        for (unsigned i = 0; i < LLVMCountParams(kernel); i++)
            if (g_hash_table_contains(sources, LLVMGetParam(kernel, i)))
                kiln_kernel_mark(kernel, i, mark);
    }
}

static kiln_status check_local_parameters(const kiln_unit *unit, LLVMValueRef kernel)
{
    for (unsigned i = 0; i < LLVMCountParams(kernel); i++)
        if (kiln_kernel_is_marked(kernel, i, KILN_LOCAL_ATTRIBUTE) &&
            (LLVMGetTypeKind(LLVMTypeOf(LLVMGetParam(kernel, i))) != LLVMPointerTypeKind ||
             kiln_kernel_byval_type(kernel, i)))
            return kiln_fail(KILN_ERROR_COMPILE,
                             "%s: kernel '%s' has KILN_LOCAL_PARAM on parameter %u, which is not a "
                             "pointer: make it one, or leave the mark out",
                             unit->name, kiln_ir_name(kernel), i);
    return KILN_OK;
}

kiln_status kiln_dialect_mark_parameters(kiln_unit *unit)
{
    KILN_EACH_FUNCTION (function, unit->module)
        if (kiln_is_kernel(function)) {
            mark_parameters(function);
            KILN_TRY(check_local_parameters(unit, function));
        }
    return KILN_OK;
}
