/* How Kiln's queues share a card's rings.
 *
 * Each command becomes a job in one lane: a ring, and behind it a backlog of the jobs that do not
 * fit yet, so that submitting never waits. A lane runs its jobs in order, and a job waits only for
 * jobs that were submitted before it, so lanes cannot deadlock however streams share them.
 *
 * streams.c adds jobs. One thread, in monitor.c, finishes them, and faults.c fails them. */
#ifndef KILN_LIB_HSA_ENGINE_H
#define KILN_LIB_HSA_ENGINE_H

#include "lib/hsa/ring.h"
#include "lib/queue/event.h"

typedef struct {
    kiln_device *device;
    bool out_of_order;
    struct kiln_hsa_job *last; /* until it ends; in order only */
    kiln_outcome failure;      /* of the last job, for those that follow it */
} kiln_hsa_stream;

/* Lives in its command's scratch. */
typedef struct kiln_hsa_job {
    STAILQ_ENTRY(kiln_hsa_job) link;
    kiln_command *command;
    kiln_hsa_stream *stream;
    uint64_t serial;                /* in its lane, from 1 */
    uint64_t after[KILN_HSA_RINGS]; /* the last job that it waits for in each other lane, or 0 */
    uint8_t lane;
    bool failed;
} kiln_hsa_job;

typedef struct {
    kiln_hsa_ring ring;
    STAILQ_HEAD(, kiln_hsa_job) jobs; /* all that have not ended */
    uint64_t submitted, ended;        /* serials */
    kiln_hsa_job *backlog;            /* the first that is not wholly on the ring */
    bool begun;                       /* part of it is, and box is its next */
    kiln_gpu_box box;
    bool monitored; /* the thread will wake for it, or has been told to */

    /* The first job that is known never to end, or 0; and why. */
    uint64_t doomed;
    kiln_outcome doom;
} kiln_hsa_lane;

typedef struct kiln_hsa_engine {
    kiln_hsa_card *card;

    pthread_mutex_t open_lock; /* taken before the other */
    unsigned users;
    kiln_hsa_signal *wake; /* kept for good, once there is one */

    pthread_mutex_t lock;
    bool running, stopping;
    pthread_cond_t stopped;
    kiln_hsa_lane lanes[KILN_HSA_RINGS];
    bool out_of_rings; /* the runtime has refused another */
    kiln_outcome loss;

    kiln_hsa_ring probe; /* closed until the card is unguarded */
    uint64_t next_beat_ns;
    unsigned missed_beats;
} kiln_hsa_engine;

/* All of these need the lock. */

/* Moves what it can of the backlog to the ring, and says whether that was anything. */
bool kiln_hsa_lane_feed(kiln_hsa_engine *engine, kiln_hsa_lane *lane);
/* Ends the oldest job. If it failed, the error text says why. */
void kiln_hsa_lane_end_job(kiln_hsa_lane *lane, kiln_status status);
/* Ends the jobs that the ring has done. */
void kiln_hsa_lane_reap(kiln_hsa_lane *lane);

/* Takes over the outcome. */
void kiln_hsa_lane_doom(kiln_hsa_lane *lane, uint64_t job, kiln_outcome why);
/* If the lane's oldest job can never end, fails all of its jobs and says so. */
bool kiln_hsa_lane_clear_fault(kiln_hsa_engine *engine, kiln_hsa_lane *lane);
/* Gives up an unguarded card that has stopped. Says within how many ticks to call it again. */
uint64_t kiln_hsa_engine_probe(kiln_hsa_engine *engine);
/* kiln_hsa_check, with the lock held. */
kiln_status kiln_hsa_engine_check(kiln_hsa_engine *engine);

#endif
