/* NVVM's intrinsics and libdevice's functions, built on normal form. lower.c calls the one whose
 * symbol is the intrinsic's name without "llvm.", or the function's without "__nv_". */
#include <kiln/atomic.h>
#include <kiln/group.h>
#include <kiln/kernel.h>
#include <math.h>

#define DEFINE(result, symbol, ...) DEFINE_NUMBERED(__COUNTER__, result, symbol, __VA_ARGS__)
#define DEFINE_NUMBERED(number, ...) DEFINE_NAMED(number, __VA_ARGS__)
#define DEFINE_NAMED(number, result, symbol, ...)                       \
    result function_##number(__VA_ARGS__) __asm__("kiln.cuda." symbol); \
    result function_##number(__VA_ARGS__)

/* GIVES(int, "twice", (int x), 2 * x) */
#define GIVES(result, symbol, parameters, ...) \
    DEFINE(result, symbol, UNWRAP parameters)  \
    {                                          \
        return __VA_ARGS__;                    \
    }
#define UNWRAP(...) __VA_ARGS__
/* For what libdevice and NVVM both have. */
#define BOTH_GIVE(result, symbol, intrinsic, ...) \
    GIVES(result, symbol, __VA_ARGS__)            \
    GIVES(result, "nvvm." intrinsic, __VA_ARGS__)

#include "jit/dialect/cuda/library/blocks.h"
#include "jit/dialect/cuda/library/integers.h"
#include "jit/dialect/cuda/library/warps.h"

typedef enum { NEAREST, TOWARDS_ZERO, DOWN, UP } rounding;

/* X(mode, libdevice's suffix, NVVM's, ...) */
#define EACH_ROUNDING(X, ...)                  \
    X(NEAREST, "_rn", ".rn", __VA_ARGS__)      \
    X(TOWARDS_ZERO, "_rz", ".rz", __VA_ARGS__) \
    X(DOWN, "_rd", ".rm", __VA_ARGS__)         \
    X(UP, "_ru", ".rp", __VA_ARGS__)

#define REAL float
#define C(name) name##f
#define WORD "float"
#define LETTER "f"
#define SUFFIX "f"
#include "jit/dialect/cuda/library/reals.h"

#define REAL double
#define C(name) name
#define WORD "double"
#define LETTER "d"
#define SUFFIX ""
#include "jit/dialect/cuda/library/reals.h"

/* ---- What only one of the two types has */

static float narrow(double x, double excess, rounding mode)
{
    float nearest = (float)x;
    double error = x - nearest + excess;
    return redirectf(nearest, (float)((error > 0) - (error < 0)), mode);
}

/* A double holds the product exactly. */
static float fuse(float a, float b, float c, rounding mode)
{
    if (mode == NEAREST)
        return fmaf(a, b, c);
    double product = (double)a * b, sum = add(product, c, NEAREST);
    return narrow(sum == 0 ? add(product, c, mode) : sum, sum_error(product, c), mode);
}

#define NARROWING(mode, suffix, modifier, unused)                                           \
    BOTH_GIVE(float, "double2float" suffix, "d2f" modifier, (double x), narrow(x, 0, mode)) \
    BOTH_GIVE(float, "fmaf" suffix, "fma" modifier ".f", (float a, float b, float c),       \
              fuse(a, b, c, mode))
EACH_ROUNDING(NARROWING, )

BOTH_GIVE(double, "fma_rn", "fma.rn.d", (double a, double b, double c), fma(a, b, c))
BOTH_GIVE(float, "saturatef", "saturate.f", (float x), x > 0 ? fminf(x, 1) : 0)

GIVES(int32_t, "float_as_int", (float x), __builtin_bit_cast(int32_t, x))
GIVES(int32_t, "float_as_uint", (float x), __builtin_bit_cast(int32_t, x))
GIVES(float, "int_as_float", (int32_t bits), __builtin_bit_cast(float, bits))
GIVES(float, "uint_as_float", (int32_t bits), __builtin_bit_cast(float, bits))
GIVES(int64_t, "double_as_longlong", (double x), __builtin_bit_cast(int64_t, x))
GIVES(double, "longlong_as_double", (int64_t bits), __builtin_bit_cast(double, bits))
BOTH_GIVE(uint32_t, "double2hiint", "d2i.hi", (double x), __builtin_bit_cast(uint64_t, x) >> 32)
BOTH_GIVE(uint32_t, "double2loint", "d2i.lo", (double x), __builtin_bit_cast(uint64_t, x))
GIVES(double, "hiloint2double", (uint32_t high, uint32_t low),
      __builtin_bit_cast(double, join(low, high)))
GIVES(double, "nvvm.lohi.i2d", (uint32_t low, uint32_t high),
      __builtin_bit_cast(double, join(low, high)))

GIVES(int, "isnand", (double x), x != x)
GIVES(int, "isinfd", (double x), fabs(x) == INFINITY)
GIVES(int, "isinff", (float x), fabsf(x) == INFINITY)
GIVES(int, "isfinited", (double x), fabs(x) < INFINITY)
GIVES(int, "signbitd", (double x), __builtin_bit_cast(int64_t, x) < 0)
GIVES(int, "signbitf", (float x), __builtin_bit_cast(int32_t, x) < 0)

float rough_sine(float x) __asm__("__nv_fast_sinf");
float rough_cosine(float x) __asm__("__nv_fast_cosf");
DEFINE(void, "fast_sincosf", float x, float *sine, float *cosine)
{
    *sine = rough_sine(x);
    *cosine = rough_cosine(x);
}
