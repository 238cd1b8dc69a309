/* A replay builds all its commands before it submits any, so one that is refused changes nothing.
 *
 * They go to the application's own queue. Where it is needed, an empty command leads them, and
 * another ends them. */
#include "lib/graph/graph.h"
#include "lib/queue/schedule.h"

#include <stdlib.h>
#include <string.h>

#define NAME "kiln_graph_replay"

typedef struct {
    kiln_queue *queue;
    kiln_graph *graph;
    const kiln_arg *args; /* NULL for the recorded ones */
    bool linear;          /* its commands go one after another, whatever the graph allows */
    bool uses_steps;

    kiln_event *entry[2];    /* what its first commands wait for: the lead, and an earlier replay */
    kiln_event **events;     /* in the order of submission */
    kiln_accesses *accesses; /* for each of those */
    size_t count;

    /* Room for building one node. */
    kiln_event **after;
    kiln_arg *node_args;
    uintptr_t *moved;
} replay;

/* The trace shows every command, and a launch checks an accessor or a constant for itself. */
static bool can_use_steps(const replay *r)
{
    for (size_t i = 0; r->args && i < r->graph->parameter_count; i++)
        if (r->args[i].flags != 0)
            return false;
    return r->graph->steps && !r->queue->traced;
}

static void choose_order(replay *r)
{
    kiln_graph *graph = r->graph;
    r->linear = graph->chain || !r->queue->out_of_order;
    r->uses_steps = can_use_steps(r);
    /* Branches gain from overlapping only if some kernel takes a while. */
    if (r->uses_steps && graph->nodes[0]->steps == graph->count &&
        !atomic_load_explicit(&graph->wants_overlap, memory_order_relaxed))
        r->linear = true;
    r->uses_steps &= r->linear;
}

static kiln_events after_in_line(const replay *r)
{
    if (r->count == (r->entry[0] != NULL))
        return (kiln_events){r->entry, 2};
    return (kiln_events){&r->events[r->count - 1], r->queue->out_of_order};
}

/* Unless the replay is linear, each node has an event of its own, and they follow the lead. */
static kiln_event *event_of(const replay *r, size_t node)
{
    return r->events[node + (r->entry[0] != NULL)];
}

static kiln_events after_node(const replay *r, const kiln_node *node)
{
    if (r->linear)
        return after_in_line(r);
    if (node->after_count == 0)
        return (kiln_events){r->entry, 2};
    for (size_t i = 0; i < node->after_count; i++)
        r->after[i] = event_of(r, node->after[i]);
    return (kiln_events){r->after, node->after_count};
}

static kiln_events after_all(const replay *r)
{
    if (r->linear)
        return after_in_line(r);
    size_t count = 0;
    for (size_t i = 0; i < r->graph->count; i++)
        if (!r->graph->nodes[i]->followed)
            r->after[count++] = event_of(r, i);
    return (kiln_events){r->after, count};
}

static kiln_status build_node(const replay *r, size_t index, kiln_event **event)
{
    const kiln_node *node = r->graph->nodes[index];
    kiln_recipe recipe = node->recipe;
    for (size_t i = 0; i < recipe.count; i++)
        r->node_args[i] =
            r->args && node->bindings[i].bound
                ? kiln_binding_apply(r->graph, node->bindings[i], r->args, &r->moved[i])
                : recipe.args[i];
    recipe.args = r->node_args;
    kiln_accesses *accesses = &r->accesses[r->count];
    kiln_status status = kiln_node_accesses(node, r->args != NULL, accesses);
    if (status == KILN_OK && r->args && recipe.kernel)
        status = kiln_accesses_resolve(accesses, r->queue, recipe.kernel, r->node_args, r->moved);
    if (status == KILN_OK)
        status = recipe.build(r->queue, &recipe, after_node(r, node), event);
    if (status != KILN_OK)
        return kiln_fail(status, NAME ": command %zu: %s", index, kiln_error_message());
    (*event)->fence = KILN_FENCE_NONE; /* It orders only the graph's own commands. */
    if (r->graph->lifetime) {          /* The replay's end may fail to be submitted. */
        (*event)->graph = r->graph;
        kiln_graph_retain(r->graph);
    }
    if (!recipe.kernel || accesses->count == 0)
        return KILN_OK;
    status = kiln_accesses_fit_launch(accesses, *event);
    if (status != KILN_OK)
        kiln_event_release(*event);
    return status;
}

static kiln_status build_steps(const replay *r, size_t first, kiln_event **event)
{
    const kiln_accesses *run = &r->graph->nodes[first]->run_accesses;
    for (size_t i = 0; i < run->count; i++)
        KILN_TRY(kiln_accesses_add(&r->accesses[r->count], &run->items[i]));
    return kiln_graph_build_steps(r->queue, r->graph, first, r->args, after_in_line(r), event);
}

