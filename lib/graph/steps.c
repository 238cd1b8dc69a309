/* Turns runs of a graph's nodes into steps for the CPU. graph.h says why. */
#include "lib/graph/graph.h"
#include "lib/launch/report.h"
#include "lib/module/module.h"

#include <stdlib.h>
#include <string.h>

/* Whether handing its command to the CPU is all that the schedule would do with it. */
static bool is_plain(const kiln_event *built)
{
    kiln_device *cpu = atomic_load(&built->queue->context->cpu);
    return built->queue->device == cpu && built->device == cpu && !built->call &&
           !kiln_command_reports(&built->command);
}

static size_t arg_bytes(const kiln_node *node)
{
    return node->recipe.kernel ? node->recipe.kernel->info->arg_bytes : 0;
}

kiln_status kiln_node_keep_command(kiln_node *node, const kiln_event *built)
{
    if (!is_plain(built))
        return KILN_OK;
    kiln_command *command = malloc(sizeof *command + arg_bytes(node));
    if (!command)
        return kiln_no_memory("a recorded command");
    *command = built->command;
    command->times = NULL;
    if (command->kind == KILN_COMMAND_LAUNCH)
        command->launch.args = memcpy(command + 1, command->launch.args, arg_bytes(node));
    if (command->kind == KILN_COMMAND_FILL)
        command->fill.pattern = node->recipe.args[1].value;
    node->ready = command;
    return KILN_OK;
}

/* A kernel's values can be patched. Any other change needs the command to be checked again. */
static bool can_be_step(const kiln_graph *graph, const kiln_node *node)
{
    for (size_t i = 0; i < node->recipe.count; i++)
        if (node->bindings[i].bound &&
            (!node->recipe.kernel || graph->parameters[node->bindings[i].parameter].local))
            return false;
    return node->ready && !kiln_node_may_lose_accesses(node);
}

/* The recorded code may count on its pointers lying apart, which a replay's need not. */
static kiln_status allow_any_pointers(const kiln_graph *graph, const kiln_node *node)
{
    kiln_kernel *kernel = node->recipe.kernel;
    bool moves = false;
    for (size_t i = 0; kernel && i < node->recipe.count; i++)
        moves |= node->bindings[i].bound && kernel->info->params[i].kind == KILN_PARAM_POINTER;
    if (!moves)
        return KILN_OK;
    kiln_command general = *node->ready;
    general.launch.args = NULL;
    kiln_cached_program *cached = NULL;
    KILN_TRY(kiln_program_get(kernel, graph->device, &general, node->recipe.args, &cached));
    node->ready->launch.program = &cached->program;
    return kiln_program_load(cached);
}

static void add_step(kiln_graph *graph, size_t index)
{
    const kiln_node *node = graph->nodes[index];
    size_t at = graph->step_arg_bytes;
    kiln_cpu_step_init(&graph->steps[index], graph->device, node->ready, at);
    if (!node->recipe.kernel)
        return;
    memcpy(graph->step_args + at, node->ready->launch.args, arg_bytes(node));
    graph->step_arg_bytes += kiln_round_up(arg_bytes(node), KILN_BLOCK_ALIGN);
    for (size_t i = 0; i < node->recipe.count; i++)
        if (node->bindings[i].bound)
            /* NOLINTNEXTLINE(*ArrayBound): there is room for every argument */
            graph->patches[graph->patch_count++] =
                (kiln_patch){at + node->recipe.kernel->info->params[i].offset, node->bindings[i]};
}

kiln_status kiln_graph_make_steps(kiln_graph *graph)
{
    size_t bytes = 0, arguments = 0, steps = 0;
    for (size_t i = graph->count, run = 0; i-- > 0;) {
        kiln_node *node = graph->nodes[i];
        node->steps = run = can_be_step(graph, node) ? run + 1 : 0;
        if (run == 0)
            continue;
        steps++;
        bytes += kiln_round_up(arg_bytes(node), KILN_BLOCK_ALIGN);
        arguments += node->recipe.count;
    }
    if (steps == 0)
        return KILN_OK;
    graph->steps = calloc(graph->count, sizeof *graph->steps);
    graph->step_args = aligned_alloc(KILN_BLOCK_ALIGN, bytes + KILN_BLOCK_ALIGN);
    graph->patches = calloc(arguments + 1, sizeof *graph->patches);
    if (!graph->steps || !graph->step_args || !graph->patches)
        return kiln_no_memory("a graph");
    kiln_node *first = NULL;
    for (size_t i = 0; i < graph->count; i++) {
        kiln_node *node = graph->nodes[i];
        node->first_patch = graph->patch_count;
        if (node->steps == 0)
            continue;
        if (!first || graph->nodes[i - 1]->steps == 0)
            first = node;
        KILN_TRY(allow_any_pointers(graph, node));
        add_step(graph, i);
        KILN_TRY(kiln_accesses_merge(&first->run_accesses, &node->accesses));
    }
    return KILN_OK;
}

kiln_status kiln_graph_build_steps(kiln_queue *queue, kiln_graph *graph, size_t first,
                                   const kiln_arg *args, kiln_events after, kiln_event **event)
{
    size_t count = graph->nodes[first]->steps, end = first + count;
    const kiln_patch *patch = graph->patches + graph->nodes[first]->first_patch;
    const kiln_patch *last =
        graph->patches + (end < graph->count ? graph->nodes[end]->first_patch : graph->patch_count);
    size_t from = graph->steps[first].args_at;
    size_t bytes = graph->steps[end - 1].args_at + arg_bytes(graph->nodes[end - 1]) - from;
    bool patched = args && patch < last;

    KILN_TRY(kiln_event_create(queue, after, patched ? bytes : 0, "kiln_graph_replay", event));
    char *values = graph->step_args + from;
    if (patched)
        values = memcpy((*event)->payload, values, bytes);
    for (; patched && patch < last; patch++) {
        uintptr_t moved;
        kiln_arg arg = kiln_binding_apply(graph, patch->binding, args, &moved);
        memcpy(values + (patch->at - from), arg.value, arg.bytes);
    }
    (*event)->device = graph->device;
    (*event)->graph = graph;
    kiln_graph_retain(graph);
    (*event)->command.kind = KILN_COMMAND_STEPS;
    (*event)->command.steps = (kiln_steps){.device = graph->device,
                                           .list = &graph->steps[first],
                                           .count = count,
                                           .args = values,
                                           .wants_overlap = &graph->wants_overlap};
    return KILN_OK;
}
