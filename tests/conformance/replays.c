/* Graphs: what is recorded once and replayed. */
#include "tests/conformance/fixture.h"

#include <glib.h>
#include <pthread.h>

enum { N = 100, BYTES = N * sizeof(uint32_t) };

static void step_on_host(uint32_t *to, const uint32_t *from, uint32_t bias)
{
    for (size_t i = 0; i < N; i++)
        to[i] = 3 * to[i] + from[i] + bias;
}

static kiln_graph *end_graph(kiln_queue *queue)
{
    kiln_graph *graph = NULL;
    ASSERT_OK(kiln_graph_end(queue, &graph));
    return graph;
}

static kiln_status negate(void *cells)
{
    for (uint32_t *cell = cells; cell < (uint32_t *)cells + N; cell++)
        *cell = -*cell;
    return KILN_OK;
}

/* ---- Random graphs, against the same commands on the host */

enum { ARRAYS = 5, COMMANDS = 24, REPLAYS = 5 };

typedef struct {
    enum { COPY, FILL, TASK, BARRIER, STEP } kind;
    size_t to, from;
    bool bound;
} command;

static void run_on_host(command c, uint32_t *cells, uint32_t value)
{
    uint32_t *to = cells + c.to * N, *from = cells + c.from * N, given = c.bound ? value : 7;
    if (c.kind == COPY)
        memmove(to, from, BYTES);
    for (size_t i = 0; c.kind == FILL && i < N; i++)
        to[i] = given;
    if (c.kind == TASK)
        negate(to);
    if (c.kind == STEP)
        step_on_host(to, from, given);
}

static kiln_status submit(kiln_queue *queue, kiln_kernel *step, command c, uint32_t *cells,
                          const kiln_submit_desc *desc)
{
    uint32_t *to = cells + c.to * N, *from = cells + c.from * N;
    switch (c.kind) {
    case COPY:
        return kiln_copy(queue, to, from, BYTES, desc);
    case FILL:
        return kiln_fill(queue, to, &(uint32_t){7}, sizeof *to, N, desc);
    case TASK:
        return kiln_host_task(queue, negate, to, desc);
    case BARRIER:
        return kiln_queue_barrier(queue, desc);
    default:
        return launch_step(queue, step, to, from, 7,
                           LAUNCH(KILN_RANGE(N), .after = desc->after, .event = desc->event));
    }
}

/* Each command follows the last that touched its arrays, unless a barrier has seen to that. */
static void record_random(kiln_queue *queue, kiln_kernel *step, GRand *dice, bool only_steps,
                          uint32_t *cells, command *commands)
{
    kiln_event *last[ARRAYS] = {0};
    ASSERT_OK(kiln_graph_begin(queue));
    for (command *c = commands; c < commands + COMMANDS; c++) {
        int kind = only_steps || c == commands ? STEP : g_rand_int_range(dice, 0, 2 * STEP);
        *c = (command){MIN(kind, STEP), g_rand_int_range(dice, 0, ARRAYS),
                       g_rand_int_range(dice, 0, ARRAYS), c == commands || g_rand_boolean(dice)};
        kiln_event **event = event_slot();
        ASSERT_OK(submit(queue, step, *c, cells,
                         SUBMIT(.after = KILN_EVENTS(last[c->to], last[c->from]), .event = event)));
        if (c->bound && (c->kind == FILL || c->kind == STEP))
            ASSERT_OK(kiln_graph_bind(queue, *event, c->kind == FILL ? 1 : 2, 0));
        last[c->to] = last[c->from] = *event;
        if (c->kind == BARRIER)
            memset((void *)last, 0, sizeof last);
    }
    ASSERT_OK(kiln_graph_bind_memory(queue, cells, (size_t)ARRAYS * BYTES, 1));
}

