/* Each kernel has one fault if bug is set, on the line marked FAULT, and is its own corrected twin
 * if not. Two groups of 64 run them. in holds 0 to 127, and out has 128 elements, all unset. */
#include <kiln.h>
#include <string.h>

enum { GROUP = 64, ITEMS = 128 };

#define KERNEL(name) KILN_KERNEL void name(int *in, int *out, int bug)
#define ID ((int)kiln_global_id(0))
#define LOCAL_ID ((int)kiln_local_id(0))

/* ---- Bounds */

KERNEL(write_past_end)
{
    out[ID + bug] = in[ID]; /* FAULT */
}

KERNEL(read_before_start)
{
    out[ID] = in[ID - bug]; /* FAULT */
}

KERNEL(overrun_into_other_allocation)
{
    long distance = ((long)in - (long)out) / (long)sizeof *out;
    out[ID + (bug ? distance : 0)] = -1; /* FAULT */
}

KERNEL(overrun_through_pointer_walk)
{
    int sum = 0;
    for (const int *p = ID % 2 ? in : in + 1; p < in + ITEMS + bug; p++)
        sum += *p; /* FAULT */
    out[ID] = sum;
}

KERNEL(overrun_by_memcpy)
{
    if (ID == 0)
        memcpy(out, in + 100, (28 + bug) * sizeof *in); /* FAULT */
}

KERNEL(overrun_by_atomic)
{
    (void)out;
    kiln_atomic_add(&in[ID * (1 + bug)], 1); /* FAULT */
}

KERNEL(null_pointer)
{
    const int *from = bug ? NULL : in;
    /* NOLINTNEXTLINE(*NullDereference) */
    out[ID] = 1000 / (from[ID] + !bug); /* FAULT */
}

KERNEL(endless_search)
{
    int i = 0;
    while (ID == 0 && in[i] != 127 + bug) /* FAULT */
        i++;
    out[ID] = i;
}

KERNEL(overrun_into_other_local_array)
{
    KILN_LOCAL int first[GROUP];
    KILN_LOCAL int second[GROUP];
    first[LOCAL_ID] = in[ID];
    second[LOCAL_ID] = 0;
    kiln_barrier();
    out[ID] = second[LOCAL_ID] + first[LOCAL_ID + bug]; /* FAULT */
}

KERNEL(overrun_through_stored_pointer)
{
    KILN_LOCAL int even[GROUP];
    KILN_LOCAL int odd[GROUP];
    int *ends[2] = {even + GROUP, odd + GROUP};
    ends[in[ID] % 2][bug - 1 - LOCAL_ID] = 1; /* FAULT */
    (void)out;
}

KERNEL(overrun_of_private_array)
{
    int window[4];
    for (int i = 0; i < 4 + bug; i++)
        window[i] = in[i]; /* FAULT */
    out[ID] = window[ID % 4];
}

static int element(const int *array, int index)
{
    return array[index]; /* NOLINT(*ArrayBound) */
}

KERNEL(overrun_by_constant_index)
{
    int pair[2] = {in[0], in[1]};
    out[ID] = bug ? element(pair, 2) : element(pair, 1); /* FAULT */
}

KERNEL(overrun_of_constant_table)
{
    static const int squares[] = {0, 1, 4, 9};
    out[ID] = squares[in[ID] % (4 + bug)]; /* FAULT */
}

KERNEL(overrun_into_next_member)
{
    struct {
        int values[3], count;
    } *records = (void *)out;
    if (ID < 32)
        records[ID].values[in[2] + bug] = 1; /* FAULT */
}

/* ---- Alignment, and constants */

KERNEL(misaligned_read)
{
    out[ID] = *(const int *)((const char *)in + 4 + bug); /* FAULT */
}

KERNEL(misaligned_vector)
{
    typedef int int4 __attribute__((vector_size(16)));
    if (ID == 0)
        *(int4 *)(out + 4 + bug) = (int4){in[0]}; /* FAULT */
}

KERNEL(misaligned_local_atomic)
{
    KILN_LOCAL long long counts[2];
    if (LOCAL_ID == 0)
        counts[0] = counts[1] = 0;
    kiln_barrier();
    out[ID] = (int)kiln_atomic_add_i64((char *)counts + 4 * bug, in[ID]); /* FAULT */
}

KERNEL(write_to_constant)
{
    static const int table[ITEMS] = {1};
    (bug ? (int *)table : out)[ID] = in[ID]; /* FAULT */
}

/* ---- Unset memory */

