/* For kernels that are written once and included for each type. */
#ifndef KILN_LIB_ALGORITHMS_KERNELS_COMMON_H
#define KILN_LIB_ALGORITHMS_KERNELS_COMMON_H

#include "lib/algorithms/kernels/shape.h"

#include <kiln.h>

#define JOIN(a, b) a##_##b
#define JOIN_EXPANDED(a, b) JOIN(a, b)
#define TYPED(name) JOIN_EXPANDED(name, SUFFIX)

/* The elements of this group's block. */
typedef struct {
    size_t first, end;
} block;

static inline block own_block(size_t count, size_t length)
{
    size_t first = kiln_group_id(0) * length;
    return (block){first, count - first < length ? count : first + length};
}

/* Spreads a tile over the banks of local memory, when each work-item reads a run of it. */
static inline unsigned padded(unsigned index)
{
    return index + index / 32;
}

#endif
