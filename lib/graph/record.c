/* Recording. The graph that a queue is recording is under the schedule's lock. */
#include "lib/graph/record.h"

#include "lib/graph/graph.h"

#include <stdlib.h>

enum { MAX_NODES = 1 << 24 };

/* The payload of an event that stands in for a recorded command. */
typedef struct {
    kiln_node *node; /* until the graph takes it */
    uint64_t graph;
    size_t index;
} stand_in;

static kiln_status lock_recording(kiln_queue *queue, const char *function, kiln_graph **graph)
{
    KILN_TRY(kiln_queue_check(queue, function));
    pthread_mutex_lock(&queue->context->schedule_lock);
    *graph = atomic_load(&queue->recording);
    if (*graph)
        return KILN_OK;
    pthread_mutex_unlock(&queue->context->schedule_lock);
    return kiln_invalid("%s: the queue is not recording; call kiln_graph_begin first", function);
}

static kiln_status unlock(kiln_queue *queue, kiln_status status)
{
    pthread_mutex_unlock(&queue->context->schedule_lock);
    return status;
}

static bool find_node(const kiln_graph *graph, const kiln_event *event, size_t *index)
{
    const stand_in *recorded = event->payload;
    if (!event->stands_in || recorded->graph != graph->id)
        return false;
    *index = recorded->index;
    return true;
}

/* ---- Commands */

static kiln_status make_node(kiln_queue *queue, const kiln_recipe *recipe, kiln_event *event)
{
    stand_in *recorded = event->payload;
    kiln_event *built = NULL;
    KILN_TRY(recipe->build(queue, recipe, (kiln_events){0}, &built));
    event->fence = built->fence;
    kiln_status status = kiln_node_create(recipe, &recorded->node);
    if (status == KILN_OK)
        status = kiln_node_keep_command(recorded->node, built);
    kiln_event_release(built);
    return status;
}

kiln_status kiln_record_build(kiln_queue *queue, const kiln_recipe *recipe, kiln_events after,
                              kiln_event **event)
{
    kiln_event *made = NULL;
    KILN_TRY(kiln_event_create_stand_in(queue, after, sizeof(stand_in), recipe->name, &made));
    *(stand_in *)made->payload = (stand_in){0};
    kiln_status status = make_node(queue, recipe, made);
    if (status == KILN_OK)
        *event = made;
    else
        kiln_event_release(made);
    return status;
}

void kiln_record_drop(kiln_event *event)
{
    kiln_node_destroy(((stand_in *)event->payload)->node);
}

/* Makes the queue's own order explicit too, so that any kind of queue can replay the graph. */
static kiln_status list_dependencies(const kiln_graph *graph, const kiln_event *event,
                                     kiln_node *node)
{
    /* The latest fence follows all that came before it. */
    size_t unfenced = graph->since_fence - (graph->since_fence > 0);
    size_t fenced = event->fence ? graph->count - unfenced : 0;
    node->after = calloc(event->edge_count + fenced + 1, sizeof *node->after);
    if (!node->after)
        return kiln_no_memory("a recorded command");
    for (size_t i = 0; i < event->edge_count; i++)
        if (!find_node(graph, event->edges[i].from, &node->after[node->after_count++]))
            return kiln_invalid(
                "%s: an event in after is from another recording; order the two replays instead",
                node->recipe.name);

    if (!event->queue->out_of_order) {
        node->after[0] = graph->count - 1;
        node->after_count = graph->count > 0;
    } else if (event->fence) {
        node->after_count = 0;
        for (size_t i = unfenced; i < graph->count; i++)
            if (!graph->nodes[i]->followed)
                node->after[node->after_count++] = i;
    } else if (graph->since_barrier > 0) {
        node->after[node->after_count++] = graph->since_barrier - 1;
    }
    return KILN_OK;
}

static kiln_status make_room(kiln_graph *graph)
{
    if (graph->count == MAX_NODES)
        return kiln_invalid(
            "a graph may hold at most %d commands; split it, or replay a smaller one several times",
            MAX_NODES);
    if (graph->count < graph->capacity)
        return KILN_OK;
    size_t capacity = 2 * graph->capacity + 16;
    kiln_node **nodes =
        (kiln_node **)reallocarray((void *)graph->nodes, capacity, sizeof(kiln_node *));
    if (!nodes)
        return kiln_no_memory("a recorded command");
    graph->nodes = nodes;
    graph->capacity = capacity;
    return KILN_OK;
}

static kiln_status add_node(kiln_graph *graph, kiln_event *event)
{
    stand_in *recorded = event->payload;
    kiln_node *node = recorded->node;
    KILN_TRY(make_room(graph));
    KILN_TRY(list_dependencies(graph, event, node));
    for (size_t i = 0; i < node->after_count; i++)
        graph->nodes[node->after[i]]->followed = true; /* NOLINT(*ArrayBound): sized by its count */
    graph->chain &= graph->count == 0 || graph->nodes[graph->count - 1]->followed;
    graph->most_args = kiln_max(graph->most_args, node->recipe.count);
    graph->most_after = kiln_max(graph->most_after, node->after_count);

    *recorded = (stand_in){.graph = graph->id, .index = graph->count};
    graph->nodes[graph->count++] = node;
    if (event->fence)
        graph->since_fence = graph->count;
    if (event->fence == KILN_FENCE_BARRIER)
        graph->since_barrier = graph->count;
    return KILN_OK;
}

