#include "lib/cpu/pool.h"

#include "common/kernel_info.h"
#include "lib/cpu/machine.h"
#include "lib/support/thread.h"

#include <semaphore.h>
#include <stdlib.h>

enum {
    /* About what it costs to put a thread to sleep and wake it again. */
    SPIN_NS = 60000,
    DEPUTY_SPIN_NS = 20000,
    /* How long the last seat is kept for a waiter. Waking the deputy for every launch would cost a
     * system call each; while launches keep coming it looks for itself, this often. */
    DEPUTY_TICK_NS = 500000,
    /* A spinning thread joins only a job that has lasted from one look to the next. A shorter one
     * is over before its data could reach another core. */
    LOOK_NS = 800,
    /* How long a thread may favour one chain of jobs before it takes the oldest. */
    LOYALTY_NS = 1000000,
    MAX_JOBS_SEARCHED = 64,
};

typedef struct kiln_seat {
    _Alignas(KILN_CACHE_LINE) kiln_cpu_pool *pool;
    unsigned index;
    void *scratch;
    size_t scratch_bytes;
    kiln_job *successor; /* whose heir it is; under the lock */
    uint64_t loyal_until;
} seat;

struct kiln_cpu_pool {
    unsigned threads;
    void (*done)(kiln_job *job);
    atomic_size_t refs; /* the device's and each thread's */
    atomic_bool stopping;
    sem_t wake_worker;
    pthread_cond_t wake_deputy;
    kiln_share *shares; /* a set for each job being shared out, so as many as seats */
    kiln_share **spare_shares;
    kiln_cpu_sum (*sums)[KILN_CPU_SUMS]; /* one with each set of shares */

    /* The lock guards all that follows. Spinning threads peek at the two atomics. */
    _Alignas(KILN_CACHE_LINE) pthread_mutex_t lock;
    TAILQ_HEAD(, kiln_job) jobs; /* those that want a thread */
    unsigned spare_share_count;
    unsigned workers_started, workers_asleep;
    unsigned looking;  /* seated threads that will look for a job before they sleep */
    unsigned sleepers; /* waiters that have given up their core */
    bool last_seat_taken, deputy_parked;
    bool last_seat_wanted;                          /* a waiter has found it taken */
    _Alignas(KILN_CACHE_LINE) atomic_size_t demand; /* the sum of the jobs' wanted */
    atomic_size_t posts;

    seat seats[];
};

/* Needs no atomic operation, as only the lock's holder writes. */
static void adjust(atomic_size_t *counter, ptrdiff_t change)
{
    size_t value = atomic_load_explicit(counter, memory_order_relaxed);
    atomic_store_explicit(counter, value + (size_t)change, memory_order_relaxed);
}

static size_t peek(const atomic_size_t *counter)
{
    return atomic_load_explicit(counter, memory_order_relaxed);
}

static void unref(kiln_cpu_pool *pool)
{
    if (!kiln_unref(&pool->refs))
        return;
    for (unsigned i = 0; i < pool->threads; i++)
        free(pool->seats[i].scratch);
    sem_destroy(&pool->wake_worker);
    pthread_cond_destroy(&pool->wake_deputy);
    pthread_mutex_destroy(&pool->lock);
    free(pool->shares);
    free(pool->sums);
    free((void *)pool->spare_shares);
    free(pool);
}

/* ---- Choosing a job
 *
 * A job usually reads what the one before it in its queue wrote. So where several queues have work,
 * each thread follows one of them, and the data stays in its core's cache. */

static _Thread_local seat *finisher;

static void finish(seat *self, kiln_job *job)
{
    finisher = self;
    self->pool->done(job);
    finisher = NULL;
}

static void disinherit(kiln_job *job)
{
    if (job && job->heir) {
        job->heir->successor = NULL;
        job->heir = NULL;
    }
}

