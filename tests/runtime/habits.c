/* What applications do to their own process, none of which may change what Kiln computes. */
#include "tests/conformance/fixture.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <fenv.h>
#include <glib.h>
#include <jansson.h>
#include <locale.h>
#include <pthread.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CELLS = 100, COMMANDS = 300, MAX_DESCRIPTORS = 256 };

static void run_random_commands(kiln_queue *queue, kiln_kernel *step)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(9);
    uint32_t *cells = shared_zeros(queue, CELLS * sizeof *cells), expected[CELLS] = {0};
    atomic_int tasks = 0;
    int expected_tasks = 0;
    for (int command = 0; command < COMMANDS; command++) {
        uint32_t bias = g_rand_int(random);
        ASSERT_OK(launch_step(queue, step, cells, cells, bias, LAUNCH(KILN_RANGE(CELLS))));
        for (int i = 0; i < CELLS; i++)
            expected[i] = (4 * expected[i]) + bias;
        if (bias % 5 == 0) {
            ASSERT_OK(kiln_host_task(queue, count_task, &tasks, NULL));
            expected_tasks++;
        }
        if (bias % 7 == 0 || command == COMMANDS - 1) {
            ASSERT_OK(kiln_queue_wait(queue));
            ck_assert_mem_eq(cells, expected, sizeof expected);
        }
    }
    ck_assert_int_eq(tasks, expected_tasks);
}

static void assert_trace_holds(const char *path, unsigned launches)
{
    json_error_t error;
    json_t *root = json_load_file(path, 0, &error);
    ck_assert_msg(root, "line %d: %s", error.line, error.text);
    json_decref(root);
    ck_assert_uint_eq(count_in(test_read_file(path, NULL), "\"name\":\"step\""), launches);
}

static kiln_queue *cold_traced_queue(void)
{
    return in_order_queue(
        selected(new_context(KILN_DESC(kiln_context_desc, .cache_dir = test_scratch_path("cache"),
                                       .trace_file = test_scratch_path("trace.json"))),
                 NULL));
}

static void *use_kiln(void *unused)
{
    kiln_queue *queue = cold_traced_queue();
    run_random_commands(queue, step_kernel(kiln_device_context(kiln_queue_device(queue))));
    return unused;
}

static bool is_open(int descriptor)
{
    return fcntl(descriptor, F_GETFD) >= 0;
}

/* ---- The habits */

static void handle(int signal, void (*handler)(int))
{
    ck_assert_int_eq(sigaction(signal, &(struct sigaction){.sa_handler = handler}, NULL), 0);
}

static void ignore_children(void)
{
    handle(SIGCHLD, SIG_IGN);
}

static void reap(G_GNUC_UNUSED int signal)
{
    int saved = errno;
    while (waitpid(-1, NULL, WNOHANG) > 0)
        continue;
    errno = saved;
}

static void reap_children(void)
{
    handle(SIGCHLD, reap);
}

static void do_nothing(G_GNUC_UNUSED int signal)
{
}

static void take_timer_signals(void)
{
    handle(SIGALRM, do_nothing);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 500}, {0, 500}}, NULL);
}

/* It has a decimal comma, and there the capital of i is not I. */
static void speak_turkish(void)
{
    if (!g_file_test("/usr/share/i18n/locales/tr_TR", G_FILE_TEST_EXISTS))
        test_skip("install locales");
    TEST_RUN_OK("localedef", "-i", "tr_TR", "-f", "ISO-8859-9", test_scratch_path("tr_TR"));
    g_setenv("LOCPATH", test_scratch_path(""), TRUE);
    ck_assert_ptr_nonnull(setlocale(LC_ALL, "tr_TR"));
    ck_assert_str_eq(test_format("%.1f", 0.5), "0,5");
    g_setenv("KILN_DEVICE", "CPU", TRUE);
    g_setenv("KILN_ARCH", "SPIRV64,NATIVE", TRUE);
}

static void trap_floating_point(void)
{
    fesetround(FE_UPWARD);
    feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW | FE_UNDERFLOW);
}

static void load_another_llvm(void)
{
    if (!dlopen("libLLVM-14.so.1", RTLD_LAZY | RTLD_GLOBAL))
        test_skip("install llvm-14-dev");
}

