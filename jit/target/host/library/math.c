/* Math for one work-item, compiled to bitcode and inlined into kernels before they are vectorised.
 *
 * kiln.host.NAME replaces kiln.math.NAME; kiln.fused.NAME does so where there is an fma
 * instruction, and kiln.avx512.NAME where there is that. Calls of kiln.math.NAME from here are
 * SLEEF's. The polynomials are minimax fits. */
#include <stdint.h>

#define PURE __attribute__((const, nothrow))
#define RARE __attribute__((const, nothrow, cold))
#define REPLACE(prefix, type, name, ...)                                  \
    type prefix##_##name(__VA_ARGS__) __asm__("kiln." #prefix "." #name); \
    type prefix##_##name(__VA_ARGS__)

#define BITS(x) _Generic(x, float: bits_of_float, double: bits_of_double)(x)
#define FMA(a, b, c) _Generic(a, float: fma_of_floats, double: fma_of_doubles)(a, b, c)

static uint32_t bits_of_float(float x)
{
    return __builtin_bit_cast(uint32_t, x);
}

static uint64_t bits_of_double(double x)
{
    return __builtin_bit_cast(uint64_t, x);
}

static float fma_of_floats(float a, float b, float c)
{
    return __builtin_fmaf(a, b, c);
}

static double fma_of_doubles(double a, double b, double c)
{
    return __builtin_fma(a, b, c);
}

static float float_of(uint32_t bits)
{
    return __builtin_bit_cast(float, bits);
}

static double double_of(uint64_t bits)
{
    return __builtin_bit_cast(double, bits);
}

PURE float estimate_rsqrtf(float) __asm__("kiln.math.rsqrt14f");

/* One Newton step takes 14 bits to within 1.2 ULP. For zero and infinity it gives NaN. */
REPLACE(avx512, float, rsqrtf, float x)
{
    float estimate = estimate_rsqrtf(x), shortfall = FMA(-x * estimate, estimate, 1);
    return __builtin_isnan(shortfall) ? estimate : FMA(0.5F * estimate, shortfall, estimate);
}

/* With 16 registers, refining an estimate is slower: it takes more than a loop can spare. */
REPLACE(host, float, rsqrtf, float x)
{
    return 1 / __builtin_sqrtf(x);
}

REPLACE(host, double, rsqrt, double x)
{
    return 1 / __builtin_sqrt(x);
}

/* ---- Past these magnitudes SLEEF gives up, and the C library takes over. */

#define LIMITED(type, name, limit)                                                        \
    PURE type sleef_##name(type) __asm__("kiln.math." #name);                             \
    RARE type libm_##name(type) __asm__(#name);                                           \
    REPLACE(host, type, name, type x)                                                     \
    {                                                                                     \
        return __builtin_elementwise_abs(x) > (limit) ? libm_##name(x) : sleef_##name(x); \
    }

LIMITED(float, sinhf, 88)
LIMITED(float, coshf, 88)
LIMITED(float, asinhf, 1e19F)
LIMITED(float, acoshf, 1e19F)
LIMITED(float, log1pf, 1e38F)
LIMITED(float, tgammaf, 35) /* SLEEF underflows to +0 on both sides */
LIMITED(double, tgamma, 170)
LIMITED(double, sinh, 709)
LIMITED(double, cosh, 709)
LIMITED(double, asinh, 1e154)
LIMITED(double, acosh, 1e154)
LIMITED(double, log1p, 1e307)

/* SLEEF's remainders are exact only for moderate operands and quotients. */
#define MODERATE(type, name, small, large)                                                    \
    PURE type sleef_##name(type, type) __asm__("kiln.math." #name);                           \
    RARE type libm_##name(type, type) __asm__(#name);                                         \
    REPLACE(host, type, name, type x, type y)                                                 \
    {                                                                                         \
        type dividend = __builtin_elementwise_abs(x), divisor = __builtin_elementwise_abs(y); \
        return divisor > (small) && divisor < (large) && dividend < divisor * 0x1p20F         \
                   ? sleef_##name(x, y)                                                       \
                   : libm_##name(x, y);                                                       \
    }

MODERATE(float, fmodf, 0x1p-60F, 0x1p60F)
MODERATE(float, remainderf, 0x1p-60F, 0x1p60F)
MODERATE(double, fmod, 0x1p-500, 0x1p500)
MODERATE(double, remainder, 0x1p-500, 0x1p500)

/* ---- The most used functions, inline: a call would save and restore every vector register. */

RARE float sleef_logf(float) __asm__("kiln.math.logf");
RARE float sleef_sinf(float) __asm__("kiln.math.sinf");
RARE float sleef_cosf(float) __asm__("kiln.math.cosf");
RARE double sleef_log(double) __asm__("kiln.math.log");

/* Adding one of these rounds to an integer, and leaves it in the low bits. */
static const float float_rounder = 0x1.8p23F;
static const double double_rounder = 0x1.8p52;

/* exp(x) = 2^n exp(r), with |r| <= ln(2) / 2. Scaling in two steps reaches the subnormals. */
REPLACE(fused, float, expf, float x)
{
    x = x < -104 ? -104 : x;
    x = x > 89 ? 89 : x;
    float rounded = FMA(x, 0x1.715476p+0F, float_rounder), n = rounded - float_rounder;
    float r = FMA(n, -0x1.efa39ep-25F, FMA(n, -0x1.62e42ep-1F, x));
    float p = FMA(r, 0x1.6a3096p-10F, 0x1.123702p-7F);
    p = FMA(p, r, 0x1.5558ccp-5F);
    p = FMA(p, r, 0x1.555496p-3F);
    p = FMA(p, r, 0x1.fffffcp-2F);
    p = FMA(FMA(p, r, 1), r, 1);
    uint32_t half = BITS(rounded) >> 1 << 23, rest = (BITS(rounded) << 23) - half;
    return p * float_of(half + BITS(1.0F)) * float_of(rest + BITS(1.0F));
}

