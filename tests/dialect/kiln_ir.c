/* Kiln IR and C source: parameters, calls, queries and what the runtime is told. */
#include "tests/dialect/fixture.h"

#include <float.h>
#include <limits.h>
#include <math.h>

START_TEST(c_source_takes_one_argument_per_parameter)
{
    struct {
        char c[3];
    } three = {{1, 2, 3}};
    struct {
        int i[3];
    } twelve = {{4, 5, 6}};
    struct {
        double d;
        char c;
    } mixed = {7, 8};
    struct {
        float f[2];
    } pair = {{9, 10}};
    struct {
        long l[5];
    } large = {{0, 0, 0, 0, 11}};
    bool flag = true;
    long out[6] = {0};
    RUN("typedef struct { char c[3]; } A; typedef struct { int i[3]; } B;\n"
        "typedef struct { double d; char c; } C; typedef struct { float f[2]; } D;\n"
        "typedef struct { long l[5]; } E;\n"
        "void k(long *out, A a, B b, _Bool flag, C c, D d, E e) {\n"
        "  out[0] = a.c[0] + 10 * a.c[2]; out[1] = b.i[0] + 10 * b.i[2]; out[2] = flag;\n"
        "  out[3] = c.d + 10 * c.c; out[4] = d.f[0] + 10 * d.f[1]; out[5] = e.l[4];\n}",
        C_SOURCE(), out, .device = test_device(_i),
        ARGS(KILN_ARG(three), KILN_ARG(twelve), KILN_ARG(flag), KILN_ARG(mixed), KILN_ARG(pair),
             KILN_ARG(large)));
    ck_assert_mem_eq(out, ((long[]){31, 64, 1, 87, 109, 11}), sizeof out);
}
END_TEST

START_TEST(ir_takes_odd_integers_and_aggregates)
{
    uint8_t odd[3] = {1, 2, 3};
    struct {
        int8_t small;
        int64_t large;
    } pair = {0, 5};
    int64_t out = 0;
    RUN("define void @k(ptr %out, i24 %odd, {i8, i64} %pair) {\n"
        "  %a = zext i24 %odd to i64\n"
        "  %b = extractvalue {i8, i64} %pair, 1\n"
        "  %product = mul i64 %a, %b\n"
        "  store i64 %product, ptr %out\n"
        "  ret void\n}",
        IR, out, .device = test_device(_i), ARGS(KILN_ARG(odd), KILN_ARG(pair)));
    ck_assert_int_eq(out, 0x030201 * 5L);
}
END_TEST

START_TEST(calls_of_every_resolvable_kind_run)
{
    int out[6][5] = {0};
    RUN("#include <kiln.h>\n#include <math.h>\n"
        "typedef int op(int);\n"
        "int twice(int n) { return 2 * n; }\n"
        "static int square(int n) { return n * n; }\n"
        "inline int negate(int n) { return -n; }\n"
        "op other_name __attribute__((alias(\"twice\")));\n"
        "static op *const table[] = {twice, square, negate};\n"
        "static int apply(op *f, int n) { return f(n); }\n"
        "static int nested(int n) { return apply(square, n) + 1; }\n"
        "static int sum(int n, int x) {\n"
        "  int a[n]; for (int i = 0; i < n; i++) a[i] = i * x; return a[x % n];\n}\n"
        "KILN_KERNEL void inner(int *out) { *out = other_name(kiln_global_id(0)); }\n"
        "KILN_KERNEL void k(int (*out)[5]) {\n"
        "  int i = kiln_global_id(0);\n"
        "  float (*real[])(float) = {floorf, ceilf};\n"
        "  out[i][0] = table[i % 3](i); out[i][1] = apply(nested, i);\n"
        "  out[i][2] = real[i % 2](i + 0.5f); out[i][3] = sum(4, i); inner(&out[i][4]);\n}",
        C_SOURCE(), out, .device = test_device(_i), .global = KILN_RANGE(6));
    for (int i = 0; i < 6; i++) {
        int expected[] = {(int[]){2 * i, i * i, -i}[i % 3], i * i + 1, i + i % 2, i % 4 * i, 2 * i};
        for (int column = 0; column < 5; column++)
            ck_assert_int_eq(out[i][column], expected[column]);
    }
}
END_TEST

