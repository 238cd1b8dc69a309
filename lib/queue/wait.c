/* A waiting thread first lends itself to the CPU device, and sleeps once it is of no use there. */
#include "lib/cpu/cpu.h"
#include "lib/queue/deadlock.h"
#include "lib/queue/schedule.h"
#include "lib/support/thread.h"

#include <sched.h>

/* Waking up takes longer than a small kernel does on a GPU. */
enum { GPU_SPIN_NS = 100000 };

/* A search for a deadlock may visit many commands, so only a wait that has lasted makes one. */
enum { SUSPICIOUS_NS = 10000000 };

/* How often a sleeper looks for tasks that lack a thread, and how often while there are some. */
enum { PATROL_NS = 100000000, RESCUE_NS = 1000000 };

/* Deadlines, beside those on the clock. */
#define AT_ONCE UINT64_C(0)
#define FOR_EVER UINT64_MAX

/* Commands that a wait cannot end without: those of a queue with serials in this range. */
typedef struct {
    const kiln_queue *queue;
    uint64_t first, last;
} awaited_range;

static bool in_range(const kiln_event *event, const awaited_range *range)
{
    return event->queue == range->queue && event->serial >= range->first &&
           event->serial <= range->last;
}

/* A waiter runs nothing else, which might take any time, or spin on what it does after the wait. */
static bool is_awaited(const kiln_command *command, const void *range)
{
    return in_range(KILN_CONTAINER(command, const kiln_event, command), range);
}

static void spin(const kiln_event *event, uint64_t deadline)
{
    uint64_t end = kiln_min(kiln_now_ns() + GPU_SPIN_NS, deadline);
    while (!atomic_load(&event->finished) && kiln_now_ns() < end)
        sched_yield();
}

static void sleep_locked(const kiln_event *event, uint64_t deadline)
{
    kiln_context *context = event->queue->context;
    uint64_t nap_ns = PATROL_NS;
    for (uint64_t now; !atomic_load(&event->finished) && (now = kiln_now_ns()) < deadline;) {
        if (kiln_tasks_are_stalled()) {
            pthread_mutex_unlock(&context->schedule_lock);
            kiln_tasks_rescue(deadline == FOR_EVER);
            pthread_mutex_lock(&context->schedule_lock);
            nap_ns = RESCUE_NS;
        }
        if (!atomic_load(&event->finished))
            kiln_cond_wait_for(&context->awaited_finished, &context->schedule_lock,
                               kiln_min(nap_ns, deadline - now));
        nap_ns = kiln_min(2 * nap_ns, PATROL_NS);
    }
}

static void sleep_until(kiln_event *event, uint64_t deadline)
{
    kiln_context *context = event->queue->context;
    pthread_mutex_lock(&context->schedule_lock);
    event->awaited = true;
    if (deadline == FOR_EVER && kiln_deadlock_is_possible(context)) {
        sleep_locked(event, kiln_now_ns() + SUSPICIOUS_NS);
        if (!atomic_load(&event->finished) && kiln_deadlock_check(event) != KILN_OK)
            deadline = AT_ONCE;
    }
    sleep_locked(event, deadline);
    pthread_mutex_unlock(&context->schedule_lock);
}

/* False if the deadline came first. A thread that has one runs no kernel, which might outlast it.
 */
static bool await(kiln_event *event, const awaited_range *range, uint64_t deadline)
{
    kiln_device *cpu = atomic_load(&event->queue->context->cpu);
    if (cpu && deadline == FOR_EVER && !kiln_device_has_streams(event->queue->device))
        kiln_cpu_help(cpu, &event->finished, is_awaited, range);
    else if (event->queue->device->info.gpu)
        spin(event, deadline);
    if (!atomic_load(&event->finished) && deadline != AT_ONCE) {
        if (cpu)
            kiln_cpu_note_sleeper(cpu, true);
        sleep_until(event, deadline);
        if (cpu)
            kiln_cpu_note_sleeper(cpu, false);
    }
    return atomic_load(&event->finished);
}

static uint64_t deadline_after(uint64_t timeout_ns)
{
    if (timeout_ns == 0)
        return AT_ONCE;
    return timeout_ns > INT64_MAX ? FOR_EVER : kiln_now_ns() + timeout_ns;
}

static kiln_status not_ready(const char *function)
{
    return kiln_fail(KILN_NOT_READY, "%s: the work has not finished yet", function);
}

/* A wait with no deadline ends early only if it was refused, and the error text says why. */
static kiln_status gave_up(uint64_t deadline, const char *function)
{
    return deadline == FOR_EVER ? kiln_invalid("%s: %s", function, kiln_error_message())
                                : not_ready(function);
}

static kiln_status refuse_self_wait(const awaited_range *range, const char *function)
{
    const kiln_event *task = kiln_schedule_current();
    if (task && in_range(task, range))
        return kiln_invalid("%s: a host task is waiting for its own end, which would never come",
                            function);
    return KILN_OK;
}

