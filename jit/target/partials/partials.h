/* What the targets share to combine a reduction's values before they reach its destination. */
#ifndef KILN_JIT_TARGET_PARTIALS_PARTIALS_H
#define KILN_JIT_TARGET_PARTIALS_PARTIALS_H

#include "jit/ir/reductions.h"
#include "jit/unit.h"

/* ---- calls.c: the functions of library.c */

/* The kind whose partial results have that type: the reduction's, or double for float. */
LLVMValueRef kiln_partials_kind(kiln_reduction reduction, LLVMTypeRef held_as);
LLVMValueRef kiln_partials_bits(LLVMBuilderRef builder, LLVMValueRef value);
/* Calls kiln_partial_NAME. */
void kiln_partials_call(kiln_unit *unit, const char *name, LLVMValueRef *args, unsigned count);
/* Inlines those calls, if there are any, and whatever else is marked for inlining. */
kiln_status kiln_partials_link(kiln_unit *unit);

/* ---- groups.c */

/* Lowers the reductions of an entry point for a GPU, whose groups mostly have at most that many
 * work-items. All of them must reach its end. */
kiln_status kiln_partials_merge_in_groups(kiln_unit *unit, LLVMValueRef entry, unsigned items);

#endif
