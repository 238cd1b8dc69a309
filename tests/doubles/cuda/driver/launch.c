/* Checks a launch against the limits, copies its parameters, and hands it to the interpreter. */
#include "tests/doubles/cuda/driver/memory.h"
#include "tests/doubles/cuda/driver/modules.h"
#include "tests/doubles/cuda/driver/streams.h"

typedef struct {
    command base;
    ptx_launch launch;
} kernel_command;

static bool may_access(const ptx_launch *launch, const fake_block *block)
{
    return memory_is_mapped(launch->owner, block);
}

static CUresult run_kernel(command *base)
{
    static const CUresult results[] = {
        [PTX_FINISHED] = CUDA_SUCCESS,
        [PTX_ILLEGAL_ADDRESS] = CUDA_ERROR_ILLEGAL_ADDRESS,
        [PTX_MISALIGNED_ADDRESS] = CUDA_ERROR_MISALIGNED_ADDRESS,
        [PTX_INVALID_ADDRESS_SPACE] = CUDA_ERROR_INVALID_ADDRESS_SPACE,
        [PTX_INVALID_PC] = CUDA_ERROR_INVALID_PC,
        [PTX_STACK_OVERFLOW] = CUDA_ERROR_HARDWARE_STACK_ERROR,
        [PTX_DEADLOCK] = CUDA_ERROR_LAUNCH_TIMEOUT,
        [PTX_TRAP] = CUDA_ERROR_LAUNCH_FAILED,
        [PTX_ASSERT] = CUDA_ERROR_ASSERT,
    };
    const ptx_launch *launch = &((kernel_command *)base)->launch;
    return launch->printed ? results[ptx_run(launch)] : CUDA_SUCCESS;
}

static void clear_kernel(command *base)
{
    ptx_launch *launch = &((kernel_command *)base)->launch;
    g_free(launch->parameters);
    if (!launch->printed)
        return;
    g_string_append_len(base->owner->printed, launch->printed->str, (gssize)launch->printed->len);
    base->owner->has_printed |= launch->printed->len > 0;
    g_string_free(launch->printed, TRUE);
}

static CUresult check_sizes(const ptx_launch *launch, const function *launched)
{
    static const unsigned max_block[3] = {MAX_BLOCK_THREADS, MAX_BLOCK_THREADS, MAX_BLOCK_Z};
    const unsigned *max_grid = launched->parent->owner->gpu->max_grid;
    const uint32_t *required = launch->kernel->required_block;
    unsigned threads = 1;
    for (unsigned i = 0; i < 3; i++) {
        REQUIRE(launch->grid[i] > 0 && launch->grid[i] <= max_grid[i], INVALID_VALUE);
        REQUIRE(launch->block[i] > 0 && launch->block[i] <= max_block[i], INVALID_VALUE);
        REQUIRE(!required[i] || launch->block[i] == required[i], INVALID_VALUE);
        threads *= launch->block[i];
    }
    REQUIRE(threads <= MAX_BLOCK_THREADS, INVALID_VALUE);
    REQUIRE(!launch->kernel->max_threads || threads <= launch->kernel->max_threads, INVALID_VALUE);
    REQUIRE(threads <= launched->max_threads, LAUNCH_OUT_OF_RESOURCES);
    REQUIRE(launch->dynamic_shared_bytes <= launched->max_dynamic_shared_bytes, INVALID_VALUE);
    return CUDA_SUCCESS;
}

static CUresult copy_buffer(const ptx_kernel *kernel, void **extra, uint8_t *out)
{
    const void *buffer = NULL;
    const size_t *bytes = NULL;
    for (; extra[0] != CU_LAUNCH_PARAM_END; extra += 2) {
        if (extra[0] == CU_LAUNCH_PARAM_BUFFER_POINTER)
            buffer = extra[1];
        else if (extra[0] == CU_LAUNCH_PARAM_BUFFER_SIZE)
            bytes = extra[1];
        else
            return CUDA_ERROR_INVALID_VALUE;
    }
    REQUIRE(buffer && bytes, INVALID_VALUE);
    if (*bytes != kernel->parameter_bytes) {
        fake_note("%s takes %u bytes of parameters, not %zu", kernel->name, kernel->parameter_bytes,
                  *bytes);
        return CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES;
    }
    memcpy(out, buffer, *bytes);
    return CUDA_SUCCESS;
}

static CUresult copy_parameters(const ptx_kernel *kernel, void **each, void **extra, uint8_t *out)
{
    REQUIRE(!each || !extra, INVALID_VALUE);
    if (extra)
        return copy_buffer(kernel, extra, out);
    fake_poison(out, kernel->parameter_bytes);
    for (unsigned i = 0; i < kernel->parameters->len; i++) {
        ptx_span span = g_array_index(kernel->parameters, ptx_span, i);
        REQUIRE(each && each[i], INVALID_VALUE);
        memcpy(out + span.offset, each[i], span.bytes);
    }
    return CUDA_SUCCESS;
}

static void submit(stream *line, ptx_launch launch)
{
    static const command_kind kind = {.name = "kernel", .run = run_kernel, .clear = clear_kernel};
    fake_trace("launch %s grid %u %u %u block %u %u %u shared %u", launch.kernel->name,
               launch.grid[0], launch.grid[1], launch.grid[2], launch.block[0], launch.block[1],
               launch.block[2], launch.dynamic_shared_bytes);
    /* One that is to be skipped has nowhere to print. */
    launch.printed = fake_setting_number("FAKE_GPU_SKIP_KERNELS", 0) ? NULL : g_string_new(NULL);
    kernel_command *created = command_create(&kind, sizeof *created);
    created->launch = launch;
    context_flush_printed(line->owner);
    stream_submit(line, &created->base);
}

CUresult cuLaunchKernel(CUfunction f, unsigned gridDimX, unsigned gridDimY, unsigned gridDimZ,
                        unsigned blockDimX, unsigned blockDimY, unsigned blockDimZ,
                        unsigned sharedMemBytes, CUstream hStream, void **kernelParams,
                        void **extra)
{
    ENTER_CONTEXT();
    stream *line;
    TRY(stream_for_work(hStream, &line));
    function *launched = handle_find(HANDLE_FUNCTION, f);
    REQUIRE(launched && launched->parent->owner == current && line->owner == current,
            INVALID_HANDLE);
    TRY(function_load(launched));
    ptx_launch launch = {
        .module = launched->parent->code,
        .kernel = launched->kernel,
        .grid = {gridDimX, gridDimY, gridDimZ},
        .block = {blockDimX, blockDimY, blockDimZ},
        .dynamic_shared_bytes = sharedMemBytes,
        .may_access = may_access,
        .owner = current,
    };
    TRY(check_sizes(&launch, launched));
    g_autofree uint8_t *parameters = g_malloc(launch.kernel->parameter_bytes + 1);
    TRY(copy_parameters(launch.kernel, kernelParams, extra, parameters));
    launch.parameters = g_steal_pointer(&parameters);
    submit(line, launch);
    return CUDA_SUCCESS;
}
