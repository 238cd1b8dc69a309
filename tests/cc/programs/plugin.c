/* Does all its work while the dynamic loader is locked: in a constructor and a destructor. */
#include <kiln.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char ir[] = "define void @put(ptr %x) {\n  store i32 43, ptr %x\n  ret void\n}\n";

static kiln_queue *queue;
static kiln_kernel *put;
static int first, second, copied;

static void must(kiln_status status)
{
    if (status == KILN_OK)
        return;
    (void)fputs(kiln_error_message(), stderr);
    _Exit(1);
}

KILN_KERNEL static void answer(int *x)
{
    *x = 42;
}

__attribute__((constructor)) static void start(void)
{
    kiln_context *context = NULL;
    kiln_device *cpu = NULL;
    kiln_module *module = NULL;
    must(kiln_context_create(KILN_DESC(kiln_context_desc, .threads = 1), &context));
    must(kiln_device_select(context, "cpu", &cpu));
    must(kiln_queue_create(cpu, NULL, &queue));
    must(kiln_module_register(context, ir, strlen(ir), NULL, &module));
    must(kiln_module_kernel(module, "put", &put));
    kiln_module_release(module);
    kiln_device_release(cpu);
    kiln_context_release(context);
    must(kiln_parallel_for(queue, answer(&first), KILN_RANGE(1)));
    must(kiln_queue_wait(queue));
}

/* The launch holds the last reference to its module, and with a deadline the waiter leaves it to
 * the thread that must also do the copy. */
__attribute__((destructor)) static void stop(void)
{
    kiln_event *go = NULL;
    int *x = &second;
    must(kiln_host_event_create(kiln_device_context(kiln_queue_device(queue)), &go));
    must(kiln_launch(
        queue, put, &KILN_ARG(x), 1,
        KILN_DESC(kiln_launch_desc, .global = KILN_RANGE(1), .after = KILN_EVENTS(go))));
    kiln_kernel_release(put);
    must(kiln_copy(queue, &copied, x, sizeof *x, NULL));
    must(kiln_host_event_signal(go, KILN_OK, NULL));
    kiln_event_release(go);
    must(kiln_queue_wait_for(queue, 100000000000));
    kiln_queue_release(queue);
    printf("%d %d\n", first, copied);
}
