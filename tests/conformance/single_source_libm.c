/* The oracle for the approximate functions is MPFR, with 11 bits to spare. For the exact ones it is
 * the host's libm, in the kernel's own precision. */
#include "tests/conformance/kernels/libm.h"
#include "tests/conformance/single_source.h"

#include <float.h>
#include <glib.h>
#include <mpfr.h>

typedef struct {
    const char *name;
    void (*kernel)(const libm_input *, double *);
    void (*exact_results)(const libm_input *, long double *);
    int digits, min_exponent, max_exponent;
} precision;

#define AS_FUNCTION(name, ulps, expression) {#name, ulps},
static const struct {
    const char *name;
    double ulps;
} functions[] = {APPROXIMATE_FUNCTIONS(AS_FUNCTION, ) EXACT_FUNCTIONS(AS_FUNCTION, )};

static long double of_two(int (*function)(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t), double x,
                          double y)
{
    MPFR_DECL_INIT(first, LDBL_MANT_DIG);
    MPFR_DECL_INIT(second, LDBL_MANT_DIG);
    mpfr_set_d(first, x, MPFR_RNDN);
    mpfr_set_d(second, y, MPFR_RNDN);
    function(first, first, second, MPFR_RNDN);
    return mpfr_get_ld(first, MPFR_RNDN);
}

static long double of_one(int (*function)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t), double x)
{
    MPFR_DECL_INIT(value, LDBL_MANT_DIG);
    mpfr_set_d(value, x, MPFR_RNDN);
    function(value, value, MPFR_RNDN);
    return mpfr_get_ld(value, MPFR_RNDN);
}

static int log_of_gamma(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding)
{
    return mpfr_lgamma(result, &(int){0}, x, rounding);
}

/* clang-format off */
#define OF_ONE(name) static long double true_##name(double x) { return of_one(mpfr_##name, x); }
#define OF_TWO(name) \
    static long double true_##name(double x, double y) { return of_two(mpfr_##name, x, y); }
OF_ONE(acos) OF_ONE(acosh) OF_ONE(asin) OF_ONE(asinh) OF_ONE(atan) OF_ONE(atanh) OF_ONE(cbrt)
OF_ONE(cos) OF_ONE(cosh) OF_ONE(erf) OF_ONE(erfc) OF_ONE(exp) OF_ONE(exp2) OF_ONE(expm1)
OF_ONE(log) OF_ONE(log10) OF_ONE(log1p) OF_ONE(log2) OF_ONE(sin) OF_ONE(sinh) OF_ONE(sqrt)
OF_ONE(tan) OF_ONE(tanh) OF_TWO(atan2) OF_TWO(hypot) OF_TWO(pow)
static long double true_lgamma(double x) { return of_one(log_of_gamma, x); }
static long double true_tgamma(double x) { return of_one(mpfr_gamma, x); }
/* clang-format on */

#define IN_MPFR(name) true_##name

static void approximate_results(const libm_input *input, long double *results)
{
    double x = input->x, y = input->y;
    int n = input->n;
    APPROXIMATE_FUNCTIONS(AS_RESULT, IN_MPFR)
}

static void exact_floats(const libm_input *input, long double *results)
{
    float x = (float)input->x, y = (float)input->y, z = (float)input->z, w;
    int n = input->n, e;
    EXACT_FUNCTIONS(AS_RESULT, IN_FLOAT)
}

static void exact_doubles(const libm_input *input, long double *results)
{
    double x = input->x, y = input->y, z = input->z, w;
    int n = input->n, e;
    EXACT_FUNCTIONS(AS_RESULT, IN_DOUBLE)
}

static double narrowed(const precision *real, double value)
{
    return real->digits == FLT_MANT_DIG ? (float)value : value;
}

/* Near zero, where most functions are used, and over the whole range of exponents. */
static double random_value(const precision *real, GRand *random, int kind)
{
    static const double scales[] = {1, 4, 40, 800};
    double value = g_rand_double_range(random, -1, 1);
    if (kind < (int)G_N_ELEMENTS(scales))
        return narrowed(real, value * scales[kind]);
    int lowest = real->min_exponent - real->digits;
    return narrowed(real, ldexp(value, g_rand_int_range(random, lowest, real->max_exponent)));
}

enum { MAGNITUDES = 14, SPECIALS = 2 * MAGNITUDES, PAIRS = SPECIALS * SPECIALS };
enum { INPUTS = PAIRS + 2001 };

