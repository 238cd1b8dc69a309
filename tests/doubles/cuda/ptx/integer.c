/* Integer arithmetic, logic and bit fields. */
#include "tests/doubles/cuda/ptx/thread.h"

typedef __int128 wide;

static bool is_signed(const ptx_op *op)
{
    return op->type.kind == KIND_SIGNED;
}

static wide widen(const ptx_op *op, uint64_t value)
{
    return is_signed(op) ? (wide)(int64_t)value : (wide)value;
}

static uint64_t multiply_high(const ptx_op *op, uint64_t a, uint64_t b)
{
    return (unsigned __int128)widen(op, a) * (unsigned __int128)widen(op, b) >> op->type.bits;
}

static uint64_t multiply_24(const ptx_op *op, uint64_t a, uint64_t b)
{
    ptx_type narrow = {op->type.kind, 24, 1};
    return ptx_extend(a, narrow) * ptx_extend(b, narrow);
}

static uint64_t saturate(uint64_t value)
{
    return CLAMP((int64_t)value, INT32_MIN, INT32_MAX);
}

/* Dividing by zero does not trap, and its result is unspecified. */
static uint64_t divide(const ptx_op *op, uint64_t a, uint64_t b, bool remainder)
{
    if (!b)
        return FAKE_POISON;
    return remainder ? widen(op, a) % widen(op, b) : widen(op, a) / widen(op, b);
}

static uint64_t add_with_carry(ptx_thread *t, const ptx_op *op, uint64_t a, uint64_t b)
{
    unsigned bits = op->type.bits;
    wide sum = (wide)ptx_unsigned(a, bits) + ptx_unsigned(b, bits) + (op->form->variant & t->carry);
    if (op->flags & FLAG_CARRY_OUT)
        t->carry = sum >> bits;
    return sum;
}

/* The ISA speaks of a borrow, but the flag holds its opposite: nvcc's 128-bit division reads it
 * with addc after subc. */
static uint64_t subtract_with_borrow(ptx_thread *t, const ptx_op *op, uint64_t a, uint64_t b)
{
    unsigned bits = op->type.bits;
    wide rest =
        (wide)ptx_unsigned(a, bits) - ptx_unsigned(b, bits) - (op->form->variant && !t->carry);
    if (op->flags & FLAG_CARRY_OUT)
        t->carry = rest >= 0;
    return rest;
}

static uint64_t extreme(const ptx_op *op, uint64_t a, uint64_t b, bool greatest)
{
    wide chosen = (widen(op, a) > widen(op, b)) == greatest ? widen(op, a) : widen(op, b);
    return op->flags & FLAG_RELU ? MAX(chosen, 0) : chosen;
}

static unsigned bit_length(uint64_t value)
{
    return value ? 64 - __builtin_clzll(value) : 0;
}

static uint64_t find_top_bit(const ptx_op *op, uint64_t a)
{
    unsigned length = bit_length(widen(op, a) < 0 ? ~a : a);
    if (!length)
        return UINT32_MAX;
    return op->flags & FLAG_SHIFT_AMOUNT ? op->type.bits - length : length - 1;
}

static uint64_t reverse_bits(uint64_t a, unsigned bits)
{
    uint64_t reversed = 0;
    for (unsigned i = 0; i < bits; i++)
        reversed = reversed << 1 | (a >> i & 1);
    return reversed;
}

static uint64_t low_bits(unsigned count)
{
    return count < 64 ? (UINT64_C(1) << count) - 1 : UINT64_MAX;
}

static uint64_t shift_right(const ptx_op *op, uint64_t a, uint32_t count)
{
    return widen(op, a) >> MIN(count, 64);
}

static uint64_t extract_field(const ptx_op *op, uint64_t a, uint8_t start, uint8_t length)
{
    ptx_type field = {op->type.kind, MIN(length, 64), 1};
    return length ? ptx_extend(shift_right(op, a, start), field) : 0;
}

static uint64_t insert_field(uint64_t a, uint64_t b, uint8_t start, uint8_t length)
{
    if (start >= 64)
        return b;
    uint64_t field = low_bits(length) << start;
    return (b & ~field) | (a << start & field);
}

