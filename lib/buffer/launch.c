/* Launches with accessors. The kernel is compiled and its command built before any buffer is
 * locked; what the command must follow is added at the last moment. */
#include "lib/launch/launch.h"
#include "lib/buffer/access.h"
#include "lib/module/module.h"
#include "lib/queue/schedule.h"

#include <stdlib.h>
#include <string.h>

kiln_status kiln_accesses_add(kiln_accesses *list, const kiln_access *access)
{
    if (list->count == list->capacity) {
        size_t capacity = 2 * list->capacity + 4;
        kiln_access *items = reallocarray(list->items, capacity, sizeof *items);
        if (!items)
            return kiln_no_memory("an accessor");
        *list = (kiln_accesses){items, list->count, capacity};
    }
    kiln_ref(&access->store->refs);
    list->items[list->count++] = *access;
    return KILN_OK;
}

void kiln_accesses_clear(kiln_accesses *list)
{
    for (size_t i = 0; i < list->count; i++)
        kiln_store_release(list->items[i].store);
    free(list->items);
    *list = (kiln_accesses){0};
}

/* data points to the command, and then to NULL once the schedule has taken it over. */
static kiln_status submit_built(const kiln_submit_desc *desc, void *data)
{
    kiln_event **built = (kiln_event **)data, *event = *built;
    KILN_TRY(kiln_event_add_after(event, desc->after));
    *built = NULL;
    return kiln_schedule_submit(event, desc->event);
}

kiln_status kiln_accesses_schedule(kiln_accesses *list, kiln_event *event, kiln_event **handle)
{
    kiln_status status = kiln_access_submit(event->queue, list->items, list->count,
                                            KILN_DESC(kiln_submit_desc, .event = handle),
                                            submit_built, (void *)&event);
    kiln_event_release(event);
    return status;
}

kiln_status kiln_accesses_fit_launch(kiln_accesses *list, kiln_event *launch)
{
    kiln_span *spans = malloc(list->count * sizeof *spans);
    if (!spans)
        return kiln_no_memory("a launch's accessors");
    for (size_t i = 0; i < list->count; i++) {
        kiln_access *access = &list->items[i];
        /* An empty launch does nothing, so it must not discard what it would have replaced. */
        if (kiln_volume(launch->command.launch.grid.global) == 0)
            access->mode |= KILN_ACCESS_IN;
        spans[i] = (kiln_span){.address = kiln_access_address(access),
                               .bytes = access->end - access->start,
                               .writable = (access->mode & KILN_ACCESS_OUT) != 0,
                               .discards = access->mode == KILN_ACCESS_OUT,
                               .label = access->store->label};
    }
    launch->spans = spans;
    launch->command.launch.spans = spans;
    launch->command.launch.span_count = list->count;
    return KILN_OK;
}

kiln_status kiln_accesses_launch(kiln_accesses *list, kiln_event *launch, kiln_event **handle)
{
    kiln_status status = launch->stands_in ? KILN_OK : kiln_accesses_fit_launch(list, launch);
    if (status == KILN_OK)
        return kiln_accesses_schedule(list, launch, handle);
    kiln_event_release(launch);
    return status;
}

/* ---- Accessors as arguments */

kiln_status kiln_accesses_resolve(kiln_accesses *list, const kiln_queue *queue,
                                  const kiln_kernel *kernel, kiln_arg *args, uintptr_t *addresses)
{
    const kiln_kernel_info *info = kernel->info;
    for (uint32_t i = 0; i < info->param_count; i++) {
        if (!kiln_is_access_mode(args[i].flags))
            continue;
        if (info->params[i].kind != KILN_PARAM_POINTER)
            return kiln_invalid("kernel %s: argument %u is an accessor, but the parameter is not a "
                                "pointer to global memory; pass a value with KILN_ARG",
                                info->name, i);
        kiln_access access;
        kiln_status status = kiln_access_from_arg(&args[i], queue->device, "an accessor", &access);
        if (status != KILN_OK)
            return kiln_fail(status, "kernel %s: argument %u, %s", info->name, i,
                             kiln_error_message());
        KILN_TRY(kiln_accesses_add(list, &access));
        addresses[i] = (uintptr_t)kiln_access_address(&access);
        args[i] = KILN_ARG(addresses[i]);
    }
    return KILN_OK;
}

kiln_status kiln_launch_on_buffers(kiln_queue *queue, kiln_kernel *kernel, const kiln_arg *args,
                                   const kiln_launch_desc *desc)
{
    size_t count = kernel->info->param_count;
    kiln_arg *plain = malloc(count * (sizeof *plain + sizeof(uintptr_t)));
    if (!plain)
        return kiln_no_memory("a launch's accessors");
    memcpy(plain, args, count * sizeof *plain);
    kiln_accesses list = {0};
    kiln_status status =
        kiln_accesses_resolve(&list, queue, kernel, plain, (uintptr_t *)(plain + count));
    kiln_event *launch = NULL;
    if (status == KILN_OK)
        status = kiln_launch_build(queue, kernel, plain, count, desc, &launch);
    if (status == KILN_OK)
        status = kiln_accesses_launch(&list, launch, desc->event);
    kiln_accesses_clear(&list);
    free(plain);
    return status;
}
