/* Kiln as a runtime for trials, through its public API alone. */
#include "bench/harness/trial.h"

#include "bench/styles/style.h"

#include <dlfcn.h>
#include <string.h>

static kiln_queue *queue;
static kiln_kernel *kernel;
static style_launcher *launcher;

static void must(kiln_status status)
{
    if (status != KILN_OK)
        bench_fail("%s", kiln_error_message());
}

static device_summary open_device(void)
{
    device_summary summary = {0};
    uint64_t units = 0;
    must(kiln_queue_create(NULL, NULL, &queue));
    must(kiln_device_property(kiln_queue_device(queue), KILN_DEVICE_COMPUTE_UNITS, &units));
    g_strlcpy(summary.name, kiln_device_name(kiln_queue_device(queue)), sizeof summary.name);
    summary.compute_units = (unsigned)units;
    return summary;
}

static void build(const problem *p)
{
    kiln_module *module = NULL;
    const void *code = p->ir ? g_bytes_get_data(p->ir, NULL) : p->source;
    size_t bytes = p->ir ? g_bytes_get_size(p->ir) : strlen(p->source);
    kiln_language language = p->ir || p->language ? p->language : KILN_LANGUAGE_OPENCL_C;
    must(kiln_module_register(NULL, code, bytes,
                              KILN_DESC(kiln_module_desc, .name = p->name, .language = language),
                              &module));
    must(kiln_module_kernel(module, p->name, &kernel));
    kiln_module_release(module);
}

static void *must_have(void *memory)
{
    if (!memory)
        bench_fail("%s", kiln_error_message());
    return memory;
}

static void *allocate(size_t bytes)
{
    return must_have(kiln_malloc_device(queue, bytes));
}

static void *allocate_pinned(size_t bytes)
{
    return must_have(kiln_malloc_host(queue, bytes));
}

static void wait_for_queue(void)
{
    must(kiln_queue_wait(queue));
}

static void write_memory(void *memory, const void *from, size_t bytes)
{
    must(kiln_copy(queue, memory, from, bytes, NULL));
    wait_for_queue();
}

static void read_memory(void *to, void *memory, size_t bytes)
{
    write_memory(to, memory, bytes);
}

static void launch(const problem *p, const kiln_arg *args)
{
    must(kiln_launch(queue, kernel, args, p->argument_count,
                     KILN_DESC(kiln_launch_desc, .global = p->global, .local = p->local)));
}

static void free_memory(void *memory)
{
    must(kiln_free(queue, memory));
}

static void close_device(void)
{
    wait_for_queue();
    kiln_kernel_release(kernel);
    kiln_queue_release(queue);
}

const runtime kiln_runtime = {
    .open = open_device,
    .build = build,
    .allocate = allocate,
    .allocate_pinned = allocate_pinned,
    .write = write_memory,
    .read = read_memory,
    .launch = launch,
    .wait = wait_for_queue,
    .free = free_memory,
    .close = close_device,
};

static void load_style(const problem *p)
{
    g_autofree char *name = g_strconcat("run_", p->name, NULL);
    void *library = dlopen(g_getenv("BENCH_STYLE"), RTLD_NOW);
    launcher = library ? (style_launcher *)dlsym(library, name) : NULL;
    if (!launcher)
        bench_fail("%s; scripts/bench styles builds and runs the kernels that it can", dlerror());
}

static void launch_style(const problem *p, const kiln_arg *args)
{
    must(launcher(queue, p->global, args, p->argument_count));
}

const runtime styled_runtime = {
    .open = open_device,
    .build = load_style,
    .allocate = allocate,
    .write = write_memory,
    .read = read_memory,
    .launch = launch_style,
    .wait = wait_for_queue,
    .free = free_memory,
    .close = close_device,
};
