/* The GPU math library is target-neutral, so the same bitcode runs here. The host's long double
 * functions give the expected values, and OpenCL's table gives the limits. */
#include "jit/ir/math.h"
#include "tests/support/support.h"

#include <float.h>
#include <glib.h>
#include <math.h>
#include <string.h>

enum { SAMPLES = 10000 };

/* ---- The hardware's instructions: they flush subnormals, and round badly. */

static float flush(float x)
{
    return fpclassify(x) == FP_SUBNORMAL ? copysignf(0, x) : x;
}

static float roughly(double exact)
{
    float x = flush((float)exact);
    uint32_t bits;
    memcpy(&bits, &x, sizeof bits);
    return isnormal(x) && x != exact ? nextafterf(x, bits & 2 ? 0 : 2 * x) : x;
}

#define HARDWARE(name, value)                                       \
    float hardware_##name(float x) __asm__("kiln.hardware." #name); \
    float hardware_##name(float x)                                  \
    {                                                               \
        double input = flush(x);                                    \
        return roughly(value);                                      \
    }
HARDWARE(exp2, exp2(input))
HARDWARE(log2, log2(input))
HARDWARE(rsqrt, 1 / sqrt(input))
HARDWARE(sin, sin(input))
HARDWARE(cos, cos(input))

/* ---- The library */

static long double rsqrtl(long double x)
{
    return 1 / sqrtl(x);
}

#define TAKE_1(x, y) x
#define TAKE_2(x, y) x, y
#define DEFINE(name, count)                                                                 \
    float gpu_##name##f(TAKE_##count(float, float)) __asm__("kiln.math." #name "f");        \
    double gpu_##name(TAKE_##count(double, double)) __asm__("kiln.math." #name);            \
    static double got_##name(bool single, double x, double y)                               \
    {                                                                                       \
        (void)y;                                                                            \
        return single ? gpu_##name##f(TAKE_##count(x, y)) : gpu_##name(TAKE_##count(x, y)); \
    }                                                                                       \
    static long double exact_##name(double x, double y)                                     \
    {                                                                                       \
        (void)y;                                                                            \
        return name##l(TAKE_##count(x, y));                                                 \
    }
KILN_MATH_FUNCTIONS(DEFINE)

#define ROW(name, count) {#name, got_##name, exact_##name},
static const struct {
    const char *name;
    double (*got)(bool single, double x, double y);
    long double (*exact)(double x, double y);
} functions[] = {KILN_MATH_FUNCTIONS(ROW)};

static double allowed_ulps(const char *name)
{
    static const struct {
        const char *names;
        double ulps;
    } limits[] = {
        {" fmod remainder ", 0},
        {" cbrt log1p rsqrt ", 2},
        {" exp exp2 exp10 expm1 log log2 log10 ", 3},
        {" acos acosh asin asinh cos cosh hypot sin sinh ", 4},
        {" atan atanh tan tanh ", 5},
        {" atan2 ", 6},
        {" erf erfc lgamma pow tgamma ", 16},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(limits); i++)
        if (strstr(limits[i].names, test_format(" %s ", name)))
            return limits[i].ulps;
    ck_abort_msg("no limit for %s", name);
}

static double sample(GRand *random, bool single)
{
    static const double special[] = {0, 1, 2, 3, 0.5, 171, INFINITY, NAN};
    int least = single ? FLT_MIN_EXP : DBL_MIN_EXP;
    double unit = g_rand_double_range(random, -1, 1);
    switch (g_rand_int_range(random, 0, 8)) {
    case 0:
        return copysign(special[g_rand_int_range(random, 0, G_N_ELEMENTS(special))], unit);
    case 1:
        return ldexp(unit, g_rand_int_range(random, least, 4 - least));
    case 2:
        return ldexp(unit, least - g_rand_int_range(random, -4, 24));
    case 3:
        return ldexp(unit, g_rand_int_range(random, -30, 66));
    case 4:
        return rint(ldexp(unit, g_rand_int_range(random, 1, 32))) * M_PI_2;
    case 5:
        return unit * least * 1.2;
    case 6:
        return 1 + ldexp(unit, -g_rand_int_range(random, 0, 50));
    default:
        return unit * 12;
    }
}

/* scale is the value whose last place counts. */
static double ulps(bool single, double got, long double exact, long double scale)
{
    double rounded = single ? (float)exact : (double)exact;
    if (isnan(got) || isnan(rounded))
        return isnan(got) && isnan(rounded) ? 0 : INFINITY;
    if (got == rounded)
        return !signbit(got) == !signbit(rounded) ? 0 : INFINITY;
    int exponent = MAX(scale ? ilogbl(scale) + 1 : INT_MIN, single ? FLT_MIN_EXP : DBL_MIN_EXP);
    return (double)ldexpl(fabsl(got - exact), (single ? FLT_MANT_DIG : DBL_MANT_DIG) - exponent);
}

START_TEST(math_keeps_to_the_limits_of_opencl)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(_i);
    const char *name = functions[_i].name;
    double limit = allowed_ulps(name);
    for (int i = 0; i < 2 * SAMPLES; i++) {
        bool single = i % 2;
        double x = single ? (float)sample(random, true) : sample(random, false);
        double y = single ? (float)sample(random, true) : sample(random, false);
        double got = functions[_i].got(single, x, y);
        long double exact = functions[_i].exact(x, y);
        /* OpenCL sets no limit for lgamma, whose terms cancel near its negative zeros. */
        bool cancels = !strcmp(name, "lgamma") && x < 0;
        double error = ulps(single, got, exact, cancels ? fmaxl(fabsl(exact), 8) : exact);
        if (!(error <= limit))
            ck_abort_msg("%s%s(%a, %a) is %a, not %La: %g ULP", name, single ? "f" : "", x, y, got,
                         exact, error);
    }
}
END_TEST

START_TEST(tgamma_gives_exact_factorials)
{
    double factorial = 1;
    for (int n = 1; n <= 18; factorial *= n++)
        ck_assert_double_eq(gpu_tgamma(n), factorial);
}
END_TEST

TEST_SUITE(math)
{
    tcase_add_loop_test(tests, math_keeps_to_the_limits_of_opencl, 0, G_N_ELEMENTS(functions));
    tcase_add_test(tests, tgamma_gives_exact_factorials);
}
