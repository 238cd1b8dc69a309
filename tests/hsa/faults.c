/* Whatever goes wrong, nothing hangs or aborts, and the message says what it was. */
#include "tests/hsa/fixture.h"

#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define ONE KILN_RANGE(1)

/* Loads the kernels that these tests use, so that each launch goes straight to a ring. */
static kiln_queue *warm_queue(uint32_t **cell)
{
    kiln_queue *queue = queue_on("gfx908");
    *cell = shared_zeros(queue, sizeof **cell);
    ASSERT_OK(run(queue, "bump", *cell, LAUNCH(ONE)));
    ASSERT_OK(kiln_queue_wait(queue));
    **cell = 0;
    ASSERT_OK(run(queue, "give_up", NULL, LAUNCH(ONE)));
    ASSERT_FAILS(kiln_queue_wait(queue), KILN_ERROR_KERNEL, "give_up");
    return queue;
}

START_TEST(full_memory_is_reported_and_freed_memory_is_reused)
{
    g_setenv("FAKE_GPU_MEMORY_MIB", "16", TRUE);
    kiln_queue *queue = queue_on("gfx908");
    ck_assert_ptr_null(kiln_malloc_device(queue, 20 << 20));
    ASSERT_CONTAINS(kiln_error_message(), "20971520 bytes on hsa:0");
    ASSERT_CONTAINS(kiln_error_message(), "has 16777216 bytes");
    ck_assert_ptr_null(kiln_malloc_host(queue, SIZE_MAX));
    ASSERT_OK(kiln_free(queue, device_memory(queue, 1 << 20)));
    ASSERT_OK(kiln_queue_wait(queue));
    device_memory(queue, 16 << 20);
    assert_queue_works(queue);
}
END_TEST

START_TEST(launch_past_a_limit_names_the_value_and_the_limit)
{
    kiln_queue *queue = queue_on("gfx908");
    ASSERT_INVALID(run(queue, "bump", NULL, LAUNCH(KILN_RANGE(2048), .local = KILN_RANGE(2048))),
                   "kernel bump", "2048", "at most 1024");
}
END_TEST

START_TEST(lack_of_scratch_fails_only_that_launch)
{
    g_setenv("FAKE_GPU_SCRATCH_BYTES", "1000", TRUE);
    kiln_queue *queue = queue_on("gfx908");
    ASSERT_OK(run(queue, "shuffle", NULL, LAUNCH(ONE)));
    ASSERT_FAILS(kiln_queue_wait(queue), KILN_ERROR_OUT_OF_MEMORY, "kernel shuffle needs 20",
                 "private memory", "4294967296 bytes");
    assert_queue_works(queue);
}
END_TEST

START_TEST(fault_names_its_kernel_and_stops_what_follows)
{
    uint32_t *cell = NULL;
    kiln_queue *queue = warm_queue(&cell);
    kiln_event **before = event_slot();
    ASSERT_OK(run(queue, "bump", cell, LAUNCH(ONE, .event = before)));
    ASSERT_OK(run(queue, "give_up", NULL, LAUNCH(ONE)));
    /* Some are on the ring or in the backlog by the time of the fault, and some come after it. */
    for (int i = 0; i < 400; i++) {
        ASSERT_OK(run(queue, "bump", cell, LAUNCH(ONE)));
        g_usleep(i == 200 ? 5000 : 0);
    }
    ASSERT_FAILS(kiln_queue_wait(queue), KILN_ERROR_KERNEL,
                 "kernel give_up used an invalid address on hsa:0");
    ASSERT_OK(kiln_event_wait(*before));
    assert_queue_works(queue);
    ck_assert_uint_eq(*cell, 1);
}
END_TEST

START_TEST(launch_soon_after_an_unreported_fault_is_skipped)
{
    uint32_t *cell = NULL;
    kiln_queue *queue = warm_queue(&cell);
    ASSERT_OK(run(queue, "give_up", NULL, LAUNCH(ONE)));
    while (calls_of("hsa_queue_destroy") < 2)
        g_usleep(1000);
    ASSERT_OK(run(queue, "bump", cell, LAUNCH(ONE)));
    ASSERT_FAILS(kiln_queue_wait(queue), KILN_ERROR_KERNEL,
                 "kernel give_up used an invalid address");
    assert_queue_works(queue);
    ck_assert_uint_eq(*cell, 0);
}
END_TEST

