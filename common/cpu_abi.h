/* How the CPU driver calls compiled code. */
#ifndef KILN_COMMON_CPU_ABI_H
#define KILN_COMMON_CPU_ABI_H

#include "common/kernel_info.h"

#include <stdbool.h>

/* A sum of floats that the calls of one launch build up together, for the driver to add to its
 * destination. Were each call to round its own part, many small ones could all be lost. */
typedef struct {
    float *destination; /* NULL until there is something to add */
    double value;
} kiln_cpu_sum;

enum { KILN_CPU_SUMS = 16 };

/* For a kernel that cannot see its group, local_size is any tile the driver likes: it need not
 * divide global_size, group_count rounds up, and the code stops at the range's edge. */
typedef struct {
    uint64_t global_size[3];
    uint64_t local_size[3];
    uint64_t group_count[3];
    kiln_cpu_sum *sums; /* KILN_CPU_SUMS of them, or NULL if each call is to add its own part */
} kiln_cpu_range;

/* Runs the groups from first up to end, numbered with dimension 0 fastest. local and private are
 * the calling thread's scratch memory, each aligned to KILN_BLOCK_ALIGN. local holds the entry's
 * local_bytes, then the memory sized at launch. */
typedef void kiln_cpu_kernel(const kiln_cpu_range *range, const void *args, void *local,
                             void *private_memory, uint64_t first, uint64_t end);

/* Across a barrier each vector of the group keeps its own block; otherwise one serves them all. */
static inline uint64_t kiln_cpu_private_bytes(const kiln_entry *entry, bool barriers,
                                              const uint64_t local_size[3])
{
    uint64_t per_row = (local_size[0] + entry->vector_width - 1) / entry->vector_width;
    return entry->private_bytes * (barriers ? per_row * local_size[1] * local_size[2] : 1);
}

/* The addresses of a rehearsal's device memory have their upper bits set. That puts them in the
 * operating system's half, where any access gives SIGSEGV. Kernels and copies clear those bits. */
#define KILN_CPU_ADDRESS_MASK ((UINT64_C(1) << 47) - 1)

/* NOLINTBEGIN(performance-no-int-to-ptr) */
static inline void *kiln_cpu_hide(const void *address)
{
    return (void *)((uintptr_t)address | ~KILN_CPU_ADDRESS_MASK);
}

/* Leaves an ordinary address as it is. */
static inline void *kiln_cpu_reveal(const void *address)
{
    return (void *)((uintptr_t)address & KILN_CPU_ADDRESS_MASK);
}
/* NOLINTEND(performance-no-int-to-ptr) */

#endif
