/* The types that instructions compute with, to and from the bits in registers. */
#ifndef KILN_TESTS_DOUBLES_HSA_GFX9_NUMBERS_H
#define KILN_TESTS_DOUBLES_HSA_GFX9_NUMBERS_H

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define INTEGER_TYPE(name, type, unsigned_type)         \
    typedef type name;                                  \
    static inline name name##_from(uint64_t bits)       \
    {                                                   \
        return (name)bits;                              \
    }                                                   \
    static inline unsigned_type name##_bits(name value) \
    {                                                   \
        return (unsigned_type)value;                    \
    }

#define FLOAT_TYPE(name, type, stored, unsigned_type)   \
    typedef type name;                                  \
    static inline name name##_from(uint64_t bits)       \
    {                                                   \
        union {                                         \
            unsigned_type bits;                         \
            stored value;                               \
        } both = {(unsigned_type)bits};                 \
        return both.value;                              \
    }                                                   \
    static inline unsigned_type name##_bits(name value) \
    {                                                   \
        union {                                         \
            stored value;                               \
            unsigned_type bits;                         \
        } both = {(stored)value};                       \
        return both.bits;                               \
    }

INTEGER_TYPE(none, uint32_t, uint32_t)
INTEGER_TYPE(bit, uint32_t, uint32_t)
INTEGER_TYPE(u16, uint16_t, uint16_t)
INTEGER_TYPE(i16, int16_t, uint16_t)
INTEGER_TYPE(u32, uint32_t, uint32_t)
INTEGER_TYPE(i32, int32_t, uint32_t)
INTEGER_TYPE(u64, uint64_t, uint64_t)
INTEGER_TYPE(i64, int64_t, uint64_t)
/* A double is wide enough that rounding to it first never changes the half that results. */
FLOAT_TYPE(f16, double, _Float16, uint16_t)
FLOAT_TYPE(f32, float, float, uint32_t)
FLOAT_TYPE(f64, double, double, uint64_t)

static inline uint32_t flush_bits(uint32_t bits)
{
    return bits & 0x7f800000 ? bits : bits & 0x80000000;
}

/* The width is under 64. */
static inline uint64_t low_bits(uint64_t value, unsigned width)
{
    return value & ((1ULL << width) - 1);
}

static inline int64_t signed_bits(uint64_t value, unsigned width)
{
    return width ? (int64_t)(value << (64 - width)) >> (64 - width) : 0;
}

/* These two give -1 for 0. */
static inline int lowest_one(uint64_t value)
{
    return __builtin_ffsll((long long)value) - 1;
}

static inline int leading_zeros(uint64_t value, int width)
{
    return value ? __builtin_clzll(value) - (64 - width) : -1;
}

static inline uint64_t reversed(uint64_t value, int width)
{
    value = __builtin_bswap64(value);
    value = (value & 0x0f0f0f0f0f0f0f0f) << 4 | (value >> 4 & 0x0f0f0f0f0f0f0f0f);
    value = (value & 0x3333333333333333) << 2 | (value >> 2 & 0x3333333333333333);
    value = (value & 0x5555555555555555) << 1 | (value >> 1 & 0x5555555555555555);
    return value >> (64 - width);
}

#endif
