/* Those kernels of the benchmark that are plain C but for a few words, which the including file
 * defines. KERNEL(name, arguments) lists them; the arguments are read from args. */
#ifndef KILN_BENCH_STYLES_KERNELS_H
#define KILN_BENCH_STYLES_KERNELS_H

#include <kiln.h>
#include <tgmath.h>

#define __global /* NOLINT(bugprone-reserved-identifier) */
typedef unsigned char uchar;
typedef unsigned int uint;

static inline int clamp(int x, int low, int high)
{
    return x < low ? low : x > high ? high : x;
}

static inline uint mul_hi(uint a, uint b)
{
    return (uint)((uint64_t)a * b >> 32);
}

/* NOLINTBEGIN */
#include "bench/fields/greyscale.cl"
#include "bench/workload/blackscholes.cl"
#include "bench/workload/conv2d.cl"
#include "bench/workload/mandelbrot.cl"
#include "bench/workload/montecarlo.cl"
#include "bench/workload/sgemm_naive.cl"
#include "bench/workload/spmv_csr.cl"
#include "bench/workload/stencil3d.cl"
#include "bench/workload/triad.cl"
/* NOLINTEND */

/* A copy of each argument in every type, which the compiler can keep in a register. */
#define ARGUMENTS(n)                                                             \
    __attribute__((unused)) void *const p##n = value_of(args, count, n).pointer; \
    __attribute__((unused)) const int i##n = value_of(args, count, n).integer;   \
    __attribute__((unused)) const float f##n = value_of(args, count, n).single;  \
    __attribute__((unused)) const double d##n = value_of(args, count, n).real
#define UNPACK_ARGUMENTS \
    ARGUMENTS(0);        \
    ARGUMENTS(1);        \
    ARGUMENTS(2);        \
    ARGUMENTS(3);        \
    ARGUMENTS(4);        \
    ARGUMENTS(5);        \
    ARGUMENTS(6)

typedef union {
    void *pointer;
    int integer;
    float single;
    double real;
} value;

static inline value value_of(const kiln_arg *args, size_t count, size_t index)
{
    value copy = {0};
    if (index < count)
        __builtin_memcpy(&copy, args[index].value, args[index].bytes);
    return copy;
}

#define EACH_KERNEL(KERNEL)                          \
    KERNEL(blackscholes, p0, p1, p2, p3, p4, f5, f6) \
    KERNEL(conv2d, p0, p1, p2, i3, i4, i5)           \
    KERNEL(greyscale, p0, p1, i2)                    \
    KERNEL(mandelbrot, p0, i1, f2, f3, f4, i5)       \
    KERNEL(montecarlo, p0, i1, i2)                   \
    KERNEL(sgemm_naive, p0, p1, p2, i3)              \
    KERNEL(spmv_csr, p0, p1, p2, p3, p4, i5)         \
    KERNEL(stencil3d, p0, p1, i2, i3, i4, f5, f6)    \
    KERNEL(triad, p0, p1, p2, d3)

#endif