START_TEST(fault_fails_dependants_on_other_rings_and_spares_the_rest)
{
    uint32_t *cell = NULL;
    kiln_queue *first = warm_queue(&cell);
    kiln_device *device = kiln_queue_device(first);
    kiln_queue *second = in_order_queue(device), *third = in_order_queue(device);
    kiln_queue *bystander = in_order_queue(device);
    kiln_event **faulted = event_slot(), **skipped = event_slot();
    int *held = hold(first, NULL), *standing_by = hold(bystander, NULL);
    ASSERT_OK(run(first, "give_up", NULL, LAUNCH(ONE, .event = faulted)));
    ASSERT_OK(
        run(second, "bump", cell, LAUNCH(ONE, .after = KILN_EVENTS(*faulted), .event = skipped)));
    ASSERT_OK(run(third, "bump", cell, LAUNCH(ONE, .after = KILN_EVENTS(*skipped))));
    let_go(held);
    ASSERT_FAILS(kiln_event_wait(*faulted), KILN_ERROR_KERNEL,
                 "kernel give_up used an invalid address");
    ASSERT_FAILS(kiln_queue_wait(second), KILN_ERROR_DEPENDENCY,
                 "kernel give_up used an invalid address");
    ASSERT_FAILS(kiln_queue_wait(third), KILN_ERROR_DEPENDENCY,
                 "kernel give_up used an invalid address");
    let_go(standing_by);
    ASSERT_OK(kiln_queue_wait(bystander));
    ck_assert_uint_eq(*cell, 0);
}
END_TEST

START_TEST(command_behind_a_fault_on_a_shared_ring_is_told_why)
{
    g_setenv("FAKE_GPU_QUEUES", "1", TRUE);
    uint32_t *cell = NULL;
    kiln_queue *first = warm_queue(&cell), *second = in_order_queue(kiln_queue_device(first));
    int *held = hold(first, NULL);
    ASSERT_OK(run(first, "give_up", NULL, LAUNCH(ONE)));
    ASSERT_OK(run(second, "bump", cell, LAUNCH(ONE)));
    let_go(held);
    ASSERT_FAILS(kiln_queue_wait(second), KILN_ERROR_DEPENDENCY, "shared a hardware queue",
                 "kernel give_up used an invalid address");
    assert_queue_works(second);
}
END_TEST

START_TEST(exception_of_the_hardware_is_put_into_words)
{
    enum { EXCEPTION = 0x1016, ILLEGAL_INSTRUCTION = 42 }; /* of hsa.h and hsa_ext_amd.h */
    static const struct {
        int code;
        const char *words;
    } exceptions[] = {{EXCEPTION, "kernel bump trapped"},
                      {ILLEGAL_INSTRUCTION, "illegal instruction"}};
    uint32_t *cell = NULL;
    kiln_queue *queue = warm_queue(&cell);
    for (size_t i = 0; i < G_N_ELEMENTS(exceptions); i++) {
        inject(test_format("kernel:1+:%d", exceptions[i].code));
        ASSERT_OK(run(queue, "bump", cell, LAUNCH(ONE)));
        ASSERT_FAILS(kiln_queue_wait(queue), KILN_ERROR_KERNEL, exceptions[i].words);
    }
}
END_TEST

