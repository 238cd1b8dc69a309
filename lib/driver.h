/* What a driver does for the runtime. It finds devices, allocates, loads code, runs commands and
 * says when they are done. Ordering, validation, compiling and the spread of failures all happen
 * above it. Any thread may call any operation; those that fail say why with kiln_fail. */
#ifndef KILN_LIB_DRIVER_H
#define KILN_LIB_DRIVER_H

#include "arch/arch.h"
#include "common/job.h"

typedef struct kiln_driver kiln_driver;

/* ---- Devices. Each context discovers its own. */

typedef struct {
    char name[256];
    char platform[256]; /* the vendor's runtime and its version */
    kiln_arch arch;     /* the hardware's, or the nearest that the table has */
    kiln_arch fallback; /* if set, the vendor's runtime is too old for arch, but can take this */
    bool gpu;
    bool has_double;
    bool rehearsal; /* the CPU stands in for arch (rehearsal.h) */
    /* Whether a kernel can have CUDA's warps: always, or where no warp spans rows, or never. */
    enum { KILN_WARPS_ANYWHERE, KILN_WARPS_WITHIN_ROWS, KILN_WARPS_NONE } warps;
    uint32_t compute_units;
    uint32_t subgroup_size;
    uint32_t max_group_size;
    uint32_t max_local_size[3];
    uint32_t max_arg_bytes;
    uint64_t max_local_bytes;
    uint64_t max_private_bytes; /* for a group, where the CPU runs it; otherwise 0 */
    uint64_t memory_bytes;
    void *state; /* the driver's own */
} kiln_device_info;

/* For discover. If it fails, the state is still the caller's to free. */
kiln_status kiln_device_add(kiln_context *context, const kiln_driver *driver,
                            const kiln_device_info *info);
const kiln_device_info *kiln_device_get_info(const kiln_device *device);

typedef struct {
    char text[512];
} kiln_running_text;

/* A fault seldom says whose it is. This names the kernels that the device has been given and not
 * yet reported: " while running kernel scale", or "" if there are none. */
kiln_running_text kiln_device_running_text(kiln_device *device);

/* ---- Memory */

typedef enum { KILN_MEMORY_DEVICE, KILN_MEMORY_HOST, KILN_MEMORY_SHARED } kiln_memory_kind;

typedef struct {
    void *base; /* aligned to KILN_BLOCK_ALIGN */
    size_t bytes;
    kiln_memory_kind kind; /* the host must be able to touch all but device memory, unaided */
    kiln_device *device;
} kiln_allocation;

/* Orders allocations for tsearch. Those that overlap are equal, so it finds interior pointers. */
int kiln_allocation_compare(const void *left, const void *right);

/* The allocation that holds an address. False for ordinary host memory, and from the moment
 * kiln_free's command runs. */
bool kiln_allocation_find(kiln_context *context, const void *address, kiln_allocation *found);

/* ---- Code: one kernel, compiled for one device and variant. */

typedef struct {
    const kiln_kernel_info *info;
    const kiln_entry *entry;
    kiln_variant variant;
    kiln_bytes code;         /* lasts until unload */
    uint32_t max_group_size; /* the device's; load may lower it, and larger launches then fail */
    void *state;             /* set by load */
} kiln_program;

/* Sizes are at least 1, and are 1 beyond dims. local divides global and is within the device's
 * limits, or is all zeros: the kernel cannot see its group and the driver may choose. */
typedef struct {
    unsigned dims;
    uint64_t global[3];
    uint64_t local[3];
} kiln_grid;

/* ---- Commands. None is empty: the runtime turns those into markers. */

typedef enum {
    KILN_COMMAND_MARKER, /* does nothing, in order; always watched */
    KILN_COMMAND_COPY,
    KILN_COMMAND_FILL,
    KILN_COMMAND_LAUNCH,
    KILN_COMMAND_PREFETCH, /* only for a driver that prefetches */
    KILN_COMMAND_COPY_BOX, /* only for the CPU device, as is the next */
    KILN_COMMAND_STEPS,
} kiln_command_kind;

