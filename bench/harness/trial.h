/* Runs a problem on a runtime. A runtime has one trial at a time, and any failure is fatal. */
#ifndef KILN_BENCH_HARNESS_TRIAL_H
#define KILN_BENCH_HARNESS_TRIAL_H

#include "bench/harness/problem.h"

typedef struct {
    char name[128];
    unsigned compute_units;
} device_summary;

/* The environment chooses the device. write and read wait; launch does not. */
typedef struct {
    device_summary (*open)(void);
    void (*build)(const problem *p);
    void *(*allocate)(size_t bytes);
    void *(*allocate_pinned)(size_t bytes); /* optional; lasts as long as the process */
    void (*write)(void *memory, const void *from, size_t bytes);
    void (*read)(void *to, void *memory, size_t bytes);
    void (*launch)(const problem *p, const kiln_arg *args); /* args are the same every time */
    void (*wait)(void);
    void (*free)(void *memory);
    void (*close)(void);
} runtime;

extern const runtime kiln_runtime;
/* The same, but kernels come from the shared object that BENCH_STYLE names (bench/styles). */
extern const runtime styled_runtime;
extern const runtime opencl_runtime; /* OpenCL itself, with no Kiln in between */

typedef struct {
    const runtime *on;
    const problem *problem; /* prepared */
    void *memory[MAX_ARGUMENTS];
    kiln_arg args[MAX_ARGUMENTS];
    device_summary device;
    double start_seconds; /* to open the runtime, build, and launch once; data transfers left out */
} trial;

/* In seconds. */
double bench_now(void);

/* Puts the data on the device, builds the kernel, and runs it once. */
void trial_begin(trial *t, const runtime *on, const problem *p);
/* Launches the kernel chain times and waits. Gives the seconds that took. */
double trial_time(const trial *t, unsigned chain);
/* Gives the largest error among the outputs, and resets them for the next check. */
double trial_check(const trial *t);
void trial_end(const trial *t);

#endif
