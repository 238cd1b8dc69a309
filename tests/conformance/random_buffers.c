#include "tests/conformance/random_buffers.h"

#include <glib.h>

enum { BUFFERS = 3, CELLS = 96, MAX_QUEUES = 8, COMMANDS = 80, CELL = sizeof(uint32_t) };

typedef enum { STEP, COPY, FILL, TASK, UPLOAD, DOWNLOAD, READ, WRITE, MAP, FAIL } command_kind;

/* A cell is unknown once a command that was to replace it has been skipped. */
typedef struct {
    uint32_t value;
    bool unknown, writer_failed, reader_failed;
} cell;

typedef struct {
    unsigned buffer;
    size_t first;
} place;

typedef struct {
    command_kind kind;
    unsigned queue;
    place to, from;
    size_t cells;
    uint32_t value;
    uint32_t host[CELLS], expected[CELLS];
    bool fails;
    kiln_event *event;
} command;

typedef struct {
    kiln_queue *queues[MAX_QUEUES]; /* the even ones are in order */
    bool queue_failed[MAX_QUEUES];
    size_t queue_count;
    kiln_kernel *step;
    kiln_buffer *buffers[BUFFERS];
    uint32_t wrapped[CELLS];
    cell model[BUFFERS][CELLS];
    command commands[COMMANDS];
    unsigned seed;
} world;

static bool is_queued(command_kind kind)
{
    return kind != READ && kind != WRITE && kind != MAP;
}

static bool reads_source(command_kind kind)
{
    return kind == STEP || kind == COPY || kind == TASK || kind == DOWNLOAD || kind == READ ||
           kind == FAIL;
}

static bool writes_target(command_kind kind)
{
    return kind != DOWNLOAD && kind != READ;
}

static bool replaces_target(command_kind kind)
{
    return kind == COPY || kind == FILL || kind == UPLOAD || kind == WRITE;
}

static void invent(const world *w, command *c, GRand *random, bool with_failures)
{
    bool fails = with_failures && g_rand_int(random) % 30 == 0;
    *c = (command){.kind = fails ? FAIL : g_rand_int(random) % FAIL, .value = g_rand_int(random)};
    /* The host's own access waits, so much of it would leave little in flight. */
    if (!is_queued(c->kind) && g_rand_int(random) % 3)
        c->kind = STEP;
    bool stays = c > w->commands && g_rand_boolean(random);
    c->queue = stays ? c[-1].queue : g_rand_int(random) % w->queue_count;
    c->cells = g_rand_int(random) % 8 ? g_rand_int(random) % (CELLS / 2) : CELLS;
    c->to = (place){g_rand_int(random) % BUFFERS, g_rand_int(random) % (CELLS - c->cells + 1)};
    c->from = (place){g_rand_int(random) % BUFFERS, g_rand_int(random) % (CELLS - c->cells + 1)};
    if (c->to.buffer == c->from.buffer && c->to.first < c->from.first + c->cells &&
        c->from.first < c->to.first + c->cells)
        c->from = c->to;
    for (size_t i = 0; i < c->cells; i++)
        c->host[i] = c->value + i;
}

static bool meets_failure(const world *w, const command *c)
{
    const cell *to = &w->model[c->to.buffer][c->to.first];
    const cell *from = &w->model[c->from.buffer][c->from.first];
    bool fails = is_queued(c->kind) && c->queue % 2 == 0 && w->queue_failed[c->queue];
    for (size_t i = 0; i < c->cells && c->kind != WRITE; i++)
        fails |= (reads_source(c->kind) && from[i].writer_failed) ||
                 (writes_target(c->kind) && (to[i].writer_failed || to[i].reader_failed));
    return fails;
}

static void predict(world *w, command *c)
{
    cell *to = &w->model[c->to.buffer][c->to.first];
    cell *from = &w->model[c->from.buffer][c->from.first];
    c->fails = c->kind == FAIL || meets_failure(w, c);
    if (c->fails && !is_queued(c->kind))
        return;
    w->queue_failed[c->queue] |= c->fails;
    for (size_t i = 0; i < c->cells; i++) {
        c->expected[i] = from[i].value;
        from[i].reader_failed |= c->fails && reads_source(c->kind);
        if (!writes_target(c->kind))
            continue;
        if (c->fails)
            to[i] = (cell){to[i].value, to[i].unknown || replaces_target(c->kind), true, false};
        else if (c->kind == STEP || c->kind == TASK)
            to[i].value = 3 * to[i].value + from[i].value + c->value;
        else if (c->kind == MAP)
            to[i].value ^= c->value;
        else
            to[i] = (cell){.value = c->kind == COPY   ? from[i].value
                                    : c->kind == FILL ? c->value
                                                      : c->host[i]};
    }
}

static kiln_status step_on_host(void *const *addresses, void *data)
{
    const command *c = data;
    uint32_t *to = addresses[0];
    const uint32_t *from = addresses[1];
    for (size_t i = 0; i < c->cells && c->kind != FAIL; i++)
        to[i] = 3 * to[i] + from[i] + c->value;
    return c->kind == FAIL ? KILN_ERROR_KERNEL : KILN_OK;
}

static kiln_status submit_step(const world *w, command *c, const kiln_submit_desc *desc)
{
    kiln_buffer *to = NULL, *from = NULL;
    size_t bytes = c->cells * CELL;
    ASSERT_OK(kiln_buffer_slice(w->buffers[c->to.buffer], c->to.first * CELL, bytes, &to));
    ASSERT_OK(kiln_buffer_slice(w->buffers[c->from.buffer], c->from.first * CELL, bytes, &from));
    kiln_arg args[] = {KILN_INOUT_ARG(to), KILN_IN_ARG(from), KILN_ARG(c->value)};
    kiln_queue *queue = w->queues[c->queue];
    kiln_status status = c->kind == STEP
                             ? kiln_launch(queue, w->step, args, 3,
                                           LAUNCH(KILN_RANGE(c->cells), .event = desc->event))
                             : kiln_buffer_task(queue, step_on_host, c, args, 2, desc);
    kiln_buffer_release(to);
    kiln_buffer_release(from);
    return status;
}

