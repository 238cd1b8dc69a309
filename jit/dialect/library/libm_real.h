/* libm.c's functions of one real type. */
#include "jit/dialect/library/real.h"

/* Of a finite x other than zero. */
static int NAME(exponent_of)(REAL x)
{
    int shift = EXACT(fabs)(x) < SMALLEST_NORMAL ? MANTISSA : 0;
    return (AS_BITS(EXACT(fabs)(x * POWER_OF_TWO(shift))) >> MANTISSA) - MAX_EXPONENT - shift;
}

/* Steps down stop short of the subnormals, so that only the last product rounds. */
REAL LIBM(ldexp)(REAL x, int n)
{
    const int min = 1 - MAX_EXPONENT, down = min + MANTISSA + 1;
#pragma unroll
    for (int i = 0; i < 2; i++) {
        int step = n > MAX_EXPONENT ? MAX_EXPONENT : 0;
        step = n < min ? down : step;
        x *= POWER_OF_TWO(step);
        n -= step;
    }
    return x * POWER_OF_TWO(clamp(n, min, MAX_EXPONENT));
}

REAL LIBM(frexp)(REAL x, int *exponent)
{
    REAL normal = EXACT(fabs)(x) < SMALLEST_NORMAL ? x * POWER_OF_TWO(MANTISSA) : x;
    REAL fraction = AS_REAL((AS_BITS(normal) & ~AS_BITS(INFINITE)) | AS_BITS(0.5));
    int ordinary = x != 0 & EXACT(fabs)(x) < INFINITE;
    *exponent = ordinary ? NAME(exponent_of)(x) + 1 : 0;
    return ordinary ? fraction : x;
}

int LIBM(ilogb)(REAL x)
{
    if (x == 0)
        return FP_ILOGB0;
    if (x != x)
        return FP_ILOGBNAN;
    return EXACT(fabs)(x) == INFINITE ? __INT_MAX__ : NAME(exponent_of)(x);
}

REAL LIBM(logb)(REAL x)
{
    if (x == 0)
        return -INFINITE;
    return EXACT(fabs)(x) < INFINITE ? (REAL)NAME(exponent_of)(x) : EXACT(fabs)(x);
}

REAL LIBM(modf)(REAL x, REAL *whole)
{
    *whole = EXACT(trunc)(x);
    return EXACT(copysign)(EXACT(fabs)(x) == INFINITE ? 0 : x - *whole, x);
}

REAL LIBM(fdim)(REAL x, REAL y)
{
    return x <= y ? 0 : x - y;
}

REAL LIBM(nextafter)(REAL x, REAL y)
{
    REAL next = AS_REAL(AS_BITS(x) + ((x < y) == (x > 0) ? 1UL : -1UL));
    next = x == 0 ? EXACT(copysign)(AS_REAL(1), y) : next;
    next = x == y ? y : next;
    return __builtin_isunordered(x, y) ? x + y : next;
}

/* Gives seven bits of the quotient, as OpenCL asks; C asks for three. */
REAL LIBM(remquo)(REAL x, REAL y, int *quotient)
{
    REAL divisor = EXACT(fabs)(y), reduced = MATH(fmod)(EXACT(fabs)(x), 128 * divisor);
    REAL rest = MATH(remainder)(reduced, divisor);
    int bits = rest == rest ? (int)EXACT(rint)(reduced / divisor - rest / divisor) & 127 : 0;
    *quotient = (AS_BITS(x) ^ AS_BITS(y)) < 0 ? -bits : bits;
    return AS_BITS(x) < 0 ? -rest : rest;
}

/* Gamma is negative between each odd negative integer and the even one above. */
REAL LIBM(lgamma_r)(REAL x, int *sign)
{
    REAL below = EXACT(floor)(x);
    int negative =
        x < 0 ? x != below && EXACT(floor)(below / 2) * 2 != below : x == 0 && AS_BITS(x);
    *sign = negative ? -1 : 1;
    return MATH(lgamma)(x);
}

DEFINE(void, sincos, REAL x, REAL *sine, REAL *cosine)
{
    *sine = MATH(sin)(x);
    *cosine = MATH(cos)(x);
}

DEFINE(REAL, powi, REAL x, int n)
{
    REAL power = 1;
    for (unsigned bits = n < 0 ? -(unsigned)n : (unsigned)n; bits; bits /= 2) {
        power = bits % 2 ? power * x : power;
        x *= x;
    }
    return n < 0 ? 1 / power : power;
}

/* clang-format off */
DEFINE(REAL, scalbn, REAL x, int n) { return LIBM(ldexp)(x, n); }
DEFINE(REAL, scalbln, REAL x, long n) { return LIBM(ldexp)(x, (int)clamp(n, -9999, 9999)); }
DEFINE(long, lrint, REAL x) { return (long)EXACT(rint)(x); }
DEFINE(long, llrint, REAL x) { return (long)EXACT(rint)(x); }
DEFINE(long, lround, REAL x) { return (long)EXACT(round)(x); }
DEFINE(long, llround, REAL x) { return (long)EXACT(round)(x); }
DEFINE(REAL, nan, __attribute__((unused)) const char *tag) { return NOT_A_NUMBER; }

/* C23's. */
DEFINE(REAL, fmaximum, REAL x, REAL y) { return __builtin_elementwise_maximum(x, y); }
DEFINE(REAL, fminimum, REAL x, REAL y) { return __builtin_elementwise_minimum(x, y); }
DEFINE(REAL, fmaximum_num, REAL x, REAL y) { return __builtin_elementwise_maximumnum(x, y); }
DEFINE(REAL, fminimum_num, REAL x, REAL y) { return __builtin_elementwise_minimumnum(x, y); }
DEFINE(REAL, nextup, REAL x) { return LIBM(nextafter)(x, INFINITE); }
DEFINE(REAL, nextdown, REAL x) { return LIBM(nextafter)(x, -INFINITE); }

/* What glibc's classification macros may call. */
DEFINE(int, isnan, REAL x) { return x != x; }
DEFINE(int, __isnan, REAL x) { return x != x; }
DEFINE(int, isinf, REAL x) { return __builtin_isinf_sign(x); }
DEFINE(int, __isinf, REAL x) { return __builtin_isinf_sign(x); }
DEFINE(int, finite, REAL x) { return EXACT(fabs)(x) < INFINITE; }
DEFINE(int, __finite, REAL x) { return EXACT(fabs)(x) < INFINITE; }
DEFINE(int, __issignaling, REAL x) { return x != x && !(AS_BITS(x) >> (MANTISSA - 1) & 1); }
DEFINE(int, __signbit, REAL x) { return AS_BITS(x) < 0; }
DEFINE(int, __fpclassify, REAL x)
{
    return __builtin_fpclassify(FP_NAN, FP_INFINITE, FP_NORMAL, FP_SUBNORMAL, FP_ZERO, x);
}
/* clang-format on */
