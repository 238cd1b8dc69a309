/* A command counts two things down. When its blockers are gone it starts, and when nothing is
 * outstanding it has finished. An ordinary dependency holds up both until it finishes. One that the
 * device orders by itself (an early edge) stops blocking as soon as the device has been handed it,
 * which is what keeps a GPU's stream full.
 *
 * Counting happens under the context's schedule lock, and collects what it sets off in a progress
 * record. That is acted on after unlocking, so no driver or user code runs under the lock, and a
 * chain of any length needs no recursion. */
#include "lib/queue/schedule.h"

#include "lib/graph/record.h"
#include "lib/launch/report.h"
#include "lib/support/thread.h"

/* Bounds the commands that a stream can have finished without our knowing. */
enum { WATCH_INTERVAL = 256 };

typedef struct {
    kiln_context *context;
    kiln_event *ready, *finished;
    bool wake;
} progress;

static _Thread_local const kiln_event *current;

const kiln_event *kiln_schedule_current(void)
{
    return current;
}

static void push(kiln_event **stack, kiln_event *event)
{
    event->next = *stack;
    *stack = event;
}

static kiln_event *pop(kiln_event **stack)
{
    kiln_event *event = *stack;
    if (event)
        *stack = event->next;
    return event;
}

/* ---- Under the lock */

static void inherit(kiln_event *event, const kiln_outcome *from)
{
    if (from->status == KILN_OK || event->outcome.inherited)
        return;
    kiln_outcome_clear(&event->outcome);
    event->outcome = kiln_outcome_copy(from);
    event->outcome.status = KILN_ERROR_DEPENDENCY;
    event->outcome.inherited = true;
}

/* Buffers' transfers outlast the failures of commands, but not of the transfers before them: what
 * they would move is not there. */
static void inherit_from(kiln_event *event, const kiln_event *from)
{
    if (from->outcome.status == KILN_OK)
        return;
    bool transfers = event->device || event->call;
    if (!event->queue->moves_buffers || (from->queue->moves_buffers && transfers))
        inherit(event, &from->outcome);
}

static void take_outcome(kiln_event *event, kiln_outcome *own)
{
    if (event->outcome.status == KILN_OK)
        event->outcome = *own;
    else
        kiln_outcome_clear(own);
}

static void make_ready(kiln_event *event, progress *p)
{
    event->skipped = event->outcome.status != KILN_OK;
    push(&p->ready, event);
}

static void unblock(kiln_event *event, progress *p)
{
    if (--event->blockers == 0)
        make_ready(event, p);
}

/* For a command of an out-of-order queue that has become its oldest. */
static void inherit_from_all(kiln_event *event)
{
    if (event->fence && event->queue->oldest_failed < event->serial)
        inherit(event, &event->queue->failure);
}

static void note_failure(kiln_queue *queue, const kiln_event *event)
{
    if (queue->failure.status == KILN_OK) {
        queue->failure = kiln_outcome_copy(&event->outcome);
        queue->oldest_failed = event->serial;
    }
    queue->oldest_failed = kiln_min(queue->oldest_failed, event->serial);
    queue->barrier_failed |= event->fence == KILN_FENCE_BARRIER;
}

static void leave_queue(kiln_event *event, progress *p)
{
    kiln_queue *queue = event->queue;
    bool was_oldest = event == TAILQ_FIRST(&queue->unfinished);
    if (kiln_context_is_checked(queue->context))
        kiln_past_end(event);
    TAILQ_REMOVE(&queue->unfinished, event, in_queue);
    if (event->outcome.status != KILN_OK)
        note_failure(queue, event);
    if (queue->barrier == event)
        queue->barrier = NULL;
    kiln_event *oldest = TAILQ_FIRST(&queue->unfinished);
    if (queue->out_of_order && was_oldest && oldest && kiln_event_follows_all(oldest)) {
        inherit_from_all(oldest);
        kiln_timing_follow(oldest, event);
        unblock(oldest, p);
    }
}

/* Passes on how a command that has finished went. */
static void pass_on(const kiln_event *from, kiln_event *to)
{
    inherit_from(to, from);
    if (from->past)
        kiln_past_join(&to->past, from->past);
    if (to->command.times)
        kiln_timing_follow(to, from);
}

