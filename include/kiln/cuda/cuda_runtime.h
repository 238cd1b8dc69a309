/* CUDA C++ for Kiln's compiler, which includes this before every CUDA source (docs/cuda.md). The
 * headers of this folder have the toolkit's names, so that files which include those need no
 * change. Most functions are only declared: jit/dialect/cuda/ gives them their meaning. */
#pragma once
#pragma clang system_header

#include "host_defines.h"

#include <cstddef>
#include <limits.h>
#include <time.h>

/* Kernels may name all of C's library: Kiln refuses what they cannot call. The macro keeps out
 * libstdc++'s wrappers, whose own functions suit kernels already, as they are constexpr. */
#define _GLIBCXX_INCLUDE_NEXT_C_HEADERS
#pragma clang force_cuda_host_device begin
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#pragma clang force_cuda_host_device end
#undef _GLIBCXX_INCLUDE_NEXT_C_HEADERS

#include <math.h>
#include <new>
#include <stdlib.h>

#include "cuda_runtime_api.h"
#include "device_atomic_functions.h"
#include "device_functions.h"
#include "device_launch_parameters.h"
#include "math_functions.h"
#include "texture_types.h"
#include "vector_functions.h"
#include "warp_functions.h"
