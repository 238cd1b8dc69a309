/* OpenCL runtimes have static destructors, and crash if exit runs those while they compile or
 * launch. So exit first waits for what a runtime has been given, and then it is given no more.
 *
 * A runtime registers destructors as it goes, so no exit handler is sure to run before them all.
 * The main thread's own destructors are. From then on no kernel starts, but the application's
 * handlers can still copy results out, until ours runs just before the runtime's first. */
#include "lib/opencl/opencl.h"
#include "lib/support/thread.h"

#include <errno.h>
#include <search.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

/* glibc's, for C++'s thread_local. NOLINTNEXTLINE(bugprone-reserved-identifier) */
int __cxa_thread_atexit_impl(void (*destructor)(void *), void *object, void *in_library);

/* A kernel may never end. */
enum { PATIENCE_SECONDS = 10 };

static enum { RUNNING, NO_KERNELS, NO_COMMANDS } _Atomic stage;
static pthread_rwlock_t calls = PTHREAD_RWLOCK_INITIALIZER; /* shared by those under way */
static sem_t drained;
static _Atomic(pid_t) process; /* a fork's child inherits the handlers, but none of the work */

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *queues; /* a tsearch tree */

static void finish_queue(const void *node, VISIT visit, int depth)
{
    (void)depth;
    if (visit == postorder || visit == leaf)
        kiln_cl.clFinish(*(const cl_command_queue *)node);
}

static void drain(void *unused)
{
    (void)unused;
    pthread_rwlock_wrlock(&calls);
    pthread_rwlock_unlock(&calls);
    pthread_mutex_lock(&lock);
    twalk(queues, finish_queue);
    pthread_mutex_unlock(&lock);
    sem_post(&drained);
}

static void wind_down(int next)
{
    static bool gave_up;
    if (process != getpid() || (int)stage >= next)
        return;
    stage = next;
    if (gave_up || kiln_thread_start("kiln-exit", drain, NULL) != KILN_OK)
        return;
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += PATIENCE_SECONDS;
    gave_up = TEMP_FAILURE_RETRY(sem_timedwait(&drained, &deadline)) != 0;
}

static void stop_kernels(void *unused)
{
    (void)unused;
    wind_down(NO_KERNELS);
}

static void stop_commands(void)
{
    wind_down(NO_COMMANDS);
}

/* Needs the lock. */
static void watch_for_exit(void)
{
    if (process)
        return;
    sem_init(&drained, 0, 0);
    process = getpid();
    (void)atexit(stop_commands);
}

static void watch_main_thread(void)
{
    static bool watched; /* only that thread looks */
    if (gettid() == getpid() && !watched)
        watched = __cxa_thread_atexit_impl(stop_kernels, NULL, &watched) == 0;
}

static int compare(const void *left, const void *right)
{
    return ((uintptr_t)left > (uintptr_t)right) - ((uintptr_t)left < (uintptr_t)right);
}

kiln_status kiln_opencl_finish_at_exit(cl_command_queue queue)
{
    watch_main_thread();
    pthread_mutex_lock(&lock);
    watch_for_exit();
    bool added = tsearch(queue, &queues, compare);
    pthread_mutex_unlock(&lock);
    return added ? KILN_OK : kiln_fail(KILN_ERROR_OUT_OF_MEMORY, "no memory for a queue");
}

void kiln_opencl_forget_at_exit(cl_command_queue queue)
{
    pthread_mutex_lock(&lock);
    tdelete(queue, &queues, compare);
    pthread_mutex_unlock(&lock);
}

kiln_status kiln_opencl_hold_exit(bool for_kernel)
{
    pthread_rwlock_rdlock(&calls);
    if (stage < (for_kernel ? NO_KERNELS : NO_COMMANDS))
        return KILN_OK;
    pthread_rwlock_unlock(&calls);
    return kiln_fail(KILN_ERROR_DEVICE_LOST,
                     "the process is exiting, and OpenCL's runtime with it; "
                     "wait for the device's queues before exit");
}

void kiln_opencl_allow_exit(void)
{
    pthread_rwlock_unlock(&calls);
}
