#ifndef KILN_TESTS_CONFORMANCE_KERNELS_GROUPS_H
#define KILN_TESTS_CONFORMANCE_KERNELS_GROUPS_H

#include <stdint.h>

enum { MAX_SCAN_GROUP = 128, TILE = 8, BINS = 16 };

/* Replaces each number with the sum of its group's up to it, twice over. */
void scan_groups_twice(uint32_t *numbers);
/* In groups of TILE by TILE. */
void transpose(float *to, const float *from);

typedef struct {
    int i;
    unsigned u;
    long l;
    unsigned long long ull;
    float f;
    double d;
} totals;

/* Work-item i adds -i, 1, -i << 32, i << 32, i % 4 and i / 2.0, and notes what u was before. */
void add_to_totals(totals *sums, unsigned *tickets);
/* Counts in local memory first; weights gain a half for each count. */
void count_remainders(const uint32_t *numbers, unsigned *counts, float *weights);

#endif
