/* The oracle: built by an ordinary C compiler together with the kernels, it runs each work-item of
 * a group as a coroutine. They wait for each other at barriers, and at the sites of random.h. */
#include "common.h"

#include <limits.h>
#include <stdbool.h>
#include <ucontext.h>

typedef void kernel(const uint32_t *in, uint32_t *out, int n);

static struct {
    kernel *function;
    const uint32_t *in;
    uint32_t *out;
    const size_t *global, *local;
    size_t group, item;
    unsigned lanes;
} run;

enum { AT_BARRIER = INT_MAX - 1, DONE };

static struct {
    ucontext_t context;
    int site, waits_at;
    uint64_t offer;
    char stack[1 << 15];
} items[MAX_GROUP];
static ucontext_t scheduler;

/* The lanes that have just met, and what they offered. */
static uint64_t active, offers[64];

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

static void wait_at(int site)
{
    items[run.item].waits_at = site;
    swapcontext(&items[run.item].context, &scheduler);
}

void kiln_barrier(void)
{
    wait_at(AT_BARRIER);
}

/* ---- Atomics. Nothing runs in between. */

#define ORDER kiln_order order, kiln_scope scope
#define UPDATE(T, name, result)                    \
    T name(volatile void *pointer, T value, ORDER) \
    {                                              \
        T old = *(T *)pointer;                     \
        *(T *)pointer = result;                    \
        return old;                                \
    }
UPDATE(uint32_t, kiln_atomic_exchange_u32, value)
UPDATE(uint32_t, kiln_atomic_fetch_sub_u32, old - value)
UPDATE(uint32_t, kiln_atomic_fetch_min_u32, old < value ? old : value)
UPDATE(int32_t, kiln_atomic_fetch_max_i32, old < value ? value : old)
UPDATE(uint32_t, kiln_atomic_fetch_and_u32, (old & value))
UPDATE(uint32_t, kiln_atomic_fetch_or_u32, old | value)
UPDATE(uint32_t, kiln_atomic_fetch_xor_u32, old ^ value)

int kiln_atomic_add_i32(volatile void *pointer, int value)
{
    return __atomic_fetch_add((volatile int *)pointer, value, __ATOMIC_RELAXED);
}

long long kiln_atomic_add_i64(volatile void *pointer, long long value)
{
    return __atomic_fetch_add((volatile long long *)pointer, value, __ATOMIC_RELAXED);
}

uint32_t kiln_atomic_load_u32(const volatile void *pointer, ORDER)
{
    return *(const uint32_t *)pointer;
}

void kiln_atomic_store_u32(volatile void *pointer, uint32_t value, ORDER)
{
    *(uint32_t *)pointer = value;
}

