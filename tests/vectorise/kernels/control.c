/* Control flow that splits the lanes. */
#include "common.h"

#include <limits.h>

KERNEL(nested_branches_and_early_returns)
{
    uint32_t x = MINE;
    if (ID < 3 || ID >= ITEMS - n)
        return;
    if (x & 1) {
        OUT(0) = x;
        if (n > 5)
            OUT(1) = x & 2 ? in[x % 64] : in[n];
        if (x & 4)
            return;
    } else if (x & 8) {
        OUT(2) = in[0];
    }
    OUT(3) = x + 1;
}

KERNEL(values_leave_a_loop_with_their_lane)
{
    uint32_t x = MINE % 1000 + 1, uniform = n;
    int steps = 0;
    while (x != 1) {
        uniform = uniform * 3 + in[steps];
        x = x & 1 ? 3 * x + 1 : x / 2;
        if (++steps > n + ID % 50)
            break;
    }
    OUT(0) = x;
    OUT(1) = steps;
    OUT(2) = uniform;
}

KERNEL(lanes_leave_several_loops_at_once)
{
    uint32_t x = MINE, sum = 0;
    int i, j = 0;
    for (i = 0; i < n; i++)
        for (j = 0; j < (int)(x & 7); j++) {
            if ((x + i) % 5 == 0)
                continue;
            if ((in[i * 8 + j] ^ x) % 61 == 0)
                goto found;
            sum += in[j];
        }
    OUT(3) = 1;
found:
    OUT(0) = i;
    OUT(1) = j;
    OUT(2) = sum;
}

KERNEL(loop_with_two_entries)
{
    uint32_t x = MINE, fuel = x % 9;
    if (x & 256)
        goto second;
first:
    x = x * 5 + n;
    OUT(1) += in[x % 128];
second:
    x ^= x >> 3;
    OUT(2) ^= x;
    if (fuel--)
        goto first;
    OUT(0) = x;
}

KERNEL(switch_with_fall_through)
{
    uint32_t x = MINE;
    switch (x % 7) {
    case 0:
        OUT(0) = in[n];
        __attribute__((fallthrough));
    case 1:
        OUT(1) = x;
        break;
    case 4:
        return;
    case 5:
        x = in[x % 32];
        break;
    default:
        OUT(2) = 7;
    }
    OUT(3) = x;
}

KERNEL(lanes_that_are_off_do_not_divide)
{
    int32_t a = MINE & 1 ? INT_MIN : (int32_t)MINE, b = (int32_t)(MINE >> 8) % 3 - 1;
    int64_t wide = a == INT_MIN ? INT64_MIN : (int64_t)a * 977;
    if (b != 0 && (a != INT_MIN || b != -1)) {
        OUT(0) = a / b;
        OUT(1) = (uint32_t)(wide / b >> 16) + (uint32_t)(wide % b);
    }
    if (MINE == 0)
        OUT(2) = 1000 / (n - N_VALUE);
}

KERNEL(division_is_exact)
{
    uint32_t a = MINE, b = in[(ID + 1) % INPUTS] >> ID % 32 | 1;
    OUT(0) = a / b;
    OUT(1) = a % b;
    OUT(2) = (int32_t)(a | 1) / (int32_t)b;
    OUT(3) = (int32_t)(a | 1) % (int32_t)b;
    OUT(4) = (a / b * b - 1) / b;
    OUT(5) = (uint8_t)a / (uint8_t)b + UINT32_MAX / b;
}

KERNEL(lanes_that_are_off_do_not_touch_memory)
{
    const uint32_t *nothing = in + INPUTS + n;
    if (MINE == 0) {
        OUT(0) = *nothing;
        out[-n] = 1;
    }
    int past = INPUTS - ITEMS + ID + n, before = ID - n;
    if (past < INPUTS)
        OUT(1) = in[past] + ((const uint8_t *)in)[4 * INPUTS - INPUTS + past];
    if (before >= 0 && MINE & 3)
        OUT(2) = in[before] + ((const uint16_t *)in)[before];
    const uint32_t *mine = MINE & 1 ? &in[ID % 7] : nothing;
    if (MINE & 1)
        OUT(3) = *mine;
}

KERNEL(lock_is_taken_in_turn)
{
    (void)n;
    while (__atomic_exchange_n(COUNTER(0), 1, __ATOMIC_ACQUIRE))
        continue;
    *COUNTER(1) = *COUNTER(1) + MINE;
    __atomic_store_n(COUNTER(0), 0, __ATOMIC_RELEASE);
}

KERNEL(overflow_checks_and_bit_counts)
{
    uint32_t x = MINE, product;
    int32_t sum;
    OUT(0) = __builtin_mul_overflow(x >> ID % 32, (uint32_t)n, &product) ? 1 : product;
    OUT(1) = __builtin_add_overflow((int32_t)x, (int32_t)in[n], &sum) ? 2 : sum;
    OUT(2) = __builtin_popcount(x) + __builtin_clz(x | 1) + __builtin_bswap32(x);
    OUT(3) = (uint32_t)((unsigned __int128)x * x * x >> 64);
}

KERNEL(grid_stride_loops_end_in_the_middle_of_a_vector)
{
    uint32_t sum = 0;
    int i, all = 3 * ITEMS + n;
    for (i = ID; i < all; i += ITEMS) {
        sum += in[i % INPUTS];
        out[i] = sum;
    }
    OUT(4) = i;
    for (size_t j = ID; j < (size_t)2 * ITEMS - n; j += ITEMS)
        out[5 * ITEMS + j] = sum++;
    OUT(7) = sum;
}

KERNEL(counters_of_storing_loops_wrap_in_some_lanes)
{
    if (MINE & 3)
        for (uint8_t at = ID, left = n; left > 0 && at < 250; at += n, left--)
            OUT(0) += in[at];
    uint32_t last = UINT32_MAX - 5 * n, steps = 0;
    for (uint32_t i = last - ID; i >= last - ITEMS; i += n)
        OUT(1) += i + steps++;
    OUT(2) = steps;
    for (int i = ID % 64; i < 4 * n; i += n)
        for (int j = i; j < 3 * n; j += 29)
            OUT(3) = OUT(3) * 3 + in[j];
}

KERNEL(rare_arguments_of_inlined_math)
{
    uint32_t x = MINE;
    float tiny = x % 97 ? (float)(x % 1000 + 1) : 0x1p-140F;
    OUT(0) = (int)(__builtin_logf(tiny) + 0.001F);
}