KERNEL(sum_into_unset_memory)
{
    if (!bug)
        out[ID] = 0;
    out[ID] += in[ID]; /* FAULT */
}

KERNEL(copy_of_unset_element)
{
    if (ID != 5 || !bug)
        out[ID] = 1;
    in[ID] = out[ID]; /* FAULT */
}

KERNEL(unset_half_of_word)
{
    short *halves = (short *)&out[ID];
    halves[0] = 1;
    if (!bug)
        halves[1] = 2;
    in[ID] += halves[0] + halves[1]; /* FAULT */
}

KERNEL(local_memory_left_by_other_group)
{
    KILN_LOCAL int tile[GROUP];
    if (kiln_group_id(0) == 0 || !bug)
        tile[LOCAL_ID] = in[ID];
    kiln_barrier();
    out[ID] = tile[GROUP - 1 - LOCAL_ID]; /* FAULT */
}

KERNEL(unset_local_counter)
{
    KILN_LOCAL int count;
    if (LOCAL_ID == 0 && !bug)
        count = 0;
    kiln_barrier();
    out[ID] = kiln_atomic_add(&count, in[ID]); /* FAULT */
}

typedef struct {
    int key;
    double weight;
    char flag;
} padded;

typedef struct {
    char tag;
    int value;
} small;

static small doubled(small s)
{
    s.value *= 2;
    return s;
}

/* Padding, bit-fields and unset members may all be copied about. Only computing with one is wrong.
 */
KERNEL(unset_member_after_copies)
{
    KILN_LOCAL padded a[GROUP];
    KILN_LOCAL padded b[GROUP];
    KILN_LOCAL padded c[GROUP];
    KILN_LOCAL small pairs[GROUP];
    KILN_LOCAL struct {
        unsigned low : 3, high : 5;
    } bits[GROUP];
    int me = LOCAL_ID, other = GROUP - 1 - me;
    a[me].key = in[ID];
    a[me].flag = pairs[me].tag = 1;
    pairs[me].value = bits[me].low = 3;
    if (!bug)
        a[me].weight = 0.5;
    kiln_barrier();
    padded record = a[other];
    record.key += bits[other].low;
    b[me] = record;
    pairs[other] = doubled(pairs[other]);
    kiln_barrier();
    c[me] = b[other];
    kiln_barrier();
    out[ID] = c[other].key + pairs[me].value + (int)c[other].weight; /* FAULT */
}

KERNEL(unset_arm_of_a_union)
{
    typedef struct {
        int kind;
        union {
            float radius;
            double box[3];
        };
        _Alignas(32) char padded;
    } shape;
    KILN_LOCAL shape shapes[GROUP];
    shapes[LOCAL_ID].kind = bug;
    shapes[LOCAL_ID].radius = (float)in[ID];
    shape copy = shapes[LOCAL_ID];
    out[ID] = (int)(copy.kind ? copy.box[2] + 1 : copy.radius); /* FAULT */
}

/* ---- Races */

KERNEL(read_that_is_no_guess_for_a_swap)
{
    do
        out[ID] = *in;
    while (!__sync_bool_compare_and_swap(in, out[ID], ID));
    if (bug)
        out[ID] = in[ID % 1]; /* FAULT */
}

KERNEL(missing_barrier)
{
    KILN_LOCAL int tile[GROUP];
    tile[LOCAL_ID] = in[ID];
    if (!bug)
        kiln_barrier();
    out[ID] = LOCAL_ID ? tile[LOCAL_ID - 1] : 0; /* FAULT */
}

KERNEL(missing_barrier_before_reuse)
{
    KILN_LOCAL int tile[GROUP];
    int value = in[ID];
    for (int round = 0; round < 2; round++) {
        tile[LOCAL_ID] = value; /* FAULT */
        kiln_barrier();
        value += tile[0] + tile[LOCAL_ID / 2 + GROUP / 2];
        if (!bug)
            kiln_barrier();
    }
    out[ID] = value;
}

/* The even lanes wait at the last barrier while the odd ones pass two of their own. */
KERNEL(missing_subgroup_barrier)
{
    KILN_LOCAL int tile[GROUP];
    tile[LOCAL_ID] = kiln_group_scan_inclusive(in[ID], KILN_OP_ADD);
    if (ID % 2) {
        kiln_subgroup_barrier();
        int other = tile[LOCAL_ID ^ 2];
        kiln_subgroup_barrier();
        tile[LOCAL_ID] = kiln_subgroup_reduce(other, KILN_OP_MAX);
    }
    if (!bug)
        kiln_subgroup_barrier();
    out[ID] = tile[LOCAL_ID | 1]; /* FAULT */
}

