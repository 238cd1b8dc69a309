/* Rehearsal: the CPU stands in for an architecture that has no device here. Kernels are compiled
 * for that architecture, to show its errors, and then for the CPU with its sub-group size. */
#ifndef KILN_LIB_DEVICE_REHEARSAL_H
#define KILN_LIB_DEVICE_REHEARSAL_H

#include "lib/driver.h"

/* Whether the switch is on, and no listed architecture is one that the CPU can run. */
bool kiln_rehearsal_allowed(const kiln_context *context);

/* The CPU's description, with the architecture's limits. Its driver must run code for "cpu". */
kiln_device_info kiln_rehearsal_describe(const kiln_arch *arch, const kiln_device_info *host);

/* Warns, the first time that a context opens such a device. */
void kiln_rehearsal_announce(const kiln_device *device);

/* Adds to the driver's variant what makes code for the CPU behave as the device's would. */
void kiln_rehearsal_specialise(const kiln_device *device, kiln_variant *variant);

/* The variant to compile for the architecture itself. */
kiln_variant kiln_rehearsal_real_variant(kiln_variant variant);

/* Refuses pointer arguments that the real device could not follow. args is the packed block. */
kiln_status kiln_rehearsal_check_pointers(const kiln_device *device, const kiln_kernel_info *kernel,
                                          const char *args);

/* Whether only the device may touch the memory, and the host gets SIGSEGV. */
static inline bool kiln_rehearsal_hides(const kiln_allocation *allocation)
{
    const kiln_device_info *info = kiln_device_get_info(allocation->device);
    return info->rehearsal && info->gpu && allocation->kind == KILN_MEMORY_DEVICE;
}

/* Hands each command to the CPU device, so that all of them share its threads. */
extern const kiln_driver kiln_rehearsal_driver;

#endif
