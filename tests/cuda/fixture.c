#include "tests/cuda/fixture.h"

#include "tests/doubles/common/calls.h"

#include <dlfcn.h>

void *double_symbol(const char *name)
{
    void *symbol = dlsym(dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD), name);
    ck_assert_msg(symbol, "the double lacks %s", name);
    return symbol;
}

uint64_t calls(const char *function)
{
    return DOUBLE(fake_gpu_calls)(function);
}

void inject(const char *rules)
{
    DOUBLE(fake_gpu_fail)(rules);
}

kiln_queue *start(const char *cards)
{
    g_setenv("FAKE_GPU_QUIET", "1", TRUE);
    test_use_fake_gpu(cards);
    return in_order_queue(selected(NULL, "cuda:0"));
}

CUcontext bind_card(int ordinal)
{
    CUcontext context = NULL;
    CU(cuDevicePrimaryCtxRetain, &context, ordinal);
    CU(cuCtxSetCurrent, context);
    return context;
}

static void wait_at_gate(void *gate)
{
    sem_wait(gate);
}

sem_t *hold(CUstream stream)
{
    static sem_t gate;
    sem_init(&gate, 0, 0);
    CU(cuLaunchHostFunc, stream, wait_at_gate, &gate);
    return &gate;
}

CUstream stream_of(kiln_queue *queue)
{
    CUstream stream = NULL;
    ASSERT_OK(kiln_cuda_queue_stream(queue, &stream));
    return stream;
}

kiln_kernel *opencl_kernel(const char *source)
{
    return new_kernel(NULL, KILN_LANGUAGE_OPENCL_C, source, "sample");
}

uint32_t *device_cells(kiln_queue *queue, size_t count)
{
    uint32_t *cells = kiln_malloc_device(queue, count * sizeof *cells);
    ck_assert_msg(cells, "%s", kiln_error_message());
    ASSERT_OK(kiln_fill(queue, cells, "", 1, count * sizeof *cells, NULL));
    ASSERT_OK(kiln_queue_wait(queue));
    return cells;
}

uint32_t read_cell(kiln_queue *queue, const uint32_t *cell)
{
    uint32_t value = 0;
    ASSERT_OK(kiln_copy(queue, &value, cell, sizeof value, NULL));
    ASSERT_OK(kiln_queue_wait(queue));
    return value;
}
