/* The arguments that a compile may treat as constants: records, one after another and unaligned.
 * Each is this header and then the value. The launch passes those arguments all the same, so code
 * that ignores a record is still right. */
#ifndef KILN_COMMON_CONSTANTS_H
#define KILN_COMMON_CONSTANTS_H

#include "common/bytes.h"

#include <stdint.h>
#include <string.h>

typedef struct {
    uint32_t offset, bytes; /* in the argument block, and within one parameter */
} kiln_constant;

/* For all the records of a compile together. */
enum { KILN_MAX_CONSTANT_BYTES = 4096 };

/* Takes the first record off a list. Gives its value, or NULL if there is none. */
static inline const char *kiln_constant_take(kiln_bytes *list, kiln_constant *constant)
{
    if (list->size < sizeof *constant)
        return NULL;
    memcpy(constant, list->data, sizeof *constant);
    char *value = (char *)list->data + sizeof *constant;
    size_t left = list->size - sizeof *constant;
    if (constant->bytes > left)
        return NULL;
    *list = (kiln_bytes){value + constant->bytes, left - constant->bytes};
    return value;
}

#endif
