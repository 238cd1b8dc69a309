/* Sums of floats and doubles with no rounding until they are read, so the order of the values
 * makes no difference: every device, group size and thread count gives the same bits.
 *
 *   kiln_exact_add(sum, value)      in a kernel, as kiln_reduce_add
 *   kiln_exact_float(sum)           on the host or in a later kernel: the nearest float
 *   kiln_exact_double(sum)
 *
 * A sum of nothing is all zeros. It holds at least 2^36 values of any size. With infinities or NaNs
 * among them the result is what IEEE addition gives. OpenCL C may include this header by itself. */
#ifndef KILN_EXACT_H
#define KILN_EXACT_H

#include <kiln/reduce.h>

enum {
    KILN_EXACT_LIMBS = 79,
    KILN_EXACT_LIMB_BITS = 27,
    /* The places of the least subnormals. They put values from 2^-12 to 2^13 in the same limbs. */
    KILN_EXACT_DOUBLE_PLACE = 16,
    KILN_EXACT_FLOAT_PLACE = KILN_EXACT_DOUBLE_PLACE + 1074 - 149,
    KILN_EXACT_PLUS_INFINITY = 1,
    KILN_EXACT_MINUS_INFINITY = 2,
    KILN_EXACT_NAN = KILN_EXACT_PLUS_INFINITY | KILN_EXACT_MINUS_INFINITY,
};

/* A fixed-point number whose carries are put off. To merge two, add the limbs and OR the rest. */
typedef struct {
    long limbs[KILN_EXACT_LIMBS];
    unsigned long not_finite;
} kiln_exact_sum;

/* Takes the bits of a real that has these widths. */
static inline void kiln_exact_add_bits(KILN_REDUCE_SPACE kiln_exact_sum *sum, unsigned long bits,
                                       unsigned exponent_bits, unsigned fraction_bits,
                                       unsigned least_place)
{
    const unsigned long digit = (1UL << KILN_EXACT_LIMB_BITS) - 1, one = 1UL << fraction_bits;
    unsigned most = (1U << exponent_bits) - 1, exponent = (unsigned)(bits >> fraction_bits) & most;
    unsigned long fraction = bits & (one - 1);
    long negative = (long)(bits >> (exponent_bits + fraction_bits));
    if (exponent == most) {
        kiln_reduce_or_u64(&sum->not_finite, fraction   ? KILN_EXACT_NAN
                                             : negative ? KILN_EXACT_MINUS_INFINITY
                                                        : KILN_EXACT_PLUS_INFINITY);
        return;
    }
    if (!exponent && !fraction)
        return;
    unsigned long whole = exponent ? one | fraction : fraction;
    unsigned place = least_place + (exponent ? exponent - 1 : 0);
    unsigned limb = place / KILN_EXACT_LIMB_BITS, shift = place % KILN_EXACT_LIMB_BITS;
    unsigned long upper = whole >> (KILN_EXACT_LIMB_BITS - shift);
    long digits[] = {(long)(whole << shift & digit), (long)(upper & digit),
                     (long)(upper >> KILN_EXACT_LIMB_BITS)};
    kiln_reduce_add_i64(&sum->limbs[limb], negative ? -digits[0] : digits[0]);
    kiln_reduce_add_i64(&sum->limbs[limb + 1], negative ? -digits[1] : digits[1]);
    if (fraction_bits > KILN_EXACT_LIMB_BITS)
        kiln_reduce_add_i64(&sum->limbs[limb + 2], negative ? -digits[2] : digits[2]);
}

/* Carries sign * sum into digits, of which there are two more than limbs. Gives -1 if that is
 * negative, and otherwise 0. */
