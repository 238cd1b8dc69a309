/* Moves between registers, and conversions. */
#include "tests/doubles/cuda/ptx/thread.h"

#include <math.h>

typedef __int128 wide;

static void run_mov(ptx_thread *t, const ptx_op *op)
{
    uint64_t whole = t->r[op->s[0]];
    if (op->source_count > 1) {
        unsigned bits = op->type.bits / op->source_count;
        whole = 0;
        for (unsigned i = 0; i < op->source_count; i++)
            whole |= ptx_unsigned(t->r[op->s[i]], bits) << i * bits;
    }
    t->r[op->d[0]] = whole;
    for (unsigned i = 1; i < op->destination_count; i++)
        t->r[op->d[i]] = whole >> i * op->type.bits / op->destination_count;
}

static wide integer_source(const ptx_thread *t, const ptx_op *op)
{
    uint64_t value = ptx_source(t, op, 0);
    return op->source_type.kind == KIND_SIGNED ? (wide)(int64_t)value : (wide)value;
}

static uint64_t clamp_to_type(wide value, ptx_type type)
{
    wide count = (wide)1 << type.bits, lowest = type.kind == KIND_SIGNED ? -count / 2 : 0;
    return CLAMP(value, lowest, lowest + count - 1);
}

static void run_integer_to_integer(ptx_thread *t, const ptx_op *op)
{
    t->r[op->d[0]] = op->flags & FLAG_SAT ? clamp_to_type(integer_source(t, op), op->type)
                                          : ptx_extend(ptx_source(t, op, 0), op->type);
}

/* Rounds to odd, so that rounding the result again is the same as rounding the integer. */
static double sticky_double(wide value)
{
    uint64_t size = value < 0 ? -value : value;
    if (size >> 53)
        size = (size & ~UINT64_C(0x7ff)) | (size & 0x7ff ? 0x800 : 0);
    return value < 0 ? -(double)size : (double)size;
}

static uint64_t integer_to_real(const ptx_thread *t, const ptx_op *op)
{
    wide value = integer_source(t, op);
    double real = op->type.bits == 64 ? (double)(long double)value : sticky_double(value);
    return ptx_pack(value ? real : 0, op->type, op->flags);
}

/* Here .ftz concerns only single precision. */
static double real_source(const ptx_thread *t, const ptx_op *op, unsigned i)
{
    bool flush = op->flags & FLAG_FTZ && op->source_type.bits == 32;
    double value = ptx_unpack(t->r[op->s[i]], op->source_type, flush);
    return op->flags & FLAG_TO_INTEGER ? nearbyint(value) : value;
}

static uint64_t real_to_integer(const ptx_thread *t, const ptx_op *op)
{
    double value = real_source(t, op, 0);
    if (!isnan(value))
        return clamp_to_type((wide)CLAMP(value, -0x1p65, 0x1p65), op->type);
    if (op->source_type.bits < 64 && op->type.bits < 64)
        return 0;
    return ptx_extend(UINT64_C(1) << (op->type.bits - 1), op->type);
}

/* Of two sources, the first goes to the upper lane. */
static uint64_t real_to_real(const ptx_thread *t, const ptx_op *op)
{
    unsigned flags = op->type.bits == 32 ? op->flags : op->flags & ~FLAG_FTZ;
    uint64_t result = ptx_pack(real_source(t, op, 0), op->type, flags);
    if (op->type.lanes == 2)
        result = result << 16 | ptx_pack(real_source(t, op, 1), op->type, flags);
    return result;
}

static void run_with_a_real(ptx_thread *t, const ptx_op *op)
{
    if (op->rounding)
        ptx_set_rounding(op->rounding);
    if (op->source_type.kind < KIND_REAL)
        t->r[op->d[0]] = integer_to_real(t, op);
    else
        t->r[op->d[0]] = op->type.kind < KIND_REAL ? real_to_integer(t, op) : real_to_real(t, op);
    if (op->rounding)
        ptx_set_rounding(ROUND_NEAREST);
}

#define INTEGERS "u8 u16 u32 u64 s8 s16 s32 s64"

const ptx_form ptx_convert_forms[] = {
    {"mov", "pred b16 b32 b64 f32 f64 " INTEGERS, "", "ds", run_mov, {0}},
    {"cvt", INTEGERS, "sat", "ds", run_integer_to_integer, {0}},
    {"cvt",
     "f16 f16x2 bf16 bf16x2 f32 f64 " INTEGERS,
     "rn rz rm rp rni rzi rmi rpi ftz sat relu",
     "ds?s",
     run_with_a_real,
     {0}},
    {0},
};
