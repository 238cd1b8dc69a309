/* The faults inside one launch. kernels.c has them. */
#include "tests/conformance/fixture.h"

#include <glib.h>
#include <string.h>

enum { GROUP = 64, ITEMS = 128 };

typedef struct {
    const char *kernel;
    const char *parts[4]; /* of the message */
} fault;

static const fault faults[] = {
    {"write_past_end",
     {"out-of-bounds write of 4 bytes at offset 512 of allocation",
      "(512 bytes of device memory, argument 1 'out')", "by work-item 127 at"}},
    {"read_before_start", {"out-of-bounds read", "offset -4 of", "'in'", "work-item 0 at"}},
    {"overrun_into_other_allocation", {"out-of-bounds write", "'out'", "and 127 more like it"}},
    {"overrun_through_pointer_walk", {"out-of-bounds read", "offset 512 of", "'in'"}},
    {"overrun_by_memcpy", {"out-of-bounds read of 116 bytes at offset 400 of"}},
    {"overrun_by_atomic", {"out-of-bounds atomic update", "work-item 64 at", "63 more"}},
    {"null_pointer", {"out-of-bounds read", "through a NULL pointer"}},
    {"endless_search", {"out-of-bounds read", "The kernel was stopped"}},
    {"overrun_into_other_local_array",
     {"offset 256 of 'first' (256 bytes of local memory)", "63, which is 63 of group 0,"}},
    {"overrun_through_stored_pointer", {"out-of-bounds write", "offset 256 of 'even'"}},
    {"overrun_of_private_array", {"offset 16 of 'window' (16 bytes of private memory)"}},
    {"overrun_by_constant_index", {"offset 8 of 'pair'", "called from"}},
    {"overrun_of_constant_table", {"offset 16 of 'squares' (16 bytes of constant memory)"}},
    {"overrun_into_next_member", {"out-of-bounds write at index 3 of a struct's array of 3"}},
    {"misaligned_read", {"misaligned read of 4 bytes at offset 5 of", "multiple of 4"}},
    {"misaligned_vector", {"misaligned write of 16 bytes at offset 20 of", "multiple of 16"}},
    {"misaligned_local_atomic", {"misaligned atomic update of 8 bytes at offset 4 of 'counts'"}},
    {"write_to_constant", {"read-only memory: write", "'table'"}},
    {"sum_into_unset_memory", {"uninitialised read of 4 bytes at offset 0 of", "127 more"}},
    {"copy_of_unset_element", {"uninitialised read of 4 bytes at offset 20 of", "work-item 5 at"}},
    {"unset_half_of_word", {"uninitialised read of 2 bytes at offset 2 of"}},
    {"local_memory_left_by_other_group", {"uninitialised read", "'tile'", "0 of group 1"}},
    {"unset_local_counter", {"uninitialised atomic update", "'count'"}},
    {"unset_member_after_copies", {"uninitialised read of 8 bytes at offset 1520 of 'c'"}},
    {"unset_arm_of_a_union", {"uninitialised read of 8 bytes at offset 24 of 'shapes'"}},
    {"read_that_is_no_guess_for_a_swap", {"data race: "}},
    {"missing_barrier", {"data race: read", "'tile'", "written by work-item 0,", "put a barrier"}},
    {"missing_barrier_before_reuse", {"data race: write", "also read by work-item 0,"}},
    {"missing_subgroup_barrier", {"data race: write", "'tile'", "read by work-item 0,"}},
    {"subgroup_barrier_between_subgroups", {"data race: read", "'tile'", "put a barrier"}},
    {"swaps_that_share_a_guess", {"data race: write", "'in'", "by work-item 1 at"}},
    {"sum_without_atomics", {"data race: read", "by work-item 1 at", "use atomics"}},
    {"barrier_between_groups", {"data race: read", "cannot order two groups"}},
    {"counter_zeroed_in_same_launch", {"data race: atomic update", "written by work-item 0,"}},
    {"race_on_one_byte", {"data race: read of 1 byte at offset 0 of", "95 more"}},
    {"writes_that_differ", {"data race: write", "written by work-item 0 at"}},
    {"plain_read_among_atomics", {"data race: ", "by work-item 1 at"}},
    {"flag_without_release", {"data race: read", "by work-item 100 at"}},
    {"last_group_without_acquire", {"data race: read", "cannot order two groups"}},
    {"write_after_unlock", {"data race: read", "by work-item 1 at"}},
    {"barrier_in_branch", {"divergent barrier: only 63 of a group's 64", "1 more"}},
    {"return_before_barrier", {"only 36 of a group's 64", "0 of group 1"}},
    {"barrier_in_uneven_loop", {"only 32 of a group's 64", "the first is work-item 1,"}},
    {"two_different_barriers", {"work-items wait at different ones"}},
};

