/* samples/rust, and what else rustc puts in its IR. */
#include "tests/embedding/samples.h"

START_TEST(a_kernel_from_rustc_matches_c)
{
    require_program("rustc", "rustc");
    test_use_device(_i);
    test_result result =
        TEST_RUN_OK(built_sample("rust/spelling"), built_sample("rust/distance.ll"));
    ASSERT_CONTAINS(result.out, ": 0 wrong of 500");
    ck_assert_str_eq(result.err, "");
}
END_TEST

START_TEST(ir_that_is_missing_or_wrong_is_explained)
{
    const char *program = built_sample("rust/spelling");
    test_result result = TEST_RUN(program, "absent.ll");
    ck_assert_int_eq(result.status, 1);
    ASSERT_CONTAINS(result.err, "absent.ll: No such file");
    result = TEST_RUN(program, test_write_file("wrong.ll", "\ndefine void @f() { retreat }"));
    ck_assert_int_eq(result.status, 1);
    ASSERT_CONTAINS(result.err, "wrong.ll:2:20");
    ck_assert_int_eq(TEST_RUN(program).status, 2);
}
END_TEST

/* Debian's is the oldest that users have, and the one on PATH is often the newest. */
static const struct {
    const char *rustc, *level, *form, *panic;
} builds[] = {
    {"rustc", "-Copt-level=2", "--emit=llvm-ir", "-Cpanic=abort"},
    {"rustc", "-Copt-level=0", "--emit=llvm-bc", "-Cpanic=unwind"},
    {"/usr/bin/rustc", "-Copt-level=2", "--emit=llvm-ir", "-Cpanic=unwind"},
};

static kiln_kernel *build_risk(int index)
{
    require_program(builds[index].rustc, "rustc");
    const char *path = test_scratch_path("panics");
    TEST_RUN_OK(builds[index].rustc, builds[index].level, builds[index].form, builds[index].panic,
                "--edition=2021", "--crate-type=lib", test_source_path("tests/embedding/panics.rs"),
                "-o", path);
    size_t bytes;
    const char *ir = test_read_file(path, &bytes);
    kiln_module *module;
    kiln_kernel *kernel;
    ASSERT_OK(kiln_module_register(NULL, ir, bytes, NULL, &module));
    ASSERT_OK(kiln_module_kernel(module, "risk", &kernel));
    ck_assert_ptr_null(kiln_module_kernel_name(module, 1));
    kiln_module_release(module);
    return kernel;
}

static kiln_status run_risk(kiln_queue *queue, kiln_kernel *kernel, uint32_t choice, size_t n,
                            size_t *values)
{
    ASSERT_OK(kiln_launch(queue, kernel,
                          (kiln_arg[]){KILN_ARG(choice), KILN_ARG(n), KILN_ARG(values)}, 3,
                          KILN_DESC(kiln_launch_desc, .global = KILN_RANGE(1))));
    return kiln_queue_wait(queue);
}

START_TEST(a_panic_fails_the_launch_with_its_place_and_cause)
{
    static const char *const messages[] = {
        "panics.rs:7:14: panicked: index out of bounds in work-item",
        "panics.rs:8:14: panicked: .*zero",
        "panics.rs:9:\\d+: panicked: range out of bounds",
        "panicked: .*None",
        "panics.rs:11:\\d+: panicked: too few",
        "panics.rs:12:14: panicked in work-item",
        "panicked: assertion failed",
    };
    kiln_kernel *kernel = build_risk(_i);
    kiln_queue *queue;
    ASSERT_OK(kiln_queue_create(NULL, NULL, &queue));
    size_t *values = kiln_malloc_host(queue, 4 * sizeof *values);
    memcpy(values, (size_t[]){2, 3, 5, 7}, 4 * sizeof *values);
    for (uint32_t choice = 0; choice < G_N_ELEMENTS(messages); choice++) {
        ck_assert_int_eq(run_risk(queue, kernel, choice, 9, values), KILN_ERROR_KERNEL);
        ck_assert_msg(g_regex_match_simple(messages[choice], kiln_error_message(), 0, 0), "%s",
                      kiln_error_message());
        ck_assert_uint_eq(values[0], 2);
    }
    ASSERT_OK(run_risk(queue, kernel, 6, 2, values));
    ck_assert_uint_eq(values[0], 5 * 7);
    ASSERT_OK(kiln_free(queue, values));
    kiln_kernel_release(kernel);
    kiln_queue_release(queue);
}
END_TEST

TEST_SUITE(rust)
{
    tcase_add_loop_test(tests, a_kernel_from_rustc_matches_c, 0, test_device_count());
    tcase_add_test(tests, ir_that_is_missing_or_wrong_is_explained);
    tcase_add_loop_test(tests, a_panic_fails_the_launch_with_its_place_and_cause, 0,
                        G_N_ELEMENTS(builds));
}
