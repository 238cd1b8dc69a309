/* A prefetch is a hint. Where there is nothing to move, it only keeps its place in the order. */
#include "lib/memory/transfer.h"

static kiln_status build(kiln_queue *queue, const kiln_recipe *recipe, kiln_events after,
                         bool to_host, kiln_event **event)
{
    const void *memory = kiln_recipe_pointer(recipe, 0);
    kiln_device *device = queue->device;
    kiln_reach reach = {0};
    if (recipe->size > 0 &&
        kiln_reach_find(device, memory, recipe->size, "the memory", &reach) != KILN_OK)
        return kiln_invalid("%s: %s", recipe->name, kiln_error_message());
    if (!reach.owner || reach.owner != device || reach.only_owner || reach.pinned ||
        !device->driver->prefetches)
        return kiln_event_create_empty(queue, after, recipe->name, event);

    KILN_TRY(kiln_event_create(queue, after, 0, recipe->name, event));
    (*event)->device = device;
    (*event)->command.kind = KILN_COMMAND_PREFETCH;
    (*event)->command.prefetch.memory = memory;
    (*event)->command.prefetch.bytes = recipe->size;
    (*event)->command.prefetch.to_host = to_host;
    kiln_event_note_bytes(*event, recipe->size);
    return KILN_OK;
}

static kiln_status build_to_device(kiln_queue *queue, const kiln_recipe *recipe, kiln_events after,
                                   kiln_event **event)
{
    return build(queue, recipe, after, false, event);
}

static kiln_status build_to_host(kiln_queue *queue, const kiln_recipe *recipe, kiln_events after,
                                 kiln_event **event)
{
    return build(queue, recipe, after, true, event);
}

kiln_status kiln_prefetch(kiln_queue *queue, const void *memory, size_t bytes,
                          const kiln_submit_desc *desc)
{
    kiln_recipe recipe = {build_to_device, __func__,     &KILN_ARG(memory), 1,
                          .pointers = 1,   .size = bytes};
    return kiln_recipe_submit(queue, &recipe, desc);
}

kiln_status kiln_prefetch_to_host(kiln_queue *queue, const void *memory, size_t bytes,
                                  const kiln_submit_desc *desc)
{
    kiln_recipe recipe = {build_to_host, __func__,     &KILN_ARG(memory), 1,
                          .pointers = 1, .size = bytes};
    return kiln_recipe_submit(queue, &recipe, desc);
}
