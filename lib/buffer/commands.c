/* Copies, fills and host tasks on buffers: the plain commands, put in order by their accesses. */
#include "lib/buffer/access.h"
#include "lib/memory/transfer.h"

#include <stdlib.h>

static kiln_status read_desc(const kiln_queue *queue, const kiln_submit_desc *desc,
                             const char *function, kiln_submit_desc *options)
{
    KILN_TRY(kiln_queue_check(queue, function));
    KILN_TRY(kiln_desc_read(options, sizeof *options, desc, function));
    return kiln_events_check(queue, options->after, function);
}

typedef struct {
    kiln_queue *queue;
    kiln_recipe recipe;
} request;

static kiln_status submit_request(const kiln_submit_desc *desc, void *data)
{
    const request *r = data;
    return kiln_recipe_submit(r->queue, &r->recipe, desc);
}

/* ---- Copies */

typedef struct {
    const char *function;
    void *to;
    const void *from;
    size_t bytes;
} copy;

static kiln_status submit_copy(kiln_queue *queue, copy c, kiln_access *accesses, size_t count,
                               const kiln_submit_desc *options)
{
    const kiln_arg args[] = {KILN_ARG(c.to), KILN_ARG(c.from)};
    request r = {queue, {kiln_copy_build, c.function, args, 2, .pointers = 2, .size = c.bytes}};
    return kiln_access_submit(queue, accesses, count, options, submit_request, &r);
}

kiln_status kiln_buffer_copy(kiln_queue *queue, kiln_buffer *to, size_t to_offset,
                             kiln_buffer *from, size_t from_offset, size_t bytes,
                             const kiln_submit_desc *desc)
{
    kiln_submit_desc options;
    KILN_TRY(read_desc(queue, desc, __func__, &options));
    kiln_access sides[2];
    KILN_TRY(kiln_access_make(to, to_offset, bytes, KILN_ACCESS_OUT, queue->device,
                              "kiln_buffer_copy: the destination", &sides[0]));
    KILN_TRY(kiln_access_make(from, from_offset, bytes, KILN_ACCESS_IN, queue->device,
                              "kiln_buffer_copy: the source", &sides[1]));
    copy c = {__func__, kiln_access_address(&sides[0]), kiln_access_address(&sides[1]), bytes};
    return submit_copy(queue, c, sides, 2, &options);
}

kiln_status kiln_copy_to_buffer(kiln_queue *queue, kiln_buffer *to, size_t offset, const void *from,
                                size_t bytes, const kiln_submit_desc *desc)
{
    kiln_submit_desc options;
    KILN_TRY(read_desc(queue, desc, __func__, &options));
    kiln_access access;
    KILN_TRY(
        kiln_access_make(to, offset, bytes, KILN_ACCESS_OUT, queue->device, __func__, &access));
    copy c = {__func__, kiln_access_address(&access), from, bytes};
    return submit_copy(queue, c, &access, 1, &options);
}

kiln_status kiln_copy_from_buffer(kiln_queue *queue, void *to, kiln_buffer *from, size_t offset,
                                  size_t bytes, const kiln_submit_desc *desc)
{
    kiln_submit_desc options;
    KILN_TRY(read_desc(queue, desc, __func__, &options));
    kiln_access access;
    KILN_TRY(
        kiln_access_make(from, offset, bytes, KILN_ACCESS_IN, queue->device, __func__, &access));
    copy c = {__func__, to, kiln_access_address(&access), bytes};
    return submit_copy(queue, c, &access, 1, &options);
}

/* ---- Fills */

