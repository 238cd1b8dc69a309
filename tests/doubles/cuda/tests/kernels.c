/* Modules, launches, faults, and the order of threads. */
#include "tests/doubles/cuda/tests/fixture.h"

#include <string.h>

#define FOR(version, target) ".version " version "\n.target " target "\n.address_size 64\n"

static const struct {
    const char *card, *driver, *text;
    CUresult result;
    const char *log;
} modules[] = {
    {"sm_130", "13000", FOR("9.0", "sm_121"), CUDA_SUCCESS, ""},
    {"sm_103", "13000", FOR("8.8", "sm_100f"), CUDA_SUCCESS, ""},
    {"sm_120", "13000", FOR("8.8", "sm_100f"), CUDA_ERROR_INVALID_PTX, "sm_100f"},
    {"sm_100", "13000", FOR("8.0", "sm_90a"), CUDA_ERROR_INVALID_PTX, "sm_90a"},
    {"sm_75", "13000", PTX_HEADER, CUDA_ERROR_INVALID_PTX, "sm_75"},
    {"sm_86", "13000", FOR("7.0", "sm_86"), CUDA_ERROR_INVALID_PTX, "7.0"},
    {"sm_86", "12060", FOR("8.5", "sm_86"), CUDA_SUCCESS, ""},
    {"sm_86", "12060", FOR("8.6", "sm_86"), CUDA_ERROR_UNSUPPORTED_PTX_VERSION, "8.5"},
    {"sm_86", "13000", "hello", CUDA_ERROR_INVALID_PTX, ".version"},
    {"sm_86", "13000", PTX_HEADER ".entry a.b() {}", CUDA_ERROR_INVALID_PTX, "line 4"},
    {"sm_86", "13000", PTX_HEADER ".entry k() { bra away; }", CUDA_ERROR_INVALID_PTX, "away"},
    {"sm_86", "13000", PTX_HEADER ".entry k() { ret;", CUDA_ERROR_INVALID_PTX, "ends"},
    {"sm_86", "13000", PTX_HEADER ".extern .func f(); .entry k() { call f; }",
     CUDA_ERROR_INVALID_PTX, "unresolved"},
    {"sm_86", "13000", PTX_HEADER ".entry k(.param .b8 p[4353]) {}", CUDA_ERROR_INVALID_PTX,
     "4353"},
    {"sm_86", "13000", PTX_HEADER ".entry k() { .shared .b8 s[49153]; st.shared.b8 [s], 0; }",
     CUDA_ERROR_INVALID_PTX, "49153"},
};

