/* Finds the GPUs, and takes a share in their primary contexts. */
#include "lib/context/log.h"
#include "lib/cuda/parts.h"

#include <stdio.h>
#include <stdlib.h>

uint32_t kiln_cuda_newest_ptx(int driver_version)
{
    uint32_t major = (uint32_t)driver_version / 1000;
    uint32_t minor = (uint32_t)driver_version % 1000 / 10;
    /* Each release has brought a new ISA, apart from 12.6. */
    return (10 * (major - 4)) + minor - (major == 12 && minor >= 6);
}

/* A driver compiles the PTX of any earlier GPU, so an old one can be given that. */
static kiln_arch fallback_for(kiln_arch arch, uint32_t newest_ptx)
{
    if (arch.processor->ptx_version <= newest_ptx)
        return (kiln_arch){0};
    do
        arch.processor--;
    while (arch.processor->suffix || arch.processor->ptx_version > newest_ptx);
    return arch;
}

/* Keeps the first failure, so that a run of queries needs one test. */
typedef struct {
    CUdevice device;
    CUresult result;
} inquiry;

static uint32_t ask(inquiry *q, CUdevice_attribute attribute)
{
    int value = 0;
    if (q->result == CUDA_SUCCESS)
        q->result = kiln_cu.DeviceGetAttribute(&value, attribute, q->device);
    return (uint32_t)value;
}

