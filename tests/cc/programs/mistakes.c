/* Prints what each mistake is told, and then shows that the kernel still runs. */
#include "../../contract/must.h"

KILN_KERNEL void increment(int *out)
{
    ++*out;
}

static void report(const char *mistake, kiln_status status)
{
    printf("%s: %s: %s\n", mistake, kiln_status_name(status), kiln_error_message());
}

int main(void)
{
    kiln_queue *queue;
    MUST(kiln_queue_create(NULL, NULL, &queue));
    int *out = kiln_malloc_shared(queue, sizeof *out);
    MUST(!out);
    *out = 0;

    report("two", kiln_parallel_for(queue, (increment(out), increment(out)), KILN_RANGE(1)));
    increment(out);

    MUST(kiln_parallel_for(queue, increment(out), KILN_RANGE(1)));
    MUST(kiln_queue_wait(queue));
    printf("increments: %d\n", *out);
    MUST(kiln_free(queue, out));
    kiln_queue_release(queue);
    return 0;
}
