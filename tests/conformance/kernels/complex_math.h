/* <complex.h>, as expressions in z and w. F adds a precision's suffix. */
#ifndef KILN_TESTS_CONFORMANCE_KERNELS_COMPLEX_MATH_H
#define KILN_TESTS_CONFORMANCE_KERNELS_COMPLEX_MATH_H

#include <complex.h>

/* With the error allowed, in ULPs of the larger part. cpow's grows with its exponent. */
#define COMPLEX_FUNCTIONS(X, F) \
    X(multiply, 3, (z) * (w))   \
    X(divide, 8, z / w)         \
    X(cabs, 4, F(cabs)(z))      \
    X(carg, 6, F(carg)(z))      \
    X(conj, 0, F(conj)(z))      \
    X(cproj, 0, F(cproj)(z))    \
    X(cexp, 16, F(cexp)(z))     \
    X(clog, 8, F(clog)(z))      \
    X(cpow, 64, F(cpow)(z, w))  \
    X(csqrt, 8, F(csqrt)(z))    \
    X(csin, 16, F(csin)(z))     \
    X(ccos, 16, F(ccos)(z))     \
    X(ctan, 16, F(ctan)(z))     \
    X(csinh, 16, F(csinh)(z))   \
    X(ccosh, 16, F(ccosh)(z))   \
    X(ctanh, 16, F(ctanh)(z))   \
    X(casin, 16, F(casin)(z))   \
    X(cacos, 16, F(cacos)(z))   \
    X(catan, 16, F(catan)(z))   \
    X(casinh, 16, F(casinh)(z)) \
    X(cacosh, 16, F(cacosh)(z)) \
    X(catanh, 16, F(catanh)(z))

#define AS_COMPLEX_NUMBER(name, ulps, expression) COMPLEX_##name,
enum { COMPLEX_FUNCTIONS(AS_COMPLEX_NUMBER, ) COMPLEX_COUNT };

#define AS_COMPLEX_RESULT(name, ulps, expression) results[COMPLEX_##name] = (expression);

/* Each reads z and w, and writes COMPLEX_COUNT results, for every work-item. */
void evaluate_float_complex(const float complex *inputs, float complex *all_results);
void evaluate_double_complex(const double complex *inputs, double complex *all_results);

#endif