static kiln_status flip_mapped(kiln_buffer *buffer, const command *c)
{
    void *address = NULL;
    kiln_status status =
        kiln_buffer_map(buffer, c->to.first * CELL, c->cells * CELL, KILN_ACCESS_INOUT, &address);
    for (size_t i = 0; i < c->cells && status == KILN_OK; i++)
        ((uint32_t *)address)[i] ^= c->value;
    return status == KILN_OK ? kiln_buffer_unmap(buffer, address) : status;
}

static kiln_status submit(const world *w, command *c)
{
    kiln_queue *queue = w->queues[c->queue];
    kiln_buffer *to = w->buffers[c->to.buffer], *from = w->buffers[c->from.buffer];
    size_t to_offset = c->to.first * CELL, from_offset = c->from.first * CELL;
    size_t bytes = c->cells * CELL;
    const kiln_submit_desc *desc = SUBMIT(.event = c->value % 2 ? &c->event : NULL);
    switch (c->kind) {
    case COPY:
        return kiln_buffer_copy(queue, to, to_offset, from, from_offset, bytes, desc);
    case FILL:
        return kiln_buffer_fill(queue, to, to_offset, &c->value, CELL, c->cells, desc);
    case UPLOAD:
        return kiln_copy_to_buffer(queue, to, to_offset, c->host, bytes, desc);
    case DOWNLOAD:
        return kiln_copy_from_buffer(queue, c->host, from, from_offset, bytes, desc);
    case READ:
        return kiln_buffer_read(from, from_offset, c->host, bytes);
    case WRITE:
        return kiln_buffer_write(to, to_offset, c->host, bytes);
    case MAP:
        return flip_mapped(to, c);
    default:
        return submit_step(w, c, desc);
    }
}

static void check_commands(world *w)
{
    for (size_t q = 0; q < w->queue_count; q++) {
        ck_assert_msg((kiln_queue_wait(w->queues[q]) != KILN_OK) == w->queue_failed[q],
                      "seed %u, queue %zu: %s", w->seed, q, kiln_error_message());
        w->queue_failed[q] = false;
    }
    for (command *c = w->commands; c < w->commands + COMMANDS; c++) {
        ck_assert_msg(!c->event || (kiln_event_wait(c->event) != KILN_OK) == c->fails,
                      "seed %u: command %td ended wrongly", w->seed, c - w->commands);
        kiln_event_release(c->event);
        ck_assert_msg(c->fails || writes_target(c->kind) ||
                          memcmp(c->host, c->expected, c->cells * CELL) == 0,
                      "seed %u: command %td read the wrong data", w->seed, c - w->commands);
    }
}

static void check_and_release_buffers(world *w)
{
    ASSERT_OK(kiln_buffer_write_back(w->buffers[0]));
    for (size_t b = 0; b < BUFFERS; b++) {
        uint32_t read[CELLS];
        if (b > 0)
            ASSERT_OK(kiln_buffer_read(w->buffers[b], 0, read, sizeof read));
        for (size_t i = 0; i < CELLS; i++)
            if (!w->model[b][i].unknown && (b ? read : w->wrapped)[i] != w->model[b][i].value)
                ck_abort_msg("seed %u: cell %zu of buffer %zu differs", w->seed, i, b);
        kiln_buffer_release(w->buffers[b]);
    }
}

/* One of each kind: wrapped, copied and zeros. */
static void make_buffers(world *w, GRand *random)
{
    memset(w->model, 0, sizeof w->model);
    for (size_t i = 0; i < CELLS; i++)
        w->model[0][i].value = w->model[1][i].value = w->wrapped[i] = g_rand_int(random);
    ASSERT_OK(kiln_buffer_wrap(NULL, w->wrapped, sizeof w->wrapped, NULL, &w->buffers[0]));
    ASSERT_OK(kiln_buffer_create(NULL, w->wrapped, sizeof w->wrapped, NULL, &w->buffers[1]));
    ASSERT_OK(kiln_buffer_create(NULL, NULL, sizeof w->wrapped, NULL, &w->buffers[2]));
}

void assert_random_buffer_commands_are_serial(kiln_device *const *devices, size_t count,
                                              unsigned graphs)
{
    g_autofree world *w = g_new0(world, 1);
    ck_assert_uint_le(2 * count, MAX_QUEUES);
    for (size_t i = 0; i < count; i++) {
        w->queues[w->queue_count++] = in_order_queue(devices[i]);
        w->queues[w->queue_count++] = out_of_order_queue(devices[i]);
    }
    w->step = step_kernel(NULL);
    for (w->seed = 0; w->seed < graphs; w->seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(w->seed);
        make_buffers(w, random);
        for (command *c = w->commands; c < w->commands + COMMANDS; c++) {
            invent(w, c, random, w->seed % 3 == 2);
            predict(w, c);
            bool refused = c->fails && !is_queued(c->kind);
            ck_assert_msg(submit(w, c) == (refused ? KILN_ERROR_DEPENDENCY : KILN_OK),
                          "seed %u, command %td: %s", w->seed, c - w->commands,
                          kiln_error_message());
        }
        check_commands(w);
        check_and_release_buffers(w);
    }
}