REPLACE(fused, double, exp, double x)
{
    x = x < -746 ? -746 : x;
    x = x > 710 ? 710 : x;
    double rounded = FMA(x, 0x1.71547652b82fep+0, double_rounder), n = rounded - double_rounder;
    double r = FMA(n, -0x1.abc9e3b39803fp-56, FMA(n, -0x1.62e42fefa39efp-1, x));
    double p = FMA(r, 0x1.ad6f2bafa7539p-26, 0x1.28a8046e90ce7p-22);
    p = FMA(p, r, 0x1.71df29253583cp-19);
    p = FMA(p, r, 0x1.a019a0b79a68fp-16);
    p = FMA(p, r, 0x1.a01a012c86e07p-13);
    p = FMA(p, r, 0x1.6c16c1814ed7fp-10);
    p = FMA(p, r, 0x1.111111112654dp-7);
    p = FMA(p, r, 0x1.5555555551837p-5);
    p = FMA(p, r, 0x1.5555555555505p-3);
    p = FMA(p, r, 0x1.0000000000006p-1);
    p = FMA(FMA(p, r, 1), r, 1);
    uint64_t half = BITS(rounded) >> 1 << 52, rest = (BITS(rounded) << 52) - half;
    return p * double_of(half + BITS(1.0)) * double_of(rest + BITS(1.0));
}

/* log(x) = n ln(2) + log(1 + f), with |f| <= 1/3. Only positive normal numbers take this way. */
REPLACE(fused, float, logf, float x)
{
    uint32_t from_two_thirds = BITS(x) - BITS(2 / 3.0F);
    float n = (float)((int32_t)from_two_thirds >> 23);
    float f = float_of((from_two_thirds & 0x7fffff) + BITS(2 / 3.0F)) - 1;
    float p = FMA(f, 0x1.2562ccp-3F, -0x1.39c708p-3F);
    p = FMA(p, f, 0x1.1d5886p-3F);
    p = FMA(p, f, -0x1.507c82p-3F);
    p = FMA(p, f, 0x1.99e8e8p-3F);
    p = FMA(p, f, -0x1.001236p-2F);
    p = FMA(p, f, 0x1.5554ccp-2F);
    p = FMA(p, f, -0x1.ffffep-2F);
    float result = FMA(n, 0x1.62e43p-1F, FMA(p * f, f, f));
    return BITS(x) - BITS(0x1p-126F) < 0x7f000000 ? result : sleef_logf(x);
}

/* With 1 + f within a factor of sqrt(2) of 1, log(1 + f) = 2 atanh(s), where s = f / (2 + f). */
REPLACE(fused, double, log, double x)
{
    const uint64_t lowest = BITS(0x1.6a09e667f3bcdp-1), fraction = (UINT64_C(1) << 52) - 1;
    uint64_t shifted = BITS(x) + BITS(1.0) - lowest;
    double n = double_of(shifted >> 52 | BITS(0x1p52)) - (0x1p52 + 1023);
    double f = double_of((shifted & fraction) + lowest) - 1;
    double s = f / (2 + f), z = s * s;
    double p = FMA(z, 0x1.2e37035645f5dp-3, 0x1.39b7a2d1a40c4p-3);
    p = FMA(p, z, 0x1.746553f9bc78fp-3);
    p = FMA(p, z, 0x1.c71c56f0f45b6p-3);
    p = FMA(p, z, 0x1.2492493b2ffc9p-2);
    p = FMA(p, z, 0x1.9999999988acap-2);
    p = FMA(p, z, 0x1.5555555555572p-1);
    /* 2s = f - sf, so the exact f leads and the rounded s only corrects it. */
    double tail = FMA(s, FMA(p, z, -f), n * 0x1.abc9e3b39803fp-56);
    double result = FMA(n, 0x1.62e42fefa39efp-1, f + tail);
    return x >= 0x1p-1022 && x < __builtin_inf() ? result : sleef_log(x);
}

/* sin(x + quarters * pi / 2). The sine and cosine of one angle differ only in the last lines. */
__attribute__((always_inline)) static float sine(float x, uint32_t quarters)
{
    float rounded = FMA(x, 0x1.45f306p-1F, float_rounder), n = rounded - float_rounder;
    float r = FMA(n, -0x1.846988p-48F, FMA(n, -0x1.4442dp-24F, FMA(n, -0x1.921fb4p+0F, x)));
    float z = r * r;
    float odd = r * FMA(FMA(FMA(z, -0x1.9918a8p-13F, 0x1.1106dp-7F), z, -0x1.555544p-3F), z, 1);
    float even = FMA(FMA(z, 0x1.98ff96p-16F, -0x1.6c07b2p-10F), z, 0x1.55553cp-5F);
    even = FMA(FMA(even, z, -0.5F), z, 1);
    quarters += BITS(rounded);
    return float_of(BITS(quarters & 1 ? even : odd) ^ (quarters >> 1 << 31));
}

/* Three parts of pi / 2 reduce an angle well enough up to here. */
static const float largest_angle = 0x1p16F;

REPLACE(fused, float, sinf, float x)
{
    float result = sine(x, 0);
    return __builtin_fabsf(x) > largest_angle ? sleef_sinf(x) : result;
}

REPLACE(fused, float, cosf, float x)
{
    float result = sine(x, 1);
    return __builtin_fabsf(x) > largest_angle ? sleef_cosf(x) : result;
}
