/* Math (6.12.2), common (6.12.4), geometric (6.12.5) and relational (6.12.6) functions of one
 * real type, other than those that normal form has itself. */
#include "jit/dialect/library/real.h"

#define PI ((REAL)3.14159265358979323846)

/* clang-format off */
BUILTIN REAL fdim(REAL x, REAL y) { return LIBM(fdim)(x, y); }
BUILTIN REAL frexp(REAL x, int *exponent) { return LIBM(frexp)(x, exponent); }
BUILTIN int ilogb(REAL x) { return x != x ? __INT_MAX__ : LIBM(ilogb)(x); }
BUILTIN REAL ldexp(REAL x, int n) { return LIBM(ldexp)(x, n); }
BUILTIN REAL logb(REAL x) { return LIBM(logb)(x); }
BUILTIN REAL modf(REAL x, REAL *whole) { return LIBM(modf)(x, whole); }
BUILTIN REAL nextafter(REAL x, REAL y) { return LIBM(nextafter)(x, y); }
BUILTIN REAL remquo(REAL x, REAL y, int *quotient) { return LIBM(remquo)(x, y, quotient); }

BUILTIN REAL acospi(REAL x) { return MATH(acos)(x) / PI; }
BUILTIN REAL asinpi(REAL x) { return MATH(asin)(x) / PI; }
BUILTIN REAL atanpi(REAL x) { return MATH(atan)(x) / PI; }
BUILTIN REAL atan2pi(REAL y, REAL x) { return MATH(atan2)(y, x) / PI; }
BUILTIN REAL fmax(REAL x, REAL y) { return EXACT(fmax)(x, y); }
BUILTIN REAL fmin(REAL x, REAL y) { return EXACT(fmin)(x, y); }
BUILTIN REAL mad(REAL x, REAL y, REAL z) { return x * y + z; }
BUILTIN REAL nan(unsigned BITS code) { return NOT_A_NUMBER; }
BUILTIN REAL divide(REAL x, REAL y) { return x / y; }
BUILTIN REAL recip(REAL x) { return 1 / x; }

/* The common functions are undefined for NaN, so one comparison does. */
BUILTIN REAL max(REAL x, REAL y) { return x < y ? y : x; }
BUILTIN REAL min(REAL x, REAL y) { return y < x ? y : x; }
BUILTIN REAL clamp(REAL x, REAL low, REAL high) { return fmin(fmax(x, low), high); }
BUILTIN REAL degrees(REAL x) { return x * (REAL)57.295779513082320877; }
BUILTIN REAL radians(REAL x) { return x * (REAL)0.017453292519943295769; }
BUILTIN REAL mix(REAL x, REAL y, REAL a) { return x + (y - x) * a; }
BUILTIN REAL step(REAL edge, REAL x) { return x < edge ? 0 : 1; }
BUILTIN REAL sign(REAL x) { return x != x ? 0 : EXACT(copysign)(x != 0, x); }

BUILTIN int isequal(REAL x, REAL y) { return x == y; }
BUILTIN int isnotequal(REAL x, REAL y) { return x != y; }
BUILTIN int isgreater(REAL x, REAL y) { return x > y; }
BUILTIN int isgreaterequal(REAL x, REAL y) { return x >= y; }
BUILTIN int isless(REAL x, REAL y) { return x < y; }
BUILTIN int islessequal(REAL x, REAL y) { return x <= y; }
BUILTIN int islessgreater(REAL x, REAL y) { return __builtin_islessgreater(x, y); }
BUILTIN int isordered(REAL x, REAL y) { return !__builtin_isunordered(x, y); }
BUILTIN int isunordered(REAL x, REAL y) { return __builtin_isunordered(x, y); }
BUILTIN int isfinite(REAL x) { return EXACT(fabs)(x) < INFINITE; }
BUILTIN int isinf(REAL x) { return EXACT(fabs)(x) == INFINITE; }
BUILTIN int isnan(REAL x) { return x != x; }
BUILTIN int isnormal(REAL x) { return isfinite(x) & (EXACT(fabs)(x) >= SMALLEST_NORMAL); }
BUILTIN int signbit(REAL x) { return AS_BITS(x) < 0; }
/* clang-format on */

