/* Small programs that between them cover the API. If no call fails, their results must be right. */
#include "tests/faults/fixture.h"

#include <string.h>

/* Commands may outlive a run that has failed, so each run has arrays that last. */
static int *host_array(int first)
{
    static int arrays[32][ITEMS];
    static size_t used;
    int *array = arrays[used++];
    for (int i = 0; i < ITEMS; i++)
        array[i] = first + i;
    return array;
}

static kiln_status expect_from(int first, const int *array)
{
    for (int i = 0; i < ITEMS; i++)
        if (array[i] != first + i)
            complain("no call failed, but item %d is %d and not %d", i, array[i], first + i);
    return KILN_OK;
}

static kiln_status allocate(fixture *f, size_t slot, void *(*allocator)(kiln_queue *, size_t))
{
    f->memory[slot] = allocator(f->queue, BYTES);
    return f->memory[slot] ? KILN_OK : KILN_ERROR_OUT_OF_MEMORY;
}

/* Fills the first slot with 0, 1, 2... */
static kiln_status upload(fixture *f)
{
    TRY(allocate(f, 0, kiln_malloc_device));
    return kiln_copy(f->queue, f->memory[0], host_array(0), BYTES, NULL);
}

static kiln_status expect_on_device(fixture *f, int first, const int *memory)
{
    int *result = host_array(-1);
    TRY(kiln_copy(f->queue, result, memory, BYTES, NULL));
    TRY(kiln_queue_wait(f->queue));
    return expect_from(first, result);
}

static kiln_status add(const fixture *f, kiln_queue *queue, kiln_arg x, int k, kiln_events after,
                       kiln_event **event)
{
    return kiln_launch(
        queue, f->add, (kiln_arg[]){x, KILN_ARG(k)}, 2,
        KILN_DESC(kiln_launch_desc, .global = KILN_RANGE(ITEMS), .after = after, .event = event));
}

static kiln_status just_add(const fixture *f, kiln_arg x, int k)
{
    return add(f, f->queue, x, k, (kiln_events){0}, NULL);
}

static kiln_status start(fixture *f)
{
    size_t count = 0;
    uint64_t largest_group = 0;
    TRY(kiln_device_list(f->context, "cpu", &f->other, 1, &count));
    TRY(kiln_kernel_property(f->add, f->device, KILN_KERNEL_MAX_GROUP_SIZE, &largest_group));
    if (count != 1 || largest_group < ITEMS)
        complain("there are %zu CPUs, and groups of %zu", count, (size_t)largest_group);
    TRY(upload(f));
    TRY(just_add(f, KILN_ARG(f->memory[0]), 1));
    return expect_on_device(f, 1, f->memory[0]);
}

static kiln_status compile(fixture *f)
{
    static const char caller[] =
        "int step(void);\n"
        "kernel void more(global int *x) { x[get_global_id(0)] += step(); }";
    static const char callee[] = "int step(void) { return STEP; }";
    const kiln_module_desc *part = KILN_DESC(kiln_module_desc, .language = KILN_LANGUAGE_OPENCL_C,
                                             .partial = true, .options = KILN_STRINGS("-D STEP=5"));
    TRY(kiln_module_register(f->context, caller, sizeof caller, part, &f->modules[0]));
    TRY(kiln_module_register(f->context, callee, sizeof callee, part, &f->modules[1]));
    TRY(kiln_module_link(f->modules, 2, NULL, &f->modules[2]));
    TRY(kiln_module_kernel(f->modules[2], "more", &f->kernel));
    TRY(upload(f));
    TRY(kiln_launch(f->queue, f->kernel, &KILN_ARG(f->memory[0]), 1,
                    KILN_DESC(kiln_launch_desc, .global = KILN_RANGE(ITEMS))));
    return expect_on_device(f, 5, f->memory[0]);
}

static kiln_status explain(fixture *f)
{
    TRY(kiln_module_explain(f->module, NULL, "add", (char **)&f->code));
    if (!strstr(f->code, "add"))
        complain("the explanation is: %s", (char *)f->code);
    return KILN_OK;
}

