/* The least time in which this machine could move a problem's data, or do its arithmetic. */
#ifndef KILN_BENCH_COMPARE_CEILING_H
#define KILN_BENCH_COMPARE_CEILING_H

#include "bench/harness/problem.h"

typedef struct {
    double seconds;
    const char *bound; /* "memory", "arithmetic" or "division" */
} ceiling;

/* Measures it now. No thread is left afterwards. */
ceiling ceiling_measure(const problem *p, unsigned threads);

#endif
