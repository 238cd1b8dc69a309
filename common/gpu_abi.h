/* How the CUDA and HSA drivers launch compiled code.
 *
 * The parameter buffer, or kernarg segment, is the packed argument block of kernel_info.h followed
 * by a kiln_gpu_range. The memory sized at launch is the dynamic shared memory, or dynamic LDS.
 * Groups are always whole: the grid is items / local_size, rounded up.
 *
 * Where entry->tile is not zero the kernel cannot see its group. Unless the variant fixes the local
 * size, the driver then chooses one itself, of at most KILN_GPU_TILE_ITEMS work-items. It need not
 * divide the range in the dimensions where tile exceeds 1: the code stops at the edge there. */
#ifndef KILN_COMMON_GPU_ABI_H
#define KILN_COMMON_GPU_ABI_H

#include <stdint.h>

enum { KILN_GPU_TILE_ITEMS = 256 };

/* A range past the device's grid limits runs as several grids, each a box of it. */
typedef struct {
    uint32_t local_size[3];
    uint32_t items[3]; /* in this grid, at most KILN_SMALL_RANGE */
    uint64_t first_item[3];
    uint64_t first_group[3];
    uint64_t global_size[3]; /* of the whole range, as is group_count */
    uint64_t group_count[3];
} kiln_gpu_range;

static inline uint32_t kiln_gpu_range_offset(uint32_t arg_bytes)
{
    return (arg_bytes + 7) & ~7U;
}

#endif
