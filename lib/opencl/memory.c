/* Allocations, copies and fills, with Intel's unified shared memory (USM) or else with SVM. */
#include "lib/opencl/opencl.h"

enum { MAX_PATTERN_BYTES = 128 };

static void *allocate_svm(kiln_opencl_device *device, kiln_memory_kind kind, size_t bytes,
                          cl_int *code)
{
    cl_svm_mem_flags flags = CL_MEM_READ_WRITE;
    if (kind != KILN_MEMORY_DEVICE)
        flags |= CL_MEM_SVM_FINE_GRAIN_BUFFER | (device->has_svm_atomics ? CL_MEM_SVM_ATOMICS : 0);
    void *base = kiln_cl.clSVMAlloc(device->context, flags, bytes, KILN_BLOCK_ALIGN);
    if (!base || kiln_opencl_svm_remember(&device->svm, base))
        return base;
    kiln_cl.clSVMFree(device->context, base);
    *code = CL_OUT_OF_HOST_MEMORY;
    return NULL;
}

static void *allocate_usm(const kiln_opencl_device *device, kiln_memory_kind kind, size_t bytes,
                          cl_int *code)
{
    if (kind == KILN_MEMORY_DEVICE)
        return device->clDeviceMemAllocINTEL(device->context, device->id, NULL, bytes,
                                             KILN_BLOCK_ALIGN, code);
    if (kind == KILN_MEMORY_SHARED && device->has_shared_memory)
        return device->clSharedMemAllocINTEL(device->context, device->id, NULL, bytes,
                                             KILN_BLOCK_ALIGN, code);
    return device->clHostMemAllocINTEL(device->context, NULL, bytes, KILN_BLOCK_ALIGN, code);
}

kiln_status kiln_opencl_allocate(kiln_allocation *allocation)
{
    kiln_opencl_device *device = kiln_opencl_state(allocation->device);
    const char *name = kiln_device_name(allocation->device);
    bool shared = allocation->kind == KILN_MEMORY_SHARED && device->has_shared_memory;
    if (allocation->kind != KILN_MEMORY_DEVICE && !shared && !device->has_host_memory)
        return kiln_fail(KILN_ERROR_OUT_OF_MEMORY,
                         "%s has no memory that the host can touch too: use kiln_malloc_device "
                         "and kiln_copy",
                         name);

    /* A runtime may refuse a pointer argument that lies just past the end, as C allows one to. */
    size_t bytes = allocation->bytes + (allocation->bytes < SIZE_MAX);
    cl_int code = CL_MEM_OBJECT_ALLOCATION_FAILURE;
    allocation->base = device->has_usm ? allocate_usm(device, allocation->kind, bytes, &code)
                                       : allocate_svm(device, allocation->kind, bytes, &code);
    if (allocation->base)
        return KILN_OK;
    kiln_opencl_fail(code ? code : CL_MEM_OBJECT_ALLOCATION_FAILURE,
                     "cannot allocate %zu bytes on %s", allocation->bytes, name);
    return KILN_ERROR_OUT_OF_MEMORY;
}

void kiln_opencl_deallocate(const kiln_allocation *allocation)
{
    kiln_opencl_device *device = kiln_opencl_state(allocation->device);
    if (device->has_usm) {
        /* It must block: a kernel with indirect access counts as using every allocation. */
        device->clMemBlockingFreeINTEL(device->context, allocation->base);
    } else {
        kiln_opencl_svm_forget(&device->svm, allocation->base);
        kiln_cl.clSVMFree(device->context, allocation->base);
    }
}

cl_int kiln_opencl_set_pointer(const kiln_opencl_device *device, cl_kernel kernel, cl_uint index,
                               const void *pointer)
{
    return device->has_usm ? device->clSetKernelArgMemPointerINTEL(kernel, index, pointer)
                           : kiln_cl.clSetKernelArgSVMPointer(kernel, index, pointer);
}

