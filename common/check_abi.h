/* How instrumented code and the checking device talk. The code touches no memory by itself: it
 * shows each address to a hook, and uses the pointer that it gets back. */
#ifndef KILN_COMMON_CHECK_ABI_H
#define KILN_COMMON_CHECK_ABI_H

#include <stdint.h>

enum {
    KILN_SITE_READS = 1 << 0,
    KILN_SITE_WRITES = 1 << 1,
    KILN_SITE_ATOMIC = 1 << 2,
    KILN_SITE_ACQUIRES = 1 << 3,
    KILN_SITE_RELEASES = 1 << 4,
    KILN_SITE_NARROW = 1 << 5,    /* its scope ends at the group */
    KILN_SITE_STORED = 1 << 6,    /* the value goes to memory, so some of it must be set */
    KILN_SITE_CARRIES = 1 << 7,   /* a piece of a struct: the link's unset goes with the value */
    KILN_SITE_HAS_VALUE = 1 << 8, /* the hook is given the value to be written */
    KILN_SITE_TRUSTED = 1 << 9,   /* a copy's source is in the argument block */
    KILN_SITE_ARRIVES = 1 << 10,  /* at a barrier */
    KILN_SITE_LEAVES = 1 << 11,
    KILN_SITE_SUBGROUP = 1 << 12, /* the barrier is a sub-group's */
    KILN_SITE_SUMS = 1 << 13,     /* the hook itself adds the value to a reduction's float */
    KILN_SITE_PIECE = 1 << 14,    /* a copy of part of a struct, which may be all padding */
};

/* A place in the code that calls a hook. */
typedef struct {
    const char *where; /* "fft.c:4:5", or "" */
    uint64_t used;     /* a bit for each of the first 64 bytes read that is computed with */
    uint32_t bytes, align, flags;
} kiln_check_site;

typedef enum {
    KILN_VARIABLE_PRIVATE,
    KILN_VARIABLE_LOCAL,
    KILN_VARIABLE_LOCAL_PARAM, /* its slot in the argument block holds its size, not its offset */
    KILN_VARIABLE_CONSTANT,
} kiln_variable_kind;

typedef struct {
    const char *name;     /* "" if unknown */
    const void *contents; /* of a constant */
    uint64_t bytes;
    uint32_t kind, param;
} kiln_check_variable;

/* Variables have made-up addresses, far apart and the same for every work-item, so even a pointer
 * that has strayed by a gigabyte says whose it is. */
#define KILN_VARIABLES_START (UINT64_C(1) << 62)
enum { KILN_VARIABLE_BITS = 32 };

static inline uint64_t kiln_variable_address(uint64_t index)
{
    return KILN_VARIABLES_START + ((2 * index + 1) << (KILN_VARIABLE_BITS - 1));
}

typedef struct kiln_check_run kiln_check_run;

/* The code exports one of these. item is a linear local id. origin is the pointer that address
 * was computed from, which says what it was meant to reach. */
#define KILN_CHECK_LINK "kiln_check_link"
typedef struct {
    const kiln_check_site *sites;
    const kiln_check_variable *variables;
    uint32_t site_count, variable_count;

    /* The driver sets the rest. */
    kiln_check_run *run;
    uint64_t unset; /* a bit for each byte that nothing has written, in the value being carried */
    void *(*access)(kiln_check_run *run, uint32_t site, uint32_t item, uint64_t origin,
                    uint64_t address, uint64_t value);
    /* These two do the work themselves. A move's source is the next site. */
    void (*move)(kiln_check_run *run, uint32_t site, uint32_t item, uint64_t to_origin, uint64_t to,
                 uint64_t from_origin, uint64_t from, uint64_t bytes);
    void (*set)(kiln_check_run *run, uint32_t site, uint32_t item, uint64_t origin,
                uint64_t address, uint64_t value, uint64_t bytes);
    /* For an index into an array inside a struct, whose length is the site's bytes. If that is
     * wrong, the work-item's next access is suppressed. */
    void (*index)(kiln_check_run *run, uint32_t site, uint32_t item, int64_t index);
    void (*synchronise)(kiln_check_run *run, uint32_t site, uint32_t item);
} kiln_check_link;

#endif
