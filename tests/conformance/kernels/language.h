/* Corners of C and its library, as expressions in two random numbers: x and y, whose low halves are
 * a and b. One kernel evaluates each list. The host's compiler and library are the oracle, for the
 * same expression (SAME) or for its definition (CASE). */
#ifndef KILN_TESTS_CONFORMANCE_KERNELS_LANGUAGE_H
#define KILN_TESTS_CONFORMANCE_KERNELS_LANGUAGE_H

#include <arpa/inet.h>
#include <ctype.h>
#include <kiln/numbers.h>
#include <kiln/vector.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#ifndef __clang__
#pragma GCC diagnostic ignored "-Wstringop-truncation" /* join_text means to */
#endif

__extension__ typedef __int128 wide;

/* clang-format off */
#define INTEGER_CASES(SAME, CASE) \
    SAME(__builtin_popcount(a) + 64 * __builtin_popcountll(x) + 8192 * __builtin_parity(b)) \
    SAME(__builtin_clz(a | 1) + 64 * __builtin_ctzll(x | INT64_MIN) + 8192 * __builtin_clrsb(b)) \
    SAME(__builtin_bswap64(x) ^ __builtin_bswap32(b) ^ __builtin_bswap16(a)) \
    SAME((ntohl)(a) ^ (htons)(b)) \
    SAME(ffs(a) + 64 * __builtin_ffsll(y)) \
    SAME(b > 0 ? div(a, b).quot ^ div(a, b).rem * 3L : 0) \
    SAME(y > 0 ? lldiv(x, y).quot ^ ldiv(x, y).rem : labs(x / 2) ^ abs(a / 2)) \
    SAME(overflows(x, y)) \
    SAME(y ? (int64_t)((wide)x * 1000003 / y) ^ (int64_t)((wide)x * x % y) : 0) \
    CASE(__builtin_bitreverse32(a), reversed(a, 32, 1)) \
    CASE(__builtin_rotateright64(x, b), rotated(x, 64, -(b % 64))) \
    CASE(kiln_min(a, y), a < y ? a : y) \
    CASE(kiln_max((unsigned)a, 9U), (unsigned)a > 9 ? (unsigned)a : 9) \
    CASE(kiln_clamp((short)a, -9, 999), clamped((short)a, -9, 999)) \
    CASE(kiln_clamp(a % 2 ? a / 4.0 : NAN, -3, 50) * 4, a % 2 ? clamped(a, -12, 200) : -12) \
    CASE(kiln_add_sat(x, y), clamped((wide)x + y, INT64_MIN, INT64_MAX)) \
    CASE(kiln_add_sat((uint8_t)a, (uint8_t)b), clamped((uint8_t)a + (uint8_t)b, 0, 255)) \
    CASE(kiln_sub_sat(a, b), clamped((wide)a - b, INT32_MIN, INT32_MAX)) \
    CASE(kiln_sub_sat((uint64_t)x, y), clamped((wide)(uint64_t)x - (uint64_t)y, 0, UINT64_MAX)) \
    CASE(kiln_mul_hi(x, y), (wide)x * y >> 64) \
    CASE(kiln_mul_hi((uint32_t)a, b), (wide)(uint32_t)a * (uint32_t)b >> 32) \
    CASE(kiln_rotate((uint16_t)a, b), rotated(a, 16, b % 16)) \
    CASE(kiln_rotate(x, b), rotated(x, 64, b % 64)) \
    CASE(kiln_reverse_bits((uint8_t)a), reversed(a, 8, 1)) \
    CASE(kiln_reverse_bytes((unsigned)a), reversed(a, 32, 8)) \
    CASE(kiln_popcount((short)a), __builtin_popcount(a & 0xffff)) \
    CASE(kiln_clz((short)a), a & 0xffff ? __builtin_clz(a & 0xffff) - 16 : 16) \
    CASE(kiln_ctz(a), a ? ffs(a) - 1 : 32)