static void count_down(kiln_event *event, progress *p)
{
    kiln_event *finishing = NULL;
    if (--event->outstanding == 0)
        push(&finishing, event);
    while ((event = pop(&finishing))) {
        if (event->command.times)
            kiln_timing_settle(event);
        leave_queue(event, p);
        for (kiln_edge *edge = event->dependants; edge; edge = edge->next) {
            pass_on(event, edge->to);
            if (!edge->early)
                unblock(edge->to, p);
            if (--edge->to->outstanding == 0)
                push(&finishing, edge->to);
        }
        p->wake |= event->awaited;
        atomic_store_explicit(&event->finished, true, memory_order_release);
        push(&p->finished, event);
    }
}

static void depend(kiln_event *event, kiln_edge *edge, bool early)
{
    kiln_event *from = edge->from;
    if (from->finished) {
        pass_on(from, event);
        return;
    }
    inherit_from(event, from);
    *edge = (kiln_edge){.from = from, .to = event, .next = from->dependants, .early = early};
    from->dependants = edge;
    event->outstanding++;
    event->blockers += !(early && from->handed);
}

static void depend_on_events(kiln_event *event)
{
    bool native = kiln_event_is_streamed(event) && event->device->driver->waits_natively;
    for (kiln_edge *edge = event->edges; edge < event->edges + event->edge_count; edge++) {
        bool early = native && edge->from->device == event->device && !edge->from->finished;
        if (early) {
            kiln_event_retain(edge->from);
            event->command.after[event->command.after_count++] = &edge->from->command;
        }
        depend(event, edge, early);
    }
}

static void join_out_of_order(kiln_event *event, bool alone)
{
    kiln_queue *queue = event->queue;
    event->blockers += kiln_event_follows_all(event) && !alone;
    if (alone)
        inherit_from_all(event);
    if (queue->barrier_failed)
        inherit(event, &queue->failure);
    if (queue->barrier) {
        kiln_edge *edge = &event->edges[event->edge_count];
        edge->from = queue->barrier;
        depend(event, edge, false);
    }
    if (event->fence == KILN_FENCE_BARRIER)
        queue->barrier = event;
}

static void join_queue(kiln_event *event)
{
    kiln_queue *queue = event->queue;
    kiln_event *last = TAILQ_LAST(&queue->unfinished, kiln_event_list);
    event->serial = ++queue->submitted;
    if (queue->out_of_order) {
        join_out_of_order(event, !last);
    } else if (last) {
        kiln_edge *edge = &event->edges[event->edge_count];
        edge->from = last;
        event->command.follows = kiln_event_is_streamed(event) && kiln_event_is_streamed(last);
        depend(event, edge, event->command.follows);
    } else {
        inherit(event, &queue->failure);
    }
    TAILQ_INSERT_TAIL(&queue->unfinished, event, in_queue);
}

/* ---- Outside the lock */

static void complete(kiln_event *event, kiln_outcome outcome, progress *p)
{
    kiln_event *reporting_next = event->report ? kiln_report_collect(event, &outcome) : NULL;
    pthread_mutex_lock(&p->context->schedule_lock);
    take_outcome(event, &outcome);
    kiln_event *before = kiln_event_is_streamed(event) ? event : NULL;
    while (before && (before = TAILQ_PREV(before, kiln_event_list, in_queue)) &&
           before->unreported) {
        before->unreported = false;
        /* Only the oldest can finish here, and then the walk is over. */
        bool oldest = before->outstanding == 1;
        count_down(before, p);
        if (oldest)
            break;
    }
    count_down(event, p);
    if (reporting_next)
        make_ready(reporting_next, p);
    pthread_mutex_unlock(&p->context->schedule_lock);
}

/* A command that cannot run still goes to its stream, as a marker: the report of that tells us
 * when the unwatched commands before it are done. It keeps its waits unless the driver refuses
 * them, since a buffer's transfer may follow it in spite of the failure. */
static bool hand_as_marker(kiln_event *event)
{
    kiln_command *command = &event->command;
    command->kind = KILN_COMMAND_MARKER;
    command->watched = true;
    while (event->device->driver->submit(event->device, event->queue->stream, command) != KILN_OK) {
        if (command->after_count == 0)
            return false;
        command->after_count = 0;
    }
    return true;
}

