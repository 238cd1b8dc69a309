/* XXH3's 128-bit hash, for keys and checksums. */
#ifndef KILN_LIB_COMPILER_HASH_H
#define KILN_LIB_COMPILER_HASH_H

#include "common/wire.h"

typedef struct {
    uint64_t low, high;
} kiln_hash;

kiln_hash kiln_hash_of(const void *data, size_t size);

static inline bool kiln_hash_equal(kiln_hash a, kiln_hash b)
{
    return a.low == b.low && a.high == b.high;
}

/* Ends what was written with its checksum. */
void kiln_wire_seal(kiln_wire *writer);
/* A reader of what was sealed. If the checksum is wrong, it has already failed. */
kiln_wire kiln_wire_unseal(kiln_bytes sealed);

#endif
