/* The inexact functions of normal form. Every target implements all of them, in float as
 * kiln.math.NAMEf and in double as kiln.math.NAME. Arguments and result have the same type.
 * The rest of libm and of OpenCL's library is built from these and from exact arithmetic. */
#ifndef KILN_JIT_IR_MATH_H
#define KILN_JIT_IR_MATH_H

/* X(name, argument count) */
#define KILN_MATH_FUNCTIONS(X) \
    X(acos, 1)                 \
    X(acosh, 1)                \
    X(asin, 1)                 \
    X(asinh, 1)                \
    X(atan, 1)                 \
    X(atan2, 2)                \
    X(atanh, 1)                \
    X(cbrt, 1)                 \
    X(cos, 1)                  \
    X(cosh, 1)                 \
    X(erf, 1)                  \
    X(erfc, 1)                 \
    X(exp, 1)                  \
    X(exp10, 1)                \
    X(exp2, 1)                 \
    X(expm1, 1)                \
    X(fmod, 2)                 \
    X(hypot, 2)                \
    X(lgamma, 1)               \
    X(log, 1)                  \
    X(log10, 1)                \
    X(log1p, 1)                \
    X(log2, 1)                 \
    X(pow, 2)                  \
    X(remainder, 2)            \
    X(rsqrt, 1)                \
    X(sin, 1)                  \
    X(sinh, 1)                 \
    X(tan, 1)                  \
    X(tanh, 1)                 \
    X(tgamma, 1)

#endif
