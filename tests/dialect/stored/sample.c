/* A kernel that any clang compiles with no header. With ON_HOST it prints the sum to expect. */
#define TABLE const
#define SQRT __builtin_sqrtf
#include "sample.h"

#ifdef ON_HOST
#include <stdio.h>

int main(void)
{
    int sum = 0;
    for (int i = 0; i < 64; i++)
        sum += i * value_of(63 - i);
    printf("%d\n", sum);
}
#else
unsigned long kiln_global_id(unsigned dimension);

void k(int *out)
{
    int i = (int)kiln_global_id(0);
    out[i] = i * value_of(63 - i);
}
#endif