static unsigned count_of_32(const ptx_op *op, uint32_t count)
{
    return op->flags & FLAG_CLAMP ? MIN(count, 32) : count % 32;
}

static uint64_t extend_low_bits(const ptx_op *op, uint64_t a, uint32_t count)
{
    return extract_field(op, a, 0, count_of_32(op, count));
}

static uint64_t permute(uint64_t bytes, uint32_t selectors)
{
    uint32_t result = 0;
    for (unsigned i = 0; i < 4; i++, selectors >>= 4) {
        uint32_t byte = bytes >> (selectors & 7) * 8 & 0xff;
        result |= (selectors & 8 ? (byte >> 7) * 0xff : byte) << i * 8;
    }
    return result;
}

/* Each mode of prmt has four fixed sets of selectors. */
enum { FORWARD, BACKWARD, REPLICATE_8, CLAMP_LEFT, CLAMP_RIGHT, REPLICATE_16 };
static const uint16_t mode_selectors[][4] = {
    [FORWARD] = {0x3210, 0x4321, 0x5432, 0x6543},
    [BACKWARD] = {0x5670, 0x6701, 0x7012, 0x0123},
    [REPLICATE_8] = {0x0000, 0x1111, 0x2222, 0x3333},
    [CLAMP_LEFT] = {0x3210, 0x3211, 0x3222, 0x3333},
    [CLAMP_RIGHT] = {0x0000, 0x1110, 0x2210, 0x3210},
    [REPLICATE_16] = {0x1010, 0x3232, 0x1010, 0x3232},
};

static uint64_t look_up_logic(uint64_t a, uint64_t b, uint64_t c, uint64_t table)
{
    uint64_t result = 0;
    for (unsigned row = 0; row < 8; row++)
        if (table >> row & 1)
            result |= (row & 4 ? a : ~a) & (row & 2 ? b : ~b) & (row & 1 ? c : ~c);
    return result;
}

static uint64_t dot_product(const ptx_op *op, uint64_t a, uint64_t b, unsigned terms)
{
    ptx_type a_part = {op->type.kind, 32 / terms, 1}, b_part = {op->source_type.kind, 8, 1};
    uint64_t sum = 0;
    for (unsigned i = 0; i < terms; i++)
        sum += ptx_extend(a >> i * a_part.bits, a_part) * ptx_extend(b >> i * 8, b_part);
    return sum;
}

/* A, B and C are extended from the instruction's type. RAW is for operands of other types. */
#define A ptx_source(t, op, 0)
#define B ptx_source(t, op, 1)
#define C ptx_source(t, op, 2)
#define RAW(i) (t->r[op->s[i]])
#define COUNT ((uint32_t)RAW(1))
#define PAIR (B << 32 | A)
#define INTEGER(name, result)                               \
    static void run_##name(ptx_thread *t, const ptx_op *op) \
    {                                                       \
        t->r[op->d[0]] = (result);                          \
    }

