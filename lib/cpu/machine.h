/* What the CPU driver needs to know of this machine and of the calling thread. */
#ifndef KILN_LIB_CPU_MACHINE_H
#define KILN_LIB_CPU_MACHINE_H

#include "lib/context/ranks.h"

#include <stdbool.h>
#include <stddef.h>
#include <xmmintrin.h>

void kiln_machine_name(char *name, size_t capacity);

/* What the process's affinity mask and its cgroups' quotas allow, or its share of that. */
unsigned kiln_machine_threads(const kiln_ranks *ranks);

/* Roughly how much the last-level caches of that many threads hold. */
size_t kiln_machine_cache_bytes(unsigned threads);

/* False on a small stack, or on one that is not the thread's own, such as a coroutine's. */
bool kiln_thread_can_run_kernels(void);

/* Kernels round to nearest, keep subnormals and trap on nothing, whatever the application set.
 * Writing the register is slow, so it is done only where it changes something. */
static inline unsigned kiln_float_mode_enter(void)
{
    unsigned saved = _mm_getcsr();
    if ((saved & ~_MM_EXCEPT_MASK) != _MM_MASK_MASK)
        _mm_setcsr(_MM_MASK_MASK);
    return saved;
}

static inline void kiln_float_mode_leave(unsigned saved)
{
    if (_mm_getcsr() != saved)
        _mm_setcsr(saved);
}

#endif
