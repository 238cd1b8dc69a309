#ifndef KILN_JIT_TARGET_AMDGPU_SUBGROUPS_H
#define KILN_JIT_TARGET_AMDGPU_SUBGROUPS_H

#include "jit/unit.h"

/* For a kernel in normal form. */
void kiln_amdgpu_lower_subgroups(kiln_unit *unit, LLVMValueRef kernel);

#endif
