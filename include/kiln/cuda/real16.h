/* A real of 16 bits, __KILN_ONE16, and a pair of them, __KILN_TWO16. Included once for each format,
 * whose name __KILN_NAME puts between two words. Arithmetic is done in float, which has enough
 * bits that rounding twice does no harm. */

#pragma push_macro("One")
#pragma push_macro("Two")
#pragma push_macro("Format")
#pragma push_macro("OneRaw")
#pragma push_macro("TwoRaw")
#define One __KILN_ONE16
#define Two __KILN_TWO16
#define Format __KILN_NAME(__kiln_format_, )
#define OneRaw __KILN_RAW16(_raw)
#define TwoRaw __KILN_RAW16(2_raw)

#define __KILN_GIVES(result, name, parameters, ...)   \
    __KILN_DEFAULT __KILN_BOTH result name parameters \
    {                                                 \
        return __VA_ARGS__;                           \
    }

struct OneRaw {
    unsigned short x;
};

struct alignas(4) TwoRaw {
    unsigned short x, y;
};

struct One {
    unsigned short __bits;

    One() = default;
    template <class T, class = char[__is_arithmetic(T) ? 1 : -1]>
    __KILN_BOTH One(T value) : __bits(Format::pack(value))
    {
    }
    template <class Other, class = decltype(Other::__bits), class = void>
    __KILN_BOTH explicit One(const Other &other) : One((float)other)
    {
    }
    __KILN_BOTH constexpr One(OneRaw raw) : __bits(raw.x)
    {
    }
    __KILN_DEFAULT __KILN_BOTH void operator=(One other) volatile
    {
        __bits = other.__bits;
    }
    __KILN_BOTH operator float() const
    {
        return Format::unpack(__bits);
    }
    __KILN_BOTH operator float() const volatile
    {
        return Format::unpack(__bits);
    }
    __KILN_BOTH operator OneRaw() const
    {
        return {__bits};
    }
};

struct alignas(4) Two {
    One x, y;

