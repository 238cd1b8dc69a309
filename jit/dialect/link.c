/* Links parts into one module. It compares their symbols first, as LLVM's linker names no module
 * when two define one, and says nothing at all when their types differ. */
#include "jit/dialect/dialect.h"
#include "jit/ir/ir.h"
#include "jit/ir/shim.h"

#include <llvm-c/Linker.h>

/* What the parts so far say of a name: its definition, or else its first declaration. */
typedef struct {
    const char *part;
    LLVMTypeRef function_type; /* NULL for a variable */
    bool defined, strong;
} symbol;

static char *spell(const symbol *use, const char *name)
{
    g_autoptr(kiln_message) type =
        use->function_type ? LLVMPrintTypeToString(use->function_type) : NULL;
    return g_strdup_printf("%s %s '%s' as %s", use->part, use->defined ? "defines" : "declares",
                           name, type ? type : "a variable");
}

static kiln_status compare(const kiln_unit *unit, const char *name, const symbol *old,
                           const symbol *new)
{
    if (old->strong && new->strong)
        return kiln_fail(KILN_ERROR_COMPILE,
                         "%s: both %s and %s define '%s'. Remove one, or make it static",
                         unit->name, old->part, new->part, name);
    if (old->function_type == new->function_type || !(old->defined || new->defined))
        return KILN_OK;
    g_autofree char *first = spell(old, name);
    g_autofree char *second = spell(new, name);
    return kiln_fail(KILN_ERROR_COMPILE, "%s: %s, but %s. Declare it in a header that both include",
                     unit->name, first, second);
}

static kiln_status note(const kiln_unit *unit, GHashTable *symbols, const char *part,
                        LLVMValueRef global)
{
    const char *name = kiln_ir_name(global);
    LLVMLinkage linkage = LLVMGetLinkage(global);
    if (linkage == LLVMInternalLinkage || linkage == LLVMPrivateLinkage)
        return KILN_OK;
    symbol use = {
        .part = part,
        .function_type = LLVMIsAFunction(global) ? LLVMGlobalGetValueType(global) : NULL,
        .defined = !LLVMIsDeclaration(global),
        .strong = !LLVMIsDeclaration(global) && linkage == LLVMExternalLinkage,
    };
    const symbol *old = g_hash_table_lookup(symbols, name);
    if (old)
        KILN_TRY(compare(unit, name, old, &use));
    if (!old || use.strong || (use.defined && !old->defined))
        g_hash_table_insert(symbols, g_strdup(name), g_memdup2(&use, sizeof use));
    return KILN_OK;
}

static kiln_status check_symbols(const kiln_unit *unit, GHashTable *symbols, const char *part,
                                 LLVMModuleRef module)
{
    KILN_EACH_FUNCTION (function, module)
        KILN_TRY(note(unit, symbols, part, function));
    KILN_EACH_GLOBAL (variable, module)
        KILN_TRY(note(unit, symbols, part, variable));
    return KILN_OK;
}

static kiln_status add_part(kiln_unit *unit, GHashTable *symbols, const kiln_part *part)
{
    kiln_unit reader = *unit;
    reader.name = part->name;
    reader.module = NULL;
    kiln_dialect dialect;
    kiln_status status = kiln_dialect_read(&reader, part->ir, &dialect);
    if (status == KILN_OK)
        status = check_symbols(unit, symbols, part->name, reader.module);
    if (status != KILN_OK) {
        g_clear_pointer(&reader.module, LLVMDisposeModule);
        return status;
    }
    kiln_ir_strip_module(reader.module); /* Its flags could conflict with another part's. */
    if (!unit->module)
        unit->module = reader.module;
    else if (LLVMLinkModules2(unit->module, reader.module))
        return kiln_fail(KILN_ERROR_COMPILE, "%s: cannot link %s: %s", unit->name, part->name,
                         unit->errors->str);
    return KILN_OK;
}

kiln_status kiln_dialect_link(kiln_unit *unit, const kiln_part *parts, uint32_t count)
{
    g_autoptr(GHashTable) symbols = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (uint32_t i = 0; i < count; i++)
        KILN_TRY(add_part(unit, symbols, &parts[i]));
    return KILN_OK;
}
