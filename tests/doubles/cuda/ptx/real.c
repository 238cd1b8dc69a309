/* Exactly rounded arithmetic on reals. It is done in double precision and rounded again, which
 * gives the same result as rounding once for all but fma (Figueroa, "When is double rounding
 * innocuous?"). */
#include "tests/doubles/cuda/ptx/thread.h"

#include <fenv.h>
#include <float.h>
#include <math.h>

typedef union {
    float value;
    uint32_t bits;
} single_bits;

typedef union {
    double value;
    uint64_t bits;
} double_bits;

void ptx_set_rounding(ptx_rounding rounding)
{
    static const int modes[] = {FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};
    fesetround(modes[rounding]);
}

static double unpack_half(uint16_t bits, bool flush)
{
    int exponent = bits >> 10 & 31, fraction = bits & 1023;
    double size = exponent == 31 ? (fraction ? NAN : INFINITY)
                  : exponent     ? ldexp(1024 + fraction, exponent - 25)
                                 : ldexp(flush ? 0 : fraction, -24);
    return bits >> 15 ? -size : size;
}

double ptx_unpack(uint64_t bits, ptx_type type, bool flush)
{
    if (type.bits == 64)
        return (double_bits){.bits = bits}.value;
    if (type.bits == 16 && type.kind == KIND_REAL)
        return unpack_half(bits, flush);
    float value = (single_bits){.bits = bits << (32 - type.bits)}.value;
    return flush && fabsf(value) < FLT_MIN ? copysignf(0, value) : value;
}

static uint64_t pack_16(double value, int fraction_bits, bool flush)
{
    int bias = (1 << (14 - fraction_bits)) - 1;
    uint64_t sign = signbit(value) ? 0x8000 : 0,
             infinity = 0x7fff >> fraction_bits << fraction_bits;
    if (!isfinite(value))
        return isnan(value) ? 0x7fff : sign | infinity;
    int exponent = value == 0 ? 1 - bias : MAX(ilogb(value), 1 - bias);
    /* The leading bit, or a carry out of the fraction, adds itself to the exponent. */
    uint64_t size = ((uint64_t)(exponent + bias - 1) << fraction_bits) +
                    (uint64_t)fabs(nearbyint(ldexp(value, fraction_bits - exponent)));
    if (size >= infinity) {
        bool rounds_away = fabs(nearbyint(copysign(0.75, value))) == 1;
        return sign | (rounds_away ? infinity : infinity - 1);
    }
    return flush && size >> fraction_bits == 0 ? sign : sign | size;
}

uint64_t ptx_pack(double value, ptx_type type, unsigned flags)
{
    if (flags & FLAG_SAT)
        value = value > 0 ? MIN(value, 1) : 0;
    if (flags & FLAG_RELU && value <= 0)
        value = 0;
    if (type.bits == 64)
        return (double_bits){value}.bits;
    if (type.bits == 16)
        return pack_16(value, type.kind == KIND_BRAIN ? 7 : 10, flags & FLAG_FTZ);
    float single = (float)value;
    if (flags & FLAG_FTZ && fabsf(single) < FLT_MIN)
        single = copysignf(0, single);
    return isnan(single) ? 0x7fffffff : (single_bits){single}.bits;
}

/* In the likes of add.f32.f16, the last source has the result's type. */
void ptx_run_real(ptx_thread *t, const ptx_op *op)
{
    ptx_type type = op->type, second = op->source_count > 2 ? op->source_type : type;
    bool flush = op->flags & FLAG_FTZ;
    uint64_t result = 0;
    if (op->rounding)
        ptx_set_rounding(op->rounding);
    for (unsigned shift = 0; shift < type.lanes * type.bits; shift += type.bits) {
        double value = op->form->real(ptx_unpack(t->r[op->s[0]] >> shift, op->source_type, flush),
                                      ptx_unpack(t->r[op->s[1]] >> shift, second, flush),
                                      ptx_unpack(t->r[op->s[2]] >> shift, type, flush));
        result |= ptx_pack(value, type, op->flags) << shift;
    }
    if (op->rounding)
        ptx_set_rounding(ROUND_NEAREST);
    t->r[op->d[0]] = result;
}

