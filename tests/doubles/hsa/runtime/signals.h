/* Signals. Each knows who has yet to see it, so that changing it too early can be reported.
 * All of this needs the lock. */
#ifndef KILN_TESTS_DOUBLES_HSA_RUNTIME_SIGNALS_H
#define KILN_TESTS_DOUBLES_HSA_RUNTIME_SIGNALS_H

#include "tests/doubles/hsa/runtime/system.h"

typedef struct {
    hsa_signal_value_t value;
    bool is_gpu_only;
    struct fake_queue *doorbell_of;
    GQueue watches;
    uint64_t start_ticks, end_ticks; /* of the work that completed it last, if that was timed */
} fake_signal;

typedef struct {
    fake_signal *signal; /* NULL while it watches none */
    const char *who;
    /* Whom a change wakes, or NULL for work that will complete the signal and does not read it. */
    pthread_cond_t *wake;
    hsa_signal_condition_t condition; /* by default, equal to 0 */
    hsa_signal_value_t value;
    GList link;
} signal_watch;

void signals_start(void);
void signals_stop(void);

hsa_signal_t signal_create(hsa_signal_value_t value, bool is_gpu_only);
void signal_destroy(hsa_signal_t handle);
/* NULL for a bad handle. */
fake_signal *signal_from_handle(hsa_signal_t handle);
void signal_set(fake_signal *signal, hsa_signal_value_t value);

/* A handle of 0 leaves the watch idle. Any other bad one is a broken rule. */
void watch_start(signal_watch *watch, hsa_signal_t handle, const char *who, pthread_cond_t *wake);
bool watch_is_met(const signal_watch *watch);
void watch_end(signal_watch *watch);

#endif
