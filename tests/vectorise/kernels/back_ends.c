/* Shapes that a GPU's back end miscompiles unless Kiln steers it. */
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
