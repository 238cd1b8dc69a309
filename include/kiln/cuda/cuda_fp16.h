/* __half and __half2: IEEE's binary16. */
#pragma once
#pragma clang system_header

#include "cuda_runtime.h"

/* PyCUDA and others put a whole file in extern "C". */
extern "C++" {

struct __kiln_format_half {
    template <class T> static __KILN_BOTH unsigned short pack(T value)
    {
        return __builtin_bit_cast(unsigned short, (_Float16)value);
    }
    static __KILN_BOTH float unpack(unsigned short bits)
    {
        return __builtin_bit_cast(_Float16, bits);
    }
    static __KILN_BOTH float fuse(float a, float b, float c)
    {
        return __builtin_elementwise_fma((_Float16)a, (_Float16)b, (_Float16)c);
    }
};

#define __KILN_NAME(before, after) before##half##after
#define __KILN_ONE16 __half
#define __KILN_TWO16 __half2
#define __KILN_SPREAD16 __half2half2
#define __KILN_RAW16(suffix) __half##suffix
#include "real16.h"
}

typedef __half half, __nv_half;
typedef __half2 half2, __nv_half2;

#define CUDART_ZERO_FP16 __ushort_as_half(0x0)
#define CUDART_NEG_ZERO_FP16 __ushort_as_half(0x8000)
#define CUDART_ONE_FP16 __ushort_as_half(0x3c00)
#define CUDART_MIN_DENORM_FP16 __ushort_as_half(0x1)
#define CUDART_MAX_NORMAL_FP16 __ushort_as_half(0x7bff)
#define CUDART_INF_FP16 __ushort_as_half(0x7c00)
#define CUDART_NAN_FP16 __ushort_as_half(0x7fff)
