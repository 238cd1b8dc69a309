/* Memory that kernels can use, and the commands that move it.
 *
 * Errors: only those of base.h. Where an allocation gives NULL, kiln_error_message() says why. */
#ifndef KILN_MEMORY_H
#define KILN_MEMORY_H

#include <kiln/queue.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Uninitialised, and aligned to 128 bytes. NULL always means failure: zero bytes gives a pointer
 * too. Every queue of the device may use the memory, and kernels may reach it through interior
 * pointers and ones stored in memory. The host may touch host and shared memory only. */
void *kiln_malloc_device(kiln_queue *queue, size_t bytes);
void *kiln_malloc_host(kiln_queue *queue, size_t bytes);
void *kiln_malloc_shared(kiln_queue *queue, size_t bytes);

/* Takes effect once the commands already in the queue have finished, even if they fail.
 * Freeing NULL does nothing. */
kiln_status kiln_free(kiln_queue *queue, void *memory);

/* Either side may be any allocation of the context or ordinary host memory, and must last until
 * the copy completes. The two must not partly overlap. */
kiln_status kiln_copy(kiln_queue *queue, void *to, const void *from, size_t bytes,
                      const kiln_submit_desc *desc);

/* Copies rows of width bytes. A pitch is the bytes from the start of one row to the next, and 0
 * means that they are packed. The sides may interleave, but no byte may be on both. */
kiln_status kiln_copy_2d(kiln_queue *queue, void *to, size_t to_pitch, const void *from,
                         size_t from_pitch, size_t width, size_t rows,
                         const kiln_submit_desc *desc);
/* The same for slices of such rows. A slice pitch of 0 is rows times the row pitch. */
kiln_status kiln_copy_3d(kiln_queue *queue, void *to, size_t to_pitch, size_t to_slice_pitch,
                         const void *from, size_t from_pitch, size_t from_slice_pitch, size_t width,
                         size_t rows, size_t slices, const kiln_submit_desc *desc);

/* Hints that shared memory will next be used by the queue's device, or by the host. Other memory
 * stays where it is. */
kiln_status kiln_prefetch(kiln_queue *queue, const void *memory, size_t bytes,
                          const kiln_submit_desc *desc);
kiln_status kiln_prefetch_to_host(kiln_queue *queue, const void *memory, size_t bytes,
                                  const kiln_submit_desc *desc);

/* Writes count copies of a pattern of any size. The pattern is copied at submission. */
kiln_status kiln_fill(kiln_queue *queue, void *to, const void *pattern, size_t pattern_bytes,
                      size_t count, const kiln_submit_desc *desc);

#ifdef __cplusplus
}
#endif

#endif
