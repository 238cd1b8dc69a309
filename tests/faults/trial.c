#include "tests/faults/trial.h"
#include "tests/faults/hooks.h"
#include "tests/support/support.h"

#include <dlfcn.h>
#include <glib.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

/* Time is counted in ticks, so that a process that is paused does not seem to hang. */
enum { TICK_MS = 100, HANG_TICKS = 300, LEAK_TICKS = 30 };

/* The child leaves this for its parent. */
typedef struct {
    survey found;
    bool reached;
    call_kind kind;
    char function[64];
    uintptr_t site;
} record;

static record *shared;

/* ---- In the child */

static GMutex lock;
static enum { IDLE, LEARNING, ARMED } phase;
static fault plan;
static size_t calls;

static bool decide(const call *asked, uintptr_t site)
{
    static _Thread_local uintptr_t polled_at;
    if (phase == LEARNING)
        sites_add(&shared->found.compiler, site);
    if (phase != ARMED || sites_hold(&shared->found.compiler, site))
        return false;
    if (shared->reached)
        return plan.persists && asked->kind == shared->kind;
    bool repeats = asked->polls && site == polled_at;
    polled_at = site;
    if (repeats || ++calls != plan.number)
        return false;
    shared->reached = true;
    shared->kind = asked->kind;
    shared->site = site;
    g_strlcpy(shared->function, asked->name, sizeof shared->function);
    return true;
}

static bool judge(const call *asked, uintptr_t site)
{
    g_mutex_lock(&lock);
    bool fails = decide(asked, site);
    g_mutex_unlock(&lock);
    return fails;
}

/* Gives whether the fault has come by now. */
static bool enter_phase(int next, bool only_if_reached)
{
    g_mutex_lock(&lock);
    bool reached = shared->reached;
    if (reached || !only_if_reached)
        phase = next;
    g_mutex_unlock(&lock);
    return reached;
}

static void require(kiln_status status, const char *when)
{
    if (status != KILN_OK)
        complain("%s: %s: %s", when, kiln_status_name(status), kiln_error_message());
}

/* Warnings are expected, and would bury a complaint. */
static void ignore(void *data, kiln_log_level level, const char *message)
{
    (void)data, (void)level, (void)message;
}

static fixture fixture_for(const program *subject)
{
    fixture f = {.settings = {.struct_size = sizeof f.settings, .threads = 2, .log = ignore}};
    g_autofree char *own = g_strdup_printf("%d", getpid());
    if (subject->compiles)
        f.settings.cache_dir = test_scratch_path(own);
    if (subject->traces)
        f.settings.trace_file = test_scratch_path("trace.json");
    return f;
}

static kiln_status run_once(const program *subject, fixture *f)
{
    TRY(fixture_open(f));
    return subject->run(f);
}

/* It must say why, and must not blame the application or the device. */
static void check_failure(kiln_status status, const char *message)
{
    bool blames = status == KILN_ERROR_INVALID_ARGUMENT || status == KILN_ERROR_KERNEL ||
                  status == KILN_ERROR_UNSUPPORTED_ARCH || status == KILN_ERROR_DEVICE_LOST;
    if (!*message || status == KILN_NOT_READY || (blames && shared->kind != CALL_FILE))
        complain("the failure is misreported: %s: %s", kiln_status_name(status), message);
}

static void finish_work(fixture *f)
{
    fixture_tidy(f);
    /* The first reports what failed, and the second shows that the queue works again. */
    if (f->queue && kiln_queue_wait(f->queue) != KILN_OK)
        require(kiln_queue_wait(f->queue), "a second wait");
}

static void *function_of_double(const char *name)
{
    bool cuda = getenv("FAKE_GPU_CUDA");
    return dlsym(dlopen(cuda ? "libcuda.so.1" : "libhsa-runtime64.so.1", RTLD_NOW), name);
}

static void arm(void)
{
    if (plan.device_rule)
        ((void (*)(const char *))function_of_double("fake_gpu_fail"))(plan.device_rule);
    else
        enter_phase(ARMED, false);
}

/* A device that has faulted may be gone for good, but the CPU is not. */
static void outlive_device(const program *subject, fixture *f, kiln_status status)
{
    shared->reached = status != KILN_OK;
    shared->kind = CALL_DRIVER;
    fixture_tidy(f);
    fixture_close(f);
    f->settings.device = "cpu";
    if (shared->reached)
        require(run_once(subject->device ? programs : subject, f), "on the CPU afterwards");
    fixture_tidy(f);
}

static void run_with_fault(const program *subject)
{
    fixture f = fixture_for(subject);
    if (subject->warms_up) {
        require(run_once(subject, &f), "warming up");
        finish_work(&f);
    } else if (!subject->starts) {
        require(fixture_open(&f), "before any failure");
    }
    arm();
    kiln_status status = run_once(subject, &f);
    g_autofree char *message = g_strdup(kiln_error_message());
    fixture_tidy(&f);
    if (plan.device_rule) {
        outlive_device(subject, &f, status);
    } else if (enter_phase(IDLE, true)) {
        if (status != KILN_OK)
            check_failure(status, message);
        finish_work(&f);
        if (subject->inspect)
            subject->inspect(&f);
        require(run_once(subject, &f), "once the failure was over");
        finish_work(&f);
    } else if (status != KILN_OK) {
        complain("with no failure: %s: %s", kiln_status_name(status), message);
    }
    fixture_close(&f);
}

