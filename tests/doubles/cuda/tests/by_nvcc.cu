#include "both_sides.h"

#include <assert.h>
#include <stdio.h>

extern "C" __global__ void compute_all(trial *trials)
{
    trial *t = &trials[blockIdx.x * blockDim.x + threadIdx.x];
    compute(t);
    uint32_t sum = t->a;
    for (int distance = 16; distance > 0; distance /= 2)
        sum += __shfl_down_sync(~0u, sum, distance);
    t->warp_sum = __shfl_sync(~0u, sum, 0);
    t->odd_lanes = __ballot_sync(~0u, t->a % 2);
    t->block_odds = __syncthreads_count(t->a % 2);
}

extern "C" __global__ void complain(const char *word)
{
    printf("%c %s %5.2f %lld%%\n", 'a', word, 1.5f, -(1ll << 40));
    assert(!word);
}
