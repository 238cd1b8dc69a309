/* Holds back those of LLVM's passes that take quadratic time, in functions large enough to show
 * it. */
#include "jit/ir/ir.h"
#include "jit/ir/shim.h"
#include "jit/unit.h"

#include <llvm-c/Support.h>

typedef struct {
    size_t blocks, instructions;
} extent;

/* These have no limit of their own to set. The back ends know licm by its title. */
static const struct {
    const char *name;
    extent most;
} slow_passes[] = {
    {"licm", {512, SIZE_MAX}},         {"Loop Invariant Code Motion", {512, SIZE_MAX}},
    {"loop-rotate", {512, SIZE_MAX}},  {"slsr", {512, 3000}},
    {"nary-reassociate", {512, 3000}}, {"machine-sink", {2048, SIZE_MAX}},
};

static extent measure(LLVMModuleRef module, LLVMValueRef only)
{
    if (only)
        return (extent){LLVMCountBasicBlocks(only), kiln_ir_size(only)};
    extent largest = {0};
    KILN_EACH_FUNCTION (function, module) {
        extent size = measure(module, function);
        largest.blocks = MAX(largest.blocks, size.blocks);
        largest.instructions = MAX(largest.instructions, size.instructions);
    }
    return largest;
}

static void skip_passes(const kiln_unit *unit, extent size)
{
    const char *names[G_N_ELEMENTS(slow_passes) + 2] = {0};
    size_t count = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(slow_passes); i++)
        if (size.blocks > slow_passes[i].most.blocks ||
            size.instructions > slow_passes[i].most.instructions)
            names[count++] = slow_passes[i].name;
    names[count] = unit->unsafe_pass;
    kiln_ir_skip_passes(unit->context, names);
}

/* For each load, GVN looks back through all blocks for the value. So the more blocks there are
 * beyond MANY, the fewer it may see. The option is the process's. */
static void shorten_searches(size_t blocks)
{
    enum { MANY = 128, SHORTEST = 8, LLVMS_OWN = 10000 };
    static unsigned current = LLVMS_OWN;
    unsigned reach = blocks > MANY ? MAX((size_t)MANY * MANY / blocks, SHORTEST) : LLVMS_OWN;
    if (reach == current)
        return;
    current = reach;
    g_autofree char *option = g_strdup_printf("-memdep-cache-global-limit=%u", reach);
    LLVMParseCommandLineOptions(2, (const char *[]){"kiln", option}, NULL);
}

void kiln_unit_tune_passes(const kiln_unit *unit, LLVMValueRef function)
{
    extent size = measure(unit->module, function);
    skip_passes(unit, size);
    shorten_searches(size.blocks);
}
