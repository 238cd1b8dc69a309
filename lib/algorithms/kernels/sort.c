/* One pass of a radix sort, which orders the keys by one digit and otherwise keeps their order.
 * Each block counts its digits into places[digit][block]. A scan of that table then says where
 * the block's first key with each digit goes, and the block moves its keys there. */
#include "lib/algorithms/kernels/common.h"

/* A value is `units` words of `unit` bytes. */
static void move_value(void *to, size_t place, const void *from, size_t index, size_t units,
                       unsigned unit)
{
    for (size_t k = 0; k < units; k++) {
        size_t target = place * units + k, source = index * units + k;
        if (unit == sizeof(uint32_t))
            ((uint32_t *)to)[target] = ((const uint32_t *)from)[source];
        else if (unit == sizeof(uint64_t))
            ((uint64_t *)to)[target] = ((const uint64_t *)from)[source];
        else
            ((char *)to)[target] = ((const char *)from)[source];
    }
}

static void move_run(void *to, size_t place, const void *from, size_t index, size_t count,
                     size_t bytes)
{
    if (bytes > 0)
        __builtin_memcpy((char *)to + place * bytes, (const char *)from + index * bytes,
                         count * bytes);
}

static size_t table_index(unsigned digit)
{
    return digit * kiln_group_count(0) + kiln_group_id(0);
}

/* ---- Ordering a tile on a GPU. An entry is a digit, above the key's index in the tile. */

enum { INDEX_BITS = 16, HALF_BITS = KILN_DIGIT_BITS / 2, HALVES = 1 << HALF_BITS };

static unsigned sum_of_earlier(unsigned value)
{
    KILN_LOCAL unsigned sums[KILN_TILE_GROUP];
    unsigned me = kiln_local_id(0), sum = value;
    for (unsigned reach = 1; reach < KILN_TILE_GROUP; reach *= 2) {
        sums[me] = sum;
        kiln_barrier();
        sum += me >= reach ? sums[me - reach] : 0;
        kiln_barrier();
    }
    return sum - value;
}

/* Each work-item counts the half-digits of a run of entries. Summed in the order of half-digits
 * and then of work-items, the counts give each entry its place. */
static void order_by_half(uint32_t *entries, unsigned shift)
{
    KILN_LOCAL uint16_t counts[HALVES * KILN_TILE_GROUP];
    unsigned me = kiln_local_id(0);
    uint32_t own[KILN_TILE_SHARE];
    for (unsigned half = 0; half < HALVES; half++)
        counts[half * KILN_TILE_GROUP + me] = 0;
    for (unsigned k = 0; k < KILN_TILE_SHARE; k++) {
        own[k] = entries[padded(me * KILN_TILE_SHARE + k)];
        counts[(own[k] >> shift) % HALVES * KILN_TILE_GROUP + me]++;
    }
    kiln_barrier();

    uint16_t *run = &counts[me * HALVES];
    unsigned sum = 0;
    for (unsigned i = 0; i < HALVES; i++)
        sum += run[i];
    sum = sum_of_earlier(sum);
    for (unsigned i = 0; i < HALVES; i++) {
        unsigned count = run[i];
        run[i] = (uint16_t)sum;
        sum += count;
    }
    kiln_barrier();

    for (unsigned k = 0; k < KILN_TILE_SHARE; k++)
        entries[padded(counts[(own[k] >> shift) % HALVES * KILN_TILE_GROUP + me]++)] = own[k];
    kiln_barrier();
}

static unsigned digit_at(const uint32_t *entries, unsigned position)
{
    return entries[padded(position)] >> INDEX_BITS;
}

#define T uint32_t
#define SUFFIX u32
#include "lib/algorithms/kernels/sort.h"

#define T uint64_t
#define SUFFIX u64
#include "lib/algorithms/kernels/sort.h"
