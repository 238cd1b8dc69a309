/* A kernel that cannot see its group, launched in the largest groups that a GPU has. */
#include <kiln.h>
#include <stdio.h>

enum { GROUP = 1024, N = 3 * GROUP };

KILN_KERNEL void count(int *numbers)
{
    numbers[kiln_global_id(0)] = (int)kiln_global_id(0);
}

int main(void)
{
    kiln_queue *queue = NULL;
    int *numbers =
        kiln_queue_create(NULL, NULL, &queue) ? NULL : kiln_malloc_host(queue, N * sizeof *numbers);
    if (!numbers ||
        kiln_parallel_for(queue, count(numbers), KILN_RANGE(N), .local = KILN_RANGE(GROUP)) ||
        kiln_queue_wait(queue)) {
        fprintf(stderr, "%s\n", kiln_error_message());
        return 1;
    }
    int wrong = 0;
    for (int i = 0; i < N; i++)
        wrong += numbers[i] != i;
    printf("large_groups: %d wrong\n", wrong);
    kiln_free(queue, numbers);
    kiln_queue_release(queue);
    return wrong != 0;
}