static kiln_status build_end(replay *r)
{
    kiln_event **end = &r->events[r->count];
    KILN_TRY(kiln_event_create_empty(r->queue, after_all(r), NAME, end));
    r->count++;
    (*end)->graph = r->graph;
    kiln_graph_retain(r->graph);
    if (r->queue->profiling && r->entry[0])
        kiln_timing_cover(*end, r->entry[0]);
    return KILN_OK;
}

static kiln_status build_all(replay *r, const kiln_submit_desc *options)
{
    kiln_graph *graph = r->graph;
    if (options->after.count > 0 || (options->event && r->queue->profiling)) {
        KILN_TRY(kiln_event_create_empty(r->queue, options->after, NAME, &r->entry[0]));
        r->events[r->count++] = r->entry[0];
    }
    for (size_t i = 0; i < graph->count; r->count++) {
        size_t steps = r->uses_steps ? graph->nodes[i]->steps : 0;
        kiln_event **event = &r->events[r->count];
        KILN_TRY(steps ? build_steps(r, i, event) : build_node(r, i, event));
        i += kiln_max(steps, 1);
    }
    return options->event || graph->lifetime ? build_end(r) : KILN_OK;
}

/* Gives the last event a handle if one is wanted. Only a lack of memory for buffers can stop it
 * part way. */
static kiln_status submit_all(const replay *r, kiln_event **last)
{
    for (size_t i = 0; i < r->count; i++)
        KILN_TRY(kiln_schedule_reserve(r->events[i]));
    for (size_t i = 0; i < r->count; i++) {
        kiln_event_retain(r->events[i]);
        kiln_event **handle = i + 1 == r->count ? last : NULL;
        KILN_TRY(r->accesses[i].count > 0
                     ? kiln_accesses_schedule(&r->accesses[i], r->events[i], handle)
                     : kiln_schedule_submit(r->events[i], handle));
    }
    return KILN_OK;
}

static kiln_status run(replay *r, const kiln_submit_desc *options, kiln_event **last)
{
    const kiln_graph *graph = r->graph;
    size_t events = graph->count + 2, after = kiln_max(graph->most_after, graph->count);
    char *room = malloc(events * sizeof(kiln_accesses) + (events + after) * sizeof(kiln_event *) +
                        graph->most_args * (sizeof(kiln_arg) + sizeof(uintptr_t)));
    if (!room)
        return kiln_no_memory("a replay");
    r->accesses = memset(room, 0, events * sizeof(kiln_accesses));
    r->events = (kiln_event **)(void *)(r->accesses + events);
    r->after = r->events + events;
    r->node_args = (kiln_arg *)(void *)(r->after + after);
    r->moved = (uintptr_t *)(r->node_args + graph->most_args);

    choose_order(r);
    kiln_status status = build_all(r, options);
    if (status == KILN_OK)
        status = submit_all(r, last);
    for (size_t i = 0; i < r->count; i++)
        kiln_event_release(r->events[i]);
    for (size_t i = 0; i <= r->count && i < events; i++)
        kiln_accesses_clear(&r->accesses[i]);
    free(room);
    return status;
}

/* A failure that is over must not spread to every later replay. */
static kiln_status run_in_turn(replay *r, const kiln_submit_desc *options)
{
    kiln_graph *graph = r->graph;
    pthread_mutex_lock(&graph->turn_lock);
    kiln_event *previous = graph->last_replay;
    r->entry[1] = previous && !atomic_load(&previous->finished) ? previous : NULL;
    if (previous && !r->entry[1])
        kiln_past_observe(previous);
    kiln_status status = run(r, options, &graph->last_replay);
    if (status == KILN_OK && options->event) {
        *options->event = graph->last_replay;
        kiln_event_retain(graph->last_replay);
    }
    pthread_mutex_unlock(&graph->turn_lock);
    if (status == KILN_OK)
        kiln_event_release(previous);
    return status;
}

kiln_status kiln_graph_replay(kiln_queue *queue, kiln_graph *graph, const kiln_arg *args,
                              size_t count, const kiln_submit_desc *desc)
{
    KILN_TRY(kiln_queue_check(queue, __func__));
    KILN_REQUIRE(graph);
    kiln_submit_desc options;
    KILN_READ_DESC(options, desc);
    if (graph->device->context != queue->context)
        return kiln_invalid(
            NAME
            ": the graph belongs to another context than the queue; record it again on this one");
    if (graph->device != queue->device)
        return kiln_invalid(
            NAME
            ": the graph was recorded for %s, but the queue is on %s; record one for each device",
            graph->device->selector, queue->device->selector);
    if (kiln_queue_is_recording(queue))
        return kiln_invalid(NAME ": the queue is recording, and graphs do not nest; record the "
                                 "commands themselves");
    KILN_TRY(kiln_graph_check_args(graph, args, count));
    replay r = {.queue = queue, .graph = graph, .args = count > 0 ? args : NULL};
    return graph->lifetime ? run_in_turn(&r, &options) : run(&r, &options, options.event);
}