START_TEST(replays_match_the_same_commands_on_the_host)
{
    kiln_queue *queues[] = {in_order_queue(test_device(_i)), out_of_order_queue(NULL)};
    kiln_kernel *step = step_kernel(NULL);
    uint32_t *blocks[] = {shared_zeros(queues[0], (size_t)ARRAYS * BYTES),
                          shared_zeros(queues[0], (size_t)ARRAYS * BYTES)};
    uint32_t expected[2][ARRAYS * N] = {0};
    g_autoptr(GRand) dice = g_rand_new_with_seed(11);
    for (unsigned round = 0; round < 4; round++) {
        command commands[COMMANDS];
        record_random(queues[round % 2], step, dice, round >= 2, blocks[0], commands);
        kiln_graph *graph = end_graph(queues[round % 2]);
        kiln_event *previous = NULL;
        for (uint32_t replay = 0; replay < REPLAYS; replay++) {
            bool as_recorded = replay == 2;
            size_t block = as_recorded ? 0 : g_rand_boolean(dice);
            uint32_t value = as_recorded ? 7 : g_rand_int(dice);
            kiln_event **done = event_slot();
            ASSERT_OK(kiln_graph_replay(
                queues[replay % 2], graph, (kiln_arg[]){KILN_ARG(value), KILN_ARG(blocks[block])},
                as_recorded ? 0 : 2, SUBMIT(.after = KILN_EVENTS(previous), .event = done)));
            previous = *done;
            for (size_t i = 0; i < COMMANDS; i++)
                run_on_host(commands[i], expected[block], value);
            if (replay == 1)
                ASSERT_OK(kiln_event_wait(previous));
        }
        kiln_graph_release(graph);
        ASSERT_OK(kiln_event_wait(previous));
        for (size_t block = 0; block < 2; block++)
            ck_assert(memcmp(blocks[block], expected[block], sizeof *expected) == 0);
    }
}
END_TEST

/* Only the CPU keeps launches ready built. */
START_TEST(a_replay_may_change_a_constant_or_the_size_of_local_memory)
{
    kiln_queue *queue = in_order_queue(selected(NULL, "cpu"));
    kiln_module *module = new_module(
        NULL, KILN_LANGUAGE_C,
        "#include <kiln.h>\n"
        "KILN_KERNEL void set(unsigned *x, KILN_CONSTANT unsigned value) { *x = value; }\n"
        "KILN_KERNEL void gap(unsigned *x, KILN_LOCAL_PARAM char *a, KILN_LOCAL_PARAM char *b) {\n"
        "    x[1] = b - a;\n"
        "}\n");
    kiln_kernel *set = NULL, *gap = NULL;
    ASSERT_OK(kiln_module_kernel(module, "set", &set));
    ASSERT_OK(kiln_module_kernel(module, "gap", &gap));
    uint32_t *x = shared_zeros(queue, BYTES), *third = x + 2, value = 1;
    ASSERT_OK(kiln_graph_begin(queue));
    ASSERT_OK(kiln_launch(queue, set, (kiln_arg[]){KILN_ARG(x), KILN_ARG(value)}, 2,
                          LAUNCH(KILN_RANGE(1))));
    ASSERT_OK(kiln_graph_bind(queue, NULL, 1, 0));
    ASSERT_OK(kiln_launch(queue, gap,
                          (kiln_arg[]){KILN_ARG(x), KILN_LOCAL_ARG(8), KILN_LOCAL_ARG(8)}, 3,
                          LAUNCH(KILN_RANGE(1))));
    ASSERT_OK(kiln_graph_bind(queue, NULL, 1, 1));
    ASSERT_OK(kiln_launch(queue, step_kernel(NULL),
                          (kiln_arg[]){KILN_ARG(third), KILN_ARG(third), KILN_CONSTANT_ARG(value)},
                          3, LAUNCH(KILN_RANGE(1))));
    ASSERT_OK(kiln_graph_bind(queue, NULL, 2, 0));
    kiln_graph *graph = end_graph(queue);

    value = 2;
    void *room = kiln_local(1024);
    ASSERT_OK(
        kiln_graph_replay(queue, graph, (kiln_arg[]){KILN_ARG(value), KILN_ARG(room)}, 2, NULL));
    ASSERT_OK(kiln_queue_wait(queue));
    ck_assert_uint_eq(x[0], 2);
    ck_assert_uint_eq(x[1], 1024);
    ck_assert_uint_eq(x[2], 2);
    kiln_graph_release(graph);
    kiln_kernel_release(set);
    kiln_kernel_release(gap);
}
END_TEST

/* ---- Mistakes */

