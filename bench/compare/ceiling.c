/* Built for this machine's own instructions. Each probe is a loop that does nothing else. */
#include "bench/compare/ceiling.h"

#include "bench/harness/trial.h"

#include <immintrin.h>
#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#if defined(__AVX512F__)
typedef __m512 vector;
#define STREAM _mm512_stream_ps
#elif defined(__AVX__)
typedef __m256 vector;
#define STREAM _mm256_stream_ps
#else
typedef __m128 vector;
#define STREAM _mm_stream_ps
#endif

enum { LANES = sizeof(vector) / sizeof(float), CHAINS = 12, TRIPS = 50000, SAMPLES = 12 };
enum { HUGE_PAGE = 2 << 20, PREFETCH_BYTES = 1024 };

/* Works on one thread's own data, and gives a number that depends on all the work. */
typedef float probe(vector *data, size_t count);

static float sum_of(const vector *chains, size_t count)
{
    vector sum = {0};
    for (size_t i = 0; i < count; i++)
        sum += chains[i];
    return sum[0] + sum[LANES - 1];
}

static float read_all(vector *data, size_t count)
{
    enum { STREAMS = 4 };
    vector sums[STREAMS] = {0};
    for (size_t i = 0, part = count / STREAMS; i < part; i++)
        for (size_t k = 0; k < STREAMS; k++)
            sums[k] += data[k * part + i];
    return sum_of(sums, STREAMS);
}

/* Reading and writing at once can move more than reading alone. */
static float read_and_write(vector *data, size_t count)
{
    for (size_t i = 0, part = count / 3; i < part; i++) {
        __builtin_prefetch((char *)&data[part + i] + PREFETCH_BYTES);
        __builtin_prefetch((char *)&data[2 * part + i] + PREFETCH_BYTES);
        STREAM((float *)&data[i], data[part + i] + data[2 * part + i]);
    }
    return data[0][0];
}

static float multiply_and_add(vector *data, size_t count)
{
    (void)count;
    vector chains[CHAINS], factor = data[0] + 0.5F;
    memcpy(chains, data, sizeof chains);
    for (int trip = 0; trip < TRIPS; trip++)
        for (size_t k = 0; k < CHAINS; k++)
            chains[k] = chains[k] * factor + factor;
    return sum_of(chains, CHAINS);
}

static float divide(vector *data, size_t count)
{
    (void)count;
    vector chains[CHAINS], dividend = data[0] + 3;
    for (size_t k = 0; k < CHAINS; k++)
        chains[k] = data[k] + 7;
    for (int trip = 0; trip < TRIPS; trip++)
        for (size_t k = 0; k < CHAINS; k++)
            chains[k] = dividend / chains[k];
    return sum_of(chains, CHAINS);
}

typedef struct {
    probe *run;
    size_t bytes; /* for each thread */
    unsigned threads;
    atomic_uint arrivals;
} race;

/* Spins, since waking takes longer than a small probe. */
static double meet(race *r, unsigned *meetings)
{
    r->arrivals++;
    for (++*meetings; r->arrivals < *meetings * r->threads;)
        _mm_pause();
    return bench_now();
}

static double take_part(race *r)
{
    size_t bytes = (r->bytes / HUGE_PAGE + 1) * HUGE_PAGE;
    vector *data = aligned_alloc(HUGE_PAGE, bytes);
    if (!data)
        bench_fail("no memory to measure the ceiling in");
    madvise(data, bytes, MADV_HUGEPAGE);
    explicit_bzero(data, bytes);
    unsigned meetings = 0;
    double best = INFINITY;
    for (int i = 0; i < SAMPLES; i++) {
        double began = meet(r, &meetings);
        volatile float kept = r->run(data, r->bytes / sizeof(vector));
        (void)kept;
        best = fmin(best, meet(r, &meetings) - began);
    }
    free(data);
    return best;
}

static void *help(void *r)
{
    take_part(r);
    return NULL;
}

static double seconds_for(probe *run, size_t bytes, unsigned threads)
{
    race r = {.run = run, .bytes = bytes / threads, .threads = threads};
    g_autofree pthread_t *helpers = g_new(pthread_t, threads);
    for (unsigned i = 1; i < threads; i++)
        if (pthread_create(&helpers[i], NULL, help, &r) != 0)
            bench_fail("cannot start a thread");
    double seconds = take_part(&r);
    for (unsigned i = 1; i < threads; i++)
        pthread_join(helpers[i], NULL);
    return seconds;
}

static void lower(ceiling *c, double seconds, const char *bound)
{
    if (seconds > c->seconds)
        *c = (ceiling){seconds, bound};
}

ceiling ceiling_measure(const problem *p, unsigned threads)
{
    size_t bytes = 0;
    for (const argument *arg = p->arguments; arg < p->arguments + p->argument_count; arg++)
        bytes += arg->role == ROLE_LOCAL ? 0 : argument_bytes(arg);
    ceiling c = {
        fmin(seconds_for(read_all, bytes, threads), seconds_for(read_and_write, bytes, threads)),
        "memory"};
    double lanes = (double)threads * TRIPS * CHAINS * LANES;
    lower(&c, (double)p->operations / (2 * lanes) * seconds_for(multiply_and_add, 0, threads),
          "arithmetic");
    lower(&c, (double)p->divisions / lanes * seconds_for(divide, 0, threads), "division");
    return c;
}
