/* Times reductions, scans and sorts on the CPU, each beside plain C, and checks their results. */
#include "by_hand.h"

#include <kiln.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { LONG = 1 << 24, TURNS = 5 };

static kiln_queue *queue;
static unsigned threads;

static void require(bool holds, const char *otherwise)
{
    if (holds)
        return;
    fprintf(stderr, "kiln-bench-algorithms: %s\n", otherwise);
    exit(1);
}

static void complete(kiln_status submitted)
{
    if (submitted != KILN_OK || kiln_queue_wait(queue) != KILN_OK)
        require(false, kiln_error_message());
}

static void *allocate(size_t bytes)
{
    void *memory = kiln_malloc_host(queue, bytes);
    require(memory, kiln_error_message());
    return memory;
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

/* Lowers best to the statement's time. */
#define TIME(best, statement)               \
    do {                                    \
        double began = now();               \
        statement;                          \
        (best) = fmin(best, now() - began); \
    } while (0)

static void report(const char *what, size_t count, const char *peer, double own, double peers)
{
    printf("%-18s %9zu %10.4f %10.4f %7.2f  %s\n", what, count, own * 1e3, peers * 1e3, peers / own,
           peer);
    fflush(stdout);
}

static uint32_t random_bits(void)
{
    static uint64_t state = 1;
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(state >> 32);
}

KILN_KERNEL static void dot(const float *x, const float *y, float *sum)
{
    size_t i = kiln_global_id(0);
    kiln_reduce_add(sum, x[i] * y[i]);
}

KILN_KERNEL static void exact_dot(const float *x, const float *y, kiln_exact_sum *sum)
{
    size_t i = kiln_global_id(0);
    kiln_exact_add(sum, x[i] * y[i]);
}

static void race_dots(const float *x, const float *y, size_t count)
{
    kiln_exact_sum *exact = allocate(sizeof *exact);
    float *sum = allocate(sizeof *sum), by_hand = 0;
    double own = INFINITY, exactly = INFINITY, peers = INFINITY, expected = 0;
    size_t repeats = 4 + LONG / count;
    for (int turn = 0; turn < TURNS; turn++) {
        *exact = (kiln_exact_sum){0};
        TIME(exactly,
             complete(kiln_parallel_for(queue, exact_dot(x, y, exact), KILN_RANGE(count))));
        for (size_t i = 0; i < repeats; i++) {
            *sum = 0;
            TIME(own, complete(kiln_parallel_for(queue, dot(x, y, sum), KILN_RANGE(count))));
        }
        nanosleep(&(struct timespec){.tv_nsec = 5000000}, NULL); /* for Kiln's threads to sleep */
        hand_start(threads);
        for (size_t i = 0; i < repeats; i++)
            TIME(peers, by_hand = hand_dot(x, y, count));
        hand_stop();
    }
    for (size_t i = 0; i < count; i++)
        expected += (double)x[i] * y[i];
    require(fabs(*sum / expected - 1) < 1e-5 && fabs(by_hand / expected - 1) < 1e-2 &&
                fabs(kiln_exact_double(exact) / expected - 1) < 1e-8,
            "a dot product is wrong");
    report("dot product", count, "vectors and threads by hand", own, peers);
    report("  exact", count, "the same", exactly, peers);
}

static void race_scans(uint32_t *numbers, uint32_t *expected)
{
    double own = INFINITY, peers = INFINITY;
    for (int turn = 0; turn < TURNS; turn++) {
        for (size_t i = 0; i < LONG; i++)
            numbers[i] = expected[i] = random_bits();
        TIME(own, complete(kiln_scan(queue, numbers, numbers, LONG, KILN_UINT32, NULL)));
        TIME(peers, for (size_t i = 1; i < LONG; i++) expected[i] += expected[i - 1]);
        require(memcmp(numbers, expected, LONG * sizeof *numbers) == 0, "the scan is wrong");
    }
    report("scan", LONG, "a loop on one thread", own, peers);
}

static int compare(const void *left, const void *right)
{
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

static void race_sorts(const char *what, const uint32_t *given, uint32_t *keys, uint32_t *values)
{
    const size_t bytes = LONG * sizeof *keys;
    double alone = INFINITY, paired = INFINITY, peers = INFINITY;
    uint32_t *expected = memcpy(allocate(bytes), given, bytes);
    TIME(peers, qsort(expected, LONG, sizeof *keys, compare));
    for (int turn = 0; turn < TURNS; turn++) {
        memcpy(keys, given, bytes);
        memcpy(values, given, bytes);
        if (turn % 2)
            TIME(paired, complete(kiln_sort(queue, keys, LONG, KILN_UINT32,
                                            KILN_DESC(kiln_sort_desc, .values = values,
                                                      .value_bytes = sizeof *values))));
        else
            TIME(alone, complete(kiln_sort(queue, keys, LONG, KILN_UINT32, NULL)));
        require(memcmp(keys, expected, bytes) == 0 &&
                    memcmp(values, turn % 2 ? expected : given, bytes) == 0,
                "the sort is wrong");
    }
    report(what, LONG, "qsort", alone, peers);
    report("  with values", LONG, "the same", paired, peers);
    complete(kiln_free(queue, expected));
}

int main(void)
{
    kiln_device *device = NULL;
    uint64_t units = 0;
    if (kiln_device_select(NULL, "cpu", &device) != KILN_OK ||
        kiln_device_property(device, KILN_DEVICE_COMPUTE_UNITS, &units) != KILN_OK ||
        kiln_queue_create(device, NULL, &queue) != KILN_OK)
        require(false, kiln_error_message());
    threads = (unsigned)units;
    printf("%s, %u threads\n%-18s %9s %10s %10s %7s  %s\n", kiln_device_name(device), threads, "",
           "elements", "Kiln, ms", "peer, ms", "speed", "peer");

    float *x = allocate(LONG * sizeof *x), *y = allocate(LONG * sizeof *y);
    for (size_t i = 0; i < LONG; i++) {
        x[i] = (float)(random_bits() >> 8) * 0x1p-24F;
        y[i] = (float)(random_bits() >> 8) * 0x1p-24F;
    }
    for (size_t count = LONG >> 8; count <= LONG; count *= count < LONG >> 6 ? 2 : 8)
        race_dots(x, y, count);

    uint32_t *given = allocate(LONG * sizeof *given), *keys = allocate(LONG * sizeof *keys),
             *values = allocate(LONG * sizeof *values);
    race_scans(keys, values);
    for (size_t i = 0; i < LONG; i++)
        given[i] = random_bits();
    race_sorts("sort, random", given, keys, values);
    /* Equal numbers of each digit make the places that are written compete for the caches. */
    for (uint32_t i = 0; i < LONG; i++)
        given[i] = i * 2654435761U % LONG;
    race_sorts("sort, permutation", given, keys, values);
    kiln_queue_release(queue);
    kiln_device_release(device);
    return 0;
}
