/* One hardware queue. It runs steps strictly in order, and each has a signal of its own, so it is
 * always known which one is running. The engine's lock guards it. */
#ifndef KILN_LIB_HSA_RING_H
#define KILN_LIB_HSA_RING_H

#include "lib/hsa/hsa.h"

enum {
    KILN_HSA_RINGS = 4, /* to a card: the hardware time-slices them once there are too many */
    KILN_HSA_STEPS = 128,
};

typedef struct {
    kiln_hsa_signal *awaited[KILN_HSA_RINGS]; /* of other rings' steps; any may be NULL */
    uint64_t ends_job;                        /* that job's serial, or 0 */
    bool reported;                            /* the host needs to know of it, and see its writes */
    kiln_times *times;                        /* to extend over it, or NULL */
    kiln_hsa_signal *done;                    /* set when it is written */
} kiln_hsa_step;

typedef struct {
    kiln_hsa_card *card;
    hsa_queue_t *queue; /* NULL while it is closed */
    char *kernargs;
    bool timed;                 /* the runtime stamps its packets' signals */
    _Atomic hsa_status_t error; /* from the runtime, which has then stopped the queue */

    kiln_hsa_step steps[KILN_HSA_STEPS];
    uint64_t written, retired; /* counts of steps */
    uint64_t copies_seen;      /* the card's count, at the last acquire at system scope */
} kiln_hsa_ring;

kiln_status kiln_hsa_ring_open(kiln_hsa_ring *ring, kiln_hsa_card *card);
/* Stops whatever is running, and drops the rest. Their signals never reach 0. */
void kiln_hsa_ring_close(kiln_hsa_ring *ring);

static inline bool kiln_hsa_ring_is_full(const kiln_hsa_ring *ring)
{
    return ring->written - ring->retired == KILN_HSA_STEPS;
}

/* Starts a step that runs one box of a launch, or nothing if the command is a marker. The ring
 * must not be full. */
kiln_status kiln_hsa_ring_write(kiln_hsa_ring *ring, kiln_hsa_step step,
                                const kiln_command *command, const kiln_gpu_box *box);

/* Frees the steps that are done. Gives the last job that they ended, or 0. */
uint64_t kiln_hsa_ring_retire(kiln_hsa_ring *ring);

/* The signal of the step that ends a job, or NULL if that is not on the ring. */
kiln_hsa_signal *kiln_hsa_ring_end_of(const kiln_hsa_ring *ring, uint64_t job);
/* The first signal that will interrupt, or NULL. A full ring always has one. */
kiln_hsa_signal *kiln_hsa_ring_next_interrupt(const kiln_hsa_ring *ring);

#endif
