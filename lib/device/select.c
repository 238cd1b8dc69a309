/* Chooses a device from a selector and the context's architectures, opening as few drivers as it
 * can, and explains the lack of one. */
#include "arch/text.h"
#include "lib/check/check.h"
#include "lib/context/context.h"
#include "lib/context/log.h"
#include "lib/device/rehearsal.h"

#include <stdlib.h>

enum { ANY = -1 };

typedef struct {
    int driver; /* a kiln_driver_id, or ANY */
    bool gpu;
    bool by_rank;    /* the local ranks are dealt the devices in turn */
    long index;      /* among the driver's devices or among all GPUs, or ANY */
    char shown[128]; /* for messages: KILN_DEVICE=cuda:1. Empty if nothing was asked. */
} device_filter;

static kiln_status parse(const char *text, const char *source, device_filter *wanted)
{
    *wanted = (device_filter){.driver = ANY, .index = ANY};
    span rest = trim(span_of(text ? text : ""), BLANKS QUOTES);
    if (span_length(rest) == 0)
        return KILN_OK;
    kiln_append(wanted->shown, sizeof wanted->shown, source ? "%s=%.*s" : "%s \"%.*s\"",
                source ? source : "the selector", SPAN_ARGS(rest));

    span name = trim(take_until(&rest, ":"), BLANKS);
    wanted->by_rank = span_is(name, "rank") && span_length(rest) == 0;
    if (wanted->by_rank)
        return KILN_OK;
    wanted->gpu = span_is(name, "gpu");
    for (int row = 0; row < KILN_DRIVER_COUNT; row++)
        if (span_is(name, kiln_drivers[row].name))
            wanted->driver = row;
    if (!wanted->gpu && wanted->driver == ANY)
        return kiln_fail(KILN_ERROR_NOT_FOUND,
                         "%s names no kind of device; use one of cpu, gpu, cuda, hsa, opencl and "
                         "check, with an optional index as in cuda:1, or rank. An architecture "
                         "goes in KILN_ARCH",
                         wanted->shown);
    if (!take_prefix(&rest, ":"))
        return KILN_OK;
    take_while(&rest, BLANKS);
    wanted->by_rank = span_is(rest, "rank");
    if (wanted->by_rank)
        return KILN_OK;
    span digits = take_while(&rest, DIGITS);
    if (span_length(digits) == 0 || span_length(rest) > 0)
        return kiln_invalid(
            "%s needs one device's index after the colon, as in cuda:1 or cuda:rank",
            wanted->shown);
    wanted->index = strtol(digits.at, NULL, 10);
    return KILN_OK;
}

static bool checks_by_default(const kiln_context *context)
{
    device_filter usual;
    return parse(context->settings.device, NULL, &usual) == KILN_OK &&
           usual.driver == KILN_DRIVER_CHECK;
}

/* A program that picks its own GPUs can be checked too: their checked rehearsals are GPUs. */
static void prefer_checked_gpus(const kiln_context *context, device_filter *wanted)
{
    if (wanted->gpu && kiln_rehearsal_allowed(context) && checks_by_default(context))
        wanted->driver = KILN_DRIVER_CHECK;
}

void kiln_check_warn_if_bypassed(const kiln_device *device)
{
    kiln_context *context = device->context;
    if (!kiln_device_checks(device) && checks_by_default(context) &&
        !atomic_exchange(&context->discovered[KILN_DRIVER_CHECK].warned, true))
        kiln_log(context, KILN_LOG_WARN,
                 "%s names the checking device, but the program made a queue on %s, which checks "
                 "nothing; give kiln_queue_create a NULL device, or select \"check\"",
                 context->settings.device_from, device->selector);
}

static bool names_a_kind(const device_filter *wanted)
{
    return wanted->driver != ANY || wanted->gpu;
}

static bool covers_driver(const device_filter *wanted, int row)
{
    if (wanted->driver != ANY)
        return wanted->driver == row;
    return row != KILN_DRIVER_CHECK && !(wanted->gpu && row == KILN_DRIVER_CPU);
}

static long index_of(const kiln_device *device, const device_filter *wanted)
{
    long index = 0;
    for (int row = 0; row < KILN_DRIVER_COUNT; row++) {
        if (!covers_driver(wanted, row))
            continue;
        for (kiln_device *other = kiln_discover(device->context, row)->devices; other;
             other = other->next) {
            if (other == device)
                return index;
            index += !wanted->gpu || other->info.gpu;
        }
    }
    return index;
}

static bool matches(const kiln_device *device, const device_filter *wanted)
{
    return (!wanted->gpu || device->info.gpu) &&
           (wanted->index == ANY || wanted->index == index_of(device, wanted));
}

static void warn_if_absent(kiln_context *context, const kiln_arch *arch, int row)
{
    kiln_discovery *found = kiln_discover(context, row);
    if (!found->devices && !atomic_exchange(&found->warned, true))
        kiln_log(context, KILN_LOG_WARN, "%s names %s, but the %s driver is absent: %s",
                 context->settings.arch_from, kiln_arch_print(arch).text, kiln_drivers[row].name,
                 found->absence);
}

