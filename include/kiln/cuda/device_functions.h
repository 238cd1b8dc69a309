/* Barriers and fences, loads with hints, and the intrinsics on integers and bits. */
#pragma once

#include "host_defines.h"

/* ---- Blocks. clang has __syncthreads itself. */

__KILN_DEVICE int __syncthreads_count(int vote)
{
    return __nvvm_bar0_popc(vote != 0);
}

__KILN_DEVICE int __syncthreads_and(int vote)
{
    return __nvvm_bar0_and(vote != 0);
}

__KILN_DEVICE int __syncthreads_or(int vote)
{
    return __nvvm_bar0_or(vote != 0);
}

__device__ void __threadfence_block() __asm__("llvm.nvvm.membar.cta");
__device__ void __threadfence() __asm__("llvm.nvvm.membar.gl");
__device__ void __threadfence_system() __asm__("llvm.nvvm.membar.sys");

/* ---- Hints, which change no result. */

#define __KILN_HINTED_LOAD(name)                              \
    template <class T> __KILN_DEVICE T name(const T *pointer) \
    {                                                         \
        return *pointer;                                      \
    }
__KILN_HINTED_LOAD(__ldg)
__KILN_HINTED_LOAD(__ldca)
__KILN_HINTED_LOAD(__ldcg)
__KILN_HINTED_LOAD(__ldcs)
__KILN_HINTED_LOAD(__ldlu)

template <class T> __KILN_DEVICE T __ldcv(const T *pointer)
{
    asm volatile("" ::: "memory");
    return *pointer;
}

#define __KILN_HINTED_STORE(name)                                                \
    template <class T, class U = T> __KILN_DEVICE void name(T *pointer, U value) \
    {                                                                            \
        *pointer = value;                                                        \
    }
__KILN_HINTED_STORE(__stwb)
__KILN_HINTED_STORE(__stcg)
__KILN_HINTED_STORE(__stcs)
__KILN_HINTED_STORE(__stwt)

__KILN_DEVICE void __nanosleep(unsigned)
{
}

/* ---- Failing, and time, which is refused. */

[[noreturn]] __KILN_DEVICE void __trap()
{
    __builtin_trap();
}

__KILN_DEVICE void __brkpt()
{
    __trap();
}

extern "C" __device__ __attribute__((noreturn)) void
__assert_fail(const char *claim, const char *file, unsigned line, const char *function) noexcept;

__device__ long clock() noexcept __asm__("llvm.nvvm.read.ptx.sreg.clock64");
__device__ long long clock64() __asm__("llvm.nvvm.read.ptx.sreg.clock64");

/* ---- Integers */

__device__ int __popc(unsigned) __KILN_AS(popc);
__device__ int __popcll(unsigned long long) __KILN_AS(popcll);
__device__ int __clz(int) __KILN_AS(clz);
__device__ int __clzll(long long) __KILN_AS(clzll);
__device__ int __ffs(int) __KILN_AS(ffs);
__device__ int __ffsll(long long) __KILN_AS(ffsll);
__device__ unsigned __fns(unsigned mask, unsigned base, int offset) __KILN_AS(fns);
__device__ unsigned __brev(unsigned) __KILN_AS(brev);
__device__ unsigned long long __brevll(unsigned long long) __KILN_AS(brevll);
__device__ unsigned __byte_perm(unsigned, unsigned, unsigned) __KILN_AS(byte_perm);
__device__ int __mul24(int, int) __KILN_AS(mul24);
__device__ unsigned __umul24(unsigned, unsigned) __KILN_AS(umul24);
__device__ int __mulhi(int, int) __KILN_AS(mulhi);
__device__ unsigned __umulhi(unsigned, unsigned) __KILN_AS(umulhi);
__device__ long long __mul64hi(long long, long long) __KILN_AS(mul64hi);
__device__ unsigned long long __umul64hi(unsigned long long, unsigned long long)
    __KILN_AS(umul64hi);
__device__ unsigned __sad(int, int, unsigned) __KILN_AS(sad);
__device__ unsigned __usad(unsigned, unsigned, unsigned) __KILN_AS(usad);
__device__ int __hadd(int, int) __KILN_AS(hadd);
__device__ int __rhadd(int, int) __KILN_AS(rhadd);
__device__ unsigned __uhadd(unsigned, unsigned) __KILN_AS(uhadd);
__device__ unsigned __urhadd(unsigned, unsigned) __KILN_AS(urhadd);

#define __KILN_FUNNEL_SHIFTS(suffix, count)                                                  \
    __KILN_DEVICE unsigned __funnelshift_l##suffix(unsigned low, unsigned high, unsigned by) \
    {                                                                                        \
        return ((unsigned long long)high << 32 | low) << (count) >> 32;                      \
    }                                                                                        \
    __KILN_DEVICE unsigned __funnelshift_r##suffix(unsigned low, unsigned high, unsigned by) \
    {                                                                                        \
        return ((unsigned long long)high << 32 | low) >> (count);                            \
    }
__KILN_FUNNEL_SHIFTS(, by % 32)
__KILN_FUNNEL_SHIFTS(c, by < 32 ? by : 32)

/* ---- The bits of reals */

__device__ int __float_as_int(float) __KILN_AS(float_as_int);
__device__ unsigned __float_as_uint(float) __KILN_AS(float_as_uint);
__device__ float __int_as_float(int) __KILN_AS(int_as_float);
__device__ float __uint_as_float(unsigned) __KILN_AS(uint_as_float);
__device__ long long __double_as_longlong(double) __KILN_AS(double_as_longlong);
__device__ double __longlong_as_double(long long) __KILN_AS(longlong_as_double);
__device__ int __double2hiint(double) __KILN_AS(double2hiint);
__device__ int __double2loint(double) __KILN_AS(double2loint);
__device__ double __hiloint2double(int high, int low) __KILN_AS(hiloint2double);
