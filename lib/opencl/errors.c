/* Says what OpenCL's error codes mean. */
#include "lib/opencl/opencl.h"

#include <stdarg.h>
#include <stdio.h>

#define ROW(code, status, meaning) {code, KILN_ERROR_##status, #code, meaning}
static const struct {
    cl_int code;
    kiln_status status;
    const char *name, *meaning;
} errors[] = {
    ROW(CL_DEVICE_NOT_FOUND, NOT_FOUND, "there is no such device"),
    ROW(CL_DEVICE_NOT_AVAILABLE, DEVICE_LOST, "the device is not available"),
    ROW(CL_COMPILER_NOT_AVAILABLE, COMPILE, "the device's runtime has no compiler"),
    ROW(CL_MEM_OBJECT_ALLOCATION_FAILURE, OUT_OF_MEMORY, "the device is out of memory"),
    ROW(CL_OUT_OF_RESOURCES, OUT_OF_MEMORY, "the device ran out of resources, or a kernel faulted"),
    ROW(CL_OUT_OF_HOST_MEMORY, OUT_OF_MEMORY, "the host is out of memory"),
    ROW(CL_MEM_COPY_OVERLAP, INVALID_ARGUMENT, "source and destination overlap"),
    ROW(CL_BUILD_PROGRAM_FAILURE, COMPILE, "the device's compiler rejected it"),
    ROW(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, DEPENDENCY, "an earlier command failed"),
    ROW(CL_INVALID_VALUE, INVALID_ARGUMENT, "the device's runtime rejected a value"),
    ROW(CL_INVALID_BINARY, COMPILE, "the device's runtime cannot read the code"),
    ROW(CL_INVALID_BUILD_OPTIONS, COMPILE, "the device's compiler rejected its options"),
    ROW(CL_INVALID_KERNEL_NAME, COMPILE, "the device's compiler lost the kernel"),
    ROW(CL_INVALID_ARG_VALUE, INVALID_ARGUMENT, "it does not point into this device's memory"),
    ROW(CL_INVALID_ARG_SIZE, INVALID_ARGUMENT, "the device takes no argument of that size"),
    ROW(CL_INVALID_WORK_GROUP_SIZE, INVALID_ARGUMENT, "the device takes no group of that size"),
    ROW(CL_INVALID_WORK_ITEM_SIZE, INVALID_ARGUMENT, "the device takes no group of that shape"),
    ROW(CL_INVALID_GLOBAL_WORK_SIZE, INVALID_ARGUMENT, "the range is too large for the device"),
    ROW(CL_INVALID_BUFFER_SIZE, OUT_OF_MEMORY, "that is more than one allocation may hold"),
    ROW(CL_INVALID_OPERATION, INVALID_ARGUMENT, "the device does not support that"),
};

kiln_status kiln_opencl_fail(cl_int code, const char *what, ...)
{
    char text[KILN_ERROR_BYTES / 2];
    va_list args;
    va_start(args, what);
    vsnprintf(text, sizeof text, what, args);
    va_end(args);
    for (size_t i = 0; i < sizeof errors / sizeof *errors; i++)
        if (errors[i].code == code)
            return kiln_fail(errors[i].status, "%s: %s (%s)", text, errors[i].meaning,
                             errors[i].name);
    return kiln_fail(KILN_ERROR_DEVICE_LOST,
                     "%s: the device or its runtime has stopped working (OpenCL error %d)", text,
                     code);
}

cl_int kiln_opencl_state_of(cl_event event)
{
    cl_int state = CL_COMPLETE;
    kiln_cl.clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
    return state;
}
