#include "lib/log.h"

#include "lib/context.h"

#include <stdarg.h>
#include <stdio.h>

static void log_to_stderr(void *unused, kiln_log_level level, const char *message)
{
    (void)unused;
    static const char *const labels[] = {
        [KILN_LOG_WARN] = "warning", [KILN_LOG_INFO] = "info", [KILN_LOG_DEBUG] = "debug"};
    (void)fprintf(stderr, "kiln: %s: %s\n", labels[level], message);
}

void kiln_log(const kiln_context *context, kiln_log_level level, const char *format, ...)
{
    kiln_context *fallback = NULL;
    if (!context && kiln_context_resolve(&fallback) == KILN_OK)
        context = fallback;
    if (level > (context ? context->settings.log_level : KILN_LOG_WARN))
        return;

    char message[KILN_ERROR_BYTES];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    if (context && context->settings.log)
        context->settings.log(context->settings.log_data, level, message);
    else
        log_to_stderr(NULL, level, message);
}
