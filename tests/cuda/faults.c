#include "tests/cuda/fixture.h"

#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

START_TEST(idle_memory_is_given_back_before_an_allocation_fails)
{
    const size_t mib = 1 << 20;
    g_setenv("FAKE_GPU_MEMORY_MIB", "16", TRUE);
    kiln_queue *queue = start("sm_86");
    ASSERT_OK(kiln_free(queue, kiln_malloc_device(queue, 2 * mib)));
    ASSERT_OK(kiln_queue_wait(queue));
    void *all = kiln_malloc_device(queue, 16 * mib);
    ck_assert_msg(all, "%s", kiln_error_message());
    ck_assert_ptr_null(kiln_malloc_device(queue, mib));
    ASSERT_CONTAINS(kiln_error_message(), "1048576 bytes on cuda:0: 0 of its 16777216 bytes");
    ASSERT_OK(kiln_free(queue, all));
    assert_queue_works(queue);
}
END_TEST

START_TEST(a_rejected_module_shows_the_log_and_can_be_tried_again)
{
    kiln_queue *queue = start("sm_86");
    uint32_t *cell = device_cells(queue, 1);
    kiln_kernel *step = step_kernel(NULL);
    inject("cuModuleLoadDataEx:1:218");
    ASSERT_OK(launch_step(queue, step, cell, cell, 1, LAUNCH(KILN_RANGE(1))));
    ASSERT_FAILS(kiln_queue_wait(queue), KILN_ERROR_COMPILE, "kernel step", "INVALID_PTX)\nptxas");
    ASSERT_OK(launch_step(queue, step, cell, cell, 2, LAUNCH(KILN_RANGE(1))));
    ck_assert_uint_eq(read_cell(queue, cell), 2);
}
END_TEST

START_TEST(a_wild_access_names_its_kernel_and_loses_that_card_alone)
{
    kiln_queue *queue = start("sm_86,sm_86"), *other = in_order_queue(selected(NULL, "cuda:1"));
    uint32_t *cell = device_cells(queue, 1), result = 7;
    atomic_int ran = 0;
    kiln_event **copied = event_slot();
    ASSERT_OK(launch_step(queue, step_kernel(NULL), NULL, cell, 1, LAUNCH(KILN_RANGE(1))));
    ASSERT_OK(kiln_copy(queue, &result, cell, sizeof result, SUBMIT(.event = copied)));
    ASSERT_OK(kiln_host_task(other, count_task, &ran, SUBMIT(.after = KILN_EVENTS(*copied))));
    ASSERT_FAILS(kiln_queue_wait(queue), KILN_ERROR_DEVICE_LOST, "cuda:0 is lost",
                 "outside its allocations while running kernel step", "KILN_DEVICE=check");
    ASSERT_FAILS(kiln_queue_wait(other), KILN_ERROR_DEPENDENCY, "kernel step");
    ck_assert(ran == 0 && result == 7);

    ASSERT_OK(kiln_fill(queue, cell, "", 1, 1, NULL));
    ASSERT_OK(kiln_free(queue, cell));
    ASSERT_FAILS(kiln_queue_wait(queue), KILN_ERROR_DEVICE_LOST, "kernel step");
    assert_queue_works(other);
    assert_queue_works(in_order_queue(selected(NULL, "cpu")));
}
END_TEST

START_TEST(a_loss_ends_the_waits_of_every_lane)
{
    kiln_queue *queue = out_of_order_queue(kiln_queue_device(start("sm_86")));
    uint32_t *cells = device_cells(queue, 40);
    kiln_kernel *step = step_kernel(NULL);
    inject("kernel:10:702");
    for (size_t i = 0; i < 40; i++)
        ASSERT_OK(launch_step(queue, step, cells + i, cells + i, 1, LAUNCH(KILN_RANGE(1))));
    ASSERT_FAILS(kiln_queue_wait(queue), KILN_ERROR_DEVICE_LOST, "time limit", "kernel step");
}
END_TEST

