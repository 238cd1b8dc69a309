#include "lib/context/settings.h"

#include "arch/text.h"
#include "arch/unsupported.h"
#include "lib/compiler/files.h"
#include "lib/compiler/location.h"
#include "lib/support/base.h"

#include <errno.h>
#include <stdlib.h>

enum { MAX_LANES = 64 };

/* An empty variable counts as unset: that is what a shell script's unset variable leaves. */
static const char *variable(const char *name)
{
    const char *value = secure_getenv(name);
    return value && *value ? value : NULL;
}

static span word_in(const char *name)
{
    const char *value = variable(name);
    return trim(span_of(value ? value : ""), BLANKS QUOTES);
}

static kiln_status read_archs(const char *field, kiln_settings *settings)
{
    settings->arch_from = field ? "kiln_context_desc.arch" : "KILN_ARCH";
    kiln_arch_error error;
    if (!kiln_arch_parse_list(field ? field : variable("KILN_ARCH"), &settings->archs, &error))
        return kiln_invalid("%s: %s", settings->arch_from, error.text);
    return KILN_OK;
}

static kiln_status read_device(const char *field, kiln_settings *settings)
{
    settings->device_from = field ? "kiln_context_desc.device" : "KILN_DEVICE";
    span selector = field ? trim(span_of(field), BLANKS QUOTES) : word_in("KILN_DEVICE");
    if (span_length(selector) == 0)
        return KILN_OK;
    settings->device = strndup(selector.at, span_length(selector));
    return settings->device ? KILN_OK : kiln_no_memory("a device selector");
}

static kiln_status read_unsupported(kiln_switch field, bool *allowed)
{
    kiln_arch_error error;
    if (field != KILN_DEFAULT)
        *allowed = field == KILN_ON;
    else if (!kiln_arch_unsupported_default(allowed, &error))
        return kiln_invalid("%s", error.text);
    return KILN_OK;
}

static kiln_status read_switch(const char *name, bool *on)
{
    kiln_arch_error error;
    if (!kiln_arch_read_switch(name, variable(name), on, &error))
        return kiln_invalid("%s", error.text);
    return KILN_OK;
}

static kiln_status read_log_level(kiln_log_level field, kiln_log_level *level)
{
    static const struct {
        const char *name;
        kiln_log_level level;
    } names[] = {
        {"", KILN_LOG_WARN},     {"off", KILN_LOG_OFF},   {"warning", KILN_LOG_WARN},
        {"warn", KILN_LOG_WARN}, {"info", KILN_LOG_INFO}, {"debug", KILN_LOG_DEBUG},
    };
    *level = field;
    span word = word_in("KILN_LOG");
    for (size_t i = 0; i < COUNT_OF(names) && *level == KILN_LOG_DEFAULT; i++)
        if (span_is(word, names[i].name))
            *level = names[i].level;
    if (*level == KILN_LOG_DEFAULT)
        return kiln_invalid("KILN_LOG is \"%.*s\"; it must be off, warn, info or debug",
                            SPAN_ARGS(word));
    return KILN_OK;
}

typedef struct {
    const char *field, *variable;
    unsigned limit;
    bool power_of_two;
} number_rule;

static kiln_status read_number(unsigned field, number_rule rule, unsigned *number)
{
    char printed[16];
    (void)snprintf(printed, sizeof printed, "%u", field);
    span word = field ? span_of(printed) : word_in(rule.variable);
    uint32_t value = 0;
    if (!span_to_number(word, rule.limit, &value) || (rule.power_of_two && (value & (value - 1))))
        return kiln_invalid("%s%s is \"%.*s\"; it must be %s from 1 to %u",
                            field ? "kiln_context_desc." : "", field ? rule.field : rule.variable,
                            SPAN_ARGS(word), rule.power_of_two ? "a power of two" : "a number",
                            rule.limit);
    *number = value;
    return KILN_OK;
}

static kiln_status fail_path(const char *name)
{
    if (errno == ENOMEM)
        return kiln_no_memory("a path");
    return kiln_invalid("cannot find the path for %s from the working directory: %s", name,
                        strerror(errno));
}

/* Made absolute now, as the application may change its working directory later. */
static kiln_status read_path(const char *field, const char *name, char **path)
{
    const char *given = field && *field ? field : variable(name);
    *path = given ? kiln_absolute_path(given) : NULL;
    return *path || !given ? KILN_OK : fail_path(name);
}

static kiln_status read_cpu_limits(const kiln_context_desc *desc, kiln_settings *settings)
{
    static const number_rule local = {"max_local_kib", "KILN_MAX_LOCAL_KIB", 1 << 20, false};
    static const number_rule private = {"max_private_mib", "KILN_MAX_PRIVATE_MIB", 1 << 20, false};
    KILN_TRY(read_number(desc->max_local_kib, local, &settings->max_local_kib));
    return read_number(desc->max_private_mib, private, &settings->max_private_mib);
}

static kiln_status check_enum(const char *field, unsigned value, unsigned last)
{
    if (value > last)
        return kiln_invalid("kiln_context_desc.%s is %u, which is not one of its values", field,
                            value);
    return KILN_OK;
}

kiln_status kiln_settings_read(const kiln_context_desc *desc, kiln_settings *settings)
{
    static const number_rule threads = {"threads", "KILN_THREADS", KILN_MAX_THREADS, false};
    static const number_rule width = {"vector_width", "KILN_VECTOR_WIDTH", MAX_LANES, true};
    static const number_rule subgroup = {"subgroup_size", "KILN_SUBGROUP_SIZE", MAX_LANES, true};

    KILN_TRY(check_enum("log_level", desc->log_level, KILN_LOG_DEBUG));
    KILN_TRY(check_enum("unsupported_arch", desc->unsupported_arch, KILN_OFF));
    KILN_TRY(check_enum("disk_cache", desc->disk_cache, KILN_OFF));
    settings->log = desc->log;
    settings->log_data = desc->log_data;
    KILN_TRY(read_log_level(desc->log_level, &settings->log_level));
    KILN_TRY(read_archs(desc->arch, settings));
    KILN_TRY(read_device(desc->device, settings));
    KILN_TRY(read_unsupported(desc->unsupported_arch, &settings->unsupported_arch));
    KILN_TRY(read_switch("KILN_DEBUG_KERNELS", &settings->debug_kernels));
    KILN_TRY(kiln_ranks_read(&settings->ranks));
    KILN_TRY(read_number(desc->threads, threads, &settings->threads));
    KILN_TRY(read_number(desc->vector_width, width, &settings->vector_width));
    KILN_TRY(read_number(desc->subgroup_size, subgroup, &settings->subgroup_size));
    KILN_TRY(read_cpu_limits(desc, settings));
    if (desc->disk_cache != KILN_OFF && !kiln_cache_locate(desc->cache_dir, &settings->cache_dir))
        return fail_path("KILN_CACHE_DIR");
    KILN_TRY(read_path(desc->trace_file, "KILN_TRACE", &settings->trace_file));
    return read_path(desc->dump_dir, "KILN_DUMP", &settings->dump_dir);
}

void kiln_settings_clear(kiln_settings *settings)
{
    free(settings->device);
    free(settings->cache_dir);
    free(settings->dump_dir);
    free(settings->trace_file);
}
