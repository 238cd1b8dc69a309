/* CUDA's qualifiers, and the macros by which source recognises its compiler. */
#pragma once

#define __CUDACC__ 1
#define __NVCC__ 1
#define __CUDACC_VER_MAJOR__ 12
#define __CUDACC_VER_MINOR__ 0
#define CUDART_VERSION 12000
#define __KILN_CUDA__ 1

#define __host__ __attribute__((host))
#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
#define __managed__ __device__
/* clang's own attribute would make a table that the host fills look like a constant of zeros. */
#define __constant__ __device__ __attribute__((annotate("kiln.cuda.constant")))
#define __grid_constant__
#define __launch_bounds__(...)
#define __maxnreg__(count)
#define __forceinline__ inline __attribute__((always_inline))
#define __inline_hint__ inline
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __builtin_align__(bytes) __align__(bytes)
#define __assume(claim) __builtin_assume(claim)
#define CUDARTAPI
#define CUDART_CB

/* With no debug info of their own, these count as part of the line that calls them. */
#define __KILN_DEVICE inline __device__ __attribute__((nodebug))
#define __KILN_BOTH inline __host__ __device__ __attribute__((nodebug))
/* Files define their own atomicAdd or __shfl for types that some version of CUDA lacked. A template
 * does not clash with those, and gives way to them. */
#define __KILN_DEFAULT template <class = void>
/* Ends the declaration of a function that jit/dialect/cuda/library/ or C's library has. */
#define __KILN_AS(name) noexcept __asm__("__nv_" #name)
