/* The intrinsics on a word of four bytes or two halves: __vadd4, __dp4a and their kin. */
#pragma once

#include "math_functions.h"
#include "vector_types.h"

/* ---- Lane by lane. The expression has each word's lane as an int, in a and b. */

#define __KILN_EACH_LANE(name, Lane, place, ...)                                         \
    __KILN_DEFAULT __KILN_DEVICE unsigned __v##name(unsigned first, unsigned second = 0) \
    {                                                                                    \
        constexpr int bits = 8 * sizeof(Lane), ones = (1 << bits) - 1;                   \
        constexpr int most = (Lane)~0 < 0 ? ones / 2 : ones, least = most - ones;        \
        unsigned word = 0;                                                               \
        for (int shift = 0; shift < 32; shift += bits) {                                 \
            int a = (Lane)(first >> shift), b = (Lane)(second >> shift);                 \
            word += unsigned((__VA_ARGS__) & ones) << (place);                           \
        }                                                                                \
        return word;                                                                     \
    }
#define __KILN_PACKED(name, sign, place, ...)                 \
    __KILN_EACH_LANE(name##2, sign short, place, __VA_ARGS__) \
    __KILN_EACH_LANE(name##4, sign char, place, __VA_ARGS__)
#define __KILN_SATURATED(...) min(max(__VA_ARGS__, least), most)
#define __KILN_PACKED_TEST(name, sign, op)           \
    __KILN_PACKED(cmp##name, sign, shift, -(a op b)) \
    __KILN_PACKED(set##name, sign, shift, a op b)
#define __KILN_PACKED_FUNCTIONS(s, saturating, sign)                     \
    __KILN_PACKED(add##saturating, sign, shift, __KILN_SATURATED(a + b)) \
    __KILN_PACKED(sub##saturating, sign, shift, __KILN_SATURATED(a - b)) \
    __KILN_PACKED(avg##s, sign, shift, (a + b + (a + b >= 0)) >> 1)      \
    __KILN_PACKED(min##s, sign, shift, min(a, b))                        \
    __KILN_PACKED(max##s, sign, shift, max(a, b))                        \
    __KILN_PACKED(absdiff##s, sign, shift, abs(a - b))                   \
    __KILN_PACKED(sad##s, sign, 0, abs(a - b))                           \
    __KILN_PACKED_TEST(lt##s, sign, <)                                   \
    __KILN_PACKED_TEST(le##s, sign, <=)                                  \
    __KILN_PACKED_TEST(gt##s, sign, >)                                   \
    __KILN_PACKED_TEST(ge##s, sign, >=)

__KILN_PACKED_FUNCTIONS(s, ss, signed);
__KILN_PACKED_FUNCTIONS(u, us, unsigned);
__KILN_PACKED(add, signed, shift, a + b);
__KILN_PACKED(sub, signed, shift, a - b);
__KILN_PACKED(neg, signed, shift, -a);
__KILN_PACKED(abs, signed, shift, abs(a));
__KILN_PACKED(negss, signed, shift, __KILN_SATURATED(-a));
__KILN_PACKED(absss, signed, shift, __KILN_SATURATED(abs(a)));
__KILN_PACKED(haddu, unsigned, shift, (a + b) >> 1);
__KILN_PACKED_TEST(eq, signed, ==);
__KILN_PACKED_TEST(ne, signed, !=);

/* ---- Dot products */

#define __KILN_DOT(name, T, First, Second, ...)                                          \
    __KILN_DEFAULT __KILN_DEVICE T name(First a, Second b, T start)                      \
    {                                                                                    \
        return (unsigned)start + __VA_ARGS__;                                            \
    }                                                                                    \
    __KILN_DEFAULT __KILN_DEVICE T name(T a, T b, T start)                               \
    {                                                                                    \
        return name(__builtin_bit_cast(First, a), __builtin_bit_cast(Second, b), start); \
    }
#define __KILN_DOTS(T, Bytes, Halves)                                                 \
    __KILN_DOT(__dp4a, T, Bytes, Bytes, a.x *b.x + a.y * b.y + a.z * b.z + a.w * b.w) \
    __KILN_DOT(__dp2a_lo, T, Halves, Bytes, a.x *b.x + a.y * b.y)                     \
    __KILN_DOT(__dp2a_hi, T, Halves, Bytes, a.x *b.z + a.y * b.w)
__KILN_DOTS(int, char4, short2);
__KILN_DOTS(unsigned, uchar4, ushort2);
