/* CUDA C++ for Kiln's compiler, which includes this before every CUDA source (docs/cuda.md). The
 * headers of this folder have the toolkit's names, so that files which include those need no
 * change. Most functions are only declared: jit/dialect/cuda/ gives them their meaning. */
#pragma once
#pragma clang system_header

#include "host_defines.h"

#include <cstddef>
#include <limits.h>
#include <time.h>

/* Kernels have no more of C's library than under nvcc, as files bring their own strlen or rand.
 * These come before the headers, which pass them on to std. */
extern "C" {
__device__ int abs(int) noexcept;
__device__ long labs(long) noexcept;
__device__ long long llabs(long long) noexcept;
__device__ void *memcpy(void *, const void *, size_t) noexcept;
__device__ void *memset(void *, int, size_t) noexcept;
__device__ int printf(const char *, ...);
__device__ void *malloc(size_t) noexcept; /* which is refused */
__device__ void free(void *) noexcept;
}

/* The macro keeps out libstdc++'s wrapper, whose own functions suit kernels already, as they are
 * constexpr. */
#define _GLIBCXX_INCLUDE_NEXT_C_HEADERS
#pragma clang force_cuda_host_device begin
#include <math.h>
#pragma clang force_cuda_host_device end
#undef _GLIBCXX_INCLUDE_NEXT_C_HEADERS

#include <math.h>
#include <new>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cuda_runtime_api.h"
#include "device_atomic_functions.h"
#include "device_functions.h"
#include "device_launch_parameters.h"
#include "math_functions.h"
#include "packed_functions.h"
#include "texture_types.h"
#include "vector_functions.h"
#include "warp_functions.h"

/* For NVRTC's -default-device: functions that follow need no __device__. */
#ifdef __KILN_DEFAULT_DEVICE
#pragma clang force_cuda_host_device begin
#endif
