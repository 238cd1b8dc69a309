/* The benchmark of one GPU: Kiln beside nvcc's kernels and bare calls of the CUDA driver. */
#ifndef KILN_BENCH_CARD_CARD_H
#define KILN_BENCH_CARD_CARD_H

#include "bench/compare/table.h"

enum { KILN, PEER, SIDES };

typedef struct {
    char selector[32];
    bool is_double; /* then no time of the device's means anything */
    /* What Kiln is set beside, or NULL: the bare driver, and the same with nvcc's kernels. */
    const runtime *driver, *nvcc;
} card;

/* Each prints its part of the report, and gives the number of wrong or failed results. */
unsigned report_kernels(const card *c, const GPtrArray *problems, char **chosen);
unsigned report_launches(const card *c);
unsigned report_copies(const card *c);

/* Runs a job in a new process, so that a fault or a hang costs one result and no more. The changes
 * that it makes to *data are kept if it finishes. The caller must never open a driver itself. */
bool run_apart(const char *what, void (*job)(void *data), void *data, size_t bytes);

/* Kiln's column, and the peer's if there is one. */
contest columns(const entrant *peer);
void print_goal(const char *goal, bool met);

/* How often the double behind this process's device has been called. NULL for a real driver. */
typedef uint64_t call_counter(const char *function);
call_counter *double_call_counter(const char *selector);

/* How often libkiln has allocated since start_counting_allocations, which fails under a sanitizer.
 */
bool start_counting_allocations(void);
uint64_t allocation_count(void);

#endif
