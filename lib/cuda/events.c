/* CUDA's events, which are kept for reuse, and the times that they tell. Those that tell none are
 * the fast ones. */
#include "lib/cuda/parts.h"
#include "lib/support/thread.h"

/* Intervals come as a float, which within a second is good to 60 nanoseconds. */
enum { ANCHOR_LIFE_NS = 1000000000 };

static CUresult take(kiln_cuda_device *state, bool timed, CUevent *event)
{
    kiln_cuda_spares *spares = &state->spares[timed];
    pthread_mutex_lock(&state->lock);
    *event = spares->count ? spares->events[--spares->count] : NULL;
    pthread_mutex_unlock(&state->lock);
    unsigned flags = CU_EVENT_BLOCKING_SYNC | (timed ? 0 : CU_EVENT_DISABLE_TIMING);
    return *event ? CUDA_SUCCESS : kiln_cu.EventCreate(event, flags);
}

static void give(kiln_device *device, bool timed, CUevent event)
{
    kiln_cuda_device *state = kiln_cuda_state(device);
    kiln_cuda_spares *spares = &state->spares[timed];
    pthread_mutex_lock(&state->lock);
    bool kept = spares->count < KILN_CUDA_SPARE_EVENTS;
    if (kept)
        spares->events[spares->count++] = event;
    pthread_mutex_unlock(&state->lock);
    if (!kept) {
        KILN_CUDA_VISIT(device);
        kiln_cu.EventDestroy(event);
    }
}

void kiln_cuda_retire(kiln_device *device, kiln_command *command)
{
    give(device, command->times != NULL, command->native);
}

CUresult kiln_cuda_event_record(kiln_device *device, CUstream stream, bool timed, void **event)
{
    CUevent taken = NULL;
    KILN_CUDA_TRY(take(kiln_cuda_state(device), timed, &taken));
    CUresult code = kiln_cu.EventRecord(taken, stream);
    if (code == CUDA_SUCCESS)
        *event = taken;
    else
        give(device, timed, taken);
    return code;
}

/* Waiting for this event spins, so that the host sees it at once. */
static CUresult drop_anchor(kiln_cuda_clock *clock)
{
    if (!clock->stream)
        KILN_CUDA_TRY(kiln_cu.StreamCreate(&clock->stream, CU_STREAM_NON_BLOCKING));
    if (!clock->anchor)
        KILN_CUDA_TRY(kiln_cu.EventCreate(&clock->anchor, CU_EVENT_DEFAULT));
    KILN_CUDA_TRY(kiln_cu.EventRecord(clock->anchor, clock->stream));
    KILN_CUDA_TRY(kiln_cu.EventSynchronize(clock->anchor));
    clock->anchored_ns = kiln_now_ns();
    return CUDA_SUCCESS;
}

static uint64_t later_by(uint64_t ns, float milliseconds)
{
    return ns + (uint64_t)(int64_t)(milliseconds * 1e6);
}

static CUresult measure(kiln_cuda_clock *clock, kiln_times *times, CUevent end)
{
    if (!clock->anchored_ns || kiln_now_ns() - clock->anchored_ns > ANCHOR_LIFE_NS)
        KILN_CUDA_TRY(drop_anchor(clock));
    float offset = 0, duration = 0;
    KILN_CUDA_TRY(kiln_cu.EventElapsedTime(&offset, clock->anchor, times->native));
    KILN_CUDA_TRY(kiln_cu.EventElapsedTime(&duration, times->native, end));
    times->started_ns = later_by(clock->anchored_ns, offset);
    times->ended_ns = later_by(times->started_ns, duration);
    return CUDA_SUCCESS;
}

void kiln_cuda_read_times(kiln_device *device, kiln_times *times, CUevent end)
{
    if (!times || !times->native)
        return;
    if (end) {
        kiln_cuda_clock *clock = &kiln_cuda_state(device)->clock;
        pthread_mutex_lock(&clock->lock);
        (void)measure(clock, times, end); /* or else the host's times serve */
        pthread_mutex_unlock(&clock->lock);
    }
    give(device, true, times->native);
    times->native = NULL;
}

void kiln_cuda_events_destroy(kiln_cuda_device *state)
{
    for (size_t timed = 0; timed < 2; timed++)
        for (size_t i = 0; i < state->spares[timed].count; i++)
            kiln_cu.EventDestroy(state->spares[timed].events[i]);
    if (state->clock.anchor)
        kiln_cu.EventDestroy(state->clock.anchor);
    if (state->clock.stream)
        kiln_cu.StreamDestroy(state->clock.stream);
}
