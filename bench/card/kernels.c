/* The workload's kernels, from Kiln and from nvcc. */
#include "bench/card/card.h"

#include <math.h>
#include <stdio.h>

/* Launches are chained so that the device never idles, and the time is the kernel's alone. */
enum { ROUNDS = 8, CHAIN = 10 };

typedef struct {
    const contest *sides;
    problem *problem;
    bool timed;
    double seconds[MAX_ENTRANTS], error[SIDES];
} race;

static void run_race(void *data)
{
    race *r = data;
    size_t sides = r->sides->count;
    trial trials[SIDES];
    problem_prepare(r->problem);
    for (size_t i = 0; i < sides; i++) {
        trial_begin(&trials[i], r->sides->entrants[i]->on, r->problem);
        r->error[i] = trial_check(&trials[i]);
    }
    for (int round = 0; r->timed && round < ROUNDS; round++)
        for (size_t i = 0; i < sides; i++)
            r->seconds[i] = fmin(r->seconds[i], trial_time(&trials[i], CHAIN) / CHAIN);
    for (size_t i = 0; i < sides; i++) {
        if (r->timed) {
            trial_time(&trials[i], 1);
            r->error[i] = fmax(r->error[i], trial_check(&trials[i]));
        }
        trial_end(&trials[i]);
    }
}

static unsigned discard_wrong_results(race *r)
{
    unsigned wrong = 0;
    for (size_t i = 0; i < r->sides->count; i++) {
        if (r->error[i] <= r->problem->tolerance)
            continue;
        printf("WRONG: %s from %s has error %.3g, over %g\n", r->problem->name,
               r->sides->entrants[i]->name, r->error[i], r->problem->tolerance);
        r->seconds[i] = NAN;
        wrong++;
    }
    return wrong;
}

unsigned report_kernels(const card *c, const GPtrArray *problems, char **chosen)
{
    const entrant nvcc = {.name = "nvcc", .on = c->nvcc};
    const contest sides = columns(&nvcc);
    table times = {0};
    unsigned failures = 0;
    if (c->is_double)
        puts("\nKernels, not timed");
    else
        times = table_begin(&sides, "Kernels, ms", 1e-3);

    for (unsigned i = 0; i < problems->len; i++) {
        problem *p = problems->pdata[i];
        if (chosen && !g_strv_contains((const char *const *)chosen, p->name))
            continue;
        race r = {&sides, p, !c->is_double, .seconds = {NAN, NAN}};
        unsigned wrong = run_apart(p->name, run_race, &r, sizeof r) ? discard_wrong_results(&r) : 1;
        failures += wrong;
        if (r.timed)
            table_row(&times, p->name, r.seconds);
        else if (!wrong)
            printf("%-30sright from kiln%s\n", p->name, c->nvcc ? " and nvcc" : "");
    }
    table_mean(&times);
    if (c->nvcc && times.rows == problems->len)
        print_goal("a geometric mean no worse than nvcc's",
                   times.log_sums[KILN] <= times.log_sums[PEER]);
    return failures;
}
