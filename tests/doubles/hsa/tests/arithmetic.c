/* The interpreter's results against the host's, bit for bit. */
#include "tests/doubles/hsa/tests/cases.h"
#include "tests/doubles/hsa/tests/fixture.h"

#include <math.h>

/* Not a multiple of 64, so that the last wave has idle lanes. */
enum { COUNT = 4000, UNIFORM_COUNT = 500 };

typedef struct {
    const char *name, *input_type;
    size_t input_size, result_size;
    /* Says whether the card's result is right, and gives the host's. */
    bool (*check)(const void *in, size_t count, size_t i, const void *got, u64 *expected);
} arithmetic_case;

/* NOLINTBEGIN(bugprone-*,misc-redundant-expression,performance-*,readability-*): odd on purpose */
#define ORACLE(name, T, R, expression)                                                       \
    static bool name(const void *in, size_t count, size_t i, const void *got, u64 *expected) \
    {                                                                                        \
        const T *values = in;                                                                \
        T a = values[i], b = values[count + i], c = values[2 * count + i];                   \
        (void)b, (void)c;                                                                    \
        R result = (R)(expression);                                                          \
        memcpy(expected, &result, sizeof result);                                            \
        return memcmp(&result, got, sizeof result) == 0 ||                                   \
               (isnan((double)result) && isnan((double)*(const R *)got));                    \
    }
#pragma GCC diagnostic ignored "-Wparentheses"
#pragma GCC diagnostic ignored "-Wsign-compare"
#pragma GCC diagnostic ignored "-Wtype-limits"
CASES(ORACLE)
PACKED_CASES(ORACLE)
/* NOLINTEND(bugprone-*,misc-redundant-expression,performance-*,readability-*) */

#define ROW(name, T, R, expression) {#name, #T, sizeof(T), sizeof(R), name},
static const arithmetic_case cases[] = {CASES(ROW)}, packed_cases[] = {PACKED_CASES(ROW)};

/* Any bits at all, but often the edges of a type, where mistakes hide. */
static u64 random_value(GRand *random, const arithmetic_case *tried)
{
    unsigned width = 8 * tried->input_size;
    u64 bits = (u64)g_rand_int(random) << 32 | g_rand_int(random), sign = 1UL << (width - 1);
    unsigned choice = g_rand_int_range(random, 0, 8), amount = g_rand_int_range(random, 0, width);
    if (tried->input_type[0] != 'f') {
        const u64 values[] = {bits,
                              bits,
                              bits >> (63 - amount),
                              -(bits >> (63 - amount)),
                              bits % 3 - 1,
                              sign - bits % 2,
                              1UL << amount,
                              bits % 200};
        return values[choice];
    }
    unsigned fraction = width == 16 ? 10 : width == 32 ? 23 : 52;
    u64 top = (sign - 1) >> fraction, low = bits & ((1UL << fraction) - 1);
    const u64 exponents[] = {top / 2 + amount % 4, top / 2 + amount % 16, top / 2 - 1, 0,
                             amount % 4,           top - amount % 4};
    if (choice >= G_N_ELEMENTS(exponents))
        return bits;
    const u64 fractions[] = {low, low, low >> amount % fraction,
                             low >> (fraction - 2) << (fraction - 2), 0};
    return (bits & sign) | exponents[choice] << fraction |
           fractions[g_rand_int_range(random, 0, 5)];
}

static u64 bits_at(const char *values, size_t size, size_t i)
{
    u64 bits = 0;
    memcpy(&bits, values + i * size, size);
    return bits;
}

static void check_case(const arithmetic_case *tried, const char *prefix, unsigned count,
                       unsigned group, unsigned per_item)
{
    size_t size = tried->input_size;
    char *in = allocate(the.host_pool, 3 * count * size),
         *out = allocate(the.host_pool, count * tried->result_size);
    g_autoptr(GRand) random = g_rand_new_with_seed(g_str_hash(tried->name));
    for (size_t i = 0; i < 3 * count; i++)
        memcpy(in + i * size, &(u64){random_value(random, tried)}, size);
    hsa_kernel_dispatch_packet_t packet =
        new_dispatch(test_format("%s%s", prefix, tried->name), out, in, count / per_item);
    packet.workgroup_size_x = group;
    packet.grid_size_x = count / per_item;
    run(packet);
    for (size_t i = 0; i < count; i++) {
        u64 expected = 0;
        if (!tried->check(in, count, i, out + i * tried->result_size, &expected))
            ck_abort_msg("%s%s(%#lx, %#lx, %#lx) is %#lx, not %#lx", prefix, tried->name,
                         bits_at(in, size, i), bits_at(in, size, count + i),
                         bits_at(in, size, 2 * count + i), bits_at(out, tried->result_size, i),
                         expected);
    }
    ASSERT_HSA(hsa_amd_memory_pool_free(in));
    ASSERT_HSA(hsa_amd_memory_pool_free(out));
}

START_TEST(vector_instructions_agree_with_the_host)
{
    set_up();
    load("cases");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        check_case(&cases[i], "", COUNT, 64, 1);
    for (size_t i = 0; i < G_N_ELEMENTS(packed_cases); i++)
        check_case(&packed_cases[i], "", COUNT, 64, 2);
}
END_TEST

START_TEST(scalar_instructions_agree_with_the_host)
{
    set_up();
    load("cases");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        check_case(&cases[i], "uniform_", UNIFORM_COUNT, 1, 1);
}
END_TEST

TEST_SUITE(arithmetic)
{
    tcase_add_test(tests, vector_instructions_agree_with_the_host);
    tcase_add_test(tests, scalar_instructions_agree_with_the_host);
}