static void bequeath(kiln_job *job, seat *heir)
{
    disinherit(heir->successor);
    heir->successor = job;
    job->heir = heir;
}

static kiln_job *find_job(const kiln_cpu_pool *pool, kiln_job_filter *filter, const void *data)
{
    kiln_job *job = TAILQ_FIRST(&pool->jobs);
    for (unsigned i = 0; job && i < MAX_JOBS_SEARCHED; i++, job = TAILQ_NEXT(job, in_pool))
        if (filter(job, data))
            return job;
    return NULL;
}

static bool is_unattended(const kiln_job *job, const void *unused)
{
    (void)unused;
    return job->runners == 0 && !job->heir;
}

static kiln_job *choose_job(seat *self)
{
    kiln_job *oldest = TAILQ_FIRST(&self->pool->jobs);
    if (!oldest || !TAILQ_NEXT(oldest, in_pool))
        return oldest;
    uint64_t now = kiln_now_ns();
    if (now > self->loyal_until) {
        self->loyal_until = now + LOYALTY_NS;
        return oldest;
    }
    kiln_job *job = self->successor ? self->successor : find_job(self->pool, is_unattended, NULL);
    return job ? job : oldest;
}

/* ---- Running a job */

static unsigned share_count(const kiln_cpu_pool *pool, const kiln_job *job)
{
    return (unsigned)kiln_min(job->units, pool->threads);
}

/* The job goes to the back, so that the next thread takes another and independent jobs overlap. */
static void join(kiln_cpu_pool *pool, kiln_job *job)
{
    disinherit(job);
    if (job->timed && job->runners == 0)
        job->started_ns = kiln_now_ns();
    if (job->runners++ == 0 && job->wanted > 1) {
        job->shares = pool->spare_shares[--pool->spare_share_count];
        kiln_shares_deal(job->shares, job->wanted, job->units);
        job->sums = pool->sums[(job->shares - pool->shares) / pool->threads];
    }
    adjust(&pool->demand, -1);
    TAILQ_REMOVE(&pool->jobs, job, in_pool);
    if (--job->wanted > 0)
        TAILQ_INSERT_TAIL(&pool->jobs, job, in_pool);
}

/* Leaves them empty. Another launch may be adding to the same destination. */
static void deliver_sums(kiln_cpu_sum *sums)
{
    for (kiln_cpu_sum *sum = sums; sum < sums + KILN_CPU_SUMS; sum++) {
        if (!sum->destination)
            continue;
        _Atomic float *to = (_Atomic float *)sum->destination;
        float old = *to;
        while (!atomic_compare_exchange_weak(to, &old, (float)(old + sum->value))) {
        }
        *sum = (kiln_cpu_sum){0};
    }
}

/* Every unit has been claimed by now. True for the last thread out. */
static bool leave(kiln_cpu_pool *pool, kiln_job *job)
{
    if (job->wanted > 0) {
        TAILQ_REMOVE(&pool->jobs, job, in_pool);
        adjust(&pool->demand, -(ptrdiff_t)job->wanted);
        job->wanted = 0;
    }
    if (--job->runners > 0)
        return false;
    if (job->shares) {
        deliver_sums(job->sums);
        pool->spare_shares[pool->spare_share_count++] = job->shares;
    }
    return true;
}

static bool grow_scratch(seat *self, size_t bytes)
{
    if (bytes <= self->scratch_bytes)
        return true;
    free(self->scratch);
    self->scratch = aligned_alloc(KILN_BLOCK_ALIGN, kiln_round_up(bytes, KILN_BLOCK_ALIGN));
    self->scratch_bytes = self->scratch ? bytes : 0;
    return self->scratch != NULL;
}

static void run_units(seat *self, kiln_job *job)
{
    if (!job->shares) {
        job->run(job, self->scratch, 0, job->units);
        return;
    }
    unsigned count = share_count(self->pool, job);
    for (unsigned i = 0; i < count; i++)
        for (uint64_t first, end;
             kiln_share_claim(&job->shares[(self->index + i) % count], &first, &end);)
            job->run(job, self->scratch, first, end);
}