kiln_status kiln_record_submit(kiln_event *event, kiln_event **handle)
{
    kiln_graph *graph = NULL;
    const stand_in *recorded = event->payload;
    kiln_status status = lock_recording(event->queue, recorded->node->recipe.name, &graph);
    if (status == KILN_OK)
        status = unlock(event->queue, add_node(graph, event));
    if (status == KILN_OK && handle)
        *handle = event;
    else
        kiln_event_release(event);
    return status;
}

void kiln_record_retract(const kiln_event *event)
{
    kiln_queue *queue = event->queue;
    pthread_mutex_lock(&queue->context->schedule_lock);
    kiln_graph *graph = atomic_load(&queue->recording);
    if (graph && event->stands_in && !((const stand_in *)event->payload)->node)
        graph->spoilt = true;
    unlock(queue, KILN_OK);
}

static kiln_status hand_to_node(const kiln_event *event, kiln_accesses *list)
{
    kiln_graph *graph = NULL;
    size_t index = 0;
    KILN_TRY(lock_recording(event->queue, "a command on buffers", &graph));
    if (find_node(graph, event, &index)) {
        graph->nodes[index]->accesses = *list;
        *list = (kiln_accesses){0};
    }
    return unlock(event->queue, KILN_OK);
}

kiln_status kiln_record_accesses(const kiln_access *accesses, size_t count,
                                 const kiln_submit_desc *desc, kiln_submitter *submit, void *data)
{
    kiln_accesses list = {0};
    kiln_event *event = NULL;
    kiln_status status = KILN_OK;
    for (size_t i = 0; i < count && status == KILN_OK; i++)
        status = kiln_accesses_add(&list, &accesses[i]);
    if (status == KILN_OK)
        status = submit(KILN_DESC(kiln_submit_desc, .after = desc->after, .event = &event), data);
    if (status == KILN_OK)
        status = hand_to_node(event, &list);
    if (status == KILN_OK && desc->event)
        *desc->event = event;
    else
        kiln_event_release(event);
    kiln_accesses_clear(&list);
    return status;
}

kiln_status kiln_record_lifetime(kiln_queue *queue, kiln_event **event)
{
    kiln_event *spare = NULL;
    KILN_TRY(kiln_host_event_create(queue->context, &spare));
    kiln_graph *graph = NULL;
    kiln_status status = lock_recording(queue, "kiln_free", &graph);
    if (status == KILN_OK) {
        if (!graph->lifetime) {
            graph->lifetime = spare;
            spare = NULL;
        }
        *event = graph->lifetime;
        kiln_event_retain(*event);
        unlock(queue, KILN_OK);
    }
    if (spare)
        kiln_host_event_signal(spare, KILN_OK, NULL);
    kiln_event_release(spare);
    return status;
}

/* ---- The public calls */

kiln_status kiln_graph_begin(kiln_queue *queue)
{
    KILN_TRY(kiln_queue_check(queue, __func__));
    kiln_graph *graph = NULL, *none = NULL;
    KILN_TRY(kiln_graph_create(queue, &graph));
    if (atomic_compare_exchange_strong(&queue->recording, &none, graph))
        return KILN_OK;
    kiln_graph_release(graph);
    return kiln_invalid("%s: the queue is recording already; call kiln_graph_end first", __func__);
}

static kiln_status bind(kiln_graph *graph, const kiln_event *command, size_t argument,
                        size_t parameter)
{
    size_t index = graph->count - 1;
    if (graph->count == 0)
        return kiln_invalid("kiln_graph_bind: no command has been recorded yet; submit the launch, "
                            "and then bind its argument");
    if (command && !find_node(graph, command, &index))
        return kiln_invalid("kiln_graph_bind: the event is not from this recording; give that of a "
                            "launch since kiln_graph_begin");
    return kiln_graph_bind_argument(graph, graph->nodes[index], argument, parameter);
}

kiln_status kiln_graph_bind(kiln_queue *queue, kiln_event *command, size_t argument,
                            size_t parameter)
{
    kiln_graph *graph = NULL;
    KILN_TRY(lock_recording(queue, __func__, &graph));
    return unlock(queue, bind(graph, command, argument, parameter));
}

kiln_status kiln_graph_bind_memory(kiln_queue *queue, const void *memory, size_t bytes,
                                   size_t parameter)
{
    KILN_REQUIRE(memory);
    kiln_graph *graph = NULL;
    KILN_TRY(lock_recording(queue, __func__, &graph));
    return unlock(queue, kiln_graph_bind_block(graph, memory, bytes, parameter));
}

kiln_status kiln_graph_end(kiln_queue *queue, kiln_graph **graph)
{
    kiln_graph *made = NULL;
    KILN_TRY(lock_recording(queue, __func__, &made));
    atomic_store(&queue->recording, NULL);
    kiln_status status = unlock(queue, graph ? kiln_graph_check_parameters(made) : KILN_OK);
    if (graph && made->spoilt)
        status = kiln_fail(KILN_ERROR_OUT_OF_MEMORY,
                           "%s: a call that failed was recorded in part; record the graph again",
                           __func__);
    if (graph && status == KILN_OK)
        status = kiln_graph_make_steps(made);
    if (graph && status == KILN_OK)
        *graph = made;
    else
        kiln_graph_release(made);
    return status;
}
