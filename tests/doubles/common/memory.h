/* The memory that a fake device can address: blocks, found by address. Safe on any thread. */
#ifndef KILN_TESTS_DOUBLES_COMMON_MEMORY_H
#define KILN_TESTS_DOUBLES_COMMON_MEMORY_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A NaN as a float and, twice over, as a double; no valid pointer either. */
#define FAKE_POISON 0x7ff5deadU
void fake_poison(void *bytes, size_t size);

typedef struct {
    uint64_t address; /* as the application and its kernels know it */
    size_t size;
    uint8_t *bytes; /* where the double keeps the contents */

    /* For the double to use as it likes. They start at zero. */
    unsigned kind, owner;
    _Atomic uint64_t access;
    void *data;
} fake_block;

/* Each gives a block that can be found until it is removed, or NULL for want of memory. Fresh
 * contents are poison, cost nothing until written, and are not mapped in a forked child. */

/* The host crashes if it touches the address. */
fake_block *fake_block_create_device(size_t size);
/* The host can use the address. */
fake_block *fake_block_create_host(size_t size);
/* The application's own memory, under the same address. It must overlap no other block. */
fake_block *fake_block_borrow(void *host, size_t size);
/* The same under a new address, at the same offset in its page, that the host cannot touch. */
fake_block *fake_block_alias(void *host, size_t size);

/* It can no longer be found, and its address is not given out again soon. The contents stay until
 * all who found it have released it, so a running kernel faults and the double does not crash. */
void fake_block_remove(fake_block *block);

/* The block that holds this address, or NULL. Release it. */
fake_block *fake_block_find(uint64_t address);
/* The same for the lowest block that ends after this address, to walk them or find overlaps. */
fake_block *fake_block_find_next(uint64_t address);
void fake_block_release(fake_block *block); /* accepts NULL */

/* Where a range's contents are, or NULL unless all of it is in the block, which may be NULL. */
static inline uint8_t *fake_block_bytes(const fake_block *block, uint64_t address, size_t size)
{
    if (!block || !block->bytes || size > block->size ||
        address - block->address > block->size - size)
        return NULL;
    return block->bytes + (address - block->address);
}

#endif
