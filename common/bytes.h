#ifndef KILN_COMMON_BYTES_H
#define KILN_COMMON_BYTES_H

#include <stddef.h>

/* Results own their bytes, from malloc, with a NUL after the last one. Jobs borrow theirs. */
typedef struct {
    void *data;
    size_t size;
} kiln_bytes;

#endif
