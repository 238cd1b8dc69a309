#include "lib/context/context.h"
#include "lib/cpu/cpu.h"
#include "lib/cpu/machine.h"
#include "lib/cpu/parts.h"
#include "lib/support/thread.h"

#include <unistd.h>

/* For a group, by default. Each thread that runs one keeps that much. */
enum { PRIVATE_MIB = 256 };

static kiln_cpu_pool *pool_of(const kiln_device *device)
{
    return device->info.state;
}

static kiln_status discover(kiln_context *context)
{
    const kiln_settings *settings = &context->settings;
    const kiln_processor *host = kiln_processor_find("cpu");
    uint32_t group = host->max_group_size;
    unsigned private_mib = settings->max_private_mib ? settings->max_private_mib : PRIVATE_MIB;
    kiln_device_info info = {
        .arch.processor = host,
        .has_double = true,
        .compute_units = settings->threads
                             ? settings->threads
                             : kiln_min(kiln_machine_threads(&settings->ranks), KILN_MAX_THREADS),
        .subgroup_size = settings->subgroup_size ? settings->subgroup_size : host->subgroup_size,
        .max_group_size = group,
        .max_local_size = {group, group, group},
        .max_arg_bytes = host->max_arg_bytes,
        .max_local_bytes = settings->max_local_kib ? (uint64_t)settings->max_local_kib << 10
                                                   : host->max_local_bytes,
        .max_private_bytes = (uint64_t)private_mib << 20,
        .memory_bytes = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE),
    };
    kiln_machine_name(info.name, sizeof info.name);
    kiln_append(info.platform, sizeof info.platform, "Kiln %s", kiln_version());
    return kiln_device_add(context, &kiln_cpu_driver, &info);
}

kiln_job kiln_cpu_job(const kiln_device *device, kiln_command *command)
{
    switch (command->kind) {
    case KILN_COMMAND_LAUNCH:
        return kiln_cpu_launch_job(command, device->info.compute_units);
    case KILN_COMMAND_COPY:
        return kiln_cpu_copy_job(command);
    case KILN_COMMAND_COPY_BOX:
        return kiln_cpu_box_job(command);
    case KILN_COMMAND_STEPS:
        return kiln_cpu_steps_job(command);
    default:
        return kiln_cpu_fill_job(command);
    }
}

static kiln_status submit(kiln_device *device, void *stream, kiln_command *command)
{
    (void)stream;
    kiln_job *job = (kiln_job *)(void *)command->scratch;
    *job = kiln_cpu_job(device, command);
    job->timed |= command->times != NULL;
    kiln_cpu_pool_post(pool_of(device), job);
    return KILN_OK;
}

static kiln_status fail_starved(const kiln_job *job)
{
    const kiln_command *command = kiln_job_command(job);
    return kiln_fail(KILN_ERROR_OUT_OF_MEMORY,
                     "kernel %s: no memory for a group's %zu bytes of local and private memory; "
                     "use smaller groups or arrays",
                     command->kind == KILN_COMMAND_LAUNCH ? command->launch.program->info->name
                                                          : "of a graph",
                     job->scratch_bytes);
}

static void report(kiln_job *job)
{
    kiln_command *command = kiln_job_command(job);
    kiln_times *times = command->times;
    if (times)
        *times = (kiln_times){.started_ns = times->started_ns ? times->started_ns : job->started_ns,
                              .ended_ns = kiln_now_ns()};
    if (command->kind == KILN_COMMAND_STEPS && !job->starved && kiln_cpu_steps_review(job))
        submit(command->steps.device, NULL, command);
    else
        kiln_command_done(command, job->starved ? fail_starved(job) : KILN_OK);
}

static kiln_status open_device(kiln_device *device)
{
    kiln_cpu_pool *pool = NULL;
    KILN_TRY(kiln_cpu_pool_create(device->info.compute_units, report, &pool));
    device->info.state = pool;
    return KILN_OK;
}

static void close_device(kiln_device *device)
{
    if (pool_of(device))
        kiln_cpu_pool_destroy(pool_of(device));
}

static void specialise(const kiln_device *device, const kiln_kernel_info *info,
                       const kiln_grid *grid, const void *args, kiln_variant *variant)
{
    variant->vector_width = device->context->settings.vector_width;
    variant->subgroup_size = device->context->settings.subgroup_size;
    if (device->context->settings.debug_kernels)
        variant->flags |= KILN_VARIANT_STEPPED;
    if (!grid)
        return;
    variant->flags |= kiln_cpu_promises(device, info, grid, args);
    if (info->uses & KILN_USES_GROUP)
        for (unsigned dim = 0; dim < 3; dim++)
            variant->local_size[dim] = (uint32_t)grid->local[dim];
}

const kiln_driver kiln_cpu_driver = {
    .name = "cpu",
    .discover = discover,
    .open = open_device,
    .close = close_device,
    .allocate = kiln_cpu_allocate,
    .deallocate = kiln_cpu_deallocate,
    .specialise = specialise,
    .load = kiln_cpu_load,
    .unload = kiln_cpu_unload,
    .submit = submit,
};

typedef struct {
    kiln_command_filter *filter;
    const void *data;
} waiter;

static bool waiter_wants(const kiln_job *job, const void *data)
{
    const waiter *w = data;
    return w->filter(kiln_job_command(job), w->data);
}

void kiln_cpu_help(kiln_device *cpu, const atomic_bool *done, kiln_command_filter *filter,
                   const void *data)
{
    kiln_cpu_pool_help(pool_of(cpu), done, waiter_wants, &(waiter){filter, data});
}

void kiln_cpu_note_sleeper(kiln_device *cpu, bool asleep)
{
    kiln_cpu_pool_note_sleeper(pool_of(cpu), asleep);
}