static kiln_status copy(fixture *f)
{
    enum { ROWS = ITEMS / 4, PITCH = BYTES / ROWS, HALF = PITCH / 2, ODD_PATTERN = 3 };
    TRY(allocate(f, 0, kiln_malloc_device));
    TRY(allocate(f, 1, kiln_malloc_device));
    TRY(allocate(f, 2, kiln_malloc_host));
    TRY(allocate(f, 3, kiln_malloc_shared));
    int *x = f->memory[0], *y = f->memory[1], *source = host_array(7);
    TRY(kiln_fill(f->queue, x, &(int){0}, sizeof(int), ITEMS, NULL));
    TRY(kiln_fill(f->queue, y, "odd", ODD_PATTERN, 4, NULL));
    TRY(kiln_copy(f->queue, y, source, BYTES, NULL));
    /* The left of each row comes from the host, and the right from the device. */
    TRY(kiln_copy_2d(f->queue, x, PITCH, source, PITCH, HALF, ROWS, NULL));
    TRY(kiln_copy_2d(f->queue, (char *)x + HALF, PITCH, (char *)y + HALF, PITCH, HALF, ROWS, NULL));
    TRY(kiln_copy(f->queue, f->memory[2], x, BYTES, NULL));
    TRY(kiln_prefetch(f->queue, f->memory[3], BYTES, NULL));
    TRY(kiln_copy(f->queue, f->memory[3], f->memory[2], BYTES, NULL));
    TRY(kiln_queue_wait(f->queue));
    return expect_from(7, f->memory[3]);
}

static kiln_status add_on_host(void *data)
{
    for (int i = 0; i < ITEMS; i++)
        ((int *)data)[i] += 4;
    return KILN_OK;
}

static void signal_second(kiln_event *first, kiln_status status, void *second)
{
    (void)first;
    kiln_host_event_signal(second, status, kiln_error_message());
    kiln_event_release(second);
}

/* Two queues, joined by every kind of event. */
static kiln_status order(fixture *f)
{
    kiln_event **e = f->events;
    int *result = host_array(-1);
    TRY(kiln_queue_create(f->device,
                          KILN_DESC(kiln_queue_desc, .out_of_order = true, .profiling = true),
                          &f->queues[0]));
    TRY(upload(f));
    kiln_arg x = KILN_ARG(f->memory[0]);
    TRY(add(f, f->queue, x, 1, (kiln_events){0}, &e[0]));
    TRY(kiln_host_event_create(f->context, &e[1]));
    kiln_event_retain(e[1]);
    kiln_status status = kiln_event_on_finish(e[0], signal_second, e[1]);
    if (status != KILN_OK)
        kiln_event_release(e[1]);
    TRY(status);

    /* Until the wait, the memory must outlast the other queue's commands. */
    kiln_queue *loose = f->queues[0];
    status = add(f, loose, x, 2, KILN_EVENTS(e[0], e[1]), &e[2]);
    if (status == KILN_OK)
        status = kiln_copy(loose, result, f->memory[0], BYTES,
                           KILN_DESC(kiln_submit_desc, .after = KILN_EVENTS(e[2])));
    if (status == KILN_OK)
        status = kiln_queue_barrier(loose, NULL);
    if (status == KILN_OK)
        status = kiln_host_task(loose, add_on_host, result, NULL);
    TRY(kiln_queue_wait(loose));
    TRY(status);
    uint64_t ended_ns = 0;
    TRY(kiln_event_property(e[2], KILN_EVENT_ENDED_NS, &ended_ns));
    return expect_from(1 + 2 + 4, result);
}

