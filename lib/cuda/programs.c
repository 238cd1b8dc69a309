/* Has NVIDIA's driver compile PTX for the card. */
#include "lib/cuda/parts.h"

#include <stdlib.h>

enum { LOG_BYTES = 3000 };

static kiln_status check_version(const kiln_device *device, const kiln_program *program)
{
    int version = kiln_cuda_state(device)->driver_version;
    uint32_t needed = device->arch.processor->ptx_version;
    uint32_t newest = kiln_cuda_newest_ptx(version);
    if (needed <= newest)
        return KILN_OK;
    return kiln_fail(KILN_ERROR_COMPILE,
                     "cannot load kernel %s on %s: %s needs PTX %u.%u, but NVIDIA's driver is for "
                     "CUDA %d.%d and takes at most PTX %u.%u; update it, or leave the architecture "
                     "to Kiln",
                     program->info->name, device->selector, device->arch_name.text, needed / 10,
                     needed % 10, version / 1000, version % 1000 / 10, newest / 10, newest % 10);
}

/* An option's integer travels in place of a pointer. */
static void *as_option(uintptr_t value)
{
    return (void *)value; /* NOLINT(performance-no-int-to-ptr) */
}

/* threads, unless 0, is a size of group that the registers must allow. */
static kiln_status compile(kiln_device *device, const kiln_program *program, unsigned threads,
                           CUmodule *module)
{
    char log[LOG_BYTES] = "";
    CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES,
                              CU_JIT_THREADS_PER_BLOCK};
    void *values[] = {log, as_option(sizeof log - 1), as_option(threads)};
    CUresult code =
        kiln_cu.ModuleLoadDataEx(module, program->code.data, threads ? 3 : 2, options, values);
    if (code == CUDA_SUCCESS)
        return KILN_OK;
    kiln_status status = kiln_cuda_fail(device, code, "cannot load kernel %s on %s",
                                        program->info->name, device->selector);
    return *log ? kiln_fail(status, "%s\n%s", kiln_error_message(), log) : status;
}

/* Asking about a function also makes the driver finish loading it. Left to the first launch, that
 * would wait for the device on the submitting thread. */
static CUresult prepare(const kiln_device *device, const kiln_program *program,
                        kiln_cuda_program *loaded, int *max_threads)
{
    int fixed_bytes = 0;
    KILN_CUDA_TRY(
        kiln_cu.ModuleGetFunction(&loaded->function, loaded->module, program->entry->symbol));
    KILN_CUDA_TRY(kiln_cu.FuncGetAttribute(max_threads, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK,
                                           loaded->function));
    if (!(program->info->uses & KILN_USES_LOCAL))
        return CUDA_SUCCESS;
    /* A function gets more than 48 KiB only by asking. A launch takes just what it uses. */
    KILN_CUDA_TRY(kiln_cu.FuncGetAttribute(&fixed_bytes, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES,
                                           loaded->function));
    loaded->max_sized_bytes = (int)device->info.max_local_bytes - fixed_bytes;
    return kiln_cu.FuncSetAttribute(
        loaded->function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, loaded->max_sized_bytes);
}

static kiln_status load_once(kiln_device *device, const kiln_program *program, unsigned threads,
                             kiln_cuda_program *loaded, int *max_threads)
{
    KILN_TRY(compile(device, program, threads, &loaded->module));
    CUresult code = prepare(device, program, loaded, max_threads);
    if (code == CUDA_SUCCESS)
        return KILN_OK;
    kiln_cu.ModuleUnload(loaded->module);
    return kiln_cuda_fail(device, code, "cannot prepare kernel %s on %s", program->info->name,
                          device->selector);
}

/* A bound on the registers makes large kernels spill, so it is set only where it must be. */
static kiln_status load_to_fit(kiln_device *device, kiln_program *program,
                               kiln_cuda_program *loaded)
{
    uint32_t needed = kiln_gpu_largest_group(program);
    int max_threads = 0;
    KILN_TRY(load_once(device, program, 0, loaded, &max_threads));
    if ((uint32_t)max_threads < needed) {
        kiln_cu.ModuleUnload(loaded->module);
        KILN_TRY(load_once(device, program, needed, loaded, &max_threads));
    }
    program->max_group_size = (uint32_t)kiln_min(program->max_group_size, (uint32_t)max_threads);
    return KILN_OK;
}

kiln_status kiln_cuda_load(kiln_device *device, kiln_program *program)
{
    KILN_TRY(check_version(device, program));
    KILN_CUDA_ENTER(device);
    kiln_cuda_device *state = kiln_cuda_state(device);
    kiln_cuda_unload_unwanted(state);
    kiln_cuda_program *loaded = calloc(1, sizeof *loaded);
    if (!loaded)
        return kiln_no_memory("a kernel's code");
    kiln_status status = load_to_fit(device, program, loaded);
    if (status == KILN_ERROR_OUT_OF_MEMORY && kiln_gpu_pool_trim(&state->pool))
        status = load_to_fit(device, program, loaded);
    if (status == KILN_OK)
        program->state = loaded;
    else
        free(loaded);
    return status;
}

/* Unloading waits for the device, which releasing a kernel must not. The next load has to anyway.
 */
void kiln_cuda_unload(kiln_device *device, kiln_program *program)
{
    kiln_cuda_device *state = kiln_cuda_state(device);
    kiln_cuda_program *loaded = program->state;
    pthread_mutex_lock(&state->lock);
    loaded->next = state->unwanted;
    state->unwanted = loaded;
    pthread_mutex_unlock(&state->lock);
}

void kiln_cuda_unload_unwanted(kiln_cuda_device *state)
{
    pthread_mutex_lock(&state->lock);
    kiln_cuda_program *unwanted = state->unwanted;
    state->unwanted = NULL;
    pthread_mutex_unlock(&state->lock);
    for (kiln_cuda_program *next; unwanted; unwanted = next) {
        next = unwanted->next;
        kiln_cu.ModuleUnload(unwanted->module);
        free(unwanted);
    }
}