kiln_status kiln_buffer_fill(kiln_queue *queue, kiln_buffer *buffer, size_t offset,
                             const void *pattern, size_t pattern_bytes, size_t count,
                             const kiln_submit_desc *desc)
{
    kiln_submit_desc options;
    KILN_TRY(read_desc(queue, desc, __func__, &options));
    size_t bytes = 0;
    if (__builtin_mul_overflow(pattern_bytes, count, &bytes))
        return kiln_invalid(
            "%s: %zu copies of %zu bytes are more than memory can hold; is the count negative?",
            __func__, count, pattern_bytes);
    kiln_access access;
    KILN_TRY(
        kiln_access_make(buffer, offset, bytes, KILN_ACCESS_OUT, queue->device, __func__, &access));
    void *to = kiln_access_address(&access);
    const kiln_arg args[] = {KILN_ARG(to),
                             {.value = count ? pattern : NULL, .bytes = pattern_bytes}};
    request r = {queue, {kiln_fill_build, __func__, args, 2, .pointers = 1, .size = count}};
    return kiln_access_submit(queue, &access, 1, &options, submit_request, &r);
}

/* ---- Host tasks */

typedef struct {
    kiln_status (*task)(void *const *addresses, void *data);
    void *data;
    void *addresses[];
} buffer_task;

static kiln_status call_task(void *payload)
{
    const buffer_task *t = payload;
    return t->task(t->addresses, t->data);
}

static kiln_status run_task(kiln_event *event)
{
    return kiln_host_task_run(call_task, event->payload);
}

/* The recipe's arguments are data, and then the addresses. */
static kiln_status build_task(kiln_queue *queue, const kiln_recipe *recipe, kiln_events after,
                              kiln_event **event)
{
    size_t bytes = sizeof(buffer_task) + (recipe->count * sizeof(void *));
    KILN_TRY(kiln_event_create(queue, after, bytes, recipe->name, event));
    buffer_task *made = (*event)->payload;
    *made = (buffer_task){recipe->buffer_task, kiln_recipe_pointer(recipe, 0)};
    for (size_t i = 1; i < recipe->count; i++)
        made->addresses[i - 1] = kiln_recipe_pointer(recipe, i);
    (*event)->call = run_task;
    return KILN_OK;
}

static kiln_status add_accessor(const kiln_queue *queue, const kiln_arg *accessor,
                                kiln_accesses *list, void **address)
{
    kiln_access access;
    KILN_TRY(kiln_access_from_arg(accessor, NULL, "kiln_buffer_task", &access));
    if (access.store->context != queue->context)
        return kiln_invalid("kiln_buffer_task: %s belongs to another context than the queue; make "
                            "both in one context",
                            access.store->label);
    *address = kiln_access_address(&access);
    return kiln_accesses_add(list, &access);
}

kiln_status kiln_buffer_task(kiln_queue *queue,
                             kiln_status (*task)(void *const *addresses, void *data), void *data,
                             const kiln_arg *accessors, size_t count, const kiln_submit_desc *desc)
{
    enum { MAX_ACCESSORS = 1 << 24 };
    kiln_submit_desc options;
    KILN_TRY(read_desc(queue, desc, __func__, &options));
    KILN_REQUIRE(task);
    if (count > MAX_ACCESSORS)
        return kiln_invalid("%s: there are %zu accessors; the limit is %d; split the task",
                            __func__, count, MAX_ACCESSORS);
    if (count > 0)
        KILN_REQUIRE(accessors);
    kiln_arg *args = malloc((count + 1) * (sizeof *args + sizeof(void *)));
    if (!args)
        return kiln_no_memory("a task's accessors");
    void **addresses = (void **)(args + count + 1);
    args[0] = KILN_ARG(data);

    kiln_accesses list = {0};
    kiln_status status = KILN_OK;
    for (size_t i = 0; i < count && status == KILN_OK; i++) {
        status = add_accessor(queue, &accessors[i], &list, &addresses[i]);
        args[i + 1] = KILN_ARG(addresses[i]);
    }
    kiln_recipe recipe = {build_task, __func__,      args,
                          count + 1,  .pointers = 1, .buffer_task = task};
    kiln_event *event = NULL;
    if (status == KILN_OK)
        status = kiln_recipe_build(queue, &recipe, options.after, &event);
    if (status == KILN_OK)
        status = kiln_accesses_schedule(&list, event, options.event);
    kiln_accesses_clear(&list);
    free(args);
    return status;
}
