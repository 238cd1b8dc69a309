/* Sub-groups in normal form (docs/ir.md): what the targets share in lowering them. */
#ifndef KILN_JIT_IR_SUBGROUPS_H
#define KILN_JIT_IR_SUBGROUPS_H

#include "jit/ir/builtins.h"
#include "jit/unit.h"

/* Every ballot, shuffle and sub-group barrier in the function. The caller frees the array. */
GPtrArray *kiln_subgroup_exchanges(LLVMValueRef function);
bool kiln_subgroup_has_exchanges(LLVMValueRef function);

/* These build i32 values from work-item queries. local holds the group's size, or zeros. */
LLVMValueRef kiln_subgroup_local_size(kiln_unit *unit, const uint32_t local[3], unsigned dimension);
LLVMValueRef kiln_subgroup_linear_id(kiln_unit *unit, const uint32_t local[3]);

/* Replaces the sub-group's id and the lane by arithmetic on local ids. */
void kiln_subgroup_lower_ids(kiln_unit *unit, LLVMValueRef function, const uint32_t local[3]);
/* Replaces each 64-bit shuffle by two of 32 bits. */
void kiln_subgroup_split_shuffles(kiln_unit *unit, LLVMValueRef function);
/* Removes all that a sub-group of one has no need of. */
void kiln_subgroup_lower_single(kiln_unit *unit, LLVMValueRef function, const uint32_t local[3]);

/* The size that the source or the variant fixes for a kernel's groups, or zeros. */
void kiln_subgroup_known_local(const kiln_unit *unit, LLVMValueRef kernel, uint32_t local[3]);

#endif
