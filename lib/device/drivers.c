#include "lib/device/drivers.h"

#include "config.h"
#include "lib/check/check.h"

#include <glob.h>
#include <unistd.h>

#ifdef KILN_HAVE_HSA
#define HSA_DRIVER (&kiln_hsa_driver)
#else
#define HSA_DRIVER NULL
#endif

#ifdef KILN_HAVE_CUDA
#define CUDA_DRIVER (&kiln_cuda_driver)
#else
#define CUDA_DRIVER NULL
#endif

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

/* Loading ROCm takes milliseconds, and it can do nothing without its node, or WSL's. */
static bool has_rocm_node(void)
{
    return access("/dev/kfd", F_OK) == 0 || access("/dev/dxg", F_OK) == 0;
}

const kiln_driver_row kiln_drivers[KILN_DRIVER_COUNT] = {
    [KILN_DRIVER_CUDA] = {"cuda", KILN_FAMILY_NVIDIA, CUDA_DRIVER, NULL},
    [KILN_DRIVER_HSA] = {"hsa", KILN_FAMILY_AMD, HSA_DRIVER, has_rocm_node},
    [KILN_DRIVER_OPENCL] = {"opencl", KILN_FAMILY_SPIRV, OPENCL_DRIVER, has_gpu_node},
    [KILN_DRIVER_CPU] = {"cpu", KILN_FAMILY_CPU, &kiln_cpu_driver, NULL},
    [KILN_DRIVER_CHECK] = {"check", KILN_FAMILY_CPU, &kiln_check_driver, NULL},
};

const char *kiln_driver_name(size_t index)
{
    return index < KILN_DRIVER_COUNT ? kiln_drivers[index].name : NULL;
}
