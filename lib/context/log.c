#include "lib/context/log.h"

#include "lib/context/context.h"

#include <errno.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>

/* If nobody reads stderr any more, the SIGPIPE is taken back before it can end the application. */
static void log_to_stderr(void *unused, kiln_log_level level, const char *message)
{
    (void)unused;
    static const char *const labels[] = {
        [KILN_LOG_WARN] = "warning", [KILN_LOG_INFO] = "info", [KILN_LOG_DEBUG] = "debug"};
    sigset_t broken_pipe, previous;
    sigemptyset(&broken_pipe);
    sigaddset(&broken_pipe, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &broken_pipe, &previous);
    sigset_t pending;
    sigpending(&pending);
    bool broken = fprintf(stderr, "kiln: %s: %s\n", labels[level], message) < 0 && errno == EPIPE;
    if (broken && !sigismember(&pending, SIGPIPE))
        sigtimedwait(&broken_pipe, NULL, &(struct timespec){0});
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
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
