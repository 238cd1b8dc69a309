/* __nv_bfloat16 and __nv_bfloat162: the upper half of a float. */
#pragma once
#pragma clang system_header

#include "cuda_runtime.h"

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
#include "real16.h"

typedef __nv_bfloat16 nv_bfloat16;
typedef __nv_bfloat162 nv_bfloat162;
