/* Running a kernel over a range.
 *
 * Errors: a launch gives COMPILE if the kernel cannot be compiled or loaded for the device. Its
 * event may fail later with that, or with KERNEL.
 *
 * Threads: kiln_launch_begin, the kernel's call and kiln_launch_end must be on one thread. */
#ifndef KILN_LAUNCH_H
#define KILN_LAUNCH_H

#include <kiln/queue.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
    unsigned dims;
    size_t size[3]; /* dimension 0 varies fastest */
} kiln_range;

#define KILN_RANGE(...) \
    ((kiln_range){sizeof((size_t[]){__VA_ARGS__}) / sizeof(size_t), {__VA_ARGS__}})

/* With local left out (dims 0), any global will do. Kiln then picks a divisor of it if the
 * kernel can see its group (ids, barriers, local memory), and otherwise whatever is fastest. */
typedef struct {
    size_t struct_size;
    kiln_range global; /* exactly this many work-items run; a size of 0 runs none */
    kiln_range local;  /* must divide global */
    kiln_events after;
    kiln_event **event;
} kiln_launch_desc;

typedef struct {
    const void *value; /* NULL: a block of local memory of this size */
    size_t bytes;
    size_t flags; /* 0, KILN_ARG_CONSTANT, or an accessor's kiln_access_mode */
} kiln_arg;

#define KILN_ARG(variable) ((kiln_arg){.value = &(variable), .bytes = sizeof(variable)})
#define KILN_LOCAL_ARG(size) ((kiln_arg){.bytes = (size)})

/* Compiles the value into the kernel, as KILN_CONSTANT on the parameter would. */
enum { KILN_ARG_CONSTANT = 4 };
#define KILN_CONSTANT_ARG(variable) \
    ((kiln_arg){.value = &(variable), .bytes = sizeof(variable), .flags = KILN_ARG_CONSTANT})

/* Takes one argument per parameter and copies their values. May wait for the compiler. */
kiln_status kiln_launch(kiln_queue *queue, kiln_kernel *kernel, const kiln_arg *args, size_t count,
                        const kiln_launch_desc *desc);

/* Single source: kiln_parallel_for(queue, kernel(args...), KILN_RANGE(n), .local = ...).
 * What follows the range are further fields of kiln_launch_desc. Gives a kiln_status,
 * which is an error unless exactly one kernel was called. Launches nest, per thread.
 * A kernel that the host calls outside a launch does nothing but warn. */
#define kiln_parallel_for(queue, call, ...)                                                \
    (kiln_launch_begin(queue, KILN_DESC(kiln_launch_desc, .global = __VA_ARGS__)), (call), \
     kiln_launch_end())

/* The argument for a KILN_LOCAL_PARAM: this much local memory for each group. It is no address,
 * so pass it as it is. */
void *kiln_local(size_t bytes);

/* The descriptor is copied, but its list of events must last until kiln_launch_end. */
void kiln_launch_begin(kiln_queue *queue, const kiln_launch_desc *desc);
kiln_status kiln_launch_end(void);

#ifdef __cplusplus
}
#endif

#endif
