// A whole program, as nvcc would take it. Only its host code says which template to instantiate.
#include "results.h"

#include <cassert>
#include <cuda.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_runtime.h>
#include <device_launch_parameters.h>

__constant__ int primes[4] = {2, 3, 5, 7};
__device__ int squares[4] = {0, 1, 4, 9};
static __constant__ int weights[4];
__device__ unsigned finished_blocks;

struct Affine {
    int scale, offset;
    __device__ int operator()(int x) const { return scale * x + offset; }
};

template <class T> __device__ T *dynamic_shared()
{
    extern __shared__ unsigned char bytes[];
    return reinterpret_cast<T *>(bytes);
}

static __device__ void record_place(thread_result &r)
{
    dim3 grid = gridDim;
    uint3 places[] = {threadIdx, blockIdx, blockDim, grid};
    memcpy(r.thread, places, sizeof places);
    r.global[0] = blockIdx.x * blockDim.x + threadIdx.x;
    r.global[1] = threadIdx.y + (size_t)blockDim.y * blockIdx.y;
    r.global[2] = 100 + blockIdx.z * blockDim.z + threadIdx.z - 100;
    r.global_size[0] = gridDim.x * blockDim.x;
    r.global_size[1] = blockDim.y * gridDim.y;
    r.global_size[2] = (size_t)blockDim.z * gridDim.z;
    r.less_one = threadIdx.x - 1 + blockIdx.x * blockDim.x;
}

// The last block to finish adds up what all have found.
static __device__ void add_up(grid_result *out, int block, int sum)
{
    out->sums[block] = sum;
    __threadfence();
    if (atomicInc(&finished_blocks, GRID_BLOCKS - 1) != GRID_BLOCKS - 1)
        return;
    __threadfence();
    for (int i = 0; i < GRID_BLOCKS; i++)
        out->total += ((volatile int *)out->sums)[i];
}

namespace grid
{
template <class Map, unsigned Threads>
__global__ void __launch_bounds__(Threads)
    survey(grid_result *out, const int4 *__restrict__ in, Map map, bool negate)
{
    __shared__ int tile[Threads], sum;
    extern __shared__ int words[];
    int rank = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
    int block = blockIdx.z * gridDim.x + blockIdx.x;
    thread_result &r = out->threads[block * Threads + rank];
    record_place(r);

    int4 v = __ldg(&in[block * Threads + rank]);
    tile[rank] = v.x;
    words[rank] = v.y;
    if (rank == 0)
        sum = 0;
    __syncthreads();
    r.mirrored = tile[Threads - 1 - rank];
    r.aliased = dynamic_shared<int2>()[rank / 2].y;
    r.looked_up = primes[rank % 4] * weights[rank / 4] + squares[rank % 3];
    r.mapped = [=](int x) { return negate ? -map(x) : map(x); }(v.z);
    r.quotient = v.x / (rank % 2); // of no interest for even ranks, but no trap

    atomicAdd(&sum, v.x);
    r.odd_count = __syncthreads_count(v.x & 1);
    r.all_small = __syncthreads_and(rank + block < Threads);
    r.any_last = __syncthreads_or(rank + block == Threads + 1);
    if (rank == 0)
        add_up(out, block, sum);

    half2 pair = __hfma2(__floats2half2_rn(v.w, 3), __float2half2_rn(0.5f), {1, 2});
    r.halved = __half2float(__low2half(pair) + pair.y);
    r.brain_halved = __float2bfloat16(v.w) * nv_bfloat16(0.5);

    atomicMin(&out->least, v.x);
    atomicMax((unsigned long long *)&out->greatest, (unsigned long long)v.w << 40);
    atomicOr(&out->bits, 1 << rank);
    atomicAdd(&out->real_sum, v.w * 0.25);
    atomicAdd((half *)&out->half_sums[rank % 2], rank % 2 + 1);
    atomicInc(&out->wrapped_up, 9);
    atomicDec(&out->wrapped_down, 9);
    for (int seen = 0, was; (was = atomicCAS(&out->swapped, seen, seen + 3)) != seen;)
        seen = was;

    assert(warpSize == 32);
    if (block + rank == 0)
        printf("%s has %u threads, and %.1f\n", "the block", Threads, r.brain_halved * 0 + 2.5f);
}
} // namespace grid

__global__ void fill(float *x) { x[blockIdx.x * blockDim.x + threadIdx.x] = 1.5f; }
__global__ void fill(int *x) { x[threadIdx.x] = 2; }
extern "C" __global__ void plain(int *x) { *x = 3; }
template <class T, int N> static __global__ void put(T *x) { *x = N; }

int main()
{
    grid_result *out;
    cudaStream_t stream;
    cudaDeviceProp properties;
    cudaGetDeviceProperties(&properties, 0);
    if (cudaError_t error = cudaMalloc(&out, sizeof *out))
        fprintf(stderr, "%s on %s\n", cudaGetErrorString(error), properties.name);
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    cudaMemcpyToSymbol(weights, "", 0, 0, cudaMemcpyHostToDevice);
    dim3 gridDim(2, 1, 2), blockDim(4, 2, 2);
    grid::survey<Affine, BLOCK_THREADS><<<gridDim, blockDim, 64, stream>>>(out, nullptr, {}, true);
    return cudaDeviceSynchronize() != cudaSuccess;
}
