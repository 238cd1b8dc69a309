/* The targets for what people type, and for the names in their IR. */
#include "jit/dialect/opencl/call.h"
#include "lib/compiler/limits.h"
#include "lib/context/settings.h"
#include "lib/module/options.h"
#include "tests/fuzz/fuzz.h"
#include "tools/cc/command_line.h"

#include <stdlib.h>
#include <string.h>

#define ADD_TEXTS(seeds, ...) add_texts(seeds, (const char *const[]){__VA_ARGS__, NULL})

static void add_texts(GPtrArray *seeds, const char *const *texts)
{
    for (; *texts; texts++)
        g_ptr_array_add(seeds, g_bytes_new(*texts, strlen(*texts)));
}

/* In a block of the exact size, so that a sanitizer sees any read past the NUL. */
static char *text_of(kiln_bytes input)
{
    return input.size ? g_strndup(input.data, strnlen(input.data, input.size)) : g_strdup("");
}

static char **lines_of(kiln_bytes input)
{
    g_autofree char *text = text_of(input);
    return g_strsplit(text, "\n", -1);
}

static bool run_archs(kiln_bytes input)
{
    static kiln_arch_list list, again;
    g_autofree char *text = text_of(input);
    kiln_arch one;
    kiln_arch_error error = {""};
    if (kiln_arch_identify(text, &one, &error))
        g_assert(one.processor);
    bool single = kiln_arch_parse(text, &one, &error);
    if (!kiln_arch_parse_list(text, &list, &error)) {
        g_assert(!single && *error.text);
        return false;
    }
    g_assert(!single || (list.count == 1 && kiln_arch_equal(&one, list.items)));
    g_autofree char *canonical = kiln_arch_print_list(&list);
    g_assert(kiln_arch_parse_list(canonical, &again, &error) && again.count == list.count);
    for (size_t i = 0; i < list.count; i++)
        g_assert(kiln_arch_equal(&list.items[i], &again.items[i]));
    return true;
}

static void seed_archs(GPtrArray *seeds)
{
    ADD_TEXTS(seeds, "sm_86,gfx90a:sramecc+:xnack-", "8.6+PTX;9.0a", "75-real;90-virtual", "Hopper",
              "-gencode arch=compute_80,code=sm_80", "amdgcn-amd-amdhsa--gfx908",
              "\"x86-64-v3 native\"\r\n", "--offload-arch=gfx11-generic spirv64");
}

const fuzz_target fuzz_archs = {"archs", run_archs, seed_archs};

static kiln_device *device_for(const char *selector)
{
    static kiln_context *context;
    if (!context)
        g_assert(kiln_context_create(KILN_DESC(kiln_context_desc, .disk_cache = KILN_OFF,
                                               .log_level = KILN_LOG_OFF),
                                     &context) == KILN_OK);
    kiln_device *device = NULL;
    if (kiln_device_select(context, selector, &device) != KILN_OK)
        g_assert(!device && *kiln_error_message());
    kiln_device_release(device); /* The context keeps it. */
    return device;
}

static bool run_selector(kiln_bytes input)
{
    g_autofree char *text = text_of(input);
    g_autofree char *shouted = g_ascii_strup(text, -1);
    kiln_device *device = device_for(text);
    const char *canonical = NULL;
    g_assert(device_for(shouted) == device);
    g_assert(!device || (kiln_device_text(device, KILN_DEVICE_SELECTOR, &canonical) == KILN_OK &&
                         device_for(canonical) == device));
    return device;
}

static void seed_selector(GPtrArray *seeds)
{
    ADD_TEXTS(seeds, "cpu", " 'Cpu : 00'\r\n", "check:0");
}

const fuzz_target fuzz_selector = {"selector", run_selector, seed_selector};