static double special_value(const precision *real, int index)
{
    double smallest = ldexp(1, real->min_exponent - real->digits);
    double smallest_normal = ldexp(1, real->min_exponent - 1);
    double below_one = 1 - ldexp(1, -real->digits);
    double largest = ldexp(below_one, real->max_exponent);
    double largest_odd = ldexp(below_one, real->digits);
    const double magnitudes[MAGNITUDES] = {
        0, smallest, smallest_normal, below_one / 2, 0.5,     1,        2,
        3, 2.5,      M_PI_2,          largest_odd,   largest, INFINITY, NAN,
    };
    return narrowed(real, index % 2 ? -magnitudes[index / 2] : magnitudes[index / 2]);
}

static void fill_inputs(const precision *real, libm_input *inputs)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < INPUTS; i++) {
        libm_input *input = &inputs[i];
        bool special = i < PAIRS;
        input->x = special ? special_value(real, i / SPECIALS) : random_value(real, random, i % 5);
        input->y =
            special ? special_value(real, i % SPECIALS) : random_value(real, random, i / 5 % 5);
        /* Cancellation shows whether fma rounds once. */
        input->z = i % 3 ? narrowed(real, -input->x * input->y) : random_value(real, random, 0);
        input->narrow.x = (float)input->x;
        input->narrow.y = (float)input->y;
        input->narrow.z = (float)input->z;
        int reach = i % 2 ? 20 : 3 * real->max_exponent;
        input->n = g_rand_int_range(random, -reach, reach);
    }
}

static double error_in_ulps(const precision *real, double result, long double truth, bool is_exact)
{
    if (isnan(result) || isnan(truth))
        return isnan(result) && isnan(truth) ? 0 : INFINITY;
    if (is_exact && (truth == 0 || isinf(truth)))
        return result == truth && !signbit(result) == !signbit(truth) ? 0 : INFINITY;

    /* Infinity counts as the number after the largest. */
    long double overflow = ldexpl(1, real->max_exponent);
    long double wanted = fmaxl(-overflow, fminl(truth, overflow));
    long double given = fmaxl(-overflow, fminl(result, overflow));
    int exponent = CLAMP(ilogbl(wanted) + 1, real->min_exponent, real->max_exponent);
    return (double)ldexpl(fabsl(given - wanted), real->digits - exponent);
}

static void check_libm(int device, const precision *real)
{
    kiln_queue *queue = in_order_queue(test_device(device));
    libm_input *inputs = shared_zeros(queue, INPUTS * sizeof *inputs);
    double (*results)[LIBM_COUNT] = shared_zeros(queue, INPUTS * sizeof *results);
    fill_inputs(real, inputs);
    RUN_KERNEL(queue, real->kernel(inputs, *results), KILN_RANGE(INPUTS));

    g_autoptr(GString) faults = g_string_new("");
    bool reported[LIBM_COUNT] = {0};
    for (int i = 0; i < INPUTS; i++) {
        long double truths[LIBM_COUNT];
        approximate_results(&inputs[i], truths);
        real->exact_results(&inputs[i], truths);
        for (int f = 0; f < LIBM_COUNT; f++) {
            /* Otherwise a zero or infinity is just the oracle running out of range. */
            bool is_exact = i < PAIRS || functions[f].ulps == 0;
            double error = error_in_ulps(real, results[i][f], truths[f], is_exact);
            /* The terms of lgamma cancel near its negative zeros. */
            if (f == LIBM_lgamma && inputs[i].x < 0 && fabsl(truths[f]) < 8)
                error = (double)ldexpl(fabsl(results[i][f] - truths[f]), real->digits - 4);
            if (error <= functions[f].ulps || reported[f])
                continue;
            reported[f] = true;
            g_string_append_printf(faults, "\n%s(%a, %a, n=%d) = %a, not %a: %.3g ULPs",
                                   functions[f].name, inputs[i].x, inputs[i].y, inputs[i].n,
                                   results[i][f], (double)truths[f], error);
        }
    }
    ck_assert_msg(!faults->len, "in %s:%.3500s", real->name, faults->str);
}

START_TEST(float_libm_keeps_to_its_limits)
{
    check_libm(_i, &(precision){"float", evaluate_float, exact_floats, FLT_MANT_DIG, FLT_MIN_EXP,
                                FLT_MAX_EXP});
}
END_TEST

START_TEST(double_libm_keeps_to_its_limits)
{
    check_libm(_i, &(precision){"double", evaluate_double, exact_doubles, DBL_MANT_DIG, DBL_MIN_EXP,
                                DBL_MAX_EXP});
}
END_TEST

TEST_SUITE(single_source_libm)
{
    ADD_DEVICE_TEST(tests, float_libm_keeps_to_its_limits);
    ADD_DEVICE_TEST(tests, double_libm_keeps_to_its_limits);
}
