/* Symbols, start-up, cards and contexts. */
#include "tests/doubles/cuda/tests/fixture.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

START_TEST(an_old_bare_name_exists_and_aborts)
{
    void (*old)(void) = (void (*)(void))dlsym(RTLD_DEFAULT, "cuMemAlloc");
    ck_assert_ptr_nonnull(old);
    old();
}
END_TEST

START_TEST(the_version_asked_for_picks_the_function)
{
    void *found;
    CU(cuGetProcAddress("cuMemAlloc", &found, 12000, 0, NULL));
    ck_assert_ptr_eq(found, (void *)cuMemAlloc_v2);
    CU(cuGetProcAddress("cuCtxSynchronize", &found, 12000, 0, NULL));
    ck_assert_ptr_eq(found, (void *)cuCtxSynchronize);
    CU(cuGetProcAddress("cuCtxSynchronize", &found, 13000, 0, NULL));
    ck_assert_ptr_eq(found, dlsym(RTLD_DEFAULT, "cuCtxSynchronize_v2"));
    CU(cuGetProcAddress("cuNothing", &found, 12000, 0, NULL));
    ck_assert_ptr_null(found);
    FAILS(cuGetProcAddress("cuInit", &found, 13010, 0, NULL), INVALID_VALUE);
}
END_TEST

START_TEST(a_function_newer_than_the_driver_aborts)
{
    g_setenv("FAKE_GPU_DRIVER", "11000", TRUE);
    start();
    cuMemAllocAsync(&(CUdeviceptr){0}, 4, NULL);
}
END_TEST

START_TEST(calls_fail_before_init_and_after_a_fork)
{
    int count, status;
    FAILS(cuDeviceGetCount(&count), NOT_INITIALIZED);
    start();
    pid_t child = test_fork();
    if (!child)
        _exit((int)(cuInit(0) * 10 + cuDeviceGetCount(&count)));
    waitpid(child, &status, 0);
    ck_assert_int_eq(WEXITSTATUS(status), 11 * CUDA_ERROR_NOT_INITIALIZED);
}
END_TEST

static void exit_with_result(void)
{
    _exit(cuCtxSynchronize());
}

START_TEST(a_late_exit_handler_finds_the_driver_gone)
{
    atexit(exit_with_result);
    start();
    exit(0);
}
END_TEST

static const struct {
    const char *visible, *majors;
} visibilities[] = {
    {"", ""}, {"2,0", "97"}, {"1,7,0", "8"}, {"GPU-fa4e0002,1", "98"}, {"GPU-fa4e", ""},
};

START_TEST(visible_devices_filters_and_renumbers)
{
    pose_as("sm_75,sm_86,sm_90");
    g_setenv("CUDA_VISIBLE_DEVICES", visibilities[_i].visible, TRUE);
    ck_assert_int_eq(cuInit(0), *visibilities[_i].majors ? CUDA_SUCCESS : CUDA_ERROR_NO_DEVICE);
    char majors[8] = "";
    for (int i = 0, major;
         !cuDeviceGetAttribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, i); i++)
        majors[i] = (char)('0' + major);
    ck_assert_str_eq(majors, visibilities[_i].majors);
}
END_TEST

static void *allocate(void *unused)
{
    (void)unused;
    return GINT_TO_POINTER(cuMemAlloc(&(CUdeviceptr){0}, 4));
}

START_TEST(each_thread_has_its_own_stack_of_contexts)
{
    CUcontext first, second, top;
    pose_as("sm_86,sm_86");
    CU(cuInit(0));
    CU(cuDevicePrimaryCtxRetain(&first, 0));
    CU(cuDevicePrimaryCtxRetain(&second, 1));
    FAILS(GPOINTER_TO_INT(allocate(NULL)), INVALID_CONTEXT);
    CU(cuCtxPushCurrent(first));
    FAILS(GPOINTER_TO_INT(g_thread_join(g_thread_new(NULL, allocate, NULL))), INVALID_CONTEXT);
    CU(cuCtxPushCurrent(first));
    CU(cuCtxSetCurrent(second));
    CU(cuCtxPopCurrent(&top));
    ck_assert_ptr_eq(top, second);
    CU(cuCtxSetCurrent(NULL));
    FAILS(cuCtxPopCurrent(&top), INVALID_CONTEXT);
}
END_TEST

START_TEST(the_last_release_resets_the_primary_context_and_leaves_it_current)
{
    CUcontext primary = start(), current;
    ck_assert_ptr_eq(use_card(0), primary);
    CUdeviceptr memory = new_device_memory(4);
    CU(cuDevicePrimaryCtxRelease(0));
    CU(cuMemsetD32(memory, 0, 1));
    CU(cuDevicePrimaryCtxRelease(0));
    CU(cuCtxGetCurrent(&current));
    ck_assert_ptr_eq(current, primary);
    FAILS(cuCtxSynchronize(), CONTEXT_IS_DESTROYED);
    use_card(0);
    FAILS(cuMemsetD32(memory, 0, 1), INVALID_VALUE);
}
END_TEST

START_TEST(a_destroyed_handle_aborts)
{
    start();
    CUstream stream = new_stream();
    CU(cuStreamDestroy(stream));
    new_stream();
    cuStreamQuery(stream);
}
END_TEST

START_TEST(any_call_or_kernel_can_be_made_to_fail)
{
    start();
    fake_gpu_fail("cuMemAlloc_v2:2:2,kernel:1:702");
    CU(GPOINTER_TO_INT(allocate(NULL)));
    FAILS(GPOINTER_TO_INT(allocate(NULL)), OUT_OF_MEMORY);
    CU(GPOINTER_TO_INT(allocate(NULL)));
    ck_assert_uint_eq(fake_gpu_calls("cuMemAlloc_v2"), 3);
    FAILS(run(kernel_of("", ""), 1, 1, NULL), LAUNCH_TIMEOUT);
}
END_TEST

TEST_SUITE(contexts)
{
    tcase_add_test_raise_signal(tests, an_old_bare_name_exists_and_aborts, SIGABRT);
    tcase_add_test(tests, the_version_asked_for_picks_the_function);
    tcase_add_test_raise_signal(tests, a_function_newer_than_the_driver_aborts, SIGABRT);
    tcase_add_test(tests, calls_fail_before_init_and_after_a_fork);
    tcase_add_exit_test(tests, a_late_exit_handler_finds_the_driver_gone, CUDA_ERROR_DEINITIALIZED);
    tcase_add_loop_test(tests, visible_devices_filters_and_renumbers, 0,
                        G_N_ELEMENTS(visibilities));
    tcase_add_test(tests, each_thread_has_its_own_stack_of_contexts);
    tcase_add_test(tests, the_last_release_resets_the_primary_context_and_leaves_it_current);
    tcase_add_test_raise_signal(tests, a_destroyed_handle_aborts, SIGABRT);
    tcase_add_test(tests, any_call_or_kernel_can_be_made_to_fail);
}
