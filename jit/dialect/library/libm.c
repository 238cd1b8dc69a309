/* The part of libm that normal form lacks, built from the part that it has. Compiled to bitcode
 * for the host, so that each function has the type with which C code calls it. */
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
#undef REAL_BITS
#define REAL_BITS 64
#include "jit/dialect/library/libm_real.h"

/* clang-format off */
DEFINE(int, abs, int n) { return n < 0 ? -n : n; }
DEFINE(long, labs, long n) { return n < 0 ? -n : n; }
DEFINE(long, llabs, long n) { return n < 0 ? -n : n; }
DEFINE(long, imaxabs, long n) { return n < 0 ? -n : n; }
/* clang-format on */

/* Optimisers put these in place of loops and comparisons that called nothing. */
#define DEFINE_LENGTH(name, letter)          \
    DEFINE(size_t, name, const letter *text) \
    {                                        \
        size_t length = 0;                   \
        while (text[length])                 \
            length++;                        \
        return length;                       \
    }
DEFINE_LENGTH(strlen, char)
DEFINE_LENGTH(wcslen, wchar_t)

DEFINE(int, memcmp, const unsigned char *a, const unsigned char *b, size_t bytes)
{
    for (size_t i = 0; i < bytes; i++)
        if (a[i] != b[i])
            return a[i] - b[i];
    return 0;
}

DEFINE(int, bcmp, const unsigned char *a, const unsigned char *b, size_t bytes)
{
    return LIBM(memcmp)(a, b, bytes);
}