INTEGER(add, RAW(0) + RAW(1))
INTEGER(add_sat, saturate(A + B))
INTEGER(add_carry, add_with_carry(t, op, A, B))
INTEGER(sub, RAW(0) - RAW(1))
INTEGER(sub_sat, saturate(A - B))
INTEGER(sub_borrow, subtract_with_borrow(t, op, A, B))
/* A mul is a mad whose missing operand reads as zero. */
INTEGER(mad, (A * B) + RAW(2))
INTEGER(mad_hi, multiply_high(op, A, B) + C)
INTEGER(mad_hi_sat, saturate(multiply_high(op, A, B) + C))
INTEGER(mad_lo_carry, add_with_carry(t, op, (A * B), C))
INTEGER(mad_hi_carry, add_with_carry(t, op, multiply_high(op, A, B), C))
INTEGER(mad24, (multiply_24(op, A, B) >> op->form->variant) + C)
INTEGER(sad, extreme(op, A, B, true) - extreme(op, A, B, false) + C)
INTEGER(div, divide(op, A, B, false))
INTEGER(rem, divide(op, A, B, true))
INTEGER(abs, (int64_t)A < 0 ? -A : A)
INTEGER(neg, -A)
INTEGER(min, extreme(op, A, B, false))
INTEGER(max, extreme(op, A, B, true))
INTEGER(popc, __builtin_popcountll(A))
INTEGER(clz, op->type.bits - bit_length(A))
INTEGER(bfind, find_top_bit(op, A))
INTEGER(brev, reverse_bits(A, op->type.bits))
INTEGER(bfe, extract_field(op, A, RAW(1), RAW(2)))
INTEGER(bfi, insert_field(A, B, RAW(2), RAW(3)))
INTEGER(szext, extend_low_bits(op, A, COUNT))
INTEGER(bmsk, low_bits(count_of_32(op, B)) << count_of_32(op, A))
INTEGER(dp4a, dot_product(op, A, B, 4) + C)
INTEGER(dp2a, dot_product(op, A, B >> op->form->variant, 2) + C)
INTEGER(and, RAW(0) & RAW(1))
INTEGER(or, RAW(0) | RAW(1))
INTEGER(xor, RAW(0) ^ RAW(1))
INTEGER(not, ~RAW(0))
INTEGER(cnot, !A)
INTEGER(lop3, look_up_logic(A, B, C, RAW(3)))
INTEGER(shl, COUNT < 64 ? RAW(0) << COUNT : 0)
INTEGER(shr, shift_right(op, A, COUNT))
INTEGER(shf_l, PAIR << count_of_32(op, C) >> 32)
INTEGER(shf_r, PAIR >> count_of_32(op, C))
INTEGER(prmt, permute(PAIR, C))
INTEGER(prmt_mode, permute(PAIR, mode_selectors[op->form->variant][C % 4]))

enum { PAIRS_ADD, PAIRS_MIN, PAIRS_MAX };

static void run_on_pairs(ptx_thread *t, const ptx_op *op)
{
    uint64_t result = 0;
    for (unsigned shift = 0; shift < 32; shift += 16) {
        uint64_t a = ptx_extend(RAW(0) >> shift, op->type),
                 b = ptx_extend(RAW(1) >> shift, op->type);
        int variant = op->form->variant;
        uint16_t lane = variant == PAIRS_ADD ? a + b : extreme(op, a, b, variant == PAIRS_MAX);
        result |= (uint64_t)lane << shift;
    }
    t->r[op->d[0]] = result;
}

#define NUMBERS "u16 u32 u64 s16 s32 s64"
#define LARGE "u32 u64 s32 s64"
#define SIGNED "s16 s32 s64"
#define BITS "b16 b32 b64"
enum { TAKES_CARRY = 1 };

