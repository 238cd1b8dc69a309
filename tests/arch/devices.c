#include "arch/arch.h"
#include "tests/support/support.h"

#include <glib.h>

static kiln_arch identify(const char *reported)
{
    kiln_arch arch;
    kiln_arch_error error;
    ck_assert_msg(kiln_arch_identify(reported, &arch, &error), "%s", error.text);
    return arch;
}

static bool runs_on(const char *code_name, const char *device_name)
{
    kiln_arch code, device = identify(device_name);
    kiln_arch_error error;
    ck_assert_msg(kiln_arch_parse(code_name, &code, &error), "%s", error.text);
    return kiln_arch_runs_on(&code, &device);
}

START_TEST(plain_ptx_runs_on_every_later_gpu)
{
    ck_assert(runs_on("sm_86", "sm_86"));
    ck_assert(runs_on("sm_50", "sm_120"));
    ck_assert(runs_on("sm_103", "sm_107"));
    ck_assert(!runs_on("sm_86", "sm_80"));
    ck_assert(!runs_on("sm_110", "sm_107"));
}
END_TEST

START_TEST(ptx_with_a_suffix_runs_on_its_own_gpu_or_family)
{
    ck_assert(runs_on("sm_90a", "sm_90"));
    ck_assert(!runs_on("sm_90a", "sm_100"));
    ck_assert(!runs_on("sm_100a", "sm_103"));
    ck_assert(!runs_on("sm_103a", "sm_107"));
    ck_assert(runs_on("sm_100f", "sm_103"));
    ck_assert(runs_on("sm_120f", "sm_121"));
    ck_assert(!runs_on("sm_103f", "sm_100"));
    ck_assert(!runs_on("sm_100f", "sm_101"));
    ck_assert(!runs_on("sm_100f", "sm_120"));
    ck_assert(!runs_on("sm_120f", "sm_130"));
}
END_TEST

START_TEST(amd_code_needs_its_own_processor_and_matching_features)
{
    const char *device = "amdgcn-amd-amdhsa--gfx908:sramecc+:xnack-";
    ck_assert(runs_on("gfx908", device));
    ck_assert(runs_on("gfx908:xnack-", device));
    ck_assert(runs_on("gfx908:sramecc+:xnack-", device));
    ck_assert(!runs_on("gfx908:xnack+", device));
    ck_assert(!runs_on("gfx908:sramecc-", device));
    ck_assert(!runs_on("gfx906", device));
    ck_assert(!runs_on("sm_86", device));
    ck_assert(!runs_on("cpu", device));
}
END_TEST

START_TEST(generic_amd_code_runs_on_the_processors_it_covers)
{
    ck_assert(runs_on("gfx9-generic", "gfx906:sramecc+:xnack-"));
    ck_assert(runs_on("gfx11-generic", "gfx1151"));
    ck_assert(runs_on("gfx11-generic", "amdgcn-amd-amdhsa--gfx11-generic"));
    ck_assert(!runs_on("gfx9-generic", "gfx908"));
    ck_assert(!runs_on("gfx9-4-generic:xnack+", "gfx942:xnack-"));
    ck_assert(!runs_on("gfx12-generic", "gfx1250"));
    ck_assert(!runs_on("gfx1100", "gfx11-generic"));
}
END_TEST

START_TEST(host_runs_the_cpu_levels_that_the_kernel_reports)
{
    const char *info = test_read_file("/proc/cpuinfo", NULL);
    ck_assert(runs_on("cpu", "cpu"));
    ck_assert(runs_on("x86-64", "cpu"));
    ck_assert_int_eq(runs_on("x86-64-v3", "cpu"), strstr(info, " avx2") != NULL);
    ck_assert_int_eq(runs_on("x86-64-v4", "cpu"), strstr(info, " avx512vl") != NULL);
    ck_assert(!runs_on("x86-64-v3", "x86-64-v2"));
    ck_assert(!runs_on("cpu", "x86-64-v4"));
}
END_TEST

START_TEST(unknown_gpu_gets_its_nearest_relative)
{
    static const char *const cases[][2] = {
        {"sm_107", "sm_103"},
        {"sm_130", "sm_121"},
        {"sm_91", "sm_90"},
        {"amdgcn-amd-amdhsa--gfx940:sramecc+:xnack-", "gfx942:sramecc+:xnack-"},
        {"gfx1104:xnack-", "gfx1103"},
        {"gfx1170", "gfx1153"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        kiln_arch arch = identify(cases[i][0]);
        kiln_arch_name name = kiln_arch_print(&arch);
        ck_assert_str_eq(name.text, cases[i][1]);
        ck_assert(arch.stand_in);
    }
    ck_assert(!identify("sm_86").stand_in);
}
END_TEST

START_TEST(gpu_with_no_relative_is_named_with_the_llvm_version)
{
    static const char *const names[] = {"gfx1300", "gfx13-generic", "gfx000", "sm_13", "sm_", "x"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        kiln_arch arch;
        kiln_arch_error error;
        ck_assert(!kiln_arch_identify(names[i], &arch, &error));
        ASSERT_CONTAINS(error.text, names[i]);
        ASSERT_CONTAINS(error.text, "LLVM 22");
    }
}
END_TEST

TEST_SUITE(devices)
{
    tcase_add_test(tests, plain_ptx_runs_on_every_later_gpu);
    tcase_add_test(tests, ptx_with_a_suffix_runs_on_its_own_gpu_or_family);
    tcase_add_test(tests, amd_code_needs_its_own_processor_and_matching_features);
    tcase_add_test(tests, generic_amd_code_runs_on_the_processors_it_covers);
    tcase_add_test(tests, host_runs_the_cpu_levels_that_the_kernel_reports);
    tcase_add_test(tests, unknown_gpu_gets_its_nearest_relative);
    tcase_add_test(tests, gpu_with_no_relative_is_named_with_the_llvm_version);
}
