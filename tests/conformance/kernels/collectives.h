#ifndef KILN_TESTS_CONFORMANCE_KERNELS_COLLECTIVES_H
#define KILN_TESTS_CONFORMANCE_KERNELS_COLLECTIVES_H

#include <stdint.h>

/* Each item has one input and a row of results: group after group, in order of linear local id. */
enum { MAX_ITEMS = 320 };

enum { AS_I32, AS_U32, AS_I64, AS_U64, AS_F32, AS_F64, TYPE_COUNT };
enum { REDUCE, INCLUSIVE, EXCLUSIVE, KIND_COUNT };
enum { BY_INDEX, UP, DOWN, XOR, FROM_LANE, MOVE_COUNT };
enum { OP_COUNT = 7, REAL_OP_COUNT = 4 };

/* What an input stands for in each type. Any sum or product of the reals is exact. */
#define INTEGER_OF(T, input) ((T)((input) | 1))
#define REAL_OF(T, input, op) \
    ((op) == KILN_OP_MUL ? (T)((input) & 2 ? -1 : 1) : (T)((int)((input) % 2001) - 1000) / 4)

/* Reals are kept as the bits of a double, and integers converted. */
typedef struct {
    uint64_t in_subgroup[TYPE_COUNT][OP_COUNT][KIND_COUNT];
    uint64_t moved[TYPE_COUNT][MOVE_COUNT];
} subgroup_results;
void use_every_type(const uint64_t *inputs, subgroup_results *results, unsigned distance);

typedef struct {
    uint64_t sum_i32, least_u64_before, sum_f32_up_to, greatest_f64, xor_u32_up_to,
        product_i64_before;
    uint64_t broadcast, any_all;
} group_results;
void use_whole_group(const uint64_t *inputs, group_results *results, unsigned item);

typedef struct {
    uint64_t id, lane, items, count, either_arm, rejoined, either_test, in_loop, after_loop,
        last_trip, nested, own_trips, neighbour, first_only, any_all, survivors;
} branch_results;
void take_many_paths(const uint64_t *inputs, branch_results *results);

/* A spin lock keeps this one from being a vector. */
void add_under_lock(const uint64_t *inputs, int *lock, uint64_t *total);

/* What a helper that both sides call gives on the host. */
int64_t use_groups_on_host(int value);

#endif
