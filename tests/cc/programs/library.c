/* Built with -DAMOUNT=n, as a library that is loaded and unloaded. */
#include <kiln.h>

#ifndef AMOUNT
#define AMOUNT 0
#endif

KILN_KERNEL void add_amount(int *value)
{
    *value += AMOUNT;
}