/* Called and returns with the lock held. True if the job is now done. */
static bool work_on(seat *self, kiln_job *job)
{
    kiln_cpu_pool *pool = self->pool;
    join(pool, job);
    pthread_mutex_unlock(&pool->lock);
    bool equipped = grow_scratch(self, job->scratch_bytes);
    if (equipped)
        run_units(self, job);
    pthread_mutex_lock(&pool->lock);
    job->starved |= !equipped;
    return leave(pool, job);
}

/* ---- Spinning */

typedef struct {
    uint64_t next_look, deadline; /* both 0 when a spin begins */
    size_t posts;                 /* at the last look */
} spinner;

typedef enum { KEEP_SPINNING, OTHERS_BUSY, JOB_WAITING, GIVE_UP } sighting;

/* Spins for a moment. Looking takes a cache line from the threads that work, so it is rare. */
static sighting spin(const kiln_cpu_pool *pool, spinner *s, uint64_t patience_ns)
{
    _mm_pause();
    uint64_t now = kiln_now_ns();
    if (now < s->next_look)
        return KEEP_SPINNING;
    size_t posts = peek(&pool->posts), demand = peek(&pool->demand);
    bool begins = s->deadline == 0, same_jobs = !begins && posts == s->posts;
    *s = (spinner){now + LOOK_NS, begins ? now + patience_ns : s->deadline, posts};
    if (now > s->deadline)
        return GIVE_UP;
    if (demand > pool->threads || (demand > 0 && same_jobs))
        return JOB_WAITING;
    return same_jobs ? KEEP_SPINNING : OTHERS_BUSY;
}

/* ---- Workers and the deputy */

/* True if there may be a job. The first worker stays for as long as jobs keep coming, even if a
 * waiter takes them all: otherwise every few launches would pay to wake it. */
static bool spin_for_job(const seat *self, spinner *s, uint64_t patience_ns)
{
    for (;;) {
        sighting seen = spin(self->pool, s, patience_ns);
        if (seen == JOB_WAITING || seen == GIVE_UP)
            return seen == JOB_WAITING;
        if (seen == OTHERS_BUSY && self->index == 0 && self->pool->threads > 1)
            s->deadline = s->next_look + patience_ns;
    }
}

static bool must_give_way(const seat *self)
{
    const kiln_cpu_pool *pool = self->pool;
    return self->index == pool->threads - 1 && pool->last_seat_wanted && pool->sleepers == 0;
}

/* Runs jobs until none has come for a while. Called and returns with the lock held, by a thread
 * that counts as looking. */
static void serve(seat *self, uint64_t patience_ns)
{
    kiln_cpu_pool *pool = self->pool;
    spinner s = {0};
    bool hopeful = true;
    while ((hopeful || !TAILQ_EMPTY(&pool->jobs)) && !must_give_way(self)) {
        kiln_job *job = choose_job(self);
        if (job) {
            pool->looking--;
            bool last = work_on(self, job);
            pool->looking++;
            s = (spinner){0};
            hopeful = true;
            if (!last)
                continue;
        }
        pthread_mutex_unlock(&pool->lock);
        if (job)
            finish(self, job);
        else
            hopeful = spin_for_job(self, &s, patience_ns);
        pthread_mutex_lock(&pool->lock);
    }
    pool->looking--;
}

static void run_worker(void *data)
{
    seat *self = data;
    kiln_cpu_pool *pool = self->pool;
    while (!atomic_load(&pool->stopping)) {
        pthread_mutex_lock(&pool->lock);
        serve(self, SPIN_NS);
        pool->workers_asleep++;
        pthread_mutex_unlock(&pool->lock);
        while (sem_wait(&pool->wake_worker) != 0) {
        }
    }
    unref(pool);
}

