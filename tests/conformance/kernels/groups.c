#include "groups.h"

#include <kiln.h>

/* Local memory and barriers in a helper, which is called twice. */
static uint32_t scan(uint32_t own)
{
    KILN_LOCAL uint32_t sums[MAX_SCAN_GROUP];
    size_t me = kiln_local_id(0);
    for (size_t reach = 1; reach < kiln_local_size(0); reach *= 2) {
        sums[me] = own;
        kiln_barrier();
        if (me >= reach)
            own += sums[me - reach];
        kiln_barrier();
    }
    return own;
}

KILN_KERNEL void scan_groups_twice(uint32_t *restrict numbers)
{
    size_t i = kiln_global_id(0);
    numbers[i] = scan(scan(numbers[i]));
}

KILN_KERNEL void transpose(float *to, const float *from)
{
    KILN_LOCAL float tile[TILE][TILE + 1];
    size_t x = kiln_local_id(0), y = kiln_local_id(1);
    tile[y][x] = from[kiln_global_id(1) * kiln_global_size(0) + kiln_global_id(0)];
    kiln_barrier();
    size_t row = kiln_group_id(0) * TILE + y, column = kiln_group_id(1) * TILE + x;
    to[row * kiln_global_size(1) + column] = tile[x][y];
}

KILN_KERNEL void add_to_totals(totals *sums, unsigned *tickets)
{
    int i = (int)kiln_global_id(0);
    kiln_atomic_add(&sums->i, -i);
    tickets[i] = kiln_atomic_add(&sums->u, 1);
    kiln_atomic_add(&sums->l, -((long)i << 32));
    kiln_atomic_add(&sums->ull, (unsigned long long)i << 32);
    kiln_atomic_add(&sums->f, i % 4);
    kiln_atomic_add(&sums->d, i / 2.0);
}

KILN_KERNEL void count_remainders(const uint32_t *numbers, unsigned *counts, float *weights)
{
    KILN_LOCAL unsigned group_counts[BINS];
    KILN_LOCAL float group_weights[BINS];
    size_t me = kiln_local_id(0);
    if (me < BINS) {
        group_counts[me] = 0;
        group_weights[me] = 0;
    }
    kiln_barrier();
    uint32_t bin = numbers[kiln_global_id(0)] % BINS;
    kiln_atomic_add(&group_counts[bin], 1);
    kiln_atomic_add(&group_weights[bin], 0.5F);
    kiln_barrier();
    if (me < BINS) {
        kiln_atomic_add(&counts[me], group_counts[me]);
        kiln_atomic_add(&weights[me], group_weights[me]);
    }
}
