/* Device code that holds back and merges the values of reductions, so that few atomics remain. It
 * is always inlined, which makes each kind a constant. */
#include "jit/target/partials/library.h"

#include <kiln/kernel.h>
#include <stdbool.h>

#define INLINE __attribute__((always_inline))
#define EACH_ONCE _Pragma("nounroll")
typedef __attribute__((address_space(3))) kiln_partial local_partial;

/* The compiler writes these two out for each kind. A commit is atomic, and gives the old value. */
uint64_t kiln_partial_combine(unsigned kind, uint64_t a, uint64_t b);
uint64_t kiln_partial_commit(unsigned kind, uint64_t destination, uint64_t value);

void kiln_partial_cache_add(unsigned kind, kiln_partial_cache *cache, void *to, uint64_t value);
void kiln_partial_cache_flush(unsigned kind, const kiln_partial_cache *cache);
void kiln_partial_add(unsigned kind, kiln_partial *own, void *to, uint64_t value);
void kiln_partial_finish(unsigned kind, const kiln_partial *own, local_partial *table,
                         unsigned capacity);

/* A result for another destination gives way, and is committed. Gives whether one did. */
static INLINE bool absorb(unsigned kind, kiln_partial *held, kiln_partial next)
{
    if (__builtin_expect(held->destination == next.destination, true)) {
        held->value = kiln_partial_combine(kind, held->value, next.value);
        return false;
    }
    bool displaced = held->destination;
    if (displaced)
        kiln_partial_commit(kind, held->destination, held->value);
    *held = next;
    return displaced;
}

/* ---- A CPU thread */

INLINE void kiln_partial_cache_add(unsigned kind, kiln_partial_cache *cache, void *to,
                                   uint64_t value)
{
    uint64_t slot = ((uintptr_t)to >> (kind & KILN_KIND_WIDE ? 3 : 2)) % KILN_CACHE_SLOTS;
    kiln_partial held = {cache->destinations[slot], cache->values[slot]};
    if (__builtin_expect(held.destination != (uintptr_t)to, false))
        cache->destinations[slot] = (uintptr_t)to;
    absorb(kind, &held, (kiln_partial){(uintptr_t)to, value});
    cache->values[slot] = held.value;
}

INLINE void kiln_partial_cache_flush(unsigned kind, const kiln_partial_cache *cache)
{
    EACH_ONCE
    for (unsigned slot = 0; slot < KILN_CACHE_SLOTS; slot++)
        if (cache->destinations[slot])
            kiln_partial_commit(kind, cache->destinations[slot], cache->values[slot]);
}

/* ---- A GPU's work-item and group */

INLINE void kiln_partial_add(unsigned kind, kiln_partial *own, void *to, uint64_t value)
{
    absorb(kind, own, (kiln_partial){(uintptr_t)to, value});
}

static INLINE float as_float(uint32_t bits)
{
    return __builtin_bit_cast(float, bits);
}

/* A float that has gained the sums of thousands of groups loses the low bits of each, often in the
 * same direction. A loss of a fraction of the last place is made good by adding that whole place,
 * in the same fraction of the groups, so the losses cancel. Exact sums stay exact. */
static INLINE void make_good(unsigned kind, uint64_t destination, float old, float added)
{
    const uint32_t exponent = 0x7f800000, golden_ratio = 0x9e3779b9;
    float sum = old + added, lost = added - (sum - old);
    float place = as_float(__builtin_bit_cast(uint32_t, sum) & exponent) * 0x1p-23F;
    uint32_t group =
        kiln_group_id(0) +
        kiln_group_count(0) * (kiln_group_id(1) + kiln_group_count(1) * kiln_group_id(2));
    float threshold = (float)(group * golden_ratio >> 8) * 0x1p-24F;
    if (256 * __builtin_fabsf(added) < __builtin_fabsf(old) &&
        __builtin_fabsf(lost) > threshold * place)
        kiln_partial_commit(kind, destination,
                            __builtin_bit_cast(uint32_t, __builtin_copysignf(place, lost)));
}

static INLINE bool merge(unsigned kind, kiln_partial *merged, const local_partial *run,
                         unsigned count)
{
    bool displaced = false;
    *merged = (kiln_partial){0};
    EACH_ONCE
    for (unsigned i = 0; i < count; i++)
        if (run[i].destination)
            displaced |= absorb(kind, merged, (kiln_partial){run[i].destination, run[i].value});
    return displaced;
}

static INLINE void put(local_partial *place, kiln_partial partial)
{
    place->destination = partial.destination;
    place->value = partial.value;
}

static INLINE unsigned least(unsigned a, unsigned b)
{
    return a < b ? a : b;
}

/* Every work-item of the group calls this. Those beyond the table's capacity commit their own. */
INLINE void kiln_partial_finish(unsigned kind, const kiln_partial *own, local_partial *table,
                                unsigned capacity)
{
    unsigned item = kiln_local_id(0) +
                    kiln_local_size(0) * (kiln_local_id(1) + kiln_local_size(1) * kiln_local_id(2));
    unsigned items = least(kiln_local_size(0) * kiln_local_size(1) * kiln_local_size(2), capacity);
    unsigned runs = (items + KILN_PARTIAL_RUN - 1) / KILN_PARTIAL_RUN;
    if (item < items)
        put(&table[item], *own);
    else if (own->destination)
        kiln_partial_commit(kind, own->destination, own->value);
    kiln_barrier();

    kiln_partial merged;
    if (item < runs) {
        unsigned first = item * KILN_PARTIAL_RUN;
        merge(kind, &merged, &table[first], least(items - first, KILN_PARTIAL_RUN));
        put(&table[capacity + item], merged);
    }
    kiln_barrier();

    if (item > 0)
        return;
    bool scattered = merge(kind, &merged, &table[capacity], runs);
    if (!merged.destination)
        return;
    uint64_t old = kiln_partial_commit(kind, merged.destination, merged.value);
    if ((kind & (KILN_KIND_ROUNDS | KILN_KIND_WIDE)) == KILN_KIND_ROUNDS && !scattered)
        make_good(kind, merged.destination, as_float(old), as_float(merged.value));
}
