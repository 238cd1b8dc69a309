/* Prints what each mistake is told, and then shows that a good kernel beside them still runs. */
#include "../../contract/must.h"

static int setting = 1;

static int fibonacci(int n)
{
    return n > 1 ? fibonacci(n - 1) + fibonacci(n - 2) : 1;
}

KILN_KERNEL void removes_a_file(int *out)
{
    *out = remove("data");
}

KILN_KERNEL void reads_a_variable(int *out)
{
    *out = setting;
}

KILN_KERNEL void recurses(int *out)
{
    *out = fibonacci(*out);
}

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
    setting = 2;

    report("call", kiln_parallel_for(queue, removes_a_file(out), KILN_RANGE(1)));
    report("variable", kiln_parallel_for(queue, reads_a_variable(out), KILN_RANGE(1)));
    report("recursion", kiln_parallel_for(queue, recurses(out), KILN_RANGE(1)));
    report("two", kiln_parallel_for(queue, (increment(out), increment(out)), KILN_RANGE(1)));
    increment(out);

    MUST(kiln_parallel_for(queue, increment(out), KILN_RANGE(1)));
    MUST(kiln_queue_wait(queue));
    printf("increments: %d\n", *out);
    MUST(kiln_free(queue, out));
    kiln_queue_release(queue);
    return 0;
}
