/* Random commands over several queues must match running them one by one. Each command depends on
 * the earlier ones that conflict with it: by its queue's order if that suffices, else by event. */
#include "tests/conformance/fixture.h"

#include <glib.h>

enum { ARRAYS = 6, CELLS = 300, QUEUES = 4, COMMANDS = 120, GRAPHS = 12 };

typedef enum { STEP, COPY, FILL, HOST, FAIL } command_kind;

typedef struct {
    command_kind kind;
    unsigned queue, to, from;
    uint32_t value;
    size_t cells;
    uint32_t *const *arrays;
    kiln_event *event;
    kiln_status expected;
} command;

typedef struct {
    kiln_queue *queues[QUEUES]; /* the even ones are in order */
    kiln_kernel *step;
    uint32_t *arrays[ARRAYS], *model[ARRAYS];
    command commands[COMMANDS];
} world;

static kiln_status run_on_host(const command *c, uint32_t *const *arrays)
{
    uint32_t *to = arrays[c->to];
    const uint32_t *from = arrays[c->from];
    for (size_t i = 0; i < c->cells && c->kind != FAIL; i++)
        to[i] = c->kind == COPY   ? from[i]
                : c->kind == FILL ? c->value
                                  : 3 * to[i] + from[i] + c->value;
    return c->kind == FAIL ? KILN_ERROR_KERNEL : KILN_OK;
}

static kiln_status host_task(void *data)
{
    const command *c = data;
    return run_on_host(c, c->arrays);
}

static bool conflict(const command *a, const command *b)
{
    return a->to == b->to || a->to == b->from || a->from == b->to;
}

static bool same_in_order_queue(const command *a, const command *b)
{
    return a->queue == b->queue && a->queue % 2 == 0;
}

static void invent(world *w, GRand *random, bool with_failures)
{
    for (command *c = w->commands; c < w->commands + COMMANDS; c++) {
        bool fails = with_failures && g_rand_int(random) % 50 == 0;
        *c = (command){.kind = fails ? FAIL : g_rand_int(random) % FAIL, .arrays = w->arrays};
        /* Runs on one queue are what streams take early, and without events. */
        bool stays = c > w->commands && g_rand_boolean(random);
        c->queue = stays ? c[-1].queue : g_rand_int(random) % QUEUES;
        c->to = g_rand_int(random) % ARRAYS;
        c->from = g_rand_int(random) % ARRAYS;
        c->value = g_rand_int(random);
        c->cells = g_rand_int(random) % 10 ? g_rand_int(random) % CELLS + 1 : 0;
    }
}

static void predict(world *w, command *c)
{
    for (const command *earlier = w->commands; earlier < c; earlier++)
        if (earlier->expected != KILN_OK &&
            (conflict(earlier, c) || same_in_order_queue(earlier, c)))
            c->expected = KILN_ERROR_DEPENDENCY;
    if (c->expected == KILN_OK)
        c->expected = run_on_host(c, w->model);
}

static bool needs_event(const world *w, const command *c)
{
    for (const command *later = c + 1; later < w->commands + COMMANDS; later++)
        if (conflict(c, later) && !same_in_order_queue(c, later))
            return true;
    return false;
}

static kiln_status submit(world *w, command *c)
{
    kiln_event *events[COMMANDS];
    kiln_submit_desc *desc =
        SUBMIT(.after = {events, 0}, .event = needs_event(w, c) ? &c->event : NULL);
    for (const command *earlier = w->commands; earlier < c; earlier++)
        if (conflict(earlier, c) && !same_in_order_queue(earlier, c))
            events[desc->after.count++] = earlier->event;

    kiln_queue *queue = w->queues[c->queue];
    uint32_t *to = w->arrays[c->to], *from = w->arrays[c->from];
    if (c->kind == STEP)
        return launch_step(
            queue, w->step, to, from, c->value,
            LAUNCH(KILN_RANGE(c->cells), .after = desc->after, .event = desc->event));
    if (c->kind == COPY)
        return kiln_copy(queue, to, from, c->cells * sizeof *to, desc);
    if (c->kind == FILL)
        return kiln_fill(queue, to, &c->value, sizeof c->value, c->cells, desc);
    return kiln_host_task(queue, host_task, c, desc);
}

static void check_outcome(world *w, unsigned seed)
{
    bool failed[QUEUES] = {false};
    for (command *c = w->commands; c < w->commands + COMMANDS; c++)
        failed[c->queue] |= c->expected != KILN_OK;
    for (size_t q = 0; q < QUEUES; q++)
        ck_assert_msg((kiln_queue_wait(w->queues[q]) != KILN_OK) == failed[q],
                      "seed %u, queue %zu: %s", seed, q, kiln_error_message());
    for (size_t a = 0; a < ARRAYS; a++)
        ck_assert_msg(memcmp(w->arrays[a], w->model[a], CELLS * sizeof(uint32_t)) == 0,
                      "seed %u: array %zu differs", seed, a);
    for (command *c = w->commands; c < w->commands + COMMANDS; c++) {
        ck_assert_msg(!c->event || kiln_event_wait(c->event) == c->expected, "seed %u, command %td",
                      seed, c - w->commands);
        kiln_event_release(c->event);
    }
}

START_TEST(random_graphs_match_serial_execution)
{
    g_setenv("KILN_THREADS", "3", TRUE);
    static world w;
    kiln_device *device = test_device(_i);
    for (size_t q = 0; q < QUEUES; q++)
        w.queues[q] = q % 2 ? out_of_order_queue(device) : in_order_queue(device);
    w.step = step_kernel(NULL);
    for (size_t a = 0; a < ARRAYS; a++) {
        w.arrays[a] = shared_zeros(w.queues[0], CELLS * sizeof(uint32_t));
        w.model[a] = g_new0(uint32_t, CELLS);
    }
    for (unsigned seed = 0; seed < GRAPHS; seed++) {
        /* The later graphs span two devices, the CPU being able to use the shared memory. */
        if (seed == GRAPHS / 2)
            w.queues[2] = in_order_queue(second_device());
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        invent(&w, random, seed % 3 == 2);
        for (command *c = w.commands; c < w.commands + COMMANDS; c++) {
            predict(&w, c);
            ASSERT_OK(submit(&w, c));
        }
        check_outcome(&w, seed);
    }
}
END_TEST

TEST_SUITE(graphs)
{
    ADD_DEVICE_TEST(tests, random_graphs_match_serial_execution);
}
