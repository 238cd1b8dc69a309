#ifndef KILN_TESTS_CONFORMANCE_KERNELS_BUFFERS_H
#define KILN_TESTS_CONFORMANCE_KERNELS_BUFFERS_H

#include <stddef.h>
#include <stdint.h>

/* The C ABI passes the first in registers, and the second in memory. */
typedef struct {
    const uint32_t *cells;
    uint32_t factor;
} scaled;

typedef struct {
    size_t step, first;
    const uint32_t *cells;
} strided;

/* to[i] = bytes[i] + a.factor * a.cells[i] + b.cells[b.first + i * b.step] */
void gather(uint32_t *to, const uint8_t *bytes, scaled a, strided b);

#endif
