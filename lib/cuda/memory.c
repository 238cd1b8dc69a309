/* Device memory is CUDA's plain kind, host memory is pinned, and shared memory is managed. With
 * unified addressing, which every 64-bit driver has, a pointer is the same on both sides. */
#include "lib/cuda/parts.h"

#include <inttypes.h>
#include <string.h>

static CUresult call_allocator(kiln_allocation *block)
{
    if (block->kind == KILN_MEMORY_HOST)
        return kiln_cu.MemHostAlloc(&block->base, block->bytes,
                                    CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP);
    CUdeviceptr address = 0;
    CUresult code = block->kind == KILN_MEMORY_DEVICE
                        ? kiln_cu.MemAlloc(&address, block->bytes)
                        : kiln_cu.MemAllocManaged(&address, block->bytes, CU_MEM_ATTACH_GLOBAL);
    memcpy((void *)&block->base, &address, sizeof address);
    return code;
}

static kiln_status allocate_block(kiln_allocation *block)
{
    KILN_CUDA_ENTER(block->device);
    CUresult code = call_allocator(block);
    if (code == CUDA_SUCCESS)
        return KILN_OK;
    block->base = NULL;
    size_t free_bytes = 0, total_bytes = 0;
    if (code == CUDA_ERROR_OUT_OF_MEMORY && block->kind != KILN_MEMORY_HOST &&
        kiln_cu.MemGetInfo(&free_bytes, &total_bytes) == CUDA_SUCCESS)
        return kiln_cuda_fail(block->device, code, "%zu of its %zu bytes are free", free_bytes,
                              total_bytes);
    return kiln_cuda_fail(block->device, code, "CUDA gave no %s memory",
                          block->kind == KILN_MEMORY_HOST ? "pinned host" : "device");
}

static void free_block(const kiln_allocation *block)
{
    KILN_CUDA_VISIT(block->device);
    if (block->kind == KILN_MEMORY_HOST)
        kiln_cu.MemFreeHost(block->base);
    else
        kiln_cu.MemFree((CUdeviceptr)block->base);
}

void kiln_cuda_pool_init(kiln_gpu_pool *pool)
{
    kiln_gpu_pool_init(pool, allocate_block, free_block);
}

kiln_status kiln_cuda_allocate(kiln_allocation *allocation)
{
    const kiln_device *device = allocation->device;
    kiln_cuda_device *state = kiln_cuda_state(device);
    if (allocation->kind == KILN_MEMORY_SHARED && !state->has_shared_memory)
        allocation->kind = KILN_MEMORY_HOST;
    /* CUDA would promise any amount of managed memory, and fail only when it is touched. */
    if (allocation->kind != KILN_MEMORY_HOST && allocation->bytes > device->info.memory_bytes)
        return kiln_fail(KILN_ERROR_OUT_OF_MEMORY, "its whole memory is %" PRIu64 " bytes",
                         device->info.memory_bytes);
    return kiln_gpu_pool_take(&state->pool, allocation);
}

void kiln_cuda_deallocate(const kiln_allocation *allocation)
{
    kiln_gpu_pool_give(&kiln_cuda_state(allocation->device)->pool, allocation);
}

/* All zeros for ordinary memory. */
typedef struct {
    unsigned type, managed;
    int ordinal;
    CUcontext context; /* NULL for memory of CUDA's own pools, or mapped by hand */
    char *start;
    const void *on_device; /* the address that kernels must use */
    size_t bytes;
} pointer_facts;

static CUresult ask_about(kiln_device *device, const void *address, pointer_facts *facts)
{
    KILN_CUDA_VISIT(device);
    CUpointer_attribute keys[] = {
        CU_POINTER_ATTRIBUTE_MEMORY_TYPE,      CU_POINTER_ATTRIBUTE_IS_MANAGED,
        CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,   CU_POINTER_ATTRIBUTE_CONTEXT,
        CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, CU_POINTER_ATTRIBUTE_RANGE_SIZE,
        CU_POINTER_ATTRIBUTE_DEVICE_POINTER};
    void *values[] = {
        &facts->type,          &facts->managed, &facts->ordinal,          (void *)&facts->context,
        (void *)&facts->start, &facts->bytes,   (void *)&facts->on_device};
    *facts = (pointer_facts){0};
    return kiln_cu.PointerGetAttributes(sizeof keys / sizeof *keys, keys, values,
                                        (CUdeviceptr)address);
}

kiln_status kiln_cuda_recognise(kiln_device *device, const void *address, size_t bytes,
                                kiln_allocation *found)
{
    const kiln_cuda_device *state = kiln_cuda_state(device);
    /* With no answer, the host must not touch it, and CUDA's copies take memory of any kind. */
    kiln_allocation memory = {(void *)address, bytes, KILN_MEMORY_DEVICE, device};
    pointer_facts facts;
    CUresult code = ask_about(device, address, &facts);
    if (code == CUDA_ERROR_INVALID_CONTEXT)
        return KILN_OK; /* cuda.h allows this answer too, for memory that no context knows. */
    if (code == CUDA_ERROR_OUT_OF_MEMORY)
        return kiln_cuda_fail(device, code, "cannot be looked up");
    if (code != CUDA_SUCCESS) {
        *found = memory;
        return KILN_OK;
    }
    if (facts.start) {
        memory.base = facts.start;
        memory.bytes = facts.bytes;
    }

    if (facts.managed) {
        memory.kind = state->has_shared_memory ? KILN_MEMORY_SHARED : KILN_MEMORY_DEVICE;
    } else if (facts.type != CU_MEMORYTYPE_DEVICE) {
        /* Pinning may cover only part of a buffer, hold in only one context, and give kernels
         * another address. */
        if (facts.context != state->context || facts.on_device != address ||
            (uintptr_t)address + bytes > (uintptr_t)facts.start + facts.bytes)
            return KILN_OK;
        memory.kind = KILN_MEMORY_HOST;
    } else if (facts.ordinal != state->ordinal) {
        return kiln_invalid("is on CUDA's device %d, but the queue is on %s; use a queue of that "
                            "device",
                            facts.ordinal, device->selector);
    }
    *found = memory;
    return KILN_OK;
}
