/* What clBuildProgram's options, and a launch's shape, let an OpenCL C kernel see. */
#include "tests/dialect/fixture.h"

static const char source[] = "typedef struct { int at[6]; } results;\n"
                             "kernel void k(global results *out) {\n"
                             "  results seen = {{sizeof 0.1, __OPENCL_C_VERSION__}};\n"
                             "#ifdef __FAST_RELAXED_MATH__\n"
                             "  seen.at[2] = 1;\n"
                             "#endif\n"
                             "  seen.at[3] = __FINITE_MATH_ONLY__;\n"
                             "  seen.at[4] = round(exp2(out->at[4] / 3.0f));\n"
                             "  *out = seen;\n}";

START_TEST(every_build_option_of_version_1_2_is_taken)
{
    int plain[6] = {[4] = 12}, exact[6] = {[4] = 12}, fast[6] = {[4] = 12};
    RUN(source, OPENCL(), plain, .device = NULL);
    ck_assert_mem_eq(plain, ((int[]){8, 120, 0, 0, 16, 0}), sizeof plain);
    RUN(source,
        OPENCL(.options = KILN_STRINGS("-cl-std=CL1.1", "-cl-opt-disable", "-cl-kernel-arg-info",
                                       "-cl-single-precision-constant", "-Werror",
                                       "-cl-fp32-correctly-rounded-divide-sqrt")),
        exact, .device = NULL);
    ck_assert_mem_eq(exact, ((int[]){4, 110, 0, 0, 16, 0}), sizeof exact);
    RUN(source,
        OPENCL(.options = KILN_STRINGS("-cl-denorms-are-zero", "-cl-mad-enable", "-w",
                                       "-cl-no-signed-zeros", "-cl-unsafe-math-optimizations",
                                       "-cl-finite-math-only", "-cl-fast-relaxed-math",
                                       "-cl-strict-aliasing")),
        fast, .device = NULL);
    ck_assert_mem_eq(fast, ((int[]){8, 120, 1, 1, 16, 0}), sizeof fast);
}
END_TEST

START_TEST(work_dim_counts_dimensions_of_size_one)
{
    static const char code[] =
        "kernel void k(global int *out) { atomic_xchg(out, get_work_dim()); }";
    const kiln_range ranges[] = {KILN_RANGE(1, 1, 1), KILN_RANGE(1, 1, 2), KILN_RANGE(1)};
    kiln_device *device = test_device(_i);
    kiln_kernel *kernel = kernel_of(code, strlen(code), OPENCL());
    for (size_t i = 0; i < G_N_ELEMENTS(ranges); i++) {
        unsigned dims = 0;
        kiln_kernel_retain(kernel);
        run_kernel(kernel, &dims, sizeof dims,
                   &(run_options){.device = device, .global = ranges[i]});
        ck_assert_uint_eq(dims, ranges[i].dims);
    }
    kiln_kernel_release(kernel);
}
END_TEST

TEST_SUITE(opencl_options)
{
    ADD_DEVICE_TEST(tests, work_dim_counts_dimensions_of_size_one);
    tcase_add_test(tests, every_build_option_of_version_1_2_is_taken);
}
