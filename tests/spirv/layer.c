/* An OpenCL layer that makes a real runtime look poorer or fail, as KILN_TEST_LAYER says. */
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_ext.h>
#include <CL/cl_layer.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const cl_icd_dispatch *below;

static bool acts(const char *behaviour)
{
    const char *wanted = getenv("KILN_TEST_LAYER");
    return wanted && strstr(wanted, behaviour);
}

static cl_int answer(const void *value, size_t bytes, size_t room, void *to, size_t *written)
{
    if (to && room < bytes)
        return CL_INVALID_VALUE;
    if (to)
        memcpy(to, value, bytes);
    if (written)
        *written = bytes;
    return CL_SUCCESS;
}

enum {
    LEAST_ATOMICS = CL_DEVICE_ATOMIC_ORDER_RELAXED | CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP,
    LEAST_FENCES = LEAST_ATOMICS | CL_DEVICE_ATOMIC_ORDER_ACQ_REL,
    FINE_SVM = CL_DEVICE_SVM_COARSE_GRAIN_BUFFER | CL_DEVICE_SVM_FINE_GRAIN_BUFFER,
};

static cl_int device_info(cl_device_id device, cl_device_info property, size_t room, void *to,
                          size_t *written)
{
    static const struct {
        const char *behaviour;
        cl_device_info property;
        const char *text; /* or else the number */
        cl_ulong number;
    } lies[] = {
        {"no-usm", CL_DEVICE_EXTENSIONS, "cl_khr_int64_base_atomics", 0},
        {"no-extensions", CL_DEVICE_EXTENSIONS, "", 0},
        {"no-svm", CL_DEVICE_SVM_CAPABILITIES, NULL, 0},
        {"coarse-svm", CL_DEVICE_SVM_CAPABILITIES, NULL, CL_DEVICE_SVM_COARSE_GRAIN_BUFFER},
        {"fine-svm", CL_DEVICE_SVM_CAPABILITIES, NULL, FINE_SVM},
        {"device-usm", CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL, NULL, 0},
        {"device-usm", CL_DEVICE_SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL, NULL, 0},
        {"no-host-atomics", CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL, NULL,
         CL_UNIFIED_SHARED_MEMORY_ACCESS_INTEL},
        {"least-orders", CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES, NULL, LEAST_ATOMICS},
        {"least-orders", CL_DEVICE_ATOMIC_FENCE_CAPABILITIES, NULL, LEAST_FENCES},
        {"group-orders", CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES, NULL, LEAST_FENCES},
        {"version-2", CL_DEVICE_VERSION, "OpenCL 2.1 layer", 0},
        {"embedded", CL_DEVICE_PROFILE, "EMBEDDED_PROFILE", 0},
        {"no-globals", CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE, NULL, 0},
        {"no-double", CL_DEVICE_DOUBLE_FP_CONFIG, NULL, 0},
        {"no-generic", CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT, NULL, 0},
        {"no-spirv", CL_DEVICE_IL_VERSION, "", 0},
        {"old-spirv", CL_DEVICE_IL_VERSION, "SPIR-V_1.0", 0},
    };
    for (size_t i = 0; i < sizeof lies / sizeof *lies; i++) {
        if (lies[i].property != property || !acts(lies[i].behaviour))
            continue;
        return lies[i].text ? answer(lies[i].text, strlen(lies[i].text) + 1, room, to, written)
                            : answer(&lies[i].number, sizeof(cl_ulong), room, to, written);
    }
    return below->clGetDeviceInfo(device, property, room, to, written);
}

static void *extension_function(cl_platform_id platform, const char *name)
{
    if (acts("no-usm") || acts("old-spirv"))
        return NULL;
    return below->clGetExtensionFunctionAddressForPlatform(platform, name);
}