static const char *source(void)
{
    return test_read_file(test_source_path("tests/check/kernels.c"), NULL);
}

static kiln_module *register_kernels(const char *code, kiln_language language, kiln_strings options)
{
    kiln_module *module = NULL;
    ASSERT_OK(kiln_module_register(
        NULL, code, strlen(code),
        KILN_DESC(kiln_module_desc, .name = "kernels.c", .language = language, .options = options),
        &module));
    return module;
}

static kiln_queue *checking_queue(void)
{
    g_setenv("KILN_DEVICE", "check", TRUE);
    g_setenv("KILN_LOG", "off", TRUE);
    return in_order_queue(NULL);
}

/* Gives the launch's status. in and out receive what the two arrays hold afterwards. */
static kiln_status run(kiln_queue *queue, kiln_module *module, const char *name, int bug,
                       int results[2][ITEMS])
{
    kiln_kernel *kernel = NULL;
    ASSERT_OK(kiln_module_kernel(module, name, &kernel));
    int *in = kiln_malloc_device(queue, sizeof results[0]);
    int *out = kiln_malloc_device(queue, sizeof results[1]);
    for (int i = 0; i < ITEMS; i++)
        results[0][i] = i;
    ASSERT_OK(kiln_copy(queue, in, results[0], sizeof results[0], NULL));
    ASSERT_OK(kiln_launch(queue, kernel, (kiln_arg[]){KILN_ARG(in), KILN_ARG(out), KILN_ARG(bug)},
                          3, LAUNCH(KILN_RANGE(ITEMS), .local = KILN_RANGE(GROUP))));
    kiln_status status = kiln_queue_wait(queue);
    ASSERT_OK(kiln_copy(queue, results[0], in, sizeof results[0], NULL));
    ASSERT_OK(kiln_copy(queue, results[1], out, sizeof results[1], NULL));
    ASSERT_OK(kiln_free(queue, in));
    ASSERT_OK(kiln_free(queue, out));
    ASSERT_OK(kiln_queue_wait(queue));
    kiln_kernel_release(kernel);
    return status;
}

static const char *marked_line(const char *code, const char *kernel)
{
    const char *mark = strstr(strstr(code, test_format("KERNEL(%s)", kernel)), "FAULT");
    unsigned line = 1;
    for (const char *at = code; at < mark; at++)
        line += *at == '\n';
    return test_format("kernels.c:%u:", line);
}

START_TEST(fault_is_found_on_its_line_and_twin_passes)
{
    const fault *f = &faults[_i];
    kiln_queue *queue = checking_queue();
    kiln_module *module = register_kernels(source(), KILN_LANGUAGE_C, KILN_STRINGS("-g"));
    int results[2][ITEMS];
    ASSERT_OK(run(queue, module, f->kernel, 0, results));
    ASSERT_FAILS(run(queue, module, f->kernel, 1, results), KILN_ERROR_KERNEL,
                 test_format("kernel %s: ", f->kernel), marked_line(source(), f->kernel),
                 f->parts[0], f->parts[1], f->parts[2], f->parts[3]);
    kiln_module_release(module);
}
END_TEST

