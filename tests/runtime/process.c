/* Kiln as a guest in the application's process. */
#include "tests/conformance/fixture.h"

#include <glib.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

/* The files of this name that Kiln's threads have under /proc, in one text. */
static const char *thread_files(const char *name)
{
    GString *text = g_string_new("");
    g_autoptr(GDir) threads = g_dir_open("/proc/self/task", 0, NULL);
    for (const char *id; (id = g_dir_read_name(threads));) {
        g_autofree char *title = NULL, *contents = NULL;
        if (g_file_get_contents(test_format("/proc/self/task/%s/comm", id), &title, NULL, NULL) &&
            g_str_has_prefix(title, "kiln-") &&
            g_file_get_contents(test_format("/proc/self/task/%s/%s", id, name), &contents, NULL,
                                NULL))
            g_string_append(text, contents);
    }
    const char *kept = test_format("%s", text->str);
    g_string_free(text, TRUE);
    return kept;
}

/* Gives a compiler worker's process id, or 0. */
static pid_t find_worker(void)
{
    g_autoptr(GDir) processes = g_dir_open("/proc", 0, NULL);
    const char *parent = test_format("\nPPid:\t%d\n", getpid());
    for (const char *id; (id = g_dir_read_name(processes));) {
        g_autofree char *path = g_strdup_printf("/proc/%s/status", id), *status = NULL;
        if (g_file_get_contents(path, &status, NULL, NULL) && strstr(status, parent))
            return (pid_t)strtol(id, NULL, 10);
    }
    return 0;
}

START_TEST(a_killed_worker_is_replaced)
{
    kiln_context *context = new_context(KILN_DESC(kiln_context_desc, .disk_cache = KILN_OFF));
    kiln_queue *queue = in_order_queue(selected(context, NULL));
    assert_queue_works(queue);
    pid_t worker = find_worker();
    ck_assert_int_gt(worker, 0);
    ck_assert_int_eq(kill(worker, SIGKILL), 0);
    siginfo_t death;
    waitid(P_PID, worker, &death, WEXITED | WNOWAIT);
    assert_queue_works(queue);
}
END_TEST

START_TEST(a_warm_cache_needs_no_worker)
{
    const kiln_context_desc *desc =
        KILN_DESC(kiln_context_desc, .cache_dir = test_scratch_path("cache"));
    assert_queue_works(in_order_queue(selected(new_context(desc), "cpu")));
    pid_t worker = find_worker();
    ck_assert_int_gt(worker, 0);
    ck_assert_int_eq(kill(worker, SIGKILL), 0);
    waitpid(worker, NULL, 0);
    assert_queue_works(in_order_queue(selected(new_context(desc), "cpu")));
    ck_assert_int_eq(find_worker(), 0);
}
END_TEST

static kiln_queue *used_queue(kiln_context **context)
{
    static char block[1 << 20];
    kiln_device *cpu = NULL;
    kiln_queue *queue = NULL;
    atomic_int count = 0;
    ASSERT_OK(kiln_context_create(KILN_DESC(kiln_context_desc, .threads = 3), context));
    ASSERT_OK(kiln_device_select(*context, "cpu", &cpu));
    ASSERT_OK(kiln_queue_create(cpu, NULL, &queue));
    kiln_device_release(cpu);
    ASSERT_OK(kiln_fill(queue, block, "x", 1, sizeof block, NULL));
    ASSERT_OK(kiln_host_task(queue, count_task, &count, NULL));
    ASSERT_OK(kiln_queue_wait(queue));
    return queue;
}

START_TEST(idle_threads_sleep_and_end_with_their_context)
{
    kiln_context *context = NULL;
    kiln_queue *queue = used_queue(&context);
    /* A thread takes its name as it starts, which may be after others have done the work. */
    while (count_in(thread_files("comm"), "kiln-cpu") < 3)
        g_usleep(1000);
    /* Ends only when no thread has run, or has wanted to, for a while. */
    for (const char *before = "", *now; strcmp(now = thread_files("schedstat"), before) != 0 ||
                                        strstr(thread_files("stat"), ") R");
         before = now)
        g_usleep(20000);
    ck_assert_uint_eq(count_in(thread_files("comm"), "kiln-cpu"), 3);

    kiln_queue_release(queue);
    kiln_context_release(context);
    while (*thread_files("comm"))
        g_usleep(20000);
}
END_TEST

