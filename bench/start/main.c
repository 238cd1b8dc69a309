/* Times the whole process of saxpy, which checks its own result, with an empty cache and with a
 * warm one, on Kiln and on both OpenCL peers. They take turns. Then times compiling it. */
#include "config.h"

#include <ftw.h>
#include <glib.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { ROUNDS = 4 };
enum { COLD, WARM };

static const struct {
    const char *name, *program;
} entrants[] = {{"kiln", "saxpy"}, {"intel", "saxpy-opencl"}, {"pocl", "saxpy-opencl"}};
enum { ENTRANTS = G_N_ELEMENTS(entrants) };

typedef struct {
    double ms, mib, workers;
} figures;

static _Noreturn void fail(const char *who, const char *why)
{
    fprintf(stderr, "kiln-bench-start: %s: %s\n", who, why);
    exit(2);
}

static void set_environment(const char *name, const char *cache)
{
    g_autofree char *vendors =
        g_strdup_printf("%s/kiln-dev/%s/etc/OpenCL/vendors", g_get_user_cache_dir(), name);
    g_setenv("OCL_ICD_VENDORS", vendors, TRUE);
    g_setenv("POCL_CACHE_DIR", cache, TRUE);
    g_setenv("KILN_CACHE_DIR", cache, TRUE);
    g_setenv("KILN_DEVICE", "cpu", TRUE);
    g_setenv("KILN_LOG", "info", TRUE);
}

static figures run(int entrant, const char *cache)
{
    const char *name = entrants[entrant].name;
    g_autofree char *program = g_build_filename(BENCH_PROGRAMS, entrants[entrant].program, NULL);
    g_autoptr(GError) error = NULL;
    GPid child = 0;
    int errors = -1;
    set_environment(name, cache);

    gint64 began = g_get_monotonic_time();
    if (!g_spawn_async_with_pipes(NULL, (char *[]){program, NULL}, NULL,
                                  G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDOUT_TO_DEV_NULL, NULL,
                                  NULL, &child, NULL, NULL, &errors, &error))
        fail(name, error->message);
    int status = 0;
    struct rusage usage = {0};
    wait4(child, &status, 0, &usage);
    figures result = {(double)(g_get_monotonic_time() - began) / 1e3,
                      (double)usage.ru_maxrss / 1024, 0};

    char log[1 << 14] = "";
    if (read(errors, log, sizeof log - 1) < 0 || status != 0)
        fail(name, *log ? log : "the result is wrong");
    close(errors);
    for (const char *at = log; (at = strstr(at, "started the worker")); at++)
        result.workers++;
    return result;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    return remove(path);
}

/* Keeps the best time, and the worst of the rest. */
static void run_round(int entrant, figures kept[2])
{
    g_autoptr(GError) error = NULL;
    g_autofree char *cache = g_dir_make_tmp("kiln-bench-XXXXXX", &error);
    if (!cache)
        fail(entrants[entrant].name, error->message);
    for (int state = COLD; state <= WARM; state++) {
        figures now = run(entrant, cache);
        figures *so_far = &kept[state];
        *so_far = (figures){so_far->ms > 0 ? fmin(so_far->ms, now.ms) : now.ms,
                            fmax(so_far->mib, now.mib), fmax(so_far->workers, now.workers)};
    }
    nftw(cache, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

static void print_row(const char *label, double kiln, double intel, double pocl)
{
    printf("%-30s%10.1f%10.1f%10.1f%10.3f\n", label, kiln, intel, pocl, kiln / fmin(intel, pocl));
}

static double compile_ms(const char *compiler)
{
    const char *argv[] = {compiler,
                          "-O2",
                          "-I" BENCH_SOURCES "/include",
                          "-c",
                          BENCH_SOURCES "/tests/contract/saxpy.c",
                          "-o",
                          "/dev/null",
                          NULL};
    g_autoptr(GError) error = NULL;
    int status = 0;
    gint64 began = g_get_monotonic_time();
    if (!g_spawn_sync(NULL, (char **)argv, NULL, 0, NULL, NULL, NULL, NULL, &status, &error) ||
        !g_spawn_check_wait_status(status, &error))
        fail(compiler, error->message);
    return (double)(g_get_monotonic_time() - began) / 1e3;
}

static void compare_compilers(void)
{
    double own = INFINITY, plain = INFINITY;
    for (int round = 0; round < 2 * ROUNDS; round++) {
        own = fmin(own, compile_ms(BENCH_PROGRAMS "/../../bin/kiln-cc"));
        plain = fmin(plain, compile_ms(KILN_CLANG));
    }
    printf("Compiling it: kiln-cc %.1f ms, clang %.1f ms, ratio %.2f\n", own, plain, own / plain);
}

int main(void)
{
    figures all[ENTRANTS][2] = {0};
    for (int round = 0; round < ROUNDS; round++)
        for (int entrant = 0; entrant < ENTRANTS; entrant++)
            run_round(entrant, all[entrant]);

    const figures *kiln = all[0], *intel = all[1], *pocl = all[2];
    printf("%-30s%10s%10s%10s%10s\n", "saxpy, whole process", "kiln", "intel", "pocl", "/best");
    print_row("empty cache, ms", kiln[COLD].ms, intel[COLD].ms, pocl[COLD].ms);
    print_row("warm cache, ms", kiln[WARM].ms, intel[WARM].ms, pocl[WARM].ms);
    print_row("warm cache, peak MiB", kiln[WARM].mib, intel[WARM].mib, pocl[WARM].mib);
    printf("Kiln's workers: %.0f with an empty cache, %.0f with a warm one\n", kiln[COLD].workers,
           kiln[WARM].workers);
    compare_compilers();
    return 0;
}
