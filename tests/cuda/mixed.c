/* Random commands on the CPU, two NVIDIA cards and an AMD card, ordered only by the events of
 * those that they conflict with, must match running them one by one. */
#include "tests/cuda/fixture.h"

static const char *const selectors[] = {"cpu", "cuda:0", "cuda:1", "hsa:0"};

/* Queue and array N belong to device N modulo DEVICES. */
enum { DEVICES = G_N_ELEMENTS(selectors), PLACES = 2 * DEVICES, CELLS = 200, COMMANDS = 100 };
enum { GRAPHS = 4, BYTES = CELLS * sizeof(uint32_t) };

typedef struct {
    unsigned to, from;
    kiln_event *event;
} command;

typedef struct {
    kiln_queue *queues[PLACES];
    uint32_t *arrays[PLACES], model[PLACES][CELLS];
    kiln_kernel *step;
    command commands[COMMANDS];
} world;

static kiln_events conflicts(const world *w, const command *c, kiln_event **events)
{
    size_t count = 0;
    for (const command *earlier = w->commands; earlier < c; earlier++)
        if (earlier->to == c->to || earlier->to == c->from || earlier->from == c->to)
            events[count++] = earlier->event;
    return (kiln_events){events, count};
}

/* Arrays of one device meet in a kernel, and those of two in a copy on any queue. */
static kiln_status add_command(world *w, command *c, GRand *random)
{
    c->to = g_rand_int(random) % PLACES;
    c->from = g_rand_boolean(random) ? (c->to + DEVICES) % PLACES : g_rand_int(random) % PLACES;
    uint32_t value = g_rand_int(random), choice = g_rand_int(random) % PLACES;
    uint32_t *to = w->arrays[c->to], *from = w->arrays[c->from], *model = w->model[c->to];
    kiln_event *events[COMMANDS];
    kiln_submit_desc *desc = SUBMIT(.after = conflicts(w, c, events), .event = &c->event);
    if (c->to == c->from) {
        for (size_t i = 0; i < CELLS / 2; i++)
            model[i] = value;
        return kiln_fill(w->queues[choice], to, &value, sizeof value, CELLS / 2, desc);
    }
    if (c->to % DEVICES != c->from % DEVICES) {
        memcpy(model + 1, w->model[c->from], BYTES / 2);
        return kiln_copy(w->queues[choice], to + 1, from, BYTES / 2, desc);
    }
    for (size_t i = 0; i < CELLS; i++)
        model[i] = 3 * model[i] + w->model[c->from][i] + value;
    return launch_step(w->queues[choice % 2 ? c->to : c->from], w->step, to, from, value,
                       LAUNCH(KILN_RANGE(CELLS), .after = desc->after, .event = desc->event));
}

static void check_outcome(world *w, unsigned seed)
{
    for (size_t q = 0; q < PLACES; q++)
        ASSERT_OK(kiln_queue_wait(w->queues[q]));
    for (size_t a = 0; a < PLACES; a++) {
        uint32_t result[CELLS];
        ASSERT_OK(kiln_copy(w->queues[a], result, w->arrays[a], BYTES, NULL));
        ASSERT_OK(kiln_queue_wait(w->queues[a]));
        ck_assert_msg(memcmp(result, w->model[a], BYTES) == 0, "seed %u: array %zu", seed, a);
    }
    for (size_t c = 0; c < COMMANDS; c++)
        kiln_event_release(w->commands[c].event);
}

START_TEST(random_graphs_over_cpu_cuda_and_hsa_match_serial_execution)
{
    test_use_fake_gpu("sm_86,sm_75");
    test_use_fake_gpu("gfx908");
    static world w;
    w.step = step_kernel(NULL);
    for (size_t i = 0; i < PLACES; i++) {
        kiln_device *device = selected(NULL, selectors[i % DEVICES]);
        w.queues[i] = i < DEVICES ? in_order_queue(device) : out_of_order_queue(device);
        w.arrays[i] = device_cells(w.queues[i], CELLS);
    }
    for (unsigned seed = 0; seed < GRAPHS; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        for (size_t c = 0; c < COMMANDS; c++)
            ASSERT_OK(add_command(&w, &w.commands[c], random));
        check_outcome(&w, seed);
    }
}
END_TEST

TEST_SUITE(mixed)
{
    tcase_add_test(tests, random_graphs_over_cpu_cuda_and_hsa_match_serial_execution);
}
