#include "tests/spirv/fixture.h"

#include <dlfcn.h>
#include <math.h>
#include <string.h>

enum { ITEMS = 512, INPUT_BYTES = INPUT_SLOTS * SLOT_BYTES };

void use_runtime(int runtime)
{
    test_use_opencl(runtime == POCL ? "pocl" : "intel");
    g_setenv("KILN_DEVICE", "opencl", true);
}

kiln_queue *new_queue(void)
{
    kiln_queue *queue = NULL;
    ASSERT_OK(kiln_queue_create(NULL, NULL, &queue));
    return queue;
}

kiln_kernel *build_kernel(kiln_language language, const char *code, const char *name)
{
    kiln_module *module = NULL;
    kiln_kernel *kernel = NULL;
    ASSERT_OK(kiln_module_register(NULL, code, strlen(code),
                                   KILN_DESC(kiln_module_desc, .language = language), &module));
    ASSERT_OK(kiln_module_kernel(module, name, &kernel));
    kiln_module_release(module);
    return kernel;
}

kiln_status run_kernel(kiln_queue *queue, kiln_kernel *kernel, const kiln_arg *args, size_t count,
                       kiln_range global, kiln_range local)
{
    kiln_status status = kiln_launch(queue, kernel, args, count,
                                     KILN_DESC(kiln_launch_desc, .global = global, .local = local));
    return status == KILN_OK ? kiln_queue_wait(queue) : status;
}

/* ---- Inputs, rich in the values at which arithmetic goes wrong */

/* 2^k plus or minus a little, or the complement, where k is often the edge of a width in use. */
static void fill_with_edge(GRand *random, uint8_t *slot)
{
    static const int edges[] = {0, 1, 2, 7, 15, 23, 31, 32, 63, 64, 127, 199};
    int k = g_rand_boolean(random) ? edges[g_rand_int_range(random, 0, G_N_ELEMENTS(edges))]
                                   : g_rand_int_range(random, 0, 200);
    bool ones_below = g_rand_boolean(random);
    bool complement = g_rand_boolean(random);
    memset(slot, 0, SLOT_BYTES);
    for (int bit = 0; bit < 8 * SLOT_BYTES; bit++)
        slot[bit / 8] |= ((ones_below ? bit < k : bit == k) != complement) << bit % 8;
}

static void fill_with_reals(GRand *random, uint8_t *slot, bool doubles)
{
    static const double special[] = {0,      1,      0.5,    2.5,      0x1p-25,  65504, 65520,
                                     0x1p31, 0x1p63, 0x1p64, 0x1p-140, INFINITY, NAN};
    for (size_t at = 0; at < SLOT_BYTES; at += doubles ? sizeof(double) : sizeof(float)) {
        double x = g_rand_boolean(random)
                       ? special[g_rand_int_range(random, 0, G_N_ELEMENTS(special))]
                       : ldexp(g_rand_double(random), g_rand_int_range(random, -30, 130));
        x = g_rand_boolean(random) ? x : -x;
        if (doubles)
            memcpy(slot + at, &x, sizeof x);
        else
            memcpy(slot + at, &(float){(float)x}, sizeof(float));
    }
}

static void fill_inputs(uint8_t *in)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (size_t i = 0; i < (size_t)ITEMS * INPUT_SLOTS; i++) {
        uint8_t *slot = in + i * SLOT_BYTES;
        size_t kind = i / INPUT_SLOTS % 6;
        if (kind < 2)
            fill_with_reals(random, slot, kind);
        else if (kind < 5 && g_rand_int_range(random, 0, 4))
            fill_with_edge(random, slot);
        else
            for (size_t at = 0; at < SLOT_BYTES; at++)
                slot[at] = g_rand_int(random);
    }
}

/* ---- The two runs */

static void run_on_host(const char *ir, const uint8_t *in, uint8_t *out, size_t out_bytes)
{
    static unsigned count; /* dlopen knows a library by its path */
    const char *library = test_scratch_path(test_format("host%u.so", count++));
    TEST_RUN_OK(test_llvm_tool("clang"), "-w", "-shared", "-fPIC", test_write_file("item.ll", ir),
                "-lm", "-o", library);
    void *handle = dlopen(library, RTLD_NOW);
    ck_assert_msg(handle, "%s", dlerror());
    void (*item)(const void *, void *) = dlsym(handle, "item");
    for (size_t i = 0; i < ITEMS; i++)
        item(in + i * INPUT_BYTES, out + i * out_bytes);
    dlclose(handle);
}

