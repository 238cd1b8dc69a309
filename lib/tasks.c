#include "lib/tasks.h"

#include "lib/thread.h"

enum { MAX_THREADS = 4096, LINGER_NS = 500000000 };

typedef struct {
    pthread_mutex_t lock;
    pthread_cond_t posted;
    kiln_task *first, *last;
    size_t reservations;
    unsigned threads;
    unsigned free; /* threads that are not doing anything that may block */
    unsigned asleep;
} task_pool;

#define EMPTY_POOL {.lock = PTHREAD_MUTEX_INITIALIZER, .posted = PTHREAD_COND_INITIALIZER}

static task_pool pool = EMPTY_POOL;
static _Thread_local bool finishing; /* inside a task's finish, and still counted as free */

static void serve(void *unused);

static kiln_status add_thread(void)
{
    kiln_status status = kiln_thread_start("kiln-task", serve, NULL);
    if (status == KILN_OK) {
        pool.threads++;
        pool.free++;
    }
    return status;
}

/* One thread on its way is enough: when it takes a task it calls this again. */
static void staff(void)
{
    if (!pool.first || pool.free > pool.asleep)
        return;
    if (pool.asleep > 0)
        pthread_cond_signal(&pool.posted);
    else if (pool.threads < MAX_THREADS)
        (void)add_thread(); /* Without it the task waits for a running one to end. */
}

static void run_first(void)
{
    kiln_task *task = pool.first;
    pool.first = task->next;
    if (task->run) {
        pool.free--;
        staff();
        pthread_mutex_unlock(&pool.lock);
        task->run(task);
        pthread_mutex_lock(&pool.lock);
        pool.free++;
    }
    pthread_mutex_unlock(&pool.lock);
    finishing = true;
    task->finish(task);
    pthread_mutex_lock(&pool.lock);
    pool.free += !finishing;
    finishing = false;
}

/* False if the thread is no longer needed. */
static bool sleep_until_posted(void)
{
    bool woken = true;
    pool.asleep++;
    if (pool.threads == 1 && pool.reservations > 0)
        pthread_cond_wait(&pool.posted, &pool.lock);
    else
        woken = kiln_cond_wait_for(&pool.posted, &pool.lock, LINGER_NS);
    pool.asleep--;
    return woken || pool.first || (pool.threads == 1 && pool.reservations > 0);
}

static void serve(void *unused)
{
    (void)unused;
    pthread_mutex_lock(&pool.lock);
    do {
        while (pool.first)
            run_first();
    } while (sleep_until_posted());
    pool.threads--;
    pool.free--;
    pthread_mutex_unlock(&pool.lock);
}

kiln_status kiln_tasks_reserve(void)
{
    pthread_mutex_lock(&pool.lock);
    kiln_status status = pool.threads > 0 ? KILN_OK : add_thread();
    if (status == KILN_OK)
        pool.reservations++;
    pthread_mutex_unlock(&pool.lock);
    return status;
}

void kiln_tasks_release(void)
{
    pthread_mutex_lock(&pool.lock);
    if (--pool.reservations == 0)
        pthread_cond_broadcast(&pool.posted);
    pthread_mutex_unlock(&pool.lock);
}

void kiln_tasks_post(kiln_task *task)
{
    task->next = NULL;
    pthread_mutex_lock(&pool.lock);
    *(pool.first ? &pool.last->next : &pool.first) = task;
    pool.last = task;
    staff();
    pthread_mutex_unlock(&pool.lock);
}

void kiln_tasks_may_block(void)
{
    if (!finishing)
        return;
    finishing = false;
    pthread_mutex_lock(&pool.lock);
    pool.free--;
    staff();
    pthread_mutex_unlock(&pool.lock);
}

void kiln_tasks_reset(void)
{
    pool = (task_pool)EMPTY_POOL;
}
