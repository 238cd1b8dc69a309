/* CUDA's intrinsics, against the host's arithmetic in each rounding mode and its long double. */
#include "tests/dialect/cuda_fixture.h"

#include <fenv.h>
#include <float.h>
#include <math.h>

/* Exponents of every size, and operands of like size, which cancel. */
static double random_real(GRand *random, int largest_exponent, double least, double most)
{
    const double special[] = {0, 1, 2.5, 0x1p31, 0x1p32, 0x1p63, least, most, INFINITY, NAN};
    int kind = g_rand_int_range(random, 0, 4), reach = kind == 1 ? largest_exponent : 4 * kind;
    double size = kind == 0
                      ? special[g_rand_int_range(random, 0, G_N_ELEMENTS(special))]
                      : ldexp(g_rand_double(random), g_rand_int_range(random, -reach - 20, reach));
    return g_rand_boolean(random) ? size : -size;
}

static number_case random_case(GRand *random)
{
    number_case c;
    for (int i = 0; i < 3; i++) {
        c.f[i] = (float)random_real(random, FLT_MAX_EXP, FLT_TRUE_MIN, FLT_MAX);
        c.d[i % 2] = random_real(random, DBL_MAX_EXP, DBL_TRUE_MIN, DBL_MAX);
        c.u[i] = (uint32_t)((uint64_t)g_rand_int(random) >> g_rand_int_range(random, 0, 5) * 8);
        c.l[i % 2] = (uint64_t)g_rand_int(random) << 32 | g_rand_int(random);
    }
    return c;
}

static long double saturate(long double x, long double least, long double most)
{
    return isnan(x) ? 0 : fminl(fmaxl(x, least), most);
}

/* Volatile, so that each operation happens while the mode is set. */
static void round_on_host(int mode, const volatile number_case *c, volatile rounded_result *r)
{
    fesetround(mode);
    r->add = c->f[0] + c->f[1];
    r->multiply = c->f[0] * c->f[1];
    r->divide = c->f[0] / c->f[1];
    r->root = sqrtf(c->f[0]);
    r->fused = fmaf(c->f[0], c->f[1], c->f[2]);
    r->narrowed = (float)c->d[0];
    r->from_int = (float)(int32_t)c->u[0];
    r->from_long = (float)(long double)c->l[0];
    r->add_double = c->d[0] + c->d[1];
    r->multiply_double = c->d[0] * c->d[1];
    r->divide_double = c->d[0] / c->d[1];
    r->root_double = sqrt(c->d[0]);
    r->to_long = (int64_t)saturate(nearbyintl(c->d[0]), INT64_MIN, INT64_MAX);
    r->to_int = (int32_t)saturate(nearbyintl(c->f[0]), INT32_MIN, INT32_MAX);
    r->to_unsigned = (uint32_t)saturate(nearbyintl(c->f[0]), 0, UINT32_MAX);
    fesetround(FE_TONEAREST);
}

#define SAME_REAL(field)                                                                     \
    ck_assert_msg(is_close(got->field, r.field, 0),                                          \
                  #field " in mode %d is %a, not %a, for %a %a %a, %a %a", mode, got->field, \
                  r.field, c->f[0], c->f[1], c->f[2], c->d[0], c->d[1])

static void check_rounding(const number_case *c, int mode, const rounded_result *got)
{
    static const int modes[] = {FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};
    rounded_result r;
    round_on_host(modes[mode], c, &r);
    SAME_REAL(add), SAME_REAL(multiply), SAME_REAL(divide), SAME_REAL(root), SAME_REAL(fused);
    SAME_REAL(narrowed), SAME_REAL(from_int), SAME_REAL(from_long), SAME_REAL(add_double);
    SAME_REAL(multiply_double), SAME_REAL(divide_double), SAME_REAL(root_double);
    ck_assert(got->to_long == r.to_long && got->to_int == r.to_int &&
              got->to_unsigned == r.to_unsigned);
}

