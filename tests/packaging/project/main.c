#include "squares.h"

#include <stdio.h>

enum { COUNT = 100 };

int main(void)
{
    kiln_queue *queue;
    int *values = NULL;
    if (kiln_queue_create(NULL, NULL, &queue) ||
        !(values = kiln_malloc_host(queue, COUNT * sizeof *values)) ||
        fill_with_squares(queue, values, COUNT) || kiln_queue_wait(queue)) {
        puts(kiln_error_message());
        return 1;
    }
    int wrong = 0;
    for (int i = 0; i < COUNT; i++)
        wrong += values[i] != (i * i) + 7;
    printf("squares: %d wrong\n", wrong);
    return wrong != 0;
}
