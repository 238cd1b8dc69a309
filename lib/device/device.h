#ifndef KILN_LIB_DEVICE_DEVICE_H
#define KILN_LIB_DEVICE_DEVICE_H

#include "lib/device/drivers.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <sys/queue.h>

/* Its context owns it, so a reference to a device is one to the context. */
struct kiln_device {
    kiln_context *context;
    const kiln_driver *driver;
    kiln_device_info info;
    char selector[24];
    /* What kernels are compiled for: the first of the context's architectures that it can run. */
    kiln_arch arch;
    kiln_arch_name arch_name;
    size_t rank;             /* that one's place in the list; the list's length if there is none */
    kiln_status refused;     /* if not KILN_OK, the device cannot be used */
    kiln_arch_error refusal; /* and this says why */

    pthread_mutex_t open_lock;
    atomic_bool open;
    _Atomic(kiln_device *) next;

    kiln_queue *mover; /* for buffers' transfers, while it has users; both under open_lock */
    size_t mover_users;

    LIST_HEAD(, kiln_queue) queues; /* under the schedule's lock; empty for the CPU */
    sem_t transfer_turns;           /* each of the driver's transfers holds some pinned memory */

    _Atomic(struct kiln_reports *) reports; /* once a kernel that prints or asserts has run */
};

/* What one driver found. Once done, it changes only if a later search finds the first devices. */
typedef struct {
    atomic_bool done;
    atomic_bool warned;
    _Atomic(kiln_device *) devices;
    char absence[512]; /* why there are none */
} kiln_discovery;

kiln_discovery *kiln_discover(kiln_context *context, kiln_driver_id driver);

/* What hid a device may pass, as a lack of memory does. So a request that finds none says so with
 * the first, and the next request, which begins with the second, asks the absent drivers again. */
kiln_status kiln_discovery_missed(kiln_context *context, kiln_status status);
void kiln_discovery_refresh(kiln_context *context);

/* Replaces NULL with the context's default device, borrowed. */
kiln_status kiln_device_resolve(kiln_context *context, kiln_device **device);

/* Readies a device for queues and programs, or refuses it. */
kiln_status kiln_device_open(kiln_device *device);

/* The CPU device, open. It moves host memory for any queue, even where no kernel may use it. */
kiln_status kiln_device_host(kiln_context *context, kiln_device **cpu);

/* True of every device but the CPU. */
static inline bool kiln_device_has_streams(const kiln_device *device)
{
    return device->driver->open_stream != NULL;
}

void kiln_devices_destroy(kiln_context *context);

#endif
