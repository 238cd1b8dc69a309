#include "bench/load/load.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

void must(kiln_status status)
{
    if (status == KILN_OK)
        return;
    (void)fprintf(stderr, "%s\n", kiln_error_message());
    exit(EXIT_FAILURE);
}

void must_equal(uint32_t got, uint32_t expected, const char *what)
{
    if (got == expected)
        return;
    (void)fprintf(stderr, "%s is %u, and should be %u\n", what, got, expected);
    exit(EXIT_FAILURE);
}

kiln_queue *open_queue(kiln_context *context, bool out_of_order)
{
    kiln_device *device = NULL;
    kiln_queue *queue = NULL;
    must(kiln_device_select(context, NULL, &device));
    must(kiln_queue_create(device, KILN_DESC(kiln_queue_desc, .out_of_order = out_of_order),
                           &queue));
    kiln_device_release(device);
    return queue;
}

uint32_t *new_cells(kiln_queue *queue, size_t count)
{
    uint32_t *cells = kiln_malloc_host(queue, count * sizeof *cells);
    must(cells ? KILN_OK : KILN_ERROR_OUT_OF_MEMORY);
    for (size_t i = 0; i < count; i++)
        cells[i] = 0;
    return cells;
}

void append_step(GString *ir, const char *name, uint32_t bias)
{
    g_string_append_printf(ir,
                           "define void @%s(ptr %%cell, i32 %%value) {\n"
                           "  %%old = load i32, ptr %%cell\n"
                           "  %%tripled = mul i32 %%old, 3\n"
                           "  %%sum = add i32 %%tripled, %%value\n"
                           "  %%new = add i32 %%sum, %u\n"
                           "  store i32 %%new, ptr %%cell\n"
                           "  ret void\n"
                           "}\n",
                           name, bias);
}

kiln_kernel *new_step(kiln_context *context, uint32_t bias)
{
    g_autoptr(GString) ir = g_string_new("");
    append_step(ir, "step", bias);
    kiln_module *module = NULL;
    kiln_kernel *step = NULL;
    must(kiln_module_register(context, ir->str, ir->len, NULL, &module));
    must(kiln_module_kernel(module, "step", &step));
    kiln_module_release(module);
    return step;
}

void submit_step(kiln_queue *queue, kiln_kernel *step, kiln_arg cell, uint32_t value,
                 kiln_events after, kiln_event **event)
{
    must(kiln_launch(
        queue, step, (kiln_arg[]){cell, KILN_ARG(value)}, 2,
        KILN_DESC(kiln_launch_desc, .global = KILN_RANGE(1), .after = after, .event = event)));
}

static double seconds_of(int who)
{
    struct rusage usage;
    getrusage(who, &usage);
    return (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
           ((double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6);
}

double cpu_seconds(void)
{
    return seconds_of(RUSAGE_SELF) + seconds_of(RUSAGE_CHILDREN);
}
