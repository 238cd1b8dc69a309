#ifndef KILN_JIT_TARGET_NVPTX_ATOMICS_H
#define KILN_JIT_TARGET_NVPTX_ATOMICS_H

#include "jit/unit.h"

void kiln_nvptx_lower_atomic(kiln_unit *unit, LLVMValueRef atomic);

#endif
