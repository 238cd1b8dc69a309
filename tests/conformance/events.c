/* Fences, polls, host events, callbacks and times. */
#include "tests/conformance/fixture.h"

#include <glib.h>

enum { MS = 1000000 };

static kiln_event *host_event(void)
{
    kiln_event **event = event_slot();
    ASSERT_OK(kiln_host_event_create(NULL, event));
    return *event;
}

static kiln_event *set_byte(kiln_queue *queue, char *cell, char value, kiln_event *after)
{
    kiln_event **event = event_slot();
    ASSERT_OK(
        kiln_fill(queue, cell, &value, 1, 1, SUBMIT(.after = KILN_EVENTS(after), .event = event)));
    return *event;
}

START_TEST(a_marker_follows_all_earlier_commands_and_a_barrier_holds_up_later_ones)
{
    kiln_queue *queue = out_of_order_queue(test_device(_i));
    char *cells = shared_zeros(queue, 4);
    kiln_event *gate = host_event(), **marker = event_slot();
    set_byte(queue, &cells[0], 'a', gate);
    set_byte(queue, &cells[1], 'b', NULL);
    ASSERT_OK(kiln_queue_marker(queue, SUBMIT(.event = marker)));
    ASSERT_OK(kiln_event_wait(set_byte(queue, &cells[2], 'c', NULL)));
    ASSERT_OK(kiln_queue_barrier(queue, NULL));
    kiln_event *held = set_byte(queue, &cells[0], 'd', NULL);

    ck_assert_int_eq(kiln_event_wait_for(held, 5 * (uint64_t)MS), KILN_NOT_READY);
    ck_assert_int_eq(kiln_event_poll(*marker), KILN_NOT_READY);
    ASSERT_OK(kiln_host_event_signal(gate, KILN_OK, NULL));
    ASSERT_OK(kiln_event_wait(held));
    ASSERT_OK(kiln_event_poll(*marker));
    ck_assert_str_eq(cells, "dbc");
}
END_TEST

START_TEST(a_fence_fails_only_for_what_came_before_it)
{
    kiln_queue *queue = out_of_order_queue(test_device(_i));
    char *cell = shared_zeros(queue, 1);
    kiln_event *gate = host_event(), **marker = event_slot(), **failed = event_slot();
    kiln_event **barrier = event_slot();
    set_byte(queue, cell, 'a', gate);
    ASSERT_OK(kiln_queue_marker(queue, SUBMIT(.event = marker)));
    ASSERT_OK(kiln_host_task(queue, failing_task, NULL, SUBMIT(.event = failed)));
    ASSERT_FAILS(kiln_event_wait(*failed), KILN_ERROR_KERNEL, "host task");
    ASSERT_OK(kiln_queue_barrier(queue, SUBMIT(.event = barrier)));
    ASSERT_OK(kiln_host_event_signal(gate, KILN_OK, NULL));

    ASSERT_OK(kiln_event_wait(*marker));
    ASSERT_FAILS(kiln_event_wait(*barrier), KILN_ERROR_DEPENDENCY, "host task");
    ASSERT_FAILS(kiln_event_wait(set_byte(queue, cell, 'b', NULL)), KILN_ERROR_DEPENDENCY, "task");
    ASSERT_FAILS(kiln_queue_wait(queue), KILN_ERROR_KERNEL, "host task");
    ck_assert_int_eq(*cell, 'a');
    ASSERT_OK(kiln_event_wait(set_byte(queue, cell, 'c', NULL)));
}
END_TEST

START_TEST(polling_alone_sees_a_queue_finish)
{
    kiln_queue *queue = in_order_queue(test_device(_i));
    char *cell = shared_zeros(queue, 1);
    kiln_event *gate = host_event();
    ASSERT_OK(kiln_queue_marker(queue, SUBMIT(.after = KILN_EVENTS(gate))));
    ASSERT_OK(kiln_fill(queue, cell, "x", 1, 1, NULL));
    ASSERT_FAILS(kiln_queue_poll(queue), KILN_NOT_READY, "not finished");
    int64_t start = g_get_monotonic_time();
    ck_assert_int_eq(kiln_queue_wait_for(queue, 3 * (uint64_t)MS), KILN_NOT_READY);
    ck_assert_int_ge(g_get_monotonic_time() - start, 3000);
    ck_assert_int_eq(*cell, 0);

    ASSERT_OK(kiln_host_event_signal(gate, KILN_OK, NULL));
    while (kiln_queue_poll(queue) == KILN_NOT_READY)
        g_usleep(100);
    ck_assert_int_eq(*cell, 'x');
    ASSERT_OK(kiln_host_task(queue, failing_task, NULL, NULL));
    ASSERT_FAILS(kiln_queue_wait_for(queue, INT64_MAX), KILN_ERROR_KERNEL, "host task");
    ASSERT_OK(kiln_queue_poll(queue));
}
END_TEST