static cl_program create_program(cl_context context, const void *code, size_t bytes, cl_int *error)
{
    if (acts("old-spirv") && ((const cl_uint *)code)[1] != 0x10000) {
        *error = CL_INVALID_VALUE;
        return NULL;
    }
    const char *path = getenv("KILN_TEST_LAYER_MODULE");
    FILE *copy = path ? fopen(path, "we") : NULL;
    if (copy && (fwrite(code, bytes, 1, copy) != 1 || fclose(copy) != 0))
        abort();
    return below->clCreateProgramWithIL(context, code, bytes, error);
}

static cl_int build(cl_program program, cl_uint count, const cl_device_id *devices,
                    const char *options, void (*notify)(cl_program, void *), void *data)
{
    return acts("bad-build")
               ? CL_BUILD_PROGRAM_FAILURE
               : below->clBuildProgram(program, count, devices, options, notify, data);
}

static cl_int build_info(cl_program program, cl_device_id device, cl_program_build_info property,
                         size_t room, void *to, size_t *written)
{
    static const char log[] = "the layer's own complaint";
    if (acts("bad-build") && property == CL_PROGRAM_BUILD_LOG)
        return answer(log, sizeof log, room, to, written);
    return below->clGetProgramBuildInfo(program, device, property, room, to, written);
}

static cl_int group_info(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info property,
                         size_t room, void *to, size_t *written)
{
    if (acts("small-groups") && property == CL_KERNEL_WORK_GROUP_SIZE)
        return answer(&(size_t){48}, sizeof(size_t), room, to, written);
    return below->clGetKernelWorkGroupInfo(kernel, device, property, room, to, written);
}

static _Thread_local size_t listed_pointers;

static cl_int exec_info(cl_kernel kernel, cl_kernel_exec_info property, size_t bytes,
                        const void *value)
{
    if (acts("device-usm") && (property == CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL ||
                               property == CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL))
        return CL_INVALID_OPERATION;
    if (property == CL_KERNEL_EXEC_INFO_SVM_PTRS)
        listed_pointers = bytes / sizeof(void *);
    return below->clSetKernelExecInfo(kernel, property, bytes, value);
}

/* The first few allocations. Tests that care make them all before any copy, and free them after. */
static struct {
    uintptr_t start;
    size_t bytes;
    cl_context context;
} svm[8];
static atomic_uint svm_count;

static void *allocate_svm(cl_context context, cl_svm_mem_flags flags, size_t bytes, cl_uint align)
{
    /* A CPU's atomics work on any memory, so only this can show that a GPU's would not. */
    if (flags & CL_MEM_SVM_FINE_GRAIN_BUFFER && !(flags & CL_MEM_SVM_ATOMICS) != acts("fine-svm"))
        return NULL;
    void *base = below->clSVMAlloc(context, flags, bytes, align);
    unsigned index = svm_count++;
    if (index < sizeof svm / sizeof *svm) {
        svm[index].start = (uintptr_t)base;
        svm[index].bytes = bytes;
        svm[index].context = context;
    }
    return base;
}

static cl_context context_of(cl_command_queue queue)
{
    cl_context context = NULL;
    below->clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof(cl_context), (void *)&context,
                                 NULL);
    return context;
}

static bool is_foreign(cl_command_queue queue, const void *address)
{
    for (size_t i = 0; i < sizeof svm / sizeof *svm; i++)
        if ((uintptr_t)address - svm[i].start < svm[i].bytes)
            return svm[i].context != context_of(queue);
    return false;
}

static cl_int copy_svm(cl_command_queue queue, cl_bool blocks, void *to, const void *from,
                       size_t bytes, cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    if (acts("own-svm-only") && (is_foreign(queue, to) || is_foreign(queue, from)))
        return CL_INVALID_CONTEXT;
    return below->clEnqueueSVMMemcpy(queue, blocks, to, from, bytes, wait_count, waits, event);
}

/* The last launch that was told of SVM. It starts late, so that a free has time to overtake it. */
static _Atomic(cl_event) told;

static void *open_later(void *gate)
{
    usleep(100000);
    below->clSetUserEventStatus(gate, CL_COMPLETE);
    below->clReleaseEvent(gate);
    return NULL;
}

