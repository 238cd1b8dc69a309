/* How an address moves from one trip of a loop to the next. */
#ifndef KILN_JIT_VECTORISE_ADVANCE_H
#define KILN_JIT_VECTORISE_ADVANCE_H

#include "jit/vectorise/shapes.h"

/* In bytes, either way; 0 if that is not constant. It is a guess, as it lets an index wrap. */
int64_t kiln_advance_of(const kiln_shapes *shapes, const kiln_loop *loop, LLVMValueRef address);

#endif
