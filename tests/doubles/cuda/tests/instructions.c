/* Corners of single instructions, worked out by hand from the PTX ISA. */
#include "tests/doubles/cuda/tests/fixture.h"

#include <math.h>

/* Each leaves its result in %r0. */
static const struct {
    const char *body;
    uint32_t result;
} corners[] = {
    {"add.sat.s32 %r0, 0x7fffffff, 1;", 0x7fffffff},
    {"sub.cc.u32 %r1, 0, 1; subc.u32 %r0, 5, 1;", 3},
    {"mad.lo.cc.u32 %r1, -1, -1, -1; madc.hi.u32 %r0, -1, -1, 0;", 0xffffffff},
    {"mul24.hi.s32 %r0, 0x800000, 2;", 0xffffff00},
    {"div.s32 %r0, 0x80000000, -1;", 0x80000000},
    {"shl.b32 %r0, 1, 32;", 0},
    {"shr.s32 %r0, -8, 200;", 0xffffffff},
    {"shf.r.clamp.b32 %r0, 1, 2, 40;", 2},
    {"shf.l.wrap.b32 %r0, 0x80000000, 1, 33;", 3},
    {"bfe.s32 %r0, 0x80000000, 28, 8;", 0xfffffff8},
    {"bfe.s32 %r0, -1, 4, 0;", 0},
    {"bfi.b32 %r0, 0xff, 0, 28, 8;", 0xf0000000},
    {"bfind.s32 %r0, -2;", 0},
    {"bfind.shiftamt.u32 %r0, 1;", 31},
    {"prmt.b32 %r0, 0x33221180, 0x77665544, 0x8740;", 0xff774480},
    {"prmt.b32.b4e %r0, 0x33221100, 0x77665544, 1;", 0x66770011},
    {"lop3.b32 %r0, 0xf0, 0xcc, 0xaa, 0x1e;", 0x1e},
    {"dp4a.u32.s32 %r0, 0x02ff, 0x03ff, 300;", 51},
    {"add.rp.f32 %r0, 0f3F800000, 0f00000001;", 0x3f800001},
    {"add.rp.ftz.f32 %r0, 0f3F800000, 0f00000001;", 0x3f800000},
    {"sub.rm.f32 %r0, 0f3F800000, 0f3F800000;", 0x80000000},
    {"mul.rz.f32 %r0, 0f7F000000, 0f7F000000;", 0x7f7fffff},
    {"fma.rn.f32 %r0, 0f3F800800, 0f3F800800, 0f00000001;", 0x3f801001},
    {"add.sat.f32 %r0, 0f7FC00000, 0f00000000;", 0},
    {"sqrt.rn.f32 %r0, 0fBF800000;", 0x7fffffff},
    {"min.f32 %r0, 0f00000000, 0f80000000;", 0x80000000},
    {"max.f32 %r0, 0f7FC00000, 0fBF800000;", 0xbf800000},
    {"max.NaN.f32 %r0, 0f7FC00000, 0fBF800000;", 0x7fffffff},
    {"copysign.f32 %r0, 0fBF800000, 0f40000000;", 0xc0000000},
    {"div.approx.f32 %r0, 0f7F000000, 0f7F000000;", 0},
    {"set.ne.u32.f32 %r0, 0f7FC00000, 0f00000000;", 0},
    {"set.neu.f32.f32 %r0, 0f7FC00000, 0f00000000;", 0x3f800000},
    {"setp.lt.s16 %p0|%p1, 0x8000, 0; setp.eq.and.u32 %p0, 1, 1, !%p1; selp.u32 %r0, 1, 2, %p0;",
     1},
    {"cvt.rzi.u32.f32 %r0, 0fBF800000;", 0},
    {"cvt.rzi.s32.f32 %r0, 0f7FC00000;", 0},
    {"cvt.rzi.s32.f64 %r0, 0d7FF8000000000000;", 0x80000000},
    {"cvt.rni.s32.f32 %r0, 2.5;", 2},
    {"cvt.sat.s8.u32 %r0, 200;", 127},
    {"cvt.rn.f32.u64 %r0, 0x8000008000000001;", 0x5f000001},
    {"cvt.rz.f32.s32 %r0, 0x7fffffff;", 0x4effffff},
    {"cvt.rn.f16x2.f32 %r0, 65520.0, 0f33800000;", 0x7c000001},
    {"cvt.rz.f16x2.f32 %r0, 1.0e9, -1.0009;", 0x7bffbc00},
    {"cvt.rn.bf16x2.f32 %r0, 0f3F818000, 0f3F808000;", 0x3f823f80},
    {"mov.b32 %r1, {0x3c00, 0x4000}; fma.rn.f16x2 %r0, %r1, %r1, %r1;", 0x46004000},
    {"mov.b16 %h0, 0x4000; add.f32.f16 %r0, %h0, 0f3F800002;", 0x40400001},
    {"mov.b16 %h0, 0x4040; fma.rn.f32.bf16 %r0, %h0, %h0, 0f3F800000;", 0x41200000},
    {"st.u32 [%out], -1; st.v2.b16 [%out], {_, 5}; ld.u32 %r0, [%out];", 0x5ffff},
    {"st.u32 [%out], 7; red.inc.u32 [%out], 7; red.dec.u32 [%out], 3; ld.u32 %r0, [%out];", 3},
    {"st.u32 [%out], 1; red.add.f32 [%out], 0f00000001; ld.u32 %r0, [%out];", 0},
};

