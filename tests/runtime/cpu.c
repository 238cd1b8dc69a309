/* The CPU device's threads and variants. */
#include "tests/conformance/fixture.h"

#include <fenv.h>
#include <float.h>
#include <glib.h>
#include <pthread.h>
#include <sched.h>
#include <xmmintrin.h>

/* Each group signs in, and then spins until the count reaches all. */
static const char meet_ir[] = "declare i64 @kiln_group_id(i32)\n"
                              "define void @meet(ptr %count, i32 %all) \"kiln-kernel\" {\n"
                              "  %group = call i64 @kiln_group_id(i32 0)\n"
                              "  %mark = getelementptr i32, ptr %count, i64 %group\n"
                              "  %own = getelementptr i32, ptr %mark, i64 1\n"
                              "  store atomic i32 1, ptr %own monotonic, align 4\n"
                              "  %old = atomicrmw add ptr %count, i32 1 seq_cst\n"
                              "  br label %spin\n"
                              "spin:\n"
                              "  %now = load atomic i32, ptr %count seq_cst, align 4\n"
                              "  %met = icmp uge i32 %now, %all\n"
                              "  br i1 %met, label %end, label %spin\n"
                              "end:\n"
                              "  ret void\n"
                              "}\n";

typedef struct {
    kiln_context *context;
    kiln_kernel *kernel;
    atomic_uint *count;
} meeting;

static meeting new_meeting(unsigned threads)
{
    kiln_context *context = new_context(KILN_DESC(kiln_context_desc, .threads = threads));
    return (meeting){context, new_kernel(context, KILN_LANGUAGE_IR, meet_ir, "meet"),
                     shared_zeros(in_order_queue(selected(context, "cpu")), 256)};
}

static void attend(const meeting *m, kiln_queue *queue, size_t groups, uint32_t all)
{
    ASSERT_OK(kiln_launch(queue, m->kernel, (kiln_arg[]){KILN_ARG(m->count), KILN_ARG(all)}, 2,
                          LAUNCH(KILN_RANGE(groups), .local = KILN_RANGE(1))));
}

static void await_count(const meeting *m, unsigned count)
{
    while (*m->count < count)
        g_usleep(200);
}

/* _i is the number of threads, here and below. */
START_TEST(every_thread_computes_even_if_nobody_waits)
{
    meeting m = new_meeting(_i);
    kiln_queue *queue = in_order_queue(selected(m.context, "cpu"));
    attend(&m, queue, _i, _i);
    await_count(&m, _i);
    ASSERT_OK(kiln_queue_wait(queue));
    ck_assert_uint_eq(*m.count, _i);
}
END_TEST

START_TEST(independent_kernels_overlap)
{
    meeting m = new_meeting(_i);
    kiln_queue *queue = out_of_order_queue(selected(m.context, "cpu"));
    for (int i = 0; i < _i; i++)
        attend(&m, queue, 1, _i);
    ASSERT_OK(kiln_queue_wait(queue));
    ck_assert_uint_eq(*m.count, _i);
}
END_TEST

static void *wait_for_queue(void *queue)
{
    ASSERT_OK(kiln_queue_wait(queue));
    return NULL;
}

START_TEST(waiters_add_no_threads_beyond_the_limit)
{
    enum { GROUPS = 8, RELEASED = 100 };
    meeting m = new_meeting(_i);
    kiln_queue *queue = in_order_queue(selected(m.context, "cpu"));
    attend(&m, queue, GROUPS, RELEASED);
    pthread_t waiters[2];
    for (size_t i = 0; i < G_N_ELEMENTS(waiters); i++)
        ck_assert_int_eq(pthread_create(&waiters[i], NULL, wait_for_queue, queue), 0);
    await_count(&m, _i);
    g_usleep(20000);
    ck_assert_uint_eq(atomic_fetch_add(m.count, RELEASED), _i);
    for (size_t i = 0; i < G_N_ELEMENTS(waiters); i++)
        pthread_join(waiters[i], NULL);
    ck_assert_uint_eq(*m.count, RELEASED + GROUPS);
}
END_TEST

START_TEST(a_waiter_is_not_drawn_into_work_that_it_does_not_wait_for)
{
    meeting m = new_meeting(2);
    kiln_device *cpu = selected(m.context, "cpu");
    kiln_queue *stuck = in_order_queue(cpu), *other = in_order_queue(cpu);
    atomic_int count = 0;
    attend(&m, stuck, 2, 3);
    ASSERT_OK(kiln_host_task(other, count_task, &count, NULL));
    ASSERT_OK(kiln_queue_wait(other));
    atomic_fetch_add(m.count, 1);
    ASSERT_OK(kiln_queue_wait(stuck));
    ck_assert_uint_eq(*m.count, 3);
}
END_TEST

static long cpu_nanoseconds(void)
{
    struct timespec time;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
    return time.tv_sec * 1000000000 + time.tv_nsec;
}

