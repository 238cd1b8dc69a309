/* Markers and barriers: commands that do nothing but order others. */
#include "lib/queue/recipe.h"

static kiln_status build(kiln_queue *queue, const kiln_recipe *recipe, kiln_events after,
                         kiln_event **event)
{
    KILN_TRY(kiln_event_create_empty(queue, after, recipe->name, event));
    (*event)->fence = (kiln_fence)recipe->size;
    return KILN_OK;
}

kiln_status kiln_queue_marker(kiln_queue *queue, const kiln_submit_desc *desc)
{
    kiln_recipe recipe = {.build = build, .name = __func__, .size = KILN_FENCE_MARKER};
    return kiln_recipe_submit(queue, &recipe, desc);
}

kiln_status kiln_queue_barrier(kiln_queue *queue, const kiln_submit_desc *desc)
{
    kiln_recipe recipe = {.build = build, .name = __func__, .size = KILN_FENCE_BARRIER};
    return kiln_recipe_submit(queue, &recipe, desc);
}
