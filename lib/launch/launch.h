/* The launch that this thread has open, between kiln_launch_begin and kiln_launch_end. */
#ifndef KILN_LIB_LAUNCH_LAUNCH_H
#define KILN_LIB_LAUNCH_LAUNCH_H

#include <kiln.h>

/* Tells the open launch that the host has called a kernel, and gives the context in which to find
 * it. Then exactly one of the two functions below must follow. NULL means that there is nothing
 * more to do: no launch is open, which draws a warning, or the launch has already failed. */
kiln_context *kiln_launch_claim(const char *kernel_name);

/* Copies the arguments. kiln_launch_end submits the launch, or reports what was wrong. */
void kiln_launch_supply(kiln_kernel *kernel, const kiln_arg *args, size_t count);
/* Makes kiln_launch_end give this status, with the thread's present error text. */
void kiln_launch_abandon(kiln_status status);

bool kiln_launch_is_open(void);
/* The open launch's accessors, and its queue. NULL if it has already failed. */
struct kiln_accesses *kiln_launch_accesses(kiln_queue **queue);

/* An accessor outside a launch gives NULL. This thread's next launch refuses that as an argument,
 * with any offset within the buffer's size. */
void kiln_launch_note_stray(size_t buffer_bytes);
kiln_status kiln_launch_refuse_stray(const kiln_kernel *kernel, const kiln_arg *args);
/* For a caller that refuses for itself the pointers below the result. */
uintptr_t kiln_launch_take_stray(void);

/* The next, but even if the queue is recording. */
kiln_status kiln_launch_make(kiln_queue *queue, kiln_kernel *kernel, const kiln_arg *args,
                             size_t count, const kiln_launch_desc *desc, kiln_event **event);
/* Checks a launch, compiles its kernel if need be, and makes the command, ready to submit. */
kiln_status kiln_launch_build(kiln_queue *queue, kiln_kernel *kernel, const kiln_arg *args,
                              size_t count, const kiln_launch_desc *desc, kiln_event **event);

#endif
