/* Work-items whose own data is adjacent, so that vectors may lie within each. */
#include "common.h"

#include <string.h>

KERNEL(rows_of_any_length_are_summed_to_their_end)
{
    int length = ID % (2 * n + 5);
    const uint32_t *row = in + INPUTS - length;
    uint32_t sum = 0, most = 0;
    for (int j = 0; j < length; j++) {
        sum += row[j] >> 3;
        most = row[j] > most ? row[j] : most;
    }
    OUT(0) = sum;
    OUT(1) = most;
}

KERNEL(rows_are_written_no_further_than_asked)
{
    uint8_t *mine = (uint8_t *)(out + (long)SLOTS * ID);
    const uint8_t *row = (const uint8_t *)in + (long)n * (ID % 100);
    for (int j = 0; j < ID % (n - 4); j++)
        if (row[j] & 1)
            mine[j] += row[j];
}

KERNEL(rows_that_overlap_are_copied_in_order)
{
    uint8_t *mine = (uint8_t *)(out + (long)SLOTS * ID), *later = mine + ID % 5;
    for (int j = 0; j < n - 10; j++)
        later[j] = 3 * mine[j] + 1;
}

KERNEL(index_that_wraps_is_followed)
{
    const uint32_t *row = in + (long)n * (ID % 64);
    uint32_t sum = 0;
    for (int j = 0; j < n; j++)
        sum += row[(uint8_t)(ID + j)] + row[j] + row[j + n];
    OUT(0) = sum;
}

/* The first loop makes the copy worth while. */
KERNEL(floats_are_summed_in_order)
{
    const uint32_t *row = in + (long)n * (ID % 64);
    uint32_t bits = 0;
    for (int shift = 0; shift < n / 8; shift++)
        for (int j = 0; j < n; j++)
            bits ^= row[j + shift] >> shift;
    float sum = (float)bits;
    for (int j = 0; j < n; j++)
        sum += (float)row[j];
    memcpy(&OUT(0), &sum, sizeof sum);
}

KERNEL(fields_are_updated_together)
{
    uint32_t *restrict mine = out + (long)SLOTS * ID, theirs[SLOTS];
    for (int j = 0; j < SLOTS; j++)
        theirs[j] = in[SLOTS * (MINE % 500) + j];
    for (int j = 0; j < SLOTS; j++)
        mine[j] = n * mine[j] + theirs[j];
}

KERNEL(rows_are_walked_between_barriers)
{
    KILN_LOCAL uint32_t sums[MAX_GROUP];
    uint32_t kept[4] = {MINE, 1, 2, 3}, sum = 0;
    for (int j = 0; j < n; j++)
        sum += in[n * (ME % 100) + j];
    sums[ME] = sum;
    kept[MINE % 4] += sum;
    kiln_barrier();
    OUT(0) = sums[GROUP - 1 - ME] + sum + kept[n % 4];
}
