#include "tests/doubles/cuda/tests/fixture.h"

#include <string.h>

void pose_as(const char *cards)
{
    g_setenv("FAKE_GPU_CUDA", cards, TRUE);
    g_setenv("FAKE_GPU_QUIET", "1", TRUE);
    g_unsetenv("CUDA_VISIBLE_DEVICES");
}

CUcontext use_card(int ordinal)
{
    CUcontext context;
    CU(cuInit(0));
    CU(cuDevicePrimaryCtxRetain(&context, ordinal));
    CU(cuCtxSetCurrent(context));
    return context;
}

CUcontext start(void)
{
    pose_as("sm_86");
    return use_card(0);
}

CUstream new_stream(void)
{
    CUstream stream;
    CU(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
    return stream;
}

CUevent new_event(void)
{
    CUevent event;
    CU(cuEventCreate(&event, CU_EVENT_DEFAULT));
    return event;
}

CUdeviceptr new_device_memory(size_t bytes)
{
    CUdeviceptr address;
    CU(cuMemAlloc(&address, bytes));
    return address;
}

void *new_host_memory(size_t bytes)
{
    void *memory;
    CU(cuMemHostAlloc(&memory, bytes, CU_MEMHOSTALLOC_PORTABLE));
    return memset(memory, 0, bytes);
}

static void wait_at_gate(void *gate)
{
    sem_wait(gate);
}

sem_t *hold(CUstream stream)
{
    sem_t *gate = new_host_memory(sizeof *gate);
    sem_init(gate, 0, 0);
    CU(cuLaunchHostFunc(stream, wait_at_gate, gate));
    return gate;
}

static _Atomic bool *release_flag;

static void *release(void *gate)
{
    g_usleep(20000);
    *release_flag = true;
    sem_post(gate);
    return NULL;
}

void release_later(sem_t *gate, _Atomic bool *released)
{
    *released = false;
    release_flag = released;
    g_thread_unref(g_thread_new(NULL, release, gate));
}

CUfunction kernel_of(const char *declarations, const char *body)
{
    const char *text = test_format(
        PTX_HEADER
        "%s\n.entry k(.param .u64 out) {\n"
        ".reg .pred %%p<8>; .reg .b16 %%h<8>; .reg .b32 %%r<8>; .reg .b64 %%d<8>, %%out, %%id;\n"
        "ld.param.u64 %%out, [out];\n"
        "{ .reg .b32 x, y, z; mov.u32 x, %%ctaid.x; mov.u32 y, %%ntid.x; mov.u32 z, %%tid.x;\n"
        "  mad.lo.u32 x, x, y, z; cvt.u64.u32 %%id, x; }\n%s\n}\n",
        declarations, body);
    CUmodule module;
    CUfunction kernel;
    char log[200] = "";
    CUjit_option keys[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
    CUresult result =
        cuModuleLoadDataEx(&module, text, 2, keys, (void *[]){log, (void *)sizeof log});
    ck_assert_msg(result == CUDA_SUCCESS, "%s\n%s", log, body);
    CU(cuModuleGetFunction(&kernel, module, "k"));
    CU(cuFuncGetAttribute(&(int){0}, CU_FUNC_ATTRIBUTE_NUM_REGS, kernel));
    return kernel;
}

CUresult launch(CUfunction kernel, unsigned blocks, unsigned threads, CUstream stream, void *out)
{
    return cuLaunchKernel(kernel, blocks, 1, 1, threads, 1, 1, 0, stream, (void *[]){&out}, NULL);
}

CUresult run(CUfunction kernel, unsigned blocks, unsigned threads, void *out)
{
    CU(launch(kernel, blocks, threads, NULL, out));
    return cuCtxSynchronize();
}
