/* Plain C that nvcc compiles for the interpreter, and the host's compiler for the oracle. */
#ifndef KILN_TESTS_DOUBLES_CUDA_TESTS_BOTH_SIDES_H
#define KILN_TESTS_DOUBLES_CUDA_TESTS_BOTH_SIDES_H

#include <math.h>
#include <stdint.h>

#ifdef __CUDACC__
#define BOTH __device__
#else
#define BOTH
#endif

enum { MAX_RESULTS = 40 };

typedef struct {
    uint64_t a, b;
    double x, y;
    uint64_t integers[MAX_RESULTS];
    double reals[MAX_RESULTS];
    float singles[MAX_RESULTS];
    uint32_t warp_sum, odd_lanes, block_odds;
} trial;

typedef struct {
    int8_t small;
    uint64_t large[2];
} bundle;

BOTH static __attribute__((noinline)) bundle recurse(bundle in, unsigned depth)
{
    bundle out = depth ? recurse(in, depth - 1) : in;
    out.large[depth % 2] += in.large[1 - depth % 2] * out.small++;
    return out;
}

BOTH static uint64_t twice(uint64_t a)
{
    return 2 * a;
}

BOTH static uint64_t squared(uint64_t a)
{
    return a * a;
}

BOTH static uint64_t (*const functions[])(uint64_t) = {twice, squared};

BOTH static void compute_integers(uint64_t a, uint64_t b, double x, uint64_t *out)
{
    unsigned __int128 wide = (unsigned __int128)a * b + a;
    int32_t i = (int32_t)a, j = (int32_t)b | 2;
    int16_t table[8];
    for (unsigned k = 0; k < 8; k++)
        table[k] = (int16_t)(a >> k);
    bundle in = {(int8_t)(b % 100), {a, b}};
    *out++ = a / (b >> 40 | 1);
    *out++ = (int64_t)a % j;
    *out++ = i / j;
    *out++ = i / 7 + (uint32_t)j % 13;
    *out++ = (int64_t)i * j;
    *out++ = wide >> 64;
    *out++ = wide / (b | 1);
    *out++ = (__int128)(int64_t)a * (int64_t)b >> (b % 128);
    *out++ = a << (b % 64) | a >> (-b % 64);
    *out++ = i >> (b % 32);
    *out++ = (int8_t)(a >> 8) * (uint16_t)b;
    *out++ = i < j ? a : b;
    *out++ = table[b % 8];
    *out++ = (int64_t)(x * 1e15);
    *out++ = lrintf((float)x);
    *out++ = recurse(in, b % 5).large[0];
    *out++ = functions[a % 2](b);
}

#define LIBM(out, x, y, f)            \
    *(out)++ = exp##f(x);             \
    *(out)++ = log##f(y);             \
    *(out)++ = log2##f(y);            \
    *(out)++ = pow##f(y, x);          \
    *(out)++ = sin##f((x) * 1048576); \
    *(out)++ = cos##f(x);             \
    *(out)++ = tan##f(x);             \
    *(out)++ = atan2##f(x, y);        \
    *(out)++ = asin##f((x) / 8);      \
    *(out)++ = tanh##f(x);            \
    *(out)++ = erf##f(x);             \
    *(out)++ = cbrt##f(x);            \
    *(out)++ = hypot##f(x, y);        \
    *(out)++ = fmod##f(x, y);         \
    *(out)++ = round##f(x);           \
    *(out)++ = sqrt##f(y) / (x)

BOTH static void compute(trial *t)
{
    double *real = t->reals;
    float *single = t->singles, x = (float)t->x, y = (float)t->y;
    compute_integers(t->a, t->b, t->x, t->integers);
    LIBM(real, t->x, t->y, );
    LIBM(single, x, y, f);
    *real = (double)t->a;
    *single = (float)(int64_t)t->b;
}

#endif
