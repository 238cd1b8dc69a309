/* The CUDA driver as a runtime for trials, with no Kiln in between. It is opened at run time, so
 * neither the toolkit nor its runtime library is needed. */
#ifndef KILN_BENCH_CARD_ON_CUDA_H
#define KILN_BENCH_CARD_ON_CUDA_H

#include "bench/harness/trial.h"

/* Knows the kernel "empty", and those of the PTX that it is given. */
extern const runtime cuda_runtime;

void cuda_choose_device(int ordinal);
/* The text must last. */
void cuda_choose_ptx(const char *ptx);
/* Once open: NULL if the driver takes this PTX for the device, or else the name of its error. */
const char *cuda_refusal(const char *ptx);

#endif
