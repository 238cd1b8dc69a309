#include "tests/cuda/fixture.h"

#include <unistd.h>

START_TEST(the_toolkits_stub_gives_a_plain_reason_and_leaves_the_cpu)
{
    g_autofree char *bin = g_path_get_dirname(test_cuda_tool("ptxas"));
    const char *stub = test_format("%s/../lib64/stubs/libcuda.so", bin);
    if (!g_file_test(stub, G_FILE_TEST_EXISTS))
        stub = "/usr/local/cuda/lib64/stubs/libcuda.so";
    if (!g_file_test(stub, G_FILE_TEST_EXISTS))
        test_skip("install the CUDA toolkit's stub libraries");
    ck_assert_int_eq(symlink(stub, test_scratch_path("libcuda.so.1")), 0);
    g_setenv("LD_LIBRARY_PATH", test_scratch_path(""), TRUE);
    test_result result = TEST_RUN_OK(test_build_path("bin/kiln-info"));
    ASSERT_CONTAINS(result.out, "libcuda.so.1 is the CUDA toolkit's stub");
    ASSERT_CONTAINS(result.out, "cpu:0  ");
}
END_TEST

START_TEST(a_driver_that_cannot_start_says_why)
{
    test_use_fake_gpu("none");
    size_t count;
    ASSERT_FAILS(kiln_device_list(NULL, "cuda", NULL, 0, &count), KILN_ERROR_NOT_FOUND,
                 "there is no NVIDIA GPU");
    inject("cuInit:1+:803");
    ASSERT_FAILS(kiln_device_list(new_context(NULL), "cuda", NULL, 0, &count), KILN_ERROR_NOT_FOUND,
                 "differ in version");
    assert_queue_works(in_order_queue(NULL));
}
END_TEST

START_TEST(each_card_gets_its_own_code_and_the_thread_keeps_its_context)
{
    kiln_queue *first = start("sm_75,sm_90"), *second = in_order_queue(selected(NULL, "cuda:1"));
    ck_assert_str_eq(device_text(kiln_queue_device(first), KILN_DEVICE_ARCH), "sm_75");
    ck_assert_str_eq(device_text(kiln_queue_device(second), KILN_DEVICE_ARCH), "sm_90");
    CUcontext current = NULL;
    assert_queue_works(first);
    CU(cuCtxGetCurrent, &current);
    ck_assert_ptr_null(current);

    CUcontext own = bind_card(0);
    assert_queue_works(second);
    assert_queue_works(first);
    CU(cuCtxGetCurrent, &current);
    ck_assert_ptr_eq(current, own);
}
END_TEST

START_TEST(a_card_newer_than_llvm_needs_the_switch)
{
    test_use_fake_gpu("sm_130");
    kiln_device *device = NULL;
    ASSERT_FAILS(kiln_device_select(NULL, "cuda", &device), KILN_ERROR_UNSUPPORTED_ARCH,
                 "unknown to LLVM", "KILN_UNSUPPORTED_ARCH=1");
    g_setenv("KILN_UNSUPPORTED_ARCH", "1", TRUE);
    g_setenv("KILN_LOG", "off", TRUE);
    assert_queue_works(in_order_queue(selected(new_context(NULL), "cuda")));
}
END_TEST

START_TEST(an_old_driver_gets_older_ptx_unless_the_architecture_is_named)
{
    g_setenv("FAKE_GPU_DRIVER", "11000", TRUE);
    kiln_queue *queue = start("sm_86");
    ck_assert_str_eq(device_text(kiln_queue_device(queue), KILN_DEVICE_ARCH), "sm_80");
    assert_queue_works(queue);

    g_setenv("KILN_ARCH", "sm_86", TRUE);
    kiln_context *context = new_context(NULL);
    queue = in_order_queue(selected(context, "cuda"));
    uint32_t *cell = device_cells(queue, 1);
    ASSERT_OK(launch_step(queue, step_kernel(context), cell, cell, 1, LAUNCH(KILN_RANGE(1))));
    ASSERT_FAILS(kiln_queue_wait(queue), KILN_ERROR_COMPILE, "step", "PTX 7.1", "CUDA 11.0");
}
END_TEST

START_TEST(shared_memory_is_pinned_where_managed_memory_would_not_do)
{
    g_setenv("FAKE_GPU_MANAGED", "1", TRUE);
    uint32_t *cell = kiln_malloc_shared(start("sm_86"), sizeof *cell);
    ck_assert_ptr_nonnull(cell);
    *cell = 1;
    ck_assert_uint_eq(calls("cuMemAllocManaged"), 0);
}
END_TEST

START_TEST(a_contexts_end_gives_everything_back)
{
    test_use_fake_gpu("sm_86");
    kiln_context *context = NULL;
    kiln_device *device = NULL;
    kiln_queue *queue = NULL;
    ASSERT_OK(kiln_context_create(NULL, &context));
    ASSERT_OK(kiln_device_select(context, "cuda", &device));
    ASSERT_OK(kiln_queue_create(device, NULL, &queue));
    uint32_t *cell = device_cells(queue, 1);
    ck_assert_uint_eq(read_cell(queue, cell), 0);
    ASSERT_OK(kiln_free(queue, cell));
    kiln_queue_release(queue);
    kiln_device_release(device);
    kiln_context_release(context);
    while (calls("cuDevicePrimaryCtxRelease_v2") == 0)
        g_usleep(1000);
    ck_assert_uint_eq(calls("cuMemFree_v2"), calls("cuMemAlloc_v2"));
    ck_assert_uint_eq(calls("cuMemFreeHost"), calls("cuMemHostAlloc"));
    ck_assert_uint_eq(calls("cuStreamDestroy_v2"), calls("cuStreamCreate"));
    ck_assert_uint_eq(calls("cuEventDestroy_v2"), calls("cuEventCreate"));
}
END_TEST

TEST_SUITE(devices)
{
    tcase_add_test(tests, the_toolkits_stub_gives_a_plain_reason_and_leaves_the_cpu);
    tcase_add_test(tests, a_driver_that_cannot_start_says_why);
    tcase_add_test(tests, each_card_gets_its_own_code_and_the_thread_keeps_its_context);
    tcase_add_test(tests, a_card_newer_than_llvm_needs_the_switch);
    tcase_add_test(tests, an_old_driver_gets_older_ptx_unless_the_architecture_is_named);
    tcase_add_test(tests, shared_memory_is_pinned_where_managed_memory_would_not_do);
    tcase_add_test(tests, a_contexts_end_gives_everything_back);
}
