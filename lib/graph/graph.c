/* The storage of graphs and their nodes. */
#include "lib/graph/graph.h"

#include <stdlib.h>
#include <string.h>

/* One block holds the node, its arguments, their bindings and their values. */
kiln_status kiln_node_create(const kiln_recipe *recipe, kiln_node **node)
{
    enum { ALIGN = _Alignof(max_align_t) };
    size_t count = recipe->count;
    size_t head =
        kiln_round_up(sizeof(kiln_node) + count * (sizeof(kiln_arg) + sizeof(kiln_binding)), ALIGN);
    size_t bytes = head;
    for (size_t i = 0; i < count; i++)
        bytes += recipe->args[i].value ? kiln_round_up(recipe->args[i].bytes, ALIGN) : 0;
    kiln_node *made = calloc(1, bytes);
    if (!made)
        return kiln_no_memory("a recorded command");

    kiln_arg *args = (kiln_arg *)(made + 1);
    char *value = (char *)made + head;
    for (size_t i = 0; i < count; i++) {
        args[i] = recipe->args[i];
        if (!args[i].value)
            continue;
        args[i].value = memcpy(value, args[i].value, args[i].bytes);
        value += kiln_round_up(args[i].bytes, ALIGN);
    }
    made->recipe = *recipe;
    made->recipe.args = args;
    made->bindings = (kiln_binding *)(args + count);
    kiln_kernel_retain(recipe->kernel);
    *node = made;
    return KILN_OK;
}

void kiln_node_destroy(kiln_node *node)
{
    if (!node)
        return;
    kiln_kernel_release(node->recipe.kernel);
    kiln_accesses_clear(&node->accesses);
    kiln_accesses_clear(&node->run_accesses);
    free(node->after);
    free(node->ready);
    free(node);
}

kiln_status kiln_graph_create(kiln_queue *queue, kiln_graph **graph)
{
    static _Atomic uint64_t graphs_made;
    kiln_graph *made = malloc(sizeof *made);
    if (!made)
        return kiln_no_memory("a graph");
    *made = (kiln_graph){
        .refs = 1,
        .device = queue->device,
        .id = atomic_fetch_add(&graphs_made, 1),
        .chain = true,
        .turn_lock = PTHREAD_MUTEX_INITIALIZER,
    };
    kiln_device_retain(made->device);
    *graph = made;
    return KILN_OK;
}

void kiln_graph_retain(kiln_graph *graph)
{
    if (graph)
        kiln_ref(&graph->refs);
}

void kiln_graph_release(kiln_graph *graph)
{
    if (!graph || kiln_context_inherited(graph->device->context) || !kiln_unref(&graph->refs))
        return;
    if (graph->lifetime)
        kiln_host_event_signal(graph->lifetime, KILN_OK, NULL);
    kiln_event_release(graph->lifetime);
    kiln_event_release(graph->last_replay);
    for (size_t i = 0; i < graph->count; i++)
        kiln_node_destroy(graph->nodes[i]);
    free((void *)graph->nodes);
    free(graph->parameters);
    free(graph->steps);
    free(graph->step_args);
    free(graph->patches);
    pthread_mutex_destroy(&graph->turn_lock);
    kiln_device_release(graph->device);
    free(graph);
}
