/* A graph's parameters: which arguments take them, and what a replay may give for them. */
#include "lib/graph/graph.h"
#include "lib/launch/launch.h"
#include "lib/memory/transfer.h"
#include "lib/module/module.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_PARAMETERS = 1 << 20 };

static bool is_pointer(const kiln_recipe *recipe, size_t argument)
{
    if (!recipe->kernel)
        return argument < recipe->pointers;
    return recipe->kernel->info->params[argument].kind == KILN_PARAM_POINTER &&
           recipe->args[argument].flags == 0;
}

/* The slots are in powers of two. The count rises only once a binding has succeeded. */
static kiln_status reserve(kiln_graph *graph, size_t parameter, const char *function)
{
    if (parameter >= MAX_PARAMETERS)
        return kiln_invalid("%s: there is no parameter %zu; a graph has at most %d", function,
                            parameter, MAX_PARAMETERS);
    size_t count = graph->parameter_count, slots = 1;
    if (parameter < count)
        return KILN_OK;
    while (slots <= parameter)
        slots *= 2;
    kiln_parameter *grown = reallocarray(graph->parameters, slots, sizeof *grown);
    if (!grown)
        return kiln_no_memory("a graph's parameters");
    memset(grown + count, 0, (parameter + 1 - count) * sizeof *grown);
    graph->parameters = grown;
    return KILN_OK;
}

static kiln_status declare(kiln_graph *graph, size_t parameter, kiln_parameter use,
                           const char *function)
{
    KILN_TRY(reserve(graph, parameter, function));
    kiln_parameter *known = &graph->parameters[parameter];
    if (!known->bound)
        *known = use;
    if (known->local != use.local)
        return kiln_invalid("%s: parameter %zu would be local memory for only one of %s and %s",
                            function, parameter, known->user, use.user);
    if (known->bytes != use.bytes)
        return kiln_invalid("%s: parameter %zu has %zu bytes for %s, so it cannot have %zu for %s",
                            function, parameter, known->bytes, known->user, use.bytes, use.user);
    known->pointer |= use.pointer;
    known->only_kernels &= use.only_kernels;
    known->memory_bytes = kiln_max(known->memory_bytes, use.memory_bytes);
    graph->parameter_count = kiln_max(graph->parameter_count, parameter + 1);
    return KILN_OK;
}

static void set_binding(kiln_node *node, size_t argument, size_t parameter, size_t offset)
{
    node->bindings[argument] = (kiln_binding){true, parameter, offset};
    /* Another value for a constant needs other code, which only building the launch finds. */
    const kiln_recipe *recipe = &node->recipe;
    if (recipe->kernel && (recipe->kernel->info->params[argument].constant ||
                           recipe->args[argument].flags == KILN_ARG_CONSTANT)) {
        free(node->ready);
        node->ready = NULL;
    }
}

kiln_status kiln_graph_bind_argument(kiln_graph *graph, kiln_node *node, size_t argument,
                                     size_t parameter)
{
    const kiln_recipe *recipe = &node->recipe;
    if (argument >= recipe->count)
        return kiln_invalid("kiln_graph_bind: %s has no argument %zu; it has %zu, counted from 0",
                            recipe->name, argument, recipe->count);
    const kiln_binding *binding = &node->bindings[argument];
    if (binding->bound)
        return kiln_invalid("kiln_graph_bind: argument %zu of %s is parameter %zu already",
                            argument, recipe->name, binding->parameter);
    kiln_parameter use = {
        .bound = true, .bytes = recipe->args[argument].bytes, .user = recipe->name};
    if (recipe->kernel) {
        const kiln_param *param = &recipe->kernel->info->params[argument];
        use.local = param->kind == KILN_PARAM_LOCAL;
        use.pointer = is_pointer(recipe, argument);
        use.only_kernels = true;
        use.bytes = param->bytes;
    }
    KILN_TRY(declare(graph, parameter, use, "kiln_graph_bind"));
    set_binding(node, argument, parameter, 0);
    return KILN_OK;
}

