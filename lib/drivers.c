#include "lib/drivers.h"

#include "config.h"

#include <glob.h>

#ifdef KILN_HAVE_OPENCL
#define OPENCL_DRIVER (&kiln_opencl_driver)
#else
#define OPENCL_DRIVER NULL
#endif

/* Opening OpenCL loads every vendor's runtime, each with its own compiler. A GPU's runtime needs
 * one of these nodes, so without them the search could find nothing better than the CPU device. */
static bool has_gpu_node(void)
{
    glob_t nodes;
    bool found = glob("/dev/{dri/renderD*,dxg,kgsl-3d0,mali0}", GLOB_BRACE, NULL, &nodes) == 0;
    globfree(&nodes);
    return found;
}

const kiln_driver_row kiln_drivers[KILN_DRIVER_COUNT] = {
    [KILN_DRIVER_CUDA] = {"cuda", KILN_FAMILY_NVIDIA, NULL, NULL},
    [KILN_DRIVER_HSA] = {"hsa", KILN_FAMILY_AMD, NULL, NULL},
    [KILN_DRIVER_OPENCL] = {"opencl", KILN_FAMILY_SPIRV, OPENCL_DRIVER, has_gpu_node},
    [KILN_DRIVER_CPU] = {"cpu", KILN_FAMILY_CPU, &kiln_cpu_driver, NULL},
};

const char *kiln_driver_name(size_t index)
{
    return index < KILN_DRIVER_COUNT ? kiln_drivers[index].name : NULL;
}
