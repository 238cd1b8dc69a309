/* A device's life and properties. select.c chooses among devices. */
#include "lib/device/device.h"

#include "arch/unsupported.h"
#include "lib/context/context.h"
#include "lib/context/log.h"
#include "lib/device/rehearsal.h"
#include "lib/launch/report.h"

#include <stdio.h>
#include <stdlib.h>

enum { TRANSFERS_AT_ONCE = 4 };

static void choose_arch(kiln_device *device)
{
    const kiln_settings *settings = &device->context->settings;
    const kiln_arch *listed = settings->archs.items;
    bool (*suits)(const kiln_arch *, const kiln_arch *) =
        device->info.rehearsal ? kiln_arch_equal : kiln_arch_runs_on;
    while (device->rank < settings->archs.count &&
           !suits(&listed[device->rank], &device->info.arch))
        device->rank++;

    device->arch = device->info.fallback.processor ? device->info.fallback : device->info.arch;
    if (device->rank < settings->archs.count && listed[device->rank].processor) {
        device->arch = listed[device->rank];
        device->arch.stand_in = device->info.arch.stand_in;
    }
    device->arch_name = kiln_arch_print(&device->arch);
}

static void judge(kiln_device *device)
{
    const kiln_settings *settings = &device->context->settings;
    kiln_arch_error *why = &device->refusal;
    if (device->rank == settings->archs.count) {
        char *list = kiln_arch_print_list(&settings->archs);
        kiln_append(why->text, sizeof why->text, "%s=%s lists nothing that %s (%s) can run",
                    settings->arch_from, list ? list : "...", device->selector,
                    device->arch_name.text);
        free(list);
        device->refused = KILN_ERROR_NOT_FOUND;
    } else if (kiln_arch_admit(&device->arch, device->info.name, settings->unsupported_arch, why) ==
               KILN_ARCH_REFUSED) {
        device->refused = KILN_ERROR_UNSUPPORTED_ARCH;
    } else {
        why->text[0] = '\0';
    }
}

static kiln_status add_to_row(kiln_context *context, size_t row, const kiln_driver *driver,
                              const kiln_device_info *info)
{
    kiln_device *device = calloc(1, sizeof *device);
    if (!device)
        return kiln_no_memory("a device");
    unsigned index = 0;
    _Atomic(kiln_device *) *end = &context->discovered[row].devices;
    for (; *end; end = &(*end)->next)
        index++;

    device->context = context;
    device->driver = driver;
    device->info = *info;
    (void)snprintf(device->selector, sizeof device->selector, "%s:%u", kiln_drivers[row].name,
                   index);
    pthread_mutex_init(&device->open_lock, NULL);
    sem_init(&device->transfer_turns, 0, TRANSFERS_AT_ONCE);
    choose_arch(device);
    judge(device);
    *end = device;
    return KILN_OK;
}

kiln_status kiln_device_add(kiln_context *context, const kiln_driver *driver,
                            const kiln_device_info *info)
{
    size_t row = 0;
    while (kiln_drivers[row].driver != driver)
        row++;
    return add_to_row(context, row, driver, info);
}

/* This and the next two need the discovery lock. */
static void run_discovery(kiln_context *context, kiln_driver_id driver)
{
    const kiln_driver_row *row = &kiln_drivers[driver];
    kiln_discovery *found = &context->discovered[driver];
    if (found->devices || found->absence[0])
        return;
    const char *reason = "it found no device";
    if (!row->driver)
        reason = "it was not built into this version of Kiln";
    else if (row->driver->discover(context) != KILN_OK)
        reason = kiln_error_message();
    if (found->devices)
        return;
    kiln_append(found->absence, sizeof found->absence, "%s", reason);
    kiln_log(context, KILN_LOG_DEBUG, "the %s driver is absent: %s", row->name, reason);
}

static kiln_driver_id driver_for(const kiln_arch *arch)
{
    kiln_driver_id row = 0;
    while (kiln_drivers[row].family != arch->processor->family)
        row++;
    return row;
}

