#include "tests/doubles/hsa/runtime/engine.h"

#include "tests/doubles/hsa/runtime/bus.h"
#include "tests/doubles/hsa/runtime/handlers.h"

/* Now and then the job that has waited longest gets a turn, so that one may spin on another. */
enum { FAIR_TURN_PERIOD = 32 };

static pthread_t thread;
static pthread_cond_t wake = PTHREAD_COND_INITIALIZER, turn_ended = PTHREAD_COND_INITIALIZER;
static bool stopping, is_in_turn;
static unsigned awaiting_turn;
static GPtrArray *started;
static uint64_t serials, turns, delay_ns;
static uint64_t due_ns; /* before which new work lies idle, or 0 */

void job_submit(job *job, const char *who, const hsa_signal_t *dependencies, unsigned count,
                hsa_signal_t completion)
{
    job->serial = ++serials;
    job->dependency_count = count;
    job->dependencies = g_new0(signal_watch, count);
    for (unsigned i = 0; i < count; i++)
        watch_start(&job->dependencies[i], dependencies[i], who, &wake);
    watch_start(&job->completion, completion, who, NULL);
    if (job->completion.signal)
        job->completion.signal->end_ticks = 0;
    if (!due_ns && started->len == 0) {
        due_ns = system_now_ns() + delay_ns;
        engine_wake();
    }
}

unsigned job_poll(job *job)
{
    unsigned left = 0;
    for (unsigned i = 0; i < job->dependency_count; i++) {
        if (watch_is_met(&job->dependencies[i]))
            watch_end(&job->dependencies[i]);
        left += job->dependencies[i].signal != NULL;
    }
    return left;
}

void job_start(job *job)
{
    job->start_ns = system_now_ns();
    job->last_turn = turns;
    g_ptr_array_add(started, job);
}

void job_complete(job *job, bool is_timed, hsa_signal_value_t value)
{
    fake_signal *signal = job->completion.signal;
    if (!signal)
        return;
    if (is_timed) {
        signal->end_ticks = system_now_ns() / NS_PER_TICK;
        signal->start_ticks = job->start_ns ? job->start_ns / NS_PER_TICK : signal->end_ticks;
    }
    watch_end(&job->completion);
    signal_set(signal, value);
}

void job_end(job *job)
{
    for (unsigned i = 0; i < job->dependency_count; i++)
        watch_end(&job->dependencies[i]);
    g_free(job->dependencies);
    watch_end(&job->completion);
    if (job->start_ns)
        g_ptr_array_remove_fast(started, job);
}

static job *choose_job(void)
{
    bool is_fair = ++turns % FAIR_TURN_PERIOD == 0;
    job *chosen = started->pdata[0];
    for (unsigned i = 1; i < started->len; i++) {
        job *other = started->pdata[i];
        if (is_fair ? other->last_turn < chosen->last_turn : other->serial > chosen->serial)
            chosen = other;
    }
    chosen->last_turn = turns;
    return chosen;
}

static void step(void)
{
    while (queues_advance())
        continue;
    copies_advance();
    if (started->len == 0) {
        system_wait(&wake, 0);
        return;
    }
    job *chosen = choose_job();
    is_in_turn = true;
    chosen->take_turn(chosen);
    is_in_turn = false;
    pthread_cond_broadcast(&turn_ended);
}

static void *run(void *unused)
{
    HOLD_LOCK();
    while (!stopping) {
        if (awaiting_turn) {
            system_wait(&wake, 0);
        } else if (due_ns && system_now_ns() < due_ns) {
            system_wait(&wake, due_ns);
        } else {
            due_ns = 0;
            step();
        }
    }
    bus_stop();
    return unused;
}

void engine_start(void)
{
    stopping = false;
    due_ns = 0;
    delay_ns = fake_setting_number("FAKE_GPU_DELAY_US", 300) * 1000;
    if (!started)
        started = g_ptr_array_new();
    bus_start();
    thread = system_start_thread(run);
}

void engine_stop(void)
{
    system_lock();
    stopping = true;
    engine_wake();
    system_unlock();
    pthread_join(thread, NULL);
}

void engine_wake(void)
{
    pthread_cond_signal(&wake);
}

void engine_hurry(void)
{
    if (due_ns)
        engine_wake();
    due_ns = 0;
}

void engine_await_turn(void)
{
    awaiting_turn++;
    while (is_in_turn)
        system_wait(&turn_ended, 0);
    awaiting_turn--;
    engine_wake();
}

void engine_lose_card(fake_agent *card, uint64_t address)
{
    card->is_lost = true;
    queues_abandon(card);
    copies_abandon(card);
    handlers_report_page_fault(card, address);
}
