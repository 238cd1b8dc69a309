#include "lib/launch/launch.h"

#include "common/cpu_abi.h"
#include "lib/buffer/access.h"
#include "lib/check/check.h"
#include "lib/device/rehearsal.h"
#include "lib/graph/record.h"
#include "lib/launch/grid.h"
#include "lib/launch/local_memory.h"
#include "lib/module/module.h"
#include "lib/queue/schedule.h"

#include <inttypes.h>
#include <string.h>

void *kiln_local(size_t bytes)
{
    return (void *)kiln_local_token(bytes); /* NOLINT(performance-no-int-to-ptr) */
}

static kiln_status check_local_arg(const kiln_arg *arg)
{
    if (!arg->value || kiln_arg_address(arg) == kiln_local_token(kiln_arg_local_bytes(arg)))
        return KILN_OK;
    if (kiln_arg_is_from_local(arg))
        return kiln_invalid("is kiln_local plus an offset; add that inside the kernel");
    return kiln_invalid(
        "is local memory; give its size alone, as kiln_local and KILN_LOCAL_ARG do");
}

/* The error text is the end of a sentence about the argument. */
static kiln_status check_arg(const kiln_param *param, const kiln_arg *arg)
{
    if (arg->flags != 0 && arg->flags != KILN_ARG_CONSTANT)
        return kiln_invalid("has the flags %#zx, which mean nothing here", arg->flags);
    if (param->kind == KILN_PARAM_LOCAL)
        return check_local_arg(arg);
    if (param->kind == KILN_PARAM_POINTER && kiln_arg_is_from_local(arg))
        return kiln_invalid("is from kiln_local, but the parameter points to global memory; mark "
                            "it KILN_LOCAL_PARAM");
    if (!arg->value)
        return kiln_invalid("has a NULL value, which stands for local memory; give the address of "
                            "the %s, as KILN_ARG does",
                            param->kind == KILN_PARAM_POINTER ? "pointer" : "value");
    if (arg->bytes != param->bytes)
        return kiln_invalid(
            "has %zu bytes, but the parameter has %u; give KILN_ARG %s", arg->bytes, param->bytes,
            param->kind == KILN_PARAM_POINTER ? "a pointer variable, and not an array or a value"
                                              : "a variable of the parameter's own type");
    return KILN_OK;
}

static kiln_status wrong_count(const kiln_kernel_info *kernel, size_t count)
{
    char names[512] = "";
    for (uint32_t i = 0; i < kernel->param_count && *kernel->params[i].name; i++)
        kiln_append(names, sizeof names, "%s%s", i ? ", " : ": ", kernel->params[i].name);
    return kiln_invalid(
        "kernel %s takes %u argument%s, but was given %zu; give one for each parameter%s",
        kernel->name, kernel->param_count, kernel->param_count == 1 ? "" : "s", count, names);
}

static kiln_status check_args(const kiln_kernel_info *kernel, const kiln_arg *args, size_t count)
{
    if (count != kernel->param_count)
        return wrong_count(kernel, count);
    if (count > 0 && !args)
        return kiln_invalid("kernel %s: args is NULL", kernel->name);
    for (size_t i = 0; i < count; i++) {
        const char *name = kernel->params[i].name;
        if (check_arg(&kernel->params[i], &args[i]) != KILN_OK)
            return kiln_invalid("kernel %s: argument %zu%s%s%s %s", kernel->name, i,
                                *name ? " (" : "", name, *name ? ")" : "", kiln_error_message());
    }
    return KILN_OK;
}

/* Gives the bytes of local memory sized at launch, capped so that sums cannot overflow. */
static uint64_t pack_args(const kiln_kernel_info *kernel, const kiln_arg *args, char *block)
{
    static const uint64_t ceiling = UINT64_MAX / 4;
    uint64_t local_bytes = 0;
    for (uint32_t i = 0; i < kernel->param_count; i++) {
        const kiln_param *param = &kernel->params[i];
        if (param->kind == KILN_PARAM_LOCAL) {
            uint64_t offset = kiln_round_up(local_bytes, KILN_BLOCK_ALIGN);
            memcpy(block + param->offset, &offset, sizeof offset);
            uint64_t bytes = kiln_max(kiln_arg_local_bytes(&args[i]), 1);
            local_bytes = kiln_min(offset + kiln_min(bytes, ceiling), ceiling);
        } else {
            memcpy(block + param->offset, args[i].value, param->bytes);
        }
    }
    return local_bytes;
}

