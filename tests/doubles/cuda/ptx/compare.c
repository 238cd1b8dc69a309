/* Comparison and selection. */
#include "tests/doubles/cuda/ptx/thread.h"

#include <float.h>
#include <math.h>

#define RELATION(a, b) \
    ((a) < (b) ? IS_LESS : (a) == (b) ? IS_EQUAL : (a) > (b) ? IS_GREATER : IS_UNORDERED)

static bool holds(const ptx_thread *t, const ptx_op *op, unsigned lane)
{
    ptx_type type = op->source_type;
    uint64_t a = t->r[op->s[0]] >> lane * type.bits, b = t->r[op->s[1]] >> lane * type.bits;
    if (type.kind == KIND_BITS)
        return op->comparison & RELATION(ptx_unsigned(a, type.bits), ptx_unsigned(b, type.bits));
    if (type.kind == KIND_SIGNED)
        return op->comparison & RELATION(ptx_signed(a, type.bits), ptx_signed(b, type.bits));
    double x = ptx_unpack(a, type, op->flags & FLAG_FTZ),
           y = ptx_unpack(b, type, op->flags & FLAG_FTZ);
    return op->comparison & RELATION(x, y);
}

static bool combine(const ptx_thread *t, const ptx_op *op, bool value)
{
    bool other = t->r[op->s[2]] & 1;
    if (op->flags & FLAG_AND)
        return value && other;
    return op->flags & FLAG_OR ? value || other : value != other;
}

/* The second result is the opposite, or for a pair the upper lane's. */
static void run_setp(ptx_thread *t, const ptx_op *op)
{
    bool first = holds(t, op, 0);
    bool second = combine(t, op, op->type.lanes == 2 ? holds(t, op, 1) : !first);
    t->r[op->d[0]] = combine(t, op, first);
    t->r[op->d[1]] = second;
}

static void run_set(ptx_thread *t, const ptx_op *op)
{
    unsigned lanes = op->source_type.lanes, bits = op->type.bits * op->type.lanes / lanes;
    uint64_t truth =
        op->type.kind >= KIND_REAL ? ptx_pack(1, op->type, 0) : ptx_unsigned(UINT64_MAX, bits);
    uint64_t result = 0;
    for (unsigned lane = 0; lane < lanes; lane++)
        if (combine(t, op, holds(t, op, lane)))
            result |= truth << lane * bits;
    t->r[op->d[0]] = result;
}

static void run_selp(ptx_thread *t, const ptx_op *op)
{
    t->r[op->d[0]] = t->r[op->s[t->r[op->s[2]] & 1 ? 0 : 1]];
}

static void run_slct(ptx_thread *t, const ptx_op *op)
{
    uint64_t c = t->r[op->s[2]];
    bool first = op->source_type.kind == KIND_REAL
                     ? ptx_unpack(c, op->source_type, op->flags & FLAG_FTZ) >= 0
                     : (int32_t)c >= 0;
    t->r[op->d[0]] = t->r[op->s[first ? 0 : 1]];
}

/* Zero counts as normal. */
enum { NORMAL = 1, SUBNORMAL = 2, INFINITE = 4, NOT_A_NUMBER = 8 };

static void run_testp(ptx_thread *t, const ptx_op *op)
{
    double size = fabs(ptx_unpack(t->r[op->s[0]], op->type, false));
    bool tiny = size > 0 && size < (op->type.bits == 32 ? FLT_MIN : DBL_MIN);
    int class = isnan(size) ? NOT_A_NUMBER : isinf(size) ? INFINITE : tiny ? SUBNORMAL : NORMAL;
    t->r[op->d[0]] = (class & op->form->variant) != 0;
}

#define SCALARS "b16 b32 b64 u16 u32 u64 s16 s32 s64 f32 f64"
#define COMPARABLE SCALARS " f16 f16x2 bf16 bf16x2"
#define COMPARISONS "eq ne lt le gt ge lo ls hi hs equ neu ltu leu gtu geu num nan and or xor ftz"

const ptx_form ptx_compare_forms[] = {
    {"setp", COMPARABLE, COMPARISONS, "dss?s", run_setp, {0}},
    {"set", COMPARABLE, COMPARISONS, "dss?s", run_set, {0}},
    {"selp", SCALARS, "", "dsss", run_selp, {0}},
    {"slct", SCALARS, "ftz", "dsss", run_slct, {0}},
    {"testp.finite", "f32 f64", "", "ds", run_testp, {.variant = NORMAL | SUBNORMAL}},
    {"testp.infinite", "f32 f64", "", "ds", run_testp, {.variant = INFINITE}},
    {"testp.number", "f32 f64", "", "ds", run_testp, {.variant = ~NOT_A_NUMBER}},
    {"testp.notanumber", "f32 f64", "", "ds", run_testp, {.variant = NOT_A_NUMBER}},
    {"testp.normal", "f32 f64", "", "ds", run_testp, {.variant = NORMAL}},
    {"testp.subnormal", "f32 f64", "", "ds", run_testp, {.variant = SUBNORMAL}},
    {0},
};
