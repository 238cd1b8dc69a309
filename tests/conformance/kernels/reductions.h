#ifndef KILN_TESTS_CONFORMANCE_KERNELS_REDUCTIONS_H
#define KILN_TESTS_CONFORMANCE_KERNELS_REDUCTIONS_H

#include <kiln.h>

typedef struct {
    int32_t sum, least;
    uint32_t most, all, odd;
    float real_least;
    int64_t long_most;
    uint64_t long_least, any;
    double real_sum, real_most;
} summary;

/* Takes every number but the multiples of 7, in a range of up to three dimensions. The reals are
 * its quarter, but for the extremes NaN where it is a multiple of 5. */
void summarise(const int32_t *numbers, summary *result);
/* The same helper, called by the host. */
void summarise_on_host(int32_t number, summary *result);

/* Item i adds 1 to counts[keys[i]] and i to rows[i / 100]. Then, keys[i] % 4 times over, it adds k
 * to each steps[k] up to that count. never may be NULL. */
void scatter(const uint32_t *keys, uint32_t *counts, int64_t *rows, float *steps, int *never);

enum { NEIGHBOURS = 48 };

/* In groups of NEIGHBOURS. Each item adds its number to *before, and after a barrier its next
 * neighbour's to its group's element of sums. counts gets each group's number of odd ones. */
void reduce_around_barriers(const uint32_t *numbers, uint64_t *before, uint32_t *sums,
                            uint32_t *counts);

void add_repeatedly(float value, size_t times, float *sum);
/* Into sums[0] and sums[1]. */
void add_exactly(const double *doubles, const float *floats, kiln_exact_sum *sums);

#endif
