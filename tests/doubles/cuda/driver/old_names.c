/* The real library keeps an old ABI under each of these names, which cuda.h turns into NAME_v2. So
 * dlsym finds them, and gives the wrong function. */
#include "tests/doubles/common/report.h"

#define OLD(name)                                                                     \
    __attribute__((visibility("default"))) void name(void)                            \
    {                                                                                 \
        fake_broken_rule("%s is the old function: bind %s_v2 instead", #name, #name); \
    }

OLD(cuCtxCreate)
OLD(cuCtxDestroy)
OLD(cuCtxPopCurrent)
OLD(cuCtxPushCurrent)
OLD(cuDevicePrimaryCtxRelease)
OLD(cuDevicePrimaryCtxReset)
OLD(cuDevicePrimaryCtxSetFlags)
OLD(cuDeviceTotalMem)
OLD(cuEventDestroy)
OLD(cuMemAlloc)
OLD(cuMemAllocHost)
OLD(cuMemFree)
OLD(cuMemGetAddressRange)
OLD(cuMemGetInfo)
OLD(cuMemHostGetDevicePointer)
OLD(cuMemHostRegister)
OLD(cuMemcpy2D)
OLD(cuMemcpy2DAsync)
OLD(cuMemcpy3D)
OLD(cuMemcpy3DAsync)
OLD(cuMemcpyDtoD)
OLD(cuMemcpyDtoDAsync)
OLD(cuMemcpyDtoH)
OLD(cuMemcpyDtoHAsync)
OLD(cuMemcpyHtoD)
OLD(cuMemcpyHtoDAsync)
OLD(cuMemsetD8)
OLD(cuMemsetD16)
OLD(cuMemsetD32)
OLD(cuModuleGetGlobal)
OLD(cuStreamDestroy)
OLD(cuStreamWaitValue32)
