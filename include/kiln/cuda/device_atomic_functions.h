/* atomicAdd and its kin, which are relaxed, on the functions behind <kiln/atomic.h>. */
#pragma once

#include "host_defines.h"

#define __KILN_UPDATE(name, T, function, scope)                                           \
    __device__ T __kiln_##name(T *, T, int order, int) __asm__("kiln_atomic_" #function); \
    __KILN_DEFAULT __KILN_DEVICE T name(T *pointer, T value)                              \
    {                                                                                     \
        return __kiln_##name(pointer, value, __ATOMIC_RELAXED, scope);                    \
    }

#define __KILN_REAL_ATOMICS(T, t, suffix, scope)              \
    __KILN_UPDATE(atomicAdd##suffix, T, fetch_add_##t, scope) \
    __KILN_UPDATE(atomicExch##suffix, T, exchange_##t, scope)

#define __KILN_INTEGER_ATOMICS(T, t, suffix, scope)                                    \
    __KILN_REAL_ATOMICS(T, t, suffix, scope)                                           \
    __KILN_UPDATE(atomicSub##suffix, T, fetch_sub_##t, scope)                          \
    __KILN_UPDATE(atomicMin##suffix, T, fetch_min_##t, scope)                          \
    __KILN_UPDATE(atomicMax##suffix, T, fetch_max_##t, scope)                          \
    __KILN_UPDATE(atomicAnd##suffix, T, fetch_and_##t, scope)                          \
    __KILN_UPDATE(atomicOr##suffix, T, fetch_or_##t, scope)                            \
    __KILN_UPDATE(atomicXor##suffix, T, fetch_xor_##t, scope)                          \
    __device__ bool __kiln_atomicCAS(T *, T *, T, int order,                           \
                                     int) __asm__("kiln_atomic_compare_exchange_" #t); \
    __KILN_DEFAULT __KILN_DEVICE T atomicCAS##suffix(T *pointer, T expected, T value)  \
    {                                                                                  \
        __kiln_atomicCAS(pointer, &expected, value, __ATOMIC_RELAXED, scope);          \
        return expected;                                                               \
    }

/* clang gives its own atomics the system's scope, which serves for any. */
#define __KILN_ATOMICS(suffix, scope)                                           \
    __KILN_INTEGER_ATOMICS(int, i32, suffix, scope)                             \
    __KILN_INTEGER_ATOMICS(unsigned, u32, suffix, scope)                        \
    __KILN_INTEGER_ATOMICS(long long, i64, suffix, scope)                       \
    __KILN_INTEGER_ATOMICS(unsigned long long, u64, suffix, scope)              \
    __KILN_REAL_ATOMICS(float, f32, suffix, scope)                              \
    __KILN_REAL_ATOMICS(double, f64, suffix, scope)                             \
    __KILN_DEVICE unsigned atomicInc##suffix(unsigned *pointer, unsigned limit) \
    {                                                                           \
        return __scoped_atomic_fetch_uinc(pointer, limit, __ATOMIC_RELAXED,     \
                                          __MEMORY_SCOPE_SYSTEM);               \
    }                                                                           \
    __KILN_DEVICE unsigned atomicDec##suffix(unsigned *pointer, unsigned limit) \
    {                                                                           \
        return __scoped_atomic_fetch_udec(pointer, limit, __ATOMIC_RELAXED,     \
                                          __MEMORY_SCOPE_SYSTEM);               \
    }

/* The numbers are kiln_scope's. */
__KILN_ATOMICS(_block, 1)
__KILN_ATOMICS(, 2)
__KILN_ATOMICS(_system, 3)

__KILN_DEFAULT __KILN_DEVICE unsigned short atomicCAS(unsigned short *pointer,
                                                      unsigned short expected, unsigned short value)
{
    __atomic_compare_exchange_n(pointer, &expected, value, false, __ATOMIC_RELAXED,
                                __ATOMIC_RELAXED);
    return expected;
}
