/* What code is estimated to cost, in simple instructions. */
#ifndef KILN_JIT_VECTORISE_COST_H
#define KILN_JIT_VECTORISE_COST_H

#include "jit/vectorise/shapes.h"

#define KILN_GATHER_COST 2.5 /* for each lane */

/* Of one work-item: alone, and as a lane of the analysed vector. */
typedef struct {
    double scalar, lane;
} kiln_costs;

/* Of one pass through the block. */
kiln_costs kiln_costs_of(const kiln_shapes *shapes, const kiln_block *block);
double kiln_scalar_cost(LLVMValueRef instruction);

#endif
