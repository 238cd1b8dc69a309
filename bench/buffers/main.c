/* Whether submitting on buffers gets slower as their history grows: the time of the last thousand
 * of 100,000 launches on the same two buffers, over that of the first thousand. */
#include <kiln.h>
#include <malloc.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { LAUNCHES = 100000, WINDOW = 1000, ROUNDS = 7 };
static const double goal = 1.2;

static const char code[] = "define void @touch(ptr %a, ptr %b) {\n  ret void\n}\n";

typedef struct {
    const char *name;
    kiln_access_mode written; /* how the launches take turns to use one of the two */
    bool out_of_order;
    bool held; /* nothing finishes until all are submitted */
} scenario;

static const scenario scenarios[] = {
    {"writers, in order", KILN_ACCESS_INOUT, false, false},
    {"writers, out of order", KILN_ACCESS_INOUT, true, false},
    {"readers, in order", KILN_ACCESS_IN, false, false},
    {"readers, out of order", KILN_ACCESS_IN, true, false},
    {"writers, in order, none finished", KILN_ACCESS_INOUT, false, true},
    {"writers, out of order, none finished", KILN_ACCESS_INOUT, true, true},
    {"readers, in order, none finished", KILN_ACCESS_IN, false, true},
    {"readers, out of order, none finished", KILN_ACCESS_IN, true, true},
};

static void must(kiln_status status)
{
    if (status == KILN_OK)
        return;
    (void)fprintf(stderr, "%s\n", kiln_error_message());
    exit(EXIT_FAILURE);
}

static double now_ns(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return ((double)time.tv_sec * 1e9) + (double)time.tv_nsec;
}

static kiln_status wait_at_gate(void *const *addresses, void *gate)
{
    (void)addresses;
    return sem_wait(gate) == 0 ? KILN_OK : KILN_ERROR_KERNEL;
}

/* Gives the nanoseconds for each. */
static double submit(kiln_queue *queue, kiln_kernel *kernel, kiln_buffer *const buffers[2],
                     kiln_access_mode written, int count)
{
    double start = now_ns();
    for (int i = 0; i < count; i++) {
        kiln_arg args[] = {KILN_ACCESS_ARG(buffers[i % 2], written),
                           KILN_IN_ARG(buffers[1 - (i % 2)])};
        must(kiln_launch(queue, kernel, args, 2,
                         KILN_DESC(kiln_launch_desc, .global = KILN_RANGE(1))));
    }
    return (now_ns() - start) / count;
}

static void run(const scenario *s, kiln_kernel *kernel, double *first, double *last)
{
    kiln_queue *queue = NULL;
    kiln_buffer *buffers[2];
    must(kiln_queue_create(NULL, KILN_DESC(kiln_queue_desc, .out_of_order = s->out_of_order),
                           &queue));
    for (int i = 0; i < 2; i++)
        must(kiln_buffer_create(NULL, NULL, 64, NULL, &buffers[i]));
    submit(queue, kernel, buffers, s->written, 2);
    must(kiln_queue_wait(queue));

    /* Else the first commands would get the last round's pages, and only the last fresh ones. */
    malloc_trim(0);
    sem_t gate;
    sem_init(&gate, 0, 0);
    kiln_arg both[] = {KILN_INOUT_ARG(buffers[0]), KILN_INOUT_ARG(buffers[1])};
    if (s->held)
        must(kiln_buffer_task(queue, wait_at_gate, &gate, both, 2, NULL));
    *first = submit(queue, kernel, buffers, s->written, WINDOW);
    submit(queue, kernel, buffers, s->written, LAUNCHES - (2 * WINDOW));
    *last = submit(queue, kernel, buffers, s->written, WINDOW);
    sem_post(&gate);
    must(kiln_queue_wait(queue));
    sem_destroy(&gate);
    kiln_buffer_release(buffers[0]);
    kiln_buffer_release(buffers[1]);
    kiln_queue_release(queue);
}

static int compare(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static double median(double times[ROUNDS])
{
    qsort(times, ROUNDS, sizeof *times, compare);
    return times[ROUNDS / 2];
}

int main(void)
{
    kiln_module *module = NULL;
    kiln_kernel *kernel = NULL;
    must(kiln_module_register(NULL, code, sizeof code, NULL, &module));
    must(kiln_module_kernel(module, "touch", &kernel));
    printf("Nanoseconds for each submission; the median of %d rounds. Goal: a ratio of %.1f\n\n",
           ROUNDS, goal);
    printf("%-38s %10s %10s %7s\n", "", "first 1000", "last 1000", "ratio");
    for (size_t i = 0; i < sizeof scenarios / sizeof *scenarios; i++) {
        double firsts[ROUNDS], lasts[ROUNDS];
        for (int round = 0; round < ROUNDS; round++)
            run(&scenarios[i], kernel, &firsts[round], &lasts[round]);
        double first = median(firsts), last = median(lasts);
        printf("%-38s %10.0f %10.0f %7.2f%s\n", scenarios[i].name, first, last, last / first,
               last / first > goal ? "  missed" : "");
    }
    kiln_kernel_release(kernel);
    kiln_module_release(module);
    return EXIT_SUCCESS;
}
