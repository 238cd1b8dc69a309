/* The mathematics that CUDA adds to C's. */
#pragma once

#include "host_defines.h"

/* glibc declares some of these names, so they must be declared in the same way. */
#pragma clang force_cuda_host_device begin

/* ---- Further functions: NAME in double, and NAMEf and an overload in float. */

#define __KILN_REAL_FUNCTION(name, ...)                              \
    extern "C" double name(__VA_ARGS__(double)) __KILN_AS(name);     \
    extern "C" float name##f(__VA_ARGS__(float)) __KILN_AS(name##f); \
    float name(__VA_ARGS__(float)) __KILN_AS(name##f);
#define __KILN_ONE(T) T
#define __KILN_TWO(T) T, T
#define __KILN_THREE(T) T, T, T
#define __KILN_FOUR(T) T, T, T, T

__KILN_REAL_FUNCTION(rsqrt, __KILN_ONE)
__KILN_REAL_FUNCTION(rcbrt, __KILN_ONE)
__KILN_REAL_FUNCTION(sinpi, __KILN_ONE)
__KILN_REAL_FUNCTION(cospi, __KILN_ONE)
__KILN_REAL_FUNCTION(normcdf, __KILN_ONE)
__KILN_REAL_FUNCTION(normcdfinv, __KILN_ONE)
__KILN_REAL_FUNCTION(erfinv, __KILN_ONE)
__KILN_REAL_FUNCTION(erfcinv, __KILN_ONE)
__KILN_REAL_FUNCTION(erfcx, __KILN_ONE)
__KILN_REAL_FUNCTION(rhypot, __KILN_TWO)
__KILN_REAL_FUNCTION(norm3d, __KILN_THREE)
__KILN_REAL_FUNCTION(rnorm3d, __KILN_THREE)
__KILN_REAL_FUNCTION(norm4d, __KILN_FOUR)
__KILN_REAL_FUNCTION(rnorm4d, __KILN_FOUR)

extern "C" void sincospi(double, double *sine, double *cosine) __KILN_AS(sincospi);
extern "C" void sincospif(float, float *sine, float *cosine) __KILN_AS(sincospif);
void sincospi(float, float *sine, float *cosine) __KILN_AS(sincospif);
void sincos(float, float *sine, float *cosine) __KILN_AS(sincosf);
float exp10(float) __KILN_AS(exp10f);
float fdividef(float, float) __KILN_AS(fdiv_rn);

/* ---- Those that may be approximate */

extern "C" {
float __expf(float) __KILN_AS(fast_expf);
float __exp10f(float) __KILN_AS(fast_exp10f);
float __logf(float) __KILN_AS(fast_logf);
float __log2f(float) __KILN_AS(fast_log2f);
float __log10f(float) __KILN_AS(fast_log10f);
float __sinf(float) __KILN_AS(fast_sinf);
float __cosf(float) __KILN_AS(fast_cosf);
float __tanf(float) __KILN_AS(fast_tanf);
float __tanhf(float) __KILN_AS(fast_tanhf);
float __powf(float, float) __KILN_AS(fast_powf);
float __fdividef(float, float) __KILN_AS(fast_fdividef);
void __sincosf(float, float *sine, float *cosine) __KILN_AS(fast_sincosf);
}

#pragma clang force_cuda_host_device end

/* These few of the standard's overloads are not constexpr, and so are the host's alone. */
namespace std
{
__KILN_DEVICE long abs(long x)
{
    return __builtin_labs(x);
}
__KILN_DEVICE long long abs(long long x)
{
    return __builtin_llabs(x);
}
__device__ float frexp(float, int *exponent) __KILN_AS(frexpf);
__device__ float modf(float, float *whole) __KILN_AS(modff);
__device__ float remquo(float, float, int *quotient) __KILN_AS(remquof);
} // namespace std
using std::abs;
using std::frexp;
using std::modf;
using std::remquo;

/* ---- Those that say how to round. They are never fused with another operation. */

#define __KILN_ROUNDED(result, name, ...)                              \
    __device__ result __##name##_rn(__VA_ARGS__) __KILN_AS(name##_rn); \
    __device__ result __##name##_rz(__VA_ARGS__) __KILN_AS(name##_rz); \
    __device__ result __##name##_rd(__VA_ARGS__) __KILN_AS(name##_rd); \
    __device__ result __##name##_ru(__VA_ARGS__) __KILN_AS(name##_ru);

#define __KILN_ROUNDED_FUNCTIONS(T, letter)        \
    __KILN_ROUNDED(T, letter##add, T, T)           \
    __KILN_ROUNDED(T, letter##sub, T, T)           \
    __KILN_ROUNDED(T, letter##mul, T, T)           \
    __KILN_ROUNDED(T, letter##div, T, T)           \
    __KILN_ROUNDED(T, letter##rcp, T)              \
    __KILN_ROUNDED(T, letter##sqrt, T)             \
    __KILN_ROUNDED(int, T##2int, T)                \
    __KILN_ROUNDED(unsigned, T##2uint, T)          \
    __KILN_ROUNDED(long long, T##2ll, T)           \
    __KILN_ROUNDED(unsigned long long, T##2ull, T) \
    __KILN_ROUNDED(T, int2##T, int)                \
    __KILN_ROUNDED(T, uint2##T, unsigned)          \
    __KILN_ROUNDED(T, ll2##T, long long)           \
    __KILN_ROUNDED(T, ull2##T, unsigned long long)
__KILN_ROUNDED_FUNCTIONS(float, f)
__KILN_ROUNDED_FUNCTIONS(double, d)
__KILN_ROUNDED(float, double2float, double)
__KILN_ROUNDED(float, fmaf, float, float, float)
__KILN_ROUNDED(double, fma, double, double, double)

__device__ float __frsqrt_rn(float) __KILN_AS(rsqrtf);
__device__ float __saturatef(float) __KILN_AS(saturatef);

/* ---- Of a signed and an unsigned integer, these compare both as unsigned. */

#define __KILN_EXTREMES(result, A, B)                           \
    __KILN_DEFAULT __KILN_BOTH result min(A a, B b)             \
    {                                                           \
        return __builtin_elementwise_min((result)a, (result)b); \
    }                                                           \
    __KILN_DEFAULT __KILN_BOTH result max(A a, B b)             \
    {                                                           \
        return __builtin_elementwise_max((result)a, (result)b); \
    }
#define __KILN_MIXED_EXTREMES(Narrow, Wide) \
    __KILN_EXTREMES(Narrow, Narrow, Narrow) \
    __KILN_EXTREMES(Wide, Narrow, Wide)     \
    __KILN_EXTREMES(Wide, Wide, Narrow)     \
    __KILN_EXTREMES(Wide, Wide, Wide)
__KILN_MIXED_EXTREMES(int, unsigned)
__KILN_MIXED_EXTREMES(long, unsigned long)
__KILN_MIXED_EXTREMES(long long, unsigned long long)
__KILN_MIXED_EXTREMES(float, double)

__host__ __device__ unsigned umin(unsigned, unsigned) __KILN_AS(umin);
__host__ __device__ unsigned umax(unsigned, unsigned) __KILN_AS(umax);
__host__ __device__ long long llmin(long long, long long) __KILN_AS(llmin);
__host__ __device__ long long llmax(long long, long long) __KILN_AS(llmax);
__host__ __device__ unsigned long long ullmin(unsigned long long, unsigned long long)
    __KILN_AS(ullmin);
__host__ __device__ unsigned long long ullmax(unsigned long long, unsigned long long)
    __KILN_AS(ullmax);