static void staff_and_unlock(kiln_cpu_pool *pool);

static bool deputy_has_work(const kiln_cpu_pool *pool)
{
    return peek(&pool->demand) > pool->looking && !pool->last_seat_taken;
}

static void run_deputy(void *data)
{
    seat *self = data;
    kiln_cpu_pool *pool = self->pool;
    size_t seen = 0;
    bool waited = false;
    pthread_mutex_lock(&pool->lock);
    while (!atomic_load(&pool->stopping)) {
        if (deputy_has_work(pool) && (waited || pool->sleepers > 0)) {
            pool->last_seat_taken = true;
            pool->last_seat_wanted = false;
            pool->looking++;
            serve(self, DEPUTY_SPIN_NS);
            pool->last_seat_taken = false;
            waited = false;
            staff_and_unlock(pool);
            pthread_mutex_lock(&pool->lock);
        } else if (deputy_has_work(pool) || seen != peek(&pool->posts)) {
            seen = peek(&pool->posts);
            waited = !kiln_cond_wait_for(&pool->wake_deputy, &pool->lock, DEPUTY_TICK_NS);
        } else {
            pool->deputy_parked = true;
            pthread_cond_wait(&pool->wake_deputy, &pool->lock);
            pool->deputy_parked = waited = false;
        }
    }
    pthread_mutex_unlock(&pool->lock);
    unref(pool);
}

static kiln_status start_thread(const char *name, void (*run)(void *), seat *self)
{
    kiln_ref(&self->pool->refs);
    kiln_status status = kiln_thread_start(name, run, self);
    if (status != KILN_OK)
        (void)kiln_unref(&self->pool->refs);
    return status;
}

/* Calls in as many threads as the jobs could use, and gives up the lock. A worker that cannot be
 * started leaves its seat empty. */
static void staff_and_unlock(kiln_cpu_pool *pool)
{
    size_t demand = peek(&pool->demand);
    size_t lacking = demand - kiln_min(demand, pool->looking);
    unsigned waking = (unsigned)kiln_min(lacking, pool->workers_asleep);
    unsigned first = pool->workers_started;
    unsigned starting = (unsigned)kiln_min(lacking - waking, pool->threads - 1 - first);
    pool->workers_asleep -= waking;
    pool->workers_started += starting;
    pool->looking += waking + starting;
    bool deputy = deputy_has_work(pool) && (pool->deputy_parked || pool->sleepers > 0);
    pool->deputy_parked &= !deputy;
    pthread_mutex_unlock(&pool->lock);

    for (unsigned i = 0; i < waking; i++)
        sem_post(&pool->wake_worker);
    if (deputy)
        pthread_cond_signal(&pool->wake_deputy);
    for (unsigned i = first; i < first + starting; i++)
        if (start_thread("kiln-cpu", run_worker, &pool->seats[i]) != KILN_OK) {
            pthread_mutex_lock(&pool->lock);
            pool->looking--;
            pthread_cond_signal(&pool->wake_deputy);
            pthread_mutex_unlock(&pool->lock);
        }
}

void kiln_cpu_pool_post(kiln_cpu_pool *pool, kiln_job *job)
{
    job->wanted = share_count(pool, job);
    pthread_mutex_lock(&pool->lock);
    if (finisher && finisher->pool == pool && !TAILQ_EMPTY(&pool->jobs))
        bequeath(job, finisher);
    TAILQ_INSERT_TAIL(&pool->jobs, job, in_pool);
    adjust(&pool->demand, job->wanted);
    adjust(&pool->posts, 1);
    staff_and_unlock(pool);
}

/* ---- Waiters */

typedef enum { NOTHING_TO_DO, HELPED, ENDED_A_JOB } help;