/* A strided copy: slices of rows of bytes. */
typedef struct {
    void *to;
    const void *from;
    size_t width, rows, slices;
    size_t to_pitch[2], from_pitch[2]; /* of rows, and of slices */
} kiln_box;

/* The offset on one side of a row, counting through all the slices. */
static inline size_t kiln_box_row_at(const kiln_box *box, const size_t pitch[2], size_t row)
{
    return (row % box->rows * pitch[0]) + (row / box->rows * pitch[1]);
}

/* Commands of a graph, to run one after another (cpu/steps.c). */
typedef struct {
    kiln_device *device;
    struct kiln_cpu_step *list;
    size_t count;
    const char *args;            /* the launches' blocks, starting with the first step's */
    _Atomic bool *wants_overlap; /* to set if a step is slow, yet leaves threads idle */
    size_t first, end;           /* the driver's own: those that are running */
} kiln_steps;

/* When a command ran, by the device's clock, but as kiln_now_ns counts. */
typedef struct {
    uint64_t started_ns, ended_ns;
    void *native; /* the driver's own, until it reports the command */
} kiln_times;

/* What one accessor lets a kernel touch. Those of a launch may overlap. */
typedef struct {
    const void *address;
    size_t bytes;
    bool writable;
    bool discards;     /* what the bytes held, so the kernel must write before it reads */
    const char *label; /* its buffer's */
} kiln_span;

/* A command, and all that it points to, lasts until it is done. */
typedef struct kiln_command {
    kiln_command_kind kind;

    /* The driver must report this one with kiln_command_done. Others it need not track at all:
     * they are on an in-order stream, and are done when a later watched command is. */
    bool watched;
    bool routine; /* watched only to bound the backlog, so the report need not be prompt */

    /* The runtime has yet to hear how the stream's previous command ended. If the driver knows
     * that it failed, it should refuse this one, with that failure. */
    bool follows;

    /* To wait for, besides the stream's own order: watched commands, already submitted to this
     * device. Empty unless the driver sets waits_natively. Valid during submit only. */
    struct kiln_command **after;
    size_t after_count;

    /* If set, the command is watched, and the driver should fill these in before it reports it.
     * Where it does not, the host's times serve. */
    kiln_times *times;

    void *native;                 /* the driver's own, such as an event; NULL at first */
    _Alignas(8) char scratch[88]; /* also its own, to spare it an allocation; uninitialised */

    union {
        /* At least one side is this device's allocation. The other may be too, or is memory that
         * the host can touch. They do not overlap. */
        struct {
            void *to;
            const void *from;
            size_t bytes;
            bool to_ordinary, from_ordinary; /* that side is not this device's allocation */
        } copy;
        /* Within this device's allocation. The pattern may have any size, and to any alignment. */
        struct {
            void *to;
            const void *pattern;
            size_t pattern_bytes, count;
        } fill;
        /* args is the block that common/kernel_info.h describes. Each local parameter's memory,
         * never empty, ends where the next one's starts, or at local_bytes. */
        struct {
            const kiln_program *program;
            kiln_grid grid;
            const void *args;
            uint64_t local_bytes; /* sized at launch */
            const kiln_span *spans;
            size_t span_count;
        } launch;
        /* Within this device's shared memory. */
        struct {
            const void *memory;
            size_t bytes;
            bool to_host;
        } prefetch;
        kiln_box box;
        kiln_steps steps;
    };
} kiln_command;

/* Reports a watched command, once; a failure's message is this thread's error text. It neither
 * blocks nor calls the driver, so a vendor's callback may use it, even before submit returns. */
void kiln_command_done(kiln_command *command, kiln_status status);

/* ---- The operations */

