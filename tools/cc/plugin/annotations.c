/* Finds what KILN_KERNEL, KILN_EXTERNAL and KILN_LOCAL mark. Clang lists such marks in a global:
 *
 *   @llvm.global.annotations = [{ ptr @marked, ptr @text, ptr @file, i32 line, ptr @args }, ...] */
#include "jit/ir/ir.h"
#include "tools/cc/plugin/plugin.h"

#include <string.h>

#define LIST_NAME "llvm.global.annotations"
#define KERNEL_TEXT "kiln.kernel"
#define EXTERNAL_TEXT "kiln.external"
#define LOCAL_TEXT "kiln.local"

static const char *text_of(LLVMValueRef entry)
{
    LLVMValueRef global = LLVMIsAGlobalVariable(LLVMGetOperand(entry, 1));
    LLVMValueRef text = global ? LLVMGetInitializer(global) : NULL;
    size_t length;
    return text && LLVMIsAConstantDataArray(text) ? LLVMGetAsString(text, &length) : "";
}

static LLVMValueRef add_metadata_global(LLVMModuleRef module, const char *name, LLVMValueRef value,
                                        LLVMLinkage linkage)
{
    LLVMValueRef global = LLVMAddGlobal(module, LLVMTypeOf(value), name);
    LLVMSetInitializer(global, value);
    LLVMSetLinkage(global, linkage);
    LLVMSetSection(global, "llvm.metadata");
    return global;
}

static void add_list(LLVMModuleRef module, const GPtrArray *entries)
{
    if (!entries->len)
        return;
    LLVMValueRef *values = (LLVMValueRef *)entries->pdata;
    add_metadata_global(module, LIST_NAME,
                        LLVMConstArray2(LLVMTypeOf(values[0]), values, entries->len),
                        LLVMAppendingLinkage);
}

/* A prototype repeats the mark. */
static void add_once(GPtrArray *functions, GHashTable *seen, LLVMValueRef function)
{
    if (!LLVMIsDeclaration(function) && g_hash_table_add(seen, function))
        g_ptr_array_add(functions, function);
}

static void note_external(kiln_marks *marks, GHashTable *seen, LLVMValueRef function)
{
    LLVMLinkage linkage = LLVMGetLinkage(function);
    if (LLVMIsDeclaration(function))
        g_hash_table_add(marks->imports, g_strdup(kiln_ir_name(function)));
    else if (linkage == LLVMExternalLinkage || linkage == LLVMWeakAnyLinkage)
        add_once(marks->exports, seen, function);
}

static GHashTable *new_name_set(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

kiln_marks kiln_marks_take(LLVMModuleRef module)
{
    kiln_marks marks = {g_ptr_array_new(), g_ptr_array_new(), new_name_set(), new_name_set()};
    LLVMValueRef list = LLVMGetNamedGlobal(module, LIST_NAME);
    if (!list)
        return marks;

    g_autoptr(GPtrArray) others = g_ptr_array_new();
    g_autoptr(GHashTable) kernels = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) exports = g_hash_table_new(NULL, NULL);
    LLVMValueRef entries = LLVMGetInitializer(list);
    for (int i = 0; i < LLVMGetNumOperands(entries); i++) {
        LLVMValueRef entry = LLVMGetOperand(entries, i), marked = LLVMGetOperand(entry, 0);
        if (LLVMIsAGlobalVariable(marked) && !strcmp(text_of(entry), LOCAL_TEXT))
            g_hash_table_add(marks.locals, g_strdup(kiln_ir_name(marked)));
        else if (LLVMIsAFunction(marked) && !strcmp(text_of(entry), KERNEL_TEXT))
            add_once(marks.kernels, kernels, marked);
        else if (LLVMIsAFunction(marked) && !strcmp(text_of(entry), EXTERNAL_TEXT))
            note_external(&marks, exports, marked);
        else
            g_ptr_array_add(others, entry);
    }
    LLVMDeleteGlobal(list);
    add_list(module, others);
    return marks;
}

void kiln_marks_clear(kiln_marks *marks)
{
    g_ptr_array_unref(marks->kernels);
    g_ptr_array_unref(marks->exports);
    g_hash_table_unref(marks->imports);
    g_hash_table_unref(marks->locals);
}

bool kiln_marks_is_local(const kiln_marks *marks, LLVMValueRef variable)
{
    return g_hash_table_contains(marks->locals, kiln_ir_name(variable));
}

static LLVMValueRef local_entry(LLVMValueRef variable)
{
    LLVMContextRef context = LLVMGetValueContext(variable);
    LLVMValueRef text = add_metadata_global(
        LLVMGetGlobalParent(variable), "",
        LLVMConstStringInContext2(context, LOCAL_TEXT, strlen(LOCAL_TEXT), false),
        LLVMPrivateLinkage);
    LLVMSetGlobalConstant(text, true);
    LLVMValueRef none = LLVMConstNull(LLVMTypeOf(text));
    LLVMValueRef line = LLVMConstNull(LLVMInt32TypeInContext(context));
    return LLVMConstStructInContext(context, KILN_VALUES(variable, text, none, line, none), false);
}

void kiln_marks_restore(const kiln_marks *marks, LLVMModuleRef module)
{
    g_autoptr(GPtrArray) entries = g_ptr_array_new();
    KILN_EACH_GLOBAL (variable, module)
        if (kiln_marks_is_local(marks, variable))
            g_ptr_array_add(entries, local_entry(variable));
    add_list(module, entries);
}