static inline long kiln_exact_carry(const KILN_REDUCE_SPACE kiln_exact_sum *sum, long sign,
                                    unsigned *digits)
{
    const long digit = (1L << KILN_EXACT_LIMB_BITS) - 1;
    long carry = 0;
    for (int i = 0; i < KILN_EXACT_LIMBS + 2; i++) {
        long limb = i < KILN_EXACT_LIMBS ? sign * sum->limbs[i] : 0;
        carry += limb & digit;
        digits[i] = (unsigned)(carry & digit);
        carry = (carry >> KILN_EXACT_LIMB_BITS) + (limb >> KILN_EXACT_LIMB_BITS);
    }
    return carry;
}

/* Gives the bits of the nearest real that has these widths; a tie goes to the even one. */
static inline unsigned long kiln_exact_bits(const KILN_REDUCE_SPACE kiln_exact_sum *sum,
                                            int exponent_bits, int fraction_bits, int least_place)
{
    const unsigned long minus = 1UL << (exponent_bits + fraction_bits);
    const unsigned long infinity = minus - (1UL << fraction_bits);
    if (sum->not_finite == KILN_EXACT_NAN)
        return infinity | 1UL << (fraction_bits - 1);
    if (sum->not_finite)
        return sum->not_finite == KILN_EXACT_MINUS_INFINITY ? minus | infinity : infinity;

    unsigned digits[KILN_EXACT_LIMBS + 2];
    long negative = kiln_exact_carry(sum, 1, digits);
    if (negative)
        kiln_exact_carry(sum, -1, digits);
    int top = KILN_EXACT_LIMBS + 1;
    while (top > 0 && !digits[top])
        top--;
    int last_place =
        top * KILN_EXACT_LIMB_BITS + 31 - __builtin_clz(digits[top] | 1) - fraction_bits;
    if (last_place < least_place)
        last_place = least_place;

    unsigned long halves = 0, rest = 0;
    for (int i = 0; i <= top; i++) {
        int shift = i * KILN_EXACT_LIMB_BITS - (last_place - 1);
        int dropped = shift >= 0                      ? 0
                      : shift > -KILN_EXACT_LIMB_BITS ? -shift
                                                      : KILN_EXACT_LIMB_BITS;
        halves |= (unsigned long)(digits[i] >> dropped) << (shift > 0 ? shift : 0);
        rest |= digits[i] & ((1U << dropped) - 1);
    }
    unsigned long bits =
        ((unsigned long)(last_place - least_place) << fraction_bits) + (halves >> 1);
    bits += (halves & 1) && (rest || (bits & 1));
    return (negative ? minus : 0) | (bits < infinity ? bits : infinity);
}

static inline void kiln_exact_add_f32(KILN_REDUCE_SPACE kiln_exact_sum *sum, float value)
{
    unsigned bits;
    __builtin_memcpy(&bits, &value, sizeof bits);
    kiln_exact_add_bits(sum, bits, 8, 23, KILN_EXACT_FLOAT_PLACE);
}

static inline void kiln_exact_add_f64(KILN_REDUCE_SPACE kiln_exact_sum *sum, double value)
{
    unsigned long bits;
    __builtin_memcpy(&bits, &value, sizeof bits);
    kiln_exact_add_bits(sum, bits, 11, 52, KILN_EXACT_DOUBLE_PLACE);
}

static inline float kiln_exact_float(const KILN_REDUCE_SPACE kiln_exact_sum *sum)
{
    unsigned bits = (unsigned)kiln_exact_bits(sum, 8, 23, KILN_EXACT_FLOAT_PLACE);
    float value;
    __builtin_memcpy(&value, &bits, sizeof value);
    return value;
}

static inline double kiln_exact_double(const KILN_REDUCE_SPACE kiln_exact_sum *sum)
{
    unsigned long bits = kiln_exact_bits(sum, 11, 52, KILN_EXACT_DOUBLE_PLACE);
    double value;
    __builtin_memcpy(&value, &bits, sizeof value);
    return value;
}

#ifndef __cplusplus
#define kiln_exact_add(sum, value)                      \
    __extension__ _Generic((value),                     \
        float: kiln_exact_add_f32(sum, (float)(value)), \
        default: kiln_exact_add_f64(sum, (double)(value)))
#endif

#endif
