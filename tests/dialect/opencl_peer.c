/* OpenCL C's numeric built-ins, on Kiln and on Intel's own compiler, from the same source.
 *
 * Each expression gets one type and one vector width, in rotation; KILN_TEST_ROTATION=1 to 47 moves
 * them on, so that all combinations can be run. Some of those show the peer's own faults: in
 * mad_sat, and in fract, length and normalize of half. */
#include "tests/dialect/fixture.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <kiln/vector.h>
#include <math.h>
#include <stdlib.h>

enum { ITEMS = 48, SLOT = 128, OPERANDS = 7, BITS = -1 };

typedef struct {
    const char *name;
    int bytes, digits, min_exponent; /* digits is 0 for an integer */
} type;

static const type types[] = {
    {"char", 1, 0, 0},    {"uchar", 1, 0, 0},     {"short", 2, 0, 0},       {"ushort", 2, 0, 0},
    {"int", 4, 0, 0},     {"uint", 4, 0, 0},      {"long", 8, 0, 0},        {"ulong", 8, 0, 0},
    {"half", 2, 11, -13}, {"float", 4, 24, -125}, {"double", 8, 53, -1021},
};
enum { INT = 4, INTEGERS = 8, HALF = 8, FLOAT, DOUBLE, TYPES };

/* x, y and z are any values, p, q and r tame ones, and s a tame scalar. n is of small ints; w and e
 * take results. U is the unsigned type of the same shape, and $ stands for the width. */
typedef struct {
    const char *expressions; /* separated by semicolons */
    int ulps;                /* the limit on each side's error */
    const char *widths;      /* default: all */
} group;

/* clang-format off */
static const group real_groups[] = {
    {"ceil(x); copysign(x, p - q); fabs(x); fdim(x, y); floor(x); fma(x, y, z); fmax(x, p);"
     "fmin(x, s); fmod(x, y); fract(x, &w); (fract(x, &w), w); frexp(x, &e); ldexp(x, n);"
     "logb(x); maxmag(x, p); minmag(x, p); modf(x, &w); (modf(x, &w), w); nan((U)1);"
     "nextafter(x, y); remainder(x, y); remquo(x, y, &e); rint(x); round(x); trunc(x);"
     "clamp(p, s, s + s); clamp(p, q, q + r); max(p, s); min(p, q); step(s, p); step(p, q); sign(x);"
     "bitselect(p, q, r); select(x, y, as_U(z))", 0, NULL},
    {"ilogb(x); (frexp(x, &e), e); (remquo(p, q, &e), e & 7); (lgamma_r(p - q, &e), e); isequal(x, y);"
     "isnotequal(x, y); isgreater(x, y); isgreaterequal(x, y); isless(x, y); islessequal(x, y);"
     "islessgreater(x, y); isfinite(x); isinf(x); isnan(x); isnormal(x); isordered(x, y);"
     "isunordered(x, y); signbit(x)", BITS, NULL},
    {"cbrt(x); exp(x); exp2(x); exp10(x); expm1(x); log(x); log2(x); log10(x); log1p(x); rsqrt(x);"
     "sqrt(x); degrees(p); radians(p); mad(p, q, r); mix(p, p + q, s / 4)", 3, NULL},
    {"acos(x); acosh(x); acospi(x); asin(x); asinh(x); asinpi(x); atan(x); atan2(x, y); atanh(x);"
     "atanpi(x); atan2pi(x, y); cos(x); cosh(x); cospi(x); hypot(x, y); sin(x); sincos(x, &w);"
     "(sincos(x, &w), w); sinh(x); sinpi(x); tan(x); tanh(x); tanpi(x); smoothstep(-s, s + s, p)", 5, NULL},
    {"erf(x); erfc(x); lgamma(p + 3); pow(x, y); pown(x, n); powr(x, y); rootn(x, n); tgamma(x)", 16, NULL},
    {"dot(p, q); length(x); distance(p, -q); normalize(isinf(x) ? p : x)", 5, "1 2 3 4"},
    {"cross(p, q.zyx * (T)(1, 0, 0))", 1, "3"},
};

