/* The part of C's library that normal form lacks, built from the part that it has. Compiled to
 * bitcode for the host, so that each function has the type with which C code calls it. */
#include <math.h>
#include <stddef.h>

#define DEFINE(result, name, ...)                     \
    result LIBM(name)(__VA_ARGS__) LIBM_SYMBOL(name); \
    result LIBM(name)(__VA_ARGS__)

#define clamp(n, low, high)                                                       \
    __builtin_elementwise_min(__builtin_elementwise_max(n, (__typeof__(n))(low)), \
                              (__typeof__(n))(high))

#define REAL_BITS 32
#include "jit/dialect/library/libm_real.h"

#include "jit/dialect/library/libm_complex.h"
#undef REAL_BITS
#define REAL_BITS 64
#include "jit/dialect/library/libm_real.h"

#include "jit/dialect/library/libm_complex.h"

_Float16 half_ldexp(_Float16 x, int n) __asm__("kiln.libm.ldexpf16");
_Float16 half_ldexp(_Float16 x, int n)
{
    return (_Float16)libm_ldexpf(x, n);
}

#include "jit/dialect/library/libc.h"
