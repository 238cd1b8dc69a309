/* Lets the host code beside the kernels parse. Kiln never compiles or runs it, but its launches
 * say which templates to instantiate. So these functions take any arguments, and have no bodies. */
#pragma once

#include "driver_types.h"

/* clang turns <<<...>>> into a call of one of these. */
extern "C" int cudaConfigureCall(dim3 grid, dim3 block, size_t shared = 0, cudaStream_t = nullptr);
extern "C" int __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared = 0,
                                           cudaStream_t = nullptr);

const char *cudaGetErrorName(cudaError_t), *cudaGetErrorString(cudaError_t);
cudaExtent make_cudaExtent(size_t width, size_t height, size_t depth);
cudaPos make_cudaPos(size_t x, size_t y, size_t z);
cudaPitchedPtr make_cudaPitchedPtr(void *memory, size_t pitch, size_t width, size_t height);

typedef cudaError_t __kiln_host_call(...);

__kiln_host_call cudaGetLastError, cudaPeekAtLastError, cudaDriverGetVersion, cudaRuntimeGetVersion;

__kiln_host_call cudaChooseDevice, cudaDeviceCanAccessPeer, cudaDeviceDisablePeerAccess,
    cudaDeviceEnablePeerAccess, cudaDeviceGetAttribute, cudaDeviceGetLimit, cudaDeviceGetPCIBusId,
    cudaDeviceGetSharedMemConfig, cudaDeviceGetStreamPriorityRange, cudaDeviceReset,
    cudaDeviceSetCacheConfig, cudaDeviceSetLimit, cudaDeviceSetSharedMemConfig,
    cudaDeviceSynchronize, cudaGetDevice, cudaGetDeviceCount, cudaGetDeviceProperties,
    cudaSetDevice, cudaSetDeviceFlags, cudaThreadExit, cudaThreadSynchronize;

__kiln_host_call cudaFree, cudaFreeAsync, cudaFreeHost, cudaGetSymbolAddress, cudaGetSymbolSize,
    cudaHostAlloc, cudaHostGetDevicePointer, cudaHostRegister, cudaHostUnregister, cudaMalloc,
    cudaMalloc3D, cudaMallocAsync, cudaMallocHost, cudaMallocManaged, cudaMallocPitch,
    cudaMemAdvise, cudaMemGetInfo, cudaMemPrefetchAsync, cudaPointerGetAttributes;

__kiln_host_call cudaMemcpy, cudaMemcpy2D, cudaMemcpy2DAsync, cudaMemcpy3D, cudaMemcpy3DAsync,
    cudaMemcpyAsync, cudaMemcpyFromSymbol, cudaMemcpyFromSymbolAsync, cudaMemcpyPeer,
    cudaMemcpyPeerAsync, cudaMemcpyToSymbol, cudaMemcpyToSymbolAsync, cudaMemset, cudaMemset2D,
    cudaMemset2DAsync, cudaMemset3D, cudaMemsetAsync;

__kiln_host_call cudaEventCreate, cudaEventCreateWithFlags, cudaEventDestroy, cudaEventElapsedTime,
    cudaEventQuery, cudaEventRecord, cudaEventSynchronize, cudaStreamAddCallback,
    cudaStreamAttachMemAsync, cudaStreamCreate, cudaStreamCreateWithFlags,
    cudaStreamCreateWithPriority, cudaStreamDestroy, cudaStreamQuery, cudaStreamSynchronize,
    cudaStreamWaitEvent;

__kiln_host_call cudaGraphCreate, cudaGraphDestroy, cudaGraphExecDestroy, cudaGraphInstantiate,
    cudaGraphLaunch, cudaStreamBeginCapture, cudaStreamEndCapture;

__kiln_host_call cudaFuncGetAttributes, cudaFuncSetAttribute, cudaFuncSetCacheConfig,
    cudaFuncSetSharedMemConfig, cudaLaunchCooperativeKernel, cudaLaunchHostFunc, cudaLaunchKernel,
    cudaOccupancyMaxActiveBlocksPerMultiprocessor, cudaOccupancyMaxPotentialBlockSize;
