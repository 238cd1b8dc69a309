/* The vector unit's integer opcodes, after AMD's "CDNA1 Instruction Set Architecture". */
#include "tests/doubles/hsa/gfx9/lanes.h"

/* The exact result wraps or, with the clamp modifier, saturates. */
#define SATURATING(id, R, A, B, C, lowest, highest, exact) \
    LANE_OP(id, false, true, R, A, B, C, none,             \
            in->clamp ? CLAMP((i64)(exact), lowest, highest) : (i64)(exact))
#define SATURATING_U16(id, C, exact) SATURATING(id, u16, u16, u16, C, 0, UINT16_MAX, exact)
#define SATURATING_I16(id, C, exact) SATURATING(id, i16, i16, i16, C, INT16_MIN, INT16_MAX, exact)
#define SATURATING_U32(id, C, exact) SATURATING(id, u32, u32, u32, C, 0, UINT32_MAX, exact)
#define SATURATING_I32(id, C, exact) SATURATING(id, i32, i32, i32, C, INT32_MIN, INT32_MAX, exact)
#define CARRYING(id, C, exact)                      \
    LANE_OP(id, true, true, u32, u32, u32, C, none, \
            (flag = (i64)(exact) >> 32 != 0,        \
             in->clamp ? CLAMP((i64)(exact), 0, UINT32_MAX) : (i64)(exact)))

