/* The thread that plays every card. It takes turns at the jobs that may run, newest first, so that
 * an order that was not asked for is not kept. Unless noted, all of this needs the lock. */
#ifndef KILN_TESTS_DOUBLES_HSA_RUNTIME_ENGINE_H
#define KILN_TESTS_DOUBLES_HSA_RUNTIME_ENGINE_H

#include "tests/doubles/hsa/runtime/agents.h"
#include "tests/doubles/hsa/runtime/signals.h"

/* What packets and copies have in common. */
typedef struct job {
    uint64_t serial, last_turn, start_ns;
    /* Does some of the work, giving up the lock meanwhile. It may end the job and free it. */
    void (*take_turn)(struct job *job);
    signal_watch completion;
    signal_watch *dependencies;
    unsigned dependency_count;
} job;

/* Neither of these holds the lock. */
void engine_start(void);
void engine_stop(void);

void job_submit(job *job, const char *who, const hsa_signal_t *dependencies, unsigned count,
                hsa_signal_t completion);
/* How many dependencies are yet to be seen at 0, after a look at each. */
unsigned job_poll(job *job);
/* From now on it gets turns. */
void job_start(job *job);
/* Gives the completion signal, if it has one, its times and its new value. */
void job_complete(job *job, bool is_timed, hsa_signal_value_t value);
/* Ends it, complete or not. Another thread must first have called engine_await_turn. */
void job_end(job *job);

void engine_wake(void);
/* The host is about to wait, so what is submitted starts at once. */
void engine_hurry(void);
/* Returns between two turns. */
void engine_await_turn(void);
/* After a page fault nothing on the card completes. */
void engine_lose_card(fake_agent *card, uint64_t address);

/* ---- What the engine asks of queues and of copies */

/* Each starts what may start. The first says whether a packet did, which may have freed others. */
bool queues_advance(void);
void copies_advance(void);
void queues_abandon(const fake_agent *card);
void copies_abandon(const fake_agent *card);
void queues_stop(void);
void copies_stop(void);

/* A store to the queue's doorbell. */
void queue_ring(struct fake_queue *queue, uint64_t index);

#endif
