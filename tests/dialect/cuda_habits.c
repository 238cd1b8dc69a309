/* What files written for nvcc do beyond the plain language, and advice on what clang refuses. */
#include "tests/dialect/cuda_fixture.h"

static kiln_kernel *habit(const char *name)
{
    return cuda_kernel("habits.cu", name);
}

START_TEST(files_own_functions_win_over_kilns)
{
    int out[9] = {0};
    run_kernel(habit("own"), out, sizeof out, &(run_options){0});
    for (int i = 0; i < 9; i++)
        ck_assert_int_eq(out[i], i + 1);
}
END_TEST

static packed_result packed_on_host(uint32_t first, uint32_t second)
{
    packed_result r = {.dot = 1};
    for (int shift = 0; shift < 32; shift += 8) {
        int a = (uint8_t)(first >> shift), b = (uint8_t)(second >> shift);
        int x = (a ^ 128) - 128, y = (b ^ 128) - 128, sum = x + y;
        r.difference |= (uint32_t)(uint8_t)(a - b) << shift;
        r.saturated_sum |= (uint32_t)(uint8_t)CLAMP(sum, -128, 127) << shift;
        r.saturated_difference |= (uint32_t)MAX(a - b, 0) << shift;
        r.average |= (uint32_t)(uint8_t)(sum / 2 + sum % 2) << shift;
        r.greater |= (x > y ? 0xffU : 0) << shift;
        r.at_most |= (uint32_t)(a <= b) << shift;
        r.distance += ABS(a - b);
    }
    for (int half = 0; half < 2; half++) {
        int16_t a = (int16_t)(first >> 16 * half), b = (int16_t)(second >> 16 * half);
        r.greatest_halves |= (uint32_t)(uint16_t)MAX(a, b) << 16 * half;
        r.dot += a * (int8_t)(second >> (16 + 8 * half));
    }
    return r;
}

START_TEST(packed_intrinsics_match_the_host)
{
    enum { COUNT = 64 };
    uint32_t in[COUNT][2];
    packed_result out[COUNT] = {0};
    g_autoptr(GRand) random = g_rand_new_with_seed(7);
    for (int i = 0; i < 2 * COUNT; i++)
        in[i / 2][i % 2] = g_rand_int(random) & (i < COUNT ? ~0U : 0x81818181);
    run_kernel(habit("packed"), out, sizeof out,
               &(run_options){.global = KILN_RANGE(COUNT), .local = KILN_RANGE(COUNT), INPUT(in)});
    for (int i = 0; i < COUNT; i++) {
        packed_result expected = packed_on_host(in[i][0], in[i][1]);
        ck_assert_mem_eq(&out[i], &expected, sizeof expected);
    }
}
END_TEST

START_TEST(halves_round_step_and_compare)
{
    const float in[] = {2, 1 + 0x1.8p-11F, 1e-10F, 1e10F};
    const uint16_t one = 0x3c00, two = 0x4000, three = 0x4200;
    const uint16_t expected[] = {one, 0xbc01, 1,   0x7bff, 0x6801, 0,   three,
                                 two, three,  one, one,    one,    one, 0};
    uint16_t out[G_N_ELEMENTS(expected)] = {0};
    run_kernel(habit("halves"), out, sizeof out, &(run_options){INPUT(in)});
    ck_assert_mem_eq(out, expected, sizeof out);
}
END_TEST

START_TEST(shifts_by_the_width_or_more_leave_no_bits)
{
    const int counts[] = {0, 31, 32, 33};
    const int expected[4][3] = {{0, -1, INT32_MIN}, {INT32_MAX, 1, -1}, {-1, 0, -1}, {-1, 0, -1}};
    int out[4][3] = {0};
    run_kernel(habit("shifts"), out, sizeof out,
               &(run_options){.global = KILN_RANGE(4), .local = KILN_RANGE(4), INPUT(counts)});
    ck_assert_mem_eq(out, expected, sizeof out);
}
END_TEST

