/* kiln-info: lists devices and absent drivers through the public API, checks spellings, and shows
 * or clears the cache. */
#include "arch/arch.h"
#include "tools/info/cache.h"

#include <glib.h>
#include <jansson.h>
#include <kiln.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>

enum { EXIT_USAGE = 2 };

static const char usage[] =
    "Usage: kiln-info [--json] [--unsupported-arch]\n"
    "  or:  kiln-info [--json] --cache | --clear-cache\n"
    "  or:  kiln-info --canonical-arch [LIST]\n"
    "Lists the devices with their limits, marks the default under the present settings,\n"
    "and says why each absent driver is absent.\n"
    "\n"
    "  --json               write one JSON object\n"
    "  --unsupported-arch   allow an architecture that Kiln's tests do not cover\n"
    "  --cache              show the kernel cache's folder and size instead\n"
    "  --clear-cache        empty the cache, and then show it\n"
    "  --canonical-arch     print LIST, or else KILN_ARCH, in canonical form\n"
    "  --help, --version\n";

typedef enum { TEXT, FLAG, NUMBER, BYTES } format;

static const struct {
    const char *name, *label; /* in JSON, and for people */
    format format;
    int key;
} properties[] = {
    {"selector", NULL, TEXT, KILN_DEVICE_SELECTOR},
    {"name", NULL, TEXT, KILN_DEVICE_NAME},
    {"driver", NULL, TEXT, KILN_DEVICE_DRIVER},
    {"usable", NULL, FLAG, KILN_DEVICE_USABLE},
    {"refusal", "not usable", TEXT, KILN_DEVICE_REFUSAL},
    {"platform", "platform", TEXT, KILN_DEVICE_PLATFORM},
    {"arch", "architecture", TEXT, KILN_DEVICE_ARCH},
    {"gpu", "GPU", FLAG, KILN_DEVICE_IS_GPU},
    {"rehearsal", "rehearsal", FLAG, KILN_DEVICE_IS_REHEARSAL},
    {"double", "double precision", FLAG, KILN_DEVICE_HAS_DOUBLE},
    {"compute_units", "compute units", NUMBER, KILN_DEVICE_COMPUTE_UNITS},
    {"memory_bytes", "memory", BYTES, KILN_DEVICE_MEMORY_BYTES},
    {"subgroup_size", "sub-group size", NUMBER, KILN_DEVICE_SUBGROUP_SIZE},
    {"max_group_size", "largest group", NUMBER, KILN_DEVICE_MAX_GROUP_SIZE},
    {"max_local_size_0", "  in dimension 0", NUMBER, KILN_DEVICE_MAX_LOCAL_SIZE_0},
    {"max_local_size_1", "  in dimension 1", NUMBER, KILN_DEVICE_MAX_LOCAL_SIZE_1},
    {"max_local_size_2", "  in dimension 2", NUMBER, KILN_DEVICE_MAX_LOCAL_SIZE_2},
    {"max_local_bytes", "local memory", BYTES, KILN_DEVICE_MAX_LOCAL_BYTES},
    {"max_argument_bytes", "arguments", BYTES, KILN_DEVICE_MAX_ARGUMENT_BYTES},
};

/* JSON takes only UTF-8, which a vendor's or a user's text need not be. */
static json_t *json_text(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return json_string(valid);
}

static json_t *describe_device(const kiln_device *device)
{
    json_t *object = json_object();
    for (size_t i = 0; i < G_N_ELEMENTS(properties); i++) {
        const char *text = "";
        uint64_t number = 0;
        json_t *value = NULL;
        if (properties[i].format == TEXT) {
            kiln_device_text(device, properties[i].key, &text);
            value = json_text(text);
        } else {
            kiln_device_property(device, properties[i].key, &number);
            value = properties[i].format == FLAG ? json_boolean(number) : json_integer(number);
        }
        json_object_set_new(object, properties[i].name, value);
    }
    return object;
}