static void hand_to_stream(kiln_event *event, kiln_outcome outcome, progress *p)
{
    kiln_command *command = &event->command;
    const kiln_driver *driver = event->device->driver;
    void *stream = event->queue->stream;
    size_t after_count = command->after_count;
    if (outcome.status == KILN_OK && !event->skipped)
        outcome = kiln_outcome_of(driver->submit(event->device, stream, command));
    bool lost = (outcome.status != KILN_OK || event->skipped) && !hand_as_marker(event);
    for (size_t i = 0; i < after_count; i++)
        kiln_event_release(KILN_CONTAINER(command->after[i], kiln_event, command));

    pthread_mutex_lock(&p->context->schedule_lock);
    take_outcome(event, &outcome);
    event->handed = true;
    p->wake |= event->awaited;
    event->unreported &= !command->watched;
    for (kiln_edge *edge = event->dependants; edge; edge = edge->next)
        if (edge->early) {
            inherit_from(edge->to, event);
            unblock(edge->to, p);
        }
    count_down(event, p);
    pthread_mutex_unlock(&p->context->schedule_lock);
    if (lost)
        complete(event, (kiln_outcome){0}, p);
}

/* Goes on from the command's call, given how that went. */
static void run_command(kiln_event *event, kiln_outcome outcome, progress *p)
{
    if (kiln_event_is_streamed(event)) {
        hand_to_stream(event, outcome, p);
        return;
    }
    if (event->device && outcome.status == KILN_OK && !event->skipped) {
        kiln_status status = event->device->driver->submit(event->device, NULL, &event->command);
        if (status == KILN_OK)
            return;
        outcome = kiln_outcome_of(status);
    }
    complete(event, outcome, p);
}

static void make_call(kiln_task *task);
static void resume_after_call(kiln_task *task);

static void start(kiln_event *event, progress *p)
{
    if (kiln_command_reports(&event->command) && !event->skipped && !event->report &&
        !kiln_report_lend(event))
        return;
    if (event->command.times)
        kiln_event_timing(event)->began_ns = kiln_now_ns();
    if (!event->call || (event->skipped && !event->cleans_up)) {
        run_command(event, (kiln_outcome){0}, p);
    } else if (event->call_is_brief) {
        run_command(event, kiln_outcome_of(event->call(event)), p);
    } else {
        event->task = (kiln_task){.run = make_call,
                                  .finish = resume_after_call,
                                  .self_contained = event->call_is_self_contained};
        kiln_tasks_post(&event->task);
    }
}

/* The finished events go last, as they may be all that keeps the context alive. */
static void carry_out(progress *p)
{
    for (kiln_event *event; (event = pop(&p->ready));)
        start(event, p);
    if (p->wake)
        pthread_cond_broadcast(&p->context->awaited_finished);
    for (kiln_event *event; (event = pop(&p->finished));) {
        kiln_kernel_release(event->kernel);
        event->kernel = NULL;
        if (event->graph)
            kiln_graph_release(event->graph);
        event->graph = NULL;
        if (event->callbacks)
            kiln_callbacks_post(event, event->callbacks);
        kiln_event_release(event);
    }
}

static void make_call(kiln_task *task)
{
    kiln_event *event = KILN_CONTAINER(task, kiln_event, task);
    const kiln_event *outer = current;
    current = event;
    if (kiln_event_is_host_task(event))
        kiln_past_observe(event);
    if (event->command.times)
        kiln_event_timing(event)->began_ns = kiln_now_ns();
    event->reported = kiln_outcome_of(event->call(event));
    current = outer;
}

/* Each thread that moves a command along holds a reference to it meanwhile: other threads may
 * finish whatever it starts, and the context must outlast its own last step. */
static void advance(kiln_event *event, void (*step)(kiln_event *, kiln_outcome, progress *))
{
    progress p = {.context = event->queue->context};
    kiln_event_retain(event);
    step(event, event->reported, &p);
    carry_out(&p);
    kiln_event_release(event);
}

static void resume_after_call(kiln_task *task)
{
    advance(KILN_CONTAINER(task, kiln_event, task), run_command);
}

static void resume_after_report(kiln_task *task)
{
    advance(KILN_CONTAINER(task, kiln_event, task), complete);
}

/* Printing is left to a task, as an application's thread would bring its signals and its rounding
 * mode to it. */
void kiln_command_done(kiln_command *command, kiln_status status)
{
    kiln_event *event = KILN_CONTAINER(command, kiln_event, command);
    event->reported = kiln_outcome_of(status);
    if (kiln_event_is_streamed(event) || (kiln_command_prints(command) && !kiln_thread_is_ours())) {
        event->task = (kiln_task){.finish = resume_after_report};
        kiln_tasks_post(&event->task);
    } else {
        advance(event, complete);
    }
}

