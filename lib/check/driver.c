/* The checking device: the CPU, running instrumented code over memory that has a shadow. */
#include "lib/check/parts.h"
#include "lib/context/log.h"
#include "lib/device/rehearsal.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

static kiln_status discover(kiln_context *context)
{
    const kiln_discovery *cpus = &context->discovered[KILN_DRIVER_CPU];
    if (!cpus->devices)
        KILN_TRY(kiln_cpu_driver.discover(context));
    kiln_device_info info = {0};
    memcpy(&info, &cpus->devices->info, offsetof(kiln_device_info, state));
    info.name[0] = '\0';
    kiln_append(info.name, sizeof info.name, "checking device on %s", cpus->devices->info.name);
    if (!kiln_rehearsal_allowed(context))
        return kiln_device_add(context, &kiln_check_driver, &info);
    const kiln_arch_list *archs = &context->settings.archs;
    for (const kiln_arch *arch = archs->items; arch < archs->items + archs->count; arch++) {
        kiln_device_info rehearsed = kiln_rehearsal_describe(arch, &info);
        KILN_TRY(kiln_device_add(context, &kiln_check_driver, &rehearsed));
    }
    return KILN_OK;
}

/* An application may ignore its waits' results. So each fault is logged too, the first time. */
static void warn_of_news(const kiln_check_run *run)
{
    bool news = false;
    for (const kiln_finding *f = run->findings; f < run->findings + run->finding_count; f++) {
        kiln_phrase key = {""};
        kiln_append(key.text, sizeof key.text, "%u %u %s ", f->kind, f->site->flags,
                    f->site->where);
        kiln_check_intern(run->checker, key.text, run->actor.name, &news);
    }
    if (news)
        kiln_log(run->checker->context, KILN_LOG_WARN, "%s", kiln_error_message());
}

static kiln_status run_command(kiln_check_run *run)
{
    const kiln_command *command = run->command;
    bool launches = command->kind == KILN_COMMAND_LAUNCH, news = false;
    const char *kind = command->kind == KILN_COMMAND_FILL ? "kiln_fill" : "kiln_copy";
    run->actor.name = kiln_check_intern(run->checker, launches ? "kernel " : kind,
                                        launches ? command->launch.program->info->name : "", &news);
    if (!run->actor.name || !kiln_check_begin_visits(run))
        return kiln_no_memory("checking a command");
    if (launches)
        return kiln_check_launch(run);
    kiln_check_transfer(run);
    return kiln_check_report(run);
}

/* All the work is in a job's ending, which has the pool's one thread to itself. */
static void run_job(kiln_job *job)
{
    kiln_command *command = kiln_job_command(job);
    const kiln_event *event = KILN_CONTAINER(command, kiln_event, command);
    kiln_check_run run = {.checker = event->queue->context->checker,
                          .device = event->queue->device,
                          .command = command,
                          .actor.id = kiln_event_id(event),
                          .past = event->past};
    kiln_check_set_running(run.checker, true);
    kiln_status status = run_command(&run);
    kiln_check_set_running(run.checker, false);
    warn_of_news(&run);
    kiln_command_done(command, status);
}

static void run_no_units(kiln_job *job, void *scratch, uint64_t first, uint64_t end)
{
    (void)job, (void)scratch, (void)first, (void)end;
}

static kiln_status submit(kiln_device *device, void *stream, kiln_command *command)
{
    (void)stream;
    kiln_job *job = (kiln_job *)(void *)command->scratch;
    *job = (kiln_job){.run = run_no_units, .units = 1};
    kiln_cpu_pool_post(device->context->checker->thread, job);
    return KILN_OK;
}

static void destroy(kiln_checker *checker)
{
    kiln_cpu_pool_destroy(checker->thread);
    kiln_check_destroy_blocks(checker);
    tdestroy(checker->names, free);
    free(checker->visits);
    pthread_mutex_destroy(&checker->lock);
    free(checker);
}

static kiln_status open_device(kiln_device *device)
{
    kiln_context *context = device->context;
    if (kiln_context_is_checked(context))
        return KILN_OK;
    kiln_checker *made = malloc(sizeof *made), *none = NULL;
    if (!made)
        return kiln_no_memory("the checking device");
    *made = (kiln_checker){.context = context, .lock = PTHREAD_MUTEX_INITIALIZER};
    STAILQ_INIT(&made->just_freed);
    STAILQ_INIT(&made->quarantine);
    kiln_status status = kiln_cpu_pool_create(1, run_job, &made->thread);
    if (status != KILN_OK) {
        free(made);
        return status;
    }
    /* No waiter will come to do the work, so the pool need not hold back for one. */
    kiln_cpu_pool_note_sleeper(made->thread, true);
    if (!atomic_compare_exchange_strong(&context->checker, &none, made))
        destroy(made);
    return KILN_OK;
}

/* The last to close takes the checker with it. */
static void close_device(kiln_device *device)
{
    kiln_context *context = device->context;
    kiln_checker *checker = device->next ? NULL : atomic_exchange(&context->checker, NULL);
    if (!checker)
        return;
    destroy(checker);
    kiln_past_release(context->observed);
}

static void specialise(const kiln_device *device, const kiln_kernel_info *info,
                       const kiln_grid *grid, const void *args, kiln_variant *variant)
{
    (void)info, (void)grid, (void)args;
    variant->flags |= KILN_VARIANT_CHECK;
    variant->vector_width = 1;
    variant->subgroup_size = device->info.subgroup_size;
}

const kiln_driver kiln_check_driver = {
    .name = "check",
    .discover = discover,
    .open = open_device,
    .close = close_device,
    .allocate = kiln_check_allocate,
    .deallocate = kiln_check_deallocate,
    .specialise = specialise,
    .load = kiln_cpu_load,
    .unload = kiln_cpu_unload,
    .submit = submit,
};
