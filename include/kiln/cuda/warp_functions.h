/* Shuffles, votes, matches and reductions among the 32 lanes of a warp. */
#pragma once

#include "device_launch_parameters.h"

__device__ void __syncwarp(unsigned mask = ~0U) __asm__("llvm.nvvm.bar.warp.sync");
__device__ unsigned __activemask() __asm__("llvm.nvvm.activemask");

__KILN_DEVICE unsigned __ballot_sync(unsigned mask, int vote)
{
    return __nvvm_vote_ballot_sync(mask, vote);
}

__KILN_DEVICE int __all_sync(unsigned mask, int vote)
{
    return __nvvm_vote_all_sync(mask, vote);
}

__KILN_DEVICE int __any_sync(unsigned mask, int vote)
{
    return __nvvm_vote_any_sync(mask, vote);
}

__KILN_DEVICE int __uni_sync(unsigned mask, int vote)
{
    return __nvvm_vote_uni_sync(mask, vote);
}

/* The forms without a mask, from before CUDA 9, act among the lanes that are active. */
#define __KILN_OLD_VOTE(T, name)       \
    __KILN_DEVICE T name(int vote)     \
    {                                  \
        return name##_sync(~0U, vote); \
    }
__KILN_OLD_VOTE(unsigned, __ballot)
__KILN_OLD_VOTE(int, __all)
__KILN_OLD_VOTE(int, __any)

/* __kiln_shfl and its kin move any plain value, a word at a time. PTX packs the width, and the
 * last lane that may be read, into one operand. */
#define __KILN_SHUFFLE_ANY(name, mode, last)                                                    \
    template <class T> __KILN_DEVICE T __kiln##name(unsigned mask, T value, int how, int width) \
    {                                                                                           \
        int words[(sizeof value + 3) / 4] = {};                                                 \
        __builtin_memcpy(words, &value, sizeof value);                                          \
        _Pragma("unroll") for (int &word : words) word =                                        \
            __nvvm_shfl_sync_##mode##_i32(mask, word, how, (32 - width) << 8 | last);           \
        __builtin_memcpy((void *)&value, words, sizeof value);                                  \
        return value;                                                                           \
    }
__KILN_SHUFFLE_ANY(_shfl, idx, 31)
__KILN_SHUFFLE_ANY(_shfl_up, up, 0)
__KILN_SHUFFLE_ANY(_shfl_down, down, 31)
__KILN_SHUFFLE_ANY(_shfl_xor, bfly, 31)

#define __KILN_SHUFFLE(name, T)                                                    \
    __KILN_DEFAULT __KILN_DEVICE T _##name##_sync(unsigned mask, T value, int how, \
                                                  int width = warpSize)            \
    {                                                                              \
        return __kiln##name(mask, value, how, width);                              \
    }                                                                              \
    __KILN_DEFAULT __KILN_DEVICE T _##name(T value, int how, int width = warpSize) \
    {                                                                              \
        return __kiln##name(~0U, value, how, width);                               \
    }
#define __KILN_SHUFFLES(T)        \
    __KILN_SHUFFLE(_shfl, T)      \
    __KILN_SHUFFLE(_shfl_up, T)   \
    __KILN_SHUFFLE(_shfl_down, T) \
    __KILN_SHUFFLE(_shfl_xor, T)

#define __KILN_WARP_FUNCTIONS(T, Bits, bits)                                         \
    __KILN_SHUFFLES(T)                                                               \
    __KILN_DEVICE unsigned __match_any_sync(unsigned mask, T value)                  \
    {                                                                                \
        return __nvvm_match_any_sync_i##bits(mask, __builtin_bit_cast(Bits, value)); \
    }                                                                                \
    __KILN_DEVICE unsigned __match_all_sync(unsigned mask, T value, int *all)        \
    {                                                                                \
        *all = __match_any_sync(mask, value) == __ballot_sync(mask, true);           \
        return *all ? mask : 0;                                                      \
    }
__KILN_WARP_FUNCTIONS(int, int, 32)
__KILN_WARP_FUNCTIONS(unsigned, int, 32)
__KILN_WARP_FUNCTIONS(float, int, 32)
__KILN_WARP_FUNCTIONS(long, long long, 64)
__KILN_WARP_FUNCTIONS(unsigned long, long long, 64)
__KILN_WARP_FUNCTIONS(long long, long long, 64)
__KILN_WARP_FUNCTIONS(unsigned long long, long long, 64)
__KILN_WARP_FUNCTIONS(double, long long, 64)

#define __KILN_WARP_REDUCTION(name, T, operation)                                            \
    __device__ T __reduce_##name(T value,                                                    \
                                 unsigned mask) __asm__("llvm.nvvm.redux.sync." #operation); \
    __KILN_DEFAULT __KILN_DEVICE T __reduce_##name##_sync(unsigned mask, T value)            \
    {                                                                                        \
        return __reduce_##name(value, mask);                                                 \
    }
__KILN_WARP_REDUCTION(add, int, add)
__KILN_WARP_REDUCTION(min, int, min)
__KILN_WARP_REDUCTION(max, int, max)
__KILN_WARP_REDUCTION(add, unsigned, add)
__KILN_WARP_REDUCTION(min, unsigned, umin)
__KILN_WARP_REDUCTION(max, unsigned, umax)
__KILN_WARP_REDUCTION(and, unsigned, and)
__KILN_WARP_REDUCTION(or, unsigned, or)
__KILN_WARP_REDUCTION(xor, unsigned, xor)
