/* The OpenCL driver's streams and commands. A stream is a command queue, and a watched command
 * keeps its event, whose callback reports it. */
#include "lib/opencl/opencl.h"
#include "lib/support/thread.h"

#include <stdlib.h>
#include <string.h>

static kiln_status open_queue(kiln_device *device, bool out_of_order,
                              cl_command_queue_properties properties, void **stream)
{
    const kiln_opencl_device *state = kiln_opencl_state(device);
    /* Commands wait only for ones already submitted, so running them in order is safe too. */
    if (out_of_order && state->has_out_of_order)
        properties |= CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
    cl_int code;
    cl_command_queue queue =
        kiln_cl.clCreateCommandQueue(state->context, state->id, properties, &code);
    if (!queue)
        return kiln_opencl_fail(code, "cannot create a queue on %s", kiln_device_name(device));
    kiln_status status = kiln_opencl_finish_at_exit(queue);
    if (status == KILN_OK)
        *stream = queue;
    else
        kiln_cl.clReleaseCommandQueue(queue);
    return status;
}

static kiln_status open_stream(kiln_device *device, bool out_of_order, void **stream)
{
    return open_queue(device, out_of_order, 0, stream);
}

static kiln_status open_timed_stream(kiln_device *device, bool out_of_order, void **stream)
{
    return open_queue(device, out_of_order, CL_QUEUE_PROFILING_ENABLE, stream);
}

static void close_stream(kiln_device *device, void *stream)
{
    (void)device;
    /* Intel's worker keeps a command for a moment after reporting it. If that is what keeps an
     * out-of-order queue alive, the worker destroys the queue and waits for itself for ever. */
    kiln_cl.clFinish(stream);
    kiln_opencl_forget_at_exit(stream);
    kiln_cl.clReleaseCommandQueue(stream);
}

static kiln_status mark(const kiln_opencl_order *order)
{
    cl_int code = kiln_cl.clEnqueueMarkerWithWaitList(order->queue, order->wait_count, order->waits,
                                                      order->event);
    if (code != CL_SUCCESS)
        return kiln_opencl_fail(code, "cannot wait for %s", kiln_device_name(order->device));
    return KILN_OK;
}

static kiln_status enqueue(const kiln_opencl_order *order, const kiln_command *command)
{
    switch (command->kind) {
    case KILN_COMMAND_COPY:
        return kiln_opencl_copy(order, command->copy.to, command->copy.from, command->copy.bytes);
    case KILN_COMMAND_FILL:
        return kiln_opencl_fill(order, command);
    case KILN_COMMAND_LAUNCH:
        return kiln_opencl_launch(order, command);
    case KILN_COMMAND_PREFETCH:
        return kiln_opencl_prefetch(order, command) ? KILN_OK : mark(order);
    default:
        return mark(order);
    }
}

static kiln_status enqueue_after(kiln_opencl_order order, const kiln_command *command)
{
    if (!command->after_count)
        return enqueue(&order, command);
    cl_event *waits = (cl_event *)calloc(command->after_count, sizeof(cl_event));
    if (!waits)
        return kiln_fail(KILN_ERROR_OUT_OF_MEMORY, "no memory to wait for %zu events",
                         command->after_count);
    /* A command with no event is over already. */
    for (size_t i = 0; i < command->after_count; i++)
        if (command->after[i]->native)
            waits[order.wait_count++] = command->after[i]->native;
    order.waits = order.wait_count ? waits : NULL;
    kiln_status status = enqueue(&order, command);
    free((void *)waits);
    return status;
}

static bool read_time(cl_event event, cl_profiling_info moment, cl_ulong *ns)
{
    return kiln_cl.clGetEventProfilingInfo(event, moment, sizeof *ns, ns, NULL) == CL_SUCCESS;
}

/* The device's clock has its own origin. The command's scratch holds when the host enqueued it. */
static void read_times(cl_event event, kiln_command *command)
{
    cl_ulong queued, started, ended;
    if (!read_time(event, CL_PROFILING_COMMAND_QUEUED, &queued) ||
        !read_time(event, CL_PROFILING_COMMAND_START, &started) ||
        !read_time(event, CL_PROFILING_COMMAND_END, &ended))
        return;
    uint64_t enqueued_ns;
    memcpy(&enqueued_ns, command->scratch, sizeof enqueued_ns);
    command->times->started_ns = enqueued_ns + (started - queued);
    command->times->ended_ns = enqueued_ns + (ended - queued);
}

static void CL_CALLBACK report(cl_event event, cl_int code, void *data)
{
    kiln_command *command = data;
    if (command->times)
        read_times(event, command);
    if (code == CL_COMPLETE) /* PoCL says so of a command that failed too. */
        code = kiln_opencl_state_of(event);
    kiln_status status = KILN_OK;
    if (code < 0 && command->kind == KILN_COMMAND_LAUNCH) {
        status = kiln_opencl_fail(code, "kernel '%s' failed on the OpenCL device",
                                  command->launch.program->info->name);
        kiln_error_set("%s" KILN_ADVISE_CHECKING, kiln_error_message());
    } else if (code < 0) {
        status = kiln_opencl_fail(code, "a command failed on the OpenCL device");
    }
    kiln_command_done(command, status);
}

static kiln_status hand_over(kiln_device *device, void *stream, kiln_command *command)
{
    cl_event event = NULL;
    kiln_opencl_order order = {
        .device = device, .queue = stream, .event = command->watched ? &event : NULL};
    if (command->times)
        memcpy(command->scratch, &(uint64_t){kiln_now_ns()}, sizeof(uint64_t));
    kiln_status status = enqueue_after(order, command);
    /* The commands before a marker may still be using the application's memory. */
    if (status != KILN_OK && command->kind == KILN_COMMAND_MARKER)
        kiln_cl.clFinish(stream);
    KILN_TRY(status);
    command->native = event;
    cl_int code = kiln_cl.clFlush(stream);
    if (code == CL_SUCCESS && command->watched)
        code = kiln_cl.clSetEventCallback(event, CL_COMPLETE, report, command);
    if (code == CL_SUCCESS)
        return KILN_OK;

    /* The command may run all the same, and no callback will tell, so see it to its end. */
    code = kiln_cl.clFinish(stream);
    if (command->watched)
        report(event, code, command);
    else if (code != CL_SUCCESS)
        return kiln_opencl_fail(code, "cannot start a command on %s", kiln_device_name(device));
    return KILN_OK;
}

static kiln_status submit(kiln_device *device, void *stream, kiln_command *command)
{
    KILN_TRY(kiln_opencl_hold_exit(command->kind == KILN_COMMAND_LAUNCH));
    kiln_status status = hand_over(device, stream, command);
    kiln_opencl_allow_exit();
    return status;
}

static void retire(kiln_device *device, kiln_command *command)
{
    (void)device;
    if (command->native)
        kiln_cl.clReleaseEvent(command->native);
}

const kiln_driver kiln_opencl_driver = {
    .name = "opencl",
    .waits_natively = true,
    .prefetches = true,
    .isolates_devices = true,
    .discover = kiln_opencl_discover,
    .open = kiln_opencl_open,
    .close = kiln_opencl_close,
    .open_stream = open_stream,
    .open_timed_stream = open_timed_stream,
    .close_stream = close_stream,
    .allocate = kiln_opencl_allocate,
    .deallocate = kiln_opencl_deallocate,
    .specialise = kiln_opencl_specialise,
    .load = kiln_opencl_load,
    .unload = kiln_opencl_unload,
    .submit = submit,
    .retire = retire,
};
