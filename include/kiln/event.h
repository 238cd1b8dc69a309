/* What can be done with a command's event, and events that the host signals itself.
 *
 * Errors: a wait or poll gives the command's status, which may be any error. kiln_event_property
 * gives NOT_FOUND for a key that this version lacks. */
#ifndef KILN_EVENT_H
#define KILN_EVENT_H

#include <kiln/base.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Returns that command's status. The queue's next wait still reports a failure. */
kiln_status kiln_event_wait(kiln_event *event);
/* The same, but gives KILN_NOT_READY once the time is up. The caller runs no kernels meanwhile. */
kiln_status kiln_event_wait_for(kiln_event *event, uint64_t timeout_ns);
/* The same with no time at all. */
kiln_status kiln_event_poll(kiln_event *event);

/* If the command failed, kiln_error_message() says why. The event is borrowed. */
typedef void kiln_event_callback(kiln_event *event, kiln_status status, void *data);

/* Calls back once, on one of Kiln's threads, after the event has finished, even if it failed or has
 * finished already. The callback may block and call Kiln. No wait includes it. */
kiln_status kiln_event_on_finish(kiln_event *event, kiln_event_callback *callback, void *data);

/* Times, in nanoseconds of CLOCK_MONOTONIC, of a finished command of a profiling queue. */
typedef enum {
    KILN_EVENT_SUBMITTED_NS = 3001,
    KILN_EVENT_STARTED_NS,
    KILN_EVENT_ENDED_NS,
} kiln_event_key;

/* Gives KILN_NOT_READY until the command has finished. */
kiln_status kiln_event_property(const kiln_event *event, kiln_event_key key, uint64_t *value);

/* An event that finishes when the host signals it. Releasing it unsignalled fails it, with
 * KILN_ERROR_DEPENDENCY, so that nothing waits for ever. */
kiln_status kiln_host_event_create(kiln_context *context, kiln_event **event);
/* Once only. A failure spreads as a command's does; message, which may be NULL, says why. */
kiln_status kiln_host_event_signal(kiln_event *event, kiln_status status, const char *message);

void kiln_event_retain(kiln_event *event);
void kiln_event_release(kiln_event *event);

#ifdef __cplusplus
}
#endif

#endif