/* For applications that make the vendor's own calls too. */
typedef struct {
    int (*ordinal)(const kiln_device *device);
    /* Opens an in-order stream on one of the application's, which closing leaves alone. */
    kiln_status (*borrow_stream)(kiln_device *device, void *native, void **stream);
    void *(*native_stream)(void *stream);               /* of one that is in order */
    bool (*is_idle)(kiln_device *device, void *stream); /* of the application's work too */
    /* Describes memory that is no allocation of Kiln's, unless it is ordinary. A failure's text is
     * the end of a sentence about that memory. */
    kiln_status (*recognise)(kiln_device *device, const void *address, size_t bytes,
                             kiln_allocation *found);
} kiln_interop;

struct kiln_driver {
    const char *name; /* as in selectors */
    bool waits_natively;
    bool prefetches;
    bool moves_with_kernels; /* what can_stream accepts comes as a launch (move_kernels.h) */
    bool isolates_devices;   /* one may not copy another's allocation, even one in host memory */

    /* Calls kiln_device_add for each device, and is not asked again once it has. With none, it
     * fails, and its message is the reason that users see: "libOpenCL.so.1 is not installed". */
    kiln_status (*discover)(kiln_context *context);
    /* Does the costly part, once, before a device's first queue or program. May be NULL. */
    kiln_status (*open)(kiln_device *device);
    /* Frees the state, opened or not. All else is gone by then. */
    void (*close)(kiln_device *device);

    /* One stream serves each queue. Closing comes after its last command is done. */
    kiln_status (*open_stream)(kiln_device *device, bool out_of_order, void **stream);
    /* Replaces that for a queue whose commands have times, where the stream must know. */
    kiln_status (*open_timed_stream)(kiln_device *device, bool out_of_order, void **stream);
    void (*close_stream)(kiln_device *device, void *stream);

    /* Sets base; bytes is never 0. deallocate runs on a runtime thread, and may block. */
    kiln_status (*allocate)(kiln_allocation *allocation);
    void (*deallocate)(const kiln_allocation *allocation);

    /* Adds what the code may assume to a variant of zeros. May be NULL. Once a kernel has many
     * variants, further launches get the one for a NULL grid and args, which must suit them all.
     * args is the launch's argument block. */
    void (*specialise)(const kiln_device *device, const kiln_kernel_info *info,
                       const kiln_grid *grid, const void *args, kiln_variant *variant);
    /* load runs on a runtime thread and may block; its failure fails the launch's event. */
    kiln_status (*load)(kiln_device *device, kiln_program *program);
    void (*unload)(kiln_device *device, kiln_program *program);

    /* Starts a command, with no need of a further call, and waits for no earlier one. If it
     * fails, nothing was started and native is NULL. An in-order stream is given its commands as
     * soon as each one's predecessor has been submitted, and never by two threads at once. */
    kiln_status (*submit)(kiln_device *device, void *stream, kiln_command *command);
    /* Frees native, if set, once the command is done and none can wait for it. May be NULL. */
    void (*retire)(kiln_device *device, kiln_command *command);

    /* For a driver whose streams cannot take every copy and fill; or else both NULL. Those that
     * can_stream refuses go to transfer, on a runtime thread, once all before them has finished.
     * It returns when they are done. What the CPU can do as well goes to neither. */
    bool (*can_stream)(const kiln_command *command);
    kiln_status (*transfer)(kiln_device *device, const kiln_command *command);

    /* For two devices of this driver; or else both NULL. The first says whether data can move
     * between their own memories directly. The second, like transfer, returns when it has. */
    bool (*are_peers)(kiln_device *device, kiln_device *source);
    kiln_status (*copy_from_peer)(kiln_device *device, kiln_device *source,
                                  const kiln_command *copy);

    const kiln_interop *interop; /* may be NULL */
};

/* lib/device/drivers.c lists these. The CPU has no streams: it is given each command once ready. */
extern const kiln_driver kiln_cpu_driver;
extern const kiln_driver kiln_cuda_driver;
extern const kiln_driver kiln_hsa_driver;
extern const kiln_driver kiln_opencl_driver;

#endif
