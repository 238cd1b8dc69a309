#include "lib/compiler/setup.h"

#include "common/error.h"
#include "common/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { DEFAULT_SECONDS = 120, DEFAULT_MEMORY_MIB = 4096, DEFAULT_MODULE_MIB = 256 };

/* A worker sees these variables and no others, so nothing that the cache does not know of can
 * change the code, and the application's LD_PRELOAD stays out. */
static const char *const source_variables[] = {"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH",
                                               "SOURCE_DATE_EPOCH", NULL};
static const char *const other_variables[] = {
    "PATH",         "TMPDIR",       "LD_LIBRARY_PATH", "ASAN_OPTIONS",
    "LSAN_OPTIONS", "TSAN_OPTIONS", "UBSAN_OPTIONS",   NULL};

static kiln_status fill_limit(const char *variable, uint32_t fallback, uint32_t *limit)
{
    if (*limit)
        return KILN_OK;
    static const char blanks[] = " \t\r\n";
    const char *text = getenv(variable);
    if (!text || !text[strspn(text, blanks)]) {
        *limit = fallback;
        return KILN_OK;
    }
    char *end = NULL;
    long long value = strtoll(text, &end, 10);
    if (value < 1 || value > UINT32_MAX || end[strspn(end, blanks)])
        return kiln_fail(KILN_ERROR_INVALID_ARGUMENT,
                         "%s is '%s', but must be a whole number from 1 to %u, such as %u",
                         variable, text, UINT32_MAX, fallback);
    *limit = (uint32_t)value;
    return KILN_OK;
}

static bool copy_variables(const char *const *names, char **environment, size_t *count)
{
    for (; *names; names++) {
        const char *value = getenv(*names);
        if (!value)
            continue;
        environment[*count] = kiln_text_new("%s=%s", *names, value);
        if (!environment[(*count)++])
            return false;
    }
    return true;
}

static bool copy_environment(kiln_compiler_setup *setup)
{
    size_t count = 0;
    setup->environment = (char **)calloc(1, sizeof source_variables + sizeof other_variables);
    if (!setup->environment || !copy_variables(source_variables, setup->environment, &count))
        return false;
    setup->source_variable_count = count;
    return copy_variables(other_variables, setup->environment, &count);
}

kiln_status kiln_compiler_setup_init(kiln_compiler_setup *setup,
                                     const kiln_compiler_settings *settings)
{
    *setup = (kiln_compiler_setup){.given = *settings};
    kiln_compiler_settings *given = &setup->given;
    given->cache_dir = NULL;
    KILN_TRY(fill_limit("KILN_MAX_COMPILE_SECONDS", DEFAULT_SECONDS, &given->max_seconds));
    KILN_TRY(fill_limit("KILN_MAX_COMPILE_MIB", DEFAULT_MEMORY_MIB, &given->max_memory_mib));
    KILN_TRY(fill_limit("KILN_MAX_MODULE_MIB", DEFAULT_MODULE_MIB, &given->max_module_mib));
    if (copy_environment(setup))
        return KILN_OK;
    kiln_compiler_setup_clear(setup);
    return kiln_fail(KILN_ERROR_OUT_OF_MEMORY, "no memory for the compiler's environment");
}

void kiln_compiler_setup_clear(kiln_compiler_setup *setup)
{
    for (char **variable = setup->environment; variable && *variable; variable++)
        free(*variable);
    free((void *)setup->environment);
    setup->environment = NULL;
}

void kiln_compiler_log(const kiln_compiler_setup *setup, bool warning, const char *format, ...)
{
    if (!setup->given.log)
        return;
    char text[KILN_ERROR_BYTES];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    setup->given.log(setup->given.log_data, warning, text);
}
