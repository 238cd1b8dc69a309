/* Completion callbacks. Each is a task that waits on its event's list until that finishes. */
#include "lib/queue/queue.h"

#include <stdlib.h>

typedef struct {
    kiln_task task;
    kiln_event *event; /* a reference only once posted: a host event must be free to be abandoned */
    kiln_event_callback *function;
    void *data;
} callback_task;

static void call(kiln_task *task)
{
    const callback_task *self = KILN_CONTAINER(task, callback_task, task);
    kiln_past_observe(self->event);
    self->function(self->event, kiln_outcome_report(&self->event->outcome), self->data);
}

static void discard(kiln_task *task)
{
    callback_task *self = KILN_CONTAINER(task, callback_task, task);
    kiln_event_release(self->event);
    free(self);
    kiln_tasks_release();
}

void kiln_callbacks_post(kiln_event *event, kiln_task *first)
{
    for (kiln_task *task = first, *next; task; task = next) {
        next = task->next;
        if (task->run) {
            kiln_event_retain(event);
            kiln_tasks_post(task);
        } else {
            task->finish(task);
        }
    }
}

bool kiln_callbacks_add(kiln_event *event, kiln_task *task)
{
    pthread_mutex_t *lock = &event->queue->context->schedule_lock;
    pthread_mutex_lock(lock);
    bool finished = atomic_load(&event->finished);
    if (!finished) {
        task->next = event->callbacks;
        event->callbacks = task;
    }
    pthread_mutex_unlock(lock);
    return !finished;
}

kiln_status kiln_event_on_finish(kiln_event *event, kiln_event_callback *callback, void *data)
{
    KILN_REQUIRE(event);
    KILN_REQUIRE(callback);
    KILN_TRY(kiln_event_check(event, __func__));
    KILN_TRY(kiln_tasks_reserve());
    callback_task *made = malloc(sizeof *made);
    if (!made) {
        kiln_tasks_release();
        return kiln_no_memory("a callback");
    }
    *made = (callback_task){{.run = call, .finish = discard}, event, callback, data};

    if (!kiln_callbacks_add(event, &made->task))
        kiln_callbacks_post(event, &made->task);
    return KILN_OK;
}
