#include "tests/conformance/fixture.h"

#include <glib.h>
#include <pthread.h>

enum { N = 100 };

START_TEST(submission_copies_arguments_and_does_not_wait)
{
    kiln_queue *queue = in_order_queue(test_device(_i));
    kiln_kernel *step = step_kernel(NULL);
    uint32_t *cells = kiln_malloc_device(queue, N * sizeof *cells), result[N] = {0}, value = 1;

    sem_t *gate = add_gate(queue, NULL);
    ASSERT_OK(kiln_fill(queue, cells, &value, sizeof value, N, NULL));
    value = 2;
    kiln_arg args[] = {KILN_ARG(cells), KILN_ARG(cells), KILN_ARG(value)};
    ASSERT_OK(kiln_launch(queue, step, args, 3, LAUNCH(KILN_RANGE(N))));
    value = 99;
    ASSERT_OK(kiln_copy(queue, result, cells, sizeof result, NULL));
    ASSERT_OK(kiln_free(queue, cells));
    ck_assert_uint_eq(result[N - 1], 0);

    sem_post(gate);
    ASSERT_OK(kiln_queue_wait(queue));
    ck_assert_uint_eq(result[N - 1], 3 * 1 + 1 + 2);
}
END_TEST

START_TEST(independent_commands_pass_a_blocked_one)
{
    kiln_queue *queue = out_of_order_queue(test_device(_i));
    kiln_kernel *step = step_kernel(NULL);
    uint32_t *held = shared_zeros(queue, sizeof *held),
             *passing = shared_zeros(queue, sizeof *held);
    kiln_event **opened = event_slot(), **passed = event_slot();

    sem_t *gate = add_gate(queue, opened);
    ASSERT_OK(launch_step(queue, step, held, held, 1,
                          LAUNCH(KILN_RANGE(1), .after = KILN_EVENTS(NULL, *opened))));
    ASSERT_OK(
        launch_step(queue, step, passing, passing, 2, LAUNCH(KILN_RANGE(1), .event = passed)));
    ASSERT_OK(kiln_event_wait(*passed));
    ck_assert_uint_eq(*passing, 2);
    ck_assert_uint_eq(*held, 0);

    sem_post(gate);
    ASSERT_OK(kiln_queue_wait(queue));
    ck_assert_uint_eq(*held, 1);
}
END_TEST

START_TEST(empty_commands_keep_their_place)
{
    kiln_queue *queue = out_of_order_queue(test_device(_i));
    uint32_t *cell = shared_zeros(queue, sizeof *cell);
    kiln_event **failed = event_slot(), **launched = event_slot(), **copied = event_slot();
    kiln_event **filled = event_slot();
    ASSERT_OK(launch_step(queue, step_kernel(NULL), cell, cell, 1, LAUNCH(KILN_RANGE(4, 0))));
    ASSERT_OK(kiln_queue_wait(queue));
    ck_assert_uint_eq(*cell, 0);

    ASSERT_OK(kiln_host_task(queue, failing_task, NULL, SUBMIT(.event = failed)));
    ASSERT_OK(launch_step(queue, step_kernel(NULL), cell, cell, 1,
                          LAUNCH(KILN_RANGE(0), .after = KILN_EVENTS(*failed), .event = launched)));
    ASSERT_OK(
        kiln_copy(queue, NULL, NULL, 0, SUBMIT(.after = KILN_EVENTS(*launched), .event = copied)));
    ASSERT_OK(
        kiln_fill(queue, NULL, cell, 4, 0, SUBMIT(.after = KILN_EVENTS(*copied), .event = filled)));
    ASSERT_FAILS(kiln_event_wait(*filled), KILN_ERROR_DEPENDENCY, "host task");
}
END_TEST

