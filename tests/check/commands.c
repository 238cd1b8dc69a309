/* The faults that take more than one command, and those of a launch's arguments. */
#include "tests/conformance/fixture.h"

#include <glib.h>
#include <string.h>

enum { COUNT = 64, BYTES = COUNT * sizeof(int) };

static const char code[] =
    "kernel void put(global int *to, int stride) { to[get_global_id(0) * stride] = 1; }\n"
    "kernel void move(global int *to, global const int *from) {\n"
    "  to[get_global_id(0)] = from[get_global_id(0)];\n"
    "}\n"
    "kernel void count(global int *to) { atomic_inc(to); }\n"
    "kernel void chase(global ulong *table) { *(global int *)table[0] = 1; }\n"
    "kernel void stage(local int *a, local int *b) { a[get_local_id(0)] = b[get_local_id(0)] = 1; "
    "}\n"
    "kernel void lanes(global float4 *v, global float3 *w) {\n"
    "  v->x = 1; v->yz = 2; v[1].x = v->x + v->z;\n"
    "  for (int i = 0; i < 3; i++) ((global float *)w)[i] = i;\n"
    "  w[1] = w[0] * 2;\n"
    "}\n";

static kiln_module *module;
static kiln_queue *one, *two, *loose;
static int *a, *b, *c;

static void set_up(void)
{
    g_setenv("KILN_DEVICE", "check", TRUE);
    g_setenv("KILN_LOG", "off", TRUE);
    module = new_module(NULL, KILN_LANGUAGE_OPENCL_C, code);
    one = in_order_queue(NULL);
    two = in_order_queue(NULL);
    loose = out_of_order_queue(NULL);
    a = kiln_malloc_device(one, BYTES);
    b = kiln_malloc_device(one, BYTES);
    c = kiln_malloc_device(one, BYTES);
}

static void tear_down(void)
{
    ASSERT_OK(kiln_queue_wait(two));
    ASSERT_OK(kiln_queue_wait(loose));
    ASSERT_OK(kiln_free(one, a));
    ASSERT_OK(kiln_free(one, b));
    ASSERT_OK(kiln_free(one, c));
    ASSERT_OK(kiln_queue_wait(one));
}

static kiln_event *launch(kiln_queue *queue, const char *name, size_t items, kiln_event *after,
                          const kiln_arg *args, size_t count)
{
    kiln_kernel *kernel = NULL;
    kiln_event **event = event_slot();
    ASSERT_OK(kiln_module_kernel(module, name, &kernel));
    ASSERT_OK(kiln_launch(queue, kernel, args, count,
                          LAUNCH(KILN_RANGE(items), .local = KILN_RANGE(items),
                                 .after = {&after, 1}, .event = event)));
    kiln_kernel_release(kernel);
    return *event;
}

#define RUN(queue, name, items, after, ...)                      \
    launch(queue, name, items, after, (kiln_arg[]){__VA_ARGS__}, \
           sizeof((kiln_arg[]){__VA_ARGS__}) / sizeof(kiln_arg))

static kiln_event *put(kiln_queue *queue, int *to, int stride, kiln_event *after)
{
    return RUN(queue, "put", COUNT / stride, after, KILN_ARG(to), KILN_ARG(stride));
}

static kiln_event *move(kiln_queue *queue, int *to, const int *from, kiln_event *after)
{
    return RUN(queue, "move", COUNT, after, KILN_ARG(to), KILN_ARG(from));
}

/* ---- Order. Commands that are ready run in turn, so here the timing always hides the fault. */

START_TEST(read_must_follow_write_on_other_queue)
{
    set_up();
    put(one, a, 1, NULL);
    move(two, b, a, NULL);
    ASSERT_FAILS(kiln_queue_wait(two), KILN_ERROR_KERNEL, "kernel move: missing dependency: read",
                 "argument 1 'from'", "written by kernel put on another queue");
    move(two, b, a, put(one, a, 1, NULL));
    ASSERT_OK(kiln_queue_wait(two));
    tear_down();
}
END_TEST

START_TEST(missing_dependency_is_found_when_timing_is_reversed)
{
    set_up();
    ASSERT_OK(kiln_event_wait(put(one, a, 1, NULL)));
    sem_t *gate = add_gate(one, NULL);
    put(one, a, 1, NULL);
    move(two, b, a, NULL);
    sem_post(gate);
    ASSERT_FAILS(kiln_queue_wait(one), KILN_ERROR_KERNEL, "kernel put: missing dependency: write",
                 "read by kernel move on another queue");
    tear_down();
}
END_TEST

