#include "lib/support/thread.h"

#include "lib/support/base.h"

#include <errno.h>
#include <fenv.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { STACK_BYTES = 8 << 20, NS_PER_SECOND = 1000000000 };

typedef struct {
    const char *name;
    void (*run)(void *data);
    void *data;
} thread_plan;

static _Thread_local bool ours;

bool kiln_thread_is_ours(void)
{
    return ours;
}

static void *enter(void *data)
{
    thread_plan plan = *(thread_plan *)data;
    free(data);
    ours = true;
    pthread_setname_np(pthread_self(), plan.name);
    fesetenv(FE_DFL_ENV);
    cpu_set_t cpus;
    if (sched_getaffinity(getpid(), sizeof cpus, &cpus) == 0)
        sched_setaffinity(0, sizeof cpus, &cpus);
    plan.run(plan.data);
    return NULL;
}

/* Faults stay unblocked, so that debuggers and the application's handlers see a kernel crash. */
static void block_signals(sigset_t *previous)
{
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS};
    sigset_t blocked;
    sigfillset(&blocked);
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++)
        sigdelset(&blocked, faults[i]);
    pthread_sigmask(SIG_SETMASK, &blocked, previous);
}

kiln_status kiln_thread_start(const char *name, void (*run)(void *data), void *data)
{
    thread_plan *plan = malloc(sizeof *plan);
    if (!plan)
        return kiln_no_memory("a thread");
    *plan = (thread_plan){name, run, data};

    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    sigset_t previous;
    block_signals(&previous);
    pthread_t thread;
    int error = pthread_create(&thread, &attributes, enter, plan);
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    pthread_attr_destroy(&attributes);
    if (error == 0)
        return KILN_OK;
    free(plan);
    return kiln_fail(KILN_ERROR_OUT_OF_MEMORY,
                     "cannot start a thread: %s; raise ulimit -u, or set KILN_THREADS lower",
                     strerror(error));
}

void kiln_mutex_init_brief(pthread_mutex_t *mutex)
{
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_settype(&attributes, PTHREAD_MUTEX_ADAPTIVE_NP);
    pthread_mutex_init(mutex, &attributes);
    pthread_mutexattr_destroy(&attributes);
}

uint64_t kiln_now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * NS_PER_SECOND + (uint64_t)now.tv_nsec;
}

bool kiln_cond_wait_for(pthread_cond_t *cond, pthread_mutex_t *mutex, uint64_t timeout_ns)
{
    uint64_t end = kiln_now_ns() + timeout_ns;
    struct timespec deadline = {(time_t)(end / NS_PER_SECOND), (long)(end % NS_PER_SECOND)};
    return pthread_cond_clockwait(cond, mutex, CLOCK_MONOTONIC, &deadline) != ETIMEDOUT;
}
