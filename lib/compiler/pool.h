/* A few workers, so that several threads can compile at once. Each starts when first needed. */
#ifndef KILN_LIB_COMPILER_POOL_H
#define KILN_LIB_COMPILER_POOL_H

#include "lib/compiler/process.h"

#include <sys/queue.h>

enum { KILN_POOL_SIZE = 4 };

typedef struct kiln_pool {
    kiln_process workers[KILN_POOL_SIZE];
    bool taken[KILN_POOL_SIZE];
    LIST_ENTRY(kiln_pool) link;
} kiln_pool;

void kiln_pool_init(kiln_pool *pool);
void kiln_pool_clear(kiln_pool *pool);

/* Waits for a worker that no other thread has. It may not be running. */
kiln_process *kiln_pool_take(kiln_pool *pool);
void kiln_pool_give_back(kiln_pool *pool, const kiln_process *worker);

#endif
