/* Integer functions (6.12.3), and the relational ones (6.12.6) on integers. */
/* clang-format off */

/* T is the type, and U its unsigned kin. */
#define INTEGER(T, U, BITS) \
    BUILTIN T min(T x, T y) { return x < y ? x : y; } \
    BUILTIN T max(T x, T y) { return x > y ? x : y; } \
    BUILTIN T clamp(T x, T low, T high) { return min(max(x, low), high); } \
    BUILTIN U abs(T x) { return x < 0 ? -(U)x : (U)x; } \
    BUILTIN U abs_diff(T x, T y) { return (U)max(x, y) - (U)min(x, y); } \
    BUILTIN T hadd(T x, T y) { return (x & y) + ((x ^ y) >> 1); } \
    BUILTIN T rhadd(T x, T y) { return (x | y) - ((x ^ y) >> 1); } \
    BUILTIN T add_sat(T x, T y) { return __builtin_elementwise_add_sat(x, y); } \
    BUILTIN T sub_sat(T x, T y) { return __builtin_elementwise_sub_sat(x, y); } \
    BUILTIN T clz(T x) { return __builtin_clzg((U)x, BITS); } \
    BUILTIN T ctz(T x) { return __builtin_ctzg((U)x, BITS); } \
    BUILTIN T popcount(T x) { return __builtin_popcountg((U)x); } \
    BUILTIN T rotate(T x, T n) { return __builtin_rotateleft##BITS(x, n); } \
    BUILTIN T mad_hi(T x, T y, T z) { return (U)mul_hi(x, y) + (U)z; } \
    BUILTIN T bitselect(T x, T y, T mask) { return (x & ~mask) | (y & mask); }

/* For types that have one of twice the width, W. */
#define NARROW_INTEGER(T, U, BITS, W, MIN, MAX) \
    BUILTIN T mul_hi(T x, T y) { return (W)x * (W)y >> BITS; } \
    BUILTIN W upsample(T high, U low) { return (ulong)high << BITS | low; } \
    BUILTIN T mad_sat(T x, T y, T z) \
    { \
        W exact = (W)x * (W)y + (W)z; \
        return exact < MIN ? MIN : exact > MAX ? MAX : exact; \
    } \
    INTEGER(T, U, BITS)

NARROW_INTEGER(char, uchar, 8, short, -128, 127)
NARROW_INTEGER(uchar, uchar, 8, ushort, 0, 255)
NARROW_INTEGER(short, ushort, 16, int, -32768, 32767)
NARROW_INTEGER(ushort, ushort, 16, uint, 0, 65535)
NARROW_INTEGER(int, uint, 32, long, -2147483648, 2147483647)
NARROW_INTEGER(uint, uint, 32, ulong, 0, 4294967295)

BUILTIN int mul24(int x, int y) { return (uint)x * (uint)y; }
BUILTIN uint mul24(uint x, uint y) { return x * y; }
BUILTIN int mad24(int x, int y, int z) { return (uint)x * (uint)y + (uint)z; }
BUILTIN uint mad24(uint x, uint y, uint z) { return x * y + z; }
/* clang-format on */

/* In halves, as SPIR-V has no 128-bit integers. */
BUILTIN ulong mul_hi(ulong x, ulong y)
{
    ulong x0 = (uint)x, x1 = x >> 32, y0 = (uint)y, y1 = y >> 32;
    ulong middle = x1 * y0 + (x0 * y0 >> 32);
    return x1 * y1 + (middle >> 32) + ((x0 * y1 + (uint)middle) >> 32);
}

BUILTIN long mul_hi(long x, long y)
{
    return mul_hi((ulong)x, (ulong)y) - (x >> 63 & y) - (y >> 63 & x);
}

INTEGER(long, ulong, 64)
INTEGER(ulong, ulong, 64)

BUILTIN ulong mad_sat(ulong x, ulong y, ulong z)
{
    return mul_hi(x, y) ? ~0UL : add_sat(x * y, z);
}

BUILTIN long mad_sat(long x, long y, long z)
{
    ulong low = (ulong)x * (ulong)y + (ulong)z;
    long high = mul_hi(x, y) + (z >> 63) + (low < (ulong)z);
    return high == (long)low >> 63 ? (long)low : (high >> 63) ^ __LONG_MAX__;
}