const ptx_form ptx_integer_forms[] = {
    {"add", NUMBERS, "", "dss", run_add, {0}},
    {"add", "u16x2 s16x2", "", "dss", run_on_pairs, {.variant = PAIRS_ADD}},
    {"add.sat", "s32", "", "dss", run_add_sat, {0}},
    {"add.cc", LARGE, "", "dss", run_add_carry, {0}},
    {"addc", LARGE, "cc", "dss", run_add_carry, {.variant = TAKES_CARRY}},
    {"sub", NUMBERS, "", "dss", run_sub, {0}},
    {"sub.sat", "s32", "", "dss", run_sub_sat, {0}},
    {"sub.cc", LARGE, "", "dss", run_sub_borrow, {0}},
    {"subc", LARGE, "cc", "dss", run_sub_borrow, {.variant = TAKES_CARRY}},
    {"mul.lo", NUMBERS, "", "dss", run_mad, {0}},
    {"mul.hi", NUMBERS, "", "dss", run_mad_hi, {0}},
    {"mul.wide", "u16 u32 s16 s32", "", "dss", run_mad, {0}},
    {"mad.lo", NUMBERS, "", "dsss", run_mad, {0}},
    {"mad.hi", NUMBERS, "", "dsss", run_mad_hi, {0}},
    {"mad.hi.sat", "s32", "", "dsss", run_mad_hi_sat, {0}},
    {"mad.wide", "u16 u32 s16 s32", "", "dsss", run_mad, {0}},
    {"mad.lo.cc", LARGE, "", "dsss", run_mad_lo_carry, {0}},
    {"mad.hi.cc", LARGE, "", "dsss", run_mad_hi_carry, {0}},
    {"madc.lo", LARGE, "cc", "dsss", run_mad_lo_carry, {.variant = TAKES_CARRY}},
    {"madc.hi", LARGE, "cc", "dsss", run_mad_hi_carry, {.variant = TAKES_CARRY}},
    {"mul24.lo", "u32 s32", "", "dss", run_mad24, {0}},
    {"mul24.hi", "u32 s32", "", "dss", run_mad24, {.variant = 16}},
    {"mad24.lo", "u32 s32", "", "dsss", run_mad24, {0}},
    {"mad24.hi", "u32 s32", "", "dsss", run_mad24, {.variant = 16}},
    {"sad", NUMBERS, "", "dsss", run_sad, {0}},
    {"div", NUMBERS, "", "dss", run_div, {0}},
    {"rem", NUMBERS, "", "dss", run_rem, {0}},
    {"abs", SIGNED, "", "ds", run_abs, {0}},
    {"neg", SIGNED, "", "ds", run_neg, {0}},
    {"min", NUMBERS, "relu", "dss", run_min, {0}},
    {"max", NUMBERS, "relu", "dss", run_max, {0}},
    {"min", "u16x2 s16x2", "relu", "dss", run_on_pairs, {.variant = PAIRS_MIN}},
    {"max", "u16x2 s16x2", "relu", "dss", run_on_pairs, {.variant = PAIRS_MAX}},
    {"popc", "b32 b64", "", "ds", run_popc, {0}},
    {"clz", "b32 b64", "", "ds", run_clz, {0}},
    {"bfind", LARGE, "shiftamt", "ds", run_bfind, {0}},
    {"brev", "b32 b64", "", "ds", run_brev, {0}},
    {"bfe", LARGE, "", "dsss", run_bfe, {0}},
    {"bfi", "b32 b64", "", "dssss", run_bfi, {0}},
    {"szext", "u32 s32", "clamp wrap", "dss", run_szext, {0}},
    {"bmsk", "b32", "clamp wrap", "dss", run_bmsk, {0}},
    {"dp4a", "u32 s32", "", "dsss", run_dp4a, {0}},
    {"dp2a.lo", "u32 s32", "", "dsss", run_dp2a, {0}},
    {"dp2a.hi", "u32 s32", "", "dsss", run_dp2a, {.variant = 16}},
    {"and", "pred " BITS, "", "dss", run_and, {0}},
    {"or", "pred " BITS, "", "dss", run_or, {0}},
    {"xor", "pred " BITS, "", "dss", run_xor, {0}},
    {"not", "pred " BITS, "", "ds", run_not, {0}},
    {"cnot", BITS, "", "ds", run_cnot, {0}},
    {"lop3", "b32", "", "dssss", run_lop3, {0}},
    {"shl", BITS, "", "dss", run_shl, {0}},
    {"shr", BITS " " NUMBERS, "", "dss", run_shr, {0}},
    {"shf.l", "b32", "clamp wrap", "dsss", run_shf_l, {0}},
    {"shf.r", "b32", "clamp wrap", "dsss", run_shf_r, {0}},
    {"prmt", "b32", "", "dsss", run_prmt, {0}},
    {"prmt.f4e", "b32", "", "dsss", run_prmt_mode, {.variant = FORWARD}},
    {"prmt.b4e", "b32", "", "dsss", run_prmt_mode, {.variant = BACKWARD}},
    {"prmt.rc8", "b32", "", "dsss", run_prmt_mode, {.variant = REPLICATE_8}},
    {"prmt.ecl", "b32", "", "dsss", run_prmt_mode, {.variant = CLAMP_LEFT}},
    {"prmt.ecr", "b32", "", "dsss", run_prmt_mode, {.variant = CLAMP_RIGHT}},
    {"prmt.rc16", "b32", "", "dsss", run_prmt_mode, {.variant = REPLICATE_16}},
    {0},
};
