/* A waiting thread first lends itself to the CPU device, and sleeps once it is of no use there. */
#include "lib/cpu/cpu.h"
#include "lib/schedule.h"
#include "lib/thread.h"

#include <sched.h>

/* Waking up takes longer than a small kernel does on a GPU. */
enum { GPU_SPIN_NS = 100000 };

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

static void spin(const kiln_event *event)
{
    uint64_t end = kiln_now_ns() + GPU_SPIN_NS;
    while (!atomic_load(&event->finished) && kiln_now_ns() < end)
        sched_yield();
}

static void await(kiln_event *event, const awaited_range *range)
{
    kiln_context *context = event->queue->context;
    kiln_device *cpu = atomic_load(&context->cpu);
    if (cpu && !kiln_device_has_streams(event->queue->device))
        kiln_cpu_help(cpu, &event->finished, is_awaited, range);
    else if (event->queue->device->info.gpu)
        spin(event);
    if (atomic_load(&event->finished))
        return;

    if (cpu)
        kiln_cpu_note_sleeper(cpu, true);
    pthread_mutex_lock(&context->schedule_lock);
    event->awaited = true;
    while (!atomic_load(&event->finished))
        pthread_cond_wait(&context->awaited_finished, &context->schedule_lock);
    pthread_mutex_unlock(&context->schedule_lock);
    if (cpu)
        kiln_cpu_note_sleeper(cpu, false);
}

static kiln_status refuse_self_wait(const awaited_range *range, const char *function)
{
    const kiln_event *task = kiln_schedule_current();
    if (task && in_range(task, range))
        return kiln_invalid("%s: a host task is waiting for its own end, which would never come",
                            function);
    return KILN_OK;
}

kiln_status kiln_event_wait(kiln_event *event)
{
    KILN_REQUIRE(event);
    const kiln_queue *queue = event->queue;
    KILN_TRY(kiln_queue_check(queue, __func__));
    awaited_range range = {queue, queue->out_of_order ? event->serial : 0, event->serial};
    KILN_TRY(refuse_self_wait(&range, __func__));
    await(event, &range);
    return kiln_outcome_report(&event->outcome);
}

kiln_status kiln_queue_wait(kiln_queue *queue)
{
    KILN_TRY(kiln_queue_check(queue, __func__));
    KILN_TRY(refuse_self_wait(&(awaited_range){queue, 0, UINT64_MAX}, __func__));
    pthread_mutex_t *lock = &queue->context->schedule_lock;

    KILN_TRY(kiln_schedule_lock_flushed(queue));
    awaited_range range = {queue, 0, queue->submitted};
    /* The newest usually ends last. Out of order, any stragglers are then at the front. */
    for (kiln_event *event = TAILQ_LAST(&queue->unfinished, kiln_event_list);
         event && event->serial <= range.last; event = TAILQ_FIRST(&queue->unfinished)) {
        kiln_event_retain(event);
        pthread_mutex_unlock(lock);
        await(event, &range);
        kiln_event_release(event);
        pthread_mutex_lock(lock);
    }
    kiln_outcome failure = queue->failure;
    queue->failure = (kiln_outcome){0};
    atomic_store_explicit(&queue->waited, kiln_max(queue->waited, range.last),
                          memory_order_relaxed);
    pthread_mutex_unlock(lock);

    kiln_status status = kiln_outcome_report(&failure);
    kiln_outcome_clear(&failure);
    return status;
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
    return status;
}
