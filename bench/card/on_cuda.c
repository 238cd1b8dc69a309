#include "bench/card/on_cuda.h"

#include <cuda.h>
#include <dlfcn.h>

/* cuda.h turns these names into those of the current versions. */
#define FUNCTIONS(X)            \
    X(cuCtxSetCurrent)          \
    X(cuDeviceGet)              \
    X(cuDevicePrimaryCtxRetain) \
    X(cuGetErrorName)           \
    X(cuInit)                   \
    X(cuLaunchKernel)           \
    X(cuMemAlloc)               \
    X(cuMemFree)                \
    X(cuMemHostAlloc)           \
    X(cuMemcpyAsync)            \
    X(cuModuleGetFunction)      \
    X(cuModuleLoadDataEx)       \
    X(cuStreamCreate)           \
    X(cuStreamDestroy)          \
    X(cuStreamSynchronize)
#define AS_FIELD(name) __typeof__(name) *(name);
#define AS_LOOKUP(name) cuda.name = find(library, G_STRINGIFY(name));
#define MUST(call) must(cuda.call, #call)

static const char empty_ptx[] = ".version 6.0\n.target sm_50\n.address_size 64\n"
                                ".visible .entry empty()\n{\n\tret;\n}\n";

static struct {
    FUNCTIONS(AS_FIELD)
} cuda;

static int chosen_ordinal;
static const char *chosen_ptx;
static CUstream stream;
static CUfunction function;

void cuda_choose_device(int ordinal)
{
    chosen_ordinal = ordinal;
}

void cuda_choose_ptx(const char *ptx)
{
    chosen_ptx = ptx;
}

static const char *error_name(CUresult result)
{
    const char *name = NULL;
    cuda.cuGetErrorName(result, &name);
    return name ? name : "an unknown error";
}

static void must(CUresult result, const char *call)
{
    if (result != CUDA_SUCCESS)
        bench_fail("%s gave %s", call, error_name(result));
}

static void *find(void *library, const char *name)
{
    void *symbol = library ? dlsym(library, name) : NULL;
    if (!symbol)
        bench_fail("%s", dlerror());
    return symbol;
}

static device_summary open_device(void)
{
    void *library = dlopen("libcuda.so.1", RTLD_NOW);
    FUNCTIONS(AS_LOOKUP)
    CUdevice device = 0;
    CUcontext context = NULL;
    MUST(cuInit(0));
    MUST(cuDeviceGet(&device, chosen_ordinal));
    MUST(cuDevicePrimaryCtxRetain(&context, device));
    MUST(cuCtxSetCurrent(context));
    MUST(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
    return (device_summary){0};
}

const char *cuda_refusal(const char *ptx)
{
    CUmodule module = NULL;
    CUresult result = cuda.cuModuleLoadDataEx(&module, ptx, 0, NULL, NULL);
    return result == CUDA_SUCCESS ? NULL : error_name(result);
}

static void build(const problem *p)
{
    CUmodule module = NULL;
    const char *ptx = g_str_equal(p->name, "empty") ? empty_ptx : chosen_ptx;
    MUST(cuModuleLoadDataEx(&module, ptx, 0, NULL, NULL));
    MUST(cuModuleGetFunction(&function, module, p->name));
}

static void *allocate(size_t bytes)
{
    CUdeviceptr address = 0;
    MUST(cuMemAlloc(&address, bytes));
    return (void *)address; /* NOLINT(performance-no-int-to-ptr) */
}

static void *allocate_pinned(size_t bytes)
{
    void *memory = NULL;
    MUST(cuMemHostAlloc(&memory, bytes, 0));
    return memory;
}

static void wait_for_stream(void)
{
    MUST(cuStreamSynchronize(stream));
}

static void write_memory(void *memory, const void *from, size_t bytes)
{
    MUST(cuMemcpyAsync((CUdeviceptr)memory, (CUdeviceptr)from, bytes, stream));
    wait_for_stream();
}

static void read_memory(void *to, void *memory, size_t bytes)
{
    write_memory(to, memory, bytes);
}

/* What OpenCL passes as a local argument, CUDA sizes in the launch. */
static void launch(const problem *p, const kiln_arg *args)
{
    void *values[MAX_ARGUMENTS];
    size_t count = 0, shared_bytes = 0;
    for (size_t i = 0; i < p->argument_count; i++) {
        if (args[i].value)
            values[count++] = (void *)args[i].value;
        else
            shared_bytes += args[i].bytes;
    }
    unsigned grid[] = {1, 1, 1}, block[] = {1, 1, 1};
    for (unsigned dim = 0; dim < p->global.dims; dim++) {
        block[dim] = p->local.size[dim];
        grid[dim] = p->global.size[dim] / block[dim];
    }
    MUST(cuLaunchKernel(function, grid[0], grid[1], grid[2], block[0], block[1], block[2],
                        shared_bytes, stream, count ? values : NULL, NULL));
}

static void free_memory(void *memory)
{
    MUST(cuMemFree((CUdeviceptr)memory));
}

static void close_device(void)
{
    MUST(cuStreamDestroy(stream));
}

const runtime cuda_runtime = {
    .open = open_device,
    .build = build,
    .allocate = allocate,
    .allocate_pinned = allocate_pinned,
    .write = write_memory,
    .read = read_memory,
    .launch = launch,
    .wait = wait_for_stream,
    .free = free_memory,
    .close = close_device,
};
