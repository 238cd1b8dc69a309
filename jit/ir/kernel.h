/* A kernel's interface in normal form, as both the runtime and the targets see it. */
#ifndef KILN_JIT_IR_KERNEL_H
#define KILN_JIT_IR_KERNEL_H

#include "common/kernel_info.h"

#include <llvm-c/Core.h>
#include <stdbool.h>

/* Fills one entry per parameter, all but its name, and gives the size of the argument block.
 * Call it while the module still has the host's data layout. */
uint32_t kiln_kernel_layout(LLVMValueRef kernel, kiln_param *params);

/* The T of a byval(T) parameter, or NULL. */
LLVMTypeRef kiln_kernel_byval_type(LLVMValueRef kernel, unsigned param);

/* Attributes of parameters. Normal form has address space 3 in place of the second. */
#define KILN_CONSTANT_ATTRIBUTE "kiln-constant"
#define KILN_LOCAL_ATTRIBUTE "kiln-local"
void kiln_kernel_mark(LLVMValueRef kernel, unsigned param, const char *attribute);
bool kiln_kernel_is_marked(LLVMValueRef kernel, unsigned param, const char *attribute);

/* What of CUDA's makes the kernel need sub-groups of KILN_WARP or more, for messages; or NULL. */
const char *kiln_kernel_warp_use(LLVMValueRef kernel);
void kiln_kernel_set_warp_use(LLVMValueRef kernel, const char *use);

/* Whether a barrier waits only for the items that have not returned, as in CUDA. */
bool kiln_kernel_allows_leavers(LLVMValueRef kernel);
void kiln_kernel_allow_leavers(LLVMValueRef kernel);

/* Reads reqd_work_group_size. Gives false, and zeros, if the kernel has none. */
bool kiln_kernel_required_local(LLVMValueRef kernel, uint32_t size[3]);

#endif