static void close_stdout(void)
{
    close(STDOUT_FILENO);
}

/* As "ulimit -s" does, this lowers the hard limit too. */
static void limit_the_stack(void)
{
    enum { BYTES = 128 << 10 };
    ck_assert_int_eq(setrlimit(RLIMIT_STACK, &(struct rlimit){BYTES, BYTES}), 0);
}

static void (*const habits[])(void) = {
    ignore_children, reap_children,   take_timer_signals, trap_floating_point,
    close_stdout,    limit_the_stack, load_another_llvm,  speak_turkish,
};

START_TEST(a_habit_changes_no_result)
{
    test_use_device(0);
    habits[_i]();
    bool had_stdout = is_open(STDOUT_FILENO);
    use_kiln(NULL);
    ck_assert_msg(is_open(STDOUT_FILENO) == had_stdout, "stdout's number was taken");
    assert_trace_holds(test_scratch_path("trace.json"), COMMANDS);
}
END_TEST

START_TEST(timer_signals_and_traps_change_no_result_on_any_device)
{
    test_use_device(_i);
    take_timer_signals();
    trap_floating_point();
    use_kiln(NULL);
    ck_assert_int_eq(fegetround(), FE_UPWARD);
    ck_assert(fegetexcept() & FE_INVALID);
}
END_TEST

/* ---- Stacks */

#if defined(__SANITIZE_THREAD__) || defined(__SANITIZE_ADDRESS__) /* whose frames are larger */
enum { SMALL_STACK_BYTES = 1 << 20 };
#else
enum { SMALL_STACK_BYTES = 64 << 10 };
#endif

START_TEST(a_thread_with_a_small_stack_can_do_everything)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    ck_assert_int_eq(pthread_attr_setstacksize(&attributes, SMALL_STACK_BYTES), 0);
    pthread_t thread;
    ck_assert_int_eq(pthread_create(&thread, &attributes, use_kiln, NULL), 0);
    pthread_join(thread, NULL);
}
END_TEST

START_TEST(a_stack_limit_does_not_bind_the_compiler)
{
    enum { DEPTH = 1000 };
    g_autoptr(GString) ir = g_string_new("define void @nested(ptr %x) {\n  store ");
    for (int i = 0; i < DEPTH; i++)
        g_string_append(ir, "[1 x ");
    g_string_append(ir, "i32");
    for (int i = 0; i < DEPTH; i++)
        g_string_append(ir, "]");
    g_string_append(ir, " zeroinitializer, ptr %x\n  ret void\n}\n");
    limit_the_stack();
    kiln_queue *queue = in_order_queue(selected(NULL, "cpu"));
    int *x = shared_zeros(queue, sizeof *x);
    *x = 1;
    ASSERT_OK(kiln_launch(queue, new_kernel(NULL, KILN_LANGUAGE_IR, ir->str, "nested"),
                          &KILN_ARG(x), 1, LAUNCH(KILN_RANGE(1))));
    ASSERT_OK(kiln_queue_wait(queue));
    ck_assert_int_eq(*x, 0);
}
END_TEST

/* ---- Descriptors */

/* The application closes all that Kiln has opened, and the numbers go to a file or a socket. */
START_TEST(descriptors_that_the_application_has_reused_are_left_alone)
{
    static const char text[] = "the application's own";
    const char *path = test_write_file("precious", text);
    int file = open(path, O_RDWR), ends[2];
    ck_assert_int_eq(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends), 0);
    bool earlier[MAX_DESCRIPTORS], reused[MAX_DESCRIPTORS];
    for (int i = 0; i < MAX_DESCRIPTORS; i++)
        earlier[i] = is_open(i);
    g_setenv("KILN_MAX_COMPILE_SECONDS", "20", TRUE);
    kiln_queue *queue = cold_traced_queue();
    kiln_kernel *step = step_kernel(kiln_device_context(kiln_queue_device(queue)));
    for (int i = 0; i < MAX_DESCRIPTORS; i++)
        reused[i] = !earlier[i] && is_open(i) && dup2(_i ? ends[0] : file, i) == i;
    ck_assert_ptr_nonnull(memchr(reused, true, sizeof reused));

    pid_t child = test_fork();
    if (child > 0)
        run_random_commands(queue, step);
    for (int i = 0; i < MAX_DESCRIPTORS; i++)
        ck_assert_msg(!reused[i] || is_open(i), "descriptor %d was closed", i);
    if (child == 0)
        _exit(0);
    int status = -1;
    ck_assert(waitpid(child, &status, 0) == child && status == 0);
    ck_assert_str_eq(test_read_file(path, NULL), text);
    ck_assert_int_lt(recv(ends[1], &status, 1, 0), 0);
    assert_trace_holds(test_scratch_path("trace.json"), COMMANDS);
}
END_TEST