static void complain_of_leak(size_t count, const sites *held)
{
    fprintf(stderr, "%zu things leak, from", count);
    for (size_t i = 0; i < held->count; i++)
        fprintf(stderr, " %#zx", (size_t)held->items[i]);
    complain("\n");
}

/* Releasing does not wait, so Kiln's threads may still be at it. */
static void await_release(void)
{
    sites held = {0};
    size_t count = 0, excused = plan.device_rule != NULL; /* A card remembers why it was lost. */
    for (gulong waited_us = 0, pause_us = 100; waited_us < LEAK_TICKS * TICK_MS * 1000UL;
         waited_us += pause_us, pause_us += pause_us / 4) {
        held.count = 0;
        if ((count = ledger_count(&shared->found.lasting, &held)) <= excused)
            return;
        g_usleep(pause_us);
    }
    complain_of_leak(count, &held);
}

static void try_fault(void)
{
    run_with_fault(shared->found.subject);
    await_release();
}

static void learn_compiler(void)
{
    fixture f = fixture_for(shared->found.subject);
    require(kiln_context_create(&f.settings, &f.context), "making a context");
    enter_phase(LEARNING, false);
    require(fixture_compile(&f), "compiling");
}

static void learn_lasting(void)
{
    enum { STEADY_LOOKS = 20, LOOK_US = 5000 };
    run_with_fault(shared->found.subject);
    size_t count = SIZE_MAX;
    sites *held = &shared->found.lasting;
    for (int steady = 0, looks = 0; count > 0 && steady < STEADY_LOOKS; looks++) {
        g_usleep(LOOK_US);
        size_t before = count;
        held->count = 0;
        count = ledger_count(&(sites){0}, held);
        steady = count == before && held->count <= shared->found.lasting_count ? steady + 1 : 0;
        if (looks * LOOK_US > LEAK_TICKS * TICK_MS * 1000)
            complain_of_leak(count, held);
    }
    shared->found.calls = calls;
}

/* ---- In the parent */

/* False if the writer takes too long. */
static bool read_to_end(int file, GString *text)
{
    for (int ticks = 0; ticks < HANG_TICKS;) {
        char piece[4096];
        if (poll(&(struct pollfd){.fd = file, .events = POLLIN}, 1, TICK_MS) <= 0) {
            ticks++;
            continue;
        }
        ssize_t bytes = read(file, piece, sizeof piece);
        if (bytes <= 0)
            return true;
        g_string_append_len(text, piece, bytes);
    }
    return false;
}

/* Gives a complaint, or NULL. */
static char *in_child(const survey *known, fault planned, void (*work)(void))
{
    if (!shared)
        shared =
            mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    *shared = (record){.found = *known};
    int ends[2], status = 0;
    ck_assert_int_eq(pipe(ends), 0);
    pid_t child = fork();
    if (child == 0) {
        dup2(ends[1], STDERR_FILENO);
        plan = planned;
        work();
        _exit(0);
    }
    ck_assert_int_gt(child, 0);
    close(ends[1]);
    g_autoptr(GString) said = g_string_new(NULL);
    bool ended = read_to_end(ends[0], said);
    close(ends[0]);
    if (!ended)
        kill(child, SIGKILL);
    waitpid(child, &status, 0);
    if (status == 0)
        return NULL;
    const char *end = WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "Wrong";
    return g_strdup_printf("%s. %s", ended ? end : HANGS, g_strchomp(said->str));
}

char *survey_make(survey *made)
{
    test_scratch_path(""); /* The children share the folder. */
    hooks_install(judge);
    /* The first run fills the cache. */
    char *complaint = made->subject->compiles ? NULL : in_child(made, (fault){0}, learn_lasting);
    if (!complaint && made->spares_compiler) {
        complaint = in_child(made, (fault){0}, learn_compiler);
        *made = shared->found;
    }
    if (!complaint)
        complaint = in_child(made, (fault){0}, learn_lasting);
    *made = shared->found;
    return complaint;
}

verdict trial_run(const survey *known, fault planned)
{
    g_autofree char *complaint = in_child(known, planned, try_fault);
    verdict result = {shared->reached, shared->kind, NULL};
    if (complaint && planned.device_rule)
        result.complaint = g_strdup_printf("%s: %s", planned.device_rule, complaint);
    else if (complaint)
        result.complaint = g_strdup_printf("call %zu%s, %s at %#zx: %s", planned.number,
                                           planned.persists ? "+" : "", shared->function,
                                           (size_t)shared->site, complaint);
    return result;
}