START_TEST(write_must_follow_every_reader)
{
    set_up();
    kiln_event *filled = put(loose, a, 1, NULL);
    move(loose, b, a, filled);
    put(loose, a, 1, move(loose, c, a, filled));
    ASSERT_FAILS(kiln_queue_wait(loose), KILN_ERROR_KERNEL, "kernel put: missing dependency: write",
                 "read by kernel move on this out-of-order queue");
    move(loose, b, a, NULL);
    move(loose, c, a, NULL);
    ASSERT_OK(kiln_queue_wait(loose));
    ASSERT_OK(kiln_event_wait(put(two, a, 1, NULL)));
    tear_down();
}
END_TEST

START_TEST(unordered_commands_may_share_an_allocation)
{
    set_up();
    put(one, a, 2, NULL);
    put(two, a + 1, 2, NULL);
    for (int i = 0; i < 4; i++)
        ASSERT_OK(kiln_fill(loose, (char *)b + i, "x", 1, 1, NULL));
    ASSERT_OK(kiln_queue_wait(loose));
    kiln_event *zeroed = put(loose, c, 1, NULL);
    RUN(one, "count", COUNT, zeroed, KILN_ARG(c));
    RUN(two, "count", COUNT, zeroed, KILN_ARG(c));
    RUN(loose, "count", COUNT, NULL, KILN_ARG(c));
    ASSERT_FAILS(kiln_queue_wait(loose), KILN_ERROR_KERNEL, "kernel count: missing dependency",
                 "written by kernel put");
    tear_down();
}
END_TEST

START_TEST(copies_and_fills_need_dependencies_too)
{
    set_up();
    int host[COUNT];
    put(one, a, 1, NULL);
    ASSERT_OK(kiln_fill(two, a + 3, "abcd", 4, 1, NULL));
    ASSERT_FAILS(kiln_queue_wait(two), KILN_ERROR_KERNEL,
                 "kiln_fill: missing dependency: write of 4 bytes at offset 12");
    for (int ordered = 0; ordered <= 1; ordered++) {
        kiln_event **fetched = event_slot();
        ASSERT_OK(kiln_copy(one, host, a, BYTES, SUBMIT(.event = fetched)));
        ASSERT_OK(kiln_copy(two, b, host, BYTES, SUBMIT(.after = {fetched, ordered})));
        if (ordered)
            ASSERT_OK(kiln_queue_wait(two));
        else
            ASSERT_FAILS(kiln_queue_wait(two), KILN_ERROR_KERNEL, "ordinary host memory",
                         "written by kiln_copy");
    }
    tear_down();
}
END_TEST

static void signal_host_event(kiln_event *event, kiln_status status, void *host_event)
{
    (void)event;
    kiln_host_event_signal(host_event, status, NULL);
}

START_TEST(every_way_of_ordering_counts)
{
    set_up();
    kiln_event **marker = event_slot(), **signalled = event_slot();
    put(loose, a, 1, NULL);
    ASSERT_OK(kiln_queue_barrier(loose, NULL));
    move(loose, b, a, NULL);
    ASSERT_OK(kiln_queue_marker(loose, SUBMIT(.event = marker)));
    kiln_event *polled = move(one, a, b, *marker);
    while (kiln_event_poll(polled) == KILN_NOT_READY)
        g_usleep(100);
    ASSERT_OK(kiln_host_event_create(NULL, signalled));
    kiln_event *last = move(loose, a, b, *signalled);
    ASSERT_OK(kiln_event_on_finish(move(two, b, a, NULL), signal_host_event, *signalled));
    ASSERT_OK(kiln_event_wait(last));

    /* A marker follows what came before it, but holds back nothing that comes after. */
    put(loose, a, 1, NULL);
    ASSERT_OK(kiln_queue_marker(loose, NULL));
    move(loose, b, a, NULL);
    ASSERT_FAILS(kiln_queue_wait(loose), KILN_ERROR_KERNEL, "missing dependency");
    tear_down();
}
END_TEST

/* Random graphs of commands that each read one array and write another. A plain closure of the
 * edges says whether the last command has a rival. */
