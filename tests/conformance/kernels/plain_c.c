#include "plain_c.h"

#include <kiln.h>

#define AS_KERNEL(function)                                                \
    KILN_KERNEL void apply_##function(uint32_t *numbers)                   \
    {                                                                      \
        numbers[kiln_global_id(0)] = function(numbers[kiln_global_id(0)]); \
    }
PLAIN_FUNCTIONS(AS_KERNEL)

KILN_KERNEL void copy_rows(unsigned char *to, const unsigned char *from)
{
    size_t row = kiln_global_id(0), copied = row % ROW_BYTES;
    memcpy(to + row * ROW_BYTES, from + row * ROW_BYTES, copied);
    memset(to + row * ROW_BYTES + copied, (int)row, ROW_BYTES - copied);
}