START_TEST(a_replay_with_bad_arguments_runs_nothing)
{
    kiln_queue *queue = in_order_queue(test_device(_i));
    uint32_t *cells = shared_zeros(queue, BYTES), *copy = shared_zeros(queue, BYTES), value = 5;
    uint32_t *small = shared_zeros(queue, BYTES - 1);
    ASSERT_OK(kiln_graph_begin(queue));
    ASSERT_OK(kiln_fill(queue, cells, &value, sizeof value, N, NULL));
    ASSERT_OK(kiln_graph_bind(queue, NULL, 1, 0));
    ASSERT_OK(kiln_graph_bind_memory(queue, cells, BYTES, 1));
    ASSERT_OK(kiln_copy(queue, copy, cells, BYTES, NULL));
    ASSERT_OK(kiln_graph_bind(queue, NULL, 0, 2));
    kiln_graph *graph = end_graph(queue);

#define REPLAY(a, b, c, count)                                                                  \
    kiln_graph_replay(queue, graph, (kiln_arg[]){KILN_ARG(a), KILN_ARG(b), KILN_ARG(c)}, count, \
                      NULL)
    double wide = 5;
    ASSERT_INVALID(REPLAY(wide, cells, copy, 3), "argument 0", "kiln_fill", "8 bytes", "has 4");
    ASSERT_INVALID(REPLAY(value, cells, copy, 2), "takes 3 arguments", "given 2");
    ASSERT_INVALID(REPLAY(value, small, copy, 3), "argument 1", "399 bytes", "400 bytes");
    ASSERT_INVALID(REPLAY(value, cells, small, 3), "command 1", "destination", "399 bytes");
    ASSERT_OK(kiln_queue_wait(queue));
    ck_assert_uint_eq(cells[0] | copy[0] | small[0], 0);
    ASSERT_OK(REPLAY(value, cells, copy, 3));
    ASSERT_OK(kiln_queue_wait(queue));
    ck_assert_uint_eq(copy[N - 1], 5);
    kiln_graph_release(graph);
}
END_TEST

START_TEST(a_replay_refuses_an_accessor_that_was_called_outside_a_launch)
{
    g_setenv("KILN_LOG", "off", TRUE);
    kiln_queue *queue = in_order_queue(test_device(_i));
    uint32_t *cells = shared_zeros(queue, BYTES);
    kiln_kernel *step = step_kernel(NULL);
    kiln_buffer *buffer = NULL;
    ASSERT_OK(kiln_buffer_create(NULL, NULL, BYTES, NULL, &buffer));
    ASSERT_OK(kiln_graph_begin(queue));
    for (int i = 0; i < 2; i++)
        ASSERT_OK(launch_step(queue, step, cells, cells, 1, LAUNCH(KILN_RANGE(N))));
    ASSERT_OK(kiln_graph_bind(queue, NULL, 0, 0));
    kiln_graph *graph = end_graph(queue);
    void *stray = kiln_inout(buffer);
    ASSERT_INVALID(kiln_graph_replay(queue, graph, &KILN_ARG(stray), 1, NULL), "argument 0",
                   "outside a launch");
    ASSERT_OK(kiln_queue_wait(queue));
    ck_assert_uint_eq(cells[0], 0);
    kiln_graph_release(graph);
    kiln_buffer_release(buffer);
}
END_TEST

START_TEST(recorded_and_real_events_do_not_mix)
{
    kiln_queue *queue = out_of_order_queue(test_device(_i)), *other = in_order_queue(NULL);
    kiln_event **real = event_slot(), **recorded = event_slot();
    atomic_int runs = 0;
    kiln_graph *graph = NULL;
    ASSERT_INVALID(kiln_graph_end(queue, &graph), "not recording");
    ASSERT_OK(kiln_queue_marker(other, SUBMIT(.event = real)));
    ASSERT_OK(kiln_graph_begin(queue));
    ASSERT_INVALID(kiln_graph_begin(queue), "already");
    ASSERT_INVALID(kiln_graph_bind(queue, NULL, 0, 0), "no command");
    ASSERT_OK(kiln_host_task(queue, count_task, &runs, SUBMIT(.event = recorded)));
    ASSERT_INVALID(kiln_copy(queue, NULL, &runs, 1, NULL), "destination is NULL");
    ASSERT_INVALID(kiln_queue_wait(queue), "recording");
    ASSERT_INVALID(kiln_event_wait(*recorded), "only recorded");
    ASSERT_INVALID(kiln_queue_marker(other, SUBMIT(.after = KILN_EVENTS(*recorded))),
                   "only recorded");
    ASSERT_INVALID(kiln_queue_marker(queue, SUBMIT(.after = KILN_EVENTS(*real))), "not recorded");
    ASSERT_INVALID(kiln_graph_bind(queue, *real, 0, 0), "not from this recording");
    ASSERT_INVALID(kiln_graph_bind(queue, NULL, 1, 0), "kiln_host_task has no argument 1");
    ASSERT_OK(kiln_graph_bind(queue, NULL, 0, 1));
    ASSERT_INVALID(kiln_graph_end(queue, &graph), "parameter 0 is not");

    ASSERT_OK(kiln_graph_begin(queue));
    ASSERT_INVALID(kiln_queue_marker(queue, SUBMIT(.after = KILN_EVENTS(*recorded))),
                   "another recording");
    graph = end_graph(queue);
    ASSERT_OK(kiln_graph_replay(queue, graph, NULL, 0, SUBMIT(.event = event_slot())));
    ASSERT_OK(kiln_queue_wait(queue));
    ck_assert_int_eq(runs, 0);
    kiln_graph_release(graph);
}
END_TEST