/* The first byte chooses the variable. */
static bool run_setting(kiln_bytes input)
{
    static const char *const names[] = {
        "KILN_THREADS",      "KILN_LOG",    "KILN_UNSUPPORTED_ARCH", "KILN_DEBUG_KERNELS",
        "KILN_VECTOR_WIDTH", "KILN_DEVICE", "KILN_MAX_CACHE_MIB",    "KILN_MAX_LOCAL_KIB"};
    g_autofree char *text = text_of(input);
    const char *name = names[(unsigned char)*text % G_N_ELEMENTS(names)];
    g_autofree char *assignment = g_strconcat(name, "=", text + (*text != '\0'), NULL);
    putenv(assignment); /* setenv would keep every value for ever */
    kiln_settings settings = {0};
    kiln_limits limits = {0};
    kiln_arch_error error;
    bool read = kiln_settings_read(KILN_DESC(kiln_context_desc, .disk_cache = KILN_OFF),
                                   &settings) == KILN_OK;
    bool filled = kiln_limits_fill(&limits, &error);
    unsetenv(name);
    g_assert(read ? settings.threads <= KILN_MAX_THREADS && settings.vector_width <= 64
                  : strstr(kiln_error_message(), name) != NULL);
    g_assert(filled ? limits.cache_mib > 0 : strstr(error.text, name) != NULL);
    kiln_settings_clear(&settings);
    return read && filled;
}

static void seed_setting(GPtrArray *seeds)
{
    ADD_TEXTS(seeds, "0 1024", "1Debug\r", "2'YES'", "3off", "416", "5cuda:1", "64294967295",
              "748");
}

const fuzz_target fuzz_setting = {"setting", run_setting, seed_setting};

static bool run_options(kiln_bytes input)
{
    g_auto(GStrv) lines = lines_of(input);
    kiln_strings given = {(const char *const *)lines, g_strv_length(lines)};
    kiln_options options;
    if (kiln_options_read(given, "m", &options) != KILN_OK)
        return false;
    g_assert(options.count <= 2 * given.count);
    for (uint32_t i = 0; i < options.count; i++)
        g_assert(!*options.arguments[i] || memmem(input.data, input.size, options.arguments[i],
                                                  strlen(options.arguments[i])));
    kiln_options_clear(&options);
    return true;
}

static void seed_options(GPtrArray *seeds)
{
    ADD_TEXTS(seeds, "-I a folder\n\n-DA=x - 1\r", "-include\n a.h\n-cl-std=CL2.0");
}

const fuzz_target fuzz_options = {"options", run_options, seed_options};

/* kiln-cc's arguments, a line each. None may name a file to read. */
static bool run_command_line(kiln_bytes input)
{
    if (input.size && memchr(input.data, '@', input.size))
        return false;
    g_auto(GStrv) args = lines_of(input);
    kiln_command_line line;
    kiln_command_line_read(args, &line);
    unsigned passed = line.options->len + line.operands->len;
    bool has_own = line.arch || line.unsupported_arch || line.lacks_value;
    g_assert(passed == g_strv_length(args) || (has_own && passed < g_strv_length(args)));
    bool whole = !line.lacks_value;
    g_ptr_array_unref(line.options);
    g_ptr_array_unref(line.operands);
    if (line.arch)
        g_string_free(line.arch, TRUE);
    g_free(line.lacks_value);
    return whole;
}

static void seed_command_line(GPtrArray *seeds)
{
    ADD_TEXTS(seeds, "--arch\nsm_86\n-O2\n-o\n--arch\na.c",
              "--arch=cpu\n--unsupported-arch\n-xc-header\n--\n-a.c");
}

const fuzz_target fuzz_command_line = {"command-line", run_command_line, seed_command_line};

static bool run_mangled_name(kiln_bytes input)
{
    g_autofree char *symbol = text_of(input);
    kiln_cl_signature signature;
    if (!kiln_cl_demangle(symbol, &signature))
        return false;
    g_assert(*signature.name && strstr(symbol, signature.name));
    g_assert(strnlen(signature.letters, KILN_CL_MAX_ARGS) == signature.count);
    return true;
}

static void seed_mangled_name(GPtrArray *seeds)
{
    ADD_TEXTS(seeds, "_Z5fractDv4_fPU3AS1S_", "_Z12get_work_dimv", "_Z10vload_halfmPU3AS1KDh",
              "_Z17wait_group_eventsiP9ocl_event");
}

const fuzz_target fuzz_mangled_name = {"mangled-name", run_mangled_name, seed_mangled_name};
