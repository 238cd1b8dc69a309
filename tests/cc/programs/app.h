#include <kiln.h>

/* A C99 inline definition with no external one anywhere: only kernels call it. */
inline int tripled(int value)
{
    return 3 * value;
}

KILN_KERNEL void offset(int *values, int by);

/* Launches part.c's kernel named "fill". */
kiln_status launch_other_fill(kiln_queue *queue, int *values, size_t count);
