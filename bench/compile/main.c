/* Times a warm worker on the workload: preparing each kernel's source, then compiling it for each
 * architecture as a launch would. There is no disk cache. */
#include "arch/arch.h"
#include "bench/harness/problem.h"
#include "common/paths.h"
#include "lib/compiler/compiler.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

const char kiln_private_dir_from_self[] = "../lib/kiln";

enum { REPEATS = 3 };

void bench_fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    fprintf(stderr, "kiln-bench-compile: %s\n", message);
    exit(2);
}

static double ms_since(gint64 began, kiln_status status)
{
    if (status != KILN_OK)
        bench_fail("%s", kiln_error_message());
    return (double)(g_get_monotonic_time() - began) / 1e3;
}

static double time_prepare(kiln_compiler *compiler, const problem *p, kiln_prepared *prepared)
{
    const kiln_prepare_job job = {.name = p->name,
                                  .language = KILN_LANGUAGE_OPENCL_C,
                                  .code = {p->source, strlen(p->source)}};
    double best = INFINITY;
    for (int i = 0; i < REPEATS; i++) {
        kiln_prepared_clear(prepared);
        gint64 began = g_get_monotonic_time();
        best = fmin(best, ms_since(began, kiln_compiler_prepare(compiler, &job, prepared)));
    }
    return best;
}

static double time_compile(kiln_compiler *compiler, const problem *p, kiln_bytes bitcode,
                           const kiln_arch *arch)
{
    const kiln_arch_name name = kiln_arch_print(arch);
    kiln_compile_job job = {.name = p->name,
                            .bitcode = bitcode,
                            .kernel = p->name,
                            .arch = name.text,
                            .variant.flags = KILN_VARIANT_SMALL_RANGE};
    for (unsigned dim = 0; dim < 3; dim++)
        job.variant.local_size[dim] = dim < p->local.dims ? p->local.size[dim] : 1;
    double best = INFINITY;
    for (int i = 0; i < REPEATS; i++) {
        kiln_binary binary = {0};
        gint64 began = g_get_monotonic_time();
        best = fmin(best, ms_since(began, kiln_compiler_compile(compiler, &job, &binary)));
        kiln_binary_clear(&binary);
    }
    return best;
}

static int compare_times(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median(double *times, size_t count)
{
    qsort(times, count, sizeof *times, compare_times);
    return (times[(count - 1) / 2] + times[count / 2]) / 2;
}

int main(int argc, char **argv)
{
    kiln_arch_list archs;
    kiln_arch_error error;
    if (argc > 2 || (argc == 2 && argv[1][0] == '-'))
        bench_fail("takes one argument at most: a list of architectures");
    if (!kiln_arch_parse_list(argc == 2 ? argv[1] : "sm_86,sm_90,gfx908,gfx1100,spirv64,cpu",
                              &archs, &error))
        bench_fail("%s", error.text);
    kiln_compiler *compiler = NULL;
    if (kiln_compiler_create(&(kiln_compiler_settings){0}, &compiler) != KILN_OK)
        bench_fail("%s", kiln_error_message());

    printf("%-20s%10s", "Warm worker, ms", "prepare");
    for (size_t a = 0; a < archs.count; a++)
        printf("%10s", kiln_arch_print(&archs.items[a]).text);

    g_autoptr(GPtrArray) problems = manifest_read(BENCH_FOLDER "/workload/manifest.txt");
    size_t rows = problems->len;
    g_autofree double *columns = g_new0(double, (1 + archs.count) * rows);
    for (size_t row = 0; row < rows; row++) {
        const problem *p = problems->pdata[row];
        kiln_prepared prepared = {0};
        columns[row] = time_prepare(compiler, p, &prepared);
        for (size_t a = 0; a < archs.count; a++)
            columns[((1 + a) * rows) + row] =
                time_compile(compiler, p, prepared.bitcode, &archs.items[a]);
        kiln_prepared_clear(&prepared);
        printf("\n%-20s", p->name);
        for (size_t column = 0; column <= archs.count; column++)
            printf("%10.1f", columns[(column * rows) + row]);
    }
    printf("\n%-20s", "median");
    for (size_t column = 0; column <= archs.count; column++)
        printf("%10.1f", median(columns + (column * rows), rows));
    putchar('\n');
    kiln_compiler_destroy(compiler);
    return 0;
}
