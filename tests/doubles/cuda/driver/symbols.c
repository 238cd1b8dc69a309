/* Look-ups by name: of functions by version, and of errors. */
#include "tests/doubles/cuda/driver/system.h"

#include <dlfcn.h>

/* The first version with each symbol, for those that a driver for CUDA 11.0 lacks. */
static const struct {
    const char *symbol;
    int version;
} recent[] = {
    {"cuMemAllocAsync", 11020},     {"cuMemFreeAsync", 11020},
    {"cuGetProcAddress", 11030},    {"cuDeviceGetUuid_v2", 11040},
    {"cuGetProcAddress_v2", 12000}, {"cuMemPrefetchAsync_v2", 12020},
    {"cuCtxCreate_v4", 12050},      {"cuEventElapsedTime_v2", 12080},
    {"cuCtxGetDevice_v2", 13000},   {"cuCtxSynchronize_v2", 13000},
};

static int first_version(const char *symbol)
{
    for (unsigned i = 0; i < G_N_ELEMENTS(recent); i++)
        if (g_str_equal(symbol, recent[i].symbol))
            return recent[i].version;
    return 0;
}

void system_check_age(const char *function)
{
    if (first_version(function) > system_version())
        fake_broken_rule("a driver for CUDA %d has no %s", system_version(), function);
}

static CUresult find_newest(const char *name, void **out, int version)
{
    REQUIRE(name && out && version <= system_version(), INVALID_VALUE);
    Dl_info self;
    dladdr(recent, &self);
    void *library = dlopen(self.dli_fname, RTLD_NOW | RTLD_NOLOAD);
    static const char *const suffixes[] = {"_v4", "_v2", ""};
    bool is_base_name = g_str_has_prefix(name, "cu") && !strchr(name, '_');
    *out = NULL;
    for (unsigned i = 0; is_base_name && !*out && i < G_N_ELEMENTS(suffixes); i++) {
        g_autofree char *symbol = g_strconcat(name, suffixes[i], NULL);
        if (first_version(symbol) <= version)
            *out = dlsym(library, symbol);
    }
    dlclose(library);
    return CUDA_SUCCESS;
}

CUresult cuGetProcAddress(const char *symbol, void **pfn, int cudaVersion, cuuint64_t flags)
{
    system_check_age(__func__);
    TRY((CUresult)fake_call(__func__));
    (void)flags;
    TRY(find_newest(symbol, pfn, cudaVersion));
    REQUIRE(*pfn, NOT_FOUND);
    return CUDA_SUCCESS;
}

CUresult cuGetProcAddress_v2(const char *symbol, void **pfn, int cudaVersion, cuuint64_t flags,
                             CUdriverProcAddressQueryResult *symbolStatus)
{
    system_check_age(__func__);
    TRY((CUresult)fake_call(__func__));
    (void)flags;
    TRY(find_newest(symbol, pfn, cudaVersion));
    if (symbolStatus)
        *symbolStatus = *pfn ? CU_GET_PROC_ADDRESS_SUCCESS : CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND;
    return CUDA_SUCCESS;
}

#define FAILURE(name, text) {CUDA_ERROR_##name, "CUDA_ERROR_" #name, text}
static const struct {
    CUresult code;
    const char *name, *text;
} results[] = {
    {CUDA_SUCCESS, "CUDA_SUCCESS", "no error"},
    FAILURE(INVALID_VALUE, "a value is out of range"),
    FAILURE(OUT_OF_MEMORY, "out of memory"),
    FAILURE(NOT_INITIALIZED, "the driver has not started"),
    FAILURE(DEINITIALIZED, "the driver is shutting down"),
    FAILURE(STUB_LIBRARY, "the driver is a stub"),
    FAILURE(DEVICE_UNAVAILABLE, "the device is busy or unavailable"),
    FAILURE(NO_DEVICE, "there is no device"),
    FAILURE(INVALID_DEVICE, "there is no such device"),
    FAILURE(INVALID_IMAGE, "the image is not valid"),
    FAILURE(INVALID_CONTEXT, "there is no valid context"),
    FAILURE(NO_BINARY_FOR_GPU, "the image has no code for the device"),
    FAILURE(ECC_UNCORRECTABLE, "the device's memory is faulty"),
    FAILURE(UNSUPPORTED_LIMIT, "the device has no such limit"),
    FAILURE(PEER_ACCESS_UNSUPPORTED, "the devices cannot reach each other"),
    FAILURE(INVALID_PTX, "the PTX did not compile"),
    FAILURE(JIT_COMPILER_NOT_FOUND, "the PTX compiler is missing"),
    FAILURE(UNSUPPORTED_PTX_VERSION, "the PTX is too new"),
    FAILURE(JIT_COMPILATION_DISABLED, "the PTX compiler is switched off"),
    FAILURE(FILE_NOT_FOUND, "there is no such file"),
    FAILURE(OPERATING_SYSTEM, "a system call failed"),
    FAILURE(INVALID_HANDLE, "a handle is not valid"),
    FAILURE(NOT_FOUND, "there is no such name"),
    FAILURE(NOT_READY, "the work has not finished"),
    FAILURE(ILLEGAL_ADDRESS, "a kernel used an illegal address"),
    FAILURE(LAUNCH_OUT_OF_RESOURCES, "the launch needs too many resources"),
    FAILURE(LAUNCH_TIMEOUT, "a kernel ran for too long"),
    FAILURE(PEER_ACCESS_ALREADY_ENABLED, "peer access is on already"),
    FAILURE(CONTEXT_IS_DESTROYED, "the context is destroyed"),
    FAILURE(ASSERT, "a kernel failed an assertion"),
    FAILURE(HOST_MEMORY_ALREADY_REGISTERED, "the memory is registered already"),
    FAILURE(HOST_MEMORY_NOT_REGISTERED, "the memory is not registered"),
    FAILURE(HARDWARE_STACK_ERROR, "a kernel overran its stack"),
    FAILURE(ILLEGAL_INSTRUCTION, "a kernel met an illegal instruction"),
    FAILURE(MISALIGNED_ADDRESS, "a kernel used a misaligned address"),
    FAILURE(INVALID_ADDRESS_SPACE, "a kernel used an address in the wrong space"),
    FAILURE(INVALID_PC, "a kernel jumped astray"),
    FAILURE(LAUNCH_FAILED, "a kernel failed"),
    FAILURE(NOT_PERMITTED, "that is not permitted"),
    FAILURE(NOT_SUPPORTED, "that is not supported"),
    FAILURE(SYSTEM_NOT_READY, "the system is not ready"),
    FAILURE(SYSTEM_DRIVER_MISMATCH, "the library does not match the kernel's driver"),
    FAILURE(COMPAT_NOT_SUPPORTED_ON_DEVICE, "the device has no forward compatibility"),
    FAILURE(UNKNOWN, "the cause is unknown"),
};

static CUresult describe(const char *function, CUresult error, bool by_name, const char **out)
{
    TRY((CUresult)fake_call(function));
    REQUIRE(out, INVALID_VALUE);
    *out = NULL;
    for (unsigned i = 0; i < G_N_ELEMENTS(results); i++)
        if (results[i].code == error)
            *out = by_name ? results[i].name : results[i].text;
    REQUIRE(*out, INVALID_VALUE);
    return CUDA_SUCCESS;
}

CUresult cuGetErrorName(CUresult error, const char **pStr)
{
    return describe(__func__, error, true, pStr);
}

CUresult cuGetErrorString(CUresult error, const char **pStr)
{
    return describe(__func__, error, false, pStr);
}
