#include "lib/compiler/worker.h"
#include "lib/compiler/pool.h"
#include "tests/compiler/fixture.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

static void assert_no_children(void)
{
    ck_assert_msg(waitpid(-1, NULL, WNOHANG) < 0 && errno == ECHILD, "a child is left");
}

static void assert_fails(kiln_status status, const char *why)
{
    ck_assert_int_eq(status, KILN_ERROR_COMPILE);
    ASSERT_CONTAINS(kiln_error_message(), "sample");
    ASSERT_CONTAINS(kiln_error_message(), why);
}

/* Clang waits on the pipe until the test opens it, and then until the test closes it. */
static kiln_prepare_job endless_job(void)
{
    ck_assert_int_eq(mkfifo(test_scratch_path("pipe.h"), S_IRWXU), 0);
    return job_for(KILN_LANGUAGE_C, "#include \"pipe.h\"\n");
}

static void assert_clang_ends(int pipe)
{
    ck_assert_int_eq(poll(&(struct pollfd){.fd = pipe}, 1, 10000), 1);
    close(pipe);
}

START_TEST(one_worker_serves_many_jobs_and_leaves_nothing)
{
    fixture *f = FIXTURE(0);
    assert_no_children();
    ASSERT_OK(try_ir(f));
    assert_fails(try_job(f, job_for(KILN_LANGUAGE_IR, "not IR")), "expected");
    ASSERT_OK(try_ir(f));
    ck_assert_int_eq(f->workers_started, 1);
    fixture_close(f);
    assert_no_children();
}
END_TEST

static void compile_workload(fixture *f, const char *name, const char *arch, int times,
                             kiln_binary *binary)
{
    const char *path = test_source_path(test_format("bench/workload/%s.cl", name));
    kiln_prepare_job job = job_for(KILN_LANGUAGE_OPENCL_C, test_read_file(path, NULL));
    g_auto(kiln_prepared) prepared = {0};
    ASSERT_OK(kiln_compiler_prepare(f->compiler, &job, &prepared));
    kiln_compile_job compile = {name, prepared.bitcode, name, arch, {0}, NULL, {0}};
    for (int i = 0; i < times; i++) {
        kiln_binary_clear(binary);
        ASSERT_OK(kiln_compiler_compile(f->compiler, &compile, binary));
    }
}

START_TEST(code_does_not_depend_on_earlier_jobs)
{
    static const char *const archs[] = {"cpu", "sm_86", "gfx908", "spirv64"};
    int times = strcmp(archs[_i], "spirv64") == 0 ? 20 : 2; /* until an address comes round again */
    g_autoptr(fixture) used = FIXTURE(0);
    g_autoptr(fixture) fresh = FIXTURE(0);
    g_auto(kiln_binary) later = {0};
    g_auto(kiln_binary) first = {0};
    compile_workload(used, "dot_product", archs[_i], times, &later);
    compile_workload(used, "stencil3d", archs[_i], times, &later);
    compile_workload(fresh, "stencil3d", archs[_i], 1, &first);
    ck_assert_uint_eq(later.code.size, first.code.size);
    ck_assert(memcmp(later.code.data, first.code.data, first.code.size) == 0);
    ck_assert_int_eq(used->workers_started, 1);
}
END_TEST