START_TEST(a_failure_spreads_until_the_wait_that_reports_it)
{
    kiln_queue *queue = in_order_queue(test_device(_i)), *other = out_of_order_queue(NULL);
    kiln_kernel *step = step_kernel(NULL);
    uint32_t *cell = shared_zeros(queue, sizeof *cell);
    void *spare = kiln_malloc_device(queue, 1);
    kiln_event **failed = event_slot(), **skipped = event_slot(), **late = event_slot();
    atomic_int dependent = 0, independent = 0;

    sem_t *gate = add_gate(queue, NULL);
    ASSERT_OK(kiln_host_task(queue, failing_task, NULL, SUBMIT(.event = failed)));
    ASSERT_OK(launch_step(queue, step, cell, cell, 1, LAUNCH(KILN_RANGE(1))));
    ASSERT_OK(kiln_free(queue, spare));
    ASSERT_OK(kiln_fill(queue, cell, "x", 1, 1, SUBMIT(.event = skipped)));
    ASSERT_OK(
        kiln_host_task(other, count_task, &dependent, SUBMIT(.after = KILN_EVENTS(*skipped))));
    ASSERT_OK(kiln_host_task(other, count_task, &independent, NULL));
    sem_post(gate);

    ASSERT_FAILS(kiln_event_wait(*failed), KILN_ERROR_KERNEL, "host task");
    ASSERT_FAILS(kiln_event_wait(*skipped), KILN_ERROR_DEPENDENCY, "KILN_ERROR_KERNEL");
    ASSERT_OK(launch_step(queue, step, cell, cell, 1, LAUNCH(KILN_RANGE(1), .event = late)));
    ASSERT_FAILS(kiln_event_wait(*late), KILN_ERROR_DEPENDENCY, "host task");
    ASSERT_FAILS(kiln_queue_wait(queue), KILN_ERROR_KERNEL, "host task");
    ASSERT_FAILS(kiln_queue_wait(other), KILN_ERROR_DEPENDENCY, "host task");
    ck_assert_uint_eq(*cell, 0);
    ck_assert_int_eq(dependent, 0);
    ck_assert_int_eq(independent, 1);
    ASSERT_INVALID(kiln_free(queue, spare), "not an allocation");
    assert_queue_works(queue);
}
END_TEST

START_TEST(an_out_of_order_free_waits_for_all_earlier_commands)
{
    enum { BYTES = 4 << 20 }; /* large enough to be unmapped when freed */
    kiln_queue *queue = out_of_order_queue(test_device(_i));
    char *memory = shared_zeros(queue, BYTES), last = 0;
    memory[BYTES - 1] = 7;
    kiln_event **opened = event_slot(), **newer = event_slot();
    sem_t *gate = add_gate(queue, opened);
    ASSERT_OK(
        kiln_copy(queue, &last, memory + BYTES - 1, 1, SUBMIT(.after = KILN_EVENTS(*opened))));
    ASSERT_OK(kiln_fill(queue, memory, "x", 1, 1, SUBMIT(.event = newer)));
    ASSERT_OK(kiln_free(queue, memory));
    ASSERT_OK(kiln_event_wait(*newer));
    sem_post(gate);
    ASSERT_OK(kiln_queue_wait(queue));
    ck_assert_int_eq(last, 7);
}
END_TEST

static kiln_status post(void *semaphore)
{
    sem_post(semaphore);
    return KILN_OK;
}

START_TEST(work_finishes_after_every_handle_is_released)
{
    test_use_device(_i);
    kiln_context *context = NULL;
    kiln_device *device = NULL;
    kiln_queue *queue = NULL;
    kiln_module *module = NULL;
    kiln_kernel *step = NULL;
    kiln_event *event = NULL;
    ASSERT_OK(kiln_context_create(NULL, &context));
    ASSERT_OK(kiln_device_select(context, NULL, &device));
    ASSERT_OK(kiln_module_register(context, step_ir, strlen(step_ir), NULL, &module));
    kiln_context_release(context);
    ASSERT_OK(kiln_module_kernel(module, "step", &step));
    kiln_module_release(module);
    ASSERT_OK(kiln_queue_create(device, NULL, &queue));
    kiln_device_release(device);

    static sem_t finished;
    sem_init(&finished, 0, 0);
    uint32_t *cells = shared_zeros(queue, N * sizeof *cells), result[N];
    sem_t *gate = add_gate(queue, NULL);
    ASSERT_OK(launch_step(queue, step, cells, cells, 9, LAUNCH(KILN_RANGE(N), .event = &event)));
    ASSERT_OK(kiln_copy(queue, result, cells, sizeof result, NULL));
    ASSERT_OK(kiln_free(queue, cells));
    ASSERT_OK(kiln_host_task(queue, post, &finished, NULL));
    kiln_kernel_release(step);
    kiln_queue_release(queue);
    sem_post(gate);
    sem_wait(&finished);
    ck_assert_uint_eq(result[N - 1], 9);
    ASSERT_OK(kiln_event_wait(event));
    kiln_event_release(event);
}
END_TEST

