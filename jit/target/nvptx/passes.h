/* What LLVM's NVPTX back end gets wrong, does slowly, or aborts on. */
#ifndef KILN_JIT_TARGET_NVPTX_PASSES_H
#define KILN_JIT_TARGET_NVPTX_PASSES_H

#include "jit/target/gpu/gpu.h"

/* atomics.c */
void kiln_nvptx_lower_atomic(kiln_unit *unit, LLVMValueRef atomic);
/* copies.c: after the optimiser, which would undo it. */
void kiln_nvptx_split_copies(kiln_unit *unit);
/* leavers.c: for a kernel whose control flow is as subgroups.c will follow it. */
bool kiln_nvptx_leavers_may_hang(LLVMValueRef kernel);
kiln_status kiln_nvptx_keep_leavers(kiln_unit *unit, LLVMValueRef kernel);
/* nulls.c: after the optimiser, whose inference of address spaces makes them. */
void kiln_nvptx_define_nulls(kiln_unit *unit);
/* subgroups.c: for a kernel in normal form. */
kiln_status kiln_nvptx_lower_subgroups(kiln_unit *unit, LLVMValueRef kernel);
/* tables.c */
kiln_status kiln_nvptx_check_tables(const kiln_unit *unit, const kiln_binary *binary);

#endif
