/* Compares the two simulations of samples/ on the CPU with the same algorithms in OpenMP, at two
 * sizes ten times apart. Each run is a process, and the entrants take turns. */
#include <glib.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { ROUNDS = 3, RESULTS = 2, MOST_PHASES = 2 };
enum { SMALL, LARGE, SIZES };
enum { KILN, OPENMP, FAST_MATH, ENTRANTS };

static const char *const entrants[ENTRANTS] = {"kiln", "openmp", "fast-math"};

typedef struct {
    const char *name, *unit;
    int sizes[SIZES]; /* the work grows with their square */
    const char *phases[MOST_PHASES];
} application;

static const application applications[] = {
    {"poisson", "rings", {400, 1265}, {"assembly", "step"}},
    {"hydro", "cells", {640, 2048}, {"step"}},
};

typedef struct {
    double results[RESULTS], ms[MOST_PHASES], mib;
} figures;

static _Noreturn void fail(const char *who, const char *why)
{
    fprintf(stderr, "kiln-bench-applications: %s: %s\n", who, why);
    exit(1);
}

static figures run(const application *app, int entrant, int size)
{
    g_autofree char *program =
        g_strdup_printf("%s/%s-%s", BENCH_APPLICATIONS, app->name, entrants[entrant]);
    g_autofree char *argument = g_strdup_printf("%d", size);
    g_autoptr(GError) error = NULL;
    GPid child = 0;
    int output = -1, status = 0;
    if (!g_spawn_async_with_pipes(NULL, (char *[]){program, argument, NULL}, NULL,
                                  G_SPAWN_DO_NOT_REAP_CHILD, NULL, NULL, &child, NULL, &output,
                                  NULL, &error))
        fail(program, error->message);
    struct rusage usage = {0};
    char line[256] = "", *rest = line;
    if (wait4(child, &status, 0, &usage) < 0 || status != 0 ||
        read(output, line, sizeof line - 1) <= 0)
        fail(program, "it gave no result");
    close(output);

    figures got = {.mib = (double)usage.ru_maxrss / 1024};
    for (int i = 0; i < RESULTS; i++)
        got.results[i] = strtod(rest, &rest);
    for (int i = 0; i < MOST_PHASES; i++)
        got.ms[i] = strtod(rest, &rest);
    return got;
}

static void contest(const application *app, int size, figures best[ENTRANTS])
{
    for (int round = 0; round < ROUNDS; round++)
        for (int entrant = 0; entrant < ENTRANTS; entrant++) {
            figures now = run(app, entrant, size);
            for (int i = 0; i < MOST_PHASES && round > 0; i++)
                now.ms[i] = fmin(now.ms[i], best[entrant].ms[i]);
            best[entrant] = now;
            for (int i = 0; i < RESULTS; i++)
                if (!(fabs(now.results[i] / best[KILN].results[i] - 1) < 1e-6))
                    fail(app->name, "the entrants' results differ");
        }
}

static void print_row(const char *what, const char *unit, double kiln, double openmp, double fast)
{
    printf("  %-8s %-4s%10.2f%10.2f%10.2f%10.2f%12.2f\n", what, unit, kiln, openmp, fast,
           kiln / openmp, kiln / fast);
}

static void compare(const application *app)
{
    figures best[SIZES][ENTRANTS];
    for (int size = SMALL; size < SIZES; size++) {
        printf("%s, %d %s\n", app->name, app->sizes[size], app->unit);
        const figures *f = best[size];
        contest(app, app->sizes[size], best[size]);
        for (int i = 0; i < MOST_PHASES && app->phases[i]; i++)
            print_row(app->phases[i], "ms", f[KILN].ms[i], f[OPENMP].ms[i], f[FAST_MATH].ms[i]);
        print_row("peak", "MiB", f[KILN].mib, f[OPENMP].mib, f[FAST_MATH].mib);
    }
    printf("%s, growth at %.1f times the size\n", app->name,
           pow((double)app->sizes[LARGE] / app->sizes[SMALL], 2));
    for (int i = 0; i <= MOST_PHASES; i++) {
        const char *what = i < MOST_PHASES ? app->phases[i] : "peak";
        if (!what)
            continue;
        printf("  %-13s", what);
        for (int entrant = 0; entrant < ENTRANTS; entrant++) {
            const figures *small = &best[SMALL][entrant], *large = &best[LARGE][entrant];
            printf("%10.2f",
                   i < MOST_PHASES ? large->ms[i] / small->ms[i] : large->mib / small->mib);
        }
        printf("\n");
    }
}

int main(int argc, char **argv)
{
    const application *first = applications, *end = first + G_N_ELEMENTS(applications);
    while (argc > 1 && first < end && g_ascii_strcasecmp(first->name, argv[1]) != 0)
        first++;
    if (argc > 2 || first == end) {
        fprintf(stderr, "usage: scripts/bench applications [poisson | hydro]\n");
        return 2;
    }
    g_setenv("KILN_DEVICE", "cpu", TRUE);
    setlinebuf(stdout);
    printf("%15s%10s%10s%10s%10s%12s\n", "", entrants[KILN], entrants[OPENMP], entrants[FAST_MATH],
           "/openmp", "/fast-math");
    for (const application *app = first; app < (argc > 1 ? first + 1 : end); app++)
        compare(app);
    return 0;
}
