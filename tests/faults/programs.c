/* Small programs that between them cover the API. Unless a function gives an error, their
 * results must be right. */
#include "tests/faults/fixture.h"
#include "tests/faults/kernels.h"

#include <glib.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Commands may outlive a run that has failed, so each run has arrays that last. */
static int *host_array(int first)
{
    static int arrays[64][ITEMS];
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
            complain("all went well, but item %d is %d and not %d", i, array[i], first + i);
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

/* ---- Modules */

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

/* Its kernel uses accessors, local memory, a reduction and a function that is linked in. */
static kiln_status launch_in_c(fixture *f)
{
    enum { HALF = BYTES / 2, GROUP = 16 };
    kiln_buffer **b = f->buffers;
    int *result = host_array(-1), sum = 0;
    TRY(kiln_buffer_create(f->context, host_array(0), BYTES, NULL, &b[0]));
    TRY(kiln_buffer_create(f->context, NULL, BYTES + BYTES, NULL, &b[1]));
    TRY(kiln_buffer_create(f->context, NULL, sizeof sum, NULL, &b[2]));
    TRY(kiln_parallel_for(f->queue,
                          step_and_sum(kiln_out_range(b[1], HALF, BYTES), kiln_in(b[0]),
                                       kiln_inout(b[2]), kiln_local(GROUP * sizeof(int))),
                          KILN_RANGE(ITEMS), .local = KILN_RANGE(GROUP)));
    TRY(kiln_copy_from_buffer(f->queue, result, b[1], HALF, BYTES, NULL));
    TRY(kiln_queue_wait(f->queue));
    TRY(kiln_buffer_read(b[2], 0, &sum, sizeof sum));
    if (sum != ITEMS * (ITEMS - 1) / 2)
        complain("the sum is %d", sum);
    return expect_from(1, result);
}

/* ---- Memory */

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
    TRY(kiln_prefetch_to_host(f->queue, f->memory[3], BYTES, NULL));
    TRY(kiln_queue_wait(f->queue));
    return expect_from(7, f->memory[3]);
}

/* Such blocks come from the system, and are copied in pieces. */
static kiln_status copy_much(fixture *f)
{
    enum { LARGE = 5 << 20 };
    static char staged[LARGE];
    int *result = host_array(-1);
    f->memory[0] = kiln_malloc_device(f->queue, LARGE);
    if (!f->memory[0])
        return KILN_ERROR_OUT_OF_MEMORY;
    memcpy(staged + LARGE - BYTES, host_array(9), BYTES);
    TRY(kiln_copy(f->queue, f->memory[0], staged, LARGE, NULL));
    TRY(kiln_copy(f->queue, result, (char *)f->memory[0] + LARGE - BYTES, BYTES, NULL));
    TRY(kiln_queue_wait(f->queue));
    return expect_from(9, result);
}

static kiln_status open_second_queue(fixture *f)
{
    const char *driver = NULL;
    size_t count = 0;
    TRY(kiln_device_text(f->device, KILN_DEVICE_DRIVER, &driver));
    TRY(kiln_device_list(f->context, driver, NULL, 0, &count));
    char selector[32];
    snprintf(selector, sizeof selector, count > 1 ? "%s:1" : "%s", driver);
    TRY(kiln_device_select(f->context, g_str_equal(driver, "opencl") ? "cpu" : selector,
                           &f->other));
    return kiln_queue_create(f->other, NULL, &f->queues[0]);
}

/* One queue does all the copying, so freeing there is safe whatever has failed. */
static kiln_status copy_across(fixture *f)
{
    enum { WIDTH = 16, ROWS = 4, SLICE = WIDTH * ROWS };
    TRY(open_second_queue(f));
    TRY(upload(f));
    TRY(allocate(f, 1, kiln_malloc_device));
    int *far = f->memory[2] = kiln_malloc_device(f->queues[0], BYTES);
    if (!far)
        return KILN_ERROR_OUT_OF_MEMORY;
    TRY(kiln_copy(f->queue, far, f->memory[0], BYTES, NULL));
    TRY(kiln_copy_3d(f->queue, f->memory[1], WIDTH + WIDTH, SLICE, far, WIDTH + WIDTH, SLICE, WIDTH,
                     ROWS / 2, BYTES / SLICE, NULL));
    TRY(kiln_copy_2d(f->queue, (char *)f->memory[1] + WIDTH, WIDTH + WIDTH, (char *)far + WIDTH,
                     WIDTH + WIDTH, WIDTH, BYTES / WIDTH / 2, NULL));
    return expect_on_device(f, 0, f->memory[1]);
}

/* ---- Events */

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

/* The trace may end early, but nothing follows its end. */
static void inspect_trace(fixture *f)
{
    g_autofree char *text = NULL;
    const char *end = g_file_get_contents(f->settings.trace_file, &text, NULL, NULL)
                          ? strstr(text, "\n]}\n")
                          : NULL;
    if (end && !g_str_equal(end, "\n]}\n"))
        complain("the trace goes on after its end: %.100s", end);
}