/* It passes once a nap costs the whole process under 1% of its length. */
START_TEST(idle_workers_stop_using_the_processor)
{
    enum { NAP_MICROSECONDS = 50000 };
    meeting m = new_meeting(3);
    kiln_queue *queue = in_order_queue(selected(m.context, "cpu"));
    attend(&m, queue, 3, 3);
    ASSERT_OK(kiln_queue_wait(queue));
    long used = LONG_MAX;
    for (int nap = 0; nap < 100 && used > 10 * NAP_MICROSECONDS; nap++) {
        used = -cpu_nanoseconds();
        g_usleep(NAP_MICROSECONDS);
        used += cpu_nanoseconds();
    }
    ck_assert_int_le(used, 10 * NAP_MICROSECONDS);
}
END_TEST

START_TEST(the_default_thread_count_follows_the_affinity_mask)
{
    g_unsetenv("KILN_THREADS");
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    ck_assert_int_eq(sched_setaffinity(0, sizeof one, &one), 0);
    ck_assert_uint_eq(device_property(selected(NULL, "cpu"), KILN_DEVICE_COMPUTE_UNITS), 1);
}
END_TEST

START_TEST(kernels_ignore_the_applications_floating_point_mode)
{
    static const char ir[] = "define void @divide(ptr %x, float %by) \"kiln-kernel\" {\n"
                             "  %old = load float, ptr %x\n"
                             "  %new = fdiv float %old, %by\n"
                             "  store float %new, ptr %x\n"
                             "  ret void\n"
                             "}\n";
    static const float third = 0x1.555556p-2F, subnormal = 0x1p-128F;
    fesetround(FE_DOWNWARD);
    _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON);
    kiln_context *context = new_context(KILN_DESC(kiln_context_desc, .threads = _i));
    kiln_queue *queue = in_order_queue(selected(context, "cpu"));
    kiln_kernel *kernel = new_kernel(context, KILN_LANGUAGE_IR, ir, "divide");
    float *x = shared_zeros(queue, sizeof *x);
    for (int round = 0; round < 20; round++) {
        float by = round % 2 ? 3 : 4;
        *x = round % 2 ? 1 : FLT_MIN;
        ASSERT_OK(kiln_launch(queue, kernel, (kiln_arg[]){KILN_ARG(x), KILN_ARG(by)}, 2,
                              LAUNCH(KILN_RANGE(1))));
        if (round % 4 >= 2)
            g_usleep(2000); /* leaves it to one of Kiln's threads */
        ASSERT_OK(kiln_queue_wait(queue));
        ck_assert_mem_eq(x, round % 2 ? &third : &subnormal, sizeof *x);
    }
    ck_assert_uint_eq(_MM_GET_FLUSH_ZERO_MODE(), _MM_FLUSH_ZERO_ON);
    ck_assert_uint_eq(_MM_GET_ROUNDING_MODE(), _MM_ROUND_DOWN);
}
END_TEST

static kiln_context *debugging_context(void)
{
    return new_context(
        KILN_DESC(kiln_context_desc, .log = gather_log, .log_level = KILN_LOG_DEBUG));
}

static unsigned variants_made(void)
{
    return count_in(gathered_log(), "needs a variant");
}

START_TEST(ever_changing_local_sizes_stop_making_variants)
{
    static const char ir[] = "declare i64 @kiln_local_size(i32)\n"
                             "define void @size(ptr %out) \"kiln-kernel\" {\n"
                             "  %size = call i64 @kiln_local_size(i32 0)\n"
                             "  store i64 %size, ptr %out\n"
                             "  ret void\n"
                             "}\n";
    kiln_context *context = debugging_context();
    kiln_queue *queue = in_order_queue(selected(context, "cpu"));
    kiln_kernel *sighted = new_kernel(context, KILN_LANGUAGE_IR, ir, "size");
    kiln_kernel *blind = step_kernel(context);
    uint64_t *out = shared_zeros(queue, sizeof *out);
    uint32_t *cells = shared_zeros(queue, 40 * sizeof *cells);
    for (size_t size = 1; size <= 40; size++) {
        const kiln_launch_desc *desc = LAUNCH(KILN_RANGE(size), .local = KILN_RANGE(size));
        ASSERT_OK(kiln_launch(queue, sighted, &KILN_ARG(out), 1, desc));
        ASSERT_OK(launch_step(queue, blind, cells, cells, 0, desc));
        ASSERT_OK(kiln_queue_wait(queue));
        ck_assert_uint_eq(*out, size);
    }
    /* Sixteen sizes and one for the rest; and one for the kernel that cannot see its group. */
    ck_assert_uint_eq(variants_made(), 16 + 1 + 1);
}
END_TEST

static void *ask_for_code(void *kernel)
{
    uint64_t width = 0;
    ASSERT_OK(kiln_kernel_property(kernel, NULL, KILN_KERNEL_VECTOR_WIDTH, &width));
    return NULL;
}