bool kiln_atomic_compare_exchange_u32(volatile void *pointer, void *expected, uint32_t value, ORDER)
{
    return __atomic_compare_exchange_n((volatile uint32_t *)pointer, (uint32_t *)expected, value,
                                       false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
}

void kiln_atomic_fence(ORDER)
{
}

/* ---- Sub-groups */

unsigned kiln_subgroup_id(void)
{
    return run.item / run.lanes;
}

unsigned kiln_subgroup_lane(void)
{
    return run.item % run.lanes;
}

unsigned kiln_subgroup_count(void)
{
    return (GROUP + run.lanes - 1) / run.lanes;
}

unsigned kiln_subgroup_items(void)
{
    unsigned left = GROUP - kiln_subgroup_id() * run.lanes;
    return left < run.lanes ? left : run.lanes;
}

void reach_site(int site)
{
    items[run.item].site = site;
    wait_at(site);
}

static void exchange(uint64_t offer)
{
    items[run.item].offer = offer;
    wait_at(items[run.item].site);
}

void kiln_subgroup_barrier(void)
{
    exchange(0);
}

uint64_t kiln_subgroup_ballot(bool vote)
{
    exchange(vote);
    uint64_t votes = 0;
    for (unsigned lane = 0; lane < run.lanes; lane++)
        votes |= (offers[lane] & 1) << lane;
    return votes & active;
}

bool kiln_subgroup_any(bool vote)
{
    return kiln_subgroup_ballot(vote) != 0;
}

bool kiln_subgroup_all(bool vote)
{
    uint64_t votes = kiln_subgroup_ballot(vote);
    return votes == active;
}

#define LANE kiln_subgroup_lane()
#define MOVE(T, name, source)                                                \
    T name(T value, unsigned number)                                         \
    {                                                                        \
        exchange(value);                                                     \
        return (source) < kiln_subgroup_items() ? (T)offers[source] : value; \
    }
MOVE(uint32_t, kiln_subgroup_shuffle_u32, number % run.lanes)
MOVE(uint64_t, kiln_subgroup_shuffle_u64, number % run.lanes)
MOVE(int32_t, kiln_subgroup_broadcast_i32, number % run.lanes)
MOVE(uint32_t, kiln_subgroup_shuffle_up_u32, LANE - number)
MOVE(uint32_t, kiln_subgroup_shuffle_down_u32, LANE + number)
MOVE(uint32_t, kiln_subgroup_shuffle_xor_u32, LANE ^ number)

/* Of 32-bit values, extended by their sign if they have one. */
static int64_t combined(kiln_op op, int64_t a, int64_t b)
{
    const uint64_t results[] = {(uint64_t)a + b, (uint64_t)a * b, a < b ? a : b, a < b ? b : a,
                                a & b,           a | b,           a ^ b};
    return (int64_t)results[op];
}

static int64_t identity(kiln_op op, bool is_signed)
{
    const int64_t identities[] = {
        0, 1, is_signed ? INT32_MAX : UINT32_MAX, is_signed ? INT32_MIN : 0, -1, 0, 0};
    return identities[op];
}

static int64_t of_lanes(int64_t value, kiln_op op, bool is_signed, unsigned end)
{
    exchange(value);
    int64_t total = identity(op, is_signed);
    for (unsigned lane = 0; lane < end; lane++)
        if (active >> lane & 1)
            total = combined(op, total, (int64_t)offers[lane]);
    return total;
}

static int64_t of_items(int64_t value, kiln_op op, size_t first, size_t end)
{
    items[run.item].offer = value;
    kiln_barrier();
    int64_t total = identity(op, false);
    for (size_t item = first; item < end; item++)
        total = combined(op, total, (int64_t)items[item].offer);
    kiln_barrier();
    return total;
}

#define COMBINE(name, end_lane, end_item)                           \
    uint32_t kiln_subgroup_##name##_u32(uint32_t value, kiln_op op) \
    {                                                               \
        return of_lanes(value, op, false, end_lane);                \
    }                                                               \
    int32_t kiln_subgroup_##name##_i32(int32_t value, kiln_op op)   \
    {                                                               \
        return (int32_t)of_lanes(value, op, true, end_lane);        \
    }                                                               \
    uint32_t kiln_group_##name##_u32(uint32_t value, kiln_op op)    \
    {                                                               \
        return of_items(value, op, 0, end_item);                    \
    }
COMBINE(reduce, run.lanes, GROUP)
COMBINE(scan_inclusive, LANE + 1, run.item + 1)
COMBINE(scan_exclusive, LANE, run.item)

uint32_t kiln_group_broadcast_u32(uint32_t value, unsigned item)
{
    return of_items(value, KILN_OP_ADD, item, item + 1);
}

/* ---- The scheduler */

static void run_item(void)
{
    run.function(run.in, run.out, N_VALUE);
    items[run.item].waits_at = DONE;
}

/* Resumes the lanes at the earliest site until none is at any. Gives whether some are not done. */
static bool run_subgroup(size_t first, size_t count)
{
    for (int site = AT_BARRIER;;) {
        active = 0;
        for (size_t lane = 0; lane < count; lane++) {
            active |= (uint64_t)(items[first + lane].waits_at == site) << lane;
            offers[lane] = items[first + lane].offer;
        }
        for (run.item = first; run.item < first + count; run.item++)
            if (active >> (run.item - first) & 1)
                swapcontext(&scheduler, &items[run.item].context);
        site = DONE;
        for (size_t item = first; item < first + count; item++)
            site = items[item].waits_at < site ? items[item].waits_at : site;
        if (site >= AT_BARRIER)
            return site != DONE;
    }
}

static void run_group(size_t size)
{
    for (size_t i = 0; i < size; i++) {
        getcontext(&items[i].context);
        items[i].context.uc_stack =
            (stack_t){.ss_sp = items[i].stack, .ss_size = sizeof items[i].stack};
        items[i].context.uc_link = &scheduler;
        items[i].waits_at = AT_BARRIER;
        makecontext(&items[i].context, run_item, 0);
    }
    for (bool busy = true; busy;) {
        busy = false;
        for (size_t first = 0; first < size; first += run.lanes)
            busy |= run_subgroup(first, size - first < run.lanes ? size - first : run.lanes);
    }
}

void run_on_host(kernel *function, const uint32_t *in, uint32_t *out, const size_t global[3],
                 const size_t local[3], unsigned lanes)
{
    run.function = function;
    run.in = in;
    run.out = out;
    run.global = global;
    run.local = local;
    run.lanes = lanes;
    for (run.group = 0; run.group < (size_t)(ITEMS / GROUP); run.group++)
        run_group(GROUP);
}