static kiln_status assert_in_kernel(fixture *f)
{
    const kiln_launch_desc *all = KILN_DESC(kiln_launch_desc, .global = KILN_RANGE(ITEMS));
    TRY(upload(f));
    TRY(kiln_launch(f->queue, f->confirm, &KILN_ARG(f->memory[0]), 1, all));
    TRY(just_add(f, KILN_ARG(f->memory[0]), -1));
    TRY(kiln_launch(f->queue, f->confirm, &KILN_ARG(f->memory[0]), 1, all));
    kiln_status status = kiln_queue_wait(f->queue);
    if (status == KILN_OK)
        complain("an assertion that failed was not reported");
    return status == KILN_ERROR_KERNEL ? KILN_OK : status;
}

static kiln_status add_in_task(void *const *addresses, void *unused)
{
    (void)unused;
    return add_on_host(addresses[0]);
}

/* The data goes to and fro, and nothing is waited for until the end. */
static kiln_status update(fixture *f)
{
    int *result = host_array(-1);
    kiln_buffer_release(f->kept);
    f->kept = NULL;
    TRY(kiln_buffer_create(f->context, host_array(0), BYTES, NULL, &f->kept));
    TRY(just_add(f, KILN_INOUT_ARG(f->kept), 1));
    TRY(kiln_buffer_task(f->queue, add_in_task, NULL, &KILN_INOUT_ARG(f->kept), 1, NULL));
    TRY(just_add(f, KILN_INOUT_ARG(f->kept), 2));
    TRY(kiln_buffer_read(f->kept, 0, result, BYTES));
    return expect_from(1 + 4 + 2, result);
}

/* Each update either happened or left the data as it was. */
static void inspect_update(fixture *f)
{
    int *result = host_array(-1);
    if (!f->kept)
        return;
    if (kiln_buffer_read(f->kept, 0, result, BYTES) != KILN_OK)
        complain("the buffer stays unreadable: %s", kiln_error_message());
    for (int i = 0; i < ITEMS; i++)
        if (result[i] != result[0] + i || result[0] < 0 || result[0] > 1 + 4 + 2)
            complain("the buffer's data is lost: item %d is %d", i, result[i]);
}

static kiln_status cut(fixture *f)
{
    enum { HALF = BYTES / 2 };
    kiln_buffer **b = f->buffers;
    int *wrapped = host_array(-1), *mapped = NULL, *source = host_array(3);
    TRY(kiln_buffer_create(f->context, NULL, BYTES, KILN_DESC(kiln_buffer_desc, .name = "cut"),
                           &b[0]));
    TRY(kiln_buffer_wrap(f->context, wrapped, BYTES, NULL, &b[1]));
    TRY(kiln_buffer_slice(b[0], HALF, HALF, &b[2]));
    TRY(kiln_copy_to_buffer(f->queue, b[0], 0, source, HALF, NULL));
    TRY(kiln_buffer_map(b[2], 0, HALF, KILN_ACCESS_INOUT, (void **)&mapped));
    for (int i = 0; i < ITEMS / 2; i++)
        mapped[i] += source[(ITEMS / 2) + i];
    TRY(kiln_buffer_unmap(b[2], mapped));
    TRY(kiln_buffer_fill(f->queue, b[1], 0, "", 1, HALF, NULL));
    TRY(kiln_buffer_copy(f->queue, b[1], 0, b[0], 0, BYTES, NULL));
    TRY(kiln_buffer_write_back(b[1]));
    expect_from(3, wrapped);
    /* The buffer and the queue are released with this in flight. */
    TRY(kiln_queue_create(f->device, NULL, &f->queues[0]));
    return add(f, f->queues[0], KILN_INOUT_ARG(b[0]), 1, (kiln_events){0}, NULL);
}

