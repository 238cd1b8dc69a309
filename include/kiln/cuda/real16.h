/* A real of 16 bits, __KILN_ONE16, and a pair of them, __KILN_TWO16. Included once for each format,
 * whose name __KILN_NAME puts between two words. Arithmetic is done in float, which has enough
 * bits that rounding twice does no harm. */

#pragma push_macro("One")
#pragma push_macro("Two")
#pragma push_macro("Format")
#define One __KILN_ONE16
#define Two __KILN_TWO16
#define Format __KILN_NAME(__kiln_format_, )

#define __KILN_GIVES(result, name, parameters, ...) \
    __KILN_BOTH result name parameters              \
    {                                               \
        return __VA_ARGS__;                         \
    }

struct One {
    unsigned short __bits;

    One() = default;
    template <class T, class = char[__is_arithmetic(T) ? 1 : -1]>
    __KILN_BOTH One(T value) : __bits(Format::pack(value))
    {
    }
    __KILN_BOTH operator float() const
    {
        return Format::unpack(__bits);
    }
};

struct alignas(4) Two {
    One x, y;

    Two() = default;
    __KILN_BOTH Two(One x, One y) : x(x), y(y)
    {
    }
};

/* ---- Conversions */

__KILN_GIVES(unsigned short, __KILN_NAME(__, _as_ushort), (One a), a.__bits)
__KILN_GIVES(short, __KILN_NAME(__, _as_short), (One a), a.__bits)
__KILN_GIVES(One, __KILN_NAME(__ushort_as_, ), (unsigned short a), __builtin_bit_cast(One, a))
__KILN_GIVES(One, __KILN_NAME(__short_as_, ), (short a), __builtin_bit_cast(One, a))

__KILN_GIVES(float, __KILN_NAME(__, 2float), (One a), a)
__KILN_GIVES(One, __KILN_NAME(__float2, ), (float a), a)
__KILN_GIVES(One, __KILN_NAME(__float2, _rn), (float a), a)
__KILN_GIVES(One, __KILN_NAME(__double2, ), (double a), a)
__KILN_GIVES(One, __KILN_NAME(__int2, _rn), (int a), a)
__KILN_GIVES(One, __KILN_NAME(__uint2, _rn), (unsigned a), a)
__KILN_GIVES(int, __KILN_NAME(__, 2int_rn), (One a), __float2int_rn(a))
__KILN_GIVES(int, __KILN_NAME(__, 2int_rz), (One a), __float2int_rz(a))
__KILN_GIVES(int, __KILN_NAME(__, 2int_rd), (One a), __float2int_rd(a))
__KILN_GIVES(int, __KILN_NAME(__, 2int_ru), (One a), __float2int_ru(a))

__KILN_GIVES(Two, __KILN_NAME(make_, 2), (One a, One b), {a, b})
__KILN_GIVES(Two, __KILN_NAME(__halves2, 2), (One a, One b), {a, b})
__KILN_GIVES(Two, __KILN_NAME(__floats2, 2_rn), (float a, float b), {a, b})
__KILN_GIVES(Two, __KILN_NAME(__float2, 2_rn), (float a), {a, a})
__KILN_GIVES(Two, __KILN_NAME(__float22, 2_rn), (float2 a), {a.x, a.y})
__KILN_GIVES(Two, __KILN_NAME(__low2, 2), (Two a), {a.x, a.x})
__KILN_GIVES(Two, __KILN_NAME(__high2, 2), (Two a), {a.y, a.y})
__KILN_GIVES(Two, __KILN_NAME(__lows2, 2), (Two a, Two b), {a.x, b.x})
__KILN_GIVES(Two, __KILN_NAME(__highs2, 2), (Two a, Two b), {a.y, b.y})
__KILN_GIVES(Two, __KILN_SPREAD16, (One a), {a, a})
__KILN_GIVES(Two, __lowhigh2highlow, (Two a), {a.y, a.x})
__KILN_GIVES(float2, __KILN_NAME(__, 22float2), (Two a), {a.x, a.y})
__KILN_GIVES(One, __KILN_NAME(__low2, ), (Two a), a.x)
__KILN_GIVES(One, __KILN_NAME(__high2, ), (Two a), a.y)
__KILN_GIVES(float, __low2float, (Two a), a.x)
__KILN_GIVES(float, __high2float, (Two a), a.y)

/* ---- Arithmetic and comparisons */

#define __KILN_UNARY(one, two, ...)                        \
    __KILN_GIVES(One, one, (One a), __VA_ARGS__((float)a)) \
    __KILN_GIVES(Two, two, (Two a), {one(a.x), one(a.y)})
