#include "buffers.h"

#include <kiln.h>

KILN_KERNEL void gather(uint32_t *to, const uint8_t *bytes, scaled a, strided b)
{
    size_t i = kiln_global_id(0);
    to[i] = bytes[i] + a.factor * a.cells[i] + b.cells[b.first + (i * b.step)];
}
