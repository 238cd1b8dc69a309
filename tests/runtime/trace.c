#include "tests/conformance/fixture.h"

#include <glib.h>
#include <jansson.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *use_trace(void)
{
    const char *path = test_write_file("my trace.json", "left from an earlier run");
    g_setenv("KILN_TRACE", path, TRUE);
    return path;
}

/* They last until the next call. */
static json_t *read_events(const char *path)
{
    static json_t *root;
    json_error_t error;
    json_decref(root);
    root = json_load_file(path, JSON_REJECT_DUPLICATES, &error);
    ck_assert_msg(root, "%s, line %d: %s", path, error.line, error.text);
    return json_object_get(root, "traceEvents");
}

static bool has(const json_t *event, const char *key, const char *text)
{
    return g_strcmp0(json_string_value(json_object_get(event, key)), text) == 0;
}

static double number(const json_t *event, const char *key)
{
    return json_number_value(json_object_get(event, key));
}

static unsigned count_with(const json_t *events, const char *key, const char *text)
{
    unsigned count = 0;
    for (size_t i = 0; i < json_array_size(events); i++)
        count += has(json_array_get(events, i), key, text);
    return count;
}

/* The name of the one slice in which an arrow's end lies. */
static const char *slice_around(const json_t *events, const json_t *end)
{
    const char *name = NULL;
    for (size_t i = 0; i < json_array_size(events); i++) {
        const json_t *slice = json_array_get(events, i);
        double into = number(end, "ts") - number(slice, "ts");
        if (!has(slice, "ph", "X") || number(slice, "tid") != number(end, "tid") || into < 0 ||
            into > number(slice, "dur"))
            continue;
        ck_assert_ptr_null(name);
        name = json_string_value(json_object_get(slice, "name"));
    }
    ck_assert_ptr_nonnull(name);
    return name;
}

/* "[from > to]" for each. */
static const char *list_arrows(const json_t *events)
{
    const char *list = "";
    for (size_t i = 0; i < json_array_size(events); i++)
        for (size_t j = 0; j < json_array_size(events); j++) {
            const json_t *from = json_array_get(events, i), *to = json_array_get(events, j);
            if (!has(from, "ph", "s") || !has(to, "ph", "f") ||
                !json_equal(json_object_get(from, "id"), json_object_get(to, "id")))
                continue;
            ck_assert(number(from, "ts") < number(to, "ts"));
            list = test_format("%s[%s > %s]", list, slice_around(events, from),
                               slice_around(events, to));
        }
    return list;
}

START_TEST(the_trace_shows_compiles_commands_and_their_dependencies)
{
    const char *path = use_trace();
    kiln_queue *queue = out_of_order_queue(test_device(_i)), *other = in_order_queue(NULL);
    uint32_t *cells = shared_zeros(queue, 400), result[100];
    kiln_event **gate = event_slot(), **filled = event_slot(), **stepped = event_slot();
    ASSERT_OK(kiln_host_event_create(NULL, gate));
    ASSERT_OK(kiln_fill(queue, cells, "x", 1, 400, SUBMIT(.event = filled)));
    ASSERT_OK(kiln_event_wait(*filled));
    ASSERT_OK(launch_step(
        queue, step_kernel(NULL), cells, cells, 1,
        LAUNCH(KILN_RANGE(100), .after = KILN_EVENTS(*filled, *gate), .event = stepped)));
    ASSERT_OK(
        kiln_copy(other, result, cells, sizeof result, SUBMIT(.after = KILN_EVENTS(*stepped))));
    ASSERT_OK(kiln_host_task(other, failing_task, NULL, NULL));
    ASSERT_OK(kiln_host_event_signal(*gate, KILN_OK, NULL));
    ASSERT_FAILS(kiln_queue_wait(other), KILN_ERROR_KERNEL, "host task");

    const json_t *events = read_events(path);
    ck_assert_uint_ge(count_with(events, "cat", "compile"), 2);
    ck_assert_uint_eq(count_with(events, "cat", "kernel"), 1);
    ck_assert_uint_eq(count_with(events, "cat", "copy"), 2);
    ck_assert_str_eq(list_arrows(events),
                     "[fill > step][host_event > step][step > copy][copy > host_task]");
    ASSERT_CONTAINS(test_read_file(path, NULL), "\"error\":\"a host task returned");
}
END_TEST