static kiln_status replay(fixture *f)
{
    int *result = host_array(-1);
    TRY(upload(f));
    TRY(allocate(f, 1, kiln_malloc_device));
    TRY(kiln_buffer_create(f->context, NULL, BYTES, NULL, &f->buffers[0]));
    TRY(kiln_graph_begin(f->queue));
    TRY(just_add(f, KILN_ARG(f->memory[0]), 1));
    TRY(kiln_graph_bind(f->queue, NULL, 1, 0));
    TRY(kiln_copy(f->queue, f->memory[1], f->memory[0], BYTES, NULL));
    TRY(kiln_copy_to_buffer(f->queue, f->buffers[0], 0, f->memory[1], BYTES, NULL));
    TRY(just_add(f, KILN_INOUT_ARG(f->buffers[0]), 100));
    TRY(kiln_free(f->queue, f->memory[1]));
    f->memory[1] = NULL;
    TRY(kiln_graph_end(f->queue, &f->graph));
    TRY(kiln_graph_replay(f->queue, f->graph, NULL, 0, NULL));
    TRY(kiln_graph_replay(f->queue, f->graph, &KILN_ARG((int){10}), 1,
                          KILN_DESC(kiln_submit_desc, .event = &f->events[0])));
    TRY(kiln_event_wait(f->events[0]));
    TRY(kiln_buffer_read(f->buffers[0], 0, result, BYTES));
    return expect_from(1 + 10 + 100, result);
}

static kiln_status calculate(fixture *f)
{
    int *sum = host_array(0), *result = host_array(-1);
    TRY(upload(f));
    TRY(kiln_reduce(f->queue, sum, f->memory[0], ITEMS, KILN_INT32, NULL));
    TRY(kiln_buffer_create(f->context, NULL, BYTES, NULL, &f->buffers[0]));
    TRY(just_add(f, KILN_INOUT_ARG(f->buffers[0]), 1));
    TRY(kiln_buffer_scan(f->queue, f->buffers[0], f->buffers[0], KILN_INT32, NULL));
    TRY(kiln_buffer_read(f->buffers[0], 0, result, BYTES));
    TRY(kiln_queue_wait(f->queue));
    if (*sum != ITEMS * (ITEMS - 1) / 2)
        complain("no call failed, but the sum is %d", *sum);
    return expect_from(1, result);
}

static kiln_status upload_shuffled(fixture *f)
{
    int *shuffled = host_array(0);
    for (int i = 0; i < ITEMS; i++)
        shuffled[i] = i * 37 % ITEMS;
    TRY(allocate(f, 0, kiln_malloc_device));
    return kiln_copy(f->queue, f->memory[0], shuffled, BYTES, NULL);
}

static kiln_status sort(fixture *f)
{
    TRY(upload_shuffled(f));
    TRY(kiln_sort(f->queue, f->memory[0], ITEMS, KILN_INT32, NULL));
    return expect_on_device(f, 0, f->memory[0]);
}

/* It goes on after a failure, which must have recorded nothing. */
static kiln_status record_sort(fixture *f)
{
    int *result = host_array(-1);
    TRY(upload_shuffled(f));
    TRY(kiln_graph_begin(f->queue));
    kiln_status status = kiln_sort(f->queue, f->memory[0], ITEMS, KILN_INT32, NULL);
    TRY(kiln_graph_end(f->queue, &f->graph));
    TRY(kiln_graph_replay(f->queue, f->graph, NULL, 0, NULL));
    TRY(kiln_copy(f->queue, result, f->memory[0], BYTES, NULL));
    TRY(kiln_queue_wait(f->queue));
    if (status != KILN_OK && result[1] != 37)
        complain("a sort that failed has moved the keys");
    return status == KILN_OK ? expect_from(0, result) : status;
}

const program programs[] = {
    {"start", .run = start, .starts = true},
    {"copies", .run = copy},
    {"events", .run = order},
    {"assertions", .run = assert_in_kernel},
    {"updates", .run = update, .inspect = inspect_update},
    {"ranges", .run = cut},
    {"graphs", .run = replay},
    {"trace", .run = order, .starts = true, .traces = true},
    {"reduce and scan", .run = calculate, .warms_up = true},
    {"sort", .run = sort, .warms_up = true},
    {"recorded sort", .run = record_sort, .warms_up = true},
    {"source", .run = compile, .compiles = true},
    {"explanation", .run = explain, .compiles = true},
};
const size_t program_count = sizeof programs / sizeof *programs;
