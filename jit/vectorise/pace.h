/* Loops that the lanes leave together but for their last trip, such as a grid-stride loop. Each
 * gets a copy before it, which needs no masks: it ends as soon as the lanes might part.
 *
 *   before:  do body while (c);
 *   after:   do body while (c is surely true in every lane);
 *            while (c) body; */
#ifndef KILN_JIT_VECTORISE_PACE_H
#define KILN_JIT_VECTORISE_PACE_H

#include "jit/vectorise/emit.h"

/* Whether the block's branch is the way out of such a copy. */
bool kiln_sets_pace(const kiln_shapes *shapes, const kiln_block *block);
/* Whether this is the back edge of such a copy, along which every likely value is linear. */
bool kiln_is_in_step(const kiln_shapes *shapes, const kiln_block *from, const kiln_block *to);
/* What stands for the condition of a block that sets the pace. */
LLVMValueRef kiln_emit_pace(kiln_emitter *e, const kiln_block *block);

#endif