START_TEST(dimension_may_be_known_only_at_run_time)
{
    unsigned dims[5] = {0, 1, 2, 3, UINT_MAX};
    size_t out[5][4] = {0};
    RUN("#include <kiln.h>\n"
        "void k(size_t (*out)[4], const unsigned *dims) {\n"
        "  if (kiln_global_id(0) + kiln_global_id(1) + kiln_global_id(2) < 3 + 8 + 4) return;\n"
        "  for (int i = 0; i < 5; i++) {\n"
        "    out[i][0] = kiln_global_id(dims[i]); out[i][1] = kiln_local_size(dims[i]);\n"
        "    out[i][2] = kiln_local_id(dims[i]); out[i][3] = kiln_group_count(dims[i]);\n}}",
        C_SOURCE(), out, .device = test_device(_i), INPUT(dims), .global = KILN_RANGE(4, 9, 5),
        .local = KILN_RANGE(2, 3, 1));
    size_t expected[5][4] = {{3, 2, 1, 2}, {8, 3, 2, 3}, {4, 1, 0, 5}, {0, 1, 0, 1}, {0, 1, 0, 1}};
    ck_assert_mem_eq(out, expected, sizeof out);
}
END_TEST

START_TEST(restrict_does_not_carry_a_load_across_a_barrier)
{
    int out[2] = {0};
    RUN("#include <kiln.h>\n"
        "static void wait(void) { kiln_barrier(); }\n"
        "static void pass(int *restrict p, int me) {\n"
        "  int before = p[0]; wait();\n"
        "  if (me == 1) p[me - 1] = 5;\n"
        "  wait(); if (me == 0) p[1] = p[0] - before;\n}\n"
        "void k(int *restrict out) { pass(out, kiln_local_id(0)); }",
        C_SOURCE(), out, .device = test_device(_i), .global = KILN_RANGE(2),
        .local = KILN_RANGE(2));
    ck_assert_int_eq(out[1], 5);
}
END_TEST

/* With these values the product needs more bits than a float has, so fusing it shows. */
START_TEST(constant_operands_contract_as_variable_ones_do)
{
    float in[] = {2}, out[2] = {0};
    RUN("#include <kiln.h>\n"
        "void k(float *out, const float *in) {\n"
        "  float folded = 1 + 0x1p-13f * kiln_local_size(0), loaded = 1 + 0x1p-13f * *in;\n"
        "  float a = folded * folded, b = loaded * loaded;\n"
        "  if (kiln_local_id(0) == 0) out[0] = a - 1, out[1] = b - 1;\n}",
        C_SOURCE(.options = KILN_STRINGS("-ffp-contract=fast")), out, INPUT(in),
        .global = KILN_RANGE(2), .local = KILN_RANGE(2));
    ck_assert(out[0] > 0 && out[0] == out[1]);
}
END_TEST

START_TEST(constant_powers_keep_the_special_values_of_pow)
{
    static const double in[] = {0, -0.0, 2.25, -1.5, 0x1p600, 0x1p-600, INFINITY, -INFINITY, NAN};
    static const double exponents[] = {-1, 0.5, 1, 2, 3, 4};
    double out[G_N_ELEMENTS(in)][G_N_ELEMENTS(exponents)] = {0};
    RUN("kernel void k(global double *out, global const double *in) {\n"
        "  double x = in[get_global_id(0)]; out += 6 * get_global_id(0);\n"
        "  out[0] = pow(x, -1); out[1] = pow(x, 0.5); out[2] = pow(x, 1);\n"
        "  out[3] = pow(x, 2); out[4] = pown(x, 3); out[5] = pow(x, 4);\n}",
        OPENCL(), out, INPUT(in), .global = KILN_RANGE(G_N_ELEMENTS(in)));
    for (size_t i = 0; i < G_N_ELEMENTS(in); i++)
        for (size_t n = 0; n < G_N_ELEMENTS(exponents); n++)
            ck_assert_msg(is_close(out[i][n], pow(in[i], exponents[n]), 0), "pow(%a, %g) gave %a",
                          in[i], exponents[n], out[i][n]);
}
END_TEST

static const struct {
    const char *body;
    uint64_t group, barrier, doubles;
} uses[] = {
    {"*p = kiln_global_id(0) + kiln_global_size(0) + kiln_subgroup_size();", 0, 0, 0},
    {"*p = kiln_group_count(1);", 1, 0, 0},
    {"KILN_LOCAL int x; x = *p; *p = x;", 1, 0, 0},
    {"other();", 1, 1, 0},
    {"*p = *p * 0.1;", 0, 0, 1},
};

static uint64_t property(kiln_kernel *kernel, kiln_kernel_key key)
{
    uint64_t value;
    ASSERT_OK(kiln_kernel_property(kernel, NULL, key, &value));
    return value;
}

