/* What ten times as much costs, in processor time with the workers'. Each trial has a new context
 * and no disk cache, and the cost of a trial of size 1 is taken off. */
#include "bench/load/load.h"

#include <stdio.h>
#include <sys/wait.h>

static const double goal = 30; /* nearer ten than a hundred */

typedef void trial(kiln_context *context, unsigned size, const void *how);

/* A worker's time counts once its context has reaped it, perhaps on another thread. */
static void await_workers(void)
{
    for (siginfo_t info; waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT) == 0;)
        g_usleep(1000);
}

static double cost(trial *run, unsigned size, const void *how)
{
    double start = cpu_seconds();
    kiln_context *context = NULL;
    must(kiln_context_create(KILN_DESC(kiln_context_desc, .disk_cache = KILN_OFF), &context));
    run(context, size, how);
    kiln_context_release(context);
    await_workers();
    return cpu_seconds() - start;
}

static void print_heading(const char *what, unsigned size)
{
    printf("%-46s %9u %9u  ratio\n", what, size / 10, size);
}

/* Times too short to tell from the noise of starting a worker count as that noise. */
static bool compare(const char *title, trial *run, unsigned size, const void *how)
{
    static const double noise = 0.005;
    double fixed = cost(run, 1, how);
    double small = cost(run, size / 10, how) - fixed, large = cost(run, size, how) - fixed;
    small = MAX(small, noise);
    large = MAX(large, noise);
    printf("  %-44s %7.3f s %7.3f s %6.1f%s\n", title, small, large, large / small,
           large / small > goal ? "  missed" : "");
    return large / small <= goal;
}

typedef struct {
    const char *arch; /* NULL: the module is only registered */
    const char *statement;
} job;

static kiln_module *build(kiln_context *context, kiln_language language, const GString *text,
                          const char *arch)
{
    kiln_module *module = NULL;
    void *code = NULL;
    size_t bytes = 0;
    must(kiln_module_register(context, text->str, text->len,
                              KILN_DESC(kiln_module_desc, .language = language), &module));
    if (arch)
        must(kiln_module_compile(module, arch, NULL, &code, &bytes));
    kiln_code_free(code);
    return module;
}

static bool compare_archs(trial *run, unsigned size, const char *statement)
{
    static const char *const archs[] = {"cpu", "sm_86", "gfx908", "spirv64"};
    bool met = true;
    for (size_t i = 0; i < G_N_ELEMENTS(archs); i++) {
        g_autofree char *title = g_strconcat("compiled for ", archs[i], NULL);
        met &= compare(title, run, size, &(job){archs[i], statement});
    }
    return met;
}

/* ---- Kernels in a module */

static kiln_module *build_steps(kiln_context *context, unsigned count, const char *arch)
{
    g_autoptr(GString) ir = g_string_new("");
    for (unsigned i = 0; i < count; i++) {
        g_autofree char *name = g_strdup_printf("step%u", i);
        append_step(ir, name, i);
    }
    return build(context, KILN_LANGUAGE_IR, ir, arch);
}

static void compile_kernels(kiln_context *context, unsigned count, const void *how)
{
    const job *wanted = how;
    kiln_module_release(build_steps(context, count, wanted->arch));
}

static void launch_kernels(kiln_context *context, unsigned count, G_GNUC_UNUSED const void *how)
{
    kiln_module *module = build_steps(context, count, NULL);
    kiln_queue *queue = open_queue(context, false);
    uint32_t *cell = new_cells(queue, 1), expected = 0;
    for (unsigned i = 0; i < count; i++) {
        g_autofree char *name = g_strdup_printf("step%u", i);
        kiln_kernel *step = NULL;
        must(kiln_module_kernel(module, name, &step));
        submit_step(queue, step, KILN_ARG(cell), 0, (kiln_events){0}, NULL);
        kiln_kernel_release(step);
        expected = (3 * expected) + i;
    }
    must(kiln_queue_wait(queue));
    must_equal(*cell, expected, "the kernels' result");
    must(kiln_free(queue, cell));
    kiln_queue_release(queue);
    kiln_module_release(module);
}

bool load_kernels(unsigned kernels)
{
    print_heading("Kernels in a module", kernels * 10);
    bool met = compare("registered", compile_kernels, kernels * 10, &(job){0});
    print_heading("", kernels);
    met &= compare("each launched", launch_kernels, kernels, NULL);
    return compare_archs(compile_kernels, kernels, NULL) && met;
}

/* ---- Instructions in a kernel */

/* A statement in OpenCL C of about ten instructions. In each copy, # is the copy's number. */
static const struct {
    const char *title, *statement;
} shapes[] = {
    {"loads and stores", "x[i + # * n] = a = a * y[i + #] + x[i + #];"},
    {"calls of exp", "a = exp(a * b) + y[i + #];"},
    {"branches", "if (y[i + #] > a) { x[i + # * n] = a; a = a * b + #; } else b += a;"},
    {"branches down a column", "x += n; a = a * b + x[i]; if (a < #) x[i] = a;"},
    {"loops", "for (int j = 0; j < y[i + #]; j++) a = a * b + y[j + #];"},
    {"barriers", "t[(l + #) & 63] = a; barrier(CLK_LOCAL_MEM_FENCE); a = t[l] * b;"},
};

