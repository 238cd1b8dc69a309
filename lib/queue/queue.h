#ifndef KILN_LIB_QUEUE_QUEUE_H
#define KILN_LIB_QUEUE_QUEUE_H

#include "lib/queue/event.h"

/* Submitters and the threads that finish commands work on different cache lines. */
struct kiln_queue {
    kiln_context *context;
    kiln_device *device;
    void *stream;
    bool out_of_order;
    bool moves_buffers; /* Kiln's own: its commands run even if the application's have failed */
    bool holds_host_events;
    bool profiling, traced; /* either gives each command a timing */
    _Atomic(kiln_graph *) recording;
    atomic_bool has_task_thread;
    atomic_bool shares_stream; /* the application puts work of its own on it */

    /* A marker, made while there was memory, so that a flush can always end the commands that are
     * not watched. Without one, all are. It holds no reference to the queue. */
    _Atomic(kiln_event *) last_resort;

    /* Under the schedule's lock. */
    _Alignas(KILN_CACHE_LINE) TAILQ_HEAD(kiln_event_list, kiln_event) unfinished; /* oldest first */
    LIST_ENTRY(kiln_queue) in_device;
    uint64_t submitted;
    kiln_outcome failure;    /* the first since the last wait */
    _Atomic uint64_t waited; /* waits have reported on the commands up to this serial */
    uint64_t oldest_failed;  /* the serial of the oldest that has failed since, if any has */
    kiln_event *barrier;     /* out of order: the latest, until it finishes */
    bool barrier_failed;     /* since the last wait */
    kiln_slice last_slice;   /* of the command that finished last, if they have timings */
    kiln_slices *tracks;     /* the same for each of its tracks in the trace */
    unsigned number;         /* that names it there */
    uint64_t searched, searched_from; /* the last search for deadlocks, and its oldest serial */
    kiln_queue_past past;

    /* Spent events go back onto returned. A submitter takes them all at once, into spare. */
    _Alignas(KILN_CACHE_LINE) atomic_size_t refs; /* users' and events' */
    _Atomic(kiln_event *) returned;
    atomic_size_t returned_count;
    _Alignas(KILN_CACHE_LINE) atomic_flag spare_in_use;
    kiln_event *spare;
};

/* native, unless it is NULL, points to a stream of the application's for the queue to run on. */
kiln_status kiln_queue_open(kiln_device *device, const kiln_queue_desc *options,
                            void *const *native, kiln_queue **queue);

/* The same for a device that is open already, even if no kernel may use it. */
kiln_status kiln_queue_make(kiln_device *device, const kiln_queue_desc *options,
                            void *const *native, kiln_queue **queue);

/* An in-order queue for the parts of another's command, which the trace does not show. */
kiln_status kiln_queue_open_internal(kiln_device *device, kiln_queue **queue);
/* An out-of-order queue for commands that need no device. */
kiln_status kiln_queue_open_on_host(kiln_context *context, kiln_queue **queue);

static inline bool kiln_queue_is_recording(const kiln_queue *queue)
{
    return atomic_load_explicit(&queue->recording, memory_order_relaxed) != NULL;
}

/* Calls a host task's function, and explains its failure. */
kiln_status kiln_host_task_run(kiln_status (*task)(void *data), void *data);

/* Waits until each command of an in-order queue has gone to its stream, or has finished. */
kiln_status kiln_queue_await_handover(kiln_queue *queue, const char *function);

/* Refuses a queue that is NULL or was inherited over a fork. */
kiln_status kiln_queue_check(const kiln_queue *queue, const char *function);

/* Must precede submitting a command that needs a runtime thread. */
kiln_status kiln_queue_reserve_task_thread(kiln_queue *queue);

/* Drops an event's reference. */
void kiln_queue_unref(kiln_queue *queue);

#endif
