/* What the files of the OpenCL driver share. */
#ifndef KILN_LIB_OPENCL_OPENCL_H
#define KILN_LIB_OPENCL_OPENCL_H

#include "common/error.h"
#include "lib/driver.h"

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl_ext.h>
#include <pthread.h>
#include <sys/queue.h>

/* ---- loader.c */

#define KILN_OPENCL_SYMBOLS(X)                  \
    X(clBuildProgram)                           \
    X(clCreateCommandQueue)                     \
    X(clCreateContext)                          \
    X(clCreateKernel)                           \
    X(clCreateProgramWithIL)                    \
    X(clEnqueueMarkerWithWaitList)              \
    X(clEnqueueNDRangeKernel)                   \
    X(clEnqueueSVMMemFill)                      \
    X(clEnqueueSVMMemcpy)                       \
    X(clFinish)                                 \
    X(clFlush)                                  \
    X(clGetDeviceIDs)                           \
    X(clGetDeviceInfo)                          \
    X(clGetEventInfo)                           \
    X(clGetEventProfilingInfo)                  \
    X(clGetExtensionFunctionAddressForPlatform) \
    X(clGetKernelInfo)                          \
    X(clGetKernelWorkGroupInfo)                 \
    X(clGetPlatformIDs)                         \
    X(clGetPlatformInfo)                        \
    X(clGetProgramBuildInfo)                    \
    X(clReleaseCommandQueue)                    \
    X(clReleaseContext)                         \
    X(clReleaseEvent)                           \
    X(clReleaseKernel)                          \
    X(clReleaseProgram)                         \
    X(clRetainEvent)                            \
    X(clSVMAlloc)                               \
    X(clSVMFree)                                \
    X(clSetEventCallback)                       \
    X(clSetKernelArg)                           \
    X(clSetKernelArgSVMPointer)                 \
    X(clSetKernelExecInfo)                      \
    X(clWaitForEvents)

#define KILN_OPENCL_FIELD(name) __typeof__(name) *(name);
typedef struct {
    KILN_OPENCL_SYMBOLS(KILN_OPENCL_FIELD)
} kiln_opencl_api;

/* Constant once kiln_opencl_bind has succeeded. */
extern kiln_opencl_api kiln_cl;
kiln_status kiln_opencl_bind(void);
/* Fails, saying why the loader offers nothing. */
kiln_status kiln_opencl_explain_no_runtime(void);

/* ---- errors.c */

/* Sets the message "WHAT: MEANING (CL_NAME)", and gives the status that suits the code. */
__attribute__((format(printf, 2, 3))) kiln_status kiln_opencl_fail(cl_int code, const char *what,
                                                                   ...);

/* Negative if the command failed. CL_COMPLETE if the runtime will not say. */
cl_int kiln_opencl_state_of(cl_event event);

/* ---- devices.c */

/* Intel's unified shared memory, which the loader does not export. */
#define KILN_OPENCL_USM_SYMBOLS(X)   \
    X(clDeviceMemAllocINTEL)         \
    X(clEnqueueMemFillINTEL)         \
    X(clEnqueueMemcpyINTEL)          \
    X(clHostMemAllocINTEL)           \
    X(clMemBlockingFreeINTEL)        \
    X(clSetKernelArgMemPointerINTEL) \
    X(clSharedMemAllocINTEL)

/* The allocations of SVM, and the launches that were told of them. */
typedef struct {
    pthread_mutex_t lock;
    void **bases;
    size_t count, capacity;
    STAILQ_HEAD(, kiln_opencl_user) users; /* oldest first */
    uint64_t added, dropped;               /* counts of them */
} kiln_opencl_svm;

/* Of a runtime's compiler; see volatile.c. */
typedef enum {
    KILN_OPENCL_NO_FAULT,
    KILN_OPENCL_RELOADS_VALUES,
    KILN_OPENCL_MISHANDLES_ARRAYS,
} kiln_opencl_fault;

typedef struct {
    cl_platform_id platform;
    cl_device_id id;
    cl_context context; /* once opened */
    clCreateProgramWithILKHR_fn create_program;

    bool takes_spirv_1_4, rounds_division, has_generic_pointers, has_long_atomics;
    bool has_out_of_order, has_global_variables;
    kiln_opencl_fault fault;
    cl_device_atomic_capabilities atomics, fences;

    bool has_usm; /* or else SVM */
    bool has_host_memory, has_shared_memory;
    bool has_host_atomics; /* kernels may use atomics on host memory */
    bool has_svm_atomics;  /* and the host sees them in order, if the allocation asks */
    KILN_OPENCL_USM_SYMBOLS(KILN_OPENCL_FIELD)
    clEnqueueMigrateMemINTEL_fn migrate; /* NULL where USM has none */
    kiln_opencl_svm svm;
} kiln_opencl_device;

