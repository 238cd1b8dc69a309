/* Runs the workload and the kernels from other fields on Kiln and its peers, checks every output,
 * and prints times and ratios. */
#include "bench/compare/ceiling.h"
#include "bench/compare/chart.h"
#include "bench/compare/languages.h"
#include "bench/compare/table.h"

#include <errno.h>
#include <ftw.h>
#include <math.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>

#define LAUNCH "launch" /* selects the launch costs, as if they were a kernel */

static const entrant known_entrants[MAX_ENTRANTS] = {
    {.name = "kiln", .on = &kiln_runtime},
    {.name = "intel", .on = &opencl_runtime, .opencl = "intel"},
    {.name = "pocl", .on = &opencl_runtime, .opencl = "pocl"},
    {.name = "kiln-intel", .on = &kiln_runtime, .opencl = "intel"},
    {.name = "kiln-pocl", .on = &kiln_runtime, .opencl = "pocl"},
    {.name = "rehearsal", .on = &kiln_runtime, .rehearses = "gfx908"},
    {.name = "check", .on = &kiln_runtime, .checks = true},
    {.name = "oclgrind", .on = &opencl_runtime, .checks = true},
    {.name = "kiln-c", .on = &styled_runtime},
    {.name = "openmp", .on = &styled_runtime},
    {.name = "as-c", .on = &kiln_runtime, .translate = translate_to_c},
    {.name = "as-cuda", .on = &kiln_runtime, .translate = translate_to_cuda},
};

static unsigned failures;

void bench_fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    fprintf(stderr, "%s: %s\n", g_get_prgname(), message);
    exit(2);
}

static const entrant *find_entrant(const char *name)
{
    for (size_t i = 0; i < MAX_ENTRANTS; i++) {
        const entrant *e = &known_entrants[i];
        if (g_ascii_strcasecmp(e->name, name) != 0)
            continue;
        g_autofree char *vendors = e->opencl ? entrant_vendors(e) : NULL;
        if (vendors && !g_file_test(vendors, G_FILE_TEST_IS_DIR))
            bench_fail("%s is not installed: put micromamba on PATH and run scripts/bench, or "
                       "leave it out with --runtimes",
                       e->opencl);
        if (e->checks && e->on == &opencl_runtime &&
            !g_file_test(OCLGRIND_LIBRARY, G_FILE_TEST_EXISTS))
            bench_fail("Oclgrind is not installed: install Debian's package oclgrind");
        return e;
    }
    bench_fail("there is no runtime '%s'; --help lists them", name);
}

static void choose_entrants(contest *c, const char *list)
{
    g_auto(GStrv) names = g_strsplit_set(list, ",; ", -1);
    for (char **name = names; *name; name++) {
        if (!**name)
            continue;
        if (c->count == MAX_ENTRANTS)
            bench_fail("--runtimes takes %d at most", MAX_ENTRANTS);
        c->entrants[c->count++] = find_entrant(*name);
    }
    if (c->count == 0)
        bench_fail("--runtimes names none");
}

static bool is_chosen(char **kernels, const char *name)
{
    return !kernels || g_strv_contains((const char *const *)kernels, name);
}

typedef struct {
    const char *name;
    double launch[MAX_ENTRANTS], start[MAX_ENTRANTS]; /* NAN for an entrant that failed */
    const problem *of;
    ceiling least;
} times;

static times measure(const contest *c, const problem *p, sampling how)
{
    static bool introduced;
    score scores[MAX_ENTRANTS];
    times result = {.name = p->name};
    contest_run(c, p, how, scores);
    for (size_t i = 0; i < c->count; i++) {
        const score *s = &scores[i];
        const char *who = c->entrants[i]->name;
        if (!introduced)
            printf("%s: %s, %u compute units\n", who, s->device.name, s->device.compute_units);
        bool right = s->finished && s->error <= p->tolerance;
        if (!s->finished)
            printf("FAILED: %s did not finish on %s\n", p->name, who);
        else if (!right)
            printf("WRONG: %s on %s has error %.3g, over %g\n", p->name, who, s->error,
                   p->tolerance);
        failures += !right;
        result.launch[i] = right ? s->launch_seconds : NAN;
        result.start[i] = right ? s->start_seconds : NAN;
    }
    introduced = true;
    return result;
}

/* What is wanted besides the times. */
typedef struct {
    gboolean ceilings;
    GArray *bars;
} extras;

