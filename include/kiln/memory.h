/* Memory that kernels can use, and the commands that move it. */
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

/* Writes count copies of a pattern of any size. The pattern is copied at submission. */
kiln_status kiln_fill(kiln_queue *queue, void *to, const void *pattern, size_t pattern_bytes,
                      size_t count, const kiln_submit_desc *desc);

#ifdef __cplusplus
}
#endif

#endif
