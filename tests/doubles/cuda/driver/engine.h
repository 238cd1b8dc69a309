/* Runs commands on threads of its own, in the least convenient order that their dependencies allow.
 * All of these need the lock. */
#ifndef KILN_TESTS_DOUBLES_CUDA_DRIVER_ENGINE_H
#define KILN_TESTS_DOUBLES_CUDA_DRIVER_ENGINE_H

#include "tests/doubles/cuda/driver/contexts.h"

typedef struct command command;

typedef struct {
    const char *name;             /* for fake_event, or NULL */
    CUresult (*run)(command *);   /* without the lock. A failure is the context's fault. */
    void (*clear)(command *);     /* with the lock, whether it ran or not */
    bool on_host, despite_faults; /* of host functions and callbacks */
} command_kind;

/* Each kind's own struct starts with this. It is counted as a GLib RcBox. */
struct command {
    const command_kind *kind;
    context *owner;
    uint64_t number;
    unsigned blockers;
    GSList *dependants;
    CUresult status; /* the context's fault when it started */
    int64_t submitted_us, finished_us;
    bool finished;
    GList in_context;
};

/* Zeroed but for the kind. */
void *command_create(const command_kind *kind, size_t bytes);
/* One that does nothing. */
command *command_create_marker(void);
/* Makes `*place` hold a reference to `held`. Either may be NULL. */
void command_hold(command **place, command *held);
/* Before it is submitted. `earlier` may be NULL. */
void command_follow(command *later, command *earlier);

/* Takes over the creator's reference. */
void engine_submit(context *owner, command *submitted);
/* These give up the lock meanwhile, and end with the context's fault. `awaited` may be NULL. */
CUresult engine_wait(context *owner, command *awaited);
CUresult engine_wait_for_context(context *owner);
/* Holds the caller while the context has a great many commands, as a full launch queue does. */
CUresult engine_wait_for_room(context *owner);
bool engine_is_busy(const context *owner);
void engine_wake_host(void);

#endif
