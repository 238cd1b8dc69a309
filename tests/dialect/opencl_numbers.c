/* OpenCL C's numeric built-ins on random values, each beside its definition in host C. */
#include "tests/dialect/fixture.h"

#include <fenv.h>
#include <float.h>
#include <kiln/vector.h>
#include <math.h>
#include <stdlib.h>

enum { ITEMS = 512 };

__extension__ typedef __int128 wide;

/* A kernel that stores each expression in turn. */
static char *kernel_text(const char *type, const char *variables, const char *const *rows,
                         int count)
{
    GString *code = g_string_new("");
    g_string_printf(code,
                    "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
                    "kernel void k(global %s *out, global const %s *in) {\n"
                    "size_t i = get_global_id(0); in += 3 * i; out += %d * i; %s\n",
                    type, type, count, variables);
    for (int row = 0; row < count; row++)
        g_string_append_printf(code, "out[%d] = %s;\n", row, rows[row]);
    return g_string_free(g_string_append(code, "}"), false);
}

static wide clamped(wide x, wide low, wide high)
{
    return x < low ? low : MIN(x, high);
}

static uint32_t float_bits(float x)
{
    uint32_t bits;
    memcpy(&bits, &x, sizeof bits);
    return bits;
}

/* volatile keeps the conversion between the two changes of mode. */
static uint32_t rounded(long double exact, int mode)
{
    volatile long double from = exact;
    fesetround(mode);
    volatile float to = (float)from;
    fesetround(FE_TONEAREST);
    return float_bits(to);
}

#define AS_TEXT(opencl, ...) #opencl,

/* clang-format off */
#define INTEGERS(X) \
    X(mul_hi(x, y), (wide)x * y >> 64) \
    X(mul_hi((ulong)x, (ulong)y), ((wide)x * y >> 64) + (x < 0 ? y : 0) + (y < 0 ? x : 0)) \
    X(mad_hi(a, b, 5), (int32_t)(((int64_t)a * b >> 32) + 5)) \
    X(mad_sat(x, y, z), clamped((wide)x * y + z, INT64_MIN, INT64_MAX)) \
    X(mad_sat((uchar)a, (uchar)b, (uchar)7), MIN((uint8_t)a * (uint8_t)b + 7, 255)) \
    X(add_sat((char)a, (char)b), clamped((int8_t)a + (int8_t)b, -128, 127)) \
    X(sub_sat((ushort)a, (ushort)b), MAX((uint16_t)a - (uint16_t)b, 0)) \
    X(hadd(x, y), ((wide)x + y) >> 1) \
    X(rhadd(a, b), ((wide)a + b + 1) >> 1) \
    X(abs(a), llabs(a)) \
    X(abs_diff(a, b), llabs((int64_t)a - b)) \
    X(clz((short)a), (uint16_t)a ? __builtin_clz((uint16_t)a) - 16 : 16) \
    X(popcount((char)a), __builtin_popcount((uint8_t)a)) \
    X(rotate((uchar)a, (uchar)b), (uint8_t)((uint8_t)a * 0x101 << (b & 7) >> 8)) \
    X(upsample((short)a, (ushort)b), (int16_t)a * 65536 + (uint16_t)b) \
    X(mad24(a >> 20, b >> 20, 3), (a >> 20) * (b >> 20) + 3) \
    X(clamp((int3)(0, 0, a), -9, 99).z, clamped(a, -9, 99)) \
    X(min((ulong16)x, (ulong)y).sf, MIN((uint64_t)x, (uint64_t)y)) \
    X(bitselect(x, y, z), (x & ~z) | (y & z)) \
    X(select(1, 2, a), a ? 2 : 1) \
    X(select((int2)1, (int2)2, (uint2)a).y, a < 0 ? 2 : 1) \
    X(any((int3)(1, a, b)) + 2 * all((long2)(x, y)), (a < 0 || b < 0) + 2 * (x < 0 && y < 0)) \
    X(shuffle((int4)(0, 1, 2, 3), (uint2)a).y, a & 3) \
    X(shuffle2((char2)(0, 1), (char2)(2, 3), (uchar8)a).s5, a & 3) \
    X(isless((double2)a, (double2)b).y + 2 * isless((float)x, 0.0f), -(a < b) + 2 * (x < 0)) \
    X(convert_uchar4_sat((int4)a).w, clamped(a, 0, 255)) \
    X(convert_short_sat((ulong)x), MIN((uint64_t)x, INT16_MAX)) \
    X(convert_ulong_sat(a), MAX(a, 0)) \
    X(convert_int_sat(x), clamped(x, INT32_MIN, INT32_MAX)) \
    X(convert_int_sat((float)x), clamped((wide)(float)x, INT32_MIN, INT32_MAX)) \
    X(convert_ushort_sat_rtp(a / 8.0), clamped((wide)ceil(a / 8.0), 0, UINT16_MAX)) \
    X(convert_long_sat(a ? NAN : -INFINITY), a ? 0 : INT64_MIN) \
    X(convert_uint16_sat_rtz((float16)(a ? NAN : 3)).s1, a ? 0 : 3) \
    X(convert_int_rte(a / 2.0), rint(a / 2.0)) \
    X(convert_int2_rtn((double2)a / 8).y, a >> 3) \
    X(as_uint(convert_float_rtz(x)), rounded(x, FE_TOWARDZERO)) \
    X(as_uint(convert_float_rtp(a)), rounded(a, FE_UPWARD)) \
    X(as_uint(convert_float_rtn((ulong)x)), rounded((uint64_t)x, FE_DOWNWARD)) \
    X(as_uint(convert_float_rtp(x * 1e-55)), rounded((double)x * 1e-55, FE_UPWARD)) \
    X(as_uint(convert_float_rtz(x * 1e30)), rounded((double)x * 1e30, FE_TOWARDZERO))

