/* The part of cuda.c that is repeated for float and for double, as REAL. C(name) adds the f that C
 * would; WORD, LETTER and SUFFIX are how libdevice and NVVM spell the type. */

/* ---- Directed rounding: the nearest result, moved if it lies on the wrong side of the truth. */

/* error has the sign of the exact value minus nearest. */
static REAL C(redirect)(REAL nearest, REAL error, rounding mode)
{
    bool up = mode == UP || (mode == TOWARDS_ZERO && nearest < 0);
    bool down = mode == DOWN || (mode == TOWARDS_ZERO && nearest > 0);
    if ((up && error > 0) || (down && error < 0))
        return C(nextafter)(nearest, up ? INFINITY : -INFINITY);
    return nearest;
}

static REAL C(sum_error)(REAL a, REAL b)
{
    REAL sum = a + b;
    return C(fabs)(a) < C(fabs)(b) ? a - (sum - b) : b - (sum - a);
}

/* Only a sum that is rounded down cancels to -0. */
static REAL C(add)(REAL a, REAL b, rounding mode)
{
    return C(redirect)(mode == DOWN ? -(-a - b) : a + b, C(sum_error)(a, b), mode);
}

/* Has the sign of a * b - c. Scaling keeps the difference from underflowing. */
static REAL C(excess)(REAL a, REAL b, REAL c)
{
    int a_exponent, b_exponent;
    a = C(frexp)(a, &a_exponent);
    b = C(frexp)(b, &b_exponent);
    return C(fma)(a, b, -C(ldexp)(c, -a_exponent - b_exponent));
}

static REAL C(multiply)(REAL a, REAL b, rounding mode)
{
    return mode == NEAREST ? a * b : C(redirect)(a * b, C(excess)(a, b, a * b), mode);
}

static REAL C(divide)(REAL a, REAL b, rounding mode)
{
    REAL quotient = a / b;
    if (mode == NEAREST)
        return quotient;
    if (C(fabs)(quotient) == INFINITY)
        return C(redirect)(quotient, b != 0 && C(fabs)(a) < INFINITY ? -quotient : 0, mode);
    REAL over = quotient == 0 && C(fabs)(b) < INFINITY ? -a : C(excess)(quotient, b, a);
    return C(redirect)(quotient, b < 0 ? over : -over, mode);
}

static REAL C(root)(REAL x, rounding mode)
{
    REAL root = C(sqrt)(x);
    return mode == NEAREST ? root : C(redirect)(root, -C(excess)(root, root, x), mode);
}

static REAL C(whole)(REAL x, rounding mode)
{
    return mode == NEAREST ? C(rint)(x)
           : mode == UP    ? C(ceil)(x)
           : mode == DOWN  ? C(floor)(x)
                           : C(trunc)(x);
}

/* Both ways between REAL and an integer type, which saturates. limit is one past its largest. */
#define CONVERSIONS(mode, suffix, modifier, T, word, letters, least, limit)                    \
    BOTH_GIVE(T, WORD "2" word suffix, LETTER "2" letters modifier, (REAL x),                  \
              (x = C(whole)(x, mode)) >= (REAL)(limit) ? ~(T)(least)                           \
              : x >= (REAL)(least)                     ? (T)x                                  \
              : x < 0                                  ? (least)                               \
                                                       : 0)                                    \
    BOTH_GIVE(REAL, word "2" WORD suffix, letters "2" LETTER modifier, (T n),                  \
              C(redirect)((REAL)n,                                                             \
                          (REAL)n >= (REAL)(limit) ? -1 : (n > (T)(REAL)n) - (n < (T)(REAL)n), \
                          mode))

#define ROUNDED(name, suffix, modifier, ...) \
    BOTH_GIVE(REAL, LETTER name suffix, name modifier "." LETTER, __VA_ARGS__)
#define ARITHMETIC(mode, suffix, modifier, unused)                              \
    ROUNDED("add", suffix, modifier, (REAL a, REAL b), C(add)(a, b, mode))      \
    ROUNDED("sub", suffix, modifier, (REAL a, REAL b), C(add)(a, -b, mode))     \
    ROUNDED("mul", suffix, modifier, (REAL a, REAL b), C(multiply)(a, b, mode)) \
    ROUNDED("div", suffix, modifier, (REAL a, REAL b), C(divide)(a, b, mode))   \
    ROUNDED("rcp", suffix, modifier, (REAL x), C(divide)(1, x, mode))           \
    ROUNDED("sqrt", suffix, modifier, (REAL x), C(root)(x, mode))               \
    CONVERSIONS(mode, suffix, modifier, int32_t, "int", "i", INT32_MIN, 0x1p31) \
    CONVERSIONS(mode, suffix, modifier, uint32_t, "uint", "ui", 0, 0x1p32)      \
    CONVERSIONS(mode, suffix, modifier, int64_t, "ll", "ll", INT64_MIN, 0x1p63) \
    CONVERSIONS(mode, suffix, modifier, uint64_t, "ull", "ull", 0, 0x1p64)