    Two() = default;
    __KILN_BOTH constexpr Two(One x, One y) : x(x), y(y)
    {
    }
    /* As a template it leaves {1, 2} to the constructor above. */
    template <class Raw, class = char[__is_same(Raw, TwoRaw) ? 1 : -1]>
    __KILN_BOTH constexpr Two(Raw raw) : x(OneRaw{raw.x}), y(OneRaw{raw.y})
    {
    }
    __KILN_BOTH operator TwoRaw() const
    {
        return {x.__bits, y.__bits};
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

/* Steps the nearest value away from zero or towards it, if it lies on the wrong side. */
__KILN_BOTH One __kiln_direct(One nearest, double exact, bool upwards)
{
    if (upwards ? (float)nearest < exact : (float)nearest > exact)
        nearest.__bits += upwards == (exact > 0) ? 1 : -1;
    return nearest;
}

#define __KILN_DIRECTED(from, T)                                                      \
    __KILN_GIVES(One, __KILN_NAME(from, _rz), (T a), __kiln_direct(One(a), a, a < 0)) \
    __KILN_GIVES(One, __KILN_NAME(from, _rd), (T a), __kiln_direct(One(a), a, false)) \
    __KILN_GIVES(One, __KILN_NAME(from, _ru), (T a), __kiln_direct(One(a), a, true))
#define __KILN_ROUNDS_TO(name, T, mode, least, most)         \
    __KILN_GIVES(T, __KILN_NAME(__, 2##name##mode), (One a), \
                 min(max(__float2ll##mode(a), least), most))
#define __KILN_INTEGER(name, T, least, most)                   \
    __KILN_GIVES(One, __KILN_NAME(__##name##2, _rn), (T a), a) \
    __KILN_DIRECTED(__##name##2, T)                            \
    __KILN_ROUNDS_TO(name, T, _rn, least, most)                \
    __KILN_ROUNDS_TO(name, T, _rz, least, most)                \
    __KILN_ROUNDS_TO(name, T, _rd, least, most)                \
    __KILN_ROUNDS_TO(name, T, _ru, least, most)
__KILN_DIRECTED(__float2, float)
__KILN_INTEGER(short, short, -0x8000LL, 0x7fffLL)
__KILN_INTEGER(ushort, unsigned short, 0LL, 0xffffLL)
__KILN_INTEGER(int, int, -0x80000000LL, 0x7fffffffLL)
__KILN_INTEGER(uint, unsigned, 0LL, 0xffffffffLL)
__KILN_GIVES(One, __KILN_NAME(__ll2, _rn), (long long a), a)
__KILN_GIVES(One, __KILN_NAME(__ull2, _rn), (unsigned long long a), a)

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
#define __KILN_TEST(name, ...)                                                                    \
    __KILN_GIVES(bool, __h##name, (One a, One b), __VA_ARGS__)                                    \
    __KILN_GIVES(Two, __h##name##2, (Two a, Two b), {__h##name(a.x, b.x), __h##name(a.y, b.y)})   \
    __KILN_GIVES(bool, __hb##name##2, (Two a, Two b), __h##name(a.x, b.x) && __h##name(a.y, b.y)) \
    __KILN_GIVES(unsigned, __h##name##2_mask, (Two a, Two b),                                     \
                 __h##name(a.x, b.x) * 0xffffU | __h##name(a.y, b.y) * 0xffff0000U)
#define __KILN_COMPARISON(op, name, opposite)  \
    __KILN_TEST(name, (float)a op(float) b)    \
    __KILN_TEST(opposite##u, !__h##name(a, b)) \
    __KILN_GIVES(bool, operator op, (Two a, Two b), __hb##name##2(a, b))
#define __KILN_VARIANTS(one)                      \
    __KILN_BINARY(one##_rn, one##2_rn, one(a, b)) \
    __KILN_BINARY(one##_sat, one##2_sat, __saturatef(one(a, b)))
#define __KILN_FUSED(suffix, ...)                                         \
    __KILN_GIVES(One, __hfma##suffix, (One a, One b, One c), __VA_ARGS__) \
    __KILN_GIVES(Two, __hfma2##suffix, (Two a, Two b, Two c),             \
                 {__hfma##suffix(a.x, b.x, c.x), __hfma##suffix(a.y, b.y, c.y)})
#define __KILN_STEP(op, T, ...)                                          \
    __KILN_GIVES(T &, operator op##op, (T & a), a op## = T{__VA_ARGS__}) \
    __KILN_DEFAULT __KILN_BOTH T operator op##op(T &a, int)              \
    {                                                                    \
        T before = a;                                                    \
        op##op a;                                                        \
        return before;                                                   \
    }

__KILN_OPERATOR(+, __hadd, __hadd2)
__KILN_OPERATOR(-, __hsub, __hsub2)
__KILN_OPERATOR(*, __hmul, __hmul2)
__KILN_OPERATOR(/, __hdiv, __h2div)
__KILN_BINARY(__hmin, __hmin2, fminf(a, b))
__KILN_BINARY(__hmax, __hmax2, fmaxf(a, b))
__KILN_BINARY(__hmin_nan, __hmin2_nan, __builtin_elementwise_minimum((float)a, (float)b))
__KILN_BINARY(__hmax_nan, __hmax2_nan, __builtin_elementwise_maximum((float)a, (float)b))
__KILN_VARIANTS(__hadd)
__KILN_VARIANTS(__hsub)
__KILN_VARIANTS(__hmul)
__KILN_FUSED(, Format::fuse(a, b, c))
__KILN_FUSED(_sat, __saturatef(__hfma(a, b, c)))
__KILN_FUSED(_relu, __hmax_nan(__hfma(a, b, c), One(0)))
__KILN_STEP(+, One, 1)
__KILN_STEP(-, One, 1)
__KILN_STEP(+, Two, 1, 1)
__KILN_STEP(-, Two, 1, 1)

__KILN_COMPARISON(==, eq, ne)
__KILN_COMPARISON(<, lt, ge)
__KILN_COMPARISON(<=, le, gt)
__KILN_COMPARISON(>, gt, le)
__KILN_COMPARISON(>=, ge, lt)
__KILN_TEST(ne, __hlt(a, b) || __hgt(a, b))
__KILN_TEST(equ, !__hne(a, b))
__KILN_GIVES(bool, operator!=, (Two a, Two b), __hbneu2(a, b))
__KILN_GIVES(bool, __hisnan, (One a), __hneu(a, a))
__KILN_GIVES(Two, __hisnan2, (Two a), __hneu2(a, a))
__KILN_GIVES(int, __hisinf, (One a), __builtin_isinf_sign((float)a))

__KILN_UNARY(__hneg, __hneg2, -)
__KILN_UNARY(operator-, operator-, -)
__KILN_UNARY(operator+, operator+, +)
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
    __KILN_DEFAULT __KILN_DEVICE T atomicAdd(T *pointer, T value)                       \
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
#undef __KILN_RAW16
#undef __KILN_SPREAD16
#pragma pop_macro("One")
#pragma pop_macro("Two")
#pragma pop_macro("Format")
#pragma pop_macro("OneRaw")
#pragma pop_macro("TwoRaw")
