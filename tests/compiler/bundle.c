#include "lib/compiler/bundle.h"
#include "lib/compiler/hash.h"
#include "tests/compiler/fixture.h"

static kiln_bytes make_bundle(const char *archs)
{
    const char *path = test_scratch_path("bundle");
    TEST_RUN_OK(test_build_path("bin/kiln-jit"), "--bundle", "--arch", archs,
                test_write_file("k.ll", two_kernels), "-o", path);
    kiln_bytes bundle;
    bundle.data = (char *)test_read_file(path, &bundle.size);
    return bundle;
}

START_TEST(bundle_answers_jobs_with_no_worker)
{
    g_autoptr(fixture) f = FIXTURE(0);
    ASSERT_OK(kiln_compiler_preload(f->compiler, make_bundle("sm_86,cpu")));
    g_auto(kiln_prepared) prepared = {0};
    kiln_prepare_job job = job_for(KILN_LANGUAGE_IR, two_kernels);
    ASSERT_OK(kiln_compiler_prepare(f->compiler, &job, &prepared));
    ck_assert_uint_eq(prepared.kernel_count, 2);

    g_auto(kiln_binary) binary = {0};
    kiln_compile_job compile = {"any", prepared.bitcode, "second", _i ? "cpu" : "sm_86", {0}, NULL,
                                {0}};
    ASSERT_OK(kiln_compiler_compile(f->compiler, &compile, &binary));
    ASSERT_CONTAINS(binary.code.data, _i ? "\177ELF" : ".target sm_86");
    ck_assert_uint_eq(binary.entry_count, 1);
    ck_assert_str_eq(binary.entries[0].name, "second");
    ck_assert_int_eq(f->workers_started, 0);

    ASSERT_OK(try_job(f, job_for(KILN_LANGUAGE_IR, test_format("%s\n", two_kernels))));
    ck_assert_int_eq(f->workers_started, 1);
}
END_TEST

START_TEST(bundle_serves_only_what_it_can_run)
{
    static const struct {
        const char *arch;
        kiln_variant variant;
        bool as_good;
        const char *any; /* in the code, or NULL for none */
    } cases[] = {
        {"sm_80", {KILN_VARIANT_SMALL_RANGE, {64, 1, 1}, 32, 0}, true, ".target sm_80"},
        {"sm_86", {0}, false, ".target sm_80"},
        {"sm_75", {0}, false, ".target sm_70"},
        {"sm_61", {0}, false, NULL},
        {"gfx908", {0}, false, NULL},
        {"sm_80", {.flags = KILN_VARIANT_ASSEMBLY}, false, NULL},
        {"sm_80", {.flags = KILN_VARIANT_PADDED_RANGE}, false, NULL},
        {"spirv64", {.flags = KILN_VARIANT_PADDED_RANGE}, true, "\003\002\043\007"},
        {"cpu", {0}, false, "\177ELF"},
        {"x86-64-v2", {0}, true, "\177ELF"},
        {"x86-64-v2", {.local_size = {64, 1, 1}}, false, "\177ELF"},
        {"x86-64-v2", {.subgroup_size = 64}, false, NULL},
    };
    kiln_bundle_list list = {0};
    kiln_result module = {0};
    ck_assert(kiln_bundle_list_add(&list, make_bundle("sm_70 sm_80 x86-64-v2 spirv64")));
    kiln_job job = {KILN_JOB_PREPARE, .prepare = job_for(KILN_LANGUAGE_IR, two_kernels)};
    ck_assert(kiln_bundle_list_find(&list, &job, KILN_BUNDLE_AS_GOOD, &module));

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        job = (kiln_job){
            KILN_JOB_COMPILE,
            .compile = {
                "m", module.prepared.bitcode, "first", cases[i].arch, cases[i].variant, NULL, {0}}};
        kiln_result result = {0};
        bool found = kiln_bundle_list_find(&list, &job, KILN_BUNDLE_AS_GOOD, &result);
        ck_assert_msg(found == cases[i].as_good, "case %zu", i);
        kiln_result_clear(&result);
        found = kiln_bundle_list_find(&list, &job, KILN_BUNDLE_ANY, &result);
        ck_assert_msg(found == (cases[i].any != NULL), "case %zu", i);
        if (found)
            ASSERT_CONTAINS(result.binary.code.data, cases[i].any);
        kiln_result_clear(&result);
    }
    kiln_result_clear(&module);
    kiln_bundle_list_clear(&list);
}
END_TEST

START_TEST(damaged_or_foreign_bundle_leaves_the_ir_to_be_compiled)
{
    kiln_bytes bundle = make_bundle("cpu");
    kiln_wire wire = {0};
    if (_i) { /* Another release's name, under a good checksum. */
        kiln_wire_raw(&wire, bundle.data, bundle.size - sizeof(kiln_hash));
        *(char *)memchr(wire.bytes.data, '.', wire.bytes.size) = '9';
        kiln_wire_seal(&wire);
    } else {
        kiln_wire_raw(&wire, bundle.data, bundle.size / 2);
    }
    g_autoptr(fixture) f = FIXTURE(0);
    ASSERT_OK(kiln_compiler_preload(f->compiler, wire.bytes));
    g_free(wire.bytes.data);
    ASSERT_OK(try_ir(f));
    ck_assert_int_eq(f->workers_started, 1);
}
END_TEST

TEST_SUITE(bundle)
{
    tcase_add_loop_test(tests, bundle_answers_jobs_with_no_worker, 0, 2);
    tcase_add_test(tests, bundle_serves_only_what_it_can_run);
    tcase_add_loop_test(tests, damaged_or_foreign_bundle_leaves_the_ir_to_be_compiled, 0, 2);
}
