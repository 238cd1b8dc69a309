/* Gives kernels the names that they have in the source, and so too the variables. Only kernels that
 * would share a name keep their parameters in it.
 *
 *   before:  @_Z6reduceIfLj256EEvPT_      @_Z4fillPf          @_Z4fillPi
 *   after:   @"reduce<float, 256>"        @"fill(float*)"     @"fill(int*)" */
#include "jit/dialect/cuda/cuda.h"
#include "jit/dialect/cuda/demangle.h"
#include "jit/ir/builtins.h"
#include "jit/ir/ir.h"

#include <string.h>

/* Drops what the source does not say: the suffixes of copies and of numbers, anonymous namespaces,
 * and the parameters of a function that owns a variable or is a template's argument. */
char *kiln_cuda_readable_name(const char *symbol)
{
    g_autofree char *original = g_strndup(symbol, strcspn(symbol, "."));
    g_autofree char *name = kiln_demangle_name(original);
    if (!name)
        return g_strdup(symbol);
    g_autoptr(GRegex) noise =
        g_regex_new("\\b\\d+\\Ku?l{0,2}\\b|\\(anonymous namespace\\)::|\\([^()]*\\)(?=::\\w+$)|"
                    "(?<=<|, )&(?=[\\w:]+\\()|\\G(?<=&)[\\w:]+\\K\\([^()]*\\)",
                    G_REGEX_RAW, 0, NULL);
    return g_regex_replace_literal(noise, name, -1, 0, "", 0, NULL);
}

static void set_name(LLVMValueRef global, const char *name)
{
    LLVMSetValueName2(global, name, strlen(name));
}

static void name_kernels(LLVMModuleRef module)
{
    g_autoptr(GHashTable) names = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GHashTable) taken = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) overloaded = g_hash_table_new(g_str_hash, g_str_equal);
    KILN_EACH_FUNCTION (function, module)
        if (kiln_is_kernel(function)) {
            char *name = kiln_cuda_readable_name(kiln_ir_name(function));
            g_hash_table_insert(names, function, name);
            if (!g_hash_table_add(taken, name))
                g_hash_table_add(overloaded, name);
        }
    KILN_EACH_FUNCTION (function, module) {
        const char *name = g_hash_table_lookup(names, function);
        if (!name)
            continue;
        g_autofree char *parameters = g_hash_table_contains(overloaded, name)
                                          ? kiln_demangle_parameters(kiln_ir_name(function))
                                          : NULL;
        g_autofree char *whole = g_strconcat(name, parameters, NULL);
        set_name(function, whole);
    }
}

void kiln_cuda_use_readable_names(kiln_unit *unit)
{
    name_kernels(unit->module);
    KILN_EACH_GLOBAL (global, unit->module) {
        g_autofree char *name = kiln_cuda_readable_name(kiln_ir_name(global));
        set_name(global, name);
    }
}
