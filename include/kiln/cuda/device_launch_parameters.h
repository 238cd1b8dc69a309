/* threadIdx and its kin. They are objects, not macros, as host code often reuses their names. */
#pragma once

#include "vector_types.h"

#define __KILN_AXIS(axis, query)                             \
    __declspec(property(get = __read_##axis)) unsigned axis; \
    static __KILN_DEVICE unsigned __read_##axis()            \
    {                                                        \
        return __nvvm_read_ptx_sreg_##query##_##axis();      \
    }

#define __KILN_QUERY(name, query)            \
    struct __kiln_##name {                   \
        __KILN_AXIS(x, query)                \
        __KILN_AXIS(y, query)                \
        __KILN_AXIS(z, query)                \
        __KILN_DEVICE operator uint3() const \
        {                                    \
            return {x, y, z};                \
        }                                    \
        __KILN_DEVICE operator dim3() const  \
        {                                    \
            return {x, y, z};                \
        }                                    \
    };                                       \
    constexpr __device__ __kiln_##name name = {};

__KILN_QUERY(threadIdx, tid)
__KILN_QUERY(blockDim, ntid)
__KILN_QUERY(blockIdx, ctaid)
__KILN_QUERY(gridDim, nctaid)

constexpr int warpSize = 32;
