/* Values, private memory and control flow that cross barriers. */
#include "common.h"

KERNEL(tree_reduction)
{
    KILN_LOCAL uint32_t tree[MAX_GROUP];
    tree[ME] = MINE + n;
    for (int active = GROUP; active > 1;) {
        int half = (active + 1) / 2;
        kiln_barrier();
        if (ME + half < active)
            tree[ME] += tree[ME + half];
        active = half;
    }
    if (ME == 0)
        OUT(0) = tree[0];
}

KERNEL(buffers_swap_in_a_loop)
{
    KILN_LOCAL uint32_t first[MAX_GROUP], second[MAX_GROUP];
    uint32_t *from = first, *to = second, a = n, b = 1;
    from[ME] = MINE;
    for (int gap = 1; gap < GROUP; gap *= 2) {
        kiln_barrier();
        to[ME] = from[ME] + (ME >= gap ? from[ME - gap] : a);
        uint32_t *old = from, sum = a + b;
        from = to;
        to = old;
        a = b;
        b = sum;
    }
    OUT(0) = from[ME] + b;
}

KERNEL(each_item_keeps_its_own_state)
{
    KILN_LOCAL uint32_t shared[MAX_GROUP];
    uint32_t history[N_VALUE], x = MINE;
    _Bool odd = x & 1;
    const uint32_t *cursor = in + ME;
    int index = ME;
    for (int round = 0; round < n % 8; round++, cursor += n, index += GROUP) {
        shared[ME] = history[round] = x;
        kiln_barrier();
        x = x * 3 + shared[(ME + round + 1) % GROUP] + *cursor + in[index] + odd;
        odd = x % 3 == 0;
        kiln_barrier();
    }
    OUT(0) = x + history[x % 5];
}

KERNEL(barriers_lie_under_uniform_branches)
{
    KILN_LOCAL uint32_t shared[MAX_GROUP];
    uint32_t x = MINE;
    for (int i = 0; i < n % 4 + 2; i++)
        for (int j = 0; j < 3 + i; j++) {
            if ((kiln_group_id(0) + i + j) % 3 == 0) {
                shared[ME] = x;
                kiln_barrier();
                x ^= shared[GROUP - 1 - ME] >> 1;
                kiln_barrier();
            }
            x += in[i + j];
        }
    OUT(0) = x;
}

/* Every item agrees on the trip count, but no compiler can see that. */
KERNEL(barrier_lies_under_a_branch_that_only_looks_divergent)
{
    KILN_LOCAL uint32_t shared[MAX_GROUP];
    uint32_t x = MINE;
    shared[ME] = n % 3 + kiln_group_id(0) % 2;
    uint32_t rounds = ((volatile uint32_t *)shared)[ME];
    for (uint32_t i = 0; i < rounds; i++) {
        kiln_barrier();
        shared[ME] = x;
        kiln_barrier();
        x += shared[(ME + 1) % GROUP] * i;
    }
    OUT(0) = x;
}

static uint32_t pass_on_if(int wanted, uint32_t *shared, uint32_t x)
{
    if (!wanted)
        return x * 3;
    shared[ME] = x;
    kiln_barrier();
    return x + shared[GROUP - 1 - ME];
}

KERNEL(barriers_in_a_row_may_each_be_skipped)
{
    KILN_LOCAL uint32_t shared[4][MAX_GROUP];
    size_t group = kiln_group_id(0);
    uint32_t x = pass_on_if(in[group] & 1, shared[0], MINE);
    x = pass_on_if(in[group + 1] & 1, shared[1], x);
    x = pass_on_if(in[group + 2] & 1, shared[2], x);
    OUT(0) = pass_on_if(n & 1, shared[3], x);
}

/* Not legal, but common in code that comes from CUDA, where it works. */
KERNEL(items_return_before_a_barrier)
{
    KILN_LOCAL uint32_t shared[MAX_GROUP];
    shared[ME] = MINE;
    if (ID >= ITEMS - n || MINE % 5 == 0)
        return;
    kiln_barrier();
    OUT(0) = shared[GROUP - 1 - ME];
}

/* What an optimiser that knows nothing of barriers makes of one after a branch. */
KERNEL(barrier_is_copied_into_both_arms)
{
    KILN_LOCAL uint32_t shared[2][MAX_GROUP];
    uint32_t x = MINE;
    for (int round = 0; round < n % 8; round++) {
        if (x & 1) {
            shared[round & 1][ME] = x;
            kiln_barrier();
            x = x * 3 + shared[round & 1][GROUP - 1 - ME];
        } else {
            shared[round & 1][ME] = in[x % 64];
            kiln_barrier();
            x = x / 2 ^ shared[round & 1][(ME + 1) % GROUP];
        }
    }
    OUT(0) = x;
}

KERNEL(local_atomics_collide)
{
    KILN_LOCAL uint32_t bins[4];
    for (int i = ME; i < 4; i += GROUP)
        bins[i] = 0;
    kiln_barrier();
    for (int i = ID; i < n * 30; i += ITEMS)
        kiln_atomic_add(&bins[in[i] % 4], i);
    kiln_barrier();
    OUT(0) = bins[ME % 4];
}

KERNEL(an_odd_width_may_or_may_not_cross_a_barrier)
{
    KILN_LOCAL uint32_t shared[MAX_GROUP];
    unsigned _BitInt(37) quotient = (unsigned _BitInt(37))(int)MINE / (uint32_t)(ID + n);
    uint32_t x = 0;
    for (int round = 0; round < (int)(in[0] % 2) + N_VALUE - n; round++) {
        shared[ME] = x + (uint32_t)quotient;
        kiln_barrier();
        x = shared[(ME + 5) % GROUP];
        kiln_barrier();
    }
    OUT(0) = x;
    OUT(1) = (uint32_t)((uint64_t)quotient * n >> 9);
}
