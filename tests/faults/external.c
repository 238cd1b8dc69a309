/* In a file of its own, so that a launch has to link it. */
#include <kiln.h>

KILN_EXTERNAL int successor(int value);

KILN_EXTERNAL int successor(int value)
{
    return value + 1;
}
