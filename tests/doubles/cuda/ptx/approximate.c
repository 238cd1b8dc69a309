/* The .approx instructions. Each result is wrong by up to the ISA's bound, in a way that depends
 * only on its value. Results that a float holds exactly stay exact, as on a card. */
#include "tests/doubles/cuda/ptx/thread.h"

#include <float.h>
#include <math.h>

static const ptx_type double_type = {KIND_REAL, 64, 1};
static bool exact_wanted;

__attribute__((constructor)) static void read_setting(void)
{
    exact_wanted = fake_setting_number("FAKE_GPU_EXACT", 0);
}

/* From -1 to 1. */
static double noise(double seed)
{
    uint64_t bits = ptx_pack(seed, double_type, 0);
    for (unsigned round = 0; round < 2; round++)
        bits = (bits ^ bits >> 31) * UINT64_C(0x9e3779b97f4a7c15);
    return (double)(int64_t)bits * 0x1p-63;
}

static double within(double exact, double bound)
{
    float rounded = (float)exact;
    if (exact_wanted || rounded == exact || !isnormal(rounded))
        return exact;
    float wrong = (float)(exact + bound * noise(exact));
    if (fabs(wrong - exact) > bound)
        wrong = nextafterf(wrong, rounded);
    return isnormal(wrong) ? wrong : exact;
}

static double within_ulps(double exact, double ulps)
{
    return within(exact, ulps * FLT_EPSILON * exp2(logb(exact)));
}

static double within_relative(double exact, double bound)
{
    return within(exact, fabs(exact) * bound);
}

/* The bound is 2^-20.5 up to two pi, and has grown to 2^-14.7 at a hundred pi. */
static double wave(double exact, double angle)
{
    double turns = MAX(fabs(angle) / (2 * G_PI), 1);
    double wrong = within(exact, turns * 6.7e-7);
    return CLAMP(wrong, -1, 1);
}

static double logarithm(double a)
{
    double exact = log2(a);
    return within(exact, MAX(fabs(exact), 1) * 0x1p-22);
}

static double quick_quotient(double a, double b)
{
    return isfinite(b) && fabs(b) > 0x1p126 ? a * copysign(0, b) : within_ulps(a / b, 2);
}

static double hyperbolic_tangent(double a)
{
    double wrong = within_relative(tanh(a), 0x1p-11);
    return CLAMP(wrong, -1, 1);
}

/* The double-precision seeds see and give only the upper word, and flush it. */
static double upper_word(double value)
{
    if (fabs(value) < DBL_MIN)
        return copysign(0, value);
    uint64_t bits = isnan(value) ? INT64_MAX : ptx_pack(value, double_type, 0);
    return ptx_unpack(bits >> 32 << 32, double_type, false);
}

#define APPROXIMATE(name, result)                    \
    static double name(double a, double b, double c) \
    {                                                \
        (void)b, (void)c;                            \
        return (result);                             \
    }

APPROXIMATE(reciprocal, within_ulps(1 / a, 1))
APPROXIMATE(reciprocal_seed, upper_word(1 / upper_word(a)))
APPROXIMATE(root, within_relative(sqrt(a), 0x1p-23))
APPROXIMATE(reciprocal_root, within_relative(1 / sqrt(a), 1.277e-7)) /* 2^-22.9 */
APPROXIMATE(reciprocal_root_double, 1 / sqrt(a))
APPROXIMATE(reciprocal_root_seed, upper_word(1 / sqrt(upper_word(a))))
APPROXIMATE(divide_quickly, quick_quotient(a, b))
APPROXIMATE(divide_fully, within_ulps(a / b, 2))
APPROXIMATE(sine, wave(sin(a), a))
APPROXIMATE(cosine, wave(cos(a), a))
APPROXIMATE(log_2, logarithm(a))
APPROXIMATE(exp_2, within_ulps(exp2(a), 2.5)) /* 2 from the rounded result */
APPROXIMATE(tangent, hyperbolic_tangent(a))

#define HALVES "f16 f16x2 bf16 bf16x2"

const ptx_form ptx_approximate_forms[] = {
    {"rcp.approx", "f32", "ftz", "ds", ptx_run_real, {reciprocal}},
    {"rcp.approx.ftz", "f64", "", "ds", ptx_run_real, {reciprocal_seed}},
    {"sqrt.approx", "f32", "ftz", "ds", ptx_run_real, {root}},
    {"rsqrt.approx", "f32", "ftz", "ds", ptx_run_real, {reciprocal_root}},
    {"rsqrt.approx", "f64", "", "ds", ptx_run_real, {reciprocal_root_double}},
    {"rsqrt.approx.ftz", "f64", "", "ds", ptx_run_real, {reciprocal_root_seed}},
    {"div.approx", "f32", "ftz", "dss", ptx_run_real, {divide_quickly}},
    {"div.full", "f32", "ftz", "dss", ptx_run_real, {divide_fully}},
    {"sin.approx", "f32", "ftz", "ds", ptx_run_real, {sine}},
    {"cos.approx", "f32", "ftz", "ds", ptx_run_real, {cosine}},
    {"lg2.approx", "f32", "ftz", "ds", ptx_run_real, {log_2}},
    {"ex2.approx", "f32 " HALVES, "ftz", "ds", ptx_run_real, {exp_2}},
    {"tanh.approx", "f32 " HALVES, "", "ds", ptx_run_real, {tangent}},
    {0},
};