static help help_once(kiln_cpu_pool *pool, kiln_job_filter *filter, const void *data)
{
    if (!kiln_thread_can_run_kernels())
        return NOTHING_TO_DO;
    pthread_mutex_lock(&pool->lock);
    pool->last_seat_wanted |= pool->last_seat_taken;
    kiln_job *job = pool->last_seat_taken ? NULL : find_job(pool, filter, data);
    if (!job) {
        pthread_mutex_unlock(&pool->lock);
        return NOTHING_TO_DO;
    }
    pool->last_seat_taken = true;
    unsigned float_mode = kiln_float_mode_enter();
    bool last = work_on(&pool->seats[pool->threads - 1], job);
    kiln_float_mode_leave(float_mode);
    pool->last_seat_taken = false;
    staff_and_unlock(pool);
    if (last)
        finish(&pool->seats[pool->threads - 1], job);
    return last ? ENDED_A_JOB : HELPED;
}

void kiln_cpu_pool_help(kiln_cpu_pool *pool, const atomic_bool *done, kiln_job_filter *filter,
                        const void *data)
{
    spinner s = {0};
    /* What has just been submitted, or has just become ready, is best run here and at once. */
    bool eager = true;
    while (!atomic_load_explicit(done, memory_order_acquire)) {
        sighting seen = eager && peek(&pool->demand) > 0 ? JOB_WAITING : spin(pool, &s, SPIN_NS);
        if (seen == GIVE_UP)
            return;
        help given = seen == JOB_WAITING ? help_once(pool, filter, data) : NOTHING_TO_DO;
        eager = given == ENDED_A_JOB;
        if (given != NOTHING_TO_DO)
            s = (spinner){0};
    }
}

void kiln_cpu_pool_note_sleeper(kiln_cpu_pool *pool, bool asleep)
{
    pthread_mutex_lock(&pool->lock);
    pool->sleepers += asleep ? 1 : -1;
    staff_and_unlock(pool);
}

/* ---- The pool's life */

kiln_status kiln_cpu_pool_create(unsigned threads, void (*done)(kiln_job *job),
                                 kiln_cpu_pool **pool)
{
    kiln_cpu_pool *made = aligned_alloc(KILN_CACHE_LINE, sizeof *made + threads * sizeof(seat));
    if (!made)
        return kiln_no_memory("the CPU's threads");
    *made = (kiln_cpu_pool){
        .threads = threads,
        .done = done,
        .refs = 1,
        .wake_deputy = PTHREAD_COND_INITIALIZER,
        .shares = aligned_alloc(KILN_CACHE_LINE, sizeof(kiln_share) * threads * threads),
        .spare_shares = (kiln_share **)malloc(threads * sizeof(kiln_share *)),
        .sums = calloc(threads, sizeof *made->sums),
        .spare_share_count = threads,
    };
    sem_init(&made->wake_worker, 0, 0);
    kiln_mutex_init_brief(&made->lock);
    TAILQ_INIT(&made->jobs);
    for (unsigned i = 0; i < threads; i++)
        made->seats[i] = (seat){.pool = made, .index = i};

    kiln_status status = KILN_OK;
    if (!made->shares || !made->spare_shares || !made->sums)
        status = kiln_no_memory("the CPU's threads");
    for (size_t i = 0; i < threads && status == KILN_OK; i++)
        made->spare_shares[i] = made->shares + i * threads;
    if (status == KILN_OK)
        status = start_thread("kiln-cpu", run_deputy, &made->seats[threads - 1]);
    if (status != KILN_OK) {
        unref(made);
        return status;
    }
    *pool = made;
    return KILN_OK;
}

void kiln_cpu_pool_destroy(kiln_cpu_pool *pool)
{
    pthread_mutex_lock(&pool->lock);
    atomic_store(&pool->stopping, true);
    for (unsigned i = 0; i < pool->workers_started; i++)
        sem_post(&pool->wake_worker);
    pthread_cond_signal(&pool->wake_deputy);
    pthread_mutex_unlock(&pool->lock);
    unref(pool);
}
