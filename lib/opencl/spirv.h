/* As much of SPIR-V's encoding as the driver reads. */
#ifndef KILN_LIB_OPENCL_SPIRV_H
#define KILN_LIB_OPENCL_SPIRV_H

#include <stdint.h>

enum { SPIRV_BOUND_WORD = 3, SPIRV_HEADER_WORDS = 5 };

enum {
    SPIRV_OP_CAPABILITY = 17,
    SPIRV_OP_TYPE_INT = 21,
    SPIRV_OP_TYPE_POINTER = 32,
    SPIRV_OP_CONSTANT = 43,
    SPIRV_OP_FUNCTION = 54,
    SPIRV_OP_VARIABLE = 59,
    SPIRV_OP_LOAD = 61,
    SPIRV_OP_STORE = 62,
    SPIRV_OP_CONVERT_U_TO_PTR = 120,
    SPIRV_OP_CONTROL_BARRIER = 224,
    SPIRV_OP_MEMORY_BARRIER = 225,
    SPIRV_OP_ATOMIC_LOAD = 227, /* the first atomic */
    SPIRV_OP_ATOMIC_STORE = 228,
    SPIRV_OP_ATOMIC_XOR = 242, /* and the last */
};

enum {
    SPIRV_CAPABILITY_FLOAT64 = 10,
    SPIRV_CAPABILITY_INT64_ATOMICS = 12,
    SPIRV_CAPABILITY_GENERIC_POINTER = 38,
};

enum {
    SPIRV_STORAGE_WORKGROUP = 4,
    SPIRV_STORAGE_CROSS_WORKGROUP = 5,
    SPIRV_STORAGE_FUNCTION = 7,
    SPIRV_STORAGE_GENERIC = 8,
};
enum { SPIRV_ACCESS_VOLATILE = 0x1 };
enum { SPIRV_SCOPE_CROSS_DEVICE, SPIRV_SCOPE_DEVICE };

enum {
    SPIRV_ACQUIRE_RELEASE = 0x8,
    SPIRV_ONE_OR_BOTH_WAYS = 0xe, /* acquire, release, or the above */
    SPIRV_SEQUENTIAL = 0x10,
    SPIRV_LOCAL_AND_GLOBAL_MEMORY = 0x300,
};

/* These read an instruction's first word. */
static inline unsigned kiln_spirv_opcode(uint32_t word)
{
    return word & 0xffff;
}

/* In words, and never 0, so that a walk always ends. */
static inline unsigned kiln_spirv_length(uint32_t word)
{
    return word >> 16 ? word >> 16 : 1;
}

#endif
