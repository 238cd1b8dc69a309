#include "lib/compiler/limits.h"

#include "arch/text.h"

#include <stdlib.h>

static bool fill(uint32_t *limit, const char *variable, uint32_t fallback, kiln_arch_error *error)
{
    if (*limit)
        return true;
    const char *text = secure_getenv(variable);
    span word = trim(span_of(text ? text : ""), BLANKS QUOTES);
    *limit = fallback;
    if (span_length(word) == 0 || (span_to_number(word, UINT32_MAX, limit) && *limit > 0))
        return true;
    return refuse(error, "%s is '%.*s', but must be a whole number from 1 to %u, such as %u",
                  variable, SPAN_ARGS(word), UINT32_MAX, fallback);
}

bool kiln_limits_fill(kiln_limits *limits, kiln_arch_error *error)
{
    return fill(&limits->seconds, "KILN_MAX_COMPILE_SECONDS", 120, error) &&
           fill(&limits->memory_mib, "KILN_MAX_COMPILE_MIB", 4096, error) &&
           fill(&limits->module_mib, "KILN_MAX_MODULE_MIB", 256, error) &&
           fill(&limits->cache_mib, "KILN_MAX_CACHE_MIB", 1024, error);
}
