/* What the driver keeps in a fake_block: its kind, its flags as `access`, its context as `data`. */
#ifndef KILN_TESTS_DOUBLES_CUDA_DRIVER_MEMORY_H
#define KILN_TESTS_DOUBLES_CUDA_DRIVER_MEMORY_H

#include "tests/doubles/common/memory.h"
#include "tests/doubles/cuda/driver/contexts.h"

typedef enum {
    MEMORY_OF_MODULE,
    MEMORY_DEVICE,
    MEMORY_MANAGED,
    MEMORY_PINNED,
    MEMORY_REGISTERED,
} memory_kind;

enum {
    MEMORY_PORTABLE = 1,
    MEMORY_NOT_YET = 2,   /* its stream has not reached its allocation */
    MEMORY_ELSEWHERE = 4, /* write-combined: kernels know it by another address than the host's */
};

G_DEFINE_AUTOPTR_CLEANUP_FUNC(fake_block, fake_block_release)

static inline bool memory_is_on_host(const fake_block *block)
{
    return block->kind >= MEMORY_PINNED;
}

/* Whether a kernel in this context may touch the block. It needs no lock. */
bool memory_is_mapped(const context *user, const fake_block *block);

#endif
