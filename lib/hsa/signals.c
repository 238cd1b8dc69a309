/* Signals are kept for reuse. Making one can take a system call, and a process has only 4096 of
 * those that interrupt. */
#include "lib/hsa/hsa.h"

#include <stdlib.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static kiln_hsa_signal *spare[2]; /* by whether they interrupt */

static kiln_status create(bool interrupts, kiln_hsa_signal **signal)
{
    kiln_hsa_signal *made = calloc(1, sizeof *made);
    if (!made)
        return kiln_no_memory("a signal");
    hsa_status_t code = kiln_hsa.hsa_amd_signal_create(
        1, 0, NULL, interrupts ? 0 : HSA_AMD_SIGNAL_AMD_GPU_ONLY, &made->handle);
    if (code != HSA_STATUS_SUCCESS) {
        free(made);
        return kiln_hsa_fail(KILN_ERROR_OUT_OF_MEMORY, code,
                             "the ROCm runtime has no more signals");
    }
    made->interrupts = interrupts;
    *signal = made;
    return KILN_OK;
}

kiln_status kiln_hsa_signal_take(bool interrupts, kiln_hsa_signal **signal)
{
    pthread_mutex_lock(&lock);
    kiln_hsa_signal *taken = spare[interrupts];
    if (taken)
        spare[interrupts] = taken->next;
    pthread_mutex_unlock(&lock);
    if (taken)
        kiln_hsa.hsa_signal_silent_store_relaxed(taken->handle, 1);
    else
        KILN_TRY(create(interrupts, &taken));
    atomic_store_explicit(&taken->refs, 1, memory_order_relaxed);
    *signal = taken;
    return KILN_OK;
}

void kiln_hsa_signal_release(kiln_hsa_signal *signal)
{
    if (!signal || !kiln_unref(&signal->refs))
        return;
    pthread_mutex_lock(&lock);
    signal->next = spare[signal->interrupts];
    spare[signal->interrupts] = signal;
    pthread_mutex_unlock(&lock);
}

void kiln_hsa_signal_abandon(kiln_hsa_signal *signal)
{
    free(signal);
}