START_TEST(kernel_reports_only_what_it_reaches)
{
    const char *code = test_format("#include <kiln.h>\nvoid other(void) { kiln_barrier(); }\n"
                                   "void k(int *p) { %s }",
                                   uses[_i].body);
    kiln_kernel *kernel = kernel_of(code, strlen(code), C_SOURCE());
    ck_assert_uint_eq(property(kernel, KILN_KERNEL_USES_GROUP), uses[_i].group);
    ck_assert_uint_eq(property(kernel, KILN_KERNEL_USES_BARRIER), uses[_i].barrier);
    ck_assert_uint_eq(property(kernel, KILN_KERNEL_USES_DOUBLE), uses[_i].doubles);
    kiln_kernel_release(kernel);
}
END_TEST

/* The functions that Kiln builds itself are exact, so the host must agree on every bit. */
/* clang-format off */
#define EXACT_LIBM(X)                                             \
    X(ldexp(x, n))                                                \
    X(ldexpf((float)x, n))                                        \
    X(scalbln(x, n * 999999L))                                    \
    X(frexp(x, &whole))                                           \
    X((frexpf((float)x, &whole), isfinite((float)x) ? whole : 0)) \
    X(ilogb(x))                                                   \
    X(logbf((float)x))                                            \
    X(modf(x, &part))                                             \
    X((modf(x, &part), part))                                     \
    X(fdim(x, y))                                                 \
    X(nextafter(x, y))                                            \
    X(nextafterf((float)x, (float)y))                             \
    X(remquo(x, y, &whole))                                       \
    X(isnan(remquo(x, y, &whole)) ? 0 : whole % 8)                \
    X(fpclassify(x))
/* clang-format on */

START_TEST(exact_libm_matches_the_host_on_special_values)
{
    static const double specials[] = {
        0,       -0.0,    1,         -2.5,     3,         1e-40, DBL_TRUE_MIN, -0x1.8p-1030,
        DBL_MAX, FLT_MAX, 1234.5678, INFINITY, -INFINITY, NAN};
    static const int powers[] = {0,    1,    -1,    127,  128,   -126,    -149,
                                 -150, 1074, -1075, 2097, -2098, INT_MAX, INT_MIN};
#define AS_TEXT(expression) #expression,
    static const char *const texts[] = {EXACT_LIBM(AS_TEXT)};
    enum { N = G_N_ELEMENTS(specials), ROWS = G_N_ELEMENTS(texts) };
    static double in[N * N][3], out[N * N][ROWS];
    for (int i = 0; i < N * N; i++)
        memcpy(in[i], (double[]){specials[i / N], specials[i % N], powers[i % N]}, sizeof in[i]);
    g_autoptr(GString) code = g_string_new("#include <kiln.h>\n#include <math.h>\n"
                                           "void k(double *out, const double (*in)[3]) {\n"
                                           "  int i = kiln_global_id(0), n = in[i][2], whole; "
                                           "double x = in[i][0], y = in[i][1], part;\n");
    for (int row = 0; row < ROWS; row++)
        g_string_append_printf(code, "out[i * %d + %d] = %s;\n", ROWS, row, texts[row]);
    g_string_append(code, "}");
    RUN(code->str, C_SOURCE(), out, INPUT(in), .global = KILN_RANGE(G_N_ELEMENTS(in)));

    for (int i = 0; i < N * N; i++) {
        double x = in[i][0], y = in[i][1], part, expected[ROWS], *next = expected;
        int n = (int)in[i][2], whole;
#define AS_VALUE(expression) *next++ = (double)(expression);
        EXACT_LIBM(AS_VALUE)
        for (int row = 0; row < ROWS; row++)
            if (!is_close(out[i][row], expected[row], 0))
                ck_abort_msg("%s with x %a, y %a, n %d: %a, not %a", texts[row], x, y, n,
                             out[i][row], expected[row]);
    }
}
END_TEST

TEST_SUITE(kiln_ir)
{
    ADD_DEVICE_TEST(tests, c_source_takes_one_argument_per_parameter);
    ADD_DEVICE_TEST(tests, ir_takes_odd_integers_and_aggregates);
    ADD_DEVICE_TEST(tests, calls_of_every_resolvable_kind_run);
    ADD_DEVICE_TEST(tests, dimension_may_be_known_only_at_run_time);
    ADD_DEVICE_TEST(tests, restrict_does_not_carry_a_load_across_a_barrier);
    tcase_add_test(tests, constant_operands_contract_as_variable_ones_do);
    tcase_add_test(tests, constant_powers_keep_the_special_values_of_pow);
    ADD_TABLE_TEST(tests, kernel_reports_only_what_it_reaches, uses);
    tcase_add_test(tests, exact_libm_matches_the_host_on_special_values);
}
