/* kiln_launch_begin and kiln_launch_end. Between them the host calls a kernel's stub, which builds
 * the command. It is submitted only at the end, so a launch that fails has run nothing. */
#include "lib/buffer/access.h"
#include "lib/context/log.h"
#include "lib/launch/launch.h"
#include "lib/module/module.h"
#include "lib/queue/schedule.h"

#include <string.h>

enum { MAX_DEPTH = 32 };

typedef struct {
    kiln_queue *queue;
    kiln_launch_desc desc;
    bool claimed;
    kiln_event *event;
    kiln_accesses accesses;
    kiln_outcome outcome; /* kept here, as other calls may replace the thread's error text */
} open_launch;

/* depth also counts the launches that do not fit, so that begins and ends still pair up. */
static _Thread_local struct {
    open_launch launches[MAX_DEPTH];
    size_t depth;
    uintptr_t stray_end; /* pointers below this may have come from an accessor outside a launch */
} stack;

static open_launch *innermost(void)
{
    return stack.depth > 0 && stack.depth <= MAX_DEPTH ? &stack.launches[stack.depth - 1] : NULL;
}

void kiln_launch_begin(kiln_queue *queue, const kiln_launch_desc *desc)
{
    stack.depth++;
    open_launch *launch = innermost();
    if (!launch)
        return;
    *launch = (open_launch){.queue = queue};
    kiln_status status = kiln_queue_check(queue, __func__);
    if (status == KILN_OK)
        status = kiln_desc_read(&launch->desc, sizeof launch->desc, desc, __func__);
    launch->outcome = kiln_outcome_of(status);
}

kiln_context *kiln_launch_claim(const char *kernel_name)
{
    if (stack.depth == 0)
        kiln_log(NULL, KILN_LOG_WARN,
                 "kernel %s was called outside kiln_parallel_for, so it did nothing", kernel_name);
    open_launch *launch = innermost();
    if (!launch || launch->outcome.status != KILN_OK)
        return NULL;
    if (launch->claimed) {
        kiln_launch_abandon(kiln_invalid("kernel %s is the second that one launch called; give "
                                         "each its own kiln_parallel_for",
                                         kernel_name));
        return NULL;
    }
    launch->claimed = true;
    return launch->queue->context;
}

void kiln_launch_supply(kiln_kernel *kernel, const kiln_arg *args, size_t count)
{
    open_launch *launch = innermost();
    kiln_launch_abandon(
        kiln_launch_build(launch->queue, kernel, args, count, &launch->desc, &launch->event));
}

void kiln_launch_abandon(kiln_status status)
{
    innermost()->outcome = kiln_outcome_of(status);
}

bool kiln_launch_is_open(void)
{
    return stack.depth > 0;
}

kiln_accesses *kiln_launch_accesses(kiln_queue **queue)
{
    open_launch *launch = innermost();
    if (!launch || launch->outcome.status != KILN_OK)
        return NULL;
    *queue = launch->queue;
    return &launch->accesses;
}

void kiln_launch_note_stray(size_t buffer_bytes)
{
    stack.stray_end = kiln_max(stack.stray_end, buffer_bytes + 1);
}

uintptr_t kiln_launch_take_stray(void)
{
    uintptr_t end = stack.stray_end;
    stack.stray_end = 0;
    return end;
}

kiln_status kiln_launch_refuse_stray(const kiln_kernel *kernel, const kiln_arg *args)
{
    const kiln_kernel_info *info = kernel->info;
    uintptr_t end = kiln_launch_take_stray();
    for (uint32_t i = 0; end > 0 && i < info->param_count; i++) {
        uintptr_t address = UINTPTR_MAX;
        if (info->params[i].kind == KILN_PARAM_POINTER)
            memcpy(&address, args[i].value, sizeof address);
        if (address < end)
            return kiln_invalid("kernel %s: argument %u is the NULL that an accessor gave outside "
                                "a launch; call the accessor among the arguments in "
                                "kiln_parallel_for, or give kiln_launch a KILN_IN_ARG or its kin",
                                info->name, i);
    }
    return KILN_OK;
}

static kiln_status submit(open_launch *launch)
{
    if (launch->outcome.status != KILN_OK) {
        kiln_event_release(launch->event);
        kiln_status status = kiln_outcome_report(&launch->outcome);
        kiln_outcome_clear(&launch->outcome);
        return status;
    }
    if (!launch->event)
        return kiln_invalid("the launch called no kernel; mark the function KILN_KERNEL, and "
                            "compile its file with kiln-cc");
    if (launch->accesses.count > 0)
        return kiln_accesses_launch(&launch->accesses, launch->event, launch->desc.event);
    return kiln_schedule_submit(launch->event, launch->desc.event);
}

kiln_status kiln_launch_end(void)
{
    if (stack.depth == 0)
        return kiln_invalid("kiln_launch_end: this thread has not begun a launch");
    open_launch *launch = innermost();
    stack.depth--;
    if (!launch)
        return kiln_invalid("launches are nested %zu deep; the limit is %d", stack.depth + 1,
                            MAX_DEPTH);
    kiln_status status = submit(launch);
    if (launch->accesses.items)
        kiln_accesses_clear(&launch->accesses);
    return status;
}
