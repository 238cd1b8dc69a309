#include "tests/vectorise/compare.h"

#include "tests/support/support.h"
#include "tests/vectorise/kernels/common.h"

#include <dlfcn.h>
#include <glib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

typedef void host_runner(void *kernel, const uint32_t *in, uint32_t *out, const size_t global[3],
                         const size_t local[3], unsigned lanes);

typedef struct {
    void *library;
    const uint32_t *in;
    const test_variant *variant;
    kiln_queue *queue;
    uint64_t lanes; /* of a sub-group */
    GString *failures;
} bench;

/* Contraction would let the two sides round differently. */
#define COMMON_OPTIONS "-ffp-contract=off", "-I", test_source_path("tests/vectorise/kernels")

static void *build_for_host(const char *path)
{
    const char *library = test_scratch_path("host.so");
    TEST_RUN_OK(test_llvm_tool("clang"), COMMON_OPTIONS, "-I", test_source_path("include"), "-w",
                "-DON_HOST", "-shared", "-fPIC", "-Wl,-Bsymbolic", path,
                test_source_path("tests/vectorise/kernels/on_host.c"), "-lm", "-o", library);
    void *handle = dlopen(library, RTLD_NOW);
    ck_assert_msg(handle, "%s", dlerror());
    return handle;
}

/* Random words that end at a page which faults, and begin at one too if they fill whole pages. */
static uint32_t *fenced_words(size_t count)
{
    size_t page = sysconf(_SC_PAGESIZE), bytes = (4 * count + page - 1) / page * page;
    char *memory = mmap(NULL, bytes + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    ck_assert(memory != MAP_FAILED && !mprotect(memory + page, bytes, PROT_READ | PROT_WRITE));
    uint32_t *words = (uint32_t *)(memory + page + bytes) - count;
    g_autoptr(GRand) random = g_rand_new_with_seed(count);
    for (size_t i = 0; i < count; i++)
        words[i] = g_rand_int(random);
    return words;
}

/* The CPU uses the fenced memory itself. */
static uint32_t *on_device(const bench *b, const uint32_t *words, size_t count)
{
    if (b->variant->arch)
        return (uint32_t *)words;
    uint32_t *copy = kiln_malloc_device(b->queue, count * sizeof *copy);
    ASSERT_OK(kiln_copy(b->queue, copy, words, count * sizeof *copy, NULL));
    return copy;
}

static kiln_status launch(const bench *b, kiln_kernel *kernel, const test_range *range,
                          uint32_t *results, size_t count)
{
    const size_t *global = range->global, *local = range->local;
    uint32_t *in = on_device(b, b->in, INPUTS), *out = on_device(b, results, count);
    int n = N_VALUE;
    kiln_arg args[] = {KILN_ARG(in), KILN_ARG(out), KILN_ARG(n)};
    kiln_status status = kiln_launch(
        b->queue, kernel, args, G_N_ELEMENTS(args),
        KILN_DESC(kiln_launch_desc, .global = KILN_RANGE(global[0], global[1], global[2]),
                  .local = KILN_RANGE(local[0], local[1], local[2])));
    if (out != results) {
        ASSERT_OK(kiln_copy(b->queue, results, out, count * sizeof *out, NULL));
        ASSERT_OK(kiln_free(b->queue, in));
        ASSERT_OK(kiln_free(b->queue, out));
    }
    kiln_status waited = kiln_queue_wait(b->queue);
    return status == KILN_OK ? waited : status;
}

static void note_failure(const bench *b, const char *name, const test_range *range,
                         const char *what)
{
    const size_t *global = range->global, *local = range->local;
    g_string_append_printf(b->failures,
                           "%s on %s at width %u, range %zux%zux%zu in groups of %zux%zux%zu and "
                           "sub-groups of %u: %.1000s\n",
                           name, b->variant->arch ? b->variant->arch : g_getenv("KILN_DEVICE"),
                           b->variant->width, global[0], global[1], global[2], local[0], local[1],
                           local[2], (unsigned)b->lanes, what);
}

static void compare(const bench *b, kiln_kernel *kernel, const test_range *range)
{
    const size_t *global = range->global;
    size_t items = global[0] * global[1] * global[2], count = SLOTS * items + SHARED;
    const char *name = kiln_kernel_name(kernel);
    uint32_t *out = fenced_words(count);
    out[SLOTS * items] = 0;
    g_autofree uint32_t *expected = g_memdup2(out, count * sizeof *out);
    ((host_runner *)dlsym(b->library, "run_on_host"))(dlsym(b->library, name), b->in, expected,
                                                      global, range->local, b->lanes);
    if (launch(b, kernel, range, out, count) != KILN_OK) {
        note_failure(b, name, range, kiln_error_message());
        return;
    }
    size_t i = 0;
    while (i < count && out[i] == expected[i])
        i++;
    if (i < count)
        note_failure(b, name, range,
                     test_format("slot %zu of item %zu is %#x, not %#x", i / items, i % items,
                                 out[i], expected[i]));
}

static void compare_module(bench *b, const char *path, const test_range *ranges, size_t range_count)
{
    kiln_context *context;
    kiln_device *device;
    kiln_module *module;
    size_t bytes;
    const char *source = test_read_file(path, &bytes), *name;
    ASSERT_OK(kiln_context_create(KILN_DESC(kiln_context_desc, .arch = b->variant->arch,
                                            .vector_width = b->variant->width,
                                            .subgroup_size = b->variant->subgroup_size),
                                  &context));
    ASSERT_OK(kiln_device_select(context, b->variant->arch ? "cpu" : NULL, &device));
    ASSERT_OK(kiln_device_property(device, KILN_DEVICE_SUBGROUP_SIZE, &b->lanes));
    ASSERT_OK(kiln_queue_create(device, NULL, &b->queue));
    ASSERT_OK(
        kiln_module_register(context, source, bytes,
                             KILN_DESC(kiln_module_desc, .name = path, .language = KILN_LANGUAGE_C,
                                       .options = KILN_STRINGS(COMMON_OPTIONS)),
                             &module));
    for (size_t i = 0; (name = kiln_module_kernel_name(module, i)); i++) {
        kiln_kernel *kernel;
        ASSERT_OK(kiln_module_kernel(module, name, &kernel));
        for (size_t r = 0; r < range_count; r++)
            compare(b, kernel, &ranges[r]);
        kiln_kernel_release(kernel);
    }
    kiln_module_release(module);
    kiln_queue_release(b->queue);
    kiln_device_release(device);
    kiln_context_release(context);
}

void test_compare_with_host(const char *path, const test_range *ranges, size_t range_count,
                            const test_variant *variants, size_t variant_count)
{
    g_autoptr(GString) failures = g_string_new("");
    bench b = {.library = build_for_host(path), .in = fenced_words(INPUTS), .failures = failures};
    for (b.variant = variants; b.variant < variants + variant_count; b.variant++)
        compare_module(&b, path, ranges, range_count);
    dlclose(b.library);
    ck_assert_msg(failures->len == 0, "%sThe source is %s", failures->str, path);
}
