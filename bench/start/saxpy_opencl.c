/* tests/contract/saxpy.c as an OpenCL program. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 100003 };
static float x[N], y[N];

static const char *source = "kernel void saxpy(float a, global const float *x, global float *y) {\n"
                            "    size_t i = get_global_id(0);\n"
                            "    y[i] = a * x[i] + y[i];\n"
                            "}\n";

static void must(cl_int status)
{
    if (status == CL_SUCCESS)
        return;
    fprintf(stderr, "OpenCL error %d\n", status);
    exit(EXIT_FAILURE);
}

int main(void)
{
    for (int i = 0; i < N; i++) {
        x[i] = (float)i;
        y[i] = 1;
    }

    cl_platform_id platform = NULL;
    cl_device_id device = NULL;
    must(clGetPlatformIDs(1, &platform, NULL));
    must(clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &device, NULL));
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    must(clBuildProgram(program, 1, &device, "", NULL, NULL));
    cl_kernel kernel = clCreateKernel(program, "saxpy", NULL);

    const float a = 2;
    const size_t items = N;
    cl_mem device_x = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof x, x, NULL);
    cl_mem device_y = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof y, y, NULL);
    must(clSetKernelArg(kernel, 0, sizeof a, &a));
    must(clSetKernelArg(kernel, 1, sizeof(cl_mem), (void *)&device_x));
    must(clSetKernelArg(kernel, 2, sizeof(cl_mem), (void *)&device_y));
    must(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL));
    must(clEnqueueReadBuffer(queue, device_y, CL_TRUE, 0, sizeof y, y, 0, NULL, NULL));

    int wrong = 0;
    for (int i = 0; i < N; i++)
        wrong += y[i] != (a * x[i]) + 1;
    printf("saxpy: %d wrong\n", wrong);
    return wrong != 0;
}