BUILTIN REAL bitselect(REAL x, REAL y, REAL mask)
{
    return AS_REAL(bitselect(AS_BITS(x), AS_BITS(y), AS_BITS(mask)));
}

/* Unlike C's, it gives a pole no sign. */
BUILTIN REAL lgamma_r(REAL x, int *sign)
{
    REAL logarithm = LIBM(lgamma_r)(x, sign);
    *sign = x <= 0 && x == EXACT(floor)(x) ? 0 : *sign;
    return logarithm;
}

BUILTIN REAL smoothstep(REAL low, REAL high, REAL x)
{
    REAL t = clamp((x - low) / (high - low), (REAL)0, (REAL)1);
    return t * t * (3 - 2 * t);
}

BUILTIN REAL fract(REAL x, REAL *whole)
{
    *whole = EXACT(floor)(x);
    REAL part = min(x - *whole, AS_REAL(AS_BITS(1) - 1));
    return (isinf(x) | (x == 0)) ? EXACT(copysign)(0, x) : part;
}

BUILTIN REAL maxmag(REAL x, REAL y)
{
    REAL a = EXACT(fabs)(x), b = EXACT(fabs)(y);
    return a > b ? x : b > a ? y : fmax(x, y);
}

BUILTIN REAL minmag(REAL x, REAL y)
{
    REAL a = EXACT(fabs)(x), b = EXACT(fabs)(y);
    return a < b ? x : b < a ? y : fmin(x, y);
}

BUILTIN REAL sincos(REAL x, REAL *cosine)
{
    *cosine = MATH(cos)(x);
    return MATH(sin)(x);
}

/* The distance from x to the nearest even integer, with its sign. Every step is exact. */
static REAL NAME(half_turns)(REAL x)
{
    return x - 2 * EXACT(rint)(x / 2);
}

BUILTIN REAL sinpi(REAL x)
{
    REAL turns = NAME(half_turns)(x), size = EXACT(fabs)(turns);
    REAL sine = MATH(sin)(PI * min(size, 1 - size));
    return EXACT(copysign)(sine, sine == 0 ? x : turns);
}

BUILTIN REAL cospi(REAL x)
{
    return MATH(sin)(PI * ((REAL)0.5 - EXACT(fabs)(NAME(half_turns)(x))));
}

BUILTIN REAL tanpi(REAL x)
{
    return sinpi(x) / cospi(x);
}

BUILTIN REAL powr(REAL x, REAL y)
{
    int undefined =
        !(x >= 0) | isnan(y) | ((y == 0) & ((x == 0) | isinf(x))) | ((x == 1) & isinf(y));
    return undefined ? NOT_A_NUMBER : MATH(pow)(EXACT(fabs)(x), y);
}

/* A float cannot hold every int, so a large exponent is applied in two parts. */
BUILTIN REAL pown(REAL x, int n)
{
    int rest = REAL_BITS == 32 && abs(n) > 1U << 24 ? n % 256 : 0;
    REAL power = MATH(pow)(x, n - rest);
    return rest ? power * MATH(pow)(x, rest) : power;
}

/* 1 / n is rounded, by an error that a large x would magnify; the last factor takes it back. */
BUILTIN REAL rootn(REAL x, int n)
{
    REAL size = EXACT(fabs)(x), inverse = 1 / (REAL)n, root = MATH(pow)(size, inverse);
    REAL error = EXACT(fma)(-inverse, n, 1) * inverse * MATH(log)(size);
    root = isfinite(root) & isfinite(error) ? EXACT(fma)(root, error, root) : root;
    if (n == 0 || (x < 0 && n % 2 == 0))
        return NOT_A_NUMBER;
    return n % 2 ? EXACT(copysign)(root, x) : root;
}

