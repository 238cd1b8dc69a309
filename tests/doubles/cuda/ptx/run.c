/* Runs a grid, a block at a time. Each thread goes as far as it can before the next starts, and
 * the order turns round at every chance, so that a missing barrier gives a wrong result. */
#include "tests/doubles/cuda/ptx/thread.h"

#include <fenv.h>

void ptx_fault(ptx_thread *t, ptx_outcome outcome, const char *format, ...)
{
    ptx_grid *grid = t->grid;
    char cause[256];
    va_list arguments;
    va_start(arguments, format);
    g_vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    unsigned line = t->next && t->next > t->code ? t->next[-1].line : 0;
    fake_note("%s, PTX line %u: thread %u of block (%u, %u, %u) %s", grid->launch->kernel->name,
              line, t->index, grid->block_id[0], grid->block_id[1], grid->block_id[2], cause);
    grid->outcome = outcome;
    longjmp(grid->on_fault, 1);
}

static void run_thread(ptx_thread *t)
{
    t->state = THREAD_RUNNING;
    while (t->state == THREAD_RUNNING) {
        const ptx_op *op = t->next++;
        if ((t->r[op->guard] & 1) == op->guard_value)
            op->run(t, op);
    }
}

/* Threads that never wait all use one stack, which stays in the cache. */
static void start_thread(ptx_thread *t, ptx_thread *last_exited)
{
    if (last_exited) {
        ptx_stack own = t->stack;
        t->stack = last_exited->stack;
        last_exited->stack = own;
    }
    if (!t->stack.frames)
        t->stack = (ptx_stack){g_array_new(FALSE, FALSE, sizeof(ptx_frame)),
                               g_array_new(FALSE, FALSE, sizeof(uint64_t)), g_byte_array_new()};
    g_array_set_size(t->stack.frames, 0);
    g_array_set_size(t->stack.slots, 0);
    g_byte_array_set_size(t->stack.local, 0);
    t->next = NULL;
    t->carry = true;
    ptx_push_frame(t, t->grid->launch->kernel->function, NULL);
}

/* Says whether any thread gave way, and wants another turn. */
static bool run_round(ptx_grid *grid, bool backwards)
{
    ptx_thread *last_exited = NULL;
    bool unfinished = false;
    for (uint32_t i = 0; i < grid->thread_count; i++) {
        ptx_thread *t = &grid->threads[backwards ? grid->thread_count - 1 - i : i];
        if (t->state == THREAD_NEW)
            start_thread(t, g_steal_pointer(&last_exited));
        else if (t->state != THREAD_READY)
            continue;
        run_thread(t);
        unfinished |= t->state == THREAD_READY;
        if (t->state == THREAD_EXITED)
            last_exited = t;
    }
    return unfinished;
}

static uint32_t shared_bytes(const ptx_launch *launch, unsigned variable)
{
    return variable ? g_array_index(launch->module->shared, ptx_span, variable).bytes
                    : launch->dynamic_shared_bytes;
}

static void poison_shared(ptx_grid *grid, unsigned variable)
{
    uint32_t bytes = shared_bytes(grid->launch, variable);
    if (!grid->shared[variable])
        grid->shared[variable] = g_malloc(bytes + 1);
    fake_poison(grid->shared[variable], bytes);
}

static void run_block(ptx_grid *grid, bool backwards)
{
    const GArray *variables = grid->launch->kernel->function->shared;
    poison_shared(grid, 0);
    for (unsigned i = 0; i < variables->len; i++)
        poison_shared(grid, g_array_index(variables, unsigned, i));
    for (uint32_t i = 0; i < grid->thread_count; i++)
        grid->threads[i].state = THREAD_NEW;

    for (bool more = true; more; backwards = !backwards) {
        more = run_round(grid, backwards);
        more = ptx_release_warps(grid) || more || ptx_release_barrier(grid);
    }
}

static void run_blocks(ptx_grid *grid)
{
    const uint32_t *size = grid->launch->grid;
    uint32_t *id = grid->block_id;
    for (id[2] = size[2]; id[2]-- > 0;)
        for (id[1] = size[1]; id[1]-- > 0;)
            for (id[0] = size[0]; id[0]-- > 0;)
                run_block(grid, (id[0] + id[1] + id[2]) % 2 == 0);
}

static void try_to_run(ptx_grid *grid)
{
    if (!setjmp(grid->on_fault))
        run_blocks(grid);
}

static void free_grid(ptx_grid *grid)
{
    for (ptx_thread *t = grid->threads; t < grid->threads + grid->thread_count; t++) {
        if (t->stack.frames) {
            g_array_unref(t->stack.frames);
            g_array_unref(t->stack.slots);
            g_byte_array_unref(t->stack.local);
        }
    }
    for (unsigned i = 0; i < grid->launch->module->shared->len; i++)
        g_free(grid->shared[i]);
    for (unsigned i = 0; i < RECENT_BLOCKS; i++)
        fake_block_release(grid->recent[i]);
    g_free(grid->shared);
    g_free(grid->threads);
}

ptx_outcome ptx_run(const ptx_launch *launch)
{
    fesetenv(FE_DFL_ENV); /* the application's thread may have passed on another */
    uint32_t thread_count = launch->block[0] * launch->block[1] * launch->block[2];
    ptx_grid grid = {
        .launch = launch,
        .threads = g_new(ptx_thread, thread_count),
        .thread_count = thread_count,
        .shared = g_new0(uint8_t *, launch->module->shared->len),
    };
    for (uint32_t i = 0; i < thread_count; i++)
        grid.threads[i] = (ptx_thread){.index = i, .grid = &grid};
    try_to_run(&grid);
    free_grid(&grid);
    return grid.outcome;
}
