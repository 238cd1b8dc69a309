/* Stream capture, as far as other users of the context can tell: which calls it forbids, and that
 * one of those spoils it. The graph is always empty. */
#include "tests/doubles/cuda/driver/streams.h"

typedef struct {
    const stream *line;
    CUstreamCaptureMode mode;
    pthread_t thread;
    bool spoilt;
} capture;

static GSList *captures;
static _Thread_local CUstreamCaptureMode thread_mode = CU_STREAM_CAPTURE_MODE_GLOBAL;

/* cuda.h gives no list of the "potentially unsafe" calls, so this is all that allocate or wait. */
static bool is_unsafe(const char *function)
{
    return g_regex_match_simple("^cu(Mem(Alloc|Free)(_v2|Host|Managed)|MemHost(Alloc|Reg|Unreg)|"
                                "Module(Load|Unload)|DevicePrimaryCtxRe|.*Query|.*Synchronize)",
                                function, 0, 0);
}

static bool binds_this_thread(const capture *open)
{
    if (thread_mode == CU_STREAM_CAPTURE_MODE_RELAXED ||
        open->mode == CU_STREAM_CAPTURE_MODE_RELAXED)
        return false;
    return pthread_equal(open->thread, pthread_self()) ||
           (thread_mode == CU_STREAM_CAPTURE_MODE_GLOBAL &&
            open->mode == CU_STREAM_CAPTURE_MODE_GLOBAL);
}

CUresult capture_check_call(const char *function)
{
    for (GSList *link = captures; link; link = link->next) {
        capture *open = link->data;
        if (binds_this_thread(open) && is_unsafe(function)) {
            fake_note("%s spoils a stream's capture", function);
            open->spoilt = true;
            return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
        }
    }
    return CUDA_SUCCESS;
}

/* The stream's own or, for the legacy stream, that of one which it would wait for. */
static capture *capture_of(const stream *line)
{
    for (GSList *link = captures; link; link = link->next) {
        capture *open = link->data;
        if (open->line == line ||
            (line == open->line->owner->legacy && !(open->line->flags & CU_STREAM_NON_BLOCKING)))
            return open;
    }
    return NULL;
}

CUresult capture_check_wait(const stream *line)
{
    capture *open = capture_of(line);
    if (!open)
        return CUDA_SUCCESS;
    open->spoilt = true;
    return open->line == line ? CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED
                              : CUDA_ERROR_STREAM_CAPTURE_IMPLICIT;
}

CUresult capture_check_work(const stream *line)
{
    const capture *open = capture_of(line);
    if (open && open->line == line)
        fake_unsupported("work on a stream that is being captured, which would join its graph");
    return capture_check_wait(line);
}

CUresult cuStreamBeginCapture_v2(CUstream hStream, CUstreamCaptureMode mode)
{
    ENTER_STREAM();
    REQUIRE(line != line->owner->legacy, STREAM_CAPTURE_UNSUPPORTED);
    REQUIRE(!capture_of(line), ILLEGAL_STATE);
    capture begun = {line, mode, pthread_self(), false};
    captures = g_slist_prepend(captures, g_memdup2(&begun, sizeof begun));
    return CUDA_SUCCESS;
}

CUresult cuStreamEndCapture(CUstream hStream, CUgraph *phGraph)
{
    ENTER_STREAM();
    REQUIRE(phGraph, INVALID_VALUE);
    REQUIRE(line != line->owner->legacy && capture_of(line), ILLEGAL_STATE);
    g_autofree capture *ended = capture_of(line);
    captures = g_slist_remove(captures, ended);
    *phGraph = NULL;
    REQUIRE(!ended->spoilt, STREAM_CAPTURE_INVALIDATED);
    return CUDA_SUCCESS;
}

CUresult cuStreamIsCapturing(CUstream hStream, CUstreamCaptureStatus *captureStatus)
{
    ENTER_STREAM();
    REQUIRE(captureStatus, INVALID_VALUE);
    const capture *open = capture_of(line);
    REQUIRE(!open || open->line == line, STREAM_CAPTURE_IMPLICIT);
    *captureStatus = CU_STREAM_CAPTURE_STATUS_NONE;
    if (open)
        *captureStatus =
            open->spoilt ? CU_STREAM_CAPTURE_STATUS_INVALIDATED : CU_STREAM_CAPTURE_STATUS_ACTIVE;
    return CUDA_SUCCESS;
}

CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode *mode)
{
    ENTER();
    REQUIRE(mode && *mode <= CU_STREAM_CAPTURE_MODE_RELAXED, INVALID_VALUE);
    CUstreamCaptureMode before = thread_mode;
    thread_mode = *mode;
    *mode = before;
    return CUDA_SUCCESS;
}
