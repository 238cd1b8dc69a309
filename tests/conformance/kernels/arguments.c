#include "arguments.h"

#include <kiln.h>

#define AS_STORE(type, name) received->name = name;
#define AS_KERNEL(kernel, LIST)                                      \
    KILN_KERNEL void kernel(LIST(AS_PARAMETER) every_type *received) \
    {                                                                \
        LIST(AS_STORE)                                               \
    }
PASSING_KERNELS(AS_KERNEL)

KILN_KERNEL void weigh(strided in, filter by)
{
    size_t i = kiln_global_id(0);
    by.weights[i % 5] += 100;
    int32_t sum = 0;
    for (size_t k = 0; k < 5; k++)
        sum += by.weights[k] * in.values[i * in.stride + k];
    by.sums[i] = sum;
}