START_TEST(a_module_must_suit_the_card_and_the_driver)
{
    pose_as(modules[_i].card);
    g_setenv("FAKE_GPU_DRIVER", modules[_i].driver, TRUE);
    use_card(0);
    char log[200] = "stale";
    CUjit_option keys[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
    void *values[] = {log, (void *)sizeof log};
    ck_assert_int_eq(cuModuleLoadDataEx(&(CUmodule){0}, modules[_i].text, 2, keys, values),
                     modules[_i].result);
    ASSERT_CONTAINS(log, modules[_i].log);
    ck_assert_uint_eq((uintptr_t)values[1], strlen(log));
}
END_TEST

START_TEST(an_unknown_instruction_aborts)
{
    start();
    kernel_of("", "add.sideways.u32 %r0, 1, 2;");
}
END_TEST

START_TEST(globals_are_initialised_and_found_by_name)
{
    start();
    CUmodule module;
    CUdeviceptr first, pointers;
    uint64_t values[2];
    CU(cuModuleLoadData(&module, PTX_HEADER
                        ".global .f64 first[2] = {-1.5e0};\n"
                        ".global .u64 pointers[2] = {generic(first)+8, 0xFF00(first)};"));
    FAILS(cuModuleGetFunction(&(CUfunction){0}, module, "first"), NOT_FOUND);
    FAILS(cuModuleGetGlobal(&first, NULL, module, "second"), NOT_FOUND);
    CU(cuModuleGetGlobal(&first, NULL, module, "first"));
    CU(cuModuleGetGlobal(&pointers, NULL, module, "pointers"));
    CU(cuMemcpyDtoH(values, first, sizeof values));
    ck_assert_mem_eq(values, ((double[]){-1.5, 0}), sizeof values);
    CU(cuMemcpyDtoH(values, pointers, sizeof values));
    ck_assert_uint_eq(values[0], first + 8);
    ck_assert_uint_eq(values[1], first >> 8 & 0xff);
}
END_TEST

START_TEST(a_launch_must_keep_to_the_limits)
{
    g_setenv("FAKE_GPU_GRID", "9,8,7", TRUE);
    g_setenv("FAKE_GPU_FUNCTION_THREADS", "512", TRUE);
    start();
    CUfunction kernel = kernel_of(".shared .b8 s[1024];", "st.shared.b8 [s], 0;");
    void *each[] = {&kernel};
#define LAUNCH(...) cuLaunchKernel(kernel, __VA_ARGS__, NULL, each, NULL)
    CU(LAUNCH(9, 8, 7, 1, 1, 64, 47 << 10));
    FAILS(LAUNCH(1, 9, 1, 1, 1, 1, 0), INVALID_VALUE);
    FAILS(LAUNCH(0, 1, 1, 1, 1, 1, 0), INVALID_VALUE);
    FAILS(LAUNCH(1, 1, 1, 1, 1, 65, 0), INVALID_VALUE);
    FAILS(LAUNCH(1, 1, 1, 33, 32, 1, 0), INVALID_VALUE);
    FAILS(LAUNCH(1, 1, 1, 513, 1, 1, 0), LAUNCH_OUT_OF_RESOURCES);
    FAILS(LAUNCH(1, 1, 1, 1, 1, 1, 48 << 10), INVALID_VALUE);
    FAILS(cuFuncSetAttribute(kernel, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 99 << 10),
          INVALID_VALUE);
    CU(cuFuncSetAttribute(kernel, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 98 << 10));
    CU(LAUNCH(1, 1, 1, 1, 1, 1, 98 << 10));
    CU(cuCtxSynchronize());
    CU(cuCtxSetCurrent(NULL));
    FAILS(LAUNCH(1, 1, 1, 1, 1, 1, 0), INVALID_CONTEXT);
}
END_TEST

START_TEST(a_buffer_of_parameters_is_copied_at_the_launch)
{
    start();
    CUfunction kernel = kernel_of("", "st.u32 [%out], 5;");
    uint32_t *word = new_host_memory(4), *parameter = word;
    size_t bytes = sizeof parameter;
    void *extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, &parameter, CU_LAUNCH_PARAM_BUFFER_SIZE,
                     &bytes, CU_LAUNCH_PARAM_END};
    sem_t *gate = hold(NULL);
    FAILS(cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, NULL, (void *[]){&parameter}, extra),
          INVALID_VALUE);
    CU(cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, NULL, NULL, extra));
    parameter = NULL;
    bytes = 4;
    FAILS(cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, NULL, NULL, extra), LAUNCH_OUT_OF_RESOURCES);
    sem_post(gate);
    CU(cuCtxSynchronize());
    ck_assert_uint_eq(*word, 5);
}
END_TEST

static const struct {
    const char *body;
    CUresult result;
} faults[] = {
    {"st.u8 [%out+16], 0;", CUDA_ERROR_ILLEGAL_ADDRESS},
    {"ld.u8 %h0, [%out+-1];", CUDA_ERROR_ILLEGAL_ADDRESS},
    {"ld.v2.u32 {%r0, %r1}, [%out+4];", CUDA_ERROR_MISALIGNED_ADDRESS},
    {".shared .u32 s[2]; st.shared.u32 [s+8], 0;", CUDA_ERROR_ILLEGAL_ADDRESS},
    {".shared .u32 s; mov.u64 %d0, s; st.u32 [%d0], 0;", CUDA_ERROR_ILLEGAL_ADDRESS},
    {".shared .u32 s; cvta.shared.u64 %d0, s; st.shared.u32 [%d0], 0;", CUDA_ERROR_ILLEGAL_ADDRESS},
    {".local .u32 l; st.local.u32 [l+4], 0;", CUDA_ERROR_ILLEGAL_ADDRESS},
    {".local .u32 l; cvta.local.u64 %d0, l; red.add.u32 [%d0], 1;",
     CUDA_ERROR_INVALID_ADDRESS_SPACE},
    {"cvt.u32.u64 %r0, %id; bar.sync %r0;", CUDA_ERROR_LAUNCH_TIMEOUT},
};

