/* Memory pools, and who may reach what. */
#ifndef KILN_TESTS_DOUBLES_HSA_RUNTIME_POOLS_H
#define KILN_TESTS_DOUBLES_HSA_RUNTIME_POOLS_H

#include "tests/doubles/common/memory.h"
#include "tests/doubles/hsa/runtime/agents.h"

/* A block's kind. Its owner is an agent's index. Those up to MEMORY_LDS are also the pools. */
typedef enum {
    MEMORY_KERNARG,
    MEMORY_HOST_COARSE,
    MEMORY_HOST_FINE,
    MEMORY_CARD,
    MEMORY_LDS,
    MEMORY_LOCKED,
    MEMORY_CODE,
    MEMORY_QUEUE,
} memory_kind;

G_DEFINE_AUTOPTR_CLEANUP_FUNC(fake_block, fake_block_release)

static inline bool block_allows(const fake_block *block, const fake_agent *agent)
{
    return block->access >> agent->index & 1;
}

static inline bool block_is_on_card(const fake_block *block)
{
    return block->kind == MEMORY_CARD || block->kind == MEMORY_CODE;
}

/* Only the owner has access at first. Accepts NULL. */
fake_block *block_adopt(fake_block *block, memory_kind kind, const fake_agent *owner);

void pools_stop(void);

#endif