static void compile_statements(kiln_context *context, unsigned count, const void *how)
{
    const job *wanted = how;
    g_autoptr(GString) source =
        g_string_new("kernel void lengthy(global float *x, global float *y, int n, float b) {\n"
                     "local float t[64];\n"
                     "int i = get_global_id(0), l = get_local_id(0);\n"
                     "float a = x[i];\n");
    for (unsigned i = 1; i <= count; i++) {
        g_autoptr(GString) copy = g_string_new(wanted->statement);
        g_autofree char *number = g_strdup_printf("%u", i);
        g_string_replace(copy, "#", number, 0);
        g_string_append_printf(source, "%s\n", copy->str);
    }
    g_string_append(source, "x[i] = a + b;\n}\n");
    kiln_module_release(build(context, KILN_LANGUAGE_OPENCL_C, source, wanted->arch));
}

bool load_instructions(unsigned instructions)
{
    bool met = true;
    for (size_t i = 0; i < G_N_ELEMENTS(shapes); i++) {
        g_autofree char *title = g_strconcat("Statements with ", shapes[i].title, NULL);
        print_heading(title, instructions / 10);
        met &= compare_archs(compile_statements, instructions / 10, shapes[i].statement);
    }
    return met;
}

/* ---- Commands in flight. Nothing starts until all have been submitted. */

typedef struct {
    const char *title;
    bool out_of_order;
    bool chained;   /* each follows the one before, and not just the start */
    bool barriers;  /* one after each */
    bool buffer;    /* each on its own word of one buffer */
    bool allocates; /* each on its own memory, which is then freed */
    bool tasks;     /* a host task after each */
} flight;

static kiln_status do_nothing(G_GNUC_UNUSED void *unused)
{
    return KILN_OK;
}

static void submit_one(const flight *f, kiln_queue *queue, kiln_kernel *step, kiln_arg cell,
                       kiln_event **last)
{
    kiln_event *before = *last;
    uint32_t *own = f->allocates ? new_cells(queue, 1) : NULL;
    submit_step(queue, step, own ? KILN_ARG(own) : cell, 1, KILN_EVENTS(before),
                f->chained ? last : NULL);
    if (f->chained)
        kiln_event_release(before);
    if (own)
        must(kiln_free(queue, own));
    if (f->barriers)
        must(kiln_queue_barrier(queue, NULL));
    if (f->tasks)
        must(kiln_host_task(queue, do_nothing, NULL,
                            KILN_DESC(kiln_submit_desc, .after = KILN_EVENTS(*last))));
}

static void fly(kiln_context *context, unsigned count, const void *how)
{
    const flight *f = how;
    kiln_queue *queue = open_queue(context, f->out_of_order);
    kiln_kernel *step = new_step(context, 0);
    uint32_t *cells = new_cells(queue, count);
    kiln_buffer *whole = NULL;
    must(kiln_buffer_create(context, cells, count * sizeof *cells, NULL, &whole));
    kiln_event *start = NULL;
    must(kiln_host_event_create(context, &start));
    kiln_event *last = start;
    kiln_event_retain(last);
    for (unsigned i = 0; i < count; i++) {
        uint32_t *cell = cells + i;
        kiln_buffer *word = NULL;
        if (f->buffer)
            must(kiln_buffer_slice(whole, i * sizeof *cell, sizeof *cell, &word));
        submit_one(f, queue, step, word ? KILN_INOUT_ARG(word) : KILN_ARG(cell), &last);
        kiln_buffer_release(word);
    }
    must(kiln_host_event_signal(start, KILN_OK, NULL));
    must(kiln_queue_wait(queue));
    if (f->buffer)
        must(kiln_buffer_read(whole, 0, cells, count * sizeof *cells));
    for (unsigned i = 0; i < count; i++)
        must_equal(cells[i], !f->allocates, "a command's result");

    kiln_event_release(last);
    kiln_event_release(start);
    kiln_buffer_release(whole);
    must(kiln_free(queue, cells));
    kiln_kernel_release(step);
    kiln_queue_release(queue);
}

bool load_flight(unsigned commands)
{
    static const flight flights[] = {
        {.title = "in order"},
        {"out of order, all ready at once", .out_of_order = true},
        {"out of order, in a chain", .out_of_order = true, .chained = true},
        {"out of order, with barriers", .out_of_order = true, .barriers = true},
        {"out of order, with host tasks", .out_of_order = true, .tasks = true},
        {"out of order, each freeing its memory", .out_of_order = true, .allocates = true},
        {"out of order, on the words of a buffer", .out_of_order = true, .buffer = true},
    };
    print_heading("Commands in flight", commands);
    bool met = true;
    for (size_t i = 0; i < G_N_ELEMENTS(flights); i++)
        met &= compare(flights[i].title, fly, commands, &flights[i]);
    return met;
}
