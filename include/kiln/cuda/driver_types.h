/* The types of host code: see cuda_runtime_api.h. Their values and layouts are not CUDA's. */
#pragma once

#include "vector_types.h"

#include <stddef.h>

typedef enum cudaError {
    cudaSuccess,
    cudaErrorAssert,
    cudaErrorCudartUnloading,
    cudaErrorIllegalAddress,
    cudaErrorInitializationError,
    cudaErrorInsufficientDriver,
    cudaErrorInvalidConfiguration,
    cudaErrorInvalidDevice,
    cudaErrorInvalidDeviceFunction,
    cudaErrorInvalidDevicePointer,
    cudaErrorInvalidMemcpyDirection,
    cudaErrorInvalidResourceHandle,
    cudaErrorInvalidSymbol,
    cudaErrorInvalidValue,
    cudaErrorLaunchFailure,
    cudaErrorLaunchOutOfResources,
    cudaErrorLaunchTimeout,
    cudaErrorMemoryAllocation,
    cudaErrorMisalignedAddress,
    cudaErrorNoDevice,
    cudaErrorNoKernelImageForDevice,
    cudaErrorNotReady,
    cudaErrorNotSupported,
    cudaErrorPeerAccessAlreadyEnabled,
    cudaErrorUnknown,
} cudaError_t;

typedef struct CUstream_st *cudaStream_t;
typedef struct CUevent_st *cudaEvent_t;
typedef struct CUgraph_st *cudaGraph_t;
typedef struct CUgraphExec_st *cudaGraphExec_t;
typedef struct CUgraphNode_st *cudaGraphNode_t;
constexpr cudaStream_t cudaStreamLegacy = nullptr, cudaStreamPerThread = nullptr;

enum cudaMemcpyKind {
    cudaMemcpyDefault,
    cudaMemcpyDeviceToDevice,
    cudaMemcpyDeviceToHost,
    cudaMemcpyHostToDevice,
    cudaMemcpyHostToHost,
};

enum cudaDeviceAttr {
    cudaDevAttrClockRate,
    cudaDevAttrComputeCapabilityMajor,
    cudaDevAttrComputeCapabilityMinor,
    cudaDevAttrComputeMode,
    cudaDevAttrConcurrentKernels,
    cudaDevAttrConcurrentManagedAccess,
    cudaDevAttrCooperativeLaunch,
    cudaDevAttrGlobalMemoryBusWidth,
    cudaDevAttrL2CacheSize,
    cudaDevAttrManagedMemory,
    cudaDevAttrMaxBlockDimX,
    cudaDevAttrMaxBlockDimY,
    cudaDevAttrMaxBlockDimZ,
    cudaDevAttrMaxBlocksPerMultiprocessor,
    cudaDevAttrMaxGridDimX,
    cudaDevAttrMaxGridDimY,
    cudaDevAttrMaxGridDimZ,
    cudaDevAttrMaxRegistersPerBlock,
    cudaDevAttrMaxRegistersPerMultiprocessor,
    cudaDevAttrMaxSharedMemoryPerBlock,
    cudaDevAttrMaxSharedMemoryPerBlockOptin,
    cudaDevAttrMaxSharedMemoryPerMultiprocessor,
    cudaDevAttrMaxThreadsPerBlock,
    cudaDevAttrMaxThreadsPerMultiProcessor,
    cudaDevAttrMemoryClockRate,
    cudaDevAttrMemoryPoolsSupported,
    cudaDevAttrMultiProcessorCount,
    cudaDevAttrTotalConstantMemory,
    cudaDevAttrWarpSize,
};

/* Flags and options, which the functions take as any integer. */
enum {
    cudaComputeModeDefault,
    cudaComputeModeProhibited,
    cudaCpuDeviceId,
    cudaDeviceMapHost,
    cudaDeviceScheduleAuto,
    cudaDeviceScheduleBlockingSync,
    cudaDeviceScheduleSpin,
    cudaDeviceScheduleYield,
    cudaEventBlockingSync,
    cudaEventDefault,
    cudaEventDisableTiming,
    cudaFuncAttributeMaxDynamicSharedMemorySize,
    cudaFuncAttributePreferredSharedMemoryCarveout,
    cudaFuncCachePreferEqual,
    cudaFuncCachePreferL1,
    cudaFuncCachePreferNone,
    cudaFuncCachePreferShared,
    cudaHostAllocDefault,
    cudaHostAllocMapped,
    cudaHostAllocPortable,
    cudaHostAllocWriteCombined,
    cudaHostRegisterDefault,
    cudaHostRegisterMapped,
    cudaHostRegisterPortable,
    cudaLimitMallocHeapSize,
    cudaLimitPrintfFifoSize,
    cudaLimitStackSize,
    cudaMemAdviseSetAccessedBy,
    cudaMemAdviseSetPreferredLocation,
    cudaMemAdviseSetReadMostly,
    cudaMemAttachGlobal,
    cudaMemAttachHost,
    cudaMemAttachSingle,
    cudaMemoryTypeDevice,
    cudaMemoryTypeHost,
    cudaMemoryTypeManaged,
    cudaMemoryTypeUnregistered,
    cudaSharedMemBankSizeDefault,
    cudaSharedMemBankSizeEightByte,
    cudaSharedMemBankSizeFourByte,
    cudaSharedmemCarveoutMaxL1,
    cudaSharedmemCarveoutMaxShared,
    cudaStreamCaptureModeGlobal,
    cudaStreamCaptureModeRelaxed,
    cudaStreamCaptureModeThreadLocal,
    cudaStreamDefault,
    cudaStreamNonBlocking,
};

struct cudaDeviceProp {
    char name[256];
    size_t totalGlobalMem, totalConstMem, memPitch, textureAlignment, texturePitchAlignment;
    size_t sharedMemPerBlock, sharedMemPerBlockOptin, sharedMemPerMultiprocessor;
    int major, minor, multiProcessorCount, warpSize, clockRate, computeMode;
    int maxThreadsPerBlock, maxThreadsDim[3], maxGridSize[3];
    int maxThreadsPerMultiProcessor, maxBlocksPerMultiProcessor;
    int regsPerBlock, regsPerMultiprocessor, l2CacheSize, memoryClockRate, memoryBusWidth;
    int asyncEngineCount, canMapHostMemory, concurrentKernels, concurrentManagedAccess;
    int cooperativeLaunch, deviceOverlap, ECCEnabled, integrated, kernelExecTimeoutEnabled;
    int maxTexture1D, maxTexture2D[2], maxTexture3D[3], isMultiGpuBoard, tccDriver;
    int computePreemptionSupported, pageableMemoryAccess, streamPrioritiesSupported;
    int managedMemory, unifiedAddressing, pciBusID, pciDeviceID, pciDomainID;
};

struct cudaFuncAttributes {
    size_t sharedSizeBytes, constSizeBytes, localSizeBytes;
    int maxThreadsPerBlock, maxDynamicSharedSizeBytes, numRegs, ptxVersion, binaryVersion;
};

struct cudaPointerAttributes {
    int type, device;
    void *devicePointer, *hostPointer;
};

struct cudaPos {
    size_t x, y, z;
};

struct cudaExtent {
    size_t width, height, depth;
};

struct cudaPitchedPtr {
    void *ptr;
    size_t pitch, xsize, ysize;
};

struct cudaMemcpy3DParms {
    void *srcArray, *dstArray;
    cudaPos srcPos, dstPos;
    cudaPitchedPtr srcPtr, dstPtr;
    cudaExtent extent;
    cudaMemcpyKind kind;
};
