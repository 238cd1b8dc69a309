/* Whether what a process holds grows with the work that it has done. */
#include "bench/load/load.h"

#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { SAMPLES = 10 };

typedef enum { HEAP, RESIDENT, WORKERS, DESCRIPTORS, MAPPINGS, THREADS, COLUMNS } column;

/* Slack is for what comes and goes: threads that linger, their stacks, and malloc's arenas. */
static const struct {
    const char *title;
    long slack;
} columns[COLUMNS] = {
    [HEAP] = {"heap KiB", 256},         [RESIDENT] = {"resident KiB", 8192},
    [WORKERS] = {"workers' KiB", 8192}, [DESCRIPTORS] = {"descriptors", 0},
    [MAPPINGS] = {"mappings", 32},      [THREADS] = {"threads", 16},
};

typedef struct {
    long samples[SAMPLES][COLUMNS];
    unsigned count;
} history;

/* Gives "" for a process that has ended. */
static char *read_proc(const char *process, const char *name)
{
    g_autofree char *path = g_build_filename("/proc", process, name, NULL);
    char *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) ? text : g_strdup("");
}

static long status_field(const char *process, const char *field)
{
    g_autofree char *status = read_proc(process, "status");
    const char *line = strstr(status, field);
    return line ? strtol(line + strlen(field), NULL, 10) : 0;
}

static void measure(long sample[COLUMNS])
{
    struct mallinfo2 heap = mallinfo2();
    sample[HEAP] = (long)((heap.uordblks + heap.hblkhd) >> 10);
    sample[RESIDENT] = status_field("self", "VmRSS:");
    sample[THREADS] = status_field("self", "Threads:");
    g_autofree char *maps = read_proc("self", "maps");
    for (const char *at = maps; *at; at++)
        sample[MAPPINGS] += *at == '\n';
    g_autoptr(GDir) descriptors = g_dir_open("/proc/self/fd", 0, NULL);
    while (g_dir_read_name(descriptors))
        sample[DESCRIPTORS]++;
    g_autoptr(GDir) processes = g_dir_open("/proc", 0, NULL);
    for (const char *id; (id = g_dir_read_name(processes));)
        if (g_ascii_isdigit(*id) && status_field(id, "PPid:") == getpid())
            sample[WORKERS] += status_field(id, "VmRSS:");
}

static void take_sample(history *past, const char *unit, unsigned done)
{
    if (past->count == 0) {
        printf("%10s", unit);
        for (column c = 0; c < COLUMNS; c++)
            printf("%14s", columns[c].title);
        printf("\n");
    }
    long *sample = past->samples[past->count++];
    measure(sample);
    printf("%10u", done);
    for (column c = 0; c < COLUMNS; c++)
        printf("%14ld", sample[c]);
    printf("\n");
}

/* A leak lifts even the least of the last samples above the most of the first. */
static bool is_flat(const history *past)
{
    bool flat = true;
    for (column c = 0; c < COLUMNS; c++) {
        long early = 0, late = G_MAXLONG;
        for (int i = 0; i < 3; i++) {
            early = MAX(early, past->samples[i][c]);
            late = MIN(late, past->samples[SAMPLES - 1 - i][c]);
        }
        if (late > early + columns[c].slack) {
            printf("missed: %s grew from %ld to %ld\n", columns[c].title, early, late);
            flat = false;
        }
    }
    return flat;
}

/* Releases the module with its launch in flight. */
static void use_once(kiln_context *context, uint32_t bias)
{
    kiln_queue *queue = open_queue(context, false);
    uint32_t *cell = new_cells(queue, 1);
    kiln_kernel *step = new_step(context, bias);
    submit_step(queue, step, KILN_ARG(cell), 1, (kiln_events){0}, NULL);
    kiln_kernel_release(step);
    must(kiln_queue_wait(queue));
    must_equal(*cell, bias + 1, "a module's result");
    must(kiln_free(queue, cell));
    kiln_queue_release(queue);
}

/* Each module is new to the compiler. With each goes a launch of one that the cache has, or now and
 * then of a new one. */
bool load_modules(unsigned modules)
{
    enum { COMPILE_EVERY = 50 };
    history past = {0};
    for (unsigned done = 0; past.count < SAMPLES; take_sample(&past, "modules", done))
        for (; done < (uint64_t)modules * (past.count + 1) / SAMPLES; done++) {
            kiln_kernel_release(new_step(NULL, done));
            use_once(NULL, done - (done % COMPILE_EVERY));
        }
    return is_flat(&past);
}

static void replay_a_graph(void)
{
    kiln_queue *queue = open_queue(NULL, false);
    kiln_kernel *step = new_step(NULL, 0);
    uint32_t *cell = new_cells(queue, 1);
    kiln_graph *graph = NULL;
    must(kiln_graph_begin(queue));
    submit_step(queue, step, KILN_ARG(cell), 1, (kiln_events){0}, NULL);
    must(kiln_graph_end(queue, &graph));
    for (int i = 0; i < 3; i++)
        must(kiln_graph_replay(queue, graph, NULL, 0, NULL));
    kiln_graph_release(graph);
    kiln_kernel_release(step);
    must(kiln_queue_wait(queue));
    must_equal(*cell, 13, "a graph's result");
    must(kiln_free(queue, cell));
    kiln_queue_release(queue);
}

static kiln_status refuse(G_GNUC_UNUSED void *unused)
{
    return kiln_host_task_fail(KILN_ERROR_KERNEL, "on purpose");
}

static void fail_and_recover(void)
{
    static const char nonsense[] = "define nonsense";
    kiln_module *module = NULL;
    must_equal(kiln_module_register(NULL, nonsense, sizeof nonsense, NULL, &module),
               KILN_ERROR_COMPILE, "bad IR's status");
    kiln_queue *queue = open_queue(NULL, false);
    must(kiln_host_task(queue, refuse, NULL, NULL));
    must(kiln_queue_marker(queue, NULL));
    must_equal(kiln_queue_wait(queue), KILN_ERROR_KERNEL, "a failed task's status");
    kiln_queue_release(queue);
}

/* One round in ten starts a worker for the passing context, and compiles in both. */
static void do_a_bit_of_everything(unsigned round)
{
    kiln_context *passing = NULL;
    must(kiln_context_create(NULL, &passing));
    use_once(passing, 2 * (round / 10));
    kiln_context_release(passing);
    use_once(NULL, (2 * (round / 10)) + 1);
    crowd_run(NULL, 2000, round);
    replay_a_graph();
    fail_and_recover();
}

/* Rests between rounds, to leave the machine to others. */
bool load_soak(unsigned seconds)
{
    enum { REST_US = 200000 };
    history past = {0};
    gint64 start = g_get_monotonic_time(), period = (gint64)seconds * G_USEC_PER_SEC / SAMPLES;
    for (unsigned round = 0; past.count < SAMPLES; take_sample(&past, "rounds", round))
        do {
            do_a_bit_of_everything(round++);
            g_usleep(REST_US);
        } while (g_get_monotonic_time() < start + (period * (past.count + 1)));
    printf("%.0f processor seconds\n", cpu_seconds());
    return is_flat(&past);
}