/* This costs nothing, so it is done even for architectures that the search may not reach. */
static void warn_of_unbuilt_drivers(kiln_context *context)
{
    const kiln_arch_list *archs = &context->settings.archs;
    for (const kiln_arch *arch = archs->items; arch < archs->items + archs->count; arch++)
        for (int row = 0; row < KILN_DRIVER_COUNT; row++)
            if (arch->processor && arch->processor->family == kiln_drivers[row].family &&
                !kiln_drivers[row].driver)
                warn_if_absent(context, arch, row);
}

typedef struct {
    kiln_context *context;
    device_filter wanted;
    kiln_device *refused; /* the first that would have done, but for the UNSUPPORTED_ARCH switch */
} search;

static bool is_peer(const kiln_device *device, const kiln_device *best)
{
    return device->refused == KILN_OK && device->info.gpu == best->info.gpu;
}

/* Only the best device's peers are dealt, so no rank is left with the CPU, or with an integrated
 * GPU of another driver. */
static kiln_device *deal_to_rank(kiln_device *devices, kiln_device *best)
{
    unsigned peers = 1;
    for (kiln_device *device = devices; device; device = device->next)
        peers += device != best && is_peer(device, best);
    unsigned turn = best->context->settings.ranks.rank % peers;
    for (kiln_device *device = devices; device; device = device->next)
        if (is_peer(device, best) && turn-- == 0)
            return device;
    return best;
}

/* The best device of one driver whose first architecture is the one at this rank. */
static kiln_device *search_driver(search *s, size_t rank, int row)
{
    const kiln_arch *arch = &s->context->settings.archs.items[rank];
    const kiln_driver_row *driver = &kiln_drivers[row];
    /* The checking device can rehearse any family. */
    if (!covers_driver(&s->wanted, row) ||
        (arch->processor && arch->processor->family != driver->family && row != KILN_DRIVER_CHECK))
        return NULL;
    /* Unasked, only a GPU is worth having in place of the CPU device. */
    bool gpu_only = !arch->processor && !names_a_kind(&s->wanted) && row != KILN_DRIVER_CPU;
    if (gpu_only && driver->may_have_gpu && !driver->may_have_gpu())
        return NULL;
    if (arch->processor)
        warn_if_absent(s->context, arch, row);

    kiln_device *devices = kiln_discover(s->context, row)->devices, *best = NULL;
    for (kiln_device *device = devices; device; device = device->next) {
        if (device->rank != rank || !matches(device, &s->wanted) || (gpu_only && !device->info.gpu))
            continue;
        if (device->refused != KILN_OK)
            s->refused = s->refused ? s->refused : device;
        else if (!best || (device->info.gpu && !best->info.gpu))
            best = device;
    }
    return best && s->wanted.by_rank ? deal_to_rank(devices, best) : best;
}

static kiln_device *search_all(search *s)
{
    for (size_t rank = 0; rank < s->context->settings.archs.count; rank++)
        for (int row = 0; row < KILN_DRIVER_COUNT; row++) {
            kiln_device *device = search_driver(s, rank, row);
            if (device)
                return device;
        }
    return NULL;
}

static kiln_device *first_match(kiln_context *context, const device_filter *wanted)
{
    for (int row = 0; row < KILN_DRIVER_COUNT; row++)
        if (covers_driver(wanted, row))
            for (kiln_device *device = kiln_discover(context, row)->devices; device;
                 device = device->next)
                if (matches(device, wanted))
                    return device;
    return NULL;
}

/* Adds what is present, and why the rest is not, to the error text. */
static kiln_status with_inventory(kiln_context *context, kiln_status status)
{
    char text[KILN_ERROR_BYTES] = "";
    kiln_append(text, sizeof text, "%s\nOn this machine:", kiln_error_message());
    for (int row = 0; row < KILN_DRIVER_CHECK; row++) {
        const kiln_discovery *found = kiln_discover(context, row);
        if (!found->devices)
            kiln_append(text, sizeof text, "\n  %s is absent: %s", kiln_drivers[row].name,
                        found->absence);
        for (const kiln_device *device = found->devices; device; device = device->next)
            kiln_append(text, sizeof text, "\n  %s is %s (%s)", device->selector, device->info.name,
                        kiln_arch_print(&device->info.arch).text);
    }
    return kiln_fail(status, "%s", text);
}

