/* Every function of jit/ir/math.h. libclc supplies most; the other files stand in where it is slow
 * or wrong. The tests run the result on the host, against its long double. */
#include "library.h"

#include "exponential.cl"
#include "gamma.cl"
#include "trigonometric.cl"

#define AS_IS(precision, type, name) \
    precision(name, type x)          \
    {                                \
        return name(x);              \
    }
#define AS_IS_2(precision, type, name) \
    precision(name, type x, type y)    \
    {                                  \
        return name(x, y);             \
    }
#define BOTH(kind, name) kind(FLOAT, float, name) kind(DOUBLE, double, name)

/* libclc gives +0 for -0. */
#define ODD(precision, type, name)   \
    precision(name, type x)          \
    {                                \
        return x == 0 ? x : name(x); \
    }

/* libclc indexes a table with (int)x, even for an x that is huge or not a number. */
#define CLAMPED(precision, type, name)                                 \
    precision(name, type x)                                            \
    {                                                                  \
        return isnan(x) ? x : name(clamp(x, (type) - 800, (type)800)); \
    }

// clang-format off
BOTH(AS_IS, acos) BOTH(AS_IS, acosh) BOTH(AS_IS, asinh) BOTH(AS_IS, atanh) BOTH(AS_IS, cbrt)
BOTH(AS_IS, exp10) BOTH(AS_IS, log10) BOTH(AS_IS, log1p) BOTH(AS_IS, log2) BOTH(AS_IS, tanh)
BOTH(AS_IS_2, atan2) BOTH(AS_IS_2, hypot)
BOTH(ODD, asin) BOTH(ODD, atan) BOTH(ODD, erf) BOTH(ODD, expm1)
BOTH(CLAMPED, cosh) BOTH(CLAMPED, sinh)
AS_IS(DOUBLE, double, erfc) AS_IS(DOUBLE, double, exp) AS_IS(DOUBLE, double, exp2)
AS_IS(DOUBLE, double, log) AS_IS(DOUBLE, double, rsqrt)
AS_IS_2(DOUBLE, double, fmod) AS_IS_2(DOUBLE, double, remainder) AS_IS_2(FLOAT, float, pow)
    // clang-format on

    /* In float, libclc flushes the subnormals of these three, so tiny values take the double path.
     */
    FLOAT(erfc, float x)
{
    return x > 9 ? (float)erfc((double)x) : erfc(x);
}

FLOAT(fmod, float x, float y)
{
    return fmin(fabs(x), fabs(y)) < 0x1p-100f ? (float)fmod((double)x, (double)y) : fmod(x, y);
}

FLOAT(remainder, float x, float y)
{
    return fmin(fabs(x), fabs(y)) < 0x1p-100f ? (float)remainder((double)x, (double)y)
                                              : remainder(x, y);
}

/* libclc's range reduction overflows for a huge y. Past 2^64 every y is even, and decisive. */
DOUBLE(pow, double x, double y)
{
    return pow(x, fabs(y) > 0x1p64 ? copysign((double)INFINITY, y) : y);
}