/* The trace shows the commands that it is made of: a fill, a kernel and a copy. */
START_TEST(an_algorithms_times_cover_all_its_commands)
{
    const char *path = use_trace();
    kiln_queue *queue = NULL;
    ASSERT_OK(kiln_queue_create(selected(NULL, "cpu"),
                                KILN_DESC(kiln_queue_desc, .profiling = true), &queue));
    int numbers[] = {1, 2}, sum = 0;
    kiln_event **summed = event_slot();
    ASSERT_OK(kiln_reduce(queue, &sum, numbers, 2, KILN_INT32,
                          KILN_DESC(kiln_reduce_desc, .event = summed)));
    ASSERT_OK(kiln_queue_wait(queue));
    uint64_t started = 0, ended = 0;
    ASSERT_OK(kiln_event_property(*summed, KILN_EVENT_STARTED_NS, &started));
    ASSERT_OK(kiln_event_property(*summed, KILN_EVENT_ENDED_NS, &ended));
    const json_t *events = read_events(path);
    unsigned inside = 0;
    for (size_t i = 0; i < json_array_size(events); i++) {
        const json_t *slice = json_array_get(events, i);
        double middle = 1000 * (number(slice, "ts") + number(slice, "dur") / 2);
        inside += has(slice, "ph", "X") && (double)started <= middle && middle <= (double)ended;
    }
    ck_assert_uint_eq(inside, 3);
    kiln_queue_release(queue);
}
END_TEST

START_TEST(any_name_stays_text_in_the_trace)
{
    const char *path = test_scratch_path("names.json");
    kiln_context *context = new_context(KILN_DESC(kiln_context_desc, .trace_file = path));
    kiln_module *module =
        new_module(context, KILN_LANGUAGE_IR,
                   "define void @\"a\\22}]\\5C\\0A%s\\C3\\A9\\FF\\ED\\A0\\80\"() { ret void }");
    kiln_kernel *kernel = NULL;
    ASSERT_OK(kiln_module_kernel(module, kiln_module_kernel_name(module, 0), &kernel));
    kiln_queue *queue = in_order_queue(selected(context, "cpu"));
    ASSERT_OK(kiln_launch(queue, kernel, NULL, 0, LAUNCH(KILN_RANGE(1))));
    ASSERT_OK(kiln_queue_wait(queue));
    ck_assert_uint_eq(
        count_with(read_events(path), "name", "a\"}]\\\n%s\u00e9\ufffd\ufffd\ufffd\ufffd"), 1);
    kiln_kernel_release(kernel);
}
END_TEST

enum { MARKERS = 1500 }; /* more than are buffered */

static kiln_queue *add_markers(kiln_context *context)
{
    kiln_queue *queue = in_order_queue(selected(context, "cpu"));
    for (int i = 0; i < MARKERS; i++)
        ASSERT_OK(kiln_queue_marker(queue, NULL));
    return queue;
}

START_TEST(contexts_and_processes_share_a_trace_however_they_end)
{
    const char *path = use_trace();
    kiln_context *first = NULL;
    ASSERT_OK(kiln_context_create(NULL, &first));
    kiln_context_release(first);
    ck_assert_uint_eq(count_with(read_events(path), "name", "process_name"), 1);

    if (test_fork() == 0) {
        add_markers(NULL);
        exit(0);
    }
    if (test_fork() == 0) {
        kiln_queue_wait(add_markers(NULL));
        _exit(0);
    }
    add_markers(new_context(NULL));
    ASSERT_OK(kiln_queue_wait(add_markers(NULL)));
    for (int status; wait(&status) > 0;)
        ck_assert_int_eq(status, 0);
    const json_t *events = read_events(path);
    ck_assert_uint_eq(count_with(events, "name", "process_name"), 3);
    ck_assert_uint_eq(count_with(events, "name", "queue_marker"), 4 * (size_t)MARKERS);
}
END_TEST

START_TEST(a_trace_can_be_named_after_its_process)
{
    new_context(KILN_DESC(kiln_context_desc, .trace_file = test_scratch_path("rank-%p.json")));
    ck_assert_uint_eq(
        json_array_size(read_events(test_scratch_path(test_format("rank-%d.json", getpid())))), 1);
}
END_TEST

START_TEST(a_trace_that_cannot_be_written_only_warns)
{
    kiln_context *context = new_context(KILN_DESC(
        kiln_context_desc, .log = gather_log, .trace_file = test_scratch_path("absent/t.json")));
    ASSERT_OK(kiln_queue_wait(add_markers(context)));
    ck_assert_uint_eq(count_in(gathered_log(), "warning: cannot write a trace to"), 1);
    ASSERT_CONTAINS(gathered_log(), "absent/t.json: No such file");
}
END_TEST

TEST_SUITE(trace)
{
    ADD_DEVICE_TEST(tests, the_trace_shows_compiles_commands_and_their_dependencies);
    tcase_add_test(tests, an_algorithms_times_cover_all_its_commands);
    tcase_add_test(tests, any_name_stays_text_in_the_trace);
    tcase_add_test(tests, contexts_and_processes_share_a_trace_however_they_end);
    tcase_add_test(tests, a_trace_can_be_named_after_its_process);
    tcase_add_test(tests, a_trace_that_cannot_be_written_only_warns);
}
