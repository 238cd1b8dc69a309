#include "app.h"

static KILN_KERNEL void fill(int *values)
{
    values[kiln_global_id(0)] = -tripled((int)kiln_global_id(0));
}

kiln_status launch_other_fill(kiln_queue *queue, int *values, size_t count)
{
    return kiln_parallel_for(queue, fill(values), KILN_RANGE(count));
}

KILN_KERNEL void offset(int *values, int by)
{
    values[kiln_global_id(0)] += by;
}