#define __KILN_BINARY(one, two, ...)                    \
    __KILN_GIVES(One, one, (One a, One b), __VA_ARGS__) \
    __KILN_GIVES(Two, two, (Two a, Two b), {one(a.x, b.x), one(a.y, b.y)})
#define __KILN_OPERATOR(op, one, two)                                     \
    __KILN_BINARY(one, two, (float)a op(float) b)                         \
    __KILN_GIVES(One, operator op, (One a, One b), one(a, b))             \
    __KILN_GIVES(Two, operator op, (Two a, Two b), two(a, b))             \
    __KILN_GIVES(One &, operator op## =, (One & a, One b), a = one(a, b)) \
    __KILN_GIVES(Two &, operator op## =, (Two & a, Two b), a = two(a, b))
#define __KILN_COMPARISON(op, name)                                                             \
    __KILN_GIVES(bool, __h##name, (One a, One b), (float)a op(float) b)                         \
    __KILN_GIVES(Two, __h##name##2, (Two a, Two b), {__h##name(a.x, b.x), __h##name(a.y, b.y)}) \
    __KILN_GIVES(bool, __hb##name##2, (Two a, Two b), __h##name(a.x, b.x) && __h##name(a.y, b.y))

__KILN_OPERATOR(+, __hadd, __hadd2)
__KILN_OPERATOR(-, __hsub, __hsub2)
__KILN_OPERATOR(*, __hmul, __hmul2)
__KILN_OPERATOR(/, __hdiv, __h2div)
__KILN_BINARY(__hmin, __hmin2, fminf(a, b))
__KILN_BINARY(__hmax, __hmax2, fmaxf(a, b))
__KILN_GIVES(One, __hfma, (One a, One b, One c), Format::fuse(a, b, c))
__KILN_GIVES(Two, __hfma2, (Two a, Two b, Two c), {__hfma(a.x, b.x, c.x), __hfma(a.y, b.y, c.y)})

__KILN_COMPARISON(==, eq)
__KILN_COMPARISON(<, lt)
__KILN_COMPARISON(<=, le)
__KILN_COMPARISON(>, gt)
__KILN_COMPARISON(>=, ge)
__KILN_COMPARISON(!=, neu)
__KILN_GIVES(bool, __hne, (One a, One b), __hlt(a, b) || __hgt(a, b))
__KILN_GIVES(bool, __hisnan, (One a), __hneu(a, a))
__KILN_GIVES(int, __hisinf, (One a), __builtin_isinf_sign((float)a))

__KILN_UNARY(__hneg, __hneg2, -)
__KILN_UNARY(operator-, operator-, -)
__KILN_UNARY(__habs, __habs2, fabsf)
__KILN_UNARY(hrcp, h2rcp, 1 /)
__KILN_UNARY(hsqrt, h2sqrt, sqrtf)
__KILN_UNARY(hrsqrt, h2rsqrt, rsqrtf)
__KILN_UNARY(hexp, h2exp, expf)
__KILN_UNARY(hexp2, h2exp2, exp2f)
__KILN_UNARY(hexp10, h2exp10, exp10f)
__KILN_UNARY(hlog, h2log, logf)
__KILN_UNARY(hlog2, h2log2, log2f)
__KILN_UNARY(hlog10, h2log10, log10f)
__KILN_UNARY(hsin, h2sin, sinf)
__KILN_UNARY(hcos, h2cos, cosf)
__KILN_UNARY(htanh, h2tanh, tanhf)
__KILN_UNARY(hceil, h2ceil, ceilf)
__KILN_UNARY(hfloor, h2floor, floorf)
__KILN_UNARY(hrint, h2rint, rintf)
__KILN_UNARY(htrunc, h2trunc, truncf)

/* ---- Between threads */

__KILN_SHUFFLES(One)
__KILN_SHUFFLES(Two)

#define __KILN_ATOMIC_ADD(T, Bits)                                                      \
    __KILN_DEVICE T atomicAdd(T *pointer, T value)                                      \
    {                                                                                   \
        Bits expected, seen = __atomic_load_n((Bits *)pointer, __ATOMIC_RELAXED);       \
        do {                                                                            \
            expected = seen;                                                            \
            T sum = __builtin_bit_cast(T, seen) + value;                                \
            seen = atomicCAS((Bits *)pointer, expected, __builtin_bit_cast(Bits, sum)); \
        } while (seen != expected);                                                     \
        return __builtin_bit_cast(T, seen);                                             \
    }
__KILN_ATOMIC_ADD(One, unsigned short)
__KILN_ATOMIC_ADD(Two, unsigned)

#undef __KILN_NAME
#undef __KILN_ONE16
#undef __KILN_TWO16
#undef __KILN_SPREAD16
#pragma pop_macro("One")
#pragma pop_macro("Two")
#pragma pop_macro("Format")
