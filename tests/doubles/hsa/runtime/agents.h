/* The cards, the CPU, and a DSP that is there to be ignored. */
#ifndef KILN_TESTS_DOUBLES_HSA_RUNTIME_AGENTS_H
#define KILN_TESTS_DOUBLES_HSA_RUNTIME_AGENTS_H

#include "tests/doubles/hsa/runtime/processors.h"
#include "tests/doubles/hsa/runtime/system.h"

enum { MAX_CARDS = 14, AGENT_CPU = MAX_CARDS, AGENT_DSP, MAX_AGENTS };
enum { MAX_GROUP_ITEMS = 1024, MIN_QUEUE_PACKETS = 64, MAX_QUEUE_PACKETS = 128 * 1024 };

typedef struct {
    unsigned index; /* a card's place in FAKE_GPU_HSA; also its bit in a block's access */
    bool is_visible, is_card;
    processor processor;
    uint64_t memory_bytes, max_queues;

    /* These change, under the lock. */
    uint64_t allocated_bytes, queues;
    bool is_lost;
} fake_agent;

hsa_status_t agents_discover(void);
fake_agent *agent_at(unsigned index);
/* NULL for a bad handle. */
fake_agent *agent_from_handle(hsa_agent_t handle);
hsa_agent_t agent_handle(const fake_agent *agent);

#endif
