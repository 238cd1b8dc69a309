/* An in-order queue is one CUDA stream. An out-of-order queue spreads its commands over several,
 * its lanes, so that those which do not depend on each other overlap. */
#include "lib/cuda/parts.h"

#include <stdlib.h>

enum { MAX_LANES = 16 };

typedef struct {
    bool out_of_order;
    bool borrowed;              /* the one lane's stream is the application's */
    atomic_bool shared;         /* the application has that stream's handle, either way */
    pthread_mutex_t submitting; /* out of order: keeps a command's calls together */
    unsigned lane_count, turn;
    kiln_cuda_lane lanes[];
} lane_set;

static kiln_status make_set(bool out_of_order, lane_set **set)
{
    *set = malloc(sizeof **set + ((out_of_order ? MAX_LANES : 1) * sizeof(kiln_cuda_lane)));
    if (!*set)
        return kiln_no_memory("a queue");
    **set = (lane_set){.out_of_order = out_of_order, .submitting = PTHREAD_MUTEX_INITIALIZER};
    return KILN_OK;
}

/* A stream of the default kind would wait for the application's work on the NULL stream. */
static CUresult add_lane(kiln_device *device, lane_set *set)
{
    CUstream stream = NULL;
    KILN_CUDA_TRY(kiln_cu.StreamCreate(&stream, CU_STREAM_NON_BLOCKING));
    kiln_cuda_lane_init(&set->lanes[set->lane_count++], device, stream);
    return CUDA_SUCCESS;
}

kiln_status kiln_cuda_open_stream(kiln_device *device, bool out_of_order, void **stream)
{
    KILN_CUDA_ENTER(device);
    lane_set *set = NULL;
    KILN_TRY(make_set(out_of_order, &set));
    CUresult code = add_lane(device, set);
    if (code != CUDA_SUCCESS) {
        free(set);
        return kiln_cuda_fail(device, code, "cannot create a queue on %s", device->selector);
    }
    *stream = set;
    return KILN_OK;
}

kiln_status kiln_cuda_borrow_stream(kiln_device *device, void *native, void **stream)
{
    if (native == CU_STREAM_PER_THREAD)
        return kiln_invalid("a queue cannot run on CUDA's per-thread stream, as Kiln's own threads "
                            "submit to it too; create a stream");
    KILN_CUDA_ENTER(device);
    CUcontext context = NULL;
    CUresult code = kiln_cu.StreamGetCtx(native, &context);
    if (code != CUDA_SUCCESS)
        return kiln_cuda_fail(device, code, "cannot create a queue on %s", device->selector);
    if (context != kiln_cuda_state(device)->context)
        return kiln_invalid("the stream belongs to another context than the primary one of %s, "
                            "which is CUDA's device %d; create it after cudaSetDevice",
                            device->selector, kiln_cuda_state(device)->ordinal);
    lane_set *set = NULL;
    KILN_TRY(make_set(false, &set));
    set->borrowed = true;
    atomic_init(&set->shared, true);
    kiln_cuda_lane_init(&set->lanes[set->lane_count++], device, native);
    *stream = set;
    return KILN_OK;
}

void *kiln_cuda_native_stream(void *stream)
{
    lane_set *set = stream;
    atomic_store(&set->shared, true);
    return set->lanes[0].stream;
}

/* Work on a captured stream would not run but join the graph, and even a query would spoil that. */
static CUresult check_not_captured(const lane_set *set)
{
    CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
    if (atomic_load(&set->shared))
        KILN_CUDA_TRY(kiln_cu.StreamIsCapturing(set->lanes[0].stream, &status));
    return status == CU_STREAM_CAPTURE_STATUS_NONE ? CUDA_SUCCESS
                                                   : CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
}

/* A stream that has faulted has nothing left to run, and a captured one nothing to wait for. */
bool kiln_cuda_is_idle(kiln_device *device, void *stream)
{
    KILN_CUDA_VISIT(device);
    const lane_set *set = stream;
    return check_not_captured(set) != CUDA_SUCCESS ||
           kiln_cu.StreamQuery(set->lanes[0].stream) != CUDA_ERROR_NOT_READY;
}

