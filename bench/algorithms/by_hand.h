/* A dot product as an expert would write it: in vectors, on threads that spin between calls. */
#ifndef KILN_BENCH_ALGORITHMS_BY_HAND_H
#define KILN_BENCH_ALGORITHMS_BY_HAND_H

#include <stddef.h>

/* The calling thread is one of them. */
void hand_start(unsigned threads);
float hand_dot(const float *x, const float *y, size_t count);
void hand_stop(void);

#endif