START_TEST(a_host_event_spreads_its_failure_or_its_abandonment)
{
    kiln_queue *queue = in_order_queue(test_device(_i));
    char *cell = shared_zeros(queue, 1);
    kiln_event *gate = host_event(), *filled = set_byte(queue, cell, 'a', gate);
    ASSERT_INVALID(kiln_host_event_signal(filled, KILN_OK, NULL), "kiln_host_event_create");
    ASSERT_OK(kiln_host_event_signal(gate, KILN_ERROR_NOT_FOUND, "no input at 100%s"));
    ASSERT_INVALID(kiln_host_event_signal(gate, KILN_OK, NULL), "already");
    ASSERT_FAILS(kiln_event_wait(gate), KILN_ERROR_NOT_FOUND, "no input at 100%s");
    ASSERT_FAILS(kiln_queue_wait(queue), KILN_ERROR_DEPENDENCY, "no input");

    ASSERT_OK(kiln_host_event_create(NULL, &gate));
    set_byte(queue, cell, 'b', gate);
    kiln_event_release(gate);
    ASSERT_FAILS(kiln_queue_wait(queue), KILN_ERROR_DEPENDENCY, "without being signalled");
    ck_assert_int_eq(*cell, 0);
    ASSERT_OK(kiln_event_wait(set_byte(queue, cell, 'c', NULL)));
}
END_TEST

typedef struct {
    sem_t called;
    kiln_queue *queue;
    const char *cell;
    char seen, message[256];
    kiln_status status;
} witness;

static void bear_witness(kiln_event *event, kiln_status status, void *data)
{
    witness *w = data;
    g_strlcpy(w->message, kiln_error_message(), sizeof w->message);
    w->status = status;
    w->seen = *w->cell;
    ck_assert_int_eq(kiln_event_poll(event), status);
    kiln_queue_wait(w->queue);
    sem_post(&w->called);
}

START_TEST(a_callback_comes_once_its_event_has_finished_in_any_way)
{
    kiln_queue *queue = in_order_queue(test_device(_i));
    char *cell = shared_zeros(queue, 1);
    static witness w;
    w = (witness){.queue = queue, .cell = cell};
    sem_init(&w.called, 0, 0);
    kiln_event *gate = host_event(), *filled = set_byte(queue, cell, 'a', gate);
    ASSERT_OK(kiln_event_on_finish(filled, bear_witness, &w));
    ASSERT_OK(kiln_host_event_signal(gate, KILN_OK, NULL));
    sem_wait(&w.called);
    ck_assert(w.status == KILN_OK && w.seen == 'a');

    *cell = 'b';
    ASSERT_OK(kiln_event_on_finish(filled, bear_witness, &w));
    sem_wait(&w.called);
    ck_assert(w.status == KILN_OK && w.seen == 'b');

    ASSERT_OK(kiln_host_event_create(NULL, &gate));
    ASSERT_OK(kiln_event_on_finish(gate, bear_witness, &w));
    kiln_event_release(gate);
    sem_wait(&w.called);
    ck_assert_int_eq(w.status, KILN_ERROR_DEPENDENCY);
    ASSERT_CONTAINS(w.message, "without being signalled");
    ck_assert_int_eq(sem_trywait(&w.called), -1);
}
END_TEST

static kiln_status explain_and_tidy_up(void *unused)
{
    (void)unused;
    kiln_status status = kiln_host_task_fail(KILN_ERROR_NOT_FOUND, "mesh %d is missing", 7);
    kiln_queue_wait(NULL);
    return status;
}

