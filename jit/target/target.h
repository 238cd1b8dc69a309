/* A target turns the kernels of a unit into code.
 *
 * It receives normal form (docs/ir.md) with everything inlined and nothing left but the wanted
 * kernels, still under the host's data layout. fmuladd is gone, and the variant's sizes are folded.
 * binary->entries has one entry per kernel, in the module's order, with only its name set. */
#ifndef KILN_JIT_TARGET_TARGET_H
#define KILN_JIT_TARGET_TARGET_H

#include "jit/unit.h"

typedef struct {
    /* Sets unit->machine for unit->arch. */
    kiln_status (*create_machine)(kiln_unit *unit);
    /* Whether a multiply and an add that may be contracted become one fma. */
    bool (*fuses)(const kiln_unit *unit);
    kiln_status (*compile)(kiln_unit *unit, kiln_binary *binary);
} kiln_target;

extern const kiln_target kiln_target_host, kiln_target_nvptx, kiln_target_amdgpu, kiln_target_spirv;

#endif
