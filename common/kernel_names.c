#include "common/kernel_names.h"

#include <string.h>

#define BLANKS " \t"

/* The usual typedefs, which the names of kernels have resolved. */
static const char *const aliases[][2] = {
    {"half", "__half"},
    {"half2", "__half2"},
    {"nv_bfloat16", "__nv_bfloat16"},
    {"nv_bfloat162", "__nv_bfloat162"},
    {"int8_t", "signed char"},
    {"uint8_t", "unsigned char"},
    {"int16_t", "short"},
    {"uint16_t", "unsigned short"},
    {"int32_t", "int"},
    {"uint32_t", "unsigned int"},
    {"int64_t", "long"},
    {"uint64_t", "unsigned long"},
    {"unsigned", "unsigned int"},
    {"uint", "unsigned int"},
    {"size_t", "unsigned long"},
};

/* What is left of the whole text after this start, or NULL if it starts otherwise. */
static const char *skip(const char *whole, const char *start)
{
    whole += strspn(whole, BLANKS);
    return strncmp(whole, start, strlen(start)) == 0 ? whole + strlen(start) : NULL;
}

static void skip_alias(const char **whole, const char **start)
{
    for (size_t i = 0; i < sizeof aliases / sizeof *aliases; i++) {
        const char *after_alias = skip(*start, aliases[i][0]),
                   *after_type = skip(*whole, aliases[i][1]);
        if (after_alias && after_type && strchr(",>)*", after_alias[strspn(after_alias, BLANKS)])) {
            *start = after_alias;
            *whole = after_type;
            return;
        }
    }
}

/* As skip, but blanks do not count, and an argument may be an alias. */
static const char *rest_after(const char *whole, const char *start)
{
    for (;;) {
        whole += strspn(whole, BLANKS);
        start += strspn(start, BLANKS);
        char next = *start++;
        if (!next)
            return whole;
        if (*whole++ != next)
            return NULL;
        if (strchr("<(,", next))
            skip_alias(&whole, &start);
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
