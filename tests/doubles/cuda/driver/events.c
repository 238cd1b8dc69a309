/* An event names the marker that was last recorded in it. Waits bind to the marker. */
#include "tests/doubles/cuda/driver/streams.h"

typedef struct {
    CUevent handle;
    context *owner;
    unsigned flags;
    command *marker;
} event;

static void destroy(event *ended)
{
    g_ptr_array_remove_fast(ended->owner->events, ended);
    handle_close(ended->handle);
    command_hold(&ended->marker, NULL);
    g_free(ended);
}

void events_destroy_all(context *owner)
{
    while (owner->events->len)
        destroy(owner->events->pdata[0]);
}

static CUresult query(const event *asked)
{
    TRY(asked->owner->fault);
    REQUIRE(!asked->marker || asked->marker->finished, NOT_READY);
    return CUDA_SUCCESS;
}

CUresult cuEventCreate(CUevent *phEvent, unsigned Flags)
{
    ENTER_CONTEXT();
    REQUIRE(phEvent && Flags <= (CU_EVENT_BLOCKING_SYNC | CU_EVENT_DISABLE_TIMING), INVALID_VALUE);
    event *created = g_new(event, 1);
    *created = (event){handle_open(HANDLE_EVENT, created), current, Flags, NULL};
    g_ptr_array_add(current->events, created);
    *phEvent = created->handle;
    return CUDA_SUCCESS;
}

#define ENTER_EVENT()                                 \
    ENTER();                                          \
    event *named = handle_find(HANDLE_EVENT, hEvent); \
    REQUIRE(named, INVALID_HANDLE)

CUresult cuEventDestroy_v2(CUevent hEvent)
{
    ENTER_EVENT();
    const context *owner = named->owner;
    destroy(named);
    return owner->fault;
}

CUresult cuEventRecord(CUevent hEvent, CUstream hStream)
{
    ENTER_EVENT();
    stream *line;
    TRY(stream_for_work(hStream, &line));
    REQUIRE(line->owner == named->owner, INVALID_HANDLE);
    stream_submit(line, command_create_marker());
    command_hold(&named->marker, line->last);
    return CUDA_SUCCESS;
}

CUresult cuStreamWaitEvent(CUstream hStream, CUevent hEvent, unsigned Flags)
{
    ENTER_EVENT();
    stream *line;
    TRY(stream_for_work(hStream, &line));
    REQUIRE(Flags == 0, INVALID_VALUE);
    command *wait = command_create_marker();
    command_follow(wait, named->marker);
    stream_submit(line, wait);
    return CUDA_SUCCESS;
}

CUresult cuEventQuery(CUevent hEvent)
{
    ENTER_EVENT();
    return query(named);
}

CUresult cuEventSynchronize(CUevent hEvent)
{
    ENTER_EVENT();
    context *owner = named->owner;
    CUresult result = engine_wait(owner, named->marker);
    context_flush_printed(owner);
    return result;
}

static CUresult measure(float *out, CUevent from, CUevent to)
{
    const event *start = handle_find(HANDLE_EVENT, from), *end = handle_find(HANDLE_EVENT, to);
    REQUIRE(out, INVALID_VALUE);
    REQUIRE(start && end && start->marker && end->marker && start->owner == end->owner,
            INVALID_HANDLE);
    REQUIRE(!((start->flags | end->flags) & CU_EVENT_DISABLE_TIMING), INVALID_HANDLE);
    TRY(query(start));
    TRY(query(end));
    *out = (float)(end->marker->finished_us - start->marker->finished_us) / 1000;
    return CUDA_SUCCESS;
}

CUresult cuEventElapsedTime(float *pMilliseconds, CUevent hStart, CUevent hEnd)
{
    ENTER();
    return measure(pMilliseconds, hStart, hEnd);
}

CUresult cuEventElapsedTime_v2(float *pMilliseconds, CUevent hStart, CUevent hEnd)
{
    system_check_age(__func__);
    ENTER();
    return measure(pMilliseconds, hStart, hEnd);
}
