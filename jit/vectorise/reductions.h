#ifndef KILN_JIT_VECTORISE_REDUCTIONS_H
#define KILN_JIT_VECTORISE_REDUCTIONS_H

#include "jit/vectorise/emit.h"

void kiln_emit_reduction(kiln_emitter *e, LLVMValueRef call);

#endif
