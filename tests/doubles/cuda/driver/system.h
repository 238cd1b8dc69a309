/* The driver's life, its handles, and the one lock that guards all of its objects. */
#ifndef KILN_TESTS_DOUBLES_CUDA_DRIVER_SYSTEM_H
#define KILN_TESTS_DOUBLES_CUDA_DRIVER_SYSTEM_H

#include "tests/doubles/common/calls.h"
#include "tests/doubles/common/report.h"
#include "tests/doubles/cuda/driver/api.h"

#include <glib.h>
#include <pthread.h>
#include <string.h>

void system_lock(void);
void system_unlock(void);
/* Gives up the lock until woken or, unless it is 0, until the deadline on GLib's monotonic clock.
 */
void system_wait(pthread_cond_t *wake, int64_t deadline_us);

bool system_is_exiting(void);
/* For the thread that runs host functions: from now on its calls are broken rules. */
void system_forbid_calls(void);
int system_version(void);
/* It is a broken rule to call a function that the driver posed as would lack. */
void system_check_age(const char *function);

/* Counts the call. On success the lock is held. */
CUresult system_enter(const char *function);
static inline void system_leave(const CUresult *entered)
{
    if (*entered == CUDA_SUCCESS)
        system_unlock();
}

#define TRY(call)                    \
    do {                             \
        CUresult result_ = (call);   \
        if (result_ != CUDA_SUCCESS) \
            return result_;          \
    } while (0)
#define REQUIRE(condition, error)      \
    do {                               \
        if (!(condition))              \
            return CUDA_ERROR_##error; \
    } while (0)
/* Starts an entry point, which then holds the lock until it returns. */
#define ENTER()                                                                             \
    __attribute__((cleanup(system_leave))) const CUresult entered = system_enter(__func__); \
    TRY(entered)

/* Handles are numbers that are never used twice. */
typedef enum {
    HANDLE_CONTEXT,
    HANDLE_STREAM,
    HANDLE_EVENT,
    HANDLE_MODULE,
    HANDLE_FUNCTION
} handle_kind;
void *handle_open(handle_kind kind, void *object);
void handle_close(void *handle);
/* NULL for NULL. Any other that is not open is a broken rule. */
void *handle_find(handle_kind kind, void *handle);

#endif