static kiln_status refuse(void *unused)
{
    (void)unused;
    return kiln_host_task_fail(KILN_ERROR_NOT_FOUND, "%s", "refused");
}

/* Waits that have deadlines, and a failure of the application's own. */
static kiln_status keep_polling(fixture *f)
{
    enum { PATIENCE_NS = 1000000 };
    kiln_status status;
    TRY(upload(f));
    TRY(just_add(f, KILN_ARG(f->memory[0]), 1));
    TRY(kiln_queue_marker(f->queue, KILN_DESC(kiln_submit_desc, .event = &f->events[0])));
    while ((status = kiln_event_wait_for(f->events[0], PATIENCE_NS)) == KILN_NOT_READY) {
    }
    TRY(status);
    TRY(kiln_event_poll(f->events[0]));
    TRY(kiln_host_task(f->queue, refuse, NULL, NULL));
    TRY(just_add(f, KILN_ARG(f->memory[0]), 100));
    while ((status = kiln_queue_wait_for(f->queue, PATIENCE_NS)) == KILN_NOT_READY) {
    }
    if (status == KILN_OK)
        complain("a task that failed was not reported");
    if (status != KILN_ERROR_NOT_FOUND)
        return status;
    TRY(kiln_queue_poll(f->queue));
    return expect_on_device(f, 1, f->memory[0]);
}

static kiln_status share_stream(fixture *f)
{
    struct CUstream_st *stream = NULL;
    int ordinal = -1;
    TRY(kiln_cuda_device_ordinal(f->device, &ordinal));
    TRY(kiln_cuda_queue_stream(f->queue, &stream));
    TRY(kiln_cuda_queue_create(f->device, stream, NULL, &f->queues[0]));
    TRY(upload(f));
    TRY(kiln_cuda_queue_flush(f->queue));
    kiln_status status =
        add(f, f->queues[0], KILN_ARG(f->memory[0]), 1 + ordinal, (kiln_events){0}, NULL);
    TRY(kiln_queue_wait(f->queues[0]));
    TRY(status);
    return expect_on_device(f, 1, f->memory[0]);
}

/* ---- What kernels report */

static kiln_status print(fixture *f)
{
    char output[32] = "";
    int file = memfd_create("output", 0);
    dup2(file, STDOUT_FILENO);
    close(file);
    TRY(allocate(f, 0, kiln_malloc_device));
    TRY(kiln_copy(f->queue, f->memory[0], "copied", sizeof "copied", NULL));
    TRY(kiln_parallel_for(f->queue, greet((char *)f->memory[0], 7), KILN_RANGE(1)));
    TRY(kiln_queue_wait(f->queue));
    if (pread(STDOUT_FILENO, output, sizeof output - 1, 0) < 0 ||
        !g_str_equal(output, "constant copied 7\n"))
        complain("the kernel printed \"%s\"", output);
    return KILN_OK;
}

static kiln_status expect_finding(fixture *f, const char *finding)
{
    kiln_status status = kiln_queue_wait(f->queue);
    if (status == KILN_OK)
        complain("%s went unseen", finding);
    return status == KILN_ERROR_KERNEL ? KILN_OK : status;
}

