/* Device commands run one at a time, the newest that may run first. Only when one has run for a
 * long while, perhaps spinning on a flag, does another start beside it. */
#include "tests/doubles/cuda/driver/engine.h"

#include <signal.h>

enum { DEVICE_THREADS = 4, LONG_WHILE_US = 20000, MAX_UNFINISHED = 4096 };

typedef struct {
    GQueue ready; /* the newest first */
    pthread_cond_t wake;
    unsigned threads, running;
    int64_t last_start_us;
} crew;

static crew device = {.wake = PTHREAD_COND_INITIALIZER}, host = {.wake = PTHREAD_COND_INITIALIZER};
static pthread_cond_t progress = PTHREAD_COND_INITIALIZER;
static unsigned waiting_hosts;
static uint64_t submitted_count;
static int64_t delay_us;

void *command_create(const command_kind *kind, size_t bytes)
{
    command *created = g_rc_box_alloc0(bytes);
    created->kind = kind;
    return created;
}

command *command_create_marker(void)
{
    static const command_kind marker = {0};
    return command_create(&marker, sizeof(command));
}

void command_hold(command **place, command *held)
{
    if (held)
        g_rc_box_acquire(held);
    if (*place)
        g_rc_box_release(*place);
    *place = held;
}

void command_follow(command *later, command *earlier)
{
    if (earlier && !earlier->finished) {
        earlier->dependants = g_slist_prepend(earlier->dependants, later);
        later->blockers++;
    }
}

static int newest_first(const void *a, const void *b, void *unused)
{
    (void)unused;
    return ((const command *)a)->number > ((const command *)b)->number ? -1 : 1;
}

static void make_ready(command *ready)
{
    crew *workers = ready->kind->on_host ? &host : &device;
    g_queue_insert_sorted(&workers->ready, ready, newest_first, NULL);
    pthread_cond_signal(&workers->wake);
}

static void finish(command *done)
{
    if (done->kind->clear)
        done->kind->clear(done);
    done->finished = true;
    done->finished_us = g_get_monotonic_time();
    g_queue_unlink(&done->owner->unfinished, &done->in_context);
    for (GSList *link = done->dependants; link; link = link->next) {
        command *dependant = link->data;
        if (--dependant->blockers == 0)
            make_ready(dependant);
    }
    g_slist_free(done->dependants);
    g_rc_box_release(done);
    pthread_cond_broadcast(&progress);
}

static void run(command *next)
{
    const command_kind *kind = next->kind;
    next->status = next->owner->fault;
    if (!kind->run || (next->status && !kind->despite_faults))
        return;
    system_unlock();
    CUresult result = kind->name ? (CUresult)fake_event(kind->name) : CUDA_SUCCESS;
    if (result == CUDA_SUCCESS)
        result = kind->run(next);
    system_lock();
    if (!next->owner->fault)
        next->owner->fault = result;
}

/* When the crew may next start a command, or 0 if it has none. */
static int64_t next_start_us(crew *workers)
{
    const command *oldest = g_queue_peek_tail(&workers->ready);
    if (!oldest || system_is_exiting())
        return 0;
    int64_t start_us = oldest->submitted_us + (waiting_hosts ? 0 : delay_us);
    return workers->running ? MAX(start_us, workers->last_start_us + LONG_WHILE_US) : start_us;
}

static void *work(void *data)
{
    crew *workers = data;
    if (workers == &host)
        system_forbid_calls();
    system_lock();
    for (;;) {
        int64_t start_us = next_start_us(workers), now_us = g_get_monotonic_time();
        if (!start_us || start_us > now_us) {
            system_wait(&workers->wake, start_us);
            continue;
        }
        command *next = g_queue_pop_head(&workers->ready);
        if (workers->ready.length)
            pthread_cond_signal(&workers->wake);
        workers->last_start_us = now_us;
        workers->running++;
        run(next);
        workers->running--;
        finish(next);
    }
    return NULL;
}

/* The threads take none of the application's signals. */
static void staff(crew *workers, unsigned count)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    for (pthread_t thread; workers->threads < count; workers->threads++)
        if (pthread_create(&thread, NULL, work, workers) != 0 || pthread_detach(thread) != 0)
            fake_unsupported("no thread can be started");
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    delay_us = (int64_t)fake_setting_number("FAKE_GPU_DELAY_US", 300);
}

void engine_submit(context *owner, command *submitted)
{
    if (!device.threads)
        staff(&device, DEVICE_THREADS);
    if (!host.threads && submitted->kind->on_host)
        staff(&host, 1);
    submitted->owner = owner;
    submitted->number = ++submitted_count;
    submitted->submitted_us = g_get_monotonic_time();
    submitted->in_context.data = submitted;
    g_queue_push_tail_link(&owner->unfinished, &submitted->in_context);
    if (!submitted->blockers)
        make_ready(submitted);
}

static CUresult await_progress(void)
{
    REQUIRE(!system_is_exiting(), DEINITIALIZED);
    waiting_hosts++;
    if (device.ready.length && !device.running)
        pthread_cond_signal(&device.wake);
    if (host.ready.length)
        pthread_cond_signal(&host.wake);
    system_wait(&progress, 0);
    waiting_hosts--;
    return CUDA_SUCCESS;
}

CUresult engine_wait(context *owner, command *awaited)
{
    command *held = NULL;
    command_hold(&held, awaited);
    CUresult result = CUDA_SUCCESS;
    while (held && !held->finished && result == CUDA_SUCCESS)
        result = await_progress();
    command_hold(&held, NULL);
    return result ? result : owner->fault;
}

CUresult engine_wait_for_context(context *owner)
{
    uint64_t newest = submitted_count;
    for (command *oldest;
         (oldest = g_queue_peek_head(&owner->unfinished)) && oldest->number <= newest;)
        TRY(await_progress());
    return owner->fault;
}

CUresult engine_wait_for_room(context *owner)
{
    if (owner->unfinished.length < MAX_UNFINISHED)
        return CUDA_SUCCESS;
    fake_event("stall");
    while (owner->unfinished.length >= MAX_UNFINISHED)
        TRY(await_progress());
    return owner->fault;
}

bool engine_is_busy(const context *owner)
{
    return owner->unfinished.length > 0;
}

void engine_wake_host(void)
{
    pthread_cond_broadcast(&progress);
}
