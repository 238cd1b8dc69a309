#include "tests/conformance/kernels/language.h"
#include "tests/conformance/single_source.h"

#include <glib.h>

enum { ITEMS = 515, MAX_CASES = 32 };

static wide clamped(wide x, wide low, wide high)
{
    return x < low ? low : MIN(x, high);
}

static uint64_t rotated(uint64_t x, int bits, int count)
{
    uint64_t result = 0;
    for (int bit = 0; bit < bits; bit++)
        result |= (x >> bit & 1) << (bit + count + bits) % bits;
    return result;
}

static uint64_t reversed(uint64_t x, int bits, int unit)
{
    uint64_t result = 0;
    for (int bit = 0; bit < bits; bit += unit)
        result = result << unit | (x >> bit & ((1U << unit) - 1));
    return result;
}

/* Of every length in bits, and often at a type's limit. */
static int64_t random_integer(GRand *random)
{
    uint64_t bits = (uint64_t)g_rand_int(random) << 32 | g_rand_int(random);
    if (g_rand_int_range(random, 0, 8) == 0)
        bits = g_rand_boolean(random) ? INT64_MAX : (uint64_t)INT64_MIN;
    int shift = g_rand_int_range(random, -32, 64);
    return (int64_t)bits >> MAX(shift, 0);
}

typedef struct {
    int64_t *inputs, *results;
} evaluation;

static evaluation evaluate(int device, void (*kernel)(const int64_t *, int64_t *))
{
    kiln_queue *queue = in_order_queue(test_device(device));
    evaluation run = {shared_zeros(queue, sizeof(int64_t[ITEMS][2])),
                      shared_zeros(queue, sizeof(int64_t[MAX_CASES][ITEMS]))};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < 2 * ITEMS; i++)
        run.inputs[i] = random_integer(random);
    RUN_KERNEL(queue, kernel(run.inputs, run.results), KILN_RANGE(ITEMS));
    return run;
}

static void expect(const char *text, const int64_t *inputs, int64_t got, int64_t expected)
{
    if (got != expected)
        ck_abort_msg("with x = %#lx and y = %#lx, %s is %#lx, not %#lx", inputs[0], inputs[1], text,
                     got, expected);
}

#define CHECK_CASE(expression, definition) \
    expect(#expression, run.inputs + 2 * i, run.results[row++ * ITEMS + i], (int64_t)(definition));
#define CHECK_SAME(expression) \
    expect(#expression, run.inputs + 2 * i, run.results[row++ * ITEMS + i], (int64_t)(expression));

START_TEST(integer_built_ins_match_their_definitions)
{
    evaluation run = evaluate(_i, evaluate_integers);
    for (int i = 0; i < ITEMS; i++) {
        int row = 0;
        DECLARE_OPERANDS(run.inputs + 2 * i);
        INTEGER_CASES(CHECK_SAME, CHECK_CASE)
    }
}
END_TEST

START_TEST(structs_unions_halves_and_vectors_behave_as_on_the_host)
{
    evaluation run = evaluate(_i, evaluate_types);
    for (int i = 0; i < ITEMS; i++) {
        int row = 0;
        DECLARE_OPERANDS(run.inputs + 2 * i);
        TYPE_CASES(CHECK_SAME, CHECK_CASE)
    }
}
END_TEST

START_TEST(text_and_sorting_functions_behave_as_on_the_host)
{
    evaluation run = evaluate(_i, evaluate_text);
    for (int i = 0; i < ITEMS; i++) {
        int row = 0;
        DECLARE_OPERANDS(run.inputs + 2 * i);
        DECLARE_TEXT(i);
        TEXT_CASES(CHECK_SAME, CHECK_CASE)
    }
}
END_TEST

/* Here the test's own compiler builds <kiln/numbers.h>. */
START_TEST(generic_functions_work_on_the_host)
{
    int calls = 0;
    ck_assert_int_eq(kiln_clamp(++calls, 5, 9), 5);
    ck_assert_int_eq(calls, 1);
    ck_assert(kiln_min(2.5F, NAN) == 2.5F && kiln_max(1, 1.5) == 1.5);
    ck_assert_int_eq(kiln_add_sat((int8_t)100, 100), 127);
    ck_assert_int_eq(kiln_sub_sat((short)-30000, 30000), -32768);
    ck_assert_uint_eq(kiln_mul_hi(UINT64_MAX, UINT64_MAX), UINT64_MAX - 1);
    ck_assert_uint_eq(kiln_reverse_bits(0x12345678U), reversed(0x12345678, 32, 1));
    ck_assert_uint_eq(kiln_rotate((uint8_t)0x81, -1), 0xc0);
    ck_assert_int_eq(kiln_clz((uint8_t)0) + kiln_ctz(0L), 8 + 64);
}
END_TEST

TEST_SUITE(single_source_language)
{
    ADD_DEVICE_TEST(tests, integer_built_ins_match_their_definitions);
    ADD_DEVICE_TEST(tests, structs_unions_halves_and_vectors_behave_as_on_the_host);
    ADD_DEVICE_TEST(tests, text_and_sorting_functions_behave_as_on_the_host);
    tcase_add_test(tests, generic_functions_work_on_the_host);
}
