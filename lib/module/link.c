#include "lib/module/module.h"

#include <stdlib.h>

static kiln_status check_modules(kiln_module *const *modules, size_t count)
{
    if (count == 0 || count > UINT32_MAX)
        return kiln_invalid("kiln_module_link: count is %zu; give at least one module", count);
    for (size_t i = 0; i < count; i++) {
        if (!modules[i])
            return kiln_invalid("kiln_module_link: module %zu is NULL", i);
        if (!modules[i]->partial)
            return kiln_invalid("kiln_module_link: %s is a whole module, which keeps only its "
                                "kernels; register it with .partial = true",
                                modules[i]->name);
        if (modules[i]->context != modules[0]->context)
            return kiln_invalid(
                "kiln_module_link: %s belongs to another context than %s; register both in one",
                modules[i]->name, modules[0]->name);
    }
    return KILN_OK;
}

kiln_status kiln_module_link(kiln_module *const *modules, size_t count,
                             const kiln_module_desc *desc, kiln_module **module)
{
    KILN_REQUIRE(module);
    KILN_REQUIRE(modules);
    kiln_module_desc given;
    KILN_READ_DESC(given, desc);
    KILN_TRY(check_modules(modules, count));
    kiln_context *context = modules[0]->context;
    KILN_TRY(kiln_context_resolve(&context));

    kiln_part *parts = calloc(count, sizeof *parts);
    if (!parts)
        return kiln_no_memory("a list of modules");
    for (size_t i = 0; i < count; i++)
        parts[i] = (kiln_part){modules[i]->name, modules[i]->prepared.bitcode};
    kiln_prepare_job job = {
        .name = given.name && *given.name ? given.name : "linked module",
        .parts = parts,
        .part_count = count,
        .partial = given.partial,
    };
    kiln_status status = kiln_module_prepare(context, job, module);
    free(parts);
    return status;
}
