#include "lib/compiler/pool.h"

#include <pthread.h>

/* One lock guards the list and every pool's taken flags, so that a fork can hold it. It is never
 * held during a job. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t given_back = PTHREAD_COND_INITIALIZER;
static LIST_HEAD(, kiln_pool) pools;

static void before_fork(void)
{
    pthread_mutex_lock(&lock);
}

static void after_fork_in_parent(void)
{
    pthread_mutex_unlock(&lock);
}

/* The child starts workers of its own. A taken one may be half opened or half closed, so its
 * descriptors are left for exec or exit to close. */
static void after_fork_in_child(void)
{
    for (kiln_pool *pool = LIST_FIRST(&pools); pool; pool = LIST_NEXT(pool, link)) {
        for (int i = 0; i < KILN_POOL_SIZE; i++) {
            if (!pool->taken[i] && pool->workers[i].pid)
                kiln_process_forget(&pool->workers[i]);
            pool->workers[i].pid = 0;
            pool->taken[i] = false;
        }
    }
    pthread_cond_init(&given_back, NULL);
    pthread_mutex_unlock(&lock);
}

static void watch_forks(void)
{
    pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
}

void kiln_pool_init(kiln_pool *pool)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);
    *pool = (kiln_pool){0};
    pthread_mutex_lock(&lock);
    LIST_INSERT_HEAD(&pools, pool, link);
    pthread_mutex_unlock(&lock);
}

void kiln_pool_clear(kiln_pool *pool)
{
    pthread_mutex_lock(&lock);
    LIST_REMOVE(pool, link);
    pthread_mutex_unlock(&lock);
    for (int i = 0; i < KILN_POOL_SIZE; i++)
        if (pool->workers[i].pid)
            kiln_process_stop(&pool->workers[i], NULL);
}

/* Prefers one that is running. -1 if all are taken. */
static int find_free(const kiln_pool *pool)
{
    int found = -1;
    for (int i = 0; i < KILN_POOL_SIZE; i++)
        if (!pool->taken[i] && (found < 0 || (pool->workers[i].pid && !pool->workers[found].pid)))
            found = i;
    return found;
}

kiln_process *kiln_pool_take(kiln_pool *pool)
{
    pthread_mutex_lock(&lock);
    int index;
    while ((index = find_free(pool)) < 0)
        pthread_cond_wait(&given_back, &lock);
    pool->taken[index] = true;
    pthread_mutex_unlock(&lock);
    return &pool->workers[index];
}

void kiln_pool_give_back(kiln_pool *pool, const kiln_process *worker)
{
    pthread_mutex_lock(&lock);
    pool->taken[worker - pool->workers] = false;
    pthread_cond_broadcast(&given_back);
    pthread_mutex_unlock(&lock);
}
