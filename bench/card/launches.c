/* What it costs to launch a kernel that does nothing, on an in-order queue. */
#include "bench/card/card.h"

#include <math.h>
#include <stdio.h>

enum { WARMING_BATCHES = 5, BATCHES = 30, BATCH = 200 };
/* Counts are means, so they include what is done only once in hundreds of launches. */
static const double RARE = 0.05;

/* For one launch: the best batch's seconds, and the counts' means. */
typedef struct {
    double submit, chained, waited;
    double calls, allocations;
} costs;

typedef struct {
    const card *card;
    costs alone;       /* Kiln in a thread that makes no calls of the driver itself */
    costs side[SIDES]; /* with the driver's context current */
} survey;

static void run_batch(const trial *t, call_counter *calls, costs *c)
{
    uint64_t calls_before = calls ? calls(NULL) : 0, allocations_before = allocation_count();
    double began = bench_now();
    for (int i = 0; i < BATCH; i++)
        t->on->launch(t->problem, t->args);
    c->submit = fmin(c->submit, (bench_now() - began) / BATCH);
    c->calls += (double)(calls ? calls(NULL) - calls_before : 0) / (BATCH * BATCHES);
    c->allocations += (double)(allocation_count() - allocations_before) / (BATCH * BATCHES);
    t->on->wait();
    c->chained = fmin(c->chained, (bench_now() - began) / BATCH);
    if (calls)
        return;

    double seconds = 0;
    for (int i = 0; i < BATCH; i++)
        seconds += trial_time(t, 1);
    c->waited = fmin(c->waited, seconds / BATCH);
}

static void take_turns(const card *on, const trial *trials, size_t count, costs *results)
{
    call_counter *calls = double_call_counter(on->selector);
    for (int batch = 0; batch < WARMING_BATCHES + BATCHES; batch++) {
        for (size_t i = 0; i < count; i++) {
            if (batch <= WARMING_BATCHES)
                results[i] = (costs){.submit = NAN, .chained = NAN, .waited = NAN};
            run_batch(&trials[i], calls, &results[i]);
        }
    }
}

static void run_survey(void *data)
{
    static const char ir[] = "define void @empty() \"kiln-kernel\" { ret void }";
    survey *s = data;
    g_autoptr(GBytes) code = g_bytes_new_static(ir, sizeof ir);
    const problem empty = {
        .name = "empty", .ir = code, .global = KILN_RANGE(64), .local = KILN_RANGE(64)};
    g_setenv("FAKE_GPU_SKIP_KERNELS", "1", TRUE);
    bool counting = s->card->is_double && start_counting_allocations();

    trial trials[SIDES];
    trial_begin(&trials[KILN], &kiln_runtime, &empty);
    if (counting && allocation_count() == 0)
        bench_fail("Kiln has started, yet no allocation was seen: the count cannot be trusted");
    take_turns(s->card, trials, 1, &s->alone);
    if (s->card->driver) {
        trial_begin(&trials[PEER], s->card->driver, &empty);
        take_turns(s->card, trials, SIDES, s->side);
        trial_end(&trials[PEER]);
    }
    trial_end(&trials[KILN]);
    if (!counting)
        s->alone.allocations = s->side[KILN].allocations = NAN;
}

static void print_host_costs(const char *label, const costs *c, double driver_seconds)
{
    printf("%-30s%12.3f%12.2f%12.2f\n", label, (c->submit - driver_seconds) * 1e6, c->calls,
           c->allocations);
}

static void report_on_double(const survey *s)
{
    const costs *kiln = s->card->driver ? &s->side[KILN] : &s->alone;
    printf("\n%-30s%12s%12s%12s\n", "Kiln's own cost of a launch", "host us", "calls", "mallocs");
    if (s->card->driver) {
        print_host_costs("context current", kiln, s->side[PEER].submit);
        print_host_costs("no context current", &s->alone, s->side[PEER].submit);
        puts("The double's time for a bare cuLaunchKernel has been taken off.");
        print_goal("one call of the driver, where its context is current", kiln->calls < 1 + RARE);
    } else {
        print_host_costs("with the double's calls", kiln, 0);
    }
    if (!isnan(kiln->allocations))
        print_goal("no allocation", kiln->allocations < RARE);
}

static void report_on_hardware(const survey *s)
{
    const entrant driver = {.name = "driver", .on = s->card->driver};
    const contest sides = columns(&driver);
    const costs *kiln = driver.on ? &s->side[KILN] : &s->alone, *peer = &s->side[PEER];
    table times = table_begin(&sides, "An empty kernel's launch, us", 1e-6);
    table_row(&times, "to submit", (double[MAX_ENTRANTS]){kiln->submit, peer->submit});
    table_row(&times, "chained", (double[MAX_ENTRANTS]){kiln->chained, peer->chained});
    table_row(&times, "with a wait", (double[MAX_ENTRANTS]){kiln->waited, peer->waited});
    if (!driver.on)
        return;
    table_row(&times, "to submit, no context current",
              (double[MAX_ENTRANTS]){s->alone.submit, peer->submit});
    print_goal("submitting within 1 us of cuLaunchKernel", kiln->submit <= peer->submit + 1e-6);
    print_goal("the same with a wait", kiln->waited <= peer->waited + 1e-6);
}

unsigned report_launches(const card *c)
{
    survey s = {.card = c};
    if (!run_apart("launches", run_survey, &s, sizeof s))
        return 1;
    if (c->is_double)
        report_on_double(&s);
    else
        report_on_hardware(&s);
    return 0;
}
