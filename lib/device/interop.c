/* The calls that share a device with an application's own CUDA code. They exist in every build. */
#include "lib/queue/schedule.h"

static kiln_status check_device(const kiln_device *device, const char *function)
{
    if (device->driver != kiln_drivers[KILN_DRIVER_CUDA].driver)
        return kiln_invalid(
            "%s: %s is not a CUDA device; select one with \"cuda\", or set KILN_DEVICE=cuda",
            function, device->selector);
    return KILN_OK;
}

static kiln_status check_queue(const kiln_queue *queue, const char *function)
{
    KILN_TRY(kiln_queue_check(queue, function));
    KILN_TRY(check_device(queue->device, function));
    if (queue->out_of_order)
        return kiln_invalid("%s: an out-of-order queue has no one stream; use an in-order queue",
                            function);
    return KILN_OK;
}

kiln_status kiln_cuda_device_ordinal(kiln_device *device, int *ordinal)
{
    KILN_REQUIRE(ordinal);
    KILN_TRY(kiln_device_resolve(NULL, &device));
    KILN_TRY(check_device(device, __func__));
    *ordinal = device->driver->interop->ordinal(device);
    return KILN_OK;
}

kiln_status kiln_cuda_queue_create(kiln_device *device, struct CUstream_st *stream,
                                   const kiln_queue_desc *desc, kiln_queue **queue)
{
    KILN_REQUIRE(queue);
    kiln_queue_desc options;
    KILN_READ_DESC(options, desc);
    KILN_TRY(kiln_device_resolve(NULL, &device));
    KILN_TRY(check_device(device, __func__));
    if (options.out_of_order)
        return kiln_invalid(
            "%s: a queue on one stream cannot be out of order; leave out_of_order unset", __func__);
    void *native = stream;
    return kiln_queue_open(device, &options, &native, queue);
}

kiln_status kiln_cuda_queue_stream(kiln_queue *queue, struct CUstream_st **stream)
{
    KILN_REQUIRE(stream);
    KILN_TRY(check_queue(queue, __func__));
    atomic_store(&queue->shares_stream, true);
    *stream = queue->device->driver->interop->native_stream(queue->stream);
    return KILN_OK;
}

kiln_status kiln_cuda_queue_flush(kiln_queue *queue)
{
    KILN_TRY(check_queue(queue, __func__));
    return kiln_queue_await_handover(queue, __func__);
}
