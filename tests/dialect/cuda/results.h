/* What the kernels of this folder give, as both they and the tests see it. */
#ifndef KILN_TESTS_DIALECT_CUDA_RESULTS_H
#define KILN_TESTS_DIALECT_CUDA_RESULTS_H

#include <stdint.h>

/* ---- blocks.cu, in a grid of 2 x 1 x 2 blocks of 4 x 2 x 2 threads */

enum { BLOCK_THREADS = 16, GRID_BLOCKS = 4, GRID_THREADS = BLOCK_THREADS * GRID_BLOCKS };

typedef struct {
    uint32_t thread[3], block[3], block_size[3], grid_size[3];
    uint64_t global[3], global_size[3], less_one;
    int32_t mirrored, aliased, looked_up, mapped, odd_count, all_small, any_last, quotient;
    float halved, brain_halved;
} thread_result;

typedef struct {
    thread_result threads[GRID_THREADS];
    int32_t sums[GRID_BLOCKS], total, least, bits, swapped;
    uint32_t wrapped_up, wrapped_down;
    uint64_t greatest;
    double real_sum;
    uint16_t half_sums[2];
} grid_result;

/* ---- warps.cu, in blocks of 64 threads */

enum { WARP_LANES = 32, WARP_THREADS = 128 };

typedef struct {
    int32_t from_lane, from_below, from_above, from_partner;
    int64_t wide;
    uint32_t ballot, active, peers, votes, tile_ballot;
    int32_t masked_sum, reduced, reduced_odd, tile_sum, scanned, in_step, rounds;
} lane_result;

/* ---- habits.cu */

typedef struct {
    uint32_t difference, saturated_sum, saturated_difference, average, greater, at_most, distance;
    uint32_t greatest_halves;
    int32_t dot;
} packed_result;

/* ---- numbers.cu */

enum { NUMBER_CASES = 256, ROUNDINGS = 4 }; /* to nearest, towards zero, down and up */

typedef struct {
    float f[3];
    double d[2];
    uint32_t u[3];
    uint64_t l[2];
} number_case;

typedef struct {
    float add, multiply, divide, root, fused, narrowed, from_int, from_long;
    double add_double, multiply_double, divide_double, root_double;
    int64_t to_long;
    int32_t to_int;
    uint32_t to_unsigned;
} rounded_result;

typedef struct {
    rounded_result rounded[ROUNDINGS];
    uint32_t popc, clz, ffs, brev, permuted, mul24, mulhi, umulhi, sad, rhadd, shifted, dot, third;
    uint32_t high_word;
    uint64_t umul64hi;
} number_result;

enum { REAL_FUNCTIONS = 14 };

#endif
