/* CUDA works in the calling thread's current context and capture mode. Those are the application's
 * to choose, so Kiln sets its own for the length of each operation. */
#include "lib/cuda/parts.h"

static _Thread_local CUcontext last_seen;

kiln_cuda_visit kiln_cuda_enter(const kiln_device *device)
{
    kiln_tasks_may_block(); /* Any call may: a launch, for one, waits for room in the backlog. */
    CUcontext wanted = kiln_cuda_state(device)->context;
    if (kiln_cu.CtxGetCurrent(&last_seen) != CUDA_SUCCESS)
        last_seen = NULL;
    if (last_seen == wanted)
        return (kiln_cuda_visit){CUDA_SUCCESS, false};
    CUresult result = kiln_cu.CtxPushCurrent(wanted);
    return (kiln_cuda_visit){result, result == CUDA_SUCCESS};
}

void kiln_cuda_leave(const kiln_cuda_visit *visit)
{
    CUcontext popped;
    if (visit->pushed) {
        kiln_cu.CtxPopCurrent(&popped);
        last_seen = NULL; /* A visit within this one saw Kiln's context, not the thread's own. */
    }
}

bool kiln_cuda_was_current(const kiln_device *device)
{
    return last_seen == kiln_cuda_state(device)->context;
}

kiln_cuda_mode kiln_cuda_relax(void)
{
    kiln_cuda_mode mode = {.own = CU_STREAM_CAPTURE_MODE_RELAXED};
    mode.changed = kiln_cu.ThreadExchangeStreamCaptureMode(&mode.own) == CUDA_SUCCESS &&
                   mode.own != CU_STREAM_CAPTURE_MODE_RELAXED;
    return mode;
}

void kiln_cuda_restore(kiln_cuda_mode *mode)
{
    if (mode->changed)
        kiln_cu.ThreadExchangeStreamCaptureMode(&mode->own);
}
