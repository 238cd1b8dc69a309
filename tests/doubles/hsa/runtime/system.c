#include "tests/doubles/hsa/runtime/system.h"

#include "tests/doubles/hsa/runtime/agents.h"
#include "tests/doubles/hsa/runtime/engine.h"
#include "tests/doubles/hsa/runtime/executables.h"
#include "tests/doubles/hsa/runtime/handlers.h"
#include "tests/doubles/hsa/runtime/pools.h"

#include <signal.h>

enum { NS_PER_SECOND = 1000000000 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t life_lock = PTHREAD_MUTEX_INITIALIZER; /* taken before the other */
static atomic_uint references;
static bool is_forked_child;

uint64_t system_now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * NS_PER_SECOND + now.tv_nsec;
}

void system_lock(void)
{
    pthread_mutex_lock(&lock);
}

void system_unlock(void)
{
    pthread_mutex_unlock(&lock);
}

void system_wait(pthread_cond_t *wake, uint64_t deadline_ns)
{
    struct timespec until = {deadline_ns / NS_PER_SECOND, deadline_ns % NS_PER_SECOND};
    if (deadline_ns)
        pthread_cond_clockwait(wake, &lock, CLOCK_MONOTONIC, &until);
    else
        pthread_cond_wait(wake, &lock);
}

pthread_t system_start_thread(void *(*run)(void *))
{
    sigset_t all, before;
    pthread_t thread;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    if (pthread_create(&thread, NULL, run, NULL) != 0)
        fake_unsupported("cannot start a thread");
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return thread;
}

static void note_fork(void)
{
    is_forked_child |= references > 0;
}

__attribute__((constructor)) static void watch_for_forks(void)
{
    pthread_atfork(NULL, NULL, note_fork);
}

static hsa_status_t count_call(const char *function)
{
    if (is_forked_child)
        fake_broken_rule("%s was called in a child forked after hsa_init", function);
    return fake_call(function);
}

hsa_status_t system_enter(const char *function)
{
    TRY(count_call(function));
    REQUIRE(references > 0, NOT_INITIALIZED);
    return HSA_STATUS_SUCCESS;
}

void system_enter_or_abort(const char *function)
{
    count_call(function);
    if (references == 0)
        fake_broken_rule("%s was called while the runtime is not initialised", function);
}

hsa_status_t hsa_init(void)
{
    TRY(count_call(__func__));
    pthread_mutex_lock(&life_lock);
    hsa_status_t status = references > 0 ? HSA_STATUS_SUCCESS : agents_discover();
    if (status == HSA_STATUS_SUCCESS) {
        if (references == 0) {
            signals_start();
            executables_start();
            handlers_start();
            engine_start();
        }
        references++;
    }
    pthread_mutex_unlock(&life_lock);
    return status;
}

hsa_status_t hsa_shut_down(void)
{
    ENTER();
    pthread_mutex_lock(&life_lock);
    if (references == 1) {
        handlers_forbid_blocking("the last hsa_shut_down");
        engine_stop();
        handlers_stop();
        HOLD_LOCK();
        queues_stop();
        copies_stop();
        executables_stop();
        signals_stop();
        pools_stop();
    }
    references--;
    pthread_mutex_unlock(&life_lock);
    return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_system_get_info(hsa_system_info_t attribute, void *value)
{
    ENTER();
    REQUIRE(value, INVALID_ARGUMENT);
    switch (attribute) {
    case HSA_SYSTEM_INFO_VERSION_MAJOR:
    case HSA_SYSTEM_INFO_VERSION_MINOR:
        return ANSWER(uint16_t, 1);
    case HSA_SYSTEM_INFO_TIMESTAMP:
        return ANSWER(uint64_t, system_now_ns() / NS_PER_TICK);
    case HSA_SYSTEM_INFO_TIMESTAMP_FREQUENCY:
        return ANSWER(uint64_t, NS_PER_SECOND / NS_PER_TICK);
    case HSA_SYSTEM_INFO_SIGNAL_MAX_WAIT:
        return ANSWER(uint64_t, UINT64_MAX);
    case HSA_SYSTEM_INFO_ENDIANNESS:
        return ANSWER(hsa_endianness_t, HSA_ENDIANNESS_LITTLE);
    case HSA_SYSTEM_INFO_MACHINE_MODEL:
        return ANSWER(hsa_machine_model_t, HSA_MACHINE_MODEL_LARGE);
    case HSA_AMD_SYSTEM_INFO_BUILD_VERSION:
        return ANSWER(const char *, "test double");
    case HSA_AMD_SYSTEM_INFO_SVM_SUPPORTED:
    case HSA_AMD_SYSTEM_INFO_SVM_ACCESSIBLE_BY_DEFAULT:
        return ANSWER(bool, false);
    default:
        return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    }
}

/* Like ROCm's, the texts start with the name. */
hsa_status_t hsa_status_string(hsa_status_t status, const char **status_string)
{
#define ROW(name) {HSA_STATUS_##name, "HSA_STATUS_" #name ": reported by the test double."}
    static const struct {
        unsigned status;
        const char *text;
    } rows[] = {
        ROW(SUCCESS),
        ROW(INFO_BREAK),
        ROW(ERROR),
        ROW(ERROR_INVALID_ARGUMENT),
        ROW(ERROR_INVALID_QUEUE_CREATION),
        ROW(ERROR_INVALID_ALLOCATION),
        ROW(ERROR_INVALID_AGENT),
        ROW(ERROR_INVALID_SIGNAL),
        ROW(ERROR_INVALID_QUEUE),
        ROW(ERROR_OUT_OF_RESOURCES),
        ROW(ERROR_INVALID_PACKET_FORMAT),
        ROW(ERROR_NOT_INITIALIZED),
        ROW(ERROR_INCOMPATIBLE_ARGUMENTS),
        ROW(ERROR_INVALID_ISA),
        ROW(ERROR_INVALID_ISA_NAME),
        ROW(ERROR_INVALID_CODE_OBJECT),
        ROW(ERROR_INVALID_EXECUTABLE),
        ROW(ERROR_FROZEN_EXECUTABLE),
        ROW(ERROR_INVALID_SYMBOL_NAME),
        ROW(ERROR_VARIABLE_ALREADY_DEFINED),
        ROW(ERROR_VARIABLE_UNDEFINED),
        ROW(ERROR_EXCEPTION),
        ROW(ERROR_INVALID_EXECUTABLE_SYMBOL),
        ROW(ERROR_INVALID_CODE_OBJECT_READER),
        ROW(ERROR_FATAL),
        ROW(ERROR_INVALID_MEMORY_POOL),
        ROW(ERROR_MEMORY_APERTURE_VIOLATION),
        ROW(ERROR_ILLEGAL_INSTRUCTION),
        ROW(ERROR_MEMORY_FAULT),
    };
    TRY(count_call(__func__));
    for (size_t i = 0; status_string && i < G_N_ELEMENTS(rows); i++) {
        if (rows[i].status == status) {
            *status_string = rows[i].text;
            return HSA_STATUS_SUCCESS;
        }
    }
    return HSA_STATUS_ERROR_INVALID_ARGUMENT;
}
