/* The CUDA calls behind each launch, copy and fill. */
#include "lib/cuda/parts.h"
#include "lib/gpu/transfer.h"
#include "lib/launch/grid.h"

#include <inttypes.h>

enum { MAX_PARAMETER_BYTES = 4096 };

static CUresult launch_box(CUstream stream, const kiln_command *command, const kiln_gpu_box *box)
{
    const kiln_cuda_program *loaded = command->launch.program->state;
    _Alignas(16) char parameters[MAX_PARAMETER_BYTES];
    size_t bytes = kiln_gpu_write_parameters(command, box, parameters);
    void *extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, parameters, CU_LAUNCH_PARAM_BUFFER_SIZE,
                     &bytes, CU_LAUNCH_PARAM_END};
    const uint32_t *groups = box->groups, *local = box->range.local_size;
    return kiln_cu.LaunchKernel(loaded->function, groups[0], groups[1], groups[2], local[0],
                                local[1], local[2], (unsigned)command->launch.local_bytes, stream,
                                NULL, extra);
}

static CUresult launch(const kiln_device *device, CUstream stream, const kiln_command *command)
{
    kiln_gpu_box box = kiln_gpu_first_box(device, &kiln_cuda_state(device)->limits, command);
    KILN_CUDA_TRY(launch_box(stream, command, &box));
    CUresult code = CUDA_SUCCESS;
    while (code == CUDA_SUCCESS && kiln_gpu_next_box(&box))
        code = launch_box(stream, command, &box);
    if (code != CUDA_SUCCESS)
        kiln_cu.StreamSynchronize(stream);
    return code;
}

static CUresult copy(CUstream stream, void *to, const void *from, size_t bytes)
{
    return kiln_cu.MemcpyAsync((CUdeviceptr)to, (CUdeviceptr)from, bytes, stream);
}

static CUresult fill(CUstream stream, const kiln_command *command)
{
    CUdeviceptr to = (CUdeviceptr)command->fill.to;
    kiln_gpu_words words = kiln_gpu_fill_words(command);
    if (words.bytes == 1)
        return kiln_cu.MemsetD8Async(to, (uint8_t)words.value, words.count, stream);
    if (words.bytes == 2)
        return kiln_cu.MemsetD16Async(to, (uint16_t)words.value, words.count, stream);
    return kiln_cu.MemsetD32Async(to, words.value, words.count, stream);
}

CUresult kiln_cuda_enqueue(const kiln_device *device, CUstream stream, const kiln_command *command)
{
    switch (command->kind) {
    case KILN_COMMAND_LAUNCH:
        return launch(device, stream, command);
    case KILN_COMMAND_COPY:
        return copy(stream, command->copy.to, command->copy.from, command->copy.bytes);
    case KILN_COMMAND_FILL:
        return fill(stream, command);
    case KILN_COMMAND_PREFETCH:
        return kiln_cu.MemPrefetchAsync(
            (CUdeviceptr)command->prefetch.memory, command->prefetch.bytes,
            command->prefetch.to_host ? CU_DEVICE_CPU : kiln_cuda_state(device)->handle, stream);
    default:
        return CUDA_SUCCESS;
    }
}

static kiln_status fail_launch(kiln_device *device, CUresult code, const kiln_command *command)
{
    const kiln_program *program = command->launch.program;
    const kiln_cuda_program *loaded = program->state;
    if (command->launch.local_bytes > (uint64_t)loaded->max_sized_bytes)
        return kiln_invalid("kernel %s has %" PRIu64 " bytes of local memory sized at launch, but "
                            "%s has room for %d beside the kernel's own; ask for less",
                            program->info->name, command->launch.local_bytes, device->selector,
                            loaded->max_sized_bytes);
    if (code == CUDA_ERROR_OUT_OF_MEMORY)
        return kiln_cuda_fail(device, code,
                              "cannot launch kernel %s on %s, with %" PRIu64
                              " bytes of private memory for each work-item",
                              program->info->name, device->selector, program->entry->private_bytes);
    kiln_gpu_box box = kiln_gpu_first_box(device, &kiln_cuda_state(device)->limits, command);
    const uint32_t *local = box.range.local_size;
    const uint64_t group[3] = {local[0], local[1], local[2]};
    return kiln_cuda_fail(device, code, "cannot launch kernel %s on %s in groups of %s",
                          program->info->name, device->selector,
                          kiln_size_print(group, command->launch.grid.dims).text);
}