static void print_ceilings(const GArray *rows)
{
    printf("\n%-30s%12s%12s%12s\n", "Ceiling", "ms", "bound by", "share");
    for (unsigned i = 0; i < rows->len; i++) {
        const times *row = &g_array_index(rows, times, i);
        printf("%-30s%12.3f%12s%11.0f%%\n", row->name, row->least.seconds * 1e3, row->least.bound,
               100 * row->least.seconds / row->launch[0]);
    }
}

static void add_bars(const contest *c, const GArray *rows, GArray *bars)
{
    unsigned series = bars->len > 0;
    for (unsigned i = 0; i < rows->len; i++) {
        const times *row = &g_array_index(rows, times, i);
        bar b = {row->name, NAN, series};
        for (size_t peer = 1; peer < c->count; peer++)
            b.speed_up = fmin(b.speed_up, row->launch[peer] / row->launch[0]);
        g_array_append_val(bars, b);
    }
}

/* Others share the machine's memory, so each is the least of several, taken seconds apart. */
static void measure_ceilings(const contest *c, GArray *rows)
{
    enum { SWEEPS = 8 };
    for (int sweep = 0; sweep < SWEEPS; sweep++)
        for (times *row = (times *)rows->data; row < (times *)rows->data + rows->len; row++) {
            ceiling now = ceiling_measure(row->of, c->threads);
            if (sweep == 0 || now.seconds < row->least.seconds)
                row->least = now;
        }
}

static void compare_kernels(const contest *c, const GPtrArray *problems, char **kernels,
                            const extras *also)
{
    g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(times));
    table launches = {0};
    for (unsigned i = 0; i < problems->len; i++) {
        problem *p = problems->pdata[i];
        if (!is_chosen(kernels, p->name))
            continue;
        problem_prepare(p);
        times row = measure(c, p, (sampling){.waits = 1, .chain = 1});
        problem_unprepare(p);
        row.of = p;
        if (rows->len == 0)
            launches = table_begin(c, "Launch and wait, ms", 1e-3);
        table_row(&launches, p->name, row.launch);
        g_array_append_val(rows, row);
    }
    if (rows->len == 0)
        return;
    table_mean(&launches);
    add_bars(c, rows, also->bars);
    if (also->ceilings) {
        measure_ceilings(c, rows);
        print_ceilings(rows);
    }

    table starts = table_begin(c, "Open, build, first launch, ms", 1e-3);
    for (unsigned i = 0; i < rows->len; i++)
        table_row(&starts, g_array_index(rows, times, i).name, g_array_index(rows, times, i).start);
    table_mean(&starts);
}

static bool translates(const contest *c)
{
    bool any = false;
    for (size_t i = 0; i < c->count; i++)
        any = any || c->entrants[i]->translate;
    return any;
}

static void compare_launch_costs(const contest *c)
{
    const sampling one_by_one = {.waits = 200, .chain = 1}, chained = {.waits = 1, .chain = 1000};
    problem empty = {.name = "empty",
                     .source = "__kernel void empty(void) {}",
                     .global = KILN_RANGE(64),
                     .local = KILN_RANGE(64)};
    times cold = measure(c, &empty, one_by_one), warm = measure(c, &empty, chained);
    table costs = table_begin(c, "An empty kernel's launch, us", 1e-6);
    table_row(&costs, "1 group, with a wait", cold.launch);
    table_row(&costs, "1 group, chained", warm.launch);
    empty.global = KILN_RANGE(256 * 64);
    table_row(&costs, "256 groups, with a wait", measure(c, &empty, one_by_one).launch);
    table_row(&costs, "256 groups, chained", measure(c, &empty, chained).launch);

    table starts = table_begin(c, "An empty kernel's start, ms", 1e-3);
    table_row(&starts, "empty cache", cold.start);
    table_row(&starts, "warm cache", warm.start);
}

/* Keeps this process and its children to the first few CPUs, or all for 0. Gives their number.
 * Intel's runtime takes its thread count from nothing else. */
static unsigned confine_to_cpus(int wanted)
{
    cpu_set_t set;
    if (sched_getaffinity(0, sizeof set, &set) != 0)
        bench_fail("cannot read the affinity mask: %s", g_strerror(errno));
    if (wanted < 0 || wanted > CPU_COUNT(&set))
        bench_fail("--threads must be from 1 to %d", CPU_COUNT(&set));
    for (int cpu = CPU_SETSIZE - 1; wanted && CPU_COUNT(&set) > wanted; cpu--)
        CPU_CLR(cpu, &set);
    if (sched_setaffinity(0, sizeof set, &set) != 0)
        bench_fail("cannot set the affinity mask: %s", g_strerror(errno));
    return CPU_COUNT(&set);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    return remove(path);
}