static void let_go(kiln_event *event, kiln_outcome outcome, progress *p)
{
    pthread_mutex_lock(&p->context->schedule_lock);
    take_outcome(event, &outcome);
    unblock(event, p);
    pthread_mutex_unlock(&p->context->schedule_lock);
}

void kiln_schedule_signal(kiln_event *event, kiln_outcome outcome)
{
    event->reported = outcome;
    advance(event, let_go);
}

/* ---- Submission */

/* Called with the lock held, which it gives up. */
static void enter_schedule(kiln_event *event)
{
    kiln_queue *queue = event->queue;
    progress p = {.context = queue->context};
    if (event->command.times)
        kiln_event_timing(event)->submitted_ns = kiln_now_ns();
    event->blockers = 1 + (size_t)queue->holds_host_events;
    event->outstanding = 1;
    join_queue(event);
    if (kiln_context_is_checked(queue->context))
        kiln_past_begin(event);
    depend_on_events(event);
    if (kiln_event_is_streamed(event)) {
        event->outstanding++; /* It must be both handed over and reported, in either order. */
        kiln_command *command = &event->command;
        command->watched |= kiln_command_reports(command) || !atomic_load(&queue->last_resort);
        command->routine = !command->watched && event->serial % WATCH_INTERVAL == 0;
        command->watched |= command->routine;
        event->unreported = !command->watched;
    }
    unblock(event, &p);
    pthread_mutex_unlock(&p.context->schedule_lock);
    carry_out(&p);
}

/* Out of order, or with times, every command is watched anyway. */
static void keep_last_resort(kiln_queue *queue)
{
    kiln_event *marker = NULL, *none = NULL;
    if (queue->out_of_order || queue->profiling || queue->traced ||
        atomic_load(&queue->last_resort) ||
        kiln_event_create_empty(queue, (kiln_events){0}, "kiln_flush", &marker) != KILN_OK)
        return;
    if (atomic_compare_exchange_strong(&queue->last_resort, &none, marker))
        kiln_queue_unref(queue);
    else
        kiln_event_release(marker);
}

static kiln_status make_flush(kiln_queue *queue, kiln_event **marker)
{
    kiln_status status = kiln_event_create_empty(queue, (kiln_events){0}, "kiln_flush", marker);
    if (status == KILN_OK || !(*marker = atomic_exchange(&queue->last_resort, NULL)))
        return status;
    kiln_queue_retain(queue);
    return KILN_OK;
}

kiln_status kiln_schedule_lock_flushed(kiln_queue *queue, bool application_too)
{
    bool must_mark = application_too && atomic_load(&queue->shares_stream);
    kiln_event *marker = NULL;
    for (;;) {
        pthread_mutex_lock(&queue->context->schedule_lock);
        kiln_event *last = TAILQ_LAST(&queue->unfinished, kiln_event_list);
        if (marker) {
            enter_schedule(marker);
            marker = NULL;
            must_mark = false;
        } else if (must_mark || (last && last->unreported)) {
            pthread_mutex_unlock(&queue->context->schedule_lock);
            KILN_TRY(make_flush(queue, &marker));
        } else {
            return KILN_OK;
        }
    }
}

void kiln_schedule_flush(kiln_queue *queue)
{
    if (kiln_schedule_lock_flushed(queue, false) == KILN_OK)
        pthread_mutex_unlock(&queue->context->schedule_lock);
}

kiln_status kiln_schedule_reserve(const kiln_event *event)
{
    bool needs_thread =
        (event->call && !event->call_is_brief) || kiln_command_prints(&event->command);
    return needs_thread ? kiln_queue_reserve_task_thread(event->queue) : KILN_OK;
}

kiln_status kiln_schedule_submit(kiln_event *event, kiln_event **handle)
{
    if (event->stands_in)
        return kiln_record_submit(event, handle);
    kiln_queue *queue = event->queue;
    kiln_status status = kiln_schedule_reserve(event);
    if (status == KILN_OK && kiln_event_is_streamed(event)) {
        keep_last_resort(queue);
        pthread_mutex_lock(&queue->context->schedule_lock);
    } else if (status == KILN_OK) {
        status = kiln_schedule_lock_flushed(queue, true);
    }
    if (status != KILN_OK) {
        kiln_event_release(event);
        return status;
    }
    if (handle) {
        event->command.watched = true;
        kiln_event_retain(event);
        *handle = event;
    }
    enter_schedule(event);
    return KILN_OK;
}
