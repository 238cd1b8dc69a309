/* The functions of half (cl_khr_fp16), other than those that normal form has itself. Nearly all
 * are float's, rounded once more. Included after opencl_real.h. */
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#define HALF_BITS(x) __builtin_bit_cast(ushort, (half)(x))
#define AS_HALF(bits) __builtin_bit_cast(half, (ushort)(bits))

/* clang-format off */
#define OF_ONE(R, name) BUILTIN R name(half x) { return name((float)x); }
#define OF_TWO(R, name) BUILTIN R name(half x, half y) { return name((float)x, (float)y); }
#define OF_THREE(name) \
    BUILTIN half name(half x, half y, half z) { return name((float)x, (float)y, (float)z); }
#define WITH(T, name) BUILTIN half name(half x, T n) { return name((float)x, n); }
#define WITH_SECOND_RESULT(name) \
    BUILTIN half name(half x, half *second) \
    { \
        float wide; \
        half first = name((float)x, &wide); \
        *second = wide; \
        return first; \
    }

OF_ONE(half, acospi) OF_ONE(half, asinpi) OF_ONE(half, atanpi) OF_ONE(half, cospi)
OF_ONE(half, sinpi) OF_ONE(half, tanpi) OF_ONE(half, logb) OF_ONE(half, degrees)
OF_ONE(half, radians) OF_ONE(half, sign) OF_ONE(int, ilogb) OF_ONE(int, isfinite)
OF_ONE(int, isinf) OF_ONE(int, isnan)
OF_TWO(half, atan2pi) OF_TWO(half, fdim) OF_TWO(half, fmax) OF_TWO(half, fmin)
OF_TWO(half, max) OF_TWO(half, min) OF_TWO(half, maxmag) OF_TWO(half, minmag)
OF_TWO(half, powr) OF_TWO(half, step) OF_TWO(int, isequal) OF_TWO(int, isnotequal)
OF_TWO(int, isgreater) OF_TWO(int, isgreaterequal) OF_TWO(int, isless) OF_TWO(int, islessequal)
OF_TWO(int, islessgreater) OF_TWO(int, isordered) OF_TWO(int, isunordered)
OF_THREE(clamp) OF_THREE(mad) OF_THREE(mix) OF_THREE(smoothstep)
WITH(int, ldexp) WITH(int, pown) WITH(int, rootn) WITH(int *, frexp) WITH(int *, lgamma_r)
WITH_SECOND_RESULT(modf) WITH_SECOND_RESULT(sincos)

BUILTIN half remquo(half x, half y, int *quotient) { return remquo((float)x, (float)y, quotient); }
BUILTIN half nan(ushort code) { return AS_HALF(0x7e00); }
BUILTIN int signbit(half x) { return HALF_BITS(x) >> 15; }
BUILTIN int isnormal(half x) { return isfinite(x) & ((HALF_BITS(x) & 0x7c00) != 0); }
/* clang-format on */

BUILTIN half bitselect(half x, half y, half mask)
{
    return AS_HALF(bitselect(HALF_BITS(x), HALF_BITS(y), HALF_BITS(mask)));
}

BUILTIN half fract(half x, half *whole)
{
    float wide, part = fract((float)x, &wide);
    *whole = wide;
    return min(part, 0x1.ffcp-1f);
}

BUILTIN half nextafter(half x, half y)
{
    half next = AS_HALF(HALF_BITS(x) + ((x < y) == (x > 0) ? 1 : -1));
    next = x == 0 ? AS_HALF((HALF_BITS(y) & 0x8000) | 1) : next;
    next = x == y ? y : next;
    return isunordered(x, y) ? x + y : next;
}

/* clang-format off */
#define OF(T, n) T __attribute__((ext_vector_type(n)))
#define WIDENED(p, n) __builtin_convertvector(p, OF(float, n))
#define HALF_GEOMETRIC(n) \
    BUILTIN half dot(OF(half, n) p, OF(half, n) q) { return dot(WIDENED(p, n), WIDENED(q, n)); } \
    BUILTIN half length(OF(half, n) p) { return fast_length(WIDENED(p, n)); } \
    BUILTIN half distance(OF(half, n) p, OF(half, n) q) \
    { \
        return fast_distance(WIDENED(p, n), WIDENED(q, n)); \
    } \
    BUILTIN OF(half, n) normalize(OF(half, n) p) \
    { \
        return __builtin_convertvector(normalize(WIDENED(p, n)), OF(half, n)); \
    }
#define HALF_CROSS(n) \
    BUILTIN OF(half, n) cross(OF(half, n) p, OF(half, n) q) \
    { \
        return __builtin_convertvector(cross(WIDENED(p, n), WIDENED(q, n)), OF(half, n)); \
    }

OF_TWO(half, dot) OF_ONE(half, length) OF_TWO(half, distance) OF_ONE(half, normalize)
HALF_GEOMETRIC(2) HALF_GEOMETRIC(3) HALF_GEOMETRIC(4)
HALF_CROSS(3) HALF_CROSS(4)
    /* clang-format on */
