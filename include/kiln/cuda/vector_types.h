/* float4 and its kin, with CUDA's sizes and alignments, and dim3. */
#pragma once

#include "host_defines.h"

#define __KILN_EACH_VECTOR(X)        \
    X(char, signed char)             \
    X(uchar, unsigned char)          \
    X(short, short)                  \
    X(ushort, unsigned short)        \
    X(int, int)                      \
    X(uint, unsigned)                \
    X(long, long)                    \
    X(ulong, unsigned long)          \
    X(longlong, long long)           \
    X(ulonglong, unsigned long long) \
    X(float, float)                  \
    X(double, double)

#define __KILN_VECTOR_TYPES(name, T)                           \
    struct name##1                                             \
    {                                                          \
        T x;                                                   \
    };                                                         \
    struct alignas(2 * sizeof(T)) name##2                      \
    {                                                          \
        T x, y;                                                \
    };                                                         \
    struct name##3                                             \
    {                                                          \
        T x, y, z;                                             \
    };                                                         \
    struct alignas(sizeof(T) < 4 ? 4 * sizeof(T) : 16) name##4 \
    {                                                          \
        T x, y, z, w;                                          \
    };
__KILN_EACH_VECTOR(__KILN_VECTOR_TYPES)

struct dim3 {
    unsigned x, y, z;

    __KILN_BOTH constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z)
    {
    }
    __KILN_BOTH constexpr dim3(uint3 size) : dim3(size.x, size.y, size.z)
    {
    }
    __KILN_BOTH constexpr operator uint3() const
    {
        return {x, y, z};
    }
};
