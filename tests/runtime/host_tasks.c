#include "tests/conformance/fixture.h"

#include <pthread.h>

static kiln_status meet(void *barrier)
{
    pthread_barrier_wait(barrier);
    return KILN_OK;
}

START_TEST(tasks_that_wait_for_each_other_all_run_at_once)
{
    enum { TASKS = 100 };
    kiln_queue *queue = out_of_order_queue(NULL);
    kiln_event **opened = event_slot();
    pthread_barrier_t barrier;
    pthread_barrier_init(&barrier, NULL, TASKS);
    /* Half become ready in one step, and half one by one. */
    sem_t *gate = add_gate(queue, opened);
    for (int i = 0; i < TASKS; i++)
        ASSERT_OK(kiln_host_task(queue, meet, &barrier,
                                 SUBMIT(.after = KILN_EVENTS(i % 2 ? *opened : NULL))));
    sem_post(gate);
    ASSERT_OK(kiln_queue_wait(queue));
}
END_TEST

static kiln_status use_another_queue(void *counter)
{
    assert_queue_works(in_order_queue(NULL));
    return count_task(counter);
}

START_TEST(a_task_may_launch_and_wait)
{
    kiln_queue *queue = in_order_queue(NULL);
    atomic_int count = 0;
    ASSERT_OK(kiln_host_task(queue, use_another_queue, &count, NULL));
    ASSERT_OK(kiln_queue_wait(queue));
    ck_assert_int_eq(count, 1);
}
END_TEST

static kiln_status wait_for_queue(void *queue)
{
    return kiln_queue_wait(queue);
}

static kiln_status wait_for_event(void *slot)
{
    return kiln_event_wait(*(kiln_event **)slot);
}

START_TEST(a_task_that_waits_for_itself_fails_in_place_of_hanging)
{
    kiln_queue *queue = in_order_queue(NULL);
    ASSERT_OK(kiln_host_task(queue, wait_for_queue, queue, NULL));
    ASSERT_INVALID(kiln_queue_wait(queue), "host task", "its own end");

    kiln_event **later = event_slot();
    sem_t *gate = add_gate(queue, NULL);
    ASSERT_OK(kiln_host_task(queue, wait_for_event, (void *)later, NULL));
    ASSERT_OK(kiln_copy(queue, NULL, NULL, 0, SUBMIT(.event = later)));
    sem_post(gate);
    ASSERT_INVALID(kiln_queue_wait(queue), "kiln_event_wait", "its own end");
}
END_TEST

START_TEST(a_task_that_waits_for_what_follows_it_on_another_queue_fails_too)
{
    kiln_queue *queue = in_order_queue(NULL), *other = out_of_order_queue(NULL);
    kiln_event **task = event_slot();
    sem_t *gate = add_gate(queue, NULL);
    ASSERT_OK(kiln_host_task(queue, wait_for_queue, other, SUBMIT(.event = task)));
    ASSERT_OK(kiln_copy(other, NULL, NULL, 0, SUBMIT(.after = KILN_EVENTS(*task))));
    ASSERT_OK(kiln_queue_marker(other, NULL));
    sem_post(gate);
    ASSERT_INVALID(kiln_queue_wait(queue), "kiln_queue_wait", "follows this host task");
}
END_TEST

START_TEST(a_failure_runs_down_a_chain_of_any_length)
{
    kiln_queue *queue = in_order_queue(NULL);
    kiln_event **last = event_slot();
    atomic_int count = 0;
    sem_t *gate = add_gate(queue, NULL);
    ASSERT_OK(kiln_host_task(queue, failing_task, NULL, NULL));
    kiln_status status = KILN_OK;
    for (int i = 0; i < 100000 && status == KILN_OK; i++)
        status = kiln_host_task(queue, count_task, &count, NULL);
    ASSERT_OK(status);
    ASSERT_OK(kiln_host_task(queue, count_task, &count, SUBMIT(.event = last)));
    sem_post(gate);
    ASSERT_FAILS(kiln_event_wait(*last), KILN_ERROR_DEPENDENCY, "KILN_ERROR_KERNEL");
    ck_assert_int_eq(count, 0);
}
END_TEST

TEST_SUITE(host_tasks)
{
    tcase_add_test(tests, tasks_that_wait_for_each_other_all_run_at_once);
    tcase_add_test(tests, a_task_may_launch_and_wait);
    tcase_add_test(tests, a_task_that_waits_for_itself_fails_in_place_of_hanging);
    tcase_add_test(tests, a_task_that_waits_for_what_follows_it_on_another_queue_fails_too);
    tcase_add_test(tests, a_failure_runs_down_a_chain_of_any_length);
}
