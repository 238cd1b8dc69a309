#include "tests/conformance/kernels/reductions.h"
#include "tests/conformance/single_source.h"

#include <float.h>
#include <glib.h>
#include <math.h>
#include <string.h>

#define ASSERT_SAME_BITS(got, expected) \
    ck_assert_str_eq(test_format("%a", (double)(got)), test_format("%a", (double)(expected)))

/* Finite values of every size, each with its negation somewhere else, leave the last three. */
static void fill_with_pairs(double *doubles, float *floats, size_t pairs)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(pairs);
    for (size_t i = 0; i < pairs; i++) {
        bool usual = i > pairs / 2;
        double fraction = g_rand_double_range(random, -1, 1);
        doubles[i] = ldexp(fraction, usual ? 0 : g_rand_int_range(random, -1074, 1025));
        floats[i] = ldexpf((float)fraction, usual ? 0 : g_rand_int_range(random, -149, 128));
        doubles[2 * pairs - 1 - i] = -doubles[i];
        floats[2 * pairs - 1 - i] = -floats[i];
    }
    /* The least of them breaks a tie. */
    memcpy(doubles + 2 * pairs, (double[]){1, 0x1p-53, DBL_TRUE_MIN}, 3 * sizeof *doubles);
    memcpy(floats + 2 * pairs, (float[]){-1, -0x1p-24F, -FLT_TRUE_MIN}, 3 * sizeof *floats);
}

START_TEST(an_exact_sum_is_the_same_everywhere)
{
    enum { PAIRS = 1500, COUNT = 2 * PAIRS + 3 };
    kiln_queue *queue = in_order_queue(test_device(_i));
    double *doubles = shared_zeros(queue, COUNT * sizeof *doubles);
    float *floats = shared_zeros(queue, COUNT * sizeof *floats), rounded = 0;
    fill_with_pairs(doubles, floats, PAIRS);
    kiln_exact_sum *sums = shared_zeros(queue, 2 * sizeof *sums);
    RUN_KERNEL(queue, add_exactly(doubles, floats, sums), KILN_RANGE(COUNT));
    ASSERT_SAME_BITS(kiln_exact_double(&sums[0]), 1 + 0x1p-52);
    ASSERT_SAME_BITS(kiln_exact_float(&sums[1]), -1 - 0x1p-23);

    ASSERT_OK(kiln_reduce(queue, &rounded, floats, COUNT, KILN_FLOAT,
                          KILN_DESC(kiln_reduce_desc, .exact = true)));
    ASSERT_OK(kiln_queue_wait(queue));
    ASSERT_SAME_BITS(rounded, -1 - 0x1p-23);
}
END_TEST

static double exact_pair(kiln_queue *queue, kiln_number_type type, double a, double b)
{
    float floats[] = {(float)a, (float)b};
    double doubles[] = {a, b};
    bool single = type == KILN_FLOAT;
    ASSERT_OK(kiln_reduce(queue, single ? (void *)&floats[0] : &doubles[0],
                          single ? (void *)&floats[1] : &doubles[1], 1, type,
                          KILN_DESC(kiln_reduce_desc, .exact = true, .accumulate = true)));
    ASSERT_OK(kiln_queue_wait(queue));
    return single ? floats[0] : doubles[0];
}

static void check_pair(kiln_queue *queue, double a, double b)
{
    double sum = a + b + 0.0;
    float single = (float)a + (float)b + 0.0F;
    ASSERT_SAME_BITS(exact_pair(queue, KILN_DOUBLE, a, b), isnan(sum) ? NAN : sum);
    ASSERT_SAME_BITS(exact_pair(queue, KILN_FLOAT, a, b), isnan(single) ? NAN : single);
}

/* The processor rounds one addition correctly too. */
START_TEST(an_exact_sum_of_two_is_the_processors)
{
    static const double edges[] = {
        0,           DBL_TRUE_MIN, DBL_MIN, FLT_TRUE_MIN, FLT_MIN, 0x1p-53, 0x1p-24,  1,
        1 + 0x1p-52, 1 + 0x1p-23,  0x1p103, FLT_MAX,      0x1p970, DBL_MAX, INFINITY, NAN};
    kiln_queue *queue = in_order_queue(selected(NULL, "cpu"));
    for (size_t i = 0; i < G_N_ELEMENTS(edges); i++)
        for (size_t j = 0; j < G_N_ELEMENTS(edges); j++) {
            check_pair(queue, edges[i], edges[j]);
            check_pair(queue, edges[i], -edges[j]);
        }
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < 1000; i++) {
        int exponent = i % 2 ? g_rand_int_range(random, -1074, 1025) : i % 280 - 150;
        double a = ldexp(g_rand_double_range(random, -1, 1), exponent);
        check_pair(queue, a, ldexp(g_rand_double_range(random, -1, 1), exponent - i % 59));
    }
}
END_TEST

START_TEST(opencl_c_can_sum_exactly)
{
    static const char code[] = "#include <kiln/exact.h>\n"
                               "kernel void k(global kiln_exact_sum *sum)\n"
                               "{ kiln_exact_add(sum, get_global_id(0) ? 0.5f : 0x1p40f); }\n";
    kiln_queue *queue = in_order_queue(selected(NULL, "cpu"));
    kiln_exact_sum *sum = shared_zeros(queue, sizeof *sum);
    kiln_kernel *kernel = new_kernel(NULL, KILN_LANGUAGE_OPENCL_C, code, "k");
    ASSERT_OK(kiln_launch(queue, kernel, &KILN_ARG(sum), 1, LAUNCH(KILN_RANGE(102))));
    ASSERT_OK(kiln_queue_wait(queue));
    ASSERT_SAME_BITS(kiln_exact_double(sum), 0x1p40 + 50.5);
}
END_TEST

TEST_SUITE(exact_sums)
{
    ADD_DEVICE_TEST(tests, an_exact_sum_is_the_same_everywhere);
    tcase_add_test(tests, an_exact_sum_of_two_is_the_processors);
    tcase_add_test(tests, opencl_c_can_sum_exactly);
}
