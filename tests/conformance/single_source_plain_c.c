#include "tests/conformance/kernels/plain_c.h"
#include "tests/conformance/single_source.h"

#include <glib.h>

static void compare_with_host(int device, void (*kernel)(uint32_t *), uint32_t (*host)(uint32_t))
{
    enum { COUNT = 2003 };
    kiln_queue *queue = in_order_queue(test_device(device));
    uint32_t seeds[COUNT], *numbers = shared_zeros(queue, sizeof seeds);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    /* The first work-items agree, so that whole vectors take one path too. */
    for (int i = 0; i < COUNT; i++)
        numbers[i] = seeds[i] = i < 256 ? 0x12345678U + i / 64 : g_rand_int(random);
    RUN_KERNEL(queue, kernel(numbers), KILN_RANGE(COUNT));
    for (int i = 0; i < COUNT; i++)
        if (numbers[i] != host(seeds[i]))
            ck_abort_msg("work-item %d turned %u into %u, and the host into %u", i, seeds[i],
                         numbers[i], host(seeds[i]));
}

#define AS_TEST(function)                                  \
    START_TEST(kernels_can_##function)                     \
    {                                                      \
        compare_with_host(_i, apply_##function, function); \
    }                                                      \
    END_TEST
PLAIN_FUNCTIONS(AS_TEST)

START_TEST(memcpy_and_memset_take_any_length_and_alignment)
{
    enum { ROWS = 150, BYTES = ROWS * ROW_BYTES };
    kiln_queue *queue = in_order_queue(test_device(_i));
    unsigned char *from = shared_zeros(queue, BYTES), *to = shared_zeros(queue, BYTES + 1);
    for (int i = 0; i < BYTES; i++)
        from[i] = i % 251;
    RUN_KERNEL(queue, copy_rows(to, from), KILN_RANGE(ROWS));
    int wrong = to[BYTES] != 0;
    for (int i = 0; i < BYTES; i++)
        wrong += to[i] != (i % ROW_BYTES < i / ROW_BYTES % ROW_BYTES ? from[i] : i / ROW_BYTES);
    ck_assert_int_eq(wrong, 0);
}
END_TEST

#define AS_REGISTRATION(function) ADD_DEVICE_TEST(tests, kernels_can_##function);
TEST_SUITE(single_source_plain_c)
{
    PLAIN_FUNCTIONS(AS_REGISTRATION)
    ADD_DEVICE_TEST(tests, memcpy_and_memset_take_any_length_and_alignment);
}
