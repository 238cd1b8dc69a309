#include "lib/support/base.h"

#include "config.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* With no tail padding, every added field raises a descriptor's size. */
#define ENDS_WITH(type, field)                                                         \
    _Static_assert(offsetof(type, field) + sizeof(((type *)0)->field) == sizeof(type), \
                   #type " has tail padding")

ENDS_WITH(kiln_buffer_desc, name);
ENDS_WITH(kiln_compile_desc, reserved);
ENDS_WITH(kiln_context_desc, max_private_mib);
ENDS_WITH(kiln_launch_desc, event);
ENDS_WITH(kiln_module_desc, reserved_too);
ENDS_WITH(kiln_queue_desc, reserved);
ENDS_WITH(kiln_reduce_desc, reserved);
ENDS_WITH(kiln_scan_desc, reserved);
ENDS_WITH(kiln_sort_desc, reserved);
ENDS_WITH(kiln_submit_desc, event);

enum { MAX_DESC_BYTES = 4096 };

kiln_status kiln_desc_read(void *to, size_t bytes, const void *from, const char *function)
{
    size_t given = 0;
    if (from) {
        memcpy(&given, from, sizeof given);
        if (given == 0 || given > MAX_DESC_BYTES || given % sizeof(size_t) != 0)
            return kiln_invalid("%s: the descriptor's struct_size is %zu; set it to the size of "
                                "the struct, as KILN_DESC does",
                                function, given);
        for (size_t i = bytes; i < given; i++)
            if (((const char *)from)[i] != 0)
                return kiln_invalid("%s: the descriptor sets a field that Kiln %s does not have; "
                                    "upgrade Kiln, or leave that field 0",
                                    function, kiln_version());
        memcpy(to, from, kiln_min(given, bytes));
    }
    if (given < bytes)
        memset((char *)to + given, 0, bytes - given);
    return KILN_OK;
}

void kiln_append(char *text, size_t capacity, const char *format, ...)
{
    size_t used = strlen(text);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text + used, capacity - used, format, arguments);
    va_end(arguments);
}

const char *kiln_status_name(kiln_status status)
{
#define NAMED(value) \
    case value:      \
        return #value
    switch (status) {
        NAMED(KILN_OK);
        NAMED(KILN_ERROR_INVALID_ARGUMENT);
        NAMED(KILN_ERROR_NOT_FOUND);
        NAMED(KILN_ERROR_OUT_OF_MEMORY);
        NAMED(KILN_ERROR_COMPILE);
        NAMED(KILN_ERROR_UNSUPPORTED_ARCH);
        NAMED(KILN_ERROR_KERNEL);
        NAMED(KILN_ERROR_DEPENDENCY);
        NAMED(KILN_ERROR_DEVICE_LOST);
        NAMED(KILN_NOT_READY);
    }
    return "an unknown status";
}

const char *kiln_version(void)
{
    return PACKAGE_VERSION;
}