/* A child would inherit whatever locks that thread held, such as those of ASan's allocator. */
START_TEST(new_worker_does_not_fork_while_a_thread_starts)
{
    const char *preload = test_scratch_path("slow_start.so");
    TEST_RUN_OK(test_llvm_tool("clang"), "-D_GNU_SOURCE", "-shared", "-fPIC", "-o", preload,
                test_source_path("tests/compiler/slow_start.c"));
    kiln_compiler_setup setup = {.given.limits = {.seconds = 100, .memory_mib = 4096}};
    /* LD_PRELOAD cannot hold a path with spaces. */
    setup.environment =
        (char *[]){"LD_PRELOAD=slow_start.so", "ASAN_OPTIONS=verify_asan_link_order=0",
                   (char *)test_format("LD_LIBRARY_PATH=%s", test_scratch_path("")), NULL};

    g_autoptr(fixture) f = FIXTURE(0);
    kiln_prepare_job source = job_for(KILN_LANGUAGE_IR, two_kernels);
    g_auto(kiln_prepared) prepared = {0};
    ASSERT_OK(kiln_compiler_prepare(f->compiler, &source, &prepared));
    kiln_job job = {.kind = KILN_JOB_COMPILE,
                    .compile = {"sample", prepared.bitcode, "first", "spirv64", {0}, NULL, {0}}};
    kiln_process worker = {0};
    kiln_result result = {0};
    ASSERT_OK(kiln_worker_run(&setup, &worker, &job, &result));
    kiln_result_clear(&result);
    kiln_process_end end;
    kiln_process_stop(&worker, &end);
    ASSERT_CONTAINS(end.output, "forked safely");
}
END_TEST

typedef enum { KEEPS_CHILDREN, IGNORES_SIGCHLD, REAPS_CHILDREN, HABITS } habit;

static void reap_all(G_GNUC_UNUSED int signal)
{
    int saved = errno;
    while (waitpid(-1, NULL, WNOHANG) > 0)
        continue;
    errno = saved;
}

static void adopt(habit chosen)
{
    void (*const handlers[])(int) = {SIG_DFL, SIG_IGN, reap_all};
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = handlers[chosen]}, NULL);
}

START_TEST(worker_killed_while_idle_is_replaced_silently)
{
    adopt(_i);
    fixture *f = FIXTURE(0);
    ASSERT_OK(try_ir(f));
    kill(f->last_worker, SIGKILL);
    ASSERT_OK(try_job(f, job_for(KILN_LANGUAGE_C, "void k(int *x) { *x = 1; }")));
    ck_assert_int_eq(f->workers_started, 2);
    ck_assert_int_eq(f->warnings, 0);
    fixture_close(f);
    assert_no_children();
}
END_TEST

typedef struct {
    fixture *f;
    const char *pipe_path;
    int pipe;
} ambush;

/* Does to the worker what a fatal error in LLVM does. */
static void *abort_worker(void *data)
{
    static const char last_words[] = "LLVM ERROR: cannot select\n";
    ambush *plan = data;
    plan->pipe = TEMP_FAILURE_RETRY(open(plan->pipe_path, O_WRONLY | O_CLOEXEC));
    g_autofree char *path = g_strdup_printf("/proc/%d/fd/2", plan->f->last_worker);
    int errors = open(path, O_WRONLY | O_APPEND);
    ck_assert_int_gt(write(errors, last_words, strlen(last_words)), 0);
    close(errors);
    kill(plan->f->last_worker, SIGABRT);
    return NULL;
}

START_TEST(worker_that_dies_on_a_job_fails_only_that_job)
{
    adopt(_i);
    g_autoptr(fixture) f = FIXTURE(0);
    kiln_prepare_job job = endless_job();
    ambush plan = {f, test_scratch_path("pipe.h"), -1};
    pthread_t thread;
    pthread_create(&thread, NULL, abort_worker, &plan);
    kiln_status status = try_job(f, job);
    pthread_join(thread, NULL);
    assert_fails(status, "LLVM ERROR: cannot select");
    if (_i == KEEPS_CHILDREN) {
        ASSERT_CONTAINS(kiln_error_message(), "signal 6 (Aborted)");
        assert_clang_ends(plan.pipe);
    } else {
        close(plan.pipe);
    }
    ASSERT_OK(try_ir(f));
}
END_TEST

static void do_nothing(G_GNUC_UNUSED int signal)
{
}

START_TEST(hung_worker_is_stopped_at_the_time_limit_despite_signals)
{
    g_autoptr(fixture) f = FIXTURE(.limits.seconds = 1);
    kiln_prepare_job job = endless_job();
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = do_nothing}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 1000}, {0, 1000}}, NULL);
    kiln_status status = try_job(f, job);
    setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
    assert_fails(status, "time limit of 1 s; KILN_MAX_COMPILE_SECONDS");
    assert_no_children();
}
END_TEST

