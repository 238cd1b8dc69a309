/* The limits on a job and on the cache. This sets no error text, so that kiln-info can use it. */
#ifndef KILN_LIB_COMPILER_LIMITS_H
#define KILN_LIB_COMPILER_LIMITS_H

#include "arch/arch.h"

enum { KILN_MIB = 1 << 20 };

typedef struct {
    uint32_t seconds, memory_mib, module_mib, cache_mib;
} kiln_limits;

/* Replaces each 0 with its variable's value, or else with its default. */
bool kiln_limits_fill(kiln_limits *limits, kiln_arch_error *error);

#endif
