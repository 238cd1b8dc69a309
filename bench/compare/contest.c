#include "bench/compare/contest.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { ROUNDS = 5, LEAST_SAMPLES_PER_ROUND = 2 };
/* For the last entrant's threads to stop spinning. */
enum { PAUSE_MICROSECONDS = 10000 };

char *entrant_vendors(const entrant *e)
{
    return g_strdup_printf("%s/kiln-dev/%s/etc/OpenCL/vendors", g_get_user_cache_dir(), e->opencl);
}

static void set_environment(const contest *c, const entrant *e)
{
    g_autofree char *threads = g_strdup_printf("%u", c->threads);
    g_setenv("KILN_THREADS", threads, TRUE);
    g_setenv("POCL_CPU_MAX_CU_COUNT", threads, TRUE);
    g_setenv("OMP_NUM_THREADS", threads, TRUE);
    g_autofree char *style = g_strdup_printf("%s/%s.so", BENCH_STYLES, e->name);
    g_setenv("BENCH_STYLE", style, TRUE);

    g_autofree char *cache = g_build_filename(c->cache_dir, e->name, NULL);
    g_setenv("KILN_CACHE_DIR", cache, TRUE);
    g_setenv("POCL_CACHE_DIR", cache, TRUE);

    if (e->opencl) {
        g_autofree char *vendors = entrant_vendors(e);
        g_setenv("OCL_ICD_VENDORS", vendors, TRUE);
        g_setenv("KILN_DEVICE", "opencl", TRUE);
    } else if (e->rehearses) {
        g_setenv("KILN_ARCH", e->rehearses, TRUE);
        g_setenv("KILN_UNSUPPORTED_ARCH", "1", TRUE);
        g_setenv("ROCR_VISIBLE_DEVICES", "", TRUE);
        g_setenv("KILN_DEVICE", "gpu", TRUE);
    } else if (e->checks) {
        g_setenv("KILN_DEVICE", "check", TRUE);
        g_setenv("OCL_ICD_VENDORS", OCLGRIND_LIBRARY, TRUE);
        g_setenv("OCLGRIND_DATA_RACES", "1", TRUE);
        g_setenv("OCLGRIND_UNINITIALIZED", "1", TRUE);
        g_setenv("OCLGRIND_NUM_THREADS", threads, TRUE);
    } else {
        g_setenv("KILN_DEVICE", "cpu", FALSE);
    }
}

static double best_sample(const trial *t, sampling how, double budget_seconds)
{
    double best = INFINITY, spent = 0;
    for (int i = 0; i < LEAST_SAMPLES_PER_ROUND || spent < budget_seconds; i++) {
        double seconds = 0;
        for (unsigned wait = 0; wait < how.waits; wait++)
            seconds += trial_time(t, how.chain);
        spent += seconds;
        best = fmin(best, seconds / (how.waits * how.chain));
    }
    return best;
}

/* The score is the baton: only the process that holds it works. */
static bool pass(int channel, const score *s)
{
    return send(channel, s, sizeof *s, MSG_NOSIGNAL) == sizeof *s;
}

static bool receive(int channel, score *s)
{
    return recv(channel, s, sizeof *s, MSG_WAITALL) == sizeof *s;
}

static void compete(const contest *c, const entrant *e, const problem *p, sampling how, int channel)
{
    trial t;
    set_environment(c, e);
    problem own = *p;
    if (e->translate)
        e->translate(&own);
    trial_begin(&t, e->on, &own);
    score s = {.device = t.device,
               .start_seconds = t.start_seconds,
               .launch_seconds = INFINITY,
               .error = trial_check(&t)};
    for (int round = 0; round < ROUNDS; round++) {
        if (!pass(channel, &s) || !receive(channel, &s))
            return;
        s.launch_seconds = fmin(s.launch_seconds, best_sample(&t, how, c->seconds / ROUNDS));
    }
    s.error = fmax(s.error, trial_check(&t));
    trial_end(&t);
    s.finished = true;
    pass(channel, &s);
}

/* The parent never opens a runtime, so it has no threads, and children inherit the problem. */
static pid_t start(const contest *c, const entrant *e, const problem *p, sampling how, int *channel)
{
    int ends[2];
    fflush(stdout);
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        bench_fail("cannot make a socket pair: %s", g_strerror(errno));
    pid_t child = fork();
    if (child < 0)
        bench_fail("cannot start a process: %s", g_strerror(errno));
    if (child == 0) {
        close(ends[0]);
        g_set_prgname(e->name);
        compete(c, e, p, how, ends[1]);
        _exit(0);
    }
    close(ends[1]);
    *channel = ends[0];
    return child;
}

void contest_run(const contest *c, const problem *p, sampling how, score scores[MAX_ENTRANTS])
{
    pid_t children[MAX_ENTRANTS];
    int channels[MAX_ENTRANTS];
    size_t count = c->count;
    for (size_t i = 0; i < count; i++) {
        scores[i] = (score){0};
        children[i] = start(c, c->entrants[i], p, how, &channels[i]);
        receive(channels[i], &scores[i]);
    }
    for (int round = 0; round < ROUNDS; round++) {
        for (size_t i = 0; i < count; i++) {
            if (count > 1)
                g_usleep(PAUSE_MICROSECONDS);
            if (pass(channels[i], &scores[i]))
                receive(channels[i], &scores[i]);
        }
    }
    for (size_t i = 0; i < count; i++) {
        int status = 0;
        close(channels[i]);
        if (waitpid(children[i], &status, 0) > 0 && WIFSIGNALED(status))
            fprintf(stderr, "%s: %s: %s\n", c->entrants[i]->name, p->name,
                    g_strsignal(WTERMSIG(status)));
    }
}
