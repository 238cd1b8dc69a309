#include "lib/queue/recipe.h"

#include "lib/graph/record.h"
#include "lib/queue/schedule.h"

#include <string.h>

void *kiln_recipe_pointer(const kiln_recipe *recipe, size_t index)
{
    void *pointer;
    memcpy((void *)&pointer, recipe->args[index].value, sizeof pointer);
    return pointer;
}

kiln_status kiln_recipe_build(kiln_queue *queue, const kiln_recipe *recipe, kiln_events after,
                              kiln_event **event)
{
    if (kiln_queue_is_recording(queue))
        return kiln_record_build(queue, recipe, after, event);
    return recipe->build(queue, recipe, after, event);
}

kiln_status kiln_recipe_submit(kiln_queue *queue, const kiln_recipe *recipe,
                               const kiln_submit_desc *desc)
{
    KILN_TRY(kiln_queue_check(queue, recipe->name));
    kiln_submit_desc options;
    KILN_TRY(kiln_desc_read(&options, sizeof options, desc, recipe->name));
    kiln_event *event = NULL;
    KILN_TRY(kiln_recipe_build(queue, recipe, options.after, &event));
    return kiln_schedule_submit(event, options.event);
}