START_TEST(findings_match_reachability_in_random_graphs)
{
    enum { ROUNDS = 200, MOST = 12 };
    set_up();
    g_autoptr(GRand) random = g_rand_new_with_seed(7);
    int *arrays[] = {a, b, c};
    kiln_queue *queues[] = {one, two, loose};
    unsigned found = 0;
    for (size_t i = 0; i < 3; i++)
        ASSERT_OK(kiln_event_wait(put(one, arrays[i], 1, NULL)));
    for (int round = 0; round < ROUNDS; round++) {
        struct {
            int queue, to, from;
            unsigned past;
            kiln_event *event;
        } made[MOST];
        bool conflict = false;
        for (int n = 0; n < MOST && !conflict; n++) {
            int queue = g_rand_int_range(random, 0, 3), to = g_rand_int_range(random, 0, 3);
            int from = (to + g_rand_int_range(random, 1, 3)) % 3;
            int after = n - 1 - (g_rand_int_range(random, 0, 6) == 0);
            unsigned past = 0;
            for (int i = 0; i < n; i++)
                if (i == after || (made[i].queue == queue && queues[queue] != loose))
                    past |= made[i].past | 1U << i;
            for (int i = 0; i < n; i++)
                conflict |= !(past >> i & 1) &&
                            (made[i].to == to || made[i].to == from || made[i].from == to);
            made[n].event =
                move(queues[queue], arrays[to], arrays[from], after < 0 ? NULL : made[after].event);
            made[n].queue = queue, made[n].to = to, made[n].from = from, made[n].past = past;
        }
        bool failed = false;
        for (size_t i = 0; i < 3; i++)
            failed |= kiln_queue_wait(queues[i]) != KILN_OK;
        ck_assert_msg(failed == conflict, "round %d: %s", round, kiln_error_message());
        found += conflict;
    }
    ck_assert(found > 0 && found < ROUNDS);
    tear_down();
}
END_TEST

/* ---- Lifetimes */

START_TEST(freed_memory_cannot_be_used)
{
    set_up();
    int *gone = kiln_malloc_device(one, BYTES);
    ASSERT_OK(kiln_copy(one, b, (void *)&gone, sizeof gone, NULL));
    RUN(one, "chase", 1, NULL, KILN_ARG(b));
    ASSERT_OK(kiln_free(one, gone));
    ASSERT_OK(kiln_queue_wait(one));

    int *next = kiln_malloc_device(one, BYTES);
    ASSERT_FAILS(kiln_event_wait(put(loose, gone + 1, 2, NULL)), KILN_ERROR_KERNEL,
                 "use after free: write of 4 bytes at offset 4 of allocation 4", "31 more");
    (void)kiln_queue_wait(loose);
    RUN(one, "chase", 1, NULL, KILN_ARG(b));
    ASSERT_FAILS(kiln_queue_wait(one), KILN_ERROR_KERNEL, "kernel chase: use after free");
    ASSERT_OK(kiln_copy(one, next, gone, BYTES, NULL));
    ASSERT_FAILS(kiln_queue_wait(one), KILN_ERROR_KERNEL, "kiln_copy: use after free: read");
    ASSERT_OK(kiln_free(one, next));
    tear_down();
}
END_TEST

START_TEST(free_must_follow_users_on_other_queues)
{
    set_up();
    int *early = kiln_malloc_device(one, BYTES);
    put(two, early, 1, NULL);
    put(one, a, 1, NULL);
    ASSERT_OK(kiln_free(one, early));
    ASSERT_FAILS(kiln_queue_wait(one), KILN_ERROR_KERNEL, "kiln_free: use after free",
                 "kernel put uses it on another queue");
    int *late = kiln_malloc_device(one, BYTES);
    put(one, a, 1, put(two, late, 1, NULL));
    ASSERT_OK(kiln_free(one, late));
    tear_down();
}
END_TEST

/* ---- Arguments */