START_TEST(page_fault_loses_that_card_alone)
{
    kiln_queue *queue = queue_on("gfx908,gfx908"), *other = in_order_queue(selected(NULL, "hsa:1"));
    uint32_t *cell = device_memory(queue, sizeof *cell), value = 0;
    kiln_event **strayed = event_slot();
    ASSERT_OK(run(queue, "stray", NULL, LAUNCH(ONE, .event = strayed)));
    ASSERT_OK(run(other, "bump", NULL, LAUNCH(ONE, .after = KILN_EVENTS(*strayed))));
    ASSERT_FAILS(kiln_queue_wait(queue), KILN_ERROR_DEVICE_LOST, "hsa:0", "page fault at 0x10000",
                 "KILN_DEVICE=check", "while running kernel stray");
    ASSERT_FAILS(kiln_queue_wait(other), KILN_ERROR_DEPENDENCY, "kernel stray");

    ASSERT_OK(run(queue, "stray", NULL, LAUNCH(ONE)));
    ASSERT_FAILS(kiln_queue_wait(queue), KILN_ERROR_DEVICE_LOST, "kernel stray");
    ASSERT_OK(kiln_copy(queue, &value, cell, sizeof value, NULL));
    ASSERT_FAILS(kiln_queue_wait(queue), KILN_ERROR_DEVICE_LOST, "kernel stray");
    ck_assert_ptr_null(kiln_malloc_device(queue, 1));
    ASSERT_OK(kiln_free(queue, cell));
    ASSERT_OK(kiln_queue_wait(queue));
    assert_queue_works(other);
    assert_queue_works(in_order_queue(selected(NULL, "cpu")));
}
END_TEST

/* The runtime reports only the first. A kernel that is merely long must not pass for one. */
START_TEST(later_page_fault_loses_its_card_too)
{
    kiln_queue *first = queue_on("gfx908,gfx908,gfx908");
    kiln_queue *second = in_order_queue(selected(NULL, "hsa:1"));
    kiln_queue *busy = in_order_queue(selected(NULL, "hsa:2"));
    int *held = hold(busy, NULL);
    ASSERT_OK(run(first, "stray", NULL, LAUNCH(ONE)));
    ASSERT_FAILS(kiln_queue_wait(first), KILN_ERROR_DEVICE_LOST, "hsa:0", "page fault at");
    ASSERT_OK(run(second, "stray", NULL, LAUNCH(ONE)));
    ASSERT_FAILS(kiln_queue_wait(second), KILN_ERROR_DEVICE_LOST, "hsa:1", "stopped answering",
                 "while running kernel stray");
    let_go(held);
    ASSERT_OK(kiln_queue_wait(busy));
}
END_TEST

START_TEST(loss_ends_the_work_of_every_queue)
{
    enum { BYTES = 8 << 20, COPIES = 200 };
    uint32_t *cell = NULL;
    kiln_queue *first = warm_queue(&cell);
    kiln_queue *second = in_order_queue(kiln_queue_device(first));
    kiln_queue *third = in_order_queue(kiln_queue_device(first));
    char *to = device_memory(third, BYTES), *from = device_memory(third, BYTES);
    hold(second, NULL);
    for (int i = 0; i < COPIES; i++)
        ASSERT_OK(kiln_copy(third, to, from, BYTES, NULL));
    inject("page_fault:1+:1");
    ASSERT_OK(run(first, "bump", cell, LAUNCH(ONE)));
    ASSERT_FAILS(kiln_queue_wait(first), KILN_ERROR_DEVICE_LOST, "kernel bump", "kernel spin");
    ASSERT_FAILS(kiln_queue_wait(second), KILN_ERROR_DEVICE_LOST, "page fault");
    ASSERT_FAILS(kiln_queue_wait(third), KILN_ERROR_DEVICE_LOST, "page fault");
}
END_TEST

START_TEST(failed_copy_stops_what_follows)
{
    uint32_t *cell = NULL, value = 0;
    kiln_queue *queue = warm_queue(&cell);
    inject("copy:1+:1");
    ASSERT_OK(kiln_copy(queue, device_memory(queue, 4), &value, sizeof value, NULL));
    ASSERT_OK(run(queue, "bump", cell, LAUNCH(ONE)));
    ASSERT_FAILS(kiln_queue_wait(queue), KILN_ERROR_DEVICE_LOST, "copy of 4 bytes failed on hsa:0");
    ck_assert_uint_eq(*cell, 0);
}
END_TEST

static const char *const fallible[] = {
    "hsa_init:1",
    "hsa_iterate_agents:2",
    "hsa_agent_get_info:4",
    "hsa_amd_memory_pool_get_info:3",
    "hsa_amd_register_system_event_handler:1",
    "hsa_queue_create:1",
    "hsa_amd_signal_create:1",
    "hsa_amd_signal_create:2",
    "hsa_amd_signal_create:3+",
    "hsa_amd_memory_pool_allocate:1",
    "hsa_amd_memory_pool_allocate:3",
    "hsa_amd_agents_allow_access:2",
    "hsa_code_object_reader_create_from_memory:1",
    "hsa_executable_create_alt:1",
    "hsa_executable_load_agent_code_object:1",
    "hsa_executable_freeze:1",
    "hsa_executable_get_symbol_by_name:1",
    "hsa_amd_memory_async_copy:2",
    "barrier:1",
};

