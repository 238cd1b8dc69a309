/* What kiln_local gives: a size, dressed as a pointer that no memory can have. Its low bits are a
 * fixed pattern, so that adding an offset spoils it. */
#ifndef KILN_LIB_LAUNCH_LOCAL_MEMORY_H
#define KILN_LIB_LAUNCH_LOCAL_MEMORY_H

#include "lib/support/base.h"

#include <string.h>

enum { KILN_LOCAL_TAG = 0xCB, KILN_LOCAL_TAG_SHIFT = 56, KILN_LOCAL_SIZE_SHIFT = 20 };

static inline uint64_t kiln_local_token(uint64_t bytes)
{
    uint64_t largest = ((uint64_t)1 << (KILN_LOCAL_TAG_SHIFT - KILN_LOCAL_SIZE_SHIFT)) - 1;
    return (uint64_t)KILN_LOCAL_TAG << KILN_LOCAL_TAG_SHIFT |
           kiln_min(bytes, largest) << KILN_LOCAL_SIZE_SHIFT | 1 << (KILN_LOCAL_SIZE_SHIFT - 1);
}

/* The bits of an argument that may be a pointer, or else 0. */
static inline uint64_t kiln_arg_address(const kiln_arg *arg)
{
    uint64_t address = 0;
    if (arg->value && arg->bytes == sizeof address)
        memcpy(&address, arg->value, sizeof address);
    return address;
}

/* With or without an offset. */
static inline bool kiln_arg_is_from_local(const kiln_arg *arg)
{
    return kiln_arg_address(arg) >> KILN_LOCAL_TAG_SHIFT == KILN_LOCAL_TAG;
}

/* What an argument for local memory asks for, given either way. */
static inline uint64_t kiln_arg_local_bytes(const kiln_arg *arg)
{
    enum { TAG_BITS = 64 - KILN_LOCAL_TAG_SHIFT };
    return arg->value ? kiln_arg_address(arg) << TAG_BITS >> (TAG_BITS + KILN_LOCAL_SIZE_SHIFT)
                      : arg->bytes;
}

#endif
