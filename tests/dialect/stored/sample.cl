/* Gives what sample.c does, by way of local memory, a vector and an atomic. */
#define TABLE constant
#define SQRT sqrt
#include "sample.h"

kernel void k(global int *out)
{
    local int values[64];
    int i = get_local_id(0);
    values[i] = value_of(i);
    barrier(CLK_LOCAL_MEM_FENCE);
    int2 factors = max((int2)(i, values[63 - i]), 0);
    atomic_add(&out[get_global_id(0)], factors.x * factors.y);
}
