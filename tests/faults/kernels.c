#include "kernels.h"

#include <kiln.h>
#include <stdio.h>

KILN_EXTERNAL int successor(int value);

KILN_KERNEL void step_and_sum(int *to, const int *from, int *sum, KILN_LOCAL_PARAM int *tile)
{
    size_t i = kiln_global_id(0), own = kiln_local_id(0);
    tile[own] = from[i];
    kiln_barrier();
    to[i ^ 1] = successor(tile[own ^ 1]);
    kiln_reduce_add(sum, from[i]);
}

KILN_KERNEL void greet(const char *word, int number)
{
    printf("%s %s %d\n", number ? "constant" : "other", word, number);
}

KILN_KERNEL void collide(int *x)
{
    *x = (int)kiln_global_id(0);
}
