/* The steps of the host target that use what a launch promises, and change only speed. */
#ifndef KILN_JIT_TARGET_HOST_TUNING_H
#define KILN_JIT_TARGET_HOST_TUNING_H

#include "jit/target/host/host.h"

/* aliasing.c. body holds the kernel's instructions. */
void kiln_host_separate_arguments(const kiln_unit *unit, LLVMValueRef kernel, LLVMValueRef body);

/* rows.c. Gives the dimension that has become the first. */
unsigned kiln_host_choose_rows(const kiln_host_kernel *k);

/* streams.c */
void kiln_host_mark_streams(const kiln_host_kernel *k);
void kiln_host_end_streams(const kiln_host_kernel *k, LLVMValueRef entry);

#endif
