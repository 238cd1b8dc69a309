/* Estimates how far each value moves as a thread goes one work-item further along a dimension of
 * the range. It ignores wrapping, clamping and all that happens at edges, so it may guide a choice
 * but proves nothing. */
#ifndef KILN_JIT_TARGET_HOST_SLOPES_H
#define KILN_JIT_TARGET_HOST_SLOPES_H

#include "jit/target/host/host.h"
#include "jit/vectorise/flow.h"

typedef struct {
    double step;  /* for a pointer, in bytes; NAN unless it is constant */
    bool carried; /* it comes by a loop's counter, so each trip moves on to new ground */
} kiln_slope;

/* A kiln_slope for each instruction that moves. The caller frees the table. */
GHashTable *kiln_find_slopes(const kiln_host_kernel *k, const kiln_flow *flow, unsigned dimension);
kiln_slope kiln_slope_of(GHashTable *slopes, LLVMValueRef value);

#endif
