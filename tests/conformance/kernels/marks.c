#include "marks.h"

#include <kiln.h>

static void publish(uint32_t *words, uint32_t number)
{
    words[kiln_local_id(0)] = number;
    kiln_barrier();
}

KILN_KERNEL void mirror_groups(uint32_t *numbers, KILN_LOCAL_PARAM uint8_t *bytes,
                               KILN_LOCAL_PARAM uint32_t *restrict words)
{
    KILN_LOCAL uint32_t factor;
    size_t i = kiln_global_id(0), mirror = kiln_local_size(0) - 1 - kiln_local_id(0);
    if (mirror == 0)
        factor = 1000;
    bytes[kiln_local_id(0)] = (uint8_t)numbers[i];
    publish(words, numbers[i]);
    numbers[i] = words[mirror] + bytes[mirror] * factor;
}

KILN_KERNEL void mix_constants(int64_t *out, KILN_CONSTANT uint32_t count,
                               KILN_CONSTANT bool negate, KILN_CONSTANT filter f,
                               KILN_CONSTANT source from, KILN_CONSTANT pair p)
{
    size_t i = kiln_global_id(0);
    int64_t line = (int64_t)(p.scale * (double)i) + p.offset;
    from.bias += f.taps[i % count];
    out[i] = (int64_t)((from.cells[i] << from.shift) + from.bias) + (negate ? -line : line);
}