START_TEST(accessors_bound_what_a_kernel_may_do)
{
    set_up();
    kiln_buffer *whole = NULL, *half = NULL;
    ASSERT_OK(kiln_buffer_create(NULL, NULL, BYTES, NULL, &whole));
    ASSERT_OK(kiln_buffer_slice(whole, 0, BYTES / 2, &half));
    int stride = 1, host[COUNT];
    RUN(one, "put", COUNT, NULL, KILN_IN_ARG(whole), KILN_ARG(stride));
    ASSERT_FAILS(kiln_queue_wait(one), KILN_ERROR_KERNEL, "read-only memory: write", "kiln_inout");
    RUN(one, "count", 1, NULL, KILN_IN_ARG(half));
    ASSERT_FAILS(kiln_queue_wait(one), KILN_ERROR_KERNEL, "read-only memory: atomic update");
    RUN(one, "put", COUNT, NULL, KILN_INOUT_ARG(half), KILN_ARG(stride));
    ASSERT_FAILS(kiln_queue_wait(one), KILN_ERROR_KERNEL, "out-of-bounds write", "offset 128 of",
                 "covers only the 128 bytes from offset 0");

    RUN(two, "move", COUNT, NULL, KILN_OUT_ARG(whole), KILN_IN_ARG(whole));
    for (int i = 0; i < 20; i++)
        RUN(i % 2 ? one : loose, "count", 1, NULL, KILN_INOUT_ARG(half));
    ASSERT_OK(kiln_buffer_read(whole, 0, host, BYTES));
    ck_assert_int_eq(host[0], 21);
    ck_assert_int_eq(host[COUNT - 1], 0);
    kiln_buffer_release(half);
    kiln_buffer_release(whole);
    tear_down();
}
END_TEST

START_TEST(kiln_out_discards_what_the_buffer_held)
{
    set_up();
    kiln_buffer *buffer = NULL;
    ASSERT_OK(kiln_buffer_create(NULL, NULL, BYTES, KILN_DESC(kiln_buffer_desc, .name = "counts"),
                                 &buffer));
    RUN(one, "count", 1, NULL, KILN_INOUT_ARG(buffer));
    RUN(one, "move", COUNT, NULL, KILN_OUT_ARG(buffer), KILN_IN_ARG(buffer));
    ASSERT_OK(kiln_queue_wait(one));
    RUN(one, "count", 1, NULL, KILN_OUT_ARG(buffer));
    ASSERT_FAILS(kiln_queue_wait(one), KILN_ERROR_KERNEL, "uninitialised atomic update",
                 "offset 0 of buffer 'counts' (256 bytes, argument 0 'to')", "use kiln_inout");
    kiln_buffer_release(buffer);
    tear_down();
}
END_TEST

START_TEST(local_argument_has_its_exact_size)
{
    set_up();
    ASSERT_OK(kiln_event_wait(RUN(one, "stage", 5, NULL, KILN_LOCAL_ARG(20), KILN_LOCAL_ARG(20))));
    RUN(one, "stage", 5, NULL, KILN_LOCAL_ARG(16), KILN_LOCAL_ARG(20));
    ASSERT_FAILS(kiln_queue_wait(one), KILN_ERROR_KERNEL,
                 "offset 16 of 'a' (16 bytes of local memory)");
    tear_down();
}
END_TEST

START_TEST(unset_state_follows_copies_and_the_hosts_writes)
{
    set_up();
    int *shared = kiln_malloc_shared(one, BYTES);
    for (int i = 0; i < COUNT - 1; i++)
        shared[i] = i;
    ASSERT_OK(kiln_copy(one, a, shared, BYTES, NULL));
    move(one, b, a, NULL);
    ASSERT_FAILS(kiln_queue_wait(one), KILN_ERROR_KERNEL, "uninitialised read", "offset 252 of");
    shared[COUNT - 1] = 0;
    move(one, b, shared, NULL);
    int *vectors = c + COUNT / 2;
    RUN(one, "lanes", 1, NULL, KILN_ARG(c), KILN_ARG(vectors));
    ASSERT_OK(kiln_free(one, shared));
    tear_down();
}
END_TEST

START_TEST(ordinary_memory_works_and_cannot_crash)
{
    set_up();
    static const int fixed[COUNT] = {5};
    int host[COUNT + 1], stride = 0, *wild = (int *)0x100000;
    ASSERT_OK(kiln_event_wait(move(one, host, fixed, NULL)));
    ck_assert_int_eq(host[0], 5);
    put(one, (int *)fixed, 1, NULL);
    ASSERT_FAILS(kiln_queue_wait(one), KILN_ERROR_KERNEL, "read-only memory: write");
    RUN(one, "put", 1, NULL, KILN_ARG(wild), KILN_ARG(stride));
    ASSERT_FAILS(kiln_queue_wait(one), KILN_ERROR_KERNEL, "0x100000, where there is no memory");
    move(one, host + 1, host, NULL);
    ASSERT_FAILS(kiln_queue_wait(one), KILN_ERROR_KERNEL, "data race", "in ordinary host memory");
    tear_down();
}
END_TEST

