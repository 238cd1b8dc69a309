/* What the checking device needs of the runtime beyond driver.h. */
#ifndef KILN_LIB_CHECK_CHECK_H
#define KILN_LIB_CHECK_CHECK_H

#include "lib/device/device.h"

extern const kiln_driver kiln_check_driver;

static inline bool kiln_device_checks(const kiln_device *device)
{
    return device->driver == &kiln_check_driver;
}

/* What moves memory that the host can touch, for a queue of this device: it must see its own. */
static inline kiln_status kiln_device_for_host_memory(kiln_device *device, kiln_device **mover)
{
    *mover = device;
    return kiln_device_checks(device) ? KILN_OK : kiln_device_host(device->context, mover);
}

/* Lest a run that was never checked be taken for a clean one. */
void kiln_check_warn_if_bypassed(const kiln_device *device);

/* Replaces each local parameter's offset, in a packed block, by its exact size. */
void kiln_check_pack_local_sizes(const kiln_kernel_info *kernel, const kiln_arg *args, char *block);

/* For the command that is about to deallocate. Fails if it need not have come after all that used
 * the memory. */
kiln_status kiln_check_free(kiln_event *event, const kiln_allocation *allocation);

#endif