static kiln_kernel *kernel_around(const char *ir, size_t out_bytes)
{
    return build_kernel(KILN_LANGUAGE_IR,
                        test_format("%s\n"
                                    "declare i64 @kiln_global_id(i32)\n"
                                    "define void @each(ptr %%in, ptr %%out) \"kiln-kernel\" {\n"
                                    "  %%i = call i64 @kiln_global_id(i32 0)\n"
                                    "  %%from = getelementptr [%d x i8], ptr %%in, i64 %%i\n"
                                    "  %%to = getelementptr [%zu x i8], ptr %%out, i64 %%i\n"
                                    "  call void @item(ptr %%from, ptr %%to)\n"
                                    "  ret void\n"
                                    "}\n",
                                    ir, INPUT_BYTES, out_bytes),
                        "each");
}

/* The start of a slot as a number, in hexadecimal. */
static const char *show(const uint8_t *slot)
{
    const char *text = "";
    for (int i = 0; i < 32; i++)
        text = test_format("%02x%s", slot[i], text);
    return text;
}

void assert_same_as_host(const char *ir, const GPtrArray *labels)
{
    size_t out_bytes = (size_t)labels->len * SLOT_BYTES;
    kiln_queue *queue = new_queue();
    uint8_t *in = kiln_malloc_shared(queue, (size_t)ITEMS * INPUT_BYTES);
    uint8_t *out = kiln_malloc_shared(queue, ITEMS * out_bytes);
    g_autofree uint8_t *expected = g_malloc0(ITEMS * out_bytes);
    ck_assert(in && out);
    fill_inputs(in);
    memset(out, 0, ITEMS * out_bytes);

    run_on_host(ir, in, expected, out_bytes);
    kiln_kernel *kernel = kernel_around(ir, out_bytes);
    ASSERT_OK(run_kernel(queue, kernel, ARGS(KILN_ARG(in), KILN_ARG(out)), KILN_RANGE(ITEMS),
                         (kiln_range){0}));
    for (size_t at = 0; at < ITEMS * out_bytes; at += SLOT_BYTES) {
        const uint8_t *given = in + at / out_bytes * INPUT_BYTES;
        if (memcmp(out + at, expected + at, SLOT_BYTES) != 0)
            ck_abort_msg("%s\n  first  %s\n  second %s\n  device %s\n  host   %s",
                         (char *)labels->pdata[at % out_bytes / SLOT_BYTES], show(given),
                         show(given + SLOT_BYTES), show(out + at), show(expected + at));
    }
    ASSERT_OK(kiln_free(queue, in));
    ASSERT_OK(kiln_free(queue, out));
    kiln_kernel_release(kernel);
    kiln_queue_release(queue);
}

/* ---- Writing programs */

program *program_new(void)
{
    program *p = g_new0(program, 1);
    p->ir = g_string_new("define void @item(ptr %in, ptr %out) {\nentry:\n");
    p->labels = g_ptr_array_new();
    return p;
}

const char *emit(program *p, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args);
    va_end(args);
    p->last = test_format("%s", text);
    const char *name = test_format("%%v%u", p->values++);
    g_string_append_printf(p->ir, "  %s = %s\n", name, text);
    return name;
}

const char *input(program *p, const char *type, unsigned slot)
{
    const char *from = emit(p, "getelementptr i8, ptr %%in, i64 %u", slot * SLOT_BYTES);
    return emit(p, "load %s, ptr %s, align 8", type, from);
}

void output(program *p, const char *type, const char *value)
{
    const char *label = p->last;
    unsigned lanes = type[0] == '<' ? g_ascii_strtoull(type + 1, NULL, 10) : 0;
    unsigned bits = type[0] == 'i' ? g_ascii_strtoull(type + 1, NULL, 10) : 0;
    if (bits % 8) {
        /* What a store leaves in the rest of the last byte is open. */
        value = emit(p, "zext %s %s to i%u", type, value, bits + 8 - bits % 8);
        type = test_format("i%u", bits + 8 - bits % 8);
    } else if (strstr(type, "half") || strstr(type, "float") || strstr(type, "double")) {
        const char *nan = emit(p, "fcmp uno %s %s, zeroinitializer", type, value);
        value =
            emit(p, "select %s %s, %s %s, %s %s", lanes ? test_format("<%u x i1>", lanes) : "i1",
                 nan, type, lanes ? "zeroinitializer" : "42.0", type, value);
    }
    const char *to = emit(p, "getelementptr i8, ptr %%out, i64 %u", p->labels->len * SLOT_BYTES);
    g_string_append_printf(p->ir, "  store %s %s, ptr %s, align 8\n", type, value, to);
    g_ptr_array_add(p->labels, (void *)label);
}

void program_check(program *p)
{
    g_string_append(p->ir, "  ret void\n}\n");
    assert_same_as_host(p->ir->str, p->labels);
    g_string_free(p->ir, true);
    g_ptr_array_unref(p->labels);
    g_free(p);
}