int main(int argc, char **argv)
{
    g_autofree char *runtimes = NULL;
    g_autofree char *manifest = NULL;
    g_auto(GStrv) kernels = NULL;
    g_autofree char *chart = NULL;
    g_autoptr(GArray) bars = g_array_new(FALSE, FALSE, sizeof(bar));
    extras also = {.bars = bars};
    int threads = 0;
    contest c = {.seconds = 0.25};
    const GOptionEntry options[] = {
        {"runtimes", 'r', 0, G_OPTION_ARG_STRING, (void *)&runtimes,
         "Of kiln, intel, pocl, kiln-intel, kiln-pocl, rehearsal, check, oclgrind, kiln-c, "
         "openmp, as-c and as-cuda (default: the first three)",
         "LIST"},
        {"threads", 't', 0, G_OPTION_ARG_INT, &threads, "For each (default: every CPU)", "N"},
        {"seconds", 's', 0, G_OPTION_ARG_DOUBLE, &c.seconds,
         "Of timing, for each kernel and runtime (default: 0.25)", "S"},
        {"manifest", 'm', 0, G_OPTION_ARG_FILENAME, (void *)&manifest, "Other kernels or sizes",
         "FILE"},
        {"ceilings", 'c', 0, G_OPTION_ARG_NONE, &also.ceilings,
         "Show each kernel's share of what the machine could do", NULL},
        {"chart", 0, 0, G_OPTION_ARG_FILENAME, (void *)&chart, "Draw the speed-ups as SVG", "FILE"},
        {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_STRING_ARRAY, (void *)&kernels, NULL,
         "[KERNEL...]"},
        G_OPTION_ENTRY_NULL,
    };
    g_autoptr(GOptionContext) parser = g_option_context_new("- compare Kiln with its peers");
    g_option_context_set_description(
        parser, "The kernel '" LAUNCH "' stands for the costs of launching and starting.\n"
                "kiln runs on KILN_DEVICE, or else on cpu; kiln-intel and kiln-pocl are Kiln's\n"
                "opencl device on those runtimes. Ratios are the first runtime's time over the\n"
                "others', so below 1 it is the faster. rehearsal is Kiln rehearsing gfx908.\n"
                "check is the checking device, and oclgrind has the matching checks on.\n"
                "as-c and as-cuda are kiln, with the workload in those languages.\n"
                "kiln-c is the same source as single-source C, and openmp as an OpenMP loop.\n");
    g_option_context_add_main_entries(parser, options, NULL);
    g_autoptr(GError) error = NULL;
    if (!g_option_context_parse(parser, &argc, &argv, &error))
        bench_fail("%s", error->message);
    c.threads = confine_to_cpus(threads);
    choose_entrants(&c, runtimes ? runtimes : "kiln,intel,pocl");

    g_autoptr(GPtrArray) problems =
        manifest_read(manifest ? manifest : BENCH_FOLDER "/workload/manifest.txt");
    g_autoptr(GPtrArray) others =
        manifest ? g_ptr_array_new() : manifest_read(BENCH_FOLDER "/fields/manifest.txt");
    for (char **name = kernels; name && *name; name++)
        if (!g_str_equal(*name, LAUNCH) && !manifest_has(problems, *name) &&
            !manifest_has(others, *name))
            bench_fail("the manifest has no kernel '%s'", *name);

    g_autofree char *cache_dir = g_dir_make_tmp("kiln-bench-XXXXXX", &error);
    if (!cache_dir)
        bench_fail("%s", error->message);
    c.cache_dir = cache_dir;
    compare_kernels(&c, problems, kernels, &also);
    compare_kernels(&c, others, kernels, &also);
    if (chart)
        chart_write(chart, (const bar *)bars->data, bars->len);
    if (is_chosen(kernels, LAUNCH) && !translates(&c))
        compare_launch_costs(&c);
    nftw(cache_dir, remove_entry, 16, FTW_DEPTH | FTW_PHYS);

    printf("\n%u wrong or failed\n", failures);
    return failures > 0;
}
