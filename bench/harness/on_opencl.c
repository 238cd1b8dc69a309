/* The peers: the first CPU device of the OpenCL runtime that OCL_ICD_VENDORS names. */
#include "bench/harness/trial.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

static cl_device_id device;
static cl_context context;
static cl_command_queue queue;
static cl_kernel kernel;
static bool arguments_are_set;

static void must(cl_int status, const char *action)
{
    if (status != CL_SUCCESS)
        bench_fail("OpenCL could not %s: error %d", action, status);
}

static device_summary open_device(void)
{
    device_summary summary = {0};
    cl_platform_id platform = NULL;
    cl_int status = 0;
    must(clGetPlatformIDs(1, &platform, NULL), "find a platform");
    must(clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &device, NULL), "find a CPU device");
    must(clGetDeviceInfo(device, CL_DRIVER_VERSION, sizeof summary.name, summary.name, NULL),
         "give its version");
    must(clGetDeviceInfo(device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof summary.compute_units,
                         &summary.compute_units, NULL),
         "count compute units");
    context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    must(status, "create a context");
    queue = clCreateCommandQueue(context, device, 0, &status);
    must(status, "create a queue");
    return summary;
}

static void build(const problem *p)
{
    cl_int status = 0;
    const char *source = p->source;
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &status);
    must(status, "create a program");
    must(clBuildProgram(program, 1, &device, "", NULL, NULL), "build the program");
    kernel = clCreateKernel(program, p->name, &status);
    must(status, "create the kernel");
    must(clReleaseProgram(program), "release the program");
    arguments_are_set = false;
}

static void *allocate(size_t bytes)
{
    cl_int status = 0;
    cl_mem memory = clCreateBuffer(context, CL_MEM_READ_WRITE, bytes, NULL, &status);
    must(status, "allocate");
    return memory;
}

static void write_memory(void *memory, const void *from, size_t bytes)
{
    must(clEnqueueWriteBuffer(queue, memory, CL_TRUE, 0, bytes, from, 0, NULL, NULL), "write");
}

static void read_memory(void *to, void *memory, size_t bytes)
{
    must(clEnqueueReadBuffer(queue, memory, CL_TRUE, 0, bytes, to, 0, NULL, NULL), "read");
}

/* An OpenCL kernel keeps its arguments, and a careful program sets them once. */
static void launch(const problem *p, const kiln_arg *args)
{
    for (cl_uint i = 0; !arguments_are_set && i < p->argument_count; i++)
        must(clSetKernelArg(kernel, i, args[i].bytes, args[i].value), "set an argument");
    arguments_are_set = true;
    must(clEnqueueNDRangeKernel(queue, kernel, p->global.dims, NULL, p->global.size, p->local.size,
                                0, NULL, NULL),
         "launch");
}

static void wait_for_queue(void)
{
    must(clFinish(queue), "finish");
}

static void free_memory(void *memory)
{
    must(clReleaseMemObject(memory), "free");
}

static void close_device(void)
{
    must(clReleaseKernel(kernel), "release the kernel");
    must(clReleaseCommandQueue(queue), "release the queue");
    must(clReleaseContext(context), "release the context");
}

const runtime opencl_runtime = {
    .open = open_device,
    .build = build,
    .allocate = allocate,
    .write = write_memory,
    .read = read_memory,
    .launch = launch,
    .wait = wait_for_queue,
    .free = free_memory,
    .close = close_device,
};
