/* cuda.h, and the older functions that its macros hide. The library exports only these. */
#ifndef KILN_TESTS_DOUBLES_CUDA_DRIVER_API_H
#define KILN_TESTS_DOUBLES_CUDA_DRIVER_API_H

#pragma GCC visibility push(default)
#include <cuda.h>

#undef cuDeviceGetUuid
#undef cuEventElapsedTime
#undef cuGetProcAddress
#undef cuMemPrefetchAsync

CUresult cuCtxCreate_v2(CUcontext *pctx, unsigned flags, CUdevice dev);
CUresult cuDeviceGetUuid(CUuuid *uuid, CUdevice dev);
CUresult cuEventElapsedTime(float *pMilliseconds, CUevent hStart, CUevent hEnd);
CUresult cuGetProcAddress(const char *symbol, void **pfn, int cudaVersion, cuuint64_t flags);
CUresult cuMemPrefetchAsync(CUdeviceptr devPtr, size_t count, CUdevice dstDevice, CUstream hStream);
#pragma GCC visibility pop

#endif
