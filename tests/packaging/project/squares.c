#include "squares.h"

/* The build must give this, which shows that its flags reach kernels. */
#ifndef OFFSET
#define OFFSET 0
#endif

KILN_KERNEL void square(int *values)
{
    int i = (int)kiln_global_id(0);
    values[i] = (i * i) + OFFSET;
}

kiln_status fill_with_squares(kiln_queue *queue, int *values, size_t count)
{
    return kiln_parallel_for(queue, square(values), KILN_RANGE(count));
}