#define ORDERING(T)                                \
    OP2(v_min_##T, T, T, T, MIN(a, b))             \
    OP2(v_max_##T, T, T, T, MAX(a, b))             \
    OP3(v_min3_##T, T, T, T, T, MIN(MIN(a, b), c)) \
    OP3(v_max3_##T, T, T, T, T, MAX(MAX(a, b), c)) \
    OP3(v_med3_##T, T, T, T, T, MAX(MIN(a, b), MIN(MAX(a, b), c)))

#define COMPARISONS(T)                   \
    OP2(v_cmp_f_##T, bit, T, T, 0)       \
    OP2(v_cmp_lt_##T, bit, T, T, a < b)  \
    OP2(v_cmp_eq_##T, bit, T, T, a == b) \
    OP2(v_cmp_le_##T, bit, T, T, a <= b) \
    OP2(v_cmp_gt_##T, bit, T, T, a > b)  \
    OP2(v_cmp_ne_##T, bit, T, T, a != b) \
    OP2(v_cmp_ge_##T, bit, T, T, a >= b) \
    OP2(v_cmp_t_##T, bit, T, T, 1)

static inline i64 u24(u32 value)
{
    return value & 0xffffff;
}

static inline i64 i24(u32 value)
{
    return (i32)(value << 8) >> 8;
}

static u32 permute_bytes(u64 bytes, u32 selectors)
{
    u32 result = 0;
    for (int shift = 0; shift < 32; shift += 8) {
        unsigned selector = selectors >> shift & 0xff;
        u32 byte = selector < 8    ? bytes >> 8 * selector
                   : selector < 12 ? -(bytes >> (16 * (selector - 8) + 15) & 1)
                                   : -(u64)(selector > 12);
        result |= (byte & 0xff) << shift;
    }
    return result;
}

static i64 dot(u32 a, u32 b, unsigned width, bool is_signed)
{
    i64 sum = 0;
    for (unsigned shift = 0; shift < 32; shift += width)
        sum += is_signed ? signed_bits(a >> shift, width) * signed_bits(b >> shift, width)
                         : (i64)(low_bits(a >> shift, width) * low_bits(b >> shift, width));
    return sum;
}

static i64 distance(u32 a, u32 b, unsigned width)
{
    i64 sum = 0;
    for (unsigned shift = 0; shift < 32; shift += width)
        sum += ABS((i64)low_bits(a >> shift, width) - (i64)low_bits(b >> shift, width));
    return sum;
}

static u32 average_bytes(u32 a, u32 b, u32 rounding)
{
    u32 result = 0;
    for (int shift = 0; shift < 32; shift += 8)
        result |= ((a >> shift & 0xff) + (b >> shift & 0xff) + (rounding >> shift & 1)) / 2
                  << shift;
    return result;
}

static inline u32 halves(i64 low, i64 high)
{
    return (u16)low | (u32)high << 16;
}

// clang-format off
OP1(v_mov_b32, u32, u32, a)
OP1(v_accvgpr_read_b32, u32, u32, a)
OP1(v_accvgpr_write_b32, u32, u32, a)
OP3(v_cndmask_b32, u32, u32, u32, bit, c ? b : a)

SATURATING_U32(v_add_u32, none, (i64)a + b)
SATURATING_U32(v_sub_u32, none, (i64)a - b)
SATURATING_U32(v_subrev_u32, none, (i64)b - a)
SATURATING_I32(v_add_i32, none, (i64)a + b)
SATURATING_I32(v_sub_i32, none, (i64)a - b)
SATURATING_U16(v_add_u16, none, a + b)
SATURATING_U16(v_sub_u16, none, a - b)
SATURATING_U16(v_subrev_u16, none, b - a)
SATURATING_I16(v_add_i16, none, a + b)
SATURATING_I16(v_sub_i16, none, a - b)
CARRYING(v_add_co_u32, none, (i64)a + b)
CARRYING(v_sub_co_u32, none, (i64)a - b)
CARRYING(v_subrev_co_u32, none, (i64)b - a)
CARRYING(v_addc_co_u32, bit, (i64)a + b + c)
CARRYING(v_subb_co_u32, bit, (i64)a - b - c)
CARRYING(v_subbrev_co_u32, bit, (i64)b - a - c)
OP3(v_add3_u32, u32, u32, u32, u32, a + b + c)
OP3(v_xad_u32, u32, u32, u32, u32, (a ^ b) + c)
OP3(v_lshl_add_u32, u32, u32, u32, u32, (a << b % 32) + c)
OP3(v_add_lshl_u32, u32, u32, u32, u32, (a + b) << c % 32)

OP2(v_mul_lo_u16, u16, u16, u16, (u32)a * b)
OP2(v_mul_lo_u32, u32, u32, u32, a * b)
OP2(v_mul_hi_u32, u32, u32, u32, (u64)a * b >> 32)
OP2(v_mul_hi_i32, i32, i32, i32, (i64)a * b >> 32)
OP2(v_mul_hi_u32_u24, u32, u32, u32, u24(a) * u24(b) >> 32)
OP2(v_mul_hi_i32_i24, i32, u32, u32, i24(a) * i24(b) >> 32)
SATURATING_U32(v_mul_u32_u24, none, u24(a) * u24(b))
SATURATING_I32(v_mul_i32_i24, none, i24(a) * i24(b))
SATURATING_U32(v_mad_u32_u24, u32, u24(a) * u24(b) + c)
SATURATING_I32(v_mad_i32_i24, i32, i24(a) * i24(b) + c)
SATURATING_U16(v_mad_u16, u16, (i64)a * b + c)
SATURATING_I16(v_mad_i16, i16, (i64)a * b + c)
SATURATING_U16(v_mad_legacy_u16, u16, (i64)a * b + c)
SATURATING_I16(v_mad_legacy_i16, i16, (i64)a * b + c)
SATURATING(v_mad_u32_u16, u32, u16, u16, u32, 0, UINT32_MAX, (i64)a * b + c)
SATURATING(v_mad_i32_i16, i32, i16, i16, i32, INT32_MIN, INT32_MAX, (i64)a * b + c)
FLAGGED(v_mad_u64_u32, u64, u32, u32, u64, (flag = (u64)a * b + c < c, (u64)a * b + c))
FLAGGED(v_mad_i64_i32, u64, i32, i32, i64, (flag = (__int128)a * b + c < 0, (u64)a * b + c))

SATURATING_I32(v_dot2_i32_i16, i32, dot(a, b, 16, true) + c)
SATURATING_U32(v_dot2_u32_u16, u32, dot(a, b, 16, false) + c)
SATURATING_I32(v_dot4_i32_i8, i32, dot(a, b, 8, true) + c)
SATURATING_U32(v_dot4_u32_u8, u32, dot(a, b, 8, false) + c)
SATURATING_I32(v_dot8_i32_i4, i32, dot(a, b, 4, true) + c)
SATURATING_U32(v_dot8_u32_u4, u32, dot(a, b, 4, false) + c)
OP3(v_dot2c_i32_i16, i32, u32, u32, i32, dot(a, b, 16, true) + c)
OP3(v_dot4c_i32_i8, i32, u32, u32, i32, dot(a, b, 8, true) + c)
OP3(v_dot8c_i32_i4, i32, u32, u32, i32, dot(a, b, 4, true) + c)
SATURATING_U32(v_sad_u8, u32, distance(a, b, 8) + c)
SATURATING_U32(v_sad_u16, u32, distance(a, b, 16) + c)
SATURATING_U32(v_sad_u32, u32, distance(a, b, 32) + c)
OP3(v_lerp_u8, u32, u32, u32, u32, average_bytes(a, b, c))

OP1(v_not_b32, u32, u32, ~a)
OP2(v_and_b32, u32, u32, u32, a & b)
OP2(v_or_b32, u32, u32, u32, a | b)
OP2(v_xor_b32, u32, u32, u32, a ^ b)
OP2(v_xnor_b32, u32, u32, u32, ~(a ^ b))
OP3(v_or3_b32, u32, u32, u32, u32, a | b | c)
OP3(v_and_or_b32, u32, u32, u32, u32, (a & b) | c)
OP3(v_lshl_or_b32, u32, u32, u32, u32, a << b % 32 | c)
OP2(v_lshlrev_b16, u16, u16, u16, b << a % 16)
OP2(v_lshrrev_b16, u16, u16, u16, b >> a % 16)
OP2(v_ashrrev_i16, i16, u16, i16, b >> a % 16)
OP2(v_lshlrev_b32, u32, u32, u32, b << a % 32)
OP2(v_lshrrev_b32, u32, u32, u32, b >> a % 32)
OP2(v_ashrrev_i32, i32, u32, i32, b >> a % 32)
OP2(v_lshlrev_b64, u64, u32, u64, b << a % 64)
OP2(v_lshrrev_b64, u64, u32, u64, b >> a % 64)
OP2(v_ashrrev_i64, i64, u32, i64, b >> a % 64)
OP3(v_alignbit_b32, u32, u32, u32, u32, ((u64)a << 32 | b) >> c % 32)
OP3(v_alignbyte_b32, u32, u32, u32, u32, ((u64)a << 32 | b) >> c % 4 * 8)
OP3(v_perm_b32, u32, u32, u32, u32, permute_bytes((u64)a << 32 | b, c))
OP3(v_bfe_u32, u32, u32, u32, u32, low_bits(a >> b % 32, c % 32))
OP3(v_bfe_i32, i32, i32, u32, u32, signed_bits(a >> b % 32, c % 32))
OP3(v_bfi_b32, u32, u32, u32, u32, (a & b) | (~a & c))
OP2(v_bfm_b32, u32, u32, u32, low_bits(UINT64_MAX, a % 32) << b % 32)
OP1(v_bfrev_b32, u32, u32, reversed(a, 32))
OP2(v_bcnt_u32_b32, u32, u32, u32, __builtin_popcount(a) + b)
OP2(v_mbcnt_lo_u32_b32, u32, u32, u32, __builtin_popcountll(low_bits(a, lane)) + b)
OP2(v_mbcnt_hi_u32_b32, u32, u32, u32, __builtin_popcountll(low_bits((u64)a << 32, lane)) + b)
OP1(v_ffbl_b32, i32, u32, lowest_one(a))
OP1(v_ffbh_u32, i32, u32, leading_zeros(a, 32))
OP1(v_ffbh_i32, i32, i32, leading_zeros(a < 0 ? ~a : a, 32))

OP2(v_cvt_pk_u16_u32, u32, u32, u32, halves(MIN(a, UINT16_MAX), MIN(b, UINT16_MAX)))
OP2(v_cvt_pk_i16_i32, u32, i32, i32,
    halves(CLAMP(a, INT16_MIN, INT16_MAX), CLAMP(b, INT16_MIN, INT16_MAX)))
OP1(v_sat_pk_u8_i16, u16, i32, CLAMP((i16)a, 0, 255) | CLAMP(a >> 16, 0, 255) << 8)

ORDERING(u16) ORDERING(i16) ORDERING(u32) ORDERING(i32)
COMPARISONS(u16) COMPARISONS(i16) COMPARISONS(u32) COMPARISONS(i32) COMPARISONS(u64) COMPARISONS(i64)
    // clang-format on
