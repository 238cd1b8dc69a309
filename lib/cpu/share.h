/* Divides a job's units among threads. Each thread has a contiguous share, the same one at every
 * launch so that its cache stays useful. It claims that in chunks that shrink towards the end, and
 * then claims from the others' shares, which evens out unequal groups and late threads. */
#ifndef KILN_LIB_CPU_SHARE_H
#define KILN_LIB_CPU_SHARE_H

#include "lib/support/base.h"

typedef struct {
    _Alignas(KILN_CACHE_LINE) _Atomic uint64_t next;
    uint64_t end;
} kiln_share;

static inline void kiln_shares_deal(kiln_share *shares, unsigned count, uint64_t units)
{
    uint64_t each = units / count, extra = units % count, first = 0;
    for (unsigned i = 0; i < count; i++) {
        atomic_store_explicit(&shares[i].next, first, memory_order_relaxed);
        first += each + (i < extra);
        shares[i].end = first;
    }
}

/* False once the share is used up. */
static inline bool kiln_share_claim(kiln_share *share, uint64_t *first, uint64_t *end)
{
    enum { FRACTION = 6 };
    *first = atomic_load_explicit(&share->next, memory_order_relaxed);
    do {
        if (*first >= share->end)
            return false;
        *end = *first + kiln_divide_up(share->end - *first, FRACTION);
    } while (!atomic_compare_exchange_weak_explicit(&share->next, first, *end, memory_order_relaxed,
                                                    memory_order_relaxed));
    return true;
}

#endif