static inline kiln_opencl_device *kiln_opencl_state(const kiln_device *device)
{
    return kiln_device_get_info(device)->state;
}

kiln_status kiln_opencl_discover(kiln_context *context);
kiln_status kiln_opencl_open(kiln_device *device);
void kiln_opencl_close(kiln_device *device);

/* Where a command goes, what it waits for, and where its event is wanted, if at all. */
typedef struct {
    kiln_device *device;
    cl_command_queue queue;
    cl_uint wait_count;
    const cl_event *waits; /* NULL if there are none */
    cl_event *event;
} kiln_opencl_order;

/* ---- exit.c */

kiln_status kiln_opencl_finish_at_exit(cl_command_queue queue);
void kiln_opencl_forget_at_exit(cl_command_queue queue);
/* These go around calls that set the runtime to work. The first fails if it is too late. */
kiln_status kiln_opencl_hold_exit(bool for_kernel);
void kiln_opencl_allow_exit(void);

/* ---- memory.c */

kiln_status kiln_opencl_allocate(kiln_allocation *allocation);
void kiln_opencl_deallocate(const kiln_allocation *allocation);
kiln_status kiln_opencl_copy(const kiln_opencl_order *order, void *to, const void *from,
                             size_t bytes);
kiln_status kiln_opencl_fill(const kiln_opencl_order *order, const kiln_command *command);
/* False if the runtime will not, and has started nothing. */
bool kiln_opencl_prefetch(const kiln_opencl_order *order, const kiln_command *command);
cl_int kiln_opencl_set_pointer(const kiln_opencl_device *device, cl_kernel kernel, cl_uint index,
                               const void *pointer);
/* With USM, lets the kernel follow pointers that it finds in memory. */
cl_int kiln_opencl_allow_indirect(const kiln_opencl_device *device, cl_kernel kernel);

/* ---- svm.c */

void kiln_opencl_svm_init(kiln_opencl_svm *all);
void kiln_opencl_svm_destroy(kiln_opencl_svm *all);
/* False if there is no memory. */
bool kiln_opencl_svm_remember(kiln_opencl_svm *all, void *base);
/* Returns once no launch that was told of it is left. */
void kiln_opencl_svm_forget(kiln_opencl_svm *all, const void *base);
/* Enqueues a kernel that may follow pointers which it finds in memory. */
typedef kiln_status kiln_opencl_launcher(const kiln_opencl_order *order,
                                         const kiln_command *command);
kiln_status kiln_opencl_svm_launch(const kiln_opencl_order *order, const kiln_command *command,
                                   kiln_opencl_launcher *enqueue);

/* ---- programs.c */

typedef struct {
    cl_program program;
    cl_kernel kernel;
    pthread_mutex_t lock; /* the kernel holds its arguments, from the first set to the enqueue */
    bool indirect;        /* makes pointers from what it reads */
    bool padded;          /* compiled with KILN_VARIANT_PADDED_RANGE */
} kiln_opencl_program;

kiln_status kiln_opencl_load(kiln_device *device, kiln_program *program);
void kiln_opencl_unload(kiln_device *device, kiln_program *program);
/* Fails, saying that the kernel uses a feature which the device lacks. */
kiln_status kiln_opencl_refuse(const kiln_device *device, const kiln_program *program,
                               const char *feature);

/* ---- atomics.c */

/* Gives a copy of the program's code that suits the device, from malloc. */
kiln_status kiln_opencl_fit_atomics(const kiln_device *device, const kiln_program *program,
                                    kiln_bytes *fitted);

/* ---- volatile.c */

/* Edits a copy of the program's code, if the device has a fault. */
kiln_status kiln_opencl_avoid_faults(const kiln_device *device, const kiln_program *program,
                                     kiln_bytes module);

/* ---- launch.c */

void kiln_opencl_specialise(const kiln_device *device, const kiln_kernel_info *info,
                            const kiln_grid *grid, const void *args, kiln_variant *variant);
kiln_status kiln_opencl_launch(const kiln_opencl_order *order, const kiln_command *command);

#endif