EACH_ROUNDING(ARITHMETIC, )

/* ---- Functions that C lacks */

/* sin(pi * x + quarters * pi / 2). The reduction to an eighth of a turn is exact. */
static REAL C(turned_sine)(REAL x, int quarters)
{
    x = x - 2 * C(trunc)(x / 2);
    REAL steps = C(rint)(2 * x), angle = (x - steps / 2) * (REAL)M_PI;
    quarters += x == x ? (int)steps : 0;
    REAL size = quarters & 1 ? C(cos)(angle) : C(sin)(angle);
    return quarters & 2 ? 0 - size : size;
}

GIVES(REAL, "sinpi" SUFFIX, (REAL x), C(turned_sine)(x, 0))
GIVES(REAL, "cospi" SUFFIX, (REAL x), C(turned_sine)(x, 1))

DEFINE(void, "sincospi" SUFFIX, REAL x, REAL *sine, REAL *cosine)
{
    *sine = C(turned_sine)(x, 0);
    *cosine = C(turned_sine)(x, 1);
}

#define NORM3 C(hypot)(C(hypot)(a, b), c)
#define NORM4 C(hypot)(C(hypot)(a, b), C(hypot)(c, d))
GIVES(REAL, "rcbrt" SUFFIX, (REAL x), 1 / C(cbrt)(x))
GIVES(REAL, "rhypot" SUFFIX, (REAL a, REAL b), 1 / C(hypot)(a, b))
GIVES(REAL, "norm3d" SUFFIX, (REAL a, REAL b, REAL c), NORM3)
GIVES(REAL, "rnorm3d" SUFFIX, (REAL a, REAL b, REAL c), 1 / NORM3)
GIVES(REAL, "norm4d" SUFFIX, (REAL a, REAL b, REAL c, REAL d), NORM4)
GIVES(REAL, "rnorm4d" SUFFIX, (REAL a, REAL b, REAL c, REAL d), 1 / NORM4)

/* exp(x * x) * erfc(x). From 8 on, where erfc nears its underflow, the continued fraction. */
static REAL C(scaled_erfc)(REAL x)
{
    if (x >= 8) {
        REAL fraction = x;
        for (int k = 12; k > 0; k--)
            fraction = x + (REAL)k / 2 / fraction;
        return (REAL)(M_2_SQRTPI / 2) / fraction;
    }
    REAL square = x * x, lost = x < -100 ? 0 : C(fma)(x, x, -square);
    return C(exp)(square) * C(erfc)(x) * (1 + lost);
}

/* The x >= 0 with erf(x) = y, where tail is 1 - y. Newton's method works on erf near 0, and beyond
 * that on the logarithm of erfc, from a guess that is right to two digits. */
static REAL C(inverse_erf)(REAL y, REAL tail)
{
    const REAL slope = (REAL)M_2_SQRTPI;
    bool central = y < C(0.5);
    REAL logarithm = C(log)(tail), square = -logarithm - C(log)(1 + y);
    REAL middle = C(4.33) - square / 2;
    REAL x = central ? y / slope * (1 + y * y / 4)
                     : C(sqrt)(C(sqrt)(middle * middle + square * C(6.8)) - middle);
    for (unsigned step = 0; step < 1 + sizeof(REAL) / 3; step++) {
        if (central) {
            x -= (C(erf)(x) - y) * C(exp)(x * x) / slope;
        } else {
            REAL scaled = C(scaled_erfc)(x);
            x += (C(log)(scaled) - C(fma)(x, x, logarithm)) * scaled / slope;
        }
    }
    return tail == 0 ? INFINITY : x;
}

static REAL C(inverse_erfc)(REAL x)
{
    return C(copysign)(C(inverse_erf)(C(fabs)(1 - x), x > 1 ? 2 - x : x), 1 - x);
}

GIVES(REAL, "erfcx" SUFFIX, (REAL x), C(scaled_erfc)(x))
GIVES(REAL, "erfinv" SUFFIX, (REAL y), C(copysign)(C(inverse_erf)(C(fabs)(y), 1 - C(fabs)(y)), y))
GIVES(REAL, "erfcinv" SUFFIX, (REAL x), C(inverse_erfc)(x))
GIVES(REAL, "normcdfinv" SUFFIX, (REAL p), (REAL)-M_SQRT2 *C(inverse_erfc)(2 * p))

/* In the lower tail erfc magnifies the rounding of its argument, which the last factor undoes. */
DEFINE(REAL, "normcdf" SUFFIX, REAL x)
{
    REAL z = x * (REAL)-M_SQRT1_2, square = z * z;
    REAL lost = z > 1 && z < 100 ? C(fma)(x / 2, x, -square) - C(fma)(z, z, -square) : 0;
    return C(erfc)(z) / 2 * (1 - lost);
}

#undef REAL
#undef C
#undef WORD
#undef LETTER
#undef SUFFIX