START_TEST(rehearsed_gpu_cannot_follow_stored_pointers_to_foreign_memory)
{
    g_setenv("KILN_ARCH", "sm_86,gfx908", TRUE);
    g_setenv("KILN_UNSUPPORTED_ARCH", "1", TRUE);
    set_up();
    kiln_queue *other = in_order_queue(selected(NULL, "check:1"));
    int host = 0, **table = shared_zeros(one, sizeof *table);
    *table = &host;
    RUN(one, "chase", 1, NULL, KILN_ARG(table));
    ASSERT_FAILS(kiln_queue_wait(one), KILN_ERROR_KERNEL, "unreachable memory: write",
                 "ordinary host memory", "kiln_malloc_device");
    ck_assert_int_eq(host, 0);
    *table = a;
    RUN(other, "chase", 1, NULL, KILN_ARG(table));
    ASSERT_FAILS(kiln_queue_wait(other), KILN_ERROR_KERNEL, "unreachable memory", "another GPU's");
    ASSERT_OK(kiln_event_wait(RUN(one, "chase", 1, NULL, KILN_ARG(table))));
    *table = shared_zeros(one, sizeof **table);
    ASSERT_OK(kiln_event_wait(RUN(other, "chase", 1, NULL, KILN_ARG(table))));
    ck_assert_int_eq(**table, 1);
    tear_down();
}
END_TEST

START_TEST(checking_device_is_used_only_when_named)
{
    kiln_device *all[8];
    size_t count = 0;
    ASSERT_OK(kiln_device_list(NULL, NULL, all, G_N_ELEMENTS(all), &count));
    for (size_t i = 0; i < count; i++) {
        ck_assert_str_ne(device_text(all[i], KILN_DEVICE_DRIVER), "check");
        kiln_device_release(all[i]);
    }
    ck_assert_str_eq(device_text(NULL, KILN_DEVICE_DRIVER), "cpu");
    ck_assert_str_eq(device_text(selected(NULL, "check"), KILN_DEVICE_SELECTOR), "check:0");
}
END_TEST

START_TEST(program_that_picks_its_devices_is_checked_or_warned)
{
    kiln_context *context =
        new_context(KILN_DESC(kiln_context_desc, .device = "check", .arch = "sm_86,gfx908",
                              .unsupported_arch = KILN_ON, .log = gather_log));
    size_t count = 0;
    ASSERT_OK(kiln_device_list(context, "gpu", NULL, 0, &count));
    ck_assert_uint_eq(count, 2);
    kiln_device *second = selected(context, "gpu:1");
    ck_assert_str_eq(device_text(second, KILN_DEVICE_SELECTOR), "check:1");
    in_order_queue(second);
    ck_assert_uint_eq(count_in(gathered_log(), "checks nothing"), 0);
    in_order_queue(selected(context, "cuda"));
    in_order_queue(selected(context, "hsa"));
    ck_assert_uint_eq(count_in(gathered_log(), "checks nothing"), 1);
    ASSERT_CONTAINS(gathered_log(), "a queue on cuda:0");
}
END_TEST

TEST_SUITE(commands)
{
    tcase_add_test(tests, read_must_follow_write_on_other_queue);
    tcase_add_test(tests, missing_dependency_is_found_when_timing_is_reversed);
    tcase_add_test(tests, write_must_follow_every_reader);
    tcase_add_test(tests, unordered_commands_may_share_an_allocation);
    tcase_add_test(tests, copies_and_fills_need_dependencies_too);
    tcase_add_test(tests, every_way_of_ordering_counts);
    tcase_add_test(tests, findings_match_reachability_in_random_graphs);
    tcase_add_test(tests, freed_memory_cannot_be_used);
    tcase_add_test(tests, free_must_follow_users_on_other_queues);
    tcase_add_test(tests, accessors_bound_what_a_kernel_may_do);
    tcase_add_test(tests, kiln_out_discards_what_the_buffer_held);
    tcase_add_test(tests, local_argument_has_its_exact_size);
    tcase_add_test(tests, unset_state_follows_copies_and_the_hosts_writes);
    tcase_add_test(tests, ordinary_memory_works_and_cannot_crash);
    tcase_add_test(tests, rehearsed_gpu_cannot_follow_stored_pointers_to_foreign_memory);
    tcase_add_test(tests, checking_device_is_used_only_when_named);
    tcase_add_test(tests, program_that_picks_its_devices_is_checked_or_warned);
}
