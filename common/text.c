#include "common/text.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

char *kiln_text_new(const char *format, ...)
{
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return length < 0 ? NULL : text;
}

bool kiln_text_format(char *to, size_t capacity, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(to, capacity, format, arguments);
    va_end(arguments);
    if (length >= 0 && (size_t)length < capacity)
        return true;
    errno = ENAMETOOLONG;
    return false;
}
