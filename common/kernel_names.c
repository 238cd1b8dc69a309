#include "common/kernel_names.h"

#include <string.h>

/* What is left of the whole name after this start, or NULL if it starts otherwise. */
static const char *rest_after(const char *whole, const char *start)
{
    for (;; whole++, start++) {
        whole += strspn(whole, " ");
        start += strspn(start, " \t");
        if (!*start)
            return whole;
        if (*whole != *start)
            return NULL;
    }
}

const char *kiln_kernel_name_in_full(const kiln_prepared *prepared, const char *name)
{
    const char *longer = NULL;
    unsigned longer_count = 0;
    for (uint32_t i = 0; i < prepared->kernel_count; i++) {
        const char *whole = prepared->kernels[i].name, *rest = rest_after(whole, name);
        if (rest && !*rest)
            return whole;
        if (rest && (*rest == '<' || *rest == '(')) {
            longer = whole;
            longer_count++;
        }
    }
    return longer_count == 1 ? longer : name;
}
