/* Finds the kernels that a device may be running, for the message about a fault. */
#include "lib/module/module.h"
#include "lib/queue/queue.h"

enum { MAX_NAMES = 6 };

typedef struct {
    const kiln_kernel *kernels[MAX_NAMES];
    size_t count;
    bool more;
} suspects;

static void suspect(suspects *found, const kiln_kernel *kernel)
{
    for (size_t i = 0; i < found->count; i++)
        if (found->kernels[i] == kernel)
            return;
    if (found->count < MAX_NAMES)
        found->kernels[found->count++] = kernel;
    else
        found->more = true;
}

static kiln_running_text print(const suspects *found)
{
    kiln_running_text running = {""};
    const char *opening =
        found->count == 1 ? " while running kernel " : " while running one of the kernels ";
    for (size_t i = 0; i < found->count; i++)
        kiln_append(running.text, sizeof running.text, "%s%s", i ? ", " : opening,
                    found->kernels[i]->info->name);
    if (found->more)
        kiln_append(running.text, sizeof running.text, " and others");
    return running;
}

kiln_running_text kiln_device_running_text(kiln_device *device)
{
    suspects found = {0};
    pthread_mutex_lock(&device->context->schedule_lock);
    for (kiln_queue *queue = LIST_FIRST(&device->queues); queue;
         queue = LIST_NEXT(queue, in_device))
        for (kiln_event *event = TAILQ_FIRST(&queue->unfinished); event;
             event = TAILQ_NEXT(event, in_queue))
            if (event->kernel && event->blockers == 0 && !event->skipped)
                suspect(&found, event->kernel);
    kiln_running_text running = print(&found);
    pthread_mutex_unlock(&device->context->schedule_lock);
    return running;
}
