/* The threads that compute on the CPU.
 *
 * A pool of N has N seats, and only a seated thread computes. Workers have all but the last. That
 * one is for an application thread that waits, since it is already on a core and needs no waking.
 * When none comes, a deputy thread takes the seat, so work still proceeds on N threads. */
#ifndef KILN_LIB_CPU_POOL_H
#define KILN_LIB_CPU_POOL_H

#include "common/cpu_abi.h"
#include "lib/cpu/share.h"

#include <sys/queue.h>

typedef struct kiln_cpu_pool kiln_cpu_pool;

/* Work made of units that can run in any order, on any threads. */
typedef struct kiln_job {
    /* scratch is the calling thread's own, aligned to KILN_BLOCK_ALIGN. */
    void (*run)(struct kiln_job *job, void *scratch, uint64_t first, uint64_t end);
    uint64_t units;
    size_t scratch_bytes;
    bool timed;

    /* The pool's, under its lock. They start as zeros. */
    bool starved; /* a thread could not get the scratch memory */
    TAILQ_ENTRY(kiln_job) in_pool;
    kiln_share *shares; /* NULL if one thread does it all */
    kiln_cpu_sum *sums; /* likewise */
    unsigned wanted;    /* further threads that could be of use */
    unsigned runners;
    struct kiln_seat *heir; /* the seat whose last job set this one off, until a thread joins */
    uint64_t started_ns;    /* if it is timed */
} kiln_job;

typedef bool kiln_job_filter(const kiln_job *job, const void *data);

/* done is called, with no lock held, by the last thread to leave a job. */
kiln_status kiln_cpu_pool_create(unsigned threads, void (*done)(kiln_job *job),
                                 kiln_cpu_pool **pool);
/* Does not wait for the threads, as the caller may be one of them. */
void kiln_cpu_pool_destroy(kiln_cpu_pool *pool);

void kiln_cpu_pool_post(kiln_cpu_pool *pool, kiln_job *job);

/* As kiln_cpu_help and kiln_cpu_note_sleeper. */
void kiln_cpu_pool_help(kiln_cpu_pool *pool, const atomic_bool *done, kiln_job_filter *filter,
                        const void *data);
void kiln_cpu_pool_note_sleeper(kiln_cpu_pool *pool, bool asleep);

#endif
