/* Kernels built ahead of time in another style. Each style is a shared object that the benchmark
 * loads, with a function run_NAME for each kernel. */
#ifndef KILN_BENCH_STYLES_STYLE_H
#define KILN_BENCH_STYLES_STYLE_H

#include <kiln.h>

typedef kiln_status style_launcher(kiln_queue *queue, kiln_range global, const kiln_arg *args,
                                   size_t count);

#endif