/* The last column is the error allowed, in units of FLT_EPSILON. */
#define REALS(X) \
    X(sinpi(x), sin(M_PI * x), 4) \
    X(cospi(x), cos(M_PI * x), 4) \
    X(tanpi(x), tan(M_PI * x), 6) \
    X(acospi(x / 8), acos(x / 8) / M_PI, 5) \
    X(atan2pi(x, y), atan2(x, y) / M_PI, 6) \
    X(powr(x, y), x < 0 ? NAN : pow(x, y), 16) \
    X(pown((float3)x, (int3)-3).z, pow(x, -3), 16) \
    X(rootn(x * 0x1p120f, 3), cbrt(x * 0x1p120), 16) \
    X(exp10((float8)x).s7, pow(10, x), 3) \
    X(native_sin(x) + half_recip(0.25f), sin(x) + 4, 8192) \
    X(fract((float2)(0, x), &pair).y, x - floor(x), 1) \
    X((fract((float2)(0, x), &pair), pair.y), floor(x), 0) \
    X((sincos((float2)(0, x), &pair), pair.y), cos(x), 4) \
    X((frexp((float2)(0, x), &whole), whole.y), ilogb(x) + 1, 0) \
    X(ldexp((float4)x, 3).w, x * 8, 0) \
    X(fmax((float2)x, y).y, fmax(x, y), 0) \
    X(maxmag(x, y), fabs(x) > fabs(y) ? x : y, 0) \
    X(mad(x, x, 1.0f), x * x + 1, 2) \
    X(clamp((float4)x, -1.0f, 2.0f).y, fmin(fmax(x, -1), 2), 0) \
    X(mix((float2)20, (float2)21, x).y, 20 + x, 2) \
    X(step(x, (float2)y).y + 4 * sign(z), (y >= x) + copysign(4, z), 0) \
    X(smoothstep(0.0f, 8.0f, fabs(x)), x * x / 64 * (3 - fabs(x) / 4), 4) \
    X(degrees(x), x * 180 / M_PI, 2) \
    X(dot((float4)(x, y, z, 1), (float4)(x, y, z, 2)), x * x + y * y + z * z + 2, 4) \
    X(cross((float3)(x, y, z), (float3)(0, 0, 2)).y, -2 * x, 0) \
    X(length((float3)(x, y, z) * 0x1p100f), sqrt(x * x + y * y + z * z) * 0x1p100, 6) \
    X(distance((float2)(x * 0x1p-100f, 0), (float2)(0, y * 0x1p-100f)), hypot(x, y) * 0x1p-100, 6) \
    X(normalize((float2)(x, y) * 0x1p100f).x, x / hypot(x, y), 6) \
    X(normalize((float3)(x, -INFINITY, INFINITY)).y, -M_SQRT1_2, 4) \
    X((lgamma_r(-ceil(fabs(x)), (int *)&whole), whole.x), 0, 0) \
    X(fract((half2)(half)x, &halves).y, fmin((kiln_half)x - floor((kiln_half)x), 0x1.ffcp-1), 4096) \
    X(nextafter((half)(int)fabs(x), (half)-1) < (int)fabs(x), 1, 0) \
    X(length((half2)(3, 4) * (half)(int)x), 5 * abs((int)x), 8192) \
    X(convert_half_rtz(INT_MIN + (x > 0)), -65504, 0) \
    X(fast_normalize((float3)(x * 0)).x + 1, 1, 0) \
    X((vstore_half(x, 0, bits), vload_half(0, bits)), ldexp(rint(ldexp(x, 10 - ilogb(x))), ilogb(x) - 10), 0) \
    X((vstore_half_rtn(x * 0x1p-20f, 0, bits), vload_half(0, bits)), floor(x * 16) * 0x1p-24, 0) \
    X((vstore_half_rtp(copysign(1e9f, x), 0, bits), vload_half(0, bits)), x > 0 ? INFINITY : -65504, 0)
