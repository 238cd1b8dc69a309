/* Turns a launch's range into grids that a GPU can take, by the convention of common/gpu_abi.h. */
#ifndef KILN_LIB_GPU_RANGE_H
#define KILN_LIB_GPU_RANGE_H

#include "common/gpu_abi.h"
#include "lib/driver.h"

/* Of one grid. */
typedef struct {
    uint32_t max_groups[3];
    uint64_t max_items; /* in all, with the idle ones past the range's edge */
} kiln_gpu_limits;

/* For the driver's operation of that name. */
void kiln_gpu_specialise(const kiln_gpu_limits *limits, const kiln_grid *grid,
                         kiln_variant *variant);

/* The largest group that a program may be asked to run in. */
uint32_t kiln_gpu_largest_group(const kiln_program *program);

/* One grid of a launch.
 *
 *     kiln_gpu_box box = kiln_gpu_first_box(...);
 *     do launch(&box); while (kiln_gpu_next_box(&box));
 */
typedef struct {
    kiln_gpu_range range; /* for the kernel */
    uint32_t groups[3];   /* of range.local_size work-items each */
    uint32_t stride[3];   /* the groups in a box that is not at the far edge */
} kiln_gpu_box;

/* Chooses the group too, if the launch leaves that to the driver. */
kiln_gpu_box kiln_gpu_first_box(const kiln_device *device, const kiln_gpu_limits *limits,
                                const kiln_command *launch);
/* False after the last. */
bool kiln_gpu_next_box(kiln_gpu_box *box);

/* Writes a box's parameter buffer, or kernarg segment, and gives its size. */
size_t kiln_gpu_write_parameters(const kiln_command *launch, const kiln_gpu_box *box, void *to);

#endif
