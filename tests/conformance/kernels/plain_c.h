/* Ordinary C functions of one number. A kernel applies each, and the host's compiler builds the
 * same text as the oracle. */
#ifndef KILN_TESTS_CONFORMANCE_KERNELS_PLAIN_C_H
#define KILN_TESTS_CONFORMANCE_KERNELS_PLAIN_C_H

#include <stdint.h>
#include <string.h>

static inline uint32_t leave_loops_early(uint32_t seed)
{
    uint32_t sum = 0, outer;
    for (outer = 0; outer < seed % 7; outer++) {
        if ((seed >> outer & 3) == 1)
            continue;
        for (uint32_t n = (seed >> 8 & 63) + outer + 1; n != 1; n = n & 1 ? 3 * n + 1 : n / 2) {
            if (n > 400)
                break;
            if (n == 37)
                return sum;
            sum += n;
        }
    }
    return sum * 8 + outer;
}

static inline uint32_t switch_and_divide(uint32_t seed)
{
    int32_t divisor = (int32_t)(seed >> 4 & 3) - 1;
    int32_t dividend = seed & 64 ? INT32_MIN : (int32_t)(seed >> 1);
    switch (seed % 6) {
    case 0:
        seed ^= 0x5555;
        __attribute__((fallthrough));
    case 1:
        return seed * 3;
    case 2:
    case 5:
        /* A work-item that takes the other way must not divide. */
        return divisor == 0 || (divisor == -1 && dividend == INT32_MIN) ? 7 : dividend / divisor;
    default:
        return divisor > 0 ? seed % divisor : ~seed;
    }
}

/* The loop has two entries, so its control flow is irreducible. */
static inline uint32_t jump_into_a_loop(uint32_t seed)
{
    uint32_t rounds = seed >> 1 & 7;
    if (seed & 1)
        goto middle;
    do {
        seed = seed * 5 + 1;
    middle:
        seed ^= seed >> 3;
    } while (rounds--);
    return seed;
}

static inline uint32_t sort_a_private_array(uint32_t seed)
{
    uint16_t sorted[12];
    uint8_t tally[5] = {0};
    unsigned count = 1 + seed % 12;
    for (unsigned i = 0; i < count; i++) {
        seed = seed * 1664525 + 1013904223;
        unsigned at = i;
        for (; at > 0 && sorted[at - 1] > seed >> 16; at--)
            sorted[at] = sorted[at - 1];
        sorted[at] = seed >> 16;
        tally[seed % 5]++;
    }
    return sorted[count / 2] + ((uint32_t)tally[count % 5] << 16);
}

static inline uint32_t read_constant_tables(uint32_t seed)
{
    static const int16_t grid[3][4] = {{1, -2, 3, -4}, {50, 60}, {-700, 800, 900, 1000}};
    static const struct {
        char tag;
        double scale;
    } units[] = {{'k', 1e3}, {'M', 1e6}, {'h', 1e2}};
    return grid[seed % 3][seed >> 2 & 3] + units[seed / 16 % 3].tag +
           (uint32_t)units[seed / 64 % 3].scale + "0123456789abcdef"[seed >> 28];
}

static inline uint32_t follow_constant_pointers(uint32_t seed)
{
    static const char *const words[] = {"clay", "glaze", "", "porcelain"};
    uint32_t hash = 0;
    for (const char *letter = words[seed % 4]; *letter; letter++)
        hash = hash * 31 + *letter;
    return hash;
}

static inline uint32_t move_private_bytes(uint32_t seed)
{
    unsigned char bytes[40];
    memset(bytes, (int)(seed & 255), sizeof bytes);
    memcpy(bytes + seed % 29, &seed, sizeof seed);
    memset(bytes + 3, 0xA5, seed >> 8 & 15);
    memmove(bytes + (seed >> 12 & 7), bytes + (seed >> 16 & 7), seed >> 20 & 31);
    uint32_t hash = 0;
    for (size_t i = 0; i < sizeof bytes; i++)
        hash = hash * 31 + bytes[i];
    return hash;
}

static inline uint32_t measure_and_compare_text(uint32_t seed)
{
    char text[] = "earthenware";
    text[seed % 11] = (char)(seed >> 8 & 0x81);
    int order = memcmp(text, "earthenwork", (seed >> 16) % 12);
    return (uint32_t)strlen(text) * 4 + (order < 0) * 2 + (order > 0);
}

#define PLAIN_FUNCTIONS(X)      \
    X(leave_loops_early)        \
    X(switch_and_divide)        \
    X(jump_into_a_loop)         \
    X(sort_a_private_array)     \
    X(read_constant_tables)     \
    X(follow_constant_pointers) \
    X(measure_and_compare_text) \
    X(move_private_bytes)

/* Each replaces the numbers with their results. */
#define AS_APPLYING_PROTOTYPE(function) void apply_##function(uint32_t *numbers);
PLAIN_FUNCTIONS(AS_APPLYING_PROTOTYPE)

enum { ROW_BYTES = 67 };
/* Copies the first (row % ROW_BYTES) bytes of each row, and sets the rest to the row's number. */
void copy_rows(unsigned char *to, const unsigned char *from);

#endif
