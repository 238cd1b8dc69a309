#include "collectives.h"

#include <kiln.h>
#include <string.h>

static size_t local_index(void)
{
    return (kiln_local_id(2) * kiln_local_size(1) + kiln_local_id(1)) * kiln_local_size(0) +
           kiln_local_id(0);
}

/* Groups lie along dimension 0 only. */
static size_t place(void)
{
    size_t group = (kiln_global_id(0) - kiln_local_id(0)) / kiln_local_size(0);
    return group * kiln_local_size(0) * kiln_local_size(1) * kiln_local_size(2) + local_index();
}

static uint64_t bits_of(double real)
{
    uint64_t bits;
    memcpy(&bits, &real, sizeof bits);
    return bits;
}

#define COMBINE(type, keep, ops, value)                                                        \
    for (kiln_op op = 0; op < (kiln_op)(ops); op++) {                                          \
        own->in_subgroup[type][op][REDUCE] = keep(kiln_subgroup_reduce(value, op));            \
        own->in_subgroup[type][op][INCLUSIVE] = keep(kiln_subgroup_scan_inclusive(value, op)); \
        own->in_subgroup[type][op][EXCLUSIVE] = keep(kiln_subgroup_scan_exclusive(value, op)); \
    }
#define MOVE(type, keep, value)                                                 \
    own->moved[type][BY_INDEX] = keep(kiln_subgroup_shuffle(value, source));    \
    own->moved[type][UP] = keep(kiln_subgroup_shuffle_up(value, distance));     \
    own->moved[type][DOWN] = keep(kiln_subgroup_shuffle_down(value, distance)); \
    own->moved[type][XOR] = keep(kiln_subgroup_shuffle_xor(value, distance));   \
    own->moved[type][FROM_LANE] = keep(kiln_subgroup_broadcast(value, kiln_subgroup_items() - 1));
#define USE_INTEGER(type, T)                                  \
    COMBINE(type, (uint64_t), OP_COUNT, INTEGER_OF(T, input)) \
    MOVE(type, (uint64_t), INTEGER_OF(T, input))
#define USE_REAL(type, T)                                        \
    COMBINE(type, bits_of, REAL_OP_COUNT, REAL_OF(T, input, op)) \
    MOVE(type, bits_of, REAL_OF(T, input, KILN_OP_ADD))

KILN_KERNEL void use_every_type(const uint64_t *inputs, subgroup_results *results,
                                unsigned distance)
{
    uint64_t input = inputs[place()];
    subgroup_results *own = &results[place()];
    unsigned source = (unsigned)input % kiln_subgroup_items() + kiln_subgroup_size();
    USE_INTEGER(AS_I32, int)
    USE_INTEGER(AS_U32, unsigned)
    USE_INTEGER(AS_I64, long long)
    USE_INTEGER(AS_U64, unsigned long)
    USE_REAL(AS_F32, float)
    USE_REAL(AS_F64, double)
}

KILN_KERNEL void use_whole_group(const uint64_t *inputs, group_results *results, unsigned item)
{
    uint64_t input = inputs[place()];
    group_results *own = &results[place()];
    own->sum_i32 = (uint64_t)kiln_group_reduce(INTEGER_OF(int, input), KILN_OP_ADD);
    own->least_u64_before = kiln_group_scan_exclusive(INTEGER_OF(uint64_t, input), KILN_OP_MIN);
    own->sum_f32_up_to =
        bits_of(kiln_group_scan_inclusive(REAL_OF(float, input, KILN_OP_ADD), KILN_OP_ADD));
    own->greatest_f64 =
        bits_of(kiln_group_reduce(REAL_OF(double, input, KILN_OP_MAX), KILN_OP_MAX));
    own->broadcast = kiln_group_broadcast(input, item);
    own->xor_u32_up_to = kiln_group_scan_inclusive(INTEGER_OF(unsigned, input), KILN_OP_XOR);
    own->product_i64_before =
        (uint64_t)kiln_group_scan_exclusive(INTEGER_OF(int64_t, input), KILN_OP_MUL);
    bool picked = local_index() == item && kiln_group_id(0) == 1;
    own->any_all = kiln_group_any(picked);
    own->any_all += 2ULL * kiln_group_all(!picked);
}

