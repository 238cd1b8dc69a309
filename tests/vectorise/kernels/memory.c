/* Strides, private memory and atomics. */
#include "common.h"

#include <string.h>

KERNEL(strided_loads_stop_at_the_last_element)
{
    (void)n;
    const uint32_t *last = in + INPUTS - 1;
    int back = ID - (ITEMS - 1);
    OUT(0) = last[2L * back];
    OUT(1) = last[3L * back] + in[3L * ID];
    OUT(2) = last[4L * back] + last[7L * back];
}

KERNEL(records_are_loaded_and_stored_whole)
{
    const uint32_t *from = in + 4L * ID;
    uint32_t a = from[0], b = from[1], c = from[2], d = from[3], *to = out + 8L * ID;
    to[0] = a + n;
    to[1] = d;
    to[2] = b ^ c;
    to[3] = c;
    if (a & 1) {
        to[4] = to[1] + 1;
        to[6] = b;
        to[5] = a;
    }
    ((uint8_t *)to)[29] = a;
    ((uint16_t *)to)[15] = b;
}

KERNEL(records_are_filled_in_any_order)
{
    uint32_t x = MINE, y = in[n], *triple = out + 3L * ID, *pair = out + 3L * ITEMS + 2L * ID;
    uint8_t *pixel = (uint8_t *)(out + 5L * ITEMS + ID);
    triple[2] = x;
    *(float *)triple = (float)(x & 255);
    triple[1] = y;
    pixel[3] = x >> 3;
    pixel[2] = y;
    pixel[0] = x;
    pixel[1] = ID;
    /* Not a record: the load between must see the first store. */
    pair[0] = x;
    pair[1] = pair[n - N_VALUE] + 1;
}

KERNEL(small_and_odd_types_are_stored_under_a_mask)
{
    uint32_t x = MINE;
    if (x % 3 || ID > n) {
        ((uint8_t *)out)[ID] = x;
        ((uint16_t *)(out + ITEMS))[ITEMS - 1 - ID] = x;
        memcpy((char *)(out + 2L * ITEMS) + 3L * ID, &x, 3);
        ((_Bool *)(out + 3L * ITEMS))[ID] = x & 16;
    }
}

KERNEL(private_arrays_are_each_lanes_own)
{
    uint32_t counts[40] = {0}, x = MINE;
    uint8_t bytes[19];
    for (int i = 0; i < 19; i++)
        bytes[i] = x >> i;
    for (int i = 0; i < n; i++)
        if (in[i] & x & 3)
            counts[(x >> i % 27) % 40] += bytes[i % 19];
    for (int i = 0; i < n; i++)
        if (x >> i % 32 & 1)
            counts[i] += counts[39 - i];
    OUT(0) = counts[x % 40] + counts[n] + bytes[x % 19];
}

KERNEL(private_structs_mix_sizes)
{
    struct {
        uint8_t tag;
        uint16_t half;
        uint64_t wide;
    } records[6], copy[6];
    uint32_t x = MINE;
    for (int i = 0; i < n % 31; i++) {
        records[i].tag = x + i;
        records[i].half = x * i;
        records[i].wide = (uint64_t)x << i;
    }
    records[x % 6].half = 1;
    memcpy(copy, records, sizeof copy);
    copy[x % 5].tag++;
    OUT(0) = copy[x % 4].tag + copy[x % 3].half + (uint32_t)(copy[x % 6].wide >> 4);
}

KERNEL(private_pointers_escape)
{
    uint32_t a[5], b[5], x = MINE;
    uint32_t *volatile hidden = a;
    for (int i = 0; i < 5; i++) {
        a[i] = x + i;
        b[i] = x * i;
    }
    const uint32_t *either = x & 1 ? b : in;
    hidden[n % 5] = either[x % 5];
    memset(b, (int)x, x % sizeof b);
    OUT(0) = a[x % 3] + b[x % 5];
}

KERNEL(every_lanes_atomic_counts)
{
    uint32_t x = MINE;
    kiln_atomic_add(COUNTER(0), x);
    if (x & 1) {
        __atomic_fetch_min(COUNTER(1), x, __ATOMIC_RELAXED);
        __atomic_fetch_max((int32_t *)COUNTER(2), (int32_t)x, __ATOMIC_RELAXED);
        __atomic_fetch_and(COUNTER(3), x | 0xfffff0ffU | x >> 9 | x << 3, __ATOMIC_RELAXED);
        __atomic_fetch_sub(COUNTER(4), n, __ATOMIC_RELAXED);
        kiln_atomic_add(COUNTER(8 + x / 2 % 8), 1);
    }
    if (x & 2)
        OUT(1) = kiln_atomic_add(&OUT(0), x);
    if (ID == n)
        *COUNTER(5) = x;
}

KERNEL(masked_bytes_stop_at_the_edges_of_their_pages)
{
    const uint8_t *bytes = (const uint8_t *)in;
    const uint16_t *halves = (const uint16_t *)in;
    OUT(0) = 0;
    if (ID < n && MINE & 1)
        OUT(1) = bytes[4 * INPUTS - n + ID] + halves[2 * INPUTS - n + ID];
    if (ID >= n && MINE & 2)
        OUT(2) = bytes[ID - n] + halves[ID - n];
}
