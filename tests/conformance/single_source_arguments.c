#include "tests/conformance/kernels/arguments.h"
#include "tests/conformance/single_source.h"

#include <string.h>

/* No byte is zero, and none makes a float a NaN. */
static void fill(every_type *values)
{
    unsigned char *bytes = (unsigned char *)values;
    for (size_t i = 0; i < sizeof *values; i++)
        bytes[i] = i % 2 ? 1 + i * 7 % 113 : 129 + i * 5 % 109;
    values->flag = true;
}

static void check_bytes(const void *received, const void *sent, size_t bytes, const char *what)
{
    ck_assert_msg(!memcmp(received, sent, bytes), "%s arrived changed", what);
}

#define AS_ARGUMENT(type, name) sent.name,
#define AS_CHECK(type, name) \
    check_bytes(&received->name, &sent.name, sizeof(type), #type " " #name);
#define PASS(kernel, LIST)                                                \
    RUN_KERNEL(queue, kernel(LIST(AS_ARGUMENT) received), KILN_RANGE(1)); \
    LIST(AS_CHECK)

static kiln_queue *queue;
static every_type sent, *received;

static void prepare(int device)
{
    queue = in_order_queue(test_device(device));
    char *memory = shared_zeros(queue, sizeof sent + _Alignof(every_type));
    received = (every_type *)(memory + -(uintptr_t)memory % _Alignof(every_type));
    fill(&sent);
}

START_TEST(structs_of_every_size_pass_by_value)
{
    prepare(_i);
    PASS(pass_bytes_1_to_6, BYTES_1_TO_6)
    PASS(pass_bytes_7_to_10, BYTES_7_TO_10)
    PASS(pass_bytes_11_to_13, BYTES_11_TO_13)
    PASS(pass_bytes_14_and_up, BYTES_14_AND_UP)
}
END_TEST

START_TEST(scalars_unions_and_mixed_structs_pass_by_value)
{
    prepare(_i);
    PASS(pass_scalars, SCALARS)
    PASS(pass_mixed, MIXED)
}
END_TEST

START_TEST(halves_and_wide_integers_pass_by_value)
{
    prepare(_i);
    PASS(pass_unusual, UNUSUAL)
}
END_TEST

START_TEST(structs_carry_pointers_and_each_work_item_has_its_own_copy)
{
    enum { COUNT = 77, STRIDE = 3, VALUES = COUNT * STRIDE + 5 };
    queue = in_order_queue(test_device(_i));
    int32_t *values = shared_zeros(queue, VALUES * sizeof *values);
    for (int i = 0; i < VALUES; i++)
        values[i] = i * i % 101;
    filter by = {{1, -2, 3, -4, 5}, shared_zeros(queue, COUNT * sizeof(int32_t))};
    RUN_KERNEL(queue, weigh((strided){values, STRIDE}, by), KILN_RANGE(COUNT));

    for (int i = 0; i < COUNT; i++) {
        int32_t expected = 100 * values[i * STRIDE + i % 5];
        for (int k = 0; k < 5; k++)
            expected += by.weights[k] * values[i * STRIDE + k];
        ck_assert_int_eq(by.sums[i], expected);
    }
}
END_TEST

TEST_SUITE(single_source_arguments)
{
    ADD_DEVICE_TEST(tests, structs_of_every_size_pass_by_value);
    ADD_DEVICE_TEST(tests, scalars_unions_and_mixed_structs_pass_by_value);
    ADD_DEVICE_TEST(tests, halves_and_wide_integers_pass_by_value);
    ADD_DEVICE_TEST(tests, structs_carry_pointers_and_each_work_item_has_its_own_copy);
}