START_TEST(corner_cases_follow_the_isa)
{
    start();
    uint32_t *result = new_host_memory(4);
    for (unsigned i = 0; i < G_N_ELEMENTS(corners); i++) {
        CU(run(kernel_of("", test_format("%s st.u32 [%%out], %%r0;", corners[i].body)), 1, 1,
               result));
        ck_assert_msg(*result == corners[i].result, "%s gives 0x%x", corners[i].body, *result);
    }
}
END_TEST

static double reciprocal_root(double x)
{
    return 1 / sqrt(x);
}

static const struct {
    const char *name;
    double (*exact)(double);
    double bound_log2; /* for inputs from 0.5 to 1 */
    bool relative;
} approximations[] = {
    {"sin", sin, -20.5, false},
    {"cos", cos, -20.5, false},
    {"lg2", log2, -22, false},
    {"ex2", exp2, -21.67, false},
    {"rsqrt", reciprocal_root, -22.9, true},
    {"sqrt", sqrt, -23, true},
    {"tanh", tanh, -11, true},
};

START_TEST(approximations_come_close_to_their_bounds_and_stay_within_them)
{
    enum { COUNT = 1000 };
    start();
    float *values = new_host_memory(COUNT * sizeof *values), inputs[COUNT];
    for (unsigned i = 0; i < COUNT; i++)
        values[i] = inputs[i] = 0.5F + 0.5F * (float)i / COUNT;
    const char *body = test_format("mad.lo.u64 %%d0, %%id, 4, %%out; ld.f32 %%r0, [%%d0];"
                                   "%s.approx.f32 %%r0, %%r0; st.f32 [%%d0], %%r0;",
                                   approximations[_i].name);
    CU(run(kernel_of("", body), 1, COUNT, values));
    double worst = 0;
    for (unsigned i = 0; i < COUNT; i++) {
        double exact = approximations[_i].exact(inputs[i]);
        worst = MAX(worst, fabs(values[i] - exact) / (approximations[_i].relative ? exact : 1));
    }
    ck_assert_double_le(log2(worst), approximations[_i].bound_log2);
    ck_assert_double_ge(log2(worst), approximations[_i].bound_log2 - 0.2);
}
END_TEST

TEST_SUITE(instructions)
{
    tcase_add_test(tests, corner_cases_follow_the_isa);
    tcase_add_loop_test(tests, approximations_come_close_to_their_bounds_and_stay_within_them, 0,
                        G_N_ELEMENTS(approximations));
}
