/* Statuses, handles and descriptors: the conventions that every call follows.
 *
 * Threads: any thread may call any function, on the same handles as others at once, unless its
 * header says otherwise. No function may be called from a signal handler.
 *
 * Errors: every call that can fail can do so with KILN_ERROR_INVALID_ARGUMENT, as for a handle of
 * another context or from before a fork, and with KILN_ERROR_OUT_OF_MEMORY. One that takes NULL for
 * the default context or device can fail as kiln_device_select does. One that uses a device can
 * give KILN_ERROR_DEVICE_LOST. Each header's opening lists the rest, without their prefix. */
#ifndef KILN_BASE_H
#define KILN_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
    KILN_OK = 0,
    KILN_ERROR_INVALID_ARGUMENT,
    KILN_ERROR_NOT_FOUND, /* no such device or kernel */
    KILN_ERROR_OUT_OF_MEMORY,
    KILN_ERROR_COMPILE,          /* bad IR or source, or the compiler died */
    KILN_ERROR_UNSUPPORTED_ARCH, /* needs the UNSUPPORTED_ARCH switch */
    KILN_ERROR_KERNEL,           /* a kernel reported a failure */
    KILN_ERROR_DEPENDENCY,       /* skipped because something it waited for failed */
    KILN_ERROR_DEVICE_LOST,      /* a hardware fault; other devices still work */
    KILN_NOT_READY,              /* a poll or a timed wait ended before the work did */
} kiln_status;

/* Why this thread's last failed call failed. Never NULL; lasts until its next failure. */
const char *kiln_error_message(void);

/* The enumerator's name, such as "KILN_ERROR_COMPILE". Never NULL. */
const char *kiln_status_name(kiln_status status);

/* The library's version, such as "0.1.0". */
const char *kiln_version(void);

/* Handles are opaque, counted and thread-safe. One returned through an out-parameter is a new
 * reference; one returned as a function's value is borrowed from its argument. Each keeps alive
 * what it needs, so they can be released in any order. Releasing does not wait, and work already
 * submitted still finishes. Every _retain and _release accepts NULL. */
typedef struct kiln_context kiln_context;
typedef struct kiln_device kiln_device;
typedef struct kiln_queue kiln_queue;
typedef struct kiln_event kiln_event;
typedef struct kiln_module kiln_module;
typedef struct kiln_kernel kiln_kernel;

/* A descriptor starts with its own size, so it can grow. A zero field, or a NULL descriptor,
 * means the default. It is read during the call only. */
#define KILN_DESC(type, ...) (&(type){.struct_size = sizeof(type), __VA_ARGS__})

/* A setting that, left at its default, comes from the environment. */
typedef enum { KILN_DEFAULT = 0, KILN_ON, KILN_OFF } kiln_switch;

#ifdef __cplusplus
}
#endif

#endif
