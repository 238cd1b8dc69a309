/* For devices on which a CUDA thread cannot simply return while others go on to a barrier. */
#ifndef KILN_JIT_TARGET_GPU_ROUNDS_H
#define KILN_JIT_TARGET_GPU_ROUNDS_H

#include "jit/unit.h"
#include "jit/vectorise/shapes.h"

/* Finds which of a group's items may part ways. The kernel has had KILN_VECTORISE_PREPARATION. */
void kiln_rounds_analyse(kiln_shapes *group, LLVMValueRef kernel);
/* Whether the block has a barrier that some of the group may be passing by. */
bool kiln_rounds_barrier_may_be_missed(const kiln_block *block);

/* Builds a barrier, and gives whether the condition holds for any item of the group. */
typedef LLVMValueRef kiln_rounds_meeting(kiln_unit *unit, LLVMValueRef condition);
kiln_status kiln_rounds_build(kiln_unit *unit, LLVMValueRef kernel, kiln_rounds_meeting *meet);

#endif
