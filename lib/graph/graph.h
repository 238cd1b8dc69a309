/* A graph is a list of recipes, in an order that they may run in. A replay builds each again.
 *
 * On the CPU, building and scheduling cost more than a small kernel does. So neighbours that need
 * nothing from the schedule are kept ready built, as steps, and are replayed as one command. */
#ifndef KILN_LIB_GRAPH_GRAPH_H
#define KILN_LIB_GRAPH_GRAPH_H

#include "lib/buffer/access.h"
#include "lib/cpu/cpu.h"
#include "lib/queue/recipe.h"

typedef struct {
    bool bound;
    size_t parameter;
    size_t offset; /* of the pointer, if the parameter is a block of memory */
} kiln_binding;

typedef struct {
    kiln_recipe recipe;     /* owns its arguments and a reference to its kernel */
    kiln_binding *bindings; /* one for each argument */
    size_t *after;          /* earlier nodes */
    size_t after_count;
    bool followed; /* by a later one */
    kiln_accesses accesses;

    kiln_command *ready; /* as built for the CPU, or NULL if it cannot be a step */
    size_t steps;        /* in the run of them from here on */
    size_t first_patch;
    kiln_accesses run_accesses; /* of all those steps, if it is their first */
} kiln_node;

typedef struct {
    bool bound;
    bool local; /* memory sized at launch, which has no value */
    bool pointer;
    bool only_kernels;   /* take it, and as it is; so it may be an accessor or a constant */
    size_t bytes;        /* of its value */
    size_t memory_bytes; /* if it is a block of memory */
    const char *user;    /* the first command that takes it */
} kiln_parameter;

/* A parameter's place among the steps' arguments. */
typedef struct {
    size_t at;
    kiln_binding binding;
} kiln_patch;

struct kiln_graph {
    atomic_size_t refs;
    kiln_device *device;
    uint64_t id;
    bool chain; /* each node follows the one before */

    bool spoilt; /* it holds part of a call that failed */
    kiln_node **nodes;
    size_t count, capacity;
    size_t since_fence, since_barrier; /* the first node after the latest of each */
    size_t most_args, most_after;      /* of any node */
    kiln_parameter *parameters;
    size_t parameter_count;

    kiln_cpu_step *steps; /* one for each node; or NULL if there are no runs */
    char *step_args;
    size_t step_arg_bytes;
    kiln_patch *patches;
    size_t patch_count;
    atomic_bool wants_overlap; /* a step is slow, yet leaves threads idle */

    /* If it owns memory, its replays share that, and must take turns. */
    kiln_event *lifetime; /* a host event, or NULL if it owns none */
    pthread_mutex_t turn_lock;
    kiln_event *last_replay;
};

/* ---- graph.c */

kiln_status kiln_graph_create(kiln_queue *queue, kiln_graph **graph);
kiln_status kiln_node_create(const kiln_recipe *recipe, kiln_node **node);
void kiln_node_destroy(kiln_node *node);

/* ---- parameters.c */

kiln_status kiln_graph_bind_argument(kiln_graph *graph, kiln_node *node, size_t argument,
                                     size_t parameter);
kiln_status kiln_graph_bind_block(kiln_graph *graph, const void *memory, size_t bytes,
                                  size_t parameter);
/* Refuses a gap in their numbers. */
kiln_status kiln_graph_check_parameters(const kiln_graph *graph);
kiln_status kiln_graph_check_args(const kiln_graph *graph, const kiln_arg *args, size_t count);

/* What a bound argument becomes. moved is room for a pointer, which the result may refer to. */
kiln_arg kiln_binding_apply(const kiln_graph *graph, kiln_binding binding, const kiln_arg *args,
                            uintptr_t *moved);

/* ---- buffers.c */

/* Adds a step's accesses to those of the steps before it. */
kiln_status kiln_accesses_merge(kiln_accesses *run, const kiln_accesses *step);
/* Whether a replay's argument could replace one of its accessors. */
bool kiln_node_may_lose_accesses(const kiln_node *node);
/* Lists a node's accesses. If the replay has arguments, those that they replace are left out. */
kiln_status kiln_node_accesses(const kiln_node *node, bool rebound, kiln_accesses *list);

/* ---- steps.c */

/* Keeps the command of the event that was built for a node, if it could be a step. */
kiln_status kiln_node_keep_command(kiln_node *node, const kiln_event *built);
kiln_status kiln_graph_make_steps(kiln_graph *graph);
/* Builds the run of steps that starts at this node. args may be NULL. */
kiln_status kiln_graph_build_steps(kiln_queue *queue, kiln_graph *graph, size_t first,
                                   const kiln_arg *args, kiln_events after, kiln_event **event);

#endif
