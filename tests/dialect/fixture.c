#include "tests/dialect/fixture.h"

#include <math.h>

kiln_kernel *kernel_of(const void *code, size_t bytes, const kiln_module_desc *desc)
{
    kiln_module *module;
    kiln_kernel *kernel;
    ASSERT_OK(kiln_module_register(NULL, code, bytes, desc, &module));
    ASSERT_OK(kiln_module_kernel(module, "k", &kernel));
    kiln_module_release(module);
    return kernel;
}

static void *upload(kiln_queue *queue, const void *data, size_t bytes)
{
    void *memory = kiln_malloc_device(queue, bytes);
    ck_assert_ptr_nonnull(memory);
    ASSERT_OK(kiln_copy(queue, memory, data, bytes, NULL));
    return memory;
}

void run_kernel(kiln_kernel *kernel, void *out, size_t bytes, const run_options *options)
{
    kiln_queue *queue;
    ASSERT_OK(kiln_queue_create(options->device, NULL, &queue));
    void *results = upload(queue, out, bytes);
    void *inputs = options->in ? upload(queue, options->in, options->in_bytes) : NULL;
    g_autoptr(GArray) args = g_array_new(false, false, sizeof(kiln_arg));
    g_array_append_vals(args, (kiln_arg[]){KILN_ARG(results), KILN_ARG(inputs)}, inputs ? 2 : 1);
    g_array_append_vals(args, options->args, options->count);

    kiln_range global = options->global.dims ? options->global : KILN_RANGE(1);
    ASSERT_OK(kiln_launch(queue, kernel, (kiln_arg *)args->data, args->len,
                          KILN_DESC(kiln_launch_desc, .global = global, .local = options->local)));
    ASSERT_OK(kiln_copy(queue, out, results, bytes, NULL));
    ASSERT_OK(kiln_free(queue, results));
    if (inputs)
        ASSERT_OK(kiln_free(queue, inputs));
    ASSERT_OK(kiln_queue_wait(queue));
    kiln_queue_release(queue);
    kiln_kernel_release(kernel);
}

const char *refusal_of(const void *code, size_t bytes, const kiln_module_desc *desc)
{
    kiln_module *module;
    ck_assert_int_eq(kiln_module_register(NULL, code, bytes, desc, &module), KILN_ERROR_COMPILE);
    return kiln_error_message();
}

bool is_close(double got, double expected, double error)
{
    if (isnan(expected))
        return isnan(got);
    if (got == expected)
        return error > 0 || signbit(got) == signbit(expected);
    return isfinite(expected) && fabs(got - expected) <= error * fabs(expected);
}
