/* The steps of kiln_gpu_lower, in the order in which they run. */
#ifndef KILN_JIT_TARGET_GPU_PASSES_H
#define KILN_JIT_TARGET_GPU_PASSES_H

#include "jit/target/gpu/gpu.h"

/* limits.c */
kiln_status kiln_gpu_check_launch(const kiln_unit *unit, const kiln_gpu *gpu,
                                  const kiln_gpu_kernel *kernel);
/* layout.c */
void kiln_gpu_pin_layout(kiln_unit *unit);
/* entry.c */
void kiln_gpu_build_entry(kiln_unit *unit, const kiln_gpu *gpu, kiln_gpu_kernel *kernel);
/* wide.c */
kiln_status kiln_gpu_lower_wide_conversions(kiln_unit *unit);
/* math.c */
kiln_status kiln_gpu_link_math(kiln_unit *unit, const kiln_gpu *gpu);
/* ids.c */
void kiln_gpu_lower_builtins(kiln_unit *unit, const kiln_gpu *gpu, const kiln_gpu_kernel *kernel);
/* ids.c: for a kernel's entry. Gives whether this work-item lies inside the range. */
LLVMValueRef kiln_gpu_build_guard(kiln_unit *unit, const kiln_gpu *gpu,
                                  const kiln_gpu_kernel *kernel);
/* spaces.c */
void kiln_gpu_place_memory(kiln_unit *unit, const kiln_gpu *gpu);
void kiln_gpu_mark_global_pointers(kiln_unit *unit, LLVMValueRef kernel);
/* limits.c: also sets the entry's local_bytes and private_bytes. */
kiln_status kiln_gpu_check_code(const kiln_unit *unit, const kiln_gpu *gpu,
                                const kiln_gpu_kernel *kernel);
/* symbols.c */
void kiln_gpu_name_symbols(kiln_unit *unit, const kiln_gpu_kernel *kernels, unsigned count);

#endif