static const group float_groups[] = {
    {"half_cos(p / 4); half_divide(p, q); half_exp(p); half_exp2(p); half_exp10(p); half_log(p + 1);"
     "half_log2(p + 1); half_log10(p + 1); half_powr(p, q); half_recip(p); half_rsqrt(p);"
     "half_sin(p / 2); half_sqrt(p); half_tan(p / 4); native_divide(p, q); native_exp(p);"
     "native_log(p + 1); native_powr(p, q); native_sqrt(p); native_sin(p / 2)", 8192, NULL},
    {"ldexp(x, 3); tgamma(-50 * p - 50)", 0, NULL},
    {"fast_length(p); fast_distance(p, -q); fast_normalize(p)", 8192, "1 2 3 4"},
    {"(vstore_half$_rtz(x, 1, halves), vload_half$(1, halves));"
     "(vstore_half$_rtp(x, 1, halves), vload_half$(1, halves))", 0, NULL},
    {"(vstorea_half$(x, 1, halves), vloada_half$(1, halves));"
     "(vstorea_half$_rtn(convert_double$(x) / 3, 1, halves), vloada_half$(1, halves))", 0, "2 3 4 8 16"},
};

static const group integer_groups[] = {
    {"abs(x); abs_diff(x, y); add_sat(x, y); hadd(x, y); rhadd(x, y); clamp(x, min(y, z), max(y, z));"
     "clz(x); mad_hi(x, y, z); mad_sat(x, y, z); max(x, s); min(x, y); mul_hi(x, y); rotate(x, y);"
     "sub_sat(x, y); popcount(x); bitselect(x, y, z); select(x, y, z); select(x, y, as_U(z));"
     "x << y; x >> y; x < y; z ? x : y; mul24(n, n); mad24(n, n, n); any(n); all(n);"
     "upsample(convert_short$(x), convert_ushort$(y)); upsample(n, convert_uint$(y))", BITS, NULL},
    {"shuffle(x, as_U(y)); shuffle2(x, y, as_U(z))", BITS, "2 4 8 16"},
    {"(vstore$(x, 0, own), vstore$(y, 1, own), vload$(0, own + 1))", BITS, "2 3 4 8 16"},
};
/* clang-format on */

typedef struct {
    const char *text;
    const type *result; /* if it is real */
    int ulps, lanes;
} row;

typedef struct {
    GString *code;
    GArray *rows;
    int turn;
} program;

static program new_program(void)
{
    const char *rotation = getenv("KILN_TEST_ROTATION");
    return (program){
        g_string_new("#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
                     "kernel void k(global uchar *out, global const uchar *in) {\n"
                     "  size_t i = get_global_id(0);\n"),
        g_array_new(false, false, sizeof(row)),
        rotation ? (int)strtol(rotation, NULL, 10) : 0,
    };
}

static const char *operand(int kind, int number, const char *width)
{
    return test_format("*(global const %s%s *)(in + ((i * %d + %d) * %d + %d) * %d)",
                       types[kind].name, width, TYPES, kind, OPERANDS, number, SLOT);
}

/* A result takes two slots: its value, then the size of an element and whether it is a scalar. */
static void add_row(program *p, int kind, const char *widths, const char *expression,
                    const type *result, int ulps)
{
    g_auto(GStrv) choices = g_strsplit(widths ? widths : "1 2 3 4 8 16", " ", -1);
    const char *lanes = choices[(p->turn + p->rows->len) % g_strv_length(choices)];
    const char *width = g_str_equal(lanes, "1") ? "" : lanes, *name = types[kind].name;
    const char *bits = types[2 * g_bit_nth_lsf(types[kind].bytes, -1) + 1].name;
    g_autoptr(GString) text = g_string_new(expression);
    g_string_replace(text, "as_U", test_format("as_%s$", bits), 0);
    g_string_replace(text, "$", width, 0);
    g_string_append_printf(p->code, "{ typedef %s%s T; typedef %s%s U; T w; int%s e, n = %s;\n",
                           name, width, bits, width, width, operand(INT, 6, width));
    for (int number = 0; number < 6; number++)
        g_string_append_printf(p->code, "  T %c = %s;\n", "xyzpqr"[number],
                               operand(kind, number, width));
    g_string_append_printf(
        p->code,
        "  %s s = %s, own[32]; ushort16 room[2]; half *halves = (half *)room;\n"
        "  __auto_type result = %s; global uchar *to = out + (%u * %d + i) * %d;\n"
        "  __builtin_memcpy(to, &result, sizeof result);\n"
        "  to[%d] = sizeof result / vec_step(result); to[%d] = vec_step(result) == 1; }\n",
        name, operand(kind, 5, ""), text->str, p->rows->len, ITEMS, 2 * SLOT, SLOT, SLOT + 1);
    row added = {test_format("%s%s: %s", name, width, text->str), ulps == BITS ? NULL : result,
                 ulps, (int)strtol(lanes, NULL, 10)};
    g_array_append_val(p->rows, added);
}

