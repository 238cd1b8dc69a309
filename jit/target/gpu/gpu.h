/* What the NVPTX and AMDGPU targets share: everything but a description of the hardware, the
 * atomics, and the last step. common/gpu_abi.h has the calling convention. */
#ifndef KILN_JIT_TARGET_GPU_GPU_H
#define KILN_JIT_TARGET_GPU_GPU_H

#include "jit/unit.h"

enum { KILN_SPACE_GLOBAL = 1 };

typedef struct {
    LLVMValueRef function;
    kiln_entry *entry;
    kiln_param *params;
    uint32_t arg_bytes;
    uint32_t local_size[3]; /* zeros unless the variant or the source fixes it */
} kiln_gpu_kernel;

typedef struct {
    LLVMCallConv convention;
    unsigned table_space, private_space;
    unsigned block_space;        /* where a parameter that is passed as bytes lies */
    const char *block_attribute; /* and how it is marked */
    uint32_t max_local_size[3];
    uint64_t max_private_bytes;

    const char *local_id, *group_id; /* intrinsics, which x, y or z completes */
    const char *group_scope, *device_scope;
    struct {
        const char *exp2, *log2, *rsqrt, *sin, *cos; /* intrinsics for math/library.h */
    } approximate;

    void (*build_barrier)(kiln_unit *unit);
    void (*bound_group)(kiln_unit *unit, const kiln_gpu_kernel *kernel);
    /* Optional. Sees each atomic instruction once its address space is known. */
    void (*lower_atomic)(kiln_unit *unit, LLVMValueRef atomic);
} kiln_gpu;

/* Turns normal form into optimised IR for the back end, and fills in the entries. */
kiln_status kiln_gpu_lower(kiln_unit *unit, const kiln_gpu *gpu, kiln_binary *binary);

/* The static local memory that a kernel reaches, padded for the memory sized at launch. */
uint64_t kiln_gpu_local_bytes(LLVMValueRef kernel);
kiln_status kiln_gpu_check_local_bytes(const kiln_unit *unit, const kiln_entry *entry);
/* Also sets the entry's private_bytes. */
kiln_status kiln_gpu_check_private_bytes(const kiln_unit *unit, kiln_entry *entry,
                                         LLVMValueRef kernel, uint64_t limit);

/* Fails with "MODULE: cannot compile kernel 'NAME' for ARCH: " and the reason. */
__attribute__((format(printf, 3, 4))) kiln_status kiln_gpu_refuse(const kiln_unit *unit,
                                                                  const kiln_entry *entry,
                                                                  const char *format, ...);

#endif
