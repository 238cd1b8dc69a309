/* <complex.h> for one real type, with the special values of C's Annex G. The inverse functions
 * follow Kahan, "Branch Cuts for Complex Elementary Functions" (1987). Nothing here computes in a
 * wider type, as a device may have none. Included after libm_real.h. */
#undef COMPLEX
#undef HELPER
#define COMPLEX REAL _Complex
#if REAL_BITS == 32
#define HELPER(operation) __asm__("kiln.libm.__" #operation "sc3")
#else
#define HELPER(operation) __asm__("kiln.libm.__" #operation "dc3")
#endif

#ifndef KILN_JIT_DIALECT_LIBRARY_LIBM_COMPLEX_H
#define KILN_JIT_DIALECT_LIBRARY_LIBM_COMPLEX_H

#define PAIR(x, y) __builtin_complex((REAL)(x), (REAL)(y))
#define RE(z) __real__(z)
#define IM(z) __imag__(z)
#define ABS(x) EXACT(fabs)(x)
#define SIGNED(size, sign) EXACT(copysign)(size, sign)
#define IS_INF(x) (ABS(x) == INFINITE)
#define IS_FINITE(x) (ABS(x) < INFINITE)
#define IS_NAN(x) __builtin_isnan(x)
#define LARGER_PART(x, y) EXACT(fmax)(ABS(x), ABS(y))
#define LN_2 ((REAL)0.69314718055994530942)
#define HALF_PI ((REAL)1.57079632679489661923)
/* Beside a number this large, 1 counts for nothing. */
#define VAST POWER_OF_TWO(MANTISSA + 2)
/* exp overflows a little above this. */
#define EXP_LIMIT (MAX_EXPONENT * (REAL)0.69)

#endif

/* ---- Arithmetic */

/* One part of the direction in which an infinite number lies. */
static REAL NAME(direction)(REAL x)
{
    return SIGNED(IS_INF(x), x);
}

/* A factor's part, once the product is known to be infinite. */
static REAL NAME(tamed)(REAL x, int of_infinity)
{
    return of_infinity || IS_NAN(x) ? NAME(direction)(x) : x;
}

/* clang calls this only when its own product has come out as two NaNs. */
COMPLEX NAME(multiply)(REAL a, REAL b, REAL c, REAL d) HELPER(mul);
COMPLEX NAME(multiply)(REAL a, REAL b, REAL c, REAL d)
{
    REAL x = a * c - b * d, y = a * d + b * c;
    int left = IS_INF(a) | IS_INF(b), right = IS_INF(c) | IS_INF(d);
    int overflowed = IS_INF(a * c) | IS_INF(b * d) | IS_INF(a * d) | IS_INF(b * c);
    if (!(IS_NAN(x) & IS_NAN(y) & (left | right | overflowed)))
        return PAIR(x, y);
    a = NAME(tamed)(a, left), b = NAME(tamed)(b, left);
    c = NAME(tamed)(c, right), d = NAME(tamed)(d, right);
    return PAIR(INFINITE * (a * c - b * d), INFINITE * (a * d + b * c));
}

/* The exponent of the larger part, kept to where both 2^n and 2^-n are normal. */
static int NAME(scale_of)(REAL x, REAL y)
{
    int biased = AS_BITS(LARGER_PART(x, y)) >> MANTISSA;
    return clamp(biased - MAX_EXPONENT, 1 - MAX_EXPONENT, MAX_EXPONENT - 1);
}

/* Both operands are first brought near 1, so only the quotient itself can overflow. */
COMPLEX NAME(divide)(REAL a, REAL b, REAL c, REAL d) HELPER(div);
COMPLEX NAME(divide)(REAL a, REAL b, REAL c, REAL d)
{
    int above = NAME(scale_of)(a, b), below = NAME(scale_of)(c, d), shift = above - below;
    a *= POWER_OF_TWO(-above), b *= POWER_OF_TWO(-above);
    c *= POWER_OF_TWO(-below), d *= POWER_OF_TWO(-below);
    REAL norm = c * c + d * d, x = (a * c + b * d) / norm, y = (b * c - a * d) / norm;
    if (__builtin_expect(!(IS_NAN(x) & IS_NAN(y)), 1)) {
        REAL first = POWER_OF_TWO(shift / 2), second = POWER_OF_TWO(shift - shift / 2);
        return PAIR(x * first * second, y * first * second);
    }
    if (norm == 0)
        return PAIR(SIGNED(INFINITE, c) * a, SIGNED(INFINITE, c) * b);
    REAL size = NOT_A_NUMBER;
    if ((IS_INF(a) | IS_INF(b)) & IS_FINITE(norm))
        a = NAME(direction)(a), b = NAME(direction)(b), size = INFINITE;
    else if ((IS_INF(c) | IS_INF(d)) & IS_FINITE(a) & IS_FINITE(b))
        c = NAME(direction)(c), d = NAME(direction)(d), size = 0;
    return PAIR(size * (a * c + b * d), size * (b * c - a * d));
}