/* The expressions take the types from first up to end in turn. */
static void add_groups(program *p, const group *groups, size_t count, int first, int end)
{
    for (const group *g = groups; g < groups + count; g++) {
        g_auto(GStrv) expressions = g_strsplit(g->expressions, ";", -1);
        for (char **expression = expressions; *expression; expression++) {
            int kind =
                first + (p->turn / 6 + (int)(p->rows->len + p->rows->len / 6)) % (end - first);
            add_row(p, kind, g->widths, *expression, &types[kind], g->ulps);
        }
    }
}

/* ---- Operands */

static double read_real(const type *real, const void *from)
{
    return real->bytes == 2   ? *(const kiln_half *)from
           : real->bytes == 4 ? *(const float *)from
                              : *(const double *)from;
}

static double any_real(GRand *random, const type *real)
{
    static const double special[] = {0, 0, 0.5, 1, 2, 2.5, 3, INFINITY, NAN};
    double unit = g_rand_double_range(random, -1, 1);
    switch (g_rand_int_range(random, 0, 5)) {
    case 0:
        return copysign(special[g_rand_int_range(random, 0, G_N_ELEMENTS(special))], unit);
    case 1:
        return ldexp(unit,
                     g_rand_int_range(random, real->min_exponent - 9, 3 - real->min_exponent));
    case 2:
        return ldexp(unit, g_rand_int_range(random, 0, 66));
    default:
        return unit * g_rand_int_range(random, 1, 9);
    }
}

static void fill_element(GRand *random, const type *kind, int number, void *to)
{
    uint64_t bits = (uint64_t)g_rand_int(random) << 32 | g_rand_int(random);
    int width = 8 * kind->bytes;
    if (bits % 5 == 0)
        bits = (UINT64_C(1) << (width - 1)) - (bits >> 8 & 1);
    else if (bits % 5 < 3)
        bits = (int64_t)bits >> g_rand_int_range(random, 64 - width, 64);
    if (number == 6)
        bits = g_rand_int_range(random, -9, 10);
    double real = number < 3 ? any_real(random, &types[MAX(kind - types, HALF)])
                             : g_rand_double_range(random, 0.25, 4);
    if (!kind->digits)
        memcpy(to, &bits, kind->bytes);
    else if (kind->bytes == 2)
        *(kiln_half *)to = (kiln_half)real;
    else if (kind->bytes == 4)
        *(float *)to = (float)real;
    else
        *(double *)to = real;
}

/* ---- Both sides */

static void run_on_peer(const char *code, void *in, size_t in_bytes, void *out, size_t out_bytes)
{
    cl_platform_id platform;
    cl_device_id device;
    ck_assert_int_eq(clGetPlatformIDs(1, &platform, NULL), CL_SUCCESS);
    ck_assert_int_eq(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL), CL_SUCCESS);
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
    cl_program built = clCreateProgramWithSource(context, 1, &code, NULL, NULL);
    static char log[1 << 16];
    cl_int status = clBuildProgram(built, 1, &device, "-w", NULL, NULL);
    clGetProgramBuildInfo(built, device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL);
    ck_assert_msg(status == CL_SUCCESS, "%.2000s", log);
    cl_kernel kernel = clCreateKernel(built, "k", NULL);
    cl_mem buffers[] = {clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, out_bytes, out, NULL),
                        clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, in_bytes, in, NULL)};
    for (int i = 0; i < 2; i++)
        clSetKernelArg(kernel, i, sizeof(cl_mem), (const void *)&buffers[i]);
    clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){ITEMS}, NULL, 0, NULL, NULL);
    ck_assert_int_eq(clEnqueueReadBuffer(queue, buffers[0], true, 0, out_bytes, out, 0, NULL, NULL),
                     CL_SUCCESS);
    clReleaseMemObject(buffers[0]);
    clReleaseMemObject(buffers[1]);
    clReleaseKernel(kernel);
    clReleaseProgram(built);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
}

static bool reals_agree(const row *r, double ours, double theirs)
{
    if (isnan(ours) || isnan(theirs))
        return isnan(ours) && isnan(theirs);
    if (ours == theirs)
        return !signbit(ours) == !signbit(theirs);
    int exponent =
        isinf(theirs) ? 0 : MAX(theirs ? ilogb(theirs) + 1 : INT_MIN, r->result->min_exponent);
    return fabs(ours - theirs) <= ldexp(2 * r->ulps, exponent - r->result->digits);
}