static bool has_listed_device(kiln_context *context)
{
    const kiln_arch_list *archs = &context->settings.archs;
    for (size_t i = 0; i < archs->count; i++) {
        kiln_driver_id row = driver_for(&archs->items[i]);
        run_discovery(context, row);
        for (kiln_device *device = context->discovered[row].devices; device; device = device->next)
            if (!device->info.rehearsal && device->rank < archs->count)
                return true;
    }
    return false;
}

/* They go where the real ones would be, so that an application's selectors find them. */
static void add_rehearsals(kiln_context *context, kiln_driver_id row)
{
    const kiln_arch_list *archs = &context->settings.archs;
    for (const kiln_arch *arch = archs->items; arch < archs->items + archs->count; arch++) {
        if (driver_for(arch) != row || has_listed_device(context))
            continue;
        run_discovery(context, KILN_DRIVER_CPU);
        const kiln_device *cpu = context->discovered[KILN_DRIVER_CPU].devices;
        if (!cpu)
            return;
        kiln_device_info info = kiln_rehearsal_describe(arch, &cpu->info);
        (void)add_to_row(context, row, &kiln_rehearsal_driver, &info);
    }
}

kiln_discovery *kiln_discover(kiln_context *context, kiln_driver_id driver)
{
    kiln_discovery *found = &context->discovered[driver];
    if (atomic_load(&found->done))
        return found;
    pthread_mutex_lock(&context->discovery_lock);
    run_discovery(context, driver);
    if (!atomic_load(&found->done) && kiln_rehearsal_allowed(context))
        add_rehearsals(context, driver);
    atomic_store(&found->done, true);
    pthread_mutex_unlock(&context->discovery_lock);
    return found;
}

kiln_status kiln_discovery_missed(kiln_context *context, kiln_status status)
{
    atomic_store(&context->missed_device, true);
    return status;
}

void kiln_discovery_refresh(kiln_context *context)
{
    if (!atomic_load(&context->missed_device))
        return;
    pthread_mutex_lock(&context->discovery_lock);
    const kiln_discovery *found = context->discovered;
    for (kiln_driver_id row = 0; row < KILN_DRIVER_COUNT; row++)
        if (found[row].absence[0] && !found[row].devices && kiln_drivers[row].driver)
            (void)kiln_drivers[row].driver->discover(context);
    for (kiln_driver_id row = 0; row < KILN_DRIVER_COUNT; row++)
        if (found[row].done && !found[row].devices && kiln_rehearsal_allowed(context))
            add_rehearsals(context, row);
    atomic_store(&context->missed_device, false);
    pthread_mutex_unlock(&context->discovery_lock);
}

static kiln_status open_once(kiln_device *device)
{
    if (atomic_load(&device->open))
        return KILN_OK;
    kiln_status status = KILN_OK;
    pthread_mutex_lock(&device->open_lock);
    if (!atomic_load(&device->open) && device->driver->open)
        status = device->driver->open(device);
    if (status == KILN_OK && device->driver == &kiln_cpu_driver)
        atomic_store(&device->context->cpu, device);
    atomic_store(&device->open, status == KILN_OK);
    pthread_mutex_unlock(&device->open_lock);
    return status;
}

kiln_status kiln_device_open(kiln_device *device)
{
    if (device->refused != KILN_OK)
        return kiln_fail(device->refused, "%s", device->refusal.text);
    if (device->info.rehearsal)
        kiln_rehearsal_announce(device);
    else
        KILN_TRY(kiln_context_admit(device->context, &device->arch, device->info.name));
    return open_once(device);
}

kiln_status kiln_device_host(kiln_context *context, kiln_device **cpu)
{
    const kiln_discovery *found = kiln_discover(context, KILN_DRIVER_CPU);
    if (!found->devices) {
        pthread_mutex_lock(&context->discovery_lock);
        kiln_status status = found->devices ? KILN_OK : kiln_cpu_driver.discover(context);
        pthread_mutex_unlock(&context->discovery_lock);
        KILN_TRY(status);
    }
    *cpu = found->devices;
    return open_once(*cpu);
}

