/* The part of groups.c that is repeated for each type T. TYPED adds that type's suffix to a name.
 */
#define shuffle TYPED(kiln_subgroup_shuffle)
#define combine TYPED(combine)
#define identity TYPED(identity)
#define SLOT(index) (*(__attribute__((address_space(3))) T *)(slots() + (index)))

/* ---- Sub-groups */

T TYPED(kiln_subgroup_broadcast)(T value, unsigned lane)
{
    return shuffle(value, lane);
}

T TYPED(kiln_subgroup_shuffle_up)(T value, unsigned by)
{
    unsigned lane = kiln_subgroup_lane();
    return shuffle(value, by <= lane ? lane - by : lane);
}

T TYPED(kiln_subgroup_shuffle_down)(T value, unsigned by)
{
    unsigned lane = kiln_subgroup_lane();
    return shuffle(value, by < kiln_subgroup_items() - lane ? lane + by : lane);
}

T TYPED(kiln_subgroup_shuffle_xor)(T value, unsigned bits)
{
    unsigned lane = kiln_subgroup_lane();
    return shuffle(value, (lane ^ bits) < kiln_subgroup_items() ? lane ^ bits : lane);
}

/* Each step doubles a lane's reach, by following its source's own source. */
static T TYPED(scan_some)(T value, kiln_op op, uint64_t active)
{
    uint64_t earlier = active & lanes_below(kiln_subgroup_lane());
    unsigned rank = __builtin_popcountll(earlier), source = last_of(earlier);
    for (unsigned reach = 1; reach < (unsigned)__builtin_popcountll(active); reach *= 2) {
        T other = shuffle(value, source);
        source = kiln_subgroup_shuffle_u32(source, source);
        value = reach <= rank ? combine(op, other, value) : value;
    }
    return value;
}

static T TYPED(scan)(T value, kiln_op op, uint64_t active)
{
    if (active != all_lanes())
        return TYPED(scan_some)(value, op, active);
    unsigned lane = kiln_subgroup_lane();
#pragma unroll
    for (unsigned reach = 1; reach < 64; reach *= 2)
        if (reach < kiln_subgroup_size()) {
            T other = shuffle(value, lane - reach);
            value = reach <= lane ? combine(op, other, value) : value;
        }
    return value;
}

static T TYPED(move_up)(T inclusive, kiln_op op, uint64_t active)
{
    unsigned lane = kiln_subgroup_lane();
    uint64_t earlier = active & lanes_below(lane);
    T before = shuffle(inclusive, active == all_lanes() ? lane - 1 : last_of(earlier));
    return earlier ? before : identity(op);
}

T TYPED(kiln_subgroup_scan_inclusive)(T value, kiln_op op)
{
    return TYPED(scan)(value, op, kiln_subgroup_ballot(true));
}

T TYPED(kiln_subgroup_scan_exclusive)(T value, kiln_op op)
{
    uint64_t active = kiln_subgroup_ballot(true);
    return TYPED(move_up)(TYPED(scan)(value, op, active), op, active);
}

/* The last shuffle shows every target that the lanes agree. */
T TYPED(kiln_subgroup_reduce)(T value, kiln_op op)
{
    uint64_t active = kiln_subgroup_ballot(true);
    if (active != all_lanes())
        return shuffle(TYPED(scan_some)(value, op, active), 63 - __builtin_clzll(active));
#pragma unroll
    for (unsigned reach = 1; reach < 64; reach *= 2)
        if (reach < kiln_subgroup_size())
            value = combine(op, value, shuffle(value, kiln_subgroup_lane() ^ reach));
    return shuffle(value, 0);
}

/* ---- Groups. A slot is written before the first of two barriers by the item that alone reads it
 * after the second, or else between them. So one operation can follow another with no third. */

/* Combines the parts that the sub-groups' first lanes hold, in order. Those lanes get the
 * combination of the parts before theirs. */
static T TYPED(across)(T part, kiln_op op)
{
    unsigned count = kiln_subgroup_count(), first = 0;
    T total = identity(op), before = total;
    do {
        unsigned own = kiln_subgroup_id() - first;
        bool takes_part = kiln_subgroup_lane() == 0 && own < slot_count();
        if (takes_part)
            SLOT(own) = part;
        kiln_barrier();
        if (linear_id() == 0) {
            for (unsigned i = 0; i < slot_count() && first + i < count; i++) {
                T next = combine(op, total, SLOT(i));
                SLOT(i) = total;
                total = next;
            }
            SLOT(slot_count()) = total;
        }
        kiln_barrier();
        if (takes_part)
            before = SLOT(own);
        /* Here a slot changes hands. OpenCL drivers do better with a barrier under no branch. */
        if (count > slot_count() || kiln_subgroup_size() == 1)
            kiln_barrier();
        first += slot_count();
    } while (first < count);
    return before;
}

static T TYPED(total)(void)
{
    return SLOT(slot_count());
}

T TYPED(kiln_group_broadcast)(T value, unsigned item)
{
    kiln_barrier();
    if (linear_id() == item)
        SLOT(slot_count()) = value;
    kiln_barrier();
    return TYPED(total)();
}

T TYPED(kiln_group_reduce)(T value, kiln_op op)
{
    TYPED(across)(TYPED(kiln_subgroup_reduce)(value, op), op);
    return TYPED(total)();
}

static T TYPED(before_subgroup)(T inclusive, kiln_op op)
{
    return shuffle(TYPED(across)(shuffle(inclusive, kiln_subgroup_items() - 1), op), 0);
}

T TYPED(kiln_group_scan_inclusive)(T value, kiln_op op)
{
    T inclusive = TYPED(kiln_subgroup_scan_inclusive)(value, op);
    return combine(op, TYPED(before_subgroup)(inclusive, op), inclusive);
}

T TYPED(kiln_group_scan_exclusive)(T value, kiln_op op)
{
    T inclusive = TYPED(kiln_subgroup_scan_inclusive)(value, op);
    T exclusive = TYPED(move_up)(inclusive, op, all_lanes());
    return combine(op, TYPED(before_subgroup)(inclusive, op), exclusive);
}

#undef shuffle
#undef combine
#undef identity
#undef SLOT
#undef TYPED
#undef T
