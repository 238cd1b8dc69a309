/* The source of version1.object, which Kiln 0.1 built and every later release must still run:
 *
 *   kiln-cc -O2 --arch x86-64 -c version1.c -o version1.object
 *
 * Never rebuild that file. A new version of the image gets a new one beside it. */
#include <kiln.h>
#include <math.h>
#include <stdio.h>

enum { GROUP = 16, COUNT = 4 * GROUP };

typedef struct {
    unsigned char red, green, blue;
} colour;

typedef struct {
    double terms[3];
} polynomial;

static int shade(size_t i, colour tint, polynomial curve, bool doubled)
{
    static const int steps[] = {5, 7, 11};
    double x = (double)i, y = curve.terms[0] + x * (curve.terms[1] + x * curve.terms[2]);
    return ((int)lround(cbrt(y)) + steps[i % 3] * tint.red + tint.blue) << doubled;
}

KILN_KERNEL void reverse(int *out, int *total, colour tint, polynomial curve, bool doubled)
{
    KILN_LOCAL int shared[GROUP];
    shared[kiln_local_id(0)] = shade(kiln_global_id(0), tint, curve, doubled);
    kiln_barrier();
    out[kiln_global_id(0)] = shared[GROUP - 1 - kiln_local_id(0)];
    kiln_atomic_add(total, 1);
}

int main(void)
{
    kiln_queue *queue;
    int *out;
    colour tint = {1, 2, 3};
    polynomial curve = {{4, 5, 6}};
    if (kiln_queue_create(NULL, NULL, &queue) ||
        !(out = kiln_malloc_shared(queue, (COUNT + 1) * sizeof *out)) ||
        kiln_fill(queue, &out[COUNT], &(int){0}, sizeof *out, 1, NULL) ||
        kiln_parallel_for(queue, reverse(out, &out[COUNT], tint, curve, true), KILN_RANGE(COUNT),
                          .local = KILN_RANGE(GROUP)) ||
        kiln_queue_wait(queue)) {
        fprintf(stderr, "%s\n", kiln_error_message());
        return 1;
    }
    int wrong = out[COUNT] != COUNT;
    for (size_t i = 0; i < COUNT; i++)
        wrong += out[i] != shade(i ^ (GROUP - 1), tint, curve, true);
    kiln_free(queue, out);
    kiln_queue_release(queue);
    printf("version1: %d wrong\n", wrong);
    return wrong != 0;
}
