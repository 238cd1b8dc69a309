#include "tests/conformance/fixture.h"

#include <glib.h>
#include <pthread.h>
#include <stdlib.h>

/* Handles are kept within a leak checker's reach. The tests of releasing make their own. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* TSan cannot see one of GLib's */
static GSList *kept;
static GString *log_text;

static void *keep(void *object)
{
    pthread_mutex_lock(&lock);
    kept = g_slist_prepend(kept, object);
    pthread_mutex_unlock(&lock);
    return object;
}

void fixture_assert_fails(kiln_status got, kiln_status status, const char *const *parts,
                          const char *file, int line)
{
    if (got != status)
        _ck_assert_failed(file, line, "", "got %s, not %s: %s", kiln_status_name(got),
                          kiln_status_name(status), kiln_error_message());
    for (; *parts; parts++)
        test_assert_contains(kiln_error_message(), *parts, file, line);
}

kiln_context *new_context(const kiln_context_desc *desc)
{
    kiln_context *context = NULL;
    ASSERT_OK(kiln_context_create(desc, &context));
    return keep(context);
}

kiln_device *selected(kiln_context *context, const char *selector)
{
    kiln_device *device = NULL;
    ASSERT_OK(kiln_device_select(context, selector, &device));
    return keep(device);
}

kiln_device *second_device(void)
{
    if (!device_property(NULL, KILN_DEVICE_IS_REHEARSAL))
        return selected(NULL, "cpu");
    size_t count = 0;
    ASSERT_OK(kiln_device_list(NULL, "gpu", NULL, 0, &count));
    return selected(NULL, test_format("gpu:%zu", count - 1));
}

static kiln_queue *new_queue(kiln_device *device, bool out_of_order)
{
    kiln_queue *queue = NULL;
    ASSERT_OK(kiln_queue_create(device, KILN_DESC(kiln_queue_desc, .out_of_order = out_of_order),
                                &queue));
    return keep(queue);
}

kiln_queue *in_order_queue(kiln_device *device)
{
    return new_queue(device, false);
}

kiln_queue *out_of_order_queue(kiln_device *device)
{
    return new_queue(device, true);
}

void *shared_zeros(kiln_queue *queue, size_t bytes)
{
    void *memory = kiln_malloc_host(queue, bytes);
    ck_assert_msg(memory, "%s", kiln_error_message());
    return memset(memory, 0, bytes);
}

kiln_event **event_slot(void)
{
    return (kiln_event **)keep((void *)g_new0(kiln_event *, 1));
}

kiln_module *new_module(kiln_context *context, kiln_language language, const char *code)
{
    kiln_module *module = NULL;
    ASSERT_OK(kiln_module_register(
        context, code, strlen(code),
        KILN_DESC(kiln_module_desc, .name = "sample", .language = language), &module));
    return keep(module);
}

kiln_kernel *new_kernel(kiln_context *context, kiln_language language, const char *code,
                        const char *name)
{
    kiln_kernel *kernel = NULL;
    ASSERT_OK(kiln_module_kernel(new_module(context, language, code), name, &kernel));
    return kernel;
}

const char step_ir[] = "declare i64 @kiln_global_id(i32)\n"
                       "define void @step(ptr %to, ptr %from, i32 %bias) \"kiln-kernel\" {\n"
                       "  %i = call i64 @kiln_global_id(i32 0)\n"
                       "  %target = getelementptr i32, ptr %to, i64 %i\n"
                       "  %source = getelementptr i32, ptr %from, i64 %i\n"
                       "  %old = load i32, ptr %target\n"
                       "  %other = load i32, ptr %source\n"
                       "  %tripled = mul i32 %old, 3\n"
                       "  %sum = add i32 %tripled, %other\n"
                       "  %new = add i32 %sum, %bias\n"
                       "  store i32 %new, ptr %target\n"
                       "  ret void\n"
                       "}\n";

kiln_kernel *step_kernel(kiln_context *context)
{
    return new_kernel(context, KILN_LANGUAGE_IR, step_ir, "step");
}

kiln_status launch_step(kiln_queue *queue, kiln_kernel *step, uint32_t *to, const uint32_t *from,
                        uint32_t bias, const kiln_launch_desc *desc)
{
    return kiln_launch(queue, step, (kiln_arg[]){KILN_ARG(to), KILN_ARG(from), KILN_ARG(bias)}, 3,
                       desc);
}

void assert_queue_works(kiln_queue *queue)
{
    enum { N = 70 };
    kiln_kernel *step = step_kernel(kiln_device_context(kiln_queue_device(queue)));
    uint32_t *cells = shared_zeros(queue, (N + 1) * sizeof *cells);
    ASSERT_OK(launch_step(queue, step, cells, cells, 5, LAUNCH(KILN_RANGE(N))));
    ASSERT_OK(kiln_queue_wait(queue));
    for (size_t i = 0; i <= N; i++)
        ck_assert_uint_eq(cells[i], i < N ? 5 : 0);
}

static kiln_status wait_at_gate(void *gate)
{
    return sem_wait(gate) == 0 ? KILN_OK : KILN_ERROR_KERNEL;
}

sem_t *add_gate(kiln_queue *queue, kiln_event **event)
{
    sem_t *gate = keep(g_new(sem_t, 1));
    sem_init(gate, 0, 0);
    ASSERT_OK(kiln_host_task(queue, wait_at_gate, gate, SUBMIT(.event = event)));
    return gate;
}

kiln_status count_task(void *counter)
{
    atomic_fetch_add((atomic_int *)counter, 1);
    return KILN_OK;
}

kiln_status failing_task(void *unused)
{
    (void)unused;
    return KILN_ERROR_KERNEL;
}

uint64_t device_property(const kiln_device *device, kiln_device_key key)
{
    uint64_t value = 0;
    ASSERT_OK(kiln_device_property(device, key, &value));
    return value;
}

const char *device_text(const kiln_device *device, kiln_device_text_key key)
{
    const char *text = NULL;
    ASSERT_OK(kiln_device_text(device, key, &text));
    return text;
}

void gather_log(void *unused, kiln_log_level level, const char *message)
{
    (void)unused;
    pthread_mutex_lock(&lock);
    log_text = log_text ? log_text : g_string_new("");
    g_string_append_printf(log_text, "%s%s\n", level == KILN_LOG_WARN ? "warning: " : "", message);
    pthread_mutex_unlock(&lock);
}

const char *gathered_log(void)
{
    return log_text ? log_text->str : "";
}

unsigned count_in(const char *text, const char *part)
{
    unsigned count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}