START_TEST(optimised_ir_has_no_false_findings)
{
    kiln_queue *queue = checking_queue();
    const char *ir =
        TEST_RUN_OK(test_llvm_tool("clang"), "-O2", "-S", "-emit-llvm", "-o", "-", "-I",
                    test_source_path("include"), test_source_path("tests/check/kernels.c"))
            .out;
    kiln_module *module = register_kernels(ir, KILN_LANGUAGE_IR, (kiln_strings){0});
    int results[2][ITEMS];
    ASSERT_OK(run(queue, module, "unset_member_after_copies", 0, results));
    ASSERT_FAILS(run(queue, module, "write_past_end", 1, results), KILN_ERROR_KERNEL,
                 "out-of-bounds write", "Build with -g");
    kiln_module_release(module);
}
END_TEST

START_TEST(faulty_write_changes_nothing)
{
    kiln_queue *queue = checking_queue();
    kiln_module *module = register_kernels(source(), KILN_LANGUAGE_C, KILN_STRINGS("-g"));
    int results[2][ITEMS];
    ck_assert_int_eq(run(queue, module, "overrun_into_other_allocation", 1, results),
                     KILN_ERROR_KERNEL);
    for (int i = 0; i < ITEMS; i++)
        ck_assert_int_eq(results[0][i], i);
    kiln_module_release(module);
}
END_TEST

START_TEST(finding_is_logged_once)
{
    g_setenv("KILN_DEVICE", "check", TRUE);
    ASSERT_OK(
        kiln_context_set_default(new_context(KILN_DESC(kiln_context_desc, .log = gather_log))));
    kiln_queue *queue = in_order_queue(NULL);
    kiln_module *module = register_kernels(source(), KILN_LANGUAGE_C, KILN_STRINGS("-g"));
    int results[2][ITEMS];
    for (int i = 0; i < 3; i++)
        ck_assert_int_eq(run(queue, module, "write_past_end", 1, results), KILN_ERROR_KERNEL);
    ck_assert_uint_eq(count_in(gathered_log(), "out-of-bounds write"), 1);
    kiln_module_release(module);
}
END_TEST

START_TEST(checks_combine_with_rehearsal)
{
    g_setenv("KILN_ARCH", "gfx908", TRUE);
    kiln_device *refused = NULL;
    ASSERT_FAILS(kiln_device_select(new_context(KILN_DESC(kiln_context_desc, .log = gather_log)),
                                    "check", &refused),
                 KILN_ERROR_UNSUPPORTED_ARCH, "KILN_UNSUPPORTED_ARCH=1");
    g_setenv("KILN_UNSUPPORTED_ARCH", "1", TRUE);
    kiln_queue *queue = checking_queue();
    ck_assert_uint_eq(device_property(kiln_queue_device(queue), KILN_DEVICE_IS_REHEARSAL), 1);
    ck_assert_uint_eq(device_property(kiln_queue_device(queue), KILN_DEVICE_SUBGROUP_SIZE), 64);
    kiln_module *module = register_kernels(source(), KILN_LANGUAGE_C, KILN_STRINGS("-g"));
    int results[2][ITEMS];
    ASSERT_OK(run(queue, module, "missing_barrier", 0, results));
    ck_assert_int_eq(results[1][100], 99);
    ASSERT_FAILS(run(queue, module, "write_past_end", 1, results), KILN_ERROR_KERNEL,
                 "offset 512 of", "argument 1 'out'");
    kiln_module_release(module);
}
END_TEST

TEST_SUITE(findings)
{
    tcase_add_loop_test(tests, fault_is_found_on_its_line_and_twin_passes, 0, G_N_ELEMENTS(faults));
    tcase_add_test(tests, optimised_ir_has_no_false_findings);
    tcase_add_test(tests, faulty_write_changes_nothing);
    tcase_add_test(tests, finding_is_logged_once);
    tcase_add_test(tests, checks_combine_with_rehearsal);
}
