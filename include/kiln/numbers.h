/* Type-generic functions of numbers, for kernels and for the host, under gcc or clang. Each
 * evaluates its arguments once, and is defined for every value. */
#ifndef KILN_NUMBERS_H
#define KILN_NUMBERS_H

#include <kiln/vector.h>
#include <limits.h>
#include <stdint.h>

/* Of integers or reals, in the type that their sum would have. Reals ignore a NaN, as fmin does. */
#define kiln_min(a, b) KILN_FOR_NUMBER_((a) + (b), kiln_min)(a, b)
#define kiln_max(a, b) KILN_FOR_NUMBER_((a) + (b), kiln_max)(a, b)
#define kiln_clamp(x, low, high) KILN_FOR_NUMBER_((x) + (low) + (high), kiln_clamp)(x, low, high)

/* The rest work in the type of their first argument, an integer, which is not promoted. */
#define kiln_add_sat(a, b) KILN_FOR_INTEGER_(a, kiln_add_sat)(a, b)
#define kiln_sub_sat(a, b) KILN_FOR_INTEGER_(a, kiln_sub_sat)(a, b)
/* The upper half of the whole product. */
#define kiln_mul_hi(a, b) KILN_FOR_INTEGER_(a, kiln_mul_hi)(a, b)
/* Leftwards; a negative count rotates to the right. */
#define kiln_rotate(x, count) KILN_FOR_INTEGER_(x, kiln_rotate)(x, count)
#define kiln_reverse_bits(x) KILN_FOR_INTEGER_(x, kiln_reverse_bits)(x)
#define kiln_reverse_bytes(x) KILN_FOR_INTEGER_(x, kiln_reverse_bytes)(x)
/* These give an int. The leading and the trailing zeros of 0 are all its bits. */
#define kiln_popcount(x) KILN_FOR_INTEGER_(x, kiln_popcount)(x)
#define kiln_clz(x) KILN_FOR_INTEGER_(x, kiln_clz)(x)
#define kiln_ctz(x) KILN_FOR_INTEGER_(x, kiln_ctz)(x)

/* ---- The functions behind the macros, such as kiln_min_float and kiln_clz_ushort. */

