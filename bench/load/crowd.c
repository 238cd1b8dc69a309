/* Many threads on a few queues. Each thread has a cell and a buffer, and its commands on them go to
 * queues chosen at random, so they give the right values only if they run in order. */
#include "bench/load/load.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

enum { THREADS = 16, QUEUES = 4, STRIDE = 16 };

typedef struct {
    kiln_context *context;
    kiln_queue *queues[QUEUES]; /* every other one is out of order */
    kiln_kernel *step;
    kiln_buffer *tally; /* all threads add to it */
    atomic_uint tallied;
    unsigned commands_each;
} crowd;

typedef struct {
    pthread_t thread;
    crowd *all;
    GRand *random;
    uint32_t *cell, in_cell;
    kiln_event *last; /* on the cell */
    kiln_buffer *buffer;
    uint32_t in_buffer;
} member;

static kiln_status invert(void *cell)
{
    *(uint32_t *)cell = ~*(uint32_t *)cell;
    return KILN_OK;
}

static kiln_status add_one(void *const *addresses, G_GNUC_UNUSED void *unused)
{
    ++*(uint32_t *)addresses[0];
    return KILN_OK;
}

static void submit_on_cell(member *self, kiln_queue *queue, int kind, uint32_t value)
{
    kiln_event *before = self->last;
    const kiln_submit_desc *desc =
        KILN_DESC(kiln_submit_desc, .after = KILN_EVENTS(before), .event = &self->last);
    switch (kind) {
    case 0:
        must(kiln_host_task(queue, invert, self->cell, desc));
        self->in_cell = ~self->in_cell;
        break;
    case 1:
        must(kiln_copy(queue, self->cell + 1, self->cell, sizeof value, desc));
        break;
    case 2:
        must(kiln_fill(queue, self->cell + 2, &value, sizeof value, 2, desc));
        break;
    case 3:
        must((value % 2 ? kiln_queue_barrier : kiln_queue_marker)(queue, desc));
        break;
    default:
        submit_step(queue, self->all->step, KILN_ARG(self->cell), value, desc->after, desc->event);
        self->in_cell = (3 * self->in_cell) + value;
    }
    kiln_event_release(before);
}

static void submit(member *self, kiln_queue *queue)
{
    crowd *all = self->all;
    uint32_t value = g_rand_int(self->random);
    int kind = g_rand_int_range(self->random, 0, 16);
    if (kind < 11) {
        submit_on_cell(self, queue, kind, value);
    } else if (kind < 15) {
        submit_step(queue, all->step, KILN_INOUT_ARG(self->buffer), value, (kiln_events){0}, NULL);
        self->in_buffer = (3 * self->in_buffer) + value;
    } else {
        must(kiln_buffer_task(queue, add_one, NULL, &KILN_INOUT_ARG(all->tally), 1, NULL));
        all->tallied++;
    }
}

static void check_buffer(kiln_buffer *buffer, uint32_t expected, const char *what)
{
    uint32_t got = 0;
    must(kiln_buffer_read(buffer, 0, &got, sizeof got));
    must_equal(got, expected, what);
}

static void check(const member *self)
{
    if (self->last)
        must(kiln_event_wait(self->last));
    must_equal(*self->cell, self->in_cell, "a thread's cell");
    check_buffer(self->buffer, self->in_buffer, "a thread's buffer");
}

static void *take_part(void *data)
{
    member *self = data;
    must(kiln_buffer_create(self->all->context, &self->in_buffer, sizeof self->in_buffer, NULL,
                            &self->buffer));
    for (unsigned i = 0; i < self->all->commands_each; i++) {
        kiln_queue *queue = self->all->queues[g_rand_int_range(self->random, 0, QUEUES)];
        submit(self, queue);
        int pause = g_rand_int_range(self->random, 0, 500);
        if (pause == 0)
            must(kiln_queue_wait(queue));
        else if (pause == 1)
            check(self);
    }
    check(self);
    kiln_event_release(self->last);
    kiln_buffer_release(self->buffer);
    return NULL;
}

unsigned crowd_run(kiln_context *context, unsigned commands, uint32_t seed)
{
    crowd all = {.context = context,
                 .step = new_step(context, 0),
                 .commands_each = (commands + THREADS - 1) / THREADS};
    for (int i = 0; i < QUEUES; i++)
        all.queues[i] = open_queue(context, i % 2);
    must(kiln_buffer_create(context, &(uint32_t){0}, sizeof(uint32_t), NULL, &all.tally));
    uint32_t *cells = new_cells(all.queues[0], (size_t)THREADS * STRIDE);

    member members[THREADS];
    for (size_t i = 0; i < THREADS; i++) {
        members[i] = (member){.all = &all,
                              .random = g_rand_new_with_seed((seed * THREADS) + i),
                              .cell = cells + (i * STRIDE)};
        must_equal(pthread_create(&members[i].thread, NULL, take_part, &members[i]), 0,
                   "pthread_create's result");
    }
    for (int i = 0; i < THREADS; i++) {
        pthread_join(members[i].thread, NULL);
        g_rand_free(members[i].random);
    }
    check_buffer(all.tally, all.tallied, "the shared tally");

    must(kiln_free(all.queues[0], cells));
    for (int i = 0; i < QUEUES; i++) {
        must(kiln_queue_wait(all.queues[i]));
        kiln_queue_release(all.queues[i]);
    }
    kiln_buffer_release(all.tally);
    kiln_kernel_release(all.step);
    return all.commands_each * THREADS;
}

bool load_crowd(unsigned commands)
{
    double start = cpu_seconds();
    commands = crowd_run(NULL, commands, 0);
    printf("%d threads submitted %u commands to %d queues in %.1f processor seconds: all right\n",
           THREADS, commands, QUEUES, cpu_seconds() - start);
    return true;
}
