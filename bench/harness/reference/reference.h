/* What each kernel should compute, in plain host C. These follow the mathematics and not the
 * kernels' steps, and work in double wherever rounding is not part of the definition. */
#ifndef KILN_BENCH_HARNESS_REFERENCE_REFERENCE_H
#define KILN_BENCH_HARNESS_REFERENCE_REFERENCE_H

#include "bench/harness/problem.h"

typedef struct {
    const char *kernel; /* NULL ends a list */
    void (*compute)(const problem *p);
} reference;

extern const reference workload_references[], fields_references[];

/* A problem's arguments, by name. */
const argument *named(const problem *p, const char *name);
const void *input(const problem *p, const char *name);
double *output(const problem *p, const char *name);
double real(const problem *p, const char *name);
size_t whole(const problem *p, const char *name);

#endif