static kiln_status wait_for_event(kiln_event *event, uint64_t deadline, const char *function)
{
    if (!event)
        return kiln_invalid("%s: event is NULL", function);
    KILN_TRY(kiln_event_check(event, function));
    const kiln_queue *queue = event->queue;
    awaited_range range = {queue, queue->out_of_order ? event->serial : 0, event->serial};
    if (deadline == FOR_EVER)
        KILN_TRY(refuse_self_wait(&range, function));
    if (!await(event, &range, deadline))
        return gave_up(deadline, function);
    kiln_past_observe(event);
    if (queue->traced)
        kiln_timeline_flush(queue->context);
    return kiln_outcome_report(&event->outcome);
}

kiln_status kiln_event_wait(kiln_event *event)
{
    return wait_for_event(event, FOR_EVER, __func__);
}

kiln_status kiln_event_wait_for(kiln_event *event, uint64_t timeout_ns)
{
    return wait_for_event(event, deadline_after(timeout_ns), __func__);
}

kiln_status kiln_event_poll(kiln_event *event)
{
    return wait_for_event(event, AT_ONCE, __func__);
}

/* Only a new marker tells when the application's own work ends, and a poll would never see that
 * finish. So a wait with a deadline first asks the stream. */
static kiln_status lock_for_wait(kiln_queue *queue, uint64_t deadline, const char *function)
{
    if (deadline == FOR_EVER || !atomic_load(&queue->shares_stream))
        return kiln_schedule_lock_flushed(queue, true);
    bool idle = queue->device->driver->interop->is_idle(queue->device, queue->stream);
    if (!idle && deadline == AT_ONCE)
        return not_ready(function);
    return kiln_schedule_lock_flushed(queue, !idle);
}

/* Called with the lock held, which it gives up. */
static kiln_status report_failure(kiln_queue *queue, uint64_t last)
{
    kiln_outcome failure = queue->failure;
    queue->failure = (kiln_outcome){0};
    queue->barrier_failed = false;
    if (queue->past.finished)
        kiln_past_join(&queue->context->observed, queue->past.finished);
    atomic_store_explicit(&queue->waited, kiln_max(queue->waited, last), memory_order_relaxed);
    pthread_mutex_unlock(&queue->context->schedule_lock);

    if (queue->traced)
        kiln_timeline_flush(queue->context);
    kiln_status status = kiln_outcome_report(&failure);
    kiln_outcome_clear(&failure);
    return status;
}

static kiln_status wait_for_queue(kiln_queue *queue, uint64_t deadline, const char *function)
{
    KILN_TRY(kiln_queue_check(queue, function));
    if (kiln_queue_is_recording(queue))
        return kiln_invalid("%s: the queue is recording, and runs nothing until kiln_graph_end",
                            function);
    if (deadline == FOR_EVER)
        KILN_TRY(refuse_self_wait(&(awaited_range){queue, 0, UINT64_MAX}, function));
    pthread_mutex_t *lock = &queue->context->schedule_lock;

    KILN_TRY(lock_for_wait(queue, deadline, function));
    awaited_range range = {queue, 0, queue->submitted};
    /* The newest usually ends last. Out of order, any stragglers are then at the front. */
    for (kiln_event *event = TAILQ_LAST(&queue->unfinished, kiln_event_list);
         event && event->serial <= range.last; event = TAILQ_FIRST(&queue->unfinished)) {
        kiln_event_retain(event);
        pthread_mutex_unlock(lock);
        bool finished = await(event, &range, deadline);
        kiln_event_release(event);
        if (!finished)
            return gave_up(deadline, function);
        pthread_mutex_lock(lock);
    }
    return report_failure(queue, range.last);
}

kiln_status kiln_queue_wait(kiln_queue *queue)
{
    return wait_for_queue(queue, FOR_EVER, __func__);
}

kiln_status kiln_queue_wait_for(kiln_queue *queue, uint64_t timeout_ns)
{
    return wait_for_queue(queue, deadline_after(timeout_ns), __func__);
}

kiln_status kiln_queue_poll(kiln_queue *queue)
{
    return wait_for_queue(queue, AT_ONCE, __func__);
}

kiln_status kiln_queue_await_handover(kiln_queue *queue, const char *function)
{
    KILN_TRY(refuse_self_wait(&(awaited_range){queue, 0, UINT64_MAX}, function));
    kiln_context *context = queue->context;
    pthread_mutex_lock(&context->schedule_lock);
    kiln_event *last = TAILQ_LAST(&queue->unfinished, kiln_event_list);
    kiln_event_retain(last);
    while (last && !last->handed && !atomic_load(&last->finished)) {
        last->awaited = true;
        pthread_cond_wait(&context->awaited_finished, &context->schedule_lock);
    }
    bool clean = queue->failure.status == KILN_OK;
    kiln_status status = kiln_outcome_report(last && clean ? &last->outcome : &queue->failure);
    pthread_mutex_unlock(&context->schedule_lock);
    kiln_event_release(last);
    /* The application may now capture the stream, and no marker could then follow that work. */
    if (status == KILN_OK)
        kiln_schedule_flush(queue);
    return status;
}