kiln_status kiln_cuda_fail_command(kiln_device *device, CUresult code, const kiln_command *command)
{
    switch (command->kind) {
    case KILN_COMMAND_LAUNCH:
        return fail_launch(device, code, command);
    case KILN_COMMAND_COPY:
        return kiln_cuda_fail(device, code, "cannot copy %zu bytes on %s", command->copy.bytes,
                              device->selector);
    case KILN_COMMAND_FILL:
        return kiln_cuda_fail(device, code, "cannot fill %zu bytes on %s",
                              command->fill.pattern_bytes * command->fill.count, device->selector);
    case KILN_COMMAND_PREFETCH:
        return kiln_cuda_fail(device, code, "cannot prefetch %zu bytes on %s",
                              command->prefetch.bytes, device->selector);
    default:
        return kiln_cuda_fail(device, code, "cannot wait for %s", device->selector);
    }
}

/* ---- Transfers that block */

/* CUDA may read ordinary memory during the call, or wait there for the stream to drain. */
bool kiln_cuda_can_stream(const kiln_command *command)
{
    if (command->kind == KILN_COMMAND_FILL)
        return kiln_gpu_fill_words(command).bytes != 0;
    return !command->copy.to_ordinary && !command->copy.from_ordinary;
}

typedef struct {
    kiln_device *device;
    CUstream stream;
    const kiln_command *command;
} transfer;

static kiln_status outcome(const transfer *t, CUresult code)
{
    return code == CUDA_SUCCESS ? KILN_OK : kiln_cuda_fail_command(t->device, code, t->command);
}

static kiln_status start_piece(void *data, void *to, const void *from, size_t bytes)
{
    const transfer *t = data;
    return outcome(t, copy(t->stream, to, from, bytes));
}

static kiln_status wait_for_piece(void *data)
{
    const transfer *t = data;
    return outcome(t, kiln_cu.StreamSynchronize(t->stream));
}

kiln_status kiln_cuda_transfer(kiln_device *device, const kiln_command *command)
{
    KILN_CUDA_ENTER(device);
    const kiln_cuda_device *state = kiln_cuda_state(device);
    bool down = command->kind == KILN_COMMAND_COPY && command->copy.to_ordinary;
    transfer t = {device, down ? state->downloads : state->uploads, command};
    return kiln_gpu_transfer(device, &(kiln_gpu_copier){start_piece, wait_for_piece, &t}, command);
}

/* ---- Between two GPUs */

/* Until peer access is on, CUDA's own copies pass through the host. */
bool kiln_cuda_are_peers(kiln_device *device, kiln_device *source)
{
    const kiln_cuda_device *own = kiln_cuda_state(device), *other = kiln_cuda_state(source);
    int reaches = 0;
    if (kiln_cu.DeviceCanAccessPeer(&reaches, own->handle, other->handle) != CUDA_SUCCESS ||
        !reaches)
        return false;
    KILN_CUDA_VISIT(device);
    CUresult code = visit.result == CUDA_SUCCESS ? kiln_cu.CtxEnablePeerAccess(other->context, 0)
                                                 : visit.result;
    return code == CUDA_SUCCESS || code == CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED;
}

kiln_status kiln_cuda_copy_from_peer(kiln_device *device, kiln_device *source,
                                     const kiln_command *command)
{
    KILN_CUDA_ENTER(device);
    const kiln_cuda_device *state = kiln_cuda_state(device);
    transfer t = {device, state->uploads, command};
    KILN_TRY(outcome(&t, kiln_cu.MemcpyPeerAsync((CUdeviceptr)command->copy.to, state->context,
                                                 (CUdeviceptr)command->copy.from,
                                                 kiln_cuda_state(source)->context,
                                                 command->copy.bytes, t.stream)));
    return wait_for_piece(&t);
}
