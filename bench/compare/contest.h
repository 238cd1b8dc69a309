/* Times one problem on several runtimes. Each gets a new process, and they take turns, so that a
 * drift in the machine's speed meets them all. */
#ifndef KILN_BENCH_COMPARE_CONTEST_H
#define KILN_BENCH_COMPARE_CONTEST_H

#include "bench/harness/trial.h"

typedef struct {
    const char *name;
    const runtime *on;
    const char *opencl;    /* the conda prefix of the OpenCL runtime that it uses, or NULL */
    const char *rehearses; /* an architecture, or NULL */
    bool checks;           /* it looks for faults: Kiln's checking device, or Oclgrind */
    void (*translate)(problem *p); /* or NULL, for OpenCL C */
} entrant;

enum { MAX_ENTRANTS = 12 };

typedef struct {
    const entrant *entrants[MAX_ENTRANTS];
    size_t count;
    unsigned threads;
    double seconds;        /* of timing, for each entrant */
    const char *cache_dir; /* each entrant keeps compiled kernels in its own folder there */
} contest;

/* One sample is the mean over some waits, each for a chain of launches. */
typedef struct {
    unsigned waits, chain;
} sampling;

typedef struct {
    bool finished;
    device_summary device;
    double start_seconds;
    double launch_seconds; /* the best sample */
    double error;          /* the largest, after the first launch and after the last */
} score;

#define OCLGRIND_LIBRARY "/usr/lib/oclgrind/liboclgrind-rt-icd.so"

/* Where the OpenCL loader finds the entrant's runtime. To be freed. */
char *entrant_vendors(const entrant *e);

void contest_run(const contest *c, const problem *p, sampling how, score scores[MAX_ENTRANTS]);

#endif