static kiln_status check_device(const kiln_kernel_info *kernel, const kiln_device *device)
{
    if ((kernel->uses & KILN_USES_DOUBLE) && !device->info.has_double)
        return kiln_invalid("kernel %s uses double, which %s (%s, %s) lacks; use float, and write "
                            "constants as 1.0f",
                            kernel->name, device->selector, device->info.name,
                            device->arch_name.text);
    if (kernel->arg_bytes > device->info.max_arg_bytes)
        return kiln_invalid("kernel %s has %u bytes of arguments, but %s allows at most %u; pass "
                            "large structs by pointer",
                            kernel->name, kernel->arg_bytes, device->selector,
                            device->info.max_arg_bytes);
    return KILN_OK;
}

static kiln_status check_warps(const kiln_kernel_info *kernel, const kiln_device *device,
                               const kiln_grid *grid)
{
    if (!(kernel->uses & KILN_USES_WARP) || device->info.warps == KILN_WARPS_ANYWHERE)
        return KILN_OK;
    if (device->info.warps == KILN_WARPS_NONE)
        return kiln_invalid("kernel %s uses %s, which needs warps of %d lanes, but %s (%s) lists "
                            "no such sub-groups with shuffles and ballots; run it on another "
                            "device, such as cpu",
                            kernel->name, kernel->warp_use, KILN_WARP, device->selector,
                            device->info.name);
    if (grid->local[0] % KILN_WARP != 0 && kiln_volume(grid->local) > grid->local[0])
        return kiln_invalid("kernel %s uses %s, but the warps of %s cannot span the rows of a "
                            "block of %s; make its width a multiple of %d",
                            kernel->name, kernel->warp_use, device->selector,
                            kiln_size_print(grid->local, grid->dims).text, KILN_WARP);
    return KILN_OK;
}

static kiln_status check_local_memory(const char *kernel, const kiln_device *device, uint64_t fixed,
                                      uint64_t sized)
{
    bool adjustable = device->arch.processor->family == KILN_FAMILY_CPU;
    uint64_t bytes = fixed + kiln_min(sized, UINT64_MAX - fixed);
    if (bytes > device->info.max_local_bytes)
        return kiln_invalid("kernel %s needs %" PRIu64 " bytes of local memory (%" PRIu64
                            " of them sized at launch), but %s (%s) allows at most %" PRIu64
                            "; use smaller tiles, or keep the data in device memory%s",
                            kernel, bytes, sized, device->selector, device->arch_name.text,
                            device->info.max_local_bytes,
                            adjustable ? ", or raise KILN_MAX_LOCAL_KIB" : "");
    return KILN_OK;
}

static kiln_status check_private_memory(const kiln_program *program, const kiln_device *device,
                                        const kiln_grid *grid)
{
    uint64_t limit = device->info.max_private_bytes;
    if (!limit || !program->entry->private_bytes)
        return KILN_OK;
    bool barriers = program->info->uses & KILN_USES_BARRIER;
    uint64_t bytes = kiln_cpu_private_bytes(program->entry, barriers, grid->local);
    if (bytes <= limit)
        return KILN_OK;
    return kiln_invalid("kernel %s needs %" PRIu64 " bytes of private memory for a group (%" PRIu64
                        " for each work-item), but %s allows at most %" PRIu64
                        "; use smaller %sarrays, or raise KILN_MAX_PRIVATE_MIB",
                        program->info->name, bytes,
                        program->entry->private_bytes / program->entry->vector_width,
                        device->selector, limit, barriers ? "groups or " : "");
}

/* Once loaded, a kernel may turn out to allow smaller groups than its device does. */
static kiln_status load(kiln_event *event)
{
    kiln_cached_program *cached =
        KILN_CONTAINER(event->command.launch.program, kiln_cached_program, program);
    KILN_TRY(kiln_program_load(cached));
    kiln_grid *grid = &event->command.launch.grid;
    uint32_t limit = cached->program.max_group_size;
    if (kiln_volume(grid->local) <= limit)
        return KILN_OK;
    if (event->chose_local && cached->program.variant.local_size[0] == 0) {
        kiln_grid_choose_local(grid, event->device, limit);
        return KILN_OK;
    }
    return kiln_invalid("kernel %s: the local size %s is too large; %s can run this kernel in "
                        "groups of at most %u; use smaller ones, or leave the local size out",
                        cached->program.info->name, kiln_size_print(grid->local, grid->dims).text,
                        event->device->selector, limit);
}

