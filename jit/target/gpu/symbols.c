/* Gives kernels and globals names that PTX, AMD's assembler and the linker all accept.
 *
 *   before:  @"my.kernel"  @my_kernel  @"2d"  @"k.tile"
 *   after:   @my_kernel_v1  @my_kernel  @k_2d  @"k_tile$0"
 *
 * A kernel whose name is already safe keeps it. Only the names of globals hold a dollar sign. */
#include "jit/ir/ir.h"
#include "jit/target/gpu/passes.h"

#include <string.h>

enum { MAX_SYMBOL_LENGTH = 512 };

/* Words that ptxas keeps for itself, and the linker's symbols, which all start with an underscore.
 */
static bool is_reserved(const char *name)
{
    static const char *const words[] = {"WARP_SZ", "function_name", "inlined_at", "A7",
                                        "vprintf", "malloc",        "free",       NULL};
    return g_strv_contains(words, name) ||
           !(g_ascii_isalpha(*name) || g_str_has_prefix(name, "_Z"));
}

static char *safe_name(const char *name)
{
    g_autofree char *plain = g_strndup(name, MIN(strlen(name), MAX_SYMBOL_LENGTH));
    g_strcanon(plain, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS, '_');
    /* ptxas crashes if a kernel has the name of another's parameter. */
    bool like_param = g_regex_match_simple("_param_[0-9]+$", plain, 0, 0);
    return g_strconcat(is_reserved(plain) ? "k_" : "", plain, like_param ? "_" : "", NULL);
}

static void set_name(LLVMValueRef value, const char *name)
{
    LLVMSetValueName2(value, name, strlen(name));
}

static void name_kernel(const kiln_unit *unit, const kiln_gpu_kernel *kernel, const char *base)
{
    char *symbol = g_strdup(base);
    for (unsigned n = 1; LLVMGetNamedFunction(unit->module, symbol); n++) {
        g_free(symbol);
        symbol = g_strdup_printf("%s_v%u", base, n);
    }
    set_name(kernel->function, symbol);
    kernel->entry->symbol = symbol;
}

void kiln_gpu_name_symbols(kiln_unit *unit, const kiln_gpu_kernel *kernels, unsigned count)
{
    unsigned number = 0;
    KILN_EACH_GLOBAL (global, unit->module) {
        g_autofree char *base = safe_name(kiln_ir_name(global));
        g_autofree char *symbol = g_strdup_printf("%s$%u", base, number++);
        set_name(global, symbol);
    }
    for (int renamed = 0; renamed < 2; renamed++)
        for (unsigned i = 0; i < count; i++) {
            g_autofree char *base = safe_name(kernels[i].entry->name);
            if (renamed == (strcmp(base, kernels[i].entry->name) != 0))
                name_kernel(unit, &kernels[i], base);
        }
}