START_TEST(signals_are_left_to_the_applications_threads)
{
    static kiln_context *context;
    static kiln_queue *queue;
    queue = used_queue(&context);
    sigset_t user;
    sigemptyset(&user);
    sigaddset(&user, SIGUSR1);
    pthread_sigmask(SIG_BLOCK, &user, NULL);
    /* This would end the process if any of Kiln's threads took it. */
    kill(getpid(), SIGUSR1);
    assert_queue_works(queue);
    ck_assert_int_eq(sigtimedwait(&user, NULL, &(struct timespec){0}), SIGUSR1);
}
END_TEST

static void assert_child_succeeds(pid_t child)
{
    int status = -1;
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    ck_assert_int_eq(status, 0);
}

START_TEST(after_an_early_fork_both_processes_have_the_device)
{
    test_use_device(_i);
    pid_t child = fork();
    assert_queue_works(in_order_queue(NULL));
    if (child == 0)
        _exit(0);
    assert_child_succeeds(child);
}
END_TEST

START_TEST(a_forks_child_starts_afresh_and_is_refused_old_handles)
{
    kiln_queue *queue = in_order_queue(selected(NULL, "cpu"));
    assert_queue_works(queue);
    sem_t *gate = add_gate(queue, NULL);
    pid_t child = test_fork();
    if (child == 0) {
        ASSERT_INVALID(kiln_queue_wait(queue), "before fork");
        kiln_queue_release(queue);
/* TSan lets no such child start threads, and ASan's own locks may be held at the fork. */
#if !defined(__SANITIZE_THREAD__) && !defined(__SANITIZE_ADDRESS__)
        assert_queue_works(in_order_queue(selected(NULL, "cpu")));
#endif
        _exit(0);
    }
    assert_child_succeeds(child);
    sem_post(gate);
    assert_queue_works(queue);
}
END_TEST

START_TEST(exit_does_not_wait_for_work_in_flight)
{
    pid_t child = fork();
    if (child == 0) {
        static char block[1 << 22];
        kiln_queue *queue = in_order_queue(selected(NULL, "cpu"));
        for (int i = 0; i < 200; i++)
            ASSERT_OK(kiln_fill(queue, block, "ab", 2, sizeof block / 2, NULL));
        add_gate(queue, NULL);
        add_gate(in_order_queue(NULL), NULL);
        exit(0);
    }
    assert_child_succeeds(child);
}
END_TEST

/* In the second case a child, made without fork's handlers, holds the worker's socket open. */
START_TEST(no_worker_outlives_the_application)
{
    int news[2], lifeline[2];
    ck_assert(pipe(news) == 0 && pipe(lifeline) == 0);
    ck_assert_int_eq(prctl(PR_SET_CHILD_SUBREAPER, 1), 0);
    pid_t application = fork(), worker = 0;
    if (application == 0) {
        step_kernel(new_context(KILN_DESC(kiln_context_desc, .disk_cache = KILN_OFF)));
        worker = find_worker();
        close(lifeline[1]);
        if (_i == 1 && syscall(SYS_fork) == 0)
            syscall(SYS_exit, read(lifeline[0], &worker, 1));
        _exit(write(news[1], &worker, sizeof worker) != sizeof worker);
    }
    assert_child_succeeds(application);
    ck_assert_int_eq(read(news[0], &worker, sizeof worker), sizeof worker);
    ck_assert_int_gt(worker, 0);
    ck_assert_int_eq(waitpid(worker, NULL, 0), worker);
    close(lifeline[1]);
}
END_TEST

static struct {
    kiln_queue *queue;
    kiln_kernel *step;
    uint32_t *cell;
} leftovers;

static void submit_steps(void)
{
    for (int i = 0; i < 10; i++)
        ASSERT_OK(launch_step(leftovers.queue, leftovers.step, leftovers.cell, leftovers.cell, 1,
                              LAUNCH(KILN_RANGE(1))));
}

/* Gives whatever is still under way the time to run into a runtime that has gone. */
static void linger(void)
{
    g_usleep(50000);
}

static void release_leftovers(void)
{
    kiln_kernel_release(leftovers.step);
    kiln_free(leftovers.queue, leftovers.cell);
    kiln_queue_release(leftovers.queue);
}

static void finish_leftovers(void)
{
    submit_steps();
    kiln_status status = kiln_queue_wait(leftovers.queue);
    if (g_str_has_prefix(device_text(NULL, KILN_DEVICE_SELECTOR), "opencl")) {
        ck_assert_int_ne(status, KILN_OK);
        ASSERT_CONTAINS(kiln_error_message(), "the process is exiting");
        ASSERT_OK(kiln_fill(leftovers.queue, leftovers.cell, &(uint32_t){7}, 4, 1, NULL));
        ASSERT_OK(kiln_queue_wait(leftovers.queue));
        ck_assert_uint_eq(*leftovers.cell, 7);
        return;
    }
    ASSERT_OK(status);
    ck_assert_uint_eq(*leftovers.cell, (uint32_t)(((UINT64_C(1) << 40) - 1) / 3));
}