static void describe_driver(kiln_context *context, const char *name, json_t *report)
{
    size_t count = 0;
    if (kiln_device_list(context, name, NULL, 0, &count) != KILN_OK) {
        json_array_append_new(
            json_object_get(report, "absent_drivers"),
            json_pack("{ss so}", "driver", name, "reason", json_text(kiln_error_message())));
        return;
    }
    g_autofree kiln_device **devices = g_new0(kiln_device *, count);
    kiln_device_list(context, name, devices, count, &count);
    for (size_t i = 0; i < count; i++) {
        json_array_append_new(json_object_get(report, "devices"), describe_device(devices[i]));
        kiln_device_release(devices[i]);
    }
}

static json_t *describe_machine(kiln_context *context)
{
    json_t *report = json_pack("{ss sn sn s[] s[]}", "version", kiln_version(), "default", "error",
                               "devices", "absent_drivers");
    kiln_device *device = NULL;
    const char *selector = NULL;
    if (kiln_device_select(context, NULL, &device) == KILN_OK &&
        kiln_device_text(device, KILN_DEVICE_SELECTOR, &selector) == KILN_OK)
        json_object_set_new(report, "default", json_text(selector));
    else
        json_object_set_new(report, "error", json_text(kiln_error_message()));
    kiln_device_release(device);
    for (size_t i = 0; kiln_driver_name(i); i++)
        describe_driver(context, kiln_driver_name(i), report);
    return report;
}

static const char *text_in(const json_t *object, const char *name)
{
    return json_string_value(json_object_get(object, name));
}

static char *show_bytes(uint64_t bytes)
{
    double size = (double)bytes / 1024;
    const char *prefix = "KMGT";
    for (; size >= 1024 && prefix[1]; prefix++)
        size /= 1024;
    return g_strdup_printf("%.4g %ciB", size, *prefix);
}

static char *show(const json_t *value, format format)
{
    if (format == TEXT)
        return g_strdup(json_string_value(value));
    if (format == FLAG)
        return g_strdup(json_is_true(value) ? "yes" : "no");
    if (format == NUMBER)
        return g_strdup_printf("%" JSON_INTEGER_FORMAT, json_integer_value(value));
    return show_bytes(json_integer_value(value));
}

static void print_json(const json_t *report)
{
    json_dumpf(report, stdout, JSON_INDENT(2));
    putchar('\n');
}

static void print_for_people(const json_t *report)
{
    printf("Kiln %s\n", text_in(report, "version"));
    size_t index = 0;
    const json_t *item = NULL;
    json_array_foreach (json_object_get(report, "devices"), index, item) {
        bool chosen = g_strcmp0(text_in(item, "selector"), text_in(report, "default")) == 0;
        printf("\n%s  %s%s\n", text_in(item, "selector"), text_in(item, "name"),
               chosen ? "  (default)" : "");
        for (size_t i = 0; i < G_N_ELEMENTS(properties); i++) {
            g_autofree char *value =
                show(json_object_get(item, properties[i].name), properties[i].format);
            if (properties[i].label && *value)
                printf("    %-18s%s\n", properties[i].label, value);
        }
    }
    json_array_foreach (json_object_get(report, "absent_drivers"), index, item)
        printf("%s%s is absent: %s\n", index ? "" : "\n", text_in(item, "driver"),
               text_in(item, "reason"));
}

static int complain(int status, const char *message)
{
    (void)fflush(stdout);
    (void)fprintf(stderr, "kiln-info: %s\n", message);
    return status;
}

static int list_devices(bool json, bool unsupported_arch)
{
    kiln_context *context = NULL;
    if (kiln_context_create(
            KILN_DESC(kiln_context_desc, .disk_cache = KILN_OFF,
                      .unsupported_arch = unsupported_arch ? KILN_ON : KILN_DEFAULT),
            &context) != KILN_OK)
        return complain(EXIT_FAILURE, kiln_error_message());
    json_t *report = describe_machine(context);
    kiln_context_release(context);
    if (json)
        print_json(report);
    else
        print_for_people(report);
    const char *error = text_in(report, "error");
    int status = error ? complain(EXIT_FAILURE, error) : EXIT_SUCCESS;
    json_decref(report);
    return status;
}

