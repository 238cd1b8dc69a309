/* Built with -DAMOUNT=n, as a library that is loaded and unloaded. */
#include <kiln.h>

KILN_KERNEL void add_amount(int *value)
{
    *value += AMOUNT;
}
