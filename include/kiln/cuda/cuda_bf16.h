/* __nv_bfloat16 and __nv_bfloat162: the upper half of a float. */
#pragma once
#pragma clang system_header

#include "cuda_runtime.h"

/* PyCUDA and others put a whole file in extern "C". */
extern "C++" {

struct __kiln_format_bfloat16 {
    static __KILN_BOTH unsigned short pack(float value)
    {
        unsigned bits = __builtin_bit_cast(unsigned, value);
        return value != value ? 0x7fff : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
    }
    static __KILN_BOTH float unpack(unsigned short bits)
    {
        return __builtin_bit_cast(float, (unsigned)bits << 16);
    }
    static __KILN_BOTH float fuse(float a, float b, float c)
    {
        return __builtin_fmaf(a, b, c);
    }
};

#define __KILN_NAME(before, after) before##bfloat16##after
#define __KILN_ONE16 __nv_bfloat16
#define __KILN_TWO16 __nv_bfloat162
#define __KILN_SPREAD16 __bfloat162bfloat162
#define __KILN_RAW16(suffix) __nv_bfloat16##suffix
#include "real16.h"
}

typedef __nv_bfloat16 nv_bfloat16;
typedef __nv_bfloat162 nv_bfloat162;

#define CUDART_ZERO_BF16 __ushort_as_bfloat16(0x0)
#define CUDART_NEG_ZERO_BF16 __ushort_as_bfloat16(0x8000)
#define CUDART_ONE_BF16 __ushort_as_bfloat16(0x3f80)
#define CUDART_MIN_DENORM_BF16 __ushort_as_bfloat16(0x1)
#define CUDART_MAX_NORMAL_BF16 __ushort_as_bfloat16(0x7f7f)
#define CUDART_INF_BF16 __ushort_as_bfloat16(0x7f80)
#define CUDART_NAN_BF16 __ushort_as_bfloat16(0x7fff)
