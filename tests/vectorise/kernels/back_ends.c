/* Shapes that a GPU's back end, or an OpenCL runtime, miscompiles unless Kiln steers it. */
#include "random.h"

/* The load's only use is after a later loop, which tempts it past the second barrier. */
KERNEL(a_load_stays_between_its_barriers)
{
    KILN_LOCAL uint32_t shared[MAX_GROUP];
    uint32_t a = MINE, sum = 1;
    if (n > 0) {
        shared[ME] = ID;
        kiln_barrier();
        a ^= shared[(ME + 2) % GROUP];
        kiln_barrier();
        for (int round = n % 4; round > 0; round--)
            sum = sum * 3 + n + round;
        OUT(0) = (uint32_t)((uint64_t)least(ID, n / 100) * n >> 29);
    }
    shared[ME] = ID * n;
    kiln_barrier();
    OUT(1) = a ^ shared[(ME + 17) % GROUP];
    OUT(2) = sum;
}

/* Two paths reach the default, where a pair of the record's halves costs nothing to build. */
KERNEL(a_value_reaches_a_merge_by_every_path)
{
    uint32_t a = MINE, w = ID;
    record one = RECORD(a), other = RECORD(n);
    switch ((uint8_t)a % 5) {
    case 0:
    case 1:
        one = stirred(other, in[3] % 50);
        break;
    case 3:
        if (a & 4 && n / 100 > n / 30)
            return;
        break;
    default:
        w = (w - n) % 256 * 2 % 500;
    }
    OUT(0) = digest(one);
    OUT(1) = w;
}

KERNEL(a_trip_reads_what_earlier_trips_left_in_a_private_array)
{
    uint32_t w[80];
    for (int k = 0; k < 16; k++)
        w[k] = in[16 * ID + k];
    for (int k = 16; k < 80; k++)
        w[k] = __builtin_rotateleft32(w[k - 3] ^ w[k - 8] ^ w[k - 14] ^ w[k - 16], 1);
    OUT(0) = w[79];
}

KERNEL(a_partly_filled_private_array_is_copied_whole)
{
    uint8_t w[17] = {(uint8_t)MINE, (uint8_t)n}, v[17];
    __builtin_memcpy(v, w, sizeof w);
    for (int k = 0; k < 17; k++)
        w[k] = v[(k * 3 + 1) % 17] + 1;
    OUT(0) = w[16];
}

KERNEL(private_memory_may_be_aligned_to_128_bytes)
{
    _Alignas(128) uint32_t a[40];
    for (int k = 0; k < n; k++)
        a[k] = in[ID + k];
    volatile uintptr_t address = (uintptr_t)a;
    OUT(0) = a[0] + a[MINE % n] + address % 128;
}

KERNEL(zero_less_zero_is_not_negative)
{
    float zero = (float)(MINE & (n - N_VALUE));
    OUT(0) = 1 / (0 - zero) > 0;
    OUT(1) = __builtin_signbit((0 - zero) * (float)n) != 0;
    OUT(2) = 1 / ((0 - (double)zero) * n) > 0;
}
