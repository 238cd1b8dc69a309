#include "arch/item.h"

const kiln_processor *kiln_processor_named(span name)
{
    for (size_t i = 0; i < kiln_processor_count; i++)
        if (span_is(name, kiln_processors[i].name))
            return &kiln_processors[i];
    return NULL;
}

static bool append(kiln_arch_list *list, kiln_arch arch)
{
    for (size_t i = 0; i < list->count; i++)
        if (kiln_arch_equal(&list->items[i], &arch))
            return true;
    list->items[list->count++] = arch;
    return true;
}

static bool read_feature(span text, kiln_arch *arch, kiln_arch_error *error)
{
    const kiln_processor *processor = arch->processor;
    bool on = take_suffix(&text, "+");
    bool has_sign = on || take_suffix(&text, "-");
    bool xnack = span_is(text, "xnack");
    if (!xnack && !span_is(text, "sramecc"))
        return refuse(error, "unknown feature '%.*s'; a target id has only sramecc and xnack",
                      SPAN_ARGS(text));
    const char *name = xnack ? "xnack" : "sramecc";
    kiln_feature *setting = xnack ? &arch->xnack : &arch->sramecc;
    if (!(xnack ? processor->has_xnack : processor->has_sramecc))
        return refuse(error, "%s has no %s; leave it out", processor->name, name);
    if (!has_sign)
        return refuse(error, "the feature needs + or -: write %s+ or %s-, or leave it out for both",
                      name, name);
    if (*setting != KILN_FEATURE_ANY)
        return refuse(error, "the feature %s is given twice; list one target id for each", name);
    *setting = on ? KILN_FEATURE_ON : KILN_FEATURE_OFF;
    return true;
}

bool kiln_arch_read_item(span item, kiln_arch_list *list, kiln_arch_error *error)
{
    if (span_is(item, "native"))
        return append(list, (kiln_arch){0});
    kiln_arch arch = {.processor = kiln_processor_named(take_until(&item, ":"))};
    if (!arch.processor)
        return refuse(error, "unknown architecture");
    while (take_prefix(&item, ":"))
        if (!read_feature(take_until(&item, ":"), &arch, error))
            return false;
    return append(list, arch);
}
