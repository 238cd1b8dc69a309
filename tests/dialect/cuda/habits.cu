// What files written for nvcc do, beyond the plain language.
#include "results.h"

#include <algorithm>
#include <builtin_types.h>
#include <cinttypes>
#include <cooperative_groups/memcpy_async.h>
#include <mm_malloc.h>
extern "C" {
#include <cuda_bf16.h>
#include <cuda_fp16.h>
}

using namespace std;
namespace cg = cooperative_groups;

#ifdef __NVCC__
#define BOTH __host__ __device__
#endif

// Each differs from the function whose name it takes, to show which is called.
__device__ double atomicAdd(double *, double) { return 1; }
__device__ double __shfl_down(double, int, int = 32) { return 2; }
__device__ half __hmax(half, half) { return 3; }
BOTH int max(int, int) { return 4; }
__device__ size_t strlen(const char *) { return 5; }
__device__ int rand() { return 6; }
struct texture {
    int value = 7;
};

__global__ void own(int *out)
{
    double real = 0;
    int results[] = {atomicAdd(&real, 8.0), __shfl_down(real, 1), __hmax(half(8), half(9)),
                     max(8, 9), strlen((char *)out), rand(), texture().value, min(8, 9),
                     std::abs(out[0] - 9L)};
    memcpy(out, results, sizeof results);
}

__global__ void packed(packed_result *out, const uint2 *in)
{
    auto [a, b] = in[threadIdx.x];
    out[threadIdx.x] = {__vsub4(a, b),  __vaddss4(a, b),  __vsubus4(a, b), __vavgs4(a, b),
                        __vcmpgts4(a, b), __vsetleu4(a, b), __vsadu4(a, b),  __vmaxs2(a, b),
                        __dp2a_hi((int)a, (int)b, 1)};
}

__global__ void halves(__half_raw *out, const float *in)
{
    half step = in[0], nan = CUDART_NAN_FP16;
    half2 pair = __half2_raw{0x3c00, 0x4000};
    volatile half kept;
    kept = step++;
    half results[] = {__float2half_rz(in[1]), __float2half_rd(-in[1]), __float2half_ru(in[2]),
                      __float2half_rz(in[3]), __int2half_rd(2051),     __half2ushort_rn(-step),
                      step,                   half(kept),              half(nv_bfloat16(step)),
                      (--pair).y,             pair < half2(1, 2),      __hgeu(nan, step),
                      __hadd_sat(step, step), __hfma_relu(step, -step, step)};
    for (half h : results)
        *out++ = h;
}

__global__ void shifts(int3 *out, const int *count)
{
    out[threadIdx.x] = {(1u << count[threadIdx.x]) - 1, ~0u >> count[threadIdx.x],
                        INT_MIN >> count[threadIdx.x]};
}

__global__ void shared_copy(int *x)
{
    __shared__ int s[8];
    cg::memcpy_async(cg::this_thread_block(), s, x, sizeof s);
    cg::wait(cg::this_thread_block());
    x[threadIdx.x] = s[7 - threadIdx.x];
}

__global__ void sum_of_some(int *x, int count)
{
    __shared__ int s[16];
    int rank = threadIdx.x;
    if (rank >= count)
        return;
    s[rank] = x[rank];
    for (int step = 8; step > 0; step /= 2) {
        __syncthreads();
        if (rank >= step)
            return;
        s[rank] += rank + step < count ? s[rank + step] : 0;
    }
    x[rank] = s[rank];
}

__global__ void poll_of_some(int *x, int first)
{
    if (threadIdx.x < first)
        return;
    int own = x[threadIdx.x];
    x[threadIdx.x] = __syncthreads_count(own % 3 == 0) + 100 * __syncthreads_or(own == 63) +
                     200 * __syncthreads_or(own < first) + 400 * __syncthreads_and(own >= first) +
                     800 * __syncthreads_and(own < 63);
}

__global__ void thin_out(int *x, int count)
{
    if (threadIdx.x >= count)
        return;
    unsigned v = x[threadIdx.x];
    for (int round = 0; round < 4; round++) {
        v = v * 3 + __syncthreads_count(v & 4);
        if (v % 11 == 0) {
            x[threadIdx.x] = v;
            return;
        }
        v += __syncthreads_or(v % 50 == 0) + 2 * __syncthreads_and(v % 97);
    }
    x[threadIdx.x] = v;
}

__global__ void guarded_sums(int *x, int count)
{
    int *row = x + threadIdx.x * 8, sum = 0;
    if (count > 8)
        __trap();
    if (*row < 0) {
        *(volatile int *)row = 0;
        __builtin_unreachable();
    }
    for (int i = 0; i < count; i++)
        sum += row[i];
    *row = sum;
}

__global__ void hang_on_error(int *x, int count)
{
    if (x[threadIdx.x] < 0)
        for (;;) {
        }
    while (count < 0)
        *(volatile int *)x = 0;
    x[threadIdx.x] = __shfl_xor_sync(~0u, x[threadIdx.x], 1);
}

__global__ void sum_in_place(volatile int *x)
{
    for (int step = 32; step > 0 && threadIdx.x < 32; step /= 2)
        x[threadIdx.x] += x[threadIdx.x + step];
}

__global__ void publish(volatile int *x)
{
    x[threadIdx.x] = threadIdx.x;
    __threadfence();
    x[8 + threadIdx.x] = x[threadIdx.x];
}

__device__ int twice(int x) { return 2 * x; }
template <class T, int (*function)(int)> __global__ void apply(T *x) { *x = function(1); }

void launch(half *h, uint32_t *u, unsigned long long *l)
{
    apply<half, twice> << <1, 1 >> > (h);
    apply<uint32_t, twice> << < dim3(1, 2), 256 >> 1 >> >(u);
    apply<unsigned long long, twice><<<1, 1>>>(l);
    printf("%"PRIu32 " <<  < >> > \n", *u);
}