#define VECTOR(n) REAL __attribute__((ext_vector_type(n)))

/* clang-format off */
BUILTIN REAL dot(REAL a, REAL b) { return a * b; }
BUILTIN REAL dot(VECTOR(2) a, VECTOR(2) b) { return mad(a.y, b.y, a.x * b.x); }
BUILTIN REAL dot(VECTOR(3) a, VECTOR(3) b) { return mad(a.z, b.z, dot(a.xy, b.xy)); }
BUILTIN REAL dot(VECTOR(4) a, VECTOR(4) b) { return mad(a.w, b.w, dot(a.xyz, b.xyz)); }
BUILTIN VECTOR(3) cross(VECTOR(3) a, VECTOR(3) b) { return a.yzx * b.zxy - a.zxy * b.yzx; }
BUILTIN VECTOR(4) cross(VECTOR(4) a, VECTOR(4) b) { return (VECTOR(4))(cross(a.xyz, b.xyz), 0); }

/* A power of two that brings a vector with this squared length back into range. */
static REAL NAME(rescaling)(REAL square)
{
    const int far = MAX_EXPONENT * 3 / 4;
    return square == INFINITE ? POWER_OF_TWO(-far)
         : square < POWER_OF_TWO(MANTISSA - MAX_EXPONENT) ? POWER_OF_TWO(far) : 1;
}

#define GEOMETRIC(T) \
    BUILTIN REAL fast_length(T p) { return EXACT(sqrt)(dot(p, p)); } \
    BUILTIN REAL fast_distance(T p, T q) { return fast_length(p - q); } \
    BUILTIN T fast_normalize(T p) \
    { \
        REAL square = dot(p, p); \
        return p * (square == 0 ? 1 : MATH(rsqrt)(square)); \
    } \
    BUILTIN REAL length(T p) \
    { \
        REAL scale = NAME(rescaling)(dot(p, p)); \
        return fast_length(p * scale) * AS_REAL(AS_BITS(1) - AS_BITS(scale) + AS_BITS(1)); \
    } \
    BUILTIN REAL distance(T p, T q) { return length(p - q); } \
    BUILTIN T normalize(T p) \
    { \
        p *= NAME(rescaling)(dot(p, p)); \
        /* Beside an infinite element, the others count for nothing. */ \
        T unit = __builtin_elementwise_abs(p) == INFINITE ? (T)1 : (T)0; \
        return fast_normalize(isinf(dot(p, p)) ? __builtin_elementwise_copysign(unit, p) : p); \
    }

GEOMETRIC(REAL)
GEOMETRIC(VECTOR(2))
GEOMETRIC(VECTOR(3))
GEOMETRIC(VECTOR(4))
/* clang-format on */

/* For vstore_half. rounding is the last letter of _rte, _rtz, _rtp or _rtn, or 0 for the first. */
ushort NAME(to_half)(REAL x, int rounding) __asm__("kiln." STRING(NAME(to_half)));
ushort NAME(to_half)(REAL x, int rounding)
{
    REAL size = min(EXACT(fabs)(x), (REAL)65536);
    int exponent = max((int)(AS_BITS(size) >> MANTISSA) - MAX_EXPONENT, -14);
    int outwards = rounding == (signbit(x) ? 'n' : 'p'), nearest = !rounding || rounding == 'e';
    REAL units = size * POWER_OF_TWO(10 - exponent);
    units = nearest ? EXACT(rint)(units) : outwards ? EXACT(ceil)(units) : EXACT(floor)(units);
    int largest = nearest || outwards || isinf(x) ? 0x7c00 : 0x7bff;
    int bits = isnan(x) ? 0x7e00 : min(((exponent + 14) << 10) + (int)units, largest);
    return signbit(x) << 15 | bits;
}
