/* The oracle is the host's library in long double, which keeps to C's Annex G. */
#include "tests/conformance/kernels/complex_math.h"
#include "tests/conformance/single_source.h"

#include <float.h>
#include <glib.h>
#include <math.h>

#define AS_FUNCTION(name, ulps, expression) {#name, ulps},
static const struct {
    const char *name;
    double ulps;
} functions[] = {COMPLEX_FUNCTIONS(AS_FUNCTION, )};

#define IN_LONG_DOUBLE(name) name##l

static void true_results(long double complex z, long double complex w, long double complex *results)
{
    COMPLEX_FUNCTIONS(AS_COMPLEX_RESULT, IN_LONG_DOUBLE)
}

typedef struct {
    int digits, min_exponent, max_exponent;
} precision;

enum { SPECIALS = 18, PAIRS = SPECIALS * SPECIALS, INPUTS = PAIRS + 700 };

static double special_value(const precision *real, int index)
{
    double smallest = ldexp(1, real->min_exponent - real->digits);
    double largest = ldexp(1 - ldexp(1, -real->digits), real->max_exponent);
    double overflowing = real->max_exponent * M_LN2 + 0.25;
    const double sizes[] = {0, smallest, 0.5, 1, 2, overflowing, largest, INFINITY, NAN};
    return index % 2 ? -sizes[index / 2] : sizes[index / 2];
}

static double complex random_number(const precision *real, GRand *random, int kind)
{
    double x = g_rand_double_range(random, -2, 2), y = g_rand_double_range(random, -2, 2);
    int far = g_rand_int_range(random, real->min_exponent - real->digits, real->max_exponent - 1);
    int near = g_rand_int_range(random, -40, 8);
    const double complex kinds[] = {
        __builtin_complex(x, y),
        __builtin_complex(30 * x, 30 * y),
        __builtin_complex(cos(2 * x), sin(2 * x)),
        __builtin_complex(1 + ldexp(x, near), ldexp(y, near)),
        __builtin_complex(ldexp(x, near), y),
        __builtin_complex(ldexp(x, far), y),
        __builtin_complex(ldexp(x, far), ldexp(y, far)),
    };
    return kinds[kind % G_N_ELEMENTS(kinds)];
}

static double complex special_number(const precision *real, int index)
{
    return __builtin_complex(special_value(real, index / SPECIALS),
                             special_value(real, index % SPECIALS));
}

static bool is_infinite(long double complex z)
{
    return isinf(creall(z)) || isinf(cimagl(z));
}

static bool has_nan(long double complex z)
{
    return isnan(creall(z)) || isnan(cimagl(z));
}

static long double narrowed(const precision *real, long double x)
{
    return real->digits == FLT_MANT_DIG ? (float)x : (double)x;
}

static bool part_agrees(long double got, long double truth, long double allowed, bool sign_counts)
{
    if (isnan(got) || isnan(truth))
        return isnan(got) && isnan(truth);
    if (sign_counts && !signbit(got) != !signbit(truth))
        return false;
    return got == truth || (!sign_counts && isinf(got) && isinf(truth)) ||
           fabsl(got - truth) <= allowed;
}

static bool agrees(const precision *real, int function, long double complex z,
                   long double complex w, long double complex got, long double complex truth)
{
    long double x = narrowed(real, creall(truth)), y = narrowed(real, cimagl(truth));
    bool binary = function == COMPLEX_multiply || function == COMPLEX_divide;
    /* Annex G asks only that these be infinite, and leaves cpow open. */
    if (binary && (isinf(x) || isinf(y)))
        return is_infinite(got);
    if (binary && has_nan(truth)) /* An overflow on the way may count as an infinite operand. */
        return has_nan(got) || is_infinite(got);
    if (function == COMPLEX_cpow && !(cabsl(w * clogl(z)) < 8))
        return true;
    long double larger = fmaxl(isinf(x) ? 0 : fabsl(x), isinf(y) ? 0 : fabsl(y));
    int exponent = larger > 0 ? MAX(ilogbl(larger) + 1, real->min_exponent) : real->min_exponent;
    long double allowed = ldexpl(functions[function].ulps, exponent - real->digits);
    /* It leaves a sign open where it would come from a NaN, or from an infinite angle. */
    bool sign_counts = !binary && function != COMPLEX_cpow && !has_nan(z) && !has_nan(truth) &&
                       !(isinf(creall(z)) && isinf(cimagl(z)) && function >= COMPLEX_cexp &&
                         function <= COMPLEX_ctanh);
    return part_agrees(creall(got), x, allowed, sign_counts) &&
           part_agrees(cimagl(got), y, allowed, sign_counts);
}

static long double complex element(const precision *real, const void *array, int index)
{
    if (real->digits == FLT_MANT_DIG)
        return ((const float complex *)array)[index];
    return ((const double complex *)array)[index];
}

static void check_complex(int device, const precision *real)
{
    kiln_queue *queue = in_order_queue(test_device(device));
    void *inputs = shared_zeros(queue, sizeof(double complex[INPUTS][2]));
    void *results = shared_zeros(queue, sizeof(double complex[INPUTS][COMPLEX_COUNT]));
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < 2 * INPUTS; i++) {
        int item = i / 2, special = i % 2 ? g_rand_int_range(random, 0, PAIRS) : item;
        double complex z = item < PAIRS ? special_number(real, special)
                                        : random_number(real, random, i % 2 ? item / 14 : item);
        if (real->digits == FLT_MANT_DIG)
            ((float complex *)inputs)[i] = (float complex)z;
        else
            ((double complex *)inputs)[i] = z;
    }
    if (real->digits == FLT_MANT_DIG)
        RUN_KERNEL(queue, evaluate_float_complex(inputs, results), KILN_RANGE(INPUTS));
    else
        RUN_KERNEL(queue, evaluate_double_complex(inputs, results), KILN_RANGE(INPUTS));

    g_autoptr(GString) faults = g_string_new("");
    bool reported[COMPLEX_COUNT] = {0};
    for (int i = 0; i < INPUTS; i++) {
        long double complex z = element(real, inputs, 2 * i), w = element(real, inputs, 2 * i + 1);
        long double complex truths[COMPLEX_COUNT];
        true_results(z, w, truths);
        for (int f = 0; f < COMPLEX_COUNT; f++) {
            long double complex got = element(real, results, i * COMPLEX_COUNT + f);
            if (reported[f] || agrees(real, f, z, w, got, truths[f]))
                continue;
            reported[f] = true;
            g_string_append_printf(faults, "\n%s(%Lg%+Lgi, %Lg%+Lgi) = %.17Lg%+.17Lgi",
                                   functions[f].name, creall(z), cimagl(z), creall(w), cimagl(w),
                                   creall(got), cimagl(got));
            g_string_append_printf(faults, ", not %.17Lg%+.17Lgi", creall(truths[f]),
                                   cimagl(truths[f]));
        }
    }
    ck_assert_msg(!faults->len, "%.3500s", faults->str);
}

START_TEST(float_complex_keeps_to_annex_g)
{
    check_complex(_i, &(precision){FLT_MANT_DIG, FLT_MIN_EXP, FLT_MAX_EXP});
}
END_TEST

START_TEST(double_complex_keeps_to_annex_g)
{
    check_complex(_i, &(precision){DBL_MANT_DIG, DBL_MIN_EXP, DBL_MAX_EXP});
}
END_TEST

TEST_SUITE(single_source_complex)
{
    ADD_DEVICE_TEST(tests, float_complex_keeps_to_annex_g);
    ADD_DEVICE_TEST(tests, double_complex_keeps_to_annex_g);
}
