/* Sub-group built-ins. A function that calls any must be vectorised at the sub-group's width. */
#ifndef KILN_JIT_VECTORISE_SUBGROUPS_H
#define KILN_JIT_VECTORISE_SUBGROUPS_H

#include "jit/vectorise/emit.h"

/* (values, lanes), which the target defines: element i of the result is values[lanes[i]]. */
#define KILN_PERMUTE_PREFIX "kiln.permute."

/* For any other instruction, these give an unset shape and false. */
kiln_shape kiln_subgroup_shape(const kiln_shapes *shapes, LLVMValueRef instruction);
bool kiln_emit_subgroup(kiln_emitter *e, LLVMValueRef instruction);

#endif
