/* The workload's kernels in Kiln's other languages. Each rewrites a problem, for this process. */
#ifndef KILN_BENCH_COMPARE_LANGUAGES_H
#define KILN_BENCH_COMPARE_LANGUAGES_H

#include "bench/harness/problem.h"

void translate_to_c(problem *p);
void translate_to_cuda(problem *p);

#endif
