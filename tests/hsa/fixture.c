#include "tests/hsa/fixture.h"

#include <dlfcn.h>

static const char kernels[] =
    "kernel void spin(global volatile int *flag) { while (!*flag) {} }\n"
    "kernel void bump(global uint *p) { p[get_global_id(0)] += 1; }\n"
    "kernel void give_up(global uint *p) { p[1UL << 50] = 1; }\n"
    "kernel void stray(global uint *p) { p[0x4000] = 1; }\n"
    "kernel void number(global uint *p) {\n"
    "    size_t i = get_global_id(1) * get_global_size(0) + get_global_id(0);\n"
    "    p[i] += i;\n"
    "}\n"
    "kernel void shuffle(global uint *p) {\n"
    "    uint table[500], i = get_global_id(0);\n"
    "    for (uint k = 0; k < 500; k++) table[k] = i + k * k;\n"
    "    p[i] = table[p[i]];\n"
    "}\n"
    "kernel void reverse(global uint *p) {\n"
    "    local uint row[256];\n"
    "    row[get_local_id(0)] = p[get_global_id(0)];\n"
    "    barrier(CLK_LOCAL_MEM_FENCE);\n"
    "    p[get_global_id(0)] = row[255 - get_local_id(0)];\n"
    "}\n";

kiln_queue *queue_on(const char *cards)
{
    g_setenv("FAKE_GPU_QUIET", "1", TRUE);
    test_use_fake_gpu(cards);
    return in_order_queue(selected(NULL, "hsa"));
}

static void *function_of_double(const char *name)
{
    void *function = dlsym(dlopen("libhsa-runtime64.so.1", RTLD_NOW | RTLD_NOLOAD), name);
    ck_assert_ptr_nonnull(function);
    return function;
}

uint64_t calls_of(const char *name)
{
    return ((uint64_t (*)(const char *))function_of_double("fake_gpu_calls"))(name);
}

void inject(const char *rules)
{
    ((void (*)(const char *))function_of_double("fake_gpu_fail"))(rules);
}

kiln_status run(kiln_queue *queue, const char *kernel, void *memory, const kiln_launch_desc *desc)
{
    static kiln_module *module;
    if (!module)
        module = new_module(NULL, KILN_LANGUAGE_OPENCL_C, kernels);
    kiln_kernel *found = NULL;
    ASSERT_OK(kiln_module_kernel(module, kernel, &found));
    kiln_status status = kiln_launch(queue, found, &KILN_ARG(memory), 1, desc);
    kiln_kernel_release(found);
    return status;
}

/* A first launch waits for its code to load, and only later ones go straight to the ring. */
int *hold(kiln_queue *queue, kiln_event **event)
{
    int *flags = shared_zeros(queue, 2 * sizeof *flags);
    kiln_queue *other = in_order_queue(kiln_queue_device(queue));
    static bool loaded;
    flags[1] = 1;
    if (!loaded) {
        ASSERT_OK(run(other, "spin", flags + 1, LAUNCH(KILN_RANGE(1))));
        ASSERT_OK(kiln_queue_wait(other));
    }
    loaded = true;
    ASSERT_OK(run(queue, "spin", flags, LAUNCH(KILN_RANGE(1), .event = event)));
    return flags;
}

/* The race with the double's thread is the point. */
__attribute__((no_sanitize("thread"), noinline)) void let_go(int *held)
{
    *(volatile int *)held = 1;
}

void *device_memory(kiln_queue *queue, size_t bytes)
{
    void *memory = kiln_malloc_device(queue, bytes);
    ck_assert_msg(memory, "%s", kiln_error_message());
    return memory;
}
