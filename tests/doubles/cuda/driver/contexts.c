#include "tests/doubles/cuda/driver/contexts.h"

#include "tests/doubles/cuda/driver/streams.h"

#include <stdio.h>

enum { MAX_DEPTH = 64 };

static _Thread_local context *stack[MAX_DEPTH];
static _Thread_local unsigned depth;

static context *create(card *gpu)
{
    context *created = g_new(context, 1);
    *created = (context){
        .handle = handle_open(HANDLE_CONTEXT, created),
        .gpu = gpu,
        .streams = g_ptr_array_new(),
        .events = g_ptr_array_new(),
        .modules = g_ptr_array_new(),
        .printed = g_string_new(NULL),
    };
    return created;
}

static void activate(context *owner)
{
    owner->active = true;
    owner->has_printed = false;
    owner->printf_bytes = 1 << 20;
    owner->stack_bytes = 1024;
    owner->legacy = stream_create(owner, CU_STREAM_DEFAULT);
}

/* Only a failed assertion is forgotten: the other faults need a new process. */
static void deactivate(context *owner)
{
    context_drain(owner);
    if (!owner->active || system_is_exiting())
        return;
    owner->active = false;
    owner->peers = 0;
    streams_destroy_all(owner);
    events_destroy_all(owner);
    modules_destroy_all(owner);
    memory_free_all(owner);
    if (owner->fault == CUDA_ERROR_ASSERT)
        owner->fault = CUDA_SUCCESS;
}

static CUresult given_or_current(CUcontext handle, context **out)
{
    *out = handle ? handle_find(HANDLE_CONTEXT, handle) : depth ? stack[depth - 1] : NULL;
    REQUIRE(*out, INVALID_CONTEXT);
    REQUIRE((*out)->active, CONTEXT_IS_DESTROYED);
    return CUDA_SUCCESS;
}

CUresult context_current(context **out)
{
    TRY(given_or_current(NULL, out));
    return (*out)->fault;
}

CUresult context_drain(context *owner)
{
    CUresult result = engine_wait_for_context(owner);
    context_flush_printed(owner);
    return result;
}

CUresult context_stall(context *owner)
{
    if (engine_is_busy(owner))
        fake_event("stall");
    return context_drain(owner);
}

void context_flush_printed(context *owner)
{
    size_t kept = MIN(owner->printed->len, owner->printf_bytes);
    if (kept)
        fwrite(owner->printed->str + owner->printed->len - kept, 1, kept, stdout);
    g_string_truncate(owner->printed, 0);
}

/* ---- The primary context */

#define ENTER_PRIMARY()             \
    ENTER();                        \
    card *gpu;                      \
    TRY(card_of(dev, &gpu));        \
    if (!gpu->primary)              \
        gpu->primary = create(gpu); \
    context *primary = gpu->primary