enum { THREADS = 4, ROUNDS = 150 };

typedef struct {
    kiln_queue *queue;
    kiln_kernel *step;
    uint32_t seed;
} submitter;

/* Each thread has its own memory, so the threads' interleaving must not show in it. */
static void *submit_rounds(void *data)
{
    const submitter *self = data;
    uint32_t *cells = shared_zeros(self->queue, N * sizeof *cells), expected = 0;
    kiln_event *last = NULL;
    for (uint32_t round = 0; round < ROUNDS; round++) {
        kiln_event *event = NULL;
        ASSERT_OK(launch_step(self->queue, self->step, cells, cells, self->seed + round,
                              LAUNCH(KILN_RANGE(N), .after = KILN_EVENTS(last), .event = &event)));
        expected = 4 * expected + self->seed + round;
        kiln_event_release(last);
        last = event;
        if (round % 5 == 4) {
            ASSERT_OK(round % 2 ? kiln_queue_wait(self->queue) : kiln_event_wait(last));
            ck_assert_uint_eq(cells[round % N], expected);
        }
    }
    kiln_event_release(last);
    ASSERT_OK(kiln_free(self->queue, cells));
    return NULL;
}

START_TEST(threads_share_queues_and_kernels)
{
    kiln_queue *queues[] = {in_order_queue(test_device(_i)), out_of_order_queue(NULL)};
    kiln_kernel *step = step_kernel(NULL);
    submitter submitters[THREADS];
    pthread_t threads[THREADS];
    for (uint32_t i = 0; i < THREADS; i++) {
        submitters[i] = (submitter){queues[i % 2], step, 1000 * i};
        ck_assert_int_eq(pthread_create(&threads[i], NULL, submit_rounds, &submitters[i]), 0);
    }
    for (size_t i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    ASSERT_OK(kiln_queue_wait(queues[0]));
    ASSERT_OK(kiln_queue_wait(queues[1]));
}
END_TEST

START_TEST(a_long_chain_keeps_its_order)
{
    kiln_queue *queue = in_order_queue(test_device(_i));
    kiln_kernel *step = step_kernel(NULL);
    uint32_t *cell = shared_zeros(queue, sizeof *cell), *zero = shared_zeros(queue, sizeof *zero);
    uint32_t expected = 0;
    for (uint32_t i = 0; i < 1500; i++) {
        ASSERT_OK(launch_step(queue, step, cell, zero, i, LAUNCH(KILN_RANGE(1))));
        expected = 3 * expected + i;
    }
    ASSERT_OK(kiln_queue_wait(queue));
    ck_assert_uint_eq(*cell, expected);
}
END_TEST

TEST_SUITE(queues)
{
    ADD_DEVICE_TEST(tests, submission_copies_arguments_and_does_not_wait);
    ADD_DEVICE_TEST(tests, independent_commands_pass_a_blocked_one);
    ADD_DEVICE_TEST(tests, empty_commands_keep_their_place);
    ADD_DEVICE_TEST(tests, a_failure_spreads_until_the_wait_that_reports_it);
    ADD_DEVICE_TEST(tests, an_out_of_order_free_waits_for_all_earlier_commands);
    ADD_DEVICE_TEST(tests, work_finishes_after_every_handle_is_released);
    ADD_DEVICE_TEST(tests, threads_share_queues_and_kernels);
    ADD_DEVICE_TEST(tests, a_long_chain_keeps_its_order);
}