static void delay(cl_command_queue queue)
{
    cl_event gate = below->clCreateUserEvent(context_of(queue), NULL);
    below->clEnqueueBarrierWithWaitList(queue, 1, &gate, NULL);
    pthread_t thread;
    if (pthread_create(&thread, NULL, open_later, gate) != 0 || pthread_detach(thread) != 0)
        abort();
}

static void free_svm(cl_context context, void *memory)
{
    cl_int state = CL_COMPLETE;
    if (told)
        below->clGetEventInfo(told, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
    if (state != CL_COMPLETE)
        abort();
    below->clSVMFree(context, memory);
}

static cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint dims, const size_t *offset,
                     const size_t *global, const size_t *local, cl_uint wait_count,
                     const cl_event *waits, cl_event *event)
{
    size_t group = 1;
    for (cl_uint i = 0; local && i < dims; i++)
        group *= local[i];
    if ((acts("large-groups-only") && group < 32) || (acts("small-groups") && group > 48))
        return CL_INVALID_WORK_GROUP_SIZE;
    /* A CPU reaches any memory, so only this can show that a GPU would not. */
    if (acts("bad-launch") || (acts("needs-two-pointers") && listed_pointers < 2))
        return CL_OUT_OF_RESOURCES;
    if (!acts("strict-free") || !listed_pointers)
        return below->clEnqueueNDRangeKernel(queue, kernel, dims, offset, global, local, wait_count,
                                             waits, event);
    delay(queue);
    cl_event made = NULL;
    cl_int code = below->clEnqueueNDRangeKernel(queue, kernel, dims, offset, global, local,
                                                wait_count, waits, &made);
    if (event)
        below->clRetainEvent(*event = made);
    told = made;
    return code;
}

static cl_int set_callback(cl_event event, cl_int state, void (*notify)(cl_event, cl_int, void *),
                           void *data)
{
    if (acts("bad-callback"))
        return CL_OUT_OF_HOST_MEMORY;
    if (!acts("bad-event"))
        return below->clSetEventCallback(event, state, notify, data);
    below->clWaitForEvents(1, &event);
    notify(event, -9999, data);
    return CL_SUCCESS;
}

static cl_int event_info(cl_event event, cl_event_info property, size_t room, void *to,
                         size_t *written)
{
    if (acts("quiet-failure") && property == CL_EVENT_COMMAND_EXECUTION_STATUS)
        return answer(&(cl_int){CL_OUT_OF_RESOURCES}, sizeof(cl_int), room, to, written);
    return below->clGetEventInfo(event, property, room, to, written);
}

cl_int clGetLayerInfo(cl_layer_info param_name, size_t param_value_size, void *param_value,
                      size_t *param_value_size_ret)
{
    if (param_name != CL_LAYER_API_VERSION)
        return CL_INVALID_VALUE;
    return answer(&(cl_layer_api_version){CL_LAYER_API_VERSION_100}, sizeof(cl_layer_api_version),
                  param_value_size, param_value, param_value_size_ret);
}

cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                   cl_uint *num_entries_ret, const cl_icd_dispatch **layer_dispatch_ret)
{
    static const cl_icd_dispatch own = {
        .clBuildProgram = build,
        .clCreateProgramWithIL = create_program,
        .clEnqueueNDRangeKernel = launch,
        .clEnqueueSVMMemcpy = copy_svm,
        .clGetDeviceInfo = device_info,
        .clGetEventInfo = event_info,
        .clGetExtensionFunctionAddressForPlatform = extension_function,
        .clGetKernelWorkGroupInfo = group_info,
        .clGetProgramBuildInfo = build_info,
        .clSVMAlloc = allocate_svm,
        .clSVMFree = free_svm,
        .clSetEventCallback = set_callback,
        .clSetKernelExecInfo = exec_info,
    };
    below = target_dispatch;
    *num_entries_ret =
        num_entries < sizeof own / sizeof(void *) ? num_entries : sizeof own / sizeof(void *);
    *layer_dispatch_ret = &own;
    return CL_SUCCESS;
}
