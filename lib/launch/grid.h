/* Checks a launch's ranges, and chooses the local size where the user has not. */
#ifndef KILN_LIB_LAUNCH_GRID_H
#define KILN_LIB_LAUNCH_GRID_H

#include "lib/device/device.h"

/* Unlike the grids that drivers get, this one may be empty. */
kiln_status kiln_grid_make(const kiln_kernel_info *kernel, const kiln_device *device,
                           const kiln_launch_desc *desc, kiln_grid *grid);

/* Picks a local size for a grid that is not empty, with at most limit work-items. */
void kiln_grid_choose_local(kiln_grid *grid, const kiln_device *device, uint64_t limit);

typedef struct {
    char text[64];
} kiln_size_text;

/* "640x480" */
kiln_size_text kiln_size_print(const uint64_t size[3], unsigned dims);

#endif