START_TEST(greedy_job_is_stopped_at_the_memory_limit)
{
    g_autoptr(GString) bomb = g_string_new("#define M0 1,\n");
    for (int i = 1; i <= 26; i++)
        g_string_append_printf(bomb, "#define M%d M%d M%d\n", i, i - 1, i - 1);
    g_string_append(bomb, "const int table[] = {M26};\n");
    setenv("KILN_MAX_COMPILE_MIB", " 300\r", true);
    g_autoptr(fixture) f = FIXTURE(0);
    assert_fails(try_job(f, job_for(KILN_LANGUAGE_C, bomb->str)),
                 "memory limit of 300 MiB; KILN_MAX_COMPILE_MIB");
    ASSERT_OK(try_ir(f));
}
END_TEST

/* Otherwise a flood of warnings could fill the machine's memory. */
START_TEST(output_held_in_memory_counts_towards_the_limit)
{
    g_autoptr(fixture) f = FIXTURE(0);
    ASSERT_OK(try_ir(f));
    const kiln_process worker = {.pid = f->last_worker};
    const off_t flood = (off_t)1 << 32;
    ck_assert_uint_lt(kiln_process_resident_bytes(&worker), flood);
    ck_assert_int_eq(truncate(test_format("/proc/%d/fd/2", worker.pid), flood), 0);
    ck_assert_uint_gt(kiln_process_resident_bytes(&worker), flood);
}
END_TEST

START_TEST(module_over_the_size_limit_is_refused_at_once)
{
    setenv("KILN_MAX_MODULE_MIB", "100", true);
    g_autoptr(fixture) f = FIXTURE(.limits.module_mib = 1);
    const char *fits = test_format("%*s", 1 << 20, two_kernels);
    ck_assert_int_eq(try_job(f, job_for(KILN_LANGUAGE_IR, test_format(" %s", fits))),
                     KILN_ERROR_INVALID_ARGUMENT);
    ASSERT_CONTAINS(kiln_error_message(), "1 MiB for a module; KILN_MAX_MODULE_MIB");
    ck_assert_int_eq(f->workers_started, 0);
    ASSERT_OK(try_job(f, job_for(KILN_LANGUAGE_IR, fits)));
}
END_TEST

START_TEST(bad_limit_is_named)
{
    static const char *const values[] = {"0", "-5", "2m", "1.5", "99999999999"};
    kiln_compiler *compiler = NULL;
    setenv("KILN_MAX_COMPILE_SECONDS", values[_i], true);
    ck_assert_int_eq(kiln_compiler_create(&(kiln_compiler_settings){0}, &compiler),
                     KILN_ERROR_INVALID_ARGUMENT);
    ASSERT_CONTAINS(kiln_error_message(),
                    test_format("KILN_MAX_COMPILE_SECONDS is '%s'", values[_i]));
}
END_TEST

static void *run_jobs(void *f)
{
    for (int i = 0; i < 5; i++)
        ASSERT_OK(try_ir(f));
    return NULL;
}

/* Also shows that a worker outlives the thread that started it. */
START_TEST(threads_share_a_few_workers)
{
    g_autoptr(fixture) f = FIXTURE(0);
    pthread_t threads[3 * KILN_POOL_SIZE];
    for (size_t i = 0; i < G_N_ELEMENTS(threads); i++)
        pthread_create(&threads[i], NULL, run_jobs, f);
    for (size_t i = 0; i < G_N_ELEMENTS(threads); i++)
        pthread_join(threads[i], NULL);
    int started = f->workers_started;
    ck_assert_int_le(started, KILN_POOL_SIZE);
    ASSERT_OK(try_ir(f));
    ck_assert_int_eq(f->workers_started, started);
}
END_TEST

START_TEST(child_of_a_fork_gets_its_own_worker)
{
    g_autoptr(fixture) f = FIXTURE(0);
    ASSERT_OK(try_ir(f));
    pid_t child = fork();
    if (child == 0) {
        bool good = try_ir(f) == KILN_OK && f->workers_started == 2;
        fixture_close(f);
        _exit(!good);
    }
    int status = 0;
    ck_assert(waitpid(child, &status, 0) == child && status == 0);
    ASSERT_OK(try_ir(f));
    ck_assert_int_eq(f->workers_started, 1);
}
END_TEST

