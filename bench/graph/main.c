/* Times a graph of 100 small kernels on the CPU against submitting the same kernels, each way until
 * the wait ends. Fails if a result is wrong, or if the graph costs more than half as much. */
#include <glib.h>
#include <kiln.h>
#include <stdio.h>
#include <stdlib.h>

enum { KERNELS = 100, ITEMS = 256, BRANCHES = 4, BATCH = 50, TURNS = 40 };

static const char source[] =
    "kernel void add(global uint *x, uint y) { x[get_global_id(0)] += y; }";

typedef struct {
    kiln_queue *queue;
    kiln_kernel *add;
    kiln_graph *graph;
    uint32_t *cells;
    size_t branches; /* chains that are independent of each other */
    uint32_t total;
} trial;

static void must(kiln_status status)
{
    if (status == KILN_OK)
        return;
    (void)fprintf(stderr, "%s\n", kiln_error_message());
    exit(1);
}

static void submit(const trial *t, uint32_t value, bool binds)
{
    kiln_event *last[BRANCHES] = {0};
    for (size_t i = 0; i < KERNELS; i++) {
        size_t branch = i % t->branches;
        uint32_t *x = t->cells + branch * ITEMS;
        kiln_event *before = last[branch];
        must(kiln_launch(t->queue, t->add, (kiln_arg[]){KILN_ARG(x), KILN_ARG(value)}, 2,
                         KILN_DESC(kiln_launch_desc, .global = KILN_RANGE(ITEMS),
                                   .after = {&before, before != NULL},
                                   .event = t->branches > 1 ? &last[branch] : NULL)));
        kiln_event_release(before);
        if (binds)
            must(kiln_graph_bind(t->queue, NULL, 1, 0));
    }
    for (size_t branch = 0; branch < BRANCHES; branch++)
        kiln_event_release(last[branch]);
}

static double microseconds_for(trial *t, bool replays)
{
    int64_t start = g_get_monotonic_time();
    for (uint32_t value = 0; value < BATCH; value++) {
        if (replays)
            must(kiln_graph_replay(t->queue, t->graph, &KILN_ARG(value), 1, NULL));
        else
            submit(t, value, false);
        must(kiln_queue_wait(t->queue));
        t->total += value * (KERNELS / t->branches);
    }
    return (double)(g_get_monotonic_time() - start) / BATCH;
}

static bool compare(kiln_device *cpu, kiln_kernel *add, size_t branches, const char *label)
{
    trial t = {.add = add, .branches = branches};
    must(
        kiln_queue_create(cpu, KILN_DESC(kiln_queue_desc, .out_of_order = branches > 1), &t.queue));
    t.cells = g_new0(uint32_t, branches *ITEMS);
    must(kiln_graph_begin(t.queue));
    submit(&t, 0, true);
    must(kiln_graph_end(t.queue, &t.graph));

    double submitted = G_MAXDOUBLE, replayed = G_MAXDOUBLE;
    for (int turn = 0; turn < TURNS; turn++) {
        double plain = microseconds_for(&t, false), graph = microseconds_for(&t, true);
        submitted = MIN(submitted, plain);
        replayed = MIN(replayed, graph);
    }
    bool right = true;
    for (size_t i = 0; i < branches * ITEMS; i++)
        right &= t.cells[i] == t.total;
    printf("%-26s %9.1f %9.1f %6.2f%s\n", label, submitted, replayed, replayed / submitted,
           right ? "" : "  WRONG");
    g_free(t.cells);
    kiln_graph_release(t.graph);
    kiln_queue_release(t.queue);
    return right && replayed <= submitted / 2;
}

int main(void)
{
    kiln_device *cpu = NULL;
    kiln_module *module = NULL;
    kiln_kernel *add = NULL;
    must(kiln_device_select(NULL, "cpu", &cpu));
    must(kiln_module_register(NULL, source, sizeof source,
                              KILN_DESC(kiln_module_desc, .language = KILN_LANGUAGE_OPENCL_C),
                              &module));
    must(kiln_module_kernel(module, "add", &add));
    printf("%-26s %9s %9s %6s\n", "100 kernels, microseconds", "submitted", "replayed", "ratio");
    bool good = compare(cpu, add, 1, "in order");
    good &= compare(cpu, add, BRANCHES, "four branches");
    kiln_kernel_release(add);
    kiln_module_release(module);
    kiln_device_release(cpu);
    return good ? 0 : 1;
}
