/* The functions of libcuda that Kiln calls. cuda.h maps plain names to the newest variants, which
 * older drivers lack, so each is bound by its exported name and typed by the version that gave it
 * that form. All of them are in CUDA 11.0. */
#ifndef KILN_LIB_CUDA_API_H
#define KILN_LIB_CUDA_API_H

#include <cudaTypedefs.h>
#include <kiln.h>

/* X(name after "cu", suffix of the symbol, version) */
#define KILN_CUDA_SYMBOLS(X)                 \
    X(CtxEnablePeerAccess, "", 4000)         \
    X(CtxGetCurrent, "", 4000)               \
    X(CtxPopCurrent, "_v2", 4000)            \
    X(CtxPushCurrent, "_v2", 4000)           \
    X(DeviceCanAccessPeer, "", 4000)         \
    X(DeviceGet, "", 2000)                   \
    X(DeviceGetAttribute, "", 2000)          \
    X(DeviceGetCount, "", 2000)              \
    X(DeviceGetName, "", 2000)               \
    X(DevicePrimaryCtxRelease, "_v2", 11000) \
    X(DevicePrimaryCtxRetain, "", 7000)      \
    X(DeviceTotalMem, "_v2", 3020)           \
    X(DriverGetVersion, "", 2020)            \
    X(EventCreate, "", 2000)                 \
    X(EventDestroy, "_v2", 4000)             \
    X(EventElapsedTime, "", 2000)            \
    X(EventQuery, "", 2000)                  \
    X(EventRecord, "", 2000)                 \
    X(EventSynchronize, "", 2000)            \
    X(FuncGetAttribute, "", 2020)            \
    X(FuncSetAttribute, "", 9000)            \
    X(GetErrorName, "", 6000)                \
    X(Init, "", 2000)                        \
    X(LaunchKernel, "", 4000)                \
    X(MemAlloc, "_v2", 3020)                 \
    X(MemAllocManaged, "", 6000)             \
    X(MemFree, "_v2", 3020)                  \
    X(MemFreeHost, "", 2000)                 \
    X(MemGetInfo, "_v2", 3020)               \
    X(MemHostAlloc, "", 2020)                \
    X(MemPrefetchAsync, "", 8000)            \
    X(MemcpyAsync, "", 4000)                 \
    X(MemcpyPeerAsync, "", 4000)             \
    X(MemsetD16Async, "", 3020)              \
    X(MemsetD32Async, "", 3020)              \
    X(MemsetD8Async, "", 3020)               \
    X(ModuleGetFunction, "", 2000)           \
    X(ModuleLoadDataEx, "", 2010)            \
    X(ModuleUnload, "", 2000)                \
    X(PointerGetAttributes, "", 7000)        \
    X(StreamCreate, "", 2000)                \
    X(StreamDestroy, "_v2", 4000)            \
    X(StreamGetCtx, "", 9020)                \
    X(StreamIsCapturing, "", 10000)          \
    X(StreamQuery, "", 2000)                 \
    X(StreamSynchronize, "", 2000)           \
    X(StreamWaitEvent, "", 3020)             \
    X(ThreadExchangeStreamCaptureMode, "", 10010)

#define KILN_CUDA_FIELD(name, suffix, version) PFN_cu##name##_v##version name;
typedef struct {
    KILN_CUDA_SYMBOLS(KILN_CUDA_FIELD)
} kiln_cuda_api;

/* Constant once kiln_cuda_bind has succeeded. */
extern kiln_cuda_api kiln_cu;
kiln_status kiln_cuda_bind(void);

#endif
