/* Puts CUDA's codes into words. The toolkit's stub library cannot even name them. */
#include "lib/cuda/parts.h"

#include <stdarg.h>
#include <stdio.h>

typedef struct {
    CUresult code;
    kiln_status status;
    const char *name, *meaning;
} error;

#define ROW(name, status, meaning) \
    {CUDA_ERROR_##name, KILN_ERROR_##status, "CUDA_ERROR_" #name, meaning}

#define CAPTURING "the application is capturing a stream into a CUDA graph; end the capture first"

static const error errors[] = {
    ROW(STUB_LIBRARY, NOT_FOUND,
        "libcuda.so.1 is the CUDA toolkit's stub, not NVIDIA's driver; install the driver, and "
        "take the stubs folder off the library path"),
    ROW(NO_DEVICE, NOT_FOUND, "there is no NVIDIA GPU, or CUDA_VISIBLE_DEVICES hides them all"),
    ROW(SYSTEM_DRIVER_MISMATCH, NOT_FOUND,
        "libcuda.so.1 and NVIDIA's kernel module differ in version; after an update, restart the "
        "machine"),
    ROW(COMPAT_NOT_SUPPORTED_ON_DEVICE, NOT_FOUND,
        "libcuda.so.1 is a forward-compatibility library that this GPU cannot use; take the compat "
        "folder off the library path"),
    ROW(SYSTEM_NOT_READY, NOT_FOUND,
        "a service that the GPUs need, such as NVIDIA's fabric manager, is not running"),
    ROW(NOT_INITIALIZED, NOT_FOUND,
        "it is unusable in the child of a process that has started it; use exec, or fork earlier"),

    ROW(OUT_OF_MEMORY, OUT_OF_MEMORY, "there is not enough memory"),
    ROW(INVALID_VALUE, INVALID_ARGUMENT, "the driver refused a size or an address"),
    ROW(INVALID_HANDLE, INVALID_ARGUMENT, "a stream is not, or is no longer, valid on this device"),
    ROW(NOT_SUPPORTED, INVALID_ARGUMENT, "this GPU or its driver does not support that"),
    ROW(STREAM_CAPTURE_UNSUPPORTED, INVALID_ARGUMENT, CAPTURING),
    ROW(STREAM_CAPTURE_INVALIDATED, INVALID_ARGUMENT, CAPTURING),
    ROW(STREAM_CAPTURE_IMPLICIT, INVALID_ARGUMENT, CAPTURING),
    ROW(CAPTURED_EVENT, INVALID_ARGUMENT, CAPTURING),
    ROW(LAUNCH_OUT_OF_RESOURCES, INVALID_ARGUMENT,
        "the group needs more registers than the device has; use a smaller local size"),

    ROW(INVALID_PTX, COMPILE, "NVIDIA's compiler rejected the PTX"),
    ROW(UNSUPPORTED_PTX_VERSION, COMPILE, "the PTX is too new for NVIDIA's driver; update that"),
    ROW(NO_BINARY_FOR_GPU, COMPILE, "the PTX is for another GPU"),
    ROW(JIT_COMPILER_NOT_FOUND, COMPILE,
        "libnvidia-ptxjitcompiler.so.1, which is part of NVIDIA's driver, is not installed"),
    ROW(JIT_COMPILATION_DISABLED, COMPILE, "compiling PTX is disabled; unset CUDA_DISABLE_PTX_JIT"),

    /* After any of these, every call in the context fails. */
    ROW(ILLEGAL_ADDRESS, DEVICE_LOST, "it touched an address outside its allocations"),
    ROW(MISALIGNED_ADDRESS, DEVICE_LOST, "it touched an address that is not aligned for its type"),
    ROW(INVALID_ADDRESS_SPACE, DEVICE_LOST, "it used an operation on the wrong kind of memory"),
    ROW(HARDWARE_STACK_ERROR, DEVICE_LOST, "its stack overflowed or was overwritten"),
    ROW(ILLEGAL_INSTRUCTION, DEVICE_LOST, "it trapped, or met an illegal instruction"),
    ROW(INVALID_PC, DEVICE_LOST, "it jumped outside its code"),
    ROW(ASSERT, DEVICE_LOST, "it failed an assertion"),
    ROW(LAUNCH_FAILED, DEVICE_LOST, "it trapped or faulted"),
    ROW(LAUNCH_TIMEOUT, DEVICE_LOST, "it passed the time limit for a GPU that drives a display"),
    ROW(ECC_UNCORRECTABLE, DEVICE_LOST, "its memory had an uncorrectable error"),
    ROW(NVLINK_UNCORRECTABLE, DEVICE_LOST, "its NVLink had an uncorrectable error"),
    ROW(CONTEXT_IS_DESTROYED, DEVICE_LOST, "the application reset it"),
    ROW(DEINITIALIZED, DEVICE_LOST, "CUDA shut down"),
};

/* NULL if the table lacks it. */
static const error *find(CUresult code)
{
    for (size_t i = 0; i < sizeof errors / sizeof *errors; i++)
        if (errors[i].code == code)
            return &errors[i];
    return NULL;
}

static bool is_bad_access(CUresult code)
{
    return code == CUDA_ERROR_ILLEGAL_ADDRESS || code == CUDA_ERROR_MISALIGNED_ADDRESS ||
           code == CUDA_ERROR_HARDWARE_STACK_ERROR || code == CUDA_ERROR_LAUNCH_FAILED;
}

/* Any later call may be the one to learn of a fault, and by then its kernel may have been given
 * up. So the first to hear describes it for all. */
static const char *describe_loss(kiln_device *device, const error *fault)
{
    kiln_cuda_device *state = kiln_cuda_state(device);
    kiln_running_text running = kiln_device_running_text(device);
    pthread_mutex_lock(&state->lock);
    if (!state->loss[0])
        kiln_append(state->loss, sizeof state->loss,
                    "%s is lost until the process ends: %s%s (%s)%s", device->selector,
                    fault->meaning, running.text, fault->name,
                    is_bad_access(fault->code) ? KILN_ADVISE_CHECKING : "");
    pthread_mutex_unlock(&state->lock);
    return state->loss;
}

/* Such as a GPU that has dropped off the bus. */
static kiln_status fail_unknown(kiln_device *device, CUresult code, const char *what)
{
    const char *name = NULL;
    kiln_cu.GetErrorName(code, &name);
    return kiln_fail(KILN_ERROR_DEVICE_LOST, "%s: NVIDIA's driver failed%s (%s, code %d)", what,
                     device ? kiln_device_running_text(device).text : "",
                     name ? name : "an unknown error", (int)code);
}

kiln_status kiln_cuda_fail(kiln_device *device, CUresult code, const char *what, ...)
{
    char text[KILN_ERROR_BYTES];
    va_list arguments;
    va_start(arguments, what);
    (void)vsnprintf(text, sizeof text, what, arguments);
    va_end(arguments);

    const error *known = find(code);
    if (!known)
        return fail_unknown(device, code, text);
    if (device && known->status == KILN_ERROR_DEVICE_LOST)
        return kiln_fail(known->status, "%s: %s", text, describe_loss(device, known));
    return kiln_fail(known->status, "%s: %s (%s)", text, known->meaning, known->name);
}
