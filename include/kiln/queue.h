/* Queues, events and host tasks.
 *
 * Submitting never waits for earlier commands. A command that fails later fails its event and is
 * reported by its queue's next wait. What depends on it, by event or by place in an in-order
 * queue, fails with KILN_ERROR_DEPENDENCY. After that wait the queue works again. */
#ifndef KILN_QUEUE_H
#define KILN_QUEUE_H

#include <kiln/base.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
    size_t struct_size;
    bool out_of_order; /* commands are ordered only by events */
    char reserved[7];
} kiln_queue_desc;

kiln_status kiln_queue_create(kiln_device *device, const kiln_queue_desc *desc, kiln_queue **queue);
kiln_device *kiln_queue_device(const kiln_queue *queue);

/* Waits for everything submitted so far. Returns the first failure since the last wait.
 * During either wait the calling thread may run the CPU kernels that it is waiting for. */
kiln_status kiln_queue_wait(kiln_queue *queue);
/* Returns that command's status. The queue's next wait still reports a failure. */
kiln_status kiln_event_wait(kiln_event *event);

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

/* Runs task(data) on one of Kiln's threads; its status becomes the command's. Independent tasks
 * overlap, so they may block on each other, and they may call Kiln. */
kiln_status kiln_host_task(kiln_queue *queue, kiln_status (*task)(void *data), void *data,
                           const kiln_submit_desc *desc);

void kiln_queue_retain(kiln_queue *queue);
void kiln_queue_release(kiln_queue *queue);
void kiln_event_retain(kiln_event *event);
void kiln_event_release(kiln_event *event);

#ifdef __cplusplus
}
#endif

#endif