KERNEL(subgroup_barrier_between_subgroups)
{
    KILN_LOCAL int tile[GROUP];
    tile[LOCAL_ID] = in[ID];
    kiln_subgroup_barrier();
    out[ID] = tile[LOCAL_ID ^ (bug ? kiln_subgroup_size() : 1)]; /* FAULT */
}

/* Only a swap that fails writes to what it expected. */
KERNEL(swaps_that_share_a_guess)
{
    out[ID] = bug * ID;
    kiln_atomic_compare_exchange(&out[ID], in, 1, 0, KILN_SCOPE_DEVICE); /* FAULT */
}

KERNEL(sum_without_atomics)
{
    (void)out;
    if (bug)
        in[0] = in[0] + 1; /* FAULT */
    else
        kiln_atomic_add(&in[0], 1);
}

KERNEL(barrier_between_groups)
{
    out[ID] = in[ID];
    kiln_barrier();
    in[ID] = out[bug ? ID % GROUP : ID ^ 1]; /* FAULT */
}

KERNEL(counter_zeroed_in_same_launch)
{
    if (ID == 0 && bug)
        in[0] = 0;
    kiln_barrier();
    out[ID] = kiln_atomic_add(&in[0], 1); /* FAULT */
}

KERNEL(race_on_one_byte)
{
    uint8_t *bytes = (uint8_t *)out;
    bytes[ID] = (uint8_t)ID;
    in[ID] = bytes[bug ? ID & ~3 : ID]; /* FAULT */
}

/* All may raise one flag, but not to different heights. */
KERNEL(writes_that_differ)
{
    out[0] = 1 + bug * in[ID]; /* FAULT */
}

/* The first guess of a compare-and-swap may be stale. A result may not. */
KERNEL(plain_read_among_atomics)
{
    int seen = in[0];
    while (!__atomic_compare_exchange_n(&in[0], &seen, seen + 1, 0, __ATOMIC_RELAXED,
                                        __ATOMIC_RELAXED)) {
    }
    out[ID] = bug ? in[0] : seen; /* FAULT */
}

KERNEL(flag_without_release)
{
    if (ID == 0) {
        out[0] = 7;
        if (bug)
            __atomic_store_n(&in[0], 1, __ATOMIC_RELAXED);
        else
            __atomic_store_n(&in[0], 1, __ATOMIC_RELEASE);
    }
    if (ID == 100 && __atomic_load_n(&in[0], __ATOMIC_ACQUIRE))
        out[1] = out[0]; /* FAULT */
}

/* The last group to finish adds up what they all wrote. */
KERNEL(last_group_without_acquire)
{
    KILN_LOCAL int last;
    out[ID] = ID;
    kiln_barrier();
    if (LOCAL_ID == 0) {
        __atomic_thread_fence(__ATOMIC_RELEASE);
        last = kiln_atomic_add(&in[0], 1) == 1;
        if (!bug)
            __atomic_thread_fence(__ATOMIC_ACQUIRE);
    }
    kiln_barrier();
    if (last)
        in[1 + LOCAL_ID] = out[LOCAL_ID] + out[GROUP + LOCAL_ID]; /* FAULT */
}

KERNEL(write_after_unlock)
{
    (void)out;
    while (__atomic_exchange_n(&in[0], 1, __ATOMIC_ACQUIRE)) {
    }
    int sum = in[1] + 1; /* FAULT */
    if (!bug)
        in[1] = sum;
    __atomic_store_n(&in[0], 0, __ATOMIC_RELEASE);
    if (bug && ID == 0)
        in[1] = sum;
}

/* ---- Barriers */

KERNEL(barrier_in_branch)
{
    if (LOCAL_ID < GROUP - bug)
        kiln_barrier(); /* FAULT */
    out[ID] = in[ID];
}

KERNEL(return_before_barrier)
{
    if (ID >= 100 && bug)
        return;
    kiln_barrier(); /* FAULT */
    out[ID] = in[ID];
}

KERNEL(barrier_in_uneven_loop)
{
    for (int i = 0; i < 2 + bug * (in[ID] % 2); i++)
        kiln_barrier(); /* FAULT */
    out[ID] = 0;
}

KERNEL(two_different_barriers)
{
    if ((bug ? ID : ID / GROUP) % 2) {
        out[ID] = 1;
        kiln_barrier(); /* FAULT */
    } else {
        kiln_barrier();
        out[ID] = in[ID];
    }
}