static cl_int allow(cl_kernel kernel, cl_kernel_exec_info kind)
{
    return kiln_cl.clSetKernelExecInfo(kernel, kind, sizeof(cl_bool), &(cl_bool){CL_TRUE});
}

/* Naming a kind of memory that the device lacks is an error. */
cl_int kiln_opencl_allow_indirect(const kiln_opencl_device *device, cl_kernel kernel)
{
    cl_int code = allow(kernel, CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL);
    if (!code && device->has_host_memory)
        code = allow(kernel, CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL);
    if (!code && device->has_shared_memory)
        code = allow(kernel, CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL);
    return code;
}

kiln_status kiln_opencl_copy(const kiln_opencl_order *order, void *to, const void *from,
                             size_t bytes)
{
    const kiln_opencl_device *device = kiln_opencl_state(order->device);
    cl_int code = (device->has_usm ? device->clEnqueueMemcpyINTEL : kiln_cl.clEnqueueSVMMemcpy)(
        order->queue, CL_FALSE, to, from, bytes, order->wait_count, order->waits, order->event);
    if (code != CL_SUCCESS)
        return kiln_opencl_fail(code, "cannot copy %zu bytes on %s", bytes,
                                kiln_device_name(order->device));
    return KILN_OK;
}

/* Copies the pattern to the start, and then doubles what is there until it is enough. */
static kiln_status fill_by_copying(const kiln_opencl_order *order, const kiln_command *command)
{
    char *to = command->fill.to;
    size_t total = command->fill.pattern_bytes * command->fill.count;
    cl_event previous, next;
    kiln_opencl_order step = *order;
    step.event = &previous;
    KILN_TRY(kiln_opencl_copy(&step, to, command->fill.pattern, command->fill.pattern_bytes));

    step = (kiln_opencl_order){order->device, order->queue, 1, &previous, &next};
    for (size_t done = command->fill.pattern_bytes; done < total; done *= 2) {
        kiln_status status =
            kiln_opencl_copy(&step, to + done, to, done < total - done ? done : total - done);
        if (status != KILN_OK) {
            kiln_cl.clWaitForEvents(1, &previous); /* The caller is about to free the pattern. */
            kiln_cl.clReleaseEvent(previous);
            return status;
        }
        kiln_cl.clReleaseEvent(previous);
        previous = next;
    }
    if (order->event)
        *order->event = previous;
    else
        kiln_cl.clReleaseEvent(previous);
    return KILN_OK;
}

kiln_status kiln_opencl_fill(const kiln_opencl_order *order, const kiln_command *command)
{
    size_t each = command->fill.pattern_bytes;
    if (each > MAX_PATTERN_BYTES || each & (each - 1) || (uintptr_t)command->fill.to % each)
        return fill_by_copying(order, command);

    const kiln_opencl_device *device = kiln_opencl_state(order->device);
    size_t bytes = each * command->fill.count;
    cl_int code = (device->has_usm ? device->clEnqueueMemFillINTEL : kiln_cl.clEnqueueSVMMemFill)(
        order->queue, command->fill.to, command->fill.pattern, each, bytes, order->wait_count,
        order->waits, order->event);
    if (code != CL_SUCCESS)
        return kiln_opencl_fail(code, "cannot fill %zu bytes on %s", bytes,
                                kiln_device_name(order->device));
    return KILN_OK;
}

/* With SVM, shared memory is fine-grained, and stays where both sides reach it. */
bool kiln_opencl_prefetch(const kiln_opencl_order *order, const kiln_command *command)
{
    const kiln_opencl_device *device = kiln_opencl_state(order->device);
    const void *memory = command->prefetch.memory;
    cl_mem_migration_flags flags = command->prefetch.to_host ? CL_MIGRATE_MEM_OBJECT_HOST : 0;
    return device->has_usm && device->migrate &&
           device->migrate(order->queue, memory, command->prefetch.bytes, flags, order->wait_count,
                           order->waits, order->event) == CL_SUCCESS;
}
