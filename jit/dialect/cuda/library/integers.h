/* The part of cuda.c for integers. */

#define INTEGERS(bits, ll, signed_name, unsigned_name)                                  \
    GIVES(int, "popc" ll, (uint##bits##_t x), __builtin_popcountg(x))                   \
    GIVES(int, "clz" ll, (uint##bits##_t x), __builtin_clzg(x, bits))                   \
    GIVES(int, "ffs" ll, (uint##bits##_t x), __builtin_ctzg(x, -1) + 1)                 \
    GIVES(uint##bits##_t, "brev" ll, (uint##bits##_t x), __builtin_bitreverse##bits(x)) \
    EXTREMES(int##bits##_t, signed_name)                                                \
    EXTREMES(uint##bits##_t, unsigned_name)
#define EXTREMES(T, prefix)                                             \
    GIVES(T, prefix "min", (T a, T b), __builtin_elementwise_min(a, b)) \
    GIVES(T, prefix "max", (T a, T b), __builtin_elementwise_max(a, b))
INTEGERS(32, "", "", "u")
INTEGERS(64, "ll", "ll", "ull")

/* Wide holds any sum or product of two Ts. */
#define WORDS(T, Wide, u, letters)                                             \
    BOTH_GIVE(T, u "mul24", "mul24." letters, (uint32_t a, uint32_t b),        \
              (uint32_t)((T)(a << 8) >> 8) * (uint32_t)((T)(b << 8) >> 8))     \
    BOTH_GIVE(T, u "mulhi", "mulhi." letters, (T a, T b), ((Wide)a * b) >> 32) \
    BOTH_GIVE(uint32_t, u "sad", "sad." letters, (T a, T b, uint32_t start),   \
              start + (a < b ? (uint32_t)b - a : (uint32_t)a - b))             \
    GIVES(T, u "hadd", (T a, T b), ((Wide)a + b) >> 1)                         \
    GIVES(T, u "rhadd", (T a, T b), ((Wide)a + b + 1) >> 1)
WORDS(int32_t, int64_t, "", "i")
WORDS(uint32_t, uint64_t, "u", "ui")
BOTH_GIVE(int64_t, "mul64hi", "mulhi.ll", (int64_t a, int64_t b), ((__int128)a * b) >> 64)
BOTH_GIVE(uint64_t, "umul64hi", "mulhi.ull", (uint64_t a, uint64_t b),
          ((unsigned __int128)a * b) >> 64)

static uint64_t join(uint32_t low, uint32_t high)
{
    return (uint64_t)high << 32 | low;
}

/* Each four bits of the selector pick a byte. Their highest asks for copies of its sign. */
static uint32_t permute(uint64_t bytes, uint32_t selector)
{
    uint32_t result = 0;
    for (int i = 0; i < 4; i++, selector >>= 4) {
        int8_t byte = (int8_t)(bytes >> 8 * (selector & 7));
        result |= (uint32_t)(uint8_t)(selector & 8 ? byte >> 7 : byte) << 8 * i;
    }
    return result;
}

GIVES(uint32_t, "nvvm.prmt", (uint32_t a, uint32_t b, uint32_t selector),
      permute(join(a, b), selector))
GIVES(uint32_t, "byte_perm", (uint32_t a, uint32_t b, uint32_t selector),
      permute(join(a, b), selector & 0x7777))

/* The place of the nth bit that is set, from base upwards, or downwards for a negative n. */
static uint32_t find_set_bit(uint32_t bits, uint32_t base, int32_t n)
{
    if (n == 0)
        return bits >> base & 1 ? base : ~0U;
    uint32_t count = n < 0 ? -(uint32_t)n : (uint32_t)n, place = 0;
    bits = n < 0 ? __builtin_bitreverse32(bits & ~(~1U << base)) : bits & ~0U << base;
    for (unsigned step = 16; step > 0; step /= 2)
        if ((uint32_t)__builtin_popcount(bits & ~(~0U << (place + step))) < count)
            place += step;
    return count > (uint32_t)__builtin_popcount(bits) ? ~0U : n < 0 ? 31 - place : place;
}

BOTH_GIVE(uint32_t, "fns", "fns", (uint32_t bits, uint32_t base, int32_t n),
          find_set_bit(bits, base % 32, n))