static kiln_status explain(const search *s)
{
    const kiln_settings *settings = &s->context->settings;
    if (s->refused)
        return kiln_fail(s->refused->refused, "%s", s->refused->refusal.text);
    if (names_a_kind(&s->wanted)) {
        const kiln_device *ruled_out = first_match(s->context, &s->wanted);
        if (ruled_out && s->wanted.driver == KILN_DRIVER_CHECK)
            return kiln_fail(KILN_ERROR_UNSUPPORTED_ARCH,
                             "%s. Set KILN_UNSUPPORTED_ARCH=1 to check a rehearsal of it",
                             ruled_out->refusal.text);
        if (ruled_out)
            return kiln_fail(KILN_ERROR_NOT_FOUND, "%s conflicts with the architectures: %s",
                             s->wanted.shown, ruled_out->refusal.text);
        return kiln_fail(KILN_ERROR_NOT_FOUND, "%s matches no device", s->wanted.shown);
    }
    char *list = kiln_arch_print_list(&settings->archs);
    kiln_error_set("no device here can run %s=%s. Set KILN_UNSUPPORTED_ARCH=1 to rehearse it on "
                   "the CPU, or add cpu to that list to fall back on the CPU as it is.",
                   settings->arch_from, list ? list : "...");
    free(list);
    return settings->unsupported_arch ? KILN_ERROR_NOT_FOUND : KILN_ERROR_UNSUPPORTED_ARCH;
}

/* Plain "rank" takes its kind of device from the settings, and yields to an index there. */
static kiln_status complete_rank(const kiln_settings *settings, device_filter *wanted)
{
    if (!names_a_kind(wanted)) {
        KILN_TRY(parse(settings->device, settings->device_from, wanted));
        wanted->by_rank = wanted->index == ANY;
    }
    if (wanted->by_rank && settings->ranks.fault[0])
        return kiln_invalid("cannot choose a device by rank: %s. Set KILN_LOCAL_RANK and "
                            "KILN_LOCAL_RANKS in their place",
                            settings->ranks.fault);
    return KILN_OK;
}

static kiln_status choose(kiln_context *context, const char *text, const char *source,
                          kiln_device **chosen)
{
    search s = {.context = context};
    KILN_TRY(parse(text, source, &s.wanted));
    if (s.wanted.by_rank)
        KILN_TRY(complete_rank(&context->settings, &s.wanted));
    kiln_discovery_refresh(context);
    prefer_checked_gpus(context, &s.wanted);
    warn_of_unbuilt_drivers(context);
    kiln_device *device = search_all(&s);
    if (!device)
        return kiln_discovery_missed(context, with_inventory(context, explain(&s)));
    if (s.refused)
        kiln_log(context, KILN_LOG_WARN, "using %s in place of %s: %s", device->selector,
                 s.refused->selector, s.refused->refusal.text);
    kiln_log(context, KILN_LOG_INFO, "selected %s, %s, compiling for %s", device->selector,
             device->info.name, device->arch_name.text);
    *chosen = device;
    return KILN_OK;
}

kiln_status kiln_device_resolve(kiln_context *context, kiln_device **device)
{
    if (*device)
        context = (*device)->context;
    KILN_TRY(kiln_context_resolve(&context));
    if (!*device)
        *device = atomic_load(&context->default_device);
    if (*device)
        return KILN_OK;
    KILN_TRY(choose(context, context->settings.device, context->settings.device_from, device));
    atomic_store(&context->default_device, *device);
    return KILN_OK;
}

kiln_status kiln_device_select(kiln_context *context, const char *selector, kiln_device **device)
{
    KILN_REQUIRE(device);
    KILN_TRY(kiln_context_resolve(&context));
    kiln_device *chosen = NULL;
    if (selector && span_length(trim(span_of(selector), BLANKS QUOTES)) > 0)
        KILN_TRY(choose(context, selector, NULL, &chosen));
    else
        KILN_TRY(kiln_device_resolve(context, &chosen));
    kiln_device_retain(chosen);
    *device = chosen;
    return KILN_OK;
}

kiln_status kiln_device_list(kiln_context *context, const char *selector, kiln_device **devices,
                             size_t capacity, size_t *count)
{
    KILN_REQUIRE(count);
    if (capacity > 0)
        KILN_REQUIRE(devices);
    KILN_TRY(kiln_context_resolve(&context));
    device_filter wanted;
    KILN_TRY(parse(selector, NULL, &wanted));
    if (wanted.by_rank)
        return kiln_invalid("%s chooses one device, so give it to kiln_device_select",
                            wanted.shown);
    kiln_discovery_refresh(context);
    prefer_checked_gpus(context, &wanted);

    size_t matched = 0;
    for (int row = 0; row < KILN_DRIVER_COUNT; row++) {
        if (!covers_driver(&wanted, row))
            continue;
        const kiln_discovery *found = kiln_discover(context, row);
        if (!found->devices && wanted.driver == row)
            return kiln_discovery_missed(context,
                                         kiln_fail(KILN_ERROR_NOT_FOUND, "%s", found->absence));
        for (kiln_device *device = found->devices; device; device = device->next)
            if (matches(device, &wanted) && matched++ < capacity) {
                kiln_device_retain(device);
                devices[matched - 1] = device;
            }
    }
    *count = matched;
    return KILN_OK;
}
