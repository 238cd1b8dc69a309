/* The operations of kiln/group.h, built on the few that normal form has. Compiled to bitcode for
 * the host, so that each function has the type with which C code calls it. */
#include <kiln/group.h>
#include <kiln/kernel.h>

/* A group's sub-groups meet through these, so many at a time. Only one array survives the compile,
 * and its last element holds a result for all. */
enum { FEW_SLOTS = 32, MANY_SLOTS = 256 };
typedef __attribute__((address_space(3))) uint64_t slot;
__attribute__((loader_uninitialized)) static slot few[FEW_SLOTS + 1] __asm__("kiln.group.slots");
__attribute__((loader_uninitialized)) static slot
    many[MANY_SLOTS + 1] __asm__("kiln.group.slots.many");

static unsigned slot_count(void)
{
    return kiln_subgroup_size() >= 32 ? FEW_SLOTS : MANY_SLOTS;
}

static slot *slots(void)
{
    return kiln_subgroup_size() >= 32 ? few : many;
}

static unsigned group_items(void)
{
    return kiln_local_size(0) * kiln_local_size(1) * kiln_local_size(2);
}

static unsigned linear_id(void)
{
    return (kiln_local_id(2) * kiln_local_size(1) + kiln_local_id(1)) * kiln_local_size(0) +
           kiln_local_id(0);
}

unsigned kiln_subgroup_count(void)
{
    return (group_items() + kiln_subgroup_size() - 1) / kiln_subgroup_size();
}

/* Written so as to become a constant where the group holds whole sub-groups. */
unsigned kiln_subgroup_items(void)
{
    unsigned size = kiln_subgroup_size(), rest = group_items() % size;
    return rest && kiln_subgroup_id() == group_items() / size ? rest : size;
}

static uint64_t lanes_below(unsigned lane)
{
    return (UINT64_C(1) << lane) - 1;
}

static uint64_t all_lanes(void)
{
    return UINT64_MAX >> (64 - kiln_subgroup_size());
}

/* The highest of these lanes, or the item's own if there are none. */
static unsigned last_of(uint64_t lanes)
{
    return lanes ? 63 - __builtin_clzll(lanes) : kiln_subgroup_lane();
}

bool kiln_subgroup_any(bool vote)
{
    return kiln_subgroup_ballot(vote) != 0;
}

bool kiln_subgroup_all(bool vote)
{
    return kiln_subgroup_ballot(!vote) == 0;
}

/* Normal form's own shuffles are those of u32 and u64. */
#define SHUFFLE_AS_BITS(T, t, bits)                                                             \
    T kiln_subgroup_shuffle_##t(T value, unsigned lane)                                         \
    {                                                                                           \
        return __builtin_bit_cast(                                                              \
            T, kiln_subgroup_shuffle_u##bits(__builtin_bit_cast(uint##bits##_t, value), lane)); \
    }
SHUFFLE_AS_BITS(int32_t, i32, 32)
SHUFFLE_AS_BITS(int64_t, i64, 64)
SHUFFLE_AS_BITS(float, f32, 32)
SHUFFLE_AS_BITS(double, f64, 64)

/* Kept out of line, so that a constant op removes all but one case before any step is copied. */
#define INTEGER_OPERATIONS(T, t, least, most)                            \
    __attribute__((noinline)) static T combine_##t(kiln_op op, T a, T b) \
    {                                                                    \
        return op == KILN_OP_ADD   ? a + b                               \
               : op == KILN_OP_MUL ? a * b                               \
               : op == KILN_OP_MIN ? __builtin_elementwise_min(a, b)     \
               : op == KILN_OP_MAX ? __builtin_elementwise_max(a, b)     \
               : op == KILN_OP_AND ? a & b                               \
               : op == KILN_OP_OR  ? a | b                               \
                                   : a ^ b;                              \
    }                                                                    \
    __attribute__((noinline)) static T identity_##t(kiln_op op)          \
    {                                                                    \
        return op == KILN_OP_MIN   ? (most)                              \
               : op == KILN_OP_MAX ? (least)                             \
               : op == KILN_OP_AND ? ~(T)0                               \
                                   : op == KILN_OP_MUL;                  \
    }
INTEGER_OPERATIONS(int32_t, i32, INT32_MIN, INT32_MAX)
INTEGER_OPERATIONS(uint32_t, u32, 0, UINT32_MAX)
INTEGER_OPERATIONS(int64_t, i64, INT64_MIN, INT64_MAX)
INTEGER_OPERATIONS(uint64_t, u64, 0, UINT64_MAX)

#define REAL_OPERATIONS(T, t)                                            \
    __attribute__((noinline)) static T combine_##t(kiln_op op, T a, T b) \
    {                                                                    \
        return op == KILN_OP_ADD   ? a + b                               \
               : op == KILN_OP_MUL ? a * b                               \
               : op == KILN_OP_MIN ? __builtin_elementwise_minnum(a, b)  \
                                   : __builtin_elementwise_maxnum(a, b); \
    }                                                                    \
    __attribute__((noinline)) static T identity_##t(kiln_op op)          \
    {                                                                    \
        return op == KILN_OP_MIN   ? (T)__builtin_inf()                  \
               : op == KILN_OP_MAX ? (T) - __builtin_inf()               \
                                   : (T)(op == KILN_OP_MUL);             \
    }
REAL_OPERATIONS(float, f32)
REAL_OPERATIONS(double, f64)

#define T int32_t
#define TYPED(name) name##_i32
#include "jit/dialect/library/groups_typed.h"
#define T uint32_t
#define TYPED(name) name##_u32
#include "jit/dialect/library/groups_typed.h"
#define T int64_t
#define TYPED(name) name##_i64
#include "jit/dialect/library/groups_typed.h"
#define T uint64_t
#define TYPED(name) name##_u64
#include "jit/dialect/library/groups_typed.h"
#define T float
#define TYPED(name) name##_f32
#include "jit/dialect/library/groups_typed.h"
#define T double
#define TYPED(name) name##_f64
#include "jit/dialect/library/groups_typed.h"

bool kiln_group_any(bool vote)
{
    across_u32(kiln_subgroup_any(vote), KILN_OP_OR);
    return total_u32();
}

bool kiln_group_all(bool vote)
{
    return !kiln_group_any(!vote);
}
