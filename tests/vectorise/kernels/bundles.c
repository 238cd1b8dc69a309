/* Neighbouring accesses of one work-item, which may be moved together, and those that may not. */
#include "common.h"

KERNEL(fields_of_a_picked_record_stop_at_its_end)
{
    const uint32_t *last = in + INPUTS - 1 - 3L * (MINE % 5);
    const uint32_t *any = in + MINE % (INPUTS - 8);
    const uint8_t *bytes = (const uint8_t *)any + n % 3;
    const uint16_t *halves = (const uint16_t *)last;
    const uint64_t *longs = (const uint64_t *)(in + INPUTS) - 1 - MINE % 7;
    OUT(0) = last[-2] + 3 * last[-1] + 5 * last[0];
    OUT(1) = any[0] ^ 3 * any[2] ^ 5 * any[3] ^ 7 * any[4] ^ 9 * any[5];
    OUT(2) = bytes[0] + 3 * bytes[1] + 5 * bytes[3] + 7 * bytes[6] + 9 * bytes[11];
    OUT(3) = halves[1] + 3 * halves[0] + 5 * halves[-3];
    OUT(4) = (longs[0] >> 7) + (longs[-1] >> 23) + (longs[-2] >> 32);
    /* The other lanes' records are not mapped. */
    if (MINE % 5 > 1)
        OUT(5) = last[3] + 3 * last[4] + 5 * last[5] + 7 * last[6];
}

KERNEL(rows_of_any_length_are_walked_to_their_end)
{
    uint32_t sum = 0, *mine = out + (long)SLOTS * (ITEMS - 1 - ID);
    for (int length = 0; length < n % 5 + 6; length++) {
        const uint32_t *row = in + INPUTS - (long)length * (1 + ID % 16);
        for (int j = 0; j < length; j++)
            sum = 3 * sum + row[j];
        for (const uint8_t *at = (const uint8_t *)(row + length); at > (const uint8_t *)row;)
            sum = 5 * sum + *--at;
    }
    for (int j = 0; j < n % 2 + SLOTS - 2; j++)
        mine[j] = 7 * mine[j] + sum + j;
}

KERNEL(accesses_stay_behind_those_that_overlap_them)
{
    uint32_t *mine = out + (long)SLOTS * (ID + n - N_VALUE), *same = out + (long)SLOTS * ID;
    uint32_t a = mine[0];
    same[1] = a + 1;
    uint32_t b = mine[1];
    mine[2] = b * 3;
    ((uint8_t *)mine)[13] = b;
    uint32_t c = mine[3];
    mine[4] = c;
    mine[5] = a;
    uint32_t d = same[4];
    mine[6] = d + 1;
    mine[4] = d ^ b;
    mine[7] = ((const uint16_t *)mine)[13];
}

KERNEL(accesses_stay_on_their_side_of_a_branch)
{
    const uint32_t *last = in + INPUTS - 1 - MINE % 4;
    uint32_t *mine = out + (long)SLOTS * (ID * (n - N_VALUE + 1)), sum = last[0];
    mine[0] = sum;
    if (MINE % 4 > 0) {
        sum += last[1];
        mine[1] = sum;
    }
    mine[2] = last[-1];
    mine[3] = sum;
    for (unsigned j = 0; j < MINE % 3; j++)
        mine[4] += last[-2];
    if (sum & 1) {
        mine[5] = last[-3];
        mine[6] = sum + 1;
        mine[7] = sum + 2;
    }
}

KERNEL(unsigned_indices_that_wrap_are_not_neighbours)
{
    uint8_t small = MINE | 0xfc;
    const uint32_t *near = in + ID % 3 + n % 2;
    OUT(0) = near[small] + 3 * near[(uint8_t)(small + 1)] + 5 * near[(uint8_t)(small + 2)] +
             7 * near[(uint8_t)(small + 3)];
    uint32_t below = -(MINE % 4);
    OUT(1) = near[below + 3] + 3 * near[below + 4] + 5 * near[below + 5] + 7 * near[below + 6];
}
