/* Finding devices and asking about them. Wherever a call takes one, NULL is the default device
 * of the default context.
 *
 * Errors: kiln_device_select                                         NOT_FOUND, UNSUPPORTED_ARCH
 *         kiln_device_list, kiln_device_property, kiln_device_text   NOT_FOUND */
#ifndef KILN_DEVICE_H
#define KILN_DEVICE_H

#include <kiln/base.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A selector is "gpu" or a driver ("cpu", "cuda", "hsa", "opencl"), with an optional index:
 * "cuda:1". "cuda:rank" deals the devices out among this machine's MPI ranks, and "rank" does so
 * with the default device's kind. NULL gives the context's default device. Only devices that can
 * run one of the context's architectures are chosen; the failure lists the devices present. */
kiln_status kiln_device_select(kiln_context *context, const char *selector, kiln_device **device);

/* Counts the devices present that match the selector, or all of them for NULL, and stores a new
 * reference to as many as capacity allows. This includes those that the context's settings rule
 * out: see KILN_DEVICE_USABLE. Naming an absent driver gives KILN_ERROR_NOT_FOUND and the reason.
 */
kiln_status kiln_device_list(kiln_context *context, const char *selector, kiln_device **devices,
                             size_t capacity, size_t *count);

/* The drivers that Kiln knows, present or not. NULL past the last. */
const char *kiln_driver_name(size_t index);

/* Never NULL; empty if there is no default device. */
const char *kiln_device_name(const kiln_device *device);
kiln_context *kiln_device_context(const kiln_device *device);

typedef enum {
    KILN_DEVICE_USABLE = 1, /* 0 or 1; KILN_DEVICE_REFUSAL says why not */
    KILN_DEVICE_IS_GPU,     /* 0 or 1 */
    KILN_DEVICE_HAS_DOUBLE, /* 0 or 1 */
    KILN_DEVICE_COMPUTE_UNITS,
    KILN_DEVICE_MEMORY_BYTES,
    KILN_DEVICE_SUBGROUP_SIZE,
    KILN_DEVICE_MAX_GROUP_SIZE,   /* work-items in a group */
    KILN_DEVICE_MAX_LOCAL_SIZE_0, /* and along each dimension */
    KILN_DEVICE_MAX_LOCAL_SIZE_1,
    KILN_DEVICE_MAX_LOCAL_SIZE_2,
    KILN_DEVICE_MAX_LOCAL_BYTES, /* local memory per group */
    KILN_DEVICE_MAX_ARGUMENT_BYTES,
    KILN_DEVICE_IS_REHEARSAL, /* 0 or 1: the CPU stands in for the architecture */
} kiln_device_key;

typedef enum {
    KILN_DEVICE_NAME = 1001,
    KILN_DEVICE_DRIVER,   /* "opencl" */
    KILN_DEVICE_SELECTOR, /* "opencl:1" */
    KILN_DEVICE_PLATFORM, /* the vendor's runtime and its version */
    KILN_DEVICE_ARCH,     /* what its kernels are compiled for, in canonical form */
    KILN_DEVICE_REFUSAL,  /* why it cannot be used, or empty */
} kiln_device_text_key;

/* A key that this version lacks gives KILN_ERROR_NOT_FOUND. Text lasts as long as the device. */
kiln_status kiln_device_property(const kiln_device *device, kiln_device_key key, uint64_t *value);
kiln_status kiln_device_text(const kiln_device *device, kiln_device_text_key key,
                             const char **text);

void kiln_device_retain(kiln_device *device);
void kiln_device_release(kiln_device *device);

#ifdef __cplusplus
}
#endif

#endif
