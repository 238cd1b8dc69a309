/* The scalar unit's arithmetic. In each expression a and b are the sources, old is what the
 * destination held, and scc may be read and assigned. */
#include "tests/doubles/hsa/gfx9/wave.h"

#define OP(id, R, A, B, expression)                                                    \
    static uint64_t id(uint64_t first, uint64_t second, uint64_t old, bool *condition) \
    {                                                                                  \
        A a = A##_from(first);                                                         \
        B b = B##_from(second);                                                        \
        bool scc = *condition;                                                         \
        (void)a, (void)b, (void)old;                                                   \
        R result = (R)(expression);                                                    \
        *condition = scc;                                                              \
        return R##_bits(result);                                                       \
    }                                                                                  \
    REGISTER_OPCODE(id, .result = TYPE_##R, .sources = {TYPE_##A, TYPE_##B}, .on_scalars = (id))

/* These also say whether the result is not zero. */
#define TESTED(id, R, A, B, expression) \
    OP(id, R, A, B, (old = (R)(expression), scc = old != 0, old))
#define BITWISE(id, B32, B64, expression)           \
    TESTED(s_##id##_b32, u32, u32, B32, expression) \
    TESTED(s_##id##_b64, u64, u64, B64, expression)
#define COMPARE(id, relation)                                 \
    OP(s_cmp_##id##_i32, none, i32, i32, scc = a relation b)  \
    OP(s_cmp_##id##_u32, none, u32, u32, scc = a relation b)  \
    OP(s_cmpk_##id##_i32, none, i32, i16, scc = a relation b) \
    OP(s_cmpk_##id##_u32, none, u32, u16, scc = a relation b)

static uint32_t with_carry(uint64_t sum, bool *scc)
{
    *scc = sum >> 32 != 0;
    return (uint32_t)sum;
}

static uint32_t with_overflow(int64_t sum, bool *scc)
{
    *scc = sum != (int32_t)sum;
    return (uint32_t)sum;
}

/* A field that passes the top is cut short. */
static uint64_t extract(uint64_t shifted, uint32_t field, bool is_signed)
{
    unsigned width = field >> 16 & 0x7f;
    if (width >= 64)
        return shifted;
    return is_signed ? (uint64_t)signed_bits(shifted, width) : low_bits(shifted, width);
}

// clang-format off
OP(s_mov_b32, u32, u32, none, a)
OP(s_mov_b64, u64, u64, none, a)
OP(s_movk_i32, i32, i16, none, a)
OP(s_cmov_b32, u32, u32, none, scc ? a : old)
OP(s_cmov_b64, u64, u64, none, scc ? a : old)
OP(s_cmovk_i32, i32, i16, none, scc ? a : (i32)old)
OP(s_cselect_b32, u32, u32, u32, scc ? a : b)
OP(s_cselect_b64, u64, u64, u64, scc ? a : b)
OP(s_sext_i32_i8, i32, u32, none, signed_bits(a, 8))
OP(s_sext_i32_i16, i32, u32, none, signed_bits(a, 16))
OP(s_pack_ll_b32_b16, u32, u32, u32, (a & 0xffff) | b << 16)
OP(s_pack_lh_b32_b16, u32, u32, u32, (a & 0xffff) | (b & 0xffff0000))
OP(s_pack_hh_b32_b16, u32, u32, u32, a >> 16 | (b & 0xffff0000))

OP(s_add_u32, u32, u32, u32, with_carry((u64)a + b, &scc))
OP(s_sub_u32, u32, u32, u32, with_carry((u64)a - b, &scc))
OP(s_addc_u32, u32, u32, u32, with_carry((u64)a + b + scc, &scc))
OP(s_subb_u32, u32, u32, u32, with_carry((u64)a - b - scc, &scc))
OP(s_add_i32, u32, i32, i32, with_overflow((i64)a + b, &scc))
OP(s_sub_i32, u32, i32, i32, with_overflow((i64)a - b, &scc))
OP(s_addk_i32, u32, i16, none, with_overflow((i64)(i32)old + a, &scc))
OP(s_lshl1_add_u32, u32, u32, u32, with_carry(((u64)a << 1) + b, &scc))
OP(s_lshl2_add_u32, u32, u32, u32, with_carry(((u64)a << 2) + b, &scc))
OP(s_lshl3_add_u32, u32, u32, u32, with_carry(((u64)a << 3) + b, &scc))
OP(s_lshl4_add_u32, u32, u32, u32, with_carry(((u64)a << 4) + b, &scc))
OP(s_mul_i32, u32, u32, u32, a * b)
OP(s_mulk_i32, u32, i16, none, (u32)old * (u32)a)
OP(s_mul_hi_u32, u32, u32, u32, (u64)a * b >> 32)
OP(s_mul_hi_i32, i32, i32, i32, (i64)a * b >> 32)
OP(s_min_i32, i32, i32, i32, (scc = a < b) ? a : b)
OP(s_min_u32, u32, u32, u32, (scc = a < b) ? a : b)
OP(s_max_i32, i32, i32, i32, (scc = a > b) ? a : b)
OP(s_max_u32, u32, u32, u32, (scc = a > b) ? a : b)
TESTED(s_abs_i32, u32, i32, none, ABS((i64)a))
TESTED(s_absdiff_i32, u32, u32, u32, ABS((i64)(i32)(a - b)))

BITWISE(not, none, none, ~a)
BITWISE(and, u32, u64, a & b)
BITWISE(or, u32, u64, a | b)
BITWISE(xor, u32, u64, a ^ b)
BITWISE(andn2, u32, u64, a & ~b)
BITWISE(orn2, u32, u64, a | ~b)
BITWISE(andn1, u32, u64, ~a & b)
BITWISE(orn1, u32, u64, ~a | b)
BITWISE(nand, u32, u64, ~(a & b))
BITWISE(nor, u32, u64, ~(a | b))
BITWISE(xnor, u32, u64, ~(a ^ b))
BITWISE(lshl, u32, u32, a << b % (8 * sizeof a))
BITWISE(lshr, u32, u32, a >> b % (8 * sizeof a))
TESTED(s_ashr_i32, i32, i32, u32, a >> b % 32)
TESTED(s_ashr_i64, i64, i64, u32, a >> b % 64)
TESTED(s_bfe_u32, u32, u32, u32, extract(a >> b % 32, b, false))
TESTED(s_bfe_i32, i32, i32, u32, extract(a >> b % 32, b, true))
TESTED(s_bfe_u64, u64, u64, u32, extract(a >> b % 64, b, false))
TESTED(s_bfe_i64, i64, i64, u32, extract(a >> b % 64, b, true))
OP(s_bfm_b32, u32, u32, u32, low_bits(UINT64_MAX, a % 32) << b % 32)
OP(s_bfm_b64, u64, u32, u32, low_bits(UINT64_MAX, a % 64) << b % 64)
OP(s_brev_b32, u32, u32, none, reversed(a, 32))
OP(s_brev_b64, u64, u64, none, reversed(a, 64))
OP(s_bitset0_b32, u32, u32, none, old & ~(1U << a % 32))
OP(s_bitset0_b64, u64, u32, none, old & ~(1ULL << a % 64))
OP(s_bitset1_b32, u32, u32, none, old | 1U << a % 32)
OP(s_bitset1_b64, u64, u32, none, old | 1ULL << a % 64)

TESTED(s_bcnt0_i32_b32, i32, u32, none, __builtin_popcount(~a))
TESTED(s_bcnt0_i32_b64, i32, u64, none, __builtin_popcountll(~a))
TESTED(s_bcnt1_i32_b32, i32, u32, none, __builtin_popcount(a))
TESTED(s_bcnt1_i32_b64, i32, u64, none, __builtin_popcountll(a))
OP(s_ff0_i32_b32, i32, u32, none, lowest_one(~a))
OP(s_ff0_i32_b64, i32, u64, none, lowest_one(~a))
OP(s_ff1_i32_b32, i32, u32, none, lowest_one(a))
OP(s_ff1_i32_b64, i32, u64, none, lowest_one(a))
OP(s_flbit_i32_b32, i32, u32, none, leading_zeros(a, 32))
OP(s_flbit_i32_b64, i32, u64, none, leading_zeros(a, 64))
OP(s_flbit_i32, i32, i32, none, leading_zeros(a < 0 ? ~a : a, 32))
OP(s_flbit_i32_i64, i32, i64, none, leading_zeros(a < 0 ? ~a : a, 64))

COMPARE(eq, ==)
COMPARE(lg, !=)
COMPARE(gt, >)
COMPARE(ge, >=)
COMPARE(lt, <)
COMPARE(le, <=)
OP(s_cmp_eq_u64, none, u64, u64, scc = a == b)
OP(s_cmp_lg_u64, none, u64, u64, scc = a != b)
OP(s_bitcmp0_b32, none, u32, u32, scc = !(a >> b % 32 & 1))
OP(s_bitcmp0_b64, none, u64, u32, scc = !(a >> b % 64 & 1))
OP(s_bitcmp1_b32, none, u32, u32, scc = a >> b % 32 & 1)
OP(s_bitcmp1_b64, none, u64, u32, scc = a >> b % 64 & 1)
// clang-format on

static void run_arithmetic(gfx_wave *wave, const instruction *at)
{
    const operand *target = &at->operands[0], *sources = &at->operands[at->alu.first_source];
    uint64_t result =
        at->opcode->on_scalars(read_scalar(wave, &sources[0]), read_scalar(wave, &sources[1]),
                               read_scalar(wave, target), &wave->scc);
    if (at->opcode->result != TYPE_none)
        write_scalar(wave, target, result);
}

static void run_write_exec(gfx_wave *wave, const instruction *at)
{
    uint64_t mask = at->opcode->on_scalars(read_scalar(wave, &at->operands[1]),
                                           read_pair(wave, EXEC), 0, &wave->scc);
    write_pair(wave, EXEC, mask);
    write_scalar(wave, &at->operands[0], mask);
}

static void run_save_exec(gfx_wave *wave, const instruction *at)
{
    uint64_t saved = read_pair(wave, EXEC);
    run_write_exec(wave, at);
    write_scalar(wave, &at->operands[0], saved);
}

bool prepare_scalar(instruction *made, syntax *text)
{
    char *saves = strstr(text->mnemonic, "_saveexec_b64"),
         *writes = strstr(text->mnemonic, "_wrexec_b64");
    if (saves || writes)
        memcpy(saves ? saves : writes, "_b64", sizeof "_b64");
    made->opcode = opcode_find(text->mnemonic);
    if (!made->opcode || !made->opcode->on_scalars)
        return false;
    made->run = saves ? run_save_exec : writes ? run_write_exec : run_arithmetic;
    made->alu.first_source = made->opcode->result != TYPE_none;
    for (int i = 0; i < 2; i++)
        operand_give_type(&made->operands[made->alu.first_source + i], made->opcode->sources[i]);
    return true;
}
