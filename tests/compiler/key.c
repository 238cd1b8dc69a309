#include "lib/compiler/key.h"
#include "config.h"
#include "tests/compiler/fixture.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

static kiln_host_cpu other_cpu(void)
{
    return (kiln_host_cpu){{1}};
}

static const kiln_key_machine here = {{1, 2}, kiln_host_cpu_identify};
static const kiln_key_machine elsewhere = {{1, 2}, other_cpu};
static const char *const options[] = {"-DA", "B"};

static const kiln_job source = {KILN_JOB_PREPARE, .prepare = {.name = "m",
                                                              .language = KILN_LANGUAGE_C,
                                                              .code = {"abc", 3},
                                                              .options = options,
                                                              .option_count = 2,
                                                              .directory = "/d"}};
static const kiln_job code = {KILN_JOB_COMPILE,
                              .compile = {"m", {"abc", 3}, "k", "cpu", {0}, NULL, {0}}};

static kiln_hash key_on(const kiln_key_machine *machine, kiln_job job)
{
    kiln_compiler_setup setup;
    kiln_hash key;
    ASSERT_OK(kiln_compiler_setup_init(&setup, &(kiln_compiler_settings){0}));
    ck_assert(kiln_key_of(&setup, machine, &job, &key));
    kiln_compiler_setup_clear(&setup);
    return key;
}

#define ASSERT_KEYED(base, field, value)                                                      \
    do {                                                                                      \
        kiln_job changed = base;                                                              \
        changed.field = value;                                                                \
        ck_assert_msg(!kiln_hash_equal(key_on(&here, base), key_on(&here, changed)), #field); \
    } while (0)

START_TEST(every_part_of_a_prepare_job_is_keyed)
{
    const char *const split_elsewhere[] = {"-D", "AB"};
    ck_assert(kiln_hash_equal(key_on(&here, source), key_on(&here, source)));
    ASSERT_KEYED(source, prepare.name, "n");
    ASSERT_KEYED(source, prepare.language, KILN_LANGUAGE_OPENCL_C);
    ASSERT_KEYED(source, prepare.code.data, "abd");
    ASSERT_KEYED(source, prepare.code.size, 2);
    ASSERT_KEYED(source, prepare.options, split_elsewhere);
    ASSERT_KEYED(source, prepare.option_count, 1);
    ASSERT_KEYED(source, prepare.directory, "/e");
}
END_TEST

START_TEST(every_part_of_a_compile_job_is_keyed)
{
    ASSERT_KEYED(code, compile.bitcode.data, "abd");
    ASSERT_KEYED(code, compile.kernel, NULL);
    ASSERT_KEYED(code, compile.arch, "x86-64-v3");
    ASSERT_KEYED(code, compile.variant.flags, KILN_VARIANT_SMALL_RANGE);
    ASSERT_KEYED(code, compile.variant.local_size[2], 2);
    ASSERT_KEYED(code, compile.variant.subgroup_size, 32);
    ASSERT_KEYED(code, compile.variant.vector_width, 1);
    ASSERT_KEYED(code, compile.constants, ((kiln_bytes){"abc", 3}));
}
END_TEST

START_TEST(host_cpu_is_keyed_only_where_it_matters)
{
    kiln_job gpu = code;
    gpu.compile.arch = "sm_86";
    kiln_job tuned = source;
    tuned.prepare.options = (const char *const[]){"-O2", "-march=native"};
    ck_assert(!kiln_hash_equal(key_on(&here, code), key_on(&elsewhere, code)));
    ck_assert(!kiln_hash_equal(key_on(&here, tuned), key_on(&elsewhere, tuned)));
    ck_assert(kiln_hash_equal(key_on(&here, gpu), key_on(&elsewhere, gpu)));
    ck_assert(kiln_hash_equal(key_on(&here, source), key_on(&elsewhere, source)));
}
END_TEST

START_TEST(include_path_variables_are_keyed_for_source_only)
{
    kiln_hash source_key = key_on(&here, source);
    kiln_hash code_key = key_on(&here, code);
    setenv(_i ? "CPATH" : "C_INCLUDE_PATH", "/headers", true);
    ck_assert(!kiln_hash_equal(source_key, key_on(&here, source)));
    ck_assert(kiln_hash_equal(code_key, key_on(&here, code)));
}
END_TEST

START_TEST(toolchain_is_keyed)
{
    const kiln_key_machine upgraded = {{1, 3}, kiln_host_cpu_identify};
    ck_assert(!kiln_hash_equal(key_on(&here, code), key_on(&upgraded, code)));
}
END_TEST

START_TEST(toolchain_changes_when_rebuilt_but_not_when_moved)
{
    const char *moved = test_scratch_path("moved");
    ck_assert_int_eq(mkdir(test_scratch_path("first"), S_IRWXU), 0);
    test_write_file("first/kiln-worker", "code");
    kiln_hash first = kiln_toolchain_identify(test_scratch_path("first"));
    ck_assert_int_eq(rename(test_scratch_path("first"), moved), 0);
    ck_assert(kiln_hash_equal(first, kiln_toolchain_identify(moved)));

    const struct timespec times[] = {{.tv_sec = 1}, {.tv_sec = 1}};
    ck_assert_int_eq(utimensat(AT_FDCWD, test_scratch_path("moved/kiln-worker"), times, 0), 0);
    kiln_hash rebuilt = kiln_toolchain_identify(moved);
    ck_assert(!kiln_hash_equal(first, rebuilt));

    const char *same_size = test_write_file("moved/kiln-worker", "CODE");
    ck_assert_int_eq(utimensat(AT_FDCWD, same_size, times, 0), 0);
    kiln_hash reproduced = kiln_toolchain_identify(moved);
    ck_assert(!kiln_hash_equal(rebuilt, reproduced));

    test_write_file("moved/library.bc", "more");
    ck_assert(!kiln_hash_equal(reproduced, kiln_toolchain_identify(moved)));
}
END_TEST

/* One that is not where configure thought would drop out of the key unnoticed. */
START_TEST(toolchain_files_exist)
{
    const char *const files[] = {KILN_TOOLCHAIN_FILES};
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++)
        ck_assert_msg(g_file_test(files[i], G_FILE_TEST_IS_REGULAR), "no %s", files[i]);
}
END_TEST

TEST_SUITE(key)
{
    tcase_add_test(tests, every_part_of_a_prepare_job_is_keyed);
    tcase_add_test(tests, every_part_of_a_compile_job_is_keyed);
    tcase_add_test(tests, host_cpu_is_keyed_only_where_it_matters);
    tcase_add_loop_test(tests, include_path_variables_are_keyed_for_source_only, 0, 2);
    tcase_add_test(tests, toolchain_is_keyed);
    tcase_add_test(tests, toolchain_changes_when_rebuilt_but_not_when_moved);
    tcase_add_test(tests, toolchain_files_exist);
}
