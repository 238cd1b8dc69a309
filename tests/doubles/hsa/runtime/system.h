/* The runtime's life, and the one lock that guards all of its objects. */
#ifndef KILN_TESTS_DOUBLES_HSA_RUNTIME_SYSTEM_H
#define KILN_TESTS_DOUBLES_HSA_RUNTIME_SYSTEM_H

#include "tests/doubles/common/calls.h"
#include "tests/doubles/common/report.h"

#include <glib.h>
#include <hsa/hsa.h>
#include <hsa/hsa_ext_amd.h>
#include <inttypes.h>
#include <pthread.h>
#include <string.h>

/* Not 1 GHz, so that ticks taken for nanoseconds show. */
enum { NS_PER_TICK = 10 };
uint64_t system_now_ns(void);

void system_lock(void);
void system_unlock(void);
/* Gives up the lock until woken or, unless it is 0, until the deadline. */
void system_wait(pthread_cond_t *wake, uint64_t deadline_ns);
/* The thread takes none of the application's signals. */
pthread_t system_start_thread(void *(*run)(void *));

static inline void system_unlock_on_return(const int *unused)
{
    (void)unused;
    system_unlock();
}
#define HOLD_LOCK() \
    __attribute__((cleanup(system_unlock_on_return), unused)) const int held = (system_lock(), 0)

/* Counts the call, and gives the status with which it must fail, if any. */
hsa_status_t system_enter(const char *function);
/* For the functions that have no status to return. */
void system_enter_or_abort(const char *function);

#define TRY(call)                          \
    do {                                   \
        hsa_status_t status_ = (call);     \
        if (status_ != HSA_STATUS_SUCCESS) \
            return status_;                \
    } while (0)
#define REQUIRE(condition, error)                          \
    do {                                                   \
        if (!(condition))                                  \
            return (hsa_status_t)HSA_STATUS_ERROR_##error; \
    } while (0)
#define ENTER() TRY(system_enter(__func__))

/* A getter's answer, written to `value` with exactly the documented size. */
#define ANSWER(type, ...) (memcpy(value, &(type){__VA_ARGS__}, sizeof(type)), HSA_STATUS_SUCCESS)

#endif
