/* Marks the functions that were built with -g and no optimisation. The CPU runs such a kernel one
 * work-item at a time, with every variable where a debugger can see it. */
#include "jit/dialect/dialect.h"
#include "jit/ir/debug.h"
#include "jit/ir/ir.h"

/* Source always reaches clang with -O2, so only the options show what was asked. */
static bool asks_for_optimisation(const kiln_prepare_job *job)
{
    bool optimise = false;
    for (uint32_t i = 0; i < job->option_count; i++)
        if (g_str_has_prefix(job->options[i], "-O"))
            optimise = !g_str_equal(job->options[i], "-O0");
    return optimise;
}

void kiln_dialect_mark_stepped(kiln_unit *unit, const kiln_prepare_job *job)
{
    bool all = job->language != KILN_LANGUAGE_IR && !asks_for_optimisation(job);
    KILN_EACH_FUNCTION (function, unit->module)
        if (all || kiln_ir_attribute(function, LLVMAttributeFunctionIndex, "optnone"))
            kiln_debug_set_stepped(function);
}
