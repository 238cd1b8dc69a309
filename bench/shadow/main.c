/* How much memory the checking device adds to the data, with every element written and read. */
#include <kiln.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

enum { BYTES = 32 << 20, GOAL = 10 };

static const char source[] =
    "kernel void bytes(global uchar *x) { x[get_global_id(0)] += 1; }\n"
    "kernel void floats(global float *x) { x[get_global_id(0)] += 1; }\n"
    "kernel void doubles(global double *x) { x[get_global_id(0)] += 1; }\n";

static void must(kiln_status status)
{
    if (status == KILN_OK)
        return;
    fprintf(stderr, "kiln-bench-shadow: %s\n", kiln_error_message());
    exit(2);
}

static double peak_bytes(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return (double)usage.ru_maxrss * 1024;
}

static void run(kiln_queue *queue, kiln_module *module, const char *name, size_t element_bytes)
{
    kiln_kernel *kernel = NULL;
    must(kiln_module_kernel(module, name, &kernel));
    void *x = kiln_malloc_device(queue, BYTES);
    must(x ? kiln_fill(queue, x, "", 1, BYTES, NULL) : KILN_ERROR_OUT_OF_MEMORY);
    must(kiln_launch(queue, kernel, &KILN_ARG(x), 1,
                     KILN_DESC(kiln_launch_desc, .global = KILN_RANGE(BYTES / element_bytes))));
    must(kiln_free(queue, x));
    must(kiln_queue_wait(queue));
    kiln_kernel_release(kernel);
}

int main(void)
{
    kiln_device *device = NULL;
    kiln_queue *queue = NULL;
    kiln_module *module = NULL;
    must(kiln_device_select(NULL, "check", &device));
    must(kiln_queue_create(device, NULL, &queue));
    must(kiln_module_register(NULL, source, strlen(source),
                              KILN_DESC(kiln_module_desc, .language = KILN_LANGUAGE_OPENCL_C),
                              &module));
    double before = peak_bytes();
    run(queue, module, "bytes", sizeof(char));
    run(queue, module, "floats", sizeof(float));
    run(queue, module, "doubles", sizeof(double));
    double ratio = (peak_bytes() - before) / BYTES - 1;
    printf("Peak shadow memory for %d MiB of bytes, floats or doubles: %.2f times the data "
           "(goal: %d)\n",
           BYTES >> 20, ratio, GOAL);
    kiln_module_release(module);
    kiln_queue_release(queue);
    kiln_device_release(device);
    return ratio > GOAL;
}