START_TEST(block_shares_a_copy)
{
    int x[8] = {0, 1, 2, 3, 4, 5, 6, 7};
    run_kernel(habit("shared_copy"), x, sizeof x,
               &(run_options){.global = KILN_RANGE(8), .local = KILN_RANGE(8)});
    for (int i = 0; i < 8; i++)
        ck_assert_int_eq(x[i], 7 - i);
}
END_TEST

START_TEST(threads_may_return_before_a_barrier)
{
    int x[16], count = 13;
    for (int i = 0; i < 16; i++)
        x[i] = 1 << i;
    kiln_device *device = test_device(_i);
    run_kernel(habit("sum_of_some"), x, sizeof x,
               &(run_options){.device = device,
                              .global = KILN_RANGE(16),
                              .local = KILN_RANGE(16),
                              ARGS(KILN_ARG(count))});
    for (int i = 0; i < 16; i++)
        ck_assert_int_eq(x[i], i == 0 ? (1 << count) - 1 : 1 << i);
}
END_TEST

enum { BLOCK = 64 };

/* Runs one block over x, which starts as 0, 1, 2 and so on. */
static void run_block(kiln_device *device, const char *name, int *x, int length, int argument)
{
    for (int i = 0; i < length; i++)
        x[i] = i;
    run_kernel(habit(name), x, length * sizeof *x,
               &(run_options){.device = device,
                              .global = KILN_RANGE(BLOCK),
                              .local = KILN_RANGE(BLOCK),
                              ARGS(KILN_ARG(argument))});
}

START_TEST(barriers_count_the_votes_of_threads_that_stay)
{
    int x[BLOCK];
    int first = 35;
    int thirds = 10; /* 36 to 63 */
    run_block(test_device(_i), "poll_of_some", x, BLOCK, first);
    for (int i = 0; i < BLOCK; i++)
        ck_assert_int_eq(x[i], i < first ? i : thirds + 100 + 400);
}
END_TEST

static void thin_out_once(int *v, bool *stays)
{
    int fours = 0;
    bool any = false;
    bool all = true;
    for (int i = 0; i < BLOCK; i++)
        fours += stays[i] && v[i] & 4;
    for (int i = 0; i < BLOCK; i++) {
        v[i] = stays[i] ? v[i] * 3 + fours : v[i];
        stays[i] &= v[i] % 11 != 0;
        any |= stays[i] && v[i] % 50 == 0;
        all &= !stays[i] || v[i] % 97 != 0;
    }
    for (int i = 0; i < BLOCK; i++)
        v[i] += stays[i] ? any + 2 * all : 0;
}

START_TEST(threads_may_return_from_a_loop_of_votes)
{
    int x[BLOCK];
    int expected[BLOCK];
    bool stays[BLOCK];
    int count = 59;
    for (int i = 0; i < BLOCK; i++) {
        expected[i] = i;
        stays[i] = i < count;
    }
    for (int round = 0; round < 4; round++)
        thin_out_once(expected, stays);
    run_block(test_device(_i), "thin_out", x, BLOCK, count);
    for (int i = 0; i < BLOCK; i++)
        ck_assert_int_eq(x[i], expected[i]);
}
END_TEST

START_TEST(dead_ends_that_no_thread_reaches_do_nothing)
{
    enum { ROW = 8 };
    int x[BLOCK][ROW];
    run_block(test_device(_i), "guarded_sums", (int *)x, BLOCK * ROW, ROW);
    for (int i = 0; i < BLOCK; i++)
        ck_assert_int_eq(x[i][0], i * ROW * ROW + 28);
}
END_TEST

START_TEST(warps_on_opencl_pass_by_loops_without_end)
{
    test_use_opencl("intel");
    g_setenv("KILN_DEVICE", "opencl", true);
    int x[BLOCK];
    run_block(NULL, "hang_on_error", x, BLOCK, 1);
    for (int i = 0; i < BLOCK; i++)
        ck_assert_int_eq(x[i], i ^ 1);
}
END_TEST