static void check_integers(const number_case *c, const number_result *got)
{
    uint32_t a = c->u[0], b = c->u[1], reversed = 0, permuted = 0, dot = 1, third = ~0U, seen = 0;
    int64_t x = (int32_t)a, y = (int32_t)b;
    uint64_t both = (uint64_t)b << 32 | a, bits;
    for (uint32_t i = 0; i < 32; i++) {
        reversed |= (a >> i & 1) << (31 - i);
        third = i >= b % 32 && (a >> i & 1) && ++seen == 3 ? i : third;
    }
    for (int i = 0; i < 4; i++) {
        permuted |= (uint32_t)(both >> 8 * (c->u[2] >> 4 * i & 7) & 0xff) << 8 * i;
        dot += (int8_t)(a >> 8 * i) * (int8_t)(b >> 8 * i);
    }
    memcpy(&bits, c->d, sizeof bits);
    ck_assert_uint_eq(got->popc, __builtin_popcountll(c->l[0]));
    ck_assert_uint_eq(got->clz, a ? __builtin_clz(a) : 32);
    ck_assert_uint_eq(got->ffs, __builtin_ffs((int)a));
    ck_assert_uint_eq(got->brev, reversed);
    ck_assert_uint_eq(got->permuted, permuted);
    ck_assert_uint_eq(got->mul24,
                      (uint32_t)((int64_t)((int32_t)(a << 8) / 256) * ((int32_t)(b << 8) / 256)));
    ck_assert_uint_eq(got->mulhi, (uint32_t)(x * y >> 32));
    ck_assert_uint_eq(got->umulhi, (uint64_t)a * b >> 32);
    ck_assert_uint_eq(got->sad, (uint32_t)(ABS(x - y) + 7));
    ck_assert_uint_eq(got->rhadd, (uint32_t)((x + y + 1) >> 1));
    ck_assert_uint_eq(got->shifted, both << c->u[2] % 32 >> 32);
    ck_assert_uint_eq(got->dot, dot);
    ck_assert_uint_eq(got->third, third);
    ck_assert_uint_eq(got->high_word, bits >> 32);
    ck_assert_uint_eq(got->umul64hi, (uint64_t)((unsigned __int128)c->l[0] * c->l[1] >> 64));
}

START_TEST(exact_intrinsics_match_the_host_in_every_rounding_mode)
{
    static number_case in[NUMBER_CASES];
    static number_result out[NUMBER_CASES];
    g_autoptr(GRand) random = g_rand_new_with_seed(5);
    for (int i = 0; i < NUMBER_CASES; i++)
        in[i] = random_case(random);
    kiln_device *device = test_device(_i);
    run_kernel(cuda_kernel("numbers.cu", "exact"), out, sizeof out,
               &(run_options){.device = device, .global = KILN_RANGE(NUMBER_CASES), INPUT(in)});
    for (int i = 0; i < NUMBER_CASES; i++) {
        check_integers(&in[i], &out[i]);
        for (int mode = 0; mode < ROUNDINGS; mode++)
            check_rounding(&in[i], mode, &out[i].rounded[mode]);
    }
}
END_TEST

/* By bisection, for a function that only rises or only falls. */
static long double inverse(long double (*function)(long double), long double y)
{
    long double low = -30, high = 30;
    bool rises = function(1) > function(0);
    for (int i = 0; i < 250; i++) {
        long double middle = (low + high) / 2;
        *((function(middle) < y) == rises ? &low : &high) = middle;
    }
    return low;
}

static long double normal_cdf(long double x)
{
    return erfcl(-x / sqrtl(2)) / 2;
}

START_TEST(further_functions_are_accurate)
{
    enum { COUNT = 128 };
    float in[COUNT][2];
    static double out[COUNT][2][REAL_FUNCTIONS];
    g_autoptr(GRand) random = g_rand_new_with_seed(6);
    for (int i = 0; i < COUNT; i++) {
        in[i][0] = (float)g_rand_double_range(random, -9, 12);
        in[i][1] = (float)pow(g_rand_double(random), i % 3 == 0 ? 15 : i % 3 == 1 ? 1 : 0.01);
    }
    run_kernel(cuda_kernel("numbers.cu", "inexact"), out, sizeof out,
               &(run_options){.global = KILN_RANGE(COUNT), .local = KILN_RANGE(COUNT), INPUT(in)});
    for (int i = 0; i < COUNT; i++) {
        long double x = in[i][0], p = in[i][1];
        const long double expected[REAL_FUNCTIONS] = {sinl(M_PIl * remainderl(x, 2)),
                                                      cosl(M_PIl * remainderl(x, 2)),
                                                      normal_cdf(x),
                                                      expl(x * x) * erfcl(x),
                                                      inverse(erfl, p),
                                                      inverse(erfcl, p),
                                                      inverse(normal_cdf, p),
                                                      1 / sqrtl(p),
                                                      1 / cbrtl(x),
                                                      1 / sqrtl(x * x + 2 * p * p),
                                                      expl(x),
                                                      atanl(x),
                                                      fminl(x, p),
                                                      expl(-p) + x / 4 * fminl(fmaxl(x, 0), 1)};
        for (int type = 0; type < 2; type++)
            for (int f = 0; f < REAL_FUNCTIONS; f++)
                ck_assert_msg(
                    is_close(out[i][type][f], (double)expected[f],
                             8 * (type && f < REAL_FUNCTIONS - 1 ? DBL_EPSILON : FLT_EPSILON)),
                    "function %d of type %d gives %.17g, not %.17Lg, for %La and %La", f, type,
                    out[i][type][f], expected[f], x, p);
    }
}
END_TEST

TEST_SUITE(cuda_numbers)
{
    ADD_DEVICE_TEST(tests, exact_intrinsics_match_the_host_in_every_rounding_mode);
    tcase_add_test(tests, further_functions_are_accurate);
}
