/* The oracle: built by an ordinary C compiler together with the kernels, it runs each work-item of
 * a group as a coroutine, and switches between them at barriers. */
#include "common.h"

#include <stdbool.h>
#include <ucontext.h>

typedef void kernel(const uint32_t *in, uint32_t *out, int n);

static struct {
    kernel *function;
    const uint32_t *in;
    uint32_t *out;
    const size_t *global, *local;
    size_t group, item;
} run;

static struct {
    ucontext_t context;
    bool done;
    char stack[1 << 15];
} items[MAX_GROUP];
static ucontext_t scheduler;

size_t kiln_global_size(unsigned dim)
{
    return run.global[dim];
}

size_t kiln_local_size(unsigned dim)
{
    return run.local[dim];
}

size_t kiln_group_count(unsigned dim)
{
    return run.global[dim] / run.local[dim];
}

static size_t digit(size_t number, size_t (*radix)(unsigned), unsigned dim)
{
    for (unsigned below = 0; below < dim; below++)
        number /= radix(below);
    return number % radix(dim);
}

size_t kiln_local_id(unsigned dim)
{
    return digit(run.item, kiln_local_size, dim);
}

size_t kiln_group_id(unsigned dim)
{
    return digit(run.group, kiln_group_count, dim);
}

size_t kiln_global_id(unsigned dim)
{
    return kiln_group_id(dim) * run.local[dim] + kiln_local_id(dim);
}

void kiln_barrier(void)
{
    swapcontext(&items[run.item].context, &scheduler);
}

int kiln_atomic_add_i32(volatile void *pointer, int value)
{
    return __atomic_fetch_add((volatile int *)pointer, value, __ATOMIC_RELAXED);
}

static void run_item(void)
{
    run.function(run.in, run.out, N_VALUE);
    items[run.item].done = true;
}

static void run_group(size_t size)
{
    for (size_t i = 0; i < size; i++) {
        getcontext(&items[i].context);
        items[i].context.uc_stack =
            (stack_t){.ss_sp = items[i].stack, .ss_size = sizeof items[i].stack};
        items[i].context.uc_link = &scheduler;
        items[i].done = false;
        makecontext(&items[i].context, run_item, 0);
    }
    for (bool busy = true; busy;) {
        busy = false;
        for (run.item = 0; run.item < size; run.item++)
            if (!items[run.item].done) {
                swapcontext(&scheduler, &items[run.item].context);
                busy = true;
            }
    }
}

void run_on_host(kernel *function, const uint32_t *in, uint32_t *out, const size_t global[3],
                 const size_t local[3])
{
    run.function = function;
    run.in = in;
    run.out = out;
    run.global = global;
    run.local = local;
    for (run.group = 0; run.group < (size_t)(ITEMS / GROUP); run.group++)
        run_group(GROUP);
}
