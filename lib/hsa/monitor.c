/* The thread that sees a card's work through. It sleeps on the next interrupt of each ring, ends
 * the jobs that are done, and refills the rings. The runtime's own thread for handlers would not
 * do: it also serves faults and scratch, and may not destroy a queue. */
#include "lib/hsa/engine.h"
#include "lib/support/thread.h"

#include <stdlib.h>

enum { MAX_WAITS = KILN_HSA_RINGS + 1 };

void kiln_hsa_engine_wake(kiln_hsa_engine *engine)
{
    kiln_hsa.hsa_signal_store_screlease(engine->wake->handle, 0);
}

/* What one lane does can free or doom another, so this goes round until nothing changes. */
static void tend(kiln_hsa_engine *engine)
{
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t i = 0; i < KILN_HSA_RINGS; i++)
            kiln_hsa_lane_reap(&engine->lanes[i]);
        for (size_t i = 0; i < KILN_HSA_RINGS; i++)
            changed |= kiln_hsa_lane_clear_fault(engine, &engine->lanes[i]);
        for (size_t i = 0; i < KILN_HSA_RINGS; i++)
            changed |= kiln_hsa_lane_feed(engine, &engine->lanes[i]);
    }
}

/* Only this thread frees steps, so their signals last while it waits without the lock. */
static void await_news(kiln_hsa_engine *engine)
{
    hsa_signal_t signals[MAX_WAITS] = {engine->wake->handle};
    hsa_signal_condition_t conditions[MAX_WAITS] = {HSA_SIGNAL_CONDITION_EQ};
    hsa_signal_value_t values[MAX_WAITS] = {0}, seen;
    uint32_t count = 1;
    uint64_t timeout = kiln_hsa_engine_probe(engine);
    for (kiln_hsa_lane *lane = engine->lanes; lane < engine->lanes + KILN_HSA_RINGS; lane++) {
        const kiln_hsa_signal *next = kiln_hsa_ring_next_interrupt(&lane->ring);
        lane->monitored = next != NULL;
        if (next) {
            conditions[count] = HSA_SIGNAL_CONDITION_EQ;
            signals[count++] = next->handle;
        }
        if (lane->doomed) /* The jobs before that one may end without an interrupt. */
            timeout = engine->card->agent.ticks_per_ms;
    }
    pthread_mutex_unlock(&engine->lock);
    kiln_hsa.hsa_amd_signal_wait_any(count, signals, conditions, values, timeout,
                                     HSA_WAIT_STATE_BLOCKED, &seen);
    /* An exchange, so as to see the news of any callback whose wake-up this undoes. */
    kiln_hsa.hsa_signal_exchange_scacq_screl(engine->wake->handle, 1);
    pthread_mutex_lock(&engine->lock);
}

static void monitor(void *data)
{
    kiln_hsa_engine *engine = data;
    pthread_mutex_lock(&engine->lock);
    while (!engine->stopping) {
        tend(engine);
        await_news(engine);
    }
    for (size_t i = 0; i < KILN_HSA_RINGS; i++)
        kiln_hsa_ring_close(&engine->lanes[i].ring);
    kiln_hsa_ring_close(&engine->probe);
    engine->running = engine->stopping = engine->out_of_rings = false;
    pthread_cond_signal(&engine->stopped);
    pthread_mutex_unlock(&engine->lock);
}

kiln_hsa_engine *kiln_hsa_engine_create(kiln_hsa_card *card)
{
    kiln_hsa_engine *engine = calloc(1, sizeof *engine);
    if (!engine)
        return NULL;
    engine->card = card;
    pthread_mutex_init(&engine->open_lock, NULL);
    kiln_mutex_init_brief(&engine->lock);
    pthread_cond_init(&engine->stopped, NULL);
    for (size_t i = 0; i < KILN_HSA_RINGS; i++)
        STAILQ_INIT(&engine->lanes[i].jobs);
    return engine;
}

/* One ring is made now, so that a card with none to spare fails here and not at a launch. */
static kiln_status start(kiln_hsa_engine *engine)
{
    if (!engine->wake)
        KILN_TRY(kiln_hsa_signal_take(true, &engine->wake));
    atomic_store(&engine->card->used, true);
    KILN_TRY(kiln_hsa_ring_open(&engine->lanes[0].ring, engine->card));
    kiln_status status = kiln_thread_start("kiln-hsa", monitor, engine);
    engine->running = status == KILN_OK;
    if (!engine->running)
        kiln_hsa_ring_close(&engine->lanes[0].ring);
    return status;
}

static void stop(kiln_hsa_engine *engine)
{
    engine->stopping = true;
    kiln_hsa_engine_wake(engine);
    while (engine->running)
        pthread_cond_wait(&engine->stopped, &engine->lock);
}

kiln_status kiln_hsa_engine_open(kiln_hsa_engine *engine)
{
    pthread_mutex_lock(&engine->open_lock);
    pthread_mutex_lock(&engine->lock);
    kiln_status status = engine->users > 0 ? KILN_OK : start(engine);
    engine->users += status == KILN_OK;
    pthread_mutex_unlock(&engine->lock);
    pthread_mutex_unlock(&engine->open_lock);
    return status;
}

void kiln_hsa_engine_close(kiln_hsa_engine *engine)
{
    pthread_mutex_lock(&engine->open_lock);
    pthread_mutex_lock(&engine->lock);
    if (--engine->users == 0)
        stop(engine);
    pthread_mutex_unlock(&engine->lock);
    pthread_mutex_unlock(&engine->open_lock);
}
