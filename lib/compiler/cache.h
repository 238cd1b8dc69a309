/* Results on disk, a file for each key. An entry holds its key, the result, the inputs of source,
 * and a checksum. Nothing here fails a job: trouble with the folder gives one warning. */
#ifndef KILN_LIB_COMPILER_CACHE_H
#define KILN_LIB_COMPILER_CACHE_H

#include "common/protocol.h"
#include "lib/compiler/hash.h"
#include "lib/compiler/setup.h"
#include "lib/compiler/turn.h"

#include <limits.h>
#include <stdatomic.h>
#include <time.h>

typedef struct {
    const kiln_compiler_setup *setup;
    char *folder; /* absolute, or NULL */
    atomic_bool warned;
} kiln_cache;

/* Where a look-up that missed would have found its result. */
typedef struct {
    char path[PATH_MAX]; /* "": the result cannot be kept */
    kiln_hash key;
    struct timespec missed;
} kiln_cache_slot;

/* False if there is no memory. folder may be NULL. */
bool kiln_cache_init(kiln_cache *cache, const kiln_compiler_setup *setup, const char *folder);
void kiln_cache_clear(kiln_cache *cache);

bool kiln_cache_load(kiln_cache *cache, const kiln_job *job, kiln_cache_slot *slot,
                     kiln_result *result);
/* After a miss: true if another process has been filling the slot. kiln_turn_end must follow. */
bool kiln_cache_await(kiln_cache *cache, const kiln_cache_slot *slot, kiln_turn *turn);
void kiln_cache_store(kiln_cache *cache, const kiln_job *job, const kiln_cache_slot *slot,
                      const kiln_result *result);

/* As kiln_compiler_keep_code. */
char *kiln_cache_keep_code(kiln_cache *cache, const char *symbol, kiln_bytes code);

#endif
