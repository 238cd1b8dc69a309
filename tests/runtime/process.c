/* Kiln as a guest in the application's process. */
#include "tests/conformance/fixture.h"

#include <glib.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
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

START_TEST(a_forks_child_starts_afresh_and_is_refused_old_handles)
{
    kiln_queue *queue = in_order_queue(selected(NULL, "cpu"));
    assert_queue_works(queue);
    sem_t *gate = add_gate(queue, NULL);
    pid_t child = fork();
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

TEST_SUITE(process)
{
    tcase_add_test(tests, a_killed_worker_is_replaced);
    tcase_add_test(tests, a_warm_cache_needs_no_worker);
    tcase_add_test(tests, idle_threads_sleep_and_end_with_their_context);
    tcase_add_test(tests, signals_are_left_to_the_applications_threads);
    tcase_add_test(tests, a_forks_child_starts_afresh_and_is_refused_old_handles);
    tcase_add_test(tests, exit_does_not_wait_for_work_in_flight);
}
