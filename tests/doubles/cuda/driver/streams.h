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
/* For a call that adds work: it needs a current context, and may wait for room. */
CUresult stream_for_work(CUstream handle, stream **out);
/* Takes over the creator's reference. */
void stream_submit(stream *line, command *submitted);
/* For a call that waits for the stream only as a side effect. */
CUresult stream_stall(stream *line);

#endif