START_TEST(a_host_task_fails_with_its_own_message)
{
    kiln_queue *queue = in_order_queue(test_device(_i));
    kiln_event **after = event_slot();
    ASSERT_OK(kiln_host_task(queue, explain_and_tidy_up, NULL, NULL));
    ASSERT_OK(kiln_queue_marker(queue, SUBMIT(.event = after)));
    ASSERT_FAILS(kiln_event_wait(*after), KILN_ERROR_DEPENDENCY, "mesh 7 is missing");
    ck_assert_int_eq(kiln_queue_wait(queue), KILN_ERROR_NOT_FOUND);
    ck_assert_str_eq(kiln_error_message(), "a host task failed: mesh 7 is missing");
}
END_TEST

static uint64_t time_of(const kiln_event *event, kiln_event_key key)
{
    uint64_t ns = 0;
    ASSERT_OK(kiln_event_property(event, key, &ns));
    return ns;
}

static uint64_t host_time(void)
{
    return (uint64_t)g_get_monotonic_time() * 1000;
}

static kiln_status nap(void *unused)
{
    (void)unused;
    g_usleep(2000);
    return KILN_OK;
}

START_TEST(profiled_commands_have_times_in_order_on_the_hosts_clock)
{
    enum { N = 4096, COMMANDS = 6 };
    static kiln_queue *queue;
    static kiln_event *events[COMMANDS];
    static uint32_t result[N];
    ASSERT_OK(
        kiln_queue_create(test_device(_i), KILN_DESC(kiln_queue_desc, .profiling = true), &queue));
    uint32_t *cells = kiln_malloc_device(queue, sizeof result);
    kiln_event *gate = host_event();
    uint64_t before = host_time(), ns = 0;
    ASSERT_OK(kiln_fill(queue, cells, &(uint32_t){1}, sizeof *cells, N,
                        SUBMIT(.after = KILN_EVENTS(gate), .event = &events[0])));
    ASSERT_OK(launch_step(queue, step_kernel(NULL), cells, cells, 1,
                          LAUNCH(KILN_RANGE(N), .event = &events[1])));
    ASSERT_OK(kiln_queue_marker(queue, SUBMIT(.event = &events[2])));
    ASSERT_OK(kiln_host_task(queue, nap, NULL, SUBMIT(.event = &events[3])));
    ASSERT_OK(kiln_copy(queue, result, cells, sizeof result, SUBMIT(.event = &events[4])));
    ASSERT_OK(kiln_copy(queue, NULL, NULL, 0, SUBMIT(.event = &events[5])));
    ASSERT_FAILS(kiln_event_property(events[1], KILN_EVENT_ENDED_NS, &ns), KILN_NOT_READY, "wait");
    uint64_t opened = host_time(), previous = opened;
    ASSERT_OK(kiln_host_event_signal(gate, KILN_OK, NULL));
    ASSERT_OK(kiln_queue_wait(queue));

    for (size_t i = 0; i < COMMANDS; i++) {
        ck_assert_uint_ge(time_of(events[i], KILN_EVENT_SUBMITTED_NS), before);
        ck_assert_uint_le(time_of(events[i], KILN_EVENT_SUBMITTED_NS), opened + 1000);
        uint64_t started = time_of(events[i], KILN_EVENT_STARTED_NS);
        ck_assert_uint_ge(started, previous);
        previous = time_of(events[i], KILN_EVENT_ENDED_NS);
        ck_assert_uint_gt(previous, started + (i == 3 ? 2 * MS : 0));
    }
    ck_assert_uint_le(previous, host_time() + 1000);
    ck_assert_uint_eq(result[N - 1], 5);
    ASSERT_INVALID(kiln_event_property(gate, KILN_EVENT_ENDED_NS, &ns), ".profiling");
    ASSERT_FAILS(kiln_event_property(events[0], 1, &ns), KILN_ERROR_NOT_FOUND, "kiln_event_key");
}
END_TEST

TEST_SUITE(events)
{
    ADD_DEVICE_TEST(tests, a_marker_follows_all_earlier_commands_and_a_barrier_holds_up_later_ones);
    ADD_DEVICE_TEST(tests, a_fence_fails_only_for_what_came_before_it);
    ADD_DEVICE_TEST(tests, polling_alone_sees_a_queue_finish);
    ADD_DEVICE_TEST(tests, a_host_event_spreads_its_failure_or_its_abandonment);
    ADD_DEVICE_TEST(tests, a_callback_comes_once_its_event_has_finished_in_any_way);
    ADD_DEVICE_TEST(tests, a_host_task_fails_with_its_own_message);
    ADD_DEVICE_TEST(tests, profiled_commands_have_times_in_order_on_the_hosts_clock);
}