static void print_cache(const cache_facts *cache, bool json)
{
    if (json) {
        json_t *report =
            json_pack("{so sI sI sI ss?}", "folder", json_text(cache->folder), "files",
                      (json_int_t)cache->files, "bytes", (json_int_t)cache->bytes, "limit_bytes",
                      (json_int_t)cache->limit_bytes, "refusal", cache->distrust);
        print_json(report);
        json_decref(report);
        return;
    }
    g_autofree char *size = show_bytes(cache->bytes), *limit = show_bytes(cache->limit_bytes);
    printf("folder    %s\nfiles     %" G_GUINT64_FORMAT "\nsize      %s of %s\n", cache->folder,
           cache->files, size, limit);
    if (cache->distrust)
        printf("not used  %s\n", cache->distrust);
}

static int show_cache(bool clear, bool json)
{
    cache_facts cache;
    g_autofree char *failure = cache_examine(clear, &cache);
    if (!failure)
        print_cache(&cache, json);
    free(cache.folder);
    return failure ? complain(EXIT_FAILURE, failure) : EXIT_SUCCESS;
}

/* Several words make one list, so that it may be typed without quotes. */
static int print_canonical(char **words)
{
    g_autofree char *given = *words ? g_strjoinv(" ", words) : NULL;
    static kiln_arch_list list;
    kiln_arch_error error;
    if (!kiln_arch_parse_list(given ? given : getenv("KILN_ARCH"), &list, &error)) {
        g_autofree char *message = g_strconcat(given ? "" : "KILN_ARCH: ", error.text, NULL);
        return complain(EXIT_FAILURE, message);
    }
    char *canonical = kiln_arch_print_list(&list);
    if (!canonical)
        return complain(EXIT_FAILURE, "out of memory");
    puts(canonical);
    free(canonical);
    return EXIT_SUCCESS;
}

static int run(int argc, char **argv)
{
    /* A list may look like options, as "-gencode arch=..." does, so it is not parsed as them. */
    if (argc > 1 && g_str_has_prefix(argv[1], "--canonical-arch=")) {
        argv[1] = strchr(argv[1], '=') + 1;
        return print_canonical(argv + 1);
    }
    if (argc > 1 && g_str_equal(argv[1], "--canonical-arch"))
        return print_canonical(argv + 2);

    gboolean json = FALSE, unsupported_arch = FALSE, version = FALSE, canonical = FALSE;
    gboolean cache = FALSE, clear_cache = FALSE, help = FALSE;
    const GOptionEntry options[] = {
        {.long_name = "json", .arg_data = &json},
        {.long_name = "unsupported-arch", .arg_data = &unsupported_arch},
        {.long_name = "canonical-arch", .arg_data = &canonical},
        {.long_name = "cache", .arg_data = &cache},
        {.long_name = "clear-cache", .arg_data = &clear_cache},
        {.long_name = "version", .arg_data = &version},
        {.long_name = "help", .short_name = 'h', .arg_data = &help},
        G_OPTION_ENTRY_NULL,
    };
    g_autoptr(GOptionContext) parser = g_option_context_new(NULL);
    g_autoptr(GError) error = NULL;
    g_option_context_set_help_enabled(parser, FALSE);
    g_option_context_add_main_entries(parser, options, NULL);
    if (!g_option_context_parse(parser, &argc, &argv, &error))
        return complain(EXIT_USAGE, error->message);
    if (help)
        return fputs(usage, stdout) < 0;
    if (canonical)
        return complain(EXIT_USAGE, "--canonical-arch goes with no other option");
    if (argc > 1)
        return complain(EXIT_USAGE, "only --canonical-arch takes an argument; see --help");
    if (!version)
        return cache || clear_cache ? show_cache(clear_cache, json)
                                    : list_devices(json, unsupported_arch);
    printf("kiln-info %s\n", kiln_version());
    return EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
    (void)setlocale(LC_CTYPE, "");
    int status = run(argc, argv);
    if (fflush(stdout) != 0 || ferror(stdout))
        return complain(EXIT_FAILURE, "cannot write to standard output");
    return status;
}
