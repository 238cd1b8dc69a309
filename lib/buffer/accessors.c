/* kiln_in and its kin, which add to the launch that this thread has open. */
#include "lib/buffer/access.h"
#include "lib/context/log.h"
#include "lib/launch/launch.h"

static void *refuse_stray(const kiln_buffer *buffer, const char *function)
{
    kiln_error_set("%s was called outside a launch, so it gave NULL; an accessor belongs among the "
                   "arguments of the call in kiln_parallel_for. The host has kiln_buffer_map, and "
                   "kiln_launch has KILN_IN_ARG",
                   function);
    kiln_log(buffer ? buffer->store->context : NULL, KILN_LOG_WARN, "%s", kiln_error_message());
    kiln_launch_note_stray(kiln_buffer_size(buffer));
    return NULL;
}

static void *add(kiln_buffer *buffer, size_t offset, size_t bytes, kiln_access_mode mode,
                 const char *function)
{
    if (!kiln_launch_is_open())
        return refuse_stray(buffer, function);
    kiln_queue *queue = NULL;
    kiln_accesses *list = kiln_launch_accesses(&queue);
    if (!list)
        return NULL;
    kiln_access access;
    kiln_status status =
        kiln_access_make(buffer, offset, bytes, mode, queue->device, function, &access);
    if (status == KILN_OK)
        status = kiln_accesses_add(list, &access);
    if (status == KILN_OK)
        return kiln_access_address(&access);
    kiln_launch_abandon(status);
    return NULL;
}

const void *kiln_in(kiln_buffer *buffer)
{
    return add(buffer, 0, kiln_buffer_size(buffer), KILN_ACCESS_IN, __func__);
}

void *kiln_out(kiln_buffer *buffer)
{
    return add(buffer, 0, kiln_buffer_size(buffer), KILN_ACCESS_OUT, __func__);
}

void *kiln_inout(kiln_buffer *buffer)
{
    return add(buffer, 0, kiln_buffer_size(buffer), KILN_ACCESS_INOUT, __func__);
}

const void *kiln_in_range(kiln_buffer *buffer, size_t offset, size_t bytes)
{
    return add(buffer, offset, bytes, KILN_ACCESS_IN, __func__);
}

void *kiln_out_range(kiln_buffer *buffer, size_t offset, size_t bytes)
{
    return add(buffer, offset, bytes, KILN_ACCESS_OUT, __func__);
}

void *kiln_inout_range(kiln_buffer *buffer, size_t offset, size_t bytes)
{
    return add(buffer, offset, bytes, KILN_ACCESS_INOUT, __func__);
}
