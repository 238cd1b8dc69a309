/* Expressions that are compiled twice: by clang for the card, and by the host's compiler as the
 * oracle. Each is X(name, type of a, b and c, type of the result, expression). */
#ifndef KILN_TESTS_DOUBLES_HSA_TESTS_CASES_H
#define KILN_TESTS_DOUBLES_HSA_TESTS_CASES_H

typedef signed char i8;
typedef unsigned char u8;
typedef short i16;
typedef unsigned short u16;
typedef int i32;
typedef unsigned u32;
typedef long i64;
typedef unsigned long u64;
typedef _Float16 f16;
typedef float f32;
typedef double f64;

#define LEAST(a, b) ((a) < (b) ? (a) : (b))
#define MOST(a, b) ((a) > (b) ? (a) : (b))
#define WITHIN(a, low, high) LEAST(MOST(a, low), high)
#define BITS(T) (8 * sizeof(T))

// clang-format off
#define INTEGER_CASES(X, T, WIDE)                                                             \
    X(add_##T, T, T, (WIDE)a + b + c)                                                         \
    X(subtract_##T, T, T, (WIDE)a - b - 1000)                                                 \
    X(multiply_##T, T, T, (WIDE)a * b + c)                                                    \
    X(divide_##T, T, T, b == 0 || b == (T)-1 ? 0 : a / b)                                     \
    X(remainder_##T, T, T, b == 0 || b == (T)-1 ? 0 : a % b)                                  \
    X(divide_by_7_##T, T, T, a / 7 + b % 10)                                                  \
    X(logic_##T, T, T, ((a & b) | (~a & c)) ^ ~(b ^ (c | 0x55)))                              \
    X(shifts_##T, T, T, (WIDE)a << (c & (BITS(T) - 1)) ^ b >> (c & (BITS(T) - 1)))            \
    X(order_##T, T, u32, (a < b) | (a <= c) << 1 | (b == c) << 2 | (a > 100) << 3)            \
    X(extremes_##T, T, T, MOST(MOST(a, b), c) ^ LEAST(LEAST(a, b), c) ^ WITHIN(a, 3, 99))     \
    X(to_f32_##T, T, f32, a)                                                                  \
    X(to_f64_##T, T, f64, a)

#define FLOAT_CASES(X, T, f)                                                                  \
    X(add_##T, T, T, (T)(a - b) + c)                                                          \
    X(multiply_##T, T, T, -a * (T)__builtin_fabs##f(b))                                       \
    X(constants_##T, T, T, (T)((T)(a * (T)0.5) + (T)3.25) * (T)-4)                            \
    X(divide_##T, T, T, a / b)                                                                \
    X(root_##T, T, T, __builtin_sqrt##f(a))                                                   \
    X(floor_##T, T, T, __builtin_floor##f(a))                                                 \
    X(ceil_##T, T, T, __builtin_ceil##f(a))                                                   \
    X(rint_##T, T, T, __builtin_rint##f(a))                                                   \
    X(round_##T, T, T, __builtin_round##f(a))                                                 \
    X(sign_##T, T, T, __builtin_copysign##f(a, b < c ? -1 : 1))                               \
    X(greater_##T, T, T, a != a || b != b || a == b ? 0 : __builtin_fmax##f(a, b))            \
    X(order_##T, T, u32, (a < b) | !(a >= c) << 1 | (b == c) << 2 | (a != b) << 3)            \
    X(classes_##T, T, u32, !!__builtin_isinf(a) | !!__builtin_isnan(b) << 1)                  \
    X(to_i32_##T, T, i32, __builtin_fabs##f(a) < 2e9f ? (i32)a : 0)                           \
    X(to_u64_##T, T, u64, a >= 0 && (f32)a < 1e19f ? (u64)a : 0)                              \
    X(to_f16_##T, T, f16, a)                                                                  \
    X(to_f32_##T, T, f32, a)                                                                  \
    X(to_f64_##T, T, f64, a)

#define CASES(X)                                                                              \
    INTEGER_CASES(X, i8, u32) INTEGER_CASES(X, u8, u32)                                       \
    INTEGER_CASES(X, i16, u32) INTEGER_CASES(X, u16, u32)                                     \
    INTEGER_CASES(X, i32, u32) INTEGER_CASES(X, u32, u32)                                     \
    INTEGER_CASES(X, i64, u64) INTEGER_CASES(X, u64, u64)                                     \
    FLOAT_CASES(X, f16, f) FLOAT_CASES(X, f32, f) FLOAT_CASES(X, f64, )                       \
    X(fma_f32, f32, f32, __builtin_fmaf(a, -b, c))                                            \
    X(fma_f64, f64, f64, __builtin_fma(a, -b, c))                                             \
    X(fma_mixed, f16, f32, __builtin_fmaf(a, -(f32)b, c))                                     \
    X(clamp_f32, f32, f32, a != a ? 0 : __builtin_fminf(__builtin_fmaxf(a * a, 0), 1))        \
    X(normal_f32, f32, u32, !!__builtin_isnormal(a) | !!__builtin_isfinite(b) << 1)           \
    X(scale_f32, u32, f32, __builtin_ldexpf(a, (i32)(b % 400) - 200))                         \
    X(scale_f64, u32, f64, __builtin_ldexp(a, (i32)(b % 2400) - 1200))                        \
    X(count_u32, u32, u32, __builtin_popcount(a) | (b ? __builtin_clz(b) : 32) << 8 |         \
                           (c ? __builtin_ctz(c) : 32) << 16)                                 \
    X(count_u64, u64, u32, __builtin_popcountl(a) | (b ? __builtin_clzl(b) : 64) << 8 |       \
                           (c ? __builtin_ctzl(c) : 64) << 16)                                \
    X(swap_bytes, u64, u64, __builtin_bswap64(a) + __builtin_bswap16(b))                      \
    X(rotate, u32, u32, a << (b & 31) | a >> (-b & 31))                                       \
    X(fields, u32, u32, (a >> 5 & 0x3ff) + ((i32)(b << 7) >> 20) + (c & ((1U << a % 32) - 1)))\
    X(bytes, u32, u32, (u8)((a >> 8) + (b >> 24)) << 16 | (u16)((i8)a * (i16)(c >> 16)))      \
    X(byte_to_f32, u32, f32, (f32)(a >> 8 & 0xff) - (f32)(b >> 24))                           \
    X(multiply_24, i32, u64, (i64)(a >> 8) * (b >> 8) + (a & 0xffffffU) * (c & 0xffffU))      \
    X(widen, i32, u64, (u64)((i64)a * b) + (u64)(u32)a * (u32)c)                              \
    X(multiply_high, u64, u64, (unsigned __int128)a * b >> 64)                                \
    X(saturate_u32, u32, u32, (a + b < a ? ~0U : a + b) ^ (a > c ? a - c : 0))                \
    X(saturate_i32, i32, i32, WITHIN((i64)a + b, -0x80000000L, 0x7fffffffL))                  \
    X(saturate_i16, i16, i16, WITHIN(a - b, -0x8000, 0x7fff))                                 \
    X(distance, u32, u32, MOST(a, b) - LEAST(a, b) + c)                                       \
    X(dot_i16, i32, u32, (u32)((i16)a * (i16)b) + (u32)((a >> 16) * (b >> 16)) + c)

/* The card works on two elements at once in these. */
#define PACKED_CASES(X)                                                                       \
    X(packed_add, u16, u16, a + b - c + (u16)1)                                               \
    X(packed_multiply, u16, u16, a * (b >> (u16)1) + c)                                       \
    X(packed_shift, i16, i16, a >> (b & (i16)15))                                             \
    X(packed_extremes, i16, i16, LEAST(MOST(a, b), c))                                        \
    X(packed_difference, f16, f16, a - b)                                                     \
    X(packed_product, f16, f16, -a * (f16)2)
// clang-format on

#endif
