#include "tests/doubles/common/report.h"

#include <glib.h>
#include <stdio.h>
#include <stdlib.h>

/* One write, so that the lines of several threads stay whole. */
static void write_line(FILE *file, const char *prefix, const char *format, va_list arguments)
{
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    fprintf(file, "%s%s\n", prefix, text);
    fflush(file);
}

#define WRITE_LINE(file, prefix)                     \
    do {                                             \
        va_list arguments;                           \
        va_start(arguments, format);                 \
        write_line(file, prefix, format, arguments); \
        va_end(arguments);                           \
    } while (0)

void fake_broken_rule(const char *format, ...)
{
    WRITE_LINE(stderr, "fake GPU: broken rule: ");
    abort();
}

void fake_unsupported(const char *format, ...)
{
    WRITE_LINE(stderr, "fake GPU: unsupported: ");
    abort();
}

void fake_note(const char *format, ...)
{
    if (!fake_setting_number("FAKE_GPU_QUIET", 0))
        WRITE_LINE(stderr, "fake GPU: ");
}

static FILE *trace_file;

__attribute__((constructor)) static void open_trace(void)
{
    const char *path = fake_setting("FAKE_GPU_TRACE", NULL);
    if (path && !(trace_file = fopen(path, "ae")))
        fake_unsupported("FAKE_GPU_TRACE: cannot write to %s", path);
}

void fake_trace(const char *format, ...)
{
    if (trace_file)
        WRITE_LINE(trace_file, "");
}

const char *fake_setting(const char *name, const char *otherwise)
{
    const char *value = getenv(name);
    return value && *value ? value : otherwise;
}

uint64_t fake_setting_number(const char *name, uint64_t otherwise)
{
    const char *text = fake_setting(name, NULL);
    guint64 value = otherwise;
    if (text && !g_ascii_string_to_unsigned(text, 10, 0, G_MAXUINT64, &value, NULL))
        fake_unsupported("%s is \"%s\", which is not a whole number", name, text);
    return value;
}