#define TYPE_CASES(SAME, CASE) \
    SAME(update_bit_fields(a, b)) \
    SAME(pun_through_a_union(x)) \
    SAME(copy_nested_structs(a, b)) \
    SAME(follow_pointers_in_structs(a)) \
    SAME(half_bits((kiln_half)(a / 65536.0F))) \
    SAME(half_bits((kiln_half)((double)x * 0x1p-50))) \
    SAME(half_bits((kiln_half)a) + 65536L * (int)half_of(b & 0xfbff)) \
    SAME(half_bits(half_of(a) + half_of(b))) \
    SAME(half_bits(half_of(a) * half_of(b))) \
    SAME((half_of(a) < half_of(b)) + 2 * !!isnan((float)half_of(a))) \
    CASE(half_bits(kiln_max(half_of(a | 1), (kiln_half)2)), half_bits(half_of(a | 1) > 2 ? half_of(a | 1) : 2)) \
    CASE(half_bits(__builtin_ldexpf16(half_of(a), b % 32)), half_bits((kiln_half)ldexp(half_of(a), b % 32))) \
    CASE(half_bits(__builtin_floorf16(half_of(a))), half_bits((kiln_half)floorf(half_of(a)))) \
    SAME(compute_with_vectors(a, b)) \
    SAME(sizeof(kiln_float3) + 256 * offsetof(record_of_vectors, wide) + 65536 * sizeof(record_of_vectors)) \
    CASE(((kiln_int3){a, b, 7}.zyx.y), b) \
    CASE(__builtin_reduce_max(__builtin_elementwise_abs((kiln_long2){a, b})), labs(a) > labs(b) ? labs(a) : labs(b))

#define TEXT_CASES(SAME, CASE) \
    SAME(CLASSES_OF(letter, MACRO)) \
    SAME(CLASSES_OF(letter, FUNCTION)) \
    SAME(tolower(letter) + 256 * toupper(letter)) \
    SAME(SIGN(strcmp(text, other)) + 4 * SIGN(strncmp(text, other, a & 3))) \
    SAME(SIGN(strcasecmp(text, other)) + 4 * SIGN(strncasecmp(text, other, a & 3))) \
    SAME(PLACE(strchr(text, other[0])) + 16 * PLACE(strrchr(text, other[0]))) \
    SAME(PLACE(strstr(text, other)) + 16 * PLACE(strpbrk(text, other))) \
    SAME(PLACE((char *)memchr(text, 'b', b & 7)) + 16 * strnlen(text, b & 7)) \
    SAME(strspn(text, other) + 16 * strcspn(text, other)) \
    SAME(join_text(text, other, b & 7)) \
    SAME(sort_and_search(x, b & 7))

#define MACRO(name) name
#define FUNCTION(name) (name)
#define CLASSES_OF(c, F) \
    (!F(isalnum)(c) << 0 | !F(isalpha)(c) << 1 | !F(isblank)(c) << 2 | !F(iscntrl)(c) << 3 | \
     !F(isdigit)(c) << 4 | !F(isgraph)(c) << 5 | !F(islower)(c) << 6 | !F(isprint)(c) << 7 | \
     !F(ispunct)(c) << 8 | !F(isspace)(c) << 9 | !F(isupper)(c) << 10 | !F(isxdigit)(c) << 11)
/* clang-format on */
#define SIGN(order) (((order) > 0) - ((order) < 0))
#define PLACE(found) place_in(text, found)

#define DECLARE_OPERANDS(inputs)              \
    int64_t x = (inputs)[0], y = (inputs)[1]; \
    int a = (int)x, b = (int)y
#define DECLARE_TEXT(item)              \
    int letter = (int)(item) % 257 - 1; \
    char text[9], other[9];             \
    spell(text, a, 8);                  \
    spell(other, b, 3)

static inline int64_t overflows(int64_t x, int64_t y)
{
    int sum, product;
    uint64_t difference;
    int64_t long_product;
    int flags = __builtin_add_overflow((int)x, (int)y, &sum) +
                2 * __builtin_mul_overflow((int)x, (int)y, &product) +
                4 * __builtin_sub_overflow(x, y, &difference) +
                8 * __builtin_mul_overflow(x, y, &long_product);
    return (int64_t)((sum ^ product ^ difference ^ long_product) << 4) + flags;
}

static inline int64_t update_bit_fields(int a, int b)
{
    struct __attribute__((packed)) {
        int small : 3;
        unsigned flag : 1, middle : 13;
        long long large : 41;
    } fields[2] = {{a % 4, 1, b & 0x1fff, a * 256LL}, {.middle = 77}};
    fields[b & 1].middle += a;
    fields[a & 1].flag ^= 1;
    return fields[0].small + fields[0].flag * 8 + (fields[0].middle ^ fields[1].middle) * 16 +
           (int64_t)fields[b >> 1 & 1].large * 0x20000;
}

