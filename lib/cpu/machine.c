#include "lib/cpu/machine.h"

#include "arch/text.h"
#include "lib/support/base.h"

#include <cpuid.h>
#include <limits.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

/* Private arrays are in the scratch memory, so a kernel's frame holds little but spills. */
enum { KERNEL_STACK_BYTES = 512 << 10 };

void kiln_machine_name(char *name, size_t capacity)
{
    static const unsigned first_leaf = 0x80000002;
    unsigned brand[13] = {0};
    for (size_t i = 0; i < 3; i++)
        __cpuid(first_leaf + i, brand[4 * i], brand[4 * i + 1], brand[4 * i + 2], brand[4 * i + 3]);
    span text = trim(span_of((const char *)brand), BLANKS);
    (void)snprintf(name, capacity, "%.*s", SPAN_ARGS(text));
}

/* Reads up to two numbers from a file. Those that are missing, "max" or negative read as 0. */
static void read_numbers(const char *folder, const char *name, long numbers[2])
{
    char path[PATH_MAX] = "", text[64] = "";
    kiln_append(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "re");
    if (file) {
        (void)!fgets(text, sizeof text, file);
        (void)fclose(file);
    }
    char *rest = text;
    for (size_t i = 0; i < 2; i++) {
        long number = strtol(rest, &rest, 10);
        numbers[i] = number > 0 ? number : 0;
    }
}

static unsigned quota_of(const char *folder, bool unified)
{
    long quota[2], period[2];
    read_numbers(folder, unified ? "cpu.max" : "cpu.cfs_quota_us", quota);
    if (!unified && quota[0]) {
        read_numbers(folder, "cpu.cfs_period_us", period);
        quota[1] = period[0];
    }
    return quota[0] && quota[1] ? kiln_min(kiln_divide_up(quota[0], quota[1]), UINT_MAX) : UINT_MAX;
}

/* Any ancestor may hold the limit; in a container the group itself is mounted as the root. */
static unsigned quota_along(span group, bool unified)
{
    char folder[PATH_MAX] = "";
    kiln_append(folder, sizeof folder, "/sys/fs/cgroup%s", unified ? "" : "/cpu");
    const char *root_end = folder + strlen(folder);
    take_suffix(&group, "/");
    kiln_append(folder, sizeof folder, "%.*s", (int)span_length(group), group.at);
    unsigned least = quota_of(folder, unified);
    for (char *slash; (slash = strrchr(root_end, '/'));) {
        *slash = '\0';
        least = kiln_min(least, quota_of(folder, unified));
    }
    return least;
}

static bool lists_cpu(span controllers)
{
    do {
        if (span_is(take_until(&controllers, ","), "cpu"))
            return true;
    } while (take_prefix(&controllers, ","));
    return false;
}

/* Each line is "ID:CONTROLLERS:PATH", with no controllers for version 2. */
static unsigned cgroup_quota(void)
{
    unsigned least = UINT_MAX;
    FILE *file = fopen("/proc/self/cgroup", "re");
    if (!file)
        return least;
    for (char line[PATH_MAX]; fgets(line, sizeof line, file);) {
        span rest = trim(span_of(line), "\n");
        take_until(&rest, ":");
        take_prefix(&rest, ":");
        span controllers = take_until(&rest, ":");
        bool unified = span_length(controllers) == 0;
        if (take_prefix(&rest, ":") && (unified || lists_cpu(controllers)))
            least = kiln_min(least, quota_along(rest, unified));
    }
    (void)fclose(file);
    return least;
}

static unsigned cpus_of(pid_t process)
{
    cpu_set_t cpus;
    long count = sched_getaffinity(process, sizeof cpus, &cpus) == 0
                     ? CPU_COUNT(&cpus)
                     : sysconf(_SC_NPROCESSORS_ONLN);
    return count > 0 ? count : 1;
}

/* Launchers make each rank a process group, so this passes over any script that wraps it. */
static pid_t find_launcher(void)
{
    char path[64] = "";
    kiln_append(path, sizeof path, "/proc/%d/status", getpgrp());
    FILE *file = fopen(path, "re");
    long parent = 0;
    for (char line[256]; file && !parent && fgets(line, sizeof line, file);) {
        span rest = span_of(line);
        if (take_prefix(&rest, "ppid:"))
            parent = strtol(rest.at, NULL, 10);
    }
    if (file)
        (void)fclose(file);
    return parent > 0 ? (pid_t)parent : getppid();
}

/* A rank may be bound to cores of its own, to a socket that it shares, or not at all. Dividing the
 * launcher's CPUs, and not its own, is right for all three. */
unsigned kiln_machine_threads(const kiln_ranks *ranks)
{
    unsigned own = cpus_of(getpid()), shared = own;
    if (ranks->count > 1)
        shared = ranks->cpus ? ranks->cpus : kiln_max(own, cpus_of(find_launcher()));
    return kiln_min(own, kiln_max(kiln_min(shared, cgroup_quota()) / ranks->count, 1));
}

size_t kiln_machine_cache_bytes(unsigned threads)
{
    enum { USUAL_KIB = 32 << 10, THREADS_PER_CACHE = 16 };
    static atomic_long known_kib;
    if (!atomic_load(&known_kib)) {
        long kib[2];
        read_numbers("/sys/devices/system/cpu/cpu0/cache/index3", "size", kib);
        atomic_store(&known_kib, kib[0] ? kib[0] : USUAL_KIB);
    }
    return ((size_t)atomic_load(&known_kib) << 10) * kiln_divide_up(threads, THREADS_PER_CACHE);
}

bool kiln_thread_can_run_kernels(void)
{
    static _Thread_local struct {
        bool known;
        void *lowest;
        size_t bytes;
    } stack;
    pthread_attr_t attributes;
    if (!stack.known && pthread_getattr_np(pthread_self(), &attributes) == 0) {
        pthread_attr_getstack(&attributes, &stack.lowest, &stack.bytes);
        pthread_attr_destroy(&attributes);
    }
    stack.known = true;
    uintptr_t left = (uintptr_t)__builtin_frame_address(0) - (uintptr_t)stack.lowest;
    return left >= KERNEL_STACK_BYTES && left <= stack.bytes;
}