/* ---- Output */

/* Prints 0.25 to one place, in a line of this many bytes. */
enum { LINE_BYTES = 1000 };
static const char printer_ir[] = "@format = constant [9 x i8] c\"%999.1f\\0A\\00\"\n"
                                 "declare i32 @printf(ptr, ...)\n"
                                 "define void @print() {\n"
                                 "  call i32 (ptr, ...) @printf(ptr @format, double 0.25)\n"
                                 "  ret void\n"
                                 "}\n";

/* One thread, so that the waiter runs the kernel. */
static void print_lines(size_t lines)
{
    kiln_context *context = new_context(KILN_DESC(kiln_context_desc, .threads = 1));
    kiln_queue *queue = in_order_queue(selected(context, "cpu"));
    kiln_kernel *kernel = new_kernel(context, KILN_LANGUAGE_IR, printer_ir, "print");
    for (int round = 0; round < 10; round++) {
        ASSERT_OK(kiln_launch(queue, kernel, NULL, 0, LAUNCH(KILN_RANGE(lines / 10))));
        ASSERT_OK(kiln_queue_wait(queue));
    }
}

START_TEST(output_that_nobody_reads_raises_no_sigpipe)
{
    int ends[2];
    ck_assert_int_eq(pipe(ends), 0);
    close(ends[0]);
    dup2(ends[1], _i ? STDERR_FILENO : STDOUT_FILENO);
    handle(SIGPIPE, SIG_DFL);
    g_setenv("KILN_LOG", _i ? "info" : "off", TRUE);
    if (_i)
        assert_queue_works(in_order_queue(NULL));
    else
        print_lines(10);
    ck_assert(ferror(_i ? stderr : stdout));
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    ck_assert(!sigismember(&blocked, SIGPIPE));
}
END_TEST

static void *read_slowly(void *descriptor)
{
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    GString *text = g_string_new("");
    char piece[8192];
    for (ssize_t count; (count = read(*(int *)descriptor, piece, sizeof piece)) > 0;) {
        g_string_append_len(text, piece, count);
        g_usleep(1000);
    }
    return text;
}

START_TEST(printf_is_whole_and_rounds_to_nearest_whatever_the_waiter_does)
{
    enum { LINES = 200 };
    int ends[2];
    ck_assert_int_eq(pipe2(ends, O_CLOEXEC), 0);
    fcntl(ends[1], F_SETPIPE_SZ, 4096);
    dup2(ends[1], STDOUT_FILENO);
    close(ends[1]);
    pthread_t reader;
    pthread_create(&reader, NULL, read_slowly, ends);
    take_timer_signals();
    fesetround(FE_UPWARD);
    print_lines(LINES);
    close(STDOUT_FILENO);
    g_autoptr(GString) text = NULL;
    pthread_join(reader, (void **)&text);
    ck_assert_uint_eq(text->len, (size_t)LINES * LINE_BYTES);
    ck_assert_uint_eq(count_in(text->str, " 0.2\n"), LINES);
}
END_TEST

TEST_SUITE(habits)
{
    tcase_add_loop_test(tests, a_habit_changes_no_result, 0, G_N_ELEMENTS(habits));
    ADD_DEVICE_TEST(tests, timer_signals_and_traps_change_no_result_on_any_device);
    tcase_add_test(tests, a_thread_with_a_small_stack_can_do_everything);
    tcase_add_test(tests, a_stack_limit_does_not_bind_the_compiler);
    tcase_add_loop_test(tests, descriptors_that_the_application_has_reused_are_left_alone, 0, 2);
    tcase_add_loop_test(tests, output_that_nobody_reads_raises_no_sigpipe, 0, 2);
    tcase_add_test(tests, printf_is_whole_and_rounds_to_nearest_whatever_the_waiter_does);
}
