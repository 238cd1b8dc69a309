/* Contexts, and each thread's stack of them. */
#ifndef KILN_TESTS_DOUBLES_CUDA_DRIVER_CONTEXTS_H
#define KILN_TESTS_DOUBLES_CUDA_DRIVER_CONTEXTS_H

#include "tests/doubles/cuda/driver/cards.h"

typedef struct stream stream;

/* One is never freed, since a thread may still have it current. */
struct context {
    CUcontext handle;
    card *gpu;
    bool active, has_printed;
    unsigned retained, flags;
    CUresult fault; /* it sticks */
    size_t printf_bytes, stack_bytes;
    _Atomic unsigned peers; /* a bit for each card whose memory it can reach */
    GQueue unfinished;      /* of commands, the oldest first */
    stream *legacy;
    GPtrArray *streams, *events, *modules;
    GString *printed; /* and not yet flushed */
};

/* The calling thread's, if it has one and that has not faulted. */
CUresult context_current(context **out);
/* Starts an entry point that needs one, and calls it `current`. */
#define ENTER_CONTEXT() \
    ENTER();            \
    context *current;   \
    TRY(context_current(&current))

/* Waits for all that has been submitted to it, and gives its fault. */
CUresult context_drain(context *owner);
/* The same, for a call that waits only as a side effect. */
CUresult context_stall(context *owner);
void context_flush_printed(context *owner);

/* Each frees its kind of object in a context that is idle. */
void streams_destroy_all(context *owner);
void events_destroy_all(context *owner);
void modules_destroy_all(context *owner);
void memory_free_all(context *owner);

#endif
