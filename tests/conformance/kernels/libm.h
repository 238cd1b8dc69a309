/* C99's real libm and some of C23's, as expressions in x, y, z and n, with e and w for results
 * given by pointer. F adds a precision's suffix. Only nexttoward is missing: it takes a long
 * double. */
#ifndef KILN_TESTS_CONFORMANCE_KERNELS_LIBM_H
#define KILN_TESTS_CONFORMANCE_KERNELS_LIBM_H

#include <math.h>

/* With the limits, in ULPs, of the OpenCL C specification's full profile. It sets none for lgamma,
 * which is given tgamma's. Small constant powers are multiplied out, so each kind has a row. */
#define APPROXIMATE_FUNCTIONS(X, F)     \
    X(acos, 4, F(acos)(x))              \
    X(acosh, 4, F(acosh)(x))            \
    X(asin, 4, F(asin)(x))              \
    X(asinh, 4, F(asinh)(x))            \
    X(atan, 5, F(atan)(x))              \
    X(atan2, 6, F(atan2)(x, y))         \
    X(atanh, 5, F(atanh)(x))            \
    X(cbrt, 2, F(cbrt)(x))              \
    X(cos, 4, F(cos)(x))                \
    X(cosh, 4, F(cosh)(x))              \
    X(erf, 16, F(erf)(x))               \
    X(erfc, 16, F(erfc)(x))             \
    X(exp, 3, F(exp)(x))                \
    X(exp2, 3, F(exp2)(x))              \
    X(expm1, 3, F(expm1)(x))            \
    X(hypot, 4, F(hypot)(x, y))         \
    X(lgamma, 16, F(lgamma)(x))         \
    X(log, 3, F(log)(x))                \
    X(log10, 3, F(log10)(x))            \
    X(log1p, 2, F(log1p)(x))            \
    X(log2, 3, F(log2)(x))              \
    X(pow, 16, F(pow)(x, y))            \
    X(pow_of_int, 16, F(pow)(x, n))     \
    X(pow_0, 0, F(pow)(x, 0))           \
    X(pow_half, 16, F(pow)(x, 0.5F))    \
    X(pow_7, 16, F(pow)(x, 7))          \
    X(pow_16, 16, F(pow)(x, 16))        \
    X(pow_minus_2, 16, F(pow)(x, -2))   \
    X(pow_minus_11, 16, F(pow)(x, -11)) \
    X(sin, 4, F(sin)(x))                \
    X(sinh, 4, F(sinh)(x))              \
    X(sqrt, 3, F(sqrt)(x))              \
    X(tan, 5, F(tan)(x))                \
    X(tanh, 5, F(tanh)(x))              \
    X(tgamma, 16, F(tgamma)(x))

/* Where C leaves a result open, the expression steps round it. */
#define FITS_LONG(x) ((x) > -0x1p62F && (x) < 0x1p62F ? (x) : 0)
#define EXACT_FUNCTIONS(X, F)                                                       \
    X(ceil, 0, F(ceil)(x))                                                          \
    X(copysign, 0, F(copysign)(x, y))                                               \
    X(fabs, 0, F(fabs)(x))                                                          \
    X(fdim, 0, F(fdim)(x, y))                                                       \
    X(floor, 0, F(floor)(x))                                                        \
    X(fma, 0, F(fma)(x, y, z))                                                      \
    X(fmax, 0, x == y ? 0 : F(fmax)(x, y))                                          \
    X(fmin, 0, x == y ? 0 : F(fmin)(x, y))                                          \
    X(fmaximum, 0, F(fmaximum)(x, y))                                               \
    X(fminimum_num, 0, F(fminimum_num)(x, y))                                       \
    X(fmod, 0, F(fmod)(x, y))                                                       \
    X(fpclassify, 0, fpclassify(x))                                                 \
    X(frexp, 0, F(frexp)(x, &e))                                                    \
    X(frexp_exponent, 0, (w = F(frexp)(x, &e), isfinite(w) ? e : 0))                \
    X(ilogb, 0, F(ilogb)(x))                                                        \
    X(isinf, 0, !!isinf(x) + 2 * !!isnan(x) + 4 * !!isnormal(x) + 8 * !!signbit(x)) \
    X(isless, 0, isless(x, y) + 2 * islessgreater(x, y) + 4 * isunordered(x, y))    \
    X(ldexp, 0, F(ldexp)(x, n))                                                     \
    X(llrint, 0, F(llrint)(FITS_LONG(x)))                                           \
    X(llround, 0, F(llround)(FITS_LONG(x)))                                         \
    X(logb, 0, F(logb)(x))                                                          \
    X(lrint, 0, F(lrint)(FITS_LONG(x)))                                             \
    X(lround, 0, F(lround)(FITS_LONG(x)))                                           \
    X(modf, 0, F(modf)(x, &w))                                                      \
    X(modf_whole, 0, ((void)F(modf)(x, &w), w))                                     \
    X(nan, 0, F(nan)(""))                                                           \
    X(nearbyint, 0, F(nearbyint)(x))                                                \
    X(nextafter, 0, F(nextafter)(x, y))                                             \
    X(nextdown, 0, F(nextdown)(x))                                                  \
    X(remainder, 0, F(remainder)(x, y))                                             \
    X(remquo, 0, F(remquo)(x, y, &e))                                               \
    X(remquo_quotient, 0, (w = F(remquo)(x, y, &e), isnan(w) ? 0 : e % 8))          \
    X(rint, 0, F(rint)(x))                                                          \
    X(round, 0, F(round)(x))                                                        \
    X(scalbln, 0, F(scalbln)(x, n * (n % 5 ? 1L : 1L << 33)))                       \
    X(scalbn, 0, F(scalbn)(x, n))                                                   \
    X(trunc, 0, F(trunc)(x))

#define AS_FUNCTION_NUMBER(name, ulps, expression) LIBM_##name,
enum {
    APPROXIMATE_FUNCTIONS(AS_FUNCTION_NUMBER, ) EXACT_FUNCTIONS(AS_FUNCTION_NUMBER, ) LIBM_COUNT
};

#define IN_FLOAT(name) name##f
#define IN_DOUBLE(name) name
#define AS_RESULT(name, ulps, expression) results[LIBM_##name] = (expression);

typedef struct {
    double x, y, z; /* for the float kernel, values that a float holds */
    struct {
        float x, y, z;
    } narrow; /* the same: a device that converted them could lose a NaN's sign */
    int n;
} libm_input;

/* Each writes LIBM_COUNT results for every input. */
void evaluate_float(const libm_input *inputs, double *all_results);
void evaluate_double(const libm_input *inputs, double *all_results);

#endif
