/* Runs what NVIDIA's compiler and math library make of ordinary code. */
#include "tests/doubles/cuda/tests/both_sides.h"
#include "tests/doubles/cuda/tests/fixture.h"

#include <float.h>
#include <stdio.h>
#include <string.h>

enum { BLOCKS = 4, THREADS = 64, TRIALS = BLOCKS * THREADS, ULPS = 5 };

static CUmodule compile(void)
{
    const char *ptx = test_scratch_path("by_nvcc.ptx");
    TEST_RUN_OK(test_cuda_tool("nvcc"), "-ptx", "-arch=sm_86",
                test_source_path("tests/doubles/cuda/tests/by_nvcc.cu"), "-o", ptx);
    g_setenv("FAKE_GPU_DRIVER", G_STRINGIFY(CUDA_VERSION), TRUE);
    start();
    CUmodule module;
    CU(cuModuleLoad(&module, ptx));
    return module;
}

static void check_arithmetic(const trial *got)
{
    trial want = {.a = got->a, .b = got->b, .x = got->x, .y = got->y};
    compute(&want);
    for (unsigned i = 0; i < MAX_RESULTS; i++) {
        ck_assert_msg(got->integers[i] == want.integers[i], "integer %u", i);
        ck_assert_msg(fabs(got->reals[i] - want.reals[i]) <=
                          fabs(want.reals[i]) * ULPS * DBL_EPSILON,
                      "double %u is %a, not %a", i, got->reals[i], want.reals[i]);
        ck_assert_msg(fabsf(got->singles[i] - want.singles[i]) <=
                          fabsf(want.singles[i]) * ULPS * FLT_EPSILON,
                      "float %u is %a, not %a", i, got->singles[i], want.singles[i]);
    }
}

static void check_collectives(const trial *trials, unsigned index)
{
    uint32_t sum = 0, odd_lanes = 0, block_odds = 0;
    for (unsigned i = index / THREADS * THREADS; i / THREADS == index / THREADS; i++) {
        block_odds += trials[i].a % 2;
        if (i / 32 == index / 32) {
            sum += trials[i].a;
            odd_lanes |= trials[i].a % 2 << i % 32;
        }
    }
    ck_assert_uint_eq(trials[index].warp_sum, sum);
    ck_assert_uint_eq(trials[index].odd_lanes, odd_lanes);
    ck_assert_uint_eq(trials[index].block_odds, block_odds);
}

static void check_results(CUmodule module)
{
    CUfunction kernel;
    CU(cuModuleGetFunction(&kernel, module, "compute_all"));
    trial *trials = new_host_memory(TRIALS * sizeof *trials);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (trial *t = trials; t < trials + TRIALS; t++) {
        for (unsigned half = 0; half < 2; half++) {
            t->a = t->a << 32 | g_rand_int(random);
            t->b = t->b << 32 | g_rand_int(random);
        }
        t->x = g_rand_double_range(random, -8, 8);
        t->y = g_rand_double_range(random, 0.01, 10);
    }
    CU(run(kernel, BLOCKS, THREADS, trials));
    for (unsigned i = 0; i < TRIALS; i++) {
        check_arithmetic(&trials[i]);
        check_collectives(trials, i);
    }
}

static void check_complaints(CUmodule module)
{
    CUfunction kernel;
    CU(cuModuleGetFunction(&kernel, module, "complain"));
    const char *out = test_scratch_path("out"), *err = test_scratch_path("err");
    ck_assert(freopen(out, "w", stdout) && freopen(err, "w", stderr));
    FAILS(run(kernel, 1, 1, memcpy(new_host_memory(5), "word", 5)), ASSERT);
    fflush(NULL);
    ck_assert_str_eq(test_read_file(out, NULL), "a word  1.50 -1099511627776%\n");
    ASSERT_CONTAINS(test_read_file(err, NULL), "Assertion `!word` failed");
}

/* One test, as nvcc takes seconds. */
START_TEST(code_from_nvcc_agrees_with_the_host)
{
    CUmodule module = compile();
    check_results(module);
    check_complaints(module);
}
END_TEST

TEST_SUITE(nvcc)
{
    tcase_add_test(tests, code_from_nvcc_agrees_with_the_host);
}