START_TEST(a_failure_in_a_replay_fails_its_event_and_no_later_replay)
{
    kiln_queue *queue = in_order_queue(test_device(_i));
    char *cell = shared_zeros(queue, 1);
    ASSERT_OK(kiln_graph_begin(queue));
    ASSERT_OK(kiln_fill(queue, cell, "x", 1, 1, NULL));
    ASSERT_OK(kiln_free(queue, kiln_malloc_device(queue, 1)));
    kiln_graph *graph = end_graph(queue);
    kiln_event **failed = event_slot(), **replayed = event_slot();
    ASSERT_OK(
        kiln_host_task(out_of_order_queue(NULL), failing_task, NULL, SUBMIT(.event = failed)));
    ASSERT_OK(kiln_graph_replay(queue, graph, NULL, 0,
                                SUBMIT(.after = KILN_EVENTS(*failed), .event = replayed)));
    ASSERT_FAILS(kiln_event_wait(*replayed), KILN_ERROR_DEPENDENCY, "host task");
    ASSERT_FAILS(kiln_queue_wait(queue), KILN_ERROR_DEPENDENCY, "host task");
    ck_assert_int_eq(*cell, 0);
    ASSERT_OK(kiln_graph_replay(queue, graph, NULL, 0, NULL));
    ASSERT_OK(kiln_queue_wait(queue));
    ck_assert_int_eq(*cell, 'x');
    kiln_graph_release(graph);
}
END_TEST

/* ---- Sharing */

typedef struct {
    kiln_graph *graph;
    uint32_t seed;
} player;

static void *play(void *data)
{
    const player *self = data;
    kiln_queue *queue = self->seed % 2 ? in_order_queue(NULL) : out_of_order_queue(NULL);
    uint32_t *result = shared_zeros(queue, BYTES);
    for (uint32_t value = self->seed; value < self->seed + 10; value++) {
        ASSERT_OK(kiln_graph_replay(queue, self->graph,
                                    (kiln_arg[]){KILN_ARG(value), KILN_ARG(result)}, 2, NULL));
        ASSERT_OK(kiln_queue_wait(queue));
        ck_assert_uint_eq(result[N - 1], 4 + value);
    }
    return NULL;
}

START_TEST(threads_take_turns_with_the_memory_that_a_graph_owns)
{
    kiln_queue *queue = in_order_queue(test_device(_i));
    uint32_t *scratch = kiln_malloc_device(queue, BYTES), unused[N];
    ASSERT_OK(kiln_graph_begin(queue));
    ASSERT_OK(kiln_fill(queue, scratch, &(uint32_t){1}, sizeof *scratch, N, NULL));
    ASSERT_OK(launch_step(queue, step_kernel(NULL), scratch, scratch, 0, LAUNCH(KILN_RANGE(N))));
    ASSERT_OK(kiln_graph_bind(queue, NULL, 2, 0));
    ASSERT_OK(kiln_copy(queue, unused, scratch, BYTES, NULL));
    ASSERT_OK(kiln_graph_bind(queue, NULL, 0, 1));
    ASSERT_OK(kiln_free(queue, scratch));
    kiln_graph *graph = end_graph(queue);

    player players[] = {{graph, 100}, {graph, 201}, {graph, 300}};
    pthread_t threads[G_N_ELEMENTS(players)];
    for (size_t i = 0; i < G_N_ELEMENTS(players); i++)
        ck_assert_int_eq(pthread_create(&threads[i], NULL, play, &players[i]), 0);
    for (size_t i = 0; i < G_N_ELEMENTS(players); i++)
        pthread_join(threads[i], NULL);
    ASSERT_INVALID(kiln_free(queue, scratch), "is freed already");
    kiln_graph_release(graph);
    while (kiln_free(queue, scratch) != KILN_OK &&
           !strstr(kiln_error_message(), "not an allocation"))
        g_usleep(100);
}
END_TEST

TEST_SUITE(replays)
{
    ADD_DEVICE_TEST(tests, replays_match_the_same_commands_on_the_host);
    tcase_add_test(tests, a_replay_may_change_a_constant_or_the_size_of_local_memory);
    ADD_DEVICE_TEST(tests, a_replay_with_bad_arguments_runs_nothing);
    ADD_DEVICE_TEST(tests, a_replay_refuses_an_accessor_that_was_called_outside_a_launch);
    ADD_DEVICE_TEST(tests, recorded_and_real_events_do_not_mix);
    ADD_DEVICE_TEST(tests, a_failure_in_a_replay_fails_its_event_and_no_later_replay);
    ADD_DEVICE_TEST(tests, threads_take_turns_with_the_memory_that_a_graph_owns);
}