void kiln_devices_destroy(kiln_context *context)
{
    for (size_t row = 0; row < KILN_DRIVER_COUNT; row++)
        for (kiln_device *device = context->discovered[row].devices, *next; device; device = next) {
            next = device->next;
            kiln_reports_destroy(device);
            device->driver->close(device);
            pthread_mutex_destroy(&device->open_lock);
            sem_destroy(&device->transfer_turns);
            free(device);
        }
}

void kiln_device_retain(kiln_device *device)
{
    if (device)
        kiln_context_retain(device->context);
}

void kiln_device_release(kiln_device *device)
{
    if (device)
        kiln_context_release(device->context);
}

const kiln_device_info *kiln_device_get_info(const kiln_device *device)
{
    return &device->info;
}

static kiln_status or_default(const kiln_device **device)
{
    kiln_device *chosen = NULL;
    if (!*device) {
        KILN_TRY(kiln_device_resolve(NULL, &chosen));
        *device = chosen;
    }
    return KILN_OK;
}

const char *kiln_device_name(const kiln_device *device)
{
    return or_default(&device) == KILN_OK ? device->info.name : "";
}

kiln_context *kiln_device_context(const kiln_device *device)
{
    return or_default(&device) == KILN_OK ? device->context : NULL;
}

kiln_status kiln_device_property(const kiln_device *device, kiln_device_key key, uint64_t *value)
{
    KILN_REQUIRE(value);
    KILN_TRY(or_default(&device));
    const kiln_device_info *info = &device->info;
    const uint64_t values[] = {
        [KILN_DEVICE_USABLE] = device->refused == KILN_OK,
        [KILN_DEVICE_IS_GPU] = info->gpu,
        [KILN_DEVICE_HAS_DOUBLE] = info->has_double,
        [KILN_DEVICE_COMPUTE_UNITS] = info->compute_units,
        [KILN_DEVICE_MEMORY_BYTES] = info->memory_bytes,
        [KILN_DEVICE_SUBGROUP_SIZE] = info->subgroup_size,
        [KILN_DEVICE_MAX_GROUP_SIZE] = info->max_group_size,
        [KILN_DEVICE_MAX_LOCAL_SIZE_0] = info->max_local_size[0],
        [KILN_DEVICE_MAX_LOCAL_SIZE_1] = info->max_local_size[1],
        [KILN_DEVICE_MAX_LOCAL_SIZE_2] = info->max_local_size[2],
        [KILN_DEVICE_MAX_LOCAL_BYTES] = info->max_local_bytes,
        [KILN_DEVICE_MAX_ARGUMENT_BYTES] = info->max_arg_bytes,
        [KILN_DEVICE_IS_REHEARSAL] = info->rehearsal,
    };
    if (key < KILN_DEVICE_USABLE || key >= sizeof values / sizeof *values)
        return kiln_fail(KILN_ERROR_NOT_FOUND, "kiln_device_property: %u is not a kiln_device_key",
                         key);
    *value = values[key];
    return KILN_OK;
}

kiln_status kiln_device_text(const kiln_device *device, kiln_device_text_key key, const char **text)
{
    KILN_REQUIRE(text);
    KILN_TRY(or_default(&device));
    enum { FIRST = KILN_DEVICE_NAME };
    const char *driver = device->driver == &kiln_rehearsal_driver
                             ? kiln_drivers[driver_for(&device->arch)].name
                             : device->driver->name;
    const char *const texts[] = {
        [KILN_DEVICE_NAME - FIRST] = device->info.name,
        [KILN_DEVICE_DRIVER - FIRST] = driver,
        [KILN_DEVICE_SELECTOR - FIRST] = device->selector,
        [KILN_DEVICE_PLATFORM - FIRST] = device->info.platform,
        [KILN_DEVICE_ARCH - FIRST] = device->arch_name.text,
        [KILN_DEVICE_REFUSAL - FIRST] = device->refusal.text,
    };
    if (key < KILN_DEVICE_NAME || key - FIRST >= sizeof texts / sizeof *texts)
        return kiln_fail(KILN_ERROR_NOT_FOUND, "kiln_device_text: %u is not a kiln_device_text_key",
                         key);
    *text = texts[key - FIRST];
    return KILN_OK;
}
