/* Streams: each is the chain of its commands. */
#ifndef KILN_TESTS_DOUBLES_CUDA_DRIVER_STREAMS_H
#define KILN_TESTS_DOUBLES_CUDA_DRIVER_STREAMS_H

#include "tests/doubles/cuda/driver/engine.h"

struct stream {
    CUstream handle;
    context *owner;
    unsigned flags;
    command *last;
};

stream *stream_create(context *owner, unsigned flags);
CUresult stream_find(CUstream handle, stream **out);
/* Starts an entry point that takes hStream, and calls that `line`. */
#define ENTER_STREAM() \
    ENTER();           \
    stream *line;      \
    TRY(stream_find(hStream, &line))

/* For a call that adds work: it needs a current context, and may wait for room. */
CUresult stream_for_work(CUstream handle, stream **out);
/* Takes over the creator's reference. */
void stream_submit(stream *line, command *submitted);
/* For a call that waits for the stream only as a side effect. */
CUresult stream_stall(stream *line);

/* Each fails, and spoils the capture, if one forbids the call, the wait or the work. */
CUresult capture_check_call(const char *function);
CUresult capture_check_wait(const stream *line);
CUresult capture_check_work(const stream *line);

#endif