/* clang-format off */
DEFINE(REAL, creal, COMPLEX z) { return RE(z); }
DEFINE(REAL, cimag, COMPLEX z) { return IM(z); }
DEFINE(COMPLEX, conj, COMPLEX z) { return PAIR(RE(z), -IM(z)); }
DEFINE(REAL, cabs, COMPLEX z) { return MATH(hypot)(RE(z), IM(z)); }
DEFINE(REAL, carg, COMPLEX z) { return MATH(atan2)(IM(z), RE(z)); }
/* clang-format on */

DEFINE(COMPLEX, cproj, COMPLEX z)
{
    return IS_INF(RE(z)) || IS_INF(IM(z)) ? PAIR(INFINITE, SIGNED(0, IM(z))) : z;
}

/* ---- Exponentials, logarithms and roots */

/* scale * exp(x) * z, which may be finite where exp(x) is not. */
static COMPLEX NAME(times_exp)(REAL scale, REAL x, COMPLEX z)
{
    REAL factor = MATH(exp)(x > EXP_LIMIT ? x / 4 : x);
    z *= scale * factor;
    return x > EXP_LIMIT ? z * factor * factor * factor : z;
}

DEFINE(COMPLEX, cexp, COMPLEX z)
{
    REAL x = RE(z), y = IM(z);
    COMPLEX w = NAME(times_exp)(1, x, PAIR(MATH(cos)(y), MATH(sin)(y)));
    if (IS_INF(x) & !IS_FINITE(y))
        return x < 0 ? PAIR(0, 0) : PAIR(x, NOT_A_NUMBER);
    return PAIR(RE(w), y == 0 ? y : IM(w));
}

/* An even exponent that takes a number of this size clear of overflow and of the subnormals. */
static int NAME(rescuing_shift)(REAL size)
{
    if (size > POWER_OF_TWO(MAX_EXPONENT - 3))
        return -4;
    return size < POWER_OF_TWO(MANTISSA - MAX_EXPONENT) ? 2 * MANTISSA : 0;
}

static REAL NAME(log_of_size)(REAL x, REAL y)
{
    REAL larger = LARGER_PART(x, y), smaller = ABS(x) < ABS(y) ? x : y;
    if (larger > 0.5F && larger < 2 && !__builtin_isunordered(x, y)) {
        /* Near the unit circle the squares cancel against 1, and their rounding errors matter. */
        REAL p = larger * larger, q = smaller * smaller;
        REAL lost = EXACT(fma)(larger, larger, -p) + EXACT(fma)(smaller, smaller, -q);
        return MATH(log1p)(p - 1 + q + lost) / 2;
    }
    int shift = NAME(rescuing_shift)(larger);
    REAL scale = POWER_OF_TWO(shift);
    return MATH(log)(MATH(hypot)(x * scale, y * scale)) - (REAL)shift * LN_2;
}

DEFINE(COMPLEX, clog, COMPLEX z)
{
    return PAIR(NAME(log_of_size)(RE(z), IM(z)), LIBM(carg)(z));
}

DEFINE(COMPLEX, cpow, COMPLEX z, COMPLEX exponent)
{
    if (exponent == 0)
        return 1;
    COMPLEX w = LIBM(clog)(z);
    return LIBM(cexp)(NAME(multiply)(RE(exponent), IM(exponent), RE(w), IM(w)));
}

DEFINE(COMPLEX, csqrt, COMPLEX z)
{
    REAL x = RE(z), y = IM(z);
    int shift = NAME(rescuing_shift)(LARGER_PART(x, y));
    REAL scale = POWER_OF_TWO(shift), size = MATH(hypot)(x * scale, y * scale);
    REAL major = EXACT(sqrt)((ABS(x) * scale + size) / 2) * POWER_OF_TWO(-shift / 2);
    REAL minor = major == 0 ? 0 : ABS(y) / (2 * major);
    if (IS_INF(y))
        return PAIR(INFINITE, y);
    return x < 0 ? PAIR(minor, SIGNED(major, y)) : PAIR(major, SIGNED(minor, y));
}

/* ---- Hyperbolic functions, from which the circular ones differ by a quarter turn */

/* cosh(x) RE(z) + i sinh(x) IM(z) */
static COMPLEX NAME(hyperbolic)(REAL x, COMPLEX z)
{
    if (ABS(x) > EXP_LIMIT)
        return NAME(times_exp)(0.5F, ABS(x), PAIR(RE(z), x < 0 ? -IM(z) : IM(z)));
    return PAIR(MATH(cosh)(x) * RE(z), MATH(sinh)(x) * IM(z));
}

DEFINE(COMPLEX, ccosh, COMPLEX z)
{
    REAL x = RE(z), y = IM(z);
    COMPLEX w = NAME(hyperbolic)(x, PAIR(MATH(cos)(y), MATH(sin)(y)));
    return PAIR(IS_INF(x) && !IS_FINITE(y) ? INFINITE : RE(w),
                x == 0 || y == 0 ? SIGNED(0, x) * SIGNED(1, IS_NAN(IM(w)) ? y : MATH(sin)(y))
                                 : IM(w));
}

