#include "common/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static _Thread_local char message[KILN_ERROR_BYTES];

void kiln_error_set(const char *format, ...)
{
    char text[KILN_ERROR_BYTES] = "";
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (length >= KILN_ERROR_BYTES)
        memcpy(text + sizeof text - sizeof "...", "...", sizeof "...");
    memcpy(message, text, strlen(text) + 1);
}

const char *kiln_error_message(void)
{
    return message;
}