START_TEST(worker_ends_with_its_application_even_mid_job)
{
    kiln_prepare_job job = endless_job();
    pid_t application = fork();
    if (application == 0)
        _exit(try_job(FIXTURE(0), job));
    int pipe = open(test_scratch_path("pipe.h"), O_WRONLY);
    g_autofree char *worker = NULL;
    ck_assert(g_file_get_contents(
        test_format("/proc/%d/task/%d/children", application, application), &worker, NULL, NULL));
    kill(application, SIGKILL);
    ck_assert(process_ends((int)strtol(worker, NULL, 10)));
    assert_clang_ends(pipe);
    waitpid(application, NULL, 0);
}
END_TEST

static unsigned long signal_set(const char *status, const char *name)
{
    const char *line = strstr(status, name);
    ck_assert_ptr_nonnull(line);
    return strtoul(line + strlen(name), NULL, 16);
}

START_TEST(worker_inherits_nothing_of_the_application)
{
    sigset_t blocked;
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGUSR1);
    pthread_sigmask(SIG_BLOCK, &blocked, NULL);
    sigaction(SIGUSR2, &(struct sigaction){.sa_handler = SIG_IGN}, NULL);
    setenv("CCC_OVERRIDE_OPTIONS", "+--no-such-option", true);
    ck_assert_int_eq(dup2(STDERR_FILENO, 50), 50);
    close(STDIN_FILENO);

    g_autoptr(fixture) f = FIXTURE(0);
    ASSERT_OK(try_job(f, job_for(KILN_LANGUAGE_C, "void k(int *x) { *x = 1; }")));
    ck_assert_msg(fcntl(STDIN_FILENO, F_GETFD) < 0, "a standard stream's number was taken");
    const char *process = test_format("/proc/%d", f->last_worker);
    const char *status = test_read_file(test_format("%s/status", process), NULL);
    ck_assert(!(signal_set(status, "SigBlk:") & 1UL << (SIGUSR1 - 1)));
    ck_assert(!(signal_set(status, "SigIgn:") & 1UL << (SIGUSR2 - 1)));
    ck_assert(!g_file_test(test_format("%s/fd/50", process), G_FILE_TEST_IS_SYMLINK));
    for (int stream = STDOUT_FILENO; stream <= STDERR_FILENO; stream++) {
        g_autofree char *target = g_file_read_link(test_format("%s/fd/%d", process, stream), NULL);
        ASSERT_CONTAINS(target, "kiln-worker output");
    }
}
END_TEST

TEST_SUITE(worker)
{
    tcase_add_test(tests, one_worker_serves_many_jobs_and_leaves_nothing);
    tcase_add_loop_test(tests, code_does_not_depend_on_earlier_jobs, 0, 4);
    tcase_add_test(tests, new_worker_does_not_fork_while_a_thread_starts);
    tcase_add_loop_test(tests, worker_killed_while_idle_is_replaced_silently, 0, HABITS);
    tcase_add_loop_test(tests, worker_that_dies_on_a_job_fails_only_that_job, 0, HABITS);
    tcase_add_test(tests, hung_worker_is_stopped_at_the_time_limit_despite_signals);
    tcase_add_test(tests, greedy_job_is_stopped_at_the_memory_limit);
    tcase_add_test(tests, output_held_in_memory_counts_towards_the_limit);
    tcase_add_test(tests, module_over_the_size_limit_is_refused_at_once);
    tcase_add_loop_test(tests, bad_limit_is_named, 0, 5);
    tcase_add_test(tests, threads_share_a_few_workers);
    tcase_add_test(tests, child_of_a_fork_gets_its_own_worker);
    tcase_add_test(tests, worker_ends_with_its_application_even_mid_job);
    tcase_add_test(tests, worker_inherits_nothing_of_the_application);
}
