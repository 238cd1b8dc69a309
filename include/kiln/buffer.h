/* Buffers: Kiln moves the data and orders the commands.
 *
 * A command that reads some bytes follows the last one submitted that writes them. One that writes
 * follows their readers too. That holds across the queues and devices of a context, and byte by
 * byte: commands on disjoint ranges are independent, and so are readers.
 *
 * What follows a failed command in this way fails with KILN_ERROR_DEPENDENCY, until the failed
 * command's queue has been waited for. Offsets and sizes are in bytes.
 *
 * Errors: the calls that wait give DEPENDENCY if a command that they follow has failed.
 *
 * Threads: an accessor serves the calling thread's launch. */
#ifndef KILN_BUFFER_H
#define KILN_BUFFER_H

#include <kiln/launch.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct kiln_buffer kiln_buffer;

typedef struct kiln_buffer_desc {
    size_t struct_size;
    const char *name; /* for messages */
} kiln_buffer_desc;

/* Starts as a copy of initial, or as zeros if that is NULL. A device gives it memory, aligned to
 * 128 bytes, when it is first used there. */
kiln_status kiln_buffer_create(kiln_context *context, const void *initial, size_t bytes,
                               const kiln_buffer_desc *desc, kiln_buffer **buffer);

/* A buffer over the application's memory, which the CPU device and mappings use in place. From the
 * first command on, leave that memory alone until kiln_buffer_write_back. Releasing the buffer
 * does not wait, so it writes nothing back; it warns if that loses data. */
kiln_status kiln_buffer_wrap(kiln_context *context, void *memory, size_t bytes,
                             const kiln_buffer_desc *desc, kiln_buffer **buffer);
/* Waits for all commands on a wrapped buffer, and brings its memory up to date. The application
 * may then read, change or free that memory, until it submits the next. */
kiln_status kiln_buffer_write_back(kiln_buffer *buffer);

/* A buffer that stands for part of another, and shares its data. */
kiln_status kiln_buffer_slice(kiln_buffer *buffer, size_t offset, size_t bytes,
                              kiln_buffer **slice);

/* 0 for NULL. */
size_t kiln_buffer_size(const kiln_buffer *buffer);

void kiln_buffer_retain(kiln_buffer *buffer);
void kiln_buffer_release(kiln_buffer *buffer);

/* ---- Accessors, for use among the arguments of the call in kiln_parallel_for.
 *
 * Each gives the buffer's address on the launch's device. It is an ordinary pointer, which may be
 * cast, offset or put in a struct, but serves that one launch only. A mistake makes the launch
 * fail. Outside a launch they give NULL, and set the error message. */

const void *kiln_in(kiln_buffer *buffer);
void *kiln_out(kiln_buffer *buffer); /* what the kernel leaves unwritten is unspecified */
void *kiln_inout(kiln_buffer *buffer);

/* These give the address of the range's first byte. The kernel must stay inside the range. */
const void *kiln_in_range(kiln_buffer *buffer, size_t offset, size_t bytes);
void *kiln_out_range(kiln_buffer *buffer, size_t offset, size_t bytes);
void *kiln_inout_range(kiln_buffer *buffer, size_t offset, size_t bytes);

/* ---- Accessors as kiln_args. The flags are a mode, and the value is the address of a handle. */

typedef enum {
    KILN_ACCESS_IN = 0x10,
    KILN_ACCESS_OUT = 0x20,
    KILN_ACCESS_INOUT = KILN_ACCESS_IN | KILN_ACCESS_OUT,
} kiln_access_mode;

#define KILN_ACCESS_ARG(buffer, mode) \
    ((kiln_arg){                      \
        .value = (kiln_buffer *[]){buffer}, .bytes = sizeof(kiln_buffer *), .flags = (mode)})
#define KILN_IN_ARG(buffer) KILN_ACCESS_ARG(buffer, KILN_ACCESS_IN)
#define KILN_OUT_ARG(buffer) KILN_ACCESS_ARG(buffer, KILN_ACCESS_OUT)
#define KILN_INOUT_ARG(buffer) KILN_ACCESS_ARG(buffer, KILN_ACCESS_INOUT)

/* ---- Commands. Apart from their order, they are as kiln_copy, kiln_fill and kiln_host_task. */

kiln_status kiln_buffer_copy(kiln_queue *queue, kiln_buffer *to, size_t to_offset,
                             kiln_buffer *from, size_t from_offset, size_t bytes,
                             const kiln_submit_desc *desc);
kiln_status kiln_copy_to_buffer(kiln_queue *queue, kiln_buffer *to, size_t offset, const void *from,
                                size_t bytes, const kiln_submit_desc *desc);
kiln_status kiln_copy_from_buffer(kiln_queue *queue, void *to, kiln_buffer *from, size_t offset,
                                  size_t bytes, const kiln_submit_desc *desc);
kiln_status kiln_buffer_fill(kiln_queue *queue, kiln_buffer *buffer, size_t offset,
                             const void *pattern, size_t pattern_bytes, size_t count,
                             const kiln_submit_desc *desc);
/* The task gets the host's address for each accessor, and uses no other way to those bytes. */
kiln_status kiln_buffer_task(kiln_queue *queue,
                             kiln_status (*task)(void *const *addresses, void *data), void *data,
                             const kiln_arg *accessors, size_t count, const kiln_submit_desc *desc);

/* ---- The host's own access. These wait for the commands that they follow. */

/* Waits for the buffer's writers, then copies out. */
kiln_status kiln_buffer_read(kiln_buffer *buffer, size_t offset, void *to, size_t bytes);
/* Replaces the bytes, and with them any failure that they carried. */
kiln_status kiln_buffer_write(kiln_buffer *buffer, size_t offset, const void *from, size_t bytes);

/* Gives the host a range until kiln_buffer_unmap, or until the buffer and its slices are released.
 * Commands that conflict with it may be submitted meanwhile, and are held back. A wait for
 * one of those, by the thread that mapped the range, is refused. */
kiln_status kiln_buffer_map(kiln_buffer *buffer, size_t offset, size_t bytes, kiln_access_mode mode,
                            void **address);
kiln_status kiln_buffer_unmap(kiln_buffer *buffer, const void *address);

#ifdef __cplusplus
}
#endif

#endif
