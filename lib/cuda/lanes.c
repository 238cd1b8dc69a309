/* Notices when commands end. An event is recorded after each watched one, and a runtime thread
 * waits for a lane's events in turn. CUDA's host functions would not do: they stall their stream,
 * and are never called after a fault, which ends a wait at once. */
#include "lib/cuda/parts.h"
#include "lib/support/thread.h"

#include <sched.h>
#include <string.h>

/* Waking from a sleep takes tens of microseconds, which matters only after a short wait. */
enum { POLL_NS = 200000 };

/* A lane's commands are linked through their scratch space. */
static kiln_command *next_of(const kiln_command *command)
{
    kiln_command *next;
    memcpy((void *)&next, command->scratch, sizeof(kiln_command *));
    return next;
}

static void set_next(kiln_command *command, kiln_command *next)
{
    memcpy(command->scratch, (void *)&next, sizeof(kiln_command *));
}

static kiln_status outcome(const kiln_cuda_lane *lane, CUresult code)
{
    return code == CUDA_SUCCESS ? KILN_OK : kiln_cuda_fail(lane->device, code, "a command failed");
}

static CUresult await(const kiln_command *command)
{
    for (uint64_t end = kiln_now_ns() + POLL_NS; !command->routine && kiln_now_ns() < end;) {
        CUresult code = kiln_cu.EventQuery(command->native);
        if (code != CUDA_ERROR_NOT_READY)
            return code;
        sched_yield();
    }
    return kiln_cu.EventSynchronize(command->native);
}

/* While the watcher is posted, only it changes first. */
static void await_first(kiln_task *watcher)
{
    kiln_cuda_lane *lane = KILN_CONTAINER(watcher, kiln_cuda_lane, watcher);
    KILN_CUDA_VISIT(lane->device);
    lane->status = outcome(lane, await(lane->first));
    kiln_cuda_read_times(lane->device, lane->first->times, lane->first->native);
}

/* Once its last command is reported, the lane may be closed at any moment. */
static void report_first(kiln_task *watcher)
{
    kiln_cuda_lane *lane = KILN_CONTAINER(watcher, kiln_cuda_lane, watcher);
    kiln_status status = lane->status;
    pthread_mutex_lock(&lane->lock);
    kiln_command *command = lane->first;
    lane->first = next_of(command);
    bool more = lane->first != NULL;
    if (!more)
        lane->last = NULL;
    pthread_mutex_unlock(&lane->lock);
    kiln_command_done(command, status);
    if (more)
        kiln_tasks_post(watcher);
}

void kiln_cuda_lane_init(kiln_cuda_lane *lane, kiln_device *device, CUstream stream)
{
    *lane = (kiln_cuda_lane){
        .device = device,
        .stream = stream,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .watcher = {.run = await_first, .finish = report_first, .self_contained = true},
    };
}

void kiln_cuda_lane_watch(kiln_cuda_lane *lane, kiln_command *command)
{
    if (kiln_cuda_event_record(lane->device, lane->stream, command->times != NULL,
                               &command->native) != CUDA_SUCCESS) {
        kiln_cuda_read_times(lane->device, command->times, NULL);
        /* With no event, nothing could wait for the command later. After a fault this is quick. */
        kiln_command_done(command, outcome(lane, kiln_cu.StreamSynchronize(lane->stream)));
        return;
    }
    set_next(command, NULL);
    pthread_mutex_lock(&lane->lock);
    bool idle = !lane->last;
    if (idle)
        lane->first = command;
    else
        set_next(lane->last, command);
    lane->last = command;
    pthread_mutex_unlock(&lane->lock);
    if (idle)
        kiln_tasks_post(&lane->watcher);
}

const kiln_command *kiln_cuda_lane_last(kiln_cuda_lane *lane)
{
    pthread_mutex_lock(&lane->lock);
    const kiln_command *last = lane->last;
    pthread_mutex_unlock(&lane->lock);
    return last;
}