kiln_status kiln_graph_bind_block(kiln_graph *graph, const void *memory, size_t bytes,
                                  size_t parameter)
{
    kiln_parameter use = {.bound = true, .bytes = sizeof memory, .memory_bytes = bytes};
    for (size_t n = 0; n < graph->count; n++) {
        kiln_node *node = graph->nodes[n];
        for (size_t i = 0; i < node->recipe.count; i++) {
            if (node->bindings[i].bound || !is_pointer(&node->recipe, i))
                continue;
            size_t offset = (uintptr_t)kiln_recipe_pointer(&node->recipe, i) - (uintptr_t)memory;
            if (offset >= bytes)
                continue;
            use.user = node->recipe.name;
            /* Only the first can fail, so a failure binds nothing. */
            KILN_TRY(declare(graph, parameter, use, "kiln_graph_bind_memory"));
            set_binding(node, i, parameter, offset);
        }
    }
    if (!use.user)
        return kiln_invalid("kiln_graph_bind_memory: no unbound argument points into the %zu bytes "
                            "at %p; record the commands first",
                            bytes, memory);
    return KILN_OK;
}

kiln_status kiln_graph_check_parameters(const kiln_graph *graph)
{
    for (size_t i = 0; i < graph->parameter_count; i++)
        if (!graph->parameters[i].bound)
            return kiln_invalid("kiln_graph_end: parameter %zu is bound, but parameter %zu is not; "
                                "number them from 0, with no gaps",
                                graph->parameter_count - 1, i);
    return KILN_OK;
}

/* The error text is the end of a sentence about the argument. */
static kiln_status check_arg(const kiln_graph *graph, const kiln_parameter *parameter,
                             const kiln_arg *arg, uintptr_t stray_end)
{
    /* Each launch checks these for itself. */
    if (parameter->local || (arg->flags != 0 && parameter->only_kernels))
        return KILN_OK;
    if (arg->flags != 0)
        return kiln_invalid("has the flags %#zx, but must be a plain value", arg->flags);
    if (!arg->value)
        return kiln_invalid("has a NULL value; give the value's address, as KILN_ARG does");
    if (arg->bytes != parameter->bytes)
        return kiln_invalid("has %zu bytes, but the parameter has %zu", arg->bytes,
                            parameter->bytes);
    if (!parameter->pointer && parameter->memory_bytes == 0)
        return KILN_OK;
    const void *memory;
    memcpy((void *)&memory, arg->value, sizeof memory);
    if ((uintptr_t)memory < stray_end)
        return kiln_invalid("is the NULL that an accessor gave outside a launch; give KILN_IN_ARG "
                            "or its kin");
    if (parameter->memory_bytes == 0)
        return KILN_OK;
    return kiln_reach_find(graph->device, memory, parameter->memory_bytes, "points to memory that",
                           &(kiln_reach){0});
}

kiln_status kiln_graph_check_args(const kiln_graph *graph, const kiln_arg *args, size_t count)
{
    size_t wanted = graph->parameter_count;
    if (count != 0 && count != wanted)
        return kiln_invalid("kiln_graph_replay: the graph takes %zu argument%s, but was given %zu",
                            wanted, wanted == 1 ? "" : "s", count);
    if (count > 0 && !args)
        return kiln_invalid("kiln_graph_replay: args is NULL");
    uintptr_t stray_end = kiln_launch_take_stray();
    for (size_t i = 0; i < count; i++)
        if (check_arg(graph, &graph->parameters[i], &args[i], stray_end) != KILN_OK)
            return kiln_invalid("kiln_graph_replay: argument %zu, for %s, %s", i,
                                graph->parameters[i].user, kiln_error_message());
    return KILN_OK;
}

kiln_arg kiln_binding_apply(const kiln_graph *graph, kiln_binding binding, const kiln_arg *args,
                            uintptr_t *moved)
{
    kiln_arg arg = args[binding.parameter];
    if (graph->parameters[binding.parameter].memory_bytes == 0)
        return arg;
    memcpy(moved, arg.value, sizeof *moved);
    *moved += binding.offset;
    return KILN_ARG(*moved);
}