static const char *const refusable[] = {
    "cuLaunchKernel", "cuModuleGetFunction", "cuFuncGetAttribute", "cuMemcpyAsync",
    "cuMemHostAlloc", "cuMemsetD32Async",    "cuCtxPushCurrent_v2"};

START_TEST(a_refused_call_fails_its_command_and_the_queue_recovers)
{
    kiln_queue *queue = start("sm_86");
    uint32_t *cell = device_cells(queue, 1), result = 0;
    inject(test_format("%s:1+:2", refusable[_i]));
    ASSERT_OK(kiln_fill(queue, cell, "abcd", 4, 1, NULL));
    ASSERT_OK(launch_step(queue, step_kernel(NULL), cell, cell, 1, LAUNCH(KILN_RANGE(1))));
    ASSERT_OK(kiln_copy(queue, &result, cell, sizeof result, NULL));
    ASSERT_FAILS(kiln_queue_wait(queue), KILN_ERROR_OUT_OF_MEMORY, "cuda:0");
    ck_assert_uint_eq(result, 0);
    inject("");
    assert_queue_works(queue);
}
END_TEST

START_TEST(commands_still_finish_with_no_event_to_be_had)
{
    kiln_queue *queue = start("sm_86");
    inject("cuEventCreate:1+:2");
    assert_queue_works(queue);
}
END_TEST

static void assert_child_succeeds(pid_t child)
{
    int status = -1;
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    ck_assert_int_eq(status, 0);
}

static sem_t *leave_work_in_flight(kiln_queue *queue, uint32_t *cell)
{
    bind_card(0);
    sem_t *gate = hold(stream_of(queue));
    ASSERT_OK(kiln_fill(queue, cell, &(uint32_t){9}, 4, 1, SUBMIT(.event = event_slot())));
    return gate;
}

START_TEST(exit_does_not_wait_for_work_in_flight)
{
    test_use_fake_gpu("sm_86");
    pid_t child = fork();
    if (child == 0) {
        kiln_queue *queue = start("sm_86");
        leave_work_in_flight(queue, device_cells(queue, 1));
        exit(0);
    }
    assert_child_succeeds(child);
}
END_TEST

START_TEST(a_forks_child_is_refused_the_card_and_leaves_the_parent_be)
{
    kiln_queue *queue = start("sm_86");
    uint32_t *cell = device_cells(queue, 1);
    sem_t *gate = leave_work_in_flight(queue, cell);
    pid_t child = test_fork();
    if (child == 0) {
        kiln_device *device = NULL;
        ASSERT_INVALID(kiln_queue_wait(queue), "before fork");
        kiln_queue_release(queue);
        ASSERT_FAILS(kiln_device_select(NULL, "cuda", &device), KILN_ERROR_NOT_FOUND, "use exec");
        _exit(0);
    }
    assert_child_succeeds(child);
    sem_post(gate);
    ck_assert_uint_eq(read_cell(queue, cell), 9);
}
END_TEST

TEST_SUITE(faults)
{
    tcase_add_test(tests, idle_memory_is_given_back_before_an_allocation_fails);
    tcase_add_test(tests, a_rejected_module_shows_the_log_and_can_be_tried_again);
    tcase_add_test(tests, a_wild_access_names_its_kernel_and_loses_that_card_alone);
    tcase_add_test(tests, a_loss_ends_the_waits_of_every_lane);
    tcase_add_loop_test(tests, a_refused_call_fails_its_command_and_the_queue_recovers, 0,
                        G_N_ELEMENTS(refusable));
    tcase_add_test(tests, commands_still_finish_with_no_event_to_be_had);
    tcase_add_test(tests, exit_does_not_wait_for_work_in_flight);
    tcase_add_test(tests, a_forks_child_is_refused_the_card_and_leaves_the_parent_be);
}