#define KILN_FOR_NUMBER_(x, name)          \
    _Generic((x),                          \
        int: name##_int,                   \
        unsigned: name##_uint,             \
        long: name##_long,                 \
        unsigned long: name##_ulong,       \
        long long: name##_llong,           \
        unsigned long long: name##_ullong, \
        float: name##_float,               \
        double: name##_double KILN_FOR_HALF_(name))

#define KILN_FOR_INTEGER_(x, name)     \
    _Generic((x),                      \
        char: name##_char,             \
        signed char: name##_schar,     \
        unsigned char: name##_uchar,   \
        short: name##_short,           \
        unsigned short: name##_ushort, \
        int: name##_int,               \
        unsigned: name##_uint,         \
        long: name##_long,             \
        unsigned long: name##_ulong,   \
        long long: name##_llong,       \
        unsigned long long: name##_ullong)

/* clang-format off */
#define KILN_CLAMP_(T, suffix) \
    static inline T kiln_clamp_##suffix(T x, T low, T high) \
    { \
        return kiln_min_##suffix(kiln_max_##suffix(x, low), high); \
    }

#define KILN_REAL_(T, suffix, fmin, fmax) \
    static inline T kiln_min_##suffix(T a, T b) { return (T)fmin(a, b); } \
    static inline T kiln_max_##suffix(T a, T b) { return (T)fmax(a, b); } \
    KILN_CLAMP_(T, suffix)

#define KILN_COUNT_BITS_(name, x) \
    (sizeof(x) > 4 ? __builtin_##name##ll(x) : __builtin_##name((unsigned)(x)))

/* U is T's unsigned kin, and WIDE holds a product. */
#define KILN_INTEGER_(T, suffix, U, WIDE, bits, least, most) \
    static inline T kiln_min_##suffix(T a, T b) { return a < b ? a : b; } \
    static inline T kiln_max_##suffix(T a, T b) { return a > b ? a : b; } \
    KILN_CLAMP_(T, suffix) \
    static inline T kiln_add_sat_##suffix(T a, T b) \
    { \
        return (T)(b + kiln_clamp_##suffix(a, (T)((least) - kiln_min_##suffix(b, 0)), \
                                           (T)((most) - kiln_max_##suffix(b, 0)))); \
    } \
    static inline T kiln_sub_sat_##suffix(T a, T b) \
    { \
        return (T)(kiln_clamp_##suffix(a, (T)((least) + kiln_max_##suffix(b, 0)), \
                                       (T)((most) + kiln_min_##suffix(b, 0))) - b); \
    } \
    static inline T kiln_mul_hi_##suffix(T a, T b) \
    { \
        return __extension__(T)((WIDE)a * (WIDE)b >> (bits)); \
    } \
    static inline T kiln_rotate_##suffix(T x, int count) \
    { \
        return (T)((U)x << ((unsigned)count % (bits)) | (U)x >> (-(unsigned)count % (bits))); \
    } \
    static inline T kiln_reverse_bytes_##suffix(T x) \
    { \
        return (T)(__builtin_bswap64((U)x) >> (64 - (bits))); \
    } \
    static inline T kiln_reverse_bits_##suffix(T x) \
    { \
        return (T)(kiln_reverse_64_bits((U)x) >> (64 - (bits))); \
    } \
    static inline int kiln_popcount_##suffix(T x) { return KILN_COUNT_BITS_(popcount, (U)x); } \
    static inline int kiln_clz_##suffix(T x) \
    { \
        return x ? KILN_COUNT_BITS_(clz, (U)x) - ((bits) < 32 ? 32 - (bits) : 0) : (bits); \
    } \
    static inline int kiln_ctz_##suffix(T x) { return x ? KILN_COUNT_BITS_(ctz, (U)x) : (bits); }
/* clang-format on */

static inline uint64_t kiln_reverse_64_bits(uint64_t x)
{
#ifdef __clang__
    return __builtin_bitreverse64(x);
#else
    x = (x & 0x5555555555555555) << 1 | (x >> 1 & 0x5555555555555555);
    x = (x & 0x3333333333333333) << 2 | (x >> 2 & 0x3333333333333333);
    return __builtin_bswap64((x & 0x0f0f0f0f0f0f0f0f) << 4 | (x >> 4 & 0x0f0f0f0f0f0f0f0f));
#endif
}

KILN_INTEGER_(char, char, unsigned char, int, 8, CHAR_MIN, CHAR_MAX)
KILN_INTEGER_(signed char, schar, unsigned char, int, 8, SCHAR_MIN, SCHAR_MAX)
KILN_INTEGER_(unsigned char, uchar, unsigned char, unsigned, 8, 0, UCHAR_MAX)
KILN_INTEGER_(short, short, unsigned short, int, 16, SHRT_MIN, SHRT_MAX)
KILN_INTEGER_(unsigned short, ushort, unsigned short, unsigned, 16, 0, USHRT_MAX)
KILN_INTEGER_(int, int, unsigned, int64_t, 32, INT_MIN, INT_MAX)
KILN_INTEGER_(unsigned, uint, unsigned, uint64_t, 32, 0, UINT_MAX)
KILN_INTEGER_(long, long, unsigned long, __int128, 64, LONG_MIN, LONG_MAX)
KILN_INTEGER_(unsigned long, ulong, unsigned long, unsigned __int128, 64, 0, ULONG_MAX)
KILN_INTEGER_(long long, llong, unsigned long long, __int128, 64, LLONG_MIN, LLONG_MAX)
KILN_INTEGER_(unsigned long long, ullong, unsigned long long, unsigned __int128, 64, 0, ULLONG_MAX)
KILN_REAL_(float, float, __builtin_fminf, __builtin_fmaxf)
KILN_REAL_(double, double, __builtin_fmin, __builtin_fmax)

#ifdef __FLT16_MAX__
KILN_REAL_(kiln_half, half, __builtin_fminf, __builtin_fmaxf)
#define KILN_FOR_HALF_(name) , kiln_half : name##_half
#else
#define KILN_FOR_HALF_(name)
#endif

#undef KILN_CLAMP_
#undef KILN_COUNT_BITS_
#undef KILN_INTEGER_
#undef KILN_REAL_

#endif
