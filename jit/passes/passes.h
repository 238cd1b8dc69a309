/* The target-neutral passes over normal form. */
#ifndef KILN_JIT_PASSES_PASSES_H
#define KILN_JIT_PASSES_PASSES_H

#include "jit/unit.h"

void kiln_pass_make_room_for_warps(kiln_unit *unit);
void kiln_pass_mirror_variables(kiln_unit *unit);
/* Leaves only the kernels, with their variables in registers. There must be no recursion. */
kiln_status kiln_pass_inline(kiln_unit *unit);
/* The same, but every access stays as it was. */
kiln_status kiln_pass_inline_calls(kiln_unit *unit);
void kiln_pass_keep_overruns(kiln_unit *unit);
void kiln_pass_expand_powers(kiln_unit *unit);
void kiln_pass_settle_contraction(kiln_unit *unit, bool fuse);
void kiln_pass_settle_local_reductions(kiln_unit *unit);
kiln_status kiln_pass_fold_constants(kiln_unit *unit);
void kiln_pass_specialise_queries(kiln_unit *unit);
kiln_status kiln_pass_reveal_device_memory(kiln_unit *unit);

#endif
