#include "bench/card/card.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { JOB_SECONDS = 60 };

bool run_apart(const char *what, void (*job)(void *data), void *data, size_t bytes)
{
    void *shared = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    fflush(stdout);
    pid_t child = shared == MAP_FAILED ? -1 : fork();
    if (child < 0)
        bench_fail("cannot start a process: %s", g_strerror(errno));
    if (child == 0) {
        alarm(JOB_SECONDS);
        job(data);
        memcpy(shared, data, bytes);
        fflush(stdout);
        _exit(0);
    }
    int status = -1;
    waitpid(child, &status, 0);
    if (status == 0)
        memcpy(data, shared, bytes);
    else if (!WIFSIGNALED(status))
        printf("FAILED: %s\n", what);
    else if (WTERMSIG(status) == SIGALRM)
        printf("FAILED: %s took over %d seconds\n", what, JOB_SECONDS);
    else
        printf("FAILED: %s: %s\n", what, g_strsignal(WTERMSIG(status)));
    munmap(shared, bytes);
    return status == 0;
}

contest columns(const entrant *peer)
{
    static const entrant kiln = {.name = "kiln", .on = &kiln_runtime};
    return (contest){.entrants = {&kiln, peer}, .count = peer->on ? SIDES : 1};
}

void print_goal(const char *goal, bool met)
{
    printf("Goal: %s: %s\n", goal, met ? "met" : "MISSED");
}

call_counter *double_call_counter(const char *selector)
{
    const char *name = g_str_has_prefix(selector, "cuda")  ? "libcuda.so.1"
                       : g_str_has_prefix(selector, "hsa") ? "libhsa-runtime64.so.1"
                                                           : NULL;
    void *library = name ? dlopen(name, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    return library ? (call_counter *)dlsym(library, "fake_gpu_calls") : NULL;
}
