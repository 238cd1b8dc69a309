/* The vector unit's floating-point opcodes, after AMD's "CDNA1 Instruction Set Architecture". */
#include "tests/doubles/hsa/gfx9/lanes.h"

/* What the code for all three widths needs to know of each. */
typedef struct {
    int fraction_bits, bias;
    int division_scale, division_gap;
} format;

static const format f16_format = {10, 15, 0, 0}, f32_format = {23, 127, 64, 96},
                    f64_format = {52, 1023, 128, 768};

/* A bit of v_cmp_class's mask. */
static inline int class_of(u64 bits, format kind)
{
    u64 fraction = low_bits(bits, kind.fraction_bits), rest = bits >> kind.fraction_bits;
    u64 top = 2 * kind.bias + 1, exponent = rest & top;
    if (exponent == top && fraction)
        return (int)(fraction >> (kind.fraction_bits - 1));
    int size = exponent == top ? 3 : exponent ? 2 : fraction != 0;
    return rest & (top + 1) ? 5 - size : 6 + size;
}

/* In IEEE mode a signalling NaN wins and a quiet one loses, and -0 is below +0. */
#define DEFINE_CHOICE(T, name, beats, sign_of_winner)                                            \
    static inline T T##_##name(T a, T b)                                                         \
    {                                                                                            \
        if (!isunordered(a, b))                                                                  \
            return a beats b || (a == b && !signbit(a) == !(sign_of_winner)) ? a : b;            \
        bool signals = !class_of(T##_bits(a), T##_format) || !class_of(T##_bits(b), T##_format); \
        return signals ? a + b : isnan(a) ? b : a;                                               \
    }

static inline f32 flush(f32 value)
{
    return f32_from(flush_bits(f32_bits(value)));
}

/* The old multiply-add rounds twice, and has no denormals. */
static inline f32 mad(f32 a, f32 b, f32 c)
{
    return flush(flush(flush(a) * flush(b)) + flush(c));
}

static inline f16 half_mad(f16 a, f16 b, f16 c)
{
    return f16_from(f16_bits(a * b)) + c;
}

/* The hardware's double-precision estimates are only about as good as a float. */
static inline f64 estimate(f64 exact)
{
    return isnormal(exact) ? f64_from(f64_bits(exact) & ~0x3ffffffULL) : exact;
}

static inline f64 fraction_of(f64 value, format kind)
{
    f64 fraction = value - floor(value), below_one = 1 - ldexp(1, -kind.fraction_bits - 1);
    return fraction > below_one ? below_one : fraction;
}

static inline int exponent_of(f64 value)
{
    int exponent = 0;
    if (isfinite(value))
        frexp(value, &exponent);
    return exponent;
}

static inline i64 saturate(f64 value, f64 lowest, f64 highest)
{
    return isnan(value) ? 0 : (i64)CLAMP(value, lowest, highest);
}

static inline f64 radians(f64 turns)
{
    return 2 * G_PI * remainder(turns, 1);
}

static u32 half_towards_zero(f32 value)
{
    u16 nearest = f16_bits(value);
    return nearest - (fabs(f16_from(nearest)) > fabsf(value));
}

static f32 dot_halves(u32 a, u32 b, f32 c)
{
    return flush(
        (f32)(f16_from(a) * f16_from(b) + f16_from(a >> 16) * f16_from(b >> 16) + flush(c)));
}

/* 53 bits of 2 / pi, from where they matter for reducing this angle. */
static f64 part_of_two_over_pi(f64 angle, u32 part)
{
    static const u64 digits[] = {
        0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561,
        0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484,
        0xe99c7026b45f7e41, 0x3991d639835339f4, 0x9c845f8bbdf9283b, 0x1ff897ffde05980f,
        0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d, 0x7527bac7ebe5f17b,
        0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab,
    };
    int exponent = (int)(f64_bits(angle) >> 52 & 0x7ff);
    int first = (int)(part % 32) * 53 + MAX(exponent - 1077, 0);
    u64 bits = 0;
    for (int i = first; i < first + 53; i++)
        bits = bits << 1 | (i < 1201 ? digits[i / 64] >> (63 - i % 64) & 1 : 0);
    return ldexp((f64)bits, -53 - first + (exponent >= 1968 ? 128 : 0));
}

/* ---- Division: scale the operands away from the edges, refine a reciprocal, scale back, and
 * mend the special cases. */

static inline int biased_exponent(f64 value, format kind)
{
    return MAX((int)(f64_bits(value) >> 52 & 0x7ff) - 1023 + kind.bias, 0);
}

static inline f64 division_scale(f64 value, f64 under, f64 over, format kind, bit *rescale)
{
    if (over == 0 || under == 0)
        return NAN;
    int top = biased_exponent(over, kind), bottom = biased_exponent(under, kind);
    bool quotient_is_huge = top - bottom >= kind.division_gap;
    if (!quotient_is_huge && bottom > 0 && bottom < 2 * kind.bias - 1 && top > kind.fraction_bits &&
        top - bottom > 1 - kind.bias)
        return value;
    f64 smallest = ldexp(1, 1 - kind.bias);
    f64 up = ldexp(value, kind.division_scale), down = ldexp(value, -kind.division_scale);
    bool reciprocal_is_tiny = fabs(under) * smallest > 1;
    bool quotient_is_tiny = fabsl((long double)over / under) < smallest;
    if (!quotient_is_huge && bottom == 0)
        return up;
    *rescale = quotient_is_huge || quotient_is_tiny;
    if (quotient_is_huge)
        return value == under ? up : value;
    /* The manual has this denominator go up, which would overflow. */
    if (reciprocal_is_tiny)
        return !quotient_is_tiny || value == under ? down : value;
    if (quotient_is_tiny)
        return value == over ? up : value;
    return top <= kind.fraction_bits ? up : value;
}

/* Scales back the way that the quotient's size shows it came, and rounds only once. */
static f64 rescaled_fma(f64 a, f64 b, f64 c, format kind)
{
    long double nearest = fmal(a, b, c), rest = fmal(a, b, c - nearest);
    u64 digits;
    memcpy(&digits, &nearest, sizeof digits);
    if (rest != 0 && digits % 2 == 0)
        nearest = nextafterl(nearest, rest * INFINITY);
    nearest = ldexpl(nearest, fabs(c) >= 1 ? kind.division_scale : -kind.division_scale);
    return kind.bias == f32_format.bias ? (f32)nearest : (f64)nearest;
}

static inline f64 division_fixup(f64 quotient, f64 under, f64 over, format kind)
{
    if (!isfinite(over) || !isfinite(under) || over == 0 || under == 0)
        return over / under;
    f64 sign = !signbit(over) == !signbit(under) ? 1 : -1;
    if (biased_exponent(over, kind) - biased_exponent(under, kind) <
        -kind.bias - kind.fraction_bits)
        return sign * 0;
    return sign * (isfinite(quotient) ? fabs(quotient) : INFINITY);
}

#define COMMON(T, exponent_type)                                             \
    DEFINE_CHOICE(T, min, <, true)                                           \
    DEFINE_CHOICE(T, max, >, false)                                          \
    OP2(v_add_##T, T, T, T, a + b)                                           \
    OP2(v_mul_##T, T, T, T, (a * b))                                         \
    OP2(v_min_##T, T, T, T, T##_min(a, b))                                   \
    OP2(v_max_##T, T, T, T, T##_max(a, b))                                   \
    OP1(v_trunc_##T, T, T, trunc(a))                                         \
    OP1(v_ceil_##T, T, T, ceil(a))                                           \
    OP1(v_floor_##T, T, T, floor(a))                                         \
    OP1(v_rndne_##T, T, T, nearbyint(a))                                     \
    OP1(v_fract_##T, T, T, fraction_of(a, T##_format))                       \
    OP2(v_ldexp_##T, T, T, exponent_type, ldexp(a, b))                       \
    OP1(v_frexp_mant_##T, T, T, ldexp(a, -exponent_of(a)))                   \
    OP1(v_frexp_exp_##exponent_type##_##T, exponent_type, T, exponent_of(a)) \
    OP3(v_div_fixup_##T, T, T, T, T, division_fixup(a, b, c, T##_format))    \
    OP2(v_cmp_class_##T, bit, T, u32, b >> class_of(LANE_BITS(T, 0), T##_format) & 1)

#define NARROW(T)                                                 \
    OP2(v_sub_##T, T, T, T, a - b)                                \
    OP2(v_subrev_##T, T, T, T, b - a)                             \
    OP1(v_sin_##T, T, T, sin(radians(a)))                         \
    OP1(v_cos_##T, T, T, cos(radians(a)))                         \
    OP3(v_min3_##T, T, T, T, T, T##_min(T##_min(a, b), c))        \
    OP3(v_max3_##T, T, T, T, T, T##_max(T##_max(a, b), c))        \
    OP3(v_med3_##T, T, T, T, T,                                   \
        isunordered(a, b) || isnan(c) ? T##_min(T##_min(a, b), c) \
                                      : T##_max(T##_min(a, b), T##_min(T##_max(a, b), c)))

#define COMPARISON(T, name, opposite, holds)  \
    OP2(v_cmp_##name##_##T, bit, T, T, holds) \
    OP2(v_cmp_##opposite##_##T, bit, T, T, !(holds))
#define COMPARISONS(T)                          \
    COMPARISON(T, f, tru, false)                \
    COMPARISON(T, lt, nlt, a < b)               \
    COMPARISON(T, eq, neq, a == b)              \
    COMPARISON(T, le, nle, a <= b)              \
    COMPARISON(T, gt, ngt, a > b)               \
    COMPARISON(T, lg, nlg, islessgreater(a, b)) \
    COMPARISON(T, ge, nge, a >= b)              \
    COMPARISON(T, u, o, isunordered(a, b))

// clang-format off
COMMON(f16, i16) COMMON(f32, i32) COMMON(f64, i32)
NARROW(f16) NARROW(f32)
COMPARISONS(f16) COMPARISONS(f32) COMPARISONS(f64)

OP3(v_fma_f16, f16, f16, f16, f16, a * b + c)
OP3(v_fma_legacy_f16, f16, f16, f16, f16, a * b + c)
OP3(v_fma_f32, f32, f32, f32, f32, fmaf(a, b, c))
OP3(v_fmac_f32, f32, f32, f32, f32, fmaf(a, b, c))
OP3(v_fma_f64, f64, f64, f64, f64, fma(a, b, c))
OP3(v_fma_mix_f32, f32, f32, f32, f32, fmaf(a, b, c))
OP3(v_fma_mixlo_f16, f16, f32, f32, f32, fmaf(a, b, c))
OP3(v_fma_mixhi_f16, f16, f32, f32, f32, fmaf(a, b, c))
OP3(v_mad_f32, f32, f32, f32, f32, mad(a, b, c))
OP3(v_mac_f32, f32, f32, f32, f32, mad(a, b, c))
OP3(v_madak_f32, f32, f32, f32, f32, mad(a, b, c))
OP3(v_madmk_f32, f32, f32, f32, f32, mad(a, b, c))
OP3(v_mad_f16, f16, f16, f16, f16, half_mad(a, b, c))
OP3(v_mad_legacy_f16, f16, f16, f16, f16, half_mad(a, b, c))
OP3(v_mac_f16, f16, f16, f16, f16, half_mad(a, b, c))
OP3(v_madak_f16, f16, f16, f16, f16, half_mad(a, b, c))
OP3(v_madmk_f16, f16, f16, f16, f16, half_mad(a, b, c))
OP2(v_mul_legacy_f32, f32, f32, f32, a == 0 || b == 0 ? 0 : a * b)
OP3(v_dot2_f32_f16, f32, u32, u32, f32, dot_halves(a, b, c))
OP3(v_dot2c_f32_f16, f32, u32, u32, f32, dot_halves(a, b, c))

OP1(v_rcp_f16, f16, f16, 1 / a)
OP1(v_rsq_f16, f16, f16, 1 / sqrt(a))
OP1(v_sqrt_f16, f16, f16, sqrt(a))
OP1(v_exp_f16, f16, f16, exp2(a))
OP1(v_log_f16, f16, f16, log2(a))
OP1(v_rcp_f32, f32, f32, flush(1 / flush(a)))
OP1(v_rcp_iflag_f32, f32, f32, flush(1 / flush(a)))
OP1(v_rsq_f32, f32, f32, 1 / sqrt((f64)flush(a)))
OP1(v_sqrt_f32, f32, f32, sqrtf(flush(a)))
OP1(v_exp_f32, f32, f32, flush(exp2f(a)))
OP1(v_log_f32, f32, f32, log2f(flush(a)))
OP1(v_rcp_f64, f64, f64, estimate(1 / a))
OP1(v_rsq_f64, f64, f64, estimate(1 / sqrt(a)))
OP1(v_sqrt_f64, f64, f64, estimate(sqrt(a)))
OP2(v_trig_preop_f64, f64, f64, u32, part_of_two_over_pi(a, b))

FLAGGED(v_div_scale_f32, f32, f32, f32, f32, division_scale(a, b, c, f32_format, &flag))
FLAGGED(v_div_scale_f64, f64, f64, f64, f64, division_scale(a, b, c, f64_format, &flag))
LANE_OP(v_div_fmas_f32, false, false, f32, f32, f32, f32, bit,
        d ? rescaled_fma(a, b, c, f32_format) : fmaf(a, b, c))
LANE_OP(v_div_fmas_f64, false, false, f64, f64, f64, f64, bit,
        d ? rescaled_fma(a, b, c, f64_format) : fma(a, b, c))
OP3(v_div_fixup_legacy_f16, f16, f16, f16, f16, division_fixup(a, b, c, f16_format))

OP1(v_cvt_f16_f32, f16, f32, a)
OP1(v_cvt_f16_i16, f16, i16, a)
OP1(v_cvt_f16_u16, f16, u16, a)
OP1(v_cvt_f32_f16, f32, f16, a)
OP1(v_cvt_f32_f64, f32, f64, a)
OP1(v_cvt_f32_i32, f32, i32, a)
OP1(v_cvt_f32_u32, f32, u32, a)
OP1(v_cvt_f32_ubyte0, f32, u32, a & 0xff)
OP1(v_cvt_f32_ubyte1, f32, u32, a >> 8 & 0xff)
OP1(v_cvt_f32_ubyte2, f32, u32, a >> 16 & 0xff)
OP1(v_cvt_f32_ubyte3, f32, u32, a >> 24)
OP1(v_cvt_f64_f32, f64, f32, a)
OP1(v_cvt_f64_i32, f64, i32, a)
OP1(v_cvt_f64_u32, f64, u32, a)
OP1(v_cvt_i16_f16, i16, f16, saturate(a, INT16_MIN, INT16_MAX))
OP1(v_cvt_u16_f16, u16, f16, saturate(a, 0, UINT16_MAX))
OP1(v_cvt_i32_f32, i32, f32, saturate(a, INT32_MIN, INT32_MAX))
OP1(v_cvt_u32_f32, u32, f32, saturate(a, 0, UINT32_MAX))
OP1(v_cvt_i32_f64, i32, f64, saturate(a, INT32_MIN, INT32_MAX))
OP1(v_cvt_u32_f64, u32, f64, saturate(a, 0, UINT32_MAX))
OP1(v_cvt_flr_i32_f32, i32, f32, saturate(floorf(a), INT32_MIN, INT32_MAX))
OP1(v_cvt_rpi_i32_f32, i32, f32, saturate(floor(a + 0.5), INT32_MIN, INT32_MAX))
OP2(v_cvt_pkrtz_f16_f32, u32, f32, f32, half_towards_zero(a) | half_towards_zero(b) << 16)
OP2(v_pack_b32_f16, u32, f16, f16, f16_bits(a) | (u32)f16_bits(b) << 16)
    // clang-format on
