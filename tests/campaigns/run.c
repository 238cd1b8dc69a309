/* run FILE [OPTION...]: registers a file, runs its first kernel on 64 zeroed ints in one group, and
 * prints their sum. */
#include <kiln.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <sys/mman.h>
#include <sys/stat.h>

enum { ITEMS = 64 };

static kiln_language language_of(const char *path)
{
    const char *dot = strrchr(path, '.');
    if (dot && strcasecmp(dot, ".c") == 0)
        return KILN_LANGUAGE_C;
    return dot && strcasecmp(dot, ".cl") == 0 ? KILN_LANGUAGE_OPENCL_C : KILN_LANGUAGE_IR;
}

static const void *map(const char *path, size_t *bytes)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        return NULL;
    struct stat info;
    *bytes = stat(path, &info) == 0 ? (size_t)info.st_size : 0;
    const void *code = *bytes ? mmap(NULL, *bytes, PROT_READ, MAP_PRIVATE, fileno(file), 0) : "";
    (void)fclose(file);
    return code == MAP_FAILED ? NULL : code;
}

static bool run(kiln_module *module, int values[ITEMS])
{
    kiln_kernel *kernel = NULL;
    kiln_queue *queue = NULL;
    if (kiln_module_kernel(module, kiln_module_kernel_name(module, 0), &kernel) ||
        kiln_queue_create(NULL, NULL, &queue))
        return false;
    int *out = kiln_malloc_device(queue, ITEMS * sizeof *out);
    const kiln_launch_desc *launch =
        KILN_DESC(kiln_launch_desc, .global = KILN_RANGE(ITEMS), .local = KILN_RANGE(ITEMS));
    return out && !kiln_copy(queue, out, values, ITEMS * sizeof *out, NULL) &&
           !kiln_launch(queue, kernel, (kiln_arg[]){KILN_ARG(out)}, 1, launch) &&
           !kiln_copy(queue, values, out, ITEMS * sizeof *out, NULL) && !kiln_queue_wait(queue);
}

int main(int argc, char **argv)
{
    size_t bytes = 0;
    const void *code = argc > 1 ? map(argv[1], &bytes) : NULL;
    if (!code) {
        perror("usage: run FILE [OPTION...]");
        return 2;
    }
    const kiln_module_desc *desc =
        KILN_DESC(kiln_module_desc, .name = argv[1], .language = language_of(argv[1]),
                  .options = {(const char *const *)argv + 2, (size_t)argc - 2});
    kiln_module *module = NULL;
    int values[ITEMS] = {0}, sum = 0;
    if (kiln_module_register(NULL, code, bytes, desc, &module) || !run(module, values)) {
        (void)fprintf(stderr, "%s\n", kiln_error_message());
        return 1;
    }
    for (int i = 0; i < ITEMS; i++)
        sum += values[i];
    printf("%d\n", sum);
    return 0;
}