/* Handlers run in reverse, so one runs before those of the device's runtime, and one after. */
START_TEST(exit_handlers_may_release_with_work_in_flight)
{
    test_use_device(_i);
    for (int round = 0; round < 2; round++) {
        pid_t child = fork();
        if (child > 0) {
            assert_child_succeeds(child);
            continue;
        }
        ck_assert_int_eq(atexit(linger), 0);
        ck_assert_int_eq(atexit(release_leftovers), 0);
        ASSERT_OK(kiln_queue_create(NULL, NULL, &leftovers.queue));
        leftovers.step = step_kernel(NULL);
        leftovers.cell = shared_zeros(leftovers.queue, sizeof *leftovers.cell);
        submit_steps();
        if (round == 0)
            ck_assert_int_eq(atexit(finish_leftovers), 0);
        g_usleep((gulong)round * 5000); /* lets the device's compiler get under way */
        exit(0);
    }
}
END_TEST

#if !defined(__SANITIZE_THREAD__) && !defined(__SANITIZE_ADDRESS__)
START_TEST(a_forks_child_has_the_cpu_but_not_the_vendors_runtime)
{
    kiln_device *device = test_device(_i), *again = NULL;
    const char *selector = device_text(device, KILN_DEVICE_SELECTOR);
    bool own = g_str_has_prefix(selector, "cpu") || g_str_has_prefix(selector, "check") ||
               device_property(device, KILN_DEVICE_IS_REHEARSAL);
    pid_t child = fork();
    if (child == 0) {
        if (!own)
            ASSERT_FAILS(kiln_device_select(NULL, selector, &again), KILN_ERROR_NOT_FOUND, "exec");
        assert_queue_works(in_order_queue(selected(NULL, own ? selector : "cpu")));
        _exit(0);
    }
    assert_child_succeeds(child);
}
END_TEST

static void *load_and_unload(void *stop)
{
    while (!atomic_load((atomic_bool *)stop)) {
        kiln_module *module = NULL;
        kiln_kernel *kernel = NULL;
        uint64_t size = 0;
        if (kiln_module_register(NULL, step_ir, strlen(step_ir), NULL, &module) != KILN_OK ||
            kiln_module_kernel(module, "step", &kernel) != KILN_OK ||
            kiln_kernel_property(kernel, NULL, KILN_KERNEL_MAX_GROUP_SIZE, &size) != KILN_OK)
            ck_abort_msg("%s", kiln_error_message());
        kiln_kernel_release(kernel);
        kiln_module_release(module);
    }
    return NULL;
}

START_TEST(a_fork_may_come_while_another_thread_loads_kernels)
{
    assert_queue_works(in_order_queue(NULL));
    atomic_bool stop = false;
    pthread_t loader;
    pthread_create(&loader, NULL, load_and_unload, &stop);
    for (int round = 0; round < 40; round++) {
        pid_t child = fork();
        if (child == 0) {
            assert_queue_works(in_order_queue(NULL));
            _exit(0);
        }
        assert_child_succeeds(child);
    }
    stop = true;
    pthread_join(loader, NULL);
}
END_TEST
#endif

TEST_SUITE(process)
{
    tcase_add_test(tests, a_killed_worker_is_replaced);
    tcase_add_test(tests, a_warm_cache_needs_no_worker);
    tcase_add_test(tests, idle_threads_sleep_and_end_with_their_context);
    tcase_add_test(tests, signals_are_left_to_the_applications_threads);
    ADD_DEVICE_TEST(tests, after_an_early_fork_both_processes_have_the_device);
    tcase_add_test(tests, a_forks_child_starts_afresh_and_is_refused_old_handles);
    tcase_add_test(tests, exit_does_not_wait_for_work_in_flight);
    tcase_add_loop_test(tests, no_worker_outlives_the_application, 0, 2);
    ADD_DEVICE_TEST(tests, exit_handlers_may_release_with_work_in_flight);
#if !defined(__SANITIZE_THREAD__) && !defined(__SANITIZE_ADDRESS__)
    ADD_DEVICE_TEST(tests, a_forks_child_has_the_cpu_but_not_the_vendors_runtime);
    tcase_add_test(tests, a_fork_may_come_while_another_thread_loads_kernels);
#endif
}