DEFINE(COMPLEX, csinh, COMPLEX z)
{
    REAL x = RE(z), y = IM(z);
    COMPLEX w = NAME(hyperbolic)(x, PAIR(MATH(sin)(y), MATH(cos)(y)));
    return PAIR((x == 0 || IS_INF(x)) && !IS_FINITE(y) ? x : IM(w), y == 0 ? y : RE(w));
}

DEFINE(COMPLEX, ctanh, COMPLEX z)
{
    REAL x = RE(z), y = IM(z), sine = MATH(sin)(y), cosine = MATH(cos)(y);
    if (ABS(x) > MANTISSA * 0.5F) {
        REAL fading = MATH(exp)(-ABS(x)), rest = 4 * sine * cosine * fading * fading;
        int lost = !IS_FINITE(y) & IS_FINITE(x);
        return PAIR(lost ? rest : SIGNED(1, x), IS_FINITE(y) || lost ? rest : SIGNED(0, y));
    }
    REAL sinh = MATH(sinh)(x), norm = sinh * sinh + cosine * cosine;
    return PAIR(x == 0 ? x : sinh * EXACT(sqrt)(1 + sinh * sinh) / norm,
                y == 0 ? y : sine * cosine / norm);
}

/* ---- Inverse functions */

static int NAME(is_moderate)(COMPLEX z)
{
    return ABS(RE(z)) < VAST && ABS(IM(z)) < VAST;
}

DEFINE(COMPLEX, casin, COMPLEX z)
{
    REAL x = RE(z), y = IM(z);
    if (!NAME(is_moderate)(z))
        return PAIR(x == 0 ? x : MATH(atan2)(x, ABS(y)), SIGNED(NAME(log_of_size)(x, y) + LN_2, y));
    COMPLEX a = LIBM(csqrt)(PAIR(1 - x, -y)), b = LIBM(csqrt)(PAIR(1 + x, y));
    return PAIR(MATH(atan2)(x, RE(a) * RE(b) - IM(a) * IM(b)),
                SIGNED(MATH(asinh)(RE(a) * IM(b) - IM(a) * RE(b)), y));
}

DEFINE(COMPLEX, cacos, COMPLEX z)
{
    REAL x = RE(z), y = IM(z);
    if (!NAME(is_moderate)(z))
        return PAIR(x == 0 ? HALF_PI : MATH(atan2)(ABS(y), x),
                    SIGNED(NAME(log_of_size)(x, y) + LN_2, -y));
    COMPLEX a = LIBM(csqrt)(PAIR(1 - x, -y)), b = LIBM(csqrt)(PAIR(1 + x, y));
    return PAIR(2 * MATH(atan2)(RE(a), RE(b)),
                SIGNED(MATH(asinh)(RE(b) * IM(a) - IM(b) * RE(a)), -y));
}

DEFINE(COMPLEX, cacosh, COMPLEX z)
{
    COMPLEX w = LIBM(cacos)(z);
    return PAIR(ABS(IM(w)), IS_NAN(IM(z)) ? RE(w) : SIGNED(RE(w), IM(z)));
}

DEFINE(COMPLEX, catanh, COMPLEX z)
{
    REAL x = ABS(RE(z)), y = IM(z), real, angle;
    if (!NAME(is_moderate)(z)) {
        REAL size = MATH(hypot)(x / 2, y / 2);
        real = x == 0 || IS_INF(size) ? 0 : x / size / size / 4;
        angle = IS_NAN(y) || IS_NAN(size) ? NOT_A_NUMBER : SIGNED(HALF_PI, y);
    } else if (x == 1 && ABS(y) < 1 / VAST) {
        real = (LN_2 - MATH(log)(ABS(y))) / 2;
        angle = SIGNED(y == 0 ? 0 : HALF_PI / 2, y);
    } else {
        real = MATH(log1p)(4 * x / ((1 - x) * (1 - x) + y * y)) / 4;
        angle = MATH(atan2)(2 * y, (1 - x) * (1 + x) - y * y) / 2;
    }
    return PAIR(SIGNED(real, RE(z)), angle);
}

/* For an odd function that is real on the real axis, -i f(iz) just exchanges the parts twice. */
static COMPLEX NAME(mirrored)(COMPLEX z)
{
    return PAIR(IM(z), RE(z));
}

/* clang-format off */
DEFINE(COMPLEX, ccos, COMPLEX z) { return LIBM(ccosh)(PAIR(-IM(z), RE(z))); }
DEFINE(COMPLEX, csin, COMPLEX z) { return NAME(mirrored)(LIBM(csinh)(NAME(mirrored)(z))); }
DEFINE(COMPLEX, ctan, COMPLEX z) { return NAME(mirrored)(LIBM(ctanh)(NAME(mirrored)(z))); }
DEFINE(COMPLEX, catan, COMPLEX z) { return NAME(mirrored)(LIBM(catanh)(NAME(mirrored)(z))); }
DEFINE(COMPLEX, casinh, COMPLEX z) { return NAME(mirrored)(LIBM(casin)(NAME(mirrored)(z))); }
/* clang-format on */