START_TEST(warp_keeps_step_through_volatile_global_memory)
{
    int x[64];
    for (int i = 0; i < 64; i++)
        x[i] = i;
    run_kernel(habit("sum_in_place"), x, sizeof x,
               &(run_options){.global = KILN_RANGE(64), .local = KILN_RANGE(64)});
    ck_assert_int_eq(x[0], 63 * 64 / 2);
}
END_TEST

START_TEST(fenced_volatile_global_memory_needs_no_warps)
{
    test_use_opencl("pocl");
    g_setenv("KILN_DEVICE", "opencl", true);
    int x[16] = {0};
    run_kernel(habit("publish"), x, sizeof x,
               &(run_options){.global = KILN_RANGE(8), .local = KILN_RANGE(8)});
    for (int i = 0; i < 16; i++)
        ck_assert_int_eq(x[i], i % 8);
}
END_TEST

START_TEST(default_device_spares_helpers_their_annotation)
{
    static const char code[] = "#include <cuda_runtime.h>\n"
                               "int take(int *p) { return atomicSub(p, 2); }\n"
                               "__global__ void k(int *p) { p[1] = take(p); }\n";
    int x[2] = {7};
    run_kernel(kernel_of(code, sizeof code - 1, CUDA(.options = KILN_STRINGS("-default-device"))),
               x, sizeof x, &(run_options){0});
    ck_assert_mem_eq(x, ((int[]){5, 7}), sizeof x);
}
END_TEST

START_TEST(instances_are_found_as_the_source_spells_them)
{
    static const char *const names[][2] = {
        {"apply<half, twice>", "apply<__half, twice>"},
        {"apply< uint32_t,twice>", "apply<unsigned int, twice>"},
        {"apply<unsigned , twice>", "apply<unsigned int, twice>"},
        {"apply<unsigned long long, twice>", "apply<unsigned long long, twice>"},
    };
    kiln_module *module = cuda_module("habits.cu");
    kiln_kernel *kernel;
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        ASSERT_OK(kiln_module_kernel(module, names[i][0], &kernel));
        ck_assert_str_eq(kiln_kernel_name(kernel), names[i][1]);
        kiln_kernel_release(kernel);
    }
    ck_assert_int_eq(kiln_module_kernel(module, "apply<size_t, twice>", &kernel),
                     KILN_ERROR_NOT_FOUND);
    kiln_module_release(module);
}
END_TEST

START_TEST(host_code_that_needs_a_library_gets_advice)
{
    static const char code[] = "int main() { cublasHandle_t handle; }";
    const char *message = refusal_of(code, strlen(code), CUDA());
    ASSERT_CONTAINS(message, "under #ifndef __CUDA_ARCH__");
    ASSERT_CONTAINS(message, "test.cu:1:14: error: unknown type name 'cublasHandle_t'");
}
END_TEST

TEST_SUITE(cuda_habits)
{
    tcase_add_test(tests, files_own_functions_win_over_kilns);
    tcase_add_test(tests, packed_intrinsics_match_the_host);
    tcase_add_test(tests, halves_round_step_and_compare);
    tcase_add_test(tests, shifts_by_the_width_or_more_leave_no_bits);
    tcase_add_test(tests, block_shares_a_copy);
    ADD_DEVICE_TEST(tests, threads_may_return_before_a_barrier);
    ADD_DEVICE_TEST(tests, barriers_count_the_votes_of_threads_that_stay);
    ADD_DEVICE_TEST(tests, threads_may_return_from_a_loop_of_votes);
    tcase_add_test(tests, default_device_spares_helpers_their_annotation);
    ADD_DEVICE_TEST(tests, dead_ends_that_no_thread_reaches_do_nothing);
    tcase_add_test(tests, warps_on_opencl_pass_by_loops_without_end);
    tcase_add_test(tests, warp_keeps_step_through_volatile_global_memory);
    tcase_add_test(tests, fenced_volatile_global_memory_needs_no_warps);
    tcase_add_test(tests, instances_are_found_as_the_source_spells_them);
    tcase_add_test(tests, host_code_that_needs_a_library_gets_advice);
}
