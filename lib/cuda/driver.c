/* NVIDIA's GPUs, through the CUDA Driver API. */
#include "lib/cuda/parts.h"

static void specialise(const kiln_device *device, const kiln_kernel_info *info,
                       const kiln_grid *grid, const void *args, kiln_variant *variant)
{
    (void)args;
    (void)info;
    kiln_gpu_specialise(&kiln_cuda_state(device)->limits, grid, variant);
}

static int ordinal(const kiln_device *device)
{
    return kiln_cuda_state(device)->ordinal;
}

static const kiln_interop interop = {
    .ordinal = ordinal,
    .borrow_stream = kiln_cuda_borrow_stream,
    .native_stream = kiln_cuda_native_stream,
    .is_idle = kiln_cuda_is_idle,
    .recognise = kiln_cuda_recognise,
};

const kiln_driver kiln_cuda_driver = {
    .name = "cuda",
    .waits_natively = true,
    .prefetches = true,
    .discover = kiln_cuda_discover,
    .open = kiln_cuda_open,
    .close = kiln_cuda_close,
    .open_stream = kiln_cuda_open_stream,
    .close_stream = kiln_cuda_close_stream,
    .allocate = kiln_cuda_allocate,
    .deallocate = kiln_cuda_deallocate,
    .specialise = specialise,
    .load = kiln_cuda_load,
    .unload = kiln_cuda_unload,
    .submit = kiln_cuda_submit,
    .retire = kiln_cuda_retire,
    .can_stream = kiln_cuda_can_stream,
    .transfer = kiln_cuda_transfer,
    .are_peers = kiln_cuda_are_peers,
    .copy_from_peer = kiln_cuda_copy_from_peer,
    .interop = &interop,
};
