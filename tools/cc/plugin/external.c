/* Leaves it to the system's linkers to find the device code of each KILN_EXTERNAL function, so that
 * archives, shared libraries, weak symbols and visibility all work as they do for the host.
 *
 *   where f is defined:  @f.KILN_EXTERNAL = constant { ptr @kiln.image.f, ptr @its.imports }
 *   where k calls it:    @k.imports = constant [ptr @f.KILN_EXTERNAL, ptr null]
 *
 * common/image.h describes these. */
#include "common/image.h"
#include "jit/ir/ir.h"
#include "tools/cc/plugin/plugin.h"

GPtrArray *kiln_imports_of(LLVMModuleRef device, const kiln_marks *marks)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    KILN_EACH_FUNCTION (function, device)
        if (g_hash_table_contains(marks->imports, kiln_ir_name(function)))
            g_ptr_array_add(names, g_strdup(kiln_ir_name(function)));
    return names;
}

static LLVMValueRef symbol_of(LLVMModuleRef module, const char *function)
{
    g_autofree char *name = g_strconcat(function, KILN_EXTERNAL_SUFFIX, NULL);
    LLVMValueRef symbol = LLVMGetNamedGlobal(module, name);
    if (symbol)
        return symbol;
    LLVMContextRef context = LLVMGetModuleContext(module);
    LLVMTypeRef pointer = LLVMPointerTypeInContext(context, 0);
    symbol = LLVMAddGlobal(
        module, LLVMStructTypeInContext(context, KILN_TYPES(pointer, pointer), false), name);
    LLVMSetGlobalConstant(symbol, true);
    return symbol;
}

static LLVMValueRef add_private(LLVMModuleRef module, const char *name, LLVMValueRef value)
{
    LLVMValueRef global = LLVMAddGlobal(module, LLVMTypeOf(value), name);
    LLVMSetInitializer(global, value);
    LLVMSetLinkage(global, LLVMPrivateLinkage);
    return global;
}

static LLVMValueRef linked_image(LLVMValueRef image, const GPtrArray *imports)
{
    LLVMModuleRef module = LLVMGetGlobalParent(image);
    g_autofree LLVMValueRef *symbols = g_new(LLVMValueRef, imports->len + 1);
    for (unsigned i = 0; i < imports->len; i++)
        symbols[i] = symbol_of(module, imports->pdata[i]);
    symbols[imports->len] = LLVMConstNull(LLVMTypeOf(image));
    LLVMValueRef list = add_private(module, "kiln.imports",
                                    LLVMConstArray2(LLVMTypeOf(image), symbols, imports->len + 1));
    LLVMSetGlobalConstant(list, true);
    return LLVMConstStructInContext(LLVMGetModuleContext(module), KILN_VALUES(image, list), false);
}

LLVMValueRef kiln_add_image_root(LLVMValueRef image, const GPtrArray *imports)
{
    LLVMContextRef context = LLVMGetValueContext(image);
    LLVMValueRef memo = LLVMConstNull(LLVMArrayType2(LLVMInt64TypeInContext(context), 2));
    return add_private(
        LLVMGetGlobalParent(image), "kiln.root",
        LLVMConstStructInContext(context, KILN_VALUES(linked_image(image, imports), memo), false));
}

void kiln_export_image(LLVMValueRef function, LLVMValueRef image, const GPtrArray *imports)
{
    LLVMValueRef symbol = symbol_of(LLVMGetGlobalParent(function), kiln_ir_name(function));
    LLVMSetInitializer(symbol, linked_image(image, imports));
    LLVMSetLinkage(symbol, LLVMGetLinkage(function));
    LLVMSetVisibility(symbol, LLVMGetVisibility(function));
}
