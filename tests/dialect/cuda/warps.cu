#include "results.h"

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

namespace cg = cooperative_groups;

const unsigned ALL = 0xffffffff;

// The old idiom, which trusts a warp's lanes to keep step.
static __device__ void sum_in_step(volatile int *s, int rank)
{
    for (int step = 32; step > 0; step /= 2)
        s[rank] += s[rank + step];
}

__global__ void lanes(lane_result *out, const int *in)
{
    cg::thread_block block = cg::this_thread_block();
    int rank = block.thread_rank(), lane = rank % warpSize, i = blockIdx.x * block.size() + rank;
    lane_result &r = out[i];
    int v = in[i];

    r.from_lane = __shfl_sync(ALL, v, 19, 16);
    r.from_below = __shfl_up_sync(ALL, v, 3, 8);
    r.from_above = __shfl_down_sync(ALL, (float)v, 5);
    r.from_partner = __shfl_xor_sync(ALL, v, 9);
    r.wide = __shfl_sync(ALL, (long long)v << 33 | lane, v);
    r.peers = __match_any_sync(ALL, v % 3);
    r.votes = __any_sync(ALL, i == 40) | __all_sync(ALL, i != 70) << 1;
    r.reduced = __reduce_max_sync(ALL, v);

    unsigned odd = r.ballot = __ballot_sync(ALL, v & 1);
    if (v & 1) {
        r.active = __activemask();
        r.reduced_odd = __reduce_add_sync(odd, v);
        r.scanned = cg::exclusive_scan(cg::coalesced_threads(), v);
    }

    unsigned some = __ballot_sync(ALL, lane < 20);
    if (lane < 20) {
        int sum = v;
        for (int step = 16; step > 0; step /= 2) {
            int other = __shfl_down_sync(some, sum, step);
            sum += lane + step < 20 ? other : 0;
        }
        r.masked_sum = __shfl_sync(some, sum, 0);
    }

    // The two warps of a wave of 64 leave this loop at different times.
    for (int left = i / warpSize + lane % 2; __any_sync(ALL, left > 0); left--)
        r.rounds++;

    auto tile = cg::tiled_partition<8>(block);
    r.tile_sum = cg::reduce(tile, v, cg::plus<int>());
    r.tile_ballot = tile.ballot(v & 1) | tile.meta_group_rank() << 8;

    __shared__ int s[64];
    s[rank] = v;
    cg::sync(block);
    if (rank < 32)
        sum_in_step(s, rank);
    __syncthreads();
    r.in_step = s[0];
}

static __device__ void wait_for(cg::thread_group group)
{
    group.sync();
}

// A block needs no warps, even as a group of any kind.
__global__ void mirror(int *x)
{
    __shared__ volatile int s[8];
    s[threadIdx.x] = x[threadIdx.x];
    wait_for(cg::this_thread_block());
    x[threadIdx.x] = s[7 - threadIdx.x];
}
