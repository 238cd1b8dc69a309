/* What the kernels of ../generate.c use. */
#ifndef KILN_TESTS_VECTORISE_KERNELS_RANDOM_H
#define KILN_TESTS_VECTORISE_KERNELS_RANDOM_H

#include "common.h"

#include <stdatomic.h>
#include <string.h>

/* A site comes before each exchange and ends each trip of a loop. They are numbered in the order of
 * the source, and the oracle always runs the lanes that wait at the earliest. */
#ifdef ON_HOST
void reach_site(int site);
#define AT(site) reach_site(site)
#else
#define AT(site) (void)0
#endif

#define SIGNED(bits) _BitInt(bits)
#define UNSIGNED(bits) unsigned _BitInt(bits)

#define NEXT_LANE (ME - kiln_subgroup_lane() + (kiln_subgroup_lane() + 1) % kiln_subgroup_items())

typedef struct {
    uint8_t tag;
    uint32_t word;
    uint16_t halves[3];
    unsigned low : 5;
    int middle : 11;
    uint64_t wide, high : 35;
    union {
        uint32_t word;
        uint8_t bytes[4];
    } as;
} record;

#define RECORD(value)                                 \
    {                                                 \
        value, 5, {1, value, 3}, value, -2, value, 9, \
        {                                             \
            value                                     \
        }                                             \
    }

static inline int least(int a, int b)
{
    return a < b ? a : b;
}

static inline int most(int a, int b)
{
    return a > b ? a : b;
}

static inline uint32_t folded(uint64_t wide)
{
    return wide + 3 * (wide >> 32);
}

static inline record stirred(record r, uint32_t by)
{
    r.halves[by % 3] += r.tag;
    r.middle ^= by >> 4 & 255;
    r.wide = r.wide * 5 + by;
    return r;
}

static inline uint32_t digest(record r)
{
    return r.tag + r.word + r.halves[r.tag % 3] + r.low + r.middle + folded(r.wide + r.high) +
           r.as.word;
}

/* The first from that one on, or else the first of all. */
static inline unsigned active_lane(unsigned from)
{
    uint64_t active = kiln_subgroup_ballot(true), later = active >> from % 64 << from % 64;
    return __builtin_ctzll(later ? later : active);
}

static inline void add_by_swapping(uint32_t *counter, uint32_t value, bool wanted)
{
    uint32_t seen = value;
    while (wanted && !kiln_atomic_compare_exchange(counter, &seen, seen + value, KILN_ORDER_RELAXED,
                                                   KILN_SCOPE_DEVICE))
        continue;
}

#endif
