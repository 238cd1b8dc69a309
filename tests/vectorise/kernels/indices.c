/* Indices that are consecutive for most vectors, and not for all. Each kernel tries its indices
 * before its first store, where a failed test bails out, and again after it, where none can. */
#include "common.h"

#define TWICE(name, expression)                                 \
    static uint32_t name##_at(const uint32_t *in, int x, int n) \
    {                                                           \
        (void)in, (void)n;                                      \
        return expression;                                      \
    }                                                           \
    KERNEL(name)                                                \
    {                                                           \
        OUT(0) = name##_at(in, ID, n);                          \
        OUT(1) = name##_at(in, ID + 11, n + 1);                 \
        if (MINE & 1)                                           \
            OUT(2) = name##_at(in, ID + 5, n);                  \
    }

static int clamp(int x, int low, int high)
{
    int above = x < low ? low : x;
    return above > high ? high : above;
}

TWICE(narrow_indices_wrap, in[(uint8_t)(x + n)] + in[(int8_t)(x + n) + 128])
TWICE(unsigned_indices_wrap,
      (uint32_t)((uint64_t)((uint32_t)x - n) >> 7) + in[(uint64_t)((uint32_t)x - n) >> 20])
TWICE(signed_extension_wraps, (uint32_t)((int64_t)(int32_t)(0x7fffffc0U + x + n) >> 20))
TWICE(indices_are_clamped,
      in[clamp(x - n, 0, 3 * n)] + in[clamp(200 - x, 5, 150)] + in[__builtin_abs(x - 2 * n)])
TWICE(flat_index_splits,
      in[x / n * 50 + x % n] + in[(x - 70) / n + 9] + in[(x - 70) % n + n] + in[x / 100])
TWICE(index_bits_are_masked,
      in[(x + n) & 127] + in[x & ~63] + in[x & (n + 26)] + in[(x + n) >> 6] + in[(4 * x + n) >> 2])
TWICE(edges_wrap_round,
      in[x == n ? 0 : x + 1] + in[x > 100 ? x - 1 : 7] + (x + n != 90) + ((uint32_t)x - n < 60))
TWICE(indices_run_backwards, in[INPUTS - 1 - x] + in[INPUTS - 1 - 2 * x] + in[~x + 2000 + n])

KERNEL(products_of_128_bits_keep_their_carries)
{
    uint64_t a = (uint64_t)MINE << 32 | in[ID / 2], b = ID % 3 ? ~(uint64_t)in[ID / 3] : a;
    unsigned __int128 product = (unsigned __int128)a * b;
    unsigned __int128 scaled = (unsigned __int128)b * 0xfedcba9876543211U;
    OUT(0) = product >> 96;
    OUT(1) = product >> 64;
    OUT(2) = product >> 48;
    OUT(3) = (scaled >> 64) ^ scaled;
    OUT(4) = (__int128)(int64_t)a * (int64_t)b >> 70;
}