/* clang-format on */

/* Of every length in bits, and often at a type's limit. */
static int64_t random_integer(GRand *random)
{
    uint64_t bits = (uint64_t)g_rand_int(random) << 32 | g_rand_int(random);
    if (g_rand_int_range(random, 0, 4) == 0)
        bits = g_rand_boolean(random) ? INT64_MAX : (uint64_t)INT64_MIN;
    return (int64_t)bits >> g_rand_int_range(random, 0, 64);
}

START_TEST(integer_functions_match_their_definitions)
{
    static const char *const rows[] = {INTEGERS(AS_TEXT)};
    static int64_t in[ITEMS][3], out[ITEMS][G_N_ELEMENTS(rows)];
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < ITEMS * 3; i++)
        in[i / 3][i % 3] = random_integer(random);
    g_autofree char *code =
        kernel_text("long", "long x = in[0], y = in[1], z = in[2]; int a = x, b = y;", rows,
                    G_N_ELEMENTS(rows));
    RUN(code, OPENCL(), out, .device = test_device(_i), INPUT(in), .global = KILN_RANGE(ITEMS));

    for (int i = 0; i < ITEMS; i++) {
        int64_t x = in[i][0], y = in[i][1], z = in[i][2];
        int32_t a = (int32_t)x, b = (int32_t)y;
#define AS_INTEGER(opencl, host) (int64_t)(host),
        const int64_t expected[] = {INTEGERS(AS_INTEGER)};
        for (size_t row = 0; row < G_N_ELEMENTS(rows); row++)
            if (out[i][row] != expected[row])
                ck_abort_msg("%s with %ld, %ld, %ld: %ld, not %ld", rows[row], x, y, z, out[i][row],
                             expected[row]);
    }
}
END_TEST

START_TEST(real_functions_keep_to_their_limits)
{
    static const char *const rows[] = {REALS(AS_TEXT)};
    static float in[ITEMS][3], out[ITEMS][G_N_ELEMENTS(rows)];
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (int i = 0; i < ITEMS * 3; i++)
        in[i / 3][i % 3] = (float)g_rand_double_range(random, -8, 8);
    g_autofree char *code =
        kernel_text("float",
                    "float x = in[0], y = in[1], z = in[2]; float2 pair; int2 whole;\n"
                    "half2 halves; ushort room; half *bits = (half *)&room;",
                    rows, G_N_ELEMENTS(rows));
    RUN(code, OPENCL(), out, .device = test_device(_i), INPUT(in), .global = KILN_RANGE(ITEMS));

    for (int i = 0; i < ITEMS; i++) {
        double x = in[i][0], y = in[i][1], z = in[i][2];
#define AS_REAL(opencl, host, error) {host, error},
        const double expected[][2] = {REALS(AS_REAL)};
        for (size_t row = 0; row < G_N_ELEMENTS(rows); row++)
            if (!is_close(out[i][row], expected[row][0], expected[row][1] * FLT_EPSILON))
                ck_abort_msg("%s with %a, %a, %a: %a, not %a", rows[row], x, y, z, out[i][row],
                             expected[row][0]);
    }
}
END_TEST

TEST_SUITE(opencl_numbers)
{
    ADD_DEVICE_TEST(tests, integer_functions_match_their_definitions);
    ADD_DEVICE_TEST(tests, real_functions_keep_to_their_limits);
}
