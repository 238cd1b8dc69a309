#include "lib/compiler/setup.h"

#include "common/error.h"
#include "common/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A worker sees these variables and no others, so nothing that the cache does not know of can
 * change the code, and the application's LD_PRELOAD stays out. */
static const char *const source_variables[] = {"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH",
                                               "SOURCE_DATE_EPOCH", NULL};
static const char *const other_variables[] = {
    "PATH",         "TMPDIR",       "LD_LIBRARY_PATH", "ASAN_OPTIONS",
    "LSAN_OPTIONS", "TSAN_OPTIONS", "UBSAN_OPTIONS",   NULL};

static bool copy_variables(const char *const *names, char **environment, size_t *count)
{
    for (; *names; names++) {
        const char *value = secure_getenv(*names);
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
    setup->given.cache_dir = NULL;
    kiln_arch_error error;
    if (!kiln_limits_fill(&setup->given.limits, &error))
        return kiln_fail(KILN_ERROR_INVALID_ARGUMENT, "%s", error.text);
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
