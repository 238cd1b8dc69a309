#ifndef KILN_JIT_TARGET_AMDGPU_HAZARDS_H
#define KILN_JIT_TARGET_AMDGPU_HAZARDS_H

#include "jit/unit.h"

/* Runs last, as the optimiser would undo it. */
void kiln_amdgpu_avoid_hazards(kiln_unit *unit);

#endif
