#include "tests/conformance/kernels/reductions.h"
#include "tests/conformance/single_source.h"

#include <glib.h>
#include <math.h>

static uint32_t *random_numbers(kiln_queue *queue, size_t count, uint32_t mask)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(count);
    uint32_t *numbers = shared_zeros(queue, count * sizeof *numbers);
    for (size_t i = 0; i < count; i++)
        numbers[i] = g_rand_int(random) & mask;
    return numbers;
}

static const summary start = {.sum = 11,
                              .least = INT32_MAX,
                              .all = ~0x10U,
                              .odd = 5,
                              .real_least = NAN,
                              .long_most = INT64_MIN,
                              .long_least = UINT64_MAX,
                              .any = 1 << 2,
                              .real_sum = 0.5,
                              .real_most = -INFINITY};

static summary expected_summary(const int32_t *numbers, size_t count)
{
    summary s = start;
    for (size_t i = 0; i < count; i++) {
        int64_t number = numbers[i];
        if (number % 7 == 0)
            continue;
        s.sum = (int32_t)((uint32_t)s.sum + (uint32_t)number);
        s.least = MIN(s.least, numbers[i]);
        s.most = MAX(s.most, (uint32_t)number);
        s.all &= (uint32_t)number | 0xf0f0;
        s.odd ^= (uint32_t)number;
        s.long_most = MAX(s.long_most, number * 5);
        s.long_least = MIN(s.long_least, (uint64_t)number);
        s.any |= UINT64_C(1) << (number & 0x35);
        s.real_sum += (double)number / 4;
        if (number % 5) {
            s.real_least = fminf(s.real_least, (float)number / 4);
            s.real_most = fmax(s.real_most, (double)number / 4);
        }
    }
    return s;
}

START_TEST(every_operation_combines_with_the_old_value)
{
    kiln_queue *queue = in_order_queue(test_device(_i));
    const int32_t *numbers = (int32_t *)random_numbers(queue, 5003, UINT32_MAX);
    summary *result = shared_zeros(queue, sizeof *result);
    const kiln_range ranges[] = {{1, {5003, 1, 1}}, {3, {37, 9, 3}}};
    for (size_t i = 0; i < G_N_ELEMENTS(ranges); i++) {
        const size_t *size = ranges[i].size;
        *result = start;
        RUN_KERNEL(queue, summarise(numbers, result), ranges[i]);
        summary expected = expected_summary(numbers, size[0] * size[1] * size[2]);
        ck_assert_mem_eq(result, &expected, sizeof expected);
    }
}
END_TEST

START_TEST(the_host_can_call_a_helper_that_reduces)
{
    const int32_t numbers[] = {-13, 14, 15, 1 << 30};
    summary result = start, expected = expected_summary(numbers, G_N_ELEMENTS(numbers));
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        summarise_on_host(numbers[i], &result);
    ck_assert_mem_eq(&result, &expected, sizeof expected);
}
END_TEST

START_TEST(destinations_may_differ_between_items_and_calls)
{
    enum { COUNT = 6007, KEYS = 4096, ROWS = COUNT / 100 + 1 };
    kiln_queue *queue = in_order_queue(test_device(_i));
    /* One key for all, a few, and more than a CPU thread's cache holds. */
    static const uint32_t masks[] = {0, 3, KEYS - 1};
    for (size_t m = 0; m < G_N_ELEMENTS(masks); m++) {
        const uint32_t *keys = random_numbers(queue, COUNT, masks[m]);
        struct {
            uint32_t counts[KEYS];
            int64_t rows[ROWS];
            float steps[4];
        } expected = {0}, *got = shared_zeros(queue, sizeof *got);
        RUN_KERNEL(queue, scatter(keys, got->counts, got->rows, got->steps, NULL),
                   KILN_RANGE(COUNT));
        for (int i = 0; i < COUNT; i++) {
            expected.counts[keys[i]]++;
            expected.rows[i / 100] += i;
            for (uint32_t k = 1; k <= keys[i] % 4; k++)
                expected.steps[k] += (float)k;
        }
        ck_assert_mem_eq(got, &expected, sizeof expected);
    }
}
END_TEST

START_TEST(reductions_work_on_both_sides_of_a_barrier)
{
    enum { GROUPS = 9, COUNT = GROUPS * NEIGHBOURS };
    kiln_queue *queue = in_order_queue(test_device(_i));
    const uint32_t *numbers = random_numbers(queue, COUNT, UINT32_MAX);
    struct {
        uint64_t before;
        uint32_t sums[GROUPS], counts[GROUPS];
    } expected = {0}, *got = shared_zeros(queue, sizeof *got);
    RUN_KERNEL(queue, reduce_around_barriers(numbers, &got->before, got->sums, got->counts),
               KILN_RANGE(COUNT), .local = KILN_RANGE(NEIGHBOURS));
    for (int i = 0; i < COUNT; i++) {
        expected.before += numbers[i];
        expected.sums[i / NEIGHBOURS] += numbers[i];
        expected.counts[i / NEIGHBOURS] += numbers[i] % 2;
    }
    ck_assert_mem_eq(got, &expected, sizeof expected);
}
END_TEST

/* Each group's sum is below half the last place of what it joins, as happens late in a long sum. */
START_TEST(small_floats_are_not_lost_in_a_large_sum)
{
    enum { COUNT = 1 << 16 };
    const float large = 0x1p24F, small = 0.0007F;
    kiln_queue *queue = in_order_queue(test_device(_i));
    float *sum = shared_zeros(queue, sizeof *sum);
    *sum = large;
    RUN_KERNEL(queue, add_repeatedly(small, 1, sum), KILN_RANGE(COUNT));
    ck_assert_double_eq_tol(*sum - large, COUNT * (double)small, 8);
}
END_TEST