KILN_KERNEL void take_many_paths(const uint64_t *inputs, branch_results *results)
{
    KILN_LOCAL uint32_t shared[MAX_ITEMS];
    uint32_t x = (uint32_t)inputs[place()];
    branch_results *own = &results[place()];
    unsigned lane = kiln_subgroup_lane();
    own->id = kiln_subgroup_id();
    own->lane = lane;
    own->items = kiln_subgroup_items();
    own->count = kiln_subgroup_count();

    if (x & 1)
        own->either_arm = kiln_subgroup_scan_exclusive(x, KILN_OP_ADD);
    else
        own->either_arm = kiln_subgroup_reduce(x, KILN_OP_MAX);
    own->rejoined = kiln_subgroup_ballot(x & 2);
    if (x & 4 || kiln_subgroup_ballot(true) & 2)
        own->either_test = kiln_subgroup_ballot(true);

    for (unsigned trip = 0; trip < (x >> 4 & 7); trip++) {
        own->in_loop = 3 * own->in_loop + kiln_subgroup_ballot(true);
        if (x >> (8 + trip) & 1)
            continue;
        own->in_loop = 5 * own->in_loop + kiln_subgroup_ballot(true);
        if (x >> (16 + trip) & 1)
            break;
    }
    own->after_loop = kiln_subgroup_ballot(true);

    for (unsigned trip = 0;; trip++) {
        bool last = trip == (x >> 20 & 3);
        if (last)
            own->last_trip = kiln_subgroup_ballot(true);
        if (last)
            break;
    }
    for (unsigned trip = 0; trip <= (x >> 20 & 3); trip++) {
        own->last_trip += trip;
        if (trip == (x >> 20 & 3))
            own->last_trip ^= kiln_subgroup_ballot(x & 1);
    }
    uint32_t bits = x >> 22 & 63;
    uint64_t nested = 0;
    do {
        do {
            nested = 3 * nested + kiln_subgroup_ballot(true);
            bits >>= 1;
        } while (bits & 1);
    } while (bits);
    own->nested = nested;

    uint32_t carried = x;
    for (unsigned trip = 0; trip < kiln_subgroup_id() % 4; trip++)
        carried = kiln_subgroup_shuffle_down(carried, 1);
    own->own_trips = carried;

    shared[local_index()] = x;
    kiln_subgroup_barrier();
    own->neighbour = shared[local_index() - lane + (lane + 1) % kiln_subgroup_items()];
    kiln_barrier();
    if (kiln_subgroup_id() == 0)
        own->first_only = kiln_subgroup_reduce(
            shared[kiln_local_size(0) * kiln_local_size(1) * kiln_local_size(2) - 1 - lane],
            KILN_OP_ADD);
    own->any_all = kiln_subgroup_any(x % 32 == 0);
    own->any_all += 2ULL * kiln_subgroup_all(x % 32 != 1);

    if (x >> 30 == 0)
        return;
    own->survivors = kiln_subgroup_scan_inclusive((uint64_t)x << 8, KILN_OP_ADD);
}

KILN_KERNEL void add_under_lock(const uint64_t *inputs, int *lock, uint64_t *total)
{
    uint64_t before = kiln_subgroup_scan_exclusive(inputs[place()], KILN_OP_ADD);
    while (kiln_atomic_exchange(lock, 1, KILN_ORDER_ACQUIRE, KILN_SCOPE_DEVICE))
        continue;
    *total += before;
    kiln_atomic_store(lock, 0, KILN_ORDER_RELEASE, KILN_SCOPE_DEVICE);
}

int64_t use_groups_on_host(int value)
{
    int64_t total = kiln_group_reduce(value, KILN_OP_ADD) + kiln_subgroup_shuffle_up(value, 1);
    kiln_subgroup_barrier();
    kiln_atomic_fence(KILN_ORDER_SEQ_CST, KILN_SCOPE_DEVICE);
    kiln_atomic_sub(&total, kiln_group_scan_exclusive(value, KILN_OP_MAX));
    return total + (int64_t)kiln_subgroup_ballot(value) + kiln_subgroup_count() +
           kiln_subgroup_id();
}
