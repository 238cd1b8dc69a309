#ifndef KILN_LIB_CONTEXT_CONTEXT_H
#define KILN_LIB_CONTEXT_CONTEXT_H

#include "lib/check/past.h"
#include "lib/compiler/compiler.h"
#include "lib/context/settings.h"
#include "lib/device/device.h"
#include "lib/support/base.h"
#include "lib/trace/file.h"

#include <pthread.h>

enum { KILN_EMBEDDED_BUCKETS = 256 };

/* No thread holds two of a context's locks at once. */
struct kiln_context {
    atomic_size_t refs;
    unsigned forks; /* how many lay behind the process that made it */
    kiln_settings settings;
    kiln_compiler *compiler;
    kiln_trace *trace; /* NULL unless there is one */

    pthread_mutex_t discovery_lock;
    kiln_discovery discovered[KILN_DRIVER_COUNT];
    atomic_bool missed_device;
    _Atomic(kiln_device *) default_device;
    _Atomic(kiln_device *) cpu;                   /* once it is open */
    atomic_bool warned_about[KILN_ARCH_LIST_MAX]; /* by row of the architecture table */
    atomic_bool announced_rehearsal;

    pthread_mutex_t memory_lock;
    void *allocations; /* a tsearch tree */

    _Atomic(kiln_module *) embedded[KILN_EMBEDDED_BUCKETS];

    /* Guards the schedule of every queue: dependencies cross queues, and each hold is brief. */
    pthread_mutex_t schedule_lock;
    pthread_cond_t awaited_finished;
    LIST_HEAD(, kiln_mapping) mappings; /* of buffers */
    uint64_t searches;                  /* for deadlocks */

    _Atomic(struct kiln_checker *) checker; /* once a checking device is open */
    kiln_past *observed; /* by the host; under the schedule's lock, as is the next */
    uint64_t queues_numbered;
};

static inline bool kiln_context_is_checked(const kiln_context *context)
{
    return atomic_load_explicit(&context->checker, memory_order_acquire) != NULL;
}

/* Replaces NULL with the default context, and refuses one that a fork has left behind. */
kiln_status kiln_context_resolve(kiln_context **context);

/* A fork's child has none of a context's threads, and its locks may be held for ever. So the child
 * neither uses nor destroys what it inherits. */
bool kiln_context_inherited(const kiln_context *context);

/* Applies the UNSUPPORTED_ARCH switch, warning once for each architecture that it lets through. */
kiln_status kiln_context_admit(kiln_context *context, const kiln_arch *arch, const char *device);

#endif
