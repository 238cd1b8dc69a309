/* CUDA's warps, against a model of one in plain C. */
#include "tests/dialect/cuda_fixture.h"

/* in holds the values of the lane's warp. */
static lane_result model(const int *in, int warp, int lane)
{
    int own = in[lane], wide_lane = own & 31, tile = lane & ~7;
    lane_result r = {
        .from_lane = in[(lane & 16) + 3],
        .from_below = lane % 8 >= 3 ? in[lane - 3] : own,
        .from_above = lane + 5 < WARP_LANES ? in[lane + 5] : own,
        .from_partner = in[lane ^ 9],
        .wide = (int64_t)in[wide_lane] << 33 | wide_lane,
        .votes = (warp == 1) | (warp != 2) << 1,
        .rounds = warp + 1,
    };
    for (int other = 0; other < WARP_LANES; other++) {
        int v = in[other];
        bool both_odd = own & v & 1;
        r.ballot |= (uint32_t)(v & 1) << other;
        r.active |= (uint32_t)both_odd << other;
        r.peers |= (uint32_t)(v % 3 == own % 3) << other;
        r.reduced = MAX(r.reduced, v);
        r.reduced_odd += both_odd ? v : 0;
        r.scanned += both_odd && other < lane ? v : 0;
        r.masked_sum += lane < 20 && other < 20 ? v : 0;
        r.tile_sum += (other & ~7) == tile ? v : 0;
        r.in_step += v + in[other + (warp % 2 ? -WARP_LANES : WARP_LANES)];
    }
    r.tile_ballot = (r.ballot >> tile & 0xff) | (warp % 2 * 4 + lane / 8) << 8;
    return r;
}

#define SAME(field)                                                                               \
    ck_assert_msg(out[i].field == expected.field, "thread %d: " #field " is %#llx, not %#llx", i, \
                  (unsigned long long)out[i].field, (unsigned long long)expected.field)

static void check_lanes(kiln_device *device, unsigned width)
{
    int in[WARP_THREADS];
    g_autoptr(GRand) random = g_rand_new_with_seed(32);
    for (int i = 0; i < WARP_THREADS; i++)
        in[i] = g_rand_int_range(random, 0, 1000);
    lane_result out[WARP_THREADS] = {0};
    run_kernel(cuda_kernel("warps.cu", "lanes"), out, sizeof out,
               &(run_options){.device = device,
                              .global = KILN_RANGE(2 * width, 64 / width),
                              .local = KILN_RANGE(width, 64 / width),
                              INPUT(in)});
    for (int i = 0; i < WARP_THREADS; i++) {
        lane_result expected = model(&in[i - i % WARP_LANES], i / WARP_LANES, i % WARP_LANES);
        SAME(from_lane), SAME(from_below), SAME(from_above), SAME(from_partner), SAME(wide);
        SAME(ballot), SAME(active), SAME(peers), SAME(votes), SAME(tile_ballot);
        SAME(masked_sum), SAME(reduced), SAME(reduced_odd), SAME(tile_sum), SAME(scanned);
        SAME(in_step), SAME(rounds);
    }
}

static const char *refusal_of_block(kiln_device *device, kiln_range block)
{
    kiln_queue *queue;
    ASSERT_OK(kiln_queue_create(device, NULL, &queue));
    kiln_kernel *kernel = cuda_kernel("warps.cu", "lanes");
    void *nothing = NULL;
    kiln_arg args[] = {KILN_ARG(nothing), KILN_ARG(nothing)};
    kiln_status status =
        kiln_launch(queue, kernel, args, 2,
                    KILN_DESC(kiln_launch_desc, .global = KILN_RANGE(0, 0), .local = block));
    const char *message = status == KILN_OK ? NULL : test_format("%s", kiln_error_message());
    kiln_kernel_release(kernel);
    kiln_queue_release(queue);
    return message;
}

START_TEST(warps_have_32_lanes_or_are_refused_by_name)
{
    const char *label = test_use_device(_i);
    const char *refusal = refusal_of_block(NULL, KILN_RANGE(64, 1));
    if (strstr(label, "PoCL") || (refusal && test_device_is_the_machines(_i)))
        ASSERT_CONTAINS(refusal, "kernel lanes uses __shfl_sync, which needs warps of 32 lanes");
    else
        check_lanes(NULL, 64);
}
END_TEST

START_TEST(warps_span_the_rows_of_a_block)
{
    check_lanes(test_device(0), 8);
}
END_TEST

START_TEST(opencl_refuses_warps_that_would_span_rows)
{
    test_use_opencl("intel");
    kiln_device *device;
    ASSERT_OK(kiln_device_select(NULL, "opencl", &device));
    ck_assert_ptr_null(refusal_of_block(device, KILN_RANGE(32, 2)));
    ck_assert_ptr_null(refusal_of_block(device, KILN_RANGE(40, 1)));
    ASSERT_CONTAINS(refusal_of_block(device, KILN_RANGE(16, 4)), "make its width a multiple of 32");
    kiln_device_release(device);
}
END_TEST

START_TEST(checking_device_takes_warps_as_ordering_their_lanes)
{
    g_setenv("KILN_DEVICE", "check", true);
    check_lanes(NULL, 64);
}
END_TEST

START_TEST(block_needs_no_warps)
{
    test_use_opencl("pocl");
    g_setenv("KILN_DEVICE", "opencl", true);
    int x[8] = {0, 1, 2, 3, 4, 5, 6, 7};
    run_kernel(cuda_kernel("warps.cu", "mirror"), x, sizeof x,
               &(run_options){.global = KILN_RANGE(8), .local = KILN_RANGE(8)});
    for (int i = 0; i < 8; i++)
        ck_assert_int_eq(x[i], 7 - i);
}
END_TEST

TEST_SUITE(cuda_warps)
{
    ADD_DEVICE_TEST(tests, warps_have_32_lanes_or_are_refused_by_name);
    tcase_add_test(tests, warps_span_the_rows_of_a_block);
    tcase_add_test(tests, opencl_refuses_warps_that_would_span_rows);
    tcase_add_test(tests, checking_device_takes_warps_as_ordering_their_lanes);
    tcase_add_test(tests, block_needs_no_warps);
}