static kiln_queue *queue_with_threads(unsigned threads)
{
    kiln_context *context = new_context(KILN_DESC(kiln_context_desc, .threads = threads));
    return in_order_queue(selected(context, "cpu"));
}

/* Launched, and then replayed. The last place of the sum is 2. */
START_TEST(many_threads_round_their_sum_of_floats_once)
{
    enum { COUNT = 1 << 16 };
    const float large = 0x1p24F, small = 0.0007F;
    kiln_queue *queue = queue_with_threads(32);
    float *sum = shared_zeros(queue, sizeof *sum);
    *sum = large;
    RUN_KERNEL(queue, add_repeatedly(small, 1, sum), KILN_RANGE(COUNT));
    ck_assert_double_eq_tol(*sum - large, COUNT * (double)small, 1);

    kiln_graph *graph = NULL;
    ASSERT_OK(kiln_graph_begin(queue));
    for (int i = 0; i < 2; i++)
        ASSERT_OK(kiln_parallel_for(queue, add_repeatedly(small, 1, sum), KILN_RANGE(COUNT)));
    ASSERT_OK(kiln_graph_end(queue, &graph));
    ASSERT_OK(kiln_graph_replay(queue, graph, NULL, 0, NULL));
    ASSERT_OK(kiln_queue_wait(queue));
    ck_assert_double_eq_tol(*sum - large, 3 * COUNT * (double)small, 1);
    kiln_graph_release(graph);
}
END_TEST

START_TEST(sixteen_million_floats_sum_accurately_on_the_cpu)
{
    enum { COUNT = 1 << 24 };
    kiln_queue *queue = queue_with_threads(_i ? 64 : 1);
    float *sum = shared_zeros(queue, sizeof *sum);
    for (size_t items = 1; items <= COUNT; items <<= 8) {
        *sum = 0;
        RUN_KERNEL(queue, add_repeatedly(0.1F, COUNT / items, sum), KILN_RANGE(items));
        ck_assert_double_eq_tol(*sum / (COUNT * (double)0.1F), 1, 4e-6);
    }
}
END_TEST

START_TEST(registered_code_can_reduce)
{
    static const struct {
        kiln_language language;
        const char *code;
    } modules[] = {
        {KILN_LANGUAGE_IR, "declare i64 @kiln_global_id(i32)\n"
                           "declare void @kiln_reduce_add_u64(ptr, i64)\n"
                           "define void @k(ptr %sum) {\n"
                           "  %i = call i64 @kiln_global_id(i32 0)\n"
                           "  call void @kiln_reduce_add_u64(ptr %sum, i64 %i)\n"
                           "  ret void\n"
                           "}\n"},
        {KILN_LANGUAGE_C,
         "#include <kiln.h>\n"
         "KILN_KERNEL void k(size_t *sum) { kiln_reduce_add(sum, kiln_global_id(0)); }\n"},
        {KILN_LANGUAGE_OPENCL_C,
         "#include <kiln/reduce.h>\n"
         "kernel void k(global ulong *sum) { kiln_reduce_add(sum, get_global_id(0)); }\n"},
    };
    kiln_queue *queue = in_order_queue(test_device(_i));
    /* The CPU takes every language, and the other devices one each. */
    for (size_t i = 0; i < G_N_ELEMENTS(modules); i++) {
        if (_i > 0 && i != _i % G_N_ELEMENTS(modules))
            continue;
        uint64_t *sum = shared_zeros(queue, sizeof *sum);
        kiln_kernel *kernel = new_kernel(NULL, modules[i].language, modules[i].code, "k");
        ASSERT_OK(kiln_launch(queue, kernel, &KILN_ARG(sum), 1, LAUNCH(KILN_RANGE(1001))));
        ASSERT_OK(kiln_queue_wait(queue));
        ck_assert_uint_eq(*sum, 500500);
    }
}
END_TEST

START_TEST(a_reduction_of_the_wrong_type_is_refused)
{
    static const char code[] = "declare void @kiln_reduce_min_f32(ptr, double)\n"
                               "define void @k(ptr %p) {\n"
                               "  call void @kiln_reduce_min_f32(ptr %p, double 1.0)\n"
                               "  ret void\n"
                               "}\n";
    kiln_module *module = NULL;
    ASSERT_FAILS(kiln_module_register(NULL, code, sizeof code, NULL, &module), KILN_ERROR_COMPILE,
                 "kiln_reduce_min_f32", "void (ptr, float)");
}
END_TEST

TEST_SUITE(reductions)
{
    ADD_DEVICE_TEST(tests, every_operation_combines_with_the_old_value);
    tcase_add_test(tests, the_host_can_call_a_helper_that_reduces);
    ADD_DEVICE_TEST(tests, destinations_may_differ_between_items_and_calls);
    ADD_DEVICE_TEST(tests, reductions_work_on_both_sides_of_a_barrier);
    ADD_DEVICE_TEST(tests, small_floats_are_not_lost_in_a_large_sum);
    tcase_add_test(tests, many_threads_round_their_sum_of_floats_once);
    tcase_add_loop_test(tests, sixteen_million_floats_sum_accurately_on_the_cpu, 0, 2);
    ADD_DEVICE_TEST(tests, registered_code_can_reduce);
    tcase_add_test(tests, a_reduction_of_the_wrong_type_is_refused);
}
