#include "tests/faults/fixture.h"

#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

static const char kernels[] = "@text = private constant [5 x i8] c\"sign\\00\"\n"
                              "declare i64 @kiln_global_id(i32)\n"
                              "declare void @__assert_fail(ptr, ptr, i32, ptr)\n"
                              "define void @add(ptr %x, i32 %k) {\n"
                              "  %i = call i64 @kiln_global_id(i32 0)\n"
                              "  %at = getelementptr i32, ptr %x, i64 %i\n"
                              "  %old = load i32, ptr %at\n"
                              "  %new = add i32 %old, %k\n"
                              "  store i32 %new, ptr %at\n"
                              "  ret void\n"
                              "}\n"
                              "define void @confirm(ptr %x) {\n"
                              "  %i = call i64 @kiln_global_id(i32 0)\n"
                              "  %at = getelementptr i32, ptr %x, i64 %i\n"
                              "  %value = load i32, ptr %at\n"
                              "  %is_negative = icmp slt i32 %value, 0\n"
                              "  br i1 %is_negative, label %bad, label %good\n"
                              "bad:\n"
                              "  call void @__assert_fail(ptr @text, ptr @text, i32 1, ptr @text)\n"
                              "  unreachable\n"
                              "good:\n"
                              "  ret void\n"
                              "}\n";

void complain(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    _exit(1);
}

kiln_status fixture_open(fixture *f)
{
    if (!f->context)
        TRY(kiln_context_create(&f->settings, &f->context));
    if (!f->device)
        TRY(kiln_device_select(f->context, NULL, &f->device));
    if (!f->queue)
        TRY(kiln_queue_create(f->device, NULL, &f->queue));
    if (!f->module)
        TRY(kiln_module_register(f->context, kernels, sizeof kernels, NULL, &f->module));
    if (!f->add)
        TRY(kiln_module_kernel(f->module, "add", &f->add));
    return f->confirm ? KILN_OK : kiln_module_kernel(f->module, "confirm", &f->confirm);
}

kiln_status fixture_compile(fixture *f)
{
    size_t bytes = 0;
    TRY(kiln_module_register(f->context, kernels, sizeof kernels, NULL, &f->modules[0]));
    return kiln_module_compile(f->modules[0], "cpu", NULL, &f->code, &bytes);
}

void fixture_tidy(fixture *f)
{
    if (f->queue)
        kiln_graph_end(f->queue, NULL);
    for (size_t i = 0; i < FEW; i++) {
        if (f->memory[i] && kiln_free(f->queue, f->memory[i]) == KILN_OK)
            f->memory[i] = NULL;
        kiln_event_release(f->events[i]);
        kiln_buffer_release(f->buffers[i]);
        kiln_module_release(f->modules[i]);
        kiln_queue_release(f->queues[i]);
        f->events[i] = NULL;
        f->buffers[i] = NULL;
        f->modules[i] = NULL;
        f->queues[i] = NULL;
    }
    kiln_kernel_release(f->kernel);
    kiln_device_release(f->other);
    kiln_graph_release(f->graph);
    kiln_code_free(f->code);
    f->kernel = NULL;
    f->other = NULL;
    f->graph = NULL;
    f->code = NULL;
}

void fixture_close(fixture *f)
{
    kiln_buffer_release(f->kept);
    kiln_context_release(f->context);
    kiln_device_release(f->device);
    kiln_module_release(f->module);
    kiln_kernel_release(f->add);
    kiln_kernel_release(f->confirm);
    kiln_queue_release(f->queue);
    *f = (fixture){.settings = f->settings};
}