static inline int64_t pun_through_a_union(int64_t x)
{
    union {
        int64_t whole;
        float reals[2];
        struct {
            uint8_t bytes[3];
            int16_t last;
        };
    } cell = {.whole = x};
    cell.reals[x & 1] = (float)cell.last;
    cell.bytes[(uint64_t)x % 3]++;
    return cell.whole;
}

typedef struct {
    char tag;
    struct {
        short at[3];
        float weight;
    } corners[2];
} shape;

static inline shape moved(shape before, int axis)
{
    before.corners[axis & 1].at[axis % 3] += before.tag;
    return before;
}

static inline int64_t copy_nested_structs(int a, int b)
{
    shape shapes[2] = {{3, {{{1, 2, (short)(a % 999)}, 0.5F}, {{4, 5, 6}, 8}}}, {.tag = 7}};
    shapes[b & 1] = moved(shapes[a & 1], b >> 1 & 7);
    const shape *last = &shapes[b >> 4 & 1];
    return last->corners[0].at[2] * 100 + last->corners[1].at[a >> 1 & 1] +
           (int)last->corners[1].weight;
}

static inline int64_t follow_pointers_in_structs(int a)
{
    struct link {
        const struct link *next;
        int value;
    };
    static const struct link last = {NULL, 7}, fixed[2] = {{NULL, 11}, {&last, 13}};
    struct link own[3] = {{&fixed[a & 1], a % 100}, {&own[0], 3}, {&own[a >> 1 & 1], 5}};
    int64_t digits = 0;
    for (const struct link *link = &own[(unsigned)a % 3]; link; link = link->next)
        digits = digits * 100 + link->value;
    return digits;
}

static inline kiln_half half_of(int bits)
{
    kiln_half value;
    memcpy(&value, &(uint16_t){(uint16_t)bits}, sizeof value);
    return value;
}

static inline int half_bits(kiln_half value)
{
    uint16_t bits;
    memcpy(&bits, &value, sizeof bits);
    return value == value ? bits : -1;
}

typedef struct {
    char first;
    kiln_uchar3 colour;
    kiln_half4 normal;
    kiln_double4 wide;
    kiln_short16 many;
} record_of_vectors;

static inline int64_t compute_with_vectors(int a, int b)
{
    kiln_int4 whole = {a % 1000, b % 1000, 5, -6};
    kiln_float4 reals = __builtin_convertvector(whole, kiln_float4) * 0.5F + 1;
    kiln_int4 chosen = (reals > 0) & (whole >> 1);
    kiln_uchar16 bytes = (kiln_uchar16)chosen + (uint8_t)b;
    bytes[a & 15] = 9;
    return chosen[b & 3] * 65536L + bytes[b & 15] * 256 + (int)reals[a & 3];
}

/* Few letters, so that two texts often match. */
static inline void spell(char *text, unsigned seed, unsigned longest)
{
    memset(text, 0, 9);
    for (unsigned i = 0; i < seed % (longest + 1); i++)
        text[i] = "abA\xe9"[seed >> (4 + 2 * i) & 3];
}

static inline long place_in(const char *text, const char *found)
{
    return found ? found - text : -1;
}

static inline int64_t join_text(const char *text, const char *other, size_t count)
{
    char joined[32];
    memset(joined, '-', sizeof joined);
    /* NOLINTBEGIN(clang-analyzer-security.insecureAPI.strcpy) */
    strncpy(joined + 24, other, count);
    strcpy(stpcpy(joined, other), text);
    strncat(strcat(joined, other), text, count);
    /* NOLINTEND(clang-analyzer-security.insecureAPI.strcpy) */
    uint64_t hash = 0;
    for (size_t i = 0; i < sizeof joined; i++)
        hash = hash * 31 + joined[i];
    return (int64_t)hash;
}

static inline int by_value(const void *a, const void *b)
{
    return *(const short *)a - *(const short *)b;
}

static inline int64_t sort_and_search(uint64_t x, size_t count)
{
    short numbers[7], key = 15;
    for (int i = 0; i < 7; i++)
        numbers[i] = (short)(x >> 4 * i & 15);
    qsort(numbers, count, sizeof *numbers, by_value);
    int64_t digits = bsearch(&key, numbers, count, sizeof *numbers, by_value) != NULL;
    for (int i = 0; i < 7; i++)
        digits = digits * 16 + numbers[i];
    return digits;
}

/* Each reads x and y, and writes its list's results, for every work-item. */
void evaluate_integers(const int64_t *inputs, int64_t *results);
void evaluate_types(const int64_t *inputs, int64_t *results);
void evaluate_text(const int64_t *inputs, int64_t *results);

#endif