/* The checking device must neither miss a mistake nor make one up. */
static kiln_status make_mistakes(fixture *f)
{
    int *ordinary = host_array(0);
    TRY(just_add(f, KILN_ARG(ordinary), 1));
    kiln_status status = kiln_queue_wait(f->queue);
    if (status == KILN_ERROR_KERNEL)
        complain("a finding is made up: %s", kiln_error_message());
    TRY(status);
    expect_from(1, ordinary);

    TRY(allocate(f, 1, kiln_malloc_device));
    TRY(just_add(f, KILN_ARG(f->memory[1]), 1));
    TRY(expect_finding(f, "an uninitialised read"));
    TRY(upload(f));
    TRY(just_add(f, KILN_ARG((int *){f->memory[0] + 1}), 1));
    TRY(expect_finding(f, "an overrun"));
    TRY(kiln_parallel_for(f->queue, collide(f->memory[0]), KILN_RANGE(ITEMS)));
    TRY(expect_finding(f, "a race"));
    TRY(kiln_parallel_for(f->queue, collide(ordinary), KILN_RANGE(ITEMS)));
    return expect_finding(f, "a race in ordinary memory");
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

/* ---- Buffers */

static kiln_status add_in_task(void *const *addresses, void *unused)
{
    (void)unused;
    return add_on_host(addresses[0]);
}

/* The data goes to and fro, and nothing is waited for until the end. */
static kiln_status update_with(fixture *f, kiln_queue *second)
{
    int *result = host_array(-1);
    kiln_buffer_release(f->kept);
    f->kept = NULL;
    TRY(kiln_buffer_create(f->context, host_array(0), BYTES, NULL, &f->kept));
    TRY(just_add(f, KILN_INOUT_ARG(f->kept), 1));
    if (second)
        TRY(add(f, second, KILN_INOUT_ARG(f->kept), 4, (kiln_events){0}, NULL));
    else
        TRY(kiln_buffer_task(f->queue, add_in_task, NULL, &KILN_INOUT_ARG(f->kept), 1, NULL));
    TRY(just_add(f, KILN_INOUT_ARG(f->kept), 2));
    TRY(kiln_buffer_read(f->kept, 0, result, BYTES));
    return expect_from(1 + 4 + 2, result);
}

static kiln_status update(fixture *f)
{
    return update_with(f, NULL);
}

static kiln_status update_across(fixture *f)
{
    TRY(open_second_queue(f));
    kiln_status status = update_with(f, f->queues[0]);
    /* Its failure would stay with the buffer until then. */
    kiln_status waited = kiln_queue_wait(f->queues[0]);
    return status == KILN_OK ? waited : status;
}

/* The updates before the failure have happened, and the rest have left the data as it was. */
static void inspect_update(fixture *f)
{
    int *result = host_array(-1);
    if (!f->kept)
        return;
    /* A read that gave up may have left a transfer under way, whose failure the next one reports.
     */
    kiln_status status = kiln_buffer_read(f->kept, 0, result, BYTES);
    if (status == KILN_ERROR_DEPENDENCY)
        status = kiln_buffer_read(f->kept, 0, result, BYTES);
    if (status != KILN_OK)
        complain("the buffer stays unreadable: %s", kiln_error_message());
    int added = result[0];
    bool possible = added == 0 || added == 1 || added == 1 + 4 || added == 1 + 4 + 2;
    for (int i = 0; i < ITEMS; i++)
        if (!possible || result[i] != added + i)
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
    TRY(kiln_buffer_write(b[0], 0, source, HALF / 2));
    TRY(kiln_copy_to_buffer(f->queue, b[0], HALF / 2, source + (ITEMS / 4), HALF / 2, NULL));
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

/* ---- Graphs and algorithms */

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
    TRY(kiln_graph_bind_memory(f->queue, f->memory[0], BYTES, 1));
    TRY(kiln_free(f->queue, f->memory[1]));
    f->memory[1] = NULL;
    TRY(kiln_graph_end(f->queue, &f->graph));
    TRY(kiln_graph_replay(f->queue, f->graph, NULL, 0, NULL));
    TRY(kiln_graph_replay(f->queue, f->graph,
                          (kiln_arg[]){KILN_ARG((int){10}), KILN_ARG(f->memory[0])}, 2,
                          KILN_DESC(kiln_submit_desc, .event = &f->events[0])));
    TRY(kiln_event_wait(f->events[0]));
    TRY(kiln_buffer_read(f->buffers[0], 0, result, BYTES));
    return expect_from(1 + 10 + 100, result);
}

static kiln_status calculate(fixture *f)
{
    int *sum = host_array(-1), *result = host_array(-1);
    TRY(upload(f));
    TRY(kiln_reduce_reset(f->queue, sum, 1, KILN_INT32, KILN_OP_ADD, NULL));
    TRY(kiln_reduce(f->queue, sum, f->memory[0], ITEMS, KILN_INT32,
                    KILN_DESC(kiln_reduce_desc, .accumulate = true)));
    TRY(kiln_buffer_create(f->context, NULL, BYTES, NULL, &f->buffers[0]));
    TRY(just_add(f, KILN_INOUT_ARG(f->buffers[0]), 1));
    TRY(kiln_buffer_scan(f->queue, f->buffers[0], f->buffers[0], KILN_INT32, NULL));
    TRY(kiln_buffer_read(f->buffers[0], 0, result, BYTES));
    TRY(kiln_queue_wait(f->queue));
    if (*sum != ITEMS * (ITEMS - 1) / 2)
        complain("the sum is %d", *sum);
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
    {"single source", .run = launch_in_c},
    {"copies", .run = copy},
    {"large copies", .run = copy_much},
    {"copies across", .run = copy_across, .pairs = true},
    {"events", .run = order},
    {"trace", .run = order, .inspect = inspect_trace, .starts = true, .traces = true},
    {"polls", .run = keep_polling},
    {"shared stream", .run = share_stream, .device = "cuda"},
    {"printf", .run = print},
    {"findings", .run = make_mistakes, .device = "check"},
    {"assertions", .run = assert_in_kernel},
    {"updates", .run = update, .inspect = inspect_update},
    {"updates across", .run = update_across, .inspect = inspect_update, .pairs = true},
    {"ranges", .run = cut},
    {"graphs", .run = replay},
    {"reduce and scan", .run = calculate, .warms_up = true},
    {"sort", .run = sort, .warms_up = true},
    {"recorded sort", .run = record_sort, .warms_up = true},
    {"source", .run = compile, .compiles = true, .device = "cpu"},
    {"explanation", .run = explain, .compiles = true, .device = "cpu"},
};
const size_t program_count = sizeof programs / sizeof *programs;
