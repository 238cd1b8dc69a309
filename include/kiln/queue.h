/* Queues, the order of their commands, and host tasks.
 *
 * Submitting never waits for earlier commands. A command that fails later fails its event and is
 * reported by its queue's next wait. What depends on it, by event or by place in an in-order
 * queue, fails with KILN_ERROR_DEPENDENCY. After that wait the queue works again.
 *
 * Errors: kiln_queue_create gives NOT_FOUND or UNSUPPORTED_ARCH for a device that is not usable. A
 * wait or poll gives the status of a failed command, which may be any error.
 *
 * Threads: commands that several threads submit to one queue at once take some one order. */
#ifndef KILN_QUEUE_H
#define KILN_QUEUE_H

#include <kiln/event.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
    size_t struct_size;
    bool out_of_order; /* commands are ordered only by events */
    bool profiling;    /* its events have times: see kiln_event_property */
    char reserved[6];
} kiln_queue_desc;

kiln_status kiln_queue_create(kiln_device *device, const kiln_queue_desc *desc, kiln_queue **queue);
kiln_device *kiln_queue_device(const kiln_queue *queue);

/* Waits for everything submitted so far. Returns the first failure since the last wait.
 * During this and kiln_event_wait the calling thread may run the CPU kernels that it is waiting
 * for. */
kiln_status kiln_queue_wait(kiln_queue *queue);
/* The same, but gives KILN_NOT_READY once the time is up, and leaves any failure for a later wait.
 * The caller runs no kernels meanwhile. */
kiln_status kiln_queue_wait_for(kiln_queue *queue, uint64_t timeout_ns);
/* The same with no time at all. */
kiln_status kiln_queue_poll(kiln_queue *queue);

typedef struct {
    kiln_event *const *events; /* NULL entries are ignored */
    size_t count;
} kiln_events;

#define KILN_EVENTS(...)                          \
    ((kiln_events){(kiln_event *[]){__VA_ARGS__}, \
                   sizeof((kiln_event *[]){__VA_ARGS__}) / sizeof(kiln_event *)})

typedef struct {
    size_t struct_size;
    kiln_events after;  /* events of any queue and device of the context */
    kiln_event **event; /* if set, receives this command's event; untouched if the call fails */
} kiln_submit_desc;

/* Does nothing, after all the queue's earlier commands and the events in after. */
kiln_status kiln_queue_marker(kiln_queue *queue, const kiln_submit_desc *desc);
/* A marker that all the queue's later commands depend on, even out of order. */
kiln_status kiln_queue_barrier(kiln_queue *queue, const kiln_submit_desc *desc);

/* Runs task(data) on one of Kiln's threads; its status becomes the command's. Independent tasks
 * overlap, so they may block on each other, and they may call Kiln. */
kiln_status kiln_host_task(kiln_queue *queue, kiln_status (*task)(void *data), void *data,
                           const kiln_submit_desc *desc);
/* For a task to return: gives the status, and makes this text, as printf formats it, the message of
 * the task's failure. */
__attribute__((format(printf, 2, 3))) kiln_status kiln_host_task_fail(kiln_status status,
                                                                      const char *format, ...);

void kiln_queue_retain(kiln_queue *queue);
void kiln_queue_release(kiln_queue *queue);

#ifdef __cplusplus
}
#endif

#endif