/* Negative zero is the lesser. */
static double least(double a, double b)
{
    return isnan(b) || a < b || (a == b && signbit(a)) ? a : b;
}

static double greatest(double a, double b)
{
    return isnan(b) || a > b || (a == b && !signbit(a)) ? a : b;
}

#define REAL(name, result)                           \
    static double name(double a, double b, double c) \
    {                                                \
        (void)b, (void)c;                            \
        return (result);                             \
    }

REAL(add, a + b)
REAL(subtract, a - b)
REAL(multiply, (a * b))
REAL(divide, a / b)
REAL(fused_single, fmaf((float)a, (float)b, (float)c))
REAL(reciprocal, 1 / a)
REAL(root, sqrt(a))
REAL(absolute, isnan(a) ? a : fabs(a))
REAL(negate, isnan(a) ? a : -a)
REAL(minimum, least(a, b))
REAL(maximum, greatest(a, b))
REAL(minimum_or_nan, isunordered(a, b) ? NAN : least(a, b))
REAL(maximum_or_nan, isunordered(a, b) ? NAN : greatest(a, b))

/* From sm_100 they may have a third source. */
static void run_extreme(ptx_thread *t, const ptx_op *op)
{
    ptx_op step = *op;
    step.d[0] = SLOT_SINK;
    if (op->source_count == 3) {
        ptx_run_real(t, &step);
        step.s[0] = SLOT_SINK;
        step.s[1] = op->s[2];
    }
    step.d[0] = op->d[0];
    ptx_run_real(t, &step);
}

/* The sign comes first. */
static void run_copysign(ptx_thread *t, const ptx_op *op)
{
    uint64_t sign = UINT64_C(1) << (op->type.bits - 1);
    t->r[op->d[0]] = (t->r[op->s[0]] & sign) | (t->r[op->s[1]] & ~sign);
}

#define HALVES "f16 f16x2 bf16 bf16x2"
#define REALS HALVES " f32 f32x2 f64"
#define ROUNDED "rn rz rm rp ftz"

const ptx_form ptx_real_forms[] = {
    {"add", REALS, ROUNDED " sat", "dss", ptx_run_real, {add}},
    {"sub", REALS, ROUNDED " sat", "dss", ptx_run_real, {subtract}},
    {"mul", REALS, ROUNDED " sat", "dss", ptx_run_real, {multiply}},
    {"fma", HALVES " f64", ROUNDED " sat relu", "dsss", ptx_run_real, {fma}},
    {"fma", "f32 f32x2 f16 bf16", ROUNDED " sat", "dsss", ptx_run_real, {fused_single}},
    {"mad", "f32", ROUNDED " sat", "dsss", ptx_run_real, {fused_single}},
    {"mad", "f64", ROUNDED, "dsss", ptx_run_real, {fma}},
    {"div", "f32 f64", ROUNDED, "dss", ptx_run_real, {divide}},
    {"rcp", "f32 f64", ROUNDED, "ds", ptx_run_real, {reciprocal}},
    {"sqrt", "f32 f64", ROUNDED, "ds", ptx_run_real, {root}},
    {"abs", REALS, "ftz", "ds", ptx_run_real, {absolute}},
    {"neg", REALS, "ftz", "ds", ptx_run_real, {negate}},
    {"min", REALS, "ftz", "dss?s", run_extreme, {minimum}},
    {"max", REALS, "ftz", "dss?s", run_extreme, {maximum}},
    {"min.NaN", REALS, "ftz", "dss?s", run_extreme, {minimum_or_nan}},
    {"max.NaN", REALS, "ftz", "dss?s", run_extreme, {maximum_or_nan}},
    {"copysign", "f32 f64", "", "dss", run_copysign, {0}},
    {0},
};