static kiln_status use_everything(void)
{
    static kiln_device *device;
    static kiln_queue *queue;
    static uint32_t value;
    if (kiln_device_select(NULL, "hsa", &device) != KILN_OK ||
        kiln_queue_create(device, NULL, &queue) != KILN_OK)
        return KILN_ERROR_NOT_FOUND;
    uint32_t *cell = device_memory(queue, sizeof *cell);
    ASSERT_OK(kiln_copy(queue, cell, &value, sizeof value, NULL));
    ASSERT_OK(run(queue, "bump", cell, LAUNCH(ONE)));
    ASSERT_OK(kiln_copy(queue, &value, cell, sizeof value, NULL));
    return kiln_queue_wait(queue);
}

START_TEST(any_refusal_of_the_runtime_reaches_the_caller)
{
    g_setenv("FAKE_GPU_FAIL", test_format("%s:4096", fallible[_i]), TRUE);
    test_use_fake_gpu("gfx908");
    ck_assert_msg(use_everything() != KILN_OK, "%s went unnoticed", fallible[_i]);
    ASSERT_CONTAINS(kiln_error_message(), "(HSA_STATUS_ERROR)");
}
END_TEST

START_TEST(exit_does_not_wait_for_work_in_flight)
{
    uint32_t *cell = NULL;
    kiln_queue *queue = warm_queue(&cell);
    hold(queue, NULL);
    for (int i = 0; i < 300; i++)
        ASSERT_OK(run(queue, "bump", cell, LAUNCH(ONE)));
    exit(7);
}
END_TEST

/* The double aborts at any call from the child. */
START_TEST(child_of_a_fork_is_refused_the_card_and_leaves_the_parent_be)
{
    kiln_queue *queue = queue_on("gfx908");
    int *held = hold(queue, NULL);
    pid_t child = test_fork();
    if (child == 0) {
        kiln_device *device = NULL;
        ASSERT_INVALID(kiln_queue_wait(queue), "before fork");
        ASSERT_FAILS(kiln_device_select(NULL, "hsa", &device), KILN_ERROR_NOT_FOUND, "forked");
        ASSERT_OK(kiln_device_select(NULL, "cpu", &device));
        kiln_queue_release(queue);
        _exit(0);
    }
    int status = -1;
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    ck_assert_int_eq(status, 0);
    let_go(held);
    ASSERT_OK(kiln_queue_wait(queue));
}
END_TEST

TEST_SUITE(faults)
{
    tcase_add_test(tests, full_memory_is_reported_and_freed_memory_is_reused);
    tcase_add_test(tests, launch_past_a_limit_names_the_value_and_the_limit);
    tcase_add_test(tests, lack_of_scratch_fails_only_that_launch);
    tcase_add_test(tests, fault_names_its_kernel_and_stops_what_follows);
    tcase_add_test(tests, launch_soon_after_an_unreported_fault_is_skipped);
    tcase_add_test(tests, fault_fails_dependants_on_other_rings_and_spares_the_rest);
    tcase_add_test(tests, command_behind_a_fault_on_a_shared_ring_is_told_why);
    tcase_add_test(tests, exception_of_the_hardware_is_put_into_words);
    tcase_add_test(tests, page_fault_loses_that_card_alone);
    tcase_add_test(tests, later_page_fault_loses_its_card_too);
    tcase_add_test(tests, loss_ends_the_work_of_every_queue);
    tcase_add_test(tests, failed_copy_stops_what_follows);
    tcase_add_loop_test(tests, any_refusal_of_the_runtime_reaches_the_caller, 0,
                        G_N_ELEMENTS(fallible));
    tcase_add_exit_test(tests, exit_does_not_wait_for_work_in_flight, 7);
    tcase_add_test(tests, child_of_a_fork_is_refused_the_card_and_leaves_the_parent_be);
}