CUresult cuDevicePrimaryCtxRetain(CUcontext *pctx, CUdevice dev)
{
    ENTER_PRIMARY();
    REQUIRE(pctx, INVALID_VALUE);
    if (!primary->active) {
        TRY(primary->fault);
        activate(primary);
    }
    primary->retained++;
    *pctx = primary->handle;
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRelease_v2(CUdevice dev)
{
    ENTER_PRIMARY();
    REQUIRE(primary->retained, INVALID_CONTEXT);
    if (--primary->retained == 0)
        deactivate(primary);
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxReset_v2(CUdevice dev)
{
    ENTER_PRIMARY();
    deactivate(primary);
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxSetFlags_v2(CUdevice dev, unsigned flags)
{
    ENTER_PRIMARY();
    REQUIRE(flags <= CU_CTX_FLAGS_MASK, INVALID_VALUE);
    primary->flags = flags;
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxGetState(CUdevice dev, unsigned *flags, int *active)
{
    ENTER_PRIMARY();
    REQUIRE(flags && active, INVALID_VALUE);
    *flags = primary->flags;
    *active = primary->active;
    return CUDA_SUCCESS;
}

/* ---- The stack, and contexts of the application's own */

static CUresult push(context *pushed)
{
    REQUIRE(pushed, INVALID_VALUE);
    if (depth == MAX_DEPTH)
        fake_unsupported("a thread has pushed %d contexts, and popped none of them", MAX_DEPTH);
    stack[depth++] = pushed;
    return CUDA_SUCCESS;
}

static CUresult create_and_push(CUcontext *out, unsigned flags, CUdevice ordinal)
{
    card *gpu;
    TRY(card_of(ordinal, &gpu));
    REQUIRE(out && flags <= CU_CTX_FLAGS_MASK, INVALID_VALUE);
    context *created = create(gpu);
    created->flags = flags;
    activate(created);
    *out = created->handle;
    return push(created);
}

CUresult cuCtxCreate_v2(CUcontext *pctx, unsigned flags, CUdevice dev)
{
    ENTER();
    return create_and_push(pctx, flags, dev);
}

#if CUDA_VERSION >= 12050
CUresult cuCtxCreate_v4(CUcontext *pctx, CUctxCreateParams *ctxCreateParams, unsigned flags,
                        CUdevice dev)
{
    system_check_age(__func__);
    ENTER();
    (void)ctxCreateParams;
    return create_and_push(pctx, flags, dev);
}
#endif

CUresult cuCtxDestroy_v2(CUcontext ctx)
{
    ENTER();
    context *owner = handle_find(HANDLE_CONTEXT, ctx);
    REQUIRE(owner, INVALID_VALUE);
    REQUIRE(owner->active && owner != owner->gpu->primary, INVALID_CONTEXT);
    deactivate(owner);
    if (depth && stack[depth - 1] == owner)
        depth--;
    return CUDA_SUCCESS;
}

CUresult cuCtxPushCurrent_v2(CUcontext ctx)
{
    ENTER();
    return push(handle_find(HANDLE_CONTEXT, ctx));
}

CUresult cuCtxPopCurrent_v2(CUcontext *pctx)
{
    ENTER();
    REQUIRE(depth, INVALID_CONTEXT);
    depth--;
    if (pctx)
        *pctx = stack[depth]->handle;
    return CUDA_SUCCESS;
}

CUresult cuCtxSetCurrent(CUcontext ctx)
{
    ENTER();
    if (depth)
        depth--;
    return ctx ? push(handle_find(HANDLE_CONTEXT, ctx)) : CUDA_SUCCESS;
}

CUresult cuCtxGetCurrent(CUcontext *pctx)
{
    ENTER();
    REQUIRE(pctx, INVALID_VALUE);
    *pctx = depth ? stack[depth - 1]->handle : NULL;
    return CUDA_SUCCESS;
}

/* ---- Calls on a context */

static CUresult get_device(CUdevice *out, CUcontext handle)
{
    context *owner;
    TRY(given_or_current(handle, &owner));
    REQUIRE(out, INVALID_VALUE);
    *out = owner->gpu->ordinal;
    return CUDA_SUCCESS;
}

CUresult cuCtxGetDevice(CUdevice *device)
{
    ENTER();
    return get_device(device, NULL);
}

CUresult cuCtxGetDevice_v2(CUdevice *device, CUcontext ctx)
{
    system_check_age(__func__);
    ENTER();
    return get_device(device, ctx);
}

static CUresult synchronise(CUcontext handle)
{
    context *owner;
    TRY(given_or_current(handle, &owner));
    return context_drain(owner);
}

CUresult cuCtxSynchronize(void)
{
    ENTER();
    return synchronise(NULL);
}

CUresult cuCtxSynchronize_v2(CUcontext ctx)
{
    system_check_age(__func__);
    ENTER();
    return synchronise(ctx);
}

static CUresult find_limit(context *owner, CUlimit limit, size_t **out)
{
    REQUIRE(limit == CU_LIMIT_STACK_SIZE || limit == CU_LIMIT_PRINTF_FIFO_SIZE, UNSUPPORTED_LIMIT);
    *out = limit == CU_LIMIT_STACK_SIZE ? &owner->stack_bytes : &owner->printf_bytes;
    return CUDA_SUCCESS;
}

CUresult cuCtxGetLimit(size_t *pvalue, CUlimit limit)
{
    ENTER_CONTEXT();
    size_t *found;
    TRY(find_limit(current, limit, &found));
    REQUIRE(pvalue, INVALID_VALUE);
    *pvalue = *found;
    return CUDA_SUCCESS;
}

CUresult cuCtxSetLimit(CUlimit limit, size_t value)
{
    ENTER_CONTEXT();
    size_t *found;
    TRY(find_limit(current, limit, &found));
    TRY(context_stall(current));
    REQUIRE(limit != CU_LIMIT_PRINTF_FIFO_SIZE || !current->has_printed, INVALID_VALUE);
    *found = value;
    return CUDA_SUCCESS;
}

CUresult cuCtxEnablePeerAccess(CUcontext peerContext, unsigned Flags)
{
    ENTER_CONTEXT();
    const context *peer = handle_find(HANDLE_CONTEXT, peerContext);
    REQUIRE(peer && peer->active, INVALID_CONTEXT);
    REQUIRE(Flags == 0, INVALID_VALUE);
    REQUIRE(card_reaches(current->gpu, peer->gpu), PEER_ACCESS_UNSUPPORTED);
    REQUIRE(!(current->peers >> peer->gpu->ordinal & 1), PEER_ACCESS_ALREADY_ENABLED);
    current->peers |= 1U << peer->gpu->ordinal;
    return CUDA_SUCCESS;
}