void kiln_cuda_close_stream(kiln_device *device, void *stream)
{
    KILN_CUDA_VISIT(device);
    lane_set *set = stream;
    for (unsigned i = 0; i < set->lane_count; i++) {
        if (!set->borrowed)
            kiln_cu.StreamDestroy(set->lanes[i].stream);
        pthread_mutex_destroy(&set->lanes[i].lock);
    }
    pthread_mutex_destroy(&set->submitting);
    free(set);
}

static bool waits_for(const kiln_command *command, const kiln_command *other)
{
    for (size_t i = 0; i < command->after_count; i++)
        if (command->after[i] == other)
            return true;
    return false;
}

/* A command loses nothing behind one that it waits for, or on an idle lane. Anywhere else it is
 * only delayed, as all that is on a lane can run to its end. */
static kiln_cuda_lane *choose_lane(kiln_device *device, lane_set *set, const kiln_command *command)
{
    kiln_cuda_lane *idle = NULL;
    for (kiln_cuda_lane *lane = set->lanes; lane < set->lanes + set->lane_count; lane++) {
        const kiln_command *last = kiln_cuda_lane_last(lane);
        if (waits_for(command, last))
            return lane;
        if (!last && !idle)
            idle = lane;
    }
    if (idle)
        return idle;
    if (set->lane_count < MAX_LANES && add_lane(device, set) == CUDA_SUCCESS)
        return &set->lanes[set->lane_count - 1];
    set->turn = set->turn + 1 < set->lane_count ? set->turn + 1 : 0;
    return &set->lanes[set->turn];
}

static CUresult put_on_lane(kiln_cuda_lane *lane, kiln_command *command)
{
    /* A command with no event is over already. */
    for (size_t i = 0; i < command->after_count; i++)
        if (command->after[i]->native)
            KILN_CUDA_TRY(kiln_cu.StreamWaitEvent(lane->stream, command->after[i]->native, 0));
    if (command->times)
        KILN_CUDA_TRY(
            kiln_cuda_event_record(lane->device, lane->stream, true, &command->times->native));
    CUresult code = kiln_cuda_enqueue(lane->device, lane->stream, command);
    if (code != CUDA_SUCCESS)
        kiln_cuda_read_times(lane->device, command->times, NULL);
    else if (command->watched)
        kiln_cuda_lane_watch(lane, command);
    return code;
}

static CUresult put_on_any_lane(kiln_device *device, lane_set *set, kiln_command *command)
{
    pthread_mutex_lock(&set->submitting);
    CUresult code = put_on_lane(choose_lane(device, set, command), command);
    pthread_mutex_unlock(&set->submitting);
    return code;
}

/* A launch of one grid need not ask which context is current. Its function belongs to ours, so
 * under any other it either runs in the right place or is refused, with nothing started. */
static bool launch_without_entering(const lane_set *set, const kiln_command *command)
{
    const kiln_cuda_lane *lane = set->lanes;
    return command->kind == KILN_COMMAND_LAUNCH && !command->watched && !command->after_count &&
           (command->launch.program->variant.flags & KILN_VARIANT_ONE_GRID) &&
           kiln_cuda_was_current(lane->device) && check_not_captured(set) == CUDA_SUCCESS &&
           kiln_cuda_enqueue(lane->device, lane->stream, command) == CUDA_SUCCESS;
}

static kiln_status enter_and_submit(kiln_device *device, lane_set *set, kiln_command *command)
{
    KILN_CUDA_ENTER(device);
    CUresult code = check_not_captured(set);
    if (code == CUDA_SUCCESS)
        code = set->out_of_order ? put_on_any_lane(device, set, command)
                                 : put_on_lane(set->lanes, command);
    return code == CUDA_SUCCESS ? KILN_OK : kiln_cuda_fail_command(device, code, command);
}

kiln_status kiln_cuda_submit(kiln_device *device, void *stream, kiln_command *command)
{
    lane_set *set = stream;
    if (launch_without_entering(set, command))
        return KILN_OK;
    kiln_status status = enter_and_submit(device, set, command);
    /* The commands before a marker may still be using the application's memory. */
    if (status == KILN_ERROR_OUT_OF_MEMORY && command->kind == KILN_COMMAND_MARKER &&
        !set->out_of_order)
        kiln_cu.StreamSynchronize(set->lanes[0].stream);
    return status;
}