START_TEST(a_bad_access_faults)
{
    start();
    ck_assert_int_eq(run(kernel_of("", faults[_i].body), 1, 2, (void *)new_device_memory(16)),
                     faults[_i].result);
}
END_TEST

START_TEST(registers_and_shared_and_local_memory_start_as_poison)
{
    start();
    uint32_t *words = new_host_memory(16);
    CU(run(kernel_of("",
                     ".shared .u32 s; .local .u32 l; ld.shared.u32 %r1, [s]; ld.local.u32 %r2, [l];"
                     "st.v4.u32 [%out], {%r0, %r1, %r2, %r3};"
                     "mov.u32 %r0, 0; st.shared.u32 [s], 0; st.local.u32 [l], 0;"),
           2, 1, words));
    for (unsigned i = 0; i < 4; i++)
        ck_assert_uint_eq(words[i], FAKE_POISON);
}
END_TEST

/* Each thread reads what its neighbour wrote, and then overwrites its own. */
START_TEST(dropping_either_barrier_gives_a_wrong_result)
{
    start();
    uint32_t *words = new_host_memory(64 * sizeof *words);
    const char *body = test_format(
        ".shared .u32 s[64]; mov.u32 %%r0, %%tid.x; mov.u32 %%r1, s; mad.lo.u32 %%r2, %%r0, 4, "
        "%%r1;"
        "st.shared.u32 [%%r2], %%r0; %s xor.b32 %%r3, %%r0, 1; mad.lo.u32 %%r3, %%r3, 4, %%r1;"
        "ld.shared.u32 %%r3, [%%r3]; %s st.shared.u32 [%%r2], 99;"
        "mad.lo.u64 %%d0, %%id, 4, %%out; st.u32 [%%d0], %%r3;",
        _i == 1 ? "" : "bar.sync 0;", _i == 2 ? "" : "bar.sync 0;");
    CU(run(kernel_of("", body), 1, 64, words));
    unsigned wrong = 0;
    for (unsigned i = 0; i < 64; i++)
        wrong += words[i] != (i ^ 1);
    ck_assert_uint_eq(wrong, _i ? 32 : 0);
}
END_TEST

START_TEST(a_warp_split_between_aligned_barriers_aborts)
{
    start();
    run(kernel_of("", "setp.eq.u64 %p0, %id, 0; @%p0 bar.sync 0; @!%p0 bar.sync 0;"), 1, 2, NULL);
}
END_TEST

START_TEST(threads_that_spin_on_each_other_finish)
{
    start();
    uint32_t *turn = new_host_memory(4);
    CU(run(kernel_of("", "cvt.u32.u64 %r0, %id; again: ld.volatile.u32 %r1, [%out];"
                         "setp.ne.u32 %p0, %r0, %r1; @%p0 bra again; red.add.u32 [%out], 1;"),
           1, 40, turn));
    ck_assert_uint_eq(*turn, 40);
}
END_TEST

TEST_SUITE(kernels)
{
    tcase_add_loop_test(tests, a_module_must_suit_the_card_and_the_driver, 0,
                        G_N_ELEMENTS(modules));
    tcase_add_test_raise_signal(tests, an_unknown_instruction_aborts, SIGABRT);
    tcase_add_test(tests, globals_are_initialised_and_found_by_name);
    tcase_add_test(tests, a_launch_must_keep_to_the_limits);
    tcase_add_test(tests, a_buffer_of_parameters_is_copied_at_the_launch);
    tcase_add_loop_test(tests, a_bad_access_faults, 0, G_N_ELEMENTS(faults));
    tcase_add_test(tests, registers_and_shared_and_local_memory_start_as_poison);
    tcase_add_loop_test(tests, dropping_either_barrier_gives_a_wrong_result, 0, 3);
    tcase_add_test_raise_signal(tests, a_warp_split_between_aligned_barriers_aborts, SIGABRT);
    tcase_add_test(tests, threads_that_spin_on_each_other_finish);
}
