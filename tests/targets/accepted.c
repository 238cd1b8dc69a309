/* ptxas and llvm-readelf accept whatever the targets make. */
#include "arch/arch.h"
#include "tests/targets/compile.h"

static const char *const usual[] = {"sm_61",  "sm_86",   "sm_90",  "gfx908",
                                    "gfx90a", "gfx1030", "gfx1100"};

/* One module of all the files, as a compile has a fixed cost. */
static const kiln_prepared *prepare_folder(const char *folder, const char *suffix,
                                           kiln_language language)
{
    g_autoptr(GDir) listing = g_dir_open(test_source_path(folder), 0, NULL);
    g_autoptr(GString) source = g_string_new("");
    for (const char *name; (name = g_dir_read_name(listing));)
        if (g_str_has_suffix(name, suffix))
            g_string_append_printf(source, "#include \"%s/%s\"\n", test_source_path(folder), name);
    return prepare(language, source->str);
}

START_TEST(workload_compiles_with_no_generic_access)
{
    const kiln_prepared *module = prepare_folder("bench/workload", ".cl", KILN_LANGUAGE_OPENCL_C);
    ck_assert_uint_eq(module->kernel_count, 16);
    ASSERT_LACKS(assembly(module, usual[_i], ANY_LAUNCH),
                 "\t(flat_|(ld|st)\\.(v\\d\\.)?[bsuf]\\d)");
}
END_TEST

/* The doubles run these kernels for sm_86 and gfx908. */
static const char *const beyond_the_doubles[] = {"sm_61", "gfx1100"};

START_TEST(conformance_kernels_compile)
{
    const char *arch = beyond_the_doubles[_i];
    g_autoptr(GDir) listing = g_dir_open(test_source_path("tests/conformance/kernels"), 0, NULL);
    unsigned kernels = 0;
    for (const char *name; (name = g_dir_read_name(listing));) {
        if (!g_str_has_suffix(name, ".c") || g_str_equal(name, "linked.c")) /* needs external.c */
            continue;
        const kiln_prepared *module =
            prepare_file(test_format("tests/conformance/kernels/%s", name));
        inspect(compile(module, arch, ANY_LAUNCH), arch);
        kernels += module->kernel_count;
    }
    ck_assert_uint_gt(kernels, 0);
}
END_TEST

static const char *const one_of_each[] = {"sm_50", "sm_86", "gfx908", "gfx1201"};

START_TEST(contract_programs_compile)
{
    const char *arch = one_of_each[_i];
    inspect(compile(prepare_file("tests/contract/saxpy.c"), arch, ANY_LAUNCH), arch);
    inspect(compile(prepare_file("tests/contract/diamond.c"), arch, ANY_LAUNCH), arch);
}
END_TEST

START_TEST(unusual_ir_compiles)
{
    const char *arch = one_of_each[_i];
    inspect(compile(prepare_file("tests/targets/unusual.ll"), arch, ANY_LAUNCH), arch);
}
END_TEST

static const kiln_family families[] = {KILN_FAMILY_NVIDIA, KILN_FAMILY_AMD};

START_TEST(every_supported_architecture_has_barriers_atomics_and_math)
{
    const kiln_prepared *module =
        OPENCL("kernel void mixed(global float *x, global double *y, global int *total) {"
               "    local int count;"
               "    size_t i = get_global_id(0);"
               "    count = 0;"
               "    barrier(CLK_LOCAL_MEM_FENCE);"
               "    if (exp(x[i]) * rsqrt(x[i]) > sin(x[i]) + log(y[i]))"
               "        atomic_inc(&count);"
               "    barrier(CLK_LOCAL_MEM_FENCE);"
               "    atomic_max(total, count);"
               "}");
    unsigned compiled = 0;
    for (const kiln_processor *p = kiln_processors; p < kiln_processors + kiln_processor_count;
         p++) {
        if (p->family != families[_i] || !p->supported)
            continue;
        const kiln_binary *binary = compile(module, p->name, ANY_LAUNCH);
        const char *report = inspect(binary, p->name);
        if (p->family == KILN_FAMILY_NVIDIA) {
            ASSERT_CONTAINS(binary->code.data,
                            test_format(".version %u.%u\n.target %s\n", p->ptx_version / 10,
                                        p->ptx_version % 10, p->name));
        } else {
            ASSERT_MATCHES(report,
                           strstr(p->name, "generic") ? "ABI Version: +4" : "ABI Version: +3");
            ASSERT_MATCHES(report, test_format("wavefront_size: +%u", p->subgroup_size));
        }
        compiled++;
    }
    ck_assert_uint_gt(compiled, 20);
}
END_TEST

TEST_SUITE(accepted)
{
    tcase_add_loop_test(tests, workload_compiles_with_no_generic_access, 0, G_N_ELEMENTS(usual));
    tcase_add_loop_test(tests, conformance_kernels_compile, 0, G_N_ELEMENTS(beyond_the_doubles));
    tcase_add_loop_test(tests, contract_programs_compile, 0, G_N_ELEMENTS(one_of_each));
    tcase_add_loop_test(tests, unusual_ir_compiles, 0, G_N_ELEMENTS(one_of_each));
    tcase_add_loop_test(tests, every_supported_architecture_has_barriers_atomics_and_math, 0, 2);
}
