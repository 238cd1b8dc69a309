/* What the compiler and its library of partial results agree on. A value travels as its bits. */
#ifndef KILN_JIT_TARGET_PARTIALS_LIBRARY_H
#define KILN_JIT_TARGET_PARTIALS_LIBRARY_H

#include <stdint.h>

/* A kind is a constant that describes a reduction: these flags, and above them the operation. */
enum {
    KILN_KIND_REAL = 1 << 0,
    KILN_KIND_WIDE = 1 << 1,    /* the destination has 64 bits */
    KILN_KIND_WIDENED = 1 << 2, /* it is a float, but the values are doubles */
    KILN_KIND_ROUNDS = 1 << 3,  /* a sum of reals */
    KILN_KIND_OPERATION_SHIFT = 4,
};

/* What has not yet been combined with its destination, which is 0 if there is nothing. */
typedef struct {
    uint64_t destination, value;
} kiln_partial;

enum { KILN_CACHE_SLOTS = 1024 };

/* A CPU thread's partial results of one kind, placed by their addresses. */
typedef struct {
    uint64_t destinations[KILN_CACHE_SLOTS], values[KILN_CACHE_SLOTS];
} kiln_partial_cache;

/* A group merges this many neighbours' partial results at a time. */
enum { KILN_PARTIAL_RUN = 32 };

/* The partial results that local memory must hold for so many work-items. */
static inline unsigned kiln_partial_table_length(unsigned items)
{
    return items + (items + KILN_PARTIAL_RUN - 1) / KILN_PARTIAL_RUN;
}

#endif
