/* With part.c: kernels used in the ways that C allows. The tests build it with many flags. */
#include "app.h"

#include "../../contract/must.h"

#include <math.h>
#include <string.h>

enum { COUNT = 100 };

/* Both sides call this. It wraps, and gives sanitizers and fortified headers plenty to do. */
static int mix(int value, int *calls)
{
    kiln_atomic_add(calls, 1);
    unsigned words[4] = {0}, hash = (unsigned)value * 2654435761U;
    memcpy(&words[value % 2], &hash, 1 + (size_t)value % 4);
    float root = sqrtf(value + 0.5F);
    return (int)((words[0] ^ words[1]) % 1000) / (1 + value % 3) +
           (root < 9 ? (int)floorf(root) : 0);
}

static size_t own_index(void)
{
    kiln_barrier();
    return kiln_group_id(0) * kiln_local_size(0) + kiln_local_id(0);
}

static KILN_KERNEL void fill(int *values, int *calls)
{
    size_t i = own_index();
    values[i] = mix(tripled((int)i), calls);
}

/* Inside a kernel, another is a plain function. */
static KILN_KERNEL void fill_and_negate(int *values, int *calls)
{
    fill(values, calls);
    values[kiln_global_id(0)] *= -1;
}

int main(void)
{
    kiln_queue *queue;
    MUST(kiln_queue_create(NULL, NULL, &queue));
    int *mine = kiln_malloc_shared(queue, (2 * COUNT + 1) * sizeof *mine);
    MUST(!mine);
    int *other = mine + COUNT, *calls = other + COUNT;
    *calls = 0;

    void (*volatile pointer)(int *, int *) = fill_and_negate;
    MUST(kiln_parallel_for(queue, fill(other, calls), KILN_RANGE(COUNT)));
    MUST(kiln_parallel_for(queue, pointer(mine, calls), KILN_RANGE(COUNT)));
    MUST(launch_other_fill(queue, other, COUNT));
    MUST(kiln_parallel_for(queue, offset(other, 7), KILN_RANGE(COUNT)));
    MUST(kiln_queue_wait(queue));

    int wrong = own_index() != 0 || kiln_global_size(0) != 1;
    for (int i = 0; i < COUNT; i++)
        wrong += (mine[i] != -mix(3 * i, calls)) + (other[i] != 7 - 3 * i);
    wrong += *calls != 3 * COUNT;
    MUST(kiln_free(queue, mine));
    kiln_queue_release(queue);
    printf("app: %d wrong\n", wrong);
    return wrong != 0;
}
