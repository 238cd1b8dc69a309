/* Times the workload, launches and copies on one GPU, and checks every result. */
#include "bench/card/card.h"
#include "bench/card/on_cuda.h"
#include "config.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* These are chosen as if they were kernels. */
#define LAUNCH "launch"
#define COPY "copy"

static const char *tree; /* stands for both the source tree and the build tree */

void bench_fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    fprintf(stderr, "kiln-bench-card: %s\n", message);
    exit(2);
}

static const char *text_of(const kiln_device *device, kiln_device_text_key key)
{
    const char *text = "";
    kiln_device_text(device, key, &text);
    return text;
}

static void identify(void *data)
{
    card *c = data;
    kiln_device *device = NULL;
    uint64_t is_gpu = 0;
    if (kiln_device_select(NULL, NULL, &device) != KILN_OK ||
        kiln_device_property(device, KILN_DEVICE_IS_GPU, &is_gpu) != KILN_OK)
        bench_fail("%s", kiln_error_message());
    g_strlcpy(c->selector, text_of(device, KILN_DEVICE_SELECTOR), sizeof c->selector);
    c->is_double = double_call_counter(c->selector) != NULL;
    printf("%s: %s, %s, %s\n", c->selector, kiln_device_name(device),
           text_of(device, KILN_DEVICE_ARCH), text_of(device, KILN_DEVICE_PLATFORM));
    if (c->is_double)
        puts("This is a test double, NOT A GPU: it gets small sizes, and only the host is timed.");
    else if (!is_gpu)
        puts("This is NOT A GPU.");
}

#ifdef KILN_HAVE_CUDA
static const char *const nvcc_archs[] = {BENCH_NVCC_ARCHS NULL}; /* the newest first */

static char *read_nvcc_ptx(const char *arch)
{
    g_autofree char *path =
        g_strdup_printf("%s/bench/card/workload.%s.ptx", tree ? tree : BENCH_BUILD_DIR, arch);
    char *ptx = NULL;
    g_autoptr(GError) error = NULL;
    if (!g_file_get_contents(path, &ptx, NULL, &error))
        bench_fail("%s", error->message);
    return ptx;
}

/* A card may be too old for nvcc's code, and so may a driver. */
static void find_nvcc_arch(void *data)
{
    const char **found = data, *refusal = "nvcc was not found when this was built";
    cuda_runtime.open();
    for (const char *const *arch = nvcc_archs; *arch && refusal; arch++) {
        g_autofree char *ptx = read_nvcc_ptx(*arch);
        refusal = cuda_refusal(ptx);
        *found = refusal ? NULL : *arch;
    }
    if (refusal)
        printf("nvcc's kernels cannot be loaded, so Kiln's run alone: %s\n", refusal);
    else
        printf("nvcc's kernels are its PTX for %s\n", *found);
}

static bool find_peers(card *c)
{
    if (!g_str_has_prefix(c->selector, "cuda:"))
        return true;
    cuda_choose_device((int)strtol(strchr(c->selector, ':') + 1, NULL, 10));
    c->driver = &cuda_runtime;
    const char *arch = NULL;
    bool finished = run_apart("loading nvcc's kernels", find_nvcc_arch, (void *)&arch, sizeof arch);
    if (arch) {
        cuda_choose_ptx(read_nvcc_ptx(arch));
        c->nvcc = &cuda_runtime;
    }
    return finished;
}
#else
static bool find_peers(G_GNUC_UNUSED card *c)
{
    return true;
}
#endif

static bool is_chosen(char **chosen, const char *name)
{
    return !chosen || g_strv_contains((const char *const *)chosen, name);
}

static bool chooses_a_kernel(char **chosen, const GPtrArray *problems)
{
    bool any = !chosen;
    for (char **name = chosen; name && *name; name++) {
        bool is_kernel = manifest_has(problems, *name);
        if (!is_kernel && !g_str_equal(*name, LAUNCH) && !g_str_equal(*name, COPY))
            bench_fail("the manifest has no kernel '%s'", *name);
        any |= is_kernel;
    }
    return any;
}

int main(int argc, char **argv)
{
    g_auto(GStrv) chosen = NULL;
    const GOptionEntry options[] = {
        {"tree", 0, 0, G_OPTION_ARG_FILENAME, (void *)&tree, "Where bench/ has been moved to",
         "DIR"},
        {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_STRING_ARRAY, (void *)&chosen, NULL, "[KERNEL...]"},
        G_OPTION_ENTRY_NULL,
    };
    g_autoptr(GOptionContext) parser = g_option_context_new("- time Kiln on a GPU");
    g_option_context_set_description(
        parser,
        "It runs on KILN_DEVICE, or else the first GPU. The kernels '" LAUNCH "' and\n"
        "'" COPY "' stand for the costs of those. Ratios are Kiln's time over the peer's.\n");
    g_option_context_add_main_entries(parser, options, NULL);
    g_autoptr(GError) error = NULL;
    if (!g_option_context_parse(parser, &argc, &argv, &error))
        bench_fail("%s", error->message);

    setvbuf(stdout, NULL, _IOLBF, 0);
    g_setenv("KILN_DEVICE", "gpu", FALSE);
    card c = {0};
    if (!run_apart("finding the device", identify, &c, sizeof c))
        return 2;
    g_autofree char *manifest = g_build_filename(tree ? tree : BENCH_SOURCE_DIR, "bench/workload",
                                                 c.is_double ? "small.txt" : "gpu.txt", NULL);
    g_autoptr(GPtrArray) problems = manifest_read(manifest);
    bool has_kernels = chooses_a_kernel(chosen, problems);

    unsigned failures = !find_peers(&c);
    if (has_kernels)
        failures += report_kernels(&c, problems, chosen);
    if (is_chosen(chosen, LAUNCH))
        failures += report_launches(&c);
    if (is_chosen(chosen, COPY))
        failures += report_copies(&c);
    printf("\n%u wrong or failed\n", failures);
    return failures > 0;
}
