#include "tests/doubles/cuda/driver/system.h"

#include "tests/doubles/cuda/driver/streams.h"

#include <stdatomic.h>
#include <stdlib.h>

enum { FIRST_HANDLE = 0x1000, HANDLE_STEP = 16 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_bool started, exiting, forked;
static _Thread_local bool calls_forbidden;
static GHashTable *handles; /* to objects. The low bits of a handle hold its kind. */
static uintptr_t next_handle = FIRST_HANDLE;

void system_lock(void)
{
    pthread_mutex_lock(&lock);
}

void system_unlock(void)
{
    pthread_mutex_unlock(&lock);
}

void system_wait(pthread_cond_t *wake, int64_t deadline_us)
{
    struct timespec deadline = {deadline_us / G_USEC_PER_SEC, deadline_us % G_USEC_PER_SEC * 1000};
    if (deadline_us)
        pthread_cond_clockwait(wake, &lock, CLOCK_MONOTONIC, &deadline);
    else
        pthread_cond_wait(wake, &lock);
}

bool system_is_exiting(void)
{
    return exiting;
}

void system_forbid_calls(void)
{
    calls_forbidden = true;
}

int system_version(void)
{
    return (int)fake_setting_number("FAKE_GPU_DRIVER", 13000);
}

static CUresult count_call(const char *function)
{
    if (calls_forbidden)
        fake_broken_rule("%s is called from a host function", function);
    TRY((CUresult)fake_call(function));
    REQUIRE(!forked, NOT_INITIALIZED);
    REQUIRE(!exiting, DEINITIALIZED);
    return CUDA_SUCCESS;
}

CUresult system_enter(const char *function)
{
    TRY(count_call(function));
    REQUIRE(started, NOT_INITIALIZED);
    system_lock();
    CUresult result = capture_check_call(function);
    if (result != CUDA_SUCCESS)
        system_unlock();
    return result;
}

static void note_fork(void)
{
    forked = true;
}

static void shut_down(void)
{
    if (forked)
        return;
    system_lock();
    exiting = true;
    engine_wake_host();
    system_unlock();
}

static void start(void)
{
    pthread_atfork(NULL, NULL, note_fork);
    atexit(shut_down);
    handles = g_hash_table_new(NULL, NULL);
    started = cards_find() > 0;
}

CUresult cuInit(unsigned Flags)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    TRY(count_call(__func__));
    REQUIRE(Flags == 0, INVALID_VALUE);
    pthread_once(&once, start);
    REQUIRE(started, NO_DEVICE);
    return CUDA_SUCCESS;
}

CUresult cuDriverGetVersion(int *driverVersion)
{
    TRY((CUresult)fake_call(__func__));
    REQUIRE(driverVersion, INVALID_VALUE);
    *driverVersion = system_version();
    return CUDA_SUCCESS;
}

void *handle_open(handle_kind kind, void *object)
{
    void *handle = (void *)(next_handle + kind);
    next_handle += HANDLE_STEP;
    g_hash_table_insert(handles, handle, object);
    return handle;
}

void handle_close(void *handle)
{
    g_hash_table_remove(handles, handle);
}

void *handle_find(handle_kind kind, void *handle)
{
    static const char *const names[] = {"context", "stream", "event", "module", "function"};
    uintptr_t number = (uintptr_t)handle;
    bool was_given = number >= FIRST_HANDLE && number < next_handle && number % HANDLE_STEP == kind;
    void *object = was_given ? g_hash_table_lookup(handles, handle) : NULL;
    if (handle && !object)
        fake_broken_rule(was_given ? "the %s %p is used after its destruction" : "no %s is %p",
                         names[kind], handle);
    return object;
}
