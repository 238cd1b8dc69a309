/* Kernels' dealings with the dynamic loader, which they share with the application.
 *
 * A fork in the middle of dlopen or dlclose leaves the child a loader that cannot be used, so forks
 * wait for Kiln's. And the application holds the loader's lock while a plugin's constructors and
 * destructors run, which may wait for a queue: so a thread that runs commands never asks for it. */
#include "lib/cpu/parts.h"
#include "lib/support/thread.h"

#include <dlfcn.h>
#include <stdlib.h>

/* A fork from a constructor would wait for ever, as it holds what the others are waiting for. */
enum { FORK_PATIENCE_SECONDS = 5 };

static pthread_rwlock_t no_fork = PTHREAD_RWLOCK_INITIALIZER;
static _Thread_local bool holds_for_fork;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* guards these two */
static kiln_cpu_code *unwanted;
static bool has_closer;

static void before_fork(void)
{
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += FORK_PATIENCE_SECONDS;
    holds_for_fork = pthread_rwlock_timedwrlock(&no_fork, &deadline) == 0;
    pthread_mutex_lock(&lock);
}

static void after_fork_in_parent(void)
{
    pthread_mutex_unlock(&lock);
    if (holds_for_fork)
        pthread_rwlock_unlock(&no_fork);
}

static void after_fork_in_child(void)
{
    has_closer = false;
    pthread_mutex_unlock(&lock);
    no_fork = (pthread_rwlock_t)PTHREAD_RWLOCK_INITIALIZER;
}

static void watch_forks(void)
{
    pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
}

void *kiln_cpu_library_open(const char *path)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);
    pthread_rwlock_rdlock(&no_fork);
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    pthread_rwlock_unlock(&no_fork);
    return library;
}

static void close_now(kiln_cpu_code *code)
{
    pthread_rwlock_rdlock(&no_fork);
    if (code->library)
        dlclose(code->library);
    free(code);
    pthread_rwlock_unlock(&no_fork);
}

static void close_unwanted(void *unused)
{
    (void)unused;
    pthread_mutex_lock(&lock);
    for (kiln_cpu_code *code; (code = unwanted);) {
        unwanted = code->next;
        pthread_mutex_unlock(&lock);
        close_now(code);
        pthread_mutex_lock(&lock);
    }
    has_closer = false;
    pthread_mutex_unlock(&lock);
}

void kiln_cpu_code_free(kiln_cpu_code *code)
{
    if (!code->library || !kiln_thread_is_ours()) {
        close_now(code);
        return;
    }
    pthread_mutex_lock(&lock);
    code->next = unwanted;
    unwanted = code;
    bool needs_closer = !has_closer;
    has_closer = true;
    pthread_mutex_unlock(&lock);
    if (needs_closer && kiln_thread_start("kiln-unload", close_unwanted, NULL) != KILN_OK)
        close_unwanted(NULL);
}
