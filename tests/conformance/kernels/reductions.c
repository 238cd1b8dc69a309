#include "reductions.h"

#include <kiln.h>
#include <math.h>

void summarise_on_host(int32_t number, summary *result)
{
    if (number % 7 == 0)
        return;
    kiln_reduce_add(&result->sum, number);
    kiln_reduce_min(&result->least, number);
    kiln_reduce_max(&result->most, (uint32_t)number);
    kiln_reduce_and(&result->all, (uint32_t)number | 0xf0f0);
    kiln_reduce_xor(&result->odd, (uint32_t)number);
    kiln_reduce_max(&result->long_most, (int64_t)number * 5);
    kiln_reduce_min(&result->long_least, (uint64_t)(int64_t)number);
    kiln_reduce_or(&result->any, UINT64_C(1) << (number & 0x35));
    kiln_reduce_add(&result->real_sum, number / 4.0);
    kiln_reduce_min(&result->real_least, number % 5 ? (float)number / 4 : NAN);
    kiln_reduce_max(&result->real_most, number % 5 ? number / 4.0 : NAN);
}

KILN_KERNEL void summarise(const int32_t *numbers, summary *result)
{
    size_t row = kiln_global_id(2) * kiln_global_size(1) + kiln_global_id(1);
    summarise_on_host(numbers[row * kiln_global_size(0) + kiln_global_id(0)], result);
}

KILN_KERNEL void scatter(const uint32_t *keys, uint32_t *counts, int64_t *rows, float *steps,
                         int *never)
{
    size_t i = kiln_global_id(0);
    kiln_reduce_add(&counts[keys[i]], 1);
    kiln_reduce_add(&rows[i / 100], (int64_t)i);
    if (never)
        kiln_reduce_add(never, 1);
    for (uint32_t k = 1; k <= keys[i] % 4; k++)
        kiln_reduce_add(&steps[k], (float)k);
}

KILN_KERNEL void reduce_around_barriers(const uint32_t *numbers, uint64_t *before, uint32_t *sums,
                                        uint32_t *counts)
{
    KILN_LOCAL uint32_t shared[NEIGHBOURS], odd;
    size_t me = kiln_local_id(0), group = kiln_group_id(0);
    shared[me] = numbers[kiln_global_id(0)];
    if (me == 0)
        odd = 0;
    kiln_reduce_add(before, shared[me]);
    kiln_barrier();
    kiln_reduce_add(&sums[group], shared[(me + 1) % NEIGHBOURS]);
    kiln_reduce_add(&odd, shared[me] % 2);
    kiln_barrier();
    if (me == 0)
        counts[group] = odd;
}

KILN_KERNEL void add_repeatedly(float value, size_t times, float *sum)
{
    for (size_t i = 0; i < times; i++)
        kiln_reduce_add(sum, value);
}

KILN_KERNEL void add_exactly(const double *doubles, const float *floats, kiln_exact_sum *sums)
{
    kiln_exact_add(&sums[0], doubles[kiln_global_id(0)]);
    kiln_exact_add(&sums[1], floats[kiln_global_id(0)]);
}
