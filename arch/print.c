/* Canonical names, which the parser reads back, and LLVM's feature strings. */
#include "arch/text.h"

#include <stdlib.h>

static const char *by_setting(kiln_feature feature, const char *off, const char *on)
{
    if (feature == KILN_FEATURE_ANY)
        return "";
    return feature == KILN_FEATURE_ON ? on : off;
}

kiln_arch_name kiln_arch_print(const kiln_arch *arch)
{
    kiln_arch_name name;
    snprintf(name.text, sizeof name.text, "%s%s%s",
             arch->processor ? arch->processor->name : "native",
             by_setting(arch->sramecc, ":sramecc-", ":sramecc+"),
             by_setting(arch->xnack, ":xnack-", ":xnack+"));
    return name;
}

char *kiln_arch_print_list(const kiln_arch_list *list)
{
    char *text = calloc(list->count * sizeof(kiln_arch_name) + 1, 1);
    if (!text)
        return NULL;
    char *end = text;
    for (size_t i = 0; i < list->count; i++)
        end += sprintf(end, "%s%s", i ? "," : "", kiln_arch_print(&list->items[i]).text);
    return text;
}

kiln_arch_name kiln_arch_features(const kiln_arch *arch)
{
    kiln_arch_name features;
    const char *sramecc = by_setting(arch->sramecc, "-sramecc", "+sramecc");
    const char *xnack = by_setting(arch->xnack, "-xnack", "+xnack");
    if (arch->processor->family == KILN_FAMILY_NVIDIA)
        snprintf(features.text, sizeof features.text, "+ptx%u", arch->processor->ptx_version);
    else
        snprintf(features.text, sizeof features.text, "%s%s%s", sramecc,
                 *sramecc && *xnack ? "," : "", xnack);
    return features;
}

bool kiln_arch_equal(const kiln_arch *a, const kiln_arch *b)
{
    return a->processor == b->processor && a->sramecc == b->sramecc && a->xnack == b->xnack;
}
