/* What the files of the CUDA driver share. */
#ifndef KILN_LIB_CUDA_PARTS_H
#define KILN_LIB_CUDA_PARTS_H

#include "lib/cuda/api.h"
#include "lib/device/device.h"
#include "lib/gpu/pool.h"
#include "lib/gpu/range.h"
#include "lib/support/base.h"
#include "lib/support/tasks.h"

#define KILN_CUDA_TRY(call)        \
    do {                           \
        CUresult tried = (call);   \
        if (tried != CUDA_SUCCESS) \
            return tried;          \
    } while (0)

/* ---- devices.c */

enum { KILN_CUDA_SPARE_EVENTS = 512 };

typedef struct kiln_cuda_program kiln_cuda_program;

typedef struct {
    CUevent events[KILN_CUDA_SPARE_EVENTS];
    size_t count;
} kiln_cuda_spares;

/* CUDA tells only the time between two events. This one happened at a known moment. */
typedef struct {
    pthread_mutex_t lock;
    CUstream stream; /* these two are NULL until a command is timed */
    CUevent anchor;
    uint64_t anchored_ns;
} kiln_cuda_clock;

typedef struct {
    int ordinal;
    CUdevice handle;
    int driver_version; /* 1000 x major + 10 x minor */
    bool has_shared_memory;
    kiln_gpu_limits limits;

    /* Once opened. */
    CUcontext context;           /* the primary one, which the application may be using too */
    CUstream uploads, downloads; /* for transfers that pass through pinned memory */
    kiln_gpu_pool pool;
    kiln_cuda_clock clock;

    pthread_mutex_t lock;        /* for the rest */
    kiln_cuda_spares spares[2];  /* by whether they tell the time */
    kiln_cuda_program *unwanted; /* yet to be unloaded */
    char loss[1024];             /* the fault that ended the context, or empty */
} kiln_cuda_device;

static inline kiln_cuda_device *kiln_cuda_state(const kiln_device *device)
{
    return device->info.state;
}

kiln_status kiln_cuda_discover(kiln_context *context);
kiln_status kiln_cuda_open(kiln_device *device);
void kiln_cuda_close(kiln_device *device);

/* The newest PTX ISA that a driver takes, as 10 x major + minor. */
uint32_t kiln_cuda_newest_ptx(int driver_version);

/* ---- current.c */

typedef struct {
    CUresult result;
    bool pushed;
} kiln_cuda_visit;

kiln_cuda_visit kiln_cuda_enter(const kiln_device *device);
void kiln_cuda_leave(const kiln_cuda_visit *visit);

typedef struct {
    CUstreamCaptureMode own;
    bool changed;
} kiln_cuda_mode;

kiln_cuda_mode kiln_cuda_relax(void);
void kiln_cuda_restore(kiln_cuda_mode *mode);

/* While the application captures any stream, a call that allocates or waits would fail and spoil
 * its graph. This exempts the thread until the end of the block. */
#define KILN_CUDA_RELAX() \
    __attribute__((cleanup(kiln_cuda_restore))) kiln_cuda_mode mode = kiln_cuda_relax()

/* Also makes the device's context current until then, when the thread gets its own back. Code
 * that only waits or tidies up need not care whether that worked. */
#define KILN_CUDA_VISIT(device) \
    KILN_CUDA_RELAX();          \
    __attribute__((cleanup(kiln_cuda_leave))) const kiln_cuda_visit visit = kiln_cuda_enter(device)

/* The same, or else returns the failure. */
#define KILN_CUDA_ENTER(device)       \
    KILN_CUDA_VISIT(device);          \
    if (visit.result != CUDA_SUCCESS) \
    return kiln_cuda_fail(device, visit.result, "cannot use %s", (device)->selector)

/* Whether this thread had the device's context current by itself when it last entered one. */
bool kiln_cuda_was_current(const kiln_device *device);

/* ---- errors.c */

/* Sets the message "WHAT: MEANING (CUDA_ERROR_NAME)", and gives the status that suits the code.
 * device may be NULL. */
__attribute__((format(printf, 3, 4))) kiln_status kiln_cuda_fail(kiln_device *device, CUresult code,
                                                                 const char *what, ...);

/* ---- memory.c */

void kiln_cuda_pool_init(kiln_gpu_pool *pool);
kiln_status kiln_cuda_allocate(kiln_allocation *allocation);
void kiln_cuda_deallocate(const kiln_allocation *allocation);
kiln_status kiln_cuda_recognise(kiln_device *device, const void *address, size_t bytes,
                                kiln_allocation *found);

/* ---- programs.c */

struct kiln_cuda_program {
    CUmodule module;
    CUfunction function;
    int max_sized_bytes; /* of local memory sized at launch */
    kiln_cuda_program *next;
};

kiln_status kiln_cuda_load(kiln_device *device, kiln_program *program);
void kiln_cuda_unload(kiln_device *device, kiln_program *program);
/* Needs the context to be current, and may wait for the device. */
void kiln_cuda_unload_unwanted(kiln_cuda_device *state);

/* ---- commands.c */

/* Puts a command's own work on a stream. If that fails, none of it is left running. */
CUresult kiln_cuda_enqueue(const kiln_device *device, CUstream stream, const kiln_command *command);
kiln_status kiln_cuda_fail_command(kiln_device *device, CUresult code, const kiln_command *command);

bool kiln_cuda_can_stream(const kiln_command *command);
kiln_status kiln_cuda_transfer(kiln_device *device, const kiln_command *command);

bool kiln_cuda_are_peers(kiln_device *device, kiln_device *source);
kiln_status kiln_cuda_copy_from_peer(kiln_device *device, kiln_device *source,
                                     const kiln_command *command);

/* ---- events.c. All but the last need the context to be current. */

/* Records an event on the stream. A command keeps the one at its end as its native handle. */
CUresult kiln_cuda_event_record(kiln_device *device, CUstream stream, bool timed, void **event);
/* For a timed command that is over, or was never started: takes back the event at its start, and
 * first reads its times from that and the one at its end, unless that is NULL. */
void kiln_cuda_read_times(kiln_device *device, kiln_times *times, CUevent end);
void kiln_cuda_events_destroy(kiln_cuda_device *state);
void kiln_cuda_retire(kiln_device *device, kiln_command *command);

/* ---- lanes.c */

/* A CUDA stream, and the watched commands on it that have yet to be reported. */
typedef struct {
    kiln_device *device;
    CUstream stream;
    pthread_mutex_t lock;
    kiln_command *first, *last;
    kiln_task watcher;  /* posted for as long as there are any */
    kiln_status status; /* the watcher's own: how the first one ended */
} kiln_cuda_lane;

void kiln_cuda_lane_init(kiln_cuda_lane *lane, kiln_device *device, CUstream stream);
/* Sees that the command last put on the lane is reported. Needs the context to be current. */
void kiln_cuda_lane_watch(kiln_cuda_lane *lane, kiln_command *command);
/* The newest command that is yet to be reported, or NULL. It may be gone by now. */
const kiln_command *kiln_cuda_lane_last(kiln_cuda_lane *lane);

/* ---- streams.c */

kiln_status kiln_cuda_open_stream(kiln_device *device, bool out_of_order, void **stream);
kiln_status kiln_cuda_borrow_stream(kiln_device *device, void *native, void **stream);
void *kiln_cuda_native_stream(void *stream);
bool kiln_cuda_is_idle(kiln_device *device, void *stream);
void kiln_cuda_close_stream(kiln_device *device, void *stream);
kiln_status kiln_cuda_submit(kiln_device *device, void *stream, kiln_command *command);

#endif
