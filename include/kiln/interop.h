/* Mixing Kiln with CUDA's own calls and libraries. No CUDA header is needed here: a
 * struct CUstream_st * is both a CUstream and a cudaStream_t.
 *
 * Kiln works in each device's primary context, as the CUDA runtime does, so pointers need no
 * conversion either way. Each call below refuses a device of another driver.
 *
 * Errors: kiln_cuda_queue_create fails as kiln_queue_create does, and a flush as a wait does. */
#ifndef KILN_INTEROP_H
#define KILN_INTEROP_H

#include <kiln/queue.h>

#ifdef __cplusplus
extern "C" {
#endif

struct CUstream_st;

/* The device's number for cudaSetDevice and cuDeviceGet. */
kiln_status kiln_cuda_device_ordinal(kiln_device *device, int *ordinal);

/* Makes an in-order queue that runs on a stream of the device's primary context. NULL is the
 * legacy default stream; the per-thread one is refused. The stream stays the application's: wait
 * for the queue and release it before destroying that. */
kiln_status kiln_cuda_queue_create(kiln_device *device, struct CUstream_st *stream,
                                   const kiln_queue_desc *desc, kiln_queue **queue);

/* The stream of an in-order queue, which lasts as long as the queue.
 *
 * After either call, the queue's commands and waits follow whatever the application has put on the
 * stream before them. */
kiln_status kiln_cuda_queue_stream(kiln_queue *queue, struct CUstream_st **stream);

/* Returns once all that was submitted to an in-order queue is on its stream or has finished, so
 * that the application's next work there follows it. Kiln holds a command back while its kernel
 * loads, and behind host tasks, frees, copies of ordinary memory and other devices' events;
 * otherwise this returns at once. A failure known by then is returned, and is still reported by
 * the queue's next wait. Call this before capturing the stream into a CUDA graph. */
kiln_status kiln_cuda_queue_flush(kiln_queue *queue);

#ifdef __cplusplus
}
#endif

#endif