static CUresult query(kiln_cuda_device *state, kiln_device_info *info, kiln_arch_name *reported)
{
    size_t memory_bytes = 0;
    KILN_CUDA_TRY(kiln_cu.DeviceGet(&state->handle, state->ordinal));
    KILN_CUDA_TRY(kiln_cu.DeviceGetName(info->name, sizeof info->name - 1, state->handle));
    KILN_CUDA_TRY(kiln_cu.DeviceTotalMem(&memory_bytes, state->handle));
    info->memory_bytes = memory_bytes;

    inquiry q = {state->handle, CUDA_SUCCESS};
    uint32_t major = ask(&q, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
    uint32_t minor = ask(&q, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
    kiln_append(reported->text, sizeof reported->text, "sm_%u%u", major, minor);
    info->compute_units = ask(&q, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
    info->subgroup_size = ask(&q, CU_DEVICE_ATTRIBUTE_WARP_SIZE);
    info->max_group_size = ask(&q, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
    info->max_local_bytes =
        kiln_max(ask(&q, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK),
                 ask(&q, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN));
    for (unsigned dim = 0; dim < 3; dim++) {
        info->max_local_size[dim] = ask(&q, CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X + dim);
        state->limits.max_groups[dim] = ask(&q, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X + dim);
    }
    state->limits.max_items = UINT64_MAX;
    /* Without this, the host may not touch managed memory while any kernel runs. */
    state->has_shared_memory = ask(&q, CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS);
    return q.result;
}

static kiln_status describe(kiln_cuda_device *state, kiln_device_info *info)
{
    *info = (kiln_device_info){.gpu = true, .has_double = true, .state = state};
    kiln_arch_name reported = {""};
    CUresult code = query(state, info, &reported);
    if (code != CUDA_SUCCESS)
        return kiln_cuda_fail(NULL, code, "CUDA's device %d does not answer", state->ordinal);
    kiln_arch_error error;
    if (!kiln_arch_identify(reported.text, &info->arch, &error))
        return kiln_fail(KILN_ERROR_NOT_FOUND, "%s: %s", info->name, error.text);

    info->fallback = fallback_for(info->arch, kiln_cuda_newest_ptx(state->driver_version));
    info->max_arg_bytes = info->arch.processor->max_arg_bytes - sizeof(kiln_gpu_range);
    kiln_append(info->platform, sizeof info->platform, "NVIDIA's driver for CUDA %d.%d",
                state->driver_version / 1000, state->driver_version % 1000 / 10);
    return KILN_OK;
}

static kiln_status add(kiln_context *context, int ordinal, int driver_version)
{
    kiln_cuda_device *state = malloc(sizeof *state);
    if (!state)
        return kiln_no_memory("a device");
    *state = (kiln_cuda_device){
        .ordinal = ordinal, .driver_version = driver_version, .lock = PTHREAD_MUTEX_INITIALIZER};
    pthread_mutex_init(&state->clock.lock, NULL);
    kiln_cuda_pool_init(&state->pool);
    kiln_device_info info;
    kiln_status status = describe(state, &info);
    if (status == KILN_OK)
        status = kiln_device_add(context, &kiln_cuda_driver, &info);
    if (status != KILN_OK)
        free(state);
    return status;
}

static CUresult start(int *driver_version, int *count)
{
    KILN_CUDA_TRY(kiln_cu.Init(0));
    KILN_CUDA_TRY(kiln_cu.DriverGetVersion(driver_version));
    KILN_CUDA_TRY(kiln_cu.DeviceGetCount(count));
    return *count > 0 ? CUDA_SUCCESS : CUDA_ERROR_NO_DEVICE;
}

kiln_status kiln_cuda_discover(kiln_context *context)
{
    KILN_TRY(kiln_cuda_bind());
    int driver_version = 0, count = 0;
    CUresult code = start(&driver_version, &count);
    if (code != CUDA_SUCCESS)
        return kiln_cuda_fail(NULL, code, "CUDA cannot start");

    bool any = false;
    for (int ordinal = 0; ordinal < count; ordinal++) {
        if (add(context, ordinal, driver_version) == KILN_OK)
            any = true;
        else if (count > 1)
            kiln_log(context, KILN_LOG_WARN, "skipping a GPU: %s", kiln_error_message());
    }
    return any ? KILN_OK : KILN_ERROR_NOT_FOUND;
}

static kiln_status open_transfer_streams(kiln_device *device)
{
    KILN_CUDA_ENTER(device);
    kiln_cuda_device *state = kiln_cuda_state(device);
    CUresult code = CUDA_SUCCESS;
    if (!state->uploads)
        code = kiln_cu.StreamCreate(&state->uploads, CU_STREAM_NON_BLOCKING);
    if (code == CUDA_SUCCESS)
        code = kiln_cu.StreamCreate(&state->downloads, CU_STREAM_NON_BLOCKING);
    if (code != CUDA_SUCCESS)
        return kiln_cuda_fail(device, code, "cannot open %s", device->selector);
    return KILN_OK;
}

/* What a failed attempt has made is kept for the next one, or for closing. */
kiln_status kiln_cuda_open(kiln_device *device)
{
    KILN_CUDA_RELAX();
    kiln_cuda_device *state = kiln_cuda_state(device);
    CUcontext context = state->context;
    CUresult code =
        context ? CUDA_SUCCESS : kiln_cu.DevicePrimaryCtxRetain(&context, state->handle);
    if (code != CUDA_SUCCESS)
        return kiln_cuda_fail(
            NULL, code,
            "cannot open %s (%s), which another process may have to itself or have filled",
            device->selector, device->info.name);
    state->context = context;
    return open_transfer_streams(device);
}

static void empty_context(kiln_device *device)
{
    KILN_CUDA_VISIT(device);
    kiln_cuda_device *state = kiln_cuda_state(device);
    kiln_gpu_pool_trim(&state->pool);
    kiln_cuda_unload_unwanted(state);
    kiln_cuda_events_destroy(state);
    if (state->uploads)
        kiln_cu.StreamDestroy(state->uploads);
    if (state->downloads)
        kiln_cu.StreamDestroy(state->downloads);
}

void kiln_cuda_close(kiln_device *device)
{
    kiln_cuda_device *state = kiln_cuda_state(device);
    if (state->context) {
        KILN_CUDA_RELAX();
        empty_context(device);
        kiln_cu.DevicePrimaryCtxRelease(state->handle);
    }
    kiln_gpu_pool_destroy(&state->pool);
    pthread_mutex_destroy(&state->clock.lock);
    pthread_mutex_destroy(&state->lock);
    free(state);
}
