/* Commands that run the application's own functions. */
#include "lib/queue/recipe.h"

#include <stdarg.h>
#include <stdio.h>

typedef struct {
    kiln_status (*task)(void *data);
    void *data;
} host_task;

/* What the running task gave to kiln_host_task_fail, apart from what its later calls may say. */
static _Thread_local kiln_outcome *explanation;

kiln_status kiln_host_task_fail(kiln_status status, const char *format, ...)
{
    KILN_REQUIRE(format);
    char text[KILN_ERROR_BYTES];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (explanation) {
        kiln_outcome_clear(explanation);
        *explanation = kiln_outcome_with(status, text);
    }
    return kiln_fail(status, "%s", text);
}

static kiln_status describe(kiln_status status, const kiln_outcome *own)
{
    /* A wait that gave this status would seem not to have ended. */
    kiln_status failure = status == KILN_NOT_READY ? KILN_ERROR_DEPENDENCY : status;
    if (own->status != KILN_OK)
        return kiln_fail(failure, "a host task failed: %s", kiln_outcome_cause(own));
    const char *last = kiln_error_message();
    return kiln_fail(failure, "a host task returned %s%s%s", kiln_status_name(status),
                     *last ? "; the last error in it was: " : "", last);
}

kiln_status kiln_host_task_run(kiln_status (*task)(void *data), void *data)
{
    kiln_outcome own = {0};
    kiln_error_set("%s", "");
    explanation = &own;
    kiln_status status = task(data);
    explanation = NULL;
    if (status != KILN_OK)
        status = describe(status, &own);
    kiln_outcome_clear(&own);
    return status;
}

static kiln_status run(kiln_event *event)
{
    const host_task *host = event->payload;
    return kiln_host_task_run(host->task, host->data);
}

static kiln_status build(kiln_queue *queue, const kiln_recipe *recipe, kiln_events after,
                         kiln_event **event)
{
    KILN_TRY(kiln_event_create(queue, after, sizeof(host_task), recipe->name, event));
    *(host_task *)(*event)->payload = (host_task){recipe->task, kiln_recipe_pointer(recipe, 0)};
    (*event)->call = run;
    return KILN_OK;
}

kiln_status kiln_host_task(kiln_queue *queue, kiln_status (*task)(void *data), void *data,
                           const kiln_submit_desc *desc)
{
    KILN_TRY(kiln_queue_check(queue, __func__));
    KILN_REQUIRE(task);
    kiln_recipe recipe = {build, __func__, &KILN_ARG(data), 1, .pointers = 1, .task = task};
    return kiln_recipe_submit(queue, &recipe, desc);
}
