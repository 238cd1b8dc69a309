/* AQL queues: queues.c is what the host sees of them, and packets.c what the card does. */
#ifndef KILN_TESTS_DOUBLES_HSA_RUNTIME_QUEUES_H
#define KILN_TESTS_DOUBLES_HSA_RUNTIME_QUEUES_H

#include "tests/doubles/hsa/runtime/engine.h"
#include "tests/doubles/hsa/runtime/pools.h"

typedef union {
    struct {
        uint16_t header, setup;
    };
    _Atomic uint32_t first_word;
    hsa_kernel_dispatch_packet_t dispatch;
    hsa_barrier_and_packet_t barrier;
} aql_packet;

typedef struct fake_queue {
    hsa_queue_t public;
    fake_agent *card;
    fake_block *ring;
    void (*on_error)(hsa_status_t status, hsa_queue_t *source, void *data);
    void *on_error_data;
    _Atomic uint64_t write_index, read_index;

    uint64_t rung,
        fetched; /* counts of packets: announced by the doorbell, and copied from the ring */
    GQueue waiting, running;
    bool is_timed, is_suspended, is_growing_scratch, had_page_fault;
    uint32_t scratch_bytes;
    hsa_status_t error;
} fake_queue;

/* All need the lock. */

/* Copies the packets that are announced and complete from the ring. */
void packets_fetch(fake_queue *queue);
/* Starts the next packet if it may start, and says whether it did. */
bool packets_start_next(fake_queue *queue);
/* Drops every packet without completing it, and takes no more. */
void packets_abandon(fake_queue *queue);

#endif
