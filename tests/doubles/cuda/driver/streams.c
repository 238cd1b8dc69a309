#include "tests/doubles/cuda/driver/streams.h"

stream *stream_create(context *owner, unsigned flags)
{
    stream *created = g_new(stream, 1);
    *created = (stream){handle_open(HANDLE_STREAM, created), owner, flags, NULL};
    g_ptr_array_add(owner->streams, created);
    return created;
}

static void destroy(stream *line)
{
    g_ptr_array_remove_fast(line->owner->streams, line);
    handle_close(line->handle);
    command_hold(&line->last, NULL);
    g_free(line);
}

void streams_destroy_all(context *owner)
{
    while (owner->streams->len)
        destroy(owner->streams->pdata[0]);
    owner->legacy = NULL;
}

CUresult stream_find(CUstream handle, stream **out)
{
    if (handle == CU_STREAM_PER_THREAD)
        fake_unsupported("the per-thread default stream");
    if (handle && handle != CU_STREAM_LEGACY) {
        *out = handle_find(HANDLE_STREAM, handle);
        return CUDA_SUCCESS;
    }
    context *current;
    TRY(context_current(&current));
    *out = current->legacy;
    return CUDA_SUCCESS;
}

CUresult stream_for_work(CUstream handle, stream **out)
{
    context *current;
    TRY(context_current(&current));
    TRY(stream_find(handle, out));
    TRY(capture_check_work(*out));
    TRY(engine_wait_for_room((*out)->owner));
    return (*out)->owner->fault;
}

/* The legacy stream and the blocking streams wait for each other. */
static bool waits_for(const stream *line, const stream *other)
{
    const stream *legacy = line->owner->legacy;
    return line == other || ((line == legacy || other == legacy) &&
                             !((line->flags | other->flags) & CU_STREAM_NON_BLOCKING));
}

void stream_submit(stream *line, command *submitted)
{
    const GPtrArray *all = line->owner->streams;
    for (unsigned i = 0; i < all->len; i++) {
        stream *other = all->pdata[i];
        if (waits_for(line, other))
            command_follow(submitted, other->last);
    }
    command_hold(&line->last, submitted);
    engine_submit(line->owner, submitted);
}

static bool has_work(const stream *line)
{
    return line->last && !line->last->finished;
}

/* For the legacy stream, that includes the blocking streams' work. */
static bool is_idle(const stream *line)
{
    const GPtrArray *all = line->owner->streams;
    for (unsigned i = 0; line == line->owner->legacy && i < all->len; i++)
        if (waits_for(line, all->pdata[i]) && has_work(all->pdata[i]))
            return false;
    return !has_work(line);
}

static CUresult drain(stream *line)
{
    context *owner = line->owner;
    if (line == owner->legacy && !is_idle(line))
        stream_submit(line, command_create_marker());
    CUresult result = engine_wait(owner, line->last);
    context_flush_printed(owner);
    return result;
}

CUresult stream_stall(stream *line)
{
    if (!is_idle(line))
        fake_event("stall");
    return drain(line);
}

static CUresult create_in_current(CUstream *out, unsigned flags)
{
    context *current;
    TRY(context_current(&current));
    REQUIRE(out && flags <= CU_STREAM_NON_BLOCKING, INVALID_VALUE);
    *out = stream_create(current, flags)->handle;
    return CUDA_SUCCESS;
}

CUresult cuStreamCreate(CUstream *phStream, unsigned Flags)
{
    ENTER();
    return create_in_current(phStream, Flags);
}

CUresult cuStreamCreateWithPriority(CUstream *phStream, unsigned flags, int priority)
{
    ENTER();
    (void)priority;
    return create_in_current(phStream, flags);
}

CUresult cuStreamDestroy_v2(CUstream hStream)
{
    ENTER_STREAM();
    context *owner = line->owner;
    REQUIRE(line != owner->legacy, INVALID_HANDLE);
    /* The legacy stream must still wait for its work. */
    if (waits_for(owner->legacy, line) && has_work(line))
        stream_submit(owner->legacy, command_create_marker());
    destroy(line);
    return owner->fault;
}

CUresult cuStreamSynchronize(CUstream hStream)
{
    ENTER_STREAM();
    TRY(capture_check_wait(line));
    return drain(line);
}

CUresult cuStreamQuery(CUstream hStream)
{
    ENTER_STREAM();
    TRY(capture_check_wait(line));
    TRY(line->owner->fault);
    REQUIRE(is_idle(line), NOT_READY);
    return CUDA_SUCCESS;
}

CUresult cuStreamGetCtx(CUstream hStream, CUcontext *pctx)
{
    ENTER_STREAM();
    REQUIRE(pctx, INVALID_VALUE);
    *pctx = line->owner->handle;
    return CUDA_SUCCESS;
}

CUresult cuStreamGetFlags(CUstream hStream, unsigned *flags)
{
    ENTER_STREAM();
    REQUIRE(flags, INVALID_VALUE);
    *flags = line->flags;
    return CUDA_SUCCESS;
}

/* ---- Host functions */

typedef struct {
    command base;
    CUhostFn function;
    CUstreamCallback callback;
    CUstream handle;
    void *data;
} host_call;

static CUresult run_host_call(command *base)
{
    const host_call *call = (host_call *)base;
    if (call->function)
        call->function(call->data);
    else
        call->callback(call->handle, base->status, call->data);
    return CUDA_SUCCESS;
}

static CUresult submit_host_call(host_call call)
{
    stream *line;
    TRY(stream_for_work(call.handle, &line));
    REQUIRE(call.function || call.callback, INVALID_VALUE);
    host_call *created = command_create(call.base.kind, sizeof call);
    *created = call;
    stream_submit(line, &created->base);
    return CUDA_SUCCESS;
}

CUresult cuLaunchHostFunc(CUstream hStream, CUhostFn fn, void *userData)
{
    static const command_kind kind = {.run = run_host_call, .on_host = true};
    ENTER();
    return submit_host_call((host_call){{.kind = &kind}, fn, NULL, hStream, userData});
}

CUresult cuStreamAddCallback(CUstream hStream, CUstreamCallback callback, void *userData,
                             unsigned flags)
{
    static const command_kind kind = {
        .run = run_host_call, .on_host = true, .despite_faults = true};
    ENTER();
    REQUIRE(flags == 0, INVALID_VALUE);
    return submit_host_call((host_call){{.kind = &kind}, NULL, callback, hStream, userData});
}
