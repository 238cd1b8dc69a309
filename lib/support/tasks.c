#include "lib/support/tasks.h"

#include "lib/support/thread.h"

#include <stdatomic.h>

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
static atomic_bool stalled;
static _Thread_local unsigned depth; /* of the tasks that this thread is inside */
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
    else if (pool.threads == MAX_THREADS || add_thread() != KILN_OK)
        atomic_store(&stalled, true);
}

/* before is the task ahead of it in the list, if any. */
static void run_task(kiln_task *task, kiln_task *before)
{
    *(before ? &before->next : &pool.first) = task->next;
    if (before && pool.last == task)
        pool.last = before;
    depth++;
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
    depth--;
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
            run_task(pool.first, NULL);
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

bool kiln_tasks_are_stalled(void)
{
    return atomic_load_explicit(&stalled, memory_order_relaxed);
}

/* A thread that is lent already takes only brief tasks, which bounds its stack. */
static bool run_one_for_others(void)
{
    kiln_task *task = pool.first, *before = NULL;
    for (; task && task->run && !(task->self_contained && depth == 1); task = task->next)
        before = task;
    if (!task)
        return false;
    pool.free++;
    run_task(task, before);
    pool.free--;
    return true;
}

void kiln_tasks_rescue(bool lend)
{
    kiln_tasks_may_block();
    pthread_mutex_lock(&pool.lock);
    do {
        atomic_store(&stalled, false);
        staff();
    } while (lend && depth > 0 && kiln_tasks_are_stalled() && run_one_for_others());
    pthread_mutex_unlock(&pool.lock);
}

void kiln_tasks_reset(void)
{
    pool = (task_pool)EMPTY_POOL;
}
