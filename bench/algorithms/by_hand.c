#include "by_hand.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#ifdef __AVX512F__
enum { LANES = 16 };
#else
enum { LANES = 8 };
#endif
enum { CHAINS = 4, STEP = LANES * CHAINS, CACHE_LINE = 64 };
typedef float vector __attribute__((vector_size(LANES * sizeof(float)), aligned(sizeof(float))));

typedef struct {
    _Alignas(CACHE_LINE) atomic_uint finished; /* the last call that it has served */
    float sum;
    pthread_t thread;
} helper;

static struct {
    _Alignas(CACHE_LINE) atomic_uint call;
    const float *x, *y; /* NULL ends the helpers */
    size_t count;
    unsigned threads;
    helper *helpers;
} team;

__attribute__((min_vector_width(8 * sizeof(vector)))) static float dot_share(size_t number)
{
    size_t share = (team.count / team.threads + STEP) / STEP * STEP, i = number * share;
    size_t end = i + share < team.count ? i + share : team.count;
    const float *x = team.x, *y = team.y;
    vector sums[CHAINS] = {0};
    for (; i + STEP <= end; i += STEP)
        for (size_t k = 0; k < CHAINS; k++)
            sums[k] += *(const vector *)&x[i + k * LANES] * *(const vector *)&y[i + k * LANES];
    vector lanes = sums[0] + sums[1] + sums[2] + sums[3];
    float sum = 0;
    for (unsigned lane = 0; lane < LANES; lane++)
        sum += lanes[lane];
    for (; i < end; i++)
        sum += x[i] * y[i];
    return sum;
}

static void await(atomic_uint *counter, unsigned value)
{
    while (atomic_load_explicit(counter, memory_order_acquire) != value) {
    }
}

static void *help(void *data)
{
    helper *self = data;
    for (unsigned call = 1;; call++) {
        await(&team.call, call);
        if (!team.x)
            return NULL;
        self->sum = dot_share((size_t)(self - team.helpers));
        atomic_store_explicit(&self->finished, call, memory_order_release);
    }
}

void hand_start(unsigned threads)
{
    team.call = 0;
    team.threads = threads;
    team.helpers = aligned_alloc(CACHE_LINE, threads * sizeof(helper));
    if (!team.helpers)
        abort();
    for (unsigned i = 1; i < threads; i++) {
        atomic_init(&team.helpers[i].finished, 0);
        if (pthread_create(&team.helpers[i].thread, NULL, help, &team.helpers[i]) != 0)
            abort();
    }
}

float hand_dot(const float *x, const float *y, size_t count)
{
    team.x = x;
    team.y = y;
    team.count = count;
    unsigned call = ++team.call;
    float sum = dot_share(0);
    for (unsigned i = 1; i < team.threads; i++) {
        await(&team.helpers[i].finished, call);
        sum += team.helpers[i].sum;
    }
    return sum;
}

void hand_stop(void)
{
    team.x = NULL;
    team.call++;
    for (unsigned i = 1; i < team.threads; i++)
        pthread_join(team.helpers[i].thread, NULL);
    free(team.helpers);
}