static kiln_status attach_program(kiln_event *event, kiln_kernel *kernel, const kiln_arg *args)
{
    kiln_device *device = event->queue->device;
    kiln_command *command = &event->command;
    if (device->info.rehearsal)
        KILN_TRY(kiln_rehearsal_check_pointers(device, kernel->info, command->launch.args));
    kiln_cached_program *cached = NULL;
    KILN_TRY(kiln_program_get(kernel, device, command, args, &cached));
    KILN_TRY(check_local_memory(kernel->info->name, device, cached->entry->local_bytes,
                                command->launch.local_bytes));
    KILN_TRY(check_private_memory(&cached->program, device, &command->launch.grid));
    if (device->context->settings.log_level >= KILN_LOG_INFO)
        kiln_program_log_launch(cached, &command->launch.grid);
    command->kind = KILN_COMMAND_LAUNCH;
    command->launch.program = &cached->program;
    event->device = device;
    event->kernel = kernel;
    kiln_kernel_retain(kernel);
    if (!kiln_device_has_streams(device) || atomic_load(&cached->loaded))
        return load(event);
    event->call = load;
    event->call_is_self_contained = true;
    return KILN_OK;
}

kiln_status kiln_launch_make(kiln_queue *queue, kiln_kernel *kernel, const kiln_arg *args,
                             size_t count, const kiln_launch_desc *desc, kiln_event **event)
{
    const kiln_kernel_info *info = kernel->info;
    if (kernel->module->context != queue->context)
        return kiln_invalid("kernel %s belongs to another context than the queue; register its "
                            "module in the queue's context",
                            info->name);
    KILN_TRY(check_args(info, args, count));
    KILN_TRY(kiln_launch_refuse_stray(kernel, args));
    KILN_TRY(check_device(info, queue->device));
    kiln_grid grid;
    KILN_TRY(kiln_grid_make(info, queue->device, desc, &grid));
    KILN_TRY(check_warps(info, queue->device, &grid));

    kiln_event *made = NULL;
    KILN_TRY(kiln_event_create(queue, desc->after, info->arg_bytes, info->name, &made));
    made->chose_local = desc->local.dims == 0 && info->required_local[0] == 0;
    made->command.launch.grid = grid;
    made->command.launch.args = made->payload;
    made->command.launch.local_bytes = pack_args(info, args, made->payload);
    if (kiln_device_checks(queue->device))
        kiln_check_pack_local_sizes(info, args, made->payload);
    kiln_status status = check_local_memory(info->name, queue->device, info->local_bytes,
                                            made->command.launch.local_bytes);
    if (status == KILN_OK && kiln_volume(grid.global) > 0)
        status = attach_program(made, kernel, args);
    if (status != KILN_OK) {
        kiln_event_release(made);
        return status;
    }
    *event = made;
    return KILN_OK;
}

static kiln_status follow_recipe(kiln_queue *queue, const kiln_recipe *recipe, kiln_events after,
                                 kiln_event **event)
{
    kiln_launch_desc desc = recipe->launch;
    desc.after = after;
    return kiln_launch_make(queue, recipe->kernel, recipe->args, recipe->count, &desc, event);
}

kiln_status kiln_launch_build(kiln_queue *queue, kiln_kernel *kernel, const kiln_arg *args,
                              size_t count, const kiln_launch_desc *desc, kiln_event **event)
{
    if (!kiln_queue_is_recording(queue))
        return kiln_launch_make(queue, kernel, args, count, desc, event);
    kiln_recipe recipe = {follow_recipe, kernel->info->name, args,
                          count,         .kernel = kernel,   .launch = *desc};
    return kiln_record_build(queue, &recipe, desc->after, event);
}

kiln_status kiln_launch(kiln_queue *queue, kiln_kernel *kernel, const kiln_arg *args, size_t count,
                        const kiln_launch_desc *desc)
{
    KILN_TRY(kiln_queue_check(queue, __func__));
    KILN_REQUIRE(kernel);
    kiln_launch_desc options;
    KILN_READ_DESC(options, desc);
    for (size_t i = 0; args && count == kernel->info->param_count && i < count; i++)
        if (kiln_is_access_mode(args[i].flags))
            return kiln_launch_on_buffers(queue, kernel, args, &options);
    kiln_event *event = NULL;
    KILN_TRY(kiln_launch_build(queue, kernel, args, count, &options, &event));
    return kiln_schedule_submit(event, options.event);
}