/* Describes the first item and lane in which the sides differ. */
static void compare_row(const row *r, const uint8_t *ours, const uint8_t *theirs, GString *faults)
{
    for (int item = 0; item < ITEMS; item++, ours += 2 * SLOT, theirs += 2 * SLOT) {
        int bytes = theirs[SLOT], lanes = theirs[SLOT + 1] ? 1 : r->lanes;
        ck_assert(bytes > 0 && ours[SLOT] == bytes);
        for (int at = 0; at < lanes * bytes; at += bytes) {
            uint64_t a = 0, b = 0;
            memcpy(&a, ours + at, bytes);
            memcpy(&b, theirs + at, bytes);
            double x = r->result ? read_real(r->result, ours + at) : (double)a;
            double y = r->result ? read_real(r->result, theirs + at) : (double)b;
            if (r->result ? reals_agree(r, x, y) : a == b)
                continue;
            g_string_append_printf(faults, "\n%s, item %d, lane %d: %.17g, not %.17g", r->text,
                                   item, at / bytes, x, y);
            return;
        }
    }
}

static void compare_with_peer(program *p)
{
    static _Alignas(SLOT) uint8_t in[ITEMS][TYPES][OPERANDS][SLOT];
    g_autoptr(GRand) random = g_rand_new_with_seed(p->turn);
    for (int i = 0; i < ITEMS * TYPES * OPERANDS * 16; i++) {
        int lane = i % 16, number = i / 16 % OPERANDS, kind = i / 16 / OPERANDS % TYPES;
        fill_element(random, &types[kind], number,
                     &in[i / 16 / OPERANDS / TYPES][kind][number][lane * types[kind].bytes]);
    }
    g_autofree char *code = g_string_free(g_string_append(p->code, "}"), false);
    g_autoptr(GArray) rows = p->rows;
    size_t row_bytes = (size_t)ITEMS * 2 * SLOT, bytes = rows->len * row_bytes;
    g_autofree uint8_t *ours = g_malloc0(bytes), *theirs = g_malloc0(bytes);

    test_use_opencl("intel");
    run_on_peer(code, in, sizeof in, theirs, bytes);
    g_setenv("KILN_DEVICE", "cpu", true);
    g_setenv("KILN_VECTOR_WIDTH", "1", true); /* which compiles far sooner */
    run_kernel(kernel_of(code, strlen(code), OPENCL()), ours, bytes,
               &(run_options){INPUT(in), .global = KILN_RANGE(ITEMS)});
    g_autoptr(GString) faults = g_string_new("");
    for (unsigned i = 0; i < rows->len; i++)
        compare_row(&g_array_index(rows, row, i), ours + i * row_bytes, theirs + i * row_bytes,
                    faults);
    ck_assert_msg(!faults->len, "%.3500s", faults->str);
}

START_TEST(real_functions_agree_with_a_peer)
{
    program p = new_program();
    add_groups(&p, real_groups, G_N_ELEMENTS(real_groups), HALF, TYPES);
    add_groups(&p, float_groups, G_N_ELEMENTS(float_groups), FLOAT, FLOAT + 1);
    compare_with_peer(&p);
}
END_TEST

/* Out of range, a real's conversion to an integer is defined only if it saturates. The peer
 * mistakes NaN there, and infinity in normalize, so opencl_numbers.c has those. */
static void add_conversions(program *p)
{
    static const char *const roundings[] = {"", "_rte", "_rtz", "_rtp", "_rtn"};
    for (int i = p->turn % 2; i < TYPES * TYPES; i += 2) {
        int from = i / TYPES, to = i % TYPES, choice = p->turn / 2 + i / 2;
        bool saturates = to < INTEGERS && (from >= INTEGERS || choice % 3);
        const char *expression =
            test_format("convert_%s$%s%s(%s)", types[to].name, saturates ? "_sat" : "",
                        roundings[choice % 5], saturates ? "x == x ? x : p" : "x");
        add_row(p, from, NULL, expression, &types[to], to < INTEGERS ? BITS : 0);
    }
}

START_TEST(integer_functions_and_conversions_agree_with_a_peer)
{
    program p = new_program();
    add_groups(&p, integer_groups, G_N_ELEMENTS(integer_groups), 0, INTEGERS);
    add_conversions(&p);
    compare_with_peer(&p);
}
END_TEST

TEST_SUITE(opencl_peer)
{
    tcase_add_test(tests, real_functions_agree_with_a_peer);
    tcase_add_test(tests, integer_functions_and_conversions_agree_with_a_peer);
}
