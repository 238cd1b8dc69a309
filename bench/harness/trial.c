#include "bench/harness/trial.h"

#include <time.h>

double bench_now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static void upload(const trial *t, size_t index)
{
    const argument *arg = &t->problem->arguments[index];
    t->on->write(t->memory[index], arg->initial, argument_bytes(arg));
}

void trial_begin(trial *t, const runtime *on, const problem *p)
{
    *t = (trial){.on = on, .problem = p};
    double began = bench_now();
    t->device = on->open();
    on->build(p);
    t->start_seconds = bench_now() - began;

    for (size_t i = 0; i < p->argument_count; i++) {
        const argument *arg = &p->arguments[i];
        if (arg->role == ROLE_VALUE || arg->role == ROLE_LOCAL) {
            t->args[i] = (kiln_arg){.value = arg->initial, .bytes = argument_bytes(arg)};
        } else {
            t->memory[i] = on->allocate(argument_bytes(arg));
            t->args[i] = KILN_ARG(t->memory[i]);
            upload(t, i);
        }
    }
    t->start_seconds += trial_time(t, 1);
}

double trial_time(const trial *t, unsigned chain)
{
    for (size_t i = 0; i < t->problem->argument_count; i++)
        if (t->problem->arguments[i].role == ROLE_INOUT)
            upload(t, i);
    double began = bench_now();
    for (unsigned i = 0; i < chain; i++)
        t->on->launch(t->problem, t->args);
    t->on->wait();
    return bench_now() - began;
}

double trial_check(const trial *t)
{
    double worst = 0;
    for (size_t i = 0; i < t->problem->argument_count; i++) {
        const argument *arg = &t->problem->arguments[i];
        if (!arg->expected)
            continue;
        g_autofree void *got = g_malloc(argument_bytes(arg));
        t->on->read(got, t->memory[i], argument_bytes(arg));
        double error = output_error(arg, got);
        worst = MAX(worst, error);
        upload(t, i);
    }
    return worst;
}

void trial_end(const trial *t)
{
    for (size_t i = 0; i < t->problem->argument_count; i++)
        if (t->memory[i])
            t->on->free(t->memory[i]);
    t->on->close();
}