START_TEST(racing_threads_compile_once)
{
    kiln_kernel *step = step_kernel(debugging_context());
    pthread_t threads[6];
    for (size_t i = 0; i < G_N_ELEMENTS(threads); i++)
        ck_assert_int_eq(pthread_create(&threads[i], NULL, ask_for_code, step), 0);
    for (size_t i = 0; i < G_N_ELEMENTS(threads); i++)
        pthread_join(threads[i], NULL);
    ck_assert_uint_eq(variants_made(), 1);
}
END_TEST

START_TEST(a_context_can_force_the_widths)
{
    static const char ir[] = "declare i32 @kiln_subgroup_size()\n"
                             "define void @ask(ptr %out) \"kiln-kernel\" {\n"
                             "  %size = call i32 @kiln_subgroup_size()\n"
                             "  store i32 %size, ptr %out\n"
                             "  ret void\n"
                             "}\n";
    g_setenv("KILN_VECTOR_WIDTH", "4", TRUE);
    kiln_context *context = new_context(KILN_DESC(kiln_context_desc, .subgroup_size = 64));
    kiln_queue *queue = in_order_queue(selected(context, "cpu"));
    uint32_t *size = shared_zeros(queue, sizeof *size);
    ASSERT_OK(kiln_launch(queue, new_kernel(context, KILN_LANGUAGE_IR, ir, "ask"), &KILN_ARG(size),
                          1, LAUNCH(KILN_RANGE(1))));
    ASSERT_OK(kiln_queue_wait(queue));
    ck_assert_uint_eq(*size, 64);
    ck_assert_uint_eq(device_property(kiln_queue_device(queue), KILN_DEVICE_SUBGROUP_SIZE), 64);
    uint64_t width = 0;
    ASSERT_OK(kiln_kernel_property(step_kernel(context), NULL, KILN_KERNEL_VECTOR_WIDTH, &width));
    ck_assert_uint_eq(width, 4);
}
END_TEST

START_TEST(large_allocations_start_at_different_places_in_a_page)
{
    kiln_queue *queue = in_order_queue(selected(NULL, "cpu"));
    bool seen[4096] = {false};
    for (int i = 0; i < 16; i++) {
        uintptr_t offset = (uintptr_t)kiln_malloc_device(queue, i % 2 ? 4 << 20 : 1 << 18) % 4096;
        ck_assert(!seen[offset]);
        seen[offset] = true;
    }
}
END_TEST

/* Both queues hold at one launch until all is submitted. The long one would take many times as long
 * as a thread stays with a queue. */
START_TEST(a_long_queue_does_not_starve_a_short_one)
{
    enum { LONG = 20000, ITEMS = 1024 };
    meeting m = new_meeting(1);
    kiln_kernel *step = step_kernel(m.context);
    kiln_device *cpu = selected(m.context, "cpu");
    kiln_queue *gate = in_order_queue(cpu), *queues[2];
    kiln_event **open = event_slot(), **last[2] = {event_slot(), event_slot()};
    attend(&m, gate, 1, 2);
    ASSERT_OK(kiln_queue_marker(gate, SUBMIT(.event = open)));
    for (int q = 0; q < 2; q++) {
        ASSERT_OK(
            kiln_queue_create(cpu, KILN_DESC(kiln_queue_desc, .profiling = true), &queues[q]));
        uint32_t *data = shared_zeros(gate, ITEMS * sizeof *data);
        for (int left = q == _i ? LONG : 3; left > 0; left--)
            ASSERT_OK(launch_step(queues[q], step, data, data, 1,
                                  LAUNCH(KILN_RANGE(ITEMS), .after = KILN_EVENTS(*open),
                                         .event = left == 1 ? last[q] : NULL)));
    }
    ++*m.count;
    uint64_t ended[2];
    for (int q = 0; q < 2; q++) {
        ASSERT_OK(kiln_queue_wait_for(queues[q], UINT64_C(100000000000)));
        ASSERT_OK(kiln_event_property(*last[q], KILN_EVENT_ENDED_NS, &ended[q]));
        kiln_queue_release(queues[q]);
    }
    ck_assert_uint_lt(ended[!_i], ended[_i]);
}
END_TEST

TEST_SUITE(cpu)
{
    tcase_add_loop_test(tests, every_thread_computes_even_if_nobody_waits, 1, 5);
    tcase_add_loop_test(tests, independent_kernels_overlap, 2, 5);
    tcase_add_loop_test(tests, waiters_add_no_threads_beyond_the_limit, 1, 4);
    tcase_add_test(tests, a_waiter_is_not_drawn_into_work_that_it_does_not_wait_for);
    tcase_add_loop_test(tests, a_long_queue_does_not_starve_a_short_one, 0, 2);
    tcase_add_test(tests, idle_workers_stop_using_the_processor);
    tcase_add_test(tests, the_default_thread_count_follows_the_affinity_mask);
    tcase_add_loop_test(tests, kernels_ignore_the_applications_floating_point_mode, 1, 3);
    tcase_add_test(tests, ever_changing_local_sizes_stop_making_variants);
    tcase_add_test(tests, racing_threads_compile_once);
    tcase_add_test(tests, a_context_can_force_the_widths);
    tcase_add_test(tests, large_allocations_start_at_different_places_in_a_page);
}
