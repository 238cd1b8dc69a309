/* Names one real type, and normal form's functions of it, for code that is written once and
 * included twice: with REAL_BITS as 32 and as 64. Valid as C and as OpenCL C. */
#undef REAL
#undef BITS
#undef MANTISSA
#undef MAX_EXPONENT
#undef NAME
#if REAL_BITS == 32
#define REAL float
#define BITS int
#define MANTISSA 23
#define MAX_EXPONENT 127
#define NAME(name) name##f
#else
#define REAL double
#define BITS long
#define MANTISSA 52
#define MAX_EXPONENT 1023
#define NAME(name) name
#endif

#ifndef KILN_JIT_DIALECT_LIBRARY_REAL_H
#define KILN_JIT_DIALECT_LIBRARY_REAL_H

#include "jit/ir/math.h"

#define QUOTE(text) #text
#define STRING(text) QUOTE(text)

/* MATH(sin) is kiln.math.sinf or kiln.math.sin; LIBM(frexp) is libm.c's; EXACT(rint) is LLVM's. */
#define MATH(name) NAME(math_##name)
#define LIBM(name) NAME(libm_##name)
#define EXACT(name) NAME(__builtin_##name)
#define LIBM_SYMBOL(name) __asm__("kiln.libm." STRING(NAME(name)))

#define ARGUMENTS_1 REAL
#define ARGUMENTS_2 REAL, REAL
#define DECLARE_MATH(name, arity)                                      \
    __attribute__((const)) REAL MATH(name)(ARGUMENTS_##arity) __asm__( \
        "kiln.math." STRING(NAME(name)));

#define AS_BITS(x) __builtin_bit_cast(BITS, (REAL)(x))
#define AS_REAL(bits) __builtin_bit_cast(REAL, (BITS)(bits))
#define POWER_OF_TWO(n) AS_REAL((BITS)((n) + MAX_EXPONENT) << MANTISSA)
#define SMALLEST_NORMAL POWER_OF_TWO(1 - MAX_EXPONENT)
#define INFINITE EXACT(inf)()
#define NOT_A_NUMBER ((REAL)__builtin_nanf(""))

#endif

KILN_MATH_FUNCTIONS(DECLARE_MATH)

REAL LIBM(fdim)(REAL x, REAL y) LIBM_SYMBOL(fdim);
REAL LIBM(frexp)(REAL x, int *exponent) LIBM_SYMBOL(frexp);
int LIBM(ilogb)(REAL x) LIBM_SYMBOL(ilogb);
REAL LIBM(ldexp)(REAL x, int n) LIBM_SYMBOL(ldexp);
REAL LIBM(lgamma_r)(REAL x, int *sign) __asm__("kiln.libm." STRING(NAME(lgamma)) "_r");
REAL LIBM(logb)(REAL x) LIBM_SYMBOL(logb);
REAL LIBM(modf)(REAL x, REAL *whole) LIBM_SYMBOL(modf);
REAL LIBM(nextafter)(REAL x, REAL y) LIBM_SYMBOL(nextafter);
REAL LIBM(remquo)(REAL x, REAL y, int *quotient) LIBM_SYMBOL(remquo);
